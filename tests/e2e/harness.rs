//! The harness's own checks, since a blind one would let every other test pass.

use refrain_tests::real::{self, Django};
use refrain_tests::{Browser, Desktop, Process, Refrain, Site};

#[test]
#[should_panic(expected = "a secret was stored or printed")]
fn stored_secret_fails_the_test() {
    Refrain::default().secret("pin", "a b&c").write("log", "pin: a b&c");
}

#[test]
#[should_panic(expected = "a secret was stored or printed")]
fn url_encoded_secret_fails_the_test() {
    Refrain::default().secret("pin", "a b&c").write("log", b"\xff/login?pin=a+b%26c");
}

#[test]
fn every_django_version_starts_with_fresh_users() {
    for version in Django::VERSIONS {
        let django = Django::start(version);
        django.add_users(&["bob"]);
        assert_eq!(django.users(), ["admin", "bob"]);
        assert!(
            real::get(&django.base, "/admin/login/").unwrap().contains("Django administration")
        );
    }
}

#[test]
fn todomvc_is_served() {
    assert!(real::get(real::todomvc().base(), "/examples/backbone/").unwrap().contains("new-todo"));
}

#[test]
fn desktop_gives_a_window_real_input() {
    let page = r#"<title>Pad</title>
        <textarea style="position: fixed; inset: 0; width: 100%; height: 100%" onkeydown="if (event.key == 'Enter') note(value)"></textarea>
        <script>onmousemove = () => { onmousemove = null; note('ready') }</script>"#;
    let (desktop, site, refrain) = (Desktop::start(), Site::start(), Refrain::default());
    site.page("/", page);
    let mut chromium = refrain.bare_browser(Browser::Full, &site);
    let mut chromium = Process::start(chromium.env("DISPLAY", desktop.display()));
    desktop.focus_window("Pad");
    refrain_tests::wait_until("the page to take input", || {
        desktop.move_to((310, 410));
        desktop.move_to((300, 400));
        !site.seen().is_empty()
    });
    desktop.click((300, 400));
    desktop.type_text("Hello, desk");
    desktop.press("Return");
    site.wait_for("Hello, desk");
    desktop.screenshot(&refrain.path("screen.png"));
    assert!(std::fs::read(refrain.path("screen.png")).unwrap().starts_with(b"\x89PNG"));
    desktop.close_window();
    refrain_tests::wait_until("the browser to end", || chromium.has_ended());
}
