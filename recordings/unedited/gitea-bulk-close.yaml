refrain: 1
name: flow
base: http://127.0.0.1:41577
params:
  user_name: { type: string, example: office }
  first: { type: string, example: Request 07 }
  second: { type: string, example: Request 05 }
secrets: [password]
allow:
  - POST /user/login
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /user/login
  - fill: label "Username or Email Address *"
    value: ${user_name}
  - fill: label "Password"
    secret: password
  - click: button "Sign In"
  - click: link "${user_name}/desk"
    in: css "#dashboard-repo-list"
  - click: link "Issues"
    in: main "${user_name}/desk"
  - check: checkbox "Check/Uncheck \"${first}\""
  - check: checkbox "Check/Uncheck \"${second}\""
  - click: button "Close"
    gate: close
    writes:
      - POST /${user_name}/desk/issues/status action=close -> 2xx
fingerprints:
  label "Username or Email Address *": { tag: input, role: textbox, words: Username or Email Address *, id: user_name, name: user_name, type: text, place: Sign In }
  label "Password": { tag: input, role: textbox, words: Password, id: password, name: password, type: password, place: Sign In }
  button "Sign In": { tag: button, role: button, words: Sign In, near: Sign In }
  link "Issues" in main "${user_name}/desk": { tag: a, role: link, words: Issues 9 }
  button "Close": { tag: button, role: button, words: Close }
