// Draws a captured page with a trial's changes, and reports which element receives input.
// The true target is known only to a variable of this world, which Refrain's scripts cannot see.

import { CHANGES } from "./changes.js";
import { addLookAlike } from "./look_alike.js";
import { Random } from "./random.js";
import { chooseTarget, isReachable, stepFor } from "./target.js";

/** @typedef {{page: string, targetSeed: number, changes: string[], changeSeed: number}} Order */
/** @typedef {{path: string, html: string, css: string}} Page */
/** @typedef {{target: HTMLElement, style: HTMLStyleElement, random: Random, notes: string[], twins: Element[]}} Draft */

const DESK = location.pathname;
/** A change that hides or covers the target is made anew, up to this many times. */
const REDRAWS = 8;

/** @type {Map<string, Page>} */
const pages = new Map();
/** @type {Element | null} */
let truth = null;
const reported = new Set();

addEventListener("keydown", (event) => {
  if (event.key !== "F9") return;
  try {
    ask(`${DESK}?drawn`, JSON.stringify(carryOut(JSON.parse(ask(DESK, "")))));
  } catch (error) {
    ask(`${DESK}?drawn`, String(error instanceof Error ? error.stack : error));
  }
}, true);

for (const type of ["pointerdown", "click", "input"]) addEventListener(type, noteInput, true);

/** @param {Event} event */
function noteInput(event) {
  if (event.type === "click") event.preventDefault();
  const hit = /** @type {Element} */ (event.target);
  const isTarget = truth?.contains(hit) || (truth && hit.closest("label")?.control === truth);
  const verdict = isTarget ? "target" : (hit.closest("a,button") ?? hit).outerHTML.slice(0, 240);
  if (!reported.has(verdict)) ask(`${DESK}?hit`, verdict);
  reported.add(verdict);
}

/** Blocks, so that the server knows before the input is acknowledged. @param {string} url @param {string} [body] */
function ask(url, body) {
  const request = new XMLHttpRequest();
  request.open(body === undefined ? "GET" : "POST", url, false);
  request.send(body);
  return request.responseText;
}

/** What was decided on the unchanged page. */
let plan = { position: 0, step: /** @type {ReturnType<typeof stepFor>} */ ({}) };

/** @param {Order} order */
function carryOut({ page: name, targetSeed, changes, changeSeed }) {
  const page = pages.get(name) ?? JSON.parse(ask(`/${name}.json`));
  pages.set(name, page);
  reported.clear();
  const style = draw(page);
  if (!changes.length) plan.position = [...document.body.querySelectorAll("*")].indexOf(chooseTarget(new Random(targetSeed)));
  let draft = original(style, targetSeed);
  if (!changes.length) plan = { ...plan, step: stepFor(draft.target, draft.random) };

  const random = new Random(changeSeed);
  for (let attempt = 0; attempt < REDRAWS; attempt += 1) {
    draft = { ...draft, random, twins: [] };
    let made = applied(changes, draft);
    // An element without words cannot be reworded.
    if (changes.length && !made.length) made = applied([random.pick(["ids", "classes", "wrappers", "order"])], draft);
    if (made.includes("removed") || isReachable(draft.target)) {
      truth = made.includes("removed") || made.includes("reversed") ? null : draft.target;
      const chain = plan.step.chain.map((link, index, { length }) => (index === length - 1 ? { ...link, nth: null } : link));
      const hasTwin = draft.twins.length > 0 && new Lookup().all(chain).some((match) => draft.twins.some((twin) => twin.contains(match)));
      scrollTo(0, 0);
      return { ...plan.step, changes: made, hasTwin, notes: draft.notes };
    }
    draft = original(draw(page), targetSeed);
    if (attempt === REDRAWS - 2) changes = changes.length ? ["ids"] : [];
  }
  throw new Error("the target is out of reach");
}

/** @param {string[]} changes @param {Draft} draft */
function applied(changes, draft) {
  return Object.keys(CHANGES).filter((change) => changes.includes(change) && CHANGES[change]?.(draft));
}

/** The page on which the target is learned. One in three has a look-alike from the start. @param {HTMLStyleElement} style @param {number} seed @returns {Draft} */
function original(style, seed) {
  const target = /** @type {HTMLElement} */ (document.body.querySelectorAll("*")[plan.position]);
  const draft = { target, style, random: new Random(seed + 1), notes: /** @type {string[]} */ ([]), twins: [] };
  if (draft.random.chance(1 / 3)) {
    const added = addLookAlike(draft, "old");
    if (!isReachable(target)) added.remove();
  }
  return draft;
}

/** @param {Page} page */
function draw({ path, html, css }) {
  history.replaceState(null, "", path);
  const root = document.adoptNode(new DOMParser().parseFromString(html, "text/html").documentElement);
  const style = document.createElement("style");
  style.textContent = `${css}\n* { transition: none !important; animation: none !important; scroll-behavior: auto !important }`;
  root.querySelector("head")?.append(style);
  document.documentElement.replaceWith(root);
  return style;
}
