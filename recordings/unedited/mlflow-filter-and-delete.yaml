refrain: 1
name: flow
base: http://127.0.0.1:45163
params:
  run: { type: string, example: trial-07 }
reads:
  - POST /ajax-api/2.0/mlflow/runs/search
  - POST /ajax-api/2.0/mlflow/experiments/search-datasets
  - POST /ajax-api/2.0/mlflow/logged-models/search
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /#/experiments/1/runs
  - click: placeholder "metrics.rmse < 1 and params.model = \"tree\""
  - type: placeholder "metrics.rmse < 1 and params.model = \"tree\""
    value: attributes.run_name = '${run}'
  - press: Enter
    on: placeholder "metrics.rmse < 1 and params.model = \"tree\""
  - check: checkbox "Press Space to toggle row selection (unchecked)"
    in: row "${run}"
  - click: button "Delete"
  - click: button "Delete selected"
    gate: delete-selected
    writes:
      - POST /ajax-api/2.0/mlflow/runs/delete -> 2xx
fingerprints:
  placeholder "metrics.rmse < 1 and params.model = \"tree\"": { tag: input, role: combobox, words: metrics.rmse < 1 and params.model = "tree", type: search, testid: search-box }
  placeholder "metrics.rmse < 1 and params.model = \"tree\"" (2): { tag: input, role: combobox, words: metrics.rmse < 1 and params.model = "tree", type: search, testid: search-box }
  placeholder "metrics.rmse < 1 and params.model = \"tree\"" (3): { tag: input, role: combobox, words: metrics.rmse < 1 and params.model = "tree", type: search, testid: search-box }
  checkbox "Press Space to toggle row selection (unchecked)" in row "${run}": { tag: input, role: checkbox, words: Press Space to toggle row selection (unchecked), type: checkbox }
  button "Delete": { tag: button, role: button, words: Delete, testid: runs-delete-button }
  button "Delete selected": { tag: button, role: button, words: Delete selected }
