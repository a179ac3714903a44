// A replay scrolls to its targets by itself, so scrolling is recorded only where it matters,
// as in terms that must be read to the end.

/** @type {{scroller: Element, from: number, at: number, hasEnabled: boolean} | null} */
let scrolling = null;
/** A wheel event arrives after the scroll, so only this shows that a box now at its top has moved. @type {WeakSet<EventTarget>} */
const everScrolled = new WeakSet();

/** @param {Element} hit @param {MouseEvent} event */
function isOnScrollbar(hit, event) {
  if (hit === document.documentElement) return event.clientX >= hit.clientWidth || event.clientY >= (document.scrollingElement ?? hit).clientHeight;
  const scrolls = /auto|scroll/.test(getComputedStyle(hit).overflow);
  return scrolls && ((hit.scrollHeight > hit.clientHeight && event.offsetX >= hit.clientWidth) || (hit.scrollWidth > hit.clientWidth && event.offsetY >= hit.clientHeight));
}

/** @param {Element | null} from */
function noteScrolling(from) {
  const scrolls = (/** @type {Element} */ at) => at.scrollHeight > at.clientHeight && /auto|scroll/.test(getComputedStyle(at).overflowY) && !at.matches("body,html");
  const scroller = closestWhere(from, scrolls) ?? document.scrollingElement;
  if (!scroller || scroller === scrolling?.scroller) return;
  // The wheel goes on to the page once the box under it is at its end.
  recordScrolling(null);
  scrolling = { scroller, from: scroller.scrollTop, at: Date.now(), hasEnabled: false };
}

/** If the page takes the key, any scrolling is the effect of that step, and no step of its own. @param {KeyboardEvent} event @param {Element | null} focused */
function noteScrollingKey(event, focused) {
  const before = scrolling;
  noteScrolling(focused);
  const own = scrolling;
  setTimeout(() => {
    if (event.defaultPrevented && own !== before && scrolling === own) scrolling = null;
  });
}

/** @param {Element | null} next The element of the step that follows. */
function recordScrolling(next) {
  if (!scrolling) return;
  const { scroller, from, at, hasEnabled } = scrolling;
  scrolling = null;
  const isAtEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2;
  const isPage = scroller === document.scrollingElement;
  const isText = !isPage && !containsDeep(scroller, next) && !scroller.querySelector("a[href],button,input,[role]");
  const isAtEdge = isAtEnd || (scroller.scrollTop === 0 && (from > 0 || everScrolled.has(scroller)));
  if (!(hasEnabled && scroller.scrollTop > 0) && !(isText && isAtEdge)) return;
  endEdit();
  const target = nameElement(isPage ? document.body : scroller, { ignoresText: true });
  if (target) recordStep({ do: "scroll", target, values: [isAtEnd ? "end" : String(Math.round(scroller.scrollTop) || "start")] }, at);
}
