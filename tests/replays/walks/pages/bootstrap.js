import 'bootstrap';
import 'bootstrap/dist/css/bootstrap.css';
import { CITIES, COLOURS, SIZES, asMarkup } from './shared/choices.js';
import { changed, main, reportFields } from './shared/report.js';

const field = (name, label) => `<div class=form-floating>
  <input class=form-control id=${name} name=${name} placeholder=${label}><label for=${name}>${label}</label></div>`;
const toggle = (name, label) => `<div class="form-check form-switch">
  <input class=form-check-input type=checkbox role=switch id=${name} name=${name}>
  <label class=form-check-label for=${name}>${label}</label></div>`;
const size = (label) => `<input type=radio class=btn-check name=size id=${label} value=${label}>
  <label class="btn btn-outline-primary" for=${label}>${label}</label>`;
const colour = (label) => `<li><button class=dropdown-item data-sets=colour>${label}</button>`;
const section = (id, body) => `<div class=accordion-item>
  <h2 class=accordion-header><button class="accordion-button collapsed" data-bs-toggle=collapse data-bs-target=#${id}>${id}</button></h2>
  <div id=${id} class="accordion-collapse collapse" data-bs-parent=.accordion><div class=accordion-body>${body}</div></div></div>`;
const tab = (id, state) =>
  `<button class="nav-link ${state}" role=tab data-bs-toggle=tab data-bs-target=#${id}>${id}</button>`;

main.innerHTML = `
  ${field('customer', 'Customer')}
  <select class=form-select name=city aria-label=City>${asMarkup(CITIES)}</select>
  <div class=btn-group>${SIZES.map(size).join('')}</div>
  <div class=dropdown>
    <button class="btn btn-secondary dropdown-toggle" data-bs-toggle=dropdown>Colour</button>
    <ul class=dropdown-menu>${COLOURS.map(colour).join('')}</ul>
  </div>
  <button class="btn btn-primary" data-bs-toggle=modal data-bs-target=.modal>Add voucher</button>
  <button class="btn btn-light" data-bs-toggle=offcanvas data-bs-target=.offcanvas>Settings</button>
  <div class=accordion>
    ${section('Shipping', toggle('express', 'Express'))}${section('Billing', field('payer', 'Payer'))}
  </div>
  <div>
    <nav class="nav nav-tabs" role=tablist>${tab('Wrapping', 'active')}${tab('Card', '')}</nav>
    <div class=tab-content>
      <div class="tab-pane fade show active" id=Wrapping>${toggle('gift', 'Gift')}</div>
      <div class="tab-pane fade" id=Card>${field('greeting', 'Greeting')}</div>
    </div>
  </div>
  <div class="modal fade" tabindex=-1><div class=modal-dialog><div class=modal-content>
    <div class=modal-body>${field('voucher', 'Voucher')}</div>
    <div class=modal-footer>
      <button class=btn data-bs-dismiss=modal>Cancel</button>
      <button class="btn btn-primary" data-bs-dismiss=modal data-sets=dialog>Apply</button>
    </div>
  </div></div></div>
  <div class="offcanvas offcanvas-start" tabindex=-1>
    <div class=offcanvas-header><button class=btn-close data-bs-dismiss=offcanvas aria-label=Close></button></div>
    <div class=offcanvas-body>${toggle('mail', 'Send mail')}</div>
  </div>`;
reportFields();
main.addEventListener('click', ({ target }) => {
  if (target.dataset.sets) changed(target.dataset.sets, target.textContent);
});
