// Text as lines: all the visible text of one block, so that "Not <b>saved</b>" is never read as "saved".

/** @typedef {{text: string, box: Box}} Line */

const NOT_TEXT = new Set(["script", "style", "noscript", "template", "title", "option", "textarea", "iframe", "canvas", "video"]);
const PHRASING = new Set(["span", "b", "strong", "i", "em", "code", "small", "time"]);
/** Stands for the middle of a very long block. Its ends stay, since logs grow there. */
const CUT = " […] ";
const textRange = document.createRange();

/** @param {Element} element @returns {element is HTMLInputElement} */
function isInputButton(element) {
  return element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type);
}

/** Whether it continues its parent's line. @param {Glance} glance @param {Element} element @returns {boolean} */
function isInline(glance, element) {
  const { display, position } = glance.style(element);
  if (element instanceof SVGElement) return element.localName === "tspan";
  if (display === "inline" || display === "contents") return true;
  if (!PHRASING.has(element.localName) || position === "absolute" || position === "fixed") return false;
  // A flex row makes blocks of the words in it, but they still read as one line.
  const parent = parentOf(element);
  const outer = parent && glance.style(parent);
  return display.startsWith("inline") || (!!outer && outer.display.endsWith("flex") && outer.flexDirection === "row");
}

/** @param {Glance} glance @param {Element} element @returns {Element} */
function blockOf(glance, element) {
  return closest(element, (outer) => !isInline(glance, outer)) ?? element;
}

/** @param {Glance} glance @param {Element} parent @returns {boolean} */
function showsText(glance, parent) {
  const style = glance.style(parent);
  const isClear = /^rgba\(.*, 0\)$/.test(style.color) && !closest(parent, (outer) => glance.style(outer).backgroundClip === "text");
  const isMasked = /disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"));
  const isFolded = parent instanceof HTMLDetailsElement && !parent.open;
  return glance.isDrawn(parent) && !isClear && !isMasked && !isFolded;
}

/**
 * The words that a style sheet's `content` puts before or after an element. Icons, quotation marks and stars are none.
 * @param {Glance} glance @param {Element} element @param {string} pseudo @returns {string}
 */
function generatedText(glance, element, pseudo) {
  if (!generatedContent.mayHave(element)) return "";
  const style = getComputedStyle(element, pseudo);
  if (!/["(]/.test(style.content)) return "";
  let words = "";
  // After a slash comes the text for screen readers.
  for (const [token, quoted, attribute] of style.content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|attr\(([^\s,)]+)|\//g)) {
    if (token === "/") break;
    words += attribute ? (element.getAttribute(attribute) ?? "") : (quoted ?? "").replace(/\\([0-9a-f]{1,6}) ?|\\(.)/g, (_, code, sign) => sign ?? " ");
  }
  const isShown = style.display !== "none" && style.visibility === "visible" && Number(style.opacity) >= LEGIBLE && !/^rgba\(.*, 0\)$/.test(style.color);
  // An icon font draws a word such as "search" as a picture.
  const isIcon = /icon|symbol|awesome/i.test(style.fontFamily);
  return /\p{L}{2}|\p{N}/u.test(words) && !isIcon && isShown && glance.isDrawn(element) ? words : "";
}

/**
 * The visible text of `block`.
 * @param {Glance} glance @param {Element} block @param {boolean} nested whether blocks within it are read too
 * @param {(element: Element) => boolean} isSkipped
 * @returns {Line | null}
 */
function readLine(glance, block, nested = false, isSkipped = () => false) {
  if (isInputButton(block)) {
    const own = glance.isDrawn(block) && glance.boxOf(block);
    return own && tidy(block.value) ? { text: tidy(block.value), box: own } : null;
  }
  let text = "";
  /** @type {Box | null} */
  let box = null;
  /** @param {Element} parent @param {string} pseudo @returns {void} */
  const readGenerated = (parent, pseudo) => {
    const words = generatedText(glance, parent, pseudo);
    // Generated text has no box that can be asked for, so its element's stands in.
    const part = words && glance.boxOf(parent);
    if (!part) return;
    text += ` ${words} `;
    box = unite(box, part);
  };
  /** @param {Element} node @param {string} words @returns {void} */
  const readSemantics = (node, words) => {
    const part = words && semanticsBox(glance, node);
    if (!part) return;
    text += words;
    box = unite(box, part);
  };
  /** @param {Element} parent @returns {void} */
  const read = (parent) => {
    if (NOT_TEXT.has(parent.localName)) return;
    readGenerated(parent, "::before");
    const semantics = semanticsNodeOf(parent);
    if (semantics) readSemantics(semantics, groupText(parent));
    for (const node of childrenOf(parent)) {
      if (node instanceof Element) {
        const { display } = glance.style(node);
        const gap = node.localName === "br" || (display !== "inline" && display !== "contents") ? " " : "";
        text += gap;
        if (display !== "none" && (nested || isInline(glance, node)) && !isSkipped(node)) read(node);
        text += gap;
      } else if (node instanceof Text && !node.data.trim()) {
        text += node.data && " ";
      } else if (node instanceof Text && semantics) {
        readSemantics(semantics, node.data);
      } else if (node instanceof Text && showsText(glance, parent)) {
        textRange.selectNodeContents(node);
        const part = intersect(textRange.getBoundingClientRect(), glance.inside(parent));
        if (!hasSize(part)) continue;
        text += node.data;
        box = unite(box, part);
      }
    }
    readGenerated(parent, "::after");
  };
  read(block);
  const whole = text.replace(/\s+/g, " ");
  const end = LONGEST_TEXT / 2 - CUT.length;
  return box ? { text: tidy(whole.length > LONGEST_TEXT ? whole.slice(0, end) + CUT + whole.slice(-end) : whole), box } : null;
}

/**
 * Whether something opaque lies on the middle of a line.
 * @param {Glance} glance @param {Element} block @param {Box} box @returns {boolean}
 */
function isCovered(glance, block, { left, top, right, bottom }) {
  // Hit testing sees through what takes no input, so it says nothing about that.
  if (glance.style(block).pointerEvents === "none" || closest(block, (outer) => outer.hasAttribute("inert"))) return false;
  const [x, y] = [(left + right) / 2, (top + bottom) / 2];
  const hit = elementAt(x, y);
  if (holds(block, hit)) return false;
  const hides = (/** @type {Element} */ element) => {
    const own = element.getBoundingClientRect();
    const isOver = own.left <= left && own.right >= right && own.top <= y && own.bottom >= y;
    return isOver && glance.opacity(element) > 0.95 && !/^rgba|\//.test(glance.style(element).backgroundColor);
  };
  const cover = closest(hit, (outer) => holds(outer, block) || hides(outer));
  return !!cover && !holds(cover, block);
}
