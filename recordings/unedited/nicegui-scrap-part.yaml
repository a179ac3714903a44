refrain: 1
name: flow
base: http://127.0.0.1:44921
params:
  part: { type: string, example: Part 07 }
capabilities: [websocket]
allow:
  - WS /_nicegui_ws/socket.io/ cause:page
  - WS /_nicegui_ws/socket.io/ cause:heartbeat
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /
  - click: button "Scrap"
    in: listitem "${part}"
    writes:
      - { write: WS /_nicegui_ws/socket.io/ 0=event cause:press, times: 0..4 }
  - click: button "Confirm"
    gate: confirm
    writes:
      - { write: WS /_nicegui_ws/socket.io/ 0=event cause:press, times: 1..4 }
fingerprints:
  button "Scrap" in listitem "${part}": { tag: button, role: button, words: Scrap }
  button "Confirm": { tag: button, role: button, words: Confirm }
