//! A trace of a flow on a stock Django admin, and what it costs.

use std::time::Instant;

use refrain_tests::peers::Playwright;
use refrain_tests::real::Django;
use refrain_tests::{Refrain, binary, output_of, recording};

use crate::browse::{has, lacks};

/// It prints the times of runs with and without a trace, which take turns for `TRACE_ROUNDS` rounds.
#[test]
fn every_step_is_traced_and_no_login() {
    let (refrain, django) = (Refrain::default(), Django::start("4.2"));
    refrain.secret("password", Django::PASSWORD).secret("new_password", "fig&Oboe 73/y");
    let flow = recording("django-add-and-delete-user.yaml");
    let time = |options: &[&str]| {
        let (mut command, began) = (refrain.command(binary()), Instant::now());
        output_of(command.args(["run", &flow, "--base", &django.base, "--yes"]).args(options));
        began.elapsed().as_secs_f64()
    };
    let rounds = std::env::var("TRACE_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let times: (Vec<_>, Vec<_>) =
        (0..rounds).map(|_| (time(&[]), time(&["--trace", "t.zip"]))).unzip();
    let [plain, traced] = [times.0, times.1].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("median: {plain:.2} s, and {traced:.2} s with a trace: {:.2} times", traced / plain);
    assert_eq!(django.deletions(), 2 * rounds);

    let playwright = Playwright::default();
    let (text, _) = super::unpack(&playwright, &refrain.path("t.zip"));
    println!("{} pictures", text.matches("screencast-frame").count());
    assert_eq!(text.matches(r#""snapshotName":"after@"#).count(), 15);
    has(
        &text,
        &["csrfmiddlewaretoken=••••••&username=admin&password=••••••", "deleted successfully"],
    );
    let sessions = django.rows("SELECT session_key FROM django_session");
    assert_eq!(sessions.len(), 2 * rounds);
    lacks(&text, &sessions.iter().map(String::as_str).collect::<Vec<_>>());
    lacks(&text, &["Tuba", "Oboe"]);
    has(&playwright.trace("requests --method POST"), &["302"]);
    has(&playwright.trace("errors"), &["No errors"]);
}
