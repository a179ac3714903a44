// `expect`, and its checks on a locator or the page, which retry.

import host from "refrain:browser/page@0.1.0";
import { StepError, flag, fromHost, how, lend, now, step, targetOf, text, unmet, whole } from "refrain:host";
import { Locator, readChecked, readState, textsOf } from "refrain:locator";
import { Page, urlPattern } from "refrain:page";
import { fits, poll, shown } from "refrain:poll";
import { refuseUnknown, restrict } from "refrain:surface";
import { ValueChecks } from "refrain:values";

/** @import * as api from "refrain" */
/** @import { Claim } from "refrain:values" */

/** @param {unknown} subject @param {string} [message] */
export function expect(subject, message) {
  const claim = { isWanted: true, prefix: message === undefined ? "" : `${text(message, "the message of `expect`")}: ` };
  if (subject instanceof Locator) return new LocatorChecks(subject, claim);
  return subject instanceof Page ? new PageChecks(claim) : new ValueChecks(subject, claim);
}

/**
 * @template T @param {Claim} claim @param {string} what @param {unknown} wanted @param {api.Wait | undefined} options
 * @param {() => T} read @param {(actual: T) => boolean} test
 */
function check({ isWanted, prefix }, what, wanted, options, read, test) {
  const complaint = (/** @type {T} */ actual) => `${prefix}${what} is ${shown(actual)}, and was expected ${isWanted ? "" : "not "}to fit ${shown(wanted)}`;
  return step(() => poll(read, (actual) => test(actual) === isWanted, complaint, options?.timeout));
}

/** A text of the wrong type would fit nothing, and so pass any `not`. @param {unknown} wanted @returns {string | RegExp} */
function pattern(wanted) {
  return wanted instanceof RegExp ? wanted : text(wanted, "what is expected");
}

/** @param {unknown} given @param {api.TextWait | undefined} options @param {boolean} isPart @returns {(actual: unknown) => boolean} */
function textTest(given, { ignoreCase } = {}, isPart = false) {
  const wanted = pattern(given);
  if (wanted instanceof RegExp) {
    const regex = ignoreCase === undefined ? wanted : new RegExp(wanted, wanted.flags.replace("i", "") + (ignoreCase ? "i" : ""));
    return (actual) => fits(actual, regex);
  }
  const fold = (/** @type {string} */ words) => (ignoreCase ? words.toLowerCase() : words);
  return (actual) => typeof actual === "string" && (isPart ? fold(actual).includes(fold(wanted)) : fold(actual) === fold(wanted));
}

/** @template T @param {T} words */
function normalised(words) {
  return typeof words === "string" ? words.replace(/\s+/g, " ").trim() : words;
}

/** @implements {api.LocatorChecks} */
class LocatorChecks {
  #locator;
  #claim;

  /** @param {Locator} locator @param {Claim} claim */
  constructor(locator, claim) {
    this.#locator = locator;
    this.#claim = claim;
  }

  get not() {
    return new LocatorChecks(this.#locator, { ...this.#claim, isWanted: !this.#claim.isWanted });
  }

  /** The timeout is also the wait for the element. @template T @param {string} what @param {unknown} wanted @param {api.Wait | undefined} options @param {OnTarget<T>} read @param {(actual: T) => boolean} test */
  #check(what, wanted, options, read, test = (actual) => actual === wanted) {
    return check(this.#claim, `the ${what} of ${this.#locator}`, wanted, options, () => read(targetOf(this.#locator), how({ timeout: options?.timeout })), test);
  }

  /** @param {"enabled" | "editable" | "focused"} name @param {unknown} wanted @param {api.Wait | undefined} options */
  #checkState(name, wanted, options) {
    return this.#check(`${name} state`, flag(wanted, `\`${name}\``), options, (on, way) => readState(on, way, name));
  }

