// Starts the recorder in a frame. It comes last, as it uses all of the recorder's other scripts.

/** A larger page is searched for closed shadow roots only where the pointer and the focus go. */
const MAX_SCANNED = 3000;

/** @type {{[Type in keyof WindowEventMap]?: (event: WindowEventMap[Type]) => void}} */
const RECORDED_EVENTS = {
  pointerover: (event) => (askForRoots(deepTarget(event)), onPointerOver(event)),
  pointerdown: (event) => (resolvePendingKey?.(), onPointerDown(event)),
  pointermove: onPointerMove,
  pointerup: onPointerUp,
  click: onClick,
  dblclick: onDoubleClick,
  contextmenu: onContextMenu,
  dragstart: onDragStart,
  drop: onDrop,
  dragend: onDragEnd,
  wheel: (event) => noteScrolling(deepTarget(event)),
  scroll(event) {
    hovering.scrolledAt = performance.now();
    if (event.target) everScrolled.add(event.target);
  },
  focusin: (event) => askForRoots(deepTarget(event)),
  keydown: onKeyDown,
  keyup: onKeyUp,
  beforeinput: onBeforeInput,
  input: onInput,
  paste(event) {
    const field = editableOf(deepTarget(event));
    if (event.clipboardData?.files.length) warnOfLostInput("A pasted file cannot be recorded. Use the page's button to choose it.");
    else if (field) Object.assign(beginEdit(field), { endsInCharacter: false, pasted: event.clipboardData?.getData("text") });
  },
  copy() {
    // A selection that the person made is not recorded, so only what a click copies counts.
    const field = asField(focusedElement() ?? document.documentElement);
    const clickedAt = pressing?.step === recorder.lastStep ? (pressing?.step.at ?? 0) : 0;
    if (Date.now() - clickedAt < 500 && latestKeyAt <= clickedAt) sendToHost("copied", { text: field?.value ?? String(getSelection()) });
  },
  DOMContentLoaded: reportReady,
  pagehide: readEdit,
};

/** @param {Event} event */
function handleEvent(event) {
  if (!event.isTrusted || recorder.isMuted) return;
  if (panelHandles(event)) {
    event.preventDefault();
    return event.stopImmediatePropagation();
  }
  // Clear the pending toggle: a script's click on a checkbox also fires a trusted `input`.
  if (event.type === "pointerdown" || event.type === "keydown") {
    toggling = null;
    verifyToggle?.();
  }
  /** @type {((event: Event) => void) | undefined} */ (RECORDED_EVENTS[/** @type {keyof WindowEventMap} */ (event.type)])?.(event);
}

/** Elements in which the host is to look for closed shadow roots. @type {Node[]} */
const unscanned = [];
/** @type {WeakSet<Node>} */
const scannedOnce = new WeakSet();

/** @param {Element | null} element */
function askForRoots(element) {
  const mayHostOne = element && (element.localName.includes("-") || !element.hasChildNodes()) && !asField(element);
  if (!mayHostOne || element === panel.host || shadowOf(element) || scannedOnce.has(element)) return;
  scannedOnce.add(element);
  unscanned.push(element);
  sendToHost("scan");
}

const pageScan = { timer: 0, scannedSize: 0 };

/** Looks for hidden elements, confirmations and new shadow roots. */
function scanPage() {
  pageScan.timer = 0;
  if (!document.documentElement) return;
  for (const root of allRoots()) pageWatcher.observe(root, { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true });
  watchPasswordFields(allRoots());
  findRevealed();
  findConcealed(document.documentElement);
  findConfirmations();
  if (panel.host?.isConnected) drawPanel();
  const size = api.size();
  if (size === pageScan.scannedSize || size > MAX_SCANNED) return;
  pageScan.scannedSize = size;
  unscanned.push(document);
  sendToHost("scan");
}

function scheduleScan() {
  pageScan.timer ||= setTimeout(scanPage, Math.max(100, api.size() / 10));
}

