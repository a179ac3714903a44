// The recorder's part in a live session, where a command tells its own step.

Object.assign(api, {
  /** @param {boolean} isMuted */
  muteRecorder(isMuted) {
    if (isMuted) {
      endEdit();
      [pressing, scrolling, caretStep] = [null, null, null];
    }
    recorder.isMuted = isMuted;
    if (!isMuted) surveySoon();
  },

  /** @param {{verb: string, values: string[], secret: string | null, on: Ref | null, to: Ref | null}} command */
  recordCommand({ verb, values, secret, on, to }) {
    recorder.isMuted = true;
    const element = on && held(on);
    /** @type {Deed} */
    const deed = { do: verb, values, target: element && nameElement(element) };
    const end = to && nameDestination(held(to));
    if (end) deed.to = end;
    if (element && (verb === "fill" || verb === "type")) {
      const isNew = /new-password/.test(element.getAttribute("autocomplete") ?? "");
      deed.field = { name: secret ?? captionOf(element), isSecret: secret !== null || takesSecret(element), isNew, isPlain: !isMeantForSecrets(element) };
    }
    return recordStep(deed).id;
  },
});
