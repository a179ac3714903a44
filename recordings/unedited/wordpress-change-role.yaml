refrain: 1
name: flow
base: http://127.0.0.1:37333
params:
  username_or_email: { type: string, example: admin }
  role: { type: string, example: Editor }
  user: { type: string, example: user-07 }
secrets: [password]
reads:
  - POST /wp-admin/admin-ajax.php action=get-community-events
allow:
  - POST /wp-login.php
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /wp-login.php
  - fill: label "Username or Email Address"
    value: ${username_or_email}
  - fill: label "Password"
    secret: password
  - click: button "Log In"
  - click: link "Users"
  - check: checkbox "Select ${user}"
    in: row "${user}"
  - select: label "Change role to…"
    under: heading "Filter users list"
    value: ${role}
  - click: button "Change"
    under: heading "Filter users list"
    gate: change
    writes:
      - GET /wp-admin/users.php?action=-1&_wpnonce=* -> 3xx
  - expect: text "Changed roles."
fingerprints:
  label "Username or Email Address": { tag: input, role: textbox, words: Username or Email Address, id: user_login, name: log, type: text, place: Powered by WordPress }
  label "Password": { tag: input, role: textbox, words: Password, id: user_pass, name: pwd, type: password, place: Powered by WordPress }
  button "Log In": { tag: input, role: button, words: Log In, id: wp-submit, name: wp-submit, place: Powered by WordPress }
  link "Users": { tag: a, role: link, words: Users }
  label "Change role to…" under heading "Filter users list": { tag: select, role: combobox, words: Change role to…, id: new_role, name: new_role, type: select-one }
  button "Change" under heading "Filter users list": { tag: input, role: button, words: Change, id: changeit, name: changeit }
