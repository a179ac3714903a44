// Scrolls through virtualised lists and grids, which render only what is in view.

/** @typedef {(typeof AXES)[keyof typeof AXES]} Axis */
const AXES = /** @type {const} */ ({
  down: { edge: "top", extent: "height", position: "scrollTop", size: "scrollHeight", view: "clientHeight", overflow: "overflowY" },
  across: { edge: "left", extent: "width", position: "scrollLeft", size: "scrollWidth", view: "clientWidth", overflow: "overflowX" },
});

/** @param {Element} element @param {Axis} axis */
function scrollsAlong(element, axis) {
  const [size, view] = [element[axis.size], element[axis.view]];
  if (size <= view + 20 || view === 0) return false;
  const overflow = getComputedStyle(element)[axis.overflow];
  // A list with its own scroll bar hides the browser's, and scrolls by the wheel.
  return element === document.scrollingElement || /auto|scroll/.test(overflow) || (overflow === "hidden" && axis === AXES.down && size > 3 * view);
}

/** In right-to-left text, horizontal scroll positions are negative. @param {Element} scroller @param {Axis} axis */
function directionOf(scroller, axis) {
  return axis === AXES.across && getComputedStyle(scroller).direction === "rtl" ? -1 : 1;
}

/** @param {Element} scroller @param {Axis} axis @param {number} position @returns {boolean} Whether it moved. */
function scrollAlong(scroller, axis, position) {
  const before = scroller[axis.position];
  scroller.scrollTo({ [axis.edge]: position, behavior: "instant" });
  return scroller[axis.position] !== before;
}

/** Yields at each screenful whether the page changed, then restores the scroll position. @param {Element} scroller @param {Axis} axis */
async function* screensOf(scroller, axis) {
  const [home, direction] = [scroller[axis.position], directionOf(scroller, axis)];
  const next = () => scroller[axis.position] + direction * scroller[axis.view] * 0.9;
  // Content that stays the same may still grow at its end.
  for (let idle = 0, to = home * direction > 0 ? 0 : next(); scrollAlong(scroller, axis, to); to = idle >= 4 ? direction * scroller[axis.size] : next()) {
    idle = (await contentChanges(120, axis === AXES.down)) ? 0 : idle + 1;
    await nextTask();
    yield idle === 0;
  }
  scrollAlong(scroller, axis, home);
}

/** Yields at each screenful of every scroller. Virtualised columns are crossed at every height. */
async function* screensOfPage() {
  const elements = selectAll("*:not(textarea,select)").reverse();
  const along = (/** @type {Axis} */ axis) => elements.filter((element) => scrollsAlong(element, axis));
  const hidesBar = (/** @type {Element} */ element) => Number(element !== document.scrollingElement && getComputedStyle(element).overflowY === "hidden");
  const tall = along(AXES.down).sort((one, other) => hidesBar(one) - hidesBar(other)).slice(0, 8);
  /** @type {Element[]} */
  const virtual = [];
  for (const wide of along(AXES.across).slice(0, 4)) {
    for await (const hasChanged of screensOf(wide, AXES.across)) {
      if (hasChanged && !virtual.includes(wide)) virtual.push(wide);
      yield;
    }
  }
  for (const scroller of tall) {
    const wide = virtual.find((inner) => containsDeep(scroller, inner));
    for await (const hasChanged of screensOf(scroller, AXES.down)) {
      yield;
      if (wide && hasChanged) yield* screensOf(wide, AXES.across);
    }
    yield;
  }
}

/** @type {ReturnType<typeof screensOfPage> | null} */
let scrollSearch = null;

/** @param {boolean} isFirst @returns {Promise<boolean>} Whether there is more to see. */
async function scrollFurther(isFirst) {
  if (!canListen()) return false;
  if (isFirst) scrollSearch = screensOfPage();
  return scrollSearch !== null && !(await scrollSearch.next()).done;
}
