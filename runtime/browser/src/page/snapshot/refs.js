// The refs that snapshots issue. A ref is valid only while its element keeps its role and name.

/** @typedef {{ref: string, prefix: string, element: WeakRef<Element>, role: string, name: string}} IssuedRef */

/** Every ref of this document, so that a stale one can still be explained. @type {Map<string, IssuedRef>} */
const issuedRefs = new Map();
/** @type {WeakMap<Element, IssuedRef>} */
const currentRefs = new WeakMap();

/** @param {Element} element @param {string} role @param {string} name @param {string} prefix */
function issueRef(element, role, name, prefix) {
  let given = currentRefs.get(element);
  if (!given || given.role !== role || given.name !== name || given.prefix !== prefix) {
    given = { ref: `${prefix}e${issuedRefs.size + 1}`, prefix, element: new WeakRef(element), role, name };
    issuedRefs.set(given.ref, given);
    currentRefs.set(element, given);
  }
  return given.ref;
}

/** The element as it is now, or `null` if it has left the page. @param {IssuedRef} given */
function currentStateOf(given) {
  const element = given.element.deref();
  if (!element?.isConnected || element.ownerDocument !== document) return null;
  const role = lineRoleOf(element);
  return { element, role, name: collapseSpaces(lineNameOf(element, role).text) };
}

/** @param {string} ref */
function elementOfRef(ref) {
  const given = issuedRefs.get(ref);
  const now = given && currentStateOf(given);
  return now && now.role === given.role && now.name === given.name ? now.element : null;
}

/** A ref's element as it was and as it is now, or `null` if the ref is not from this frame. @param {string} ref */
function refHistory(ref) {
  const given = issuedRefs.get(ref);
  if (!given) return null;
  const inWords = (/** @type {{role: string, name: string}} */ { role, name }) => (role || "generic") + (name && ` ${JSON.stringify(shorten(withoutSecrets(name), 80))}`);
  const now = currentStateOf(given);
  return { was: inWords(given), now: now && inWords(now) };
}
