refrain: 1
name: flow
base: http://127.0.0.1:46815
params:
  customer: { type: string, example: Customer 07 }
reads:
  - POST / next-action:40ec7dac07a9bd375d96b434528387741b05662eed
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /
  - type: label "Search"
    value: ${customer}
  - click: button "Pay"
    in: row "${customer}"
    gate: pay
    writes:
      - POST / next-action:4034da52cf1019f8a6c2031d273f5a1a6112b0a0f3 -> 2xx
fingerprints:
  label "Search": { tag: input, role: searchbox, words: Search, type: search }
  button "Pay" in row "${customer}": { tag: button, role: button, words: Pay }
