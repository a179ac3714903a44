//! Dates and parts of texts, without a script.

use refrain_tests::Case;
use serde_json::json;

const FORM: &str = "<p>Order #417, due 2031-01-31</p><form method=post action=/pay><input name=on aria-label=On><button>Pay</button></form>
<b></b><script>document.querySelector('b').append(new Date().toLocaleDateString('sv'))</script>";

#[test]
fn today_is_the_pages_and_a_part_of_a_text_reaches_the_server() {
    // At any hour, these two are on different days.
    for (flows, machines) in
        [("Pacific/Kiritimati", "Pacific/Pago_Pago"), ("Pacific/Pago_Pago", "Pacific/Kiritimati")]
    {
        let case = Case::new(FORM)
            .with(&format!("browser: {{ timezone: {flows} }}"))
            .with("outputs: [today, shown, order, note]");
        case.refrain.env("TZ", machines);
        let outcome = case
            .run_with(
                &[
                    "set: today, date: today",
                    "read: css \"b\", as: shown",
                    "read: css \"p\", as: line",
                    r"set: order, value: '${line}', match: '#(?<id>\d+), due (?<due>\S+)'",
                    "set: note, value: '${line}', match: 'Note: (.*)', optional: true",
                    "set: on, date: '${order.due} + 1 month', format: '%d.%m.%Y'",
                    "fill: textbox \"On\", value: '${order.id}-${on}'",
                    "click: button \"Pay\", gate: pay, writes: [POST /pay]",
                ],
                &["--yes"],
            )
            .succeeds();
        assert_eq!(outcome.output("today"), outcome.output("shown"));
        assert_eq!(outcome.output("note"), json!(null));
        let sent = case.site.requests().into_iter().find_map(|request| request.field("on"));
        assert_eq!(sent.as_deref(), Some("417-28.02.2031"));
    }
}

#[test]
fn a_replay_in_another_time_zone_sees_the_runs_time() {
    let case = Case::new("").with("outputs: [at]");
    case.refrain.env("TZ", "Asia/Kolkata");
    let outcome = case.run(&["set: at, date: today, format: '%F %T%.3f %z'"]).succeeds();
    assert!(outcome.output("at").as_str().unwrap().ends_with("+0530"));
    case.refrain.env("TZ", "UTC");
    let replayed = case.refrain.call(&["replay", &outcome.run_id(), "--json"]).succeeds();
    assert_eq!(replayed.output("at"), outcome.output("at"));
}

#[test]
fn mistakes_are_found_before_a_browser_starts() {
    let case = Case::new("");
    for (step, said) in [
        ("set: a, date: tomorrow", "today + 1 month"),
        ("set: a, date: today, format: DD.MM.YYYY", "strftime"),
        ("set: a, value: b, match: '(?=c)'", "look-around"),
        ("set: a, value: b, format: '%F'", "`format` goes with `date`"),
        ("set: a, value: b, date: today", "not both"),
    ] {
        case.write_flow(&[step]).refrain.call(&["run", "flow.yaml"]).exits(2).says(said);
    }
    assert!(case.site.requests().is_empty());
}
