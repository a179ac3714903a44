//! The host as a library: its examples, run as they are, and what a `Page` promises.

#[expect(dead_code, reason = "its `main` only reads arguments")]
#[path = "../../runtime/host/examples/approver.rs"]
mod approver;
#[expect(dead_code, reason = "its `main` only reads arguments")]
#[path = "../../runtime/host/examples/drive.rs"]
mod drive;
#[expect(dead_code, reason = "its `main` only reads arguments")]
#[path = "../../runtime/host/examples/secrets.rs"]
mod secrets;

use std::sync::Arc;
use std::time::Duration;

use refrain_host::{
    Answer, Approver, Code, Dialog, Host, Macro, Page, PageOptions, Question, Result, RunOptions,
    RunStatus, Station, Subject, Witness, Writes, async_trait,
};
use refrain_tests::{Case, Fault, Reply, checkout, ref_in};
use serde_json::json;

const PASSWORD: &str = "tea for two & 2 for tea";

/// Starting a site blocks.
fn serve(html: &str) -> Case {
    tokio::task::block_in_place(|| Case::new(html))
}

fn host(case: &Case) -> Host {
    Host::open(&case.refrain.home()).unwrap()
}

/// Each write that the server received, with its body.
fn writes(case: &Case) -> Vec<String> {
    case.site.wait_until_idle();
    let writes = case.site.requests().into_iter().filter(|request| request.method != "GET");
    writes.map(|request| format!("{} {}", request.path, request.text())).collect()
}

/// The demo's shop, on a site that logs what it receives.
fn shop() -> Case {
    let row = |tea: &str| {
        format!(
            "<tr><th>{tea}<td><form method=post action=/basket><input type=hidden name=tea value={tea}>\
             <input name=packs aria-label=Packs><button>Buy</button></form>"
        )
    };
    let case = serve(&format!("<table>{}{}</table>", row("Sencha"), row("Assam")));
    case.site.route("POST /basket", |request| {
        Reply::redirect(303, &format!("/checkout?packs={}", request.field("packs").unwrap()))
    });
    case.site.route("/checkout", |request| {
        let total = request.field("packs").unwrap().parse::<f64>().unwrap() * 8.5;
        Reply::page(&format!(
            "<form method=post action=/orders><p>Tea, €{total:.2} in all</p>\
             <input name=address aria-label=Address>\
             <select name=shipping aria-label=Shipping><option>Standard<option>Express</select>\
             <button>Place order</button></form>"
        ))
    });
    case.site.reply("POST /orders", Reply::redirect(303, "/orders/1"));
    case.site.page("/orders/1", "<p role=status>Order 1</p>");
    case
}

#[tokio::test(flavor = "multi_thread")]
async fn example_drives_a_browser() {
    let case = shop();
    let host = host(&case);
    assert_eq!(drive::order_tea(&host, case.site.base()).await.unwrap(), "Order 1");
    assert_eq!(
        writes(&case),
        ["/basket tea=Assam&packs=3", "/orders address=1+Example+Street&shipping=Standard"]
    );
    let run = &host.store.runs(1).unwrap()[0];
    assert_eq!(run.status, RunStatus::Done);
    assert!(host.report(&run.id).unwrap().contains("Place order"));
}

