// Runs in the page's own world. The browser does not say who closed a tab, the page or the person,
// and only the person's closing is a step.

window.close = new Proxy(window.close, {
  apply(original, self, args) {
    dispatchEvent(new Event("refrain-closing"));
    return Reflect.apply(original, self, args);
  },
});
