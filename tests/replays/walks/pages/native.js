import { CITIES, PEOPLE, SIZES, asMarkup } from './shared/choices.js';
import { changed, main, reportFields } from './shared/report.js';

const radio = (size) => `<label><input type=radio name=size value=${size}> ${size}</label>`;
const row = (name) => `<tr><td>${name}<td><button value=${name}>Remove</button>`;
main.innerHTML = `
  <form><label>Customer <input name=customer></label> <button>Look up</button></form>
  <label>Street <input name=street value="Main Street 1"></label>
  <label>Notes <textarea name=notes></textarea></label>
  <label>City <select name=city>${asMarkup(CITIES)}</select></label>
  <label>Quantity <input name=quantity type=number value=1></label>
  <label>Delivery <input name=delivery type=date value=2024-03-15></label>
  <label>Discount <input name=discount type=range max=10></label>
  <label><input type=checkbox name=gift> Gift</label>
  <fieldset><legend>Size</legend>${SIZES.map(radio).join('')}</fieldset>
  <details><summary>More</summary><label><input type=checkbox name=express> Express</label></details>
  <table>${PEOPLE.map(row).join('')}</table>
  <div>
    <button id=voucher>Add voucher</button>
    <dialog><form method=dialog>
      <label>Voucher <input name=voucher></label>
      <button value=apply>Apply</button> <button value=cancel>Cancel</button>
    </form></dialog>
  </div>`;
reportFields();

const dialog = main.querySelector('dialog');
main.querySelector('#voucher').onclick = () => dialog.showModal();
dialog.onclose = () => changed('dialog', dialog.returnValue);
main.querySelector('form').onsubmit = (event) => {
  event.preventDefault();
  changed('lookup', event.target.customer.value);
};
main.querySelector('table').onclick = ({ target }) => {
  if (!target.value) return;
  changed('removed', target.value);
  target.closest('tr').remove();
};
