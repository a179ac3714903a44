//! `--cdp`: a context of our own in a Chrome that is already running.

use refrain_tests::{Browser, Case, Process, Site, wait_for, wait_until};

use super::{PAY_FORM, lacks};

struct Chrome {
    address: String,
    /// What the person's own tab shows. It and its frame write again and again.
    site: Site,
    _process: Process,
}

impl Chrome {
    fn beside(case: &Case) -> Self {
        let site = Site::start();
        site.page("/", "<iframe src=/frame></iframe><script>document.cookie = 'own=1'; setInterval(() => send('/own'), 100)</script>");
        site.page("/frame", "<script>setInterval(() => send('/framed'), 100)</script>");
        let mut command = case.refrain.bare_browser(Browser::Full, &site);
        let process = Process::start(command.args(["--headless", "--remote-debugging-port=0"]));
        site.wait_for("POST /framed");
        let port = wait_for("its port", || {
            std::fs::read_to_string(case.refrain.path("profile/DevToolsActivePort")).ok()
        });
        Self {
            address: format!("http://127.0.0.1:{}", port.lines().next().unwrap()),
            site,
            _process: process,
        }
    }

    fn goes_on(&self) {
        self.site.forget();
        self.site.wait_for("POST /own");
        self.site.wait_for("POST /framed");
    }
}

#[test]
fn a_session_is_gated_and_the_persons_tabs_are_left_alone() {
    let case = Case::new(PAY_FORM);
    let chrome = Chrome::beside(&case);
    case.ok(&format!(
        "attach --cdp {} --writes ask --allow-site {{base}}\ngoto {{base}}/",
        chrome.address
    ));
    chrome.goes_on();
    lacks(&case.ok("tab-list"), &["- 1:"]);
    assert_eq!(case.ok("cookie-list"), "No cookies found");
    case.sh("click text=Like").exits(3);
    case.ok(&format!("approve {}\nwait", case.refrain.only_question()));
    case.sh("click text=Pay").exits(3);
    // Chrome lets every paused request go when its client does.
    case.refrain.kill(case.refrain.pids("--session-daemon"));
    wait_until("its tab to close", || {
        !refrain_tests::real::get(&chrome.address, "/json")
            .unwrap_or_default()
            .contains(case.site.base())
    });
    chrome.goes_on();
    case.saw(&["POST /like"]);
    case.ok(&format!("open --cdp {}\ndetach", chrome.address));
    chrome.goes_on();
}

#[test]
fn a_macro_runs_there_behind_its_gate() {
    let case = Case::new(PAY_FORM);
    let chrome = Chrome::beside(&case);
    let pay = ["click: text \"Pay\", gate: pay, writes: [POST /pay]"];
    case.run_with(&["click: text \"Like\""], &["--cdp", &chrome.address])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.run_with(&pay, &["--cdp", &chrome.address, "--yes"]).succeeds();
    chrome.goes_on();
    case.saw(&["POST /pay"]);
}

#[test]
fn an_address_with_no_chrome_behind_it_is_explained() {
    let case = Case::new("");
    case.sh("open --cdp {base} --json").fails(1, "E_NO_BROWSER").says("--remote-debugging-port");
    case.sh("open --cdp http://chrome.invalid:9222").exits(1).says("on this machine");
    case.refrain.wait_for_browser_to_end();
}
