// What an element is, what it is called and what state it is in.

const CONTROL_ROLES = new Set([
  "button", "link", "checkbox", "radio", "switch", "tab", "option", "menuitem", "menuitemcheckbox", "menuitemradio",
  "textbox", "searchbox", "combobox", "slider", "spinbutton", "treeitem",
]);

/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = {
  submit: "button", button: "button", reset: "button", image: "button", file: "file", checkbox: "checkbox",
  radio: "radio", range: "slider", password: "password",
};

/** @param {Glance} glance @param {Element} element @returns {string | null} null if it takes no input */
function controlRole(glance, element) {
  const role = element.getAttribute("role") ?? "";
  if (element instanceof HTMLInputElement && element.type === "password") return "password";
  if (CONTROL_ROLES.has(role)) return role;
  if (element instanceof HTMLInputElement) return element.type === "hidden" ? null : (INPUT_ROLES[element.type] ?? "textbox");
  if (element instanceof HTMLTextAreaElement) return "textbox";
  if (element instanceof HTMLSelectElement) return "select";
  if (element.localName === "button" || element.localName === "summary") return "button";
  if (element.localName === "a" && element.hasAttribute("href")) return "link";
  const parent = parentOf(element);
  if (isEditable(element) && !(parent && isEditable(parent))) return "textbox";
  if (element instanceof HTMLLabelElement && element.control) return null;
  const beginsPointer = glance.style(element).cursor === "pointer" && !(parent && glance.style(parent).cursor === "pointer");
  return beginsPointer || element.hasAttribute("onclick") ? "clickable" : null;
}

/** @param {Element} element @returns {boolean} */
function isEditable(element) {
  return element instanceof HTMLElement && element.isContentEditable;
}

/** @param {Element} element @returns {element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} */
function isField(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;
}

/** Fields that have held a password, which a "show" button may since have made plain. @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/** @param {Element} element @returns {boolean} */
function isSecret(element) {
  if (secretFields.has(element)) return true;
  const isMasked = /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  return isMasked || (element instanceof HTMLInputElement && (element.type === "password" || /password/.test(element.autocomplete)));
}

/** @param {Element} element @returns {boolean} */
function isDisabled(element) {
  return element.matches(":disabled") || element.getAttribute("aria-disabled") === "true";
}

/** @param {Element} element @returns {HTMLLabelElement[]} */
function labelsOf(element) {
  return isField(element) || element instanceof HTMLButtonElement ? [...(element.labels ?? [])] : [];
}

/**
 * What is seen and clicked for an element. Pages hide a checkbox and style its label instead.
 * @param {Glance} glance @param {Element} element @returns {Element}
 */
function standIn(glance, element) {
  const isToggle = element instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(element.type);
  if (!isToggle || (glance.isDrawn(element) && hasSize(glance.inside(element)) && hasSize(element.getBoundingClientRect()))) return element;
  const takesClicks = hasSize(element.getBoundingClientRect()) && glance.style(element).pointerEvents !== "none" && glance.style(element).zIndex !== "-1";
  return takesClicks && glance.boxOf(element) ? element : (labelsOf(element).find((label) => glance.isDrawn(label)) ?? element);
}

/** An element's names, the visible one first. @param {Glance} glance @param {Element} element @returns {string[]} */
function namesOf(glance, element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/).filter(Boolean);
  const holdsAValue = (isField(element) && !isInputButton(element)) || isEditable(element);
  const picture = element.querySelector("img[alt], [aria-label], svg title");
  const names = [
    holdsAValue ? "" : readLine(glance, element, true)?.text,
    ...labelsOf(element).map((label) => readLine(glance, label, true)?.text ?? label.textContent),
    ids.map((id) => root.getElementById(id)?.textContent ?? "").join(" "),
    ...["aria-label", "placeholder", "alt", "title"].map((name) => element.getAttribute(name)),
    picture && (picture.getAttribute("alt") ?? picture.getAttribute("aria-label") ?? picture.textContent),
    tooltipOf(element),
  ];
  return [...new Set(names.map(tidy))].filter(Boolean);
}

/** @param {Element} element @returns {string | null} */
function valueOf(element) {
  if (isSecret(element) || isInputButton(element)) return null;
  if (element instanceof HTMLSelectElement) return tidy([...element.selectedOptions].map((option) => option.label).join(", "));
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) return null;
  if (isField(element)) return tidy(element.value) || null;
  return isEditable(element) ? tidy(element.textContent) || null : element.getAttribute("aria-valuenow");
}

/** @param {Element} element @returns {string[]} */
function statesOf(element) {
  const says = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`) === "true";
  const states = {
    disabled: isDisabled(element),
    checked: says("checked") || (element instanceof HTMLInputElement && element.checked && !element.indeterminate),
    pressed: says("pressed"),
    selected: says("selected"),
    expanded: says("expanded") || element.matches("details[open] > summary"),
    invalid: says("invalid"),
    readonly: isField(element) && element.hasAttribute("readonly"),
    filled: isField(element) && element.value !== "" && isSecret(element),
    focused: element === focusedElement() && element !== document.body,
  };
  return Object.entries(states).flatMap(([name, holdsNow]) => (holdsNow ? [name] : []));
}

/** A few words for an error message. @param {Element} element @returns {string} */
function nickname(element) {
  const text = readLine(new Glance(), element, true)?.text.slice(0, 60) ?? "";
  const mark = element.id ? `#${element.id}` : element.classList.length ? `.${element.classList[0]}` : "";
  return tidy(`<${element.localName}${mark.slice(0, 40)}> ${text && JSON.stringify(text)}`);
}
