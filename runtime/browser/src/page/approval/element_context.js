// An element's context, as shown for approval at a gate: its record, fields and screenshot.

const MAX_FIELDS = 200;
const MAX_CONTEXT = 4000;

/** The fields and editors that have had input. @type {Set<Element>} */
const touchedFields = new Set();
/** Their names, as a form may be drawn anew. @type {Set<string>} */
const touchedNames = new Set();
/** The names of the files that were chosen, which many pages upload at once and clear from the field. @type {Set<string>} */
const attachedFiles = new Set();
for (const type of ["input", "change", "drop"]) addEventListener(type, noteEdit, true);

/** @param {Event} event */
function noteEdit(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return;
  const files = event instanceof DragEvent ? event.dataTransfer?.files : target instanceof HTMLInputElement ? target.files : null;
  for (const file of files ?? []) attachedFiles.add(file.name);
  for (const field of touchedFields) if (!field.isConnected) touchedFields.delete(field);
  if (event.type === "drop") return;
  touchedFields.add(target);
  if (target.getAttribute("name")) touchedNames.add(target.getAttribute("name") ?? "");
}

/** The content of rich text editors, including those in same-origin frames, and attached files. @param {Element} scope */
function editorFields(scope) {
  const framed = selectAll("iframe").filter((frame) => containsDeep(scope, frame)).flatMap((frame) => [...(/** @type {HTMLIFrameElement} */ (frame).contentDocument?.querySelectorAll("[contenteditable=true]") ?? [])]);
  const editors = selectAll("[contenteditable]").filter((editor) => isEditingHost(editor) && isVisible(editor) && (containsDeep(scope, editor) || touchedFields.has(editor)));
  const field = (/** @type {string} */ label, /** @type {string} */ value) => ({ label: shorten(label, 200), value, isHidden: false, isEdited: true });
  return [
    ...editors.map((editor) => field(nameOf(editor) || "Editor", isConfidential(editor) ? MASK : textOf(editor))),
    ...framed.map((editor) => field("Editor", withoutSecrets(normalise(/** @type {HTMLElement} */ (editor).innerText)))),
    ...[...attachedFiles].map((name) => field("Attachment", name)),
  ].filter(({ value }) => value);
}

/** @param {Element} element */
function formOf(element) {
  const own = "form" in element && element.form instanceof HTMLFormElement ? element.form : null;
  return own ?? closestWhere(element, (at) => at.localName === "form");
}

/** @param {Element} scope @returns {Field[]} */
function fieldsIn(scope) {
  const attached = scope instanceof HTMLFormElement ? selectAll("[form]").filter((element) => formOf(element) === scope) : [];
  return [...new Set([...inTreeOrder(scope), ...attached])].flatMap((element) => asField(element) ?? []);
}

/** @param {Element} element */
function elementContextOf(element) {
  const form = formOf(element);
  const isRow = (/** @type {Element} */ at) => ["row", "listitem", "article"].includes(roleOf(at)) && textOf(at) !== textOf(element);
  const row = closestWhere(parentOf(element), isRow);
  const panel = closestWhere(element, (at) => at.matches("dialog,[role=dialog],[role=alertdialog],section,main,[role=main],#content,body"));
  const scope = form ?? row ?? panel ?? element;
  const filled = fieldsIn(scope).filter((field) => (isToggleInput(field) ? field.checked : field.value !== "") && !field.disabled);
  const ownFields = filled.map((field) => {
    const name = field.getAttribute("name") ?? "";
    const isHidden = !isPresent(field);
    const isConcealed = isConfidential(field) || (isHidden && /csrf|token|nonce|^__/i.test(name));
    const ownRow = isToggleInput(field) && !nameOf(field) ? closestWhere(field, isRow) : null;
    const label = (isHidden ? name : nameOf(field)) || (ownRow && textOf(ownRow)) || name || field.type;
    return { label: shorten(label, 200), value: isConcealed ? MASK : isHidden ? field.value : valueOf(field), isHidden, isEdited: touchedFields.has(field) || touchedNames.has(name) };
  });
  const fields = [...editorFields(scope), ...ownFields];
  // A confirmation often names what it will destroy beside a form that holds only ids.
  const around = row ?? (form && fields.some((field) => !field.isHidden) ? form : panel);
  const [record, context] = ignoringClocks(`${recordOf(element, row)}\n${around ? stableText(around, element) : ""}`).split("\n");
  // The text of a whole list would name other records, and perhaps not this one.
  const card = around && around === panel ? cardOf(element, around) : null;
  // Submitted values can change while labels do not, so digest them too, except rotating tokens.
  const rotates = (/** @type {Field} */ field) => /csrf|xsrf|nonce|authenticity|verificationtoken/i.test(field.name);
  const sent = (/** @type {Field} */ field) => (field instanceof HTMLSelectElement ? [...field.selectedOptions].map(({ value }) => value) : field.value);
  const watched = filled.filter((field) => !rotates(field));
  const submitted = [tokenOf(watched.filter(isConfidential)), ...watched.map((field) => [field.name, isConfidential(field) || sent(field)])];
  const destination = [element, form].map((at) => ["href", "action", "formaction", "method", "formmethod", "name", "value"].map((name) => (at && !asField(at) ? at.getAttribute(name) : null)));
  return {
    element: describe(element),
    record: shorten(record ?? "", 200),
    context: shorten(card ? ignoringClocks(stableText(card, element)) : (context ?? ""), MAX_CONTEXT),
    fields: fields.slice(0, MAX_FIELDS).map((field) => ({ ...field, value: shortenMiddle(field.value) })),
    moreFields: Math.max(fields.length - MAX_FIELDS, 0),
    digest: digestOf(JSON.stringify([context, fields, submitted, destination])),
  };
}

