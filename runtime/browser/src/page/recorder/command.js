// Recording in a session, where each command reports its own step.

Object.assign(api, {
  /** @param {boolean} isMuted */
  muteRecorder(isMuted) {
    if (isMuted) {
      endEdit();
      endPressWatch();
      findConfirmations();
      [pressing, scrolling, caretStep] = [null, null, null];
    }
    recorder.isMuted = isMuted;
    if (!isMuted) scheduleScan();
  },

  /** @param {{verb: string, values: string[], secret: string | null, given: Link[] | null, on: Ref | null, to: Ref | null}} command */
  recordCommand({ verb, values, secret, given, on, to }) {
    recorder.isMuted = true;
    const element = on && elementOf(on);
    if (element && /^(read|value|table)$/.test(verb)) {
      // What is read differs from run to run, so it cannot be what finds the element.
      const read = recordStep({ do: verb, target: nameElement(element, { ignoresText: true }), field: { name: captionOf(element) } });
      remark(read.at, "named", { name: values[0] ?? "" });
      return read.id;
    }
    /** @type {StepAction} */
    const action = { do: verb, values, target: element && nameElement(element) };
    if (element && given && action.target && isUsableTarget(given, element, action.target)) action.target.chains.unshift(given);
    const end = to && nameDestination(elementOf(to));
    if (end) action.to = end;
    if (element && (verb === "fill" || verb === "type")) {
      const isNew = /new-password/.test(element.getAttribute("autocomplete") ?? "");
      action.field = { name: secret ?? captionOf(element), isSecret: secret !== null || takesSecret(element), isNew, isPlain: !isMeantForSecrets(element) };
    }
    const step = recordStep(action);
    if (element && /^(click|check|uncheck)$/.test(verb)) watchPress(element, step.at);
    return step.id;
  },
});

/**
 * Whether a command's own target is fit for the flow: it uses visible text, matches only this
 * element, and names a row if the recorder would.
 * @param {Link[]} chain @param {Element} element @param {RecordedTarget} named
 */
function isUsableTarget(chain, element, { chains: [best = []] }) {
  const isWorded = (/** @type {Link} */ link) => !["css", "xpath", "ref", "name"].includes(link.kind) && !link.nth && !link.partial && !link.pick && !link.comparison && !link.filters?.length;
  const namesRow = (/** @type {Link[]} */ links) => links.some((link) => (ROW_ROLES.has(link.kind) && link.text) || link.kind === "xpath");
  // The same words with their role are safer.
  if (chain.at(-1)?.kind === "text" && best.at(-1)?.kind !== "text") return false;
  if (!chain.every(isWorded) || !chain.some((link) => link.text) || (namesRow(best) && !namesRow(chain)) || isCounter(element)) return false;
  const [found, twin] = new Lookup().all(chain);
  return found === element && !twin;
}
