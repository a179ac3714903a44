refrain: 1
name: flow
base: http://127.0.0.1:42939
params:
  user_name: { type: string, example: admin }
  customer: { type: string, example: Customer 07 }
  name: { type: string, example: Northern Mills }
secrets: [password_admin]
reads:
  - POST / method=common.server.version
  - POST / method=common.db.list
  - POST / method=common.authentication.services
  - POST /office/ method=model.res.user.get_preferences
  - POST /office/ method=model.ir.model.list_models
  - POST /office/ method=model.ir.ui.icon.list_icons
  - POST /office/ method=model.ir.model.list_history
  - POST /office/ method=model.ir.model.get_notification
  - POST /office/ method=model.ir.ui.view_search.get
  - POST /office/ method=model.ir.model.get_names
  - POST /office/ method=model.ir.model.access.get_access
  - POST /office/ method=model.ir.ui.menu.view_toolbar_get
  - POST /office/ method=model.ir.ui.menu.fields_view_get
  - POST /office/ method=model.ir.ui.view_tree_state.get
  - POST /office/ method=model.ir.ui.icon.read
  - POST /office/ method=model.ir.ui.menu.list_icons
  - POST /office/ method=model.ir.ui.menu.search
  - POST /office/ method=model.ir.ui.menu.read
  - POST /office/ method=model.ir.ui.menu.resources
  - POST /office/ method=model.ir.action.keyword.get_keyword
  - POST /office/ method=model.party.party.view_toolbar_get
  - POST /office/ method=model.party.party.fields_view_get
  - POST /office/ method=model.party.party.search
  - POST /office/ method=model.party.party.read
  - POST /office/ method=model.party.party.resources
  - POST /office/ method=model.party.identifier.get_types
  - POST /office/ method=model.party.address.read
  - POST /office/ method=model.ir.lang.search_read
  - POST /office/ method=model.party.address.autocomplete_postal_code
  - POST /office/ method=model.party.address.autocomplete_city
allow:
  - POST /office/ method=common.db.login
  - POST /office/ method=model.res.user.device.renew
  - POST /office/bus
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /
  - fill: label "User name"
    value: ${user_name}
  - click: button "Login"
  - fill: label "Password for ${user_name}"
    secret: password_admin
  - click: button "OK"
  - click: text "Parties"
  - click: text "Parties"
    in: css "#menu"
    nth: 2
  - type: placeholder "Search"
    value: ${customer}
  - press: Enter
    on: placeholder "Search"
  - dblclick: text "${customer}"
  - fill: label "Name:"
    value: ${name}
  - click: button "Save"
    gate: save
    writes:
      - POST /office/ method=model.party.party.write -> 2xx
  - expect: text "× Record saved."
fingerprints:
  label "User name": { tag: input, role: textbox, words: User name, id: login, name: login, type: text, place: Login 7.0.56 }
  button "Login": { tag: button, role: button, words: Login }
  button "OK": { tag: button, role: button, words: OK }
  text "Parties": { tag: div, role: generic, words: Parties }
  text "Parties" nth 2 in css "#menu": { tag: div, role: generic, words: Parties, near: "* of 2", place: "*" }
  placeholder "Search": { tag: input, role: combobox, words: Search, type: text }
  placeholder "Search" (2): { tag: input, role: combobox, words: Search, type: text }
  label "Name:": { tag: input, role: textbox, words: "Name:", type: text }
  button "Save": { tag: button, role: button, words: Save, id: save }
