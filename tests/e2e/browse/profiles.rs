//! Saved logins, and visible windows.

use std::os::unix::fs::PermissionsExt;

use refrain_tests::{Browser, Case, Desktop, Process, Reply, on_both_browsers, wait_until};

use super::{PAY_FORM, has, lacks};

const SIGNED_IN: &str = "session=1; lasting=2|kept";

/// `/` tells what the browser remembers of `/in`.
fn site_with_login(browser: Browser) -> Case {
    let case = Case::on(
        browser,
        &format!(
            "<script>note(`${{document.cookie.split('; ').sort().reverse().join('; ')}}|${{localStorage.token}}`)</script>{PAY_FORM}"
        ),
    );
    let page = Reply::page("<script>localStorage.token = 'kept'</script><title>Signed in</title>");
    case.site.reply(
        "/in",
        page.with_header("set-cookie", "session=1")
            .with_header("set-cookie", "lasting=2; Max-Age=9999"),
    );
    case
}

on_both_browsers!(
    a_login_lasts_through_sessions_runs_and_copies,
    a_profile_is_behind_the_same_gate
);

fn a_login_lasts_through_sessions_runs_and_copies(browser: Browser) {
    let case = site_with_login(browser);
    case.ok("profile add shop\nopen {base}/in --profile shop\nclose\nopen {base}/ --profile shop\nstate-save state.json\nclose");
    case.run_with(&[], &["--profile", "shop"]).succeeds();
    let folder = case.refrain.home().join("profiles/shop");
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    case.ok(&format!("profile clone shop copy\nprofile import state state.json\nprofile import folder {}\nprofile remove shop", folder.display()));
    for name in ["copy", "state", "folder"] {
        case.ok(&format!("open {{base}}/ --profile {name}"));
    }
    assert_eq!(case.ok("profile list"), "copy\nfolder (in use)\nstate");
    case.sh("profile add copy").exits(2).says("exists already");
    case.sh("profile remove ../home").exits(2).says("not a valid name");
    case.closes_having_seen(&[SIGNED_IN; 5]);
}

fn a_profile_is_behind_the_same_gate(browser: Browser) {
    let case = Case::on(browser, &format!("<img src={{other}}/image>{PAY_FORM}"));
    case.ok("open {base}/ --profile ./folder --writes ask --allow-site {base}");
    case.sh("click text=Like").exits(3);
    case.ok("close");
    case.run_with(&["click: text \"Pay\""], &["--profile", "./folder"])
        .fails(3, "E_APPROVAL_REQUIRED");
    let mut waiting = case.spawn(&["click: text \"Pay\""], &["--profile", "./folder", "--wait"]);
    waiting.question();
    waiting.kill();
    // No tab comes back, with its form or without.
    lacks(&case.ok("open --profile ./folder\ntab-list"), &["- 1:", "http"]);
    case.closes_having_seen(&[]);
    assert!(!case.site.requests().iter().any(refrain_tests::Request::is_to_other));
}

#[test]
fn a_profile_has_one_holder_and_a_pool_hands_out_a_free_one() {
    let case = Case::new("");
    case.ok("profile add shop\nprofile clone shop pool --count 2\n-s=a open --profile 'pool-*'\n-s=b open --profile 'pool-*'");
    assert_eq!(case.ok("profile list"), "pool-1 (in use)\npool-2 (in use)\nshop");
    case.sh("-s=c open --profile 'pool-*' --json").fails(1, "E_PROFILE_BUSY");
    case.run_with(&[], &["--profile", "pool-1"]).fails(2, "E_PROFILE_BUSY");
    case.sh("profile remove pool-1").exits(2).says("in use");
    case.refrain.kill(case.refrain.pids("--session-daemon b"));
    has(&case.ok("-s=c open --profile 'pool-*'\nlist"), &["- c:", "pool-2"]);
}

#[test]
fn persistent_keeps_a_sessions_login_until_it_is_deleted() {
    let case = site_with_login(Browser::Shell);
    case.ok("open {base}/in --persistent\nopen {base}/ --persistent\n-s=other open {base}/ --persistent");
    has(&case.ok("delete-data"), &["Deleted user data"]);
    case.ok("open {base}/ --persistent");
    case.closes_having_seen(&[SIGNED_IN, "|undefined", "|undefined"]);
}

