// Decides whether a key is typing, a step of its own, or meant for the browser.

const SILENT_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|OS|Super|\w+Lock|Dead|Process|Unidentified|Compose|Audio\w+|Media\w+|Browser\w+|PrintScreen)$/;
/** The browser acts on these, unless the page takes them. */
const BROWSER_CHORDS = /^((Control|Meta)\+(Shift\+)?([dfghjlnoprtw\d=+[\]-]|Tab|PageUp|PageDown)|(Control|Meta)\+Shift\+[ci]|Alt\+(ArrowLeft|ArrowRight|Home|d)|(Control\+|Shift\+)?F([356]|1[12]))$/;
const EDITING_CHORDS = /^((Control|Meta|Alt)\+)?(Shift\+)?(Backspace|Delete|Insert|Home|End|ArrowLeft|ArrowRight)$|^(Control|Meta)\+(Shift\+)?[acvxyz]$/;
const PASTING_CHORDS = /^((Control|Meta)\+(Shift\+)?v|Shift\+Insert)$/;
const VERTICAL_CHORDS = /(ArrowUp|ArrowDown|PageUp|PageDown)$/;
const SCROLLING_CHORDS = /^(Arrow\w+|Page\w+|Home|End|(Shift\+)?Space)$/;

/** Decides about a pending Enter or Tab in multi-line text: it was typing if the text grew. @type {(() => void) | null} */
let resolvePendingKey = null;
let hasWarnedOfStrayKeys = false;
/** The key that is down is a step of its own, so what it does to a text is no edit. */
let isKeyAStep = false;
let latestKeyAt = 0;

/** @param {KeyboardEvent} event */
function isCharacter(event) {
  const isOption = event.altKey && /Mac/.test(navigator.platform);
  return [...event.key].length === 1 && (event.getModifierState("AltGraph") || !(event.ctrlKey || event.metaKey || (event.altKey && !isOption)));
}

/** @param {KeyboardEvent} event */
function chordOf(event) {
  if (isCharacter(event) && event.key !== " ") return event.key;
  const key = event.key === " " ? "Space" : event.key.length === 1 ? event.key.toLowerCase() : event.key;
  return [event.ctrlKey && "Control", event.metaKey && "Meta", event.altKey && "Alt", event.shiftKey && "Shift", key].filter(Boolean).join("+");
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  resolvePendingKey?.();
  finishKey();
  [isKeyAStep, latestKeyAt] = [false, Date.now()];
  if (event.isComposing || SILENT_KEYS.test(event.key)) return;
  noteInput();
  const [chord, focused] = [chordOf(event), focusedElement()];
  const editable = editableOf(focused);
  if (editable && isDateSection(editable)) noteDateSection(editable);
  if (BROWSER_CHORDS.test(chord)) return recordIfTaken(event, chord, focused);
  if (editable && isTyping(event, chord, editable)) {
    const edit = beginEdit(editable);
    edit.endsInCharacter = isCharacter(event);
    edit.consumesKeys ||= isDateSection(editable);
    edit.valueAtKey = enteredText(edit.element);
    edit.keys = edit.endsInCharacter ? edit.keys + event.key : chord === "Backspace" ? [...edit.keys].slice(0, -1).join("") : edit.keys;
    return;
  }
  // These keys work a native control, whose change is then the step.
  if (focused instanceof HTMLSelectElement && !/^(Control|Meta)\+/.test(chord)) return;
  if (focused && isToggleInput(focused) && chord === "Space") return;
  if (focused && isToggleInput(focused) && chord.startsWith("Arrow")) return recordUnlessToggled(chord, focused);
  // A password is often typed before its field has the focus.
  if (isCharacter(event) && chord !== "Space" && selectAll("input").some((field) => takesSecret(field) && isVisible(field))) {
    if (!hasWarnedOfStrayKeys) warnUser("Characters typed outside a field are not recorded on a page that asks for a secret.");
    hasWarnedOfStrayKeys = true;
    return;
  }
  recordKey(event, chord, focused, editable);
}

/** @param {KeyboardEvent} event @param {string} chord @param {HTMLElement} field */
function isTyping(event, chord, field) {
  if (takesSecret(field)) return !/^(Enter|Tab|Escape)$/.test(chord);
  if (isDateSection(field)) return isCharacter(event);
  const isCorrection = chord === "Backspace" && editing?.element === field && [...editing.keys].length > 1;
  if (needsCaret(field)) return isCharacter(event) || isCorrection || PASTING_CHORDS.test(chord);
  // In an empty field, Backspace may remove a tag.
  if (chord === "Backspace" && enteredText(field) === "" && !editing?.consumesKeys && !field.matches("[type=number]") && !SET_BY_VALUE.includes(asField(field)?.type ?? "")) return false;
  if (field instanceof HTMLInputElement && [...SET_BY_VALUE, "number"].includes(field.type) && VERTICAL_CHORDS.test(chord)) return true;
  if (field instanceof HTMLInputElement && SET_BY_VALUE.includes(field.type) && chord.endsWith("Tab")) return true;
  // In rich text, a selection may be for a toolbar's button.
  if (field.isContentEditable && /^(Control|Meta)\+a$/.test(chord)) return false;
  const hasLines = !(field instanceof HTMLInputElement) && !field.matches("[aria-expanded=true],[aria-activedescendant]");
  return isCharacter(event) || EDITING_CHORDS.test(chord) || (hasLines && VERTICAL_CHORDS.test(chord));
}

