// The flat tree: the DOM as rendered, through open and closed shadow roots.

/** Closed roots, which only the host can hand us. @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();

const UNRENDERED = new Set(["script", "style", "noscript", "template", "head", "title", "desc"]);

/** @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element) ?? null;
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  // A form's named fields can shadow its properties (DOM clobbering).
  const parent = /** @type {Node | null} */ (Reflect.get(Node.prototype, "parentNode", node));
  if (!(parent instanceof Element)) return parent instanceof ShadowRoot ? parent.host : null;
  const shadow = shadowOf(parent);
  if (!shadow) return parent;
  if (shadow.mode === "open") return /** @type {Element} */ (node).assignedSlot ?? parent;
  // `assignedSlot` is null under a closed root.
  return [...shadow.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : Reflect.get(Node.prototype, "childNodes", shadowOf(element) ?? element);
}

/** The element, then its ancestors. @param {Element | null} element */
function* lineage(element) {
  for (let at = element; at; at = parentOf(at)) yield at;
}

/** @param {Element | null} element @param {(element: Element) => boolean} test */
function closestWhere(element, test) {
  for (const at of lineage(element)) if (test(at)) return at;
  return null;
}

/** @param {Element} outer @param {Element | null} inner */
function containsDeep(outer, inner) {
  return closestWhere(inner, (at) => at === outer) !== null;
}

function allRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    while (walker.nextNode()) {
      const shadow = shadowOf(/** @type {Element} */ (walker.currentNode));
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** @typedef {Document | ShadowRoot | Element} SearchRoot */

/** @param {string} selector @param {SearchRoot[]} roots */
function selectAll(selector, roots = allRoots()) {
  return roots.flatMap((root) => [...root.querySelectorAll(selector)]);
}

/** @param {Element} from @returns {Element[]} */
function inTreeOrder(from = document.documentElement) {
  const ordered = [];
  for (const stack = [from]; stack.length; ) {
    const element = /** @type {Element} */ (stack.pop());
    ordered.push(element);
    for (const child of [...childrenOf(element)].reverse()) if (child instanceof Element) stack.push(child);
  }
  return ordered;
}

/** @param {Element} element @returns {boolean} */
function isVisible(element) {
  if (element instanceof HTMLOptionElement) {
    const list = element.closest("select");
    return list !== null && isVisible(list);
  }
  const hasVisibleChild = () => [...childrenOf(element)].some((child) => (child instanceof Element ? isVisible(child) : hasArea(rangeOf(child))));
  if (!element.checkVisibility({ visibilityProperty: true })) {
    const style = getComputedStyle(element);
    return style.display === "contents" && style.visibility === "visible" && hasVisibleChild();
  }
  // An editor that is a whole document takes input anywhere in it, even when it is empty.
  if (element === document.body && document.body.isContentEditable) return innerWidth > 0 && innerHeight > 0;
  return hasArea(element) || (getComputedStyle(element).overflow === "visible" && hasVisibleChild());
}

/** @param {Element | Range} shape */
function hasArea(shape) {
  const box = shape.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

/** @param {Node} node */
function rangeOf(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range;
}

/** The deepest element at a point of the viewport. @param {number} x @param {number} y */
function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (;;) {
    const inner = hit && shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit || !hit || !containsDeep(hit, inner)) return hit;
    hit = inner;
  }
}

function focusedElement() {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement); ) focused = inner;
  return focused;
}

/** Collapses whitespace, and drops what is not drawn as letters, such as an icon font's glyphs. @param {string} text */
function normalise(text) {
  return text.replace(/[\u200b\u00ad\ue000-\uf8ff]/g, "").replace(/\s+/g, " ").trim().normalize();
}

/** @param {Element} element @param {Map<Element, string>} [cache] */
function textOf(element, cache) {
  return normalise(rawText(element, cache));
}

/** @param {Element} element @param {Map<Element, string>} [cache] @returns {string} */
function rawText(element, cache) {
  let text = cache?.get(element);
  if (text !== undefined) return text;
  const style = getComputedStyle(element);
  if (UNRENDERED.has(element.localName) || style.display === "none" || element instanceof HTMLTextAreaElement || isInSecretEditor(element)) return "";
  if (element instanceof HTMLSelectElement && element.size <= 1 && !element.multiple) return " ";
  text = isButtonInput(element) ? element.value : "";
  for (const child of childrenOf(element)) {
    if (child instanceof Element) text += rawText(child, cache);
    else if (child instanceof Text && style.visibility === "visible") text += child.data;
  }
  if (!isInline(style) || element.localName === "br") text = ` ${text} `;
  cache?.set(element, text);
  return text;
}

/** @param {CSSStyleDeclaration} style */
function isInline(style) {
  return style.display === "inline" || style.display === "contents";
}

/** @param {Element} element @returns {element is HTMLInputElement & {type: "button" | "submit" | "reset"}} */
function isButtonInput(element) {
  return element instanceof HTMLInputElement && ["button", "submit", "reset"].includes(element.type);
}

/** @param {Element} element @returns {element is HTMLInputElement & {type: "checkbox" | "radio"}} */
function isToggleInput(element) {
  return element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type);
}

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/** A native control that holds a value. @param {Element} element @returns {Field | null} */
function asField(element) {
  if (element instanceof HTMLInputElement) return ["button", "submit", "reset", "image"].includes(element.type) ? null : element;
  return element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement ? element : null;
}

/**
 * Memoises until the next microtask, before which the page cannot change.
 * @template {object} K @template V @param {(key: K) => V} compute @returns {(key: K) => V}
 */
function memoiseBriefly(compute) {
  /** @type {Map<K, V>} */
  const results = new Map();
  return (key) => {
    if (!results.size) queueMicrotask(() => results.clear());
    if (!results.has(key)) results.set(key, compute(key));
    return /** @type {V} */ (results.get(key));
  };
}

/** Unlike `querySelectorAll`, it reads a document again only once that has changed. @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {ParentNode} root */
function byTag(tag, root) {
  return root instanceof Document ? root.getElementsByTagName(tag) : root.querySelectorAll(tag);
}

/** An element's own `labels` reads the whole tree each time. */
const labelsByControl = memoiseBriefly((/** @type {ParentNode} */ root) => Map.groupBy(byTag("label", root), (label) => /** @type {Element | null} */ (label.control)));

/** @param {Element} element @returns {HTMLLabelElement[]} */
function labelsOf(element) {
  if (!Reflect.has(element, "labels") && !String(element.localName).includes("-")) return [];
  return labelsByControl(/** @type {ParentNode} */ (element.getRootNode())).get(element) ?? [];
}
