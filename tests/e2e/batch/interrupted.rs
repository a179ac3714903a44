//! Kills, crashes and writes in doubt.

use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use refrain_tests::{Fault, Reply, id_of, wait_until};

use super::{STEPS, Shop, accept};

const BATCH: [&str; 7] = ["batch", "order.yaml", "rows.csv", "--json", "-o", "out.jsonl", "--yes"];

#[test]
fn killed_at_random_moments_each_write_is_made_once_or_is_in_doubt() {
    let names: Vec<_> = (0..24).map(|number| format!("row{number:02}")).collect();
    let shop = Shop::with(&names.iter().map(String::as_str).collect::<Vec<_>>());
    shop.site.route("POST /orders", |request| accept(request).after_millis(30));
    let (mut random, mut kills) = (StdRng::seed_from_u64(8), 0);
    loop {
        let mut running = shop.refrain.spawn(&[&BATCH[..], &["--jobs", "3"]].concat());
        // Counted in requests, so that a busy machine does not bunch the kills at the start.
        let moment = shop.site.requests().len() + random.random_range(1..20);
        wait_until("the moment", || shop.site.requests().len() >= moment || running.has_ended());
        std::thread::sleep(Duration::from_millis(random.random_range(0..60)));
        if running.has_ended() {
            break;
        }
        running.kill();
        kills += 1;
    }
    shop.site.wait_until_idle();
    let (orders, statuses) = (shop.orders(), shop.results("status"));
    println!(
        "{kills} kills, {} rows in doubt",
        statuses.iter().filter(|status| *status == "in doubt").count()
    );
    assert!(kills >= 5 && statuses.len() == names.len());
    for ((name, status), message) in names.iter().zip(statuses).zip(shop.results("message")) {
        let count = orders.iter().filter(|order| *order == name).count();
        assert!(
            matches!((&*status, count), ("done", 1) | ("in doubt", 0 | 1)),
            "{name} is {status} after {count} orders: {message}"
        );
    }
}

#[test]
fn a_row_in_doubt_is_listed_each_time_until_a_person_settles_it() {
    let shop = Shop::with(&["al", "bo", "cy"]);
    shop.flow(&STEPS.replace("  - { read", "  - goto: /thanks?name=later\n  - { read"));
    shop.site.route("POST /orders", |request| {
        if request.text().contains("bo") { Reply::fault(Fault::HangUp) } else { accept(request) }
    });
    for _ in 0..2 {
        let listed = &shop.batch("--yes").fails(4, "E_IN_DOUBT").json()["in_doubt"];
        assert_eq!(
            (listed[0]["row"].as_u64(), id_of(&listed[0]["run"])),
            (Some(3), shop.results("run")[1].clone())
        );
        assert_eq!(shop.results("status"), ["done", "in doubt", "done"]);
    }
    shop.ok(&format!("resume {} --happened", shop.results("run")[1]));
    shop.batch("").succeeds();
    assert_eq!(
        (shop.orders(), shop.results("receipt")),
        (shop.results("Name"), vec!["later".to_owned(); 3])
    );
}

#[test]
fn a_row_whose_answer_was_lost_ends_with_its_output_marked() {
    let shop = Shop::with(&["al", "bo"]);
    shop.site.route("POST /orders", |request| {
        if request.text().contains("bo") { Reply::fault(Fault::HangUp) } else { accept(request) }
    });
    shop.batch("--yes").fails(4, "E_IN_DOUBT");
    shop.ok(&format!("resume {} --happened", shop.results("run")[1]));
    let lost = &shop.batch("").succeeds().json()["lost_outputs"];
    assert_eq!(
        (lost[0]["row"].as_u64(), lost[0]["outputs"][0].as_str()),
        (Some(3), Some("receipt"))
    );
    assert_eq!([shop.results("status"), shop.results("receipt")], [["done"; 2], ["al", ""]]);
    assert!(shop.results("message")[1].contains("lost when the run stopped: receipt"));
    assert_eq!(shop.orders(), ["al", "bo"]);
}

