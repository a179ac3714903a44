// Starts a seeded episode with no time limit, and reports its reward. Recording and replay both get it.

const SEED = 42;
/** Near the longest delay that a timer takes. */
const ENDLESS = 2e9;

/**
 * What MiniWoB++ puts in each page.
 * @typedef {object} Core
 * @property {number} EPISODE_MAX_TIME
 * @property {() => void} startEpisodeReal
 * @property {(...outcome: unknown[]) => void} endEpisode
 * @property {() => string} getUtterance
 */
const wob = /** @type {{core: Core, Math: {seedrandom(seed: number): void}, WOB_DONE_GLOBAL: boolean, WOB_RAW_REWARD_GLOBAL: number}} */ (
  /** @type {unknown} */ (window)
);

/**
 * An image is no write, so the recorder and the gate make nothing of it.
 * @param {string} path @param {Record<string, string>} fields @returns {Promise<unknown>}
 */
function tellServer(path, fields) {
  const image = new Image();
  image.src = `${path}?${new URLSearchParams({ ...fields, at: String(performance.now()) })}`;
  return new Promise((resolve) => (image.onerror = resolve));
}

addEventListener("load", () => {
  const { core } = wob;
  const { endEpisode } = core;
  core.endEpisode = (...outcome) => {
    const wasDone = wob.WOB_DONE_GLOBAL;
    endEpisode(...outcome);
    if (wasDone) return;
    // A replay closes its browser right after the last step.
    const report = new XMLHttpRequest();
    report.open("GET", `/reward?raw=${wob.WOB_RAW_REWARD_GLOBAL}`, false);
    report.send();
  };
  core.EPISODE_MAX_TIME = ENDLESS;
  wob.Math.seedrandom(SEED);
  core.startEpisodeReal();
  tellServer("/begun", { utterance: core.getUtterance() });
});
