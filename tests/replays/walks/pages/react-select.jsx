import Select from 'react-select';
import AsyncSelect from 'react-select/async';
import Creatable from 'react-select/creatable';
import { CITIES, COLOURS, PEOPLE, SIZES, asOptions } from './shared/choices.js';
import { show } from './shared/react.js';
import { changed } from './shared/report.js';

function Field({ as: Kind = Select, label, choices, ...rest }) {
  const name = label.toLowerCase();
  const report = (chosen) => changed(name, [chosen ?? []].flat().map((option) => option.value));
  return (
    <div>
      <label htmlFor={name}>{label}</label>
      <Kind inputId={name} options={choices && asOptions(choices)} onChange={report} {...rest} />
    </div>
  );
}

function search(text, answer) {
  const found = asOptions(CITIES).filter(({ value }) => value.includes(text.toLowerCase()));
  setTimeout(() => answer(found), 150);
}

show(
  <>
    <Field label="City" choices={CITIES} isClearable />
    <Field label="Colours" choices={COLOURS} isMulti />
    <Field label="Size" choices={SIZES} isSearchable={false} />
    <Field label="Guests" choices={PEOPLE} as={Creatable} isMulti />
    <Field label="Origin" as={AsyncSelect} loadOptions={search} defaultOptions />
    <Field label="Owner" choices={PEOPLE} menuPortalTarget={document.body} />
  </>,
);