/** @param {Element | null} focused */
function nameFocused(focused) {
  if (!focused || focused.matches("body,html")) return null;
  const known = editing?.element === focused ? editing.target : null;
  // Typing may have changed what the field is called.
  if (known?.chains[0] && new Lookup().all(known.chains[0]).includes(focused)) return known;
  return nameElement(focused, { isExact: true, ignoresText: !nameableRole(focused) && textOf(focused).length > MAX_NAME_LENGTH });
}

/** @param {KeyboardEvent} event @param {string} chord @param {Element | null} focused */
function recordIfTaken(event, chord, focused) {
  const [target, at] = [nameFocused(focused), Date.now()];
  setTimeout(() => {
    if (event.defaultPrevented) {
      endEdit();
      recordStep({ do: "press", target, values: [chord] }, at);
    } else if (/\+[=+-]$/.test(chord)) warnUser("Zoom is not recorded: a replay sees the page at its normal size.");
  });
}

/** A page may act on the key itself, and then the control reports no change. @param {string} chord @param {Element} box */
function recordUnlessToggled(chord, box) {
  const [target, at, before] = [nameFocused(box), Date.now(), recorder.lastStep];
  setTimeout(() => recorder.lastStep === before && recordStep({ do: "press", target, values: [chord] }, at));
}

/** @param {KeyboardEvent} event @param {string} chord @param {Element | null} focused @param {HTMLElement | null} editable */
function recordKey(event, chord, focused, editable) {
  // In a date segment, these keys change or select the value and enter no text.
  if (editable && isDateSection(editable)) return (endEdit(), void recordStep({ do: "press", target: nameFocused(focused), values: [chord] }));
  const [target, edit, before] = [nameFocused(codeBoxes(focused ?? document.documentElement).length ? null : focused), editing, recorder.lastStep];
  const [text, isAtCaret] = [editable && enteredText(editable), needsCaret(editable)];
  endEdit();
  if (SCROLLING_CHORDS.test(chord) && !editable) noteScrollingKey(event, focused);
  else recordScrolling(focused);
  const activates = focused?.matches(chord === "Enter" ? "a[href],button,summary,input:is([type=submit],[type=button],[type=file])" : "button,summary,input:is([type=submit],[type=button],[type=file])");
  if (target && focused && activates && /^(Enter|Space)$/.test(chord)) {
    const click = recordStep({ do: "click", target });
    // If the page prevents the default, the key causes no click.
    setTimeout(() => event.defaultPrevented && amendStep(click, { do: "press", values: [chord] }));
    return watchPress(focused, click.at);
  }

  // The element that has the focus after a Tab is named by the step that uses it.
  const isTab = /^(Shift\+)?Tab$/.test(chord);
  const { layoutChanges } = recorder;
  const step = recordStep({ do: "press", target, values: [/^Meta\+a$/.test(chord) ? "ControlOrMeta+a" : chord] });
  const isIdle = () => !event.defaultPrevented && recorder.layoutChanges === layoutChanges;
  // A Tab may close a popup, which takes a while to go, and places the caret in formatted text.
  const mayClosePopup = isTab && hasPopupBeside(focused);
  if (isTab) retractIfIdle(step, () => isIdle() && !mayClosePopup && !needsCaret(editableOf(focusedElement())));
  else if (chord === "Backspace" && editable && !isAtCaret) retractIfIdle(step, isIdle);
  else if (scrolling) {
    const { scroller } = scrolling;
    const from = scroller.scrollTop;
    retractIfIdle(step, () => !event.defaultPrevented && scroller.scrollTop !== from);
  }
  if (!editable || editable instanceof HTMLInputElement) return;
  if (chord.endsWith("+a")) return (forgetCaretPoint(editable), noteCaretStep(editable, step));
  isKeyAStep = isAtCaret && !(chord === "Enter" && edit?.element === editable);
  if (isKeyAStep) return;
  if (!isTab && !chord.endsWith("Enter")) return;
  const resolve = () => {
    if (resolvePendingKey !== resolve) return;
    resolvePendingKey = null;
    const grown = enteredText(editable);
    const spaces = (/** @type {string} */ words) => words.replace(/\S/g, "").length;
    if (!hasFocus(editable) || spaces(grown) <= spaces(text ?? "")) return;
    retractStep(step, before);
    editing = edit?.element === editable ? edit : null;
    const resumed = Object.assign(beginEdit(editable, text ?? ""), { endsInCharacter: false, isAtCaret });
    if (isAtCaret) resumed.keys += "\n";
    readEdit();
  };
  resolvePendingKey = resolve;
  // Otherwise the key's text has yet to arrive.
  setTimeout(() => event.defaultPrevented && resolve());
}

/** Some input masks update the value on keyup. */
function onKeyUp() {
  isKeyAStep = false;
  resolvePendingKey?.();
  if (!editing || !hasFocus(editing.element)) return;
  editing.isUnread = true;
  setTimeout(readEdit);
}
