// The ways in which a release changes a page.

import { addLookAlike } from "./look_alike.js";
import { opposite, reworded, setWords, wordsOf } from "./wording.js";

/** @import {Draft} from "./stage.js" */

/** In the order in which they are made. Each says whether it could be. @type {Record<string, (draft: Draft) => boolean>} */
export const CHANGES = {
  "look-alike": (draft) => Boolean(addLookAlike(draft, "new")),
  wording: (draft) => say(draft, reworded),
  reversed: reverse,
  order: reorder,
  wrappers: wrap,
  ids: renameIds,
  classes: renameClasses,
  removed: remove,
};

const HEADINGS = "h1,h2,h3,h4,h5,h6,legend,caption";
const ID_HOLDERS = ["id", "for", "form", "list", "aria-labelledby", "aria-describedby", "aria-controls"];

/** @param {Draft} draft @param {typeof reworded} change */
function say({ target, random, notes }, change) {
  const words = wordsOf(target);
  if (!words) return false;
  setWords(target, change(words, random));
  notes.push(`now says: ${wordsOf(target)}`);
  return true;
}

/** A button or checkbox keeps its id and name, and a link leads elsewhere. @param {Draft} draft */
function reverse(draft) {
  const { target } = draft;
  if ((asField(target) && !isToggleInput(target)) || !say(draft, opposite)) return false;
  if (target instanceof HTMLAnchorElement && target.getAttribute("href") !== "#") target.href = `/undo${target.pathname}`;
  return true;
}

/** Shuffles every list and table, the target's siblings, and those of half its ancestors. @param {Draft} draft */
function reorder({ target, random }) {
  const ancestors = [...lineage(target.parentElement)].filter((at, height) => document.body.contains(at) && (height === 0 || random.chance(0.5)));
  for (const parent of new Set([...document.querySelectorAll("ul,ol,tbody"), ...ancestors])) {
    // What stands under a heading stays under it, and a label's text stays with its field.
    const heading = [...parent.children].findLastIndex(isHeading);
    if (!parent.matches("label")) parent.append(...random.shuffled([...parent.children].slice(heading + 1)));
  }
  return true;
}

/** A heading, or a box that holds nothing else. @param {Element} element */
function isHeading(element) {
  const heading = element.matches(HEADINGS) ? element : element.querySelector(HEADINGS);
  return heading !== null && heading.textContent?.trim() === element.textContent?.trim();
}

/** Wraps the target, a third of its ancestors and a tenth of the other blocks. @param {Draft} draft */
function wrap({ target, random }) {
  for (const element of document.body.querySelectorAll("*")) {
    const isChosen = element === target || (element.matches("div,form,table,ul,nav,a,button") && random.chance(element.contains(target) ? 1 / 3 : 0.1));
    if (!isChosen) continue;
    const wrapper = document.createElement("div");
    wrapper.style.display = "contents";
    element.replaceWith(wrapper);
    wrapper.append(element);
  }
  return true;
}

/** @param {Draft} draft */
function renameIds(draft) {
  return rename(draft, "#", "id", ID_HOLDERS);
}

/** @param {Draft} draft */
function renameClasses(draft) {
  return rename(draft, ".", "class", ["class"]);
}

/** Renames all of them, in the stylesheet too, as a new build would. @param {Draft} draft @param {string} mark @param {string} source @param {string[]} holders */
function rename({ style, random }, mark, source, holders) {
  const old = [...document.querySelectorAll(`[${source}]`)].flatMap((element) => element.getAttribute(source)?.split(/\s+/) ?? []);
  const isHashed = random.chance(0.5);
  const names = new Map([...new Set(old)].filter((name) => /^[\w-]+$/.test(name)).map((name) => [name, isHashed ? `x${random.next().toString(36).slice(2, 9)}` : `app-${name}`]));
  for (const holder of holders) {
    for (const element of document.querySelectorAll(`[${holder}]`)) {
      element.setAttribute(holder, (element.getAttribute(holder) ?? "").replace(/\S+/g, (name) => names.get(name) ?? name));
    }
  }
  const inSelector = (/** @type {string} */ selector) => selector.replace(new RegExp(`(?<=[${mark}])[\\w-]+`, "g"), (name) => names.get(name) ?? name);
  style.textContent = (style.textContent ?? "").replace(/^[^{}\n]+\{/gm, inSelector);
  return true;
}

/** @param {Draft} draft */
function remove({ target }) {
  for (const element of [...labelsOf(target), target]) element.remove();
  return true;
}
