refrain: 1
name: flow
base: http://127.0.0.1:44799
params:
  login: { type: string, example: admin }
  subject: { type: string, example: Printer jam }
  attachments_dummy_file: { type: file, help: A file such as report.txt }
  tracker: { type: string, example: Support }
secrets: [password_lost_password]
capabilities: [upload]
allow:
  - POST /login
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /login
  - fill: label "Login"
    value: ${login}
  - fill: label "Password Lost password"
    secret: password_lost_password
  - click: button "Login"
  - click: link "Projects"
  - click: link "Office"
  - click: link "Issues"
  - click: link "New issue"
  - select: label "Tracker *"
    value: ${tracker}
    writes:
      - { write: POST /projects/office/issues/new.js -> 2xx, times: 0..22 }
  - fill: label "Subject *"
    value: ${subject}
  - upload: css "input[name=\"attachments[dummy][file]\"]"
    file: ${attachments_dummy_file}
    writes:
      - { write: POST /uploads.js -> 2xx, times: 1..1000 }
  - click: button "Create"
    gate: create
    writes:
      - POST /projects/office/issues -> 3xx
  - expect: text "Issue {*} created."
fingerprints:
  label "Login": { tag: input, role: textbox, words: Login, id: username, name: username, type: text, place: Redmine }
  label "Password Lost password": { tag: input, role: textbox, words: Password Lost password, id: password, name: password, type: password, place: Redmine }
  button "Login": { tag: input, role: button, words: Login, id: login-submit, name: login, place: Redmine }
  link "Projects": { tag: a, role: link, words: Projects, href: /projects }
  link "Office": { tag: a, role: link, words: Office, href: /projects/office }
  link "Issues": { tag: a, role: link, words: Issues, href: /projects/office/issues }
  link "New issue": { tag: a, role: link, words: New issue, href: /projects/office/issues/new }
  label "Tracker *": { tag: select, role: combobox, words: Tracker *, id: issue_tracker_id, name: "issue[tracker_id]", type: select-one, place: New issue }
  label "Subject *": { tag: input, role: textbox, words: Subject *, id: issue_subject, name: "issue[subject]", type: text, place: New issue }
  css "input[name=\"attachments[dummy][file]\"]": { tag: input, role: button, name: "attachments[dummy][file]", type: file, place: New issue }
  button "Create": { tag: input, role: button, words: Create, name: commit, place: New issue }
