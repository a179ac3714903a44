// Locators: descriptions of elements, and the steps on those.

import files from "refrain:browser/files@0.1.0";
import page from "refrain:browser/page@0.1.0";
import secrets from "refrain:browser/secrets@0.1.0";
import targets from "refrain:browser/targets@0.1.0";
import { TARGET, fromHost, how, lend, step, targetOf, text, whole } from "refrain:host";

/** @import * as api from "refrain" */
/** @typedef {{kind: string, text: string | null, within: Locator | null, index?: number, heading?: string, found?: [HostElements, number]}} Description */

/** @implements {api.Secret} */
export class Secret {
  /** @param {string} name */
  constructor(name) {
    this.secret = name;
  }

  [Symbol.toPrimitive]() {
    throw new TypeError(`the secret \`${this.secret}\` is never text; pass it to \`fill\` as it is`);
  }
}

/** @implements {api.Scope} */
export class Scope {
  /** @param {string} kind @param {unknown} words @param {object} [options] @returns {Locator} */
  #find(kind, words, options = {}) {
    const [unknown] = Object.entries(options).filter(([key, value]) => key !== "exact" || !value);
    if (unknown) throw new TypeError(`a locator cannot have \`${unknown[0]}: ${unknown[1]}\``);
    return new Locator({ kind, text: words === null ? null : text(words, "a locator's text"), within: this instanceof Locator ? this : null });
  }

  /** @param {string} selector */
  locator(selector) {
    const [, engine, rest] = /^(css|xpath|text)=([^]*)$/.exec(text(selector, "a selector")) ?? [];
    return this.#find(engine ?? (/^\(*\//.test(selector) ? "xpath" : "css"), rest ?? selector);
  }

  /** @param {string} selector */
  frameLocator(selector) {
    return this.locator(selector);
  }

  /** @type {(role: string, options?: {name?: string}) => Locator} */
  getByRole(role, { name, ...rest } = {}) {
    return this.#find(text(role, "a role"), name ?? null, rest);
  }

  /** @param {string} words @param {object} [options] */
  getByLabel(words, options) {
    return this.#find("label", words, options);
  }

  /** @param {string} words @param {object} [options] */
  getByPlaceholder(words, options) {
    return this.#find("placeholder", words, options);
  }

  /** @param {string} words @param {object} [options] */
  getByText(words, options) {
    return this.#find("text", words, options);
  }

  /** @param {string} id */
  getByTestId(id) {
    return this.#find("testid", id);
  }
}

/** @implements {api.Locator} */
export class Locator extends Scope {
  #description;

  /** @param {Description} description */
  constructor(description) {
    super();
    this.#description = description;
  }

  /** @returns {HostTarget} */
  [TARGET]() {
    const { kind, text: words, within, index, heading, found } = this.#description;
    const picked = found?.[0].item(found[1]);
    if (picked) return lend(picked);
    const target = lend(new targets.Target(kind, words));
    if (within) target.within(targetOf(within));
    if (heading !== undefined) target.under(heading);
    if (index !== undefined) target.nth(index < 0 ? Math.max(fromHost(page.readCount(target, how())), 1) : index + 1);
    return target;
  }

  /** @returns {string} */
  toString() {
    const { kind, text: words, within } = this.#description;
    return `${kind}${words === null ? "" : ` ${JSON.stringify(words)}`}${within ? ` in ${within}` : ""}`;
  }

  /** @param {Partial<Description>} change */
  #narrow(change) {
    const { index, found } = this.#description;
    if (index !== undefined || found) throw new TypeError("this locator stands for one element already");
    return new Locator({ ...this.#description, ...change });
  }

  first() {
    return this.nth(0);
  }

  last() {
    return this.#narrow({ index: -1 });
  }

  /** @param {number} index */
  nth(index) {
    return this.#narrow({ index: whole(index, "an index") });
  }

  /** @param {{hasText: string}} options */
  filter({ hasText, ...rest }) {
    if (this.#description.text !== null || Object.keys(rest).length) throw new TypeError('`filter` takes only `hasText`, on a role without a name, as in getByRole("row")');
    return this.#narrow({ text: text(hasText, "`hasText`") });
  }

  /** @param {string} heading */
  under(heading) {
    return this.#narrow({ heading: text(heading, "a heading") });
  }

  /** @template T @param {OnTarget<T>} call @param {api.Options} [options] */
  #step(call, options) {
    return step(() => call(targetOf(this), how(options)));
  }

  /** @template T @param {OnTarget<HostValue>} call @param {api.Wait} [options] @returns {Promise<T>} */
  #read(call, options) {
    return this.#step((on, way) => fromHost(call(on, way)), options);
  }

