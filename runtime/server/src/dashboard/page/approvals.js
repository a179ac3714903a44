// The queue of questions. A card that has ended keeps its place and size, so that no other comes under the pointer.

import { facts } from "./facts.js";
import { guardedButton, holdMovedButtons } from "./guard.js";
import { Refused, call, clock, make, one, tell } from "./parts.js";

/**
 * @typedef {{ id: string, from: string, heading: string, rows: [string, string][], expires: string,
 *   answers: [string, string], always: string[], pictured: boolean, brief: number,
 *   rules: { kind: string, label: string, covers: string }[], table: import("./facts.js").Table | null,
 *   rehearsal: boolean }} Question
 * @typedef {(choice: unknown, words: string) => Promise<void>} Answer
 */

/** By then the person has seen that their answer arrived, and does not click again. */
const SEEN_MS = 10_000;

/** @type {Map<string, Card>} */
const cards = new Map();
/** A response that was already on its way may still list these. @type {Set<string>} */
const cleared = new Set();

/** @param {Question[]} questions The open ones. */
export function showQuestions(questions) {
  const open = new Set(questions.map((question) => question.id));
  for (const [id, card] of cards) if (!open.has(id)) card.close();
  const added = questions.filter(({ id }) => !cards.has(id) && !cleared.has(id));
  if (added.length && [...cards.values()].every((card) => card.answeredAt < Date.now() - SEEN_MS)) clearEnded();
  for (const question of added) {
    const card = new Card(question);
    cards.set(question.id, card);
    one("#approvals .list").append(card.element);
  }
  if (added.length && !one("main").hidden) tell("There is a new question for you.");
  holdMovedButtons();
}

function clearEnded() {
  for (const [id, card] of cards) {
    if (!card.hasEnded) continue;
    card.element.remove();
    cards.delete(id);
    cleared.add(id);
  }
}

class Card {
  hasEnded = false;
  /** When it was answered on this page. */
  answeredAt = Infinity;
  #isSending = false;
  #isExplained = false;
  #ending = make("p", "ending");

  /** @param {Question} question */
  constructor(question) {
    this.question = question;
    const title = make("div", "line", make("h3", "", question.heading), make("p", "dim", make("bdi", "", question.from), ` · open until ${clock(question.expires)}`));
    const answers = make("div", "answers", ...choices(question, (choice, words) => this.#answer(choice, words)), this.#ending);
    this.element = make("article", "card question", title, facts(question), answers);
    this.element.ariaLabel = question.heading;
    this.element.tabIndex = -1;
  }

  /** Marks it as no longer open, and finds out why. */
  async close() {
    if (this.#isExplained || this.#isSending) return;
    this.#isExplained = true;
    this.#end("No longer open.");
    try {
      this.#end((await (await call(`questions/${this.question.id}`)).json()).ending);
    } catch {
      this.#isExplained = false;
    }
  }

  /** @type {Answer} */
  async #answer(choice, words) {
    if (this.#isSending || this.hasEnded) return;
    this.#isSending = true;
    this.element.ariaBusy = "true";
    try {
      await call(`questions/${this.question.id}`, "POST", choice);
      [this.answeredAt, this.#isExplained] = [Date.now(), true];
      this.#end(`You answered: ${words}`);
      tell(`You answered: ${words}`);
    } catch (error) {
      if (error instanceof Refused) throw error;
      tell("Refrain did not respond. If your answer arrived, the card will say so.");
    } finally {
      this.#isSending = false;
      this.element.ariaBusy = null;
    }
  }

  /** @param {string} words */
  #end(words) {
    this.hasEnded = true;
    this.#ending.textContent = words;
    if (this.element.querySelector(".answers :focus")) this.element.focus({ preventScroll: true });
    this.element.classList.add("ended");
    this.element.querySelectorAll(".answers button").forEach((own) => own.toggleAttribute("disabled", true));
  }
}

/** @param {Question} question @param {Answer} answer */
function choices(question, answer) {
  const [yes, no] = question.answers;
  const choice = (/** @type {string} */ className, /** @type {string} */ words, /** @type {() => unknown} */ value) =>
    guardedButton(className, words, () => answer(value(), words));
  /** @type {HTMLElement[]} */
  const parts = [choice("no", no, () => "no"), choice("yes", yes, () => "yes")];
  for (const { kind, label, covers } of question.rules) {
    parts.push(make("p", "rule", choice("", label, () => ({ rule: kind })), " ", make("span", "dim", covers)));
  }
  if (question.always.length) {
    const rules = make("select", "", ...question.always.map((pattern) => make("option", "", pattern)));
    rules.ariaLabel = "What to allow from now on";
    // A list cuts a long rule short, and its end is what tells it from the others.
    const chosen = make("code", "", rules.value);
    rules.addEventListener("change", () => (chosen.textContent = rules.value));
    parts.push(
      make("div", "standing", question.always.length > 1 && rules, choice("", "Always allow", () => ({ always: rules.selectedIndex }))),
      make("p", "rule dim", "“Always” covers ", chosen, ", with just these fields. Other values in them will pass too."),
    );
  }
  return parts;
}

// The page of a link has neither.
document.querySelector("#clear")?.addEventListener("click", () => {
  clearEnded();
  one("#approvals h2").focus({ preventScroll: true });
});
document.querySelector("nav a[href='#approvals']")?.addEventListener("click", (event) => {
  const first = [...cards.values()].find((card) => !card.hasEnded);
  if (!first) return;
  event.preventDefault();
  first.element.scrollIntoView();
  first.element.focus({ preventScroll: true });
});
