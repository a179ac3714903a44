# yaml-language-server: $schema=flow.schema.json
refrain: 1
name: new-macro
base: https://example.com
params:
  limit: { type: number, default: 3, help: How many links to list }
steps:
  - goto: /
  - read: title
    as: title
  - each: link
    as: link
    index: number
    steps:
      - if: ${number} <= ${limit}
        then:
          - append: links
            value: ${link}
outputs: [title, links]