  /** @param {string} name @param {unknown} wanted @param {api.Wait | undefined} options @param {(actual: string | null) => boolean} test */
  #checkAttribute(name, wanted, options, test) {
    return this.#check(name, wanted, options, (on, way) => fromHost(host.readAttribute(on, text(name, "an attribute's name"), way)), test);
  }

  /** @param {unknown} wanted @param {api.TextWait | undefined} options @param {boolean} isPart */
  #checkText(wanted, options, isPart) {
    const testFor = (/** @type {unknown} */ one) => textTest(normalised(one), options, isPart);
    if (!Array.isArray(wanted)) {
      const test = testFor(wanted);
      return this.#check("text", wanted, options, (on, way) => fromHost(host.readText(on, way)), (actual) => test(normalised(actual)));
    }
    const tests = wanted.map(testFor);
    const isInOrder = (/** @type {string[]} */ texts) => texts.reduce((done, one) => done + Number(tests[done]?.(one) ?? false), 0) === tests.length;
    return this.#check("text", wanted, options, (on) => textsOf(lend(host.findAll(on, how()))), (texts) => (isPart || texts.length === tests.length) && isInOrder(texts));
  }

  /** @type {api.LocatorChecks["toBeVisible"]} */
  toBeVisible({ visible = true, ...options } = {}) {
    const { isWanted, prefix } = this.#claim;
    const wait = flag(visible, "`visible`") === isWanted ? host.expect : host.expectGone;
    return step(() => {
      try {
        now(() => wait(targetOf(this.#locator), how(options)));
      } catch (error) {
        throw prefix && error instanceof StepError ? unmet(prefix + error.message) : error;
      }
    });
  }

  /** @param {api.Wait} [options] */
  toBeHidden(options) {
    return this.toBeVisible({ ...options, visible: false });
  }

  /** @type {api.LocatorChecks["toBeChecked"]} */
  toBeChecked({ checked = true, ...options } = {}) {
    return this.#check("checked state", flag(checked, "`checked`"), options, readChecked);
  }

  /** @type {api.LocatorChecks["toBeEnabled"]} */
  toBeEnabled({ enabled = true, ...options } = {}) {
    return this.#checkState("enabled", enabled, options);
  }

  /** @param {api.Wait} [options] */
  toBeDisabled(options) {
    return this.#checkState("enabled", false, options);
  }

  /** @type {api.LocatorChecks["toBeEditable"]} */
  toBeEditable({ editable = true, ...options } = {}) {
    return this.#checkState("editable", editable, options);
  }

  /** @param {api.Wait} [options] */
  toBeFocused(options) {
    return this.#checkState("focused", true, options);
  }

  /** @param {api.Wait} [options] */
  toBeEmpty(options) {
    return this.#check("text", "", options, (on, way) => fromHost(host.readText(on, way)));
  }

  /** @type {api.LocatorChecks["toHaveText"]} */
  toHaveText(wanted, options) {
    return this.#checkText(wanted, options, false);
  }

  /** @type {api.LocatorChecks["toContainText"]} */
  toContainText(wanted, options) {
    return this.#checkText(wanted, options, true);
  }

  /** @type {api.LocatorChecks["toHaveValue"]} */
  toHaveValue(wanted, options) {
    const test = textTest(wanted);
    /** A list of options has both the label that it shows and a value. @type {OnTarget<unknown>} */
    const read = (on, way) => {
      const label = fromHost(host.readValue(on, way));
      if (test(label)) return label;
      way.byValue();
      return fromHost(host.readValue(on, way));
    };
    return this.#check("value", wanted, options, read, test);
  }

  /** @param {string} name @param {string | RegExp | api.Wait} [wanted] @param {api.TextWait} [options] @returns {Promise<void>} */
  toHaveAttribute(name, wanted, options) {
    if (wanted === undefined) return this.#checkAttribute(name, "any value", options, (actual) => actual !== null);
    if (wanted?.constructor === Object) return this.toHaveAttribute(name, undefined, /** @type {api.Wait} */ (wanted));
    return this.#checkAttribute(name, wanted, options, textTest(wanted, options));
  }

  /** @type {api.LocatorChecks["toHaveClass"]} */
  toHaveClass(wanted, options) {
    const test = textTest(wanted);
    return this.#checkAttribute("class", wanted, options, (actual) => test(normalised(actual ?? "")));
  }

  /** @type {api.LocatorChecks["toContainClass"]} */
  toContainClass(wanted, options) {
    const names = normalised(text(wanted, "a class")).split(" ");
    return this.#checkAttribute("class", wanted, options, (actual) => names.every((name) => actual?.split(/\s+/).includes(name)));
  }

  /** @type {api.LocatorChecks["toHaveId"]} */
  toHaveId(wanted, options) {
    return this.#checkAttribute("id", wanted, options, textTest(wanted));
  }

  /** @type {api.LocatorChecks["toHaveCount"]} */
  toHaveCount(count, options) {
    return this.#check("count", whole(count, "a count"), options, (on) => fromHost(host.readCount(on, how())));
  }
}

/** @implements {api.PageChecks} */
class PageChecks {
  #claim;

  /** @param {Claim} claim */
  constructor(claim) {
    this.#claim = claim;
  }

  get not() {
    return new PageChecks({ ...this.#claim, isWanted: !this.#claim.isWanted });
  }

  /** @type {api.PageChecks["toHaveURL"]} */
  toHaveURL(wanted, options) {
    const test = (/** @type {unknown} */ actual) => (wanted instanceof RegExp ? fits(actual, wanted) : host.isAt(urlPattern(wanted), how()));
    return check(this.#claim, "the address", wanted, options, () => fromHost(host.readUrl(how())), test);
  }

  /** @type {api.PageChecks["toHaveTitle"]} */
  toHaveTitle(wanted, options) {
    return check(this.#claim, "the title", wanted, options, () => fromHost(host.readTitle(how())), textTest(normalised(wanted)));
  }
}

refuseUnknown(expect, "expect");
restrict(LocatorChecks, "locatorChecks");
restrict(PageChecks, "pageChecks");
