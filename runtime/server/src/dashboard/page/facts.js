// What a question's card shows to decide by.

import { make } from "./parts.js";
import { picture } from "./viewer.js";

/** @typedef {{ columns: string[], rows: [number, string[]][] }} Table */

const REQUEST_LABELS = ["Request", "Will send"];

/** @param {import("./approvals.js").Question} question */
export function facts(question) {
  const shot = question.pictured ? picture("The page, with the element marked") : null;
  shot?.load(`questions/${question.id}/picture`).catch(() => {});
  const [brief, details] = [question.rows.slice(0, question.brief), question.rows.slice(question.brief)];
  const lists = make("div", "lists", list(brief), details.length > 0 && make("details", "", make("summary", "dim", "Details"), list(details)));
  // What a yes sends must not be out of sight.
  lists.querySelector("details")?.toggleAttribute("open", details.some(([label]) => label === "Body"));
  const rehearsal = question.rehearsal && make("p", "rehearsal", "Rehearsal: it runs against saved responses, and nothing is sent whatever you answer.");
  return make("div", "facts", rehearsal, shot?.element ?? null, lists, question.table && table(question.table));
}

/** @param {[string, string][]} rows */
function list(rows) {
  const entries = rows.flatMap(([label, text], index) => [
    rows[index - 1]?.[0] !== label && make("dt", "", label),
    make("dd", REQUEST_LABELS.includes(label) ? "request" : "", text),
  ]);
  return make("dl", "", ...entries);
}

/** @param {Table} table */
function table({ columns, rows }) {
  const head = make("tr", "", ...["Row", ...columns].map((name) => make("th", "", name)));
  const body = rows.map(([number, cells]) => make("tr", "", make("th", "", String(number)), ...cells.map((text) => make("td", "", text))));
  const element = make("div", "table", make("table", "", make("thead", "", head), make("tbody", "", ...body)));
  // It scrolls, so the keyboard must reach it.
  Object.assign(element, { tabIndex: 0, role: "region", ariaLabel: "The rows that your answer is for" });
  return element;
}
