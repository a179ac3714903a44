// Hit testing: finds a point where a click reaches an element.

/** @typedef {{x: number, y: number}} Point */

/** @param {Element} element @param {Element | null} hit */
function receivesClick(element, hit) {
  if (containsDeep(element, hit) || showsThrough(element, hit)) return true;
  const isNative = (/** @type {Element} */ at) => at.matches("a[href],button,input,select,textarea,label");
  const control = closestWhere(hit, isNative);
  if (control instanceof HTMLLabelElement) return control.control === element;
  if (hit && element === labelOfShape(hit)) return true;
  if (!hit || !containsDeep(hit, element)) return false;
  if (element.getRootNode() === shadowOf(hit) && textOf(element) === textOf(hit) && textOf(hit) !== "") return true;
  // A control's leading label often passes clicks to the control. Later text may be a disabled part.
  const owner = closestWhere(element, (at) => isNative(at) || PRESSED_ROLES.has(roleOf(at)));
  return control === hit || (owner !== null && containsDeep(owner, hit) && textOf(element) !== "" && textOf(owner).startsWith(textOf(element)));
}

/** The label drawn on an SVG shape, if its group has exactly one. @param {Element} shape */
function labelOfShape(shape) {
  const group = shape instanceof SVGElement ? shape.closest("g:has(text)") : null;
  const [label, other] = [...(group?.querySelectorAll("text") ?? [])].filter((text) => textOf(text));
  if (!label || other) return null;
  const [words, box] = [label.getBoundingClientRect(), shape.getBoundingClientRect()];
  const [x, y] = [words.left + words.width / 2, words.top + words.height / 2];
  return x > box.left && x < box.right && y > box.top && y < box.bottom && box.height < 6 * words.height ? label : null;
}

/** Whether the element is a placeholder under a transparent input, as in a searchable select. @param {Element} element @param {Element | null} hit */
function showsThrough(element, hit) {
  if (!(hit instanceof HTMLInputElement) || !["text", "search"].includes(hit.type) || hit.parentElement !== element.parentElement) return false;
  return roleOf(element) === "generic" && getComputedStyle(hit).backgroundColor === "rgba(0, 0, 0, 0)";
}

/** Whether an animation that will end is moving the element. @param {Element} element */
function isAnimated(element) {
  const moves = /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|padding|(max|min)?(width|height)|offsetDistance)/i;
  return [...lineage(element)].some((at) =>
    at.getAnimations().some(({ playState, effect }) => {
      if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.getComputedTiming().endTime === Infinity) return false;
      return effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => moves.test(property)));
    }),
  );
}

/** Whether an inline style changed just now. Scripts animate that way, so otherwise we need not wait a frame. @param {Element} element */
function isRestyled(element) {
  return closestWhere(element, (at) => at.matches("[style]") && performance.now() - (restyled.get(at) ?? -Infinity) < 100) !== null;
}

/** A click point, if the element is still and needs no scrolling. Has no side effects. @param {Element} element */
function readyPoint(element) {
  const result = isDisabled(element) || isAnimated(element) || isRestyled(element) ? null : findClickPoint(element, null, [undefined]);
  return result && "point" in result ? result.point : null;
}

/** @param {Element} element */
async function isMovedByScript(element) {
  if (!isRestyled(element)) return false;
  const place = () => JSON.stringify(element.getBoundingClientRect());
  const before = place();
  await nextFrame();
  await nextFrame();
  return place() !== before;
}

/** When each element's inline style last changed. @type {WeakMap<Node, number>} */
const restyled = new WeakMap();
const styleWatcher = new MutationObserver((changes) => {
  for (const { target } of changes) restyled.set(target, performance.now());
});

/** Points worth trying on an element, best first. @param {Element} element @param {[number, number] | null} at @returns {Point[]} */
function pointsOn(element, at) {
  const { left, top } = element.getBoundingClientRect();
  if (at) return [{ x: left + at[0], y: top + at[1] }];
  // A link that wraps has a box for each line, and none in the middle.
  const boxes = [...(hasArea(element) ? element : rangeOf(element)).getClientRects()].slice(0, 8);
  const spots = /** @type {const} */ ([[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]);
  return boxes.flatMap((box) => {
    const [x, y] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - x, Math.min(box.bottom, innerHeight) - y];
    return width > 0 && height > 0 ? spots.map(([across, down]) => ({ x: x + width * across, y: y + height * down })) : [];
  });
}

