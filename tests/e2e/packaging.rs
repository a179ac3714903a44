//! What comes with an install: completions, the man page, and the files in each crate's package.

use std::process::Command;

use refrain_tests::{Refrain, checkout, output_of};

/// What bash offers for the last word of `line`.
fn offered(refrain: &Refrain, line: &str) -> Vec<String> {
    const COMPLETE: &str = r#"source ./refrain.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _refrain refrain "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}""#;
    let words =
        output_of(refrain.command("bash").args(["-c", COMPLETE, "bash"]).args(line.split(' ')));
    words.split_whitespace().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_options_and_values() {
    let refrain = Refrain::default();
    refrain.write("refrain.bash", refrain.call(&["completions", "bash"]).succeeds().stdout);
    for (line, word) in [
        ("refrain dem", "demo"),
        ("refrain run --dry", "--dry-run"),
        ("refrain macro exp", "export"),
        ("refrain new --lang py", "python"),
        ("refrain snap", "snapshot"),
        ("refrain open --wri", "--writes"),
        ("refrain click --no-snap", "--no-snapshot"),
        ("refrain recording-stop --js", "--json"),
    ] {
        assert_eq!(offered(&refrain, line), [word], "{line}");
    }
}

#[test]
fn every_shell_gets_a_script_and_another_is_refused() {
    let refrain = Refrain::default();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = refrain.call(&["completions", shell]).succeeds().stdout;
        assert!(script.contains("dry-run") && script.contains("recording-stop"), "{shell}");
        let reply = refrain.call(&["completions", shell, "--json"]).succeeds().json();
        assert!(reply["completions"] == script.as_str(), "{shell}");
    }
    refrain.call(&["completions", "csh"]).exits(2).says("bash, elvish, fish, powershell, zsh");
}

#[test]
fn man_page_explains_each_command_with_its_options() {
    let page = Refrain::default().call(&["man"]).succeeds().stdout.replace(r"\-", "-");
    assert_eq!(page.matches("\n.TH refrain 1 ").count(), 1);
    let headings: Vec<_> = page.lines().filter_map(|line| line.strip_prefix(".SH ")).collect();
    assert_eq!(
        headings.join(" "),
        r#"NAME SYNOPSIS OPTIONS COMMANDS "BROWSER COMMANDS" "EXIT STATUS""#
    );
    for (command, text) in [
        ("run", "--dry-run"),
        ("batch", "--jobs"),
        ("macro export", r"\fBrefrain macro export\fR"),
        ("snapshot", "--interactive"),
        ("open", "--writes"),
    ] {
        let heading = format!("\"refrain {command}\"\n");
        let entry = page.split("\n.SS ").find(|entry| entry.starts_with(&heading));
        assert!(entry.is_some_and(|entry| entry.contains(text)), "{command}: {entry:?}");
    }
}

#[test]
fn packages_hold_their_licences_and_what_they_embed() {
    for (package, embedded) in [
        ("refrain", &["demo-shop.yaml", "sdk/rust.toml", "sdk/rust/lib.rs"][..]),
        ("refrain-browser", &["src/page/api.js"]),
        ("refrain-compiler", &["wit/browser.wit", "javascript/index.js"]),
        ("refrain-language", &[]),
        ("refrain-flow", &[]),
        ("refrain-recorder", &[]),
        (
            "refrain-server",
            &["reference/flows.md", "skill/SKILL.md", "src/dashboard/page/index.html"],
        ),
        ("refrain-gate", &[]),
        ("refrain-guest", &["wit/browser.wit"]),
        ("refrain-host", &["wit/browser.wit"]),
    ] {
        let list = output_of(
            Command::new(env!("CARGO"))
                .args(["package", "--list", "--allow-dirty", "--offline", "-p", package])
                .current_dir(checkout()),
        );
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"].iter().chain(embedded) {
            assert!(list.lines().any(|line| line == *file), "{package} lacks {file}");
        }
    }
}
