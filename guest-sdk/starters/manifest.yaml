name: new-macro
base: https://example.com
params:
  limit: { type: number, default: 3, help: How many links to list }
outputs: [title, links]
