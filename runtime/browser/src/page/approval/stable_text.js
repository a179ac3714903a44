// An element's surrounding text, without parts that change by themselves during an approval.

const TRANSIENT_ROLES = ["tooltip", "timer", "marquee", "progressbar"];
/** These are transient only if they float above the page. */
const POPUP_ROLES = ["menu", "listbox", "status", "alert"];
const TIMES = /\b\d{1,2}:\d\d(?::\d\d)?\b|\b\d+ ?(?:s|secs?|seconds?|mins?|minutes?)\b/g;
const AGES = /\b(?:about |less than )?(?:an?|a few|\d+) ?(?:s|m|secs?|seconds?|mins?|minutes?|moments?) ago\b|\bjust now\b/gi;

/** Menus, toasts, and whatever is fading out. @param {Element} element */
function isTransient(element) {
  const [role, { position, opacity }] = [roleOf(element), getComputedStyle(element)];
  const floats = position === "fixed" || position === "absolute";
  const fades = (/** @type {Animation} */ { effect }) => effect instanceof KeyframeEffect && effect.getKeyframes().at(-1)?.opacity === "0";
  const isPopup = POPUP_ROLES.includes(role) || element.hasAttribute("aria-live") || Number(opacity) < 1;
  return TRANSIENT_ROLES.includes(role) || (floats && isPopup) || opacity === "0" || element.getAnimations().some(fades);
}

/** @param {Element} scope @param {Element} element */
function stableText(scope, element) {
  const own = new Set(lineage(element));
  const passing = inTreeOrder(scope).filter((at) => !own.has(at) && !containsDeep(element, at) && isTransient(at));
  return textOf(scope, new Map(passing.map((at) => [at, " "])));
}

/** @type {{ text: string, at: number } | null} */
let lastContext = null;

/** Returns the previous text if only clocks and timers have changed since. @param {string} text */
function ignoringClocks(text) {
  const earlier = lastContext;
  const seconds = (Date.now() - (earlier?.at ?? 0)) / 1000;
  const minutes = Math.floor(Date.now() / 60_000) - Math.floor((earlier?.at ?? 0) / 60_000);
  const [before, now] = [earlier?.text ?? "", text].map((own) => own.replace(AGES, "ago"));
  const valueOfTime = (/** @type {string} */ time) => time.split(":").reduce((sum, part) => sum * 60 + parseInt(part), 0);
  const times = before?.match(TIMES) ?? [];
  // Its last part counts seconds or minutes, up or down.
  const hasTicked = (/** @type {string} */ time, /** @type {number} */ index) => {
    const moved = Math.abs(valueOfTime(time) - valueOfTime(times[index] ?? ""));
    if (time.includes("m")) return moved <= Math.round(seconds / 60);
    return moved === 0 || Math.abs(moved - seconds) <= 1.5 || (moved === minutes && !time.includes("s"));
  };
  const isSame = before?.replace(TIMES, "0") === now?.replace(TIMES, "0") && (now?.match(TIMES) ?? []).every(hasTicked);
  lastContext = earlier && isSame ? earlier : { text, at: Date.now() };
  return lastContext.text;
}

/** Which record is acted on: the text of its row or dialog, or else the title and last heading. @param {Element} element @param {Element | null} row */
function recordOf(element, row) {
  const dialog = closestWhere(element, (at) => at.matches("dialog,[role=dialog],[role=alertdialog]"));
  if (row ?? dialog) return stableText(/** @type {Element} */ (row ?? dialog), element);
  const isBefore = (/** @type {Element} */ heading) => heading.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
  const headings = selectAll("h1,h2,h3,[role=heading]").filter((heading) => isBefore(heading) && isVisible(heading));
  return [normalise(document.title), ...headings.slice(-1).map((heading) => textOf(heading))].filter(Boolean).join(" › ");
}

/** In a list without roles, the largest box that holds none of the element's equals. @param {Element} element @param {Element} list */
function cardOf(element, list) {
  const isEqual = (/** @type {Element} */ other) => other !== element && other.textContent === element.textContent && nameOf(other) === nameOf(element);
  const equals = [...list.querySelectorAll(CSS.escape(element.localName))].filter(isEqual).filter(isVisible);
  // A long form may have its button twice.
  if (equals.length < 2) return null;
  const shared = new Set(equals.flatMap((other) => [...lineage(other)]));
  const card = [...lineage(element)].findLast((at) => !shared.has(at));
  return card && textOf(card) !== textOf(element) ? card : null;
}
