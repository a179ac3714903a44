// The functions that the host calls in a session, besides those of `api.js`.

/** Custom elements that the host has searched for a closed shadow root. @type {WeakSet<Element>} */
const searchedHosts = new WeakSet();
let isRecorderLoaded = false;

/** Whether there is a new custom element that may have a closed shadow root. */
function hasNewHosts() {
  const isNew = (/** @type {Element} */ element) => element.localName.includes("-") && !element.firstElementChild && !shadowOf(element) && !searchedHosts.has(element);
  const hosts = selectAll(":defined").filter(isNew);
  for (const host of hosts) searchedHosts.add(host);
  return hosts.length > 0;
}

/** @template T @param {"localStorage" | "sessionStorage"} area @param {(storage: Storage) => T} use */
function withStorage(area, use) {
  try {
    return use(window[area]);
  } catch (error) {
    if (error instanceof DOMException) return null;
    throw error;
  }
}

Object.assign(api, {
  /** `null` asks the host to look for closed shadow roots first. @param {Ref | null} ref @param {{prefix: string, boxes: boolean}} how @param {boolean} mayAsk */
  snapshot: (ref, how, mayAsk) => (mayAsk && hasNewHosts() ? null : snapshotOf(ref && elementOf(ref), how)),
  fateOfRef: refHistory,
  markupText: () => `${location.href}\n${markupText()}`,
  /** @param {Ref} ref */
  nameElement: (ref) => nameElement(elementOf(ref)),
  /** @param {string} frame */
  nameFrame: (frame) => nameElement(ownerOf(frame)),

  drawLabels,
  /** @param {Ref} ref @param {string | null} style */
  highlight: (ref, style) => highlight(elementOf(ref), style),
  removeHighlights: () => [...highlights.keys()].forEach((element) => highlight(element, null)),
  /** @param {Ref} ref @returns {Area} */
  reveal(ref) {
    elementOf(ref).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    return elementOf(ref).getBoundingClientRect().toJSON();
  },
  /** The area to capture in a screenshot. @param {Area | null} inView @param {boolean} isFullPage */
  clipFor(inView, isFullPage) {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    const page = { x: -scrollX, y: -scrollY, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) };
    const { x, y, width, height } = inView ?? (isFullPage ? page : { x: 0, y: 0, width: innerWidth, height: innerHeight });
    const isInView = x >= 0 && y >= 0 && x + width <= innerWidth && y + height <= innerHeight;
    return { area: { x: x + scrollX, y: y + scrollY, width, height }, isInView, pixelRatio: devicePixelRatio, zoom: visualViewport?.scale ?? 1 };
  },

  /** @param {"localStorage" | "sessionStorage"} area */
  readStorage: (area) => withStorage(area, (storage) => Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? "").map((key) => [key, storage.getItem(key)])),
  /** @param {"localStorage" | "sessionStorage"} area @param {string | null} key @param {string | null} value */
  writeStorage: (area, key, value) => withStorage(area, (storage) => (key === null ? storage.clear() : value === null ? storage.removeItem(key) : storage.setItem(key, value))) !== null,

  startRecorder() {
    if (isRecorderLoaded) return;
    [isRecorderLoaded, recorder.hasPanel] = [true, false];
    loadRecorder();
  },
});
