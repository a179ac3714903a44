// Solvers for tasks of typing.

/** @param {string} key */
const cellAfter = (key) => wordsOf(/** @type {Element} */ (saying("#tab td", key).nextElementSibling));
/** @param {string} word */
const lettersOf = (word) => word.replace(/\W/g, "");

Object.assign(SOLVERS, {
  "enter-text": () => answer("#tt", quoted()),
  "enter-text-2": () => answer("#tt", asked(/(upper) case/).length ? quoted().toUpperCase() : quoted().toLowerCase()),
  "text-transform": () => answer("#tt", lettersOf(wordsOf(one("#captcha")))),
  "visual-addition": () => answer("#math-answer", every(".addition-block").length),
  "read-table": () => answer("#tt", cellAfter(wordsOf(one("#query .bold")))),
  "scroll-text": async () => {
    await scrollToEdge(one("#text-area"), 1);
    await answer("#answer-input", lettersOf(valueOf("#text-area").trim().split(" ").at(-1) ?? ""));
  },
  async "scroll-text-2"() {
    await scrollToEdge(one("#text-area"), asked(/(bottom)/).length ? 1 : -1);
    await submit();
  },
  async "sign-agreement"() {
    const [name, button = "Cancel"] = asked(/name "(.*)" then press "(.*)"/);
    if (name) {
      await scrollToEdge(one("#text-area"), 1);
      await enter("#name", name);
    }
    await click(saying("button", button));
  },
  "find-word"() {
    const [place] = asked(/(\d+)/);
    return answer("#answer-input", lettersOf(wordsOf(one("#area p")).split(" ").at(place ? Number(place) - 1 : -1) ?? ""));
  },
  "simple-arithmetic"() {
    const [left, sign, right] = wordsOf(one("#math-problem")).split(" ");
    const [a, b] = [Number(left), Number(right)];
    return answer("#math-answer", { "+": a + b, "-": a - b }[sign] ?? a * b);
  },
  async "read-table-2"() {
    for (const row of [1, 2]) await enter(`#tt${row}`, cellAfter(wordsOf(one(`#ll${row}`)).replace(/:$/, "")));
    await submit();
  },
  async "copy-paste"() {
    await click("#to-copy");
    for (const key of ["ctrl+a", "ctrl+c"]) await press(key);
    await click("#answer-input");
    await press("ctrl+v");
    await submit();
  },
  async "enter-password"() {
    await tellServer("/password", { text: quoted() });
    await enter("#password", quoted());
    await answer("#verify", quoted());
  },
  "login-user": signIn,
  "login-user-popup": signIn,
  async "multi-orderings"() {
    const [Genre, Director, Year] = shown("#query b").map(wordsOf);
    for (const row of shown("#area tr")) await enter(one("input", row), { Genre, Director, Year }[wordsOf(one("th", row))] ?? "");
    await click(".final");
  },
  async "text-editor"() {
    const [what, style] = shown("#query .bold").map(wordsOf);
    if (what === "everything") {
      await click(".ql-editor");
      await press("ctrl+a");
    } else {
      const text = /** @type {Text} */ (one(".ql-editor p").firstChild);
      const start = text.data.indexOf(what);
      await dragOver(text, start, text, start + what.length);
    }
    const button = { bold: ".ql-bold", italics: ".ql-italic", underlined: ".ql-underline" }[style];
    await click(button ?? ".ql-color .ql-picker-label");
    const swatch = { red: "#e60000", orange: "#ff9900", yellow: "#ffff00", green: "#008a00", blue: "#0066cc", purple: "#9933ff" }[style];
    if (!button) await click(`.ql-picker-item[data-value="${swatch}"]`);
    await submit();
  },
});

/** @param {Element} scroller @param {number} direction */
async function scrollToEdge(scroller, direction) {
  const toGo = () => (direction > 0 ? scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop : scroller.scrollTop);
  while (toGo() > 1) await wheel(scroller, 3 * direction);
}

async function signIn() {
  const [user, password] = asked(/"(.*?)".*"(.*?)"/);
  await tellServer("/password", { text: password });
  for (const [field, text] of [["#username", user], ["#password", password]]) {
    await click(field);
    if (one("#popup")) {
      await click("#popup-cancel");
      await click(field);
    }
    await type(text);
  }
  await submit();
}
