// Reports the parts whose role the page declares, the elements that the layout moves, and scripts that block the page.

/** @typedef {"dialog" | "popup" | "notice" | "progress" | "looping"} WidgetRole */
/** @typedef {{id: number, role: WidgetRole, area: Area}} Widget */

/** @type {[WidgetRole, string][]} */
const WIDGET_ROLES = [
  ["progress", "progress, [role=progressbar], [aria-busy=true]"],
  ["dialog", "dialog, [role=dialog], [role=alertdialog]"],
  ["popup", "[role=tooltip], [role=menu], [role=listbox], [popover]"],
  ["notice", "[role=alert], [role=status]"],
];
const ANY_WIDGET = WIDGET_ROLES.map(([, selector]) => selector).join();
/** Each is measured in every scan, and a table can have a progress bar in each of its rows. */
const MAX_WIDGETS = 150;
/** A shorter task is no freeze, and there are many. */
const LONG_TASK_MS = 250;

class WidgetWatch {
  /** @type {Set<Element>} */
  candidates = new Set();
  /** For an element with an endless animation, the pseudo-element that has it, or "". @type {WeakMap<Element, string>} */
  animated = new WeakMap();
  /** `told` is the area last reported. @type {Map<Element, Widget & {told: string}>} */
  known = new Map();

  /** @param {Element} element @returns {void} */
  consider(element) {
    if (element.matches(ANY_WIDGET)) this.keep(element);
  }

  /** @param {Element} element @returns {void} */
  keep(element) {
    this.candidates.add(element);
    const [oldest] = this.candidates;
    if (this.candidates.size > MAX_WIDGETS) this.candidates.delete(oldest);
  }

  /** @param {Event} event @returns {void} */
  onAnimationStart(event) {
    const [target] = event.composedPath();
    if (!(event instanceof AnimationEvent && target instanceof Element && isEndless(target, event.pseudoElement))) return;
    this.animated.set(target, event.pseudoElement);
    this.keep(target);
  }

  /** @param {Element} element @returns {WidgetRole | undefined} */
  roleOf(element) {
    const pseudo = this.animated.get(element);
    const declared = WIDGET_ROLES.find(([, selector]) => element.matches(selector))?.[0];
    return declared ?? (pseudo !== undefined && isEndless(element, pseudo) ? "looping" : undefined);
  }

  /** @param {Glance} glance @param {number} at @param {() => number} newId @returns {void} */
  scan(glance, at, newId) {
    const left = this.known;
    this.known = new Map();
    /** @type {Widget[]} */
    const widgets = [];
    for (const element of this.candidates) {
      if (!element.isConnected) this.candidates.delete(element);
      const box = element.isConnected && glance.isDrawn(element) && glance.boxOf(element);
      const role = box && this.roleOf(element);
      if (!box || !role) continue;
      const [area, before] = [areaOf(box), left.get(element)];
      const widget = before ?? { id: newId(), role, area, told: "" };
      // Only where it comes to rest is of interest.
      if (!before || (`${before.area}` === `${area}` && before.told !== `${area}`)) {
        widget.told = `${area}`;
        widgets.push({ id: widget.id, role, area });
      }
      this.known.set(element, { ...widget, area });
      left.delete(element);
    }
    if (widgets.length || left.size) send({ at, widgets, widgets_gone: [...left.values()].map(({ id }) => id) });
  }
}

/** @param {Element} element @param {string} pseudo @returns {boolean} */
function isEndless(element, pseudo) {
  const { animationName, animationIterationCount, animationPlayState } = getComputedStyle(element, pseudo || null);
  return animationName !== "none" && animationIterationCount.includes("infinite") && animationPlayState.includes("running");
}

/** Only Chromium has these two kinds of entry. @returns {void} */
function watchPerformance() {
  /** @param {number} time @returns {number} */
  const onWallClock = (time) => Date.now() - (performance.now() - time);
  /** @param {{node: Node | null, previousRect: DOMRect, currentRect: DOMRect}} source */
  const shiftOf = ({ node, previousRect, currentRect }) => {
    const element = node instanceof Element ? node : node && parentOf(node);
    const words = element instanceof HTMLElement && !isEditable(element) ? element.innerText.trim().split("\n")[0] : "";
    return { name: tidy(words.slice(0, 200)) || `<${element?.localName ?? "element"}>`, from: areaOf(previousRect), to: areaOf(currentRect) };
  };
  /** @param {PerformanceEntry & {sources?: Parameters<typeof shiftOf>[0][], scripts?: ScriptTiming[]}} entry @returns {void} */
  const report = ({ startTime, sources, scripts }) => {
    if (sources?.length) send({ at: onWallClock(startTime), shifts: sources.map(shiftOf) });
    for (const script of scripts ?? []) {
      // An alert() holds the script up too.
      const millis = script.duration - script.pauseDuration;
      const name = [script.sourceFunctionName || script.invoker.split(/[/?]/)[0], script.sourceURL.split(/[?#]/)[0].split("/").pop()];
      if (millis >= LONG_TASK_MS) send({ at: onWallClock(script.startTime), task: { millis, script: tidy(name.filter(Boolean).join(" in ").slice(0, 200)) } });
    }
  };
  const observer = new PerformanceObserver((list) => list.getEntries().forEach(report));
  for (const type of ["layout-shift", "long-animation-frame"]) {
    if (PerformanceObserver.supportedEntryTypes.includes(type)) observer.observe({ type });
  }
  retirement.signal.addEventListener("abort", () => observer.disconnect());
}

/** @typedef {{startTime: number, duration: number, pauseDuration: number, invoker: string, sourceFunctionName: string, sourceURL: string}} ScriptTiming */
