// To picture a whole page, Chromium takes its scrollbars away, tells it of a new size, and does not bring them back.

/** @param {Event} event @returns {void} */
const swallow = (event) => event.stopImmediatePropagation();
/** @type {ScrollToOptions | null} */
let scrolledTo = null;

/** @returns {void} */
function beginEnlarging() {
  scrolledTo = { left: scrollX, top: scrollY };
  for (const type of ["resize", "scroll"]) addEventListener(type, swallow, true);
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
  for (const type of ["resize", "scroll"]) removeEventListener(type, swallow, true);
}
