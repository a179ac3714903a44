//! Isolation, the shared sign-in, running again, stopping and the rate.

use std::sync::atomic::Ordering;

use refrain_tests::real::Django;
use refrain_tests::{Refrain, Reply, binary, output_of};
use serde_json::json;

use super::{STEPS, Shop, accept, has};

#[test]
fn rows_share_one_sign_in_and_nothing_else() {
    let shop = Shop::with(&["al", "bo", "cy", "di", "ed"]);
    shop.site.route("POST /orders", |request| accept(request).with_cookie("ordered", "yes"));
    let printed = shop.batch("--yes --jobs 3").succeeds().json();
    assert_eq!((&printed["rows"], &printed["counts"]["done"]), (&json!(5), &json!(5)));
    assert_eq!((shop.sign_ins(), shop.orders()), (1, shop.results("Name")));
    assert_eq!(shop.results("receipt"), shop.results("Name"));
    assert!(shop.site.requests().iter().all(|request| request.path == "/thanks"
        || request.path == "/favicon.ico"
        || request.cookie("ordered").is_none()));
    for run in shop.results("run") {
        shop.sh(&format!("replay {run}")).succeeds();
    }
}

#[test]
fn running_again_does_only_what_is_new_even_after_a_prune() {
    let shop = Shop::with(&["al", "bo", "al"]);
    shop.batch("--yes").succeeds();
    let runs = shop.results("run");
    shop.rows(&["cy", "al", "al", "bo", "al"]).ok("runs prune --older-than 0s");
    assert_eq!(shop.batch("--yes").succeeds().json()["earlier"], 3);
    assert_eq!(shop.orders(), ["al", "al", "al", "bo", "cy"]);
    assert_eq!(
        (&shop.results("run")[3], shop.results("receipt")),
        (&runs[1], shop.results("Name"))
    );
    shop.site.forget();
    shop.rows(&["bo"]);
    for _ in 0..2 {
        shop.batch("--yes --round january").succeeds();
    }
    assert_eq!(shop.orders(), ["bo"]);
}

#[test]
fn a_low_limit_on_open_files_is_raised() {
    let shop = Shop::with(&["al", "bo", "cy"]);
    // Three rows pass this limit, as a large batch passes the 256 of macOS.
    let line = r#"ulimit -Sn 20 && exec "$0" batch order.yaml rows.csv --yes --jobs 3"#;
    output_of(shop.refrain.command("sh").args(["-c", line]).arg(binary()));
    assert_eq!(shop.orders(), ["al", "bo", "cy"]);
}

#[test]
fn an_expired_login_is_renewed() {
    let shop = Shop::with(&["al", "bo", "cy", "di"]);
    let epoch = shop.epoch.clone();
    shop.flow(&STEPS.replace("\"${name}\" }", "\"${name}\", timeout: 2s }")).site.route(
        "POST /orders",
        move |request| {
            epoch.fetch_add(u32::from(request.field("name").unwrap() == "bo"), Ordering::SeqCst);
            accept(request)
        },
    );
    shop.batch("--yes").succeeds();
    assert_eq!((shop.sign_ins(), shop.orders()), (2, shop.results("Name")));
}

#[test]
fn a_set_up_that_differs_by_row_is_shared_only_among_equals() {
    let shop = Shop::with(&["al", "bo", "al", "bo"]);
    shop.flow(&STEPS.replace("goto: /in", "goto: /in?user=${name}").replace("  - goto: /\n", ""))
        .batch("--yes")
        .succeeds();
    assert_eq!((shop.sign_ins(), shop.orders().len()), (2, 4));
    shop.sh(&format!("replay {}", shop.results("run")[1])).succeeds();
}

#[test]
fn a_script_marks_its_set_up_too() {
    let shop = Shop::with(&["al", "bo"]);
    let script = "export const manifest = { name: 'look', base: '{base}', params: { name: 'string' } };
        export default async ({ page, params, setUpDone }) => { await page.goto('/note?text=in'); setUpDone(); await page.goto('/note?text=' + params.name); };";
    shop.refrain.share_compiled_code();
    shop.refrain.write("look.js", shop.site.fill_in(script)).ok("batch look.js rows.csv");
    shop.saw(&["in", "al", "bo"]);
}

#[test]
fn it_stops_after_repeated_failures_and_repeats_no_write() {
    let shop = Shop::with(&["al", "bad1", "bo", "skip", "bad2", "bad3", "cy"]);
    shop.flow(&STEPS.replace(
        "  - goto: /\n",
        "  - { if: '${name} == \"skip\"', then: [skip: it exists] }\n  - goto: /\n",
    ));
    shop.site.route("POST /orders", |request| {
        if request.text().contains("bad") { Reply::page("No") } else { accept(request) }
    });
    shop.batch("--yes --max-failures 2").fails(1, "E_WRITE_FAILED").says("2 rows in a row");
    assert_eq!(
        shop.results("status"),
        ["done", "failed", "done", "skipped", "failed", "failed", "not run"]
    );
    shop.batch("--yes --max-failures 2").fails(1, "E_WRITE_FAILED").says("3 of the rows failed");
    assert_eq!(shop.orders(), ["al", "bad1", "bad2", "bad3", "bo", "cy"]);
    has(&shop.results("message").join("\n"), &["it exists", "--not-happened"]);
}

