import * as M from '@mui/material';
import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import dayjs from 'dayjs';
import { useState } from 'react';
import { CITIES, COLOURS, PEOPLE, SIZES } from './shared/choices.js';
import { show, useReported } from './shared/react.js';
import { changed, drafted } from './shared/report.js';

const second = (name, report = changed) => (_, value) => report(name, value);
const Text = ({ label }) => (
  <M.TextField label={label} onChange={(event) => drafted(label.toLowerCase(), event.target.value)} />
);

function Choice({ label, choices, multiple }) {
  const [value, set] = useReported(label.toLowerCase(), multiple ? [] : '');
  const onChange = (event) => set(event.target.value);
  return (
    <M.TextField select label={label} value={value} onChange={onChange} slotProps={{ select: { multiple } }}>
      {choices.map((choice) => <M.MenuItem key={choice} value={choice}>{choice}</M.MenuItem>)}
    </M.TextField>
  );
}

const Suggesting = ({ label, ...rest }) => (
  <M.Autocomplete
    onChange={second(label.toLowerCase())}
    renderInput={(props) => <M.TextField {...props} label={label} />}
    {...rest}
  />
);

function Actions() {
  const [anchor, setAnchor] = useState(null);
  const [open, setOpen] = useState(false);
  const act = (action) => () => {
    changed('action', action);
    setAnchor(null);
    setOpen(false);
  };
  return (
    <div>
      <M.Button onClick={(event) => setAnchor(event.currentTarget)}>Actions</M.Button>
      <M.Menu anchorEl={anchor} open={Boolean(anchor)} onClose={() => setAnchor(null)}>
        <M.MenuItem onClick={act('copy')}>Copy</M.MenuItem>
        <M.MenuItem onClick={act('archive')}>Archive</M.MenuItem>
      </M.Menu>
      <M.Button onClick={() => setOpen(true)}>Add voucher</M.Button>
      <M.Dialog open={open} onClose={() => setOpen(false)}>
        <M.DialogTitle>Add a voucher</M.DialogTitle>
        <M.DialogContent><Text label="Voucher" /></M.DialogContent>
        <M.DialogActions><M.Button onClick={act('apply')}>Apply</M.Button></M.DialogActions>
      </M.Dialog>
    </div>
  );
}

function Tabs() {
  const [tab, set] = useReported('tab', 0);
  return (
    <M.Tabs value={tab} onChange={(_, next) => set(next)}>
      <M.Tab label="Open" />
      <M.Tab label="Paid" />
    </M.Tabs>
  );
}

show(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <Text label="Customer" />
    <Choice label="Owner" choices={PEOPLE} />
    <Choice label="Colours" choices={COLOURS} multiple />
    <Suggesting label="City" options={CITIES} />
    <Suggesting label="Guests" options={PEOPLE} multiple freeSolo />
    <DatePicker
      label="Delivery"
      defaultValue={dayjs('2024-03-15')}
      onChange={(day) => drafted('delivery', day?.format('YYYY-MM-DD'))}
    />
    <div>
      <M.FormControlLabel label="Gift" control={<M.Checkbox onChange={second('gift')} />} />
      <M.FormControlLabel label="Express" control={<M.Switch onChange={second('express')} />} />
    </div>
    <M.RadioGroup row name="size" onChange={second('size')}>
      {SIZES.map((size) => <M.FormControlLabel key={size} label={size} value={size} control={<M.Radio />} />)}
    </M.RadioGroup>
    <M.Slider aria-label="Discount" defaultValue={3} max={10} onChange={second('discount', drafted)} />
    <M.Rating name="rating" onChange={second('rating')} />
    <Tabs />
    <Actions />
    <M.Pagination count={4} onChange={second('page')} />
  </LocalizationProvider>,
);
