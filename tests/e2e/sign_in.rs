//! The person's sign-in flow for a site, which macros, recordings and agents start from.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use refrain_tests::mcp::ClientOptions;
use refrain_tests::real::Django;
use refrain_tests::{Case, Refrain, Reply, Request, Site};
use serde_json::json;

use crate::browse::{has, lacks};
use crate::record::person::{Person, document};

const PASSWORD: &str = "vole-Cinder-83-marsh";
const FORM: &str = "<form method=post action=/login><label>Password <input type=password name=password></label><button>Enter</button></form>";
const SIGN_IN: &str = "secrets: [password]\nallow: [POST /login]\nsteps:\n  - goto: /\n  - { fill: label \"Password\", secret: password }\n  - click: button \"Enter\"\n";
const WORK: &str = "signed_in: true\nparams: { n: { default: one } }\nsteps:\n  - goto: /home\n  - { click: button \"Work\", timeout: 3s }\n";

/// A site whose login is a cookie and an item in storage. It takes only that of the current epoch.
fn serve(site: &Site, refrain: &Refrain, wrap: fn(&str) -> String) -> Arc<AtomicU32> {
    let epoch = Arc::new(AtomicU32::new(1));
    let (own, other) = (epoch.clone(), epoch.clone());
    site.page("/", FORM).route("/login", move |request| {
        match request.field("password").unwrap() == PASSWORD {
            true => {
                Reply::redirect(303, "/home?new").with_cookie("id", &own.load(SeqCst).to_string())
            }
            false => Reply::redirect(303, "/"),
        }
    });
    site.route("/home", move |request: &Request| {
        if request.cookie("id") != Some(&other.load(SeqCst).to_string()) {
            return Reply::redirect(302, "/");
        }
        let store = "if (location.search) { localStorage.token = 'kept'; history.replaceState(0, '', '/home') }";
        Reply::page(&wrap(&format!("<script>{store}</script><button onclick=\"note('worked ' + localStorage.token)\">Work</button>")))
    });
    let flow = format!("refrain: 1\nname: sign-in\nbase: {{base}}\n{SIGN_IN}");
    refrain.secret("password", PASSWORD).write("sign-in.yaml", site.fill_in(&flow));
    epoch
}

fn signed_up() -> (Case, Arc<AtomicU32>) {
    let case = Case::new("");
    let epoch = serve(&case.site, &case.refrain, str::to_owned);
    case.write_yaml("work.yaml", WORK).ok("login add sign-in.yaml");
    case.site.forget();
    (case, epoch)
}

#[test]
fn a_strangers_macro_deletes_a_django_user_without_the_password() {
    let (django, author, user) = (Django::start("5.2"), Refrain::default(), Refrain::default());
    django.add_users(&["ada", "bo"]);
    let whole =
        std::fs::read_to_string(refrain_tests::recording("django-delete-user.yaml")).unwrap();
    let whole = whole.replace("http://127.0.0.1:8000", &django.base);
    let (sign_in, task) = whole.split_once("  - click: link \"${user}\"").unwrap();
    let header = format!(
        "refrain: 1\nname: delete\nbase: {}\nsigned_in: true\nparams: {{ user: string }}",
        django.base
    );
    let task = format!(
        "{header}\nsteps:\n  - goto: /admin/auth/user/\n  - click: link \"${{user}}\"{task}"
    );
    author.write("delete.yaml", task).ok("compile delete.yaml");
    std::fs::copy(author.path("delete.wasm"), user.path("delete.wasm")).unwrap();
    let shown = user.ok("inspect delete.wasm");
    has(&shown, &["Starts signed in"]);
    lacks(&shown, &["Enters secrets"]);

    let delete =
        |name: &str| user.sh(&format!("run delete.wasm -p user={name} --trust --yes --json"));
    delete("ada").fails(2, "E_SIGN_IN").says("refrain login add");
    user.secret("admin_password", Django::PASSWORD).write("sign-in.yaml", sign_in);
    user.ok("login add sign-in.yaml -p user=none");
    delete("ada").succeeds();
    delete("bo").succeeds();
    assert_eq!((django.users(), django.posts("/admin/login/")), (vec!["admin".to_owned()], 1));
}

#[test]
fn a_login_is_reused_until_it_expires() {
    let (case, epoch) = signed_up();
    case.ok("run work.yaml");
    epoch.fetch_add(1, SeqCst);
    case.refrain.write("rows.csv", "n\na\nb\nc\n").ok("batch work.yaml rows.csv --jobs 2");
    case.saw(&["worked kept", "POST /login", "worked kept", "worked kept", "worked kept"]);
    lacks(&case.ok("runs"), &["check of", "failed"]);

    case.site.forget();
    epoch.fetch_add(1, SeqCst);
    case.refrain.secret("password", "not-the-Right-one-55");
    case.sh("batch work.yaml rows.csv --round second").says("does not take its login");
    case.saw(&["POST /login"]);
    case.ok("login remove {base}");
    case.refrain.run(&["work.yaml", "--check"]).fails(2, "E_SIGN_IN");
}

