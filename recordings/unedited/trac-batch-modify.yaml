refrain: 1
name: flow
base: http://127.0.0.1:33661
params:
  priority: { type: string, example: critical }
  first: { type: string, example: Request 07 }
  second: { type: string, example: Request 05 }
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /
  - click: link "View Tickets"
  - click: link "New Custom Query"
    in: css "#ctxtnav"
  - check: 'checkbox "Select ticket #{#} for modification"'
    in: row "${first}"
  - check: 'checkbox "Select ticket #{#} for modification"'
    in: row "${second}"
  - click: link "Batch Modify"
  - click: option "Priority"
    in: label "Change:"
  - select: label "Priority:"
    value: ${priority}
  - click: button "Change tickets"
    gate: change-tickets
    writes:
      - POST /batchmodify -> 3xx
fingerprints:
  link "View Tickets": { tag: a, role: link, words: View Tickets, href: /report }
  link "New Custom Query" in css "#ctxtnav": { tag: a, role: link, words: New Custom Query, href: /query }
  link "Batch Modify": { tag: a, role: link, words: Batch Modify, href: /query#no3 }
  label "Priority:": { tag: select, role: combobox, words: "Priority:", id: batchmod_value_priority, name: batchmod_value_priority, type: select-one, place: "– Priority:" }
  button "Change tickets": { tag: input, role: button, words: Change tickets, id: batchmod_submit, name: batchmod_submit, place: Custom Query (12 matches) }
