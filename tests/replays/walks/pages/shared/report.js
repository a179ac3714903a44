// How a page tells the server what its widgets hold.
export const main = document.querySelector('main');
const values = {};
let last = 0;

function send(method, path, value) {
  // Requests overtake each other, so the server sorts them by this.
  last = Math.max(last + 1, Date.now());
  const fields = new URLSearchParams({ value: JSON.stringify(value ?? null), at: last });
  if (method === 'GET') fetch(`/api/${path}?${fields}`);
  else fetch(`/api/${path}`, { method, body: fields });
}

/** A committed change. */
export function changed(name, value) {
  values[name] = value;
  send(main.dataset.method, `fields/${name}`, value);
}

/** A change on the way, with each key or each move of a slider. */
export function drafted(name, value) {
  values[name] = value;
  send('GET', `drafts/${name}`, value);
}

/** For a page without a framework: reports each named field. */
export function reportFields() {
  const valueOf = (field) => (field.type === 'checkbox' ? field.checked : field.value);
  const isText = (field) => !field.matches('select, [type=checkbox], [type=radio]');
  main.addEventListener('input', ({ target }) => {
    if (target.name && isText(target)) drafted(target.name, target.value);
  });
  main.addEventListener('change', ({ target }) => {
    // These fire `change` with each key.
    const report = target.matches('[type=date], [type=number], [type=range]') ? drafted : changed;
    if (target.name) report(target.name, valueOf(target));
  });
}

document.querySelector('#save').onclick = () => send('POST', 'save', Object.entries(values).sort());
