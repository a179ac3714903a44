// Runs in the main world of a headed run, where a print dialog would block the page.

window.print = () => ["beforeprint", "afterprint"].forEach((type) => dispatchEvent(new Event(type)));
