// Flutter draws on a canvas. For a screen reader it lays clear elements over that, its semantics, which say what it drew.

/** The button by which a screen reader asks for the semantics. @param {Element} element @returns {void} */
function enableSemantics(element) {
  if (element.localName !== "flt-semantics-placeholder") return;
  // On a phone it fills the screen, and counts only a click on its very middle.
  const { left, top, width, height } = element.getBoundingClientRect();
  element.dispatchEvent(new MouseEvent("click", { clientX: left + width / 2, clientY: top + height / 2 }));
}

/** The semantics node whose text is in `element`, directly or in a span. @param {Element} element @returns {Element | null} */
function semanticsNodeOf(element) {
  const node = element.localName === "span" ? element.parentElement : element;
  return node?.id.startsWith("flt-semantic-node-") ? node : null;
}

/**
 * Where a semantics node's text is drawn. The text's own box says nothing of that. A node that fills the view is the barrier
 * behind a dialog, whose "Dismiss" is only spoken.
 * @param {Glance} glance @param {Element} node @returns {Box | null}
 */
function semanticsBox(glance, node) {
  const box = glance.isDrawn(node) ? glance.boxOf(node) : null;
  return box && (box.right - box.left) * (box.bottom - box.top) < innerWidth * innerHeight * 0.95 ? box : null;
}

/** The text of a node that has others in it, such as a card with a button, is in its label. @param {Element} element @returns {string} */
function groupText(element) {
  return semanticsNodeOf(element) === element && element.getAttribute("role") === "group" ? (element.getAttribute("aria-label") ?? "") : "";
}

/** An icon button's tooltip is the label of the node around it. @param {Element} element @returns {string | null} */
function tooltipOf(element) {
  const outer = semanticsNodeOf(element)?.parentElement;
  return outer?.childElementCount === 1 && !outer.hasAttribute("role") ? outer.getAttribute("aria-label") : null;
}
