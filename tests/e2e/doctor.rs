//! What `doctor` says of a machine that is not in order.

use std::fs::{File, Permissions};
use std::os::unix::fs::{FileExt, PermissionsExt};

use refrain_tests::{Browser, Refrain};

use crate::browse::{has, lacks};

/// What it prints with this shell script as the browser.
fn doctor_with(script: &str) -> String {
    let refrain = Refrain::default();
    let path = refrain
        .write("headless-browser", format!("#!/bin/sh\n{script}\n"))
        .path("headless-browser");
    std::fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    refrain.env("REFRAIN_BROWSER", path).sh("doctor").stdout
}

#[test]
fn it_asks_the_browser_about_its_sandbox() {
    let browser = Browser::Shell.path();
    let printed = doctor_with(&format!(
        "exec {} --no-sandbox --disable-seccomp-filter-sandbox \"$@\"",
        browser.display()
    ));
    has(
        &printed,
        &["ok    gate", "note  sandbox", "--no-sandbox and --disable-seccomp-filter-sandbox"],
    );
}

#[test]
fn it_names_the_policy_that_stopped_the_browser() {
    let printed =
        doctor_with("echo 'DevTools remote debugging is disallowed by the system admin.' >&2");
    has(
        &printed,
        &[
            "fail  gate      the policy RemoteDebuggingAllowed = false",
            "note  sandbox   it is not known",
        ],
    );
}

#[test]
fn a_damaged_store_is_called_damaged() {
    let refrain = Refrain::default();
    refrain.env("REFRAIN_BROWSER", "/bin/true").ok("runs");
    let store = File::options().write(true).open(refrain.home().join("refrain.db")).unwrap();
    // The second page is a table's, so the store still opens. The first has the header.
    for offset in [4096, 0] {
        store.write_all_at(&[0xff; 4096], offset).unwrap();
        let doctor = refrain.sh("doctor").exits(1).says("fail  store");
        for outcome in [doctor, refrain.sh("runs").exits(1)] {
            let printed = outcome.stdout + &outcome.stderr;
            has(&printed, &["refrain.db is damaged", "backup"]);
            lacks(&printed, &["disk space"]);
        }
    }
}
