//! Carrying a stopped run on, with no write repeated.

mod again;
mod doubt;
mod input;
mod lost;
mod not_enough;

use std::sync::atomic::{AtomicBool, Ordering};

use refrain_tests::{Case, Outcome, Reply, files_under, id_of};

const SHOP: &str = r#"<button onclick="send('/pay', Math.random())">Pay</button>
    <button onclick="send('/ship', Math.random())">Ship</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;
const SHIP: &str = r#"click: button "Ship", gate: ship, writes: [POST /ship]"#;

/// Approves the gate `pay`, kills the run at its next question, and gives the run's id.
#[track_caller]
fn killed_after_paying(case: &Case, steps: &[&str]) -> String {
    let mut running = case.spawn(steps, &["--approve", "pay", "--wait"]);
    let run = id_of(&running.question()["run"]);
    running.kill();
    case.refrain.wait_for_browser_to_end();
    run
}

#[track_caller]
fn resume(case: &Case, run: &str, options: &[&str]) -> Outcome {
    case.refrain.call(&[&["resume", run, "--json"], options].concat())
}

fn has_checkpoints(case: &Case) -> bool {
    !files_under(&case.refrain.home().join("checkpoints")).is_empty()
}

#[test]
fn killed_at_the_first_gate_it_asks_again() {
    let case = Case::new(SHOP);
    let mut running = case.spawn(&[PAY], &["--wait"]);
    let run = id_of(&running.question()["run"]);
    running.kill();
    assert_eq!(case.refrain.runs()[0]["status"], "interrupted");
    resume(&case, &run, &[]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
    assert_eq!(resume(&case, &run, &["--yes"]).succeeds().run_id(), run);
    case.saw(&["POST /pay"]);
}

#[test]
fn finished_write_is_not_repeated() {
    let case = Case::new(SHOP);
    let run = killed_after_paying(&case, &[PAY, SHIP]);
    assert_eq!(
        resume(&case, &run, &[]).fails(3, "E_APPROVAL_REQUIRED").sent(),
        ["POST /pay answered"]
    );
    assert!(has_checkpoints(&case));
    resume(&case, &run, &["--yes"]).succeeds();
    assert!(!has_checkpoints(&case));
    resume(&case, &run, &["--yes"]).fails(2, "E_INPUT").says("is done");
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn gated_step_with_no_write_is_not_repeated() {
    let case = Case::new(&SHOP.replace("send('/pay', Math.random())", "note('paid')"));
    let run = killed_after_paying(&case, &[r#"click: button "Pay", gate: pay"#, SHIP]);
    case.run_with(&[], &[]).fails(2, "E_NEEDS_RESUME");
    resume(&case, &run, &["--yes"]).succeeds();
    case.saw(&["paid", "POST /ship"]);
}

#[test]
fn failed_step_is_made_again() {
    let case = Case::new(SHOP).with("outputs: [parcel]");
    let steps = [PAY, "goto: /parcel", r#"read: css "b", as: parcel, timeout: 2s"#];
    let failed = case.run_with(&steps, &["--yes"]).exits(1);
    assert_eq!(failed.sent(), ["POST /pay answered"]);
    case.site.page("/parcel", "<b>On its way</b>");
    assert_eq!(resume(&case, &failed.run_id(), &[]).succeeds().output("parcel"), "On its way");
    case.saw(&["POST /pay"]);
}

#[test]
fn login_and_storage_are_restored() {
    let login = r#"<form method=post action=/login onsubmit="localStorage.token = 'kept'; sessionStorage.cart = 'too'">
        <label>Password <input type=password name=password></label><button>Log in</button></form>"#;
    let case = Case::new(login).with("secrets: [password]").with("allow: [POST /login]");
    case.refrain.secret("password", "oak&Leaf 7/q");
    // Some sites keep the password itself in a cookie.
    let logged_in = Reply::redirect(303, "/shop")
        .with_cookie("session", "s1")
        .with_cookie("echo", "oak%26Leaf+7%2Fq");
    case.site.reply("/login", logged_in).route("/shop", |request| {
        match request.cookie("session") {
            Some("s1") => Reply::page(&format!(
                "{SHOP}<script>note(localStorage.token + ' ' + sessionStorage.cart)</script>"
            )),
            _ => Reply::redirect(303, "/"),
        }
    });
    let steps =
        [r#"fill: label "Password", secret: password"#, r#"click: button "Log in""#, PAY, SHIP];
    let run = killed_after_paying(&case, &steps);
    let checkpoints = files_under(&case.refrain.home().join("checkpoints"));
    assert!(
        checkpoints.iter().all(|file| !std::fs::read_to_string(file).unwrap().contains("Leaf"))
    );
    resume(&case, &run, &["--yes"]).succeeds();
    case.saw(&["POST /login", "kept too", "POST /pay", "kept too", "POST /ship"]);
    let shipping =
        case.site.requests().into_iter().rfind(|request| request.path == "/ship").unwrap();
    assert_eq!(
        [shipping.cookie("session"), shipping.cookie("echo")],
        [Some("s1"), Some("oak%26Leaf+7%2Fq")]
    );
}

#[test]
fn message_that_showed_once_comes_from_the_journal() {
    let case = Case::new("<form method=post action=/pay><button>Pay</button></form>")
        .with("outputs: [receipt]");
    let was_shown = AtomicBool::new(false);
    case.site.reply("/pay", Reply::redirect(303, "/order")).route("/order", move |_| {
        let flash = if was_shown.swap(true, Ordering::SeqCst) { "" } else { "<b>Receipt 17</b>" };
        Reply::page(&format!("{flash}{SHOP}"))
    });
    let steps = [PAY, r#"expect: text "Receipt""#, r#"read: css "b", as: receipt"#, SHIP];
    let run = killed_after_paying(&case, &steps);
    assert_eq!(resume(&case, &run, &["--yes"]).succeeds().output("receipt"), "Receipt 17");
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn steps_since_the_last_write_are_made_again() {
    let form = "<form method=post action=/ship><label>Street <input name=street></label><button>Ship</button></form>";
    let case = Case::new(&format!("{SHOP}<a href=/address>Address</a>"));
    case.site.page("/address", form);
    let steps = [PAY, r#"click: link "Address""#, r#"fill: label "Street", value: Elm"#, SHIP];
    resume(&case, &killed_after_paying(&case, &steps), &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
    assert!(case.site.requests().iter().any(|request| request.text() == "street=Elm"));
}

#[test]
fn only_one_of_two_resumes_goes_on() {
    let case = Case::new(SHOP);
    let run = killed_after_paying(&case, &[PAY, SHIP]);
    let both = [(); 2].map(|()| case.refrain.spawn(&["resume", &run, "--yes", "--json"]));
    let mut statuses = both.map(|running| running.wait().status);
    statuses.sort();
    assert_eq!(statuses, [Some(0), Some(2)]);
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn run_that_is_going_cannot_be_resumed() {
    let case = Case::new(SHOP);
    let mut running = case.spawn(&[PAY], &["--wait"]);
    let run = id_of(&running.question()["run"]);
    resume(&case, &run, &["--yes"]).fails(2, "E_INPUT").says("still going");
    assert_eq!(case.refrain.approvals().len(), 1);
    running.interrupt();
    case.saw(&[]);
}

#[test]
fn checkpoints_of_a_killed_run_that_sent_nothing_go_with_the_next_run() {
    let case = Case::new(SHOP);
    killed_after_paying(&case, &[SHIP, PAY]);
    assert!(has_checkpoints(&case));
    case.run(&[SHIP]).fails(3, "E_APPROVAL_REQUIRED");
    assert!(!has_checkpoints(&case));
}

#[test]
fn short_soak() {
    let report = refrain_tests::soak(12, 7, 2);
    assert!(report.is_clean() && report.kills == 12 && report.writes > 0, "{report:#?}");
    assert!(report.kills_by_victim.keys().eq(&refrain_tests::Victim::ALL), "{report:#?}");
}

#[test]
fn secure_cookies_of_localhost_are_restored() {
    let script = "<script>if (!sessionStorage.seen) for (const name of ['sid', '__Host-sid'])
        document.cookie = sessionStorage.seen = name + '=1; Secure; Path=/'</script>";
    let case = Case::new(&format!("{SHOP}{script}"));
    let options = ["--approve", "pay", "--base", case.site.other()];
    let run = case.run_with(&[PAY, "goto: /", SHIP], &options).exits(3).run_id();
    resume(&case, &run, &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
    let shipping =
        case.site.requests().into_iter().rfind(|request| request.path == "/ship").unwrap();
    assert_eq!([shipping.cookie("sid"), shipping.cookie("__Host-sid")], [Some("1"); 2]);
}

#[test]
fn page_that_the_network_process_lost_is_not_taken_for_loaded() {
    let form = "<p role=status>Unpaid</p><form method=post action=/pay><button>Pay</button></form>";
    let case = Case::new(form).with("outputs: [state]");
    case.site.reply("/pay", Reply::redirect(303, "/order"));
    case.site.reply("/order", Reply::fault(refrain_tests::Fault::Silence));
    let running =
        case.spawn(&[&format!("{PAY}, timeout: 3m"), "read: status, as: state"], &["--yes"]);
    refrain_tests::wait_until("the redirect", || {
        case.site.requests().iter().any(|request| request.path == "/order")
    });
    case.site.page("/order", "<p role=status>Paid</p>");
    let processes = case.refrain.processes_with_ids().into_iter();
    let network = processes.filter(|(_, line)| line.contains("network.mojom.NetworkService"));
    case.refrain.kill(network.map(|(pid, _)| pid).collect());
    let run = running.wait().fails(1, "E_NAVIGATION").run_id();
    assert_eq!(resume(&case, &run, &[]).succeeds().output("state"), "Paid");
    case.saw(&["POST /pay"]);
}

#[test]
fn redirect_to_an_empty_response_is_no_failure() {
    let case = Case::new("<form method=post action=/pay><button>Pay</button></form>");
    case.site.reply("/pay", Reply::redirect(303, "/none")).reply("/none", Reply::status(204));
    case.run_with(&[PAY, "goto: /none"], &["--yes"]).succeeds();
    case.saw(&["POST /pay"]);
}
