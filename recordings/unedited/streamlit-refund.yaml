refrain: 1
name: flow
base: http://127.0.0.1:39237
params:
  customer: { type: string, example: Customer 07 }
  amount: { type: string, example: 45 }
capabilities: [websocket]
allow:
  - WS /_stcore/stream cause:page
  - WS /_stcore/stream cause:heartbeat
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /
  - click: label "Customer"
  - type: label "Customer"
    value: ${customer}
  - click: label "Amount"
  - fill: label "Amount"
    value: ${amount}
  - click: button "Refund"
    gate: refund
    writes:
      - { write: WS /_stcore/stream cause:press, times: 1..6 }
  - expect: text "Booked"
fingerprints:
  label "Customer": { tag: input, role: textbox, words: Customer, type: text, testid: stTextInputField }
  label "Customer" (2): { tag: input, role: textbox, words: Customer, type: text, testid: stTextInputField }
  label "Amount": { tag: input, role: spinbutton, words: Amount, type: number, testid: stNumberInputField }
  label "Amount" (2): { tag: input, role: spinbutton, words: Amount, type: number, testid: stNumberInputField }
  button "Refund": { tag: button, role: button, words: Refund, testid: stBaseButton-secondary }
