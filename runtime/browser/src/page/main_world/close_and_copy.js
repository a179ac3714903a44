// Runs in the main world. Reports when the page itself closes the tab or writes the clipboard,
// because a replay must repeat only what the user did.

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
