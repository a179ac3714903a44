import '@ionic/core/css/core.css';
import { CITIES, COLOURS, PEOPLE, SIZES } from './shared/choices.js';
import { changed, drafted, main } from './shared/report.js';

// Ionic loads each of its components when a page first shows it.
const loader = { type: 'module', src: '/node_modules/@ionic/core/dist/ionic/ionic.esm.js' };
document.head.append(Object.assign(document.createElement('script'), loader));

const each = (tag, labels) => labels.map((label) => `<${tag} value=${label}>${label}</${tag}>`).join('');
const select = (label, choices, kind) =>
  `<ion-select id=${label.toLowerCase()} label=${label} ${kind}>${each('ion-select-option', choices)}</ion-select>`;
main.innerHTML = `
  <ion-input id=customer label=Customer clear-input=true></ion-input>
  <ion-textarea id=notes label=Notes></ion-textarea>
  <ion-searchbar id=search></ion-searchbar>
  ${select('City', CITIES, 'interface=popover')}
  ${select('Colours', COLOURS, 'multiple=true')}
  ${select('Owner', PEOPLE, 'interface=action-sheet')}
  <ion-checkbox id=gift>Gift</ion-checkbox>
  <ion-toggle id=express>Express</ion-toggle>
  <ion-range id=discount label=Discount max=10 value=3></ion-range>
  <ion-radio-group id=size>${each('ion-radio', SIZES)}</ion-radio-group>
  <ion-segment id=state value=Open>${each('ion-segment-button', ['Open', 'Paid'])}</ion-segment>
  <ion-datetime id=delivery presentation=date value=2024-03-15></ion-datetime>`;

for (const widget of main.children) {
  // Those of its parts bubble too.
  const on = (type, report) =>
    widget.addEventListener(type, ({ target, detail }) => {
      if (target === widget) report(widget.id, detail.checked ?? detail.value);
    });
  on('ionInput', drafted);
  on('ionChange', widget.id === 'discount' ? drafted : changed);
}
