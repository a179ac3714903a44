// Partial texts, regular expressions and filters of a target.

/** @typedef {"whole" | "part" | "regex"} Comparison */
/** @typedef {Link & {within?: InnerTarget}} InnerTarget */
/**
 * @typedef {{test: "text", text: string, comparison: Comparison, is_wanted: boolean}
 *   | {test: "has", target: InnerTarget, is_wanted: boolean}
 *   | {test: "state", state: string, is_wanted: boolean}
 *   | {test: "level", level: number}} Filter
 */

/**
 * A test for a part of a text. It sees secrets masked, or a macro could guess one letter by letter.
 * @param {string} pattern @param {"part" | "regex"} comparison @returns {(text: string) => boolean}
 */
function partialTest(pattern, comparison) {
  const end = pattern.lastIndexOf("/");
  if (comparison === "regex" && (!pattern.startsWith("/") || end < 1)) throw new SyntaxError();
  const regex = comparison === "regex" ? new RegExp(pattern.slice(1, end), pattern.slice(end + 1)) : null;
  const part = normalise(pattern).toLowerCase();
  return (text) => (regex ? withoutSecrets(text).search(regex) >= 0 : withoutSecrets(text).toLowerCase().includes(part));
}

/** The values of those of the attributes that it has, unless they mirror a secret field. @param {Element} element @param {string[]} names */
function attributeTexts(element, names) {
  return names.filter((name) => element.hasAttribute(name) && !isHiddenAttribute(element, name)).map((name) => normalise(element.getAttribute(name) ?? ""));
}

/** The text as Playwright reads it: with what is hidden, and no space between blocks. @param {Element} element @param {Lookup} lookup */
function sourceText(element, lookup) {
  /** @param {Node} node @returns {string} */
  const raw = (node) => {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
    const isLeftOut = UNRENDERED.has(node.localName) || isInSecretEditor(node) || (node instanceof HTMLTextAreaElement && isConfidential(node));
    const text = lookup.sourceTexts.get(node) ?? (isLeftOut ? "" : [...childrenOf(node)].map(raw).join(""));
    lookup.sourceTexts.set(node, text);
    return text;
  };
  return normalise(raw(element));
}

/** The accessible description. @param {Element} element @param {Lookup} lookup */
function descriptionOf(element, lookup) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const parts = (element.getAttribute("aria-describedby") ?? "").split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
  const described = parts.map((part) => textOf(part, lookup.texts) || sourceText(part, lookup)).join(" ");
  return described || (attributeTexts(element, ["aria-description", "title"])[0] ?? "");
}

/** The elements of a kind whose text, label or name passes a test. @param {string} kind @param {(text: string) => boolean} test @param {Link[]} chain @param {Lookup} lookup */
function matchingPartly(kind, test, chain, lookup) {
  const all = (/** @type {string} */ selector) => lookup.inScope(selectAll(selector, lookup.roots), chain);
  const isShown = (/** @type {Element} */ element) => lookup.includeHidden || isPresent(element);
  // A name falls back to the title, which a page may set to a secret field's value.
  const isNamed = (/** @type {Element} */ element) => test(isHiddenAttribute(element, "title") ? (labelTexts(element, true)[0] ?? "") : nameOf(element));
  const attributes = KIND_ATTRIBUTES.get(kind);
  if (attributes) return all(attributes.map((name) => `[${name}]`).join()).filter((element) => attributeTexts(element, attributes).some(test));
  switch (kind) {
    case "text": {
      // Hidden matches are dropped last, or what is around one would match in its place.
      const inSource = innermost(all(":not(slot)").filter((element) => test(sourceText(element, lookup))));
      return innermost([...new Set([...all(":not(slot)").filter((element) => test(textOf(element, lookup.texts))), ...inSource])].filter(isShown));
    }
    case "label":
      return all(LABELLED).filter((element) => [...labelTexts(element), ...labelsOf(element).map((label) => sourceText(label, lookup))].some(test));
    case "description":
      return all("[aria-describedby],[aria-description],[title]").filter((element) => test(descriptionOf(element, lookup)));
    case "name":
      return innermost(all("*").filter((element) => hasOwnRole(element) && isNamed(element) && isShown(element)));
    default:
      return all(roleSelector(kind)).filter((element) => roleOf(element) === kind && isNamed(element));
  }
}

/** @param {Element[]} elements @param {Filter} filter @param {Lookup} lookup */
function applyFilter(elements, filter, lookup) {
  if (filter.test === "level") return elements.filter((element) => (roleOf(element) === "heading" || element.hasAttribute("aria-level")) && headingLevel(element) === filter.level);
  if (filter.test === "state") return elements.filter((element) => stateOf(element, filter.state) === filter.is_wanted);
  if (filter.test === "text" && filter.comparison !== "whole") {
    const test = partialTest(filter.text, filter.comparison);
    return elements.filter((element) => [textOf(element, lookup.texts), sourceText(element, lookup)].some(test) === filter.is_wanted);
  }
  const parts = filter.test === "has" ? smallestHolders(filter.target, lookup) : lookup.holdersOf(normalise(filter.text));
  const holders = new Set(parts.flatMap((part) => [...lineage(part)]));
  return elements.filter((element) => holders.has(element) === filter.is_wanted);
}

/** For each match of a target, the smallest element that holds both it and its containers. @param {InnerTarget} target @param {Lookup} lookup */
function smallestHolders(target, lookup) {
  /** @type {Link[]} */
  const chain = [];
  for (let link = /** @type {InnerTarget | undefined} */ (target); link; link = link.within) chain.unshift(link);
  /** @type {(Element | null)[]} */
  let found = lookup.all(chain);
  for (let end = chain.length; end > 0; end -= 1) {
    const links = chain.slice(0, end);
    const scopes = end > 1 ? lookup.scopesOf(links) : null;
    found = found.map((element) => element && closestWhere(firstScopeFor(element, links), (at) => scopes?.has(at) ?? true));
  }
  return found;
}

/** @param {Element} element @param {string} state @returns {boolean | null} `null` if it is neither, as a mixed checkbox is. */
function stateOf(element, state) {
  const aria = element.getAttribute(`aria-${state}`);
  if (state === "disabled") return isDisabled(element);
  if (state === "checked" && isToggleInput(element)) return element.indeterminate ? null : element.checked;
  if (state === "selected" && element instanceof HTMLOptionElement) return element.selected;
  if (state === "expanded" && element.matches("details,details > summary")) return Boolean(element.closest("details")?.open);
  return aria === "mixed" || (state === "expanded" && aria === null) ? null : aria === "true";
}
