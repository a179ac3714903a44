// Entering values into fields, and reading them and other content back.

const SET_BY_VALUE = ["date", "time", "datetime-local", "month", "week", "color", "range"];

/** The control that a label or a wrapper stands for. @param {Element} element */
function controlOf(element) {
  if (asField(element) || (element instanceof HTMLElement && element.isContentEditable) || checkedState(element) !== null) return element;
  const label = element.closest("label");
  const inner = inDrawnOrder(element).filter((at) => at !== element && (asField(at) ?? isEditingHost(at)) && isPresent(at));
  return label?.control ?? (inner.length === 1 ? inner[0] : null) ?? element;
}

/** Why text cannot be entered here. @param {Element} element */
function whyNotEditable(element) {
  if (element instanceof HTMLSelectElement) return "is a list of options, which takes `select`";
  if (isToggleInput(element)) return "takes `check` or `uncheck`";
  if (element.matches("input[type=file]")) return "takes `upload`";
  if (element.matches("[readonly],[aria-readonly=true]")) return "is read-only";
  return asField(element) || (element instanceof HTMLElement && element.isContentEditable) ? null : "is no text field";
}

/** @param {Element} element @param {"all" | "end" | "keep"} caret @returns {boolean} Whether it took the focus. */
function focusOn(element, caret) {
  // A frame's body is its active element even while another frame has the focus.
  const hadFocus = hasFocus(element) && document.hasFocus();
  if (!hadFocus) window.focus();
  const focusable = closestWhere(element, (at) => at instanceof HTMLElement && (!at.isContentEditable || isEditingHost(at))) ?? element;
  if (!hadFocus && (focusable instanceof HTMLElement || focusable instanceof SVGElement)) focusable.focus();
  if (!hasFocus(element)) return false;
  if (caret === "keep" || (caret === "end" && hadFocus)) return true;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  if (caret === "end") getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Enters a secret in the same task that checks the focus, so that no other frame can get it. @param {Element} element @param {string} text */
function insertSecret(element, text) {
  if (focusOn(element, "all")) document.execCommand("insertText", false, text);
}

/** @typedef {"label" | "value" | null} OptionKey `null` is the label or, failing that, the value. */

/** @param {Element} element @param {string[]} choices @param {OptionKey} by @returns {HTMLOptionElement[] | string} */
function optionsFor(element, choices, by) {
  if (!(element instanceof HTMLSelectElement)) return "is no <select>; click it, then click the option";
  if (choices.length !== 1 && !element.multiple) return "takes one option";
  const options = [...element.options];
  const chosen = [];
  for (const choice of choices) {
    const labelled = by === "value" ? [] : options.filter((option) => normalise(option.label) === normalise(choice));
    const [option, twin] = labelled.length || by === "label" ? labelled : options.filter((option) => option.value === choice);
    if (!option) return `has no option ${by ? `with the ${by} ` : ""}${JSON.stringify(choice)}; it has ${shorten(options.map((option) => JSON.stringify(by === "value" ? option.value : normalise(option.label))).join(", "), 400)}`;
    if (twin && twin.value !== option.value) return `has two options ${JSON.stringify(choice)}; name one by its value, ${option.value} or ${twin.value}`;
    if (option.matches(":disabled")) return `has its option ${JSON.stringify(choice)} disabled`;
    chosen.push(option);
  }
  return chosen;
}

/** What a person sees in a field. @param {Element} element */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => normalise(option.label)).join(", ");
  const checked = checkedState(element);
  if (checked !== null) return String(checked);
  if (element instanceof HTMLInputElement && element.files) return [...element.files].map((file) => file.name).join(", ");
  return asField(element)?.value ?? (element instanceof HTMLElement && ![...secretEditors].some((editor) => holds(element, editor)) ? element.innerText : textOf(element));
}

/** The value that a choice submits, which a person does not see. @param {Element} element */
function choiceValueOf(element) {
  return element instanceof HTMLSelectElement || isToggleInput(element) ? element.value : valueOf(element);
}

/** A record per row, keyed by the headers. @param {Element} element @returns {[string, string][][] | null} */
function tableOf(element) {
  const isTable = (/** @type {Element} */ at) => ["table", "grid", "treegrid"].includes(roleOf(at));
  const table = inDrawnOrder(element).find(isTable);
  if (!table) return null;
  const rows = inDrawnOrder(table).filter((at) => roleOf(at) === "row" && closestWhere(at, isTable) === table && isVisible(at));
  /** @type {Element[][]} */
  const grid = rows.map(() => []);
  rows.forEach((row, down) => {
    for (const cell of inDrawnOrder(row).filter((at) => /cell$|header$/.test(roleOf(at)) && closestWhere(at, isTable) === table && at.checkVisibility())) {
      const taken = grid[down] ?? [];
      let across = 0;
      while (taken[across]) across += 1;
      const [wide, tall] = cell instanceof HTMLTableCellElement ? [cell.colSpan, cell.rowSpan || 1] : [1, 1];
      for (const covered of grid.slice(down, down + tall)) for (let step = 0; step < wide; step += 1) covered[across + step] = cell;
    }
  });
  const isHeader = (/** @type {Element[]} */ cells) => cells.some((cell) => roleOf(cell) === "columnheader" || cell.closest("thead"));
  const headers = grid.findLast((cells, index) => isHeader(cells) && grid.slice(0, index).every(isHeader)) ?? [];
  return grid.filter((cells) => cells.length && !isHeader(cells)).map((cells) => {
    /** @type {Set<string>} */
    const used = new Set();
    return Array.from(cells, (cell, index) => {
      const header = headers[index];
      const title = header ? textOf(header) : "";
      const key = !title ? `column ${index + 1}` : used.has(title) ? `${title} ${index + 1}` : title;
      used.add(title);
      return /** @type {[string, string]} */ ([key, cell ? textOf(cell) : ""]);
    });
  });
}
