// Checks input as it arrives, and swallows what would land on the wrong element.

/** @typedef {"none" | "hit" | "miss" | "strayed"} Verdict `strayed` is a miss after a hit. */
/** @type {{element: Element | null, first: string, mayEditSecret: boolean, verdict: Verdict, likeness: string} | null} */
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
    armed.verdict = landsRight(event, armed) ? "hit" : armed.verdict === "hit" ? "strayed" : "miss";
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

/** @param {Event} event @param {NonNullable<typeof armed>} aim */
function landsRight(event, aim) {
  const { element } = aim;
  if (!element) return false;
  if (!(event instanceof MouseEvent)) {
    const focused = focusedElement();
    const isHarmless = aim.mayEditSecret || (event instanceof KeyboardEvent && HARMLESS_KEYS.includes(event.key));
    return hasFocus(element) && (isHarmless || !focused || !holdsSecret(focused));
  }
  // The event's own target is what the page sees, but it stops at a closed root's host.
  const [seen] = event.composedPath();
  const hit = seen instanceof Element && closedRoots.has(seen) ? elementAt(event.clientX, event.clientY) : seen;
  if (!(hit instanceof Element)) return false;
  // The first press of a double click may have the element drawn anew, which is still the same one.
  const row = closestWhere(hit, (at) => ["row", "listitem"].includes(roleOf(at))) ?? hit;
  const likeness = `${hit.localName} ${row.textContent}`;
  const isRedrawn = !element.isConnected && likeness === aim.likeness;
  aim.likeness = likeness;
  return isRedrawn || receives(element, hit);
}

/** Whether keys go to this element. @param {Element} element */
function hasFocus(element) {
  const focused = focusedElement();
  if (!focused) return element === document.documentElement;
  return holds(element, focused) || (focused instanceof HTMLElement && focused.isContentEditable && holds(focused, element));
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
  const hears = () => {
    const before = probes;
    dispatchEvent(new Event("refrain-probe"));
    return probes > before;
  };
  if (hears()) return true;
  // `document.open()` removes every listener, and the page's may now come before ours.
  listensFirst = false;
  listen();
  return hears();
}

/**
 * @param {Element | null} element `null` in the frames around the element's.
 * @param {string} first The event that decides.
 * @param {boolean} mayEditSecret
 */
function arm(element, first, mayEditSecret) {
  canListen();
  armed = { element, first, mayEditSecret, verdict: "none", likeness: "" };
}

/** @returns {Verdict | "lost"} `miss` only if that is certain, so that sending the input again repeats nothing. */
function disarm() {
  const isUnseen = armed?.verdict === "none" && armed.element !== null && armed.first === "pointerdown" && listensFirst;
  const verdict = armed?.verdict ?? "none";
  armed = null;
  // The browser itself knows whether a frame has ever been pressed.
  return isUnseen ? (navigator.userActivation.hasBeenActive ? "lost" : "miss") : verdict;
}

/** @type {Document | null} */
let watched = null;

/**
 * A popup's or a frame's first page takes over the blank one's window, and with it our listeners.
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