/// Has `profile login` start a Chromium with these flags too, and note its arguments.
fn wrap_browser(case: &Case, desktop: &Desktop, flags: &str) {
    // A plain window has no relay, so this keeps Chromium's own traffic in.
    let wrapper = case.refrain.path("chromium");
    let script = format!(
        "#!/bin/sh\necho \"$@\" > {}.arguments\nexec {} {flags} --no-proxy-server '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \"$@\"\n",
        wrapper.display(),
        Browser::Full.path().display()
    );
    case.refrain.write("script", script);
    refrain_tests::output_of(case.refrain.command("install").args(["script", "chromium"]));
    case.refrain.env("DISPLAY", desktop.display()).env("REFRAIN_BROWSER", &wrapper);
}

#[test]
fn login_opens_a_window_that_nothing_controls() {
    let (case, desktop) = (site_with_login(Browser::Full), Desktop::start());
    case.site.page("/form", "<title>Form</title><script>note(`webdriver ${navigator.webdriver}`); location = '/in'</script>");
    wrap_browser(&case, &desktop, "");
    let mut login = case.refrain.spawn(&["profile", "login", "shop", &case.site.url("/form")]);
    desktop.focus_window("Signed in");
    assert_eq!(case.ok("profile list"), "shop (in use)");
    wait_until("the window to close", || login.has_ended() || (desktop.close_window(), false).1);
    login.wait().succeeds();
    lacks(
        &case.refrain.read("chromium.arguments"),
        &["remote-debugging", "automation", "headless", "test-type", "proxy"],
    );
    case.refrain.env("REFRAIN_BROWSER", Browser::Full.path());
    case.ok("open {base}/ --profile shop");
    case.closes_having_seen(&["webdriver false", SIGNED_IN]);
}

#[test]
fn ctrl_c_ends_a_login_and_saves_it() {
    for closes_window in [false, true] {
        let (case, desktop) = (site_with_login(Browser::Full), Desktop::start());
        // With this flag, the browser outlives its last window, as it does on macOS.
        wrap_browser(&case, &desktop, "--keep-alive-for-test");
        let login = case.refrain.spawn(&["profile", "login", "shop", &case.site.url("/in")]);
        desktop.focus_window("Signed in");
        if closes_window {
            wait_until("the window to close", || {
                !desktop.has_window("Signed in") || (desktop.close_window(), false).1
            });
        }
        login.interrupt().succeeds().says("Saved the profile");
        case.refrain.env("REFRAIN_BROWSER", Browser::Full.path());
        case.ok("open {base}/ --profile shop");
        case.closes_having_seen(&[SIGNED_IN]);
    }
}

#[test]
fn a_visible_window_never_takes_the_focus() {
    let (case, desktop) = (
        Case::on(
            Browser::Full,
            "<title>Mine</title><input aria-label=Name onchange=note(value)><a href=/ target=_blank>Pop</a>",
        ),
        Desktop::start(),
    );
    case.refrain.env("DISPLAY", desktop.display());
    let own = refrain_tests::Site::start();
    own.page("/", "<title>The person's</title>");
    let _theirs = Process::start(&mut case.refrain.bare_browser(Browser::Full, &own));
    desktop.focus_window("The person's");
    let focused = desktop.xdotool(&["getwindowfocus"]);
    for line in [
        "open {base}/ --headed",
        "fill label=Name one --submit",
        "tab-new {base}/",
        "fill label=Name two --submit",
        "tab-select 0",
        "screenshot",
        "tab-close 1",
    ] {
        case.ok(line);
        assert_eq!(desktop.xdotool(&["getwindowfocus"]), focused, "after {line}");
    }
    desktop.xdotool(&["search", "--onlyvisible", "--name", "Mine"]);
    case.closes_having_seen(&["one", "two"]);
}

#[test]
fn a_checkpoint_takes_only_the_runs_own_cookies_from_a_profile() {
    let case = Case::new(PAY_FORM);
    case.ok("profile add shop\nopen {base}/ --profile shop\ncookie-set own shop-login\ncookie-set far bank-login --domain bank.test\nclose");
    let steps =
        ["click: text \"Like\", writes: [POST /like]", "expect: text \"Never\", timeout: 100ms"];
    case.run_with(&steps, &["--profile", "shop"]).fails(1, "E_EXPECT");
    let files = refrain_tests::files_under(&case.refrain.home().join("checkpoints"));
    let saved: String = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
    has(&saved, &["shop-login"]);
    lacks(&saved, &["bank-login"]);
}
