// The items of a loop. They are identified by their text and their row's, as positions shift when rows go.

/** @typedef {{label: string, digest: string, twin: number, twins: number}} Picked */

/**
 * The last known state of a loop item in this document.
 * @typedef {object} TrackedItem
 * @property {Element} element Its last node.
 * @property {string} identity That node's digest then.
 * @property {ItemList | null} list The list as it was then.
 * @property {string[]} marks The words that only it had.
 * @property {boolean} isTouched Input has reached it since.
 */

/**
 * The items of a list, as they were when it was last read whole. Those that steps have used since are kept up to date.
 * @typedef {object} ItemList
 * @property {number} height
 * @property {Map<Element, string>} identities
 * @property {Map<Element, Element | null>} parents
 * @property {Map<string, Element | null> | null} owners The item that has each word, or `null` if several do.
 * @property {Element | null} latest The item that was looked up last.
 */

/** A shorter list is read whole for every step. */
const LONG_LIST = 50;

/** By the target of their items. @type {Map<string, ItemList>} */
const itemLists = new Map();
/** @type {Map<string, TrackedItem>} */
const trackedItems = new Map();
/** The items that a step has used, by their rows. @type {WeakMap<Element, TrackedItem[]>} */
const usedItems = new WeakMap();

/** @param {Event} event */
function noteTouch(event) {
  const [hit] = event.composedPath();
  for (const at of lineage(hit instanceof Element ? hit : null)) for (const tracked of usedItems.get(at) ?? []) tracked.isTouched = true;
}

/** The element's row, or the ancestor `height` levels above it, which tells identical rows apart. @param {Element} element @param {number} height */
function rowOf(element, height) {
  const row = closestWhere(element, (at) => ["row", "listitem", "article"].includes(roleOf(at))) ?? element;
  return [...lineage(row)][height] ?? row;
}

/** The digest is journalled, so no secret goes into it. @param {Element} element @param {number} height @param {{texts: Map<Element, string>}} lookup */
function identityOf(element, height, lookup) {
  const words = withoutSecrets([nameOf(element), textOf(element, lookup.texts), textOf(rowOf(element, height), lookup.texts)].join("\n"));
  return `${height}-${words.length}-${digestOf(words)}`;
}

