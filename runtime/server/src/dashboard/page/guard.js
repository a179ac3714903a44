// Buttons that decide something, which must not take a click that was meant for something else.

import { button } from "./parts.js";

const SETTLING_MS = 700;

/** @type {Map<HTMLButtonElement, { place: string, timer: number }>} */
const guarded = new Map();

/**
 * A button that ignores the pointer for a moment after it has appeared or moved.
 * @param {string} className @param {string} words @param {() => unknown} action
 */
export function guardedButton(className, words, action) {
  /** @type {HTMLButtonElement} */
  const element = button(className, words, (event) => {
    // A key press goes to the focused button, wherever that is.
    const isByKey = event.detail === 0;
    return isByKey || !element.ariaDisabled ? action() : undefined;
  });
  guarded.set(element, { place: "", timer: 0 });
  return element;
}

/** Call it after a change of layout. @param {boolean} wereCovered Treats every button as new. */
export function holdMovedButtons(wereCovered = false) {
  for (const [element, last] of guarded) {
    if (!element.isConnected || element.disabled) {
      guarded.delete(element);
      continue;
    }
    const { left, top } = element.getBoundingClientRect();
    const place = [left + scrollX, top + scrollY].map(Math.round).join();
    if (place === last.place && !wereCovered) continue;
    element.ariaDisabled = "true";
    clearTimeout(last.timer);
    guarded.set(element, { place, timer: setTimeout(() => (element.ariaDisabled = null), SETTLING_MS) });
  }
}

const resizes = new ResizeObserver(() => holdMovedButtons());
document.querySelectorAll("header, section").forEach((part) => resizes.observe(part));
document.querySelector("#viewer")?.addEventListener("close", () => holdMovedButtons(true));
