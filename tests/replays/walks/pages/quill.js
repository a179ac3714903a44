// An editor, and two lists of SortableJS.
import Quill from 'quill';
import 'quill/dist/quill.snow.css';
import Sortable from 'sortablejs';
import { CITIES } from './shared/choices.js';
import { changed, drafted, main } from './shared/report.js';

const item = (city) => `<li data-id=${city} style="padding: 10px; border: 1px solid; cursor: move">${city}`;
const list = (id, cities) =>
  `<section><h2>${id}</h2><ul id=${id} style="min-height: 60px">${cities.map(item).join('')}</ul></section>`;
main.innerHTML = `<div><div id=letter style="height: 200px"><p>Dear customer,</p></div></div>
  ${list('Planned', CITIES.slice(0, 3))}${list('Visited', CITIES.slice(3, 5))}`;

const toolbar = [[{ header: [1, 2, false] }], ['bold', 'italic'], [{ list: 'bullet' }]];
const editor = new Quill('#letter', { theme: 'snow', modules: { toolbar } });
editor.on('text-change', () => drafted('letter', editor.getContents().ops));

const onEnd = (event) => {
  const moved = event.from !== event.to || event.oldIndex !== event.newIndex;
  if (moved) changed('route', lists.map((sortable) => sortable.toArray()));
};
const lists = [...main.querySelectorAll('section ul')].map(
  (element) => new Sortable(element, { group: 'cities', animation: 150, onEnd }),
);
