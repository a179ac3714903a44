// Reads the page again and again, until it is as wanted.

import host from "refrain:browser/page@0.1.0";
import { how, unmet, whole } from "refrain:host";

const DEFAULT_TIMEOUT = 5000;

/** @param {unknown} value */
export function shown(value) {
  return value instanceof RegExp ? String(value) : (JSON.stringify(value, (_, part) => (part instanceof RegExp ? String(part) : part)) ?? "undefined");
}

/** @param {unknown} actual @param {unknown} wanted */
export function fits(actual, wanted) {
  return wanted instanceof RegExp ? typeof actual === "string" && actual.search(wanted) >= 0 : actual === wanted;
}

/**
 * The pauses grow, as each read is journalled.
 * @template T @param {() => T} read @param {(actual: T) => boolean} test @param {(actual: T) => string} complaint @param {number} [timeout]
 */
export function poll(read, test, complaint, timeout = DEFAULT_TIMEOUT) {
  const end = Date.now() + whole(timeout, "`timeout`");
  for (let pause = 100; ; pause = Math.min(pause * 2, 1000)) {
    const actual = read();
    if (test(actual)) return;
    if (Date.now() >= end) throw unmet(complaint(actual));
    host.pause(pause, how());
  }
}
