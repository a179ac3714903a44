// Follows one secret while the host enters it, so that every field that gets a part is known.

/** @type {{secret: string, fields: Set<Element>, places: string[], before: Map<Element, string>} | null} */
let entry = null;

/** The boxes of a split code field, one per character. @param {Element} field */
function codeBoxes(field) {
  const selector = ["input[maxlength='1']", "input[size='1']"].find((kind) => field.matches(kind));
  if (!selector) return [];
  // Boxes that accept a paste have no `maxlength`. Unlike quantity fields, they have no text between them or distinct names.
  const areAlike = (/** @type {Element} */ at) => {
    const names = new Set([...at.querySelectorAll(selector)].map((box) => `${nameOf(box)} ${box.getAttribute("name") ?? ""}`.replace(/\d+/g, "")));
    return names.size === 1 && !/[\p{L}\p{N}]/u.test(textOf(at));
  };
  const isGroup = (/** @type {Element} */ at) => at.querySelectorAll(selector).length >= 4 && (selector.includes("maxlength") || areAlike(at));
  const group = [...lineage(field)].slice(1, 4).find(isGroup);
  return /** @type {HTMLInputElement[]} */ ([...(group?.querySelectorAll(selector) ?? [])]);
}

/** Whether typing continues in another field: a re-rendered copy, or the next box of a split code. @param {Element} from @param {Element} to */
function continuesIn(from, to) {
  const isBox = (/** @type {Element} */ box) => box instanceof HTMLInputElement && ((box.maxLength > 0 && box.maxLength <= 6) || codeBoxes(box).length > 0);
  return from.isConnected ? isBox(from) && isBox(to) && formOf(to) === formOf(from) : asField(to) !== null && describe(to) === describe(from);
}

/** @param {Element} element */
function contentOf(element) {
  return asField(element)?.value ?? (element instanceof HTMLElement ? element.innerText : "");
}

/** @param {Element} element */
function emptyField(element) {
  const field = asField(element);
  if (!contentOf(element)) return;
  if (field) {
    field.value = "";
    dispatchChange(field);
  } else if (focusOn(element, "all")) document.execCommand("delete");
}

/**
 * @param {Element} field @param {string} secret
 * @param {boolean} isGuessable If so, it must not be looked for by content.
 * @returns {string[]} The field's keys, which the host passes to later pages.
 */
function beginEntry(field, secret, isGuessable) {
  knowSecrets(isGuessable ? [] : [secret], []);
  const before = new Map(selectAll("input,textarea").map((other) => [other, contentOf(other)]));
  entry = { secret, fields: new Set([field, ...codeBoxes(field)]), places: fieldKeysOf(field), before };
  entry.fields.forEach(markSecretField);
  return entry.places;
}

/** Takes the focused field into the entry, if typing may go on there. @param {Element} from */
function followEntry(from) {
  const focused = focusedElement();
  if (!entry || !focused || !continuesIn(from, focused)) return false;
  if (entry.fields.has(focused)) return true;
  entry.fields.add(focused);
  markSecretField(focused);
  // The next keys replace what another box holds.
  return !from.isConnected || focusOn(focused, "all");
}

/** The entry's remaining fields, and their re-rendered copies. */
function fieldsOfEntry() {
  if (!entry) return [];
  const { fields, places, before } = entry;
  const isRedrawn = (/** @type {Element} */ field) => !before.has(field) && contentOf(field) !== "" && isVisible(field) && fieldKeysOf(field).some((place) => places.includes(place));
  return selectAll("*").filter((element) => fields.has(element) || (asField(element) && isRedrawn(element)));
}

/** The text entered so far, or `null` if the page has removed the fields. */
function textOfEntry() {
  const fields = fieldsOfEntry();
  return fields.length ? fields.map(contentOf).join("") : null;
}

/** @param {boolean} hasFailed */
function endEntry(hasFailed) {
  if (!entry) return;
  const [{ secret, before }, fields, text] = [entry, fieldsOfEntry(), textOfEntry()];
  entry = null;
  // A page may copy what arrives to another field, such as the one behind a "show" button.
  const isCopy = (/** @type {Element} */ field) => text && contentOf(field) === text && before.get(field) !== text;
  const holders = new Set([...fields, ...selectAll("input,textarea").filter(isCopy)]);
  holders.forEach(markSecretField);
  // The host cannot check an entry whose last key has opened a dialog.
  const isPart = text && text !== secret.trim() && text !== secret && secret.startsWith(text);
  if (hasFailed || isPart) holders.forEach(emptyField);
}
