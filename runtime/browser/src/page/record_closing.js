// Runs in the page's own world. The browser does not say who closed a tab or filled the clipboard,
// the page or the person, and a replay has to do only the person's part.

if (window.Clipboard) {
  Clipboard.prototype.writeText = new Proxy(Clipboard.prototype.writeText, {
    apply(original, self, /** @type {unknown[]} */ args) {
      dispatchEvent(new CustomEvent("refrain-copied", { detail: String(args[0]) }));
      return Reflect.apply(original, self, args);
    },
  });
}

window.close = new Proxy(window.close, {
  apply(original, self, args) {
    dispatchEvent(new Event("refrain-closing"));
    return Reflect.apply(original, self, args);
  },
});
