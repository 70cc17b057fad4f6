// Prepares fields for real input, sets those that cannot be typed into, and reads them back.

/** @typedef {{id: number, role: string, kind: "text" | "picker" | "readOnly" | "none", value: string, secret: boolean, focused: boolean}} Field */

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
  readiedAt = Date.now();
  if (selection !== "keep") textAround.set(element, surroundingsOf(element));
  const role = controlRole(new Glance(), element) ?? "text";
  return { id: idOf(element), role, kind, value: kind === "none" ? "" : contentOf(element), secret: isSecret(element) || hidesItsField(element), focused };
}

/**
 * Flutter takes a field over a few frames after its focus, and then puts its own value and selection in it. Keys that
 * came before are lost.
 * @param {number | null} id @param {"keep" | "end" | "all"} selection @returns {Field | null | Promise<Field | null>}
 */
function enterField(id, selection) {
  const given = id === null ? null : byId(id);
  const field = given && fieldOf(given);
  const isText = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  if (!isText || field.dataset.semanticsRole !== "text-field" || field === focusedElement()) return focusField(id, selection);
  field.focus();
  const awaitFlutter = async () => {
    for (let frame = 0; frame < 10; frame++) await nextPaint();
    if (selection === "end" && field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length);
    return focusField(id, selection);
  };
  return awaitFlutter();
}

/** Whether it can have the focus only for a field in its closed shadow root, which may be for a password. @param {Element} element @returns {boolean} */
function hidesItsField(element) {
  const takesNoFocus = element instanceof HTMLElement && element.tabIndex < 0 && !element.hasAttribute("tabindex") && !isEditable(element);
  const scrolls = /auto|scroll/.test(getComputedStyle(element).overflow);
  return element === focusedElement() && element !== document.body && takesNoFocus && !scrolls && !element.shadowRoot;
}

/** When the page was last made ready for typing. */
let readiedAt = 0;

/** Whether keys that went to no field were lost: nothing changed, and nothing is there that could draw them. @returns {Promise<boolean>} */
async function wereKeysLost() {
  const hasReacted = () => mutatedAt(idOf(document.documentElement)) >= readiedAt;
  const focus = focusedElement();
  if (focus && isField(focus) || document.querySelector("canvas, video, iframe, embed, object")) return false;
  // A search as one types may wait for a pause.
  for (const began = Date.now(); !hasReacted() && Date.now() - began < 600; ) await new Promise((resolve) => setTimeout(resolve, 20));
  return !hasReacted();
}

/** What was shown around each field when it was last made ready for an edit. @type {WeakMap<Element, string>} */
const textAround = new WeakMap();

/** @param {Element} field @returns {string} */
function surroundingsOf(field) {
  let outer = field;
  for (let level = 0; level < 3; level++) outer = parentOf(outer) ?? outer;
  return outer instanceof HTMLElement ? skeleton(outer.innerText) : "";
}

/** @param {Element} field @returns {string} */
function contentOf(field) {
  return (isField(field) ? field.value : (field.textContent ?? "")).replace(/\p{Surrogate}/gu, "\ufffd");
}

/**
 * What a field holds once the page has dealt with an edit.
 * @param {number} id @param {string} text what was entered @returns {Promise<string | null>} null if its value says nothing
 */
async function readField(id, text) {
  await nextPaint();
  const field = byId(id);
  const glance = new Glance(true);
  // Code editors and terminals take keys through a hidden field, and draw the text themselves.
  if (!field || !glance.isDrawn(field) || !glance.boxOf(field) || Number(glance.style(field).zIndex) < 0) return null;
  // A field for tags empties itself, and shows the text beside it.
  const times = (/** @type {string} */ around) => around.split(skeleton(text)).length;
  const hasMoved = () => skeleton(text) !== "" && times(surroundingsOf(field)) > times(textAround.get(field) ?? "");
  if (!contentOf(field) && hasMoved()) return null;
  // A code with a box for each digit passes the focus along as it is entered.
  const last = focusedElement();
  const group = last instanceof HTMLInputElement && last !== field ? closest(field, (outer) => holds(outer, last)) : null;
  const boxes = [...(group?.querySelectorAll("input") ?? [])].filter((box) => !isSecret(box) || isSecret(field));
  const first = boxes.findIndex((box) => box === field);
  const isSpread = first >= 0 && contentOf(field).length < text.length;
  return (isSpread ? boxes.slice(first) : [field]).map(contentOf).join("");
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

/** The labels of a list's options, and their values. @param {number} id @returns {[string, string][] | null} null if it is no list */
function listOptions(id) {
  const list = listOf(id);
  return list && choicesOf(list).map((option) => [tidy(option.label), tidy(option.value)]);
}

/** @param {number} id @returns {HTMLSelectElement | null} */
function listOf(id) {
  const given = byId(id);
  const list = given && fieldOf(given);
  return list instanceof HTMLSelectElement ? list : null;
}

/** @param {HTMLSelectElement} list @returns {HTMLOptionElement[]} */
function choicesOf(list) {
  return [...list.options].filter((option) => !option.matches(":disabled") && !option.hidden);
}

/** @param {number} id @param {number} index among `listOptions` @returns {Promise<string | null>} what it shows instead, if the page undid the choice */
async function selectOption(id, index) {
  const list = listOf(id);
  const chosen = list && choicesOf(list)[index];
  if (!list || !chosen) return "";
  const [{ value }, began] = [chosen, Date.now()];
  list.focus();
  chosen.selected = true;
  announceEdit(list);
  await nextPaint();
  if (!list.isConnected || [...list.selectedOptions].some((option) => option.value === value)) return null;
  // A list of commands carries one out, and goes back to its heading.
  const wasCommand = list.selectedIndex <= 0 && !list.value && mutatedAt(idOf(document.documentElement)) >= began;
  return wasCommand ? null : tidy(list.selectedOptions[0]?.label);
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
