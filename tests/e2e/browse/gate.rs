//! `--writes` and `--allow-site`.

use refrain_tests::{Browser, Case, Fault, Reply, on_both_browsers, wait_until};

use super::{PAY_FORM, has, lacks};

on_both_browsers!(
    deny_lets_no_write_out,
    ask_holds_each_write_until_it_is_answered,
    only_the_allowed_sites_are_reached,
);

fn deny_lets_no_write_out(browser: Browser) {
    let page = r#"<script>send('/onload'); navigator.sendBeacon('/beacon');
        new Worker(URL.createObjectURL(new Blob([`fetch('{base}/worker', { method: 'POST' })`])))</script>
        <iframe src="{other}/frame"></iframe>"#;
    let case = Case::on(browser, &format!("{page}{PAY_FORM}"));
    case.site.page("/frame", "<button onclick=\"send('/framed')\">Framed</button>");
    has(&case.ok("open {base}/ --writes deny"), &["Refused write: POST", "/onload"]);
    for line in [
        "click text=Pay",
        "click text=Like",
        "click text=Framed",
        "fetch /call --body x",
        "fetch /read -H 'X-HTTP-Method-Override: GET' -H 'X-HTTP-Method: DELETE'",
        "eval 'send(\"/eval\").catch(() => 0)'",
    ] {
        case.sh(&format!("{line} --json")).fails(3, "E_DENIED").says("was not sent");
    }
    case.ok("route '**/read' --header 'X-HTTP-Method-Override: DELETE'");
    case.sh("fetch /read --json").fails(3, "E_DENIED");
    case.refrain.share_compiled_code();
    let caught = "async page => { try { await page.getByText('Like').click() } catch {} await page.goto('/note?text=carried-on') }";
    case.refrain.call(&["run-code", caught, "--json"]).fails(3, "E_DENIED");
    has(&case.ok("markdown"), &["Not liked"]);
    case.closes_having_seen(&[]);
    assert!(case.site.requests().iter().all(|request| request.path != "/read"));
}

fn ask_holds_each_write_until_it_is_answered(browser: Browser) {
    let case = Case::on(browser, PAY_FORM).open("--writes ask");
    case.site.page("POST /pay", "Paid");
    let held = case.sh("click text=Like --json").fails(3, "E_APPROVAL_REQUIRED").json();
    assert_eq!(held["question"]["url"], case.site.url("/like"));
    // The page can still be used.
    case.ok("fill label=Amount 7");
    case.ok(&format!("deny {}", case.refrain.only_question()));
    case.ok("hover text=Pay");
    case.sh("wait --json").fails(3, "E_DENIED");
    case.ok("expect --text 'Not liked'");

    case.sh("click text=Pay").exits(3).says("### Modal state\n- [Held write POST");
    case.sh("snapshot --json").fails(3, "E_APPROVAL_REQUIRED");
    case.sh("wait --timeout 100 --json").fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(
        (case.site.seen().len(), &case.refrain.approvals()[0]["body"]),
        (0, &"amount=7".into())
    );
    case.ok(&format!("approve {}", case.refrain.only_question()));
    has(&case.ok("snapshot"), &["Paid", "Sent POST"]);
    case.sh("reload --json").fails(3, "E_APPROVAL_REQUIRED");
    // Leaving the page withdraws its question.
    case.ok("goto {base}/");
    wait_until("the question to go", || case.refrain.approvals().is_empty());
    case.closes_having_seen(&["POST /pay"]);
}

fn only_the_allowed_sites_are_reached(browser: Browser) {
    let page = r#"<img src="{other}/image"><a href="{other}/away">Away</a><a href="{other}/popup" target=_blank>Popup</a>
        <script>new WebSocket('{other}/socket'.replace('http', 'ws'))</script>"#;
    let case = Case::on(browser, page);
    case.site.reply("/bounce", Reply::redirect(302, &format!("{}/landed", case.site.other())));
    has(&case.ok("open {base}/ --allow-site {base}"), &["Blocked http://localhost"]);
    for line in ["click text=Away", "goto {other}/", "goto /bounce"] {
        case.sh(&format!("{line} --json")).fails(5, "E_SITE_DENIED");
    }
    case.sh("click text=Popup");
    case.sh("fetch {other}/call").exits(1);
    case.sh("goto file:///etc/passwd --json").fails(5, "E_SANDBOX");
    case.closes_having_seen(&[]);
    assert!(!case.site.requests().iter().any(refrain_tests::Request::is_to_other));
}

