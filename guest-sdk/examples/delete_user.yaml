# The manifest of delete_user.py.
name: delete-user
description: Remove an account from the admin site.
base: http://127.0.0.1:8000
params:
  user: { type: string, help: The account to remove }
secrets: [admin_password]
allow: [POST /admin/login/]
gates:
  delete: [POST /admin/auth/user/*/delete/ -> 3xx]
outputs: [message]
