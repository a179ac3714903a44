// Reads a table as a person sees it, and notices one that draws only a part of itself.

/** @param {Element} element */
function isTable(element) {
  return ["table", "grid", "treegrid"].includes(roleOf(element));
}

/** The cells of each visible row, in the order of the markup. @param {Element} table */
function rowsOf(table) {
  const isOwn = (/** @type {Element} */ at) => closestWhere(at, isTable) === table;
  const rows = inDrawnOrder(table).filter((at) => roleOf(at) === "row" && isOwn(at) && isVisible(at));
  return rows.map((row) => ({ row, cells: inDrawnOrder(row).filter((at) => /cell$|header$/.test(roleOf(at)) && isOwn(at) && at.checkVisibility()) }));
}

/**
 * A grid may keep pinned columns in rows of their own, and reuse rows out of order. Its cells then say where they stand.
 * @param {ReturnType<typeof rowsOf>} rows @returns {Element[][] | null} `null` unless each cell has a place of its own.
 */
function gridByIndex(rows) {
  const indexOf = (/** @type {Element} */ at, /** @type {string} */ name) => Number(at.getAttribute(name));
  const placed = rows.flatMap(({ row, cells }) => cells.map((cell) => ({ cell, down: indexOf(row, "aria-rowindex"), across: indexOf(cell, "aria-colindex") })));
  const isSpanning = (/** @type {Element} */ cell) => cell instanceof HTMLTableCellElement && cell.colSpan * cell.rowSpan !== 1;
  const byPlace = new Map(placed.filter(({ cell, down, across }) => down > 0 && across > 0 && !isSpanning(cell)).map(({ cell, down, across }) => [`${down} ${across}`, cell]));
  if (!placed.length || byPlace.size < placed.length) return null;
  const used = (/** @type {"down" | "across"} */ axis) => [...new Set(placed.map((place) => place[axis]))].sort((one, other) => one - other);
  const columns = used("across");
  return used("down").map((down) => {
    /** @type {Element[]} */
    const cells = [];
    columns.forEach((across, index) => {
      const cell = byPlace.get(`${down} ${across}`);
      if (cell) cells[index] = cell;
    });
    return cells;
  });
}

/** @param {ReturnType<typeof rowsOf>} rows */
function gridByOrder(rows) {
  /** @type {Element[][]} */
  const grid = rows.map(() => []);
  rows.forEach(({ cells }, down) => {
    for (const cell of cells) {
      const taken = grid[down] ?? [];
      let across = 0;
      while (taken[across]) across += 1;
      const [wide, tall] = cell instanceof HTMLTableCellElement ? [cell.colSpan, cell.rowSpan || 1] : [1, 1];
      for (const covered of grid.slice(down, down + tall)) for (let step = 0; step < wide; step += 1) covered[across + step] = cell;
    }
  });
  return grid;
}

/** Text that is parked outside the window or kept for screen readers counts only where the cell shows none. @param {Element} cell */
function cellText(cell) {
  const { left, top } = cell.getBoundingClientRect();
  const isOutOfSight = (/** @type {Element} */ part) => {
    const box = part.getBoundingClientRect();
    if (box.width <= 1 && box.height <= 1) return !/^(inline|contents)$/.test(getComputedStyle(part).display) && getComputedStyle(part).overflow !== "visible";
    return box.right < left - 500 || box.bottom < top - 500;
  };
  return textOf(cell, new Map(inDrawnOrder(cell).slice(1).filter(isOutOfSight).map((part) => [part, ""]))) || textOf(cell);
}

/** A record per row, keyed by the headers. @param {Element} table @returns {[string, string][][]} */
function recordsOf(table) {
  const rows = rowsOf(table);
  const grid = gridByIndex(rows) ?? gridByOrder(rows);
  const isHeader = (/** @type {Element[]} */ cells) => cells.some((cell) => roleOf(cell) === "columnheader" || cell.closest("thead"));
  const headers = grid.findLast((cells, index) => isHeader(cells) && grid.slice(0, index).every(isHeader)) ?? [];
  const titles = headers.map(cellText);
  return grid.filter((cells) => cells.length && !isHeader(cells)).map((cells) => {
    /** @type {Set<string>} */
    const used = new Set();
    return Array.from(cells, (cell, index) => {
      const title = titles[index] ?? "";
      const key = !title ? `column ${index + 1}` : used.has(title) ? `${title} ${index + 1}` : title;
      used.add(title);
      return /** @type {[string, string]} */ ([key, cell ? cellText(cell) : ""]);
    });
  });
}

/** The scroller, if there is one, in which the table has left room for cells that it has not drawn. @param {Element} table @param {Axis} axis */
function scrollerWithRoom(table, axis) {
  /** @type {Map<Element, string>} */
  const texts = new Map();
  const text = textOf(table, texts);
  const drawn = rowsOf(table).flatMap(({ cells }) => cells).filter((cell) => textOf(cell, texts));
  const scrolls = briefly((/** @type {Element} */ at) => scrollsAlong(at, axis));
  for (const [scroller, cells] of Map.groupBy(drawn, (cell) => closestWhere(parentOf(cell), scrolls))) {
    const boxes = cells.map((cell) => cell.getBoundingClientRect());
    const span = boxes.reduce((end, box) => Math.max(end, box[axis.edge] + box[axis.extent]), -Infinity) - boxes.reduce((start, box) => Math.min(start, box[axis.edge]), Infinity);
    // The outermost part of the scroller that holds nothing but the table.
    const wrapper = [...lineage(cells[0] ?? null)].findLast((at) => scroller && holds(scroller, at) && (holds(table, at) || textOf(at, texts) === text));
    if (scroller && wrapper && wrapper[axis.size] > span + 100) return scroller;
  }
  return null;
}

/** Whether scrolling to either end has the table show other cells. @param {Element} table @param {Axis} axis */
async function isDrawnInPart(table, axis) {
  const scroller = scrollerWithRoom(table, axis);
  if (!scroller) return false;
  const [home, before] = [scroller[axis.position], textOf(table)];
  let differs = false;
  for (const end of [directionOf(scroller, axis) * scroller[axis.size], 0]) {
    if (differs || !scrollAlong(scroller, axis, end)) continue;
    await nextFrame();
    for (let look = 0; look < 5 && !differs; look += 1) differs = (await after(40), textOf(table) !== before);
  }
  scrollAlong(scroller, axis, home);
  return differs;
}

/** @param {Element} element @returns {Promise<[string, string][][] | "rows" | "columns" | null>} The records, or what is not all drawn. */
async function tableOf(element) {
  const table = inDrawnOrder(element).find(isTable);
  if (!table) return null;
  const records = recordsOf(table);
  if (!canListen()) return records;
  return (await isDrawnInPart(table, AXES.down)) ? "rows" : (await isDrawnInPart(table, AXES.across)) ? "columns" : records;
}
