// Sessions and macros.

import { call, joined, keptList, make, put, seconds } from "./parts.js";
import { picture, reportButton } from "./viewer.js";

/**
 * @typedef {{ name: string, run: string, goal: string | null }} Session
 * @typedef {{ name: string, digest: string, origin: string, runs: number, succeeded: number, mean_ms: number | null }} Macro
 */

const FRAME_MS = 120;

export const showSessions = keptList("sessions", (/** @type {Session} */ session) => session.run, (session) => {
  const [screen, goal] = [picture(`The session ${session.name}`), make("p", "dim")];
  const title = make("div", "line", make("h3", "", session.name), make("span", "badge live", "live"));
  const element = make("article", "card", screen.element, make("div", "about", title, make("div", "line", goal, reportButton(session.run, session.name))));
  const follow = async (/** @type {string} */ known) => {
    if (!element.isConnected) return;
    const response = document.hidden ? null : await screen.load(`sessions/${session.name}/frame/${known}`).catch(() => null);
    setTimeout(follow, response ? FRAME_MS : 1000, response?.headers.get("frame") ?? known);
  };
  setTimeout(follow, 0, "0");
  return [element, (latest) => put(goal, latest.goal ? `The agent’s goal: ${latest.goal}` : "")];
});

export const showMacros = keptList("library", (/** @type {Macro} */ own) => own.name + own.digest, (own) => {
  const [facts, manifest] = [make("span", "dim"), make("pre", "")];
  const element = make("details", "", make("summary", "", make("strong", "", own.name), facts), manifest);
  element.addEventListener("toggle", async () => {
    try {
      const { lines, granted } = await (await call(`macros/${own.name}`)).json();
      manifest.textContent = [...lines, `From: ${own.origin}`, granted ? "It has been granted." : "Its first run asks for a grant."].join("\n");
    } catch (error) {
      manifest.textContent = String(error);
    }
  });
  const update = (/** @type {Macro} */ { runs, succeeded, mean_ms: mean }) =>
    put(facts, runs ? joined([`${succeeded} of ${runs} runs succeeded`, mean && `${seconds(mean)} each`]) : "not run yet");
  return [element, update];
});
