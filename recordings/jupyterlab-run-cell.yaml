refrain: 1
name: run-cell
description: Square a number in a new notebook, and save the notebook.
base: http://127.0.0.1:8888
params:
  number: { type: number, help: The number to square }
  notebook: { type: string, help: 'A file name that is free, such as squares.ipynb' }
secrets: [jupyter_token]
capabilities: [websocket]          # a cell runs by a WebSocket message alone
allow:
  - POST /login
  - PUT /lab/api/workspaces/*      # the layout of its panels
  - PATCH /api/sessions/*          # tells the kernel its notebook's name
steps:
  - goto: /lab?reset
  - fill: label "Password or token:"
    secret: jupyter_token
  - click: button "Log in"
  - click: button "Python 3 (ipykernel)"
    under: heading "Notebook"
    timeout: 60s
    writes:
      - POST /api/contents -> 201
      - POST /api/sessions -> 201
  - expect: text "| Idle"
    timeout: 60s
  - fill: textbox
    in: region "main area content"
    value: ${number} ** 2
  - press: Shift+Enter
  - read: css ".jp-OutputArea-output"
    as: square
  - press: Control+s
  - fill: textbox "File name"
    value: ${notebook}
  - click: button "Rename and Save"
    writes:
      - PUT /api/contents/Untitled*.ipynb -> 200
      - PATCH /api/contents/Untitled*.ipynb -> 200
      - POST /api/contents/${notebook}/checkpoints -> 201
outputs: [square]
fingerprints:
  label "Password or token:": { tag: input, role: textbox, words: "Password or token:", id: password_input, type: password }
  button "Log in": { tag: button, role: button, words: Log in, id: login_submit }
  button "Python 3 (ipykernel)" under heading "Notebook": { tag: div, role: button, words: Python 3 (ipykernel) Python 3 (ipykernel) }
  textbox in region "main area content": { tag: div, role: textbox }
  button "Rename and Save": { tag: button, role: button, words: Rename and Save }
  textbox "File name": { tag: input, role: textbox, words: File name, id: jp-dialog-input-id, type: text }
