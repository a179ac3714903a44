//! Saving a run as a test, and running source against it with nothing sent.

use refrain_tests::real::Django;
use refrain_tests::{Case, Outcome, Refrain, Reply, files_under, recording};
use serde_json::{Value, json};

const CSRF: &str = "Zx81kQp0Lm55TTa9Vb27NcY3";
const LOGIN: &str = "9f86d081884c7d659a2feaa0c55ad015";
const SHOP: &str = r#"<meta name=csrf-token content=CSRF><label>PIN <input type=password maxlength=6></label>
<label>Price <input id=price value=10></label><button>Save</button><b></b><script>
document.querySelector('button').onclick = async () => {
  const body = {
    price: price.value, pin: document.querySelector('input').value, csrf: document.querySelector('meta[name=csrf-token]').content,
    seen: document.cookie, call: Math.random().toString(36), at: Date.now(), day: new Date().toLocaleDateString('sv'),
  };
  await fetch('/save', { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });
  document.querySelector('b').textContent = await (await fetch('/state')).text();
};
fetch('/state');
</script>"#;
const STEPS: [&str; 7] = [
    "fetch: '/find?q=${item}', as: found",
    "fill: label \"PIN\", secret: pin",
    "fill: label \"Price\", value: '${price}'",
    "click: button \"Save\", gate: save, writes: [POST /save]",
    "expect: text \"State\"",
    "read: css \"b\", as: state",
    "set: due, date: today + 1 day",
];

fn folder_text(refrain: &Refrain, folder: &str) -> String {
    files_under(&refrain.path(folder))
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect()
}

/// Another machine, with the test and its source alone: no secret, no store and another time zone.
fn checkout(from: &Refrain, source: &str) -> Refrain {
    let ci = Refrain::default();
    std::fs::create_dir_all(ci.path("tests/one")).unwrap();
    for file in
        ["test.json", "expected.json", "responses.har"].map(|name| format!("tests/one/{name}"))
    {
        ci.write(&file, from.read(&file));
    }
    ci.write(source, from.read(source)).env("TZ", "Pacific/Kiritimati");
    ci
}

fn test(ci: &Refrain, options: &[&str]) -> Outcome {
    ci.call(&[&["test", "tests"], options].concat())
}

/// The shop's run has been saved, and the server's log is empty.
fn saved_shop() -> (Case, Refrain) {
    let case = Case::new("")
        .with("params: { item: string, price: string }")
        .with("secrets: [pin]\ncapabilities: [fetch]\noutputs: [state, due]");
    case.refrain.secret("pin", "730194").env("TZ", "Pacific/Pago_Pago");
    let page = Reply::page(&SHOP.replace("CSRF", CSRF))
        .with_header("set-cookie", &format!("visit={LOGIN}"));
    case.site.reply("/", page).reply("/find", Reply::bytes("text/plain", "Tea"));
    let count = std::sync::atomic::AtomicU32::new(0);
    case.site.route("/state", move |_| {
        Reply::bytes(
            "text/plain",
            format!("State {}", count.fetch_add(1, std::sync::atomic::Ordering::Relaxed)),
        )
    });
    let options = ["--yes", "-p", "item=tea", "-p", "price=12", "--save-test", "tests/one"];
    let saved = case.run_with(&STEPS, &options).succeeds().json();
    assert_eq!(saved["test"]["status"], "passed", "{saved}");
    case.saw(&["POST /save"]);
    case.site.forget();
    let ci = checkout(&case.refrain, "flow.yaml");
    (case, ci)
}

