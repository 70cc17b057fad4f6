// The page as a person sees it: one tree through open shadow roots, and what of it is in view.

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {[number, number, number, number]} Area */

/** Ends all our listeners, in a page that stays when we leave. */
const retirement = new AbortController();
const LISTENING = { capture: true, passive: true, signal: retirement.signal };

/** Below this opacity nobody can read a text. */
const LEGIBLE = 0.1;

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const slot = node instanceof Element || node instanceof Text ? node.assignedSlot : null;
  const parent = slot ?? node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/** @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : element.childNodes;
}

/** @param {Element | null} element @param {(element: Element) => boolean} test @returns {Element | null} */
function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} outer @param {Element | null} inner @returns {boolean} */
function holds(outer, inner) {
  return closest(inner, (element) => element === outer) !== null;
}

/** @param {number} x @param {number} y @returns {Element | null} */
function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  while (found?.shadowRoot) {
    const inner = found.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === found) break;
    found = inner;
  }
  return found;
}

/** @returns {Element | null} */
function focusedElement() {
  let found = document.activeElement;
  while (found?.shadowRoot?.activeElement) found = found.shadowRoot.activeElement;
  return found;
}

/** The server keeps no longer line. */
const LONGEST_TEXT = 20000;

/** @param {string | null | undefined} text @returns {string} */
function tidy(text) {
  // A lone surrogate would make the whole message unreadable as JSON.
  return (text ?? "").replace(/\s+/g, " ").trim().slice(0, LONGEST_TEXT).replace(/\p{Surrogate}/gu, "\ufffd");
}

/** @param {Box} a @param {Box} b @returns {Box} */
function intersect(a, b) {
  const { min, max } = Math;
  return { left: max(a.left, b.left), top: max(a.top, b.top), right: min(a.right, b.right), bottom: min(a.bottom, b.bottom) };
}

/** @param {Box | null} a @param {Box} b @returns {Box} */
function unite(a, b) {
  const { min, max } = Math;
  if (!a) return b;
  return { left: min(a.left, b.left), top: min(a.top, b.top), right: max(a.right, b.right), bottom: max(a.bottom, b.bottom) };
}

/** Boxes of a pixel or two are how pages hide text that is meant for screen readers. @param {Box} box @returns {boolean} */
function hasSize(box) {
  return box.right - box.left > 2 && box.bottom - box.top > 2;
}

/** @param {Box} box @returns {Area} */
function areaOf(box) {
  return [Math.round(box.left), Math.round(box.top), Math.round(box.right - box.left), Math.round(box.bottom - box.top)];
}

/** @template T @param {(element: Element) => T} compute @returns {(element: Element) => T} */
function remembered(compute) {
  /** @type {Map<Element, T>} */
  const known = new Map();
  return (element) => {
    if (!known.has(element)) known.set(element, compute(element));
    return /** @type {T} */ (known.get(element));
  };
}

/** One look at the page. It remembers what it has measured, so it must not outlive a change. */
class Glance {
  /** @param {boolean} scrolling whether what scrolling can bring into view counts as in view */
  constructor(scrolling = false) {
    this.scrolling = scrolling;
    /** @type {Box} */
    this.viewport = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
    /** @type {Box} */
    this.page = scrolling ? { left: -scrollX, top: -scrollY, right: Infinity, bottom: Infinity } : this.viewport;
  }

  style = remembered((element) => getComputedStyle(element));

  /** @type {(element: Element) => number} */
  opacity = remembered((element) => {
    const parent = parentOf(element);
    return Number(this.style(element).opacity) * (parent ? this.opacity(parent) : 1);
  });

  /** The area to which an element's content is cut. @type {(element: Element) => Box} */
  inside = remembered((element) => {
    const outside = this.outside(element);
    const { overflowX, overflowY, display, clip, clipPath } = this.style(element);
    if (/^rect\(([01]px,? ?){4}\)$/.test(clip) || /^inset\((50|100)%\)$/.test(clipPath)) return { ...outside, right: -Infinity };
    const isRoot = element === document.documentElement || element === document.body;
    if (isRoot || display === "inline" || display === "contents") return outside;
    if (overflowX === "visible" && overflowY === "visible") return outside;
    const own = intersect(outside, element.getBoundingClientRect());
    if (this.scrolling && hasSize(own) && /auto|scroll/.test(overflowX + overflowY)) {
      return { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
    }
    const across = overflowX === "visible" ? outside : own;
    const down = overflowY === "visible" ? outside : own;
    return { left: across.left, right: across.right, top: down.top, bottom: down.bottom };
  });

  /** The area to which an element itself is cut. @param {Element} element @returns {Box} */
  outside(element) {
    const { position } = this.style(element);
    if (position === "fixed") return this.viewport;
    let parent = parentOf(element);
    if (position === "absolute") {
      if (element.matches(":modal, :popover-open")) return this.page;
      parent = closest(parent, (outer) => this.style(outer).position !== "static" || this.style(outer).transform !== "none");
    }
    return parent ? this.inside(parent) : this.page;
  }

  /** The nearest element that has a box. @param {Element} element @returns {Element} */
  boxed(element) {
    return closest(element, (outer) => this.style(outer).display !== "contents") ?? element;
  }

  /** Whether it is drawn at all, in view or not. @param {Element} element @returns {boolean} */
  isDrawn(element) {
    const isRendered = this.boxed(element).checkVisibility?.() ?? true;
    return isRendered && this.style(element).visibility === "visible" && this.opacity(element) >= LEGIBLE;
  }

  /** The part of an element that is in view. @param {Element} element @returns {Box | null} */
  boxOf(element) {
    const box = intersect(element.getBoundingClientRect(), this.outside(element));
    return hasSize(box) ? box : null;
  }
}
