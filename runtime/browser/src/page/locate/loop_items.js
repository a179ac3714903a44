// The items of a loop. They are identified by their text and their row's, as positions shift when rows go.

/** @typedef {{label: string, digest: string, twin: number, twins: number}} Picked */

/**
 * The last known state of a loop item in this document.
 * @typedef {object} TrackedItem
 * @property {Element} element Its last node.
 * @property {string} identity That node's digest then.
 * @property {string} others The other items' digests then.
 * @property {string[]} marks The words that only it had.
 * @property {boolean} isTouched Input has reached it since.
 */

/** @type {Map<string, TrackedItem>} */
const trackedItems = new Map();
/** The items that a step has used. @type {Set<TrackedItem>} */
const usedItems = new Set();

/** @param {Event} event */
function noteTouch(event) {
  const [hit] = event.composedPath();
  for (const tracked of usedItems) if (hit instanceof Element && containsDeep(rowOf(tracked.element, 0), hit)) tracked.isTouched = true;
}

/** The element's row, or the ancestor `height` levels above it, which tells identical rows apart. @param {Element} element @param {number} height */
function rowOf(element, height) {
  const row = closestWhere(element, (at) => ["row", "listitem", "article"].includes(roleOf(at))) ?? element;
  return [...lineage(row)][height] ?? row;
}

/** The digest is journalled, so no secret goes into it. @param {Element} element @param {number} height @param {Lookup} lookup */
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
    trackedItems.set(`${digest} ${twin}`, { element, identity: digest, others: "", marks: [], isTouched: false });
    return { text, pick: { label: shorten(text, 40), digest, twin, twins: twins.get(digest)?.length } };
  });
}

/** The words of a row and of its fields, without its buttons' and without what may be a row's number. @param {Element} row */
function wordsOfRow(row) {
  const parts = inTreeOrder(row).filter((part) => !isConfidential(part) && !closestWhere(part, (at) => roleOf(at) === "button"));
  const own = (/** @type {Element} */ part) => asField(part)?.value ?? [...childrenOf(part)].map((child) => (child instanceof Text ? child.data : " ")).join("");
  return new Set(parts.flatMap((part) => own(part).match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !/^\d{1,3}$/.test(word)));
}

/** @param {Element[]} matches @param {Picked} pick @param {Lookup} lookup @returns {Element[]} */
function findLoopItem(matches, { digest, twin, twins }, lookup) {
  const [key, height] = [`${digest} ${twin}`, parseInt(digest)];
  const identities = new Map(lookup.inOrder(matches).map((element) => [element, identityOf(element, height, lookup)]));
  const othersThan = (/** @type {Element} */ one) => [...identities].flatMap(([element, identity]) => (element === one ? [] : identity)).join();
  const same = [...identities.keys()].filter((element) => identities.get(element) === digest);
  const last = trackedItems.get(key);
  const now = last && identities.get(last.element);
  // A framework may reuse a node for another record, so new words count only if they look like an edit.
  const wasEdited = (/** @type {TrackedItem} */ { element, isTouched, others, marks }) => {
    const words = wordsOfRow(rowOf(element, height));
    return isTouched && others === othersThan(element) && marks.some((mark) => words.has(mark));
  };
  // Twins are told apart only by node identity, as they may have been reordered.
  const element = last && now && (now === last.identity || wasEdited(last)) ? last.element : twins === 1 && same.length === 1 ? same[0] : undefined;
  if (!element) return [];
  const isKnown = last?.element === element && last.marks.length > 0;
  const elsewhere = new Set(isKnown ? [] : [...identities.keys()].flatMap((other) => (other === element ? [] : [...wordsOfRow(rowOf(other, height))])));
  const marks = isKnown ? last.marks : [...wordsOfRow(rowOf(element, height))].filter((word) => !elsewhere.has(word));
  const tracked = { element, identity: identities.get(element) ?? "", others: othersThan(element), marks, isTouched: Boolean(last?.isTouched && now === last.identity) };
  if (last) usedItems.delete(last);
  trackedItems.set(key, tracked);
  usedItems.add(tracked);
  for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, noteTouch, true);
  return [element];
}