let secretState = { values: "[]", token: 0 };

/** A token that stays the same while these fields' values do. A digest of them would confirm a guess. @param {Field[]} fields */
function tokenOf(fields) {
  const values = JSON.stringify(fields.map((field) => field.value));
  if (values !== secretState.values) secretState = { values, token: Math.random() };
  return secretState.token;
}

/** Shortens in the middle, so that padding cannot hide either end of a value. @param {string} value */
function shortenMiddle(value) {
  const text = value.length > MAX_CONTEXT ? withoutSecrets(value) : value;
  if (text.length <= MAX_CONTEXT) return text;
  const [start, end] = [text.slice(0, MAX_CONTEXT / 2), text.slice(-MAX_CONTEXT / 2)];
  // A cut can fall inside a surrogate pair, which the host could not read.
  return `${start}…(${text.length - MAX_CONTEXT} more characters)…${end}`.replace(/\p{Surrogate}/gu, "");
}

/** FNV-1a. It detects changes in truncated content, but is no defence against a hostile site. @param {string} text */
function digestOf(text) {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index += 1) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/** All the text that a screenshot could show. */
function shownText() {
  const values = selectAll("input,textarea").map(valueOf);
  return [document.documentElement ? rawText(document.documentElement) : "", ...values].join("\n");
}

/** @type {HTMLElement | null} */
let overlay = null;
/** Hide the secrets themselves too: a full-page screenshot or a PDF may reflow under the overlay. @type {Animation[]} */
let maskAnimations = [];

/** Draws over the page for a screenshot. @param {Element | null} marked @param {string[]} secrets */
function decorate(marked, secrets) {
  undecorate();
  const isShown = (/** @type {Element} */ field) => isSensitiveField(field) && !isMeantForSecrets(field);
  const covered = possibleSecretFields().filter((field) => holdsSecret(field) || isShown(field) || secrets.some((secret) => valueOf(field).includes(secret)));
  const lookup = new Lookup();
  covered.push(...secrets.flatMap((secret) => lookup.withText(normalise(secret), true)));
  if (!marked && !covered.length) return;
  const layer = document.createElement("refrain-overlay");
  /** @param {Element} element @param {string} style */
  const draw = (element, style) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const box = layer.appendChild(document.createElement("refrain-box"));
    box.style.cssText = `all:initial;pointer-events:none;position:fixed;left:${left}px;top:${top}px;width:${width}px;height:${height}px;${style}`;
  };
  maskAnimations = covered.map((element) => element.animate({ opacity: 0, visibility: containsDeep(element, focusedElement()) ? "visible" : "hidden" }, { fill: "forwards" }));
  for (const element of covered) draw(element, "background:#333");
  if (marked) draw(marked, "outline:3px solid #e5484d;outline-offset:3px;border-radius:4px");
  layer.style.cssText = "all:initial;pointer-events:none;position:fixed";
  // The top layer lies above the page's own modals.
  layer.popover = "manual";
  overlay = document.documentElement.appendChild(layer);
  layer.showPopover();
}

function undecorate() {
  for (const fading of maskAnimations.splice(0)) fading.cancel();
  overlay?.remove();
  overlay = null;
}
