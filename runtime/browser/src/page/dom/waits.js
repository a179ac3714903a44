// Waiting for the page.

/** In milliseconds. A longer animation is decoration. */
const LONGEST_TRANSITION = 600;
/** In square pixels. */
const SMALLEST_PANEL = 10000;

/** @param {number} milliseconds @returns {Promise<void>} */
function after(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** An off-screen frame gets no animation frames, hence the timeout. */
function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame), after(60)]);
}

/** Runs after the tasks that are already queued. */
function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
}

/** @param {number} milliseconds @returns {Promise<boolean>} */
function contentChanges(milliseconds, attributes = false) {
  return new Promise((resolve) => {
    const finish = (/** @type {boolean} */ changed) => {
      observer.disconnect();
      resolve(changed);
    };
    const observer = new MutationObserver(() => finish(true));
    for (const root of allRoots()) observer.observe(root, { subtree: true, childList: true, characterData: true, attributes });
    setTimeout(finish, milliseconds, false);
  });
}

/** Whether a dialog, menu or panel is animating. Meanwhile, pages ignore input or move the focus. */
function isInTransition() {
  return document.getAnimations().some(({ playState, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || Number(effect.getComputedTiming().endTime) > LONGEST_TRANSITION) return false;
    if (effect.pseudoElement || !effect.getKeyframes().some((frame) => ["opacity", "transform", "height"].some((property) => property in frame))) return false;
    const panel = effect.target instanceof HTMLElement ? effect.target : null;
    // A ripple is large too, but takes no input.
    return panel !== null && panel.offsetWidth * panel.offsetHeight > SMALLEST_PANEL && (panel.childElementCount > 0 || getComputedStyle(panel).position === "fixed");
  });
}

/** Waits until the page has reacted to input or, if `hadResponse`, to the network. @param {boolean} hadResponse */
async function settled(hadResponse) {
  if (!canListen()) return;
  await nextTask();
  const until = performance.now() + 1500;
  // `timers.js` cancels this event while a timer that input set is pending.
  const hasTimer = () => !dispatchEvent(new Event("refrain-idle", { cancelable: true }));
  while ((hasTimer() || isInTransition()) && performance.now() < until) await after(8);
  if (!hadResponse) return;
  const stillBy = performance.now() + 300;
  while ((await contentChanges(20)) && performance.now() < stillBy);
}
