// `expect`: checks on a locator, the page or a value.

import host from "refrain:browser/page@0.1.0";
import { fromHost, how, now, step, targetOf, text, unmet } from "refrain:host";
import { Locator } from "refrain:locator";
import { Page, urlPattern } from "refrain:page";

/** @import * as api from "refrain" */

const DEFAULT_TIMEOUT = 5000;

/** @param {unknown} subject */
export function expect(subject) {
  if (subject instanceof Locator) return locatorChecks(subject, true);
  return subject instanceof Page ? pageChecks(true) : valueChecks(subject, true);
}

/** @param {unknown} value */
function shown(value) {
  return value instanceof RegExp ? String(value) : JSON.stringify(value);
}

/** @param {unknown} actual @param {unknown} wanted */
function fits(actual, wanted) {
  return wanted instanceof RegExp ? typeof actual === "string" && actual.search(wanted) >= 0 : actual === wanted;
}

/**
 * Reads until the result is as wanted, with pauses that grow, as each read is journalled.
 * @param {string} what @param {boolean} isWanted @param {unknown} wanted @param {api.Wait | undefined} options
 * @param {(way: HostOptions) => unknown} read @param {(actual: unknown) => boolean} [test]
 */
function poll(what, isWanted, wanted, options, read, test = (actual) => fits(actual, wanted)) {
  return step(() => {
    const end = Date.now() + (options?.timeout ?? DEFAULT_TIMEOUT);
    for (let pause = 100; ; pause = Math.min(pause * 2, 1000)) {
      const actual = read(how());
      if (test(actual) === isWanted) return;
      if (Date.now() >= end) throw unmet(`${what} is ${shown(actual)}, and was expected ${isWanted ? "" : "not "}to fit ${shown(wanted)}`);
      host.pause(pause, how());
    }
  });
}

/** @param {Locator} locator @param {boolean} isWanted @returns {api.LocatorChecks} */
function locatorChecks(locator, isWanted) {
  /** @param {OnTarget<HostValue>} call */
  const reading = (call) => (/** @type {HostOptions} */ way) => fromHost(call(targetOf(locator), way));
  return {
    get not() {
      return locatorChecks(locator, !isWanted);
    },
    toBeVisible: (options) => locator.waitFor({ ...options, state: isWanted ? "visible" : "hidden" }),
    toBeHidden: (options) => locator.waitFor({ ...options, state: isWanted ? "hidden" : "visible" }),
    toBeChecked: (options) => poll(`the state of ${locator}`, isWanted, "true", options, reading(host.readValue)),
    toHaveText: (wanted, options) => poll(`the text of ${locator}`, isWanted, wanted, options, reading(host.readText)),
    toContainText: (part, options) => poll(`the text of ${locator}`, isWanted, part, options, reading(host.readText), (actual) => String(actual).includes(part)),
    toHaveValue: (wanted, options) => poll(`the value of ${locator}`, isWanted, wanted, options, reading(host.readValue)),
    toHaveAttribute: (name, wanted, options) =>
      poll(`the ${name} of ${locator}`, isWanted, wanted, options, reading((on, way) => host.readAttribute(on, text(name, "an attribute's name"), way))),
    toHaveCount: (count, options) => poll(`the count of ${locator}`, isWanted, count, options, reading(host.readCount)),
  };
}

/** @param {boolean} isWanted @returns {api.PageChecks} */
function pageChecks(isWanted) {
  return {
    get not() {
      return pageChecks(!isWanted);
    },
    toHaveURL: (wanted, options) =>
      poll("the address", isWanted, wanted, options, (way) => fromHost(host.readUrl(way)), (actual) =>
        wanted instanceof RegExp ? fits(actual, wanted) : host.isAt(urlPattern(wanted), how()),
      ),
    toHaveTitle: (wanted, options) => poll("the title", isWanted, wanted, options, (way) => fromHost(host.readTitle(way))),
  };
}

/** @param {unknown} one @param {unknown} other @returns {boolean} */
function isEqual(one, other) {
  if (!one || !other || typeof one !== "object" || typeof other !== "object") return Object.is(one, other);
  const [mine, theirs] = [Object.entries(one), new Map(Object.entries(other))];
  return Array.isArray(one) === Array.isArray(other) && mine.length === theirs.size && mine.every(([key, part]) => isEqual(part, theirs.get(key)));
}

/** @param {unknown} actual @param {boolean} isWanted @returns {api.ValueChecks} */
function valueChecks(actual, isWanted) {
  /** @param {boolean} holds @param {string} claim */
  const check = (holds, claim) =>
    now(() => {
      if (actual instanceof Promise) throw new TypeError("a promise is no value; `await` it first");
      if (holds !== isWanted) throw unmet(`${shown(actual)} was expected ${isWanted ? "" : "not "}to ${claim}`);
    });
  return {
    get not() {
      return valueChecks(actual, !isWanted);
    },
    toBe: (wanted) => check(Object.is(actual, wanted), `be ${shown(wanted)}`),
    toEqual: (wanted) => check(isEqual(actual, wanted), `equal ${shown(wanted)}`),
    toBeTruthy: () => check(Boolean(actual), "be truthy"),
    toContain: (part) => check(Array.isArray(actual) ? actual.includes(part) : String(actual).includes(String(part)), `contain ${shown(part)}`),
  };
}
