//! `expect` and `read`.

use refrain_tests::Case;
use serde_json::{Value, json};

use super::refuses;

#[track_caller]
pub(super) fn read(page: &str, step: &str) -> Value {
    Case::new(page)
        .with("outputs: [found]")
        .run(&[&format!("{step}, as: found")])
        .succeeds()
        .output("found")
}

#[test]
fn expect_waits_and_matches_a_part() {
    let page = "<script>setTimeout(show, 800, 'Order 12 was placed today.')</script>";
    Case::new(page).run(&[r#"expect: text "was placed""#]).succeeds();
}

#[test]
fn expect_does_not_see_hidden_text() {
    refuses("<p hidden>Order placed</p>", r#"expect: text "Order placed""#, "E_EXPECT");
}

#[test]
fn failure_quotes_the_pages_alert() {
    refuses(
        "<p role=alert>The card has expired.</p>",
        r#"expect: text "Order placed""#,
        "E_EXPECT",
    )
    .says("has expired");
}

#[test]
fn text() {
    assert_eq!(read("<h1>Order\n  <b>12</b> &lt;new&gt;</h1>", "read: heading"), "Order 12 <new>");
}

#[test]
fn value() {
    assert_eq!(
        read("<label>Code <input value=007></label>", r#"read: label "Code", what: value"#),
        "007"
    );
}

#[test]
fn table_is_a_list_of_records() {
    let page =
        "<table><thead><tr><th>Item<th>Left<tbody><tr><td>Kettle<td>04<tr><td>Mug<td></table>";
    let records = json!([{ "Item": "Kettle", "Left": "04" }, { "Item": "Mug", "Left": "" }]);
    assert_eq!(read(page, "read: table, what: table"), records);
}

#[test]
fn what_was_read_feeds_a_later_step() {
    let case = Case::new(
        "<h1>B-2</h1><button onclick=note('A-1')>A-1</button><button onclick=note('B-2')>B-2</button>",
    );
    case.run(&["read: heading, as: seat", r#"click: button "${seat}""#]).succeeds();
    case.saw(&["B-2"]);
}
