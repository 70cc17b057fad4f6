// What the server can call.

const textWatch = new TextWatch();
textWatch.start();
watchControls();
watchGestures();
watchRealInput();
watchPerformance();

Object.defineProperty(globalThis, "__afterimage", {
  value: {
    listElements,
    selectElements,
    locate,
    measureFrame,
    focusField: enterField,
    readField,
    wereKeysLost,
    assignValue,
    listOptions,
    selectOption,
    giveFiles,
    /** An edit of the focused field, if that is in this document. @param {string} text @returns {boolean} */
    insertText: (text) => !!focusField(null, "keep") && document.execCommand("insertText", false, text),
    snapshot,
    mutatedAt,
    beginEnlarging,
    endEnlarging,
    resend: () => textWatch.resend(),
    retire: () => textWatch.retire(),
    now: () => Date.now(),
    /** Reports what has not been reported yet. @returns {number} when the document last changed */
    catchUp() {
      if (textWatch.isDirty) textWatch.scan(Date.now());
      return textWatch.changedAt;
    },
    /** The second frame begins only once the first is on its way to the screen. @returns {Promise<number>} */
    async finishDrawing() {
      await nextPaint();
      await nextPaint();
      textWatch.scan(Date.now());
      return textWatch.changedAt;
    },
  },
});
