// Sessions, runs and macros.

import { button, call, clock, joined, keptList, make, openViewer, picture } from "./parts.js";

/**
 * @typedef {{ name: string, run: string, goal: string | null }} Session
 * @typedef {{ id: string, name: string, status: string, started: number, ended: number | null, writes: number,
 *   error: string | null, pictured: number | null }} Run
 * @typedef {{ name: string, digest: string, origin: string, runs: number, succeeded: number, mean_ms: number | null }} Macro
 */

const FRAME_MS = 120;

const seconds = (/** @type {number} */ time) => (time < 100_000 ? `${(time / 1000).toFixed(1)} s` : `${Math.round(time / 60_000)} min`);

/** Setting the same text again would drop a selection in it. @param {HTMLElement} element @param {string} text */
function put(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} run @param {string} name */
function reportButton(run, name) {
  const element = button("link", "Report", async () => {
    const frame = make("iframe", "");
    frame.title = "Report";
    frame.setAttribute("sandbox", "");
    frame.srcdoc = await (await call(`runs/${run}/report`)).text();
    openViewer(`Run ${run}`, frame);
  });
  element.ariaLabel = `Report of ${name}`;
  return element;
}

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

export const showRuns = keptList("runs", (/** @type {Run} */ run) => run.id, (run) => {
  const [shot, badge, facts, error] = [picture(`The latest picture of ${run.name}`), make("span", ""), make("p", "dim"), make("p", "error")];
  const about = make("div", "about", make("div", "line", make("h3", "", run.name), badge), make("div", "line", facts, reportButton(run.id, run.name)), error);
  /** @type {number | null} */
  let pictured = null;
  const update = (/** @type {Run} */ latest) => {
    badge.className = `badge ${latest.status}`;
    put(badge, latest.status.replace("-", " "));
    put(facts, joined([clock(latest.started), latest.ended && seconds(latest.ended - latest.started), latest.writes && `${latest.writes} sent`]));
    put(error, latest.error ?? "");
    if (latest.pictured !== pictured) shot.load(`runs/${run.id}/picture`).catch(() => {});
    pictured = latest.pictured;
  };
  return [make("article", "card", shot.element, about), update];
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
