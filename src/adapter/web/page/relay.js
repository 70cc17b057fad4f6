// A driver asks only the main document, and each document asks its iframes. Sending the driver into one would cost
// commands in every poll, and WebKit takes the focus along.

/**
 * @typedef {{path: number[], token: string | null, method: string, values: unknown[]}} Question
 * @typedef {{port: MessagePort, waiting: Map<number, (answer: unknown) => void>, mail?: Promise<unknown>}} Link
 */

/** A poll waits this long for an iframe. */
const MAIL_MS = 250;
/** A question waits this long. */
const SILENT_MS = 4000;
/** By the iframe's window. @type {WeakMap<object, Link>} */
const links = new WeakMap();
let lastQuestion = 0;

/** @param {Element | null} owner @returns {Link | undefined} */
function linkTo(owner) {
  const inner = /** @type {HTMLIFrameElement | null} */ (owner)?.contentWindow;
  return inner ? links.get(inner) : undefined;
}

/** @param {Link} link @param {Question} question @returns {Promise<unknown>} */
function askThrough(link, question) {
  return new Promise((resolve) => {
    link.waiting.set(++lastQuestion, resolve);
    link.port.postMessage([lastQuestion, question]);
  });
}

/** @param {Promise<unknown>} answer @param {number} ms @returns {Promise<unknown>} undefined if it is late */
function inTime(answer, ms) {
  return Promise.race([answer, new Promise((resolve) => setTimeout(resolve, ms))]);
}

/** @param {Element} owner @param {string[]} known @returns {Promise<object>} without `mail` if it lacks the script */
async function mailOf(owner, known) {
  const [link, child] = [linkTo(owner), { owner: idOf(owner), measured: measureFrame(owner, null) }];
  if (!link || !child.measured.visible) return child;
  link.mail ??= askThrough(link, { path: [], token: null, method: "collect", values: [known] });
  // An answer that is late is the next poll's.
  const mail = await inTime(link.mail, MAIL_MS);
  if (mail === undefined) return { ...child, isLate: true };
  link.mail = undefined;
  return { ...child, mail };
}

/** @param {Question} question @returns {Promise<unknown>} null if that document has gone */
async function answer({ path: [owner, ...path], token: wanted, method, values }) {
  if (owner !== undefined) {
    const link = linkTo(byId(owner));
    return (link && (await inTime(askThrough(link, { path, token: wanted, method, values }), SILENT_MS))) ?? null;
  }
  if (wanted !== null && wanted !== token) return null;
  if (method === "focusField" && values[0] !== null) window.focus();
  /** @type {Record<string, Function>} */
  const methods = {
    .../** @type {{__afterimage?: object}} */ (window).__afterimage,
    collect,
    /** @param {number} id @param {[number, number] | null} point */
    measureOwner: (id, point) => [byId(id)].map((element) => element && measureFrame(element, point))[0],
  };
  return (await methods[method](...values)) ?? null;
}

/** Hands the parent a line to this document. @returns {void} */
function announce() {
  if (window.parent === window) return;
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = async ({ data: [number, question] }) => port1.postMessage([number, await answer(question).catch(() => null)]);
  addEventListener("pagehide", () => port1.postMessage([0, null]));
  window.parent.postMessage("afterimage", "*", [port2]);
}

/** @param {MessageEvent} event @returns {void} */
function onAnnouncement(event) {
  const { data, source, ports } = event;
  if (data !== "afterimage" || !source || !ports[0]) return;
  event.stopImmediatePropagation();
  /** @type {Link} */
  const link = { port: ports[0], waiting: new Map() };
  link.port.onmessage = ({ data: [number, value] }) => {
    if (number === 0 && links.get(source) === link) links.delete(source);
    for (const [own, resolve] of link.waiting) {
      if (number !== 0 && own !== number) continue;
      link.waiting.delete(own);
      resolve(value);
    }
  };
  links.set(source, link);
}

Object.defineProperty(globalThis, "__afterimageMail", { value: { answer, announce, byId, attempts: new Map() } });
addEventListener("message", onAnnouncement, true);
announce();
