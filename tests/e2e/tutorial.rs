//! The tutorial, with the commands and the output that its page shows.

mod camera;
mod page;

use camera::Camera;
use page::{Page, Step};
use refrain_tests::real::free_port;
use refrain_tests::{Browser, Refrain, Terminal, id_of, wait_until};

use crate::record::person::Person;
use crate::unattended::schedule::use_fake_crontab;

const ORDERS: [&str; 3] = [
    "Order 1: 2 × Sencha, to 1 Example Street",
    "Order 2: 3 × Sencha, to 1 Example Street",
    "Order 3: 4 × Sencha, to 1 Example Street",
];

#[test]
fn a_beginner_gets_from_a_recording_to_a_scheduled_run() {
    let person = Person::at("");
    let (refrain, port) = (&person.refrain, free_port().to_string());
    let (mut page, camera) = (Page::read(), Camera::new(&person));
    use_fake_crontab(refrain);

    let serve = page.next("refrain demo").with("8040", &port);
    let shop = refrain.in_terminal(&serve.arguments());
    serve.shows(&shop.wait_for("is open"));
    // The person finds elements through a proxy, so the recording has the proxy's address.
    person.forward_to(&format!("http://127.0.0.1:{port}"));
    page.replace("http://127.0.0.1:8040", person.site.base());

    record(&person, &page.next("refrain record"), &camera);
    has_orders(&shop, 1);
    let flow = page.next("cat");
    flow.shows(&refrain.read(flow.arguments()[0]));

    refrain.env("REFRAIN_BROWSER", Browser::Shell.path());
    let replay = page.next("refrain run");
    answer(refrain, &replay, "n", 3);
    has_orders(&shop, 1);
    let run = id_of(&refrain.runs()[0]["id"]);
    answer(refrain, &page.next("refrain resume").with("RUN", &run), "y", 0);
    has_orders(&shop, 2);

    page.next("refrain runs").succeeds(refrain);
    page.next("refrain report").with("RUN", &run).succeeds(refrain);
    let report = refrain.read(&format!("refrain-{run}.html"));
    assert!(["Place order", "denied", "sent once"].iter().all(|text| report.contains(text)));

    // Left to choose, Refrain might take the machine's real systemd.
    page.next("refrain schedule add").with("--every", "--scheduler cron --every").succeeds(refrain);
    let start = page.next("refrain schedule run").with(" &", "");
    assert!(refrain.read("table").contains(&start.arguments().join(" ")));
    let mut job = refrain.spawn(&start.arguments());
    let question = id_of(&job.question()["id"]);
    page.next("refrain approvals").succeeds(refrain);
    assert_eq!(page.next("refrain show").arguments(), ["show"]);
    let dashboard = refrain.dashboard();
    let card = dashboard.run("return await page.locator('.question').innerText();");
    assert!(card.as_str().unwrap().contains("4 × Sencha"), "{card}");
    camera.photograph_pages(&dashboard, &report);
    has_orders(&shop, 2);
    page.next("refrain approve").with("ID", &question).succeeds(refrain);
    job.wait().succeeds();
    has_orders(&shop, 3);

    page.next("refrain schedule remove").succeeds(refrain);
    assert_eq!(refrain.read("table").trim(), "");
    page.assert_finished();
    camera.film_terminal(&replay.command);
    has_orders(&shop, 3);
}

/// Orders tea in the window, and lets the basket pass in the review.
fn record(person: &Person, step: &Step, camera: &Camera<'_>) {
    let terminal = person.refrain.in_terminal(&step.arguments());
    person.desktop.focus_window(" - Chromium");
    camera.fit_window();
    // A field with no id, words or class is known as ".", and Sencha's is the first.
    camera.click(".").press("ctrl+a");
    camera.type_text("2");
    camera.click("Buy");
    camera.click("#address");
    camera.type_text("1 Example Street");
    camera.photograph("record");
    camera.click("Place order");
    wait_until("the receipt", || {
        person.site.requests().iter().any(|seen| seen.field("page").as_deref() == Some("/orders/1"))
    });
    camera.frame(1200);
    person.press_until("ctrl+w", || terminal.screen().contains("Keep these"));

    let mut screens = String::new();
    for (question, keys) in [
        ("Enter to keep them", &["Down", "Enter"][..]),
        ("stop for approval", &["Down", "Enter"]),
        ("pass POST /basket", &["Enter"]),
        ("become parameters", &["Enter"]),
        ("Name for “2”", &["Enter"]),
        ("Name for “1 Example Street”", &["Enter"]),
    ] {
        screens += &terminal.wait_for(question);
        keys.iter().for_each(|key| terminal.press(key));
    }
    step.shows(&(screens + &terminal.wait().succeeds().stdout));
}

#[track_caller]
fn answer(refrain: &Refrain, step: &Step, key: &str, status: i32) {
    let terminal = refrain.in_terminal(&step.arguments());
    terminal.wait_for("Approve? [y/N]");
    terminal.type_line(key);
    step.shows(&terminal.wait().exits(status).stdout);
}

/// Asserts that the shop has printed just the first `count` orders.
#[track_caller]
fn has_orders(shop: &Terminal<'_>, count: usize) {
    let screen = shop.wait_for(ORDERS[count - 1]);
    let orders: Vec<_> =
        screen.lines().map(str::trim_end).filter(|line| line.starts_with("Order")).collect();
    assert_eq!(orders, ORDERS[..count]);
}

#[test]
fn a_shop_whose_port_is_taken_names_the_option() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    Refrain::default().call(&["demo", "--serve", "--port", &port]).exits(1).says("another --port");
}
