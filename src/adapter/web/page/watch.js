// Reports lines of text as they come and go, and controls as they are touched and changed.

/** @typedef {{id: number, text: string, area: Area, told: string}} Known `told` is the area last reported. */

/** After a change, transitions may still bring text in or take it out for this long. */
const AWAKE_MS = 700;
/** Some changes raise no event at all, such as a scripted animation or an edited style sheet. */
const HEARTBEAT_MS = 200;
/** A pressed look is over by then. */
const RESTYLED_MS = 200;
/** The classes by which libraries show a press or the focus. */
const REACTION = /ripple|wave|focus|hover|pulsat/i;
const STATE_ATTRIBUTES = /^(aria-(checked|pressed|selected|expanded|current|disabled|invalid)|disabled|open)$/;
const MOTION_EVENTS = ["transitionstart", "transitionend", "animationstart", "animationend", "toggle", "slotchange", "play", "pause"];

/** @param {object} report @returns {void} */
function send(report) {
  /** @type {{__afterimageSend?: (json: string) => void}} */ (/** @type {unknown} */ (globalThis)).__afterimageSend?.(JSON.stringify(report));
}

class TextWatch {
  /** Elements with text of their own that are in view, or too new to tell. @type {Set<Element>} */
  holders = new Set();
  /** The elements with text that each observed box stands for. @type {WeakMap<Element, Set<Element>>} */
  observed = new WeakMap();
  /** @type {Set<Element>} */
  added = new Set();
  /** Custom elements that may yet get a shadow root. @type {Set<Element>} */
  unopened = new Set();
  /** @type {Set<HTMLVideoElement>} */
  videos = new Set();
  /** @type {Set<Element>} */
  frames = new Set();
  /** Canvases, images and the like, in view or not. @type {Set<Element>} */
  pictures = new Set();
  /** The parts that could not be read at the last look, as JSON. */
  unread = "[]";
  /** Where videos were playing at the last look. */
  playing = "";
  /** @type {WeakSet<Node>} */
  roots = new WeakSet();
  /** By block. @type {Map<Element, Known>} */
  known = new Map();
  widgets = new WidgetWatch();
  lastId = 0;
  isPainting = false;
  heartbeat = 0;
  isDirty = true;
  isScheduled = false;
  awakeUntil = 0;
  lastScan = 0;
  scanCost = 0;
  lastCost = 0;
  lastScroll = -Infinity;
  frameTime = 0;
  title = "";
  /** When the document last changed, on the wall clock. */
  changedAt = 0;
  afterPaint = new MessageChannel();
  mutations = new MutationObserver((records) => this.take(records));
  viewport = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      for (const holder of this.observed.get(target) ?? []) {
        if (isIntersecting) this.holders.add(holder);
        else if (holder === target || !holder.isConnected) this.holders.delete(holder);
      }
    }
    this.wake(true);
  });

  start() {
    this.afterPaint.port1.onmessage = () => this.onPainted();
    this.watchRoot(document);
    if (document.documentElement) this.added.add(document.documentElement);
    for (const type of ["pointerover", "pointerdown", "keydown", "focusin", "resize", "pageshow"]) {
      addEventListener(type, () => this.wake(true), LISTENING);
    }
    this.heartbeat = setInterval(() => {
      if (performance.now() - this.lastScan > Math.max(HEARTBEAT_MS / 2, this.scanCost * 40)) this.scan(Date.now());
    }, HEARTBEAT_MS);
    this.wake(true);
  }

  /** Neither mutations nor these events cross a shadow boundary. @param {Document | ShadowRoot} root @returns {void} */
  watchRoot(root) {
    generatedContent.watch(root);
    if (this.roots.has(root)) return;
    this.roots.add(root);
    this.mutations.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
    for (const type of MOTION_EVENTS) root.addEventListener(type, () => this.wake(true), LISTENING);
    root.addEventListener("animationstart", (event) => this.widgets.onAnimationStart(event), LISTENING);
    const onScroll = () => {
      this.lastScroll = performance.now();
      this.wake(false);
    };
    root.addEventListener("scroll", onScroll, LISTENING);
  }

  /** @param {MutationRecord[]} records @returns {void} */
  take(records) {
    const now = Date.now();
    for (const record of records) {
      const { type, target, addedNodes, attributeName, oldValue } = record;
      noteMutation(record, now);
      if (attributeName === "type" && oldValue === "password" && target instanceof Element) secretFields.add(target);
      if ((attributeName === "role" || attributeName === "aria-busy") && target instanceof Element) this.widgets.consider(target);
      if (attributeName === "aria-label" && target instanceof Element && groupText(target)) this.added.add(target);
      if (type === "attributes" && target instanceof Element && STATE_ATTRIBUTES.test(attributeName ?? "")) {
        if (target.getAttribute(attributeName ?? "") !== oldValue) reportControls("changed", [target]);
      }
      for (const node of type === "characterData" ? [target] : addedNodes) {
        const element = node instanceof Element ? node : parentOf(node);
        if (element && !this.observed.has(element)) this.added.add(element);
        else if (node instanceof Element) this.added.add(node);
      }
    }
    if (!records.length) return;
    this.changedAt = now;
    this.wake(true);
  }

  /** @param {boolean} isDirty whether to look in the very next frame @returns {void} */
  wake(isDirty) {
    this.isDirty ||= isDirty;
    this.awakeUntil = performance.now() + AWAKE_MS;
    this.schedule();
  }

  // Looking right after a frame is painted sees what was really drawn, and forces no layout on the page.
  schedule() {
    if (this.isScheduled || retirement.signal.aborted) return;
    this.isScheduled = true;
    requestAnimationFrame(() => {
      this.frameTime = Date.now();
      this.afterPaint.port2.postMessage(null);
    });
  }

  onPainted() {
    this.isScheduled = false;
    this.isPainting = true;
    const now = performance.now();
    // A dialog can hold this call up, and what the page has changed since is no older than that change.
    const at = Math.max(this.frameTime, this.changedAt);
    // Scanning takes at most a quarter of the page's time.
    if (now - this.lastScan >= Math.max(this.scanCost * 3, this.isDirty ? 0 : 30)) this.scan(at);
    if (this.isDirty || now < this.awakeUntil) this.schedule();
  }

  /** Finds the elements with text in and under `root`. @param {Glance} glance @param {Element} root @returns {void} */
  discover(glance, root) {
    for (const stack = [root]; stack.length; ) {
      const element = /** @type {Element} */ (stack.pop());
      if (element instanceof HTMLVideoElement) this.videos.add(element);
      if (/^i?frame$/.test(element.localName)) this.frames.add(element);
      if (mayHideText(element)) this.pictures.add(element);
      this.widgets.consider(element);
      if (NOT_TEXT.has(element.localName)) continue;
      if (element.shadowRoot) this.watchRoot(element.shadowRoot);
      else if (element.localName.includes("-")) this.unopened.add(element);
      enableSemantics(element);
      let hasText = isInputButton(element) || groupText(element) !== "";
      for (const node of childrenOf(element)) {
        if (node instanceof Element) stack.push(node);
        else hasText ||= node instanceof Text && node.data.trim() !== "";
      }
      if (!hasText) continue;
      const box = element instanceof HTMLSlotElement || element.shadowRoot ? glance.boxed(element) : element;
      this.observed.set(box, (this.observed.get(box) ?? new Set()).add(element));
      this.holders.add(element);
      this.viewport.unobserve(box);
      // One without a box never intersects, so it stays a holder for good.
      if (box !== element || element.getClientRects().length || glance.style(element).display !== "contents") this.viewport.observe(box);
    }
  }

  /** @param {Glance} glance @returns {Map<Element, Line>} */
  readLines(glance) {
    this.take(this.mutations.takeRecords());
    for (const element of this.unopened) {
      if (element.shadowRoot) this.added.add(element);
      if (element.shadowRoot || !element.isConnected) this.unopened.delete(element);
    }
    for (const element of this.added) {
      const isInsideAnother = closest(parentOf(element), (outer) => this.added.has(outer));
      if (element.isConnected && !isInsideAnother) this.discover(glance, element);
    }
    this.added.clear();
    /** @type {Set<Element>} */
    const blocks = new Set();
    for (const holder of this.holders) {
      if (holder.isConnected) blocks.add(blockOf(glance, holder));
      else this.holders.delete(holder);
    }
    for (const element of generatedContent.elements()) if (glance.boxOf(element)) blocks.add(blockOf(glance, element));
    /** @type {Map<Element, Line>} */
    const lines = new Map();
    for (const block of blocks) {
      const line = readLine(glance, block);
      if (line) lines.set(block, line);
    }
    return lines;
  }

  /** @param {number} at @returns {void} */
  scan(at) {
    if (this.title !== document.title) send({ at, title: tidy((this.title = document.title)) });
    if (!this.isPainting) return;
    const [began, glance] = [performance.now(), new Glance()];
    const lines = this.readLines(glance);
    const left = new Map([...this.known].filter(([block, { text }]) => lines.get(block)?.text !== text));
    // A framework that replaces a node with one just like it has shown nothing new.
    const twins = new Map([...left].map(([block, known]) => [`${known.area} ${known.text}`, block]));
    const isScrolling = began - this.lastScroll < 150;
    /** @type {Map<Element, Known>} */
    const known = new Map();
    /** @type {{id: number, text: string, area: Area, backing: Area | null, scrolled: boolean, edited: boolean, alert: boolean}[]} */
    const shown = [];
    /** @type {[number, Area][]} */
    const moved = [];
    for (const [block, { text, box }] of lines) {
      const area = areaOf(box);
      const twin = twins.get(`${area} ${text}`);
      let line = this.known.get(block);
      if (line?.text !== text) {
        line = twin && left.get(twin);
        if (twin) left.delete(twin);
      }
      if (!line && isCovered(glance, block, box)) continue;
      if (!line) {
        line = { id: ++this.lastId, text, area, told: `${area}` };
        const scrolled = isScrolling && !closest(block, (outer) => /fixed|sticky/.test(glance.style(outer).position));
        shown.push({ id: line.id, text, area, backing: backingOf(glance, block, box), scrolled, edited: isEdited(block), alert: isAlert(block) });
      } else if (`${line.area}` === `${area}` && line.told !== `${area}`) {
        // Only where it comes to rest is of interest.
        line.told = `${area}`;
        moved.push([line.id, area]);
      }
      line.area = area;
      known.set(block, line);
    }
    this.known = known;
    this.reportVideos(glance, at, [...lines.values()]);
    this.reportUnread(glance, at, lines);
    this.widgets.scan(glance, at, () => ++this.lastId);
    const lagging = this.isDirty && this.scanCost > 25 && began - this.lastScan > this.scanCost * 2 && began - this.lastScan < this.scanCost * 4;
    this.isDirty = false;
    this.lastScan = performance.now();
    // One slow scan may only mean that the machine was busy, and must not hold up the next.
    [this.scanCost, this.lastCost] = [Math.min(this.lastCost, this.lastScan - began), this.lastScan - began];
    if (!shown.length && !moved.length && !left.size && !lagging) return;
    shown.sort((a, b) => a.area[1] - b.area[1] || a.area[0] - b.area[0]);
    send({ at, shown, moved, gone: [...left.values()].map(({ id }) => id), lagging });
    this.wake(false);
  }

  /** @param {Glance} glance @param {number} at @param {Line[]} lines @returns {void} */
  reportVideos(glance, at, lines) {
    for (const video of this.videos) if (!video.isConnected) this.videos.delete(video);
    const boxes = [...this.videos].flatMap((video) => (!video.paused && glance.isDrawn(video) && glance.boxOf(video)) || []);
    const playing = `${boxes.map(areaOf)}`;
    if (playing === this.playing) return;
    this.playing = playing;
    // One with text on it may be a backdrop for the whole page, whose changes must still count.
    send({ at, videos: boxes.filter((box) => !lines.some((line) => hasSize(intersect(box, line.box)))).map(areaOf) });
  }

  /** @param {Glance} glance @param {number} at @param {Map<Element, Line>} lines @returns {void} */
  reportUnread(glance, at, lines) {
    for (const picture of this.pictures) if (!picture.isConnected) this.pictures.delete(picture);
    const pictures = [...this.pictures].flatMap((picture) => unreadPart(glance, picture) ?? []);
    const unread = [...pictures, ...[...lines].flatMap(([block, line]) => cutPart(block, line))];
    const json = JSON.stringify(unread);
    if (json !== this.unread) send({ at, unread });
    this.unread = json;
  }

  /** Stops looking, for good. */
  retire() {
    retirement.abort();
    clearInterval(this.heartbeat);
    this.mutations.disconnect();
    this.viewport.disconnect();
  }

  /** Reports all lines as new, for a listener that has not heard of them. */
  resend() {
    this.known.clear();
    this.widgets.known.clear();
    // After WebKit's page cache, what is in view has to be found anew.
    if (document.documentElement) this.added.add(document.documentElement);
    [this.playing, this.unread] = ["", ""];
    this.scan(Date.now());
  }
}

