// Roles and accessible names, after HTML-AAM and AccName.

/** Tags whose role does not depend on their attributes. @type {Record<string, string>} */
const TAG_ROLES = {
  article: "article", aside: "complementary", blockquote: "blockquote", button: "button", caption: "caption",
  code: "code", dd: "definition", del: "deletion", details: "group", dialog: "dialog", dt: "term", em: "emphasis",
  fieldset: "group", figure: "figure", footer: "contentinfo", form: "form", h1: "heading", h2: "heading",
  h3: "heading", h4: "heading", h5: "heading", h6: "heading", header: "banner", hr: "separator", iframe: "iframe",
  frame: "iframe", img: "img", ins: "insertion", li: "listitem", main: "main", math: "math", menu: "list",
  meter: "meter", nav: "navigation", ol: "list", optgroup: "group", option: "option", output: "status",
  p: "paragraph", progress: "progressbar", search: "search", section: "region", strong: "strong", sub: "subscript",
  summary: "button", sup: "superscript", svg: "img", table: "table", tbody: "rowgroup", td: "cell",
  textarea: "textbox", tfoot: "rowgroup", thead: "rowgroup", time: "time", tr: "row", ul: "list",
};

/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", file: "button", hidden: "", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
};

const NAMED_BY_CONTENT = new Set([
  "button", "cell", "checkbox", "columnheader", "gridcell", "heading", "link", "menuitem", "menuitemcheckbox",
  "menuitemradio", "option", "radio", "row", "rowheader", "switch", "tab", "tooltip", "treeitem",
]);

/** Roles that a person presses. */
const PRESSED_ROLES = new Set([
  "button", "link", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "tab", "treeitem", "checkbox", "radio", "switch",
]);

/** A selector that finds at least every element with this role. @param {string} role */
function roleSelector(role) {
  if (role === "generic") return "*";
  const tags = Object.keys(TAG_ROLES).filter((tag) => TAG_ROLES[tag] === role);
  return [...tags, "[role]", "input", "select", "[contenteditable]", role === "link" ? "a,area" : "th", ...(role === "gridcell" ? ["td"] : [])].join();
}

/** @param {Element} element @returns {string} */
function roleOf(element) {
  const [explicit] = (element.getAttribute("role") ?? "").trim().toLowerCase().split(/\s+/);
  if (explicit === "none" || explicit === "presentation") {
    if (!element.matches("a[href],button,input,select,textarea")) return "";
  } else if (explicit) return explicit === "image" ? "img" : explicit;
  if (element instanceof HTMLInputElement) return element.list && !isButtonInput(element) ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditingHost(element)) return "textbox";
  if (element.matches("a,area")) return element.hasAttribute("href") ? "link" : "generic";
  if (element.localName === "th") {
    const isInBodyRow = element.parentElement?.querySelector(":scope > td") && !element.closest("thead");
    return /^row/.test(element.getAttribute("scope") ?? (isInBodyRow ? "row" : "")) ? "rowheader" : "columnheader";
  }
  if (element.localName === "td" && element.closest("table")?.matches("[role=grid],[role=treegrid]")) return "gridcell";
  if (element.matches("header,footer") && element.closest("article,aside,main,nav,section")) return "generic";
  return Object.hasOwn(TAG_ROLES, element.localName) ? (TAG_ROLES[element.localName] ?? "") : "generic";
}

/** @param {Element} element */
function isEditingHost(element) {
  return element instanceof HTMLElement && element.hasAttribute("contenteditable") && element.isContentEditable && !element.parentElement?.isContentEditable;
}

/** Titles that tooltip scripts removed to suppress the native tooltip. @type {WeakMap<Element, string>} */
const tooltipTitles = new WeakMap();

/** The element's title, even while a tooltip script has removed it. @param {Element} element */
function titleOf(element) {
  return element.getAttribute("title") || (tooltipTitles.has(element) && element.matches(":hover,:focus") ? tooltipTitles.get(element) : "");
}

/** The accessible name. No field's value is ever part of one. @param {Element} element */
function nameOf(element) {
  const [label] = labelTexts(element, true);
  const content = () => (NAMED_BY_CONTENT.has(roleOf(element)) ? normalise(contentName(element, element)) : "");
  return label || normalise(nativeName(element)) || content() || normalise(titleOf(element) || element.getAttribute("placeholder") || "");
}

/** What labels an element, most specific first. @param {Element} element @param {boolean} [joined] */
function labelTexts(element, joined = false) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/).filter(Boolean);
  const referenced = ids.flatMap((id) => root.getElementById(id) ?? []).map((label) => label.getAttribute("aria-label") || contentName(label, element));
  const labels = labelsOf(element).map((label) => contentName(label, element));
  return [referenced.join(" "), element.getAttribute("aria-label") ?? "", ...(joined ? [labels.join(" ")] : labels)].map(normalise).filter(Boolean);
}

