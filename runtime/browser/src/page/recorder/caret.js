// Decides where typing depends on the caret, so that a replay must repeat the keys and not set the value.

/** A click that only placed the caret. Typing in that field replaces the step. @type {{element: Element, step: RecordedStep, layoutChanges: number, hadFocus: boolean} | null} */
let caretStep = null;
/** The elements around the date sections that keys have gone to. @type {WeakSet<Element>} */
const aroundSections = new WeakSet();

/** @param {Element} element @param {RecordedStep} step */
function noteCaretStep(element, step) {
  caretStep = { element, step, layoutChanges: recorder.layoutChanges, hadFocus: hasFocus(element) };
}

/**
 * A part of a date or a time. It takes digits one by one, and draws its own text. While all parts
 * are selected, an element around them takes their place.
 * @param {HTMLElement} element
 */
function isDateSection(element) {
  return element.isContentEditable && (roleOf(element) === "spinbutton" || aroundSections.has(element));
}

/** @param {HTMLElement} section */
function noteDateSection(section) {
  for (const outer of lineage(section)) aroundSections.add(outer);
}

/** Rich text other than code, whose markup is only highlighting. @param {HTMLElement} element */
function isProse(element) {
  return element.isContentEditable && !isDateSection(element) && !element.matches(".cm-content");
}

/** @param {HTMLElement} element */
function isFormatted(element) {
  return isProse(element) && element.querySelector("b,i,u,s,strong,em,sub,sup,a,li,h1,h2,h3,h4,h5,h6,blockquote,table,img") !== null;
}

/** What is selected in rich text: all of it, nothing at its end, or a place inside it. @param {HTMLElement} element */
function caretIn(element) {
  const selection = /** @type {Partial<Document>} */ (element.getRootNode()).getSelection?.();
  if (!element.isContentEditable || !selection?.rangeCount) return "end";
  const [chosen, before, behind] = [selection.getRangeAt(0), rangeOf(element), rangeOf(element)];
  before.setEnd(chosen.startContainer, chosen.startOffset);
  behind.setStart(chosen.endContainer, chosen.endOffset);
  const hasText = (/** @type {Range} */ range) => /[^\s\u200b]/.test(String(range));
  if (hasText(behind)) return "inside";
  return chosen.collapsed ? "end" : hasText(before) ? "inside" : "all";
}

/** Whether a `fill` would lose formatting that the next key keeps. @param {HTMLElement | null} element */
function needsCaret(element) {
  if (element && editing?.element === element) return editing.isAtCaret;
  return element !== null && isFormatted(element) && caretIn(element) !== "all";
}

/** In a text, the point of a click decides where later keys and a toolbar's buttons act. @param {Press} press */
function keepCaretPoint({ element, step, start, box }) {
  if (!step.target || element !== editableOf(element) || !(element instanceof HTMLElement)) return;
  if (isProse(element) && enteredText(element).trim()) amendStep(step, { target: { ...step.target, at: offsetIn(start, box) } });
}

/** Once everything is selected, it no longer matters where the click was. @param {HTMLElement} element */
function forgetCaretPoint(element) {
  const step = caretStep?.element === element ? caretStep.step : null;
  if (step?.do !== "click" || !step.target?.at) return;
  delete step.target.at;
  amendStep(step, {});
}

/** The step that an edit makes needless. `type` goes to the end of a text, unless that has the focus. @param {Edit} edit @param {string} verb */
function stepReplacedBy({ element, caret }, verb) {
  if (caretStep?.element !== element || caretStep.step !== recorder.lastStep || !caretStep.step.target) return null;
  const isNeeded = verb === "type" && element.isContentEditable && (caretStep.hadFocus || (isProse(element) && caret !== "end"));
  return isNeeded ? null : caretStep.step;
}
