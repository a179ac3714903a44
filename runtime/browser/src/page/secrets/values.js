// The secret values entered on this site, for masking them if it shows them again.

/** Each as it may be written, the longest first. Only unguessable secrets, because each comparison could confirm a guess. @type {Set<string>} */
let enteredSecrets = new Set();
let hasEnteredSecret = false;

const MASK = "••••••";

/** @param {() => string} read Called only if there is a secret to look for. */
function showsSecret(read) {
  const text = enteredSecrets.size ? read() : "";
  return [...enteredSecrets].some((secret) => text.includes(secret));
}

/** The host repeats this to each new page of the site. @param {string[]} secrets @param {string[]} places */
function knowSecrets(secrets, places) {
  hasEnteredSecret = true;
  enteredSecrets = new Set([...enteredSecrets, ...secrets.flatMap(formsOf)].sort((one, other) => other.length - one.length));
  for (const place of places) secretFieldKeys.add(place);
}

/** The encodings that the host masks too. A selector could otherwise test them letter by letter. @param {string} secret */
function formsOf(secret) {
  const escaped = [encodeURIComponent(secret), new URLSearchParams({ "": secret }).toString().slice(1)];
  const bytes = String.fromCharCode(...new TextEncoder().encode(secret));
  // Within a longer text, base64 has three alignments, and the characters at both ends depend on their neighbours.
  const aligned = [0, 1, 2].map((skip) => btoa(bytes.slice(skip, bytes.length - ((bytes.length - skip) % 3))));
  const base64 = [btoa(bytes), ...aligned].filter((form) => form.length >= 8).flatMap((form) => [form, form.replaceAll("+", "-").replaceAll("/", "_")]);
  return [secret, normalise(secret) || secret, JSON.stringify(secret).slice(1, -1), ...escaped, ...escaped.map(encodeURIComponent), ...base64];
}

/** @param {string} text */
function withoutSecrets(text) {
  return [...enteredSecrets].reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
}

/** Whether a field holds a secret, or the page shows one. */
function showsAnySecret() {
  return possibleSecretFields().some(holdsSecret) || showsSecret(shownText);
}

/** Truncates a text. Masks first, as the host would not recognise half a secret. @param {string} text @param {number} limit */
function shorten(text, limit) {
  if (text.length <= limit) return text;
  const masked = withoutSecrets(text);
  return masked.length > limit ? `${masked.slice(0, limit)}…` : masked;
}

/** @param {Document | ShadowRoot} root */
function textOutsideSecretFields(root) {
  let text = "";
  for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    const parent = walker.currentNode.parentElement;
    if (!isInSecretEditor(parent) && !(parent instanceof HTMLTextAreaElement && isConfidential(parent))) text += walker.currentNode.nodeValue;
  }
  return text;
}

/** Every text and attribute value that a selector can test, shown or not. */
function markupText() {
  const valuesOf = (/** @type {Element} */ element) => [...element.attributes].filter(({ name }) => !isHiddenAttribute(element, name)).map(({ value }) => value);
  return [...allRoots().map(textOutsideSecretFields), ...selectAll("*").flatMap(valuesOf)].join("\n");
}

/** Whether a selector tests substrings while the markup has a secret, and so could leak it piece by piece. @param {Link} link */
function probesSecret({ kind, text }) {
  // Quoted text is not skipped, as finding its end would take the browser's own parser.
  const testsPart = kind === "xpath" ? /contains|starts-with|substring|string-length|translate|lang\s*\(|floor|ceiling|round\s*\(|[<>]|mod(?![a-z])/ : /[$^*|~]\s*(\/\*[^]*)?=/;
  return (kind === "css" || kind === "xpath") && testsPart.test(text ?? "") && showsSecret(markupText);
}
