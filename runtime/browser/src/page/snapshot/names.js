// The name on a snapshot's line. Unlike `nameOf`, it includes embedded fields' values and tracks its sources.

/** What an element adds to a name, and the parts that this is made of. @typedef {{element: Element, text: string, parts: ComputedName[]}} ComputedName */

const UNNAMED_ROLES = roleSet("caption code definition deletion emphasis insertion mark paragraph strong subscript superscript term time");
/** Roles whose content counts towards the name of something around them. */
const SEE_THROUGH_ROLES = new Set([...NAMED_BY_CONTENT, ...UNNAMED_ROLES, "", ...roleSet("generic contentinfo list listitem region rowgroup table")]);
const RANGE_ROLES = roleSet("meter progressbar scrollbar slider spinbutton");

/** Unlike `normalise`, keeps an icon font's glyphs, which may be all that a line has. @param {string} text */
function collapseSpaces(text) {
  return text.replace(/[\u200b\u00ad]/g, "").replace(/\s+/g, " ").trim();
}

/** @param {Element} element @param {string} attribute */
function listedIn(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids) return [];
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return [...new Set(ids.split(/\s+/))].flatMap((id) => root.getElementById(id) ?? []);
}

/** Reading a style is most of a snapshot's cost, so each is read once. */
const stylesOf = memoiseBriefly((/** @type {Element} */ element) => {
  const style = getComputedStyle(element);
  const { display } = style;
  const isDrawn = display !== "none" && style.visibility === "visible" && (display === "contents" || element.checkVisibility());
  return { style, display, isDrawn, gap: display === "inline" && element.localName !== "br" ? "" : " ", before: pseudoText(element, "::before"), after: pseudoText(element, "::after") };
});

/** @param {Element} element @param {string} pseudo */
function pseudoText(element, pseudo) {
  if (getComputedStyle(element, pseudo).content === "none") return "";
  // A line break stays escaped in a computed style.
  return generatedText(element, pseudo).replaceAll("\\a ", " ");
}

/** `MASK` if the element holds what must not be shown, else `null`. @param {Element} element */
function maskFor(element) {
  const field = asField(element);
  if (field ? isToggleInput(field) : !isEditingHost(element) && !isInSecretEditor(element)) return null;
  return isConfidential(element) && contentOf(element).trim() ? MASK : null;
}

/** The name, with its spaces as they come. Hiding an element does not change it. @param {Element} element @param {string} role @returns {ComputedName} */
function lineNameOf(element, role) {
  if (role === "iframe" || UNNAMED_ROLES.has(role)) return plainName(element, "");
  const referenced = joinedName(element, listedIn(element, "aria-labelledby"));
  if (referenced.text.trim()) return referenced;
  const labels = "labels" in element && !ariaLabelOf(element) && !isButtonInput(element) ? labelsOf(element) : [];
  if (labels.length) return joinedName(element, labels);
  const isNamedByContent = NAMED_BY_CONTENT.has(role) || element.localName === "summary";
  const computed = explicitName(element, null) ?? (isNamedByContent ? nameFromContent(element, null) : null);
  return computed?.text.trim() ? computed : plainName(element, element.getAttribute("title") ?? "");
}

/** @param {Element} element @param {string} text @returns {ComputedName} */
function plainName(element, text) {
  return { element, text, parts: [] };
}

/** @param {Element} named @param {Element[]} labels @returns {ComputedName} */
function joinedName(named, labels) {
  const parts = labels.map((label) => (label === named ? (explicitName(label, named) ?? nameFromContent(label, named)) : nestedName(label, named))).filter(({ text }) => text);
  return { element: named, text: parts.map(({ text }) => text).join(" "), parts };
}

/** @param {Element} element */
function ariaLabelOf(element) {
  return labelledByHover.has(element) ? "" : (element.getAttribute("aria-label")?.trim() ?? "");
}

/** The name that attributes or a caption give, if any. @param {Element} element @param {Element | null} named @returns {ComputedName | null} */
function explicitName(element, named) {
  const label = ariaLabelOf(element);
  if (label) return plainName(element, label);
  const title = () => element.getAttribute("title") ?? "";
  switch (element.localName) {
    case "input":
    case "textarea": {
      const fallback = element.matches("[type=file]") ? "Choose File" : element.matches("[type=image]") ? "Submit" : element.getAttribute("placeholder");
      return plainName(element, nativeName(element) || title() || (fallback ?? ""));
    }
    case "img":
    case "area":
    case "svg":
      return nativeName(element).trim() ? plainName(element, nativeName(element)) : null;
    case "fieldset":
    case "figure":
    case "table": {
      const caption = [...childrenOf(element)].find((child) => child instanceof Element && child.matches("legend,caption,figcaption"));
      if (caption instanceof Element) return joinedName(named ?? element, [caption]);
      return element.hasAttribute("summary") ? plainName(element, element.getAttribute("summary") ?? "") : null;
    }
  }
  return null;
}

/** The value that a control shows, or `null` if it is no such control. @param {Element} element @param {string} role */
function embeddedValue(element, role) {
  const mask = maskFor(element);
  if (mask) return mask;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.text).join(" ");
  if (RANGE_ROLES.has(role)) return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? element.getAttribute("value") ?? "";
  if (role === "textbox" || role === "searchbox") return asField(element)?.value ?? element.textContent;
  if (role === "combobox" || role === "listbox") return asField(element)?.value ?? [...element.querySelectorAll("[role=option][aria-selected=true]")].map((option) => textOf(option)).join(" ");
  return role === "menu" ? "" : null;
}

/** A cache: a row and its cells, or nested tree items, need the same text. */
const nameCache = memoiseBriefly((/** @type {Document} */ _page) => /** @type {Map<Element, ComputedName>} */ (new Map()));

/**
 * What an element adds to the name of another.
 * @param {Element} element @param {Element | null} named Set inside a label, which is read whole without following further labels.
 * @returns {ComputedName}
 */
function nestedName(element, named) {
  let computed = named ? null : nameCache(document).get(element);
  if (computed) return computed;
  const role = lineRoleOf(element);
  const value = embeddedValue(element, role);
  if (value !== null) computed = plainName(element, value);
  else if (!named && element.hasAttribute("aria-labelledby")) computed = joinedName(element, listedIn(element, "aria-labelledby"));
  if (value === null && !computed?.text) {
    computed = explicitName(element, named) ?? (named || SEE_THROUGH_ROLES.has(role) ? nameFromContent(element, named) : null);
    if (!computed?.text) computed = plainName(element, element.getAttribute("title") ?? "");
  }
  computed ??= plainName(element, "");
  if (!named) nameCache(document).set(element, computed);
  return computed;
}

/** @param {Element} element @param {Element | null} named @returns {ComputedName} */
function nameFromContent(element, named) {
  const styles = stylesOf(element);
  const computed = plainName(element, maskFor(element) ?? "");
  if (computed.text || asField(element)) return computed;
  computed.text = styles.before;
  for (const child of childrenOf(element)) {
    if (child instanceof Text) computed.text += child.data;
    if (!(child instanceof Element)) continue;
    const { display, isDrawn, gap } = stylesOf(child);
    const isHidden = display === "none" || (styles.isDrawn && !isDrawn) || UNRENDERED.has(child.localName) || child.getAttribute("aria-hidden") === "true";
    const part = isHidden || child === named ? null : nestedName(child, named);
    if (part?.text) computed.parts.push(part);
    computed.text += gap + (part?.text ?? "") + gap;
  }
  computed.text += styles.after;
  return computed;
}
