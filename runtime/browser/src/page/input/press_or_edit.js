// Reports whether the latest input was a press or an edit. The gate uses that to judge WebSocket messages.

const EDITED_ROLES = new Set([
  "checkbox", "combobox", "listbox", "option", "radio", "searchbox", "slider", "spinbutton", "switch", "tab", "textbox",
]);

/** Set by input that gives no user activation: a hover, a scroll, a focus, or a value set by script. */
let hasHadInput = false;

/** @param {boolean} isPress */
function reportInput(isPress) {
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
  addEventListener("input", () => (hasHadInput = true), true);
  for (const type of ["pointerdown", "click", "drop"]) {
    // A synthetic event can count as a press, never as an edit. Before any input, it is only page setup.
    const mayCount = () => hasHadInput || navigator.userActivation.hasBeenActive;
    addEventListener(type, (event) => (event.isTrusted || (!isEdit(event) && mayCount())) && reportInput(!isEdit(event)), true);
  }
  addEventListener("keydown", (event) => {
    if (!event.isTrusted || /^(Shift|Control|Alt|Meta|Tab|Escape|Arrow.*)$/.test(event.key)) return;
    const isShortcut = (event.ctrlKey || event.metaKey) && !/^[acvxyz]$/i.test(event.key);
    reportInput(event.key === "Enter" || isShortcut || !isEdit(event));
  }, true);
  addEventListener("beforeinput", (event) => event.isTrusted && event.inputType === "insertText" && reportInput(false), true);
}

watchPresses();
