//! What people could store with every release: flows, macros, runs, grants, secrets and profiles.

use refrain_tests::{Outcome, id_of};
use serde_json::{Value, json};

use super::shop::{PASSWORD, Shop, whole_order};
use super::{Release, keeps};

for_each_release!(
    macro_runs,
    flow_compiles_and_runs,
    store_lists_and_replays_as_it_did,
    stopped_run_is_reported_and_resumes_with_its_login,
    write_in_doubt_stays_so_until_it_is_settled,
    library_grant_secret_and_profile_serve_a_new_run,
    finished_rows_of_a_batch_stay_finished,
);

/// Checks all that a whole order for eve gives and sends.
fn assert_order(shop: &Shop, outcome: &Outcome, release: Release) {
    let mut outputs = json!({ "teas": ["Sencha", "Assam"], "shop": "Tea shop" });
    if let Release::V0_2_0 = release {
        (outputs["year"], outputs["due"]) = (json!("1987"), json!("28.02.2031"));
        let search = shop.site.requests().into_iter().find(|request| request.path == "/search");
        let search = search.expect("the POST under `reads` was not sent");
        assert_eq!((&*search.text(), search.header("user-agent")), ("de-AT", Some("Mozilla/5.0")));
    }
    assert_eq!(outcome.json()["outputs"], outputs);
    assert_eq!(shop.orders(), whole_order("eve", "new"));
}

fn macro_runs(release: Release) {
    let shop = Shop::new(release);
    shop.refrain.secret("password", PASSWORD);
    let line = "run order.wasm -p customer=eve --approve pay --approve ship --json";
    shop.refrain.sh(line).fails(3, "E_GRANT_REQUIRED");
    let outcome = shop.refrain.sh(&format!("{line} --trust")).succeeds();
    assert_order(&shop, &outcome, release);
}

fn flow_compiles_and_runs(release: Release) {
    let shop = Shop::new(release);
    shop.refrain.secret("password", PASSWORD).ok("compile order.yaml -o new.wasm");
    let outcome = shop.refrain.sh("run new.wasm -p customer=eve --yes --json").succeeds();
    assert_order(&shop, &outcome, release);
}

fn store_lists_and_replays_as_it_did(release: Release) {
    let shop = Shop::with_store(release);
    let printed = shop.refrain.read("printed.json");
    for then in serde_json::from_str::<Vec<Value>>(&printed).unwrap() {
        let now = shop.refrain.sh(&format!("{} --json", id_of(&then["command"])));
        assert_eq!(json!(now.status), then["status"], "{}", then["command"]);
        assert!(keeps(&then["json"], &now.json()), "this was printed:\n{then}");
    }
    assert!(shop.site.requests().is_empty());
}

fn stopped_run_is_reported_and_resumes_with_its_login(release: Release) {
    let shop = Shop::with_store(release);
    let run = shop.run_for("bob");
    shop.refrain.ok(&format!("report {run} -o report.html"));
    let report = shop.refrain.read("report.html");
    for part in ["customer=bob", "--approve pay", "data:image/jpeg"] {
        assert!(report.contains(part), "the report lacks {part}");
    }
    shop.refrain.sh("run order -p customer=bob --yes --json").fails(2, "E_NEEDS_RESUME");
    let outcome = shop.refrain.sh(&format!("resume {run} --yes --json")).succeeds();
    assert_eq!(outcome.output("teas"), json!(["Sencha", "Assam"]));
    assert_eq!(shop.orders(), whole_order("bob", "released")[1..]);
}

fn write_in_doubt_stays_so_until_it_is_settled(release: Release) {
    let shop = Shop::with_store(release);
    let resume = format!("resume {} --yes --json", shop.run_for("cy"));
    shop.refrain.sh(&resume).fails(4, "E_IN_DOUBT");
    shop.refrain.sh(&format!("{resume} --happened")).succeeds();
    assert_eq!(shop.orders(), whole_order("cy", "released")[1..]);
}

fn library_grant_secret_and_profile_serve_a_new_run(release: Release) {
    let shop = Shop::with_store(release);
    shop.refrain.ok("run order -p customer=eve --profile member --yes");
    assert_eq!(shop.orders(), whole_order("eve", "new gold"));
    let sent = shop.site.requests().into_iter().find_map(|request| request.field("password"));
    assert_eq!(sent.unwrap(), PASSWORD);
}

fn finished_rows_of_a_batch_stay_finished(release: Release) {
    let shop = Shop::with_store(release);
    shop.refrain.write("rows.csv", "customer\ndan\neve\ndee\n");
    shop.refrain.ok("batch order.yaml rows.csv --yes -o results.csv");
    assert_eq!(shop.orders(), whole_order("eve", "new"));
    let results = shop.refrain.read("results.csv");
    assert_eq!(results.matches(r#","done","#).count(), 3, "{results}");
    assert!(results.contains(&shop.run_for("dan")), "{results}");
}
