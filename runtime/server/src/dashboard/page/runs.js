// The runs and batches, with their filter and pages.

import { button, call, clock, joined, keptList, make, one, put, seconds } from "./parts.js";
import { picture, reportButton } from "./viewer.js";

/**
 * @typedef {{ id: string, name: string, status: string, started: number, ended: number | null, sent: number,
 *   rehearsal: boolean, resumable: boolean, error: string | null, pictured: number | null,
 *   params: [string, string][], row: number | null }} Run
 * @typedef {{ id: string, name: string, started: number, rows: number, counts: [string, number][], failures: Run[] }} Batch
 * @typedef {Run & Batch} Entry It is a batch if it has `counts`.
 */

const POLL_MS = 1000;
const FAILED = ["failed", "interrupted", "in-doubt"];

const [search, statuses] = [/** @type {HTMLInputElement} */ (one("#search")), /** @type {HTMLSelectElement} */ (one("#status"))];
let [batchId, page, latestCall, timer] = ["", 0, 0, 0];

const keep = keptList("runs", (/** @type {Entry} */ entry) => entry.id, (entry) => (entry.counts ? batchCard(entry) : runCard(entry)));

/** Loads the list now, and then again and again. */
export async function followRuns() {
  clearTimeout(timer);
  const [own, began] = [++latestCall, performance.now()];
  const filter = Object.entries({ text: search.value.trim(), status: statuses.value, batch: batchId }).filter(([, value]) => value);
  const query = new URLSearchParams([...filter, ["page", String(page)]]);
  const listing = await call(`runs?${query}`).then((response) => response.json()).catch((error) => error);
  if (own !== latestCall) return;
  if (listing instanceof Error) put(one("#range"), `The list cannot be loaded: ${listing.message}`);
  else show(listing, filter.length > 0);
  // A long history takes longer to go through, and must not keep the store busy.
  timer = setTimeout(followRuns, Math.max(POLL_MS, 4 * Math.min(performance.now() - began, POLL_MS)));
}

/** @param {{ entries: Entry[], page: number, size: number, total: number }} listing @param {boolean} isFiltered */
function show({ entries, page: shown, size, total }, isFiltered) {
  page = shown;
  keep(entries);
  const [first, last] = [page * size + 1, page * size + entries.length];
  put(one("#range"), total > size ? `${first}–${last} of ${total}` : "");
  one("#previous").hidden = one("#next").hidden = total <= size;
  one("#previous").ariaDisabled = String(page === 0);
  one("#next").ariaDisabled = String(last === total);
  one("#runs").classList.toggle("filtered", isFiltered);
}

/** @param {Batch | null} batch @param {string} status */
function openBatch(batch, status) {
  [batchId, search.value, statuses.value] = [batch?.id ?? "", "", status];
  one("#batch").hidden = !batch;
  put(one("#batch span"), batch ? `The rows of ${batch.name}, ${clock(batch.started)}` : "");
  turnTo(0);
}

/** @param {number} number */
function turnTo(number) {
  page = number;
  one("#runs").scrollIntoView();
  one("#runs h2").focus({ preventScroll: true });
  followRuns();
}

const words = (/** @type {string} */ status) => status.replace("-", " ");
const titleOf = (/** @type {Run} */ run) => (run.row === null ? run.name : `${run.name}, row ${run.row}`);
const params = (/** @type {Run} */ run) =>
  make("ul", "params", ...run.params.map(([name, value]) => make("li", "", make("span", "dim", `${name} `), make("bdi", "", value))));

/** @param {Run} run @returns {[HTMLElement, (run: Run) => void]} */
function runCard(run) {
  const [shot, badge, facts, error] = [picture(`The latest picture of ${titleOf(run)}`), make("span", ""), make("p", "dim"), make("p", "error")];
  const about = make(
    "div",
    "about",
    make("div", "line", make("h3", "", titleOf(run)), badge),
    run.rehearsal && make("p", "rehearsal", "Rehearsal: nothing is sent"),
    params(run),
    facts,
    error,
    make("div", "line", make("code", "dim", run.id), reportButton(run.id, titleOf(run))),
  );
  /** @type {number | null} */
  let pictured = null;
  const update = (/** @type {Run} */ latest) => {
    badge.className = `badge ${latest.rehearsal && latest.status === "done" ? "dry-run" : latest.status}`;
    put(badge, words(latest.status));
    const time = latest.ended && seconds(latest.ended - latest.started);
    put(facts, joined([clock(latest.started), time, latest.sent && `${latest.sent} sent`, latest.resumable && "can be resumed"]));
    put(error, latest.error ?? "");
    if (latest.pictured !== pictured) shot.load(`runs/${run.id}/picture`).catch(() => {});
    pictured = latest.pictured;
  };
  return [make("article", "card", shot.element, about), update];
}

/** @param {Batch} batch @returns {[HTMLElement, (batch: Batch) => void]} */
function batchCard(batch) {
  const [badges, facts, failures] = [make("div", "badges"), make("p", "dim"), make("div", "failures")];
  const [failed, all] = [button("link", "Failed rows", () => openBatch(batch, "failed")), button("link", "All rows", () => openBatch(batch, ""))];
  const about = make("div", "about", make("div", "line", make("h3", "", batch.name), badges), make("div", "line", facts, make("div", "line", failed, all)));
  let listed = "";
  const update = (/** @type {Batch} */ latest) => {
    badges.replaceChildren(...latest.counts.map(([status, count]) => make("span", `badge ${status}`, `${count} ${words(status)}`)));
    const begun = latest.counts.reduce((sum, [, count]) => sum + count, 0);
    put(facts, joined([`Batch: ran ${begun} of ${latest.rows} rows`, clock(latest.started)]));
    failed.hidden = !latest.counts.some(([status]) => FAILED.includes(status));
    if (listed !== JSON.stringify(latest.failures)) failures.replaceChildren(...latest.failures.map(failure));
    listed = JSON.stringify(latest.failures);
  };
  return [make("article", "card batch", about, failures), update];
}

/** @param {Run} run */
function failure(run) {
  const title = make("strong", "", joined([`Row ${run.row}`, words(run.status), run.sent && `${run.sent} sent`]));
  const opening = make("div", "line", make("code", "dim", run.id), reportButton(run.id, titleOf(run)));
  return make("div", "about", make("div", "line", title, opening), params(run), make("p", "error", run.error ?? ""));
}

for (const control of [search, statuses]) {
  control.addEventListener("input", () => {
    page = 0;
    followRuns();
  });
}
one("#batch button").addEventListener("click", () => openBatch(null, ""));
one("#previous").addEventListener("click", () => turnTo(Math.max(page - 1, 0)));
one("#next").addEventListener("click", () => turnTo(page + 1));
