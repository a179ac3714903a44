//! A public page and a service on loopback. The page's name is made up, and a proxy serves it.

use refrain_tests::{Browser, Case, Reply, Site, on_both_browsers, wait_until};

use crate::browse::has;
use crate::proxy::Proxy;

const PUBLIC: &str = "http://shop.test";
const NO_REFERRER: &str = "<meta name=referrer content=no-referrer>";

/// Tries each way to reach `SERVICE`, and notes `done` when all have ended.
const CALLS: &str = r#"<script>
  const ended = (target) => new Promise((done) => target.onload = target.onerror = target.onmessage = done);
  const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
  const worker = `fetch('SERVICE/worker', { method: 'POST', mode: 'no-cors' }).finally(() => new WebSocket('SERVICE/worker'.replace('http', 'ws')).onerror = () => postMessage(0))`;
  Promise.allSettled([
    send('SERVICE/post'),
    fetch('SERVICE/opaque', { method: 'POST', mode: 'no-cors' }),
    send('/redirect'),
    ended(add('img', { src: 'SERVICE/note?text=image' })),
    ended(add('iframe', { src: 'SERVICE/note?text=frame' })),
    ended(add('iframe', { sandbox: 'allow-scripts', srcdoc: '<img src="SERVICE/note?text=sandboxed">' })),
    ended(new WebSocket('SERVICE/socket'.replace('http', 'ws'))),
    ended(new Worker(URL.createObjectURL(new Blob([worker])))),
  ]).then(() => note('done'));
</script>"#;

const ALL_CALLS: [&str; 9] = [
    "POST /post",
    "POST /opaque",
    "POST /redirected",
    "POST /worker",
    "WEBSOCKET /socket",
    "WEBSOCKET /worker",
    "image",
    "frame",
    "sandboxed",
];

on_both_browsers!(
    a_public_page_does_not_reach_loopback,
    a_local_page_reaches_other_local_ports,
    a_form_does_not_borrow_a_local_tab,
);

/// The case's site is also [`PUBLIC`]. The other site is the service.
fn public_and_service(browser: Browser) -> (Case, Site) {
    let case = Case::on(browser, "");
    case.refrain.env("HTTP_PROXY", &Proxy::to(&case.site).address);
    (case, Site::start())
}

/// Loads a page of `origin` that calls `service`, with a referrer and then without.
fn call(case: &Case, origin: &str, service: &str) {
    case.site.reply("/redirect", Reply::redirect(307, &format!("{service}/redirected")));
    for (path, head) in [("/calls", ""), ("/quiet", NO_REFERRER)] {
        case.site.page(path, &format!("{head}{}", CALLS.replace("SERVICE", service))).forget();
        case.ok(&format!("goto {origin}{path}"));
        case.site.wait_for("done");
    }
}

fn saw_all_calls(case: &Case, service: &Site) {
    case.ok("close");
    service.saw(&[ALL_CALLS, ALL_CALLS].concat());
}

fn saw_nothing(case: &Case, service: &Site) {
    case.ok("close");
    service.wait_until_idle();
    assert!(service.requests().is_empty(), "{:?}", service.requests());
}

fn a_public_page_does_not_reach_loopback(browser: Browser) {
    let (case, service) = public_and_service(browser);
    case.ok("open {base}/");
    call(&case, PUBLIC, service.base());
    call(&case, PUBLIC, service.other());
    saw_nothing(&case, &service);
}

fn a_local_page_reaches_other_local_ports(browser: Browser) {
    let (case, service) = public_and_service(browser);
    case.ok("open");
    call(&case, case.site.base(), service.other());
    saw_all_calls(&case, &service);
}

fn a_form_does_not_borrow_a_local_tab(browser: Browser) {
    let (case, service) = public_and_service(browser);
    service.page("/", "<script>note('shown')</script>");
    let page = format!(
        "{NO_REFERRER}<a href={0}/ target=local>Open</a><form method=post action={0}/pay target=local><button>Pay</button></form>",
        service.base()
    );
    case.site.page("/", &page);
    case.ok(&format!("open {PUBLIC}/\nclick text=Open"));
    service.wait_for("shown");
    case.ok("tab-select 0");
    let mut printed = case.ok("click text=Pay");
    wait_until("the refusal to be told", || {
        printed += &case.ok("snapshot");
        printed.contains("Blocked: ")
    });
    has(&printed, &["is a local address"]);
    case.ok("close");
    service.saw(&["shown"]);
}

#[test]
fn a_local_page_reaches_other_local_ports_after_a_public_one() {
    let (case, service) = public_and_service(Browser::Shell);
    let page = format!(
        "{NO_REFERRER}<img src={0}/note?text=image><script>send('{0}/post'); new WebSocket('{0}/socket'.replace('http', 'ws'))</script>",
        service.base()
    );
    case.site.page("/app", &page);
    case.ok(&format!("open {PUBLIC}/\ngoto {{base}}/app"));
    ["image", "POST /post", "WEBSOCKET /socket"]
        .into_iter()
        .for_each(|call| service.wait_for(call));
    case.ok("close");
}

#[test]
fn a_public_frame_in_a_local_page_does_not_reach_loopback() {
    let (case, service) = public_and_service(Browser::Shell);
    case.site.page("/calls", &format!("{NO_REFERRER}{}", CALLS.replace("SERVICE", service.base())));
    case.site.page("/", &format!("<iframe src={PUBLIC}/calls></iframe>"));
    case.ok("open {base}/");
    case.site.wait_for("done");
    saw_nothing(&case, &service);
}

#[test]
fn a_site_that_was_opened_or_listed_is_reached() {
    let (case, service) = public_and_service(Browser::Shell);
    let local = service.base();
    for options in [format!("{local}/"), format!("--allow-site {PUBLIC} --allow-site {local}")] {
        service.page("/", "").forget();
        case.ok(&format!("open {options}"));
        call(&case, PUBLIC, local);
        saw_all_calls(&case, &service);
    }
}

#[test]
fn a_name_that_resolves_to_loopback_is_local() {
    let hosts = std::fs::read_to_string("/etc/hosts").unwrap_or_default();
    let lines = hosts.lines().filter_map(|line| line.split('#').next()?.strip_prefix("127.0.0.1"));
    let mut names =
        lines.filter(|rest| rest.starts_with([' ', '\t'])).flat_map(str::split_whitespace);
    let Some(name) = names.find(|name| !name.ends_with("localhost")) else {
        return eprintln!("skipped: /etc/hosts gives 127.0.0.1 no other name");
    };
    let (case, service) = public_and_service(Browser::Shell);
    let named = service.base().replace("127.0.0.1", name);
    case.refrain.env("NO_PROXY", name).ok("open");
    call(&case, PUBLIC, &named);
    saw_nothing(&case, &service);

    case.ok("open");
    call(&case, case.site.base(), &named);
    saw_all_calls(&case, &service);
}
