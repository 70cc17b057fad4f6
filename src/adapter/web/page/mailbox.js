// For a driver that can only ask: keeps the reports until they are collected, and sees errors and requests from within.

/**
 * @typedef {{method: string, url: string}} Sent
 * @typedef {"uncaught" | {page_failed: number}} Fault
 * @typedef {{at: number, trouble: {kind: string, words: string[], fault?: Fault}}} Complaint
 */

const MAX_KEPT = 3000;
/** Past this many in one poll, a complaint is kept only if it is a fault that is not among them yet. */
const MAX_COMPLAINTS = 1000;
/** In `sessionStorage`: the faults that a document leaves to the next one in its tab. */
const LEFT_FAULTS = "__afterimageFaults";
const token = `${Math.random()}`;
/** @type {string[]} */
let kept = [];
/** Apart from `kept`, which is dropped when it overflows. @type {{complaint: Complaint, cause?: Event}[]} */
let complaints = [];
/** The words of the faults in `complaints`. @type {Set<string>} */
const knownFaults = new Set();
let hasOverflowed = false;
let wasCollected = false;
let lastRequest = 0;
let lastCollection = 0;

/** @param {unknown} value @returns {string} */
function wordsOf(value) {
  try {
    if (typeof value !== "object" || value === null) return String(value);
    return "message" in value ? `${"name" in value ? value.name : "Error"}: ${value.message}` : JSON.stringify(value);
  } catch {
    return "an object";
  }
}

/** @param {string} kind @param {string[]} words @param {Fault} [fault] @param {Event} [cause] @returns {void} */
function complain(kind, words, fault, cause) {
  const isNewFault = fault && !knownFaults.has(`${words}`) && knownFaults.size < MAX_COMPLAINTS;
  if (isNewFault) knownFaults.add(`${words}`);
  if (isNewFault || complaints.length < MAX_COMPLAINTS) {
    complaints.push({ complaint: { at: Date.now(), trouble: { kind, words: words.map(tidy), fault } }, cause });
  }
}

/** An error whose event the page has cancelled counts as caught, as it does in the console. @returns {Complaint[]} */
function takeComplaints() {
  const taken = complaints.filter(({ cause }) => !cause?.defaultPrevented).map(({ complaint }) => complaint);
  complaints = [];
  knownFaults.clear();
  return taken;
}

/** A submit handler that throws lets its form load the next page, before any poll has come. @returns {void} */
function carryFaultsOver() {
  /** A sandboxed document has no storage. @param {(storage: Storage) => void} use @returns {void} */
  const withStorage = (use) => {
    try {
      use(sessionStorage);
    } catch {}
  };
  const inherit = () =>
    withStorage((storage) => {
      /** @type {Complaint[]} */
      const left = JSON.parse(storage.getItem(LEFT_FAULTS) ?? "[]");
      storage.removeItem(LEFT_FAULTS);
      complaints.push(...left.map((complaint) => ({ complaint })));
    });
  inherit();
  addEventListener("pageshow", inherit);
  addEventListener("pagehide", () => {
    inherit();
    const faults = takeComplaints().filter(({ trouble }) => trouble.fault === "uncaught");
    if (faults.length > 0) withStorage((storage) => storage.setItem(LEFT_FAULTS, JSON.stringify(faults)));
  });
}

/** WebKit does not tell a document's status. @returns {void} */
function checkOwnStatus() {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (!(load?.responseStatus >= 400)) return;
  complain("request_failed", [`${load.responseStatus} ${withoutLogin(load.name)}`], { page_failed: load.responseStatus });
}

/** @param {string} url @returns {string} */
function withoutLogin(url) {
  const address = Object.assign(document.createElement("a"), { href: url });
  [address.username, address.password] = ["", ""];
  return address.href.slice(0, 300);
}

/** The last write, and how many different ones there have been. Its body never leaves the page. */
const lastWrite = { text: "", number: 0 };

/** @param {string} name @param {unknown} body @returns {number | undefined} the same for the same write twice in a row */
function numberOfWrite(name, body) {
  if (name.startsWith("GET ") || (body != null && typeof body !== "string" && !(body instanceof URLSearchParams))) return undefined;
  const text = `${name} ${body ?? ""}`;
  if (text !== lastWrite.text) Object.assign(lastWrite, { text, number: lastWrite.number + 1 });
  return lastWrite.number;
}

/** @param {Sent} sent @param {unknown} body @returns {(status?: number) => void} takes 0 for a failure, and none if it was aborted */
function beginRequest({ method, url }, body) {
  const [id, name] = [`${token}.${++lastRequest}`, tidy(`${method.toUpperCase()} ${withoutLogin(url)}`)];
  send({ at: Date.now(), request: [id, name], body: numberOfWrite(name, body) });
  return (status) => {
    send({ at: Date.now(), request: [id, null], status });
    if (status === 0 || (status ?? 0) >= 400) complain("request_failed", [`${status || "failed"} ${name}`]);
  };
}

