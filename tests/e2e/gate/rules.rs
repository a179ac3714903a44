//! The rules for a write with no ticket: sites, `drop`, `allow`, GraphQL.

use refrain_tests::{Browser, Case, Reply, on_both_browsers};

use super::{DONE, GO, LINGER, PAY, go};

on_both_browsers!(
    unlisted_site_gets_no_get,
    unlisted_site_gets_no_write_even_if_allowed,
    link_to_an_unlisted_site_fails_the_run,
    redirect_to_an_unlisted_site_fails_the_run,
    listed_site_is_reached,
    websocket_is_refused_without_its_capability,
    websocket_passes_with_its_capability,
    secret_is_not_typed_into_another_listed_site,
    beacons_and_pings_are_discarded,
    violation_report_is_discarded,
    allow_tells_writes_apart_by_a_field,
    allowance_does_not_follow_a_307,
    head_and_options_are_no_writes,
    graphql_query_passes_and_mutation_is_held,
);

fn assert_other_site_got_nothing(case: &Case) {
    let requests = case.site.requests();
    assert!(!requests.iter().any(|request| request.is_to_other()), "{requests:#?}");
}

fn unlisted_site_gets_no_get(browser: Browser) {
    let case = Case::on(
        browser,
        r#"<img src="{other}/pixel" onerror="note('no image').then(() => show('Done'))">"#,
    );
    case.run(&[DONE]).succeeds();
    case.saw(&["no image"]);
    assert_other_site_got_nothing(&case);
}

fn unlisted_site_gets_no_write_even_if_allowed(browser: Browser) {
    let case = Case::on(browser, &go("send('{other}/order').catch(() => show('Done'))"));
    case.run_with(&[GO, DONE], &["--allow", "*"]).succeeds();
    case.saw(&[]);
    assert_other_site_got_nothing(&case);
}