/** @template T @param {T[]} items */
function countsOf(items) {
  /** @type {Map<T, number>} */
  const counts = new Map();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** @param {Element[]} matches @param {Lookup} lookup */
function picksOf(matches, lookup) {
  const elements = lookup.inOrder(matches);
  const alike = countsOf(elements.map((element) => identityOf(element, 0, lookup)));
  const held = countsOf(elements.flatMap((element) => [...lineage(element)]));
  // A card without a role is the largest box that holds no other match.
  const heightOf = (/** @type {Element} */ element) =>
    alike.get(identityOf(element, 0, lookup)) === 1 ? 0 : Math.max([...lineage(rowOf(element, 0))].findLastIndex((at) => held.get(at) === 1), 0);
  const found = elements.map((element) => ({ element, digest: identityOf(element, heightOf(element), lookup) }));
  const twins = Map.groupBy(found, ({ digest }) => digest);
  /** @type {Map<string, number>} */
  const seen = new Map();
  return found.map(({ element, digest }) => {
    const [twin, text] = [seen.get(digest) ?? 0, holdsSecret(element) ? MASK : textOf(element, lookup.texts)];
    seen.set(digest, twin + 1);
    trackedItems.set(`${digest} ${twin}`, { element, identity: digest, list: null, marks: [], isTouched: false });
    return { text, pick: { label: shorten(text, 40), digest, twin, twins: twins.get(digest)?.length } };
  });
}

/** The words of a row and of its fields, without its buttons' and without what may be a row's number. @param {Element} row */
function wordsOfRow(row) {
  const parts = inTreeOrder(row).filter((part) => !isConfidential(part) && !closestWhere(part, (at) => roleOf(at) === "button"));
  const own = (/** @type {Element} */ part) => asField(part)?.value ?? [...childrenOf(part)].map((child) => (child instanceof Text ? child.data : " ")).join("");
  return new Set(parts.flatMap((part) => own(part).match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !/^\d{1,3}$/.test(word)));
}

/** @param {Link[]} chain @param {number} height */
function listKey(chain, height) {
  return JSON.stringify([height, chain.slice(0, -1), { ...chain.at(-1), pick: null }]);
}

/** @param {Element[]} matches @param {Picked} pick @param {Link[]} chain @param {Lookup} lookup @returns {Element[]} */
function findLoopItem(matches, { digest, twin, twins }, chain, lookup) {
  const [key, height] = [`${digest} ${twin}`, parseInt(digest)];
  const identities = new Map(lookup.inOrder(matches).map((element) => [element, identityOf(element, height, lookup)]));
  const same = [...identities.keys()].filter((element) => identities.get(element) === digest);
  const last = trackedItems.get(key);
  const now = last && identities.get(last.element);
  // A framework may reuse a node for another record, so new words count only if they look like an edit.
  const wasEdited = (/** @type {TrackedItem} */ { element, isTouched, list, marks }) => {
    const others = (/** @type {Map<Element, string>} */ all) => [...all].flatMap(([other, identity]) => (other === element ? [] : identity)).join();
    const words = wordsOfRow(rowOf(element, height));
    return isTouched && list && others(list.identities) === others(identities) && marks.some((mark) => words.has(mark));
  };
  // Twins are told apart only by node identity, as they may have been reordered.
  const element = last && now && (now === last.identity || wasEdited(last)) ? last.element : twins === 1 && same.length === 1 ? same[0] : undefined;
  if (!element) return [];
  const list = { height, identities, parents: new Map(matches.map((match) => [match, parentOf(match)])), owners: null, latest: null };
  itemLists.set(listKey(chain, height), list);
  useItem(key, element, list);
  return [element];
}

/**
 * The loop item of a chain, if it is part of a long list and still is the node that it was, with the same words.
 * The rest of the page then need not be read, which keeps a row's cost independent of the list's length.
 * @param {Link[]} chain @returns {{link: Link, element: Element} | null}
 */
function unchangedItem(chain) {
  const end = chain.findLastIndex((link) => link.pick) + 1;
  const link = chain[end - 1];
  if (!link?.pick || !chain.slice(end - 1).every(isLocal)) return null;
  const key = `${link.pick.digest} ${link.pick.twin}`;
  const [last, list] = [trackedItems.get(key), itemLists.get(listKey(chain.slice(0, end), parseInt(key)))];
  if (!last?.element.isConnected || !list || list.identities.size <= LONG_LIST) return null;
  const [{ element }, cache] = [last, { texts: new Map() }];
  const matches = link.kind === "css" ? element.matches(link.text ?? "") : roleOf(element) === link.kind && !link.text;
  const isInPlace = matches && list.parents.get(element) === parentOf(element) && isPresent(element) && !isInert(element);
  if (!isInPlace || element.querySelector("slot") || identityOf(element, list.height, cache) !== last.identity) return null;
  if (list.latest?.isConnected) list.identities.set(list.latest, identityOf(list.latest, list.height, cache));
  else if (list.latest) list.identities.delete(list.latest);
  list.identities.set(element, last.identity);
  useItem(key, element, list);
  return { link, element };
}

/** Whether a link can be tested without the rest of the page. A test of an attribute needs all of its secret fields. @param {Link} link */
function isLocal({ kind, text, under, filters }) {
  return kind !== "xpath" && !(kind === "css" && text?.includes("[")) && typeof under !== "string" && !filters?.length;
}

/** Notes what it takes to follow an item through an edit. @param {string} key @param {Element} element @param {ItemList} list */
function useItem(key, element, list) {
  const [last, identity] = [trackedItems.get(key), list.identities.get(element) ?? ""];
  const marks = last?.element === element && last.marks.length ? last.marks : ownWords(element, list);
  const tracked = { element, identity, list, marks, isTouched: Boolean(last?.isTouched && list.identities.get(last.element) === last.identity) };
  const row = rowOf(element, 0);
  trackedItems.set(key, tracked);
  usedItems.set(row, [...(usedItems.get(row) ?? []).filter((other) => other !== last), tracked]);
  list.latest = element;
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, noteTouch, true);
}

/** The words that no other item has. @param {Element} element @param {ItemList} list */
function ownWords(element, list) {
  const unread = list.owners ? [list.latest ?? [], element].flat() : list.identities.keys();
  const owners = (list.owners ??= new Map());
  for (const item of unread) {
    for (const word of wordsOfRow(rowOf(item, list.height))) owners.set(word, owners.has(word) && owners.get(word) !== item ? null : item);
  }
  return [...wordsOfRow(rowOf(element, list.height))].filter((word) => owners.get(word) === element);
}
