refrain: 1
name: django-add-user
description: Add an account to the admin site. In a batch, the rows share one sign-in.
base: http://127.0.0.1:8000
params:
  username: { type: string, help: The name of the new account }
secrets: [admin_password, new_password]
allow:
  - POST /admin/login/
steps:
  - goto: /admin/login/
  - fill: label "Username:"
    value: admin
  - fill: label "Password:"
    secret: admin_password
  - click: button "Log in"
  - expect: heading "Site administration"
  - setup: done

  - goto: /admin/auth/user/add/
  - fill: label "Username:"
    value: ${username}
  - fill: label "Password:"
    secret: new_password
  - fill: label "Password confirmation:"
    secret: new_password
  - click: button "Save"
    gate: save
    writes:
      - POST /admin/auth/user/add/ username=${username} -> 3xx
  - read: url
    as: page
outputs: [page]
