// Locators: descriptions of elements, and the steps on those.

import files from "refrain:browser/files@0.1.0";
import page from "refrain:browser/page@0.1.0";
import secrets from "refrain:browser/secrets@0.1.0";
import { STEP_TIMEOUT, TARGET, buttonOf, flag, fromHost, how, lend, step, targetOf, text, whole } from "refrain:host";
import { restrict } from "refrain:surface";
import { buildTarget, contentFilters, describe, parseSelector, roleFilters, wordsOf } from "refrain:target";

/** @import * as api from "refrain" */
/** @import { Description } from "refrain:target" */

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
  /** @param {Description} description @returns {Locator} */
  #find(description) {
    return new Locator({ ...description, within: this instanceof Locator ? this : undefined });
  }

  /** @param {string} kind @param {unknown} pattern @param {api.TextOptions} [options] */
  #findBy(kind, pattern, { exact } = {}) {
    return this.#find({ kind, words: wordsOf(pattern, exact, "a locator's text") });
  }

  /** @param {string} selector @param {api.FilterOptions} [options] */
  locator(selector, options = {}) {
    return this.#find({ ...parseSelector(selector), filters: contentFilters(options) });
  }

  /** @param {string} selector */
  frameLocator(selector) {
    return this.locator(selector);
  }

  /** @param {string} role @param {api.RoleOptions} [options] */
  getByRole(role, { name, exact, ...states } = {}) {
    return this.#find({ kind: text(role, "a role"), words: name === undefined ? undefined : wordsOf(name, exact, "`name`"), filters: roleFilters(states) });
  }

  /** @type {api.Scope["getByLabel"]} */
  getByLabel(pattern, options) {
    return this.#findBy("label", pattern, options);
  }

  /** @type {api.Scope["getByPlaceholder"]} */
  getByPlaceholder(pattern, options) {
    return this.#findBy("placeholder", pattern, options);
  }

  /** @type {api.Scope["getByText"]} */
  getByText(pattern, options) {
    return this.#findBy("text", pattern, options);
  }

  /** @type {api.Scope["getByTitle"]} */
  getByTitle(pattern, options) {
    return this.#findBy("title", pattern, options);
  }

  /** @type {api.Scope["getByAltText"]} */
  getByAltText(pattern, options) {
    return this.#findBy("alt", pattern, options);
  }

  /** @type {api.Scope["getByTestId"]} */
  getByTestId(id) {
    return this.#findBy("testid", id);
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

  /** @param {number} [timeout] @param {boolean} [excludes] */
  [TARGET](timeout, excludes) {
    return buildTarget(this.#description, timeout, excludes);
  }

  toString() {
    return describe(this.#description);
  }

  /** @param {Partial<Description>} change */
  #narrow(change) {
    const { index, found } = this.#description;
    if (index !== undefined || found) throw new TypeError("this locator stands for one element already. Narrow it before `first`, `last`, `nth` or `all`.");
    return new Locator({ ...this.#description, ...change });
  }

  first() {
    return this.nth(0);
  }

  last() {
    return this.nth(-1);
  }

  /** @param {number} index */
  nth(index) {
    return this.#narrow({ index: index === -1 ? index : whole(index, "an index") });
  }

  /** @type {api.Locator["filter"]} */
  filter({ visible = true, ...options } = {}) {
    if (visible !== true) throw new TypeError("`visible` must be true, as only visible elements match");
    const { words, filters = [] } = this.#description;
    // A role's own text already means this, and also takes the innermost of nested rows.
    const isName = !words && typeof options.hasText === "string" && options.exact !== false;
    const rest = contentFilters(isName ? { ...options, hasText: undefined } : options);
    return this.#narrow({ words: isName ? wordsOf(options.hasText, true, "`hasText`") : words, filters: [...filters, ...rest] });
  }

  contentFrame() {
    return this;
  }

  /** @param {string} heading */
  under(heading) {
    return this.#narrow({ heading: text(heading, "a heading") });
  }

  /** @template T @param {OnTarget<T>} call @param {api.Options} [options] */
  #step(call, options) {
    // Before a list has come, `last` would count no match and take the first.
    const timeout = options?.timeout ?? (options?.optional ? undefined : STEP_TIMEOUT);
    return step(() => call(targetOf(this, timeout), how(options)));
  }

  /** A step for which finding nothing may be the answer. @template T @param {OnTarget<T>} call @param {api.Wait} [options] */
  #probe(call, options) {
    return step(() => call(targetOf(this), how(options)));
  }

  /** @template T @param {OnTarget<HostValue>} call @param {api.Wait} [options] @returns {Promise<T>} */
  #read(call, options) {
    return this.#step((on, way) => fromHost(call(on, way)), options);
  }

  /** @type {api.Locator["click"]} */
  click({ button = "left", clickCount = 1, modifiers = [], position, ...options } = {}) {
    return this.#step((on, way) => {
      const keys = modifiers.map((key) => text(key, "a modifier"));
      const plain = { left: [page.click, page.doubleClick], right: [page.rightClick], middle: [] }[buttonOf(button)][clickCount - 1];
      if (plain && !keys.length) plain(at(on, position), way);
      else page.clickWith(at(on, position), button, whole(clickCount, "`clickCount`"), keys, way);
    }, options);
  }

  /** @type {api.Locator["dblclick"]} */
  dblclick(options) {
    return this.click({ ...options, clickCount: 2 });
  }

  /** @type {api.Locator["hover"]} */
  hover({ position, ...options } = {}) {
    return this.#step((on, way) => page.hover(at(on, position), way), options);
  }

  /** @param {api.Options} [options] */
  focus(options) {
    return this.#step(page.focus, options);
  }

  /** @type {api.Locator["dragTo"]} */
  dragTo(target, { sourcePosition, targetPosition, ...options } = {}) {
    return this.#step((on, way) => page.drag(at(on, sourcePosition), at(targetOf(target), targetPosition), way), options);
  }

  /** @type {api.Locator["scrollTo"]} */
  scrollTo(position, options) {
    return this.#step((on, way) => page.scroll(on, String(position), way), options);
  }

  /** @param {api.Options} [options] */
  scrollIntoViewIfNeeded(options) {
    return this.#step((on, way) => page.scroll(on, "view", way), options);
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
    return flag(checked, "what `setChecked` is given") ? this.check(options) : this.uncheck(options);
  }

  /** @type {api.Locator["selectOption"]} */
  selectOption(choices, options) {
    const name = (/** @type {api.Choice} */ choice) => text(typeof choice !== "object" ? choice : "label" in choice ? choice.label : choice.value, "an option");
    const all = [choices].flat();
    const areBy = (/** @type {string} */ key) => all.every((choice) => typeof choice === "object" && key in choice);
    return this.#step((on, way) => {
      if (all.some((choice) => typeof choice === "object" && !["label", "value"].includes(Object.keys(choice).join()))) {
        throw new TypeError("an option is a string, `{ label }` or `{ value }`");
      }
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
  waitFor({ state, ...options } = {}) {
    return this.#probe(waitFunction(state), options);
  }

  /** @param {api.Wait} [options] */
  isVisible(options) {
    return this.#probe(page.isVisible, options);
  }

  isHidden() {
    return this.#probe((on, way) => !page.isVisible(on, way));
  }

  /** @param {api.Wait} [options] */
  isChecked(options) {
    return this.#step((on, way) => readChecked(on, way), options);
  }

  /** @param {api.Wait} [options] */
  isEnabled(options) {
    return this.#step((on, way) => readState(on, way, "enabled"), options);
  }

  /** @param {api.Wait} [options] */
  isDisabled(options) {
    return this.#step((on, way) => !readState(on, way, "enabled"), options);
  }

  /** @param {api.Wait} [options] */
  isEditable(options) {
    return this.#step((on, way) => readState(on, way, "editable"), options);
  }

  /** @type {api.Locator["boundingBox"]} */
  boundingBox(options) {
    return this.#read(page.readBox, options);
  }

  /** @type {api.Locator["count"]} */
  count(options) {
    return this.#probe((on, way) => fromHost(page.readCount(on, way)), options);
  }

  /** @type {api.Locator["all"]} */
  all(options) {
    return this.#probe((on, way) => {
      const elements = page.findAll(on, way);
      return textsOf(elements).map((_, index) => new Locator({ ...this.#description, found: [elements, index] }));
    }, options);
  }

  /** @param {api.Wait} [options] */
  allInnerTexts(options) {
    return this.#probe((on, way) => textsOf(lend(page.findAll(on, way))), options);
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

restrict(Scope, "scope");
restrict(Locator, "locator");

/** @param {HostTarget} target @param {api.Point | undefined} position */
function at(target, position) {
  if (position) target.at(whole(position.x, "`x`"), whole(position.y, "`y`"));
  return target;
}

/** A hidden element counts as absent. @param {string} [state] */
export function waitFunction(state = "visible") {
  if (state === "visible" || state === "attached") return page.expect;
  if (state === "hidden" || state === "detached") return page.expectGone;
  throw new TypeError('`state` must be "visible" or "hidden"');
}

/** @param {HostTarget} on @param {HostOptions} way */
export function readChecked(on, way) {
  const value = fromHost(page.readValue(on, way));
  if (value !== null && value !== "true" && value !== "false") throw new TypeError("only a checkbox, a radio button or a switch is checked or not");
  return value === "true";
}

/** @param {HostTarget} on @param {HostOptions} way @param {"enabled" | "editable" | "focused"} name */
export function readState(on, way, name) {
  /** @type {Record<typeof name, boolean | null>} */
  const { [name]: state } = fromHost(page.readState(on, way));
  if (state === null) throw new TypeError(`only a field is ${name} or not`);
  return state;
}

/** @param {HostElements} elements */
export function textsOf(elements) {
  /** @type {string[]} */
  const texts = [];
  for (let next; (next = elements.text(texts.length)); ) texts.push(fromHost(next));
  return texts;
}
