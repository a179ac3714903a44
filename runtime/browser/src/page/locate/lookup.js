// Finds the elements that a target describes, within one frame.

/**
 * One link of a target. A chain runs from the outermost container to the element itself.
 * @typedef {{kind: string, text?: string | null, nth?: number | null, under?: string | null, partial?: boolean, pick?: Picked | null,
 *   comparison?: Comparison | null, filters?: Filter[]}} Link
 */

/** Container roles, which match by the full text of any element inside them. */
const GROUPING_ROLES = new Set([
  "row", "listitem", "article", "group", "region", "form", "dialog", "alertdialog", "table", "list", "alert", "status", "paragraph", "figure",
]);

/** One query of the page. It caches, so it must not outlive the task that made it. */
class Lookup {
  /** @type {Map<Element, string>} */
  texts = new Map();
  /** @type {Map<Element, string>} */
  sourceTexts = new Map();
  /** @type {Element[] | null} */
  order = null;
  /** @type {Map<string, Set<Element>>} */
  scopes = new Map();

  /** @param {boolean} [includeHidden] @param {ReturnType<typeof unchangedItem>} [item] A link's known match, outside which nothing is read. */
  constructor(includeHidden = false, item = null) {
    this.item = item;
    /** @type {SearchRoot[]} */
    this.roots = item ? [item.element, ...inTreeOrder(item.element).flatMap((part) => shadowOf(part) ?? [])] : allRoots();
    this.includeHidden = includeHidden;
  }

  /** The matches of a chain. The last link's `nth` is left to the caller, who sees every frame. @param {Link[]} chain */
  all(chain) {
    const last = chain.at(-1);
    if (this.item && last === this.item.link) return [this.item.element];
    const found = last ? this.narrow(this.matching(last, false, chain), chain) : [];
    // An open list of suggestions often shares its field's label.
    return last?.kind === "label" && !last.nth ? prefer(found, (element) => !isPopupOf(element, found)) : found;
  }

  /** Keeps the `elements` that are in the chain's scope. @param {Element[]} elements @param {Link[]} chain */
  narrow(elements, chain) {
    const [last, container] = [chain.at(-1), chain.at(-2)];
    let kept = this.inScope(elements, chain);
    for (const filter of last?.filters ?? []) kept = applyFilter(kept, filter, this);
    if (container) {
      const scopes = this.scopesOf(chain);
      // A row's own button comes before those of the rows nested in it.
      const isOwn = (/** @type {Element} */ element) => scopes.has(closestWhere(parentOf(element), (at) => roleOf(at) === container.kind) ?? element);
      if (container.text) kept = prefer(kept, isOwn);
    }
    kept = kept.filter((element) => this.includeHidden || isPresent(element));
    if (typeof last?.under === "string") kept = this.under(kept, last.under);
    kept = prefer(kept, (element) => !isInert(element));
    if (last?.pick) return findLoopItem(kept, last.pick, chain, this);
    return last?.nth ? this.inOrder(kept) : kept;
  }

  /** @param {Element[]} elements */
  inOrder(elements) {
    const wanted = new Set(elements);
    return elements.length < 2 ? elements : this.ordered().filter((element) => wanted.has(element));
  }

  /** @param {Link[]} chain */
  scopesOf(chain) {
    const key = JSON.stringify(chain.slice(0, -1));
    const scopes = this.scopes.get(key) ?? new Set(this.containers(chain.slice(0, -1)));
    this.scopes.set(key, scopes);
    return scopes;
  }

  /** @param {Element[]} elements @param {Link[]} chain */
  inScope(elements, chain) {
    const scopes = chain.length > 1 ? this.scopesOf(chain) : null;
    return scopes ? elements.filter((element) => scopes.size && closestWhere(firstScopeFor(element, chain), (at) => scopes.has(at))) : elements;
  }

  /** @param {Link[]} chain @returns {Element[]} */
  containers(chain) {
    const link = chain.at(-1);
    if (!link) return [];
    if (link === this.item?.link) return [this.item.element];
    const found = this.narrow(this.matching(link, true, chain), chain);
    return link.nth ? found.slice(link.nth - 1, link.nth) : found;
  }

