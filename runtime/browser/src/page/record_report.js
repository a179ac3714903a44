// What the recorder tells the host. A step is told as soon as it begins, since its page may not
// outlive it, and is amended or taken back once more is known.

/**
 * @typedef {{key: number, chains: Link[][], print: Print, at?: [number, number]}} Named
 * @typedef {{name: string, isSecret?: boolean, isNew?: boolean, isPlain?: boolean}} FieldNote
 * @typedef {{do: string, target?: Named | null, to?: Named, values?: string[], field?: FieldNote, isPasted?: boolean}} Deed
 * @typedef {Deed & {id: number, at: number}} Told
 */

const recorder = {
  /** @type {"record" | "pause" | "check" | "read" | "table"} */
  mode: "record",
  /** A command is at work, or the recording has ended. */
  isMuted: false,
  hasPanel: true,
  serial: 0,
  /** @type {Told | null} */
  lastStep: null,
  /** Counts every change to the page. */
  changes: 0,
  /** Counts the changes that add, remove, show or hide something. */
  reshapes: 0,
  /** Judges the latest step that may have done nothing. @type {(() => void) | null} */
  judgeIdle: null,
  beforeStep() {},
};

/** @param {string} type @param {object} [details] */
function tellHost(type, details) {
  const json = JSON.stringify({ type, ...details }, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  /** @type {{refrainReport?: (json: string) => void}} */ (globalThis).refrainReport?.(json);
}

/** Says what cannot be recorded. @param {string} text */
function warnPerson(text) {
  tellHost("notice", { text });
}

/** Says that something the person entered is missing from the flow, which then refuses to run. @param {string} text */
function warnOfLostInput(text) {
  if (recorder.mode === "pause" || lostInput.has(text)) return;
  lostInput.add(text);
  remark(Date.now(), "lostInput", { text });
  warnPerson(text);
}

/** @type {Set<string>} */
const lostInput = new Set();

/** @param {Deed} deed @returns {Told} */
function recordStep(deed, at = Date.now()) {
  recorder.judgeIdle?.();
  recorder.beforeStep();
  recorder.lastStep = { ...deed, id: (recorder.serial += 1), at };
  tellHost("step", recorder.lastStep);
  return recorder.lastStep;
}

/** @param {Told} step @param {Partial<Deed>} changes */
function amendStep(step, changes) {
  tellHost("step", Object.assign(step, changes));
}

/** @param {Told} step @param {Told | null} [before] The step that is then the latest. */
function retractStep(step, before = null) {
  if (recorder.lastStep === step) recorder.lastStep = before;
  tellHost("retract", { id: step.id });
}

/** Lets the host drop a step that changed nothing here, if it made no request either. @param {Told} step @param {() => boolean} isIdle */
function retractIfIdle(step, isIdle) {
  const judge = () => {
    if (recorder.judgeIdle !== judge) return;
    recorder.judgeIdle = null;
    if (isIdle()) tellHost("idle", { id: step.id });
  };
  recorder.judgeIdle = judge;
  setTimeout(judge, 400);
}

/** The element that an event is really for, inside closed shadow roots too. @param {Event} event */
function deepTarget(event) {
  const [seen] = event.composedPath();
  if (!(seen instanceof Element)) return null;
  if (!closedRoots.has(seen)) return seen;
  return event instanceof MouseEvent && (event.type !== "click" || event.detail > 0) ? elementAt(event.clientX, event.clientY) : focusedElement();
}

/** What a field or a value would be called. @param {Element} element */
function captionOf(element) {
  const attribute = (/** @type {string} */ name) => element.getAttribute(name) ?? "";
  const before = element.previousElementSibling ?? element.parentElement?.previousElementSibling;
  const words = [
    ...labelTexts(element),
    element.matches("[type=search],[role=searchbox],[name=q]") ? "search" : "",
    ...["placeholder", "name", "id", ...TEST_IDS].map(attribute).filter((word) => !isGenerated(word)),
    element.localName === "table" ? nameOf(element) : "",
    before?.matches("label,dt,th,h1,h2,h3,h4") ? textOf(before) : "",
  ];
  // A sentence makes a poor name, where the field has a shorter one.
  return words.find((word) => word && word.split(" ").length <= 4) ?? words.find(Boolean) ?? "";
}
