// Checks input as it arrives, and swallows what would land on the wrong element.

/** @type {{element: Element | null, first: string, verdict: "hit" | "miss" | "none"} | null} */
let armed = null;

const GUARDED_EVENTS = [
  "pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick", "auxclick", "contextmenu", "keydown", "keypress", "keyup", "beforeinput",
];

/** @param {Event} event */
function checkInput(event) {
  if (!armed || !event.isTrusted) return;
  if (armed.verdict === "none" && event.type === armed.first) {
    const { element } = armed;
    // The event's own target is what the page sees, but it stops at a closed root's host.
    const [seen] = event.composedPath();
    const isHidden = seen instanceof Element && closedRoots.has(seen);
    const hit = !(event instanceof MouseEvent) ? focusedElement() : isHidden ? elementAt(event.clientX, event.clientY) : seen;
    const isHit = element && hit instanceof Element && (event instanceof MouseEvent ? receives(element, hit) : hasFocus(element));
    armed.verdict = isHit ? "hit" : "miss";
  }
  if (armed.verdict === "miss") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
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

/** @param {Element | null} element `null` in the frames around the element's. @param {string} first The event that decides. */
function arm(element, first) {
  canListen();
  armed = { element, first, verdict: "none" };
}

/** Whether the input is known to have missed, so that sending it again repeats nothing. */
function disarm() {
  const missed = armed?.verdict === "miss" || (armed?.verdict === "none" && armed.element !== null && armed.first === "pointerdown" && listensFirst);
  armed = null;
  return missed;
}

listen();