#[test]
fn it_holds_no_token_and_passes_elsewhere_on_another_day() {
    let (case, ci) = saved_shop();
    let text = folder_text(&ci, "tests");
    assert!(!text.contains(CSRF) && !text.contains(LOGIN));
    let expected: Value = serde_json::from_str(&ci.read("tests/one/expected.json")).unwrap();
    let body = &expected["writes"][0]["body"];
    assert_eq!(
        json!([body["price"], body["pin"], body["call"], body["at"], expected["outputs"]["state"]]),
        json!(["12", "••••••", "{{any}}", "{{any}}", "State 1"])
    );
    assert!(body["seen"].as_str().unwrap().starts_with("visit=f000"), "{body}");
    test(&ci, &[]).succeeds().says("1 test passed");

    // As if it had been saved years ago, late in the day in its own time zone.
    let mut settings: Value = serde_json::from_str(&ci.read("tests/one/test.json")).unwrap();
    settings["started"] = json!("2020-02-29T09:00:00Z");
    let mut expected = expected;
    expected["writes"][0]["body"]["day"] = json!("2020-02-28");
    expected["outputs"]["due"] = json!("2020-02-29");
    ci.write("tests/one/test.json", format!("\u{feff}{settings:#}").replace('\n', "\r\n"));
    ci.write("tests/one/expected.json", expected.to_string());
    test(&ci, &[]).succeeds();
    assert!(case.site.requests().is_empty() && ci.runs().is_empty());
}

#[test]
fn each_kind_of_change_fails_and_one_can_be_accepted() {
    let (case, ci) = saved_shop();
    let flow = ci.read("flow.yaml");
    let edit = |from: &str, to: &str| {
        assert!(flow.contains(from), "{from}");
        ci.write("flow.yaml", flow.replace(from, to));
    };
    let (save, expect) = (format!("  - {{ {} }}\n", STEPS[3]), format!("  - {}\n", STEPS[4]));
    edit(&save, &format!("{save}{}", save.replace("gate: save", "gate: again")));
    test(&ci, &[]).exits(1).says("made 2 writes, and the test expects 1");
    edit(&format!("{save}{expect}"), "  - skip: nothing to do\n");
    test(&ci, &[]).exits(1).says("made 0 writes");
    edit("gate: save, ", "");
    test(&ci, &[]).exits(1).says("\"declared\": \"gate\"");
    edit("+ 1 day", "+ 2 days");
    test(&ci, &[]).exits(1).says("outputs are not the saved ones");
    edit("q=${item}", "q=${item}s");
    test(&ci, &["--accept"]).exits(1).says("/find?q=teas");
    edit(&expect, "  - goto: /elsewhere\n");
    test(&ci, &["--accept"]).exits(1).says("(at flow.yaml:").says("--save-test");

    edit("'${price}'", "'0${price}<'");
    test(&ci, &["--junit", "out.xml"])
        .exits(1)
        .says("-        \"price\": \"12\"")
        .says("+        \"price\": \"012<\"");
    let xml = ci.read("out.xml");
    for part in [
        "tests=\"1\" failures=\"1\"",
        "name=\"tests/one\"",
        "<failure type=\"E_DIVERGED\"",
        "012&lt;",
    ] {
        assert!(xml.contains(part), "{xml}");
    }
    assert_eq!(
        test(&ci, &["--accept", "--json"]).succeeds().json()["tests"][0]["status"],
        "accepted"
    );
    assert_eq!(test(&ci, &["--json"]).succeeds().json()["tests"][0]["status"], "passed");
    assert!(case.site.requests().is_empty());
}

