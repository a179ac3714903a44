// Runs in the page's own world of a run that has a window. A print dialog would stop the page until someone closed it.

window.print = () => ["beforeprint", "afterprint"].forEach((type) => dispatchEvent(new Event(type)));
