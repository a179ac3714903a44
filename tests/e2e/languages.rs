//! Projects from `refrain new`, built by their own toolchains.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

use refrain_tests::real::{Django, installed};
use refrain_tests::{Case, Refrain, checkout, files_under, output_of, recording};
use serde_json::{Value, json};

fn example(name: &str) -> String {
    std::fs::read_to_string(checkout().join("guest-sdk/examples").join(name)).unwrap()
}

/// Builds the project in the folder `rust`, and gives the macro's path.
fn build_rust(refrain: &Refrain) -> &'static str {
    let (tools, target) = (
        installed("rust-wasm", "--tests").join("bin"),
        concat!(env!("CARGO_TARGET_TMPDIR"), "/guests"),
    );
    // One test builds at a time, as they share a target folder and the name of their output.
    static TURN: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _turn = TURN.lock();
    // Cargo goes by the time, and another project's build may be newer than this source.
    refrain.write("rust/src/lib.rs", refrain.read("rust/src/lib.rs"));
    // Our own versions of its dependencies are downloaded already.
    std::fs::copy(checkout().join("Cargo.lock"), refrain.path("rust/Cargo.lock")).unwrap();
    let mut cargo = Command::new(tools.join("cargo"));
    cargo.current_dir(refrain.path("rust")).env("RUSTC", tools.join("rustc"));
    output_of(cargo.args([
        "build",
        "--offline",
        "--target",
        "wasm32-unknown-unknown",
        "--target-dir",
        target,
    ]));
    let module = format!("{target}/wasm32-unknown-unknown/debug/guest.wasm");
    assert_eq!(
        refrain.call(&["compile", &module, "-o", "rust.wasm", "--json"]).succeeds().json()["granted"],
        false
    );
    "rust.wasm"
}

/// This runs while the component is built, as a second Python component would be slow to compile.
const PYTHON_SLIPS: &str = r#"
from refrain import page
for slip in [{"gaet": "delete"}, {"dialog": "dismis", "answer": "yes"}]:
    try:
        page.goto("/", **slip)
    except TypeError:
        continue
    raise AssertionError(slip)
"#;

/// Builds `python/guest.wasm`, unless an earlier run built it from the same files with the same tool.
/// Each build gives other bytes, which Refrain would have to compile to native code again.
fn componentize(refrain: &Refrain) {
    const ARGUMENTS: [&str; 8] =
        ["-d", "wit", "-w", "macro", "componentize", "app", "-o", "guest.wasm"];
    let tool = installed("componentize-py", "--tests").join("bin/componentize-py");
    let (project, built) = (refrain.path("python"), refrain.path("python/guest.wasm"));
    let mut files = files_under(&project);
    files.sort();
    let mut inputs = DefaultHasher::new();
    (ARGUMENTS, output_of(Command::new(&tool).arg("--version"))).hash(&mut inputs);
    for file in files {
        (file.strip_prefix(&project).unwrap(), std::fs::read(&file).unwrap()).hash(&mut inputs);
    }
    let kept = format!("{}/python-{:x}.wasm", env!("CARGO_TARGET_TMPDIR"), inputs.finish());
    if std::fs::copy(&kept, &built).is_err() {
        output_of(Command::new(&tool).current_dir(&project).args(ARGUMENTS));
        let whole = tempfile::NamedTempFile::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::copy(&built, &whole).unwrap();
        whole.persist(kept).unwrap();
    }
}

fn build_python(refrain: &Refrain) -> &'static str {
    componentize(refrain);
    refrain.call(&["compile", "python/guest.wasm"]).exits(2).says("--manifest");
    refrain
        .call(&[
            "compile",
            "python/guest.wasm",
            "--manifest",
            "python/manifest.yaml",
            "-o",
            "python.wasm",
        ])
        .succeeds();
    "python.wasm"
}

fn start(refrain: &Refrain, base: &str, languages: &[&str]) {
    for language in languages {
        refrain.call(&["new", language, "--lang", language, "--base", base]).succeeds();
    }
}

