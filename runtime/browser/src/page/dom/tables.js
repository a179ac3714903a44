// Reads a table as it is shown, and detects virtualised ones.

/** @param {Element} element */
function isTable(element) {
  return ["table", "grid", "treegrid"].includes(roleOf(element));
}

/** The cells of each visible row, in the order of the markup. @param {Element} table */
function rowsOf(table) {
  const isOwn = (/** @type {Element} */ at) => closestWhere(at, isTable) === table;
  const rows = inTreeOrder(table).filter((at) => roleOf(at) === "row" && isOwn(at) && isVisible(at));
  return rows.map((row) => ({ row, cells: inTreeOrder(row).filter((at) => /cell$|header$/.test(roleOf(at)) && isOwn(at) && at.checkVisibility()) }));
}

/**
 * Orders cells by ARIA index, as a grid may keep pinned columns in separate rows or reuse rows.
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
  return textOf(cell, new Map(inTreeOrder(cell).slice(1).filter(isOutOfSight).map((part) => [part, ""]))) || textOf(cell);
}

/** A record per row, keyed by the headers. @param {ReturnType<typeof rowsOf>} rows @returns {[string, string][][]} */
function recordsOf(rows) {
  const grid = gridByIndex(rows) ?? gridByOrder(rows);
  const isHeader = (/** @type {Element[]} */ cells) => cells.some((cell) => roleOf(cell) === "columnheader" || cell.closest("thead"));
  const headers = grid.findLast((cells, index) => isHeader(cells) && grid.slice(0, index).every(isHeader)) ?? [];
  const titles = headers.map(cellText);
  const body = grid.filter((cells) => cells.length && !isHeader(cells));
  // "No data", "Loading…" and the blank rows that stand in for data are no records.
  const isMessage = body.length === 1 && headers.length > 1 && new Set(body[0]).size === 1 && (body[0]?.length ?? 0) > 1;
  if (isMessage || body.every((cells) => cells.every((cell) => !cellText(cell)))) return [];
  return body.map((cells) => {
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

/** The cells that hold something, by the scroller that moves them. Spacers hold nothing. @param {ReturnType<typeof rowsOf>} rows @param {Axis} axis */
function cellsByScroller(rows, axis) {
  const scrolls = memoiseBriefly((/** @type {Element} */ at) => scrollsAlong(at, axis));
  const filled = rows.flatMap(({ cells }) => cells).filter((cell) => cell.textContent?.trim() || cell.querySelector("input,button,img,svg"));
  return Map.groupBy(filled, (cell) => closestWhere(parentOf(cell), scrolls));
}

/** @param {Element[]} cells @param {Element} scroller @param {Axis} axis */
function spanOf(cells, scroller, axis) {
  const span = { start: Infinity, end: -Infinity };
  for (const cell of cells) {
    const box = cell.getBoundingClientRect();
    span.start = Math.min(span.start, box[axis.edge] + scroller[axis.position]);
    span.end = Math.max(span.end, box[axis.edge] + box[axis.extent] + scroller[axis.position]);
  }
  return span;
}

/** Whether a table has left room for cells that it draws only once they are in view. @param {Element} table @param {ReturnType<typeof rowsOf>} rows @param {Axis} axis */
async function isVirtualised(table, rows, axis) {
  const places = new Set(rows.map(({ row }) => row.getAttribute("aria-rowindex") ?? row));
  const claimsMore = axis === AXES.down && Number(table.getAttribute("aria-rowcount")) > places.size;
  for (const [scroller, cells] of cellsByScroller(rows, axis)) {
    const last = cells.at(-1);
    if (!scroller || !last) continue;
    const span = spanOf(cells, scroller, axis);
    // The outermost part of the scroller that holds nothing but the table.
    const text = table.textContent?.trim();
    const wrapper = [...lineage(last)].findLast((at) => containsDeep(scroller, at) && (containsDeep(table, at) || at.textContent?.trim() === text));
    const room = (wrapper?.[axis.size] ?? 0) - (span.end - span.start);
    // A paginated table declares more rows too, but leaves no room for them.
    if (claimsMore && containsDeep(table, scroller) && room > last.getBoundingClientRect().height * 1.5) return true;
    if (room > 100 && (await drawsBeyond(table, scroller, axis, span))) return true;
  }
  return false;
}

/** Whether scrolling to either end renders cells outside `span`. @param {Element} table @param {Element} scroller @param {Axis} axis @param {{start: number, end: number}} span */
async function drawsBeyond(table, scroller, axis, span) {
  const [home, text] = [scroller[axis.position], textOf(table)];
  const hasGrown = () => {
    const now = spanOf(cellsByScroller(rowsOf(table), axis).get(scroller) ?? [], scroller, axis);
    return now.start < span.start - 10 || now.end > span.end + 10;
  };
  let draws = false;
  for (const end of [directionOf(scroller, axis) * scroller[axis.size], 0]) {
    if (draws || !scrollAlong(scroller, axis, end)) continue;
    for (const until = performance.now() + 500; !draws && performance.now() < until; ) {
      await after(50);
      draws = textOf(table) !== text && hasGrown();
    }
  }
  scrollAlong(scroller, axis, home);
  return draws;
}

/** @param {Element} element @returns {Promise<[string, string][][] | "rows" | "columns" | null>} The records, or what is not all drawn. */
async function tableOf(element) {
  const table = inTreeOrder(element).find(isTable);
  if (!table) return null;
  const rows = rowsOf(table);
  const records = recordsOf(rows);
  if (!canListen()) return records;
  return (await isVirtualised(table, rows, AXES.down)) ? "rows" : (await isVirtualised(table, rows, AXES.across)) ? "columns" : records;
}
