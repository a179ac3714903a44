// Waiting for the page.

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
