// Prepares fields for real input, and sets those that cannot be typed into.

/** @typedef {{role: string, kind: "text" | "picker" | "readOnly" | "none", secret: boolean, focused: boolean}} Field */

const PICKERS = /^(date|time|datetime-local|month|week|color|range)$/;
const TEXT_FIELDS = /^(text|search|email|url|tel|password|number|textarea)$/;

/** The field that an element stands for: itself, a label's control, or the only one inside it. @param {Element} element @returns {Element} */
function fieldOf(element) {
  if (isField(element) || isEditable(element)) return element;
  const label = element.closest("label");
  const inner = (element.shadowRoot ?? element).querySelectorAll("input:not([type=hidden]), textarea, select, [contenteditable]");
  return label?.control ?? (inner.length === 1 ? inner[0] : element);
}

/** @param {Element} element @returns {Field["kind"]} */
function kindOf(element) {
  if (isEditable(element)) return "text";
  if (!isField(element) || !(TEXT_FIELDS.test(element.type) || PICKERS.test(element.type))) return "none";
  if (element.hasAttribute("readonly") || isDisabled(element)) return "readOnly";
  return PICKERS.test(element.type) ? "picker" : "text";
}

/**
 * @param {number | null} id null for the element that has the focus, if it is in this frame
 * @param {"keep" | "end" | "all"} selection @returns {Field | null}
 */
function focusField(id, selection) {
  const given = id === null ? focusedElement() : byId(id);
  if (!given || (id === null && (!document.hasFocus() || given instanceof HTMLIFrameElement))) return null;
  const element = id === null ? given : fieldOf(given);
  const hadFocus = focusedElement() === element;
  if (!hadFocus && (element instanceof HTMLElement || element instanceof SVGElement)) element.focus();
  const kind = kindOf(element);
  if (kind === "text" && (selection === "all" || (selection === "end" && !hadFocus))) {
    const isInput = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    if (isInput) element.select();
    else getSelection()?.selectAllChildren(element);
    if (selection === "end" && !isInput) getSelection()?.collapseToEnd();
    // Email and number fields have no selection to set, but a new value puts the caret at its end.
    else if (selection === "end" && isInput) for (const value of ["", element.value]) element.value = value;
  }
  const active = focusedElement();
  const focused = !!active && active !== document.body && (holds(element, active) || holds(active, element));
  return { role: controlRole(new Glance(), element) ?? "text", kind, secret: isSecret(element), focused };
}

/** @param {Element} element @returns {void} */
function announceEdit(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Sets the focused picker. @param {string} value @returns {string | null} what is wrong */
function assignValue(value) {
  const element = focusedElement();
  if (!(element instanceof HTMLInputElement)) return "The field lost the focus.";
  const before = element.value;
  element.value = value;
  if (element.value.toLowerCase() !== value.toLowerCase()) {
    element.value = before;
    return `This ${element.type} field does not take that value. It wants HTML's form, such as 2030-12-31, 13:45 or #ff0000.`;
  }
  announceEdit(element);
  return null;
}

/** @param {number} id @param {string} wanted @returns {"done" | "notAList" | {options: string[]}} */
function selectOption(id, wanted) {
  const given = byId(id);
  const list = given && fieldOf(given);
  if (!(list instanceof HTMLSelectElement)) return "notAList";
  const options = [...list.options].filter((option) => !option.matches(":disabled"));
  const label = (/** @type {HTMLOptionElement} */ option) => tidy(option.label).toLowerCase();
  const text = tidy(wanted).toLowerCase();
  const partly = options.filter((option) => label(option).includes(text));
  const chosen = options.find((option) => label(option) === text) ?? options.find((option) => option.value === wanted) ?? (partly.length === 1 ? partly[0] : null);
  if (!chosen) return { options: (partly.length ? partly : options).slice(0, 20).map((option) => tidy(option.label)) };
  list.focus();
  chosen.selected = true;
  announceEdit(list);
  return "done";
}

/**
 * A file field is mostly hidden, so the nearest one to the element is meant.
 * @param {number | null} id @param {{name: string, type: string, data: string}[]} files @returns {string | null} what is wrong
 */
function giveFiles(id, files) {
  const given = id === null ? document.documentElement : byId(id);
  /** @type {(element: Element) => Element[]} */
  const within = (element) => [element, ...[...(element.shadowRoot ?? element).querySelectorAll("*")].flatMap((inner) => (inner.shadowRoot ? within(inner) : [inner]))];
  const fieldsIn = (/** @type {Element} */ element) => within(element).filter((inner) => inner.matches("input[type=file]"));
  const holder = closest(given?.closest("label")?.control ?? given, (outer) => fieldsIn(outer).length > 0);
  const [field, ...others] = holder ? fieldsIn(holder) : [];
  if (!(field instanceof HTMLInputElement)) return "The page has no file field.";
  if (others.length) return "Several file fields could be meant.";
  if (isDisabled(field)) return "The file field is disabled.";
  if (files.length > 1 && !field.multiple) return "The field takes only one file.";
  const transfer = new DataTransfer();
  for (const { name, type, data } of files) {
    const text = atob(data);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    transfer.items.add(new File([bytes], name, { type }));
  }
  field.files = transfer.files;
  announceEdit(field);
  return null;
}
