// Solvers for tasks in which each step leads to another screen.

Object.assign(SOLVERS, {
  async terminal() {
    const [extension] = asked(/extension (\.\S+)/);
    await click("#terminal");
    await type("ls");
    await press("Return");
    const files = wordsOf(shown(".output").slice(-1)[0]).split(" ");
    await type(`rm ${files.find((file) => (extension ? file.endsWith(extension) : !file.includes(".")))}`);
    await press("Return");
  },
  async "email-inbox"() {
    const [sender, text] = shown("#query .bold").map(wordsOf);
    const [deed] = asked(/(reply|forward|trash|star) /);
    const thread = shown(".email-thread").filter((mail) => wordsOf(one(".email-sender", mail)) === sender)[0];
    if (!text) return click(one(`.${deed}`, thread));
    await click(thread);
    await click(`.email-${deed}`);
    await enter(deed === "reply" ? "#reply-text" : "#forward input", text);
    await click(`#send-${deed}`);
  },
  async "search-engine"() {
    const place = Number(asked(/the (\d+)/)[0]) - 1;
    await enter("#search-text", quoted());
    await click("#search");
    if (place >= 3) await click(saying("#pagination a", String(Math.floor(place / 3) + 1)));
    await click(shown(".search-title")[place % 3]);
  },
  async "social-media"() {
    const [user, deed] = shown("#query .bold").map(wordsOf);
    const post = shown(".media").filter((media) => wordsOf(one(".username", media)) === user)[0];
    if (/^(Reply|Retweet|Like)$/.test(deed)) return click(one(`.${deed.toLowerCase()}`, post));
    await click(one(".more", post));
    await click(shown("li", post).filter((item) => wordsOf(item).startsWith(deed))[0]);
  },
  async "phone-book"() {
    const [name, property] = asked(/Find (.*) in the .* their (\w+)/);
    while (!saying(".name", name)) await click(saying("#pagination a", ">"));
    await click(`#contact .${property}`);
  },
  async "guess-number"() {
    for (let [low, high] = [0, 9]; !wob.WOB_DONE_GLOBAL && low <= high; ) {
      const guess = Math.floor((low + high) / 2);
      await click("#tt");
      await press("ctrl+a");
      await type(String(guess));
      await submit();
      if (one("#lower")) high = guess - 1;
      else low = guess + 1;
    }
  },
  async "form-sequence"() {
    const [value, box] = asked(/Select (-?\d+) .* the (\d)/);
    await slide("#slider", "#val", Number(value));
    await click(`#checkbox-${box}`);
    await submit();
  },
});
