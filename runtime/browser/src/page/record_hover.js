// Notices what the pointer reveals by resting on something, whether a style or a script does it.

/** A larger page is only watched in part. */
const MOST_WATCHED = 20000;
/** Within this many milliseconds of the pointer's arrival, a change is surely its doing. */
const AT_ONCE = 50;
const HOVER_DELAY = 700;

/** The outermost elements that are hidden. @type {Set<Element>} */
const concealed = new Set();
/** What the pointer was on when an element appeared. @type {WeakMap<Element, Element>} */
const revealers = new WeakMap();
/** What was there, hidden, and showed the moment that the pointer came. @type {WeakSet<Element>} */
const shownByPointer = new WeakSet();
const hovering = { element: /** @type {Element | null} */ (null), since: 0, inputAt: 0, scrolledAt: -Infinity };

/** @param {Element} element */
function isConcealed(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return getComputedStyle(element).display !== "contents";
  const box = element.getBoundingClientRect();
  return box.right + scrollX < -500 || (box.bottom <= 0 && isParkedAbove(element)) || ((box.height === 0 || box.width === 0) && getComputedStyle(element).overflow !== "visible");
}

/** Whether an element above the window was put there, and not scrolled there. @param {Element} element */
function isParkedAbove(element) {
  const { position, top } = getComputedStyle(element);
  return hasArea(element) && (position === "fixed" || (position === "absolute" && parseFloat(top) < -500));
}

/** @param {Element} from */
function findConcealed(from) {
  const stack = [from];
  for (let seen = 0, element; seen < MOST_WATCHED && (element = stack.pop()); seen += 1) {
    if (UNRENDERED.has(element.localName) || element.localName === "option" || element === panel.host) continue;
    if (isConcealed(element)) concealed.add(element);
    else for (const child of childrenOf(element)) if (child instanceof Element) stack.push(child);
  }
}

function findRevealed() {
  for (const element of [...concealed]) {
    if (!element.isConnected) concealed.delete(element);
    else if (!isConcealed(element)) {
      if (performance.now() - hovering.since < AT_ONCE && hovering.since > hovering.inputAt) shownByPointer.add(element);
      else shownByPointer.delete(element);
      noteAppearance(element);
    }
  }
}

/** @param {Element} element */
function noteAppearance(element, mayBeHovered = true) {
  recorder.reshapes += 1;
  concealed.delete(element);
  findConcealed(element);
  const { element: under, since, inputAt } = hovering;
  const now = performance.now();
  // Soon after a press or a key, a slow change is more likely to come from that.
  const isTimely = since > inputAt && (now - since < AT_ONCE || (now - since < HOVER_DELAY && now - inputAt > HOVER_DELAY));
  if (mayBeHovered && under?.isConnected && isTimely && isBeside(element, under)) revealers.set(element, under);
  else revealers.delete(element);
}

/** @param {Element} element */
function partsShownByPointer(element) {
  return [...element.querySelectorAll("*")].filter((part) => shownByPointer.has(part) && textOf(part));
}

/** @param {Element} shown @param {Element} under */
function isBeside(shown, under) {
  const row = closestWhere(parentOf(shown), (at) => ROW_ROLES.has(roleOf(at))) ?? parentOf(shown);
  const [one, other] = [shown.getBoundingClientRect(), under.getBoundingClientRect()];
  const isSmall = (/** @type {DOMRect} */ box) => box.width * box.height < (innerWidth * innerHeight) / 2;
  const gap = Math.max(one.left - other.right, other.left - one.right, one.top - other.bottom, other.top - one.bottom);
  return isSmall(one) && isSmall(other) && (gap < 40 || (row !== null && holds(row, under) && row.getBoundingClientRect().height < 200));
}

/** @param {PointerEvent} event */
function onPointerOver(event) {
  const element = deepTarget(event);
  if (!element || event.buttons) return;
  // What is shown stays shown while the pointer moves on into it.
  const isInsideShown = closestWhere(element, (at) => concealed.has(at) && !isConcealed(at));
  if (isInsideShown && hovering.element && performance.now() - hovering.since < HOVER_DELAY) findRevealed();
  Object.assign(hovering, { element, since: performance.now() });
  findRevealed();
  for (const delay of [AT_ONCE / 2, 200, HOVER_DELAY - 100]) setTimeout(() => hovering.element === element && findRevealed(), delay);
  surveySoon();
}

/** From here on, what appears is not the doing of a hover. */
function noteInput() {
  hovering.inputAt = performance.now();
  setTimeout(findRevealed);
}

/** Records the hovers without which an element would not be there. @param {Element} element @param {number} at */
function recordHovers(element, at, depth = 0) {
  for (const shown of [...lineage(element)].reverse()) {
    const under = revealers.get(shown);
    revealers.delete(shown);
    if (!under?.isConnected || depth > 5) continue;
    const row = closestWhere(parentOf(shown), (outer) => ROW_ROLES.has(roleOf(outer)));
    const pressed = holds(shown, under) ? parentOf(shown) : pressedElement(under);
    const handle = row && holds(row, pressed) && !(pressed && PRESSED_ROLES.has(roleOf(pressed))) ? row : pressed;
    if (!handle) continue;
    recordHovers(handle, at, depth + 1);
    const target = nameElement(handle, { without: [shown, ...partsShownByPointer(handle)] });
    if (target) recordStep({ do: "hover", target }, at);
  }
}