/// A lower bound, which no load on the machine can break.
#[test]
fn rows_keep_to_the_rate() {
    let shop = Shop::with(&["al", "bo", "cy", "di"]);
    let began = std::time::Instant::now();
    shop.batch("--yes --jobs 4 --rate 30/m").succeeds();
    assert!(began.elapsed().as_secs() >= 6);
    shop.batch("--rate 0/s").fails(2, "E_INPUT").says("30/m");
}

#[test]
fn a_saved_profile_runs_one_row_at_a_time() {
    let shop = Shop::with(&["al", "bo"]);
    shop.ok("profile add own");
    shop.batch("--yes --profile own --jobs 2").fails(2, "E_INPUT").says("one at a time");
    shop.batch("--yes --profile own").succeeds();
    assert_eq!(shop.orders(), ["al", "bo"]);
}

#[test]
fn django_users_are_added_from_a_sheet() {
    let (refrain, django) = (Refrain::default(), Django::for_many_writers());
    refrain.secret("admin_password", Django::PASSWORD).secret("new_password", "Quince-77-harp");
    refrain.write("staff.csv", "New staff\r\n\r\nUser Name;Desk\r\n007;1\r\nbob;2\r\ncarol;3\r\n");
    let flow = refrain_tests::recording("django-add-user.yaml");
    refrain.ok(&format!("batch {flow} staff.csv --base {} --jobs 2 --approve save", django.base));
    assert_eq!(django.users(), ["007", "admin", "bob", "carol"]);
    assert_eq!(django.rows("SELECT session_key FROM django_session").len(), 1);
    has(&refrain.read("staff.results.csv"), &["007;1;\"done\""]);
}

#[test]
fn a_mended_flow_repeats_no_row_and_a_dry_run_finishes_none() {
    let shop = Shop::with(&["al"]);
    shop.flow("\n  - { fill: label \"Word\", secret: word, optional: true, timeout: 1ms }\n  - { read: title, as: receipt }").batch("--dry-run").succeeds();
    shop.flow(STEPS).batch("--yes").succeeds();
    let mended = shop
        .refrain
        .read("order.yaml")
        .replace("name: string", "name: string, note: { type: string, default: x }");
    shop.refrain.write("order.yaml", mended).write("rows.csv", "id,name\n2,al");
    shop.batch("--yes").succeeds().says("other cells have changed");
    assert_eq!(shop.orders(), ["al"]);
}

#[test]
fn a_row_that_has_written_is_not_tried_again_with_a_new_sign_in() {
    let shop = Shop::with(&["al", "bo"]);
    let failing = "  - { click: button \"Order\" }\n  - { expect: text \"al\", timeout: 1s }\n  - { read: title, as: receipt }";
    shop.flow(&format!("{}{failing}", STEPS.split("  - { click: button \"Order").next().unwrap()));
    shop.batch("--allow 'POST /orders'").fails(1, "E_EXPECT");
    assert_eq!(shop.orders(), ["al", "bo"]);
}

#[test]
fn a_file_of_the_same_name_is_the_same_row_only_if_it_is_the_same_file() {
    let shop = Shop::with(&[]);
    let flow =
        shop.refrain.read("order.yaml").replace("name: string", "name: string, invoice: file");
    shop.refrain.write("order.yaml", flow + "capabilities: [upload]\n");
    for (folder, invoice, orders) in
        [("january", "one", 1), ("moved", "one", 1), ("february", "two", 2)]
    {
        std::fs::create_dir(shop.refrain.path(folder)).unwrap();
        shop.refrain.write(&format!("{folder}/rows.csv"), "name,invoice\nal,invoice.pdf\n");
        shop.refrain.write(&format!("{folder}/invoice.pdf"), invoice);
        shop.ok(&format!("batch order.yaml {folder}/rows.csv --yes"));
        assert_eq!(shop.orders().len(), orders, "{folder}");
    }
}

#[test]
fn a_sign_in_with_a_secure_cookie_of_localhost_is_shared() {
    let shop = Shop::with(&["al", "bo", "cy"]);
    let signed_in = refrain_tests::Reply::redirect(303, "/");
    shop.site.reply("POST /in", signed_in.with_header("set-cookie", "epoch=0; Path=/; Secure"));
    shop.batch(&format!("--yes --base {}", shop.site.other())).succeeds();
    assert_eq!((shop.orders(), shop.sign_ins()), (shop.results("Name"), 1));
}
