//! `completions` and `man`, both made from the parsers that read the command line.

use std::io::Write;
use std::process::ExitCode;

use clap::{Args, Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use serde_json::json;

use crate::output::Output;

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self, output: Output) -> ExitCode {
        let (own, browser) = (crate::Cli::command(), crate::browse::parser());
        let commands = browser.get_subcommands().map(|command| {
            // `--json` comes down from the top, and a command's own option hides a shared one.
            let shared = browser.get_arguments().filter(|flag| {
                flag.get_id() != "json"
                    && command.get_arguments().all(|its| its.get_id() != flag.get_id())
            });
            command.clone().args(shared)
        });
        let mut whole = own.subcommands(commands).disable_help_subcommand(true);
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut whole, "refrain", &mut script);
        print(output, "completions", &String::from_utf8_lossy(&script))
    }
}

/// One page for every command, where clap_mangen alone would make a page for each.
pub fn man(output: Output) -> ExitCode {
    let (own, browser) = (crate::Cli::command(), crate::browse::parser());
    let top = Man::new(own.clone().subcommand_value_name("COMMAND")).date(r#""""#);
    let mut page = Roff::new().render();
    page += &rendered(|text| top.render_title(text));
    page += &rendered(|text| top.render_name_section(text));
    page += &rendered(|text| top.render_synopsis_section(text));
    page += &rendered(|text| top.render_options_section(text));
    page += ".SH COMMANDS\n";
    page.extend(own.get_subcommands().map(|command| entry("refrain", command)));
    page += ".SH \"BROWSER COMMANDS\"\nThese drive a live browser, as playwright-cli's do.\n";
    let shared = Man::new(browser.clone().disable_help_flag(true));
    page += &without_headings(&rendered(|text| shared.render_options_section(text)));
    page.extend(browser.get_subcommands().map(|command| entry("refrain", command)));
    page += ".SH \"EXIT STATUS\"\n";
    page += &Roff::from(roman(crate::EXIT_STATUSES.trim_start_matches("Exit status: "))).to_roff();
    print(output, "man", &page)
}

/// A command's subsection, followed by those of the commands under it.
fn entry(parent: &str, command: &Command) -> String {
    if command.is_hide_set() {
        return String::new();
    }
    let name = format!("{parent} {}", command.get_name());
    let alone = command.clone().bin_name(&name).subcommand_value_name("COMMAND");
    let man = Man::new(alone.disable_help_flag(true));
    let body = rendered(|text| {
        man.render_synopsis_section(text)?;
        text.extend(b".PP\n");
        man.render_description_section(text)?;
        man.render_options_section(text)
    });
    let mut text = format!(".SS \"{name}\"\n{}", without_headings(&body));
    text.extend(command.get_subcommands().map(|command| entry(&name, command)));
    text
}

/// Sections of a page, less the preamble that clap_mangen puts before each.
fn rendered(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut text = Vec::new();
    render(&mut text).expect("a vector takes every write");
    String::from_utf8_lossy(&text).replace(&Roff::new().render(), "")
}

fn without_headings(sections: &str) -> String {
    sections.split_inclusive('\n').filter(|line| !line.starts_with(".SH ")).collect()
}

/// The text is our own, and has tabs that `Output::succeed` would escape.
fn print(output: Output, field: &str, text: &str) -> ExitCode {
    if !output.is_json {
        let _ = std::io::stdout().write_all(text.as_bytes());
    }
    output.succeed(json!({ field: text }), [])
}
