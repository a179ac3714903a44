// The writes that are always allowed. A rule that is taken back keeps its row, so that the next stays where it is.

import { guardedButton, holdMovedButtons } from "./guard.js";
import { call, clock, joined, make, one, tell } from "./parts.js";

/** @typedef {{ id: string, pattern: string, names: string[], given_by: string, given_ms: number }} Rule */

/** By a rule's id, the function that marks its row as taken back. @type {Map<string, () => void>} */
const rows = new Map();

/** @param {Rule[]} rules */
export function showRules(rules) {
  const kept = new Set(rules.map((rule) => rule.id));
  for (const [id, end] of rows) if (!kept.has(id)) end();
  for (const rule of rules) if (!rows.has(rule.id)) rows.set(rule.id, addRow(rule));
  holdMovedButtons();
}

/** @param {Rule} rule */
function addRow(rule) {
  let isSending = false;
  const effect = make("p", "effect");
  const remove = guardedButton("", "Take back", async () => {
    if (isSending) return;
    isSending = true;
    const response = await call(`always/${rule.id}`, "DELETE").finally(() => (isSending = false));
    end();
    const { remaining } = await response.json();
    effect.classList.toggle("warning", remaining.length > 0);
    effect.textContent = remaining.length ? `Such writes can still pass unasked, by ${remaining.join(", and by ")}.` : "Such writes are asked about again.";
    tell(effect.textContent);
  });
  const facts = joined([rule.names.length && `with just ${rule.names.join(", ")}`, rule.given_by, clock(rule.given_ms)]);
  const element = make("div", "line", make("div", "", make("code", "", rule.pattern), make("p", "dim", facts), effect), remove);
  element.tabIndex = -1;
  const end = () => {
    if (remove.disabled) return;
    if (remove === document.activeElement) element.focus({ preventScroll: true });
    element.classList.add("ended");
    remove.disabled = true;
    remove.textContent = "Taken back";
  };
  one("#always .list").append(element);
  return end;
}
