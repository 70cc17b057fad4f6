// Reports clicks and edits, whoever makes them, and remembers when each part of the document last changed.

/** When something in an element last changed, on the wall clock. @type {WeakMap<Element, number>} */
const changedWithin = new WeakMap();
/** When an element was put in or taken out, with all that is in it. @type {WeakMap<Element, number>} */
const movedWhole = new WeakMap();

/** @param {MutationRecord} record @param {number} at @returns {void} */
function noteMutation({ target, addedNodes, removedNodes }, at) {
  let element = target instanceof Element ? target : target instanceof ShadowRoot ? target.host : parentOf(target);
  for (; element && changedWithin.get(element) !== at; element = parentOf(element)) changedWithin.set(element, at);
  for (const nodes of [addedNodes, removedNodes]) for (const node of nodes) if (node instanceof Element) movedWhole.set(node, at);
}

/** @param {number} id @returns {number} 0 if it has not changed */
function mutatedAt(id) {
  let element = elementsById.get(id)?.deref() ?? null;
  if (!element) return Date.now();
  let at = changedWithin.get(element) ?? 0;
  for (; element; element = parentOf(element)) at = Math.max(at, movedWhole.get(element) ?? 0);
  return at;
}

/** What each password field held when that was last reported. @type {WeakMap<Element, string>} */
const toldSecrets = new WeakMap();

/** @param {Element & {value: string}} field @returns {void} */
function tellSecret(field) {
  if (!field.value || toldSecrets.get(field) === field.value) return;
  toldSecrets.set(field, field.value);
  send({ at: Date.now(), secret: field.value.replace(/\p{Surrogate}/gu, "\ufffd") });
}

function watchGestures() {
  let [pressed, keyed, clicked] = [0, 0, { at: 0, began: 0 }];
  /** @param {"click" | "input"} gesture @param {Element} target @param {number} at @returns {void} */
  const report = (gesture, target, at) => {
    const glance = new Glance();
    const element = closest(target, (outer) => controlRole(glance, outer) !== null) ?? target;
    send({ at, interaction: { gesture, id: idOf(element), name: (namesOf(glance, element)[0] ?? "").slice(0, 60) } });
  };
  addEventListener("pointerdown", () => (pressed = Date.now()), LISTENING);
  addEventListener("keydown", () => (keyed = Date.now()), LISTENING);
  // A script or the browser may have filled a password in, which a "show" button or a form's address then gives away.
  const tellSecrets = () => {
    for (const field of document.querySelectorAll("input[type=password]")) if (isField(field)) tellSecret(field);
  };
  for (const type of ["pointerdown", "keydown", "click", "submit"]) addEventListener(type, tellSecrets, LISTENING);
  /** @param {MouseEvent} event @returns {void} */
  const onClick = (event) => {
    const [[target], now] = [event.composedPath(), Date.now()];
    // A label passes its click on to its field, and a double click is one deed.
    const isEcho = (!pressed && now - clicked.at < 30) || event.detail > 1;
    if (!isEcho) clicked = { at: now, began: event.detail && pressed ? pressed : now };
    if (!isEcho && target instanceof Element) report("click", target, clicked.began);
    pressed = 0;
  };
  /** @param {Event} event @returns {void} */
  const onInput = (event) => {
    const [[target], now] = [event.composedPath(), Date.now()];
    if (!(target instanceof Element)) return;
    if (isSecret(target) && isField(target)) {
      secretFields.add(target);
      // At each keystroke, and ahead of the page's own listeners, which may log it.
      tellSecret(target);
    }
    const isToggle = target instanceof HTMLInputElement && /^(checkbox|radio)$/.test(target.type);
    report("input", target, isToggle && now - clicked.at < 100 ? clicked.began : now - keyed < 50 ? keyed : now);
  };
  addEventListener("click", onClick, LISTENING);
  addEventListener("input", onInput, LISTENING);
}

/** Reports the input of a person or of a driver, but none that the page's own scripts make up. @returns {void} */
function watchRealInput() {
  /** @param {Event} event @param {"click" | "type" | "press"} verb @param {string} [key] @returns {void} */
  const report = (event, verb, key) => {
    const [[target], glance] = [event.composedPath(), new Glance()];
    if (!event.isTrusted || !(target instanceof Element)) return;
    const control = closest(target, (outer) => controlRole(glance, outer) !== null);
    const name = key ?? (control ? (namesOf(glance, control)[0] ?? "") : "");
    send({ at: Date.now(), input: { verb, name: name.slice(0, 60) } });
  };
  addEventListener("pointerdown", (event) => report(event, "click"), LISTENING);
  addEventListener("beforeinput", (event) => event.inputType !== "insertLineBreak" && report(event, "type"), LISTENING);
  addEventListener("keydown", (event) => /^(Enter|Escape)$/.test(event.key) && report(event, "press", event.key), LISTENING);
}
