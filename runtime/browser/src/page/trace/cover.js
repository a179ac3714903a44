// Covers secrets for a picture while steps go on. Unlike `decorate`, it changes nothing that a step looks at.

/** @type {Map<Element, Animation>} */
const covers = new Map();
/** Ends the wait of `watchCovers`. @type {(() => void) | null} */
let reportCovers = null;

/** @param {string[]} secrets */
function elementsToCover(secrets) {
  const fields = possibleSecretFields().filter((field) => isConfidential(field) || secrets.some((secret) => valueOf(field).includes(secret)));
  const lookup = new Lookup();
  return [...fields, ...secrets.flatMap((secret) => lookup.withText(normalise(secret), true))];
}

/** A page's `!important` rules win over an animation, so the result is checked. @param {Element} element */
function isCovered(element) {
  const { opacity, filter, backgroundColor } = getComputedStyle(element);
  return opacity === "0" || (filter === "contrast(0)" && backgroundColor === "rgb(0, 0, 0)");
}

function uncover() {
  reportCovers?.();
  for (const animation of covers.values()) animation.cancel();
  covers.clear();
}

// A page that was left while it was covered may come back from the cache.
addEventListener("pageshow", (event) => event.persisted && uncover());

Object.assign(api, {
  /** Returns the viewport's size, or null if a secret would show. @param {string[]} secrets */
  cover(secrets) {
    uncover();
    for (const element of new Set(elementsToCover(secrets))) {
      // A field becomes a grey box. Other elements may have text that overflows theirs.
      const style = asField(element) ? { filter: "contrast(0)", backgroundColor: "#000" } : { opacity: 0 };
      covers.set(element, element.animate(style, { fill: "forwards" }));
    }
    return [...covers.keys()].every(isCovered) ? [innerWidth, innerHeight] : null;
  },
  /**
   * Waits for `uncover`, or until the page is about to be left, as it then answers no call.
   * Returns the text that it shows by then, or null if a secret has appeared uncovered.
   * @param {string[]} secrets @param {boolean} wantsText @returns {Promise<string | null>}
   */
  watchCovers(secrets, wantsText) {
    const navigation = /** @type {EventTarget | undefined} */ (Reflect.get(globalThis, "navigation"));
    return new Promise((resolve) => {
      const onNavigate = (/** @type {Event} */ event) => Reflect.get(event, "destination").sameDocument || reportCovers?.();
      reportCovers = () => {
        reportCovers = null;
        navigation?.removeEventListener("navigate", onNavigate);
        resolve(elementsToCover(secrets).every(isCovered) ? (wantsText ? shownText() : "") : null);
      };
      navigation?.addEventListener("navigate", onNavigate);
    });
  },
  uncover,
});
