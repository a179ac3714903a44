refrain: 1
name: flow
base: http://127.0.0.1:41547
params:
  title: { type: string, example: Packing list }
  tag: { type: string, example: travel }
  text: { type: string, example: Passport and charger }
allow:
  - PUT /recipes/default/tiddlers/Draft%20of%20'New%20Tiddler' type=text/vnd.tiddlywiki
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /
    writes:
      - PUT /recipes/default/tiddlers/%24%3A%2FStoryList type=text/vnd.tiddlywiki -> 2xx
  - click: button "new tiddler"
    gate: new-tiddler
    writes:
      - PUT /recipes/default/tiddlers/%24%3A%2FStoryList type=text/vnd.tiddlywiki -> 2xx
  - fill: css "input.tc-titlebar"
    value: ${title}
  - click: placeholder "tag name"
  - type: placeholder "tag name"
    value: ${tag}
  - press: Enter
    on: placeholder "tag name"
  - fill: placeholder "Type the text for this tiddler"
    in: css "iframe.tc-edit-texteditor"
    value: ${text}
  - click: button "Confirm changes to this tiddler"
    gate: story-list
    writes:
      - PUT /recipes/default/tiddlers/%24%3A%2FStoryList type=text/vnd.tiddlywiki -> 2xx
      - PUT /recipes/default/tiddlers/${title} type=text/vnd.tiddlywiki -> 2xx
      - DELETE /bags/default/tiddlers/Draft%20of%20'New%20Tiddler' -> 2xx
fingerprints:
  button "new tiddler": { tag: button, role: button, words: new tiddler }
  css "input.tc-titlebar": { tag: input, role: textbox, type: text }
  placeholder "tag name": { tag: input, role: textbox, words: tag name, type: text }
  placeholder "tag name" (2): { tag: input, role: textbox, words: tag name, type: text }
  placeholder "tag name" (3): { tag: input, role: textbox, words: tag name, type: text }
  placeholder "Type the text for this tiddler" in css "iframe.tc-edit-texteditor": { tag: textarea, role: textbox, words: Type the text for this tiddler, type: textarea }
  button "Confirm changes to this tiddler": { tag: button, role: button, words: Confirm changes to this tiddler }