function watchTrouble() {
  const log = console.error;
  window.console.error = (...values) => {
    complain("console_error", values.map(wordsOf));
    log.apply(window.console, values);
  };
  /** @param {Event} event @returns {void} */
  const onError = (event) => {
    if (event instanceof ErrorEvent) {
      const file = event.filename.split("?")[0].split("/").pop();
      const words = ["Uncaught", event.message.replace(/^Uncaught /, ""), ...(file ? [`(${file}:${event.lineno})`] : [])];
      // The browser sends this notice as an error event, though nothing was thrown.
      const isNotice = !event.error && event.message.startsWith("ResizeObserver loop");
      complain("console_error", words, event.isTrusted && !isNotice ? "uncaught" : undefined, event);
    } else if (event.target instanceof Element) {
      complain("request_failed", ["not loaded", event.target.getAttribute("src") ?? event.target.getAttribute("href") ?? event.target.localName]);
    }
  };
  addEventListener("error", onError, true);
  addEventListener("unhandledrejection", (event) => {
    complain("console_error", ["Uncaught", wordsOf(event.reason)], event.isTrusted ? "uncaught" : undefined, event);
  });
}

function watchRequests() {
  const { fetch } = window;
  window.fetch = (input, init) => {
    const isRequest = input instanceof Request;
    const url = isRequest ? input.url : String(input);
    const end = beginRequest({ method: init?.method ?? (isRequest ? input.method : "GET"), url }, init?.body ?? (isRequest ? input : null));
    // The page gets a promise of its own, so that a failure which it does not handle is still unhandled.
    return fetch.call(window, input, init).then(
      (response) => (end(response.status || undefined), response),
      (error) => {
        end(error?.name === "AbortError" ? undefined : 0);
        throw error;
      },
    );
  };
  /** @type {WeakMap<XMLHttpRequest, Sent>} */
  const opened = new WeakMap();
  const { open, send: post } = XMLHttpRequest.prototype;
  /** @this {XMLHttpRequest} @param {[string, string | URL, ...unknown[]]} values */
  XMLHttpRequest.prototype.open = function (...values) {
    Reflect.apply(open, this, values);
    opened.set(this, { method: values[0], url: String(values[1]) });
  };
  /** @this {XMLHttpRequest} @param {Document | XMLHttpRequestBodyInit | null} [body] */
  XMLHttpRequest.prototype.send = function (body) {
    const sent = opened.get(this);
    if (sent) {
      const end = beginRequest(sent, body);
      let isAborted = false;
      this.addEventListener("abort", () => (isAborted = true), { once: true });
      this.addEventListener("loadend", () => end(isAborted ? undefined : this.status), { once: true });
    }
    post.call(this, body);
  };
}

/** @param {string[]} known the tokens of the documents whose lines the server has @returns {Promise<object | null>} */
async function collect(known) {
  // One that was under way when the page was left goes on when it comes back from the cache, and answers nobody.
  const own = ++lastCollection;
  // Text is read only after a paint, and a line that was told of later would pass for a new one.
  if (!textWatch.isPainting) await nextPaint();
  if (own !== lastCollection) return null;
  if (hasOverflowed || (wasCollected && !known.includes(token))) {
    kept = [];
    textWatch.resend();
  }
  if (textWatch.isDirty) textWatch.scan(Date.now());
  for (const frame of textWatch.frames) if (!frame.isConnected) textWatch.frames.delete(frame);
  const frames = await Promise.all([...textWatch.frames].map((owner) => mailOf(owner, known)));
  if (own !== lastCollection) return null;
  // A page that does not fit a phone's width is shown smaller.
  const width = visualViewport && visualViewport.scale !== 1 ? visualViewport.width : innerWidth;
  const mail = {
    token,
    now: Date.now(),
    url: location.href,
    title: tidy(document.title),
    isErrorPage: /^(about:(net|cert)error|chrome-error:)/.test(document.documentURI),
    isParsed: document.readyState !== "loading",
    isLoaded: document.readyState === "complete",
    width,
    reports: [...kept, ...takeComplaints().map((complaint) => JSON.stringify(complaint))],
    hasOverflowed,
    frames,
  };
  [kept, hasOverflowed, wasCollected] = [[], false, true];
  return mail;
}

Object.defineProperty(globalThis, "__afterimageSend", {
  /** @param {string} json */
  value: (json) => void (kept.length < MAX_KEPT ? kept.push(json) : (hasOverflowed = true)),
});
watchTrouble();
watchRequests();
if (window.parent === window) {
  carryFaultsOver();
  checkOwnStatus();
}
