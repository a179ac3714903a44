// Entering values into fields, and reading them and other content back.

const SET_BY_VALUE = ["date", "time", "datetime-local", "month", "week", "color", "range"];

/** The control that a label or a wrapper stands for. @param {Element} element */
function controlOf(element) {
  if (asField(element) || isRichText(element) || checkedState(element) !== null) return element;
  const label = element.closest("label");
  const inner = inTreeOrder(element).filter((at) => at !== element && (asField(at) ?? editContextOf(at) ?? isEditingHost(at)) && isPresent(at));
  return label?.control ?? (inner.length === 1 ? inner[0] : null) ?? element;
}

/** @param {Element} element */
function whyNotEditable(element) {
  if (element instanceof HTMLSelectElement) return "is a list of options, which takes `select`";
  if (isToggleInput(element)) return "takes `check` or `uncheck`";
  if (element.matches("input[type=file]")) return "takes `upload`";
  if (element.matches("[readonly],[aria-readonly=true]")) return "is read-only";
  return asField(element) || isRichText(element) ? null : "is no text field";
}

/** An editor that uses the EditContext API keeps its text there, not in the DOM. @param {Element} element */
function editContextOf(element) {
  return /** @type {Element & {editContext?: {text: string} | null}} */ (element).editContext ?? null;
}

/** @param {Element} element */
function isRichText(element) {
  return (element instanceof HTMLElement && element.isContentEditable) || editContextOf(element) !== null;
}

/** The field that took the latest text, until the focus leaves it. @type {Element | null} */
let uncommitted = null;

/** Moves the focus on, and waits for the page to handle that field's `change`. @param {Element} element @param {"all" | "end" | "keep"} caret */
async function commitEdit(element, caret) {
  uncommitted = null;
  focusOn(element, caret);
  await settled(false);
}

/** Whether a box of a split code is full, after which the page may move the focus. @param {Element} element */
function isFullBox(element) {
  return element instanceof HTMLInputElement && element.value.length >= (codeBoxes(element).length ? 1 : element.maxLength) && continuesIn(element, element);
}

/** Whether the page has spread a text over the boxes of a split code. @param {Element} field @param {string} text */
function isSpread(field, text) {
  const boxes = codeBoxes(field);
  // A guess at a secret in another box must not be confirmed.
  return boxes.length > 0 && boxes.length === [...text].length && !boxes.some((box) => box !== field && holdsSecret(box)) && boxes.map((box) => box.value).join("") === text;
}

/** Set if the element that was focused last passed the focus on at once. @type {{from: Element, to: Element | null} | null} */
let passedOn = null;

/** @param {Element} element @param {"all" | "end" | "keep"} caret @returns {boolean} Whether it took the focus. */
function focusOn(element, caret) {
  // A frame's body is its active element even while another frame has the focus.
  const hadFocus = hasFocus(element) && document.hasFocus();
  if (!hadFocus) window.focus();
  const focusable = closestWhere(element, (at) => at instanceof HTMLElement && (!at.isContentEditable || isEditingHost(at))) ?? element;
  // Another try would only run the handler that passed the focus on once more.
  const wasPassedOn = passedOn?.from === element && passedOn.to === focusedElement();
  if (!hadFocus && !wasPassedOn && (focusable instanceof HTMLElement || focusable instanceof SVGElement)) {
    let wasFocused = false;
    const note = () => (wasFocused = true);
    focusable.addEventListener("focus", note, true);
    focusable.focus();
    focusable.removeEventListener("focus", note, true);
    passedOn = wasFocused && !hasFocus(element) ? { from: element, to: focusedElement() } : null;
  }
  if (!hasFocus(element)) return false;
  if (caret === "keep" || (caret === "end" && hadFocus)) return true;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
  if (caret === "end") getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}

/** @param {Element} element */
function dispatchChange(element) {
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

const MENU_WORDS = /^\W*(add|insert|go to|jump to|(more |choose an |select an )?actions?)\b/i;

/** The latest choice. `notices` is set if its list went back to a blank at once. */
let latestChoice = { options: /** @type {HTMLOptionElement[]} */ ([]), notices: /** @type {string | null} */ (null), hasChangedPage: false };

/** @param {HTMLSelectElement} list @param {HTMLOptionElement[]} options */
function dispatchChoice(list, options, mayGoBlank = false) {
  // Only an action menu may reset itself. Any other list that does has rejected the choice.
  const hasBlank = mayGoBlank || list.options[0]?.value === "";
  const isMenu = mayGoBlank || [nameOf(list), list.options[0]?.label ?? ""].some((words) => MENU_WORDS.test(words));
  const [watcher, notices] = [new MutationObserver(() => {}), hasBlank ? String(noticesOnPage()) : null];
  const countFields = () => (hasBlank ? document.querySelectorAll("input,select,textarea").length : 0);
  const fields = countFields();
  watcher.observe(document, { subtree: true, childList: true, attributes: true });
  dispatchChange(list);
  const hasChangedPage = watcher.takeRecords().some(({ target }) => target !== list);
  watcher.disconnect();
  // A choice that adds a field was not rejected, whatever the list is called.
  const mayReset = list.selectedIndex <= 0 && (isMenu || countFields() > fields);
  latestChoice = { options, notices: mayReset ? notices : null, hasChangedPage };
}

/** Whether the choice took effect. A menu such as “Add filter” acts on it and then resets. @param {boolean} hasRequested @param {boolean} hasObjected */
function selectionHeld(hasRequested, hasObjected) {
  const wasCarriedOut = !hasObjected && latestChoice.notices !== null && (latestChoice.hasChangedPage || hasRequested) && latestChoice.notices === String(noticesOnPage());
  return wasCarriedOut || latestChoice.options.every((option) => option.selected || !option.isConnected);
}

/** What a person sees in a field. @param {Element} element */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => normalise(option.label)).join(", ");
  const checked = checkedState(element);
  if (checked !== null) return String(checked);
  if (element instanceof HTMLInputElement && element.files) return [...element.files].map((file) => file.name).join(", ");
  return asField(element)?.value ?? editContextOf(element)?.text ?? (element instanceof HTMLElement && ![...secretEditors].some((editor) => containsDeep(element, editor)) ? element.innerText : textOf(element));
}

/** The value that a choice submits, which a person does not see. @param {Element} element */
function choiceValueOf(element) {
  return element instanceof HTMLSelectElement || isToggleInput(element) ? element.value : valueOf(element);
}
