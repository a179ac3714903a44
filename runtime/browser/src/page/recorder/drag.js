// Turns a press that has moved into a drag, and names where it ends.

/** A replay resolves both ends before dragging, so name the destination from the initial layout. @param {Press} press @param {Point} end */
function recordDrag({ element, step, start, box, titleBox, layout, path }, end) {
  const isAt = (/** @type {DOMRect} */ { left, right, top, bottom }) => end.x >= left && end.x < right && end.y >= top && end.y < bottom;
  const underPointer = new Set(allRoots().flatMap((root) => root.elementsFromPoint(end.x, end.y)));
  const hasShifted = (/** @type {Element} */ at, /** @type {DOMRect} */ was) => JSON.stringify(at.getBoundingClientRect()) !== JSON.stringify(was);
  const places = [...(layout ?? [])].reverse().filter(([at, was]) => isAt(was) && at.isConnected && (underPointer.has(at) || (hasShifted(at, was) && getComputedStyle(at).pointerEvents !== "none")));
  // A replay cannot aim at what lies under something that has stood still.
  const hit = elementAt(end.x, end.y);
  const hitWas = hit && layout?.get(hit);
  const cover = hitWas && !hasShifted(hit, hitWas) ? hit : null;
  const isCovered = (/** @type {[Element, DOMRect]} */ [at, was]) => Number(cover !== null && !hasShifted(at, was) && !receivesClick(at, cover));
  places.sort((one, other) => isCovered(one) - isCovered(other) || one[1].width * one[1].height - other[1].width * other[1].height);
  for (const [place, was] of places.slice(0, 5)) {
    const at = offsetIn(end, was);
    const to = place === element && step.target && !titleBox ? { ...step.target, at } : containsDeep(place, element) ? nameElement(place, { at, ignoresText: true }) : nameDestination(place, at);
    if (!to || !step.target) continue;
    const length = Math.hypot(end.x - start.x, end.y - start.y);
    const strays = (/** @type {Point} */ { x, y }) => Math.abs((end.x - start.x) * (y - start.y) - (end.y - start.y) * (x - start.x)) / length > 20;
    if (element.matches("canvas,svg") && path.some(strays)) warnUser("A curved stroke is recorded as a straight one, from its start to its end.");
    return amendStep(step, { do: "drag", target: { ...step.target, at: offsetIn(start, titleBox ?? box) }, to });
  }
  retractStep(step);
  warnUser("That drag was not recorded: it ended outside its page or frame.");
}

/** @param {DragEvent} event */
function onDragStart(event) {
  const item = deepTarget(event);
  if (pressing && item?.parentElement) pressing.dragged = { item, siblings: [...item.parentElement.children] };
}

/**
 * For a list that has made room for the dragged item: a point that leads straight to that place.
 * The pointer's own point may not, as the order depends on the way that it came.
 * @param {Press} press @returns {Point | null}
 */
function pointOfNewPlace({ dragged, layout }) {
  if (!dragged || !layout || !(dragged.item instanceof HTMLElement)) return null;
  const { item, siblings } = dragged;
  const isPeer = (/** @type {Element} */ at) => at.localName === item.localName && Boolean(layout.get(at)?.height);
  const peers = [...(item.parentElement?.children ?? [])].filter(isPeer);
  const [previous, next] = [peers[peers.indexOf(item) - 1], peers[peers.indexOf(item) + 1]];
  const isLater = (/** @type {Element} */ at) => siblings.indexOf(at) > siblings.indexOf(item);
  // In its own list, an item goes beyond the last one that it has passed.
  const neighbour = previous && isLater(previous) ? previous : next && !isLater(next) ? next : previous && !siblings.includes(previous) ? previous : null;
  const box = neighbour && layout.get(neighbour);
  if (!box || !(neighbour instanceof HTMLElement)) return null;
  const share = neighbour === previous ? 0.75 : 0.25;
  const [across, down] = neighbour.offsetTop === item.offsetTop ? [share, 0.5] : [0.5, share];
  return { x: box.left + box.width * across, y: box.top + box.height * down };
}

/** @param {DragEvent} event */
function onDrop(event) {
  const [press, hit] = [pressing, deepTarget(event)];
  if (event.dataTransfer?.types.includes("Files") && !press?.isDown) return warnOfLostInput("A file dropped from the desktop cannot be recorded. Use the page's button to choose it.");
  if (!press?.isDown || !hit) return warnUser("A drag from another frame or window cannot be recorded.");
  press.isDown = false;
  const sorted = pointOfNewPlace(press);
  if (sorted) return recordDrag(press, sorted);
  // A sortable list may have moved the dragged element itself under the pointer.
  const dragged = closestWhere(press.element, (at) => at.matches("[draggable=true]"));
  if (dragged && containsDeep(dragged, hit)) return recordDrag(press, { x: event.clientX, y: event.clientY });
  const place = pressedElement(hit);
  // In a sortable list, the drop position within an item decides the order.
  const isPlaced = isSurface(place) || closestWhere(place, (at) => at.matches("[draggable=true]"));
  const to = nameDestination(place, isPlaced ? offsetIn({ x: event.clientX, y: event.clientY }, place.getBoundingClientRect()) : undefined);
  if (to) return amendStep(press.step, { do: "drag", to });
  retractStep(press.step);
  warnUser("That drag was not recorded: its end has no box that a replay could find.");
}

/** @param {DragEvent} event */
function onDragEnd(event) {
  if (!pressing?.isDown) return;
  pressing.isDown = false;
  // A list that is sorted during the drag needs no drop.
  const { left, top } = pressing.element.getBoundingClientRect();
  const isSorted = pressing.element.isConnected && Math.hypot(left - pressing.box.left, top - pressing.box.top) >= DRAG_THRESHOLD;
  const end = pointOfNewPlace(pressing) ?? (isSorted ? { x: event.clientX, y: event.clientY } : null);
  if (end) return recordDrag(pressing, end);
  retractStep(pressing.step);
  pressing = null;
  warnUser("That drag was not recorded: nothing in its page or frame took the drop.");
}