#[test]
fn a_crashed_browser_is_replaced_and_a_second_batch_is_refused() {
    let shop = Shop::with(&["al", "bo", "cy"]);
    let mut running = shop.refrain.spawn(&[&BATCH[..6], &["--wait"]].concat());
    running.approve();
    running.question();
    shop.batch("--yes").fails(2, "E_INPUT").says("another batch");
    shop.refrain.kill(shop.refrain.pids("--remote-debugging-pipe"));
    for _ in 0..2 {
        running.approve();
    }
    running.wait().succeeds();
    assert_eq!(shop.orders(), ["al", "bo", "cy"]);
}

#[test]
fn an_interrupt_leaves_whole_results() {
    let shop = Shop::with(&["al", "bo", "cy"]);
    let mut running = shop.refrain.spawn(&[&BATCH[..6], &["--wait"]].concat());
    running.approve();
    running.question();
    running.interrupt().fails(1, "E_INTERRUPTED");
    assert_eq!(shop.results("status"), ["done", "not run", "not run"]);
    shop.refrain.wait_for_browser_to_end();
}

#[test]
fn no_other_way_of_giving_a_row_in_doubt_sends_it_again() {
    let shop = Shop::with(&["al"]);
    shop.flow(&STEPS.replace("  - { read", "  - goto: /thanks?name=you\n  - { read"));
    shop.site.reply("POST /orders", Reply::fault(Fault::HangUp));
    let run = shop.sh("run order.yaml -p name=al --yes --json").exits(4).run_id();
    shop.batch("--yes --round other").fails(2, "E_NEEDS_RESUME");
    shop.batch("--yes").exits(4);
    shop.ok(&format!("resume {run} --happened"));
    shop.batch("--yes").succeeds();
    shop.rows(&["bo"]).batch("--yes --round january").exits(4);
    shop.sh("run order.yaml -p name=bo --yes --json").fails(2, "E_NEEDS_RESUME");
    assert_eq!(
        shop.batch("--yes").fails(2, "E_NEEDS_RESUME").json()["strays"].as_array().unwrap().len(),
        1
    );
    shop.ok("runs prune --older-than 0s --force");
    shop.batch("--yes --round january").fails(4, "E_IN_DOUBT");
    assert!(shop.results("message")[0].contains("pruned"));
    assert_eq!(shop.orders(), ["al", "bo"]);
}

#[test]
fn a_doubt_outlasts_again_and_a_mended_flow() {
    let shop = Shop::with(&["al"]);
    shop.site.reply("POST /orders", Reply::fault(Fault::HangUp));
    shop.batch("--yes --round january").exits(4);
    shop.site.route("POST /orders", accept);
    shop.ok("run order.yaml -p name=al --yes --again");
    shop.batch("--yes --round january").fails(4, "E_IN_DOUBT");
    let mended = shop
        .refrain
        .read("order.yaml")
        .replace("name: string", "name: string, note: { type: string, default: none }");
    shop.refrain.write("order.yaml", mended);
    shop.batch("--yes --round january").fails(4, "E_IN_DOUBT");
    shop.batch("--yes --round february").fails(2, "E_NEEDS_RESUME");
    assert_eq!(shop.orders(), ["al", "al"]);
}

#[test]
fn a_resumed_row_is_not_covered_by_the_answer_for_its_first_visit() {
    let shop = Shop::with(&["al", "bo"]);
    shop.flow(
        r#"
  - { goto: /in }
  - { fill: label "Word", secret: word }
  - click: button "Sign in"
  - repeat: 2
    steps:
      - goto: /
      - { fill: label "Name", value: "${name}" }
      - { click: button "Order", gate: order, writes: [POST /orders -> 3xx] }
  - { read: css "output", as: receipt }
"#,
    );
    let mut running = shop.refrain.spawn(&[&BATCH[..6], &["--wait", "--ask", "once"]].concat());
    running.approve();
    running.question();
    shop.refrain.kill(shop.refrain.pids("--remote-debugging-pipe"));
    running.question();
    assert_eq!(shop.orders(), ["al"]);
    running.interrupt().exits(1);
}
