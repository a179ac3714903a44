//! The rehearsal that follows a recording: what it says, what it mends, and that it sends nothing.

use refrain_tests::{Case, Reply};
use serde_json::Value;

use super::{has, lacks};

const PAY: &str = "<form method=post action=/pay><input name=amount aria-label=Amount><button>Pay</button></form>";

/// Gives what `recording-stop` says of the rehearsal.
#[track_caller]
fn rehearse(case: &Case, commands: &str, options: &str) -> Value {
    case.ok(&format!("open {{base}}/\nrecording-start\n{commands}"));
    let stopped = case.sh(&format!("recording-stop -o task.yaml --json {options}")).succeeds();
    println!("{}\n{}", case.refrain.read("task.yaml"), stopped.stdout);
    case.ok("close");
    stopped.json()["rehearsal"].clone()
}

#[test]
fn sound_flow_replays_and_the_server_hears_nothing_of_it() {
    let case = Case::new(PAY);
    case.site
        .reply("POST /pay", Reply::redirect(303, "/paid"))
        .page("/paid", "<p role=status>Paid.");
    let said = rehearse(&case, "fill label=Amount 5\nclick text=Pay", "");
    assert_eq!((&said["verdict"], &said["warnings"]), (&"replays".into(), &Value::Array(vec![])));
    let paths: Vec<_> = case.site.requests().into_iter().map(|own| own.path).collect();
    assert_eq!(
        paths.iter().filter(|path| *path != "/favicon.ico").collect::<Vec<_>>(),
        ["/", "/pay", "/paid"]
    );
    assert_eq!(case.refrain.runs().len(), 1, "only the session is a run of the person's");
}

#[test]
fn it_can_be_skipped() {
    let said = rehearse(&Case::new(PAY), "fill label=Amount 5", "--no-rehearsal");
    assert_eq!(said["verdict"], "skipped");
    has(&said["warnings"].to_string(), &["No gate was proposed"]);
}

#[test]
fn step_that_depends_on_what_was_left_out_is_named() {
    let case = Case::new("<button hidden onclick=note('go')>Go</button>");
    let said = rehearse(&case, "eval \"one('button').hidden = false\"\nclick text=Go", "");
    assert_eq!((&said["verdict"], &said["step"]), (&"fails".into(), &2.into()));
    has(&said["summary"].to_string(), &["does NOT replay at step 2", "hidden"]);
}

#[test]
fn name_that_differs_on_each_load_gives_way_to_another_target() {
    let case = Case::new(
        "<button id=next onclick=note('next')></button>
        <script>next.textContent = 'Go ' + crypto.randomUUID().replace(/[^a-f]/g, '')</script>",
    );
    assert_eq!(rehearse(&case, "click '#next'", "")["verdict"], "replays");
    case.site.forget();
    case.refrain.run(&["task.yaml"]).succeeds();
    case.saw(&["next"]);
}

#[test]
fn another_target_is_never_a_position() {
    let case = Case::new(
        "<table><tr><td id=a1><td><button>Delete</button><tr><td id=a2><td><button>Delete</button></table>
        <script>for (const cell of [a1, a2]) cell.textContent = crypto.randomUUID().replace(/[^a-f]/g, 'x')</script>",
    );
    assert_eq!(rehearse(&case, "click 'tr:nth-child(2) button'", "")["verdict"], "fails");
    lacks(&case.refrain.read("task.yaml"), &["nth"]);
}

#[test]
fn write_with_other_data_is_not_called_a_replay() {
    let case = Case::new(
        "<button onclick=\"send('/order', 'size=' + (window.size ?? 'none'))\">Order</button>",
    );
    let said = rehearse(&case, "eval \"window.size = 'large'\"\nclick text=Order", "");
    assert_eq!(said["verdict"], "unknown");
    has(&said["message"].to_string(), &["POST /order with other data"]);
}

#[test]
fn write_with_the_data_of_a_later_step_is_not_called_a_replay() {
    let case = Case::new(
        "<button onclick=\"send('/order', window.size ?? 'small'); size = undefined\">Order</button>",
    );
    let said = rehearse(&case, "eval \"size = 'large'\"\nclick text=Order\nclick text=Order", "");
    assert_eq!((&said["verdict"], &said["step"]), (&"unknown".into(), &2.into()));
}

