//! Requests, routes and HTTP calls.

use refrain_tests::{Case, Reply};

use super::{has, lacks};

#[test]
fn requests_are_listed_with_their_parts() {
    let case =
        Case::new("<img src=/dot.png><button onclick=\"send('/save', 'a=1')\">Save</button>");
    case.site.reply("/dot.png", Reply::bytes("application/zip", [0xff, 0, 0xfe])).reply(
        "POST /save",
        Reply::bytes("application/json", "{\"id\":7}").with_header("x-mark", "yes"),
    );
    let listed = case.ok("open {base}/\nclick button\nrequests");
    has(
        &listed,
        &[&format!("3. [POST] {} => [200]", case.site.url("/save")), "2 static requests not shown"],
    );
    lacks(&case.ok("requests --static --filter save"), &["dot.png"]);
    has(&case.ok("request 3"), &["type:      fetch", "x-mark: yes", "Run `request-body 3`"]);
    assert_eq!(
        ["request-body 3", "response-body 3"].map(|line| case.ok(line)),
        ["a=1", "{\"id\":7}"]
    );
    has(&case.ok("request-headers 3"), &["content-type: text/plain"]);
    case.ok("fetch /dot.png");
    assert_eq!(
        std::fs::read(case.refrain.path(&case.ok("response-body 4"))).unwrap(),
        [0xff, 0, 0xfe]
    );
    case.ok("requests --clear");
    case.sh("request 3").exits(1);
}

#[test]
fn routes_answer_in_the_servers_place_or_change_headers() {
    let case = Case::new("").open("");
    case.ok("route '**/api/*' --status 201 --body mocked --content-type text/plain\nroute '**/real' --header 'X-Mine: 1' --remove-header referer");
    has(&case.ok("fetch /api/users --body x"), &["[201]", "mocked"]);
    has(&case.ok("fetch {other}/api/users --body-json {}"), &["mocked"]);
    case.ok("fetch /real");
    let real = case.site.requests().pop().unwrap();
    assert_eq!((real.header("x-mine"), &*real.path), (Some("1"), "/real"));
    has(&case.ok("route-list"), &["1. **/api/* (status=201, body=mocked, contentType=text/plain)"]);
    case.sh("route '**' --header 'Host: elsewhere'").exits(1);
    has(&case.ok("unroute '**/api/*'"), &["Removed 1 route(s)"]);
    case.ok("fetch /api/users --body y");
    case.closes_having_seen(&["POST /api/users"]);
}

#[test]
fn an_offline_browser_reaches_nothing() {
    let case = Case::new("").open("");
    assert_eq!(case.ok("network-state-set offline\n--raw eval navigator.onLine"), "false");
    case.sh("fetch /note?text=offline").exits(1);
    case.sh("tab-new {base}/note?text=tab").exits(1).says("DISCONNECTED");
    case.ok("network-state-set online\ngoto {base}/\nfetch /note?text=online");
    case.closes_having_seen(&["online"]);
}

#[test]
fn a_call_has_the_pages_cookies() {
    let case = Case::new("").open("");
    case.site.route("/echo", |request| {
        let kind = request.header("content-type").unwrap_or_default();
        Reply::bytes(
            "text/plain",
            format!("{} {:?} {kind} {}", request.method, request.cookie("sid"), request.text()),
        )
        .with_status(418)
    });
    case.ok("cookie-set sid 7 --httpOnly");
    assert_eq!(
        case.ok("--raw fetch /echo --form a=1 --form 'a=b c'"),
        "POST Some(\"7\") application/x-www-form-urlencoded a=1&a=b+c"
    );
    let answer = case.sh("fetch /echo -X put --body-json '{\"n\": 1}' --json").succeeds().json();
    assert_eq!(
        (&answer["response"]["status"], &answer["result"]),
        (&418.into(), &"PUT Some(\"7\") application/json {\"n\":1}".into())
    );
    case.sh("fetch /echo -H 'Range: bytes=0-1'").exits(5);
    case.sh("fetch /echo -X GET --body x").exits(1).says("has no body");
    case.ok("open");
    case.sh("fetch {base}/echo --body x").exits(1).says("shows no site");
    case.closes_having_seen(&["POST /echo", "PUT /echo"]);
}
