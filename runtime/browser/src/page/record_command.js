// The recorder's part in a live session, where a command tells its own step.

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
    if (!isMuted) surveySoon();
  },

  /** @param {{verb: string, values: string[], secret: string | null, given: Link[] | null, on: Ref | null, to: Ref | null}} command */
  recordCommand({ verb, values, secret, given, on, to }) {
    recorder.isMuted = true;
    const element = on && held(on);
    /** @type {Deed} */
    const deed = { do: verb, values, target: element && nameElement(element) };
    if (element && given && deed.target && isSound(given, element, deed.target)) deed.target.chains.unshift(given);
    const end = to && nameDestination(held(to));
    if (end) deed.to = end;
    if (element && (verb === "fill" || verb === "type")) {
      const isNew = /new-password/.test(element.getAttribute("autocomplete") ?? "");
      deed.field = { name: secret ?? captionOf(element), isSecret: secret !== null || takesSecret(element), isNew, isPlain: !isMeantForSecrets(element) };
    }
    const step = recordStep(deed);
    if (element && /^(click|check|uncheck)$/.test(verb)) watchPress(element, step.at);
    return step.id;
  },
});

/**
 * Whether a command's own target may stand in the flow: it is words that a person reads, finds the element
 * alone, and names a row if the recorder would.
 * @param {Link[]} chain @param {Element} element @param {Named} named
 */
function isSound(chain, element, { chains: [best = []] }) {
  const isWorded = (/** @type {Link} */ link) => !["css", "xpath", "ref", "name"].includes(link.kind) && !link.nth && !link.partial && !link.pick;
  const namesRow = (/** @type {Link[]} */ links) => links.some((link) => (ROW_ROLES.has(link.kind) && link.text) || link.kind === "xpath");
  // The same words with their role are safer.
  if (chain.at(-1)?.kind === "text" && best.at(-1)?.kind !== "text") return false;
  if (!chain.every(isWorded) || !chain.some((link) => link.text) || (namesRow(best) && !namesRow(chain)) || isCounter(element)) return false;
  const [found, twin] = new Lookup().all(chain);
  return found === element && !twin;
}
