// Builds a snapshot's tree of lines, and leaves out those that say nothing new.

/**
 * A node while its tree is being built.
 * @typedef {object} Line
 * @property {Element} element
 * @property {number} order Its place among all lines, in document order.
 * @property {string} role
 * @property {string} name
 * @property {string} [spelledName] The name, if it is left out because the lines below show it.
 * @property {Wording} wording
 * @property {string} ref Empty if there is nothing to point at.
 * @property {States} states
 * @property {boolean} startsPointer Whether it is the outermost of the lines that show a hand.
 * @property {boolean} isUnderPointer
 * @property {boolean} isAriaHidden
 * @property {boolean} mayVanish Whether it is mere text, which a name around it has to repeat.
 * @property {(Line | string)[]} children
 */

/** What an element takes from those around it. @typedef {{depth: number, isAriaHidden: boolean, isAriaDisabled: boolean}} Inherited */

const MAX_SNAPSHOT_DEPTH = 2200;

/** One walk over the page. */
class Outline {
  /** @type {Map<Element, Line>} */
  lines = new Map();
  /** `aria-owns` can lead to an element twice, or in a circle. @type {Set<Element>} */
  visited = new Set();

  /** @param {string} prefix */
  constructor(prefix) {
    this.prefix = prefix;
  }

  /** Adds an element and all in it to a line. @param {Element} element @param {Pick<Line, "role" | "name" | "isUnderPointer" | "children">} parent @param {Inherited} around */
  add(element, parent, around) {
    if (this.visited.has(element)) return;
    this.visited.add(element);
    const looks = looksOf(element);
    if (looks.display === "none" || UNRENDERED.has(element.localName)) return void parent.children.push(looks.gap + looks.before + looks.after + looks.gap);
    const inherited = inheritedBy(element, around);
    const hasBox = isBoxed(element);
    const isShown = hasBox || (!inherited.isAriaHidden && isExposed(element));
    const line = isShown ? this.open(element, parent.isUnderPointer, inherited, hasBox) : null;
    const into = line ?? parent;
    const value = maskFor(element) ?? (element.matches("textarea,input:not([type=checkbox],[type=radio],[type=file])") ? /** @type {Field} */ (element).value : null);
    into.children.push(looks.gap + looks.before);
    if (value === null) {
      for (const child of childrenOf(element)) {
        if (child instanceof Element) this.add(child, into, inherited);
        else if (isShown && child instanceof Text && into.role !== "textbox") into.children.push(child.data);
      }
    } else line?.children.push(value);
    for (const owned of listedIn(element, "aria-owns")) this.add(owned, into, inherited);
    into.children.push(looks.after + looks.gap);
    if (line) parent.children.push(...this.close(line, parent.name));
  }

  /** @param {Element} element @param {boolean} isUnderPointer @param {Inherited} inherited @param {boolean} hasBox @returns {Line | null} */
  open(element, isUnderPointer, inherited, hasBox) {
    const role = lineRoleOf(element);
    if (!role || (role === "generic" && isRunOfText(element))) return null;
    const { style } = looksOf(element);
    const wording = lineNameOf(element, role);
    const name = collapseSpaces(wording.text);
    const ref = hasBox && (role === "iframe" || style.pointerEvents !== "none") ? giveRef(element, role, name, this.prefix) : "";
    const startsPointer = !isUnderPointer && ref !== "" && style.cursor === "pointer";
    /** @type {Line} */
    const line = {
      element, role, wording, ref, startsPointer,
      order: this.lines.size,
      name: inherited.isAriaHidden ? "" : enteredSecrets.size ? shownWords(wording.text) : name,
      states: statesOf(element, role, inherited.isAriaDisabled),
      isUnderPointer: isUnderPointer || startsPointer,
      isAriaHidden: element.getAttribute("aria-hidden") === "true",
      mayVanish: false,
      children: [],
    };
    this.lines.set(element, line);
    return line;
  }

  /** What is left of a finished line without all that says nothing new. @param {Line} line @param {string} parentName @returns {(Line | string)[]} */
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
    for (const pending = [...line.wording.parts]; pending.length; ) {
      const { element, parts } = /** @type {Wording} */ (pending.pop());
      const source = element === line.element ? null : this.lines.get(element);
      if (source?.ref && (source.order < line.order || source.mayVanish)) return false;
      isAnyShown ||= Boolean(source?.ref);
      // A line with a name has answered for its own parts.
      if (!source?.ref || !source.wording.text) for (const part of parts) pending.push(part);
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

/** Not those of its shadow root, nor those assigned to it. @param {Element} element @returns {NodeListOf<ChildNode>} */
function ownChildrenOf(element) {
  return Reflect.get(Node.prototype, "childNodes", element);
}

/** Whether it takes up room on the page. @type {(element: Element) => boolean} */
const isBoxed = briefly((element) => {
  const { display, isDrawn } = looksOf(element);
  if (display !== "contents") return isDrawn && hasArea(element);
  return [...ownChildrenOf(element)].some((child) => (child instanceof Element ? isBoxed(child) : isDrawn && child instanceof Text && hasArea(rangeOf(child))));
});

/** Whether a screen reader meets it even if it takes up no room. @param {Element} element */
function isExposed(element) {
  if (!(element instanceof HTMLOptionElement)) return looksOf(element).isDrawn;
  return looksOf(element.closest("select") ?? element).isDrawn;
}

/** Whether it only marks up some words of a longer text. @param {Element} element */
function isRunOfText(element) {
  const { display } = looksOf(element);
  const children = ownChildrenOf(element);
  return (display === "inline" || (display === "contents" && isBoxed(element))) && children.length === 1 && children[0] instanceof Text;
}

/** Secrets go first, as the host would not know one whose spaces have changed. @param {string} text */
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
