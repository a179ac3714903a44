//! The `refrain` command.

mod approvals;
mod demo;
mod flows;
mod output;
mod prompt;
mod question;
mod record;
mod run;
mod runs;
mod secret;
mod source;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use output::Output;
use refrain_flow::{Error, Result};
use refrain_host::{Answer, Host};

/// Record a browser task once, and replay it in a sandbox that stops before anything that cannot be undone.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Exit status: 0 done, 1 a step failed, 2 bad usage or input, 3 approval missing or refused, \
    4 outcome unknown, 5 the macro broke a sandbox rule or limit."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on stdout
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Replay a shipped recording against a small built-in shop
    Demo(demo::Arguments),
    /// Do a task in a browser window, and save it as a flow
    Record(record::Arguments),
    /// Run a macro, or a flow
    Run(run::Arguments),
    /// Check a flow, and point at what is wrong
    Lint(flows::Lint),
    /// Compile a flow to a WebAssembly component
    Compile(flows::Compile),
    /// Show what a macro asks for, without running it
    Inspect(flows::Inspect),
    /// List the questions that runs are waiting on
    Approvals,
    /// Say yes to a question
    Approve(approvals::Arguments),
    /// Say no to a question
    Deny(approvals::Arguments),
    /// List or prune past runs
    Runs(runs::Arguments),
    /// Write an HTML page on a run
    Report(runs::Report),
    /// Carry a stopped run on after its last finished write
    Resume(run::Resume),
    /// Re-execute a run from its journal, with no browser
    Replay(runs::Replay),
    /// Keep secrets in the keychain, or fetch them with a command
    #[command(subcommand)]
    Secret(secret::Command),
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error)
            if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            let text = error.to_string();
            let message =
                text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            return Output::new(true).fail(&Error::input(message).hint("See `refrain --help`."));
        }
        Err(error) => error.exit(),
    };
    let output = Output::new(cli.json);
    output::show_warnings();
    let runtime =
        match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
            Ok(runtime) => runtime,
            Err(error) => {
                return output.fail(&Error::new(
                    refrain_flow::Code::Limit,
                    format!("no threads can be started: {error}"),
                ));
            }
        };
    let result = runtime.block_on(cli.command.execute(output));
    // A thread may still be waiting for a line from the terminal.
    runtime.shutdown_background();
    result.unwrap_or_else(|error| output.fail(&error))
}

impl Command {
    async fn execute(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Demo(arguments) => arguments.execute(output).await,
            Self::Record(arguments) => arguments.execute(output).await,
            Self::Run(arguments) => arguments.execute(output).await,
            Self::Lint(arguments) => arguments.execute(output),
            Self::Compile(arguments) => arguments.execute(output),
            Self::Inspect(arguments) => arguments.execute(output),
            Self::Approvals => approvals::list(output),
            Self::Approve(arguments) => arguments.answer(Answer::Yes, output),
            Self::Deny(arguments) => arguments.answer(Answer::No, output),
            Self::Runs(arguments) => arguments.execute(output),
            Self::Report(arguments) => arguments.execute(output),
            Self::Resume(arguments) => arguments.execute(output).await,
            Self::Replay(arguments) => arguments.execute(output).await,
            Self::Secret(command) => command.execute(output).await,
        }
    }
}

fn open_host() -> Result<Host> {
    Host::open(&Host::default_home()?)
}