  /** @param {Link} link @param {boolean} isContainer @param {Link[]} [chain] Saves naming what is out of its scope. @returns {Element[]} */
  matching({ kind, text, partial, comparison }, isContainer, chain = []) {
    if (comparison && comparison !== "whole") return matchingPartly(kind, partialTest(text ?? "", comparison), chain, this);
    const wanted = normalise(text ?? "");
    const attributes = KIND_ATTRIBUTES.get(kind);
    if (attributes) return selectAll(attributes.map((name) => `[${name}]`).join(), this.roots).filter((element) => attributeTexts(element, attributes).includes(wanted));
    switch (kind) {
      case "css":
        return byCss(text ?? "", this.roots);
      case "enabled":
        return [...(chain.length > 1 ? this.scopesOf(chain) : selectAll(CONTROLS, this.roots))].filter((element) => !looksDisabled(element));
      case "description":
        return matchingPartly(kind, (own) => own === wanted, chain, this);
      case "ref":
        return [elementOfRef(text ?? "") ?? []].flat();
      case "xpath":
        return byXpath(text ?? "", this.roots);
      case "text":
        return partial && wanted.includes(WILDCARD) ? this.withParts(wanted.split(WILDCARD).map(normalise)) : this.withText(wanted, partial ?? false);
      case "name": {
        const withRoles = selectAll("*", this.roots).filter((element) => hasOwnRole(element) && mayHaveName(element, wanted));
        return innermost(withName(wanted, withRoles, (element) => namesOf(element, this.texts)).filter(isPresent));
      }
      case "label": {
        const mayFit = (/** @type {Element} */ element) => hasAriaName(element) || labelsOf(element).some((label) => !hasOtherText(label, wanted));
        const labelled = selectAll(LABELLED, this.roots).filter(mayFit);
        const loose = selectAll("label:not([for])", this.roots).filter((label) => !label.querySelector("input,textarea,select")).flatMap((label) => withName(wanted, fieldBeside(label), () => [textOf(label, this.texts)]));
        return innermost([...withName(wanted, labelled, (element) => labelTexts(element)), ...loose]);
      }
    }
    const withRole = this.inScope(selectAll(roleSelector(kind), this.roots), chain).filter((element) => roleOf(element) === kind);
    if (typeof text !== "string") return withRole;
    if (wanted.includes(ANY_NUMBER) && !isContainer && !GROUPING_ROLES.has(kind)) return withRole.filter((element) => fitsNumbered(nameOf(element), wanted));
    const holders = isContainer || GROUPING_ROLES.has(kind) ? this.holdersOf(wanted) : [];
    const among = (/** @type {Element[]} */ elements) => withName(wanted, elements.filter((element) => !isNamedOtherwise(element, kind, wanted)), (element) => namesOf(element, this.texts));
    // Computing thousands of names is slow, so filter first. The rest could be named only by CSS.
    const likely = withRole.length > MANY ? withRole.filter((element) => mayHaveName(element, wanted)) : withRole;
    let named = among(likely);
    if (!named.length && !holders.length && likely.length < withRole.length) named = among(withRole);
    if (!named.length && PRESSED_ROLES.has(kind)) named = likely.filter((element) => element.firstElementChild && nameWithoutCount(element) === wanted);
    const around = new Set([...named, ...holders.map((holder) => closestWhere(holder, (at) => roleOf(at) === kind))]);
    return withRole.filter((element) => around.has(element));
  }

  /** The elements by whose whole text a container is known. @param {string} wanted */
  holdersOf(wanted) {
    return this.withText(wanted, false).filter((holder) => isVisible(holder) && !isPartOfWord(holder));
  }