#[test]
fn one_task_in_four_languages_gives_the_same_gate_and_outputs() {
    let (refrain, django) = (Refrain::default(), Django::start("4.2"));
    start(
        refrain.share_compiled_code().secret("admin_password", Django::PASSWORD),
        &django.base,
        &["ts", "rust", "python"],
    );
    refrain
        .write("ts/main.ts", example("delete-user.ts"))
        .write("rust/src/lib.rs", example("delete_user.rs"));
    refrain
        .write("python/app.py", example("delete_user.py") + PYTHON_SLIPS)
        .write("python/manifest.yaml", example("delete_user.yaml"));
    let flow = recording("django-delete-user.yaml");
    let results =
        [&flow, "ts/main.ts", build_rust(&refrain), build_python(&refrain)].map(|source| {
            django.set_users(&["alice.bob", "bob"]);
            let run = |options: &[&str]| {
                refrain.run(
                    &[&[source, "--base", &django.base, "-p", "user=bob", "--trust"], options]
                        .concat(),
                )
            };
            let question = &run(&["--dry-run"]).succeeds().json()["question"];
            run(&[]).fails(3, "E_APPROVAL_REQUIRED");
            assert_eq!(django.users(), ["admin", "alice.bob", "bob"], "{source}");
            let outputs = run(&["--approve", "delete"]).succeeds().json()["outputs"].clone();
            assert_eq!(django.users(), ["admin", "alice.bob"], "{source}");
            let manifest =
                refrain.call(&["inspect", source, "--json"]).succeeds().json()["manifest"].clone();
            let gate = ["/step", "/gate", "/action", "/writes", "/scene/element"]
                .map(|part| question.pointer(part).unwrap_or_else(|| panic!("{question}")).clone());
            json!({ "gate": gate, "outputs": outputs, "manifest": manifest })
        });
    assert_eq!(results[0]["outputs"]["message"], "The user “bob” was deleted successfully.");
    results.iter().for_each(|result| assert_eq!(*result, results[0]));
}

#[test]
fn starters_run_as_they_are() {
    let case =
        Case::new("<title>Home</title><a href=/1>One</a> <a href=/2>Two</a> <a href=/3>Three</a>");
    let refrain = case.refrain.share_compiled_code();
    start(refrain, case.site.base(), &["flow", "js", "ts", "rust"]);
    refrain.call(&["new", "js"]).exits(2).says("exists already");
    for source in ["flow/main.yaml", "js/main.js", "ts/main.ts", build_rust(refrain)] {
        let outputs =
            &refrain.run(&[source, "-p", "limit=2", "--trust"]).succeeds().json()["outputs"];
        assert_eq!(*outputs, json!({ "title": "Home", "links": ["One", "Two"] }), "{source}");
    }
}

#[test]
fn rust_declares_typed_parameters_and_reports_a_panic() {
    let case = Case::new("");
    start(&case.refrain, case.site.base(), &["rust"]);
    let source = r#"use refrain_guest::*;
choice!(Size { Small = "small", Large = "large" });
define! {
    manifest { name: "typed \"one\"", base: "{base}", outputs: ["seen"] }
    struct Params { size: Size = "small", ids: Vec<u32> = [1, 2], gift: bool = false }
    run = run;
}
fn run(params: Params) -> Result {
    assert!(!params.gift, "no gifts");
    output("seen", format!("{:?} {:?}", params.size, params.ids));
    Ok(())
}"#;
    let built = build_rust(case.refrain.write("rust/src/lib.rs", case.site.fill_in(source)));
    case.refrain.run(&[built]).fails(3, "E_GRANT_REQUIRED").says("typed \"one\"");
    assert_eq!(
        case.refrain.run(&[built, "--trust", "-p", "size=large"]).succeeds().output("seen"),
        Value::from("Large [1, 2]")
    );
    case.refrain.run(&[built, "-p", "size=huge"]).fails(2, "E_PARAM").says("small, large");
    case.refrain
        .run(&[built, "-p", "gift=yes"])
        .fails(1, "E_MACRO")
        .says("no gifts (at src/lib.rs:9)");
}
