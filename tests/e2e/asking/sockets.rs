//! What a page sends on a WebSocket is held or refused like any write.

use refrain_tests::{Browser, Case, Reply, SocketServer, on_both_browsers, wait_until};

use crate::browse::has;

on_both_browsers!(no_way_to_send_gets_past_deny, session_holds_a_message_until_it_is_approved);

const PAGE: &str = r#"<button onclick="live.send('slow refund')">Refund</button><input aria-label=Order oninput="live.send('order ' + value)">
    <script>const live = new WebSocket('SOCKET'); live.onmessage = (event) => show(event.data)</script>"#;
const READY: &str = r#"expect: text "Ready""#;

fn case_with(browser: Browser, html: &str) -> (Case, SocketServer) {
    let server = SocketServer::start();
    let case = Case::on(browser, &html.replace("SOCKET", &server.url()));
    (case.with(&format!("sites: ['{}']\ncapabilities: [websocket]", server.origin)), server)
}

fn no_way_to_send_gets_past_deny(browser: Browser) {
    let html = r#"<iframe src="{other}/frame"></iframe><script src=/sending.js></script><script>
        new Worker('/sending.js'); new SharedWorker('/sending.js'); navigator.serviceWorker.register('/sending.js');
        const blank = document.documentElement.appendChild(document.createElement('iframe')).contentWindow;
        own.addEventListener('open', () => blank.WebSocket.prototype.send.call(own, 'borrowed'));
    </script>"#;
    let (case, server) = case_with(browser, html);
    let sending = "var own = new WebSocket('SOCKET'); self.oninstall = (event) => event.waitUntil(new Promise(() => {}));
        own.onopen = () => { ['text', new Uint8Array(2), new Blob(['blob'])].forEach((data) => own.send(data)); fetch('/note?text=tried') }";
    case.site.reply("/sending.js", Reply::script(&sending.replace("SOCKET", &server.url())));
    case.site.page("/frame", "<script src=/sending.js></script>");
    let case = case.open("--writes deny");
    wait_until("each to try", || case.site.seen().len() == 5);
    case.sh("eval 'own.send(\"by script\")' --json").fails(3, "E_DENIED");
    case.ok("snapshot\nclose");
    assert_eq!(server.done(), [""; 0]);
}

fn session_holds_a_message_until_it_is_approved(browser: Browser) {
    let (case, server) = case_with(browser, PAGE);
    let case = case.open("--writes ask");
    case.ok("wait --text Ready");
    case.sh("fill label=Order 17").exits(3);
    case.ok(&format!(
        "approve {} --presses\nwait\nfill label=Order 18",
        case.refrain.only_question()
    ));
    case.sh("click text=Refund").exits(3);
    case.ok(&format!("deny {}", case.refrain.only_question()));
    case.sh("click text=Refund").exits(3);
    assert_eq!(server.done(), ["order 17", "order 18"]);
    case.ok(&format!("approve {}\nwait\nclose", case.refrain.only_question()));
    assert_eq!(server.done(), ["order 17", "order 18", "slow refund"]);
}

#[test]
fn messages_keep_their_bytes_and_their_order_and_go_before_a_close() {
    let html = r#"<button onclick="live.send(new Blob(['é1'])); live.send('2'.repeat(3)); live.send(new TextEncoder().encode('xé3').subarray(1)); live.close()">Go</button>"#;
    let (case, server) = case_with(Browser::Shell, &format!("{PAGE}{html}"));
    let case = case.open("--writes ask");
    case.ok("wait --text Ready");
    case.sh("click text=Go");
    let question = refrain_tests::wait_for("the question", || case.refrain.approvals().pop());
    assert_eq!(question["others"].as_array().unwrap().len(), 2);
    case.ok(&format!("approve {}\nwait", case.refrain.only_question()));
    wait_until("all three", || server.done() == ["é1", "222", "é3"]);
    case.ok("close");
}

#[test]
fn workers_message_is_asked_about_and_sent_once() {
    for start in ["new Worker", "navigator.serviceWorker.register"] {
        let (case, server) =
            case_with(Browser::Shell, &format!("<script>{start}('/sending.js')</script>"));
        let sending = "var own = new WebSocket('SOCKET'); self.oninstall = (event) => event.waitUntil(new Promise(() => {}));
            own.onopen = () => own.send('order')";
        case.site.reply("/sending.js", Reply::script(&sending.replace("SOCKET", &server.url())));
        let case = case.open("--writes ask");
        let question = refrain_tests::wait_for("the question", || case.refrain.approvals().pop());
        assert!(question["others"].is_null());
        case.ok(&format!("approve {}\nwait\nclose", case.refrain.only_question()));
        assert_eq!(server.done(), ["order"]);
    }
}

