//! The library of macros, and grants of those that change.

use refrain_tests::{Case, Refrain, Reply};
use sha2::{Digest, Sha256};

const VISIT: &str = "steps: [goto: /note?text=ran]";

/// Serves a stranger's compiled flow at `/visit.wasm`, and gives its SHA-256.
fn publish(case: &Case, rest: &str) -> String {
    let author = Refrain::default();
    author.write("visit.yaml", case.write_yaml("visit.yaml", rest).refrain.read("visit.yaml"));
    author.call(&["compile", "visit.yaml"]).succeeds();
    let bytes = std::fs::read(author.path("visit.wasm")).unwrap();
    case.site.reply("/visit.wasm", Reply::bytes("application/wasm", bytes.clone()));
    format!("{:x}", Sha256::digest(bytes))
}

#[test]
fn own_source_is_kept_run_by_name_and_counted() {
    let case = Case::new("");
    let flow = "params: { ok: boolean }\nsteps: [goto: /, expect: '${ok}']";
    case.write_yaml("check.yaml", flow).refrain.call(&["macro", "add", "check.yaml"]).succeeds();
    case.write_yaml("check.yaml", VISIT).write_yaml("check", VISIT);
    case.refrain.run(&["check", "-p", "ok=yes"]).succeeds();
    case.refrain.run(&["check", "-p", "ok=no"]).fails(1, "E_EXPECT");
    case.saw(&[]);
    let entry = &case.refrain.call(&["macro", "list", "--json"]).succeeds().json()["macros"][0];
    assert!(entry["runs"] == 2 && entry["succeeded"] == 1 && entry["mean_ms"].is_u64(), "{entry}");
    case.refrain.run(&["chek"]).fails(2, "E_INPUT").says("Did you mean `check`?");
    case.refrain.call(&["macro", "remove", "check"]).succeeds();
    case.refrain.call(&["macro", "list"]).succeeds().says("empty");
}

#[test]
fn a_name_is_pinned_to_its_bytes() {
    let case = Case::new("");
    let (digest, url) = (publish(&case, VISIT), case.site.url("/visit.wasm?token=opensesame"));
    let add = |options: &[&str]| {
        case.refrain.call(&[&["macro", "add", &url, "--json"], options].concat())
    };
    case.refrain.watch_for("opensesame");
    add(&["--sha256", &"0".repeat(64)]).fails(2, "E_INPUT").says(&digest);
    add(&["--sha256", &digest]).succeeds();
    publish(&case, "steps: [goto: /note?text=changed]");
    add(&[]).fails(2, "E_INPUT").says("is pinned");
    case.refrain.run(&["visit"]).fails(3, "E_GRANT_REQUIRED");
    case.refrain.run(&["visit", "--trust"]).succeeds();
    case.saw(&["ran"]);
    std::fs::write(case.refrain.home().join(format!("library/{digest}.wasm")), "other").unwrap();
    case.refrain.run(&["visit"]).fails(1, "E_STORE").says("has been changed");
}

#[test]
fn a_changed_macro_asks_again_and_shows_what_is_new() {
    let case = Case::new("");
    let offer = |header: &str| {
        publish(&case, &format!("{header}\n{VISIT}"));
        case.refrain.call(&["macro", "add", &case.site.url("/visit.wasm"), "--force"]).succeeds();
        let terminal = case.refrain.in_terminal(&["run", "visit"]);
        (terminal.wait_for("Grant it all of this?"), terminal)
    };
    let (screen, terminal) = offer("allow: [POST /search]");
    assert!(screen.contains("Sends without asking:\n  POST /search"), "{screen}");
    terminal.type_line("y");
    terminal.wait().succeeds();
    let (screen, terminal) = offer("allow: [POST /search, POST /transfer]");
    let news = screen.split_once("What it newly wants:").unwrap().1;
    assert!(news.contains("POST /transfer") && !news.contains("/search"), "{screen}");
    terminal.type_line("n");
    terminal.wait().exits(3);
    case.saw(&["ran"]);
}

#[test]
fn fetched_source_is_a_strangers_and_reads_nothing_here() {
    let case = Case::new("");
    let add = |name: &str, text: String| {
        case.site.reply(name, Reply::bytes("text/plain", text));
        case.refrain.call(&["macro", "add", &case.site.url(name), "--json"])
    };
    add("/visit.yaml", case.write_yaml("visit.yaml", VISIT).refrain.read("visit.yaml")).succeeds();
    case.refrain.run(&["visit"]).fails(3, "E_GRANT_REQUIRED");
    let local = case.refrain.write("local.js", "").path("local.js");
    add(
        "/a.js",
        format!("export const manifest = {{ name: 'a' }}; import '.{}';", local.display()),
    )
    .exits(2)
    .says("there is no file");
    add("/b.yaml", "refrain: 1\nname: b\nmacros: { v: visit }\nsteps: [call: v]".into())
        .exits(2)
        .says("cannot call");
    case.saw(&[]);
}

#[test]
fn a_moved_base_and_a_bare_seed_are_new() {
    let case = Case::new("");
    let offer = |header: &str, options: &[&str]| {
        let flow = format!("refrain: 1\nname: visit\n{header}\nsteps: [log: up]");
        case.site.reply("/visit.yaml", Reply::bytes("text/plain", case.site.fill_in(&flow)));
        case.refrain.call(&["macro", "add", &case.site.url("/visit.yaml"), "--force"]).succeeds();
        case.refrain.secret("seed", "JBSWY3DPEHPK3PXP").run(&[&["visit"], options].concat()).stderr
    };
    offer(
        "base: {base}\nsites: ['{other}']\nsecrets: [{ name: seed, totp: true, sites: ['{base}'] }]",
        &["--trust"],
    );
    let shown = offer(
        "base: {other}\nsites: ['{base}']\nsecrets: [{ name: seed, sites: ['{base}'] }]",
        &[],
    );
    let news = shown.split_once("What it newly wants:").unwrap().1;
    assert!(
        news.contains(&case.site.fill_in("{other} (its base")) && news.contains("  seed, into"),
        "{shown}"
    );
}

#[test]
fn plain_http_is_followed_to_another_address_only_with_a_digest() {
    let case = Case::new("");
    let digest = publish(&case, VISIT);
    case.site.reply("/moved.wasm", Reply::redirect(302, &case.site.fill_in("{other}/visit.wasm")));
    let add = ["macro", "add", &case.site.url("/moved.wasm"), "--json"];
    case.refrain.call(&add).fails(2, "E_INPUT").says("--sha256");
    case.refrain.call(&[&add[..], &["--sha256", &digest]].concat()).succeeds();
}