const ALIGNMENTS = /** @type {const} */ (["center", "end", "start"]);

/** The scroll alignments to try. A retry scrolls even if the point looks uncovered. @param {number} attempt */
function scrollPlan(attempt) {
  return [attempt > 0 ? ALIGNMENTS[(attempt - 1) % ALIGNMENTS.length] : undefined, ...ALIGNMENTS];
}

/**
 * Scrolls until some point of the element is uncovered.
 * @param {Element} element @param {[number, number] | null} at @param {ReturnType<typeof scrollPlan>} plan
 * @returns {{point: Point, scrolled: boolean} | {problem: string, away?: Point}} `away` is given if the pointer rests on the cover.
 */
function findClickPoint(element, at, plan) {
  const surfaces = [element, ...(at ? [] : labelsOf(element))].filter(isVisible);
  /** @type {Element | null} */
  let cover = null;
  for (const block of plan) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({ block, inline: block === "center" ? "nearest" : block, behavior: "instant" });
      // Avoid nested controls: the middle of a row may be its Delete button.
      const isInnerControl = (/** @type {Element | null} */ hit) => closestWhere(hit, (at) => at === surface || at.matches("a[href],button,input,select,textarea")) !== surface;
      /** @type {Point | null} */
      let fallback = null;
      for (const point of pointsOn(surface, at)) {
        const hit = elementAt(point.x, point.y);
        if (!receivesClick(element, hit)) cover ??= hit;
        else if (isInnerControl(hit)) fallback ??= point;
        else return { point, scrolled: Boolean(block) };
      }
      if (fallback) return { point: fallback, scrolled: Boolean(block) };
    }
  }
  if (!cover) return { problem: "is outside the window" };
  if (containsDeep(cover, element)) return { problem: "takes no pointer input" };
  const { x, y } = element.getBoundingClientRect();
  const away = { x: innerWidth * (x > innerWidth / 2 ? 0.25 : 0.75), y: innerHeight * (y > innerHeight / 2 ? 0.25 : 0.75) };
  // Move the pointer off toasts and tooltips only: a menu might close.
  const toast = closestWhere(cover, (at) => !containsDeep(at, element) && (getComputedStyle(at).position === "fixed" || roleOf(at) === "tooltip"));
  return { problem: `is covered by ${describe(cover)}`, ...(toast?.matches(":hover") && { away }) };
}

/** Converts a point from a child frame's viewport to this frame's. @param {Element} owner @param {Point} point @returns {{point: Point, scrolled: boolean} | {problem: string}} */
function pointInParent(owner, point) {
  if (!(owner instanceof HTMLElement)) return { problem: "is in a frame that cannot be reached" };
  if (isAnimated(owner)) return { problem: "is in a frame that is still moving" };
  const [box, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
  const x = box.left + ((owner.clientLeft + parseFloat(style.paddingLeft) + point.x) * box.width) / owner.offsetWidth;
  const y = box.top + ((owner.clientTop + parseFloat(style.paddingTop) + point.y) * box.height) / owner.offsetHeight;
  const hit = elementAt(x, y);
  if (hit === owner) return { point: { x, y }, scrolled: false };
  return { problem: hit ? `is covered by ${describe(hit)}` : "is outside the window" };
}

/** Whether a click does nothing until a script has attached a listener. @param {Element} element */
function needsListener(element) {
  const control = closestWhere(element, (at) => at.matches("a,button,input,select,textarea,label,summary,[role=button]"));
  if (control?.hasAttribute("onclick")) return false;
  if (control instanceof HTMLButtonElement || (control && isButtonInput(control))) {
    return (control.type === "button" || !control.form) && !control.matches("[popovertarget],[commandfor]");
  }
  return control?.matches("[role=button]:not([href]),a:not([href]),a[href='#']") ?? false;
}
