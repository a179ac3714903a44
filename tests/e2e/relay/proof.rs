//! A browser that goes round the relay. A wrapper script stands in for a managed policy.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use refrain_tests::{Browser, Case, Process, on_both_browsers, wait_for};
use rustix::process::geteuid;

use crate::browse::{PAY_FORM, has, lacks};

const PAY: [&str; 1] = [r#"click: button "Pay", gate: pay, writes: [POST /pay]"#];
const CAUSE: &str = "does not send its traffic through Refrain's relay";
/// A context's own proxy outranks every flag, so this cuts it off from the relay instead.
const NO_RELAY: &str = "--host-resolver-rules=MAP * ~NOTFOUND";

on_both_browsers!(
    a_profile_that_ignores_the_relay_is_refused,
    a_site_that_is_bypassed_is_not_reached,
    the_proof_leaves_no_trace,
);

/// Makes the case's browser one that gets these flags after Refrain's own.
fn override_flags(case: &Case, browser: Browser, flags: &[&str]) {
    let wrapper = case.refrain.path(browser.path().file_name().unwrap().to_str().unwrap());
    let flags = shlex::try_join(flags.iter().copied()).unwrap();
    let script = format!("#!/bin/sh\nexec {} \"$@\" {flags}\n", browser.path().display());
    std::fs::write(&wrapper, script).unwrap();
    std::fs::set_permissions(&wrapper, Permissions::from_mode(0o755)).unwrap();
    case.refrain.env("REFRAIN_BROWSER", wrapper);
}

fn a_profile_that_ignores_the_relay_is_refused(browser: Browser) {
    let case = Case::on(browser, PAY_FORM);
    // This browser could reach the site by itself.
    let resolver = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
    override_flags(&case, browser, &["--proxy-server=direct://", resolver]);
    case.ok("profile add work");
    let run = case.run_with(&PAY, &["--yes", "--profile", "work"]);
    run.fails(2, "E_NO_BROWSER").says(CAUSE).says("chrome://policy");
    case.sh("open {base}/ --profile work --json").fails(1, "E_NO_BROWSER").says(CAUSE);
    assert!(case.site.requests().is_empty());
}

fn a_site_that_is_bypassed_is_not_reached(browser: Browser) {
    let case = Case::on(browser, PAY_FORM);
    let bypass = case.site.base().replace("http://", "--proxy-bypass-list=<-loopback>;");
    override_flags(&case, browser, &[&bypass]);
    case.ok("profile add work");
    let run = case.run_with(&PAY, &["--yes", "--profile", "work"]);
    run.fails(1, "E_NAVIGATION").says("chrome://policy");
    assert!(case.site.requests().is_empty());
}

fn the_proof_leaves_no_trace(browser: Browser) {
    let case = Case::on(browser, "");
    lacks(&case.ok("open"), &["127.0.0.1", "Events"]);
    for command in ["tab-list", "requests", "console"] {
        lacks(&case.ok(command), &["127.0.0.1", "- 1:"]);
    }
    assert_eq!(case.ok("--raw eval history.length"), "1");
    case.closes_having_seen(&[]);
}

#[test]
fn doctor_finds_a_profile_that_ignores_the_relay() {
    let case = Case::on(Browser::Full, "");
    has(&case.ok("doctor"), &["ok    relay"]);
    override_flags(&case, Browser::Full, &["--no-proxy-server"]);
    case.sh("doctor").exits(2).says("ok    gate").says("fail  relay").says(CAUSE);
}

#[test]
fn a_run_a_batch_and_a_session_each_need_the_proof() {
    let case = Case::new(PAY_FORM).with("params: { name: string }");
    override_flags(&case, Browser::Shell, &[NO_RELAY]);
    case.run_with(&PAY, &["--yes", "-p", "name=al"]).fails(2, "E_NO_BROWSER").says(CAUSE);
    case.refrain.write("rows.csv", "name\nal\n");
    case.sh("batch flow.yaml rows.csv --yes -o out.jsonl").says(CAUSE);
    case.sh("open {base}/ --json").fails(1, "E_NO_BROWSER").says(CAUSE);
    assert!(case.site.requests().is_empty());
}

#[test]
fn a_running_chrome_needs_the_proof() {
    let case = Case::new(PAY_FORM);
    let mut command = case.refrain.command(Browser::Full.path());
    command.args(["--headless", "--user-data-dir=profile", "--remote-debugging-port=0"]);
    command.args(["--no-proxy-server", NO_RELAY]).stderr(Stdio::null()).process_group(0);
    let _chrome = Process::start(command.args(geteuid().is_root().then_some("--no-sandbox")));
    let port = wait_for("its port", || {
        let text = std::fs::read_to_string(case.refrain.path("profile/DevToolsActivePort")).ok()?;
        Some(text.split_once('\n')?.0.to_owned())
    });
    let run = case.run_with(&PAY, &["--yes", "--cdp", &format!("http://127.0.0.1:{port}")]);
    run.fails(2, "E_NO_BROWSER").says(CAUSE);
    assert!(case.site.requests().is_empty());
}
