// Scrolls through lists and grids that draw only what is in view.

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

/** In right-to-left text, positions across run down from 0. @param {Element} scroller @param {Axis} axis */
function directionOf(scroller, axis) {
  return axis === AXES.across && getComputedStyle(scroller).direction === "rtl" ? -1 : 1;
}

/** @param {Element} scroller @param {Axis} axis @param {number} position @returns {boolean} Whether it moved. */
function scrollAlong(scroller, axis, position) {
  const before = scroller[axis.position];
  scroller.scrollTo({ [axis.edge]: position, behavior: "instant" });
  return scroller[axis.position] !== before;
}

/** Stops at each screen of a scroller, and says whether the page changed there. It ends where it began. @param {Element} scroller @param {Axis} axis */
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

/** Stops at each screen of the page's scrollers. One that draws its columns as it goes is crossed at every height. */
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
    const wide = virtual.find((inner) => holds(scroller, inner));
    for await (const hasChanged of screensOf(scroller, AXES.down)) {
      yield;
      if (wide && hasChanged) yield* screensOf(wide, AXES.across);
    }
    yield;
  }
}

/** @type {ReturnType<typeof screensOfPage> | null} */
let sweep = null;

/** Scrolls one screen further. @param {boolean} isFirst @returns {Promise<boolean>} Whether there is more to see. */
async function sweepOn(isFirst) {
  if (!canListen()) return false;
  if (isFirst) sweep = screensOfPage();
  return sweep !== null && !(await sweep.next()).done;
}
