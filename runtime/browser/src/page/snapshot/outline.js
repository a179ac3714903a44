// Builds a snapshot's tree of lines, and leaves out redundant ones.

/**
 * A node while its tree is being built.
 * @typedef {object} Line
 * @property {Element} element
 * @property {number} order Its place among all lines, in document order.
 * @property {string} role
 * @property {string} name
 * @property {string} [spelledName] The name, if it is left out because the lines below show it.
 * @property {ComputedName} computed
 * @property {string} ref Empty if there is nothing to point at.
 * @property {States} states
 * @property {boolean} startsPointer Whether it is the outermost line with `cursor: pointer`.
 * @property {boolean} isUnderPointer
 * @property {boolean} isAriaHidden
 * @property {boolean} mayVanish Whether it is plain text, which an ancestor's name must still include.
 * @property {(Line | string)[]} children
 */

/** What an element takes from those around it. @typedef {{depth: number, isAriaHidden: boolean, isAriaDisabled: boolean}} Inherited */

const MAX_SNAPSHOT_DEPTH = 2200;

class Outline {
  /** @type {Map<Element, Line>} */
  lines = new Map();
  /** `aria-owns` can lead to an element twice, or in a circle. @type {Set<Element>} */
  visited = new Set();

  /** @param {string} prefix */
  constructor(prefix) {
    this.prefix = prefix;
  }

  /** @param {Element} element @param {Pick<Line, "role" | "name" | "isUnderPointer" | "children">} parent @param {Inherited} around */
  add(element, parent, around) {
    if (this.visited.has(element)) return;
    this.visited.add(element);
    const styles = stylesOf(element);
    if (styles.display === "none" || UNRENDERED.has(element.localName)) return void parent.children.push(styles.gap + styles.before + styles.after + styles.gap);
    const inherited = inheritedBy(element, around);
    const hasBox = isBoxed(element);
    const isShown = hasBox || (!inherited.isAriaHidden && isExposed(element));
    const line = isShown ? this.open(element, parent.isUnderPointer, inherited, hasBox) : null;
    const into = line ?? parent;
    const value = maskFor(element) ?? (element.matches("textarea,input:not([type=checkbox],[type=radio],[type=file])") ? /** @type {Field} */ (element).value : null);
    into.children.push(styles.gap + styles.before);
    if (value === null) {
      for (const child of childrenOf(element)) {
        if (child instanceof Element) this.add(child, into, inherited);
        else if (isShown && child instanceof Text && into.role !== "textbox") into.children.push(child.data);
      }
    } else line?.children.push(value);
    for (const owned of listedIn(element, "aria-owns")) this.add(owned, into, inherited);
    into.children.push(styles.after + styles.gap);
    if (line) parent.children.push(...this.close(line, parent.name));
  }

  /** @param {Element} element @param {boolean} isUnderPointer @param {Inherited} inherited @param {boolean} hasBox @returns {Line | null} */
  open(element, isUnderPointer, inherited, hasBox) {
    const role = lineRoleOf(element);
    if (!role || (role === "generic" && isRunOfText(element))) return null;
    const { style } = stylesOf(element);
    const computed = lineNameOf(element, role);
    const name = collapseSpaces(computed.text);
    const ref = hasBox && (role === "iframe" || style.pointerEvents !== "none") ? issueRef(element, role, name, this.prefix) : "";
    const startsPointer = !isUnderPointer && ref !== "" && style.cursor === "pointer";
    /** @type {Line} */
    const line = {
      element, role, computed, ref, startsPointer,
      order: this.lines.size,
      name: inherited.isAriaHidden ? "" : enteredSecrets.size ? shownWords(computed.text) : name,
      states: statesOf(element, role, inherited.isAriaDisabled),
      isUnderPointer: isUnderPointer || startsPointer,
      isAriaHidden: element.getAttribute("aria-hidden") === "true",
      mayVanish: false,
      children: [],
    };
    this.lines.set(element, line);
    return line;
  }

