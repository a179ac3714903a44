// The part of a login that is not in cookies, and the input that a reload would lose.

/** Fields whose content was lost when a run resumed, with what they held instead, until something is entered again. @type {Map<Element, number>} */
const lostFields = new Map();
/** The hidden fields that the checkpoint has and the restored page lacks, as a click had added them. @type {string[]} */
let missingFields = [];
for (const type of ["input", "change"]) addEventListener(type, (event) => lostFields.delete(/** @type {Element} */ (event.composedPath()[0])), true);

/** Each field under a key that survives a reload. A token is left out, as each load has its own. */
function keyedFields() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return selectAll("input,textarea,select").flatMap((element) => {
    const field = asField(element);
    if (!field || (field.type === "hidden" && /csrf|xsrf|token|nonce|^__/i.test(field.name))) return [];
    const name = field.type === "hidden" ? `hidden ${field.name}` : nameOf(field) || field.name || field.type;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return [{ key: `${counts.get(name)} ${name}`, field }];
  });
}

/** @param {Field} field */
function wasEdited(field) {
  if (editedFields.has(field) && (field instanceof HTMLSelectElement || isToggleInput(field))) return true;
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

/** @param {Element} element */
function markLost(element) {
  const field = asField(element);
  if (field) lostFields.set(field, valueDigest(field));
}

/** Compares the value too, as a script may refill a field without an event. @param {Element} element */
function isLost(element) {
  const field = asField(element);
  return field !== null && lostFields.get(field) === valueDigest(field);
}

function pageState() {
  // No value has the digest 0, so a field that is lost now is lost in the next resume too.
  const saved = keyedFields().map(({ key, field }) => ({ key, digest: isLost(field) ? 0 : valueDigest(field), isEdited: isLost(field) || wasEdited(field) }));
  return {
    local: Object.entries(localStorage),
    session: Object.entries(sessionStorage),
    edited: saved.filter(({ isEdited }) => isEdited).map(({ key, digest }) => [key, digest]),
    fields: saved.filter(({ digest }) => digest !== 0).map(({ key, digest }) => [key, digest]),
  };
}

/** @param {[string, string][]} local @param {[string, string][]} session */
function restoreStorage(local, session) {
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const [key, value] of session) sessionStorage.setItem(key, value);
}

function clearStorage() {
  localStorage.clear();
  sessionStorage.clear();
}

/** Waits until the page that opened this tab can run no more script. */
async function outliveOpener() {
  while (opener) await after(1);
}

/** @param {[string, number][]} edited */
function noteLostFields(edited) {
  const digests = new Map(edited);
  for (const { key, field } of keyedFields()) {
    if (digests.has(key) && (digests.get(key) === 0 || digests.get(key) !== valueDigest(field))) markLost(field);
    digests.delete(key);
  }
  missingFields = [...digests.keys()].flatMap((key) => /^\d+ (hidden .*)/.exec(key)?.[1] ?? []);
}

/** The current state of a field that an earlier step filled. @param {Element} element @param {[string, number][] | null} saved @param {string[]} choices @param {OptionKey} by */
function restoredField(element, saved, choices, by) {
  const own = window === top ? keyedFields().find(({ field }) => field === element) : undefined;
  const digest = own && new Map(saved).get(own.key);
  const wanted = optionsFor(element, choices, by);
  return {
    value: isConfidential(element) ? null : valueOf(element),
    hasChoices: element instanceof HTMLSelectElement ? typeof wanted !== "string" && wanted.length === element.selectedOptions.length && wanted.every((option) => option.selected) : null,
    isAsSaved: own && digest ? digest === valueDigest(own.field) : null,
  };
}

/** The lost fields that acting on this element may submit. A script can submit any form, as from a dialog. @param {Element} element */
function lostInputOf(element) {
  return [...[...lostFields.keys()].filter((field) => field !== element && field.isConnected && isLost(field)).map(describe), ...missingFields];
}
