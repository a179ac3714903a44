// Solvers for tasks of clicks alone.

const clickQuotedButton = () => click(saying("#area button", quoted()));
/** @param {Element} element */
const numberIn = (element) => Number(element.textContent);

Object.assign(SOLVERS, {
  "click-test-2": () => click(saying("button", "ONE")),
  "click-button": clickQuotedButton,
  "unicode-test": clickQuotedButton,
  "click-link": () => click(saying(".alink", quoted())),
  "click-widget": () => click(`#area [data-type=${quoted()}]`),
  "focus-text": () => click("#area input"),
  "focus-text-2": () => click(shown("#area input")[Number(asked(/(\d)/)[0]) - 1]),
  "click-color": () => click(`#area [data-color=${one("#query-color")?.style.backgroundColor ?? asked(/the (\w+) colored/)[0]}]`),
  async "click-button-sequence"() {
    for (const words of ["ONE", "TWO"]) await click(saying("button", words));
  },
  async "click-shades"() {
    for (const shade of shown(`#area [data-color=${asked(/shades of (\w+)/)[0]}]`)) await click(shade);
    await click("#area button");
  },
  "click-checkboxes": tickNamedBoxes,
  "click-option": tickNamedBoxes,
  async "odd-or-even"() {
    for (const row of shown(".row")) await click(one(numberIn(one(".display-number", row)) % 2 ? ".odd" : ".even", row));
    await submit();
  },
  async "find-greatest"() {
    await click(shown(".card").reduce((best, card) => (numberIn(card) > numberIn(best) ? card : best)));
    await submit();
  },
  async "generate-number"() {
    const [rule, limit] = asked(/(less|greater|odd|even)\D*(\d*)/);
    /** @param {number} drawn */
    const fits = (drawn) => ({ less: drawn < Number(limit), greater: drawn > Number(limit), odd: drawn % 2 === 1, even: drawn % 2 === 0 })[rule];
    do await click("#generate");
    while (!fits(numberIn(one("#display-number"))));
    await submit();
  },
  "grid-coordinate": () => click(`circle[id="${asked(/(\(.*\))/)[0]}"]`),
  async "circle-center"() {
    await click("#svg-grid circle");
    await submit();
  },
  async "ascending-numbers"() {
    const numbers = shown("svg text").sort((first, second) => numberIn(first) - numberIn(second));
    for (const spot of numbers.map((number) => spotIn(number))) await click(spot);
  },
  "identify-shape"() {
    const figure = one("#area_svg > *");
    const kind = { rect: "rectangle", circle: "circle", polygon: "triangle" }[figure.localName];
    return click(`[data-type=${kind ?? (/\d/.test(wordsOf(figure)) ? "digit" : "letter")}]`);
  },
});

async function tickNamedBoxes() {
  const names = asked(/Select (.*) and click/)[0].split(", ");
  for (const label of shown("#area label")) if (names.includes(wordsOf(label))) await click(one("input", label));
  await submit();
}
