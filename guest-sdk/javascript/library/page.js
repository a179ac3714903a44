// The current tab.

import files from "refrain:browser/files@0.1.0";
import host from "refrain:browser/page@0.1.0";
import tabs from "refrain:browser/tabs@0.1.0";
import { STEP_TIMEOUT, fromHost, how, now, step, targetOf, text, toHost, whole } from "refrain:host";
import { Keyboard, Mouse } from "refrain:input";
import { Scope, waitFunction } from "refrain:locator";
import { fits, poll } from "refrain:poll";
import { waitForResponse } from "refrain:response";
import { SHORTHANDS, restrict } from "refrain:surface";

/** @import * as api from "refrain" */

/** @implements {Omit<api.Page, keyof api.Shorthands>} */
export class Page extends Scope {
  keyboard = new Keyboard();
  mouse = new Mouse();

  /** @type {api.Page["goto"]} */
  goto(url, options) {
    return navigate((way) => host.goto(text(url, "an address"), way), options);
  }

  /** @param {api.NavigationOptions} [options] */
  goBack(options) {
    return navigate(host.back, options);
  }

  /** @param {api.NavigationOptions} [options] */
  goForward(options) {
    return navigate(host.forward, options);
  }

  /** @param {api.NavigationOptions} [options] */
  reload(options) {
    return navigate(host.reload, options);
  }

  /** @type {api.Page["setViewportSize"]} */
  setViewportSize({ width, height }) {
    return step(() => host.resize(whole(width, "`width`"), whole(height, "`height`"), how()));
  }

  /** @returns {string} */
  url() {
    return now(() => fromHost(host.readUrl(how())));
  }

  /** @returns {api.UrlParts} */
  urlParts() {
    return now(() => fromHost(host.readUrlParts(how())));
  }

  /** @returns {Promise<string>} */
  title() {
    return step(() => fromHost(host.readTitle(how())));
  }

  content() {
    return this.locator("html").first().innerHTML();
  }

  markdown() {
    return this.locator("body").first().markdown();
  }

  /** @type {api.Page["readResponse"]} */
  readResponse(pattern, options) {
    return step(() => fromHost(host.readResponse(text(pattern, "a pattern"), how(options))));
  }

  /** @returns {Promise<string>} */
  screenshot() {
    return step(() => fromHost(host.screenshot(how())));
  }

  /** @returns {Promise<string>} */
  lastDownload() {
    return step(() => fromHost(files.lastDownload()));
  }

  /** @type {api.Page["evaluate"]} */
  evaluate(script, argument, options) {
    return step(() => fromHost(host.evaluate(text(String(script), "a script"), toHost(argument), how(options))));
  }

  /** @type {api.Page["fetch"]} */
  fetch(url, { method = "GET", headers, json, form, body, ...options } = {}) {
    return step(() => fromHost(host.fetch(text(method, "a method"), text(url, "an address"), toHost({ headers, json, form, body }), how(options))));
  }

  /** @type {api.Page["waitForURL"]} */
  waitForURL(pattern, { timeout, waitUntil } = {}) {
    if (!(pattern instanceof RegExp)) return navigate((way) => host.expectUrl(urlPattern(pattern), way), { timeout, waitUntil });
    const complaint = (/** @type {string} */ url) => `the address ${url} does not fit ${pattern}`;
    return navigate(() => poll(() => this.url(), (url) => fits(url, pattern), complaint, timeout ?? STEP_TIMEOUT), { timeout, waitUntil });
  }

  /** @type {api.Page["waitForLoadState"]} */
  waitForLoadState(state = "load", options) {
    return step(() => host.expectLoad(loadState(state), how(options)));
  }

  /** @type {api.Page["waitForResponse"]} */
  waitForResponse(wanted, options) {
    return waitForResponse(wanted, options);
  }

  /** @type {api.Page["waitForSelector"]} */
  waitForSelector(selector, { state, ...options } = {}) {
    const locator = this.locator(selector);
    return step(() => {
      waitFunction(state)(targetOf(locator), how(options));
      return locator.first();
    });
  }

  /** @param {number} milliseconds */
  waitForTimeout(milliseconds) {
    return step(() => host.pause(whole(milliseconds, "a time"), how()));
  }

  /** @param {number} position */
  switchTab(position) {
    return step(() => tabs.switchTab(whole(position, "a tab's position"), how()));
  }

  close() {
    return step(() => tabs.closeTab(how()));
  }
}

restrict(Page, "page");
for (const name of SHORTHANDS) {
  /** @this {Page} @param {string} selector @param {...unknown} rest */
  const shorthand = function (selector, ...rest) {
    const locator = this.locator(selector);
    return Reflect.get(locator, name).apply(locator, rest);
  };
  Object.defineProperty(Page.prototype, name, { value: shorthand });
}

/** @param {(way: HostOptions) => void} go @param {api.NavigationOptions} [options] */
function navigate(go, { waitUntil = "commit", ...options } = {}) {
  return step(() => {
    const state = waitUntil === "commit" ? null : loadState(waitUntil);
    go(how(options));
    if (state) host.expectLoad(state, how({ timeout: options.timeout }));
  });
}

/** @param {unknown} state */
function loadState(state) {
  if (state === "domcontentloaded" || state === "load" || state === "networkidle") return state;
  throw new TypeError('a load state is "domcontentloaded", "load" or "networkidle"');
}

/** Playwright's patterns start with two stars, where ours start at the base. @param {unknown} pattern */
export function urlPattern(pattern) {
  return text(pattern, "a pattern").replace(/^\*\*/, "/**");
}
