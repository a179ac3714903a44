// Keeps a macro from learning the secrets that have been entered on this site.

/** Fields that a secret was entered into. @type {WeakSet<Element>} */
const secretFields = new WeakSet();
/** The host repeats them to each new page of the site, which may show them again. @type {Set<string>} */
const enteredSecrets = new Set();

const MASK = "••••••";

/** @param {() => string} read Called only if there is a secret to look for. */
function showsSecret(read) {
  const text = enteredSecrets.size ? read() : "";
  return [...enteredSecrets].some((secret) => text.includes(secret) || text.includes(encodeURIComponent(secret)));
}

/** @param {Element} element */
function holdsSecret(element) {
  const content = () => asField(element)?.value ?? (element instanceof HTMLElement && element.isContentEditable ? textOf(element) : "");
  return secretFields.has(element) || showsSecret(content);
}

/** @param {Element} element */
function isMeantForSecrets(element) {
  return element instanceof HTMLInputElement && (element.type === "password" || /\bone-time-code\b/i.test(element.getAttribute("autocomplete") ?? ""));
}

/** Password fields that a "show" button has made plain. @type {WeakSet<Node>} */
const unveiledFields = new WeakSet();
const typeWatcher = new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) if (oldValue?.toLowerCase() === "password") unveiledFields.add(target);
});

/** Whether its value must stay in the page. @param {Element} element */
function isConfidential(element) {
  return isMeantForSecrets(element) || unveiledFields.has(element) || holdsSecret(element);
}

/** @param {string} text */
function withoutSecrets(text) {
  return [...enteredSecrets].reduce((rest, secret) => rest.replaceAll(secret, MASK).replaceAll(normalise(secret) || secret, MASK).replaceAll(encodeURIComponent(secret), MASK), text);
}

/** Cuts a text short. Secrets go first, as the host would not know the half of one. @param {string} text @param {number} limit */
function shorten(text, limit) {
  if (text.length <= limit) return text;
  const masked = withoutSecrets(text);
  return masked.length > limit ? `${masked.slice(0, limit)}…` : masked;
}

/** Every text and attribute value of the page, shown or not. */
function markupText() {
  return [...allRoots().map((root) => (root instanceof Document ? root.documentElement : root).textContent), ...selectAll("*").flatMap((element) => [...element.attributes].map(({ value }) => value))].join("\n");
}

/** Whether a selector tests a part of a text while the markup holds a secret, and so could spell it out. @param {Link} link */
function probesSecret({ kind, text }) {
  // Quoted text is not skipped, as finding its end would take the browser's own parser.
  const testsPart = kind === "xpath" ? /contains|starts-with|substring|string-length|translate|lang\s*\(|floor|ceiling|round\s*\(|[<>]|mod(?![a-z])/ : /[$^*|~]\s*(\/\*[^]*)?=/;
  return (kind === "css" || kind === "xpath") && testsPart.test(text ?? "") && showsSecret(markupText);
}
