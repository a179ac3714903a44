//! Reading markup, addresses and responses, and the checks on them.

use refrain_tests::{Case, Reply};
use serde_json::json;

#[test]
fn markup_attributes_and_the_address() {
    let case = Case::new("");
    let page = r#"<title>An order</title><h1>Order</h1><div id=note>Ships <b>today</b></div><div>See <a href="/help?a=1&b=2" data-id=7>help</a>
        <p hidden>Hidden</p></div><ul><li>Tea<li>Cake</ul><table><tr><th>Item<th>Price<tr><td>Tea<td>3</table>"#;
    case.site.page("/orders/*", page);
    let flow = r##"steps:
  - goto: /orders/a%20b?state=paid#top
  - expect: url "/orders/*?state=paid#top"
  - { expect: text "Ships", in: css "#note" }
  - expect: not text "Hidden"
  - { read: url, what: parts, as: here }
  - { read: title, as: title }
  - { read: css "#note", what: html, as: html }
  - { read: link, attribute: data-id, as: id }
  - { read: link, attribute: target, as: none }
  - { read: listitem, what: count, as: count }
  - { read: page, as: markdown }
  - set: seen
    value: ["${here.segments.1}", "${here.query.state}", "${title}", "${html}", "${id}", "${none}", "${count}"]
outputs: [seen, markdown]"##;
    let outcome = case.run_yaml(flow, &[]).succeeds();
    assert_eq!(
        outcome.output("seen"),
        json!(["a b", "paid", "An order", "Ships <b>today</b>", "7", null, 2])
    );
    let markdown = "# Order\n\nShips **today**\n\nSee [help]({base}/help?a=1\\&b=2)\n\n*   Tea\n*   Cake\n\n| Item | Price |\n| ---- | ----- |\n| Tea  | 3     |";
    assert_eq!(outcome.output("markdown"), case.site.fill_in(markdown));
}

#[test]
fn checks_that_do_not_hold_say_what_is_there() {
    let case = Case::new("<p>Saving</p>");
    case.run(&[r#"expect: url "/done", timeout: 200ms"#])
        .fails(1, "E_EXPECT")
        .says("does not fit /done");
    case.run(&[r#"expect: not text "Saving", timeout: 200ms"#])
        .fails(1, "E_EXPECT")
        .says("is still there");
    case.run(&["read: paragraph, as: state", r#"expect: ${state} == "Saved""#])
        .fails(1, "E_EXPECT")
        .says("does not hold");
    case.run(&["read: paragraph, as: state", "goto: /${state.id}"])
        .fails(1, "E_MACRO")
        .says("`state.id` has no value");
}

#[test]
fn checks_wait() {
    let page = "<p>Saving</p><script>setTimeout(() => one('p').remove(), 600); setTimeout(() => history.pushState(0, '', '/done'), 1200)</script>";
    Case::new(page).run(&[r#"expect: not text "Saving""#, r#"expect: url "/done""#]).succeeds();
}

#[test]
fn each_json_response_is_read_once_also_from_a_har() {
    let case = Case::new(
        "<button onclick=\"fetch('/api/items?2')\">More</button><script>fetch('/api/items?1')</script>",
    );
    case.site.route("/api/items", |request| {
        Reply::bytes("application/json", format!(r#"{{"items":[{{"page":{}}}]}}"#, request.query))
    });
    let read = "{ read: response, from: GET /api/items, as: data, timeout: 1s }, { append: all, all: '${data.items}' }";
    let flow = format!("steps: [goto: /, {read}, click: button, {read}]\noutputs: [all]");
    for option in ["--save-har", "--from-har"] {
        assert_eq!(
            case.run_yaml(&flow, &[option, "run.har"]).succeeds().output("all"),
            json!([{ "page": 1 }, { "page": 2 }])
        );
    }
    case.run_yaml(&format!("steps: [goto: /, {read}, {read}]"), &[])
        .fails(1, "E_EXPECT")
        .says("no new response");
    case.site.reply("/api/items", Reply::bytes("application/json", "{}").with_status(500));
    case.run_yaml(&flow, &[]).fails(1, "E_EXPECT").says("status 500");
}

#[test]
fn a_secret_in_an_address_cannot_be_spelled_out() {
    let case =
        Case::new("<form action=/in><input type=password name=pw aria-label=Password></form>")
            .with("secrets: [pw]");
    case.site.page("/in", "");
    case.refrain.secret("pw", "quartz-Heron-58");
    let steps = [
        r#"fill: label "Password", secret: pw"#,
        "press: Enter",
        r#"expect: url "/in""#,
        r#"expect: not url "/in?pw=q*""#,
    ];
    case.run(&steps).succeeds();
}
