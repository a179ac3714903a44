// Overlays that a session draws on the page: highlights, and ref labels for a screenshot.

/** A layer above the page's own modals, which scrolls with the document and takes no input. */
function newLayer() {
  const layer = document.createElement("refrain-overlay");
  layer.style.cssText = "all:initial;pointer-events:none;position:absolute;left:0;top:0";
  layer.popover = "manual";
  document.documentElement.appendChild(layer).showPopover();
  return layer;
}

/** @param {Element} element */
function styleOver(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return `all:initial;pointer-events:none;box-sizing:border-box;position:absolute;left:${left + scrollX}px;top:${top + scrollY}px;width:${width}px;height:${height}px;`;
}

/** @type {Map<Element, HTMLElement>} */
const highlights = new Map();

/** @param {Element} element @param {string | null} style `null` removes it. */
function highlight(element, style) {
  highlights.get(element)?.remove();
  highlights.delete(element);
  if (style === null) return;
  const layer = newLayer();
  const box = layer.appendChild(document.createElement("refrain-box"));
  highlights.set(element, layer);
  let drawn = "";
  const follow = () => {
    if (highlights.get(element) !== layer) return;
    if (!element.isConnected) return highlight(element, null);
    const wanted = `${styleOver(element)}background:#2f6fed33;outline:2px solid #2f6fed;${style}`;
    if (wanted !== drawn) box.style.cssText = drawn = wanted;
    requestAnimationFrame(follow);
  };
  follow();
}

/** @type {HTMLElement | null} */
let labelLayer = null;

const LABEL = { height: 11, letter: 6.5, padding: 4 };
/** Only this many neighbours in the document are avoided, so that the cost stays linear. */
const LABEL_NEIGHBOURS = 40;

/** @param {DOMRect} one @param {DOMRect} other */
function overlap(one, other) {
  const width = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  return Math.max(width, 0) * Math.max(Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top), 0);
}

/** The position next to a box where a label covers the least. @param {DOMRect} box @param {string} ref @param {DOMRect[]} boxes @param {DOMRect[]} labels */
function placeLabel(box, ref, boxes, labels) {
  const [width, height] = [ref.length * LABEL.letter + LABEL.padding, LABEL.height];
  const inside = box.width > 6 * width ? [[box.right - width, box.top]] : [];
  const corners = [...inside, [box.left, box.top - height], [box.right, box.top], [box.left, box.bottom], [box.left - width, box.top]];
  const places = corners.map(([left, top]) => new DOMRect(left, top, width, height));
  const hidden = (/** @type {DOMRect} */ place, /** @type {DOMRect[]} */ others) => others.reduce((sum, other) => sum + (other === box ? 0 : overlap(place, other)), 0);
  const isOff = (/** @type {DOMRect} */ place) => place.top + scrollY < 0 || place.left + scrollX < 0 || place.right > Math.max(innerWidth, box.right);
  const cost = (/** @type {DOMRect} */ place) => (isOff(place) ? Infinity : hidden(place, boxes) + 4 * hidden(place, labels));
  return places.reduce((best, place) => (cost(place) < cost(best) ? place : best));
}

/** Redraws the labels, for those of the refs that are in this frame. @param {string[]} refs */
function drawLabels(refs) {
  labelLayer?.remove();
  const placed = refs.flatMap((ref) => {
    const element = elementOfRef(ref);
    return element ? [{ ref, style: styleOver(element), area: element.getBoundingClientRect() }] : [];
  });
  labelLayer = placed.length ? newLayer() : null;
  /** @type {DOMRect[]} */
  const labels = [];
  placed.forEach(({ ref, style, area }, index) => {
    const near = placed.slice(Math.max(index - LABEL_NEIGHBOURS, 0), index + LABEL_NEIGHBOURS).map((other) => other.area);
    const place = placeLabel(area, ref, near, labels.slice(-LABEL_NEIGHBOURS));
    labels.push(place);
    const [box, label] = [document.createElement("refrain-box"), document.createElement("refrain-label")];
    box.style.cssText = `${style}outline:1px solid #d6249f`;
    label.style.cssText = `all:initial;position:absolute;left:${place.left - area.left}px;top:${place.top - area.top}px;padding:0 2px;background:#d6249f;color:#fff;font:bold 10px/11px sans-serif`;
    label.textContent = ref;
    labelLayer?.appendChild(box).append(label);
  });
}
