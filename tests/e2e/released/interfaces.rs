//! What programs are written against: the library, the command line, the MCP tools and the WIT.

#[path = "../../fixtures/released/0.1.0/program.rs"]
mod program_0_1_0;
#[path = "../../fixtures/released/0.2.0/program.rs"]
mod program_0_2_0;

use std::fs;

use refrain_language::Code;
use refrain_tests::mcp::ClientOptions;
use refrain_tests::{Refrain, checkout};
use regex::Regex;
use serde_json::Value;

use super::shop::{PASSWORD, Shop, whole_order};
use super::{Release, keeps};

for_each_release!(
    program_compiles_and_runs,
    commands_flags_and_exit_statuses_remain,
    mcp_tools_take_what_they_took,
    wit_is_only_added_to,
);

fn program_compiles_and_runs(release: Release) {
    let shop = Shop::new(release);
    let (home, wasm, proxy) = (shop.refrain.home(), release.fixture("order.wasm"), &shop.proxy);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let headings = match release {
        Release::V0_1_0 => runtime.block_on(program_0_1_0::run(&home, &wasm, proxy, PASSWORD)),
        Release::V0_2_0 => runtime.block_on(program_0_2_0::run(&home, &wasm, proxy, PASSWORD)),
    };
    assert_eq!(headings.unwrap(), ["Tea shop"; 2]);
    assert_eq!(shop.orders(), whole_order("eve", "new"));
    assert_eq!(shop.site.seen().iter().filter(|write| *write == "POST /login").count(), 2);
}

fn commands_flags_and_exit_statuses_remain(release: Release) {
    let refrain = Refrain::default();
    for line in release.text("commands.txt").lines() {
        let (flags, command): (Vec<_>, Vec<_>) =
            line.split(' ').partition(|word| word.starts_with('-'));
        let help = refrain.ok(&format!("{} --help", command.join(" ")));
        let words: Vec<_> = help.split([' ', '\n', ',', '[', '=', '.']).collect();
        for flag in flags {
            assert!(words.contains(&flag), "{command:?} has lost {flag}");
        }
    }
    let codes: Vec<_> =
        Code::ALL.iter().map(|code| format!("{code} {}", code.exit_status())).collect();
    for line in release.text("codes.txt").lines() {
        assert!(codes.iter().any(|code| code == line), "{line} is gone");
    }
}

fn mcp_tools_take_what_they_took(release: Release) {
    let tools = Refrain::default().agent(ClientOptions::STDIO, "").tools();
    for then in serde_json::from_str::<Vec<Value>>(&release.text("tools.json")).unwrap() {
        let now = tools["tools"].as_array().unwrap().iter().find(|now| keeps(&then, now));
        let now = now.unwrap_or_else(|| panic!("this tool has changed: {then}"));
        assert_eq!(now["inputSchema"]["required"], then["inputSchema"]["required"]);
    }
}

fn wit_is_only_added_to(release: Release) {
    // A type with cases or fields is one item, as a new one of those breaks old macros.
    let item = Regex::new(r"(record|variant|enum|flags) [^}]*\}|[\w@][^;{]*[;{]").unwrap();
    let noise = Regex::new(r"(//.*|\s)+").unwrap();
    let items = |wit: String| -> Value {
        item.find_iter(&noise.replace_all(&wit, " ")).map(|item| item.as_str()).collect()
    };
    let (then, now) = (
        items(release.text("browser.wit")),
        fs::read_to_string(checkout().join("wit/browser.wit")),
    );
    assert!(then.as_array().unwrap().len() > 100);
    assert!(keeps(&then, &items(now.unwrap())), "wit/browser.wit has lost or changed an item");
}
