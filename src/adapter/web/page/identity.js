// The ids by which the server knows elements. An id stands for an element together with what it said when it was listed,
// because lists reuse a row's elements for other data.

/** @typedef {{wording: string, row: WeakRef<Element> | null, rowTitle: string}} Identity */

/** Texts are compared up to about this length. */
const LONGEST_WORDING = 300;
/** How many ancestors of a control may be its row. */
const ROW_DEPTH = 6;

/** The newest id of each. @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();
/** @type {Map<number, Identity>} */
const identities = new Map();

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

/** @param {Element} element @param {(inner: Element) => boolean} isSkipped @returns {Generator<Text>} */
function* textNodesIn(element, isSkipped) {
  for (const node of childrenOf(element)) {
    if (node instanceof Text) yield node;
    else if (node instanceof Element && !/^(script|style)$/.test(node.localName) && !isField(node) && !isSkipped(node)) yield* textNodesIn(node, isSkipped);
  }
}

/** What an element says, wherever it is scrolled to. A field's value is no part of it. @param {Glance} glance @param {Element} element @returns {string} */
function wordingOf(glance, element) {
  // A button may swap two labels by style. A row that shows its buttons under the pointer is still the same row.
  const isSkipped = (/** @type {Element} */ inner) => element.matches("button, [role=button]") && glance.style(inner).display === "none";
  let text = isInputButton(element) ? element.value : "";
  for (const source of isField(element) || isEditable(element) ? labelsOf(element) : [element]) {
    for (const node of textNodesIn(source, isSkipped)) if ((text += node.data.trim()).length > LONGEST_WORDING) break;
  }
  // An icon's own text, such as "×", says little.
  return [text, ...(text.length < 3 ? namesOf(new Glance(true), element) : [element.getAttribute("aria-label")])].join("\n");
}

/** The list row that tells a control from its twins, as with a "Delete" in each row. @param {Element} control @returns {Element | null} */
function rowOf(control) {
  const isTwin = (/** @type {Element} */ other) => other.textContent === control.textContent;
  for (let [row, depth] = [parentOf(control), 0]; row && depth < ROW_DEPTH; row = parentOf(row), depth++) {
    const kind = row.localName;
    const neighbours = [row.previousElementSibling, row.nextElementSibling].filter((other) => other?.localName === kind);
    const hasTwin = neighbours.some((other) => [...(other?.getElementsByTagName(control.localName) ?? [])].slice(0, 20).some(isTwin));
    if (hasTwin && row.textContent?.trim() !== control.textContent?.trim()) return row;
  }
  return null;
}

/** A row's text up to its first line with letters. A status or a count after that may change. @param {Glance} glance @param {Element} row @returns {string} */
function titleOf(glance, row) {
  let title = "";
  /** @type {Element | null} */
  let line = null;
  for (const node of textNodesIn(row, (inner) => inner.matches("button, [role=button]") || isEditable(inner))) {
    if (!node.data.trim()) continue;
    const block = blockOf(glance, parentOf(node) ?? row);
    if ((line && block !== line) || title.length > LONGEST_WORDING) break;
    title += node.data.trim();
    if (/\p{L}/u.test(node.data)) line = block;
  }
  return title;
}

/** Whether the element, or its row, says something else than when it got `id`. @param {Glance} glance @param {Element} element @param {number} id @returns {boolean} */
function isRelabelled(glance, element, id) {
  const identity = identities.get(id);
  const row = identity?.row?.deref();
  return !!identity && (identity.wording !== wordingOf(glance, element) || (!!row && identity.rowTitle !== titleOf(glance, row)));
}

/** The id to list an element under: a new one if it has been relabelled. @param {Glance} glance @param {Element} element @param {string | null} role @returns {number} */
function listedId(glance, element, role) {
  if (isRelabelled(glance, element, idOf(element))) ids.delete(element);
  const id = idOf(element);
  if (!identities.get(id)?.row) {
    const row = role ? rowOf(element) : null;
    identities.set(id, { wording: wordingOf(glance, element), row: row && new WeakRef(row), rowTitle: row ? titleOf(glance, row) : "" });
  }
  return id;
}
