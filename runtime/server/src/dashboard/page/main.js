// Keeps the page in step with the server.

import { showQuestions } from "./approvals.js";
import { holdMovedButtons } from "./guard.js";
import { showMacros, showSessions } from "./lists.js";
import { Refused, call, one, put, takeToken } from "./parts.js";
import { showRules } from "./rules.js";
import { followRuns } from "./runs.js";

const POLL_MS = 400;
/** A server that is frozen keeps the connection open, so no error ever comes. */
const PATIENCE_MS = 3000;

async function refresh() {
  takeToken();
  const warning = setTimeout(showTrouble, PATIENCE_MS, "Refrain does not respond, so this page may be out of date. Check that refrain show is not suspended.");
  try {
    const { questions, sessions, macros, always } = await (await call("state")).json();
    showQuestions(questions);
    showSessions(sessions);
    showMacros(macros);
    showRules(always);
    showCount(questions.length);
    if (one("main").hidden) followRuns();
    one("main").hidden = false;
    showTrouble("");
  } catch (error) {
    if (!(error instanceof Refused)) showTrouble("Refrain does not respond. Run refrain show again, and open the address that it prints.");
    else showTrouble(error.status === 401 ? "This page needs its token. Open the whole address that refrain show printed." : error.message);
  }
  clearTimeout(warning);
  setTimeout(refresh, POLL_MS);
}

/** @param {number} count */
function showCount(count) {
  document.title = count ? `(${count}) Refrain` : "Refrain";
  one("#count").textContent = String(count);
  one("#count").hidden = !count;
}

/** What is shown may no longer be true, so it takes no input. It stays in its place. @param {string} text */
function showTrouble(text) {
  if (one("main").inert && !text) holdMovedButtons(true);
  put(one("#trouble"), text);
  one("#trouble").hidden = !text;
  one("main").inert = Boolean(text);
  if (text) document.title = "(!) Refrain";
}

refresh();
