// The current tab.

import files from "refrain:browser/files@0.1.0";
import host from "refrain:browser/page@0.1.0";
import tabs from "refrain:browser/tabs@0.1.0";
import { fromHost, how, now, step, text, toHost, whole } from "refrain:host";
import { Scope } from "refrain:locator";

/** @import * as api from "refrain" */

/** @implements {api.Page} */
export class Page extends Scope {
  /** @type {api.Page["keyboard"]} */
  keyboard = { press: (key, options) => step(() => host.press(text(key, "a key"), how(options))) };

  /** @type {api.Page["goto"]} */
  goto(url, options) {
    return step(() => host.goto(text(url, "an address"), how(options)));
  }

  /** @param {api.Options} [options] */
  goBack(options) {
    return step(() => host.back(how(options)));
  }

  /** @param {api.Options} [options] */
  goForward(options) {
    return step(() => host.forward(how(options)));
  }

  /** @param {api.Options} [options] */
  reload(options) {
    return step(() => host.reload(how(options)));
  }

  /** @type {api.Page["setViewportSize"]} */
  setViewportSize({ width, height }) {
    return step(() => host.resize(whole(width, "`width`"), whole(height, "`height`"), how()));
  }

  /** @type {api.Page["click"]} */
  click(selector, options) {
    return this.locator(selector).click(options);
  }

  /** @type {api.Page["fill"]} */
  fill(selector, input, options) {
    return this.locator(selector).fill(input, options);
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
  waitForURL(pattern, options) {
    return step(() => host.expectUrl(urlPattern(pattern), how(options)));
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

/** Playwright's patterns start with two stars, where ours start at the base. @param {unknown} pattern */
export function urlPattern(pattern) {
  return text(pattern, "a pattern").replace(/^\*\*/, "/**");
}
