// Lists controls and text, and finds the point at which input reaches one.

/**
 * @typedef {{id: number, role: string, text: string, aliases: string[], value: string | null, states: string[],
 *   area: Area, interactive: boolean, onScreen: boolean, covered: boolean}} Listed
 * @typedef {{ready: [number, number]} | {disabled: [number, number]} | {blocked: string} | "gone"} Located
 */

const MOST_LISTED = 3000;
/** A control with more text than this is a card, whose lines are listed too. */
const LONGEST_LABEL = 100;

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();

/** @param {Element} element @returns {number} */
function idOf(element) {
  const id = ids.get(element) ?? elementsById.size + 1;
  ids.set(element, id);
  elementsById.set(id, new WeakRef(element));
  return id;
}

/** @param {number} id @returns {Element | null} */
function byId(id) {
  const element = elementsById.get(id)?.deref();
  return element?.isConnected ? element : null;
}

/** Coarser than the server's comparison, so that it lets through all that may match. @param {string} text @returns {string} */
function skeleton(text) {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** Whether input that lands on `hit` reaches `element`. @param {Element} element @param {Element | null} hit @returns {boolean} */
function reaches(element, hit) {
  // Text that is slotted into a control answers with the shadow host.
  const isItsHost = !!hit?.shadowRoot && holds(hit, element);
  return holds(element, hit) || isItsHost || labelsOf(element).some((label) => holds(label, hit));
}

/**
 * A point in view at which input reaches the element, or else what lies on its middle.
 * @param {Glance} glance @param {Element} element @returns {{point?: [number, number], cover?: Element | null}}
 */
function aim(glance, element) {
  const face = standIn(glance, element);
  const textBox = controlRole(glance, element) ? null : readLine(glance, face)?.box;
  const parts = [...(textBox ? [textBox] : []), ...face.getClientRects()];
  const boxes = parts.map((box) => intersect(box, glance.outside(face))).filter(hasSize);
  /** @type {Element | null | undefined} */
  let cover;
  for (const [across, down] of [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8]]) {
    for (const { left, top, right, bottom } of boxes) {
      const [x, y] = [left + (right - left) * across, top + (bottom - top) * down];
      const hit = elementAt(x, y);
      if (reaches(element, hit)) return { point: [x, y] };
      cover ??= hit;
    }
  }
  return { cover };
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
    id: idOf(element),
    role: role ?? container?.getAttribute("role") ?? plainRole,
    text,
    aliases,
    value: role && valueOf(element),
    states: role ? statesOf(element) : [],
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
    if (found.length >= MOST_LISTED || isHidden) return;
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
    const described = search(document).slice(0, MOST_LISTED).map((element) => describe(wide, view, element, controlRole(wide, element), null));
    return described.filter((listed) => listed !== null);
  } catch {
    // Not a selector after all.
    return [];
  }
}

/** Resolves once a frame has been painted. Frames out of sight paint none. @returns {Promise<void>} */
function nextPaint() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });
}

/** @param {Element} element @returns {void} */
function reveal(element) {
  standIn(new Glance(true), element).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

/** @param {number} id @returns {Promise<Located>} */
async function locate(id) {
  const element = byId(id);
  if (!element) return "gone";
  let before = aim(new Glance(), element);
  const coverBox = before.cover?.getBoundingClientRect();
  // Scrolling gets it out from under a sticky header, but not from under a backdrop.
  if (!before.point && !(coverBox && coverBox.width * coverBox.height > (innerWidth * innerHeight) / 2)) {
    reveal(element);
    before = aim(new Glance(), element);
  }
  await nextPaint();
  if (!element.isConnected) return "gone";
  const { point, cover } = aim(new Glance(), element);
  if (isDisabled(element)) return point ? { disabled: point } : { blocked: "is disabled" };
  if (!point && cover && holds(cover, element)) return { blocked: "takes no pointer input" };
  if (!point) return { blocked: cover ? `is covered by ${nickname(cover)}` : "is not visible" };
  const isSteady = before.point && Math.hypot(point[0] - before.point[0], point[1] - before.point[1]) < 0.3;
  return isSteady ? { ready: point } : { blocked: "keeps moving" };
}

/**
 * Where an iframe's viewport lies, the part of it in view, and what covers `point` in it, if anything does.
 * @param {Element} owner @param {[number, number] | null} point
 * @returns {{x: number, y: number, scale: number, visible: Area | null, blocked: string | null}}
 */
function measureFrame(owner, point) {
  const glance = new Glance();
  const [box, style] = [owner.getBoundingClientRect(), glance.style(owner)];
  const scale = owner instanceof HTMLElement && owner.offsetWidth ? box.width / owner.offsetWidth : 1;
  const x = box.left + (owner.clientLeft + parseFloat(style.paddingLeft || "0")) * scale;
  const y = box.top + (owner.clientTop + parseFloat(style.paddingTop || "0")) * scale;
  const isDrawn = glance.isDrawn(owner) && hasSize(box);
  const visible = isDrawn ? areaOf(glance.boxOf(owner) ?? { left: 0, top: 0, right: 0, bottom: 0 }) : null;
  const hit = point ? elementAt(x + point[0] * scale, y + point[1] * scale) : owner;
  return { x, y, scale, visible, blocked: hit === owner ? null : hit ? `is covered by ${nickname(hit)}` : "is out of view" };
}
