// Finds the texts that tell a row, an item or a card from its neighbours.

/** Only the best texts of a row are combined with every other way to name an element. */
const KEYS_TRIED = 3;
const MAX_KEYS = 10;
const NEIGHBOURS_COMPARED = 20;
/** Generated ids rank low: people do not know them, and they differ between copies of the data. */
const GENERATED_ID = /^(?=.*\d)([a-z\d]{12,}|[a-f\d-]{20,})$/i;
const TIME_WORDS = /\d[:/-]\d|\bago\b|^(just now|(to|yester|mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow)\b/i;

/** The texts that say which row this is, best first. @param {Element} row @param {Element | null} apart @param {Lookup} lookup */
function keyTexts(row, apart, lookup) {
  const neighbours = neighbourRows(row);
  /** @type {{text: string, rank: number}[]} */
  const keys = [];
  for (const holder of inTreeOrder(row).slice(0, 300)) {
    const own = [...childrenOf(holder)].flatMap((child) => (child instanceof Text ? normalise(child.data) || [] : []));
    if (!own.length || !isVisible(holder)) continue;
    const isUnseen = holder.getBoundingClientRect().width === 1;
    const around = [...lineage(holder)];
    const within = around.slice(0, around.indexOf(row));
    const isNoKey = (/** @type {Element} */ at) =>
      at === apart || ROW_ROLES.has(roleOf(at)) || roleOf(at) === "button" || asField(at) || isEditingHost(at) || lookup.texts.get(at) === "";
    if (within.some(isNoKey)) continue;
    const isTitle = within.some((at) => ["rowheader", "heading"].includes(roleOf(at)));
    const whole = textOf(holder, lookup.texts);
    const column = neighbours.flatMap((other) => counterpartIn(other, within) ?? []).map((other) => textOf(other, lookup.texts)).filter(Boolean);
    for (const text of new Set([whole, ...own.slice(0, 1)])) {
      if (text.length <= MAX_NAME_LENGTH) keys.push({ text, rank: column.includes(whole) ? 5 : isUnseen ? 4 : rankOfKey(text, isTitle, 2 * new Set([whole, ...column]).size <= column.length + 1) });
    }
  }
  return [...new Set(keys.sort((one, other) => one.rank - other.rank).map(({ text }) => text))].slice(0, MAX_KEYS);
}

/** Lower is better. A column with few values, such as a status, singles a row out only by chance. @param {string} text @param {boolean} isTitle @param {boolean} repeats */
function rankOfKey(text, isTitle, repeats) {
  if (isTitle) return 0;
  if (!couldNameRecord(text)) return 4;
  if (GENERATED_ID.test(text)) return 2.5;
  return repeats ? 3 : /\p{L}/u.test(text) ? 1 : 2;
}

/** Words and `#123` can identify a record. Dates and bare numbers cannot. @param {string} text */
function couldNameRecord(text) {
  return /\p{L}/u.test(text) ? !TIME_WORDS.test(text) : /^#\d+$/.test(text);
}

/** @param {Element} element */
function childElements(element) {
  return [...childrenOf(element)].filter((child) => child instanceof Element);
}

/** @param {Element} row */
function neighbourRows(row) {
  const parent = parentOf(row);
  const alike = parent ? childElements(parent).filter((other) => other.localName === row.localName) : [];
  const first = Math.max(0, alike.indexOf(row) - NEIGHBOURS_COMPARED / 2);
  return alike.slice(first, first + NEIGHBOURS_COMPARED + 1).filter((other) => other !== row);
}

/** The element at the same place in another row. @param {Element} row @param {Element[]} path An element, and its ancestors within its own row. */
function counterpartIn(row, path) {
  /** @type {Element | undefined} */
  let found = row;
  for (const part of path.toReversed()) found &&= childElements(found)[childElements(parentOf(part) ?? part).indexOf(part)];
  return found;
}

/** Variants of a chain that use the row's other texts, as one may be a parameter's value. @param {Link[]} chain @param {Element} element @param {Lookup} lookup */
function byOtherKeys(chain, element, lookup) {
  const index = chain.findLastIndex((link) => ROW_ROLES.has(link.kind) && link.text);
  const around = index < 0 && chain.length === 1 ? closestWhere(parentOf(element), (at) => ROW_ROLES.has(roleOf(at))) : null;
  // A name that is unique on the page, such as a date, may still belong to the row that a parameter picks.
  if (around) return keyTexts(around, element, lookup).filter(couldNameRecord).map((text) => [{ kind: roleOf(around), text }, ...chain]);
  const [link, isRowItself] = [chain[index], index === chain.length - 1];
  const row = link && closestWhere(isRowItself ? element : parentOf(element), (at) => roleOf(at) === link.kind);
  if (!row) return [];
  return keyTexts(row, isRowItself ? null : element, lookup).filter((text) => text !== link.text && couldNameRecord(text)).map((text) => chain.with(index, { ...link, text }));
}

/** The title of a clickable card whose other lines have changing counts or times. @param {Element} card */
function titleOfCard(card) {
  const isPressable = roleOf(card) === "link" ? !hasAriaName(card) : !nameableRole(card) && getComputedStyle(card).cursor === "pointer";
  const hasOwnText = (/** @type {Element} */ at) => [...childrenOf(at)].some((child) => child instanceof Text && normalise(child.data));
  const lines = isPressable && !hasOwnText(card) ? inTreeOrder(card).slice(0, 100).filter((at) => hasOwnText(at) && isVisible(at)) : [];
  const title = lines.find((at) => at.closest("h1,h2,h3,h4,h5,h6,[role=heading]")) ?? lines[0];
  if (!title || !couldNameRecord(textOf(title)) || ![title, card].includes(pressedElement(title))) return null;
  const box = title.getBoundingClientRect();
  const varies = (/** @type {Element} */ at) => at.getBoundingClientRect().top >= box.bottom && (/\d/.test(textOf(at)) || TIME_WORDS.test(textOf(at)));
  const target = lines.some(varies) && "point" in findClickPoint(title, null, [undefined]) ? nameElement(title) : null;
  const last = target?.chains[0]?.at(-1);
  return target && last?.text === textOf(title) && !last.nth ? { target, box } : null;
}

/** Containers for a row that the page does not mark as one. @param {Element} element @param {Link | undefined} link @param {Lookup} lookup @returns {Link[]} */
function cardLinks(element, link, lookup) {
  const twins = link ? lookup.all([link]).filter((twin) => !containsDeep(element, twin)) : [];
  const shared = new Set(twins.flatMap((twin) => [...lineage(twin)]));
  const card = [...lineage(parentOf(element))].findLast((at) => !shared.has(at));
  if (!card || !twins.length || !/^[a-z][a-z\d-]*$/.test(card.localName)) return [];
  const [name] = stableClasses(card);
  const step = `${card.localName}${name ? `[contains(@class,"${name}")]` : ""}`;
  const texts = keyTexts(card, element, lookup).slice(0, KEYS_TRIED).filter((text) => !text.includes('"'));
  return texts.map((text) => ({ kind: "xpath", text: `//text()[normalize-space()="${text}"]/ancestor::${step}[1]` }));
}
