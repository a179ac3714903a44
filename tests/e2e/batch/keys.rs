//! Corrected rows, invalid rows, and a single row again.

use refrain_tests::Reply;
use serde_json::json;

use super::{Shop, accept, has};

#[test]
fn a_corrected_row_is_sent_only_when_it_is_asked_for() {
    let shop = Shop::with(&[]);
    let batch = |rows: &str, options: &str| {
        shop.refrain.write("rows.csv", format!("Order No,Name\n{rows}"));
        shop.batch(&format!("--yes {options}"))
    };
    // A row that was finished without a key takes one, and another key is another order.
    batch("01,al", "").succeeds();
    batch("01,al", "--key order_no").succeeds();
    batch("2,al", "--key order_no").succeeds();
    assert_eq!(shop.orders(), ["al", "al"]);

    let corrected = "1,alice\n2,al\n3,cy";
    let printed = batch(corrected, "--key order_no --row 2").succeeds().json();
    assert_eq!(printed["changed"], json!([2]));
    assert_eq!(shop.results("status"), ["done", "done", "not run"]);
    has(&shop.results("message")[0], &["these were not sent"]);

    // A repeat that is not approved leaves the row finished.
    shop.batch("--key order_no --row 2 --again").fails(3, "E_APPROVAL_REQUIRED");
    batch(corrected, "--key order_no").succeeds();
    assert_eq!(shop.orders(), ["al", "al", "cy"]);
    batch(corrected, "--key order_no --row 2 --again").succeeds();
    assert_eq!(batch(corrected, "--key order_no").succeeds().json()["changed"], json!([]));
    assert_eq!(shop.results("receipt"), ["alice", "al", "cy"]);
    batch(corrected, "").succeeds();
    assert_eq!(shop.orders(), ["al", "al", "alice", "cy"]);

    batch(corrected, "--key id").fails(2, "E_INPUT").says("Order No, Name");
    batch(corrected, "--row 9").fails(2, "E_INPUT").says("row 9 is not among");
    batch(corrected, "--again").fails(2, "E_INPUT").says("--row");
}

#[test]
fn a_row_that_stopped_after_a_write_starts_over_only_with_new_values() {
    let shop = Shop::with(&[]);
    shop.site.route("POST /orders", |request| {
        if request.text().contains("bad") { Reply::page("No") } else { accept(request) }
    });
    shop.refrain.write("rows.csv", "id,name\n1,bad");
    for options in ["", "--row 2 --again"] {
        shop.batch(&format!("--yes --key id {options}")).fails(1, "E_WRITE_FAILED");
    }
    shop.refrain.write("rows.csv", "id,name\n1,good");
    shop.batch("--yes --key id").fails(1, "E_WRITE_FAILED");
    has(&shop.results("message")[0], &["--row 2 --again"]);
    assert_eq!(shop.orders(), ["bad"]);
    shop.batch("--yes --key id --row 2 --again").succeeds();
    shop.batch("--yes --key id").succeeds();
    assert_eq!(shop.orders(), ["bad", "good"]);
}

#[test]
fn invalid_rows_are_passed_over_and_run_once_they_are_fixed() {
    let shop = Shop::with(&[]);
    shop.refrain.write("rows.csv", "id,name\n1,al\n2,#N/A\n3,cy\n3,di\n,ed\n6,\n7,Doe, Jo");
    shop.batch("--yes --key id").fails(2, "E_INPUT").says("--skip-invalid");
    let printed = shop.batch("--yes --key id --skip-invalid").fails(2, "E_PARAM").json();
    assert_eq!(
        (&printed["counts"]["invalid"], &printed["invalid"][0]["row"]),
        (&json!(6), &json!(3))
    );
    assert_eq!(shop.results("status")[..2], ["done", "invalid"]);
    has(
        &shop.results("message").join("\n"),
        &["error value", "row 5 has the same key", "it has no key", "no value for any", "3 cells"],
    );
    assert_eq!(shop.orders(), ["al"]);
    shop.refrain.write("rows.csv", "id,name\n1,al\n2,bo\n3,#REF!");
    shop.batch("--yes --key id --row 3").succeeds();
    assert_eq!(shop.orders(), ["al", "bo"]);
}

#[test]
fn a_new_way_to_read_a_cell_repeats_no_row() {
    let shop = Shop::with(&[]);
    let flow = shop.refrain.read("order.yaml").replace("name: string", "name: number");
    shop.refrain.write("order.yaml", flow).write("rows.csv", b"Stra\xdfe;Name\r\nx;1.250\r\n");
    shop.batch("--yes").fails(2, "E_INPUT").says("--encoding windows-1252");
    shop.batch("--yes --encoding windows-1252").fails(2, "E_INPUT").says("--decimal comma");
    shop.batch("--yes --encoding windows-1252 --decimal comma").succeeds();
    shop.batch("--yes --encoding windows-1252 --decimal point").succeeds().says("have changed");
    assert_eq!((shop.orders(), shop.results("Straße")), (vec!["1250".into()], vec!["x".into()]));
}
