// Waiting for the page, and scrolling through lists that draw only what is in view.

/** @param {number} milliseconds @returns {Promise<void>} */
function after(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A frame that is out of view is never drawn, hence the cap. */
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

/** Whether the content changes within this time. @param {number} milliseconds @returns {Promise<boolean>} */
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

/** Waits until the page has reacted to input or, if `wasAnswered`, to the network. @param {boolean} wasAnswered */
async function reacted(wasAnswered) {
  if (!canListen()) return;
  await nextTask();
  const until = performance.now() + 1500;
  // The script in the page's own world cancels this while a timer that input set is pending.
  while (!dispatchEvent(new Event("refrain-idle", { cancelable: true })) && performance.now() < until) await after(8);
  if (!wasAnswered) return;
  const stillBy = performance.now() + 300;
  while ((await contentChanges(20)) && performance.now() < stillBy);
}

/** @type {{scroller: Element, home: number, idle: number, started: boolean}[]} */
let sweep = [];

/** Scrolls one screen further through the page's scrollers. @param {boolean} isFirst @returns {Promise<boolean>} Whether there is more to see. */
async function sweepOn(isFirst) {
  if (!canListen()) return false;
  if (isFirst) {
    const scrolls = (/** @type {Element} */ element) =>
      element.scrollHeight > element.clientHeight + 20 && element.clientHeight > 0 && (element === document.scrollingElement || /auto|scroll/.test(getComputedStyle(element).overflowY));
    sweep = selectAll("*:not(textarea,select)").filter(scrolls).reverse().slice(0, 8).map((scroller) => ({ scroller, home: scroller.scrollTop, idle: 0, started: false }));
  }
  const [current] = sweep;
  if (!current) return false;
  const { scroller } = current;
  const before = scroller.scrollTop;
  // Content that stays the same may still grow at its end.
  const top = !current.started && before > 0 ? 0 : current.idle >= 4 ? scroller.scrollHeight : before + scroller.clientHeight * 0.9;
  current.started = true;
  scroller.scrollTo({ top, behavior: "instant" });
  if (scroller.scrollTop === before) {
    scroller.scrollTo({ top: current.home, behavior: "instant" });
    sweep.shift();
    return true;
  }
  current.idle = (await contentChanges(120, true)) ? 0 : current.idle + 1;
  await nextTask();
  return true;
}
