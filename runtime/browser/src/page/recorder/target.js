// Names an element as a person would, and checks each name with the lookup that a replay uses.

const MAX_NAME_LENGTH = 80;
/** The host picks among these: one may hold a secret, or have a twin in another frame. */
const NAMES_WANTED = 4;
/** Naming blocks the page, so the search for more names stops after this many milliseconds. */
const NAMING_TIME = 40;

const ROW_ROLES = new Set(["row", "listitem", "article"]);
const SECTION_ROLES = new Set([
  "dialog", "alertdialog", "form", "group", "radiogroup", "region", "navigation", "search", "table", "grid", "tabpanel", "tablist",
  "menu", "menubar", "listbox", "tree", "toolbar", "main", "banner", "contentinfo", "complementary",
]);
const OTHER_NAMEABLE_ROLES = new Set([
  "alert", "application", "cell", "columnheader", "combobox", "figure", "gridcell", "heading", "iframe", "img", "list", "log",
  "progressbar", "rowheader", "searchbox", "slider", "spinbutton", "status", "textbox", "tooltip",
]);
/** State and layout classes, which do not identify an element. */
const UNSTABLE_CLASS = /hover|focus|active|selected|open|current|checked|dirty|touched|pristine|valid|drag|highlight|^(is|has|ng)-|-(state|mod)-|[^\w-]|^-?[mp][trblxy]?-/i;

/** Caches matches, as naming repeats the same queries. */
class NamingLookup extends Lookup {
  /** @type {Map<string, Element[]>} */
  answers = new Map();

  /** @type {Set<unknown>} */
  counted = new Set();

  /** @param {Link} link @param {boolean} isContainer @param {Link[]} [chain] */
  matching(link, isContainer, chain = []) {
    // A match without the count badge depends on the scope, so it is not cached.
    if (!isContainer && chain.length > 1 && this.counted.has(link.text)) return super.matching(link, isContainer, chain);
    const query = JSON.stringify([link.kind, link.text, isContainer]);
    const matches = this.answers.get(query) ?? super.matching(link, isContainer);
    this.answers.set(query, matches);
    return matches;
  }
}

/**
 * @param {Element} element
 * @param {{at?: [number, number] | undefined, ignoresText?: boolean, without?: Element[], isExact?: boolean}} [how]
 *   `ignoresText` is for an element whose text will differ, `without` has parts that will not be showing, and
 *   `isExact` forbids matching a descendant instead.
 * @returns {RecordedTarget | null}
 */
function nameElement(element, how = {}) {
  leftOutOfNames.parts = how.without ?? [];
  try {
    return buildTarget(element, how);
  } finally {
    leftOutOfNames.parts = [];
  }
}

/** @param {Element} element @param {NonNullable<Parameters<typeof nameElement>[1]>} how @returns {RecordedTarget | null} */
function buildTarget(element, { at, ignoresText = false, without = [], isExact = false }) {
  const lookup = new NamingLookup();
  for (const part of without) lookup.texts.set(part, "");
  const text = textOf(element, lookup.texts);
  // `text` finds the innermost element with those words, and a press on that one does the same.
  const isIt = (/** @type {Element} */ found) => found === element || (!at && !isExact && text !== "" && containsDeep(element, found) && textOf(found, lookup.texts) === text);
  const findsIt = (/** @type {Link[]} */ chain) => {
    const [found, twin] = lookup.all(chain);
    return found !== undefined && !twin && isIt(found);
  };
  ignoresText ||= isCounter(element);
  const words = wordLinks(element, lookup, ignoresText);
  lookup.counted.add(nameWithoutCount(element));
  const began = performance.now();
  /** @type {Link[][]} */
  const chains = [];
  for (const chain of chainsToTry(element, words, lookup)) {
    if (chains.length >= NAMES_WANTED || (chains.length && performance.now() - began > NAMING_TIME)) break;
    if (findsIt(chain)) chains.push(chain);
  }
  // Give a rehearsal a fallback in case the text changes.
  const wordless = [...identityLinks(element), ...attributeLinks(element)].map((link) => [link]).find(findsIt);
  if (wordless && chains.length && chains.every((chain) => words.some((link) => link.text === chain.at(-1)?.text))) chains.splice(1, 0, wordless);
  chains.push(...byOtherKeys(chains[0] ?? [], element, lookup).filter(findsIt));
  const [anchor] = [...lineage(parentOf(element))].flatMap((outer) => identityLinks(outer).slice(0, 1));
  const plain = classLinks(element)[0] ?? cssLink(CSS.escape(element.localName));
  for (const link of [...(chains.length ? [] : words.slice(0, 1)), plain]) {
    const byPosition = [anchor ? [anchor] : [], []].flatMap((scope) => {
      const found = lookup.all([...scope, { ...link, nth: 1 }]);
      const nth = found.findIndex(isIt) + 1;
      return nth ? [[...scope, found.length > 1 ? { ...link, nth } : link]] : [];
    });
    chains.push(...byPosition.slice(0, 1));
  }
  const [best] = chains;
  if (!best) return null;
  // Words that will differ would contradict the fingerprint.
  const print = ignoresText || without.some((part) => containsDeep(element, part)) ? {} : fingerprintOf(element, best);
  return { key: (recorder.serial += 1), chains, print, ...(at && { at }) };
}