  /** The smallest elements whose text is, or if `partial` contains, `wanted`. @param {string} wanted @param {boolean} partial */
  withText(wanted, partial) {
    if (!wanted) return [];
    const [firstWord = ""] = wanted.split(" ");
    /** @type {Set<Element>} */
    const found = new Set();
    /** @type {Set<Element>} */
    const seen = new Set();
    /** @param {Element | null} from */
    const climb = (from) => {
      for (const element of lineage(from)) {
        if (seen.has(element) || UNRENDERED.has(element.localName)) return;
        seen.add(element);
        const text = textOf(element, this.texts);
        if (partial ? text.includes(wanted) : text === wanted && !isHighlight(element)) return void found.add(element);
        if (!partial && text.length > wanted.length) return;
      }
    };
    for (const root of this.roots) {
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        // Only the node in which a match starts is worth climbing from.
        const own = normalise(walker.currentNode.nodeValue ?? "");
        const starts = partial ? own.includes(firstWord) || wanted.startsWith(own.slice(own.lastIndexOf(" ") + 1)) : wanted.startsWith(own);
        if (own && starts && !isInSecretEditor(parentOf(walker.currentNode))) climb(parentOf(walker.currentNode));
      }
    }
    selectAll("input", this.roots).filter(isButtonInput).forEach(climb);
    // A slot has no box of its own.
    return innermost([...new Set([...found].map((element) => closestWhere(element, (at) => at.localName !== "slot") ?? element))]);
  }

  /** @param {string[]} parts */
  withParts(parts) {
    const fits = (/** @type {Element} */ at) => {
      const text = textOf(at, this.texts);
      let from = parts[0] ? text.indexOf(parts[0]) : 0;
      return text.length < MAX_MESSAGE_LENGTH && from >= 0 && parts.every((part, index) => {
        const start = part || index === 0 ? text.indexOf(part, from) : text.length;
        const skipped = text.slice(from, start);
        from = start + part.length;
        const isQuoted = /["'“„«‘]$/.test(parts[index - 1] ?? "") && !/["”“»]/.test(skipped);
        return start >= 0 && (isQuoted || !NEGATION.test(skipped));
      });
    };
    const longest = parts.reduce((one, other) => (other.length > one.length ? other : one));
    const holders = this.withText(longest, true);
    return innermost([...new Set(holders.flatMap((holder) => [...lineage(holder)].slice(0, 3).find(fits) ?? []))]);
  }

  /** @param {Element[]} elements @param {string} words */
  under(elements, words) {
    const wanted = new Set(elements);
    const name = normalise(words);
    const kept = [];
    /** @type {{level: number, section: Element | null} | null} */
    let open = null;
    for (const element of this.ordered()) {
      if (element.matches("h1,h2,h3,h4,h5,h6,[role=heading]") && isVisible(element)) {
        const level = headingLevel(element);
        if (nameOf(element) === name) open = { level, section: sectionOf(element) };
        else if (open && level <= open.level) open = null;
      }
      if (open && wanted.has(element) && (!open.section || containsDeep(open.section, element))) kept.push(element);
    }
    return kept;
  }

  ordered() {
    return (this.order ??= inTreeOrder(this.item?.element));
  }

  /** What is left of a chain inside a frame, or `null` if the frame is not shown. @param {Element} owner @param {Link[]} chain */
  insideFrame(owner, chain) {
    if (!isVisible(owner)) return null;
    let used = 0;
    while (used < chain.length - 1 && this.containers(chain.slice(0, used + 1)).some((scope) => containsDeep(scope, owner))) used += 1;
    return chain.slice(used).map((link) => (typeof link.under === "string" && this.under([owner], link.under).length ? { ...link, under: null } : link));
  }
}

/** The innermost element that can be the container of a chain's match. A text may be the container's own. @param {Element} element @param {Link[]} chain */
function firstScopeFor(element, chain) {
  return ["text", "description", "enabled"].includes(chain.at(-1)?.kind ?? "") ? element : parentOf(element);
}

/** @param {Element} element */
function hasOwnRole(element) {
  return !/^(|generic|none|presentation)$/.test(roleOf(element));
}

