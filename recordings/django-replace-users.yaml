refrain: 1
name: replace-users
description: Add one account to a Django admin (3.2 to 5.2), then delete two others at once.
base: http://127.0.0.1:8000
params:
  joiner: { type: string, help: The account to add }
  leaver: { type: string, help: An account to delete }
  other_leaver: { type: string, help: Another account to delete }
secrets: [admin_password, joiner_password]
allow:
  - POST /admin/login/
steps:
  - goto: /admin/auth/user/add/
  - fill: label "Username:"
    value: admin
  - fill: label "Password:"
    secret: admin_password
  - click: button "Log in"

  - fill: label "Username:"
    value: ${joiner}
  - fill: label "Password:"
    secret: joiner_password
  - fill: label "Password confirmation:"
    secret: joiner_password
  - click: button "Save"
    writes:                        # a rejected form is answered with 200
      - POST /admin/auth/user/add/ -> 3xx

  - click: link "Users"
    in: css ".breadcrumbs"
  - check: checkbox
    in: row "${leaver}"
  - check: checkbox
    in: row "${other_leaver}"
  - select: label "Action:"
    value: Delete selected users
  - click: button "Go"
    writes:                        # without `post`, it only shows what would be deleted
      - POST /admin/auth/user/ action=delete_selected !post -> 200
  - click: button "Yes, I’m sure"
    gate: delete
    writes:
      - POST /admin/auth/user/ action=delete_selected post=yes -> 3xx
  - read: css ".messagelist .success"
    as: message
outputs: [message]
fingerprints:
  label "Username:": { tag: input, role: textbox, words: "Username:", id: id_username, name: username, type: text, place: "*" }
  label "Password:": { tag: input, role: textbox, words: "Password:", id: id_password, name: password, type: password, place: "*" }
  button "Log in": { tag: input, role: button, words: Log in }
  label "Username:" (2): { tag: input, role: textbox, words: "Username:", id: id_username, name: username, type: text, place: Add user }
  label "Password:" (2): { tag: input, role: textbox, words: "Password:", id: id_password1, name: password1, type: password, place: Add user }
  label "Password confirmation:": { tag: input, role: textbox, words: "Password confirmation:", id: id_password2, name: password2, type: password, place: Add user }
  button "Save": { tag: input, role: button, words: Save, name: _save, place: Add user }
  link "Users" in css ".breadcrumbs": { tag: a, role: link, words: Users, href: /admin/auth/user/ }
  checkbox in row "${leaver}": { tag: input, role: checkbox, type: checkbox }
  checkbox in row "${other_leaver}": { tag: input, role: checkbox, type: checkbox }
  label "Action:": { tag: select, role: combobox, words: "Action:", name: action, type: select-one, place: Select user to change }
  button "Go": { tag: button, role: button, words: Go, name: index=0, place: Select user to change }
  button "Yes, I’m sure": { tag: input, role: button, words: "Yes, I’m sure" }
