// Detects what hovering reveals, whether by CSS or by script.

/** A larger page is only watched in part. */
const MAX_WATCHED = 20000;
/** A change within this many milliseconds of a hover is attributed to it. */
const IMMEDIATE_MS = 50;
const HOVER_DELAY = 700;
/** In square pixels. */
const SMALLEST_POPUP = 3000;

/** The outermost elements that are hidden. @type {Set<Element>} */
const hiddenElements = new Set();
/** What the pointer was on when an element appeared. @type {WeakMap<Element, Element>} */
const revealers = new WeakMap();
/** Hidden elements that became visible as soon as the pointer arrived. @type {WeakSet<Element>} */
const shownByPointer = new WeakSet();
/** What has appeared over the page, as a menu or a calendar does. @type {Set<Element>} */
const popups = new Set();
const hovering = { element: /** @type {Element | null} */ (null), since: 0, inputAt: 0, scrolledAt: -Infinity };

/** @param {Element} element */
function isConcealed(element) {
  if (!element.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return getComputedStyle(element).display !== "contents";
  const box = element.getBoundingClientRect();
  return box.right + scrollX < -500 || (box.bottom <= 0 && isPlacedAbove(element)) || ((box.height === 0 || box.width === 0) && getComputedStyle(element).overflow !== "visible");
}

/** Whether an element above the window was put there, and not scrolled there. @param {Element} element */
function isPlacedAbove(element) {
  const { position, top } = getComputedStyle(element);
  return hasArea(element) && (position === "fixed" || (position === "absolute" && parseFloat(top) < -500));
}

/** @param {Element} from */
function findConcealed(from) {
  const stack = [from];
  for (let seen = 0, element; seen < MAX_WATCHED && (element = stack.pop()); seen += 1) {
    if (UNRENDERED.has(element.localName) || element.localName === "option" || element === panel.host) continue;
    if (isConcealed(element)) hiddenElements.add(element);
    else for (const child of childrenOf(element)) if (child instanceof Element) stack.push(child);
  }
}

function findRevealed() {
  for (const element of [...hiddenElements]) {
    if (!element.isConnected) hiddenElements.delete(element);
    else if (!isConcealed(element)) {
      if (performance.now() - hovering.since < IMMEDIATE_MS && hovering.since > hovering.inputAt) shownByPointer.add(element);
      else shownByPointer.delete(element);
      noteAppearance(element);
    }
  }
}

/** @param {Element} element */
function noteAppearance(element, mayBeHovered = true) {
  recorder.layoutChanges += 1;
  // A popup often comes in a wrapper or two.
  const popup = [element, element.firstElementChild, element.firstElementChild?.firstElementChild].find((at) => at && isRaised(at));
  if (popup) popups.add(popup);
  hiddenElements.delete(element);
  findConcealed(element);
  const { element: under, since, inputAt } = hovering;
  const now = performance.now();
  // Soon after a press or a key, a slow change is more likely to come from that.
  const isTimely = since > inputAt && (now - since < IMMEDIATE_MS || (now - since < HOVER_DELAY && now - inputAt > HOVER_DELAY));
  if (mayBeHovered && under?.isConnected && isTimely && isBeside(element, under)) revealers.set(element, under);
  else revealers.delete(element);
}

/** @param {Element} element */
function isRaised(element) {
  const { position, zIndex } = getComputedStyle(element);
  return position === "fixed" || (position === "absolute" && zIndex !== "auto");
}

/** Whether a popup is open that input to this element may close. @param {Element | null} element */
function hasPopupBeside(element) {
  for (const popup of popups) if (!popup.isConnected) popups.delete(popup);
  return [...popups].some((popup) => {
    const { width, height } = popup.getBoundingClientRect();
    // A backdrop has no text, and a field's floating label is small.
    return width * height > SMALLEST_POPUP && !isConcealed(popup) && !containsDeep(popup, element) && textOf(popup) !== "";
  });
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
  return isSmall(one) && isSmall(other) && (gap < 40 || (row !== null && containsDeep(row, under) && row.getBoundingClientRect().height < 200));
}

/** @param {PointerEvent} event */
function onPointerOver(event) {
  const element = deepTarget(event);
  if (!element || event.buttons) return;
  // What is shown stays shown while the pointer moves on into it.
  const isInsideShown = closestWhere(element, (at) => hiddenElements.has(at) && !isConcealed(at));
  if (isInsideShown && hovering.element && performance.now() - hovering.since < HOVER_DELAY) findRevealed();
  Object.assign(hovering, { element, since: performance.now() });
  findRevealed();
  for (const delay of [IMMEDIATE_MS / 2, 200, HOVER_DELAY - 100]) setTimeout(() => hovering.element === element && findRevealed(), delay);
  scheduleScan();
}

/** Later changes are attributed to this input, not to a hover. */
function noteInput() {
  hovering.inputAt = performance.now();
  setTimeout(findRevealed);
}

/** @param {Element} element @param {number} at */
function recordHovers(element, at, depth = 0) {
  for (const shown of [...lineage(element)].reverse()) {
    const under = revealers.get(shown);
    revealers.delete(shown);
    if (!under?.isConnected || depth > 5) continue;
    const row = closestWhere(parentOf(shown), (outer) => ROW_ROLES.has(roleOf(outer)));
    const pressed = containsDeep(shown, under) ? parentOf(shown) : pressedElement(under);
    const handle = row && containsDeep(row, pressed) && !(pressed && PRESSED_ROLES.has(roleOf(pressed))) ? row : pressed;
    if (!handle) continue;
    recordHovers(handle, at, depth + 1);
    const target = nameElement(handle, { without: [shown, ...partsShownByPointer(handle)] });
    if (target) recordStep({ do: "hover", target }, at);
  }
}
