refrain: 1
name: gitea-repository
description: Create a repository, describe it, open an issue with two labels, and delete it again.
base: http://127.0.0.1:3000
params:
  user: { type: string, help: The account to sign in with }
  repository: { type: string, help: A name that is free }
secrets: [gitea_password]
allow:
  - POST /user/login
  - POST /-/fetch-redirect         # how the site moves on after a form that a script sent
steps:
  - goto: /user/login
  - fill: label "Username or Email Address"
    value: ${user}
  - fill: label "Password"
    secret: gitea_password
  - click: button "Sign In"

  - goto: /repo/create
  - fill: label "Repository Name"
    value: ${repository}
  - click: label "Issue Labels"
  - click: option "Default (bug, duplicate, enhancement, help wanted, invalid, question, wontfix)"
  - click: button "Create Repository"
    writes:
      - POST /repo/create -> 3xx

  - click: link "Settings"
  - fill: label "Description"
    value: Notes for the spring launch
  - click: button "Update Settings"
    under: heading "Basic Settings"
    writes:                        # deleting posts to the same address
      - POST /*/${repository}/settings action=update -> 3xx

  - click: link "Issues"
    in: main
  - click: link "New Issue"
  - fill: placeholder "Title"
    value: The logo is missing
  - click: text "Labels"
  - click: text "bug"
  - click: text "help wanted"
  - fill: label "Leave a comment"
    value: The front page shows an empty box.
  - click: button "Create Issue"
    writes:
      - POST /*/${repository}/issues/new
  - read: heading nth 1
    as: issue

  - click: link "Settings"
  - click: button "Delete This Repository"
  - fill: label "Repository Name"
    in: form "Delete Repository"
    value: ${repository}
  - click: button "Delete Repository"
    gate: delete
    writes:
      - POST /*/${repository}/settings action=delete -> 3xx
  - expect: text "The repository has been deleted."
outputs: [issue]
fingerprints:
  label "Username or Email Address": { tag: input, role: textbox, words: Username or Email Address *, id: user_name, name: user_name, type: text, place: Sign In }
  label "Password": { tag: input, role: textbox, words: Password, id: password, name: password, type: password, place: Sign In }
  button "Sign In": { tag: button, role: button, words: Sign In, near: Sign In }
  label "Repository Name": { tag: input, role: textbox, words: Repository Name *, id: repo_name, name: repo_name, type: text, place: New Repository }
  label "Issue Labels": { tag: input, role: combobox, type: text }
  option "Default (bug, duplicate, enhancement, help wanted, invalid, question, wontfix)": { tag: div, role: option, words: "Default (bug, duplicate, enhancement, help wanted, invalid, question, wontfix)" }
  button "Create Repository": { tag: button, role: button, words: Create Repository }
  link "Settings": { tag: a, role: link, words: Settings, href: /maria/notes/settings }
  label "Description": { tag: textarea, role: textbox, words: Description, id: description, name: description, type: textarea, place: Basic Settings }
  button "Update Settings" under heading "Basic Settings": { tag: button, role: button, words: Update Settings }
  link "Issues" in main: { tag: a, role: link, words: Issues, href: /maria/notes/issues }
  link "New Issue": { tag: a, role: link, words: New Issue, href: /maria/notes/issues/new }
  placeholder "Title": { tag: input, role: textbox, words: Title, id: issue_title, name: title, type: text, place: "*" }
  text "Labels": { tag: strong, role: strong, words: Labels }
  text "bug": { tag: span, role: generic, words: bug }
  text "help wanted": { tag: span, role: generic, words: help wanted }
  label "Leave a comment": { tag: textarea, role: textbox, words: Leave a comment, name: content, type: textarea, place: "*" }
  button "Create Issue": { tag: button, role: button, words: Create Issue }
  link "Settings" (2): { tag: a, role: link, words: Settings, href: /maria/notes/settings }
  button "Delete This Repository": { tag: button, role: button, words: Delete This Repository }
  label "Repository Name" in form "Delete Repository": { tag: input, role: textbox, words: Repository Name *, id: repo_name_to_delete, name: repo_name, type: text }
  button "Delete Repository": { tag: button, role: button, words: Delete Repository }
