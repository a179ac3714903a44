// What a solver can do: read the page, and ask the server for real input. It never changes the page.

/** @typedef {[number, number]} Spot Pixels from the viewport's top left corner. */

/** @type {Record<string, () => Promise<unknown>>} */
const SOLVERS = {};
const PATIENCE = 15000;

/** Counts of the real events that have arrived. */
const heard = { pointerup: 0, keyup: 0, pointer: "" };
addEventListener("pointerup", () => (heard.pointerup += 1), true);
addEventListener("keyup", ({ key }) => /^(Shift|Control)$/.test(key) || (heard.keyup += 1), true);
addEventListener("pointermove", ({ screenX, screenY }) => (heard.pointer = String([screenX, screenY].map(Math.round))), true);

/** @param {string} task */
function solveOnceLoaded(task) {
  addEventListener("load", async () => {
    let trouble = "";
    try {
      await askFor("focus");
      await until("the window", () => outerWidth > 0);
      await pause(500);
      await SOLVERS[task]();
      await until("the episode's end", () => wob.WOB_DONE_GLOBAL);
    } catch (error) {
      trouble = String(error instanceof Error ? error.stack : error);
    }
    await pause(500);
    tellServer("/finished", { trouble });
  });
}

/** @param {string | object} input */
const askFor = (input) => tellServer("/input", { input: JSON.stringify(input) });
/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @template T @param {string} what @param {() => T} poll @returns {Promise<NonNullable<T>>} */
async function until(what, poll, patience = PATIENCE) {
  for (const start = performance.now(); performance.now() - start < patience; await pause(25)) {
    const value = poll();
    if (value) return value;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** The groups of a pattern in the task's instruction. @param {RegExp} pattern */
const asked = (pattern) => pattern.exec(wob.core.getUtterance())?.slice(1) ?? [];
const quoted = () => asked(/"(.*?)"/)[0];
/** @param {Element} element */
const wordsOf = (element) => element.textContent.replace(/\s+/g, " ").trim();
/** @param {string} selector @param {ParentNode} [within] */
const every = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
/** @param {string} selector @param {ParentNode} [within] */
const shown = (selector, within) => every(selector, within).filter((element) => element.checkVisibility({ visibilityProperty: true }));
/** @param {string} selector @param {ParentNode} [within] */
const one = (selector, within) => shown(selector, within)[0];
/** @param {string} selector @param {string} words */
const saying = (selector, words) => shown(selector).filter((element) => wordsOf(element) === words)[0];
/** @param {string} selector */
const valueOf = (selector) => /** @type {HTMLInputElement} */ (one(selector)).value;
/** @param {Element | string} target An element, or a selector to wait for. */
const found = async (target) => (typeof target === "string" ? until(target, () => one(target)) : target);

/** A spot in an element, in parts of its width and height. @param {Element} element @returns {Spot} */
function spotIn(element, across = 0.5, down = 0.5) {
  const { left, top, width, height } = element.getClientRects()[0];
  return [left + width * across, top + height * down];
}

/** @param {Spot} spot */
function onScreen([x, y]) {
  const border = (outerWidth - innerWidth) / 2;
  return [screenX + border + x, screenY + outerHeight - innerHeight - border + y].map(Math.round);
}

/** @param {Spot} spot */
async function moveTo(spot) {
  const [x, y] = onScreen(spot);
  // A window that has just opened may miss a move.
  for (let tries = 0; heard.pointer !== String([x, y]); tries += 1) {
    if (tries === 10) throw new Error(`the pointer is at ${heard.pointer}, not ${[x, y]}`);
    if (tries) await askFor({ move: [x + 1, y] });
    await askFor({ move: [x, y] });
    await until("the pointer", () => heard.pointer === String([x, y]), 1500).catch(() => {});
  }
}

/** Scrolls to an element with the wheel, and rests on it once it is still. @param {Element | string} target */
async function hover(target) {
  const element = await found(target);
  for (let tries = 0; tries < 40; tries += 1) {
    const spot = spotIn(element);
    const clipping = every("#wrap, #wrap *").find((outer) => {
      const { top, bottom } = outer.getBoundingClientRect();
      return outer.contains(element) && /auto|scroll/.test(getComputedStyle(outer).overflowY) && (spot[1] < top + 2 || spot[1] > bottom - 2);
    });
    if (clipping) await wheel(clipping, Math.sign(spot[1] - spotIn(clipping)[1]));
    else await moveTo(spot);
    await pause(80);
    if (!clipping && String(spot) === String(spotIn(element))) return;
  }
  throw new Error(`cannot reach ${element.outerHTML}`);
}

/** @param {Element} scroller @param {number} notches */
async function wheel(scroller, notches) {
  await moveTo(spotIn(scroller));
  await askFor({ wheel: [onScreen(spotIn(scroller)), notches] });
  for (let last = NaN; last !== scroller.scrollTop; await pause(400)) last = scroller.scrollTop;
}

/** @param {"pointerup" | "keyup"} event @param {number} count @param {string | object} input */
async function perform(event, count, input) {
  const wanted = heard[event] + count;
  await askFor(input);
  await until(`${event} after ${JSON.stringify(input)}`, () => heard[event] >= wanted);
  await pause(150);
}

/** @param {Element | string | Spot} target */
async function click(target) {
  await (Array.isArray(target) ? moveTo(target) : hover(target));
  await perform("pointerup", 1, "click");
}

/** @param {Spot} from @param {Spot} to */
async function drag(from, to) {
  await moveTo(from);
  await perform("pointerup", 1, { drag: [onScreen(from), onScreen(to)] });
}

/** @param {string} text */
const type = (text) => perform("keyup", text.length, { type: text });
/** @param {string} key X's name for it. */
const press = (key) => perform("keyup", 1, { press: key });
const submit = () => click("#subbtn, #submit");

/** @param {Element | string} field @param {string | number} text */
async function enter(field, text) {
  await click(field);
  await type(String(text));
}

/** @param {string} field @param {string | number} text */
async function answer(field, text) {
  await enter(field, text);
  await submit();
}
