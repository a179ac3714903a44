// The functions that the host calls. Elements stay here, and the host names them by slot and index.

/** @typedef {[slot: string, index: number]} Ref */
/** @typedef {{x: number, y: number, width: number, height: number}} Area */

/** The latest matches of each of a step's targets. @type {Map<string, Element[]>} */
const slots = new Map();
/** The elements that hold our child frames, by frame id. @type {Map<string, Element>} */
const frameOwners = new Map();

/** Tells the host to look the element up again. */
class StaleElement extends Error {}

/** @param {Ref} ref */
function elementOf([slot, index]) {
  const element = slots.get(slot)?.[index];
  if (!element?.isConnected) throw new StaleElement();
  return element;
}

/** @param {string} frame */
function ownerOf(frame) {
  const owner = frameOwners.get(frame);
  if (!owner?.isConnected) throw new StaleElement();
  return owner;
}

const api = {
  /**
   * @param {string} slot @param {Link[]} chain @param {string[]} frames
   * @param {{print: Fingerprint | null, repair: boolean, hidden: boolean, inspects: "element" | "control" | null, presses: boolean}} how
   */
  find(slot, chain, frames, { print, repair, hidden, inspects, presses }) {
    if (!document.documentElement) throw new StaleElement();
    if (chain.some(probesSecret)) return { refusal: "secret" };
    const lookup = new Lookup(false, print || frames.length ? null : unchangedItem(chain));
    watchPasswordFields(lookup.roots);
    const kind = chain.at(-1)?.kind;
    const focused = kind === "focus" ? (focusedElement() ?? document.documentElement) : null;
    let found;
    try {
      if (focused) found = frames.some((frame) => frameOwners.get(frame) === focused) ? [] : [focused];
      else found = lookup.all(chain);
      // The target may have appeared since the last lookup, and then needs no repair.
      if (repair && print) found = found.some((element) => !contradicts(print, element, chain, lookup)) ? [] : repairCandidates(print, chain, lookup);
      if (hidden && !found.length) found = new Lookup(true).all(chain).filter((element) => element.matches("input[type=file]"));
    } catch (error) {
      if (error instanceof DOMException || error instanceof SyntaxError) return { refusal: "syntax" };
      throw error;
    }
    const [only] = found;
    const mismatch = print && !repair && !chain.at(-1)?.nth && only && found.length === 1 && contradicts(print, only, chain, lookup) ? describe(only) : null;
    slots.set(slot, found);
    const listed = found.length > 1 || frames.length || window !== top ? found.slice(0, 5).map((element) => describeInContext(element, lookup)) : [];
    const isInspected = inspects && found.length === 1 && !mismatch;
    if (isInspected && inspects === "control") api.useControl([slot, 0]);
    const point = isInspected && only && presses && !frames.length && window === top ? readyPoint(only) : null;
    if (point && only) arm(only, "pointerdown", false);
    return {
      point,
      element: isInspected ? /** @type {object} */ (api.inspect([slot, 0])) : null,
      count: mismatch ? 0 : found.length,
      stranger: mismatch,
      listed,
      frames: frames.map((frame) => {
        const owner = frameOwners.get(frame);
        return !owner || (focused && owner !== focused) ? null : lookup.insideFrame(owner, chain);
      }),
    };
  },

  /** @param {string} frame @param {Element} owner */
  adoptFrame: (frame, owner) => void frameOwners.set(frame, owner),
  /** @param {ShadowRoot} root */
  adoptRoot: (root) => void closedRoots.set(root.host, root),
  knowSecrets,
  root: () => document,
  windowSize: () => [innerWidth, innerHeight],
  size: () => document.getElementsByTagName("*").length,

  /** Swaps a label or a wrapper for its control. @param {Ref} ref */
  useControl: (ref) => void slots.get(ref[0])?.splice(ref[1], 1, controlOf(elementOf(ref))),
  /** @param {Ref} ref */
  element: (ref) => elementOf(ref),
  /** @param {Ref} ref @param {number} height */
  ancestor: (ref, height) => [...lineage(elementOf(ref)), document][height],

  /** @param {Ref} ref */
  inspect(ref) {
    const element = elementOf(ref);
    return {
      origin: location.origin === "null" || location.href.startsWith("about:") ? origin : location.origin,
      description: describe(element),
      isDisabled: isDisabled(element),
      whyNotEditable: whyNotEditable(element),
      isMeantForSecrets: isMeantForSecrets(element),
      isConfidential: isConfidential(element),
      holdsSecret: holdsSecret(element),
      tookSecret: secretFields.has(element),
      keysReachSecret: hasFocus(element) && holdsSecret(focusedElement() ?? element),
      isSetByValue: element instanceof HTMLInputElement && SET_BY_VALUE.includes(element.type),
      codeLength: element.matches("[maxlength='1']") && codeBoxes(element)[0] === element ? codeBoxes(element).length : null,
      isRichText: isRichText(element),
      hasEditContext: editContextOf(element) !== null,
      followsEdit: uncommitted !== null && hasFocus(uncommitted) && !hasFocus(element),
      isFileInput: element.matches("input[type=file]"),
      isSelect: element instanceof HTMLSelectElement,
      isInDropDown: element instanceof HTMLOptionElement && element.matches("select:not([multiple]) option") && (element.closest("select")?.size ?? 0) <= 1,
      isDownloadLink: closestWhere(element, (at) => at.matches("a[download][href]")) !== null,
      checked: switchState(element),
      awaitsListener: performance.now() - loadedAt < 3000 && needsListener(element) ? [...lineage(element)].length + 1 : 0,
      lostInput: lostInputOf(element),
    };
  },
  /** @param {Ref} ref @param {Link[]} chain */
  fingerprint: (ref, chain) => fingerprintOf(elementOf(ref), chain),
  /** Describes the element, if it contradicts a fingerprint. @param {Ref} ref @param {Link[]} chain @param {Fingerprint} print */
  stranger: (ref, chain, print) => (contradicts(print, elementOf(ref), chain, new Lookup()) ? describe(elementOf(ref)) : null),
  /** @param {Ref} ref @param {Link[]} chain */
  renamed: (ref, chain) => uniqueLinkFor(elementOf(ref), chain),

  /** @param {Ref} ref @param {[number, number] | null} at @param {number} attempt */
  async aim(ref, at, attempt) {
    const element = elementOf(ref);
    if (isAnimated(element) || (await isMovedByScript(element))) return { problem: "is still moving" };
    return findClickPoint(element, at, scrollPlan(attempt));
  },
  /** @param {string} frame @param {Point} point */
  aimOutside: (frame, point) => pointInParent(ownerOf(frame), point),
  /** Converts an area from a child frame's viewport to this frame's. @param {string} frame @param {Area} area */
  areaOutside(frame, area) {
    const owner = ownerOf(frame);
    const [box, style] = [owner.getBoundingClientRect(), getComputedStyle(owner)];
    return { ...area, x: area.x + box.x + owner.clientLeft + parseFloat(style.paddingLeft), y: area.y + box.y + owner.clientTop + parseFloat(style.paddingTop) };
  },
  drawn: async () => void (canListen() && (await nextFrame(), await nextFrame())),
  /** @param {Ref | null} ref @param {string} first @param {boolean} mayEditSecret */
  arm: (ref, first, mayEditSecret) => arm(ref && elementOf(ref), first, mayEditSecret),
  /** Waits for the page to settle, then returns the field's value. @param {Ref} ref */
  valueAtRest: async (ref) => (await settled(false), valueOf(elementOf(ref))),
  disarm,
  watchDocument,

  /** @param {Ref} ref @param {"all" | "end" | "keep"} caret */
  focus: (ref, caret) => focusOn(elementOf(ref), caret),
  /** @param {Ref} ref @param {"all" | "end" | "keep"} caret */
  commitEdit: (ref, caret) => commitEdit(elementOf(ref), caret),
  leaveEdit: () => void (uncommitted instanceof HTMLElement && uncommitted.blur()),
  /** @param {Ref} ref @param {string} text */
  isSpread: (ref, text) => isSpread(elementOf(ref), text),
  /** Whether typing can continue: in this field, its re-rendered copy, or the next box of a split code. @param {Ref} ref */
  async followFocus([slot, index]) {
    const element = slots.get(slot)?.[index];
    if (element && hasFocus(element) && isFullBox(element)) await settled(false);
    const focused = focusedElement();
    if (!element || !focused) return false;
    if (hasFocus(element)) return true;
    if (!(entry ? followEntry(element) : continuesIn(element, focused))) return false;
    slots.get(slot)?.splice(index, 1, focused);
    return true;
  },
  /** @param {Ref} ref @param {string} text */
  setValue(ref, text) {
    const field = asField(elementOf(ref));
    if (!field) return;
    field.focus();
    field.value = text;
    dispatchChange(field);
  },
  /** Empties a field, and the other boxes of its code. @param {Ref} ref */
  empty: (ref) => [elementOf(ref), ...codeBoxes(elementOf(ref))].forEach(emptyField),
  /** @param {Ref} ref @param {string} secret @param {boolean} isGuessable */
  beginEntry: (ref, secret, isGuessable) => beginEntry(elementOf(ref), secret, isGuessable),
  textOfEntry,
  endEntry,
  /** @param {Ref} ref @param {string} text */
  insertSecret: (ref, text) => (insertSecret(elementOf(ref), text), textOfEntry()),
  /** @param {Ref} ref @param {string[]} choices @param {OptionKey} by */
  whyNotSelectable(ref, choices, by) {
    const options = optionsFor(elementOf(ref), choices, by);
    return typeof options === "string" ? options : null;
  },
  /** @param {Ref} ref @param {string[]} choices @param {OptionKey} by */
  select(ref, choices, by) {
    const [list, options] = [elementOf(ref), optionsFor(elementOf(ref), choices, by)];
    if (typeof options === "string" || !(list instanceof HTMLSelectElement)) throw new StaleElement();
    list.focus();
    list.selectedIndex = -1;
    for (const option of options) option.selected = true;
    dispatchChoice(list, options);
  },
  selectionHeld,
  /** @param {Ref} ref */
  chooseOption(ref) {
    const [option, list] = [elementOf(ref), elementOf(ref).closest("select")];
    if (!(option instanceof HTMLOptionElement) || !list) throw new StaleElement();
    list.focus();
    option.selected = true;
    dispatchChoice(list, [option], true);
  },
  hasSecretField: () => possibleSecretFields().some(holdsSecret),
  showsAnySecret,
  /** @param {Ref} ref @param {number | null} top `null` brings the element into view. */
  async scroll(ref, top) {
    const scroller = closestWhere(elementOf(ref), (at) => at.scrollHeight > at.clientHeight && /auto|scroll/.test(getComputedStyle(at).overflowY) && !at.matches("body,html"));
    if (top === null) elementOf(ref).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    else (scroller ?? document.scrollingElement)?.scrollTo({ top, behavior: "instant" });
    await api.drawn();
  },

  /** @param {Ref} ref */
  text: (ref) => (asField(elementOf(ref)) ? valueOf(elementOf(ref)) : textOf(elementOf(ref))),
  /** @param {Ref} ref */
  value: (ref) => valueOf(elementOf(ref)),
  /** @param {Ref} ref */
  choiceValue: (ref) => choiceValueOf(elementOf(ref)),
  /** @param {Ref} ref */
  table: (ref) => tableOf(elementOf(ref)),
  /** @param {Ref} ref */
  html: (ref) => copyWithoutSecretFields(elementOf(ref)).copy.innerHTML,
  /** @param {Ref} ref */
  shownMarkup: (ref) => shownMarkup(elementOf(ref), 0),
  /** @param {Ref} ref @param {string} name */
  attribute: (ref, name) => (isHiddenAttribute(elementOf(ref), name) ? MASK : elementOf(ref).getAttribute(name)),
  /** @param {Ref} ref */
  state(ref) {
    const element = elementOf(ref);
    const control = element.closest("label")?.control ?? element;
    const isField = asField(control) !== null || isRichText(control) || control.hasAttribute("aria-readonly") || control.hasAttribute("contenteditable");
    const isReadOnly = control.matches("[readonly],[aria-readonly=true],[contenteditable=false]");
    return { enabled: !isDisabled(control), editable: isField ? !isDisabled(control) && !isReadOnly : null, focused: focusedElement() === element };
  },
  /** @param {Ref} ref @returns {Area} */
  box(ref) {
    const { x, y, width, height } = elementOf(ref).getBoundingClientRect();
    return { x, y, width, height };
  },
  /** @param {string} state */
  hasLoaded: (state) => (state === "domcontentloaded" ? document.readyState !== "loading" : document.readyState === "complete"),
  fetch: callServer,
  title: () => normalise(document.title),
  /** @param {string} slot */
  picks: (slot) => picksOf(slots.get(slot) ?? [], new Lookup()),

  /** @param {Ref} ref */
  scene: (ref) => elementContextOf(elementOf(ref)),
  shownText,
  /** @param {Ref | null} ref @param {string[]} secrets */
  decorate: (ref, secrets) => decorate(ref && elementOf(ref), secrets),
  undecorate,
  notices: () => ({ notices: noticesOnPage(), isLogin: looksLikeLogin() }),
  looksLikeLogin,
  nearMisses,

  reacted: settled,
  /** @param {number} milliseconds */
  changes: async (milliseconds) => void (canListen() && (await Promise.all([contentChanges(milliseconds, true), after(10)]))),
  sweepOn: scrollFurther,
  pageState,
  restoreStorage,
  clearStorage,
  openTab() {
    if (!open()) throw new StaleElement();
  },
  outliveOpener,
  noteLostFields,
  /** @param {Ref} ref */
  markLost: (ref) => markLost(elementOf(ref)),
  /** @param {Ref} ref @param {[string, number][] | null} saved @param {string[]} choices @param {OptionKey} by */
  restoredField: (ref, saved, choices, by) => restoredField(elementOf(ref), saved, choices, by),
};

/** The calls that begin input which gives no user activation. */
const INPUT_CALLS = new Set(["aim", "focus", "scroll"]);

let loadedAt = performance.now();
addEventListener("load", () => (loadedAt = performance.now()));

/**
 * The only entry point. Returns JSON text without lone surrogates, which the host cannot parse.
 * @param {keyof typeof api} name @param {...unknown} args
 */
async function refrain(name, ...args) {
  hasHadInput ||= INPUT_CALLS.has(name);
  try {
    const result = await /** @type {(...args: unknown[]) => unknown} */ (api[name])(...args);
    if (result instanceof Node) return result;
    // A replacer is slow, so use one only if the JSON has an escaped surrogate.
    const json = JSON.stringify(result ?? null);
    return json.includes("\\ud") ? JSON.stringify(result, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)) : json;
  } catch (error) {
    if (error instanceof StaleElement) return undefined;
    throw error;
  }
}

Object.assign(globalThis, { refrain });
