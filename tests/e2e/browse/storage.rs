//! Cookies, storage and state files.

use std::os::unix::fs::PermissionsExt;

use refrain_tests::Case;

use super::{has, lacks};

#[test]
fn cookies_and_storage_are_read_and_written() {
    let case = Case::new(
        "<script>note(`${document.cookie}|${localStorage.k}|${sessionStorage.k}`)</script>",
    )
    .open("");
    case.ok("cookie-set a 1\ncookie-set b 2 --path /deep --sameSite Strict\nlocalstorage-set k 'l v'\nsessionstorage-set k -1\nreload");
    assert_eq!(case.ok("cookie-list --path /deep"), "b=2 (domain: 127.0.0.1, path: /deep)");
    has(&case.ok("cookie-get b"), &["sameSite: Strict"]);
    assert_eq!(
        ["localstorage-list", "sessionstorage-get k"].map(|line| case.ok(line)),
        ["k=l v", "k=-1"]
    );
    case.sh("cookie-set 'a;b' 1").exits(1).says("does not take");
    case.ok("cookie-delete a\nlocalstorage-delete k\nsessionstorage-clear\nreload");
    assert_eq!(case.ok("cookie-clear\ncookie-list"), "No cookies found");
    case.closes_having_seen(&["|undefined|undefined", "a=1|l v|-1", "|undefined|undefined"]);
}

#[test]
fn a_state_has_every_origin_that_was_visited_and_replaces_what_is_there() {
    let case = Case::new(
        "<script>note(`${location.hostname} ${localStorage.k} ${document.cookie}`)</script>",
    );
    case.site.page("/quiet", "");
    case.ok("open {other}/quiet\nlocalstorage-set k far\ngoto {base}/quiet\nlocalstorage-set k near\ncookie-set a 1\nstate-save state.json");
    assert_eq!(
        case.refrain.path("state.json").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    lacks(&case.ok("tab-list"), &["- 1:"]);
    case.refrain.write(
        "state.json",
        format!("\u{feff}{}", case.refrain.read("state.json").replace('\n', "\r\n")),
    );
    case.ok("open {base}/quiet\ncookie-set old 1\nlocalstorage-set k old\nstate-load state.json\ngoto {other}/\ngoto {base}/");
    for (text, cause) in [
        ("{}", "neither"),
        ("{\"cookies\": [{\"name\": \"a\", \"value\": 31337}]}", "wrong kind"),
        ("[", "line 1"),
        (
            "{\"cookies\": [{\"name\": \"a;\", \"value\": \"1\", \"domain\": \"x\"}]}",
            "does not take",
        ),
    ] {
        lacks(
            &case
                .refrain
                .write("bad.json", text)
                .sh("state-load bad.json")
                .exits(1)
                .says(cause)
                .stdout,
            &["31337"],
        );
    }
    has(&case.ok("cookie-list"), &["a=1"]);
    case.closes_having_seen(&["localhost far ", "127.0.0.1 near a=1"]);
    assert!(case.site.requests().iter().all(|request| !request.path.contains(".refrain")));
}
