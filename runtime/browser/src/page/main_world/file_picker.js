// Runs in the main world. Replaces `showOpenFilePicker`, which CDP cannot supply with files.

(() => {
  /** A plain file field opens the same chooser, and can be given its files. @param {{multiple?: boolean}} [options] */
  function showOpenFilePicker({ multiple = false } = {}) {
    const field = Object.assign(document.createElement("input"), { type: "file", multiple });
    const granted = async () => "granted";
    const handleOf = (/** @type {File} */ file) => ({ kind: "file", name: file.name, getFile: async () => file, queryPermission: granted, requestPermission: granted });
    return new Promise((resolve, reject) => {
      field.addEventListener("change", () => resolve([...(field.files ?? [])].map(handleOf)));
      field.addEventListener("cancel", () => reject(new DOMException("No file was chosen.", "AbortError")));
      field.click();
    });
  }

  if ("showOpenFilePicker" in window) Object.assign(window, { showOpenFilePicker });
})();