const LABELLED = "input,textarea,select,button,output,meter,progress,[aria-label],[aria-labelledby]";
const MANY = 300;
const ANY_NUMBER = "{#}";
const WILDCARD = "{*}";
/** The parts of a longer text may have nothing to do with each other. */
const MAX_MESSAGE_LENGTH = 600;
/** A wildcard must not match these words, which would reverse the message. */
const NEGATION = /\b(not?|none|nothing|never|cannot|unable|failed|error)\b|n['’]t\b|^ ?0 ?$/i;

/** Whether the element is the part of a longer text that a search has marked. @param {Element} element */
function isHighlight(element) {
  const isMark = element.localName === "mark";
  if (!isMark && !element.matches(":is(span,b,em,strong):is([class*=highlight i],[class*=search i],[class*=match i])")) return false;
  // Some highlighters wrap the rest of the text too. Anything with a class or a style is a badge or the like.
  const isRest = (/** @type {Node | null} */ other) => other instanceof Text || (isMark && other instanceof HTMLSpanElement && !other.className && !other.style.length);
  return [element.previousSibling, element.nextSibling].some((other) => isRest(other) && /[\p{L}\p{N}]/u.test(other?.textContent ?? ""));
}

/** Whether the element's text runs on in the text beside it, as in `old-<b>desk</b>`. @param {Element} element */
function isPartOfWord(element) {
  const [before = "", after = ""] = [element.previousSibling, element.nextSibling].map((other) => (other instanceof Text ? other.data : ""));
  const runsOn = (/[\p{L}\p{N}][-_.@]?$/u.test(before) && /^\S/.test(element.textContent ?? "")) || (/^[-_.@]?[\p{L}\p{N}]/u.test(after) && /\S$/.test(element.textContent ?? ""));
  const style = runsOn ? getComputedStyle(element) : null;
  return style?.display === "inline" && [style.marginLeft, style.marginRight].every((margin) => parseFloat(margin) === 0);
}

/** @param {Element} element */
function hasAriaName(element) {
  return element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");
}

/** A cheap test, reading no styles: whether the element has own text that is not in `wanted`. @param {Element} element @param {string} wanted */
function hasOtherText(element, wanted) {
  for (const child of childrenOf(element)) {
    if (child instanceof Text && child.data.split("*").some((piece) => !wanted.includes(normalise(piece)))) return true;
  }
  return false;
}

/** A cheap test that rules an element out without computing its name. @param {Element} element @param {string} role @param {string} wanted */
function isNamedOtherwise(element, role, wanted) {
  if (hasAriaName(element)) return false;
  const labels = labelsOf(element);
  if (labels.length) return labels.some((label) => hasOtherText(label, wanted));
  return NAMED_BY_CONTENT.has(role) && !nativeName(element) && hasOtherText(element, wanted);
}

/** Whether the markup has anything from which this name could come. @param {Element} element @param {string} wanted */
function mayHaveName(element, wanted) {
  const naming = "[aria-label],[aria-labelledby],[title],[alt],[placeholder],input,slot";
  const isIndirect = element.matches(naming) || element.querySelector(naming) || labelsOf(element).length || shadowOf(element) || !element.textContent?.trim();
  return Boolean(isIndirect) || wanted.split(" ").some((word) => element.textContent?.normalize().includes(word));
}

const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
/** The kinds whose text is that of an attribute. */
const KIND_ATTRIBUTES = new Map(Object.entries({ testid: TEST_IDS, placeholder: ["placeholder", "aria-placeholder"], title: ["title"], alt: ["alt"] }));

/** Visible, or a checkbox or file field that a visible label stands in for. @param {Element} element */
function isPresent(element) {
  return isVisible(element) || (element.matches("input:is([type=checkbox],[type=radio],[type=file])") && labelsOf(element).some(isVisible));
}

/**
 * The elements with this name. A field also matches without its "required" star and, if
 * nothing else matches, without a colon that CSS adds to its label.
 * @param {string} wanted @param {Element[]} elements @param {(element: Element) => string[]} names
 */
function withName(wanted, elements, names) {
  const named = elements.map((element) => ({ element, own: names(element) }));
  const without = (/** @type {RegExp} */ marks) =>
    named.filter(({ element, own }) => own.some((name) => name === wanted || (name.replace(marks, "") === wanted && asField(element)))).map(({ element }) => element);
  const exact = without(/^\* ?| ?\*(?=:?$)/);
  return exact.length ? exact : without(/^\* ?|( ?[*:])+$/g).filter((field) => labelsOf(field).some((label) => textOf(label) === wanted));
}

/** Whether this non-field element is in the `aria-controls` or `aria-owns` of one of the fields. @param {Element} element @param {Element[]} fields */
function isPopupOf(element, fields) {
  const id = element.getAttribute("id");
  const controls = (/** @type {Element} */ field) => ["aria-controls", "aria-owns"].some((name) => field.getAttribute(name)?.split(/\s+/).includes(id ?? ""));
  return Boolean(id) && !asField(element) && fields.some(controls);
}

/** The name and, if that is the text twice because an icon repeats it, the text. @param {Element} element @param {Map<Element, string>} texts */
function namesOf(element, texts) {
  const name = nameOf(element);
  const half = name.slice(0, name.length / 2);
  return name === `${half} ${half}` && textOf(element, texts) === half ? [name, half] : [name];
}

/** @param {string} name @param {string} wanted */
function fitsNumbered(name, wanted) {
  const [first = "", ...others] = wanted.split(ANY_NUMBER);
  /** @type {string | null} */
  let rest = name.startsWith(first) ? name.slice(first.length) : null;
  for (const part of others) {
    /** @type {string} */
    const after = rest?.replace(/^\d+/, "") ?? "";
    rest = rest !== null && after !== rest && after.startsWith(part) ? after.slice(part.length) : null;
  }
  return rest === "" || name === wanted;
}

/** @param {Element} element */
function nameWithoutCount(element) {
  const isBadge = (/** @type {Element} */ part) => /badge|count|pill/i.test(part.getAttribute("class") ?? "") || getComputedStyle(part).backgroundColor !== "rgba(0, 0, 0, 0)";
  const badge = [...element.querySelectorAll("*")].slice(0, 20).find((part) => /^\s*\d[\d.,]*[k+]?\s*$/i.test(part.textContent ?? "") && isBadge(part));
  const [name, count] = badge ? [nameOf(element), textOf(badge)] : ["", ""];
  const words = name.endsWith(count) ? name.slice(0, name.length - count.length) : name.startsWith(count) ? name.slice(count.length) : "";
  // A number may be a record id if it is long, is in the link's URL, or follows a command.
  const isRecord = /\d{4}/.test(count) || element.getAttribute("href")?.split(/\D+/).includes(count) || (roleOf(element) === "button" && normalise(words).includes(" "));
  return /\p{L}/u.test(words) && !isRecord ? normalise(words) : "";
}

/** The field of a label without `for`, if they are the only label and field in their parent. @param {Element} label */
function fieldBeside(label) {
  const box = label.parentElement;
  if (!box) return [];
  // A live collection stops at the second item, which keeps the cost linear on a long form.
  if (box.getElementsByTagName("label").item(1)) return [];
  const fields = [...box.querySelectorAll("input,textarea,select")].filter((element) => asField(element) && isVisible(element));
  return fields.length === 1 ? fields.filter((field) => !labelTexts(field).length) : [];
}

/** The section that a heading heads, if the page marks one. @param {Element} heading */
function sectionOf(heading) {
  return closestWhere(parentOf(heading), (at) => at.matches("section,article,aside,nav,main,fieldset,dialog,li,[role=dialog],[role=region]"));
}

/** The elements that pass the test, or all if none does. @param {Element[]} elements @param {(element: Element) => boolean} test */
function prefer(elements, test) {
  const passed = elements.length > 1 ? elements.filter(test) : [];
  return passed.length ? passed : elements;
}

/** @param {Element[]} elements */
function innermost(elements) {
  const outer = new Set(elements.length > 1 ? elements.flatMap((element) => [...lineage(parentOf(element))]) : []);
  return elements.filter((element) => !outer.has(element));
}
