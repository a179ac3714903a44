/** Tells the server what happened, by a GET, which the gate lets pass. */
function note(text) {
  return fetch(`/note?${new URLSearchParams({ text })}`, { cache: "no-store", keepalive: true });
}

/** Writes. */
function send(url, body = "amount=1") {
  return fetch(url, { method: "POST", body });
}

/** Adds a paragraph to the page. */
function show(text) {
  document.body.appendChild(document.createElement("p")).textContent = text;
}

function one(selector) {
  return document.querySelector(selector);
}
