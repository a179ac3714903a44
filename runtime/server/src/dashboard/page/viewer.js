// Pictures and reports, and the dialog that shows them large.

import { button, call, make, one } from "./parts.js";

const dialog = /** @type {HTMLDialogElement} */ (one("#viewer"));

/** @param {string} title @param {HTMLElement} content */
function openViewer(title, content) {
  one("#viewer-title").textContent = title;
  one("#viewer .content").replaceChildren(content);
  one("#zoom").hidden = !(content instanceof HTMLImageElement);
  // A page that is shrunk to a phone's width cannot be read.
  zoom(content instanceof HTMLImageElement && innerWidth < content.naturalWidth * 0.6);
  dialog.showModal();
  one("#viewer .content").scrollTo(0, 0);
}

/** @param {boolean} isFullSize */
function zoom(isFullSize) {
  dialog.classList.toggle("full-size", isFullSize);
  one("#zoom").textContent = isFullSize ? "Fit" : "Full size";
}

/** A picture that grows when it is pressed. An `img` cannot send the token, so `load` fetches it. @param {string} words */
export function picture(words) {
  const [small, large] = [make("img", ""), make("img", "")];
  small.alt = large.alt = words;
  const element = button("picture", "", (event) => {
    // The full-size picture opens at the spot that was pressed.
    const box = small.getBoundingClientRect();
    openViewer(words, large);
    if (event.detail === 0) return;
    const content = one("#viewer .content");
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    content.scrollTo(x * content.scrollWidth - content.clientWidth / 2, y * content.scrollHeight - content.clientHeight / 2);
  });
  element.append(small);
  element.disabled = true;
  const load = async (/** @type {string} */ path) => {
    const response = await call(path);
    if (response.status === 200) {
      const [earlier, latest] = [small.src, URL.createObjectURL(await response.blob())];
      small.src = large.src = latest;
      element.disabled = false;
      URL.revokeObjectURL(earlier);
    }
    return response;
  };
  return { element, load };
}

/** @param {string} run @param {string} name */
export function reportButton(run, name) {
  const element = button("link", "Report", async () => {
    const frame = make("iframe", "");
    frame.title = "Report";
    frame.setAttribute("sandbox", "");
    frame.srcdoc = await (await call(`runs/${run}/report`)).text();
    openViewer(`Run ${run}`, frame);
  });
  element.ariaLabel = `Report of ${name}`;
  return element;
}

one("#zoom").addEventListener("click", () => zoom(!dialog.classList.contains("full-size")));
one("#close").addEventListener("click", () => dialog.close());
