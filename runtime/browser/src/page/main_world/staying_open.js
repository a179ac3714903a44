// Runs in the main world of a reused context's tab. Chromium ignores `close` only in a tab that no page has opened.

if (window === top) window.close = () => {};
