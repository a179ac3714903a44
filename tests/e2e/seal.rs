//! An approved write is sent at most once, although Chromium resends it when a used connection fails.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use refrain_tests::Protocol::{Http2, Plain, Tls};
use refrain_tests::{Browser, Case, Fault, Outcome, Process, Protocol, Reply, Site};

/// Its button comes once several connections are open and idle: Chromium tries each in turn.
const PAGE: &str = r#"<script>
    const ready = Promise.all(['a', 'b', 'c', 'd'].map(name => fetch(`/warm/${name}`))).then(() => {
        document.body.innerHTML = '<button onclick="pay()">Pay</button>';
    });
    const pay = () => Promise.all([fetch('/meanwhile'), send('/pay')]).then(() => fetch('/receipt')).then(() => show('Paid'));
</script>"#;

fn shop(protocol: Protocol, reply: Reply) -> Case {
    let case = Case::of(Browser::Shell, Site::speaking(protocol), PAGE);
    case.site.reply("/warm/*", Reply::status(200).after_millis(150)).reply("/pay", reply);
    case
}

fn pay(case: &Case) -> Outcome {
    let steps =
        [r#"click: button "Pay", gate: pay, writes: [POST /pay]"#, r#"expect: text "Paid""#];
    match case.site.is_tls() {
        true => case.run_with(&steps, &["--yes", "--trust-key", case.site.key_hash()]),
        false => case.run_with(&steps, &["--yes"]),
    }
}

/// Shows that the fault does provoke a resend, so that the seal is what prevents it.
fn bare_chromium_resends(protocol: Protocol, reply: Reply) {
    let case = shop(protocol, reply);
    case.site
        .page("/", &format!("{PAGE}<script>ready.then(pay).finally(() => note('over'))</script>"));
    let chromium = Process::start(&mut case.refrain.bare_browser(Browser::Shell, &case.site));
    case.site.wait_for("over");
    drop(chromium);
    case.refrain.wait_for_browser_to_end();
    assert!(
        case.site.seen().iter().filter(|seen| *seen == "POST /pay").count() > 1,
        "{:?}",
        case.site.seen()
    );
}

fn is_sent_once_and_in_doubt(protocol: Protocol, reply: Reply) {
    let case = shop(protocol, reply);
    let outcome = pay(&case);
    case.saw(&["POST /pay"]);
    assert_eq!(outcome.fails(4, "E_IN_DOUBT").sent(), ["POST /pay unknown"]);
}

/// The stated limit: over HTTP/2, a write that the server says it did not process is sent again.
fn is_sent_again_and_succeeds(protocol: Protocol, refusal: Reply) {
    let case = shop(protocol, Reply::status(200));
    let has_refused = AtomicBool::new(false);
    case.site.route("/pay", move |_| match has_refused.swap(true, Ordering::SeqCst) {
        true => Reply::status(200),
        false => refusal.clone(),
    });
    pay(&case).succeeds();
    case.saw(&["POST /pay", "POST /pay"]);
}

fn is_unharmed(protocol: Protocol, reply: Reply) {
    let case = shop(protocol, reply);
    pay(&case).succeeds();
    case.saw(&["POST /pay"]);
}

/// Another connection to the site ends while the write waits for its answer.
fn is_unharmed_by_another_connection(protocol: Protocol, other_reply: Reply) {
    let case = shop(protocol, Reply::status(200).after_millis(900));
    case.site.reply("/meanwhile", other_reply);
    pay(&case).succeeds();
    case.saw(&["POST /pay"]);
}

macro_rules! rows {
    ($($name:ident: $check:ident($protocol:expr, $reply:expr);)*) => {$(
        #[test]
        fn $name() {
            $check($protocol, $reply);
        }
    )*};
}

rows! {
    with_no_seal_a_hang_up_is_resent: bare_chromium_resends(Plain, Reply::fault(Fault::HangUp));
    with_no_seal_a_408_is_resent: bare_chromium_resends(Plain, Reply::status(408).closing());
    with_no_seal_a_tls_close_is_resent: bare_chromium_resends(Tls, Reply::fault(Fault::TlsClose));
    with_no_seal_an_http2_hang_up_is_resent: bare_chromium_resends(Http2, Reply::fault(Fault::HangUp));
    with_no_seal_a_goaway_is_resent: bare_chromium_resends(Http2, Reply::fault(Fault::GoAway));

    hang_up: is_sent_once_and_in_doubt(Plain, Reply::fault(Fault::HangUp));
    late_hang_up: is_sent_once_and_in_doubt(Plain, Reply::fault(Fault::HangUp).after_millis(500));
    status_408: is_sent_once_and_in_doubt(Plain, Reply::status(408).closing());
    status_408_with_the_connection_kept: is_sent_once_and_in_doubt(Plain, Reply::status(408));
    tls_hang_up: is_sent_once_and_in_doubt(Tls, Reply::fault(Fault::HangUp));
    tls_close: is_sent_once_and_in_doubt(Tls, Reply::fault(Fault::TlsClose));
    tls_status_408: is_sent_once_and_in_doubt(Tls, Reply::status(408).closing());
    tls_status_421: is_sent_once_and_in_doubt(Tls, Reply::status(421));
    http2_hang_up: is_sent_once_and_in_doubt(Http2, Reply::fault(Fault::HangUp));
    http2_tls_close: is_sent_once_and_in_doubt(Http2, Reply::fault(Fault::TlsClose));
    http2_reset: is_sent_once_and_in_doubt(Http2, Reply::fault(Fault::ResetStream));
    http2_status_408: is_sent_once_and_in_doubt(Http2, Reply::status(408));
    http2_goaway: is_sent_once_and_in_doubt(Http2, Reply::fault(Fault::GoAway));

    http2_refused_stream: is_sent_again_and_succeeds(Http2, Reply::fault(Fault::RefuseStream));
    http2_status_421: is_sent_again_and_succeeds(Http2, Reply::status(421));

    healthy_write: is_unharmed(Plain, Reply::status(200));
    healthy_tls_write: is_unharmed(Tls, Reply::status(200));
    healthy_http2_write: is_unharmed(Http2, Reply::status(200).after_millis(300));
    answer_that_closes: is_unharmed(Plain, Reply::status(200).closing());
    tls_answer_that_closes: is_unharmed(Tls, Reply::status(200).closing());

    idle_connection_ends: is_unharmed_by_another_connection(Plain, Reply::status(200).closing_after_millis(300));
    idle_tls_connection_ends: is_unharmed_by_another_connection(Tls, Reply::status(200).closing_after_millis(300));
    other_answer_closes: is_unharmed_by_another_connection(Plain, Reply::status(200).after_millis(200).closing());
}

/// Stands before a site, and takes nothing for 12 s from the first bytes that fit `stalls`, which
/// also gets how long their connection had been idle.
fn front_that_stalls(site: &Site, stalls: fn(&[u8], Duration) -> bool) -> String {
    let (scheme, behind) = site.base().split_once("://").unwrap();
    let (listener, behind) = (TcpListener::bind("127.0.0.1:0").unwrap(), behind.to_owned());
    let (address, has_stalled) = (listener.local_addr().unwrap(), Arc::new(AtomicBool::new(false)));
    let serve = move |mut browser: TcpStream| {
        let (mut server, has_stalled) = (TcpStream::connect(&behind).unwrap(), has_stalled.clone());
        let (mut from, mut to) = (server.try_clone().unwrap(), browser.try_clone().unwrap());
        thread::spawn(move || std::io::copy(&mut from, &mut to));
        thread::spawn(move || {
            let (mut buffer, mut last) = ([0; 16 << 10], std::time::Instant::now());
            while let Ok(length @ 1..) = browser.read(&mut buffer) {
                if stalls(&buffer[..length], last.elapsed())
                    && !has_stalled.swap(true, Ordering::SeqCst)
                {
                    thread::sleep(Duration::from_secs(12));
                }
                last = std::time::Instant::now();
                server.write_all(&buffer[..length]).ok();
            }
            server.shutdown(Shutdown::Write).ok();
        });
    };
    thread::spawn(move || listener.incoming().flatten().for_each(serve));
    format!("{scheme}://{address}")
}

/// Chromium pings a connection that was idle for 10 s, and gives it up if no answer comes in 10 more.
#[test]
fn large_write_to_a_server_that_stalls_is_not_resent() {
    let page = r#"<link rel=icon href=data:,><button onclick="send('/pay', 'x'.repeat(5e6))">Pay</button>"#;
    let case = Case::of(Browser::Shell, Site::speaking(Http2), page);
    let front = front_that_stalls(&case.site, |_, idle| idle.as_secs() >= 10);
    let options = ["--yes", "--trust-key", case.site.key_hash(), "--base", &front];
    case.run_with(
        &["wait: 11s", r#"click: button "Pay", gate: pay, writes: [POST /pay]"#],
        &options,
    )
    .fails(4, "E_IN_DOUBT");
    case.site.wait_until_idle();
    assert!(case.site.seen().len() <= 1, "{:?}", case.site.seen());
}

#[test]
fn large_write_passes_beside_an_allowed_upload() {
    for protocol in [Plain, Tls, Http2] {
        let page = r#"<button onclick="Promise.all(['/upload', '/pay'].map(to => send(to, 'x'.repeat(2e6)))).then(() => show('Paid'))">Pay</button>"#;
        let case =
            Case::of(Browser::Shell, Site::speaking(protocol), page).with("allow: [POST /upload]");
        pay(&case).succeeds();
        let mut seen = case.site.seen();
        seen.sort();
        assert_eq!(seen, ["POST /pay", "POST /upload"]);
    }
}

#[test]
fn write_waits_for_an_upload_that_the_server_is_slow_to_take() {
    static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
    let page = r#"<button onclick="send('/upload', 'x'.repeat(2e7)); pay()">Pay</button><script>
        const pay = async () => ((await fetch('/begun')).ok ? send('/pay') : setTimeout(pay, 50));
    </script>"#;
    let case = Case::new(page).with("allow: [POST /upload]");
    case.site.route("/begun", |_| {
        Reply::status(if HAS_BEGUN.load(Ordering::SeqCst) { 200 } else { 404 })
    });
    let front = front_that_stalls(&case.site, |bytes, _| {
        bytes.starts_with(b"POST /upload") && !HAS_BEGUN.swap(true, Ordering::SeqCst)
    });
    let step = r#"click: button "Pay", gate: pay, writes: [POST /pay], timeout: 10s"#;
    case.run_with(&[step], &["--yes", "--base", &front]).succeeds();
    case.saw(&["POST /upload", "POST /pay"]);
}

#[test]
fn server_that_closes_every_connection_loses_no_get() {
    let page = r#"<button onclick="pay()">Pay</button><script>
        async function pay() {
            const paid = send('/pay');
            for (const step of ['first', 'second', 'third']) await note(step);
            await paid;
            await note('after');
            show('Paid');
        }
    </script>"#;
    let case = Case::new("");
    case.site.reply("/", Reply::page(page).closing()).reply("/note", Reply::status(200).closing());
    case.site.reply("/pay", Reply::status(200).after_millis(700).closing());
    pay(&case).succeeds();
    case.saw(&["POST /pay", "first", "second", "third", "after"]);
}

#[test]
fn redirect_that_closes_is_followed() {
    let case = Case::new("<form method=post action=/pay><button>Pay</button></form>");
    case.site
        .reply("/pay", Reply::redirect(303, "/thanks").closing())
        .reply("/thanks", Reply::page("Paid").closing());
    pay(&case).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn form_is_not_resent_after_a_hang_up() {
    let case = shop(Plain, Reply::fault(Fault::HangUp));
    let form = "<form method=post action=/pay><button>Pay</button></form>";
    case.site.page(
        "/",
        &format!("{PAGE}<script>ready.then(() => document.body.innerHTML = '{form}')</script>"),
    );
    pay(&case).fails(4, "E_IN_DOUBT");
    case.saw(&["POST /pay"]);
}

#[test]
fn certificates_are_checked_by_default() {
    let case = shop(Tls, Reply::status(200));
    case.run(&[]).fails(1, "E_NAVIGATION").says("CERT");
    assert!(case.site.requests().is_empty());
}

#[test]
fn trusting_one_key_trusts_no_other() {
    let case = shop(Http2, Reply::status(200));
    case.run_with(&[], &["--trust-key", Site::speaking(Tls).key_hash()]).fails(1, "E_NAVIGATION");
    assert!(case.site.requests().is_empty());
}
