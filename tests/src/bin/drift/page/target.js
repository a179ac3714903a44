// Chooses an element, and writes a step for it.

/** @import {Random} from "./random.js" */

/** Each kind is as likely as the next, or links would be nearly all. */
const KINDS = [
  "a[href]",
  "button,summary,input:is([type=submit],[type=button]),[role=button],[role=menuitem],[role=tab]",
  "textarea,select,input:is(:not([type]),[type=text],[type=search],[type=email],[type=url],[type=password])",
  "input:is([type=checkbox],[type=radio])",
];

/** @param {Random} random */
export function chooseTarget(random) {
  const isUsable = (/** @type {Element} */ element) => !element.matches(":disabled,[readonly],[aria-disabled=true],[aria-disabled=true] *,select:not(:has(option))") && isReachable(element);
  for (const kind of random.shuffled(KINDS)) {
    const element = random.shuffled(document.body.querySelectorAll(kind)).find(isUsable);
    if (element) return element;
  }
  throw new Error("the page has no controls");
}

/** Whether a pointer could press it. @param {Element} element */
export function isReachable(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  element.scrollIntoView({ block: "center" });
  return [...element.getClientRects()].some(({ x, y, width, height }) => {
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    return width > 1 && height > 1 && (element.contains(hit) || hit?.closest("label")?.control === element);
  });
}

/** The recorder's first choice or, one time in four, a selector. @param {Element} element @param {Random} random */
export function stepFor(element, random) {
  const byClass = random.shuffled(element.classList).map((name) => `${element.localName}.${CSS.escape(name)}`);
  const selector = [...(element.id ? [`#${CSS.escape(element.id)}`] : []), ...byClass].find((text) => document.querySelectorAll(text).length === 1);
  /** @type {Link[]} */
  const chain = random.chance(1 / 4) && selector ? [{ kind: "css", text: selector }] : (nameElement(element)?.chains[0] ?? []);
  const choice = element instanceof HTMLSelectElement ? ([...element.options].findLast((option) => !option.disabled)?.label ?? "") : "";
  const verb = element instanceof HTMLSelectElement ? "select" : element.matches(KINDS[2] ?? "") ? "fill" : "click";
  return { chain, verb, choice };
}