/** Whether its words end in a count, as in "Basket (3)", and its id or test id says the same without it. @param {Element} element */
function isCounter(element) {
  const words = /^(.*\p{L}) ?\(\d+\)$/u.exec(nameOf(element))?.[1];
  if (!words || labelTexts(element).length || closestWhere(element, (at) => roleOf(at) === "row")) return false;
  const marks = ["id", ...TEST_IDS].map((name) => element.getAttribute(name)).join(" ").toLowerCase();
  return wordsIn(words).some((word) => word.length > 2 && marks.includes(word)) && hasUniqueId(element);
}

/** @param {Element} element */
function isRemoveIcon(element) {
  const says = ["class", "aria-label", "title", ...TEST_IDS].map((name) => element.getAttribute(name)).join(" ");
  const text = textOf(element);
  return element.getBoundingClientRect().width <= 40 && (/^[×✕✖]$/.test(text) || (text === "" && /delete|remove|close|clear|dismiss/i.test(says)));
}

/** @param {Element} element */
function hasUniqueId(element) {
  return identityLinks(element).some((link) => new Lookup().all([link]).length === 1);
}

/** Names a drop target. A list or column is not named by its items, which change. @param {Element} place @param {[number, number]} [at] */
function nameDestination(place, at) {
  // One block of text may be its title.
  const holdsItems = childElements(place).filter((child) => !isInline(getComputedStyle(child)) && textOf(child)).length > 1;
  return nameElement(place, { at, ignoresText: holdsItems && !place.matches("[draggable=true]") && !ROW_ROLES.has(roleOf(place)) && hasUniqueId(place) });
}

/** Best first. @param {Element} element @param {Link[]} words @param {Lookup} lookup @returns {Generator<Link[]>} */
function* chainsToTry(element, words, lookup) {
  const role = nameableRole(element);
  const bare = role ? [{ kind: role }] : [];
  const row = closestWhere(parentOf(element), (at) => ROW_ROLES.has(roleOf(at)));
  const rows = row ? keyTexts(row, element, lookup).slice(0, KEYS_TRIED).map((text) => ({ kind: roleOf(row), text })) : [];
  /** @param {Link[]} links @param {Link[]} scopes */
  const inside = (links, scopes) => links.flatMap((link) => scopes.map((scope) => [scope, link]));
  const sections = sectionLinks(element);
  const headings = headingsAbove(element, lookup);
  /** @param {Link[]} links */
  const inSection = (links) => [
    ...inside(links, sections.filter((section) => section.text && section.kind !== "css")),
    ...links.flatMap((link) => headings.map((under) => [{ ...link, under }])),
    ...inside(links, sections.filter((section) => !section.text || section.kind === "css")),
  ];
  /** @param {Link[]} links */
  const inRow = (links) => [...inside(links, rows), ...inSection(rows.slice(0, 1)).flatMap((scope) => links.map((link) => [...scope, link]))];

  // Scope a row's button to its row, even if there is only one row now.
  const isRowsOwn = row && (roleOf(row) === "row" ? ["button", "checkbox", "link"] : ["button", "checkbox"]).includes(role);
  if (isRemoveIcon(element) && !role) {
    const chip = closestWhere(parentOf(element), (at) => roleOf(at) === "button");
    yield* inside([...words, ...classLinks(element)], chip ? [{ kind: "button", text: nameOf(chip) }] : rows);
  }
  if (isRowsOwn && keyTexts(row, null, lookup)[0] !== words[0]?.text) yield* inside(words.slice(0, 1), rows);
  for (const link of words) yield* [[link], ...inRow([link]), ...inSection([link])];
  const marks = identityLinks(element);
  const looks = [...attributeLinks(element), ...classLinks(element)];
  const cell = element.matches("td,th") ? [cssLink(`${element.localName}:nth-child(${[...(element.parentElement?.children ?? [])].indexOf(element) + 1})`)] : [];
  yield* inRow([...bare, ...marks, ...looks, ...cell]);
  yield* marks.map((link) => [link]);
  yield* inside(words, cardLinks(element, words[0], lookup));
  const rest = asField(element) || isEditingHost(element) ? [...bare, ...looks] : [...looks, ...bare];
  if (!words.length) yield* rest.map((link) => [link]);
  yield* inSection([...marks, ...rest]);
  for (const link of [...marks, ...rest].slice(0, 3)) yield* inside([link], cardLinks(element, link, lookup));
}

/** @param {Element} element */
function nameableRole(element) {
  const role = roleOf(element);
  return [PRESSED_ROLES, ROW_ROLES, SECTION_ROLES, OTHER_NAMEABLE_ROLES].some((roles) => roles.has(role)) ? role : "";
}

