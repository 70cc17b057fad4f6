// Lists controls and text.

/**
 * @typedef {{id: number, role: string, text: string, aliases: string[], value: string | null, states: string[],
 *   area: Area, interactive: boolean, onScreen: boolean, covered: boolean}} Listed
 */

const MAX_LISTED = 3000;
/** A control with more text than this is a card, whose lines are listed too. */
const LONGEST_LABEL = 100;

/** Coarser than the server's comparison, so that it lets through all that may match. @param {string} text @returns {string} */
function skeleton(text) {
  return text.toLowerCase().normalize().replace(/[^\p{L}\p{N}]/gu, "");
}

/**
 * @param {Glance} wide takes in all that scrolling can reach @param {Glance} view @param {Element} element
 * @param {string | null} role null for plain text @param {Line | null} line
 * @returns {Listed | null}
 */
function describe(wide, view, element, role, line) {
  const face = standIn(wide, element);
  const parent = parentOf(face);
  // A clear input over a drawn one is a common way to style a checkbox.
  const isOverlay = face instanceof HTMLInputElement && !!parent && wide.isDrawn(parent) && wide.style(face).visibility === "visible";
  const box = line?.box ?? ((wide.isDrawn(face) || isOverlay) && wide.boxOf(face));
  if (!box) return null;
  const [text = "", ...aliases] = line ? [line.text] : namesOf(wide, element);
  const onScreen = hasSize(intersect(box, view.outside(face)));
  const container = closest(element, (outer) => /^(alert|status|heading)$/.test(outer.getAttribute("role") ?? ""));
  const plainRole = /^h[1-6]$/.test(element.localName) ? "heading" : element.localName === "img" ? "image" : "text";
  return {
    id: listedId(wide, element, role),
    role: role ?? container?.getAttribute("role") ?? plainRole,
    text,
    aliases,
    value: role && valueOf(element),
    states: [...(role ? statesOf(element) : []), ...(isBehindDialog(view, face) ? ["inert"] : [])],
    area: areaOf(box),
    interactive: role !== null,
    onScreen,
    covered: onScreen && view.style(face).pointerEvents !== "none" && !aim(view, element).point && (!!role || isVeiled(view, element, box)),
  };
}

/**
 * Whether something that is drawn lies on a text. A clear box around its neighbours takes its input, but hides nothing.
 * @param {Glance} glance @param {Element} element @param {Box} box @returns {boolean}
 */
function isVeiled(glance, element, box) {
  const { left, top, right, bottom } = intersect(box, glance.outside(element));
  const stack = document.elementsFromPoint((left + right) / 2, (top + bottom) / 2);
  const depth = stack.findIndex((one) => holds(element, one));
  const isClear = (/** @type {Element} */ one) => {
    const { backgroundColor, backgroundImage, backdropFilter = "none" } = glance.style(one);
    const isBare = ["::before", "::after"].every((part) => /^(none|normal)$/.test(getComputedStyle(one, part).content));
    const hasOwnText = [...one.childNodes].some((node) => node instanceof Text && node.data.trim() !== "");
    const isUnpainted = /^rgba\(.*, 0\)$/.test(backgroundColor) && backgroundImage === "none" && backdropFilter === "none";
    return /^(div|ul|ol|li|nav|section|span|a|header|footer)$/.test(one.localName) && !one.shadowRoot && isUnpainted && isBare && !hasOwnText;
  };
  return depth < 0 || !stack.slice(0, depth).every(isClear);
}

/** @param {Glance} glance @param {Element} element @returns {boolean} */
function namesAControl(glance, element) {
  const face = element instanceof HTMLLabelElement && element.control && standIn(glance, element.control);
  return !!face && hasSize(face.getBoundingClientRect());
}

/** @param {string | null} text null for all that is in view @returns {Listed[]} */
function listElements(text) {
  const view = new Glance();
  const wide = text === null ? view : new Glance(true);
  const wanted = skeleton(text ?? "");
  const matches = (/** @type {string} */ name) => skeleton(name).includes(wanted);
  /** @type {Listed[]} */
  const found = [];
  /** @param {Element} element @param {boolean} isNamed whether its text is already a control's name @returns {void} */
  const visit = (element, isNamed) => {
    const isHidden = wide.style(element).display === "none" && standIn(wide, element) === element;
    if (found.length >= MAX_LISTED || isHidden) return;
    let role = controlRole(wide, element);
    // A wrapper that shows a hand for the one control inside it is not a second control.
    if (role === "clickable" && (isNamed || (element.shadowRoot ?? element).querySelector("a[href], button, input, select"))) role = null;
    const isLabel = namesAControl(wide, element);
    /** @type {Listed | null} */
    let listed = null;
    if (role || (element.localName === "img" && !isNamed && element.getAttribute("alt"))) {
      const names = namesOf(wide, element);
      if (!wanted || names.some(matches)) listed = describe(wide, view, element, role, null);
      isNamed ||= role !== null && (names[0] ?? "").length <= LONGEST_LABEL;
    } else if (!isNamed && !isLabel) {
      // A word within a line can have a listener of its own.
      const isWord = text !== null && isInline(wide, element) && element.textContent?.trim().toLowerCase() === text.toLowerCase();
      const line = isWord || !isInline(wide, element) ? readLine(wide, element) : null;
      const isListedElsewhere = (/** @type {Element} */ part) => namesAControl(wide, part) || controlRole(wide, part) !== null;
      if (line && matches(line.text) && readLine(wide, element, false, isListedElsewhere)) listed = describe(wide, view, element, null, line);
    }
    if (listed) found.push(listed);
    if (NOT_TEXT.has(element.localName) || element instanceof HTMLSelectElement) return;
    for (const child of childrenOf(element)) if (child instanceof Element) visit(child, isNamed || isLabel);
  };
  if (document.documentElement) visit(document.documentElement, false);
  return found;
}

/** @param {string} selector @returns {Listed[]} */
function selectElements(selector) {
  if (!CSS.supports(`selector(:is(${selector}))`) && !CSS.supports(`selector(${selector})`)) return [];
  const [wide, view] = [new Glance(true), new Glance()];
  /** @type {(root: Document | ShadowRoot) => Element[]} */
  const search = (root) => [
    ...root.querySelectorAll(selector),
    ...[...root.querySelectorAll("*")].flatMap((element) => (element.shadowRoot ? search(element.shadowRoot) : [])),
  ];
  try {
    const described = search(document).slice(0, MAX_LISTED).map((element) => describe(wide, view, element, controlRole(wide, element), null));
    return described.filter((listed) => listed !== null);
  } catch {
    // Not a selector after all.
    return [];
  }
}
