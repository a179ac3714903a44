refrain: 1
name: order-tea
description: Order tea from the shop that `refrain demo` serves.
base: http://127.0.0.1:8000
params:
  tea: { type: string, help: "Sencha, Assam or Rooibos", default: Sencha }
  packs: { type: number, default: 2 }
  address: { type: string, default: 1 Example Street }
allow:
  - POST /basket                   # replaces the basket, so it is safe to repeat
steps:
  - goto: /
  - fill: label "Packs"
    in: row "${tea}"
    value: ${packs}
  - click: button "Buy"
    in: row "${tea}"
  - fill: label "Address"
    value: ${address}
  - select: label "Shipping"
    value: Express
  - click: button "Place order"
    gate: order
    writes:
      - POST /orders -> 3xx
  - read: status
    as: receipt
outputs: [receipt]
