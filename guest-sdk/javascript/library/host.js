// Carries calls, values and errors across the sandbox's wall.

import errors from "refrain:browser/errors@0.1.0";
import invocation from "refrain:browser/invocation@0.1.0";
import steps from "refrain:browser/steps@0.1.0";
import values from "refrain:browser/values@0.1.0";

/** @import { Options, Value } from "refrain" */

/** The host's default for a step, in milliseconds. */
export const STEP_TIMEOUT = 10000;

/** The handles that the current call has made. @type {Handle[]} */
const lent = [];

/** Keeps a handle until the current call ends. @template {Handle} H @param {H} handle */
export function lend(handle) {
  lent.push(handle);
  return handle;
}

/** A failure that the host can name. */
export class StepError extends Error {
  name = "StepError";

  /** @param {HostError} handle */
  constructor(handle) {
    super(handle.message());
    this.code = handle.code();
    this.hint = handle.hint();
    Object.defineProperty(this, "handle", { value: handle });
  }
}

/** @param {string} message */
export function unmet(message) {
  return new StepError(errors.Error.unmet(message));
}

/** The innermost file and line of the script's own on an error's stack. @param {Error} error */
export function placeOf(error) {
  const frames = String(error.stack).matchAll(/(?:\(|at )([^()\n]+:\d+):\d+\)?$/gm);
  return [...frames].find(([, file]) => !file?.startsWith("refrain:"))?.[1];
}

/** Makes calls of the host now, and drops their handles. @template T @param {() => T} calls */
export function now(calls) {
  if (unseen.size) throw [...unseen][0]?.cause;
  const mark = lent.length;
  // A refusal ends the run inside the call, where the script cannot say where it was.
  const place = placeOf(new Error());
  if (place) invocation.atPlace(place);
  try {
    return calls();
  } catch (thrown) {
    const payload = /** @type {{payload?: unknown}} */ (thrown)?.payload ?? thrown;
    throw payload instanceof errors.Error ? new StepError(payload) : thrown;
  } finally {
    for (const handle of lent.splice(mark)) handle[Symbol.dispose]();
  }
}

/** The failures that nothing has awaited. No step runs after one. @type {Set<Failed>} */
const unseen = new Set();

/** A rejected promise that notices when it is awaited. @extends {Promise<never>} */
class Failed extends Promise {
  /** @type {unknown} */
  cause;

  static get [Symbol.species]() {
    return Promise;
  }

  /** @type {Promise<never>["then"]} */
  then(onValue, onFailure) {
    unseen.delete(this);
    return super.then(onValue, onFailure);
  }
}

/** Like `now`, with a promise for the result. @template T @param {() => T} calls @returns {Promise<T>} */
export function step(calls) {
  try {
    return Promise.resolve(now(calls));
  } catch (cause) {
    const failed = Object.assign(new Failed((_, reject) => reject(cause)), { cause });
    unseen.add(failed);
    return failed;
  }
}

/** The host would crash the engine on an argument of another type. @param {unknown} value @param {string} what */
export function text(value, what) {
  if (typeof value === "string") return value.toWellFormed();
  throw new TypeError(`${what} must be a string, not ${value instanceof RegExp ? "a regular expression" : typeof value}`);
}

/** @param {unknown} value @param {string} what */
export function flag(value, what) {
  if (typeof value === "boolean") return value;
  throw new TypeError(`${what} must be true or false`);
}

/** @param {unknown} name */
export function buttonOf(name) {
  if (name === "left" || name === "middle" || name === "right") return name;
  throw new TypeError('`button` must be "left", "middle" or "right"');
}

/** @param {unknown} value @param {string} what */
export function whole(value, what) {
  if (typeof value === "number" && value >= 0 && value < 2 ** 31) return Math.round(value);
  throw new TypeError(`${what} must be a number from 0`);
}

/** @param {unknown} value @returns {HostValue} */
export function toHost(value) {
  const { Value } = values;
  /** @param {Value} plain @returns {HostValue} */
  const convert = (plain) => {
    if (plain === null) return Value.fromNothing();
    if (typeof plain === "string") return Value.fromText(plain.toWellFormed());
    if (typeof plain === "number") return Value.fromNumber(plain);
    if (typeof plain === "boolean") return Value.fromBoolean(plain);
    const parts = Object.entries(plain).map(([key, part]) => /** @type {[string, HostValue]} */ ([key.toWellFormed(), convert(part)]));
    const joined = Array.isArray(plain) ? Value.fromList(parts.map(([, part]) => part)) : Value.fromRecord(parts);
    for (const [, part] of parts) part[Symbol.dispose]();
    return joined;
  };
  /** @param {string} _ @param {unknown} part */
  const refusePromises = (_, part) => {
    if (part instanceof Promise) throw new TypeError("a promise is no value; `await` it first");
    return part;
  };
  return lend(convert(JSON.parse(JSON.stringify(value, refusePromises) ?? "null")));
}

/** Takes the handle. @template [T=Value] @param {HostValue | null} value @returns {T} */
export function fromHost(value) {
  if (!value) return /** @type {T} */ (null);
  const scalar = value.asText() ?? value.asNumber() ?? value.asBoolean();
  const [length, keys] = scalar === null ? [value.length(), value.keys()] : [null, null];
  const list = length === null ? null : Array.from({ length }, (_, index) => fromHost(value.item(index)));
  const record = keys && Object.fromEntries(keys.map((key) => [key, fromHost(value.field(key))]));
  value[Symbol.dispose]();
  return /** @type {T} */ (scalar ?? list ?? record);
}

/** How a locator gives its handle. */
export const TARGET = Symbol("target");

/**
 * @param {unknown} locator @param {number} [timeout] How long `last` waits for any match.
 * @param {boolean} [excludes] Its matches are dropped, so a text without `exact` matches any part, as in Playwright. @returns {HostTarget}
 */
export function targetOf(locator, timeout, excludes) {
  const build = /** @type {{[TARGET]?: (timeout?: number, excludes?: boolean) => HostTarget}} */ (locator)?.[TARGET];
  if (!build) throw new TypeError("a locator is needed here");
  return build.call(locator, timeout, excludes);
}

/** `surface.js` has refused any other option. @param {Options} [options] */
export function how({ timeout, gate, pass, bind, show, dialog, answer, opensTab, download, optional } = {}) {
  if (dialog !== undefined && dialog !== "accept" && dialog !== "dismiss") throw new TypeError('`dialog` must be "accept" or "dismiss"');
  const handle = lend(new steps.Options());
  if (timeout !== undefined) handle.timeout(whole(timeout, "`timeout`"));
  if (pass !== undefined) handle.pass(text(pass, "`pass`"));
  if (gate !== undefined) handle.gate(text(gate, "`gate`"));
  for (const [name, value] of Object.entries(bind ?? {})) handle.bind(name, toHost(value));
  if (show) handle.show(targetOf(show));
  if (dialog === "dismiss") handle.dismissDialog();
  else if (dialog || answer !== undefined) handle.acceptDialog(answer === undefined ? null : text(answer, "`answer`"));
  if (opensTab) handle.opensTab();
  if (download) handle.downloads();
  if (optional) handle.optional();
  return handle;
}
