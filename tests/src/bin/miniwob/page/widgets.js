// Solvers for lists, pickers, tabs, menus, trees and dialogs.

Object.assign(SOLVERS, {
  async "choose-list"() {
    const [label] = asked(/Select (.*) from the list/);
    await hover("select");
    // The list is a window of its own, and the page hears nothing while it is open.
    await askFor("click");
    await until("the list", () => one("select:open"));
    await pause(1000);
    await askFor({ type: label.split(" ")[0] });
    await askFor({ press: "Return" });
    await until("the choice", () => !one("select:open") && wordsOf(every("option:checked")[0]) === label);
    await click("#area button");
  },
  async "click-scroll-list"() {
    const labels = asked(/Select (.*) from the scroll/)[0].split(", ");
    const list = one("select");
    for (const [index, label] of labels.entries()) {
      const option = saying("option", label);
      // One notch may pass an option by, which the arrow keys do not.
      if (index === 0) await click(shown("option").filter((other) => document.elementFromPoint(...spotIn(other)) === other)[0]);
      const distance = () => shown("option").indexOf(option) - shown("option").indexOf(every("option:checked", list)[0]);
      if (index === 0) while (distance()) await press(distance() > 0 ? "Down" : "Up");
      else {
        const rows = shown("option").indexOf(option) - shown("option").indexOf(saying("option", labels[index - 1]));
        for (let row = 0; row < Math.abs(rows); row += 1) await press(rows > 0 ? "ctrl+Down" : "ctrl+Up");
        await press("ctrl+space");
      }
    }
    await click("#area button");
  },
  async "choose-date"() {
    const [month, day] = asked(/(\d+)\/(\d+)\//).map(Number);
    await click("#datepicker");
    const monthsToGo = () => month - 1 - Number(one("td[data-month]").dataset.month);
    await found("td[data-month]");
    while (monthsToGo()) await click(monthsToGo() > 0 ? ".ui-datepicker-next" : ".ui-datepicker-prev");
    await click(saying("td[data-month] a", String(day)));
    await until("the calendar to close", () => !one("#ui-datepicker-div"));
    await submit();
  },
  "enter-date": () => typeInParts(asked(/(\d+)\/(\d+)\/(\d+)/)),
  "enter-time": () => typeInParts(asked(/(\d+):(\d+)\s*([AP])/)),
  async "use-autocomplete"() {
    const [start, end = ""] = asked(/"(.*?)"(?:.*"(.*?)")?/);
    await enter("#tags", start);
    await click(await until("a suggestion", () => shown(".ui-menu-item").find((item) => wordsOf(item).endsWith(end))));
    await submit();
  },
  async "use-spinner"() {
    const toGo = () => Number(asked(/(-?\d+)/)[0]) - Number(valueOf("#spinner"));
    while (toGo()) await click(toGo() > 0 ? ".ui-spinner-up" : ".ui-spinner-down");
    await submit();
  },
  async "use-colorwheel"() {
    // A canvas turns a colour's name into its digits.
    const pen = /** @type {CanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d") ?? {});
    [pen.fillStyle] = asked(/Select (\w+)/);
    await click("#col");
    await press("ctrl+a");
    await type(pen.fillStyle.slice(1));
    await click("#query");
    await submit();
  },
  async "click-menu"() {
    const path = asked(/Select (.*)/)[0].split(">");
    await walkMenu(path.map((words) => words.trim()));
  },
  async "click-menu-2"() {
    const icon = one("#query .ui-icon")?.classList[1];
    const [label] = asked(/labeled "(.*)"/);
    const item = every("#menu li > div").filter((entry) => (icon ? entry.querySelector(`.${icon}`) : wordsOf(entry) === label))[0];
    await click("#open-menu");
    await walkMenu(every("#menu li").filter((outer) => outer.contains(item)).map((outer) => wordsOf(outer.children[0])));
  },
  async "navigate-tree"() {
    const name = every("#tree span").filter((entry) => wordsOf(entry) === quoted())[0];
    for (const item of every("#tree li").filter((outer) => outer.contains(name))) await click(one(":scope > span", item));
  },
  "click-tab": () => click(saying("#area a", asked(/(Tab #\d)/)[0])),
  "click-tab-2": () => findLinkBehind("#area ul a"),
  "click-collapsible-2": () => findLinkBehind("#area h3"),
  async "click-collapsible"() {
    await click("#area h3");
    await pause(600);
    await submit();
  },
  "click-dialog": () => click(".ui-dialog-titlebar button"),
  "click-dialog-2": () => click(quoted() === "x" ? ".ui-dialog-titlebar button" : saying(".ui-dialog button", quoted())),
});

/** Types a date or a time from its first part on. @param {string[]} parts */
async function typeInParts(parts) {
  await click(spotIn(one("#tt"), 0.08));
  await type(parts.map((part) => (/^\d$/.test(part) ? `0${part}` : part)).join(""));
  await submit();
}

/** @param {string[]} path */
async function walkMenu(path) {
  let menu = one("#menu");
  for (const [depth, words] of path.entries()) {
    const entry = await until(words, () => shown(":scope > li > div", menu).find((item) => wordsOf(item) === words));
    await (depth === path.length - 1 ? click(entry) : hover(entry));
    menu = /** @type {HTMLElement} */ (entry.nextElementSibling);
  }
}

/** Opens one part after another until the link shows. @param {string} openers */
async function findLinkBehind(openers) {
  for (const opener of shown(openers)) {
    if (saying(".alink", quoted())) break;
    await click(opener);
    await pause(600);
  }
  await click(saying(".alink", quoted()));
}
