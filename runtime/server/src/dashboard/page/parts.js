// What the page is built from: calls with the token, elements, keyed lists and times.

/** The token comes in the address once, and then stays with this tab alone. */
export function takeToken() {
  const given = /^#token=(\w+)$/.exec(location.hash)?.[1];
  if (!given) return;
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", "/");
}

export class Refused extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {string} method @param {unknown} [body] */
export async function call(path, method = "GET", body) {
  const headers = { authorization: `Bearer ${sessionStorage.getItem("token")}`, "content-type": "application/json" };
  const response = await fetch(`api/${path}`, { method, headers, body: body === undefined ? null : JSON.stringify(body) });
  if (!response.ok) throw new Refused(response.status, await response.text());
  return response;
}

/**
 * Strings become text nodes, so nothing from a page or a macro is ever markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {...(Node | string | null | false)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/** @param {string} className @param {string} words @param {(event: MouseEvent) => unknown} action */
export function button(className, words, action) {
  const element = make("button", className, words);
  element.addEventListener("click", (event) => Promise.resolve(action(event)).catch((error) => tell(`That did not work: ${error.message}`)));
  return element;
}

/** @param {string} selector */
export function one(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

let newsTimer = 0;

/** @param {string} text */
export function tell(text) {
  one("#news").textContent = text;
  clearTimeout(newsTimer);
  newsTimer = setTimeout(() => (one("#news").textContent = ""), 5000);
}

/**
 * Makes a function that keeps a section's list in step with its items. An element is built once and
 * then updated, so that the focus and what is open stay as they are.
 * @template Item
 * @param {string} section @param {(item: Item) => string} keyOf
 * @param {(item: Item) => [HTMLElement, ((item: Item) => void)?]} build
 */
export function keptList(section, keyOf, build) {
  /** @type {Map<string, ReturnType<typeof build>>} */
  const built = new Map();
  return (/** @type {Item[]} */ items) => {
    const [list, keys] = [one(`#${section} .list`), new Set(items.map(keyOf))];
    for (const [key, [element]] of built) {
      if (keys.has(key)) continue;
      if (element.contains(document.activeElement)) one(`#${section} h2`).focus({ preventScroll: true });
      element.remove();
      built.delete(key);
    }
    items.forEach((item, index) => {
      const [element, update] = built.get(keyOf(item)) ?? build(item);
      built.set(keyOf(item), [element, update]);
      update?.(item);
      if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
    });
  };
}

/** Setting the same text again would drop a selection in it. @param {HTMLElement} element @param {string} text */
export function put(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export const seconds = (/** @type {number} */ time) => (time < 100_000 ? `${(time / 1000).toFixed(1)} s` : `${Math.round(time / 60_000)} min`);
export const joined = (/** @type {unknown[]} */ parts) => parts.filter(Boolean).join(" · ");

/** It names its zone, as the page may be read in another than the machine's. @param {number | string} time */
export function clock(time) {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { hour: "numeric", minute: "2-digit", timeZoneName: "short", ...(isToday ? {} : { year: "numeric", month: "short", day: "numeric" }) });
}
