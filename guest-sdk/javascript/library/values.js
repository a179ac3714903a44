// `expect`'s checks on a plain value, which do not retry.

import { now, text, unmet } from "refrain:host";
import { fits, shown } from "refrain:poll";
import { restrict } from "refrain:surface";

/** @import * as api from "refrain" */
/** @typedef {{isWanted: boolean, prefix: string}} Claim Whether a check should hold, and how its failure begins. */

/** @implements {api.ValueChecks} */
export class ValueChecks {
  #actual;
  #claim;

  /** @param {unknown} actual @param {Claim} claim */
  constructor(actual, claim) {
    if (typeof Object(actual).then === "function") throw new TypeError("a promise is no value; `await` it first");
    this.#actual = actual;
    this.#claim = claim;
  }

  get not() {
    return new ValueChecks(this.#actual, { ...this.#claim, isWanted: !this.#claim.isWanted });
  }

  /** @param {boolean} holds @param {string} wish */
  #check(holds, wish) {
    const { isWanted, prefix } = this.#claim;
    now(() => {
      if (holds !== isWanted) throw unmet(`${prefix}${shown(this.#actual)} was expected ${isWanted ? "" : "not "}to ${wish}`);
    });
  }

  /** @type {api.ValueChecks["toBe"]} */
  toBe(wanted) {
    this.#check(Object.is(this.#actual, wanted), `be ${shown(wanted)}`);
  }

  /** @type {api.ValueChecks["toEqual"]} */
  toEqual(wanted) {
    this.#check(isEqual(this.#actual, wanted, "loose"), `equal ${shown(wanted)}`);
  }

  /** @type {api.ValueChecks["toStrictEqual"]} */
  toStrictEqual(wanted) {
    this.#check(isEqual(this.#actual, wanted, "strict"), `equal ${shown(wanted)}`);
  }

  /** @type {api.ValueChecks["toMatchObject"]} */
  toMatchObject(wanted) {
    this.#check(isEqual(this.#actual, wanted, "subset"), `match ${shown(wanted)}`);
  }

  toBeTruthy() {
    this.#check(Boolean(this.#actual), "be truthy");
  }

  toBeFalsy() {
    this.#check(!this.#actual, "be falsy");
  }

  toBeNull() {
    this.toBe(null);
  }

  toBeUndefined() {
    this.toBe(undefined);
  }

  toBeDefined() {
    this.#check(this.#actual !== undefined, "be defined");
  }

  /** @type {api.ValueChecks["toContain"]} */
  toContain(part) {
    const actual = this.#actual;
    this.#check(typeof actual === "string" ? actual.includes(String(part)) : itemsOf(actual).includes(part), `contain ${shown(part)}`);
  }

  /** @type {api.ValueChecks["toContainEqual"]} */
  toContainEqual(wanted) {
    this.#check(itemsOf(this.#actual).some((item) => isEqual(item, wanted, "loose")), `contain ${shown(wanted)}`);
  }

  /** @type {api.ValueChecks["toMatch"]} */
  toMatch(wanted) {
    const actual = text(this.#actual, "the subject of `toMatch`");
    this.#check(wanted instanceof RegExp ? fits(actual, wanted) : actual.includes(wanted), `match ${shown(wanted)}`);
  }

  /** @type {api.ValueChecks["toHaveLength"]} */
  toHaveLength(length) {
    this.#check(numberOf(Object(this.#actual).length) === length, `have the length ${length}`);
  }

  /** @type {api.ValueChecks["toHaveProperty"]} */
  toHaveProperty(path, ...wanted) {
    const keys = Array.isArray(path) ? path : path.split(/[.[\]]/).filter(Boolean);
    const found = keys.reduce((part, key) => Object(part)[key], this.#actual);
    this.#check(wanted.length ? isEqual(found, wanted[0], "loose") : found !== undefined, `have ${[path, ...wanted].map(shown).join(" = ")}`);
  }

  /** @type {api.ValueChecks["toBeGreaterThan"]} */
  toBeGreaterThan(limit) {
    this.#check(numberOf(this.#actual) > numberOf(limit), `be more than ${limit}`);
  }

  /** @type {api.ValueChecks["toBeGreaterThanOrEqual"]} */
  toBeGreaterThanOrEqual(limit) {
    this.#check(numberOf(this.#actual) >= numberOf(limit), `be at least ${limit}`);
  }

  /** @type {api.ValueChecks["toBeLessThan"]} */
  toBeLessThan(limit) {
    this.#check(numberOf(this.#actual) < numberOf(limit), `be less than ${limit}`);
  }

  /** @type {api.ValueChecks["toBeLessThanOrEqual"]} */
  toBeLessThanOrEqual(limit) {
    this.#check(numberOf(this.#actual) <= numberOf(limit), `be at most ${limit}`);
  }

  /** @type {api.ValueChecks["toBeCloseTo"]} */
  toBeCloseTo(wanted, digits = 2) {
    this.#check(Math.abs(numberOf(this.#actual) - numberOf(wanted)) < 10 ** -digits / 2, `be close to ${wanted}`);
  }
}

restrict(ValueChecks, "valueChecks");

/** @param {unknown} value */
function numberOf(value) {
  if (typeof value === "number") return value;
  throw new TypeError(`a number is needed here, not ${shown(value)}`);
}

/** @param {unknown} value @returns {unknown[]} */
function itemsOf(value) {
  if (Array.isArray(value) || value instanceof Set) return [...value];
  throw new TypeError(`an array or a set is needed here, not ${shown(value)}`);
}

/**
 * `loose` takes a property that is `undefined` for a missing one, and `subset` lets `actual` have more.
 * @param {unknown} actual @param {unknown} wanted @param {"strict" | "loose" | "subset"} mode @returns {boolean}
 */
function isEqual(actual, wanted, mode) {
  if (!actual || !wanted || typeof actual !== "object" || typeof wanted !== "object") return Object.is(actual, wanted);
  const kindOf = (/** @type {object} */ value) => Object.prototype.toString.call(value);
  if (kindOf(actual) !== kindOf(wanted) || (mode === "strict" && actual.constructor !== wanted.constructor)) return false;
  if (actual instanceof Date) return Number(actual) === Number(wanted);
  if (actual instanceof RegExp || actual instanceof Error) return String(actual) === String(wanted);
  if (actual instanceof Set || actual instanceof Map) {
    const [mine, theirs] = [[...actual], [.../** @type {Iterable<unknown>} */ (wanted)]];
    return mine.length === theirs.length && theirs.every((item) => mine.some((own) => isEqual(own, item, mode)));
  }
  if (Array.isArray(actual) && actual.length !== Reflect.get(wanted, "length")) return false;
  const keys = [...Object.keys(wanted), ...(mode === "subset" ? [] : Object.keys(actual))];
  return keys.every((key) => (mode === "loose" || (key in actual && key in wanted)) && isEqual(Reflect.get(actual, key), Reflect.get(wanted, key), mode));
}
