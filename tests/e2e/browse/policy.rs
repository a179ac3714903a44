//! Policy files.

use refrain_tests::Case;

use super::{PAY_FORM, has, lacks};

fn under(policy: &str) -> Case {
    let case = Case::new(&format!("<input type=password aria-label=Password>{PAY_FORM}"));
    case.refrain.write("policy.toml", policy).share_compiled_code();
    case.open("--policy policy.toml")
}

#[test]
fn a_denied_command_does_nothing_and_neither_does_a_snippet() {
    let case = under("\u{feff}deny = ['Click', 'eval', 'cookie-*']\r\n");
    for line in [
        "click text=Pay",
        "eval 1",
        "cookie-list",
        "run-code 'page => page.getByText(\"Pay\").click()'",
        "run-code 'page => page.evaluate(\"1\")'",
    ] {
        case.sh(&format!("{line} --json")).fails(3, "E_DENIED");
    }
    case.ok("fill label=Amount 1\nrun-code 'page => page.title()'");
    case.closes_having_seen(&[]);
}

#[test]
fn the_default_covers_what_is_not_listed_and_the_strictest_rule_wins() {
    let case = under("default = 'deny'\nallow = ['goto', 'hover', 'tab-*']\ndeny = ['tab-new']");
    lacks(&case.ok("goto /"), &["Snapshot"]);
    case.sh("snapshot").exits(3);
    case.sh("tab-new").exits(3);
    case.ok("tab-list\nhover text=Pay");
    std::fs::write(case.refrain.home().join("policy.toml"), "deny = ['hover']").unwrap();
    case.sh("hover text=Pay").exits(3);
    case.ok("open {base}/");
    case.sh("hover text=Pay").exits(3);
}

#[test]
fn a_yes_covers_that_very_command_once() {
    let case = under("ask = ['click', 'fill']");
    case.refrain.watch_for("tiny");
    let asked = case.sh("click text=Like --json").fails(3, "E_APPROVAL_REQUIRED").json();
    has(asked["question"]["command"].as_str().unwrap(), &["click button \"Like\""]);
    case.sh("click text=Like").exits(3);
    case.ok(&format!("approve {}", case.refrain.only_question()));
    case.ok("click text=Like");
    case.sh("click text=Like").exits(3);
    case.ok(&format!("approve {}", case.refrain.only_question()));
    case.sh("click text=Pay").exits(3);
    case.ok(&format!("deny {}", case.refrain.only_question()));
    case.sh("click text=Pay --json").fails(3, "E_DENIED");
    let mut filling = case.refrain.spawn(&["fill", "label=Password", "tiny", "--wait"]);
    has(filling.approve()["command"].as_str().unwrap(), &["text=\"••••••\""]);
    filling.wait().succeeds();
    case.closes_having_seen(&["POST /like"]);
}

#[test]
fn a_policy_that_cannot_be_read_stops_everything() {
    let case = under("");
    for (policy, cause) in [
        ("deny = ['clik']", "Did you mean `click`?"),
        ("denied = []", "unknown field"),
        ("deny = [", "line 1"),
        ("default = 'no'", "unknown variant"),
    ] {
        case.refrain.write("bad.toml", policy).sh("open --policy bad.toml").exits(1).says(cause);
        std::fs::write(case.refrain.home().join("policy.toml"), policy).unwrap();
        case.sh("click text=Pay").exits(1).says(cause);
    }
    case.sh("open --policy missing.toml").exits(1).says("missing.toml");
    case.closes_having_seen(&[]);
}

#[test]
fn a_command_is_also_held_to_the_rules_of_those_that_it_does_the_work_of() {
    let case = under("deny = ['eval', 'press', 'snapshot', 'dialog-accept']\nask = ['goto']");
    for line in [
        "tab-new {base}/note?text=tab",
        "fill label=Amount 1 --submit",
        "find Pay",
        "screenshot --annotate",
        "run-code 'page => page.getByText(\"Pay\").click({ dialog: \"accept\" })'",
    ] {
        case.sh(line).exits(3);
    }
    case.sh("goto 'data:text/html,<script></script>' --json").fails(3, "E_DENIED");
    std::fs::write(case.refrain.home().join("policy.toml"), "deny = ['goto']").unwrap();
    case.sh("open {base}/note?text=open --json").fails(3, "E_DENIED");
    case.closes_having_seen(&[]);
}

#[test]
fn a_yes_lapses_when_the_command_would_do_something_else() {
    let case = under("ask = ['click', 'dialog-accept', 'fetch']");
    let approve = |line: &str| {
        case.sh(line).exits(3);
        let shown = case.ok("approvals");
        case.ok(&format!("approve {}", case.refrain.only_question()));
        shown
    };
    has(&approve("click text=Pay"), &["Amount = 5"]);
    case.ok("fill label=Amount 9999");
    has(&approve("click text=Pay"), &["Amount = 9999"]);
    case.ok("eval 'confirm(\"Save?\")'");
    has(&approve("dialog-accept"), &["Save?"]);
    case.ok("dialog-dismiss\neval 'confirm(\"Wipe?\") && send(\"/wipe\")'");
    has(&approve("dialog-accept"), &["Wipe?"]);
    case.refrain.watch_for("hunter").ok("dialog-dismiss");
    approve(
        "fetch http://me:hunter@127.0.0.1:9/ --form password=hunter -H 'Authorization: hunter'",
    );
    case.sh("goto http://me:hunter@127.0.0.1:9/").exits(5);
    case.closes_having_seen(&[]);
}
