// The refs that snapshots hand out. One stands for an element only while that keeps its role and its name.

/** @typedef {{ref: string, prefix: string, element: WeakRef<Element>, role: string, name: string}} GivenRef */

/** Every ref of this document, so that a stale one can still be explained. @type {Map<string, GivenRef>} */
const givenRefs = new Map();
/** @type {WeakMap<Element, GivenRef>} */
const currentRefs = new WeakMap();

/** @param {Element} element @param {string} role @param {string} name @param {string} prefix */
function giveRef(element, role, name, prefix) {
  let given = currentRefs.get(element);
  if (!given || given.role !== role || given.name !== name || given.prefix !== prefix) {
    given = { ref: `${prefix}e${givenRefs.size + 1}`, prefix, element: new WeakRef(element), role, name };
    givenRefs.set(given.ref, given);
    currentRefs.set(element, given);
  }
  return given.ref;
}

/** The element as it is now, or `null` if it has left the page. @param {GivenRef} given */
function bearerOf(given) {
  const element = given.element.deref();
  if (!element?.isConnected || element.ownerDocument !== document) return null;
  const role = lineRoleOf(element);
  return { element, role, name: collapseSpaces(lineNameOf(element, role).text) };
}

/** @param {string} ref */
function elementOfRef(ref) {
  const given = givenRefs.get(ref);
  const now = given && bearerOf(given);
  return now && now.role === given.role && now.name === given.name ? now.element : null;
}

/** What a ref stood for and what that has become, or `null` if it is not ours. @param {string} ref */
function fateOfRef(ref) {
  const given = givenRefs.get(ref);
  if (!given) return null;
  const inWords = (/** @type {{role: string, name: string}} */ { role, name }) => (role || "generic") + (name && ` ${JSON.stringify(shorten(withoutSecrets(name), 80))}`);
  const now = bearerOf(given);
  return { was: inWords(given), now: now && inWords(now) };
}