#[test]
fn by_default_writes_pass_and_are_journalled_without_their_bodies() {
    let case = Case::new(&format!("<script>navigator.sendBeacon('/beacon'); new WebSocket('{{base}}/socket'.replace('http', 'ws'))</script>{PAY_FORM}")).open("");
    case.site.wait_for("WEBSOCKET /socket");
    case.ok("click text=Like\nfill label=Amount 4242-4242 --submit");
    case.closes_having_seen(&["POST /beacon", "WEBSOCKET /socket", "POST /like", "POST /pay"]);
    assert_eq!(case.refrain.runs()[0]["writes"].as_array().unwrap().len(), 3);
    let stored: Vec<u8> = refrain_tests::files_under(&case.refrain.home())
        .iter()
        .flat_map(|file| std::fs::read(file).unwrap())
        .collect();
    lacks(&String::from_utf8_lossy(&stored), &["4242-4242"]);
}

#[test]
fn a_command_can_wait_for_its_answer_or_ask_at_the_terminal() {
    let case = Case::new(PAY_FORM).open("--writes ask");
    case.refrain.env("REFRAIN_HOME", "../home");
    let mut liking = case.refrain.spawn(&["click", "text=Like", "--wait"]);
    liking.approve();
    liking.wait().succeeds().says("Sent POST");
    let terminal = case.refrain.in_terminal(&["click", "text=Pay"]);
    has(&terminal.wait_for("Approve?"), &["amount=5"]);
    terminal.type_line("n");
    terminal.wait().exits(3);
    case.closes_having_seen(&["POST /like"]);
}

#[test]
fn an_approved_write_with_no_answer_is_not_resent_and_stops_the_session() {
    let case = Case::new(PAY_FORM).open("--writes ask");
    case.site.reply("POST /pay", Reply::fault(Fault::HangUp));
    case.sh("click text=Pay").exits(3);
    case.ok(&format!("approve {}", case.refrain.only_question()));
    for line in ["wait", "goto /", "snapshot"] {
        case.sh(&format!("{line} --json")).fails(4, "E_IN_DOUBT");
    }
    case.closes_having_seen(&["POST /pay"]);
    assert_eq!(case.refrain.runs()[0]["status"], "in-doubt");
}

#[test]
fn a_question_expires_and_a_flood_of_writes_is_cut_off() {
    let case = Case::new(
        "<button onclick=\"for (let n = 0; n < 30; n++) send('/many/' + n)\">Many</button>",
    )
    .open("--writes ask");
    case.sh("click button").exits(3);
    let held = |question: &serde_json::Value| 1 + question["others"].as_array().map_or(0, Vec::len);
    wait_until("the questions to open", || {
        case.refrain.approvals().iter().map(held).sum::<usize>() == 20
    });
    std::fs::write(case.refrain.home().join("config.toml"), "approval_expiry = '200ms'").unwrap();
    case.ok("open {base}/ --writes ask");
    case.sh("fetch /one --body x").exits(3);
    case.sh("wait --json").fails(3, "E_APPROVAL_REQUIRED").says("expired");
    case.closes_having_seen(&[]);
}

#[test]
fn a_journal_that_fails_stops_the_session() {
    let case = Case::new(PAY_FORM).open("");
    let store = rusqlite::Connection::open(case.refrain.home().join("refrain.db")).unwrap();
    store
        .execute_batch(
            "CREATE TRIGGER broken BEFORE INSERT ON writes BEGIN SELECT RAISE(FAIL, 'full'); END",
        )
        .unwrap();
    for line in ["click text=Pay", "snapshot"] {
        case.sh(&format!("{line} --json")).fails(1, "E_STORE");
    }
    case.closes_having_seen(&[]);
}

#[test]
fn a_held_write_never_makes_a_success_of_half_a_command() {
    let case = Case::new(
        "<form action=/note><input name=text aria-label=Text oninput=\"send('/draft')\"></form>",
    )
    .open("--writes ask");
    let mut filling = case.refrain.spawn(&["fill", "label=Text", "sent", "--submit", "--wait"]);
    case.site.wait_for("sent");
    wait_until("it to end", || {
        filling.has_ended()
            || (
                case.refrain.approvals().iter().for_each(|open| {
                    drop(case.sh(&format!("deny {}", refrain_tests::id_of(&open["id"]))))
                }),
                false,
            )
                .1
    });
    case.refrain.share_compiled_code().ok(&format!("goto {}", case.site.base()));
    let snippet = "async page => { await page.getByLabel('Text').fill('x'); await page.goto('/note?text=rest') }";
    case.refrain
        .call(&["run-code", snippet, "--wait"])
        .exits(3)
        .says("rest of the snippet was not run");
    case.closes_having_seen(&["sent"]);
}

#[test]
fn approved_write_that_cannot_be_sent_fails_the_wait_and_not_the_session() {
    let case = Case::new("");
    case.site.reply(
        "/",
        Reply::page("<link rel=icon href=data:,><button onclick=\"send('/pay')\">Pay</button>")
            .closing(),
    );
    let case = case.open("--writes ask");
    case.ok("network-state-set offline");
    case.sh("click text=Pay").exits(3);
    case.ok(&format!("approve {}", case.refrain.only_question()));
    case.sh("wait --json").fails(1, "E_WRITE_FAILED").says("could not be sent");
    case.ok("snapshot");
    case.closes_having_seen(&[]);
}
