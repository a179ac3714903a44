// The part of a login that is not in cookies, and the input that a reload would lose.

/** Fields whose content was lost when a run resumed, until something is entered again. @type {Set<Element>} */
const lostFields = new Set();
for (const type of ["input", "change"]) addEventListener(type, (event) => lostFields.delete(/** @type {Element} */ (event.composedPath()[0])), true);

/** Each field under a key that survives a reload. */
function keyedFields() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return selectAll("input:not([type=hidden]),textarea,select").flatMap((element) => {
    const field = asField(element);
    if (!field) return [];
    const name = nameOf(field) || field.name || field.type;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [{ key: `${counts.get(name)} ${name}`, field }];
  });
}

/** @param {Field} field */
function wasEdited(field) {
  if (field instanceof HTMLSelectElement) return field.selectedIndex !== Math.max([...field.options].findIndex((option) => option.defaultSelected), 0);
  return isToggleInput(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue || (field.value !== "" && editedFields.has(field));
}

/** Frameworks copy the value into the attribute, which hides an edit. @type {WeakSet<EventTarget>} */
const editedFields = new WeakSet();
addEventListener("input", (event) => editedFields.add(event.composedPath()[0] ?? window), true);

/** @param {Field} field */
function valueDigest(field) {
  return isConfidential(field) ? 0 : digestOf(valueOf(field));
}

function pageState() {
  return {
    local: Object.entries(localStorage),
    session: Object.entries(sessionStorage),
    edited: keyedFields().filter(({ field }) => wasEdited(field)).map(({ key, field }) => [key, valueDigest(field)]),
  };
}

/** @param {[string, string][]} local @param {[string, string][]} session */
function restoreStorage(local, session) {
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const [key, value] of session) sessionStorage.setItem(key, value);
}

/** @param {[string, number][]} edited */
function noteLostFields(edited) {
  const digests = new Map(edited);
  for (const { key, field } of keyedFields()) {
    if (digests.has(key) && (digests.get(key) === 0 || digests.get(key) !== valueDigest(field))) lostFields.add(field);
  }
}

/** The lost fields that acting on this element would submit. @param {Element} element */
function lostInputOf(element) {
  return [...lostFields].filter((field) => field !== element && field.isConnected && formOf(field) === formOf(element)).map(describe);
}