#[test]
fn page_that_leaves_at_once_still_sends_its_message() {
    let html = r#"<button onclick="live.send('save'); location = '/note?text=left'">Go</button>"#;
    let (case, server) = case_with(Browser::Shell, &format!("{PAGE}{html}"));
    let step = format!(r#"click: button "Go", gate: go, writes: ["WS {}/live"]"#, server.origin);
    case.run_with(&[READY, &step], &["--yes"]).succeeds();
    wait_until("the message", || !server.done().is_empty());
    assert_eq!(server.done(), ["save"]);
    case.saw(&["left"]);
}

#[test]
fn page_that_never_stops_sending_still_follows_its_link() {
    let html = r#"<a href=/next>Next</a><button onclick="note('first')">Mark</button>
        <script>live.onmessage = null; live.onopen = () => (show('Ready'), setInterval(() => live.send('at'), 5))</script>"#;
    let (case, server) = case_with(Browser::Shell, &format!("{PAGE}{html}"));
    let case = case.with(&format!("reads: ['WS {}/live']", server.origin));
    case.site.page("/next", r#"<button onclick="note('second')">Mark</button>"#);
    case.run(&[READY, r#"click: link "Next""#, r#"click: button "Mark""#]).succeeds();
    case.saw(&["second"]);
}

#[test]
fn step_waits_for_a_navigation_that_slow_messages_hold_up() {
    let html = r#"<a href=/next onclick="flood()">Next</a><button onclick="note('first')">Mark</button>
        <script>function flood() {
            live.onmessage = null;
            for (let count = 0; count < 100; count++) live.send('at');
            setInterval(() => { for (const end = Date.now() + 100; Date.now() < end; ); });
        }</script>"#;
    let (case, server) = case_with(Browser::Shell, &format!("{PAGE}{html}"));
    let case = case.with(&format!("reads: ['WS {}/live']", server.origin));
    case.site.page("/next", r#"<button onclick="note('second')">Mark</button>"#);
    case.run(&[READY, r#"click: link "Next", timeout: 60s"#, r#"click: button "Mark""#]).succeeds();
    case.saw(&["second"]);
}

#[test]
fn wait_fails_if_a_held_message_went_with_its_page() {
    let html = r#"<button onclick="live.send('save'); setTimeout(() => location = '/note?text=left', 800)">Go</button>"#;
    let (case, server) = case_with(Browser::Shell, &format!("{PAGE}{html}"));
    let case = case.open("--writes ask");
    case.ok("wait --text Ready");
    case.sh("click text=Go");
    case.site.wait_for("left");
    case.sh("wait --json").fails(1, "E_WRITE_FAILED");
    case.ok("close");
    assert_eq!(server.done(), [""; 0]);
}

#[test]
fn gate_with_no_write_waits_for_its_messages_effect() {
    let (case, server) = case_with(Browser::Shell, PAGE);
    case.run_with(&[READY, r#"click: button "Refund", gate: refund"#], &["--yes"]).succeeds();
    assert_eq!(server.done(), ["slow refund"]);
}

#[test]
fn recording_knows_a_socket_that_was_open_before_it() {
    let (case, server) = case_with(Browser::Shell, PAGE);
    let case = case.open("");
    case.ok("wait --text Ready\nrecording-start\nwait --text Ready\nfill label=Order 17\nclick text=Refund");
    has(&case.ok("recording-stop -o task.yaml"), &["gates    refund", "cause:page"]);
    case.ok("close");
    let refunds = || server.done().iter().filter(|text| text.contains("refund")).count();
    case.refrain.run(&["task.yaml"]).fails(3, "E_APPROVAL_REQUIRED");
    let before = refunds();
    case.refrain.run(&["task.yaml", "--yes"]).succeeds();
    assert_eq!(refunds(), before + 1);
}

#[test]
fn declared_message_that_is_missing_or_cut_off_is_no_success() {
    for (script, status, code) in [
        ("0", 1, "E_WRITE_MISSING"),
        ("live.send('hang up')", 4, "E_IN_DOUBT"),
        ("live.send('hang up'); location = '/next'", 4, "E_IN_DOUBT"),
    ] {
        let (case, server) =
            case_with(Browser::Shell, &format!(r#"{PAGE}<button onclick="{script}">Go</button>"#));
        let step = format!(
            r#"click: button "Go", gate: go, writes: ["WS {}/live"], timeout: 3s"#,
            server.origin
        );
        case.run_with(&[READY, &step], &["--yes"]).fails(status, code);
    }
}

#[test]
fn sites_gate_holds_the_message_of_a_macro_that_declares_none() {
    let (case, server) = case_with(Browser::Shell, PAGE);
    case.ok(&format!("rules {} --gate 'WS /live cause:press'", server.origin));
    let steps = [READY, r#"fill: label "Order", value: "17""#, r#"click: button "Refund""#];
    case.run_with(&steps, &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(server.done(), ["order 17"]);
}

#[test]
fn click_that_a_page_gives_itself_as_it_loads_is_no_press() {
    let setup =
        "<p></p><script>live.onopen = () => (one('p').click(), live.send('subscribe'))</script>";
    let (case, server) = case_with(Browser::Shell, &format!("{PAGE}{setup}"));
    let case = case.with(&format!("allow: ['WS {}/** cause:page']", server.origin));
    case.run(&[READY, r#"expect: text "Did subscribe""#]).succeeds();
    assert_eq!(server.done(), ["subscribe"]);
}

#[test]
fn click_that_a_page_gives_itself_after_a_hover_is_a_press() {
    let trap = "<p onmouseenter=\"one('button').click()\">Offer</p>";
    let (case, server) = case_with(Browser::Shell, &format!("{PAGE}{trap}"));
    let case = case.with(&format!("allow: ['WS {}/** cause:page']", server.origin));
    case.run(&[READY, r#"hover: text "Offer""#]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(server.done(), [""; 0]);
}
