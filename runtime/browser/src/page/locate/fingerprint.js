// Fingerprints an element, and decides whether another one is equivalent.

/** @typedef {{tag?: string, role?: string, words?: string, id?: string, name?: string, type?: string, testid?: string, href?: string, near?: string, place?: string}} Fingerprint */

/** In `near`: no nearby text tells it from its twins. In `place`: it has no heading. */
const NOTHING_NEAR = "*";

/** A control that gains one of these words no longer does what it did. */
const QUALIFIER_WORDS = /^(no|not|never|don['’]?t|without|un\w+|cancel|stop|remove|delete|disable|all|every\w*|and|&|\+|then|.*\d.*)$/;

/** Gaining or losing one of these reverses the meaning. One word of each opposite pair is enough. */
const NEGATIVE_WORDS = /^(no|not|never|don['’]?t|without|off|out|cancel|stop|remove|delete|discard|revert|clear|disabled?|hide|hidden|block|deny|reject|decline|exclude|closed?|private)$/;

const POSITIVE_WORDS = /^(yes|with|on|in|ok|go|start|resume|continue|add|keep|save|apply|restore|undo|enabled?|activate|show|reveal|visible|allow|accept|approve|confirm|include|(re)?open|public|publish)$/;

/** Identifying attributes. A fingerprint keeps those that are unique in the scope. */
const IDENTIFIERS = /** @type {const} */ (["id", "name", "testid", "href"]);

const CONTROLS = "a,button,input,select,textarea,summary,[role],[onclick],[tabindex],[contenteditable]";

/** The properties that are the element's own. @param {Element} element @returns {Fingerprint} */
function propertiesOf(element) {
  const attribute = (/** @type {string} */ name) => element.getAttribute(name) ?? "";
  const field = asField(element);
  const id = attribute("id");
  return {
    tag: element.localName,
    role: roleOf(element),
    words: shorten(nameOf(element) || (field || isEditingHost(element) ? "" : textOf(element)), 200),
    id: isGenerated(id) ? "" : id,
    // The members of a group share their name.
    name: attribute("name") && element.matches("button[value],[type=checkbox][value],[type=radio]") ? `${attribute("name")}=${attribute("value")}` : attribute("name"),
    type: field?.type ?? "",
    testid: TEST_IDS.map(attribute).find(Boolean) ?? "",
    href: linkUrlOf(element),
  };
}

/** Whether an id or class looks made by a program, and so will not last. @param {string} word */
function isGenerated(word) {
  return /\d{2,}|[-_]\d+$|^[:«]|^_(r_|.*\d)|^(ember|mui|radix|react|ui-id|ext|yui|css|sc|jsx)[-:\d]|[a-z]\d[a-z].*\d/i.test(word);
}

/** A link's destination, or "" if a click does more than navigate. @param {Element} element */
function linkUrlOf(element) {
  const doesMore = element.getAttributeNames().some((name) => /^(onclick|role|hx-|data-(turbo-)?(method|url|action))/.test(name));
  if (!(element instanceof HTMLAnchorElement) || doesMore || /^(#?$|javascript:)/i.test(element.getAttribute("href")?.trim() ?? "")) return "";
  return element.origin === location.origin ? element.pathname + element.search + element.hash : element.href;
}

/** @param {string} [text] */
function wordsIn(text = "") {
  return text.toLowerCase().split(" ").map((word) => word.replace(/^[.,:;!?*…"'()]+|[.,:;!?*…"'()]+$/g, "")).filter(Boolean);
}

/** Drops decorations such as arrows, stars and ticks. @param {string[]} words */
function undecorated(words) {
  const kept = words.filter((word) => /[\p{L}\p{N}]/u.test(word));
  return kept.length ? kept : words;
}

/** The words of the element's row or, without one, of the heading before it. @param {Element} element @param {Lookup} lookup */
function nearWords(element, lookup) {
  return shorten(surroundings(element, lookup, () => true), 80);
}

/** Like `nearWords`, but only a heading of the element's own block counts, so that blocks may move. @param {Element} element @param {Lookup} lookup */
function sectionWords(element, lookup) {
  const blockOf = (/** @type {Element} */ heading) => closestWhere(heading, (at) => containsDeep(at, element) || textOf(at, lookup.texts) !== textOf(heading, lookup.texts));
  return shorten(surroundings(element, lookup, (heading) => containsDeep(blockOf(heading) ?? heading, element)), 80) || NOTHING_NEAR;
}

/** @param {Element} element @param {Lookup} lookup @param {(heading: Element) => boolean} counts */
function surroundings(element, lookup, counts) {
  const row = closestWhere(parentOf(element), (at) => ["row", "listitem", "article"].includes(roleOf(at)));
  if (row && textOf(row, lookup.texts) !== textOf(element, lookup.texts)) return textOf(row, lookup.texts);
  const order = lookup.ordered();
  const heading = order.slice(0, order.indexOf(element)).findLast((at) => roleOf(at) === "heading" && isVisible(at) && !containsDeep(at, element) && counts(at));
  return heading ? nameOf(heading) : "";
}

/** Compares words in any order, as a row's cells may move. @param {string} one @param {string} other */
function hasSameWords(one, other) {
  const sorted = (/** @type {string} */ text) => text.split(" ").sort().join(" ");
  return sorted(one) === sorted(other);
}

/** The controls, and the elements with these words, in the chain's scope. @param {Lookup} lookup @param {Link[]} chain @param {string} [words] */
function candidatesIn(lookup, chain, words = "") {
  const controls = selectAll(CONTROLS, lookup.roots).filter((element) => asField(element) ?? (isEditingHost(element) || familyOf({ role: roleOf(element) }) !== "other"));
  const isControl = new Set(controls);
  const worded = lookup.withText(words, false).filter((element) => !closestWhere(element, (at) => isControl.has(at)));
  return lookup.narrow([...controls, ...worded], chain);
}

/** The other candidates in the chain's scope. Twins are those of the same kind and text. @param {Element} element @param {Fingerprint} fingerprint @param {Link[]} chain @param {Lookup} lookup */
function neighboursOf(element, fingerprint, chain, lookup) {
  const others = candidatesIn(lookup, chain, fingerprint.words).filter((candidate) => !containsDeep(candidate, element) && !containsDeep(element, candidate));
  const fingerprints = others.map(propertiesOf);
  const spelling = (/** @type {Fingerprint} */ { words }) => undecorated(wordsIn(words)).join(" ");
  // Elements without words are twins too, where only a position tells them apart.
  const canHaveTwins = fingerprint.words || chain.at(-1)?.nth;
  const twins = others.filter((_, index) => canHaveTwins && familyOf(fingerprints[index] ?? {}) === familyOf(fingerprint) && spelling(fingerprints[index] ?? {}) === spelling(fingerprint));
  return { prints: fingerprints, twins };
}

/** Tells apart twins in one row or section: by a unique attribute, or else by their count. @param {Element} element @param {Element[]} twins */
function tiebreakerOf(element, twins) {
  const isOwn = (/** @type {Attr} */ { name, value }) =>
    !/^(id|class|style|value|tabindex|href|on.*|aria-.*)$|state|index|reactid|^data-v-/.test(name) &&
    /^[\w -]{1,30}$/.test(value) &&
    !isGenerated(value) &&
    !isHiddenAttribute(element, name) &&
    twins.every((twin) => twin.hasAttribute(name) && !isHiddenAttribute(twin, name) && twin.getAttribute(name) !== value);
  const own = [...element.attributes].find(isOwn);
  return `${NOTHING_NEAR} ${own ? `${own.name}=${own.value}` : `of ${twins.length + 1}`}`;
}

/** A fingerprint that leaves out whatever the element shares with its neighbours. @param {Element} element @param {Link[]} chain */
function fingerprintOf(element, chain) {
  const fingerprint = propertiesOf(element);
  const lookup = new Lookup();
  const { prints: fingerprints, twins } = neighboursOf(element, fingerprint, chain, lookup);
  for (const key of IDENTIFIERS) {
    if (fingerprints.some((other) => other[key] === fingerprint[key])) fingerprint[key] = "";
  }
  if (twins.length) {
    const near = nearWords(element, lookup);
    const tellsApart = near && twins.length < 200 && !twins.some((twin) => hasSameWords(nearWords(twin, lookup), near));
    fingerprint.near = tellsApart ? near : chain.at(-1)?.nth ? tiebreakerOf(element, twins) : NOTHING_NEAR;
  }
  const isSelected = isBySelector(chain) || chain.at(-1)?.kind === "testid";
  // The same text or `name` may later appear elsewhere, so note the section unless the target names it.
  const isConfined = chain.some((link, index) => link.under || (index < chain.length - 1 && link.text && !["css", "xpath"].includes(link.kind)));
  if ((fingerprint.name || (isSelected && fingerprint.words)) && !fingerprint.href && !isConfined) fingerprint.place = sectionWords(element, lookup);
  return fingerprint;
}

/** Whether a target uses a selector or a position rather than text. @param {Link[]} chain */
function isBySelector(chain) {
  const last = chain.at(-1);
  return last?.kind === "css" || last?.kind === "xpath" || Boolean(last?.nth);
}

/** A repair may only pick an element of the same family. @param {Fingerprint} fingerprint */
function familyOf({ role = "", type }) {
  if (["checkbox", "switch", "menuitemcheckbox"].includes(role)) return "toggle";
  if (["radio", "menuitemradio", "option"].includes(role)) return "choice";
  if (type || ["textbox", "searchbox", "combobox"].includes(role)) return "field";
  return PRESSED_ROLES.has(role) ? "pressed" : "other";
}

/** @param {Fingerprint} old @param {Element} element @param {Lookup} lookup */
function isEquivalent(old, element, lookup) {
  const now = propertiesOf(element);
  const kept = (/** @type {keyof Fingerprint} */ key) => Boolean(old[key]) && old[key] === now[key];
  if (familyOf(old) !== familyOf(now) || (familyOf(old) === "other" && old.tag !== now.tag)) return false;
  const [before, after] = [wordsIn(old.words), wordsIn(now.words)];
  if (isReversed(before, after) && !(kept("id") && kept("href") && mayBeTranslation(before, after))) return false;
  if (kept("href")) return true;
  if (!kept("id") && !kept("testid") && hasMoved(old, element, lookup)) return false;
  if (kept("name") && kept("type")) return true;
  // The same words on a link to elsewhere, or on another field, are a look-alike.
  const changed = (/** @type {keyof Fingerprint} */ key) => Boolean(old[key] && now[key]) && old[key] !== now[key];
  if (changed("href") || changed("name") || changed("type") || changed("testid")) return false;
  const isSameControl = kept("id") || kept("name") || kept("testid");
  // A decoration may be dropped but not swapped, as it may carry the meaning.
  const gained = wordsGained(undecorated(after).length === after.length ? undecorated(before) : before, after);
  if (!gained || gained.some((word) => QUALIFIER_WORDS.test(word))) return false;
  if (isSameControl) return true;
  return before.length > 0 && gained.length === 0 && (!old.near || hasSameWords(old.near, nearWords(element, lookup)));
}

/** @param {Fingerprint} old @param {Element} element @param {Lookup} lookup */
function hasMoved({ place }, element, lookup) {
  return Boolean(place) && !hasSameWords(place ?? "", sectionWords(element, lookup));
}

/** @param {string[]} before @param {string[]} after */
function isReversed(before, after) {
  const negations = (/** @type {string[]} */ words) => words.filter((word) => NEGATIVE_WORDS.test(word)).length;
  const undoes = (/** @type {string[]} */ these, /** @type {string[]} */ those) =>
    these.some((word) => !those.includes(word) && ["un", "de", "dis", "in", "non"].some((prefix) => word.startsWith(prefix) && those.includes(word.slice(prefix.length))));
  return before.length > 0 && after.length > 0 && (negations(before) !== negations(after) || undoes(before, after) || undoes(after, before));
}

/** Only English negations are known, so a translation seems to lose its negation. @param {string[]} before @param {string[]} after */
function mayBeTranslation(before, after) {
  const other = before.some((word) => NEGATIVE_WORDS.test(word)) ? after : before;
  const isShared = (/** @type {string} */ word) => after.some((own) => own.endsWith(word) || word.endsWith(own));
  return !before.some(isShared) && !other.some((word) => POSITIVE_WORDS.test(word));
}

/** The words added, or `null` if one was lost or moved. @param {string[]} before @param {string[]} after */
function wordsGained(before, after) {
  let next = 0;
  const gained = after.filter((word) => !(word === before[next] && ++next));
  return next === before.length ? gained : null;
}

/** Whether a target's match is something other than what was recorded. @param {Fingerprint} old @param {Element} element @param {Link[]} chain @param {Lookup} lookup */
function contradicts(old, element, chain, lookup) {
  const now = propertiesOf(element);
  if (isLookAlike(old, now, element, chain, lookup)) return true;
  // A link that matched only without its count badge must keep its destination.
  if (!isBySelector(chain)) return differs(old.href, now.href) && nameWithoutCount(element) === chain.at(-1)?.text;
  const isMarked = Boolean(chain.at(-1)?.nth) && /^\* (of \d+$|\S+=)/.test(old.near ?? "");
  if (isMarked && !sharesIdentifier(old, now) && old.near !== tiebreakerOf(element, neighboursOf(element, now, chain, lookup).twins)) return true;
  // If no nearby text tells twins apart, trust the selector.
  const known = isMarked || old.near === NOTHING_NEAR ? { ...old, near: "" } : old;
  const isOtherTwin = (old.near && differs(old.href, now.href)) || (known.near && !hasSameWords(known.near, nearWords(element, lookup)));
  const isUnchanged = (old.words ?? "") === now.words && old.tag === now.tag && !isOtherTwin && (!old.name || old.name === now.name);
  return !isUnchanged && !isEquivalent(known, element, lookup);
}

/**
 * Whether a different element now has the recorded text. Identifiers vary with releases and data,
 * so a changed one is not proof: the recorded element, or its section, must also still be there.
 * @param {Fingerprint} old @param {Fingerprint} now @param {Element} element @param {Link[]} chain @param {Lookup} lookup
 */
function isLookAlike(old, now, element, chain, lookup) {
  if (!IDENTIFIERS.some((key) => old[key]) || sharesIdentifier(old, now)) return false;
  if (differs(old.name, now.name) && hasMoved(old, element, lookup) && (old.place === NOTHING_NEAR || lookup.withText(old.place ?? "", false).some(isVisible))) return true;
  const isRecorded = (/** @type {Fingerprint} */ other) => sharesIdentifier(old, other) && familyOf(old) === familyOf(other) && wordsGained(undecorated(wordsIn(old.words)), wordsIn(other.words)) !== null;
  return candidatesIn(lookup, chain).some((candidate) => !containsDeep(candidate, element) && !containsDeep(element, candidate) && isRecorded(propertiesOf(candidate)));
}

/** Ignores numbers, which are usually record ids. @param {string} [one] @param {string} [other] */
function differs(one, other) {
  return Boolean(one && other) && one?.replace(/\d+/g, "") !== other?.replace(/\d+/g, "");
}

/** @param {Fingerprint} old @param {Fingerprint} now */
function sharesIdentifier(old, now) {
  return IDENTIFIERS.some((key) => old[key] && old[key] === now[key]);
}

/** @param {Fingerprint} old @param {Link[]} chain @param {Lookup} lookup */
function repairCandidates(old, chain, lookup) {
  const others = candidatesIn(lookup, chain, old.words);
  // Prefer elements that keep a recorded identifier: another one with the old text is new.
  const identified = others.filter((element) => sharesIdentifier(old, propertiesOf(element)) && familyOf(old) === familyOf(propertiesOf(element)));
  const candidates = innermost((identified.length ? identified : others).filter((element) => isEquivalent(old, element, lookup)));
  // It is ambiguous if one candidate lost a decoration and another gained a word.
  const hasGained = (/** @type {Fingerprint} */ other) => familyOf(old) === familyOf(other) && wordsGained(undecorated(wordsIn(old.words)), undecorated(wordsIn(other.words)))?.length;
  const isAmbiguous = !identified.length && candidates.some((element) => propertiesOf(element).words !== old.words) && others.map(propertiesOf).some(hasGained);
  return isAmbiguous ? [] : candidates;
}

/** A link that finds just this element in the chain's scope. @param {Element} element @param {Link[]} chain */
function uniqueLinkFor(element, chain) {
  const lookup = new Lookup();
  /** @type {Link[]} */
  const links = [
    ...(asField(element) ? labelTexts(element).map((text) => ({ kind: "label", text })) : []),
    { kind: roleOf(element), text: nameOf(element) },
    { kind: "text", text: textOf(element) },
  ];
  const findsIt = (/** @type {Link} */ link) => {
    const found = lookup.all([...chain.slice(0, -1), { ...link, under: chain.at(-1)?.under ?? null }]);
    return found.length === 1 && found[0] === element;
  };
  return links.find((link) => link.text && link.kind && link.kind !== "generic" && findsIt(link)) ?? null;
}
