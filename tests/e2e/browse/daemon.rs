//! The daemon: races, deaths, upgrades and idleness.

use std::os::unix::fs::PermissionsExt;

use refrain_tests::{Browser, Case, Reply, binary, on_both_browsers, output_of, wait_until};

use super::has;

const DAEMON: &str = "--session-daemon";
const BROWSER: &str = "--remote-debugging-pipe";
const PAGE: &str = r#"<button onclick="note('clicked ' + location.search)">Go</button>"#;

#[track_caller]
fn leaves_nothing(case: &Case) {
    case.refrain.wait_for_browser_to_end();
    let files = |folder| {
        std::fs::read_dir(folder)
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap())
    };
    assert_eq!(
        files(case.refrain.home().join("sessions")).find(|name| !name.ends_with(".lock")),
        None
    );
    assert_eq!(files(case.refrain.temporary()).next(), None);
}

#[test]
fn twenty_racing_first_commands_share_one_browser() {
    let case = Case::new(PAGE);
    let racing: Vec<_> =
        (0..20).map(|_| case.refrain.spawn(&["open", case.site.base(), "--json"])).collect();
    let pids: std::collections::HashSet<_> = racing
        .into_iter()
        .map(|open| open.wait().succeeds().json()["pid"].as_i64().unwrap())
        .collect();
    assert_eq!(
        case.refrain.pids(DAEMON),
        pids.into_iter().map(|pid| pid as i32).collect::<Vec<_>>()
    );
    assert_eq!(case.refrain.pids("rm -rf").len(), 1, "each browser has one janitor");
    let clicks: Vec<_> = (0..20).map(|_| case.refrain.spawn(&["click", "button"])).collect();
    clicks.into_iter().for_each(|click| drop(click.wait().succeeds()));
    case.closes_having_seen(&["clicked "; 20]);
    leaves_nothing(&case);
}

#[test]
fn eight_sessions_work_at_once_and_apart() {
    let case = Case::new("<button onclick=note(document.cookie)>Go</button>");
    std::thread::scope(|scope| {
        for number in 0..8 {
            let lines = ["open {base}/", "cookie-set c{n} 1", "click button --timeout 60s"]
                .map(|line| format!("-s=s{{n}} {line}\n"));
            let case = &case;
            scope.spawn(move || case.ok(&lines.concat().replace("{n}", &number.to_string())));
        }
    });
    assert_eq!(case.sh("list --json").json()["browsers"].as_array().unwrap().len(), 8);
    case.closes_having_seen(&["c0=1", "c1=1", "c2=1", "c3=1", "c4=1", "c5=1", "c6=1", "c7=1"]);
    leaves_nothing(&case);
}

on_both_browsers!(
    a_killed_browser_or_daemon_is_reported_and_blocks_nothing,
    a_crashed_tab_is_reported_and_replaced
);

fn a_killed_browser_or_daemon_is_reported_and_blocks_nothing(browser: Browser) {
    let case = Case::on(browser, PAGE);
    for (victim, report) in [(BROWSER, "the browser crashed"), (DAEMON, "daemon was killed")] {
        case.ok("open {base}/ --persistent");
        case.refrain.kill(case.refrain.pids(victim));
        case.refrain.wait_for_browser_to_end();
        case.sh("click button").exits(1).says(report);
        case.ok("open {base}/?again --persistent\nclick button");
        case.refrain.kill(case.refrain.pids(victim));
        // This time the next command comes at once.
        case.ok("open {base}/?soon --persistent\nclick button\nclose");
    }
    case.saw(&["clicked ?again", "clicked ?soon", "clicked ?again", "clicked ?soon"]);
    leaves_nothing(&case);
}

fn a_crashed_tab_is_reported_and_replaced(browser: Browser) {
    let case = Case::on(browser, PAGE).open("");
    let renderers = case
        .refrain
        .processes_with_ids()
        .into_iter()
        .filter(|(_, line)| line.contains("--type=renderer"));
    case.refrain.kill(renderers.map(|(pid, _)| pid).collect());
    wait_until("the crash to be known", || case.ok("tab-list").contains("[crashed]"));
    case.sh("click button").exits(1).says("the tab crashed");
    has(&case.ok("goto {base}/?new\nclick button\ntab-list"), &["- 0: (current)"]);
    case.closes_having_seen(&["clicked ?new"]);
}

#[test]
fn a_daemon_that_is_killed_sends_no_held_write() {
    let case = Case::new(super::PAY_FORM).open("--writes ask");
    case.sh("click text=Like").exits(3);
    case.sh("click text=Pay").exits(3);
    has(&case.ok("kill-all"), &["Killed 1 daemon process."]);
    assert!(case.refrain.approvals().is_empty());
    leaves_nothing(&case);
    case.saw(&[]);
}

#[test]
fn a_command_that_loses_its_session_has_an_unknown_outcome() {
    for ending in ["close", "kill-all"] {
        let case = Case::new(super::PAY_FORM).open("");
        case.site.reply("POST /pay", Reply::fault(refrain_tests::Fault::Silence));
        let paying = case.refrain.spawn(&["click", "text=Pay", "--timeout", "100s", "--json"]);
        case.site.wait_for("POST /pay");
        case.ok(ending);
        paying.wait().fails(4, "E_IN_DOUBT");
        assert_eq!(case.site.seen(), ["POST /pay"]);
    }
}

