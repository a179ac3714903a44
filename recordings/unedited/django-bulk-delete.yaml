refrain: 1
name: flow
base: http://127.0.0.1:42411
params:
  username: { type: string, example: admin }
  first: { type: string, example: user-07 }
  second: { type: string, example: user-05 }
secrets: [password]
allow:
  - POST /admin/login/
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /admin/
  - fill: label "Username:"
    value: ${username}
  - fill: label "Password:"
    secret: password
  - press: Enter
    on: label "Password:"
  - click: link "Users"
  - check: checkbox "Select this object for an action - ${first}"
    in: row "${first}"
  - check: checkbox "Select this object for an action - ${second}"
    in: row "${second}"
  - select: label "Action:"
    value: Delete selected users
  - click: button "Go"
    writes:
      - POST /admin/auth/user/ action=delete_selected !post -> 2xx
  - click: button "Yes, I’m sure"
    gate: delete-selected
    writes:
      - POST /admin/auth/user/ action=delete_selected post=yes -> 3xx
  - expect: text "Successfully deleted"
fingerprints:
  label "Username:": { tag: input, role: textbox, words: "Username:", id: id_username, name: username, type: text, place: "*" }
  label "Password:": { tag: input, role: textbox, words: "Password:", id: id_password, name: password, type: password, place: "*" }
  label "Password:" (2): { tag: input, role: textbox, words: "Password:", id: id_password, name: password, type: password, place: "*" }
  link "Users": { tag: a, role: link, words: Users }
  label "Action:": { tag: select, role: combobox, words: "Action:", name: action, type: select-one, place: Select user to change }
  button "Go": { tag: button, role: button, words: Go, name: index=0, place: Select user to change }
  button "Yes, I’m sure": { tag: input, role: button, words: "Yes, I’m sure" }