#[tokio::test(flavor = "multi_thread")]
async fn example_approver_denies_and_approves() {
    let case = shop();
    let host = host(&case);
    let dear = approver::order_tea(&host, case.site.base(), "3").await.unwrap();
    let error = dear.error.unwrap();
    assert_eq!(error.code, Code::Denied);
    assert!(error.message.contains("denied by the budget"), "{error}");
    assert_eq!(writes(&case), ["/basket tea=Sencha&packs=3"]);

    case.site.forget();
    let cheap = approver::order_tea(&host, case.site.base(), "2").await.unwrap();
    assert_eq!((cheap.error, &cheap.outputs["receipt"]), (None, &json!("Order 1")));
    assert_eq!(
        writes(&case),
        ["/basket tea=Sencha&packs=2", "/orders address=1+Example+Street&shipping=Express"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn example_secret_reaches_the_server_and_no_journal() {
    let case = serve(
        "<form method=post action=/login><input name=user aria-label=Username>\
         <input name=password type=password aria-label=Password><button>Go</button></form>",
    );
    case.site.route("POST /login", |request| {
        Reply::page(&format!("<h1>Welcome</h1>You typed {}", request.field("password").unwrap()))
    });
    // The harness searches the whole home folder for it as the test ends.
    case.refrain.watch_for(PASSWORD);
    let (host, folder) = (host(&case), tempfile::tempdir().unwrap());
    let sign_in = || secrets::sign_in(&host, case.site.base(), folder.path().into());
    assert_eq!(sign_in().await.unwrap_err().code, Code::Secret);

    std::fs::write(folder.path().join("password"), format!("{PASSWORD}\n")).unwrap();
    let snapshot = sign_in().await.unwrap();
    assert!(snapshot.contains("You typed") && !snapshot.contains(PASSWORD), "{snapshot}");
    case.saw(&["POST /login"]);
    let sent = case.site.requests().into_iter().find_map(|request| request.field("password"));
    assert_eq!(sent.unwrap(), PASSWORD);
}

#[test]
fn manual_shows_only_code_of_the_examples() {
    let read = |path: &str| std::fs::read_to_string(checkout().join(path)).unwrap();
    let examples = ["drive", "approver", "secrets"]
        .map(|name| read(&format!("runtime/host/examples/{name}.rs")));
    let manual = read("docs/library.md");
    let blocks: Vec<_> = manual.split("```rust\n").skip(1).collect();
    assert_eq!(blocks.len(), examples.len());
    for (block, example) in blocks.iter().zip(&examples) {
        let code = block.split("```").next().unwrap();
        assert!(example.contains(code), "this is not in its example:\n{code}");
    }
}

/// Refuses whatever goes to `/delete`, and takes this long over each answer.
struct Careful(Duration);

#[async_trait]
impl Approver for Careful {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        if !self.0.is_zero() {
            tokio::time::sleep(self.0).await;
        }
        Ok(match &question.subject {
            Subject::Write { url, .. } if !url.ends_with("/delete") => Answer::Yes("care".into()),
            _ => Answer::No("care".into()),
        })
    }
}

async fn open(case: &Case, choose: impl FnOnce(&mut PageOptions)) -> Page {
    let mut options = PageOptions::default();
    choose(&mut options);
    let mut page = host(case).open_page(&options).await.unwrap();
    page.goto(case.site.base()).await.unwrap();
    page
}

const WRITES: &str = "<form method=post action=/delete><button>Delete</button></form>
    <form method=post action=/save><button>Save</button></form>
    <button onclick=\"send('/one').then(() => send('/two')).then(() => show('Both'))\">Twice</button>
    <button onclick=\"send('/delete').catch(() => send('/report'))\">Purge</button>";

#[tokio::test(flavor = "multi_thread")]
async fn call_waits_for_the_approver_and_fails_on_a_no() {
    for delay in [0, 300].map(Duration::from_millis) {
        let case = serve(WRITES);
        case.site.reply("POST /save", Reply::page("<h1>Saved</h1>").after_millis(100));
        let mut page = open(&case, |options| options.approver = Arc::new(Careful(delay))).await;
        for button in [r#"button "Delete""#, r#"button "Purge""#] {
            let error = page.click(button).await.unwrap_err();
            assert_eq!(error.code, Code::Denied, "{error}");
            assert!(error.message.contains("/delete was denied by care"), "{error}");
        }
        page.click(r#"button "Twice""#).await.unwrap();
        assert!(page.is_visible(r#"text "Both""#).await.unwrap());
        page.click(r#"button "Save""#).await.unwrap();
        assert!(page.is_visible(r#"heading "Saved""#).await.unwrap());
        page.close().await.unwrap();
        case.saw(&["POST /report", "POST /one", "POST /two", "POST /save"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn default_page_sends_no_write_and_keeps_to_its_sites() {
    let case = serve(WRITES);
    let site = case.site.base().parse().unwrap();
    let mut page = open(&case, |options| options.sites = vec![site]).await;
    let error = page.click(r#"button "Save""#).await.unwrap_err();
    assert_eq!(error.code, Code::ApprovalRequired);
    assert!(error.hint.unwrap().contains("approver"));
    let error = page.command(&format!("goto: {}", case.site.other())).await.unwrap_err();
    assert_eq!(error.code, Code::SiteDenied);
    page.close().await.unwrap();
    case.saw(&[]);
    assert!(!case.site.requests().iter().any(|request| request.is_to_other()));
}

#[tokio::test(flavor = "multi_thread")]
async fn approved_write_with_no_answer_is_in_doubt() {
    let case = serve(WRITES);
    case.site.reply("POST /save", Reply::fault(Fault::HangUp));
    let approver = Arc::new(Careful(Duration::from_millis(50)));
    let mut page = open(&case, |options| options.approver = approver).await;
    assert_eq!(page.click(r#"button "Save""#).await.unwrap_err().code, Code::InDoubt);
    assert_eq!(page.close().await.unwrap_err().code, Code::InDoubt);
    case.saw(&["POST /save"]);
}

const FORM: &str = "<title>Form</title><h1 onmouseover=\"show('Hovered')\">Order</h1>
    <form method=post action=/form onsubmit=\"return confirm('Sure?')\">
    <input name=note aria-label=Note><input name=pin type=password aria-label=PIN>
    <input name=gift type=checkbox aria-label=Gift><input name=news type=checkbox aria-label=News checked>
    <select name=size aria-label=Size><option>S<option>L</select><button>Send</button></form>";

struct Forgetful;

#[async_trait]
impl Witness for Forgetful {
    async fn intend(&self, _: &str, _: &str) -> Result<()> {
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_station_needs_a_grant_unless_it_trusts_all() {
    let case = serve("<script>note('opened')</script>");
    case.write_flow(&[]).refrain.call(&["compile", "flow.yaml", "-o", "flow.wasm"]).succeeds();
    let code =
        Macro::from_component(std::fs::read(case.refrain.path("flow.wasm")).unwrap()).unwrap();
    // Compiling it has granted it in the first home.
    let other = Host::open(&case.refrain.path("other-home")).unwrap();
    let station = Station::open(Arc::new(other), &RunOptions::default()).await.unwrap();
    let refused = station.run(&code, "batch", 1, RunOptions::default(), Arc::new(Forgetful)).await;
    assert_eq!(refused.outcome.error.unwrap().code, Code::GrantRequired);
    assert!(case.site.requests().is_empty());

    let station = station.trusting_all();
    let done = station.run(&code, "batch", 1, RunOptions::default(), Arc::new(Forgetful)).await;
    station.close().await;
    assert_eq!((done.outcome.error, case.site.seen()), (None, vec!["opened".to_owned()]));
}

#[tokio::test(flavor = "multi_thread")]
async fn typed_calls_act_and_read() {
    let case = serve(FORM);
    let mut page = open(&case, |options| options.writes = Writes::Allow).await;
    assert_eq!(page.title().await.unwrap(), "Form");
    assert!(page.screenshot().await.unwrap().starts_with(b"\x89PNG"));
    page.hover("h1").await.unwrap();
    page.expect(r#"text "Hovered""#).await.unwrap();
    let note = ref_in(&page.snapshot().await.unwrap(), "Note");
    page.fill(&note, "${as is}").await.unwrap();
    page.check(r#"checkbox "Gift""#).await.unwrap();
    page.uncheck(r#"checkbox "News""#).await.unwrap();
    page.select("combobox", "L").await.unwrap();
    page.click("button").await.unwrap();
    page.answer_dialog(Dialog::Accept(None)).await.unwrap();
    assert_eq!(page.url().await.unwrap(), case.site.url("/form"));
    page.close().await.unwrap();
    assert_eq!(writes(&case), ["/form note=%24%7Bas+is%7D&pin=&gift=on&size=L"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn commands_are_the_steps_of_a_flow() {
    let (case, folder) = (serve(FORM), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("pin"), "open-sesame").unwrap();
    case.refrain.watch_for("open-sesame");
    let secrets = Arc::new(secrets::Folder(folder.path().into()));
    let mut page =
        open(&case, |options| (options.writes, options.secrets) = (Writes::Allow, secrets)).await;
    for (line, cause) in [
        ("", "needs a verb"),
        ("clik: button", "not a valid verb"),
        (r#"click: buton "Send""#, "not a valid kind of target"),
        (r#"click: button "${name}""#, "not defined"),
        ("{ click: button, gate: send }", "takes no `gate`"),
        ("{ if: button, then: [click: button] }", "no control flow"),
        ("hover: heading\n- click: button", "one line"),
    ] {
        let error = page.command(line).await.unwrap_err();
        assert!(error.code == Code::Input && error.message.contains(cause), "{line}: {error:?}");
    }
    for (line, result) in [
        (&*format!("goto: {}/?again", case.site.base()), json!(null)),
        ("read: heading", json!("Order")),
        ("{ read: checkbox, what: count }", json!(2)),
        ("{ click: link, optional: true, timeout: 10ms }", json!(null)),
        (r#"{ fill: label "Note", value: '007 $${x}' }"#, json!(null)),
        (r#"{ fill: label "PIN", secret: pin }"#, json!(null)),
        ("{ click: button, dialog: accept }", json!(null)),
    ] {
        assert_eq!(page.command(line).await.unwrap(), result, "{line}");
    }
    let answer = page.command("{ fetch: /api, method: PUT, with: { json: [a] } }").await.unwrap();
    assert_eq!(answer["status"], 200);
    page.close().await.unwrap();
    assert_eq!(
        writes(&case),
        ["/form note=007+%24%7Bx%7D&pin=open-sesame&news=on&size=S", r#"/api ["a"]"#]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn page_obeys_the_homes_policy() {
    let case = serve("<title>Idle</title><button onclick=\"document.title = 'Hit'\">Go</button>");
    let mut page = host(&case).open_page(&PageOptions::default()).await.unwrap();
    page.goto(case.site.base()).await.unwrap();
    for (rule, code) in [("deny", Code::Denied), ("ask", Code::ApprovalRequired)] {
        let policy = case.refrain.home().join("policy.toml");
        std::fs::write(&policy, format!("{rule} = ['click']")).unwrap();
        assert_eq!(page.click("button").await.unwrap_err().code, code);
        assert_eq!(page.live().requests(false).await.unwrap()[0].url, case.site.url("/"));
        // The list of requests holds what each of these commands shows.
        for name in ["requests", "request", "request-headers", "request-body", "response-headers"] {
            std::fs::write(&policy, format!("{rule} = ['{name}']")).unwrap();
            assert_eq!(page.live().requests(false).await.unwrap_err().code, code, "{name}");
        }
    }
    assert_eq!(page.title().await.unwrap(), "Idle");
    page.close().await.unwrap();
}