/**
 * The small box with a background that a line is drawn on, measured from the line.
 * @param {Glance} glance @param {Element} block @param {Box} line @returns {Area | null}
 */
function backingOf(glance, block, line) {
  const isPainted = (/** @type {CSSStyleDeclaration} */ style) => !/^rgba\(.*, 0\)$/.test(style.backgroundColor) || style.backgroundImage.includes("gradient");
  const box = closest(block, (outer) => isPainted(glance.style(outer)))?.getBoundingClientRect();
  if (!box || box.width * box.height > (innerWidth * innerHeight) / 6) return null;
  return [box.left - line.left, box.top - line.top, box.width, box.height];
}

/** Whether the page has it announced at once. @param {Element} block @returns {boolean} */
function isAlert(block) {
  return !!closest(block, (outer) => outer.matches("[role=alert], [role=alertdialog], [role=status], [aria-live=assertive], output"));
}

/** What has been typed into. @type {WeakSet<EventTarget>} */
const editors = new WeakSet();

/** Whether it is in a rich text editor that has been typed into. @param {Element} block @returns {boolean} */
function isEdited(block) {
  return isEditable(block) && !!closest(block, (outer) => editors.has(outer) && isEditable(outer));
}

/** @param {"touched" | "changed"} kind @param {(EventTarget | null | undefined)[]} targets @param {number} at @returns {void} */
function reportControls(kind, targets, at = Date.now()) {
  const glance = new Glance();
  const controls = targets.flatMap((target) => (target instanceof Element ? [faceOf(glance, target, kind === "changed")] : []));
  const areas = controls.flatMap((box) => (box ? [areaOf(box)] : []));
  if (areas.length) send({ at, [kind]: areas });
}

