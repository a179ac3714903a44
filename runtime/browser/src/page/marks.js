// Marks that a live session draws over the page: highlights, and refs for a screenshot.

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

/** Replaces the labels with one for each of these refs that is ours. @param {string[]} refs */
function drawLabels(refs) {
  labelLayer?.remove();
  const placed = refs.flatMap((ref) => {
    const element = elementOfRef(ref);
    return element ? [{ ref, style: styleOver(element), isAtTop: element.getBoundingClientRect().top < 12 }] : [];
  });
  labelLayer = placed.length ? newLayer() : null;
  for (const { ref, style, isAtTop } of placed) {
    const [box, label] = [document.createElement("refrain-box"), document.createElement("refrain-label")];
    box.style.cssText = `${style}outline:1px solid #d6249f`;
    label.style.cssText = `all:initial;position:absolute;left:-1px;${isAtTop ? "top" : "bottom"}:100%;padding:0 2px;background:#d6249f;color:#fff;font:bold 10px/11px sans-serif`;
    label.textContent = ref;
    labelLayer?.appendChild(box).append(label);
  }
}
