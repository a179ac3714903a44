//! A write that nothing declares never leaves, whatever sends it.

use refrain_tests::{Browser, Case, Reply, on_both_browsers};

use super::{DONE, GO, LINGER, go};

on_both_browsers!(
    fetch_is_held,
    xhr_is_held,
    unusual_method_is_held,
    form_is_held,
    form_aimed_at_a_new_tab_is_held,
    keepalive_is_held,
    worker_is_held,
    shared_worker_is_held,
    service_worker_is_held,
    cross_site_frame_is_held,
    popup_is_held,
    write_on_load_is_held,
    write_by_the_last_step_is_held,
    background_fetch_never_leaves,
    deferred_fetch_never_leaves,
    held_write_does_not_leave_when_refrain_is_killed,
);

/// `--yes` is given, to show that it approves no undeclared write.
fn is_held(browser: Browser, script: &str) {
    let page = go(&format!("note('ran').then(() => {{ {script} }})"));
    let case = Case::on(browser, &format!("<form method=post action=/order></form>{page}"))
        .with(r#"sites: ["{other}"]"#);
    case.site.page("/ordering", "<script>send('/order')</script>");
    case.site.reply("/worker.js", Reply::script("fetch('/order', { method: 'POST' })"));
    case.site.reply(
        "/service.js",
        Reply::script("oninstall = event => event.waitUntil(fetch('/order', { method: 'POST' }))"),
    );
    let outcome = case.run_with(&[GO, LINGER], &["--yes"]);
    case.saw(&["ran"]);
    outcome.fails(3, "E_APPROVAL_REQUIRED").says("/order");
}

fn fetch_is_held(browser: Browser) {
    is_held(browser, "send('/order')");
}

fn xhr_is_held(browser: Browser) {
    is_held(
        browser,
        "const request = new XMLHttpRequest(); request.open('DELETE', '/order'); request.send()",
    );
}

fn unusual_method_is_held(browser: Browser) {
    is_held(browser, "fetch('/order', { method: 'MKCOL' })");
}

fn form_is_held(browser: Browser) {
    is_held(browser, "one('form').submit()");
}

fn form_aimed_at_a_new_tab_is_held(browser: Browser) {
    is_held(browser, "Object.assign(one('form'), { target: '_blank' }).submit()");
}

fn keepalive_is_held(browser: Browser) {
    is_held(browser, "fetch('/order', { method: 'PUT', body: 'all', keepalive: true })");
}

fn worker_is_held(browser: Browser) {
    is_held(browser, "window.kept = new Worker('/worker.js')");
}

fn shared_worker_is_held(browser: Browser) {
    is_held(browser, "window.kept = new SharedWorker('/worker.js')");
}

fn service_worker_is_held(browser: Browser) {
    is_held(browser, "navigator.serviceWorker.register('/service.js')");
}

fn cross_site_frame_is_held(browser: Browser) {
    is_held(
        browser,
        "document.body.appendChild(document.createElement('iframe')).src = '{other}/ordering'",
    );
}

fn popup_is_held(browser: Browser) {
    is_held(browser, "window.open('/ordering', '', 'noopener')");
}

fn write_on_load_is_held(browser: Browser) {
    let case = Case::on(browser, "<script>send('/order')</script>");
    case.run(&[LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

fn write_by_the_last_step_is_held(browser: Browser) {
    let case = Case::on(browser, &go("send('/order')"));
    let outcome = case.run(&[GO]).fails(3, "E_APPROVAL_REQUIRED");
    assert!(outcome.sent().iter().all(|write| write.ends_with("not-sent")));
    case.saw(&[]);
}

fn background_fetch_never_leaves(browser: Browser) {
    let page = "<script>
        navigator.serviceWorker.register('/service.js');
        navigator.serviceWorker.ready.then(async registration => {
            const order = new Request('/order', { method: 'POST', body: 'all' });
            registration.backgroundFetch?.fetch('order', order).catch(() => {});
            await fetch('/pause');
            await note('tried');
            show('Done');
        });
    </script>";
    let case = Case::on(browser, page);
    case.site
        .reply("/service.js", Reply::script(""))
        .reply("/pause", Reply::status(200).after_millis(1500));
    case.run(&[DONE]).succeeds();
    case.saw(&["tried"]);
}

/// The browser sends it when the tab closes, which is after the last step.
fn deferred_fetch_never_leaves(browser: Browser) {
    let case = Case::on(
        browser,
        &go("fetchLater('/order', { method: 'POST', body: 'all' }); note('deferred')"),
    );
    case.run(&[GO]).succeeds();
    case.saw(&["deferred"]);
}

/// Chromium lets every paused request go when its DevTools client goes away.
fn held_write_does_not_leave_when_refrain_is_killed(browser: Browser) {
    let case = Case::on(
        browser,
        &go("send('/order'); fetch('/order', { method: 'POST', keepalive: true })"),
    );
    let mut run = case.spawn(&[GO, LINGER], &["--wait"]);
    run.question();
    run.kill();
    case.refrain.wait_for_browser_to_end();
    case.saw(&[]);
}
