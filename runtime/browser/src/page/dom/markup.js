// An element as HTML: its own markup, or only what it shows.

const MEANINGFUL_TAGS = /^(a|b|blockquote|br|code|em|h[1-6]|hr|i|img|li|ol|p|pre|strong|table|tbody|td|th|thead|tr|ul)$/;
/** The converter to Markdown recurses, so deeper tags are left out. */
const MAX_MARKUP_DEPTH = 40;

/** @param {string} text */
function escapeMarkup(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
}

/** The visible content, including shadow roots, using only tags that Markdown supports. @param {Element} element @param {number} depth @returns {string} */
function shownMarkup(element, depth) {
  const style = getComputedStyle(element);
  if (UNRENDERED.has(element.localName) || style.display === "none" || asField(element) || holdsSecret(element)) return "";
  const isFolded = (/** @type {Node} */ child) => element instanceof HTMLDetailsElement && !element.open && child.nodeName !== "SUMMARY";
  const isTagged = depth < MAX_MARKUP_DEPTH && MEANINGFUL_TAGS.test(element.localName);
  const children = [...childrenOf(element)].filter((child) => !isFolded(child));
  const inner = children.map((child) => (child instanceof Element ? shownMarkup(child, depth + Number(isTagged)) : child instanceof Text && style.visibility === "visible" ? escapeMarkup(child.data) : ""));
  const content = isButtonInput(element) ? escapeMarkup(element.value) : inner.join("");
  if (!isTagged) return style.display.startsWith("inline") || style.display === "contents" ? content : `<div></div>${content}<div></div>`;
  if (element instanceof HTMLAnchorElement && !content.trim()) return "";
  const link = element instanceof HTMLAnchorElement && /^(https?|mailto|tel):/.test(element.href) ? ` href="${escapeMarkup(element.href)}"` : "";
  if (element instanceof HTMLImageElement) return element.alt ? `<img alt="${escapeMarkup(element.alt)}" src="${/^https?:/.test(element.src) ? escapeMarkup(element.src) : ""}">` : "";
  // Markdown has no row headers, and the converter would drop them.
  const tag = element.matches("tr:has(> td) > th") ? "td" : element.localName;
  return /^[bh]r$/.test(tag) ? `<${tag}>` : `<${tag}${link}>${content}</${tag}>`;
}