/**
 * The box in which a control shows its hover, press and focus.
 * @param {Glance} glance @param {Element} target @param {boolean} orItself @returns {Box | null}
 */
function faceOf(glance, target, orItself) {
  const isControl = (/** @type {Element} */ element) => element instanceof HTMLLabelElement || controlRole(glance, element) !== null;
  const control = closest(target, isControl) ?? (orItself ? target : null);
  const box = control && (glance.boxOf(control) ?? glance.boxOf(standIn(glance, control)));
  // A clickable panel or canvas is a scene, not a control.
  return box && (box.right - box.left) * (box.bottom - box.top) <= (innerWidth * innerHeight) / 4 + 20000 ? box : null;
}

/** A control's classes, and its inline styles. @param {Element} control @returns {Set<string>} */
function stylingOf(control) {
  const parts = [control, ...[...control.querySelectorAll("*")].slice(0, 20).filter((part) => !REACTION.test(part.getAttribute("class") ?? ""))];
  return new Set(parts.flatMap((part) => [...part.classList, ...(part.getAttribute("style") ?? "").split(";").map((rule) => rule.trim())]));
}

/** A lasting new colour looks like a hover in the pixels. The page's own handler of the click tells them apart. */
function watchRestyling() {
  /** @param {Event} event @returns {Element | null} */
  const controlOf = (event) => {
    const [glance, [target]] = [new Glance(), event.composedPath()];
    return target instanceof Element ? closest(target, (outer) => controlRole(glance, outer) !== null) : null;
  };
  /** @type {Set<string>} */
  let unpressed = new Set();
  addEventListener("pointerdown", (event) => (unpressed = stylingOf(controlOf(event) ?? document.createElement("b"))), LISTENING);
  /** @param {MouseEvent} event @returns {void} */
  const onClick = (event) => {
    const control = controlOf(event);
    if (!control) return;
    const [pressed, at] = [stylingOf(control), Date.now()];
    setTimeout(() => {
      const now = stylingOf(control);
      const differing = [...[...now].filter((one) => !pressed.has(one) && !unpressed.has(one)), ...[...pressed].filter((one) => unpressed.has(one) && !now.has(one))];
      if (differing.some((one) => one && !REACTION.test(one)) && !retirement.signal.aborted) reportControls("changed", [control], at);
    }, RESTYLED_MS);
  };
  addEventListener("click", onClick, LISTENING);
}

function watchControls() {
  let place = "";
  /** @type {EventTarget | undefined} */
  let hovered;
  /** @param {PointerEvent} event @returns {void} */
  const onPointer = (event) => {
    const [target] = event.composedPath();
    const here = `${event.clientX},${event.clientY}`;
    if (event.type !== "pointermove") reportControls("touched", [target, focusedElement()]);
    else if (target !== hovered && here !== place) reportControls("touched", [target, hovered]);
    [place, hovered] = [here, target];
  };
  for (const type of /** @type {const} */ (["pointermove", "pointerdown", "pointerup"])) {
    addEventListener(type, onPointer, LISTENING);
  }
  addEventListener("input", (event) => reportControls("changed", [event.composedPath()[0]]), LISTENING);
  watchRestyling();
  // Editors that draw their own changes raise no `input`.
  for (const type of ["beforeinput", "keydown"]) addEventListener(type, (event) => editors.add(event.composedPath()[0]), LISTENING);
}
