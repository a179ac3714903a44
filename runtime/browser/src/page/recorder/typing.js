// Merges keystrokes into one step for each field, and keeps passwords apart.

const SECRET_WORDS = /pass(word|wd|code|phrase)|\b(pwd|t?otp|2fa|mfa|pin|cv[cv])\b|one.?time|(verification|security|authentication|recovery) code/i;

/**
 * @typedef {object} Edit
 * @property {HTMLElement} element
 * @property {RecordedTarget | null} target
 * @property {FieldInfo} field
 * @property {RecordedStep | null} step
 * @property {number} at
 * @property {string} initial
 * @property {string} value
 * @property {string} keys The characters that were typed.
 * @property {boolean} isUnread Input has come since the value was read.
 * @property {boolean} endsInCharacter
 * @property {string} valueAtKey What the field held when the latest key went down.
 * @property {boolean} isKeyMissing The field is empty after the latest character, which may yet arrive.
 * @property {boolean} consumesKeys The page takes each character out of the field, as a terminal or a list of tags does.
 * @property {number} layoutChanges
 * @property {ReturnType<typeof caretIn>} caret Where it began.
 * @property {boolean} isAtCaret It is in formatted text, and ends at any key that moves the caret.
 * @property {boolean} [hasUnkeyedText] Some of its text was composed, or came from a menu.
 * @property {string} [pasted]
 * @property {boolean} [isKeyed]
 */

/** @type {Edit | null} */
let editing = null;

/** The field that keys in this element edit. @param {Element | null} element @returns {HTMLElement | null} */
function editableOf(element) {
  if (element === document.documentElement && document.body?.isContentEditable) return document.body;
  if (element instanceof HTMLElement && element.isContentEditable) return /** @type {HTMLElement} */ (closestWhere(element, isEditingHost) ?? document.body);
  const field = element && asField(element);
  return field && !whyNotEditable(field) ? (codeBoxes(field)[0] ?? field) : null;
}

