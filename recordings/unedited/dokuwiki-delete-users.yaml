refrain: 1
name: flow
base: http://127.0.0.1:36107
params:
  username: { type: string, example: admin }
  first: { type: string, example: user-07 }
  second: { type: string, example: user-05 }
secrets: [password]
allow:
  - POST /doku.php do=login !page
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /doku.php
  - click: link "Log In"
  - fill: label "Username"
    value: ${username}
  - fill: label "Password"
    secret: password
  - click: button "Log In"
  - click: link "Admin"
  - click: link "User Manager"
  - check: checkbox
    in: row "${first}"
  - check: checkbox
    in: row "${second}"
  - click: button "Delete Selected"
    dialog: accept
    gate: delete-selected
    writes:
      - POST /doku.php page=usermanager -> 2xx
  - expect: text "{*} users deleted."
fingerprints:
  link "Log In": { tag: a, role: link, words: Log In, href: /doku.php?id=start&do=login&sectok= }
  label "Username": { tag: input, role: textbox, words: Username, id: focus__this, name: u, type: text, place: Login }
  label "Password": { tag: input, role: textbox, words: Password, name: p, type: password, place: Login }
  button "Log In": { tag: button, role: button, words: Log In, near: Login }
  link "Admin": { tag: a, role: link, words: Admin }
  link "User Manager": { tag: a, role: link, words: User Manager }
  checkbox in row "${first}": { tag: input, role: checkbox, name: "delete[user-07]", type: checkbox }
  checkbox in row "${second}": { tag: input, role: checkbox, name: "delete[user-05]", type: checkbox }
  button "Delete Selected": { tag: button, role: button, words: Delete Selected, id: usrmgr__del, name: "fn[delete]", place: Delete Selected start previous next last Export All Users (CSV) }
