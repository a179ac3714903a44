// The secret values entered on this site, for masking them if it shows them again.

/** Only unguessable secrets, because each comparison could confirm a guess. @type {Set<string>} */
const enteredSecrets = new Set();
let hasEnteredSecret = false;

const MASK = "••••••";

/** @param {() => string} read Called only if there is a secret to look for. */
function showsSecret(read) {
  const text = enteredSecrets.size ? read() : "";
  return [...enteredSecrets].some((secret) => text.includes(secret) || text.includes(encodeURIComponent(secret)));
}

/** The host repeats this to each new page of the site. @param {string[]} secrets @param {string[]} places */
function knowSecrets(secrets, places) {
  hasEnteredSecret = true;
  for (const secret of secrets) enteredSecrets.add(secret);
  for (const place of places) secretFieldKeys.add(place);
}

/** @param {string} text */
function withoutSecrets(text) {
  return [...enteredSecrets].reduce((rest, secret) => rest.replaceAll(secret, MASK).replaceAll(normalise(secret) || secret, MASK).replaceAll(encodeURIComponent(secret), MASK), text);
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