  /** @param {Line} line @param {string} parentName @returns {(Line | string)[]} */
  close(line, parentName) {
    line.mayVanish = line.role === "generic" && line.order === this.lines.size - 1;
    line.children = withTextsJoined(line.children);
    if (soleTextOf(line) === line.name) line.children = [];
    if (line.name && line.ref && this.isSpelledOut(line)) [line.spelledName, line.name] = [line.name, ""];
    const [first, second] = line.children;
    const isEmpty = !line.name && !first && !line.startsPointer;
    if (line.role !== "generic") return line.role === "img" && isEmpty ? [] : [line];
    const only = typeof first === "object" && !second ? first : null;
    const isPlain = (/** @type {Line} */ at) => at.role === "generic" && !at.states.active && !at.isAriaHidden;
    if (only && !line.isAriaHidden && isPlain(only) && !only.name && soleTextOf(only)) line.children = only.children;
    if (isPlain(line) && parentName === (line.name ? !first && line.name : soleTextOf(line))) {
      line.mayVanish = true;
      return [];
    }
    return isEmpty ? [] : !line.name && only?.ref && line.children[0] === only ? [only] : [line];
  }

  /** Whether the lines under this one show all that its name was made of. @param {Line} line */
  isSpelledOut(line) {
    let isAnyShown = false;
    for (const pending = [...line.computed.parts]; pending.length; ) {
      const { element, parts } = /** @type {ComputedName} */ (pending.pop());
      const source = element === line.element ? null : this.lines.get(element);
      if (source?.ref && (source.order < line.order || source.mayVanish)) return false;
      isAnyShown ||= Boolean(source?.ref);
      // A named line already covers its own parts.
      if (!source?.ref || !source.computed.text) for (const part of parts) pending.push(part);
    }
    return isAnyShown;
  }
}

/** @param {Element} element @param {Inherited} around @returns {Inherited} */
function inheritedBy(element, { depth, isAriaHidden, isAriaDisabled }) {
  if (depth > MAX_SNAPSHOT_DEPTH) throw new RangeError(`the page is nested more than ${MAX_SNAPSHOT_DEPTH} elements deep`);
  const disabled = element.getAttribute("aria-disabled");
  return { depth: depth + 1, isAriaHidden: isAriaHidden || element.getAttribute("aria-hidden") === "true", isAriaDisabled: disabled === "true" || (isAriaDisabled && disabled !== "false") };
}

/** The light DOM children, ignoring shadow roots and slots. @param {Element} element @returns {NodeListOf<ChildNode>} */
function ownChildrenOf(element) {
  return Reflect.get(Node.prototype, "childNodes", element);
}

/** @type {(element: Element) => boolean} */
const isBoxed = memoiseBriefly((element) => {
  const { display, isDrawn } = stylesOf(element);
  if (display !== "contents") return isDrawn && hasArea(element);
  return [...ownChildrenOf(element)].some((child) => (child instanceof Element ? isBoxed(child) : isDrawn && child instanceof Text && hasArea(rangeOf(child))));
});

/** Whether a screen reader reads it even without a box. @param {Element} element */
function isExposed(element) {
  if (!(element instanceof HTMLOptionElement)) return stylesOf(element).isDrawn;
  return stylesOf(element.closest("select") ?? element).isDrawn;
}

/** Whether it only marks up some words of a longer text. @param {Element} element */
function isRunOfText(element) {
  const { display } = stylesOf(element);
  const children = ownChildrenOf(element);
  return (display === "inline" || (display === "contents" && isBoxed(element))) && children.length === 1 && children[0] instanceof Text;
}

/** Masks first, as the host would not recognise a secret with collapsed spaces. @param {string} text */
function shownWords(text) {
  return collapseSpaces(enteredSecrets.size ? withoutSecrets(text) : text);
}

/** @param {(Line | string)[]} children */
function withTextsJoined(children) {
  /** @type {(Line | string)[]} */
  const joined = [];
  let text = "";
  for (const child of [...children, null]) {
    if (typeof child === "string") {
      text += child;
      continue;
    }
    if ((text &&= shownWords(text))) joined.push(text);
    if (child) joined.push(child);
    text = "";
  }
  return joined;
}

/** @param {Line} line */
function soleTextOf({ children }) {
  return children.length === 1 && typeof children[0] === "string" ? children[0] : null;
}
