refrain: 1
name: delete-user
description: Remove an account from the admin site.
base: http://127.0.0.1:8000        # relative URLs start here; --base overrides it
sites: []                          # other origins it may reach, such as https://*.example.com
params:
  user: { type: string, help: The account to remove }
secrets: [admin_password]          # typed only into pages of `base`, unless it names other sites
allow:                             # writes that pass without asking
  - POST /admin/login/
drop: []                           # writes that are discarded without asking (analytics)
steps:
  - goto: /admin/auth/user/
  - fill: label "Username:"
    value: admin
  - fill: label "Password:"
    secret: admin_password
  - click: button "Log in"
  - click: link "${user}"
    in: css "#result_list"
  - click: link "Delete"
  - click: button "Yes, I’m sure"
    gate: delete                   # ask before this step
    writes:                        # what one approval lets out, once each
      - POST /admin/auth/user/*/delete/ -> 3xx
  - expect: text "was deleted successfully"
  - read: css ".messagelist .success"
    as: message
outputs: [message]