/** @param {Element} element */
function nativeName(element) {
  if (isButtonInput(element)) return element.value || { submit: "Submit", reset: "Reset", button: "" }[element.type];
  if (element.matches("img,area,input[type=image]")) return element.getAttribute("alt") ?? "";
  if (element.localName === "optgroup") return element.getAttribute("label") ?? "";
  if (element.localName === "svg") return element.querySelector(":scope > title")?.textContent ?? "";
  const caption = element.matches("fieldset,table,figure") && element.querySelector(":scope > :is(legend,caption,figcaption)");
  return caption ? contentName(caption, element) : "";
}

/** Text that gets an `aria-label` on hover. The label is ignored, so hovering changes no name. @type {WeakSet<Element>} */
const labelledByHover = new WeakSet();
new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) {
    if (oldValue === null && target instanceof Element && target.matches(":hover") && roleOf(target) === "generic" && textOf(target)) labelledByHover.add(target);
  }
}).observe(document, { subtree: true, attributeFilter: ["aria-label"], attributeOldValue: true });

/** While the recorder names an element: the parts that will not be showing in a replay. */
const leftOutOfNames = { parts: /** @type {Element[]} */ ([]) };

/** @param {Element} element @param {Element} named The element being named. @returns {string} */
function contentName(element, named) {
  if (isInSecretEditor(element)) return "";
  let text = generatedText(element, "::before");
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || child === named || leftOutOfNames.parts.includes(child) || UNRENDERED.has(child.localName) || asField(child)) continue;
    const style = getComputedStyle(child);
    if (style.display === "none" || style.visibility !== "visible" || child.getAttribute("aria-hidden") === "true") continue;
    const label = labelledByHover.has(child) ? "" : child.getAttribute("aria-label")?.trim();
    const own = label || nativeName(child) || contentName(child, named);
    const part = own.trim() ? own : (child.getAttribute("title") ?? own);
    text += isInline(style) && child.localName !== "br" ? part : ` ${part} `;
  }
  return text + generatedText(element, "::after");
}

/** @param {Element} element @param {string} pseudo */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  // Alternative text follows a slash.
  const text = /(?:^|\/ )"((?:[^"\\]|\\.)*)"$/.exec(style.content)?.[1]?.replace(/\\(["\\])/g, "$1") ?? "";
  return style.display === "none" || style.visibility !== "visible" ? "" : isInline(style) || !text ? text : ` ${text} `;
}

/** @param {Element} element */
function isDisabled(element) {
  return closestWhere(element, (at) => at.matches("[aria-disabled=true],:is(button,input,select,textarea,option):disabled")) !== null;
}

/** Links are often disabled by a class alone, of their own or of a wrapper that holds nothing else. @param {Element} element @returns {boolean} */
function looksDisabled(element) {
  const isMarked = (element.getAttribute("disabled") ?? "false") !== "false" || [...element.classList].some((name) => /^([\w-]*[-_])?disabled$/i.test(name));
  const parent = element.parentElement;
  return isMarked || isDisabled(element) || (parent?.childElementCount === 1 && parent.matches("li,span") && looksDisabled(parent));
}

const modalsOf = memoiseBriefly((/** @type {Document} */ page) => [...byTag("dialog", page)].filter((dialog) => dialog.matches(":modal")));

/** Whether it is a screen-reader-only live region, which repeats text of the page. @param {Element} element */
function isAnnouncer(element) {
  return element.matches("[aria-live],[role=status],[role=log]") && element.getBoundingClientRect().width <= 1;
}

/** Whether the element is behind a modal, inert, `aria-hidden` or an announcer. @param {Element} element */
function isInert(element) {
  const modal = modalsOf(document);
  if (modal.length && !modal.some((dialog) => containsDeep(dialog, element))) return true;
  return closestWhere(element, (at) => at.matches("[inert],[aria-hidden=true]") || isAnnouncer(at)) !== null;
}

/** @param {Element} element @returns {boolean | null} `null` if it cannot be checked. */
function checkedState(element) {
  if (isToggleInput(element)) return element.checked;
  const state = element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed");
  return state === null ? (/checkbox|radio|switch/.test(roleOf(element)) ? false : null) : state === "true";
}

/** Like `checkedState`, but also covers expanded and collapsed. @param {Element} element */
function switchState(element) {
  if (element.matches("details > summary")) return Boolean(element.parentElement?.hasAttribute("open"));
  const expanded = asField(element) ? null : element.getAttribute("aria-expanded");
  return checkedState(element) ?? (expanded === null ? null : expanded === "true");
}

/** @param {Element} element */
function headingLevel(element) {
  return Number(element.getAttribute("aria-level") ?? /^h(\d)$/.exec(element.localName)?.[1] ?? 2);
}

/** @param {Element} element */
function describe(element) {
  const role = roleOf(element);
  const words = shorten(nameOf(element) || textOf(element), 80);
  const id = element.getAttribute("id");
  const what = role && role !== "generic" ? role : `<${element.localName}${id ? ` id=${shorten(id, 40)}` : ""}>`;
  return words ? `${what} ${JSON.stringify(words)}` : what;
}