#[test]
fn a_login_that_expires_on_the_way_is_not_taken_for_success() {
    let (case, epoch) = signed_up();
    case.site.route("/expire", move |_| {
        epoch.fetch_add(1, SeqCst);
        Reply::page("<form method=post action=/save><button>Save</button></form>")
    });
    case.site.reply("POST /save", Reply::redirect(303, "/news")).page("/news", "Public");
    let read = "  - goto: /home
  - { read: button, as: name }
";
    let flow = |steps: &str| {
        format!(
            "signed_in: true
params: {{ n: {{ default: one }} }}
outputs: [name]
steps:
{steps}"
        )
    };
    case.run_yaml(
        &flow(&format!(
            "  - goto: /expire
{read}  - goto: /news"
        )),
        &[],
    )
    .fails(2, "E_SIGN_IN")
    .says("was signed out");

    case.write_yaml("rows.yaml", &flow(&format!("{read}  - goto: /expire")));
    case.refrain
        .write(
            "rows.csv", "n
a
b
",
        )
        .ok("batch rows.yaml rows.csv -o results.jsonl");
    assert_eq!(case.refrain.read("results.jsonl").matches("Work").count(), 2);

    let save = "  - goto: /expire
  - { click: button \"Save\", writes: [POST /save] }
";
    let stopped = case.run_yaml(&flow(&format!("{save}{read}")), &[]).fails(2, "E_SIGN_IN");
    let resumed = case.sh(&format!("resume {} --json", stopped.run_id())).succeeds();
    assert_eq!(resumed.output("name"), "Work");
    assert_eq!(case.site.seen().iter().filter(|seen| *seen == "POST /save").count(), 1);
}

#[test]
fn a_flow_is_kept_only_if_its_login_can_be_checked_and_gives_no_other_hosts() {
    let case = Case::new("");
    serve(&case.site, &case.refrain, str::to_owned);
    case.site
        .reply("/provider", Reply::page("Welcome").with_cookie("sso", "1"))
        .page("/news", "Public");
    let add = |rest: &str| {
        case.write_yaml("try.yaml", &format!("sites: ['{{other}}']\n{SIGN_IN}{rest}"));
        case.sh("login add try.yaml --json")
    };
    add("    gate: enter").fails(2, "E_INPUT").says("has the gate `enter`");
    add("  - goto: /news").fails(2, "E_SIGN_IN").says("does not show whether anyone is signed in");
    has(&case.ok("login list"), &["No sign-in flow"]);
    case.site.route("/portal", |request| {
        Reply::page(request.cookie("id").map_or("<a href=/Login>Anmelden</a>", |_| "Hallo"))
    });
    add("  - goto: /portal").succeeds();
    add("  - goto: '{other}/provider'\n  - goto: /home\n  - expect: button \"Work\"").succeeds();
    case.site.forget();
    case.run_yaml("signed_in: true\nsites: ['{other}']\nsteps: [goto: '{other}/news']", &[])
        .succeeds();
    let news = case.site.requests().into_iter().find(Request::is_to_other).unwrap();
    assert_eq!(news.header("cookie"), None);
    case.run_yaml("signed_in: true\ncapabilities: [eval]\nsteps: [goto: /]", &[])
        .exits(2)
        .says("exclude each other");
    case.refrain.write(
        "far.yaml",
        case.site
            .fill_in("refrain: 1\nname: far\nbase: {other}\nsigned_in: true\nsteps: [goto: /]"),
    );
    case.run_yaml("signed_in: true\nmacros: { far: ./far.yaml }\nsteps: [call: far]", &[])
        .fails(5, "E_SANDBOX")
        .says("signed in to its site");
}

#[test]
fn an_agent_signs_in_where_the_person_lets_it_and_records_a_flow_that_does_too() {
    let (case, epoch) = signed_up();
    let sign_in = json!({ "actions": [{ "do": "sign-in", "url": case.site.url("/home") }] });
    let mut agent = case.refrain.agent(ClientOptions::STDIO, "--folder files");
    has(&agent.fails("E_SITE_DENIED", "act", sign_in.clone()), &["--sign-in"]);
    let work =
        json!({ "op": "run", "file": "work.yaml", "source": case.refrain.read("work.yaml") });
    agent.fails("E_SITE_DENIED", "macro", work);
    drop(agent);
    assert!(case.site.requests().is_empty());

    epoch.fetch_add(1, SeqCst);
    let options = format!("--folder files --sign-in {}", case.site.base());
    let mut agent = case.refrain.agent(ClientOptions::STDIO, &options);
    agent.ok("act", sign_in);
    agent.ok("macro", json!({ "op": "record" }));
    agent.act(json!([{ "do": "click", "target": "button \"Work\"" }]));
    agent.ok("macro", json!({ "op": "stop", "file": "task.yaml", "rehearse": false }));
    has(&case.refrain.read("files/task.yaml"), &["signed_in: true"]);
    case.ok("run files/task.yaml\nopen\nsign-in {base}/home\nclick 'button \"Work\"'");
    case.closes_having_seen(&["POST /login", "worked kept", "worked kept", "worked kept"]);
}

#[test]
fn a_person_records_from_a_signed_in_page() {
    let person = Person::at("");
    serve(&person.site, &person.refrain, document);
    person.refrain.ok("login add sign-in.yaml");
    person.site.forget();
    let recording = person.record_from("/home", &["--signed-in"]);
    person.click("Work").causes("worked kept");
    let flow = person.finish(recording);
    has(&flow, &["signed_in: true", "steps:\n  - goto: /home\n  - click: button \"Work\"\n"]);
    person.replays(&[], &["worked kept"]);
}
