// The recorder's messages to the host. A step is sent as soon as it begins, since the page may
// unload, and is amended or retracted later.

/**
 * @typedef {{key: number, chains: Link[][], print: Fingerprint, at?: [number, number]}} RecordedTarget
 * @typedef {{name: string, isSecret?: boolean, isNew?: boolean, isPlain?: boolean}} FieldInfo
 * @typedef {{do: string, target?: RecordedTarget | null, to?: RecordedTarget, values?: string[], field?: FieldInfo, isPasted?: boolean}} StepAction
 * @typedef {StepAction & {id: number, at: number}} RecordedStep
 */

const recorder = {
  /** @type {"record" | "pause" | "check" | "read" | "table" | "pick"} */
  mode: "record",
  /** A session command is running, or the recording has ended. */
  isMuted: false,
  hasPanel: true,
  serial: 0,
  /** @type {RecordedStep | null} */
  lastStep: null,
  /** Counts every change to the page. */
  changes: 0,
  /** Counts the changes that add, remove, show or hide something. */
  layoutChanges: 0,
  /** Checks whether the latest step had no effect. @type {(() => void) | null} */
  checkIdle: null,
  beforeStep() {},
};

/** @param {string} type @param {object} [details] */
function sendToHost(type, details) {
  const json = JSON.stringify({ type, ...details }, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  /** @type {{refrainReport?: (json: string) => void}} */ (globalThis).refrainReport?.(json);
}

/** @param {string} text */
function warnUser(text) {
  sendToHost("notice", { text });
}

/** Reports input that is missing from the flow, which then refuses to run. @param {string} text */
function warnOfLostInput(text) {
  sendToHost("lostInput", { text });
}

/** @param {StepAction} action @returns {RecordedStep} */
function recordStep(action, at = Date.now()) {
  recorder.checkIdle?.();
  recorder.beforeStep();
  recorder.lastStep = { ...action, id: (recorder.serial += 1), at };
  sendToHost("step", recorder.lastStep);
  return recorder.lastStep;
}

/** @param {RecordedStep} step @param {Partial<StepAction>} changes */
function amendStep(step, changes) {
  sendToHost("step", Object.assign(step, changes));
}

/** @param {RecordedStep} step @param {RecordedStep | null} [before] The step that is then the latest. */
function retractStep(step, before = null) {
  if (recorder.lastStep === step) recorder.lastStep = before;
  sendToHost("retract", { id: step.id });
}

/** Lets the host drop a step that changed nothing here, if it made no request either. @param {RecordedStep} step @param {() => boolean} isIdle */
function retractIfIdle(step, isIdle) {
  recorder.checkIdle = onceWithin(400, () => isIdle() && sendToHost("idle", { id: step.id }));
}

/** Runs a check after a delay, or sooner if the function that it returns is called. @param {number} milliseconds @param {() => unknown} check */
function onceWithin(milliseconds, check) {
  let isDue = true;
  const run = () => {
    if (!isDue) return;
    isDue = false;
    check();
  };
  setTimeout(run, milliseconds);
  return run;
}

/** The element that an event is really for, inside closed shadow roots too. @param {Event} event */
function deepTarget(event) {
  const [seen] = event.composedPath();
  if (!(seen instanceof Element)) return null;
  if (!closedRoots.has(seen)) return seen;
  return event instanceof MouseEvent && (event.type !== "click" || event.detail > 0) ? elementAt(event.clientX, event.clientY) : focusedElement();
}

/** A name for a field or a value. @param {Element} element */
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
