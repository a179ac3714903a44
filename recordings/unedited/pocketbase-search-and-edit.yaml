refrain: 1
name: flow
base: http://127.0.0.1:36321
params:
  email: { type: string, example: admin@example.test }
  product: { type: string, example: Product 07 }
  price: { type: string, example: 45 }
secrets: [password]
allow:
  - POST /api/collections/_superusers/auth-with-password
browser:
  languages: [en-US, en]
  timezone: UTC
  viewport: 1280x813
  agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/156.0.0.0 Safari/537.36
steps:
  - goto: /_/
  - fill: label "Email *"
    value: ${email}
  - fill: label "Password *"
    secret: password
  - click: button "Login"
  - click: button "products"
  - fill: css "div[data-placeholder=\"Search term or filter...\"]"
    value: ${product}
  - press: Enter
    on: css "div[data-placeholder=\"Search term or filter...\"]"
  - click: text "${product}"
    in: row "${product}"
  - fill: label "price"
    value: ${price}
  - click: button "Save changes"
    gate: save-changes
    writes:
      - PATCH /api/collections/products/records/* -> 2xx
  - expect: text "Successfully updated products \"{*}\"."
fingerprints:
  label "Email *": { tag: input, role: textbox, words: Email *, id: login_identity, name: identity, type: email, place: Superuser login }
  label "Password *": { tag: input, role: textbox, words: Password *, id: login_pass, name: password, type: password, place: Superuser login }
  button "Login": { tag: button, role: button, words: Login }
  button "products": { tag: button, role: button, words: products }
  css "div[data-placeholder=\"Search term or filter...\"]": { tag: div, role: textbox }
  css "div[data-placeholder=\"Search term or filter...\"]" (2): { tag: div, role: textbox }
  label "price": { tag: input, role: spinbutton, words: price, name: price, type: number, place: Edit products record }
  button "Save changes": { tag: button, role: button, words: Save changes }
