// Solvers for drags and sliders.

Object.assign(SOLVERS, {
  async "use-slider"() {
    await slide("#slider", "#val", Number(asked(/(-?\d+)/)[0]));
    await submit();
  },
  async "use-slider-2"() {
    for (const [index, value] of asked(/(\d+),(\d+),(\d+)/).entries()) await slide(`#slider-${index + 1}`, `#val-${index + 1}`, Number(value));
    await submit();
  },
  async "drag-box"() {
    await drag(spotIn(one("#draggableSmall")), spotIn(one("#draggableLarge")));
    await submit();
  },
  async "drag-circle"() {
    const [x, y] = spotIn(one("circle"));
    const [across, down] = { left: [-20, 0], right: [20, 0], up: [0, -20] }[asked(/circle (\w+)/)[0]] ?? [0, 20];
    await drag([x, y], [x + across, y + down]);
    await submit();
  },
  "drag-items"() {
    const [name, way] = asked(/Drag (\S+) (.*)/);
    const items = shown("#sortable li");
    const from = items.indexOf(saying("#sortable li", name));
    const [place] = /top|bottom|up|down|\d/.exec(way) ?? [""];
    return reorder(from, { top: 0, bottom: items.length - 1, up: from - 1, down: from + 1 }[place] ?? Number(place) - 1);
  },
  async "drag-sort-numbers"() {
    const numbers = () => shown("#sortable li").map(numberIn);
    for (const [place, number] of numbers().sort((a, b) => a - b).entries()) {
      if (numbers()[place] !== number) await reorder(numbers().indexOf(number, place), place);
    }
    await submit();
  },
  async "drag-shapes"() {
    const tag = { rectangles: "rect", circles: "circle" }[asked(/all (\w+)/)[0]] ?? "polygon";
    for (const shape of shown(`#area_svg ${tag}:not(#shape-container)`).reverse()) await drag(spotIn(shape), spotIn(one("#shape-container")));
    await submit();
  },
  async "highlight-text"() {
    const walker = document.createTreeWalker(one("#randomText"), NodeFilter.SHOW_TEXT);
    const first = /** @type {Text} */ (walker.nextNode());
    while (walker.nextNode());
    const last = /** @type {Text} */ (walker.currentNode);
    await dragOver(first, 0, last, last.data.trimEnd().length);
    await submit();
  },
  async "resize-textarea"() {
    const [side, change] = asked(/(height|width) is (\w+)/);
    const by = change === "larger" ? 15 : -15;
    const [x, y] = spotIn(one("#tt"), 1, 1).map((edge) => edge - 4);
    await drag([x, y], side === "width" ? [x + by, y] : [x, y + by]);
    await submit();
  },
  async "draw-line"() {
    const [x, y] = spotIn(one("#circ"));
    const [across, down] = asked(/(horizontal)/).length ? [20, 0] : [0, 20];
    await drag([x - across, y - down], [x + across, y + down]);
    await click("#controls button");
  },
});

/** Drags the handle along its track, and then corrects it by key. @param {string} slider @param {string} readout @param {number} wanted */
async function slide(slider, readout, wanted) {
  const track = one(slider);
  const handle = spotIn(one(".ui-slider-handle", track));
  const jQuery = /** @type {(track: Element) => {slider(what: "option"): {min: number, max: number}}} */ (Reflect.get(window, "jQuery"));
  const { min, max } = jQuery(track).slider("option");
  const part = (wanted - min) / (max - min);
  const end = track.matches(".ui-slider-vertical") ? spotIn(track, 0.5, 1 - part) : spotIn(track, part);
  await drag(handle, end);
  const toGo = () => wanted - numberIn(one(readout));
  while (toGo()) await press(toGo() > 0 ? "Right" : "Left");
}

/** @param {number} from @param {number} to */
function reorder(from, to) {
  const items = shown("#sortable li");
  return drag(spotIn(items[from]), spotIn(items[to], 0.5, to > from ? 0.8 : 0.2));
}

/** Selects text with the mouse. @param {Text} first @param {number} start @param {Text} last @param {number} end */
function dragOver(first, start, last, end) {
  /** @param {Text} text @param {number} index */
  const boxOf = (text, index) => {
    const letter = new Range();
    letter.setStart(text, index);
    letter.setEnd(text, index + 1);
    return letter.getBoundingClientRect();
  };
  const [from, to] = [boxOf(first, start), boxOf(last, end - 1)];
  return drag([from.left + 0.5, from.top + from.height / 2], [to.right, to.top + to.height / 2]);
}
