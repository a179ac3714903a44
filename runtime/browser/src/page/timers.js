// Runs in the page's own world. It notes the short timers that input sets, such as a search box's
// debounce, and the files that are being read, so that a step can wait for them. A page that tampers
// with it only changes that wait.

(() => {
  const LONGEST_DELAY = 750;
  /** Frameworks set their timers a few tasks after the event. */
  const CAUSED_WITHIN = 30;
  /** @type {Set<unknown>} */
  const pending = new Set();
  const now = performance.now.bind(performance);
  let inputAt = -Infinity;

  for (const type of ["pointerdown", "click", "keydown", "keyup", "input", "change", "drop"]) {
    addEventListener(type, () => (inputAt = now()), true);
  }
  addEventListener("refrain-idle", (event) => pending.size && event.preventDefault());

  /** @param {"setTimeout" | "requestAnimationFrame"} set @param {"clearTimeout" | "cancelAnimationFrame"} clear */
  function watch(set, clear) {
    Object.assign(window, {
      [set]: new Proxy(window[set], {
        apply(original, self, /** @type {unknown[]} */ args) {
          const [callback, delay] = args;
          if (now() - inputAt > CAUSED_WITHIN || typeof callback !== "function" || Number(delay) > LONGEST_DELAY) return Reflect.apply(original, self, args);
          const noted = (/** @type {unknown[]} */ ...given) => {
            pending.delete(`${set}${id}`);
            return Reflect.apply(callback, window, given);
          };
          const id = /** @type {number} */ (Reflect.apply(original, self, [noted, ...args.slice(1)]));
          pending.add(`${set}${id}`);
          return id;
        },
      }),
      [clear]: new Proxy(window[clear], {
        apply(original, self, /** @type {unknown[]} */ args) {
          pending.delete(`${set}${args[0]}`);
          return Reflect.apply(original, self, args);
        },
      }),
    });
  }

  /** @param {object} owner @param {string[]} methods */
  function watchReads(owner, methods) {
    for (const method of methods.filter((name) => name in owner)) {
      /** @type {ProxyHandler<() => unknown>} */
      const noting = {
        apply(original, self, args) {
          const reading = Reflect.apply(original, self, args);
          const ended = self instanceof FileReader ? new Promise((resolve) => self.addEventListener("loadend", resolve, { once: true })) : reading;
          pending.add(ended);
          Promise.allSettled([ended]).then(() => pending.delete(ended));
          return reading;
        },
      };
      Reflect.set(owner, method, new Proxy(Reflect.get(owner, method), noting));
    }
  }

  watchReads(Blob.prototype, ["text", "arrayBuffer", "bytes"]);
  watchReads(FileReader.prototype, ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"]);
  watch("setTimeout", "clearTimeout");
  watch("requestAnimationFrame", "cancelAnimationFrame");
})();
