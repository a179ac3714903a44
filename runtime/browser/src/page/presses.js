// Tells the host whether the latest input was a press or only an edit, as a socket's messages are judged by that.

const EDITED_ROLES = new Set([
  "checkbox", "combobox", "listbox", "option", "radio", "searchbox", "slider", "spinbutton", "switch", "tab", "textbox",
]);

/** @param {boolean} isPress */
function tellInput(isPress) {
  /** @type {{refrainInput?: (kind: string) => void}} */ (globalThis).refrainInput?.(isPress ? "press" : "edit");
}

/** Whether input to this element only changes a value. A button inside a field is a button. @param {Event} event */
function isEdit(event) {
  for (const node of event.composedPath()) {
    if (!(node instanceof Element)) continue;
    const role = roleOf(node);
    if (EDITED_ROLES.has(role) || asField(node) || isEditingHost(node) || (node instanceof HTMLLabelElement && node.control)) return true;
    // The arrow beside a list opens it.
    if (["button", "link", "menuitem"].includes(role)) return node.getAttribute("aria-haspopup") === "listbox";
  }
  return false;
}

function watchPresses() {
  if (!("refrainInput" in globalThis)) return;
  // A step sets some fields with no event that the browser counts as input.
  let hasChanged = false;
  addEventListener("input", () => (hasChanged = true), true);
  for (const type of ["pointerdown", "click", "drop"]) {
    // A script's own event may count as a press, and never undoes one. Before any input, it only sets the page up.
    const mayCount = () => hasChanged || navigator.userActivation.hasBeenActive;
    addEventListener(type, (event) => (event.isTrusted || (!isEdit(event) && mayCount())) && tellInput(!isEdit(event)), true);
  }
  addEventListener("keydown", (event) => {
    if (!event.isTrusted || /^(Shift|Control|Alt|Meta|Tab|Escape|Arrow.*)$/.test(event.key)) return;
    const isShortcut = (event.ctrlKey || event.metaKey) && !/^[acvxyz]$/i.test(event.key);
    tellInput(event.key === "Enter" || isShortcut || !isEdit(event));
  }, true);
  addEventListener("beforeinput", (event) => event.isTrusted && event.inputType === "insertText" && tellInput(false), true);
}

watchPresses();
