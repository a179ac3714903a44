refrain: 1
name: todomvc
description: Add three todos, then complete one, rename one and delete one.
base: http://127.0.0.1:8080
params:
  framework: { type: string, help: 'A folder of examples, such as react, vue or angularjs' }
steps:
  - goto: /examples/${framework}/
  - fill: placeholder "What needs to be done?"
    value: Buy milk
  - press: Enter
  - fill: placeholder "What needs to be done?"
    value: Buy milk powder
  - press: Enter
  - fill: placeholder "What needs to be done?"
    value: Walk the dog
  - press: Enter

  - check: checkbox
    in: listitem "Buy milk powder"
  - dblclick: text "Walk the dog"
  - fill: textbox
    in: listitem
    value: Walk the cat
  - press: Enter
  - hover: listitem "Buy milk"     # its button shows only under the pointer
  - click: button
    in: listitem "Buy milk"

  - go: reload
  - read: css "#todo-list"
    as: all
  - click: link "Completed"
  - read: css "#todo-list"
    as: completed
  - read: css "#todo-count"
    as: count
outputs: [all, completed, count]
fingerprints:
  placeholder "What needs to be done?": { tag: input, role: textbox, words: What needs to be done?, id: new-todo, type: text }
  placeholder "What needs to be done?" (2): { tag: input, role: textbox, words: What needs to be done?, id: new-todo, type: text }
  placeholder "What needs to be done?" (3): { tag: input, role: textbox, words: What needs to be done?, id: new-todo, type: text }
  checkbox in listitem "Buy milk powder": { tag: input, role: checkbox, words: ✔, type: checkbox }
  text "Walk the dog": { tag: label, role: generic, words: Walk the dog }
  textbox in listitem: { tag: input, role: textbox, type: text }
  listitem "Buy milk": { tag: li, role: listitem, words: Buy milk }
  button in listitem "Buy milk": { tag: button, role: button, words: ✖ }
  link "Completed": { tag: a, role: link, words: Completed, href: /examples/react/#/completed }
