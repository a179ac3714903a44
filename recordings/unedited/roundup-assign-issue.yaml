refrain: 1
name: flow
base: http://127.0.0.1:37317
params:
  login_name: { type: string, example: admin }
  user: { type: string, example: user-07 }
  issue: { type: string, example: Request 07 }
secrets: [login_password]
allow:
  - POST / __login_name=* __login_password=*
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /
  - fill: css "input[name=\"__login_name\"]"
    value: ${login_name}
  - fill: css "input[name=\"__login_password\"]"
    secret: login_password
  - click: button "Login"
  - click: link "${issue}"
  - select: combobox
    in: row "Assigned To"
    value: ${user}
  - click: button "Submit Changes"
    in: row "Make a copy"
    gate: submit-changes
    writes:
      - POST /issue:id -> 3xx
fingerprints:
  css "input[name=\"__login_name\"]": { tag: input, role: textbox, name: __login_name, type: text, place: "*" }
  css "input[name=\"__login_password\"]": { tag: input, role: textbox, name: __login_password, type: password, place: "*" }
  button "Login": { tag: input, role: button, words: Login }
  combobox in row "Assigned To": { tag: select, role: combobox, name: assignedto, type: select-one }
  button "Submit Changes" in row "Make a copy": { tag: input, role: button, words: Submit Changes, id: submit_button, name: submit_button }
