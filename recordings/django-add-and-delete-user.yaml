refrain: 1
name: django-add-and-delete-user
base: http://127.0.0.1:8000
params:
  login_username: { type: string, default: admin }
  username: { type: string, default: carol }
secrets: [password, new_password]
allow:
  - POST /admin/login/
steps:
  - goto: /admin/auth/user/
  - fill: label "Username:"
    value: ${login_username}
  - fill: label "Password:"
    secret: password
  - click: button "Log in"
  - click: link "Add user"
  - fill: label "Username:"
    value: ${username}
  - fill: label "Password:"
    secret: new_password
  - fill: label "Password confirmation:"
    secret: new_password
  - click: button "Save"
    gate: save
    writes:
      - POST /admin/auth/user/add/ -> 3xx
  - click: link "Users"
    in: navigation "Breadcrumbs"
  - fill: label "Search"
    value: ${username}
  - press: Enter
    on: label "Search"
  - click: link "${username}"
  - click: link "Delete"
  - click: button "Yes, I’m sure"
    gate: delete
    writes:
      - POST /admin/auth/user/*/delete/ -> 3xx
fingerprints:
  label "Username:": { tag: input, role: textbox, words: "Username:", id: id_username, name: username, type: text }
  label "Password:": { tag: input, role: textbox, words: "Password:", id: id_password, name: password, type: password }
  button "Log in": { tag: input, role: button, words: Log in }
  link "Add user": { tag: a, role: link, words: Add user }
  label "Username:" (2): { tag: input, role: textbox, words: "Username:", id: id_username, name: username, type: text }
  label "Password:" (2): { tag: input, role: textbox, words: "Password:", id: id_password1, name: password1, type: password }
  label "Password confirmation:": { tag: input, role: textbox, words: "Password confirmation:", id: id_password2, name: password2, type: password }
  button "Save": { tag: input, role: button, words: Save, name: _save }
  link "Users" in navigation "Breadcrumbs": { tag: a, role: link, words: Users, href: /admin/auth/user/ }
  label "Search": { tag: input, role: textbox, words: Search, id: searchbar, name: q, type: text }
  label "Search" (2): { tag: input, role: textbox, words: Search, id: searchbar, name: q, type: text }
  link "Delete": { tag: a, role: link, words: Delete }
  button "Yes, I’m sure": { tag: input, role: button, words: "Yes, I’m sure" }
