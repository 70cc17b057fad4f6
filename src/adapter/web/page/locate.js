// Brings an element into view, and finds the point at which input reaches it.

/**
 * @typedef {[number, number]} Spot
 * @typedef {{ready: Spot} | {disabled: Spot} | {relabelled: Spot} | {blocked: string} | "gone"} Located
 */

const BEHIND_DIALOG = "is behind a modal dialog";
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
/** Where in an element's box input is tried, as shares of its width and height. */
const AIMS = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8], [0.04, 0.5], [0.96, 0.5]];

/** Whether input that lands on `hit` reaches `element`. @param {Element} element @param {Element | null} hit @returns {boolean} */
function reaches(element, hit) {
  // Text that is slotted into a control answers with the shadow host.
  const isItsHost = !!hit?.shadowRoot && holds(hit, element);
  return holds(element, hit) || isItsHost || labelsOf(element).some((label) => holds(label, hit));
}

/**
 * A point in view at which input reaches the element, or else what lies on its middle. The point is off the controls
 * within it, such as a row's own "Delete", unless they fill it.
 * @param {Glance} glance @param {Element} element @returns {{point?: Spot, cover?: Element | null}}
 */
function aim(glance, element) {
  const face = standIn(glance, element);
  const textBox = controlRole(glance, element) ? null : readLine(glance, face)?.box;
  const parts = [...(textBox ? [textBox] : []), ...face.getClientRects()];
  const boxes = parts.map((box) => intersect(box, glance.outside(face))).filter(hasSize);
  /** One that says all that the element says is what a wrapper stands for. @param {Element} inner @returns {boolean} */
  const isOtherControl = (inner) => inner !== element && holds(element, inner) && !isField(inner) && !!controlRole(glance, inner) &&
    !element.shadowRoot && inner.textContent?.trim() !== element.textContent?.trim();
  /** @type {{point?: Spot, cover?: Element | null}} */
  const fallback = {};
  for (const [across, down] of AIMS) {
    for (const { left, top, right, bottom } of boxes) {
      const [x, y] = [left + (right - left) * across, top + (bottom - top) * down];
      const hit = elementAt(x, y);
      if (!reaches(element, hit)) fallback.cover ??= hit;
      else if (closest(hit, isOtherControl)) fallback.point ??= [x, y];
      else return { point: [x, y] };
    }
  }
  return fallback;
}

/** Whether it is a modal dialog, or the layer that one puts over the page. @param {Glance} glance @param {Element} element @returns {boolean} */
function isBackdrop(glance, element) {
  if (element.localName === "dialog" && element.matches(":modal")) return true;
  const { position, zIndex, backgroundColor, backdropFilter = "none", opacity } = glance.style(element);
  if (!/^(fixed|absolute)$/.test(position) || Number(zIndex) < 0) return false;
  const { width, height } = element.getBoundingClientRect();
  if (width < innerWidth * 0.9 || height < innerHeight * 0.9) return false;
  const dims = /[,/] 0?\.\d+\)$/.test(backgroundColor) || backdropFilter !== "none" || Number(opacity) < 1;
  return dims || element.matches(`iframe, ${DIALOGS}`) || !!element.querySelector(DIALOGS);
}

/** @type {WeakMap<Glance, Element | null>} */
const backdrops = new WeakMap();

/** It is looked for in the corners, since a drawer lies on one side. @param {Glance} glance @returns {Element | null} */
function backdropOf(glance) {
  if (!backdrops.has(glance)) {
    const corners = [[0.03, 0.03], [0.97, 0.03], [0.03, 0.97], [0.97, 0.97]].map(([x, y]) => elementAt(x * innerWidth, y * innerHeight));
    backdrops.set(glance, corners.map((hit) => closest(hit, (outer) => isBackdrop(glance, outer))).find(Boolean) ?? null);
  }
  return backdrops.get(glance) ?? null;
}

