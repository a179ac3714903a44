refrain: 1
name: flow
base: http://127.0.0.1:37521
params:
  pool: { type: string, example: pool-07 }
reads:
  - POST /api/variables/filter
  - POST /api/variables/count
  - POST /api/work_pools/count
  - POST /api/work_pools/filter
  - POST /api/work_pools/*/workers/filter
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /variables
  - click: link "Work Pools"
  - click: switch "Pause work pool"
    in: xpath "//text()[normalize-space()=\"${pool}\"]/ancestor::div[contains(@class,\"bg-card\")][1]"
    gate: pause-work-pool
    writes:
      - PATCH /api/work_pools/${pool} -> 2xx
fingerprints:
  link "Work Pools": { tag: a, role: link, words: Work Pools, href: /v2/work-pools }
  switch "Pause work pool" in xpath "//text()[normalize-space()=\"${pool}\"]/ancestor::div[contains(@class,\"bg-card\")][1]": { tag: button, role: switch, words: Pause work pool }