#[test]
fn a_django_test_runs_without_its_site_and_holds_no_login() {
    let (refrain, django) = (Refrain::default(), Django::start("4.2"));
    django.add_users(&["bob", "carol"]);
    refrain.secret("admin_password", Django::PASSWORD);
    let flow = std::fs::read_to_string(recording("django-delete-user.yaml")).unwrap();
    refrain.write("delete.yaml", &flow);
    let options = ["--base", &django.base, "-p", "user=bob", "--yes", "--save-test", "tests/one"];
    let saved = refrain.run(&[&["delete.yaml"][..], &options].concat()).succeeds().json();
    assert_eq!(json!([saved["test"]["status"], saved["test"]["notes"]]), json!(["passed", []]));
    assert_eq!((django.users(), django.deletions()), (vec!["admin".into(), "carol".into()], 1));
    let (text, sessions) =
        (folder_text(&refrain, "tests"), django.rows("SELECT session_key FROM django_session"));
    assert!(sessions.len() == 1 && !text.contains(&sessions[0]));
    for before in ["csrftoken=", "csrfmiddlewaretoken=", r#"csrfmiddlewaretoken\" value=\""#] {
        let tokens: Vec<_> = text.split(before).skip(1).map(|rest| &rest[..8]).collect();
        assert!(
            !tokens.is_empty() && tokens.iter().all(|start| *start == "scrubbed"),
            "{before} {tokens:?}"
        );
    }
    drop(django);

    let ci = checkout(&refrain, "delete.yaml");
    test(&ci, &[]).succeeds();
    ci.write("delete.yaml", flow.replace("value: admin", "value: root"));
    test(&ci, &[]).exits(1).says("\"username\": \"root\"");
}

#[test]
fn a_browsers_har_with_a_304_and_latin_1_becomes_a_test() {
    let case = Case::new("").with("outputs: [name]");
    let entry = |method: &str, path: &str, status: u16, kind: &str, text: &str| {
        json!({
            "request": { "method": method, "url": case.site.url(path) },
            "response": { "status": status, "headers": [], "content": { "mimeType": kind, "text": text } },
        })
    };
    let page = "<meta charset=iso-8859-1><form method=post action=/pay><input name=to value=Müller><button>Pay</button></form>";
    let entries = [
        entry("GET", "/", 304, "text/html", page),
        entry("POST", "/pay", 200, "text/html; charset=windows-1251", "<b>Мюллер</b>"),
    ];
    case.refrain.write(
        "site.har",
        json!({ "log": { "creator": { "name": "WebInspector" }, "entries": entries } }).to_string(),
    );
    let steps =
        ["click: button \"Pay\", gate: pay, writes: [POST /pay]", "read: css \"b\", as: name"];
    let run = case
        .run_with(&steps, &["--yes", "--from-har", "site.har", "--save-test", "one"])
        .succeeds();
    assert_eq!(
        json!([run.output("name"), run.json()["test"]["status"]]),
        json!(["Мюллер", "passed"])
    );
    assert!(case.refrain.read("one/expected.json").contains("to=M%FCller"));
    assert!(case.site.requests().is_empty());
}

#[test]
fn a_wrong_folder_is_refused_before_a_browser_starts() {
    let case = Case::new("");
    let refrain = &case.write_flow(&[]).refrain;
    let refused = |folder: &str, said: &str| {
        drop(refrain.call(&["test", folder, "--json"]).fails(2, "E_INPUT").says(said))
    };
    refused("nowhere", "nowhere does not exist");
    refused("flow.yaml", "is a file");
    std::fs::create_dir(refrain.path("one")).unwrap();
    refused("one", "holds no test");
    refrain.write("one/responses.har", "{}");
    refused(".", "test.json cannot be used: it is missing");
    refrain.run(&["flow.yaml", "--save-test", "one"]).fails(2, "E_INPUT").says("is not a test");
    refrain
        .run(&["flow.yaml", "--save-test", "flow.yaml/one"])
        .fails(2, "E_INPUT")
        .says("cannot be written");
    refrain.write("one/test.json", r#"{ "refrain_test": 2, "new": 1 }"#);
    refused("one", "newer Refrain");
    refrain.write(
        "one/test.json",
        r#"{ "refrain_test": 1, "source": "../old.yaml", "started": "2031-01-31T09:00:00Z" }"#,
    );
    refrain.write("one/expected.json", "{\n<<<<<<< HEAD");
    refused("one", "at line 2");
    refrain.write("one/expected.json", r#"{ "writes": [], "outputs": {} }"#);
    refused("one", "../old.yaml, which is not there");
    assert!(case.site.requests().is_empty());
}