#[test]
fn a_daemon_keeps_none_of_its_callers_files_open() {
    let case = Case::new(PAGE);
    let script = "\"$0\" open 3>lock >/dev/null";
    output_of(case.refrain.command("sh").args(["-c", script]).arg(binary()));
    let files = std::fs::read_dir(format!("/proc/{}/fd", case.refrain.pids(DAEMON)[0])).unwrap();
    let mut paths = files.flat_map(|file| std::fs::read_link(file.unwrap().path()));
    assert!(!paths.any(|path| path == case.refrain.path("lock")));
}

#[test]
fn an_older_daemon_is_named_and_replaced() {
    let case = Case::new(PAGE);
    let older = case.refrain.path("older");
    // Another program writes it, as a file that this one had open could not be run yet.
    output_of(std::process::Command::new("cp").arg(binary()).arg(&older));
    output_of(case.refrain.command(&older).args(["open", case.site.base()]));
    case.sh("click button").exits(1).says("another version");
    has(&case.ok("list"), &["incompatible please re-open"]);
    case.ok("open {base}/\nclick button");
    assert_eq!(case.refrain.pids(DAEMON).len(), 1);
    case.closes_having_seen(&["clicked "]);
}

#[test]
fn an_idle_daemon_exits_and_says_so_later() {
    let case = Case::new(PAGE).open("--idle-timeout 300");
    leaves_nothing(&case);
    case.sh("snapshot").exits(1).says("idle");
}

#[test]
fn only_its_user_can_reach_the_socket_however_long_its_path() {
    let case = Case::new(PAGE);
    let home = case.refrain.home().join("long".repeat(40));
    std::fs::create_dir_all(home.join("sessions")).unwrap();
    case.refrain.env("REFRAIN_HOME", &home).secret("pw", "hunter-22");
    case.ok("open {base}/");
    let mode = |name: &str| home.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("sessions"), mode("sessions/default.sock")), (0o700, 0o600));
    let environment =
        std::fs::read(format!("/proc/{}/environ", case.refrain.pids(DAEMON)[0])).unwrap();
    assert!(!String::from_utf8_lossy(&environment).contains("hunter-22"));
    case.ok("close");
}

#[test]
fn close_ends_a_command_that_waits_and_a_wait_ends_with_its_client() {
    let case = Case::new(PAGE).open("");
    let has_waits = |count| {
        let store = rusqlite::Connection::open(case.refrain.home().join("refrain.db")).unwrap();
        store
            .query_row("SELECT count(*) FROM calls WHERE summary LIKE 'expect%'", [], |row| {
                row.get::<_, u32>(0)
            })
            .unwrap()
            == count
    };
    let waiting = case.refrain.spawn(&["wait", "text=Never", "--timeout", "1h"]);
    wait_until("the wait to begin", || has_waits(1));
    waiting.kill();
    case.ok("click button");
    let waiting = case.refrain.spawn(&["wait", "text=Never", "--timeout", "1h", "--json"]);
    wait_until("the wait to begin", || has_waits(2));
    case.closes_having_seen(&["clicked "]);
    waiting.wait().fails(1, "E_INTERRUPTED");
}

#[test]
fn open_starts_over_and_bad_options_leave_the_session_as_it_was() {
    let case = Case::new(PAGE).open("");
    case.ok("cookie-set a 1");
    case.sh("open --profile nobody").exits(1).says("no profile `nobody`");
    case.sh("open --browser firefox").exits(1).says("unsupported");
    case.sh("open --allow-site example.com").exits(1).says("https://example.com");
    case.sh("-s=../x open").exits(1).says("not a valid name for a session");
    has(&case.ok("cookie-list"), &["a=1"]);
    assert_eq!(case.ok("open {base}/\ncookie-list"), "No cookies found");
    let run = refrain_tests::id_of(&case.refrain.runs()[0]["id"]);
    for command in ["resume", "replay"] {
        case.sh(&format!("{command} {run}")).exits(2).says("is a browser session");
    }
    case.ok(&format!("report {run} -o report.html"));
    has(&case.refrain.read("report.html"), &["cookie-list"]);
}

#[test]
fn help_has_the_macro_commands_first_and_doctor_checks_the_gate() {
    let refrain = refrain_tests::Refrain::default();
    let help = refrain.ok("--help");
    assert!(help.find("compile") < help.find("snapshot") && help.lines().count() < 70, "{help}");
    has(&refrain.ok("--help click"), &["--modifiers"]);
    refrain.sh("snapshoot").exits(2).says("Did you mean `snapshot`?");
    has(&refrain.ok("doctor"), &["its write was stopped", "no display"]);
    refrain.env("REFRAIN_BROWSER", "/bin/true").sh("doctor").exits(2).says("fail  gate");
    refrain.sh("open --json").fails(1, "E_NO_BROWSER");
    refrain.wait_for_browser_to_end();
}
