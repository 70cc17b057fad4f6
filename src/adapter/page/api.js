// What the server can call.

const textWatch = new TextWatch();
textWatch.start();
watchControls();

Object.defineProperty(globalThis, "__afterimage", {
  value: {
    listElements,
    selectElements,
    locate,
    measureFrame,
    focusField,
    assignValue,
    selectOption,
    /** @param {number} id @returns {void} */
    reveal(id) {
      const element = byId(id);
      if (element) reveal(element);
    },
    resend: () => textWatch.resend(),
    /** Reports what has not been reported yet. @returns {void} */
    catchUp() {
      if (textWatch.isDirty) textWatch.scan(Date.now());
    },
    /** The second frame begins only once the first is on its way to the screen. @returns {Promise<void>} */
    async finishDrawing() {
      await nextPaint();
      await nextPaint();
      textWatch.scan(Date.now());
    },
  },
});
