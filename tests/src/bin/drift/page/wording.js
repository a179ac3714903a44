// Changes what an element says, wherever the page keeps its words.

/** @import {Random} from "./random.js" */

/** @param {string} text @returns {Map<string, string>} */
function pairs(text) {
  return new Map(text.split(", ").map((pair) => /** @type {[string, string]} */ (pair.split("/"))));
}

const SYNONYMS = pairs(
  "add/create, create/make, new/create, delete/remove, remove/delete, save/store, search/find, change/edit, edit/modify, update/save, settings/preferences, " +
    "name/title, username/login, password/passphrase, email/e-mail, users/people, groups/teams, home/start, issues/tickets, repository/project, " +
    "description/summary, completed/done, active/open, file/document, view/show, help/support, close/finish, select/choose, go/run, log/sign",
);

const OPPOSITES = pairs(
  "add/remove, remove/add, create/delete, delete/restore, save/discard, enable/disable, disable/enable, show/hide, hide/show, close/reopen, open/close, " +
    "watch/unwatch, unwatch/watch, star/unstar, lock/unlock, pin/unpin, subscribe/unsubscribe, unsubscribe/subscribe, select/deselect, yes/no, no/yes, " +
    "active/inactive, archive/unarchive, update/revert, choose/remove, run/stop, private/public, public/private, out/in, clear/keep, allow/block, mark/unmark",
);

/** Other words for the same thing. @param {string} text @param {Random} random */
export function reworded(text, random) {
  const recased = text === text.toUpperCase() ? text.toLowerCase() : text.toUpperCase();
  const punctuated = /[:.…]$/.test(text) ? text.replace(/[:.…]+$/, "") : `${text}…`;
  const longer = random.pick([extended(text, "now"), extended(text, "here"), `Your ${text}`, extended(text, "(optional)")]);
  const replaced = swapped(text, SYNONYMS) ?? random.pick(["Details", "Manage", "Continue"]);
  return random.pick([recased === text ? punctuated : recased, punctuated, longer, longer, replaced, replaced]);
}

/** One more word, which makes it another thing. @param {string} text @param {Random} random */
export function specialised(text, random) {
  return random.pick([extended(text, random.pick(["all", "copy", "history", "template", "later", "2"])), `${random.pick(["Old", "Backup", "Team"])} ${text}`]);
}

/** @param {string} text @param {Random} random */
export function opposite(text, random) {
  return swapped(text, OPPOSITES) ?? `${random.pick(["Don’t", "No", "Remove", "Disable"])} ${text.toLowerCase()}`;
}

/** @param {string} text @param {string} word */
function extended(text, word) {
  return text.replace(/:?$/, (colon) => ` ${word}${colon}`);
}

/** @param {string} text @param {Map<string, string>} table */
function swapped(text, table) {
  const found = [...text.matchAll(/\p{L}+/gu)].find(([word]) => table.has(word.toLowerCase()));
  if (!found) return null;
  const word = table.get(found[0].toLowerCase()) ?? "";
  return text.slice(0, found.index) + (/^\p{Lu}/u.test(found[0]) ? word.replace(/^./, (first) => first.toUpperCase()) : word) + text.slice(found.index + found[0].length);
}

/** The attributes and text nodes that hold an element's words, its name first. @param {Element} element @returns {Node[]} */
export function wordHolders(element) {
  const attributes = (/** @type {string[]} */ ...names) => names.flatMap((name) => element.getAttributeNode(name) ?? []);
  const holders = [
    ...attributes("aria-label"),
    ...labelsOf(element).flatMap(textNodes),
    ...(isButtonInput(element) ? attributes("value") : asField(element) ? [] : textNodes(element)),
    ...[...element.querySelectorAll("img")].flatMap((image) => image.getAttributeNode("alt") ?? []),
    ...attributes("title", "placeholder"),
  ];
  return holders.filter((holder) => /\p{L}/u.test(holder.nodeValue ?? ""));
}

/** @param {Element} element @returns {Node[]} */
export function textNodes(element) {
  if (!element.checkVisibility() || asField(element)) return [];
  return [...element.childNodes].flatMap((child) => (child instanceof Element ? textNodes(child) : child instanceof Text ? [child] : []));
}

/** @param {Element} element */
export function wordsOf(element) {
  return wordHolders(element)[0]?.nodeValue?.replace(/\s+/g, " ").trim() ?? "";
}

/** @param {Element} element @param {string} words */
export function setWords(element, words) {
  const holders = wordHolders(element);
  const old = holders[0]?.nodeValue?.trim() ?? "";
  for (const holder of holders) if (holder.nodeValue?.trim() === old) holder.nodeValue = holder.nodeValue.replace(old, () => words);
}
