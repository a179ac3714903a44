// The keyboard and the mouse, which act wherever the focus or the pointer is.

import host from "refrain:browser/page@0.1.0";
import { buttonOf, how, step, text, whole } from "refrain:host";
import { restrict } from "refrain:surface";

/** @import * as api from "refrain" */

/** @implements {api.Keyboard} */
export class Keyboard {
  /** @type {api.Keyboard["press"]} */
  press(key, options) {
    return step(() => host.press(text(key, "a key"), how(options)));
  }

  /** @type {api.Keyboard["type"]} */
  type(input, options) {
    return step(() => host.typeKeys(text(input, "what is typed"), how(options)));
  }

  /** @type {api.Keyboard["down"]} */
  down(key, options) {
    return step(() => host.keyDown(text(key, "a key"), how(options)));
  }

  /** @type {api.Keyboard["up"]} */
  up(key, options) {
    return step(() => host.keyUp(text(key, "a key"), how(options)));
  }
}

/** @implements {api.Mouse} */
export class Mouse {
  /** @type {api.Mouse["move"]} */
  move(x, y, { steps = 1, ...options } = {}) {
    return step(() => host.mouseMove(pixels(x), pixels(y), whole(steps, "`steps`"), how(options)));
  }

  /** @type {api.Mouse["down"]} */
  down({ button = "left", ...options } = {}) {
    return step(() => host.mouseDown(buttonOf(button), how(options)));
  }

  /** @type {api.Mouse["up"]} */
  up({ button = "left", ...options } = {}) {
    return step(() => host.mouseUp(buttonOf(button), how(options)));
  }

  /** @type {api.Mouse["click"]} */
  click(x, y, { button = "left", clickCount = 1, ...options } = {}) {
    return step(() => host.mouseClick(pixels(x), pixels(y), buttonOf(button), whole(clickCount, "`clickCount`"), how(options)));
  }

  /** @type {api.Mouse["dblclick"]} */
  dblclick(x, y, options) {
    return this.click(x, y, { ...options, clickCount: 2 });
  }

  /** @type {api.Mouse["wheel"]} */
  wheel(x, y, options) {
    return step(() => host.mouseWheel(pixels(x), pixels(y), how(options)));
  }
}

restrict(Keyboard, "keyboard");
restrict(Mouse, "mouse");

/** @param {unknown} value */
function pixels(value) {
  if (typeof value === "number" && Number.isFinite(value)) return value;
  throw new TypeError("`x` and `y` must be numbers");
}
