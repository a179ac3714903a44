// Adds another control that looks like the target: beside it, in another row or in another section.

import { opposite, setWords, specialised, textNodes, wordsOf } from "./wording.js";

/** @import {Draft} from "./stage.js" */

const HEADINGS = { old: ["Archive", "Shared with you"], new: ["Danger zone", "Organization", "Drafts"] };

/** @param {Draft} draft @param {"old" | "new"} age Whether it is there when the target is learned. @returns {Element} All that was added. */
export function addLookAlike({ target, random, notes, twins }, age) {
  const row = target.parentElement?.closest("tr,li");
  const hasKey = row && textNodes(row).some((text) => !target.contains(text) && text.nodeValue?.trim());
  const place = random.pick(["beside", "section", ...(hasKey ? ["row", "row"] : [])]);
  const words = wordsOf(target);
  const saysTheSame = !words || random.chance(place === "beside" ? 0.15 : 0.5);
  const { added, copy } = row && place === "row" ? copyRow(row, target, age) : copyAlone(target, place === "section" ? "section" : "span");

  // Fields of different forms and rows often share a name.
  makeDistinct(added, age, place !== "beside" && random.chance(0.5));
  if (place === "section") {
    added.setAttribute("style", `position: fixed; right: 0; bottom: ${age === "old" ? 0 : 120}px; z-index: 9999; max-width: 240px; background: white`);
    added.prepend(Object.assign(document.createElement("h2"), { textContent: random.pick(HEADINGS[age]) }));
    document.body[random.pick(/** @type {const} */ (["prepend", "append"]))](added);
  } else {
    (place === "row" && row ? row : (target.closest("label") ?? target))[random.pick(/** @type {const} */ (["before", "after"]))](added);
  }
  if (saysTheSame) twins.push(copy);
  else setWords(copy, random.pick([specialised, opposite])(words, random));
  notes.push(`${age} look-alike, ${place}: ${wordsOf(copy)}`);
  return added;
}

/** @param {Element} target @param {string} wrapper */
function copyAlone(target, wrapper) {
  const [added, copy] = [document.createElement(wrapper), /** @type {Element} */ (target.cloneNode(true))];
  const [label] = labelsOf(target);
  if (label) added.append(Object.assign(document.createElement("label"), { textContent: textOf(label) }));
  (added.firstElementChild ?? added).append(copy);
  return { added, copy };
}

/** A row whose texts each have one more word. @param {Element} row @param {Element} target @param {string} age */
function copyRow(row, target, age) {
  const added = /** @type {Element} */ (row.cloneNode(true));
  const copy = /** @type {Element} */ (added.querySelectorAll("*")[[...row.querySelectorAll("*")].indexOf(target)]);
  const walker = document.createTreeWalker(added, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode;
    if (!copy.contains(text) && text.nodeValue?.trim()) text.nodeValue = `${text.nodeValue.trimEnd()} ${age} `;
  }
  return { added, copy };
}

/** Gives a copy its own ids, values and addresses, and leaves its classes. @param {Element} added @param {string} age @param {boolean} keepsNames */
function makeDistinct(added, age, keepsNames) {
  for (const element of added.querySelectorAll("*")) {
    const names = ["id", "for", "data-testid", ...(keepsNames ? [] : ["name"]), ...(isToggleInput(element) ? ["value"] : [])];
    for (const attribute of names.flatMap((name) => element.getAttributeNode(name) ?? [])) attribute.value += `_${age}`;
    const address = element.getAttribute("href") ?? "";
    if (element instanceof HTMLAnchorElement && !/^#?$/.test(address)) element.setAttribute("href", `/${age}${element.pathname}${element.search}${element.hash}`);
  }
  added.removeAttribute("id");
}
