//! What people can store since 0.2.0: signatures, logins, site rules, keys, tests, jobs and settings.

use std::fs;

use refrain_tests::Reply;
use serde_json::Value;

use super::shop::{PASSWORD, Shop};
use super::{Release, keeps};

const RELEASE: Release = Release::V0_2_0;

/// The released store, and an account page that takes only these values of the login's cookie.
fn shop_that_takes(logins: &'static [&str]) -> Shop {
    let shop = Shop::with_store(RELEASE);
    shop.site.route("GET /account", move |request| match request.cookie("visit") {
        Some(login) if logins.contains(&login) => {
            Reply::bytes("text/html", RELEASE.text("account.html"))
        }
        _ => Reply::redirect(303, "/"),
    });
    shop
}

fn parcel_for(customer: &str) -> String {
    format!("/ship customer={customer}&speed=Standard ")
}

#[test]
fn signed_macro_starts_from_the_saved_login() {
    let shop = shop_that_takes(&["released"]);
    shop.refrain.ok("run restock --yes");
    assert_eq!(shop.orders(), ["/restock tea=Sencha released"]);
    shop.site.saw(&["POST /restock"]);
}

#[test]
fn sign_in_flow_replaces_an_expired_login() {
    let shop = shop_that_takes(&["new"]);
    shop.refrain.ok("run restock --yes");
    assert_eq!(shop.orders(), ["/restock tea=Sencha new"]);
    let sent = shop.site.requests().into_iter().find_map(|request| request.field("password"));
    assert_eq!(sent.unwrap(), PASSWORD);
}

#[test]
fn trusted_signers_update_keeps_the_grant() {
    let (shop, update) = (shop_that_takes(&["released"]), "run restock-1.1.wasm --yes --json");
    shop.refrain.ok(update);
    assert_eq!(shop.orders(), ["/restock tea=Assam released"]);

    let wary = Shop::with_store(RELEASE);
    fs::remove_file(wary.refrain.home().join("signers.toml")).unwrap();
    wary.refrain.sh(update).fails(3, "E_GRANT_REQUIRED");
}

#[test]
fn signature_still_covers_the_macro() {
    let shop = Shop::with_store(RELEASE);
    let mut bytes = fs::read(RELEASE.fixture("restock.wasm")).unwrap();
    let place = bytes.windows(6).position(|word| word == b"Sencha").unwrap();
    bytes[place] = b'B';
    shop.refrain.write("changed.wasm", bytes);
    shop.refrain.sh("run changed.wasm --trust --yes --json").fails(5, "E_SIGNATURE");
    assert!(shop.site.requests().is_empty());
}

#[test]
fn site_rules_send_drop_and_gate() {
    let shop = shop_that_takes(&["released"]);
    let flow = r#"
refrain: 1
name: count
base: http://shop.test
signed_in: true
allow: [POST /restock]
steps:
  - goto: /account
  - click: button "Count"
  - expect: button "Counted"
  - click: button "Restock"
"#;
    shop.refrain.write("count.yaml", flow);
    shop.refrain.sh("run count.yaml --json").fails(3, "E_APPROVAL_REQUIRED").says("/restock");
    shop.site.saw(&["POST /stock", "POST /seen"]);
}

#[test]
fn job_is_not_repeated_for_its_key() {
    let shop = Shop::with_store(RELEASE);
    let line = "run ship.yaml -p customer=fay --yes --json --once";
    let outcome = shop.refrain.sh(&format!("{line} january")).succeeds();
    assert_eq!(outcome.json()["earlier"], true);
    assert!(shop.site.requests().is_empty());
    shop.refrain.ok(&format!("{line} february"));
    assert_eq!(shop.orders(), [parcel_for("fay")]);
}

#[test]
fn corrected_row_is_known_by_its_key() {
    let shop = Shop::with_store(RELEASE);
    shop.refrain.write("keyed.csv", "Parcel,customer\nP1,gustav\nP2,eve\n");
    let outcome = shop.refrain.sh("batch ship.yaml keyed.csv --key Parcel --yes --json").succeeds();
    assert_eq!(outcome.json()["changed"].as_array().unwrap().len(), 1);
    assert_eq!(shop.orders(), [parcel_for("eve")]);
}

#[test]
fn saved_test_passes_until_a_write_differs() {
    let shop = Shop::new(RELEASE);
    shop.refrain.ok("test saved-test");
    let flow = shop.refrain.read("order.yaml");
    shop.refrain.write("order.yaml", flow.replace("value: ${packs}", "value: 7"));
    shop.refrain.sh("test saved-test").exits(1).says("packs");
    assert!(shop.site.requests().is_empty());
}

#[test]
fn scheduled_job_runs_as_its_scheduler_starts_it() {
    let shop = Shop::with_store(RELEASE);
    // The proxy must come from the job's file.
    shop.refrain.unset("HTTP_PROXY").ok("schedule run parcel");
    assert_eq!(shop.orders(), [parcel_for("ida")]);
}

#[test]
fn settings_notify_the_webhook_and_the_command() {
    let shop = Shop::new(RELEASE);
    shop.site.reply("POST /hook", Reply::status(204));
    fs::create_dir_all(shop.refrain.home()).unwrap();
    fs::copy(shop.refrain.path("config.toml"), shop.refrain.home().join("config.toml")).unwrap();
    fs::remove_file(shop.refrain.path("notified.json")).unwrap();
    let run = shop.refrain.sh("run ship.yaml -p customer=eve --yes --json").succeeds().run_id();

    let mut then: Value = serde_json::from_str(&RELEASE.text("notified.json")).unwrap();
    then["run"] = run.into();
    let posted = shop.site.requests().into_iter().find(|request| request.path == "/hook");
    for now in [posted.unwrap().text(), shop.refrain.read("notified.json")] {
        assert!(keeps(&then, &serde_json::from_str(&now).unwrap()), "{now}");
    }
}
