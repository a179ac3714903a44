//! Navigation, tabs, dialogs and downloads.

use std::thread::sleep;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use refrain_tests::{Point, Reply};
use sha1::{Digest, Sha1};

use super::person::{Person, has_lines};

const ADDRESS_BAR: Point = (600, 72);

#[test]
fn persons_own_navigation_is_a_step_and_a_pages_is_not() {
    let person = Person::at(r#"<a href=/app>Start</a>"#);
    person.page(
        "/app*",
        r#"<button onclick="history.pushState(null, '', '/app/inbox'); note('inbox')">Inbox</button>
        <button onclick="history.back()">Return</button>
        <script>onpopstate = () => note("popped " + location.pathname)</script>"#,
    );
    person.page(
        "/typed",
        "<script>note('typed ' + performance.getEntriesByType('navigation')[0].type)</script>",
    );
    person.page(
        "/last",
        "<script>note('last ' + performance.getEntriesByType('navigation')[0].type)</script>",
    );
    let mut recording = person.record();
    person.click("Start").click("Inbox").causes("inbox").click("Return").causes("popped /app");
    person.press("alt+Right").causes("popped /app/inbox");
    for page in ["typed", "last"] {
        // Ctrl+L goes to the page first, and on a busy machine the next key can follow it there.
        person.desktop.click(ADDRESS_BAR);
        person.press("ctrl+a").desktop.type_text(&person.site.url(&format!("/{page}\n")));
        person.causes(&format!("{page} navigate"));
    }
    person.press("F5").causes("last reload").press("alt+Left").causes("typed back_forward");
    recording.wait_for_text("back");
    let flow = person.finish(recording);
    let steps: Vec<_> = flow.lines().filter_map(|line| line.strip_prefix("  - ")).collect();
    assert_eq!(
        steps,
        [
            "goto: /",
            r#"click: link "Start""#,
            r#"click: button "Inbox""#,
            r#"click: button "Return""#,
            "go: forward",
            "goto: /typed",
            "goto: /last",
            "go: reload",
            "go: back"
        ]
    );
    person.replays(
        &[],
        &[
            "inbox",
            "popped /app",
            "popped /app/inbox",
            "typed navigate",
            "last navigate",
            "last reload",
            "typed back_forward",
        ],
    );
}

#[test]
fn popups_tabs_and_downloads() {
    let person = Person::at(
        r#"<a href=/help target=_blank>Help</a> <button onclick="window.open('/consent')">Connect</button>
        <button onclick="note('marked')">Mark</button> <button onclick="note('done')">Done</button>
        <a href=/files/report>Report</a> <a href=/files/invoice target=_blank>Invoice</a>"#,
    );
    person.page("/help", r#"<br><br><button onclick="note('helpful')">Helpful</button>"#);
    person.page(
        "/consent",
        r#"<br><br><button onclick="note('agreed').then(() => window.close())">Agree</button>"#,
    );
    for name in ["report", "invoice"] {
        let file = Reply::bytes("text/csv", name)
            .with_header("content-disposition", &format!("attachment; filename={name}-2031.csv"));
        person.site.reply(&format!("/files/{name}"), file);
    }
    let mut recording = person.record();
    person
        .click("Help")
        .click("Helpful")
        .causes("helpful")
        .press("ctrl+1")
        .click("Mark")
        .causes("marked");
    person.press("ctrl+2").hover("Helpful");
    person.press("ctrl+w").click("Connect").click("Agree").causes("agreed").click("Report");
    recording.wait_for_text(r#""Report" (downloads)"#);
    person.click("Invoice");
    recording.wait_for_text(r#""Invoice" (downloads)"#);
    let flow = person.click("Done").causes("done").finish(recording);
    has_lines(
        &flow,
        &[
            "opens: tab",
            "tab: 1",
            "tab: 2",
            "tab: close",
            "opens: tab",
            "download: report",
            "download: invoice",
        ],
    );
    assert_eq!(
        (flow.matches("tab: close").count(), flow.matches("opens:").count()),
        (1, 2),
        "{flow}"
    );
    let outcome = person.replays(&["--approve", "mark"], &["helpful", "marked", "agreed", "done"]);
    for name in ["report", "invoice"] {
        assert_eq!(person.refrain.read(outcome.output(name).as_str().unwrap()), name);
    }
}

#[test]
fn dialogs_also_on_load_and_before_leaving() {
    let person = Person::at(
        r#"<button onclick="note('reset ' + confirm('Reset?'))">Reset</button>
        <button onclick="note('named ' + prompt('Name?'))">Rename</button>
        <a href=/next>Leave</a>
        <script>onbeforeunload = (event) => event.preventDefault()</script>"#,
    );
    person.page("/next", "<script>note('resume ' + confirm('Resume?'))</script>");
    let recording = person.record();
    person.click("Reset").close_dialog("Escape", "reset false").click("Rename");
    sleep(Duration::from_secs(2));
    person.desktop.type_text("Plan B");
    person.close_dialog("Return", "named Plan B").click("Leave");
    sleep(Duration::from_secs(1));
    person.press_until("Return", || {
        person.site.requests().iter().any(|request| request.path == "/next")
    });
    person.close_dialog("Return", "resume true");
    has_lines(
        &person.finish(recording),
        &["dialog: dismiss", "answer: ${answer}", r#"click: link "Leave""#, "dialog: accept"],
    );
    person.replays(&["--approve", "reset"], &["reset false", "named Plan B", "resume true"]);
}

#[test]
fn writes_and_messages_are_gated_and_beacons_dropped() {
    let person = Person::at(
        r#"<button onclick="navigator.sendBeacon('/seen'); send('/items/41', new URLSearchParams('action=archive')).then(() => note('archived'))">Archive</button>
        <button onclick="socket.send('run the cell'); note('ran')">Run</button>
        <script>const socket = new WebSocket("{base}/kernel".replace("http", "ws")); socket.onopen = () => note("connected")</script>"#,
    );
    person.site.route("/kernel", |request| {
        let key = request.header("sec-websocket-key").unwrap();
        let proof = Sha1::digest(format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11"));
        let reply = Reply::status(101)
            .with_header("upgrade", "websocket")
            .with_header("connection", "upgrade");
        reply.with_header("sec-websocket-accept", &BASE64_STANDARD.encode(proof))
    });
    let recording = person.record();
    person.causes("connected").click("Archive").causes("archived");
    let flow = person.causes("POST /seen").click("Run").causes("ran").finish(recording);
    has_lines(
        &flow,
        &[
            "capabilities: [websocket]",
            "drop:",
            "POST /seen",
            "gate: archive",
            "POST /items/* action=archive -> 2xx",
            "gate: run",
        ],
    );
    person.replay(&["--approve", "archive"]).fails(3, "E_APPROVAL_REQUIRED");
    person.site.saw(&["WEBSOCKET /kernel", "connected", "POST /items/41", "archived"]);
}
