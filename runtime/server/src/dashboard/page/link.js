// The page of one question, which a notification links to. The fragment holds its id and its token.

import { showQuestions } from "./approvals.js";
import { Refused, call, one, put } from "./parts.js";

const POLL_MS = 1500;
const [, id, token] = /^#(\w+)\.(\w+)$/.exec(location.hash) ?? [];

async function refresh() {
  try {
    const question = await (await call(`questions/${id}/card`)).json();
    if (!question && one("main").hidden) return showTrouble((await (await call(`questions/${id}`)).json()).ending);
    showQuestions(question ? [question] : []);
    one("main").hidden = false;
    showTrouble("");
  } catch (error) {
    if (document.querySelector(".ended")) return;
    const isOurs = error instanceof Refused && error.status < 500;
    showTrouble(isOurs ? error.message : "Refrain does not respond. Its run may have ended.");
    // Asking again with a wrong token would count as guessing.
    if (isOurs && error.status !== 429) return;
  }
  if (!document.querySelector(".ended")) setTimeout(refresh, POLL_MS);
}

/** @param {string} text */
function showTrouble(text) {
  put(one("#trouble"), text);
  one("#trouble").hidden = !text;
}

// Another question's link differs only in its fragment, which loads no page.
addEventListener("hashchange", () => location.reload());
if (token) {
  sessionStorage.setItem("token", token);
  refresh();
} else {
  showTrouble("This link is not whole. Open it from the notification.");
}
