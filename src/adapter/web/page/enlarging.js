// To picture a whole page, Chromium takes its scrollbars away, tells it of a new size, and does not bring them back.

let isEnlarged = false;
/** @type {ScrollToOptions | null} */
let scrolledTo = null;

// A window's listeners are called in the order in which they were added, so these must be ahead of the page's own.
for (const type of ["resize", "scroll"]) addEventListener(type, (event) => isEnlarged && event.stopImmediatePropagation(), true);

/** @returns {void} */
function beginEnlarging() {
  scrolledTo = { left: scrollX, top: scrollY };
  isEnlarged = true;
}

/** One layout without scrollbars, which is never painted, makes the browser build them anew. @returns {Promise<void>} */
async function endEnlarging() {
  if (!scrolledTo) return;
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { scrollbar-width: none !important }");
  const own = [...document.adoptedStyleSheets];
  document.adoptedStyleSheets = [...own, sheet];
  void document.documentElement.clientWidth;
  document.adoptedStyleSheets = own;
  scrollTo({ ...scrolledTo, behavior: "instant" });
  scrolledTo = null;
  await nextPaint();
  await nextPaint();
  isEnlarged = scrolledTo !== null;
}
