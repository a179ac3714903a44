// Remembers an element, and decides whether another one means the same.

/** @typedef {{tag?: string, role?: string, words?: string, id?: string, name?: string, type?: string, testid?: string, href?: string, near?: string, place?: string}} Print */

/** In `near`: nothing around the element told it from its twins. In `place`: it stood under no heading. */
const NOTHING_NEAR = "*";

/** A control that gains one of these words no longer does what it did. */
const TURNING_WORDS = /^(no|not|never|don['’]?t|without|un\w+|cancel|stop|remove|delete|disable|all|every\w*|and|&|\+|then|.*\d.*)$/;

/** Gaining or losing one of these turns a meaning round. One side of each pair of opposites is enough. */
const NEGATIVE_WORDS = /^(no|not|never|don['’]?t|without|off|out|cancel|stop|remove|delete|discard|revert|clear|disabled?|hide|hidden|block|deny|reject|decline|exclude|closed?|private)$/;

const POSITIVE_WORDS = /^(yes|with|on|in|ok|go|start|resume|continue|add|keep|save|apply|restore|undo|enabled?|activate|show|reveal|visible|allow|accept|approve|confirm|include|(re)?open|public|publish)$/;

/** What a page's authors call an element, which only one in its scope had. */
const ANCHORS = /** @type {const} */ (["id", "name", "testid", "href"]);

const CONTROLS = "a,button,input,select,textarea,summary,[role],[onclick],[tabindex],[contenteditable]";

/** The properties that are the element's own. @param {Element} element @returns {Print} */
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
    href: placeOf(element),
  };
}

/** Whether an id or class looks made by a program, and so will not last. @param {string} word */
function isGenerated(word) {
  return /\d{2,}|[-_]\d+$|^[:«]|^_(r_|.*\d)|^(ember|mui|radix|react|ui-id|ext|yui|css|sc|jsx)[-:\d]|[a-z]\d[a-z].*\d/i.test(word);
}

/** Where a link leads, if following it is all that it does. @param {Element} element */
function placeOf(element) {
  const doesMore = element.getAttributeNames().some((name) => /^(onclick|role|hx-|data-(turbo-)?(method|url|action))/.test(name));
  if (!(element instanceof HTMLAnchorElement) || doesMore || /^(#?$|javascript:)/i.test(element.getAttribute("href")?.trim() ?? "")) return "";
  return element.origin === location.origin ? element.pathname + element.search + element.hash : element.href;
}

/** @param {string} [text] */
function wordsIn(text = "") {
  return text.toLowerCase().split(" ").map((word) => word.replace(/^[.,:;!?*…"'()]+|[.,:;!?*…"'()]+$/g, "")).filter(Boolean);
}

/** Without the arrows, stars and ticks that decorate them. @param {string[]} words */
function spelled(words) {
  const kept = words.filter((word) => /[\p{L}\p{N}]/u.test(word));
  return kept.length ? kept : words;
}

/** The words of the element's row or, without one, of the heading before it. @param {Element} element @param {Lookup} lookup */
function nearWords(element, lookup) {
  return shorten(surroundings(element, lookup, () => true), 80);
}

/** Like `nearWords`, but only a heading of the element's own block counts, so that blocks may move. @param {Element} element @param {Lookup} lookup */
function placeWords(element, lookup) {
  const blockOf = (/** @type {Element} */ heading) => closestWhere(heading, (at) => holds(at, element) || textOf(at, lookup.texts) !== textOf(heading, lookup.texts));
  return shorten(surroundings(element, lookup, (heading) => holds(blockOf(heading) ?? heading, element)), 80) || NOTHING_NEAR;
}

/** @param {Element} element @param {Lookup} lookup @param {(heading: Element) => boolean} counts */
function surroundings(element, lookup, counts) {
  const row = closestWhere(parentOf(element), (at) => ["row", "listitem", "article"].includes(roleOf(at)));
  if (row && textOf(row, lookup.texts) !== textOf(element, lookup.texts)) return textOf(row, lookup.texts);
  const order = lookup.ordered();
  const heading = order.slice(0, order.indexOf(element)).findLast((at) => roleOf(at) === "heading" && isVisible(at) && !holds(at, element) && counts(at));
  return heading ? nameOf(heading) : "";
}

/** Whether two rows or headings say the same, in any order, as a row's cells may move. @param {string} one @param {string} other */
function saysTheSame(one, other) {
  const sorted = (/** @type {string} */ text) => text.split(" ").sort().join(" ");
  return sorted(one) === sorted(other);
}

/** The controls, and the elements with these words, in the chain's scope. @param {Lookup} lookup @param {Link[]} chain @param {string} [words] */
function rivalsIn(lookup, chain, words = "") {
  const controls = selectAll(CONTROLS, lookup.roots).filter((element) => asField(element) ?? (isEditingHost(element) || familyOf({ role: roleOf(element) }) !== "other"));
  const isControl = new Set(controls);
  const worded = lookup.withText(words, false).filter((element) => !closestWhere(element, (at) => isControl.has(at)));
  return lookup.narrow([...controls, ...worded], chain);
}

/** The other elements in the chain's scope, and those of them that say the same. @param {Element} element @param {Print} print @param {Link[]} chain @param {Lookup} lookup */
function neighboursOf(element, print, chain, lookup) {
  const rivals = rivalsIn(lookup, chain, print.words).filter((rival) => !holds(rival, element) && !holds(element, rival));
  const prints = rivals.map(propertiesOf);
  const spelling = (/** @type {Print} */ { words }) => spelled(wordsIn(words)).join(" ");
  // Elements without words are twins too, where only a position tells them apart.
  const canHaveTwins = print.words || chain.at(-1)?.nth;
  const twins = rivals.filter((_, index) => canHaveTwins && familyOf(prints[index] ?? {}) === familyOf(print) && spelling(prints[index] ?? {}) === spelling(print));
  return { prints, twins };
}

/** For a position among twins in one row or section: an attribute that only this one has, or else their number. @param {Element} element @param {Element[]} twins */
function markAmong(element, twins) {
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
  const print = propertiesOf(element);
  const lookup = new Lookup();
  const { prints, twins } = neighboursOf(element, print, chain, lookup);
  for (const key of ANCHORS) {
    if (prints.some((other) => other[key] === print[key])) print[key] = "";
  }
  if (twins.length) {
    const near = nearWords(element, lookup);
    const tellsApart = near && twins.length < 200 && !twins.some((twin) => saysTheSame(nearWords(twin, lookup), near));
    print.near = tellsApart ? near : chain.at(-1)?.nth ? markAmong(element, twins) : NOTHING_NEAR;
  }
  const isSelected = isBySelector(chain) || chain.at(-1)?.kind === "testid";
  // Words and a `name` may come to be used in another part of the page, unless the target names the part.
  const isConfined = chain.some((link, index) => link.under || (index < chain.length - 1 && link.text && !["css", "xpath"].includes(link.kind)));
  if ((print.name || (isSelected && print.words)) && !print.href && !isConfined) print.place = placeWords(element, lookup);
  return print;
}

/** Whether a target picks its element by something other than what it says. @param {Link[]} chain */
function isBySelector(chain) {
  const last = chain.at(-1);
  return last?.kind === "css" || last?.kind === "xpath" || Boolean(last?.nth);
}

/** Elements stand in for each other only within a family. @param {Print} print */
function familyOf({ role = "", type }) {
  if (["checkbox", "switch", "menuitemcheckbox"].includes(role)) return "toggle";
  if (["radio", "menuitemradio", "option"].includes(role)) return "choice";
  if (type || ["textbox", "searchbox", "combobox"].includes(role)) return "field";
  return PRESSED_ROLES.has(role) ? "pressed" : "other";
}

/** @param {Print} old @param {Element} element @param {Lookup} lookup */
function meansTheSame(old, element, lookup) {
  const now = propertiesOf(element);
  const kept = (/** @type {keyof Print} */ key) => Boolean(old[key]) && old[key] === now[key];
  if (familyOf(old) !== familyOf(now) || (familyOf(old) === "other" && old.tag !== now.tag)) return false;
  const [before, after] = [wordsIn(old.words), wordsIn(now.words)];
  if (isReversed(before, after) && !(kept("id") && kept("href") && mayBeTranslation(before, after))) return false;
  if (kept("href")) return true;
  if (!kept("id") && !kept("testid") && hasMoved(old, element, lookup)) return false;
  if (kept("name") && kept("type")) return true;
  // The same words on a link to elsewhere, or on another field, are a look-alike.
  const changed = (/** @type {keyof Print} */ key) => Boolean(old[key] && now[key]) && old[key] !== now[key];
  if (changed("href") || changed("name") || changed("type") || changed("testid")) return false;
  const isSameControl = kept("id") || kept("name") || kept("testid");
  // A decoration may go, but one that is swapped for another may have been the meaning.
  const gained = wordsGained(spelled(after).length === after.length ? spelled(before) : before, after);
  if (!gained || gained.some((word) => TURNING_WORDS.test(word))) return false;
  if (isSameControl) return true;
  return before.length > 0 && gained.length === 0 && (!old.near || saysTheSame(old.near, nearWords(element, lookup)));
}

/** @param {Print} old @param {Element} element @param {Lookup} lookup */
function hasMoved({ place }, element, lookup) {
  return Boolean(place) && !saysTheSame(place ?? "", placeWords(element, lookup));
}

/** Whether new words say the opposite of the old. @param {string[]} before @param {string[]} after */
function isReversed(before, after) {
  const negations = (/** @type {string[]} */ words) => words.filter((word) => NEGATIVE_WORDS.test(word)).length;
  const undoes = (/** @type {string[]} */ these, /** @type {string[]} */ those) =>
    these.some((word) => !those.includes(word) && ["un", "de", "dis", "in", "non"].some((prefix) => word.startsWith(prefix) && those.includes(word.slice(prefix.length))));
  return before.length > 0 && after.length > 0 && (negations(before) !== negations(after) || undoes(before, after) || undoes(after, before));
}

/** A negation is known only in English, so it seems lost in any other language. @param {string[]} before @param {string[]} after */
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

/** Whether a target's match is something other than what was recorded. @param {Print} old @param {Element} element @param {Link[]} chain @param {Lookup} lookup */
function contradicts(old, element, chain, lookup) {
  const now = propertiesOf(element);
  if (isUsurper(old, now, element, chain, lookup)) return true;
  // A link that has the words only beside a count is another one, if it leads elsewhere.
  if (!isBySelector(chain)) return differs(old.href, now.href) && nameWithoutCount(element) === chain.at(-1)?.text;
  const isMarked = Boolean(chain.at(-1)?.nth) && /^\* (of \d+$|\S+=)/.test(old.near ?? "");
  if (isMarked && !sharesAnchor(old, now) && old.near !== markAmong(element, neighboursOf(element, now, chain, lookup).twins)) return true;
  // The selector itself tells twins apart, where nothing around them does.
  const known = isMarked || old.near === NOTHING_NEAR ? { ...old, near: "" } : old;
  const isOtherTwin = (old.near && differs(old.href, now.href)) || (known.near && !saysTheSame(known.near, nearWords(element, lookup)));
  const isUnchanged = (old.words ?? "") === now.words && old.tag === now.tag && !isOtherTwin && (!old.name || old.name === now.name);
  return !isUnchanged && !meansTheSame(known, element, lookup);
}

/**
 * Whether another element has taken the recorded one's words. Anchors change with releases and with
 * a run's data, so a changed one is no proof alone: the recorded element, or its section, must still be there.
 * @param {Print} old @param {Print} now @param {Element} element @param {Link[]} chain @param {Lookup} lookup
 */
function isUsurper(old, now, element, chain, lookup) {
  if (!ANCHORS.some((key) => old[key]) || sharesAnchor(old, now)) return false;
  if (differs(old.name, now.name) && hasMoved(old, element, lookup) && (old.place === NOTHING_NEAR || lookup.withText(old.place ?? "", false).some(isVisible))) return true;
  const isRecorded = (/** @type {Print} */ other) => sharesAnchor(old, other) && familyOf(old) === familyOf(other) && wordsGained(spelled(wordsIn(old.words)), wordsIn(other.words)) !== null;
  return rivalsIn(lookup, chain).some((rival) => !holds(rival, element) && !holds(element, rival) && isRecorded(propertiesOf(rival)));
}

/** Numbers aside, as those are mostly a record's. @param {string} [one] @param {string} [other] */
function differs(one, other) {
  return Boolean(one && other) && one?.replace(/\d+/g, "") !== other?.replace(/\d+/g, "");
}

/** @param {Print} old @param {Print} now */
function sharesAnchor(old, now) {
  return ANCHORS.some((key) => old[key] && old[key] === now[key]);
}

/** The elements that could be the remembered one. @param {Print} old @param {Link[]} chain @param {Lookup} lookup */
function successorsOf(old, chain, lookup) {
  const rivals = rivalsIn(lookup, chain, old.words);
  // While the recorded element is there under other words, one that has its old words is a newcomer.
  const anchored = rivals.filter((element) => sharesAnchor(old, propertiesOf(element)) && familyOf(old) === familyOf(propertiesOf(element)));
  const candidates = innermost((anchored.length ? anchored : rivals).filter((element) => meansTheSame(old, element, lookup)));
  // One that has lost a decoration is no likelier than one that has gained a word.
  const hasGained = (/** @type {Print} */ other) => familyOf(old) === familyOf(other) && wordsGained(spelled(wordsIn(old.words)), spelled(wordsIn(other.words)))?.length;
  const isInDoubt = !anchored.length && candidates.some((element) => propertiesOf(element).words !== old.words) && rivals.map(propertiesOf).some(hasGained);
  return isInDoubt ? [] : candidates;
}

/** A link that finds just this element in the chain's scope. @param {Element} element @param {Link[]} chain */
function renamed(element, chain) {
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