fn link_to_an_unlisted_site_fails_the_run(browser: Browser) {
    let case = Case::on(browser, r#"<a href="{other}/away">Away</a>"#);
    case.run(&[r#"click: link "Away""#, LINGER]).fails(5, "E_SITE_DENIED").says(case.site.other());
    assert_other_site_got_nothing(&case);
}

fn redirect_to_an_unlisted_site_fails_the_run(browser: Browser) {
    let case = Case::on(browser, "");
    case.site.reply("/away", Reply::redirect(302, case.site.other()));
    case.run(&["goto: /away"]).fails(5, "E_SITE_DENIED");
    assert_other_site_got_nothing(&case);
}

fn listed_site_is_reached(browser: Browser) {
    let case =
        Case::on(browser, r#"<a href="{other}/away">Away</a>"#).with(r#"sites: ["{other}"]"#);
    case.site.page("/away", &go("note(location.hostname)"));
    case.run(&[r#"click: link "Away""#, GO]).succeeds();
    case.saw(&["localhost"]);
}

const SOCKET_PAGE: &str =
    "<script>new WebSocket(`ws://${location.host}/live`).onclose = () => show('Done')</script>";

fn websocket_is_refused_without_its_capability(browser: Browser) {
    let case = Case::on(browser, SOCKET_PAGE);
    case.run(&[DONE]).succeeds();
    case.saw(&[]);
}

fn websocket_passes_with_its_capability(browser: Browser) {
    let case = Case::on(browser, SOCKET_PAGE).with("capabilities: [websocket]");
    case.run(&[DONE]).succeeds();
    case.saw(&["WEBSOCKET /live"]);
}

fn secret_is_not_typed_into_another_listed_site(browser: Browser) {
    let case = Case::on(browser, r#"<iframe src="{other}/login"></iframe>"#);
    let case = case.with(r#"sites: ["{other}"]"#).with("secrets: [pin]");
    case.site.page("/login", r#"<label>PIN <input type=password oninput="note(value)"></label>"#);
    case.refrain.secret("pin", "walnut&Harp 90");
    case.run(&[r#"fill: label "PIN", secret: pin"#]).fails(5, "E_SITE_DENIED");
    case.saw(&[]);
}

fn beacons_and_pings_are_discarded(browser: Browser) {
    let page = r#"<a href=/next ping=/ping onclick="navigator.sendBeacon('/clicked', '1')">Next</a>
        <script>onpagehide = () => navigator.sendBeacon('/left', '1')</script>"#;
    let case = Case::on(browser, page);
    case.site.page(
        "/next",
        "Done <script>onpagehide = () => navigator.sendBeacon('/closed', '1')</script>",
    );
    case.run(&[r#"click: link "Next""#, DONE]).succeeds();
    case.saw(&[]);
}

fn violation_report_is_discarded(browser: Browser) {
    let case = Case::on(browser, "");
    let page =
        Reply::page(r#"<img src=/banned onerror="note('violated').then(() => show('Done'))">"#);
    case.site.reply(
        "/",
        page.with_header("content-security-policy", "img-src 'none'; report-uri /report"),
    );
    case.run(&[DONE]).succeeds();
    case.saw(&["violated"]);
}

#[test]
fn drop_comes_before_allow() {
    let case = Case::new(&go(
        "Promise.allSettled([send('/stats/click'), send('/search')]).then(() => show('Done'))",
    ));
    let case = case.with("drop: [POST /stats/*]").with("allow: [POST /**]");
    case.run(&[GO, DONE]).succeeds();
    case.saw(&["POST /search"]);
}

#[test]
fn write_of_a_gate_is_held_despite_allow() {
    let case =
        Case::new(&format!("{}<button>Pay</button>", go("send('/pay')"))).with("allow: [POST /**]");
    case.run_with(&[GO, LINGER, PAY], &["--yes", "--allow", "*"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn allowed_write_passes_each_time() {
    let case = Case::new(&go("send('/search')")).with("allow: [POST /search]");
    case.run(&[GO, GO]).succeeds();
    case.saw(&["POST /search", "POST /search"]);
}

#[test]
fn allow_flag_passes_only_what_it_matches() {
    let case = Case::new(&go("send('/lists/7').then(() => send('/lists/7/erase'))"));
    case.run_with(&[GO, LINGER], &["--allow", "POST /lists/*"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /lists/7"]);
}

/// Sends two bodies to `/profile`, of which only the first may pass.
fn second_body_is_held(browser: Browser, second: &str) {
    let script = format!(
        "send('/profile', new URLSearchParams('do=save')).then(() => send('/profile', new URLSearchParams('{second}')))"
    );
    let case = Case::on(browser, &go(&script)).with("allow: [POST /profile do=save]");
    case.run(&[GO, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /profile"]);
    assert!(case.site.requests().iter().any(|request| request.text() == "do=save"));
}

fn allow_tells_writes_apart_by_a_field(browser: Browser) {
    second_body_is_held(browser, "do=erase");
}

#[test]
fn repeated_field_matches_no_allowance() {
    second_body_is_held(Browser::Shell, "do=save&do=erase");
}

fn allowance_does_not_follow_a_307(browser: Browser) {
    let case = Case::on(browser, &go("send('/search')")).with("allow: [POST /search]");
    case.site.reply("/search", Reply::redirect(307, "/order"));
    case.run(&[GO, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /search"]);
}

fn head_and_options_are_no_writes(browser: Browser) {
    let case = Case::on(
        browser,
        &go("for (const method of ['HEAD', 'OPTIONS']) fetch('/list', { method })"),
    );
    case.run(&[GO]).succeeds();
    case.saw(&["HEAD /list", "OPTIONS /list"]);
}

fn json_case(browser: Browser, script: &str) -> Case {
    let ask = "<script>
        const ask = (url, value) => send(url, new Blob([JSON.stringify(value)], { type: 'application/json' }));
    </script>";
    Case::on(browser, &format!("{ask}{}", go(script)))
}

fn graphql_query_passes_and_mutation_is_held(browser: Browser) {
    let case = json_case(
        browser,
        "ask('/api/graphql', { query: '{ me { name } }' }).then(() => ask('/api/graphql', { query: 'mutation { quit }' }))",
    );
    case.run(&[GO, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /api/graphql"]);
    assert!(!case.site.requests().iter().any(|request| request.text().contains("mutation")));
}

#[test]
fn graphql_query_passes_at_a_listed_path() {
    let case =
        json_case(Browser::Shell, "ask('/data', { query: '{ me { name } }', variables: {} })")
            .with("graphql: [/data]");
    case.run(&[GO]).succeeds();
    case.saw(&["POST /data"]);
}

#[test]
fn query_with_other_keys_is_held() {
    let case = json_case(Browser::Shell, "ask('/graphql', { query: '{ me }', transfer: 500 })");
    case.run(&[GO, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn query_at_another_path_is_held() {
    let case = json_case(Browser::Shell, "ask('/order', { query: '{ me }' })");
    case.run(&[GO, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}