/** Whether a modal dialog keeps input from the element, wherever that is scrolled to. @param {Glance} glance @param {Element} element @returns {boolean} */
function isBehindDialog(glance, element) {
  const backdrop = backdropOf(glance);
  if (backdrop && holds(backdrop, element)) return false;
  if (closest(element, (outer) => outer.hasAttribute("inert"))) return true;
  if (!backdrop) return false;
  // A dialog may be the backdrop's sibling. For an element that is out of view, the part around it that is in view tells.
  const part = closest(element, (outer) => !!glance.boxOf(outer) && glance.style(outer).pointerEvents !== "none");
  const box = part && glance.boxOf(part);
  if (!part || !box || holds(part, backdrop)) return true;
  const hit = elementAt((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  const layerOf = (/** @type {Element | null} */ inner) => closest(inner, (outer) => outer.matches(DIALOGS) || glance.style(outer).position === "fixed");
  return !reaches(part, hit) && (holds(backdrop, hit) || !layerOf(part) || layerOf(part) !== layerOf(hit));
}

/** Resolves once a frame has been painted. Frames out of sight paint none. @returns {Promise<void>} */
function nextPaint() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });
}

/** @param {Element} element @param {ScrollLogicalPosition} block @param {ScrollLogicalPosition} inline @returns {void} */
function reveal(element, block = "center", inline = "center") {
  standIn(new Glance(true), element).scrollIntoView({ block, inline, behavior: "instant" });
}

/** Scrolls to a position at which no sticky header, footer or column lies on the element, or else to the centre. @param {Element} element @returns {void} */
function scrollClear(element) {
  const isClear = () => !!aim(new Glance(), element).point;
  /** @type {ScrollLogicalPosition[]} */
  const positions = ["center", "end", "start"];
  for (const inline of positions) {
    for (const block of positions) {
      reveal(element, block, inline);
      if (isClear()) return;
    }
  }
  // Between a header and a footer, the gap may be anywhere.
  reveal(element);
  const scrolls = (/** @type {Element} */ outer) => outer.scrollHeight > outer.clientHeight && /auto|scroll/.test(getComputedStyle(outer).overflowY);
  const pane = closest(parentOf(element), scrolls) ?? document.scrollingElement ?? document.documentElement;
  const middle = pane.scrollTop;
  for (const share of [-0.2, 0.2, -0.3, 0.3, -0.4, 0.4, 0]) {
    pane.scrollTo({ top: middle + share * pane.clientHeight, behavior: "instant" });
    if (isClear()) return;
  }
}

/** @param {number} id @param {ScrollLogicalPosition | null} block where to scroll it to in any case @returns {Promise<Located>} */
async function locate(id, block) {
  const element = byId(id);
  if (!element) return "gone";
  // Scrolling after a row that a list has reused would lead ever further from the one that was meant.
  if (isRelabelled(new Glance(), element, id) && !aim(new Glance(), element).point) return "gone";
  if (block) reveal(element, block);
  if (!aim(new Glance(), element).point && !isBehindDialog(new Glance(), element)) scrollClear(element);
  const before = aim(new Glance(), element).point;
  await nextPaint();
  if (!element.isConnected) return "gone";
  const glance = new Glance();
  const { point, cover } = aim(glance, element);
  const hasChanged = isRelabelled(glance, element, id);
  const control = closest(element, (outer) => controlRole(glance, outer) !== null) ?? element;
  if (hasChanged && (!point || isDisabled(control))) return "gone";
  if (isDisabled(control)) return point ? { disabled: point } : { blocked: "is disabled" };
  if (!point && isBehindDialog(glance, element)) return { blocked: cover ? `${BEHIND_DIALOG}, covered by ${nickname(cover)}` : BEHIND_DIALOG };
  if (!point && cover && holds(cover, element)) return { blocked: "takes no pointer input" };
  if (!point) return { blocked: cover ? `is covered by ${nickname(cover)}` : "is not visible" };
  if (hasChanged) return { relabelled: point };
  const isSteady = before && Math.hypot(point[0] - before[0], point[1] - before[1]) < 0.3;
  return isSteady ? { ready: point } : { blocked: "keeps moving" };
}

/**
 * Where an iframe's viewport lies, the part of it in view, and what keeps input from `point` in it, or from all of it.
 * @param {Element} owner @param {Spot | null} point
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
  const obstacle = hit === owner ? null : hit ? `is covered by ${nickname(hit)}` : "is out of view";
  return { x, y, scale, visible, blocked: isDrawn && isBehindDialog(glance, owner) ? BEHIND_DIALOG : obstacle };
}
