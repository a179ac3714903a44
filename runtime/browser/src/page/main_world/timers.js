// Runs in the main world. It tracks the short timers that input or the page's load sets, such as a
// search box's debounce, and the files that are being read, so that a step can wait for them. A page that
// tampers with it only changes that wait.

(() => {
  const LONGEST_DELAY = 750;
  /** An autocomplete field may debounce for longer. */
  const LONGEST_DEBOUNCE = 1400;
  /** Kept short, as it can delay every navigation. */
  const LONGEST_AT_LOAD = 300;
  /** Frameworks set their timers a few tasks after the event. */
  const CAUSED_WITHIN = 30;
  /** @type {Set<unknown>} */
  const pending = new Set();
  const now = performance.now.bind(performance);
  let [inputAt, longest] = [-Infinity, LONGEST_DELAY];

  /** @param {Event} event */
  function noteCause(event) {
    const [target] = event.composedPath();
    const suggests = /^(key|input)/.test(event.type) && target instanceof Element && target.matches("[role=combobox],[aria-autocomplete],[list]");
    [inputAt, longest] = [now(), suggests ? LONGEST_DEBOUNCE : /load/i.test(event.type) ? LONGEST_AT_LOAD : LONGEST_DELAY];
  }

  for (const type of ["pointerdown", "click", "keydown", "keyup", "input", "change", "focusout", "drop", "DOMContentLoaded", "load"]) {
    addEventListener(type, noteCause, true);
  }
  addEventListener("refrain-idle", (event) => pending.size && event.preventDefault());

  /** @param {"setTimeout" | "requestAnimationFrame"} set @param {"clearTimeout" | "cancelAnimationFrame"} clear */
  function watch(set, clear) {
    Object.assign(window, {
      [set]: new Proxy(window[set], {
        apply(original, self, /** @type {unknown[]} */ args) {
          const [callback, delay] = args;
          if (now() - inputAt > CAUSED_WITHIN || Number(delay) > longest) return Reflect.apply(original, self, args);
          if (typeof callback !== "function") {
            // Code in a string cannot be wrapped, so a second timer tells when it has run.
            const id = /** @type {number} */ (Reflect.apply(original, self, args));
            pending.add(`${set}${id}`);
            Reflect.apply(original, self, [() => pending.delete(`${set}${id}`), delay]);
            return id;
          }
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