/** @param {Element} element @param {Lookup} lookup @param {boolean} ignoresText @returns {Link[]} */
function wordLinks(element, lookup, ignoresText) {
  const role = nameableRole(element);
  const labels = labelTexts(element).map((text) => ({ kind: "label", text }));
  const named = role && !(ignoresText && NAMED_BY_CONTENT.has(role) && !labels.length) && role !== "row" ? [{ kind: role, text: nameOf(element) }] : [];
  const isCounted = named.length > 0 && PRESSED_ROLES.has(role) && !closestWhere(element, (at) => roleOf(at) === "row");
  if (isCounted) named.unshift({ kind: role, text: nameWithoutCount(element) });
  const keyed = ROW_ROLES.has(role) && !ignoresText ? keyTexts(element, null, lookup).slice(0, KEYS_TRIED).map((text) => ({ kind: role, text })) : [];
  const placeholder = { kind: "placeholder", text: normalise(element.getAttribute("placeholder") ?? "") };
  const written = ignoresText || isEditingHost(element) ? [] : [{ kind: "text", text: textOf(element, lookup.texts) }];
  const isEntry = asField(element) && !isToggleInput(element);
  const links = isEntry ? [...labels, placeholder, ...named] : [...named, ...keyed, ...(role ? [] : labels), ...written];
  // A symbol that a style draws is an icon, and no name.
  const isName = (/** @type {string} */ text) => /[\p{L}\p{N}]/u.test(text) || labels.length > 0 || textOf(element, lookup.texts) !== "";
  const usable = links.filter(({ text }) => text && text.length <= MAX_NAME_LENGTH && isName(text));
  // Another kind of link with the same text adds nothing.
  return usable.filter(({ text }, index) => usable.findIndex((other) => other.text === text) === index);
}

/** @param {string} text @returns {Link} */
function cssLink(text) {
  return { kind: "css", text };
}

/** @param {Element} element @param {string} name */
function attributeLink(element, name) {
  const value = isHiddenAttribute(element, name) ? "" : (element.getAttribute(name) ?? "");
  const isLasting = /^[^"\\\p{Cc}]{1,60}$/u.test(value) && !isGenerated(value);
  return isLasting ? [cssLink(`${CSS.escape(element.localName)}[${CSS.escape(name)}="${value}"]`)] : [];
}

/** Links by test id, id or `name`. @param {Element} element @returns {Link[]} */
function identityLinks(element) {
  const testId = TEST_IDS.map((name) => element.getAttribute(name)).find((id) => id && !isGenerated(id));
  const id = element.getAttribute("id");
  return [
    ...(testId ? [{ kind: "testid", text: testId }] : []),
    ...(id && !isGenerated(id) ? [cssLink(`${element.localName === "iframe" ? "iframe" : ""}#${CSS.escape(id)}`)] : []),
    ...attributeLink(element, "name"),
  ];
}

/** @param {Element} element */
function attributeLinks(element) {
  const data = element.getAttributeNames().filter((name) => name.startsWith("data-") && !UNSTABLE_CLASS.test(name) && !/state|value|index|^data-v-/.test(name));
  const names = ["title", "alt", ...(isToggleInput(element) ? ["value"] : []), ...data.slice(0, 3), "href", "src"];
  return names.flatMap((name) => attributeLink(element, name));
}

/** @param {Element} element */
function stableClasses(element) {
  return [...element.classList].filter((name) => !isGenerated(name) && !UNSTABLE_CLASS.test(name)).slice(0, 4);
}

/** @param {Element} element */
function classLinks(element) {
  const tag = CSS.escape(element.localName);
  const links = stableClasses(element).map((name) => cssLink(`${tag}.${CSS.escape(name)}`));
  return /^(div|span|a|i|p|li|td|input|button)$/.test(tag) ? links : [...links, cssLink(tag)];
}

/** The parts of the page that hold an element, from the inside out. @param {Element} element @returns {Link[]} */
function sectionLinks(element) {
  const outer = [...lineage(parentOf(element))];
  const marked = outer.filter((at) => SECTION_ROLES.has(roleOf(at))).slice(0, 4);
  return [
    ...marked.map((at) => ({ kind: roleOf(at), text: nameOf(at) })).filter(({ text }) => text.length <= MAX_NAME_LENGTH).map((link) => (link.text ? link : { kind: link.kind })),
    ...outer.flatMap(identityLinks).slice(0, 3),
    ...outer.filter((at) => at.localName.includes("-")).slice(0, 2).map((at) => cssLink(CSS.escape(at.localName))),
  ];
}

/** The nearest heading, and the one above that. @param {Element} element @param {Lookup} lookup */
function headingsAbove(element, lookup) {
  const order = lookup.ordered();
  const before = order.slice(0, order.indexOf(element)).filter((at) => at.matches("h1,h2,h3,h4,h5,h6,[role=heading]") && isVisible(at) && !containsDeep(at, element));
  const nearest = before.at(-1);
  const higher = nearest && before.findLast((at) => headingLevel(at) < headingLevel(nearest));
  const hasCount = (/** @type {Element} */ heading) => [...heading.querySelectorAll("*")].some((part) => /^\d+$/.test(textOf(part)));
  return [nearest, higher].flatMap((heading) => (heading && !hasCount(heading) ? nameOf(heading) : [])).filter((text) => text && text.length <= MAX_NAME_LENGTH);
}
