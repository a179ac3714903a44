// The functions that the host calls. Elements stay here, and the host names them by slot and index.

/** @typedef {[slot: string, index: number]} Ref */

/** The latest matches of each of a step's targets. @type {Map<string, Element[]>} */
const slots = new Map();
/** The elements that hold our child frames, by frame id. @type {Map<string, Element>} */
const frameOwners = new Map();

/** Tells the host to look the element up again. */
class Gone extends Error {}

/** @param {Ref} ref */
function held([slot, index]) {
  const element = slots.get(slot)?.[index];
  if (!element?.isConnected) throw new Gone();
  return element;
}

/** @param {string} frame */
function ownerOf(frame) {
  const owner = frameOwners.get(frame);
  if (!owner?.isConnected) throw new Gone();
  return owner;
}

const api = {
  /**
   * @param {string} slot @param {Link[]} chain @param {string[]} frames
   * @param {{print: Print | null, repair: boolean, hidden: boolean, inspects: "element" | "control" | null, presses: boolean}} how
   */
  find(slot, chain, frames, { print, repair, hidden, inspects, presses }) {
    if (!document.documentElement) throw new Gone();
    if (chain.some(probesSecret)) return { refusal: "secret" };
    const lookup = new Lookup();
    watchPasswordFields(lookup.roots);
    const kind = chain.at(-1)?.kind;
    const focused = kind === "focus" ? (focusedElement() ?? document.documentElement) : null;
    let found;
    try {
      if (focused) found = frames.some((frame) => frameOwners.get(frame) === focused) ? [] : [focused];
      else found = lookup.all(chain);
      // The target may have appeared since it was last sought, and then it needs no repair.
      if (repair && print) found = found.some((element) => !contradicts(print, element, chain, lookup)) ? [] : successorsOf(print, chain, lookup);
      if (hidden && !found.length) found = new Lookup(true).all(chain).filter((element) => element.matches("input[type=file]"));
    } catch (error) {
      if (error instanceof DOMException) return { refusal: "syntax" };
      throw error;
    }
    const [only] = found;
    const stranger = print && !repair && !chain.at(-1)?.nth && only && found.length === 1 && contradicts(print, only, chain, lookup) ? describe(only) : null;
    slots.set(slot, found);
    const listed = found.length > 1 || frames.length || window !== top ? found.slice(0, 5).map((element) => describeInPlace(element, lookup)) : [];
    const isInspected = inspects && found.length === 1 && !stranger;
    if (isInspected && inspects === "control") api.useControl([slot, 0]);
    const point = isInspected && only && presses && !frames.length && window === top ? readyPoint(only) : null;
    if (point && only) arm(only, "pointerdown", false);
    return {
      point,
      element: isInspected ? /** @type {object} */ (api.inspect([slot, 0])) : null,
      count: stranger ? 0 : found.length,
      stranger,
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
  size: () => document.getElementsByTagName("*").length,

  /** Swaps a label or a wrapper for its control. @param {Ref} ref */
  useControl: (ref) => void slots.get(ref[0])?.splice(ref[1], 1, controlOf(held(ref))),
  /** @param {Ref} ref */
  element: (ref) => held(ref),
  /** @param {Ref} ref @param {number} height */
  ancestor: (ref, height) => [...lineage(held(ref)), document][height],

  /** @param {Ref} ref */
  inspect(ref) {
    const element = held(ref);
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
  fingerprint: (ref, chain) => fingerprintOf(held(ref), chain),
  /** Describes the element, if it contradicts a fingerprint. @param {Ref} ref @param {Link[]} chain @param {Print} print */
  stranger: (ref, chain, print) => (contradicts(print, held(ref), chain, new Lookup()) ? describe(held(ref)) : null),
  /** @param {Ref} ref @param {Link[]} chain */
  renamed: (ref, chain) => renamed(held(ref), chain),

  /** @param {Ref} ref @param {[number, number] | null} at @param {number} attempt */
  async aim(ref, at, attempt) {
    const element = held(ref);
    if (isAnimated(element) || (await isDrifting(element))) return { problem: "is still moving" };
    return clearPoint(element, at, scrollPlan(attempt));
  },
  /** @param {string} frame @param {Point} point */
  aimOutside: (frame, point) => pointOutside(ownerOf(frame), point),
  drawn: async () => void (canListen() && (await nextFrame(), await nextFrame())),
  /** @param {Ref | null} ref @param {string} first @param {boolean} mayEditSecret */
  arm: (ref, first, mayEditSecret) => arm(ref && held(ref), first, mayEditSecret),
  /** Waits like `reacted`, and then gives the field's value. @param {Ref} ref */
  valueAtRest: async (ref) => (await reacted(false), valueOf(held(ref))),
  disarm,
  watchDocument,

  /** @param {Ref} ref @param {"all" | "end" | "keep"} caret */
  focus: (ref, caret) => focusOn(held(ref), caret),
  /** @param {Ref} ref @param {"all" | "end" | "keep"} caret */
  commitEdit: (ref, caret) => commitEdit(held(ref), caret),
  leaveEdit: () => void (uncommitted instanceof HTMLElement && uncommitted.blur()),
  /** @param {Ref} ref @param {string} text */
  isSpread: (ref, text) => isSpread(held(ref), text),
  /** Whether typing can go on: in this field, in its redrawn self, or in the next box of a split code. @param {Ref} ref */
  async followFocus([slot, index]) {
    const element = slots.get(slot)?.[index];
    if (element && hasFocus(element) && isFullBox(element)) await reacted(false);
    const focused = focusedElement();
    if (!element || !focused) return false;
    if (hasFocus(element)) return true;
    if (!(entry ? followEntry(element) : continuesIn(element, focused))) return false;
    slots.get(slot)?.splice(index, 1, focused);
    return true;
  },
  /** @param {Ref} ref @param {string} text */
  setValue(ref, text) {
    const field = asField(held(ref));
    if (!field) return;
    field.focus();
    field.value = text;
    announceChange(field);
  },
  /** Empties a field, and the other boxes of its code. @param {Ref} ref */
  empty: (ref) => [held(ref), ...codeBoxes(held(ref))].forEach(emptyField),
  /** @param {Ref} ref @param {string} secret @param {boolean} isGuessable */
  beginEntry: (ref, secret, isGuessable) => beginEntry(held(ref), secret, isGuessable),
  textOfEntry,
  endEntry,
  /** @param {Ref} ref @param {string} text */
  insertSecret: (ref, text) => (insertSecret(held(ref), text), textOfEntry()),
  /** @param {Ref} ref @param {string[]} choices @param {OptionKey} by */
  whyNotSelectable(ref, choices, by) {
    const options = optionsFor(held(ref), choices, by);
    return typeof options === "string" ? options : null;
  },
  /** @param {Ref} ref @param {string[]} choices @param {OptionKey} by */
  select(ref, choices, by) {
    const [list, options] = [held(ref), optionsFor(held(ref), choices, by)];
    if (typeof options === "string" || !(list instanceof HTMLSelectElement)) throw new Gone();
    list.focus();
    list.selectedIndex = -1;
    for (const option of options) option.selected = true;
    announceChoice(list, options);
  },
  selectionHeld,
  /** @param {Ref} ref */
  chooseOption(ref) {
    const [option, list] = [held(ref), held(ref).closest("select")];
    if (!(option instanceof HTMLOptionElement) || !list) throw new Gone();
    list.focus();
    option.selected = true;
    announceChoice(list, [option], true);
  },
  hasSecretField: () => possibleSecretFields().some(holdsSecret),
  /** @param {Ref} ref @param {number} top */
  async scroll(ref, top) {
    const scroller = closestWhere(held(ref), (at) => at.scrollHeight > at.clientHeight && /auto|scroll/.test(getComputedStyle(at).overflowY) && !at.matches("body,html"));
    (scroller ?? document.scrollingElement)?.scrollTo({ top, behavior: "instant" });
    await api.drawn();
  },

  /** @param {Ref} ref */
  text: (ref) => (asField(held(ref)) ? valueOf(held(ref)) : textOf(held(ref))),
  /** @param {Ref} ref */
  value: (ref) => valueOf(held(ref)),
  /** @param {Ref} ref */
  choiceValue: (ref) => choiceValueOf(held(ref)),
  /** @param {Ref} ref */
  table: (ref) => tableOf(held(ref)),
  /** @param {Ref} ref */
  html: (ref) => copyWithoutSecretFields(held(ref)).copy.innerHTML,
  /** @param {Ref} ref */
  shownMarkup: (ref) => shownMarkup(held(ref), 0),
  /** @param {Ref} ref @param {string} name */
  attribute: (ref, name) => (isHiddenAttribute(held(ref), name) ? MASK : held(ref).getAttribute(name)),
  fetch: callServer,
  title: () => normalise(document.title),
  /** @param {string} slot */
  picks: (slot) => picksOf(slots.get(slot) ?? [], new Lookup()),

  /** @param {Ref} ref */
  scene: (ref) => sceneOf(held(ref)),
  shownText,
  /** @param {Ref | null} ref @param {string[]} secrets */
  decorate: (ref, secrets) => decorate(ref && held(ref), secrets),
  undecorate,
  notices: () => ({ notices: noticesOnPage(), isLogin: looksLikeLogin() }),
  nearMisses,

  reacted,
  /** @param {number} milliseconds */
  changes: async (milliseconds) => void (canListen() && (await Promise.all([contentChanges(milliseconds, true), after(10)]))),
  sweepOn,
  pageState,
  restoreStorage,
  noteLostFields,
  /** @param {Ref} ref */
  markLost: (ref) => markLost(held(ref)),
  /** @param {Ref} ref @param {[string, number][] | null} saved @param {string[]} choices @param {OptionKey} by */
  restoredField: (ref, saved, choices, by) => restoredField(held(ref), saved, choices, by),
};

let loadedAt = performance.now();
addEventListener("load", () => (loadedAt = performance.now()));

/**
 * The one entry point. It answers in JSON text, whose lone surrogates would not parse in the host.
 * @param {keyof typeof api} name @param {...unknown} args
 */
async function refrain(name, ...args) {
  try {
    const result = await /** @type {(...args: unknown[]) => unknown} */ (api[name])(...args);
    if (result instanceof Node) return result;
    // A replacer is slow, and only a lone surrogate is written as an escape that starts so.
    const json = JSON.stringify(result ?? null);
    return json.includes("\\ud") ? JSON.stringify(result, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)) : json;
  } catch (error) {
    if (error instanceof Gone) return undefined;
    throw error;
  }
}

Object.assign(globalThis, { refrain });