const pageWatcher = new MutationObserver((changes) => {
  // `document.open()` removes every listener.
  if (changes.some(({ target }) => target === document)) addListeners();
  if (document.readyState === "loading") return;
  if (hasActed) for (const { target, addedNodes, attributeName } of changes.slice(0, 200)) notePrompted(attributeName ? [target] : addedNodes, attributeName);
  if (recorder.isMuted) return scheduleScan();
  const own = changes.filter(({ addedNodes, removedNodes }) => !panel.host || (addedNodes[0] ?? removedNodes[0]) !== panel.host);
  for (const { type, target, attributeName, oldValue, addedNodes, removedNodes } of own) {
    recorder.changes += 1;
    if (type === "childList") recorder.layoutChanges += 1;
    // Re-rendering or virtual scrolling of a list is not caused by hovering.
    const isRedrawn = removedNodes.length > 1 || addedNodes.length > 3 || performance.now() - hovering.scrolledAt < HOVER_DELAY / 2;
    for (const added of addedNodes) if (added instanceof Element && added.isConnected && own.length < 200) noteAppearance(added, !isRedrawn);
    if (!(target instanceof Element)) continue;
    if (attributeName === "title" && oldValue && target.matches(":hover,:focus")) tooltipTitles.set(target, oldValue);
    if (scrolling && /^(aria-)?disabled$/.test(attributeName ?? "") && oldValue !== null && !isDisabled(target)) scrolling.hasEnabled = true;
  }
  if (!own.length) return;
  findRevealed();
  scheduleScan();
  const hasOpened = own.some(({ target, attributeName }) => attributeName === "open" && target instanceof HTMLDialogElement);
  if (hasOpened || (panel.host && !panel.host.isConnected)) drawPanel(true);
});

function onClosing() {
  if (window === top) sendToHost("closing");
}

/** @param {Event} event */
function onCopied(event) {
  if (event instanceof CustomEvent) sendToHost("copied", { text: String(event.detail) });
}

function onLeaving() {
  if (window === top) sendToHost("leaving");
}

function addListeners() {
  for (const type of ["beforeunload", "pagehide"]) addEventListener(type, onLeaving, true);
  addEventListener("refrain-closing", onClosing);
  addEventListener("refrain-copied", onCopied);
  for (const type of [...Object.keys(RECORDED_EVENTS), "mousedown", "mouseup", "mousemove", "mouseover", "auxclick"]) {
    addEventListener(type, handleEvent, { capture: true, passive: type === "wheel" });
  }
}

function reportReady() {
  // As in `watchDocument`, Chromium may have forgotten that anything listens for the wheel.
  addEventListener("wheel", () => {}, { passive: true });
  scanPage();
  sendToHost("ready");
}

const adoptAnyRoot = api.adoptRoot;

Object.assign(api, {
  /** @param {ShadowRoot} root */
  adoptRoot(root) {
    if (root.host === panel.host || closedRoots.has(root.host)) return;
    adoptAnyRoot(root);
    scheduleScan();
  },
  unscanned: () => unscanned.shift() ?? document.createTextNode(""),
  /** @param {string} frame */
  nameFrame: (frame) => nameElement(ownerOf(frame)),
  watchChooser,
  /** Another frame has begun a step, or one was taken back, so this frame's steps can no longer be extended. */
  closeSteps() {
    endEdit();
    [caretStep, lastChoice] = [null, null];
  },
  showState,
});

addListeners();
pageWatcher.observe(document, { childList: true });
addEventListener("load", scheduleScan);
// CDP does not say whether the page or the user went back.
/** @type {{navigation?: EventTarget}} */ (globalThis).navigation?.addEventListener("navigate", (event) => {
  const { navigationType, userInitiated } = /** @type {Event & {navigationType: string, userInitiated: boolean}} */ (event);
  if (navigationType === "traverse" && !userInitiated) sendToHost("travelling");
});
if (document.readyState !== "loading") setTimeout(reportReady);
