// What a locator says about its element, and how that becomes the host's target.

import page from "refrain:browser/page@0.1.0";
import targets from "refrain:browser/targets@0.1.0";
import { flag, fromHost, how, lend, targetOf, text, whole } from "refrain:host";
import { checkCss } from "refrain:surface";

/** @import * as api from "refrain" */
/** @typedef {(target: HostTarget) => void} Filter */
/** @typedef {{text: string, comparison?: "whole" | "part" | "regex"}} Words */
/**
 * @typedef {object} Description
 * @property {string} kind
 * @property {Words} [words]
 * @property {Filter[]} [filters]
 * @property {api.Locator} [within]
 * @property {number} [index] -1 is the last.
 * @property {string} [heading]
 * @property {[HostElements, number]} [found] It came from `all`.
 */

/** @param {unknown} pattern @param {boolean | undefined} exact @param {string} what @returns {Words} */
export function wordsOf(pattern, exact, what) {
  if (pattern instanceof RegExp) return { text: text(String(pattern), what), comparison: "regex" };
  return { text: text(pattern, what), comparison: exact === undefined ? undefined : flag(exact, "`exact`") ? "whole" : "part" };
}

/** @param {unknown} given @returns {Description} */
export function parseSelector(given) {
  const selector = text(given, "a selector");
  const [, engine, rest = selector] = /^(css|xpath|text)=([^]*)$/.exec(selector) ?? [];
  const kind = engine ?? (/^\(*(\/|\.\.)/.test(selector) ? "xpath" : "css");
  if (kind === "css") checkCss(rest);
  // XPath is evaluated from the document, so these would find nothing.
  if (kind === "xpath" && /^\(*(\.\.|(\.\/)?(parent|ancestor|following|preceding)[\w-]*::|\.\/(?!\/|html))/.test(rest)) {
    throw new TypeError("XPath cannot start from another locator's element. Use `filter({ has })` on the outer element.");
  }
  const [, quote, quoted = ""] = (kind === "text" && /^(["'])([^]*)\1$/.exec(rest)) || [];
  if (quote) return { kind, words: { text: quoted, comparison: "whole" } };
  return { kind, words: { text: rest, comparison: kind === "text" && /^\/[^]+\/[imsu]*$/.test(rest) ? "regex" : undefined } };
}

/** @param {api.RoleOptions} options @returns {Filter[]} */
export function roleFilters({ level, checked, disabled, expanded, pressed, selected }) {
  const states = Object.entries({ checked, disabled, expanded, pressed, selected }).filter(([, wanted]) => wanted !== undefined);
  /** @type {Filter[]} */
  const filters = states.map(([state, wanted]) => (target) => target.withState(state, flag(wanted, `\`${state}\``)));
  return level === undefined ? filters : [...filters, (target) => target.withLevel(whole(level, "`level`"))];
}

/** @param {api.FilterOptions} options @returns {Filter[]} */
export function contentFilters({ hasText, hasNotText, has, hasNot, exact }) {
  /** @param {Words} words @param {boolean} isWanted @returns {Filter} */
  const byText = (words, isWanted) => (target) => target.withText(words.text, words.comparison ?? "whole", isWanted);
  /** @param {api.Locator} inner @param {boolean} isWanted @returns {Filter} */
  const byInner = (inner, isWanted) => (target) => target.withInner(targetOf(inner, undefined, !isWanted), isWanted);
  return [
    hasText !== undefined && byText(wordsOf(hasText, exact, "`hasText`"), true),
    // Excluding only whole texts would keep elements that Playwright drops, and act on them.
    hasNotText !== undefined && byText(wordsOf(hasNotText, exact ?? false, "`hasNotText`"), false),
    has !== undefined && byInner(has, true),
    hasNot !== undefined && byInner(hasNot, false),
  ].filter((filter) => filter !== false);
}

/** @param {Description} description @param {number} [timeout] @param {boolean} [excludes] @returns {HostTarget} */
export function buildTarget({ kind, words: given, filters = [], within, index, heading, found }, timeout, excludes) {
  const picked = found?.[0].item(found[1]);
  if (picked) return lend(picked);
  const isPart = excludes && given && !given.comparison && !["css", "xpath", "testid"].includes(kind);
  /** @type {Words | undefined} */
  const words = isPart ? { ...given, comparison: "part" } : given;
  const target = lend(new targets.Target(kind, words?.text ?? null));
  // Only a `text` ever matches a part by default.
  if (words?.comparison && (words.comparison !== "whole" || kind === "text")) target.compareAs(words.comparison);
  for (const filter of filters) filter(target);
  if (within) target.within(targetOf(within, timeout, excludes));
  if (heading !== undefined) target.under(heading);
  if (index !== undefined) target.nth(index < 0 ? Math.max(fromHost(page.readCount(target, how({ timeout }))), 1) : index + 1);
  return target;
}

/** @param {Description} description @returns {string} */
export function describe({ kind, words, filters, within }) {
  const name = words && (words.comparison === "regex" ? words.text : JSON.stringify(words.text));
  return [kind, name, filters?.length && "(filtered)", within && `in ${within}`].filter(Boolean).join(" ");
}
