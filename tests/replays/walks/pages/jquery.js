// The widgets of pages that a server draws: select2, flatpickr and imask.
import flatpickr from 'flatpickr';
import 'flatpickr/dist/flatpickr.css';
import IMask from 'imask';
import $ from 'jquery';
import select2 from 'select2';
import 'select2/dist/css/select2.css';
import { CITIES, COLOURS, PEOPLE, asMarkup } from './shared/choices.js';
import { changed, drafted, main } from './shared/report.js';

const labelled = (id, label, field) => `<div><label for=${id}>${label}</label><br>${field}</div>`;
const input = (id, label) => labelled(id, label, `<input id=${id} inputmode=numeric>`);
const select = (id, label, choices, kind = '') =>
  labelled(id, label, `<select id=${id} ${kind}>${asMarkup(choices)}</select>`);
main.innerHTML = [
  select('city', 'City', CITIES),
  select('colours', 'Colours', COLOURS, 'multiple'),
  select('guests', 'Guests', PEOPLE, 'multiple data-tags=true'),
  input('delivery', 'Delivery'),
  input('stay', 'Stay'),
  input('pickup', 'Pickup'),
  input('phone', 'Phone'),
  input('price', 'Price'),
].join('');

select2(window, $);
$('select')
  .select2({ width: '260px' })
  .on('change', ({ target }) => changed(target.id, $(target).val()));

const picker = (id, options, report) =>
  flatpickr(`#${id}`, { ...options, onChange: (_, text) => report(id, text) });
picker('delivery', { defaultDate: '2024-03-15' }, changed);
picker('stay', { mode: 'range', defaultDate: ['2024-03-04', '2024-03-08'] }, changed);
picker('pickup', { enableTime: true, defaultDate: '2024-03-15 10:30' }, drafted);

const masks = { phone: { mask: '(000) 000-0000' }, price: { mask: Number, thousandsSeparator: ' ' } };
for (const [id, options] of Object.entries(masks)) {
  const mask = IMask(document.getElementById(id), options);
  mask.on('accept', () => drafted(id, mask.unmaskedValue));
}