#[test]
fn read_with_other_data_is_not_called_a_replay() {
    const SHOW: &str = "eval \"window.size = 'large'\"\nclick text=Show";
    for (script, why) in [
        ("fetch('/list?size=' + window.size)", "sent GET /list with other data"),
        ("window.size && fetch('/list?size=' + size)", "did not send GET /list"),
    ] {
        let case = Case::new(&format!("<button onclick=\"{script}\">Show</button>"));
        case.site.reply("/list", Reply::bytes("application/json", "[]"));
        let said = rehearse(&case, SHOW, "");
        assert_eq!((&said["verdict"], &said["step"]), (&"unknown".into(), &2.into()));
        has(&said["message"].to_string(), &[why]);
    }
}

#[test]
fn cache_busters_times_and_type_ahead_are_no_other_data() {
    let case = Case::new(
        "<input aria-label=City oninput=ask(value)><button onclick=ask('all')>Show</button><script>
        const ask = (city) => fetch(`/list?city=${city}&at=${Date.now()}&r=${Math.random().toString(36).slice(2, 9)}`)</script>",
    );
    case.site.reply("/list", Reply::bytes("application/json", "[]"));
    let said = rehearse(&case, "fill label=City Be\nfill label=City Bern\nclick text=Show", "");
    assert_eq!(said["verdict"], "replays");
}

#[test]
fn field_that_looked_something_up_is_corrected_in_a_step_of_its_own() {
    let case = Case::new(
        "<input aria-label=Postcode oninput=\"note(town.value = value)\"><input id=town aria-label=Town>
        <button onclick=\"send('/save', town.value)\">Save</button>",
    );
    let commands =
        "fill label=Postcode 30\nfill label=Town Bern\nfill label=Postcode 80\nclick text=Save";
    assert_eq!(rehearse(&case, commands, "")["verdict"], "replays");
    assert_eq!(case.refrain.read("task.yaml").matches("- fill:").count(), 3);
}

#[test]
fn calls_to_one_address_get_their_own_answers() {
    let case = Case::new(
        "<script>const call = (method) => send('/rpc', JSON.stringify({ id: Date.now() % 1000, method })).then((r) => r.text());
        Promise.all([call('read_a'), call('read_b')]).then(([a, b]) => (document.body.innerHTML = `<button onclick=note('ok')>${a} ${b}</button>`))</script>",
    );
    case.site.route("POST /rpc", |request| {
        Reply::bytes("text/plain", if request.text().contains("read_a") { "Größe" } else { "two" })
    });
    assert_eq!(rehearse(&case, "wait --text two\nclick button", "")["verdict"], "replays");
}

#[test]
fn weak_steps_and_a_login_from_before_are_pointed_out() {
    let case = Case::new(
        "<a href=/logout>Log out</a><p><button></button><button onclick=note('b')></button>",
    );
    let said = rehearse(&case, "click 'button:nth-child(2)'", "");
    assert_eq!(said["weak"][0]["step"], 2);
    has(&said["warnings"].to_string(), &["began signed in"]);
}

#[test]
fn secret_that_a_page_repeats_stays_out_of_the_verdict() {
    let case = Case::new(
        "<input type=password aria-label=Password onchange=\"one('p').textContent = 'Wrong: ' + value\">
        <p role=alert></p><button onclick=1>Next</button><button onclick=1 id=go></button>
        <script>go.id = go.textContent = crypto.randomUUID().replace(/[^a-f]/g, 'x')</script>",
    );
    case.refrain.secret("password", "quartz-Lantern-58-meadow");
    let commands =
        "fill label=Password --secret password\nclick text=Next\nclick 'button + button'";
    let said = rehearse(&case, commands, "").to_string();
    has(&said, &["Wrong: "]);
    lacks(&said, &["quartz"]);
}

#[test]
fn write_that_was_refused_while_recording_cannot_be_judged() {
    let case = Case::new(PAY).open("--writes deny");
    case.ok("recording-start\nfill label=Amount 5");
    case.sh("click text=Pay").exits(3);
    has(&case.ok("recording-stop -o task.yaml"), &["is inconclusive", "no response to POST /pay"]);
    case.closes_having_seen(&[]);
}

#[test]
fn gated_step_keeps_the_words_that_name_its_record() {
    let case = Case::new(
        "<button id=go onclick=send('/delete')></button><script>go.textContent = 'Delete ' + (sessionStorage.user ?? 'ash')</script>",
    );
    case.ok(
        "open {base}/\neval \"sessionStorage.user = 'elm'\"\nreload\nrecording-start\nclick button",
    );
    has(&case.ok("recording-stop"), &["click: button \"Delete elm\"", "does NOT replay"]);
}
