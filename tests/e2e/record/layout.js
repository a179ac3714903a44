// Tells the server where this page's elements are on the screen, and which of them the pointer is on.
// An element is known by `#id`, or else by its words, or else by its first `.class`.
// The one that has the focus is also known by that name and `:focus`.
// A page may define `pageState()`, whose result is then a name too, so that a test can wait for it.
(() => {
  const roots = [document];
  const attachShadow = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    roots.push(attachShadow.call(this, options));
    return roots.at(-1);
  };
  let corner = null;
  let reported = "";
  let serial = 0;
  addEventListener("message", ({ data }) => (corner = data.corner ?? corner));

  function findBar() {
    const y = innerHeight - 38;
    const xs = Array.from({ length: innerWidth / 8 }, (_, index) => index * 8).filter((x) => document.elementFromPoint(x, y)?.localName === "refrain-recorder");
    return xs.length ? [corner[0] + xs[0], corner[1] + y, xs.length * 8, 0, false] : undefined;
  }

  function report() {
    // In a replay, only a test of the paused run's bar has a person.
    if (navigator.webdriver && !(window.findsBar && document.querySelector("refrain-recorder"))) return;
    if (window === top) {
      const border = (outerWidth - innerWidth) / 2;
      corner = [screenX + border, screenY + outerHeight - innerHeight - border];
    }
    if (!corner || document.readyState !== "complete" || !outerWidth) return;
    const page = document.documentElement;
    const places = { window: [...corner, page.clientWidth, page.clientHeight, false] };
    for (const element of roots.flatMap((root) => [...root.querySelectorAll("[id],a,button,label,input,iframe")])) {
      const { left, top, width, height } = element.getBoundingClientRect();
      if (!width || !element.checkVisibility({ visibilityProperty: true })) continue;
      const [x, y] = [corner[0] + left, corner[1] + top];
      element.contentWindow?.postMessage({ corner: [x + element.clientLeft, y + element.clientTop] }, "*");
      const words = element.type === "submit" ? element.value || element.textContent : element.textContent;
      const name = element.id ? `#${element.id}` : words.trim() || `.${element.className.split(" ")[0]}`;
      places[name] ??= [x, y, width, height, element.matches(":hover")];
      if (element.matches(":focus")) places[`${name}:focus`] = places[name];
    }
    if (window.pageState) places[window.pageState()] = places.window;
    if (window.findsBar) places.bar = findBar();
    const json = JSON.stringify(places, (_, value) => (typeof value === "number" ? Math.round(value) : value));
    if (json === reported) return;
    reported = json;
    serial += 1;
    new Image().src = `/layout?${new URLSearchParams({ page: location.pathname, at: Date.now(), serial, places: json })}`;
  }
  setInterval(report, 40);
})();
