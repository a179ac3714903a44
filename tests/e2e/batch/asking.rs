//! One row's approval, and one answer for a table.

use refrain_tests::{Reply, id_of, wait_until};
use serde_json::json;

use super::{STEPS, Shop, has};

const WAITING: [&str; 7] =
    ["batch", "order.yaml", "rows.csv", "--json", "-o", "out.jsonl", "--wait"];

#[test]
fn with_no_one_to_ask_it_stops_at_the_first_row() {
    let shop = Shop::with(&["al", "bo"]);
    shop.batch("").fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(shop.results("status"), ["failed", "not run"]);
    let question = shop.batch("--dry-run --ask once").succeeds().json()["question"].clone();
    assert_eq!(question["batch"]["rows"], json!([[2, [["name", "al"]]], [3, [["name", "bo"]]]]));
    assert_eq!(shop.orders().len(), 0);
}

#[test]
fn one_rows_approval_lets_out_no_other_rows_write() {
    let shop = Shop::with(&["al", "bo", "cy"]);
    // The last row's page sends an order by itself, while the others wait at their gates.
    let page = "<form method=post action=/orders><label>Name<input name=name oninput=\"value == 'cy' && form.submit()\"></label><button>Order</button></form>";
    shop.site.reply("/", Reply::page(page));
    let mut running = shop.refrain.spawn(&[&WAITING[..], &["--jobs", "3"]].concat());
    for _ in 0..3 {
        let question = running.question();
        assert_eq!(question["batch"]["rows"].as_array().unwrap().len(), 1);
        let answer = if question["batch"]["row"] == 3 { "approve" } else { "deny" };
        shop.ok(&format!("{answer} {}", id_of(&question["id"])));
    }
    running.wait().fails(3, "E_DENIED");
    assert_eq!(
        (shop.orders(), shop.results("status").join(" ")),
        (vec!["bo".into()], "failed done failed".into())
    );
}

#[test]
fn one_answer_covers_just_the_rows_and_the_gate_that_it_shows() {
    let shop = Shop::with(&["al"]);
    shop.batch("--yes").succeeds();
    let more = "  - if: '${name} == \"cy\"'\n    then: [goto: /, { click: button \"Order\", gate: again, writes: [POST /orders] }]\n";
    shop.rows(&["al", "bo", "cy", "di"]).flow(&format!("{STEPS}{more}"));
    let mut running =
        shop.refrain.spawn(&[&WAITING[..], &["--ask", "once", "--jobs", "2"]].concat());
    running.question();
    has(&shop.ok("approvals"), &["these 3 rows", "3: name = \"bo\"", "5: name = \"di\""]);
    // The file is read once, so a row that is added now is in no table.
    shop.rows(&["al", "bo", "cy", "di", "ed"])
        .ok(&format!("approve {}", shop.refrain.only_question()));
    let second = running.question();
    assert_eq!(second["gate"], "again");
    wait_until("the table's rows", || shop.orders().len() == 4);
    shop.ok(&format!("deny {}", id_of(&second["id"])));
    running.wait().fails(3, "E_DENIED");
    assert_eq!(shop.orders(), ["al", "bo", "cy", "di"]);
}

#[test]
fn a_terminal_shows_the_table_and_a_no_stops_them_all() {
    let shop = Shop::with(&["al", "bo", "cy"]);
    let arguments = ["batch", "order.yaml", "rows.csv", "--ask", "once", "--jobs", "2"];
    for (answer, status, orders) in [("n", 3, 0), ("y", 0, 3)] {
        let terminal = shop.refrain.in_terminal(&arguments);
        has(&terminal.wait_for("Approve all these rows?"), &["4: name = \"cy\""]);
        terminal.type_line(answer);
        terminal.wait().exits(status);
        assert_eq!(shop.orders().len(), orders);
    }
}

#[test]
fn a_page_that_changes_after_the_tables_yes_is_asked_about_again() {
    let shop = Shop::with(&["al", "bo"]);
    let page = "<form method=post action=/orders><label>Name<input name=name></label><b>10</b><button>Order</button></form>
        <script>setInterval(async () => { one('b').textContent = await (await fetch('/price')).text(); note(one('b').textContent) }, 900)</script>";
    shop.site.page("/", page).reply("/price", Reply::bytes("text/plain", "10"));
    let mut running = shop.refrain.spawn(&[&WAITING[..], &["--ask", "once"]].concat());
    let first = running.question();
    shop.site.reply("/price", Reply::bytes("text/plain", "9999")).wait_for("9999");
    shop.ok(&format!("approve {}", id_of(&first["id"])));
    assert_eq!((running.question()["is_repeat"].as_bool(), shop.orders().len()), (Some(true), 0));
}