/** @param {Element} element */
function takesSecret(element) {
  if (!(element instanceof HTMLInputElement) || SET_BY_VALUE.includes(element.type)) return false;
  // A combobox often sets `autocomplete=new-password` only to suppress autofill.
  const purpose = roleOf(element) === "combobox" ? "" : element.getAttribute("autocomplete");
  const words = [element.name, element.id, purpose, nameOf(element)].join(" ").replaceAll("_", " ");
  const isMasked = !["none", ""].includes(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  return isSensitiveField(element) || isMasked || codeBoxes(element).length > 0 || (element.type !== "email" && SECRET_WORDS.test(words));
}

/** @param {HTMLElement} element */
function enteredText(element) {
  const boxes = codeBoxes(element);
  if (boxes.length) return boxes.map((box) => box.value).join("");
  return asField(element)?.value ?? editorLines(element).join("\n").replaceAll("\u00a0", " ").replace(/[\u200b\ufeff]/g, "");
}

/** Used instead of `innerText`, which doubles empty lines and includes placeholders. @param {Element} block @returns {string[]} */
function editorLines(block) {
  /** @type {string[]} */
  const lines = [];
  /** @type {string | null} */
  let line = null;
  /** @param {Node} node */
  const read = (node) => {
    if (node instanceof Text && (line !== null || !/^\s*\n\s*$/.test(node.data))) line = (line ?? "") + node.data;
    if (!(node instanceof Element) || node.matches("[aria-hidden=true],[contenteditable=false]") || !node.checkVisibility()) return;
    if (node.localName !== "br" && getComputedStyle(node).display.startsWith("inline")) return node.childNodes.forEach(read);
    if (line !== null || node.localName === "br") lines.push(line ?? "");
    line = null;
    if (node.localName !== "br") lines.push(...editorLines(node));
  };
  block.childNodes.forEach(read);
  return line === null ? lines : [...lines, line];
}

/** Called before the page reacts to input in a field. @param {HTMLElement} element @param {string} [initial] */
function beginEdit(element, initial = enteredText(element)) {
  // Typing over a whole date goes on in its sections.
  const goesOn = editing?.consumesKeys && isDateSection(element) && containsDeep(editing.element, element);
  if (!editing || (editing.element !== element && !goesOn)) {
    endEdit();
    recordScrolling(element);
    const isSecret = takesSecret(element);
    if (isSecret) notePasswordField(element);
    const isNew = /new-password/.test(element.getAttribute("autocomplete") ?? "");
    const name = codeBoxes(element).length ? "code" : captionOf(element);
    const field = { name, isSecret, isNew, isPlain: !isMeantForSecrets(element) };
    // A click that opened something, such as a list of suggestions, stays a step.
    if (caretStep && caretStep.layoutChanges !== recorder.layoutChanges && !element.isContentEditable) caretStep = null;
    const [target, at, { layoutChanges }] = [nameElement(element), Date.now(), recorder];
    editing = { element, target, field, step: null, at, initial, value: initial, keys: "", isUnread: false, endsInCharacter: false, valueAtKey: initial, isKeyMissing: false, consumesKeys: false, layoutChanges, caret: caretIn(element), isAtCaret: needsCaret(element) };
  }
  editing.isUnread = true;
  // Masks and editors set the value themselves, with no event.
  setTimeout(readEdit);
  return editing;
}

function readEdit() {
  const edit = editing;
  if (!edit?.isUnread) return;
  edit.isUnread = false;
  const value = enteredText(edit.element);
  if (edit.endsInCharacter) edit.isKeyMissing = value === "" && !edit.element.matches(SET_BY_VALUE.map((type) => `[type=${type}]`).join() + ",[type=number]");
  if (value === edit.value && !edit.consumesKeys && !edit.isKeyMissing) return;
  edit.value = value;
  reportEdit(edit);
}

/** @param {Edit} edit */
function reportEdit(edit) {
  const { target, field } = edit;
  if (!target) return warnOfLostInput("That typing was not recorded: the field has no box that a replay could find.");
  const action = { ...entryOf(edit), target, field, isPasted: !edit.initial && edit.value === edit.pasted };
  edit.step ??= stepReplacedBy(edit, action.do);
  if (edit.step) amendStep(edit.step, action);
  else edit.step = recordStep(action, edit.at);
  const isKeyed = !edit.initial && edit.keys !== "" && edit.keys === edit.value;
  if (isKeyed !== Boolean(edit.isKeyed)) remark(edit.step.at, "keyed", { isKeyed: (edit.isKeyed = isKeyed) });
}

/** Whether to record `fill` or `type`. @param {Edit} edit */
function entryOf({ element, field, initial, value, keys, isKeyMissing, consumesKeys, layoutChanges, isAtCaret, hasUnkeyedText, pasted }) {
  if (consumesKeys || isKeyMissing) return { do: "type", values: [keys] };
  if (field.isSecret) return { do: codeBoxes(element).length ? "type" : "fill", values: [value] };
  const added = value.startsWith(initial) ? value.slice(initial.length) : "";
  // Filling rich text would undo its formatting, and typing code would set off its editor's helpers.
  if (element.isContentEditable) {
    const isAllKeys = isAtCaret ? !hasUnkeyedText && pasted === undefined : keys && isFormatted(element) && !added && isInsertion(keys, initial, value);
    if (isAllKeys) return { do: "type", values: [keys] };
    return added && isFormatted(element) ? { do: "type", values: [added] } : { do: "fill", values: [value] };
  }
  const saysItSuggests = element.matches("[role=combobox],[aria-autocomplete]:not([aria-autocomplete=none])");
  if (saysItSuggests && keys && added === keys) return { do: "type", values: [keys] };
  const suggests = saysItSuggests || recorder.layoutChanges !== layoutChanges;
  const isCompleted = element.matches("[aria-autocomplete=both],[aria-autocomplete=inline]") && added.toLowerCase().startsWith(keys.toLowerCase());
  return suggests && keys && !initial && (added === keys || isCompleted) ? { do: "type", values: [keys] } : { do: "fill", values: [value] };
}

/** @param {string} keys @param {string} before @param {string} after */
function isInsertion(keys, before, after) {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start += 1;
  return after.length === before.length + keys.length && after.includes(keys) && after.endsWith(before.slice(start));
}

/** A key's text arrives asynchronously, so check for it once more at the next input. */
function finishKey() {
  if (editing?.endsInCharacter && (editing.isKeyMissing || editing.value === editing.valueAtKey)) editing.isUnread = true;
  readEdit();
  if (editing) editing.consumesKeys ||= editing.isKeyMissing;
}

function endEdit() {
  finishKey();
  // Suggestions that appeared after the last key may change `fill` to `type`.
  if (editing?.step && entryOf(editing).do !== editing.step.do) reportEdit(editing);
  editing = null;
}

/** @param {InputEvent} event */
function onBeforeInput(event) {
  const element = editableOf(deepTarget(event));
  const isSubmitting = element instanceof HTMLInputElement && event.inputType === "insertLineBreak";
  if (!element || isSubmitting || event.inputType.startsWith("format")) return;
  if ((isDateSection(element) || isKeyAStep) && !/^insert(Text|Composition|FromPaste)/.test(event.inputType)) return;
  // Decide about a pending Enter or Tab after it has had its effect.
  if (resolvePendingKey) return void setTimeout(resolvePendingKey);
  const edit = beginEdit(element);
  edit.hasUnkeyedText ||= event.inputType === "insertText" ? !edit.keys.endsWith(event.data ?? "") : event.inputType !== "deleteContentBackward";
  // Some pages clear the field on each keydown, so it is empty only at this moment.
  edit.consumesKeys ||= edit.endsInCharacter && edit.valueAtKey !== "" && asField(element)?.value === "";
}

/** @param {Event} event */
function onInput(event) {
  const changed = toggling?.box ?? deepTarget(event);
  if (!changed || isToggleInput(changed) || toggling) return recordToggle();
  if (changed instanceof HTMLSelectElement) return recordChoice(changed);
  const element = editableOf(changed);
  // A toolbar's commands change rich text too, and the click on the toolbar is their step.
  if (!element || resolvePendingKey || (element.isContentEditable && editing?.element !== element)) return;
  // Pickers and sliders fire no `beforeinput`, so the previous value is unknown.
  beginEdit(element, "\0");
}

/** @type {{list: Element, step: RecordedStep, layoutChanges: number} | null} */
let lastChoice = null;

/** @param {HTMLSelectElement} list */
function recordChoice(list) {
  endEdit();
  const labels = [...list.options].map((option) => normalise(option.label));
  const isAlone = (/** @type {string} */ label) => label && labels.indexOf(label) === labels.lastIndexOf(label);
  const values = [...list.selectedOptions].map((option) => (isAlone(normalise(option.label)) ? normalise(option.label) : option.value));
  // Drop an intermediate choice, unless it had an effect.
  if (lastChoice?.list === list && lastChoice.step === recorder.lastStep && lastChoice.layoutChanges === recorder.layoutChanges) sendToHost("idle", { id: lastChoice.step.id });
  const target = nameElement(list);
  if (target) lastChoice = { list, layoutChanges: recorder.layoutChanges, step: recordStep({ do: "select", target, values }) };
  else return warnOfLostInput("That choice was not recorded: the list has no box that a replay could find.");
  const [{ at }, chosen] = [lastChoice.step, list.selectedIndex];
  setTimeout(() => chosen > 0 && !list.multiple && list.selectedIndex <= 0 && remark(at, "listWentBlank"));
}
