// Keeps the page in step with the server.

import { showQuestions } from "./approvals.js";
import { showMacros, showRuns, showSessions } from "./lists.js";
import { Refused, call, one, takeToken } from "./parts.js";
import { showRules } from "./rules.js";

const POLL_MS = 400;

async function refresh() {
  takeToken();
  try {
    const { questions, sessions, runs, macros, always } = await (await call("state")).json();
    showQuestions(questions);
    showSessions(sessions);
    showRuns(runs.filter((/** @type {{ id: string }} */ run) => sessions.every((/** @type {{ run: string }} */ session) => session.run !== run.id)));
    showMacros(macros);
    showRules(always);
    showCount(questions.length);
    showTrouble("");
  } catch (error) {
    if (!(error instanceof Refused)) showTrouble("Refrain does not respond. Run refrain show again, and open the address that it prints.");
    else showTrouble(error.status === 401 ? "This page needs its token. Open the whole address that refrain show printed." : error.message);
  }
  setTimeout(refresh, POLL_MS);
}

/** @param {number} count */
function showCount(count) {
  document.title = count ? `(${count}) Refrain` : "Refrain";
  one("#count").textContent = String(count);
  one("#count").hidden = !count;
}

/** What was shown may no longer be true, so it is hidden. @param {string} text */
function showTrouble(text) {
  if (one("#trouble").textContent !== text) one("#trouble").textContent = text;
  one("#trouble").hidden = !text;
  one("main").hidden = Boolean(text);
}

one("#viewer button").addEventListener("click", () => /** @type {HTMLDialogElement} */ (one("#viewer")).close());
refresh();
