// Hides attributes that mirror a secret field's value from selectors and from extracted HTML.

/** These say what a field is, and ordinary selectors need them. */
const STRUCTURAL_ATTRIBUTES = /^(type|id|name|class|role|autocomplete|placeholder|disabled|readonly|required|(max|min)length|tabindex|aria-(?!value).*)$/;

/** The attributes of a secret field and nearby elements before the secret was entered. @type {Map<Element, Map<string, string>>} */
const attributesBeforeEntry = new Map();

/** @param {Element} element @param {Attr} attribute */
function hasChangedSinceEntry(element, { name, value }) {
  const before = attributesBeforeEntry.get(element);
  return before !== undefined && before.get(name) !== value;
}

/** @param {Element} field */
function rememberAttributes(field) {
  const hiddenFields = selectAll("input[type=hidden]").filter((other) => formOf(other) === formOf(field));
  for (const element of [...lineage(field), ...hiddenFields]) {
    // One that has changed since an earlier entry stays hidden.
    const unchanged = [...element.attributes].filter((attribute) => !hasChangedSinceEntry(element, attribute));
    attributesBeforeEntry.set(element, new Map(unchanged.map(({ name, value }) => [name, value])));
  }
}

/** A field, and the custom elements that it is a part of. @param {Element} field @returns {Element[]} */
function withHosts(field) {
  const root = field.getRootNode();
  return root instanceof ShadowRoot ? [field, ...withHosts(root.host)] : [field];
}

const hiddenAttributesIn = memoiseBriefly((/** @type {SearchRoot[]} */ roots) => {
  /** @type {Map<Element, string[]>} */
  const hidden = new Map();
  /** @param {Element} element @param {(attribute: Attr) => boolean} test */
  const hide = (element, test) => {
    const names = [...element.attributes].filter((attribute) => !STRUCTURAL_ATTRIBUTES.test(attribute.name) && test(attribute)).map(({ name }) => name.toLowerCase());
    if (names.length) hidden.set(element, [...(hidden.get(element) ?? []), ...names]);
  };
  for (const element of attributesBeforeEntry.keys()) hide(element, (attribute) => /value/i.test(attribute.name) && hasChangedSinceEntry(element, attribute));
  for (const field of possibleSecretFields(roots).filter(isConfidential)) {
    // If the site filled the field, no change was observed, so compare values.
    const isCopy = (/** @type {Attr} */ { value }) => !secretFields.has(field) && value !== "" && value === contentOf(field);
    for (const owner of withHosts(field)) hide(owner, (attribute) => /value/i.test(attribute.name) || hasChangedSinceEntry(owner, attribute) || isCopy(attribute));
  }
  return hidden;
});

const currentRoots = memoiseBriefly((/** @type {Document} */ _page) => allRoots());

/** @param {Element} element @param {string} name */
function isHiddenAttribute(element, name) {
  return hiddenAttributesIn(currentRoots(document)).get(element)?.includes(name.toLowerCase()) ?? false;
}

/** A copy of a tree without its secret fields' content, and the original of each of its elements. @template {Element | Document} T @param {T} tree */
function copyWithoutSecretFields(tree) {
  // A document without a window runs no constructor and loads no image.
  const copy = /** @type {T} */ (tree instanceof Document ? tree.cloneNode(true) : document.implementation.createHTMLDocument().importNode(tree, true));
  const [elements, hidden] = [tree.querySelectorAll("*"), hiddenAttributesIn(currentRoots(document))];
  const originals = new Map([...copy.querySelectorAll("*")].map((inner, index) => [inner, /** @type {Element} */ (elements[index])]));
  for (const [inner, original] of originals) {
    for (const name of hidden.get(original) ?? []) inner.removeAttribute(name);
    if (isConfidential(original)) inner.replaceChildren();
  }
  return { copy, originals };
}

/** A selector for this element alone, within its own tree. @param {Element} element @returns {string} */
function positionSelector(element) {
  let position = 1;
  for (let at = element.previousElementSibling; at; at = at.previousElementSibling) position += 1;
  return element.parentElement ? `${positionSelector(element.parentElement)}>:nth-child(${position})` : `:nth-child(${position}):not(* *)`;
}

/**
 * Rewrites a CSS selector so that no test of a hidden attribute's value passes.
 * Any `[` counts as such a test unless it clearly is not, as skipping strings and comments needs a full CSS parser.
 * @param {string} selector @param {SearchRoot} root @param {Map<Element, string[]>} hidden
 */
function withoutHiddenTests(selector, root, hidden) {
  return selector.replace(/\\[^]|\[[^[\]=\\/]*\]|(\[)(?:\s*([\w-]+)\s*[~|^$*]?=)?/g, (whole, bracket, name) => {
    const owners = bracket ? [...hidden].filter(([, names]) => !name || names.includes(name.toLowerCase())).map(([owner]) => owner) : [];
    const excluded = owners.flatMap((owner) => {
      // `:host()` and `:host-context()` look out of a shadow tree.
      if (owner.getRootNode() !== root) return root instanceof ShadowRoot && containsDeep(owner, root.host) ? "*" : [];
      const own = positionSelector(owner);
      return owner.matches(own) ? own : "*";
    });
    return excluded.length ? `:not(${excluded.join()})${whole}` : whole;
  });
}

/** @param {string} selector @param {SearchRoot[]} roots */
function byCss(selector, roots) {
  const hidden = selector.includes("[") ? hiddenAttributesIn(roots) : new Map();
  return roots.flatMap((root) => [...root.querySelectorAll(withoutHiddenTests(selector, root, hidden))]);
}

/** @param {string} expression @param {SearchRoot[]} roots */
function byXpath(expression, roots) {
  const needsCopy = hiddenAttributesIn(roots).size > 0 || possibleSecretFields(roots).some((field) => field.firstChild && isConfidential(field));
  const { copy, originals } = needsCopy ? copyWithoutSecretFields(document) : { copy: document, originals: null };
  const result = copy.evaluate(expression, copy, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const elements = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index)).filter((node) => node instanceof Element);
  return elements.map((element) => originals?.get(element) ?? element);
}
