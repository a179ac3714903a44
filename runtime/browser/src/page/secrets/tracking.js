// Tracks secret fields by identity, never by content, so that no result reveals their values.

/** Fields that a secret was entered into. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/** Those of them that hold it as text nodes. @type {Set<Element>} */
const secretEditors = new Set();
/** Fields that are or have been password fields. @type {WeakSet<Element>} */
const passwordFields = new WeakSet();
/** The keys of secret and password fields, as "show password" or going back may recreate the element. @type {Set<string>} */
const secretFieldKeys = new Set();
/** Fields whose whole content was typed as plain text. @type {WeakSet<Element>} */
const typedFields = new WeakSet();

/** The names of those fields in each shadow root, which outlast label changes. @type {WeakMap<Node, string[]>} */
const secretNames = new WeakMap();

/** @param {Element} field */
function identifiersOf(field) {
  return [field.getAttribute("name"), field.getAttribute("id")].flatMap((name) => name || []);
}

/** @param {Element} field @param {boolean} [isLoose] */
function noteFieldKeys(field, isLoose) {
  for (const place of fieldKeysOf(field, isLoose)) secretFieldKeys.add(place);
  const root = field.getRootNode();
  if (root instanceof ShadowRoot) secretNames.set(root, [...new Set([...(secretNames.get(root) ?? []), ...identifiersOf(field)])]);
}

/** @param {Element} field @param {boolean} [isLoose] Whether its label and its shape count too, which other fields may share. */
function fieldKeysOf(field, isLoose = hasEnteredSecret) {
  const loose = isLoose ? [nameOf(field), field.matches("[maxlength='1']") && "a code's box"] : [];
  // Instances of a component share their inner names, so qualify those with the host's.
  const root = field.getRootNode();
  const words = root instanceof ShadowRoot ? [root.host.getAttribute("name"), root.host.id, nameOf(field)].filter(Boolean) : [];
  const isNameless = root instanceof ShadowRoot && words.length === 0;
  const component = isNameless ? [root.host.localName, selectAll(CSS.escape(root.host.localName)).indexOf(root.host)] : words;
  const own = identifiersOf(field).map((name) => [...component, name].join(" "));
  return [...own, ...loose].filter(Boolean).map((word) => `${location.pathname} ${word}`);
}

/** @param {Element} field */
function notePasswordField(field) {
  passwordFields.add(field);
  noteFieldKeys(field, false);
}

/** @param {Element} field */
function markSecretField(field) {
  secretFields.add(field);
  if (!asField(field)) secretEditors.add(closestWhere(field, isEditingHost) ?? field);
  noteFieldKeys(field);
  rememberAttributes(field);
}

const typeWatcher = new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) if (oldValue?.toLowerCase() === "password" && target instanceof Element) notePasswordField(target);
});

/** @param {SearchRoot[]} roots */
function watchPasswordFields(roots) {
  for (const root of roots) typeWatcher.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
  selectAll("input[type=password]", roots).forEach(notePasswordField);
}

/** Notes a field whose content is about to be replaced by plain text. */
function noteTyping() {
  const field = focusedElement();
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return;
  if ((field.selectionEnd ?? 0) - (field.selectionStart ?? 0) === field.value.length) typedFields.add(field);
}

/** @param {Element} element */
function isMeantForSecrets(element) {
  return element instanceof HTMLInputElement && (element.type === "password" || /\bone-time-code\b/i.test(element.getAttribute("autocomplete") ?? ""));
}

/** @param {Element} element */
function isSensitiveField(element) {
  if (isMeantForSecrets(element) || passwordFields.has(element)) return true;
  const takesText = () => asField(element) && !isToggleInput(element) && !(element instanceof HTMLSelectElement);
  const names = secretNames.get(element.getRootNode());
  if (!(secretFieldKeys.size || names) || !takesText()) return false;
  return identifiersOf(element).some((name) => names?.includes(name)) || fieldKeysOf(element).some((place) => secretFieldKeys.has(place));
}

/** @param {Element | null} element */
function isInSecretEditor(element) {
  return secretEditors.size > 0 && closestWhere(element, (at) => secretEditors.has(at)) !== null;
}

/** Whether it took a secret, or the site may have filled it with one. @param {Element} element */
function holdsSecret(element) {
  const content = () => asField(element)?.value ?? (element instanceof HTMLElement && element.isContentEditable ? textOf(element) : "");
  const wasRefilled = hasEnteredSecret && !typedFields.has(element) && isSensitiveField(element) && content() !== "";
  return secretFields.has(element) || isInSecretEditor(element) || wasRefilled || showsSecret(content);
}

/** Whether its value must stay in the page. @param {Element} element */
function isConfidential(element) {
  return isSensitiveField(element) || holdsSecret(element);
}

/** @param {SearchRoot[]} [roots] */
function possibleSecretFields(roots) {
  return [...selectAll("input,textarea", roots), ...[...secretEditors].filter((editor) => editor.isConnected)];
}

/** Whether an event would copy a secret, or undo a part of one. @param {Event} event */
function reachesSecret(event) {
  // All fields of a document share one undo history.
  if (event instanceof InputEvent) return event.inputType.startsWith("history") && possibleSecretFields().some(holdsSecret);
  if (!["copy", "cut", "dragstart"].includes(event.type)) return false;
  const focused = focusedElement();
  if (focused && isConfidential(focused) && (hasEnteredSecret || !typedFields.has(focused))) return true;
  // A page's own Copy button may copy a field that is not selected.
  const mayTakeField = event.type === "copy" || !getSelection()?.isCollapsed;
  return (mayTakeField && possibleSecretFields().some(holdsSecret)) || (!getSelection()?.isCollapsed && showsSecret(shownText));
}
