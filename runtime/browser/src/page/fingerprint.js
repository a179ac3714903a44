// Remembers an element, and decides whether another one means the same.

/** @typedef {{tag?: string, role?: string, words?: string, id?: string, name?: string, type?: string, testid?: string, href?: string, near?: string}} Print */

/** In `near`: nothing around the element told it from its twins. */
const NOTHING_NEAR = "*";

/** A control that gains one of these words no longer does what it did. */
const TURNING_WORDS = /^(no|not|never|don['’]?t|without|un\w+|cancel|stop|remove|delete|disable|all|every\w*|and|&|\+|then|.*\d.*)$/;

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
  return /\d{2,}|[-_]\d+$|^[:«_]|^(ember|mui|radix|react|ui-id|ext|yui|css|sc|jsx)[-:\d]|[a-z]\d[a-z].*\d/i.test(word);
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

/** The words of the element's row or, without one, of the heading before it. @param {Element} element @param {Lookup} lookup */
function nearWords(element, lookup) {
  const row = closestWhere(parentOf(element), (at) => ["row", "listitem", "article"].includes(roleOf(at)));
  if (row && textOf(row) !== textOf(element)) return shorten(textOf(row), 80);
  const order = lookup.ordered();
  const heading = order.slice(0, order.indexOf(element)).findLast((at) => roleOf(at) === "heading" && isVisible(at));
  return heading ? shorten(nameOf(heading), 80) : "";
}

/** The controls, and the elements with these words, in the chain's scope. @param {Lookup} lookup @param {Link[]} chain @param {string} [words] */
function rivalsIn(lookup, chain, words = "") {
  const controls = selectAll(CONTROLS, lookup.roots).filter((element) => asField(element) ?? (isEditingHost(element) || familyOf({ role: roleOf(element) }) !== "other"));
  const isControl = new Set(controls);
  const worded = lookup.withText(words, false).filter((element) => !closestWhere(element, (at) => isControl.has(at)));
  return lookup.narrow([...controls, ...worded], chain);
}

/** A fingerprint that leaves out whatever the element shares with its neighbours. @param {Element} element @param {Link[]} chain */
function fingerprintOf(element, chain) {
  const print = propertiesOf(element);
  const lookup = new Lookup();
  const rivals = rivalsIn(lookup, chain, print.words).filter((rival) => !holds(rival, element) && !holds(element, rival));
  const prints = rivals.map(propertiesOf);
  for (const key of /** @type {const} */ (["id", "name", "testid", "href"])) {
    if (prints.some((other) => other[key] === print[key])) print[key] = "";
  }
  const own = wordsIn(print.words).join(" ");
  const twins = rivals.filter((_, index) => own && familyOf(prints[index] ?? {}) === familyOf(print) && wordsIn(prints[index]?.words).join(" ") === own);
  if (twins.length) {
    const near = nearWords(element, lookup);
    print.near = near && twins.length < 200 && !twins.some((twin) => nearWords(twin, lookup) === near) ? near : NOTHING_NEAR;
  }
  return print;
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
  if (kept("name") && kept("type")) return true;
  if (kept("href")) return true;
  // The same words on a link to elsewhere, or on another field, are a look-alike.
  const changed = (/** @type {keyof Print} */ key) => Boolean(old[key] && now[key]) && old[key] !== now[key];
  if (changed("href") || changed("name") || changed("type") || changed("testid")) return false;
  const isSameControl = kept("id") || kept("name") || kept("testid");
  const [before, after] = [wordsIn(old.words), wordsIn(now.words)];
  const gained = wordsGained(before, after);
  if (!gained || gained.some((word) => TURNING_WORDS.test(word))) return false;
  if (isSameControl) return true;
  return before.length > 0 && gained.length === 0 && (!old.near || (old.near !== NOTHING_NEAR && old.near === nearWords(element, lookup)));
}

/** The words added, or `null` if one was lost or moved. @param {string[]} before @param {string[]} after */
function wordsGained(before, after) {
  let next = 0;
  const gained = after.filter((word) => !(word === before[next] && ++next));
  return next === before.length ? gained : null;
}

/** Whether a selector's match is something other than what was recorded. @param {Print} old @param {Element} element @param {Lookup} lookup */
function contradicts(old, element, lookup) {
  // The selector itself tells twins apart, where nothing around them does.
  const known = old.near === NOTHING_NEAR ? { ...old, near: "" } : old;
  const now = propertiesOf(element);
  const isUnchanged = (old.words ?? "") === now.words && old.tag === now.tag && !known.near && (!old.name || old.name === now.name);
  return !isUnchanged && !meansTheSame(known, element, lookup);
}

/** The elements that could be the remembered one. @param {Print} old @param {Link[]} chain @param {Lookup} lookup */
function successorsOf(old, chain, lookup) {
  const candidates = innermost(rivalsIn(lookup, chain, old.words).filter((element) => meansTheSame(old, element, lookup)));
  const isAnchored = (/** @type {Element} */ element) => {
    const now = propertiesOf(element);
    return /** @type {const} */ (["id", "name", "testid", "href"]).some((key) => old[key] && old[key] === now[key]);
  };
  return prefer(candidates, isAnchored);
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
