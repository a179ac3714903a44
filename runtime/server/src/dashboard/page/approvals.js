// The queue of questions.

import { button, call, clock, keptList, make, picture, tell } from "./parts.js";

/**
 * @typedef {{ id: string, from: string, heading: string, rows: [string, string][], expires: string,
 *   answers: [string, string], always: string[], pictured: boolean, brief: number,
 *   rules: { kind: string, label: string, covers: string }[] }} Question
 */

/** A question that comes or goes moves the others, perhaps under a click that was meant for another. */
const SETTLING_MS = 700;
const REQUEST_LABELS = ["Request", "Will send"];

/** @type {Set<HTMLButtonElement>} */
const approvers = new Set();
let [listed, settling] = ["", 0];

const keep = keptList("approvals", (/** @type {Question} */ question) => question.id, card);

/** @param {Question[]} questions */
export function showQuestions(questions) {
  keep(questions);
  const ids = questions.map((question) => question.id).join();
  if (ids === listed) return;
  listed = ids;
  for (const approver of approvers) {
    if (approver.isConnected) approver.ariaDisabled = "true";
    else approvers.delete(approver);
  }
  clearTimeout(settling);
  settling = setTimeout(() => approvers.forEach((approver) => (approver.ariaDisabled = null)), SETTLING_MS);
}

/** @param {Question} question @returns {[HTMLElement]} */
function card(question) {
  const [yes, no] = question.answers;
  const answer = async (/** @type {unknown} */ choice, /** @type {string} */ words) => {
    await call(`questions/${question.id}`, "POST", choice);
    tell(`You answered: ${words}`);
  };
  const approver = (/** @type {string} */ className, /** @type {string} */ words, /** @type {() => unknown} */ choice) => {
    /** @type {HTMLButtonElement} */
    const element = button(className, words, () => element.ariaDisabled ?? answer(choice(), words));
    approvers.add(element);
    return element;
  };
  const answers = make("div", "answers", button("no", no, () => answer("no", no)), approver("yes", yes, () => "yes"));
  for (const { kind, label, covers } of question.rules) {
    answers.append(make("p", "rule", approver("", label, () => ({ rule: kind })), " ", make("span", "dim", covers)));
  }
  if (question.always.length) {
    const rules = make("select", "", ...question.always.map((pattern) => make("option", "", pattern)));
    rules.ariaLabel = "What to allow from now on";
    // A list cuts a long rule short, and its end is what tells it from the others.
    const chosen = make("code", "", rules.value);
    rules.addEventListener("change", () => (chosen.textContent = rules.value));
    answers.append(
      make("div", "standing", question.always.length > 1 && rules, approver("", "Always allow", () => ({ always: rules.selectedIndex }))),
      make("p", "rule dim", "“Always” covers ", chosen, ", with just these fields. Other values in them will pass too."),
    );
  }
  const shot = question.pictured ? picture("The page, with the element marked") : null;
  shot?.load(`questions/${question.id}/picture`).catch(() => {});
  const [brief, details] = [question.rows.slice(0, question.brief), question.rows.slice(question.brief)];
  const facts = make("div", "lists", list(brief), details.length > 0 && make("details", "", make("summary", "dim", "Details"), list(details)));
  // What a yes sends must not be out of sight.
  facts.querySelector("details")?.toggleAttribute("open", details.some(([label]) => label === "Body"));
  const title = make("div", "line", make("h3", "", question.heading), make("p", "dim", make("bdi", "", question.from), ` · open until ${clock(question.expires)}`));
  const element = make("article", "card question", title, make("div", "facts", shot?.element ?? null, facts), answers);
  element.ariaLabel = question.heading;
  return [element];
}

/** @param {[string, string][]} rows */
function list(rows) {
  const entries = rows.flatMap(([label, text], index) => [
    rows[index - 1]?.[0] !== label && make("dt", "", label),
    make("dd", REQUEST_LABELS.includes(label) ? "request" : "", text),
  ]);
  return make("dl", "", ...entries);
}
