// Runs in a blank tab, which has no `navigator.clipboard`. Its value says whether it worked.

document.addEventListener("copy", (event) => (event.clipboardData?.setData("text/plain", ""), event.preventDefault()), { once: true });
document.execCommand("copy");
