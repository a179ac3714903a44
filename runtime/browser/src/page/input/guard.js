// Checks input events as they arrive, and blocks those that would reach the wrong element.

/** @typedef {"none" | "hit" | "miss" | "strayed"} Verdict `strayed` is a miss after a hit. */
/** @type {{element: Element | null, first: string, mayEditSecret: boolean, verdict: Verdict, signature: string} | null} */
let armed = null;

const GUARDED_EVENTS = [
  "pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu", "keydown", "keypress", "keyup", "beforeinput",
  "copy", "cut", "dragstart",
];

/** The keys that neither change nor copy a field's content. */
const HARMLESS_KEYS = ["Enter", "Tab", "Escape", "Shift", "Control", "Alt", "Meta"];

/** @param {Event} event */
function checkInput(event) {
  if (!event.isTrusted) return;
  if (event.type === armed?.first && (armed.verdict === "none" || armed.verdict === "hit")) {
    armed.verdict = hitsTarget(event, armed) ? "hit" : armed.verdict === "hit" ? "strayed" : "miss";
  }
  // A page may move the focus between a key's press and its text.
  if (entry && armed?.element && event.type === "beforeinput" && !hasFocus(armed.element) && !followEntry(armed.element)) armed.verdict = "strayed";
  if (armed?.verdict === "miss" || armed?.verdict === "strayed" || reachesSecret(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "beforeinput") {
    uncommitted = focusedElement();
    if (!entry) noteTyping();
  }
}

/** @param {Event} event @param {NonNullable<typeof armed>} expected */
function hitsTarget(event, expected) {
  const { element } = expected;
  if (!element) return false;
  if (!(event instanceof MouseEvent)) {
    const focused = focusedElement();
    const isHarmless = expected.mayEditSecret || (event instanceof KeyboardEvent && HARMLESS_KEYS.includes(event.key));
    return hasFocus(element) && (isHarmless || !focused || !holdsSecret(focused));
  }
  // The event's own target is what the page sees, but it stops at a closed root's host.
  const [seen] = event.composedPath();
  const hit = seen instanceof Element && closedRoots.has(seen) ? elementAt(event.clientX, event.clientY) : seen;
  if (!(hit instanceof Element)) return false;
  // The first click of a double click may re-render the element, which still counts as a hit.
  const row = closestWhere(hit, (at) => ["row", "listitem"].includes(roleOf(at))) ?? hit;
  const signature = `${hit.localName} ${row.textContent}`;
  const isRedrawn = !element.isConnected && signature === expected.signature;
  expected.signature = signature;
  return isRedrawn || receivesClick(element, hit);
}

/** @param {Element} element */
function hasFocus(element) {
  const focused = focusedElement();
  if (!focused) return element === document.documentElement;
  return containsDeep(element, focused) || (focused instanceof HTMLElement && focused.isContentEditable && containsDeep(focused, element));
}

let probes = 0;
let listensFirst = true;

function countProbe() {
  probes += 1;
}

function listen() {
  addEventListener("refrain-probe", countProbe);
  for (const type of GUARDED_EVENTS) addEventListener(type, checkInput, true);
}

/** False in a sandboxed frame, where no listener or timer ever runs. */
function canListen() {
  const receivesProbe = () => {
    const before = probes;
    dispatchEvent(new Event("refrain-probe"));
    return probes > before;
  };
  if (receivesProbe()) return true;
  // `document.open()` removes every listener, and the page's may now come before ours.
  listensFirst = false;
  listen();
  return receivesProbe();
}

/**
 * @param {Element | null} element `null` in the frames around the element's.
 * @param {string} first The event that decides.
 * @param {boolean} mayEditSecret
 */
function arm(element, first, mayEditSecret) {
  canListen();
  armed = { element, first, mayEditSecret, verdict: "none", signature: "" };
}

/** @returns {Verdict | "lost"} `miss` only when certain, because the host then resends the input. */
function disarm() {
  const isUnseen = armed?.verdict === "none" && armed.element !== null && armed.first === "pointerdown" && listensFirst;
  const verdict = armed?.verdict ?? "none";
  armed = null;
  // Without user activation, the frame has certainly never been clicked.
  return isUnseen ? (navigator.userActivation.hasBeenActive ? "lost" : "miss") : verdict;
}

/** @type {Document | null} */
let watched = null;

/**
 * The first page of a popup or frame reuses the window of `about:blank`, including our listeners.
 * Chromium skips the capturing phase until a capturing listener is added under the new document.
 */
function watchDocument() {
  if (watched === document) return;
  watched = document;
  addEventListener("pointerdown", () => {}, true);
  styleWatcher.observe(document, { subtree: true, attributeFilter: ["style"] });
  watchPasswordFields([document]);
}

addEventListener("DOMContentLoaded", watchDocument);
watchDocument();
listen();
