import * as A from 'antd';
import dayjs from 'dayjs';
import { useState } from 'react';
import { CITIES, COLOURS, PEOPLE, SIZES, asOptions } from './shared/choices.js';
import { show } from './shared/react.js';
import { changed, drafted } from './shared/report.js';

const to = (name, report = changed) => (value) => report(name, value);
const typed = (name) => (event) => drafted(name, event.target.value);
const TEAMS = [
  { label: 'Sales', value: 'sales', children: asOptions(PEOPLE.slice(0, 2)) },
  { label: 'Support', value: 'support', children: asOptions(PEOPLE.slice(2)) },
];
const Item = ({ label, children, ...rest }) => (
  <A.Form.Item label={label} name={label.toLowerCase()} {...rest}>{children}</A.Form.Item>
);

function Actions() {
  const [open, setOpen] = useState(false);
  const items = ['Copy', 'Archive'].map((key) => ({ key, label: key }));
  const apply = () => {
    changed('action', 'apply');
    setOpen(false);
  };
  return (
    <A.Space>
      <A.Dropdown menu={{ items, onClick: ({ key }) => changed('action', key) }}>
        <A.Button>Actions</A.Button>
      </A.Dropdown>
      <A.Popconfirm title="Cancel the order?" onConfirm={() => changed('action', 'cancel')}>
        <A.Button>Withdraw</A.Button>
      </A.Popconfirm>
      <A.Button onClick={() => setOpen(true)}>Add voucher</A.Button>
      <A.Modal title="Add a voucher" open={open} onOk={apply} onCancel={() => setOpen(false)}>
        <A.Input placeholder="Voucher" onChange={typed('voucher')} />
      </A.Modal>
    </A.Space>
  );
}

show(
  <A.Form component={false}>
    <Item label="Customer"><A.Input allowClear onChange={typed('customer')} /></Item>
    <Item label="City"><A.Select showSearch allowClear options={asOptions(CITIES)} onChange={to('city')} /></Item>
    <Item label="Colours"><A.Select mode="multiple" options={asOptions(COLOURS)} onChange={to('colours')} /></Item>
    <Item label="Owner"><A.Cascader options={TEAMS} onChange={to('owner')} /></Item>
    <Item label="Deputy"><A.TreeSelect treeData={TEAMS} onChange={to('deputy')} /></Item>
    <Item label="Delivery" initialValue={dayjs('2024-03-15')}>
      <A.DatePicker onChange={(_, text) => changed('delivery', text)} />
    </Item>
    <Item label="Quantity"><A.InputNumber onChange={to('quantity', drafted)} /></Item>
    <Item label="Express"><A.Switch onChange={to('express')} /></Item>
    <Item label="Rating"><A.Rate onChange={to('rating')} /></Item>
    <A.Radio.Group optionType="button" options={SIZES} onChange={(event) => changed('size', event.target.value)} />
    <A.Segmented options={['Open', 'Paid']} onChange={to('state')} />
    <Actions />
    <A.Table
      size="small"
      rowKey="name"
      dataSource={PEOPLE.map((name) => ({ name }))}
      columns={[{ title: 'Guest', dataIndex: 'name', sorter: (a, b) => a.name.localeCompare(b.name) }]}
      rowSelection={{ onChange: to('guests') }}
      pagination={{ pageSize: 3, onChange: to('page') }}
    />
  </A.Form>,
);