  /** @type {api.Locator["click"]} */
  click({ button = "left", position, ...options } = {}) {
    return this.#step((on, way) => {
      if (button !== "left" && button !== "right") throw new TypeError('`button` must be "left" or "right"');
      if (position) on.at(whole(position.x, "`x`"), whole(position.y, "`y`"));
      (button === "right" ? page.rightClick : page.click)(on, way);
    }, options);
  }

  /** @param {api.Options} [options] */
  dblclick(options) {
    return this.#step(page.doubleClick, options);
  }

  /** @param {api.Options} [options] */
  hover(options) {
    return this.#step(page.hover, options);
  }

  /** @param {api.Options} [options] */
  focus(options) {
    return this.#step(page.focus, options);
  }

  /** @type {api.Locator["dragTo"]} */
  dragTo(target, options) {
    return this.#step((on, way) => page.drag(on, targetOf(target), way), options);
  }

  /** @type {api.Locator["scrollTo"]} */
  scrollTo(position, options) {
    return this.#step((on, way) => page.scroll(on, String(position), way), options);
  }

  /** @param {With<string>} plain @param {With<Handle>} hidden @param {unknown} input @param {api.Options} [options] */
  #enter(plain, hidden, input, options) {
    return this.#step((on, way) => (input instanceof Secret ? hidden(on, lend(new secrets.Secret(input.secret)), way) : plain(on, text(input, "what is entered"), way)), options);
  }

  /** @type {api.Locator["fill"]} */
  fill(input, options) {
    return this.#enter(page.fill, page.fillSecret, input, options);
  }

  /** @param {api.Options} [options] */
  clear(options) {
    return this.fill("", options);
  }

  /** @type {api.Locator["pressSequentially"]} */
  pressSequentially(input, options) {
    return this.#enter(page.typeText, page.typeSecret, input, options);
  }

  /** @type {api.Locator["press"]} */
  press(key, options) {
    return this.#step((on, way) => page.pressOn(on, text(key, "a key"), way), options);
  }

  /** @param {api.Options} [options] */
  check(options) {
    return this.#step(page.check, options);
  }

  /** @param {api.Options} [options] */
  uncheck(options) {
    return this.#step(page.uncheck, options);
  }

  /** @type {api.Locator["setChecked"]} */
  setChecked(checked, options) {
    return checked ? this.check(options) : this.uncheck(options);
  }

  /** @type {api.Locator["selectOption"]} */
  selectOption(choices, options) {
    const name = (/** @type {api.Choice} */ choice) => text(typeof choice !== "object" ? choice : "label" in choice ? choice.label : choice.value, "an option");
    const all = [choices].flat();
    const areBy = (/** @type {string} */ key) => all.every((choice) => typeof choice === "object" && key in choice);
    return this.#step((on, way) => {
      if (areBy("label")) way.byLabel();
      else if (areBy("value")) way.byValue();
      page.select(on, all.map(name), way);
    }, options);
  }

  /** @type {api.Locator["setInputFiles"]} */
  setInputFiles(paths, options) {
    return this.#step((on, way) => files.upload(on, [paths].flat().map((path) => text(path, "a path")), way), options);
  }

  /** @type {api.Locator["waitFor"]} */
  waitFor({ state = "visible", ...options } = {}) {
    return this.#step(/^(hidden|detached)$/.test(state) ? page.expectGone : page.expect, options);
  }

  /** @param {api.Wait} [options] */
  isVisible(options) {
    return this.#step(page.isVisible, options);
  }

  isHidden() {
    return this.#step((on, way) => !page.isVisible(on, way));
  }

  /** @param {api.Wait} [options] */
  isChecked(options) {
    return this.#step((on, way) => fromHost(page.readValue(on, way)) === "true", options);
  }

  /** @type {api.Locator["count"]} */
  count(options) {
    return this.#read(page.readCount, options);
  }

  /** @type {api.Locator["all"]} */
  all(options) {
    return this.#step((on, way) => {
      const elements = page.findAll(on, way);
      return textsOf(elements).map((_, index) => new Locator({ ...this.#description, found: [elements, index] }));
    }, options);
  }

  /** @param {api.Wait} [options] */
  allInnerTexts(options) {
    return this.#step((on, way) => textsOf(lend(page.findAll(on, way))), options);
  }

  /** @param {api.Wait} [options] */
  allTextContents(options) {
    return this.allInnerTexts(options);
  }

  /** @type {api.Locator["innerText"]} */
  innerText(options) {
    return this.#read(page.readText, options);
  }

  /** @param {api.Wait} [options] */
  textContent(options) {
    return this.innerText(options);
  }

  /** @type {api.Locator["innerHTML"]} */
  innerHTML(options) {
    return this.#read(page.readHtml, options);
  }

  /** @type {api.Locator["inputValue"]} */
  inputValue(options) {
    return this.#read(page.readValue, options);
  }

  /** @type {api.Locator["getAttribute"]} */
  getAttribute(name, options) {
    return this.#read((on, way) => page.readAttribute(on, text(name, "an attribute's name"), way), options);
  }

  /** @type {api.Locator["markdown"]} */
  markdown(options) {
    return this.#read(page.readMarkdown, options);
  }

  /** @type {api.Locator["table"]} */
  table(options) {
    return this.#read(page.readTable, options);
  }
}

/** @param {HostElements} elements */
function textsOf(elements) {
  /** @type {string[]} */
  const texts = [];
  for (let next; (next = elements.text(texts.length)); ) texts.push(fromHost(next));
  return texts;
}
