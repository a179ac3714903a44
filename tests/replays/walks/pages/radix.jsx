import * as R from 'radix-ui';
import { CITIES, COLOURS, SIZES } from './shared/choices.js';
import './shared/radix.css';
import { show, useReported } from './shared/react.js';
import { changed, drafted } from './shared/report.js';

const to = (name, report = changed) => (value) => report(name, value);
const Text = ({ label }) => (
  <label>{label} <input onChange={(event) => drafted(label.toLowerCase(), event.target.value)} /></label>
);

const City = () => (
  <R.Select.Root onValueChange={to('city')}>
    <R.Select.Trigger aria-label="City"><R.Select.Value placeholder="Choose a city" /></R.Select.Trigger>
    <R.Select.Portal>
      <R.Select.Content position="popper">
        <R.Select.Viewport>
          {CITIES.map((city) => (
            <R.Select.Item key={city} value={city}><R.Select.ItemText>{city}</R.Select.ItemText></R.Select.Item>
          ))}
        </R.Select.Viewport>
      </R.Select.Content>
    </R.Select.Portal>
  </R.Select.Root>
);

function Actions() {
  const Menu = R.DropdownMenu;
  const [urgent, setUrgent] = useReported('urgent', false);
  const item = (name) => <Menu.Item key={name} onSelect={() => changed('action', name)}>{name}</Menu.Item>;
  return (
    <Menu.Root>
      <Menu.Trigger>Actions</Menu.Trigger>
      <Menu.Portal>
        <Menu.Content>
          {['Copy', 'Archive'].map(item)}
          <Menu.CheckboxItem checked={urgent} onCheckedChange={setUrgent}>Urgent</Menu.CheckboxItem>
          <Menu.Sub>
            <Menu.SubTrigger>Mark</Menu.SubTrigger>
            <Menu.Portal><Menu.SubContent>{COLOURS.map(item)}</Menu.SubContent></Menu.Portal>
          </Menu.Sub>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

const Voucher = () => (
  <R.Dialog.Root>
    <R.Dialog.Trigger>Add voucher</R.Dialog.Trigger>
    <R.Dialog.Portal>
      <R.Dialog.Overlay className="overlay" />
      <R.Dialog.Content className="modal" aria-describedby={undefined}>
        <R.Dialog.Title>Add a voucher</R.Dialog.Title>
        <Text label="Voucher" />
        <R.Dialog.Close onClick={() => changed('action', 'apply')}>Apply</R.Dialog.Close>
      </R.Dialog.Content>
    </R.Dialog.Portal>
  </R.Dialog.Root>
);

show(
  <>
    <City />
    <Actions />
    <Voucher />
    <R.Popover.Root>
      <R.Popover.Trigger>Dimensions</R.Popover.Trigger>
      <R.Popover.Portal><R.Popover.Content><Text label="Width" /></R.Popover.Content></R.Popover.Portal>
    </R.Popover.Root>
    <label><R.Checkbox.Root onCheckedChange={to('gift')} /> Gift</label>
    <label><R.Switch.Root onCheckedChange={to('express')} /> Express</label>
    <R.RadioGroup.Root aria-label="Size" onValueChange={to('size')}>
      {SIZES.map((size) => <label key={size}><R.RadioGroup.Item value={size} /> {size}</label>)}
    </R.RadioGroup.Root>
    <R.Slider.Root className="slider" defaultValue={[3]} max={10} onValueChange={to('discount', drafted)}>
      <R.Slider.Thumb aria-label="Discount" />
    </R.Slider.Root>
    <R.ToggleGroup.Root type="multiple" onValueChange={to('days')}>
      {['Mon', 'Tue', 'Wed'].map((day) => <R.ToggleGroup.Item key={day} value={day}>{day}</R.ToggleGroup.Item>)}
    </R.ToggleGroup.Root>
    <R.Tabs.Root defaultValue="Customer" onValueChange={to('tab')}>
      <R.Tabs.List>
        {['Customer', 'Payer'].map((tab) => <R.Tabs.Trigger key={tab} value={tab}>{tab}</R.Tabs.Trigger>)}
      </R.Tabs.List>
      <R.Tabs.Content value="Customer"><Text label="Name" /></R.Tabs.Content>
      <R.Tabs.Content value="Payer"><Text label="Company" /></R.Tabs.Content>
    </R.Tabs.Root>
  </>,
);
