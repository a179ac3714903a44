// Runs the script's default export, and reports how it ended.

import errors from "refrain:browser/errors@0.1.0";
import invocation from "refrain:browser/invocation@0.1.0";
import macros from "refrain:browser/macros@0.1.0";
import { expect } from "refrain:expect";
import { StepError, fromHost, now, placeOf, step, text, toHost } from "refrain:host";
import { Secret } from "refrain:locator";
import { Page } from "refrain:page";

/** @param {...unknown} parts */
function log(...parts) {
  const shown = (/** @type {unknown} */ part) => (typeof part === "object" && !(part instanceof Error) ? JSON.stringify(part) : String(part));
  invocation.log(parts.map(shown).join(" ").toWellFormed());
}

/** @param {string} name @param {unknown} value */
function output(name, value) {
  now(() => invocation.output(text(name, "an output's name"), toHost(value)));
}

/** @param {import("refrain").Manifest} manifest */
function contextFor(manifest) {
  const secrets = [manifest.secrets ?? []].flat().map((secret) => (typeof secret === "string" ? secret : secret.name));
  return {
    page: new Page(),
    params: Object.fromEntries(Object.keys(manifest.params ?? {}).map((name) => [name, fromHost(invocation.param(name))])),
    secrets: Object.fromEntries(secrets.map((name) => [name, new Secret(name)])),
    expect,
    call: (/** @type {string} */ name, params = {}) => step(() => fromHost(macros.callMacro(text(name, "a macro's name"), toHost(params)))),
    output,
    setUpDone: () => now(() => invocation.setUpDone()),
    skip: (/** @type {unknown} */ reason) => now(() => invocation.skip(String(reason).toWellFormed())),
    log,
  };
}

/** @param {unknown} thrown */
function fail(thrown) {
  const handle = thrown instanceof StepError ? /** @type {HostError} */ (Reflect.get(thrown, "handle")) : new errors.Error(String(thrown).toWellFormed());
  const place = thrown instanceof Error && placeOf(thrown);
  if (place) handle.locate(place);
  invocation.fail(handle);
}

function noTimers() {
  throw new TypeError("a macro has no timers; use `await page.waitForTimeout(ms)`");
}

Error.stackTraceLimit = 50;
Object.assign(globalThis, { console: { log, info: log, warn: log, error: log, debug: log }, setTimeout: noTimers, setInterval: noTimers });

try {
  const { manifest, default: run } = await import("refrain:entry");
  if (typeof run !== "function") throw new TypeError("the script needs `export default async function ({ page }) { … }`");
  const outputs = (await run(contextFor(manifest))) ?? {};
  if (typeof outputs !== "object" || Array.isArray(outputs)) throw new TypeError("a macro returns its outputs by name, as in `return { total }`");
  // This also throws a failure that was never awaited.
  now(() => Object.entries(outputs).forEach(([name, value]) => output(name, value)));
} catch (thrown) {
  fail(thrown);
}
