// The parts of a page that may show text which the DOM does not have: canvases, pictures and the like.

/** @typedef {{id: number, area: Area, why: string, small: boolean}} UnreadPart */

/** No word fits into a box whose sides are all this short: it is an icon, an avatar or a spinner. */
const ICON_SIDE = 64;
/** Up to this many pixels, a canvas or a video that never changes is taken for a logo. */
const LOGO_AREA = 200 * 200;
/** An image that takes more of the view than this share may be a whole screen, as of a remote desktop. */
const LARGE_SHARE = 1 / 4;
/** @type {Record<string, string | undefined>} */
const UNREAD_NAMES = { canvas: "a canvas", video: "a video", embed: "an embedded object", object: "an embedded object", img: "an image" };

/** The address that each image had when it was first in view. @type {WeakMap<Element, string>} */
const firstSources = new WeakMap();
/** Whether each picture was put in after someone had acted on the page. @type {WeakMap<Element, boolean>} */
const cameLate = new WeakMap();
/** Where in the page each picture lay when someone first acted on it. @type {WeakMap<Element, string>} */
const firstPlaces = new WeakMap();
let wasActedOn = false;
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (wasActedOn = true), LISTENING);

/** Notes an element that was put into the page. @param {Element} element @returns {boolean} whether it can hide text */
function mayHideText(element) {
  if (element.localName in UNREAD_NAMES && !cameLate.has(element)) cameLate.set(element, wasActedOn);
  // A component with no content that we can see may have a closed shadow root.
  return element.localName in UNREAD_NAMES || (element.localName.includes("-") && !element.shadowRoot && !element.childElementCount);
}

/**
 * Most images are photos and logos. One may be a message if it is large, was swapped, or came late with no `alt` to say what it shows.
 * @param {HTMLImageElement} image @param {number} area @returns {boolean}
 */
function mayBeMessage(image, area) {
  const source = image.getAttribute("src") ?? "";
  // A lazy loader swaps its placeholder before anyone has acted.
  if (!firstSources.has(image) || !wasActedOn) firstSources.set(image, source);
  const isUndescribed = !!cameLate.get(image) && !image.hasAttribute("alt");
  return area > innerWidth * innerHeight * LARGE_SHARE || firstSources.get(image) !== source || isUndescribed;
}

/** The pixels of a picture that has moved cannot tell whether it has changed too. @param {Element} picture @returns {boolean} */
function hasMoved(picture) {
  const { left, top } = picture.getBoundingClientRect();
  const place = `${Math.round(left + scrollX)},${Math.round(top + scrollY)}`;
  if (!firstPlaces.has(picture) || !wasActedOn) firstPlaces.set(picture, place);
  return firstPlaces.get(picture) !== place;
}

/** @param {Glance} glance @param {Element} element @returns {UnreadPart | null} */
function unreadPart(glance, element) {
  const box = glance.boxOf(element);
  if (!box || !glance.isDrawn(element)) return null;
  const { width, height } = element.getBoundingClientRect();
  if (Math.max(width, height) <= ICON_SIDE) return null;
  const name = UNREAD_NAMES[element.localName];
  const isImage = element instanceof HTMLImageElement;
  if (isImage && !mayBeMessage(element, width * height)) return null;
  if (!name && (element.shadowRoot || element.childElementCount || element.textContent?.trim() || !element.matches(":defined"))) return null;
  const small = !!name && !isImage && !cameLate.get(element) && width * height <= LOGO_AREA && !hasMoved(element);
  const why = `Text in ${name ?? "a closed component"} cannot be read.`;
  return { id: idOf(element), area: areaOf(box), why, small };
}

/** The middle of a block that is too long to be read whole. @param {Element} block @param {Line} line @returns {UnreadPart[]} */
function cutPart(block, { text, box }) {
  return text.includes(CUT) ? [{ id: idOf(block), area: areaOf(box), why: "A block of text is too long to be read whole.", small: false }] : [];
}
