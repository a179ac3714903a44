//! The `refrain` command.

mod approvals;
mod batch;
mod browse;
mod demo;
mod doctor;
mod flows;
mod import;
mod library;
mod login;
mod manual;
mod mcp;
mod new;
mod notify;
mod open_files;
mod output;
mod profile;
mod prompt;
mod record;
mod rules;
mod run;
mod runs;
mod schedule;
mod secret;
mod show;
mod source;
mod temporal;
mod test;
mod trust;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use output::Output;
use refrain_host::{Answer, Host, files};
use refrain_language::{Error, Result};
use refrain_server::skill;

const EXIT_STATUSES: &str = "Exit status: 0 done, 1 a step or a browser command failed, 2 bad usage or input, \
    3 approval missing or refused, 4 outcome unknown, 5 a sandbox rule or limit was broken.";

/// Record a browser task once, and replay it in a sandbox that stops before anything that cannot be undone.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on stdout
    #[arg(long, global = true, display_order = 900)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    // The five everyday commands come first.
    /// Do a task in a browser window, and save it as a flow
    Record(record::Arguments),
    /// Run a macro, or its source
    Run(Box<run::Arguments>),
    /// Run a macro for each row of a spreadsheet
    Batch(Box<batch::Arguments>),
    /// Have the system's scheduler, or Temporal, start a run or a batch
    #[command(subcommand)]
    Schedule(schedule::Command),
    /// Serve a dashboard with live sessions, questions, runs and the library
    Show(show::Arguments),
    /// Replay a shipped recording against a small built-in shop
    Demo(demo::Arguments),
    /// Turn a recording of Chrome's Recorder, Selenium IDE or Playwright into a flow
    Import(import::Arguments),
    /// Start a macro as a flow, or in JavaScript, TypeScript, Rust or Python
    New(new::Arguments),
    /// Run source against saved tests, with nothing sent, and show what differs
    Test(test::Arguments),
    /// Check a flow or a script, and point at what is wrong
    Lint(flows::Lint),
    /// Compile source to a WebAssembly component, or finish one as a macro
    Compile(flows::Compile),
    /// Show who made a macro, what it asks for and its steps, without running it
    Inspect(flows::Inspect),
    /// Keep a library of macros, and sign, share and update them
    #[command(subcommand)]
    Macro(library::Command),
    /// Print the JSON Schema of a flow, for editors
    Schema,
    /// List the questions that runs are waiting on
    Approvals(approvals::List),
    /// Say yes to a question
    Approve(approvals::Approve),
    /// Say no to a question
    Deny(approvals::Arguments),
    /// List the writes that you have said "always" to, or take one back
    Always(approvals::Always),
    /// List or change your rules for a site's reads, writes and gates
    Rules(rules::Arguments),
    /// Serve an agent over the Model Context Protocol
    Mcp(Box<mcp::Arguments>),
    /// Print the SKILL.md that tells an agent how to use Refrain
    Skill,
    /// List or prune past runs
    Runs(runs::Arguments),
    /// Write an HTML page on a run
    Report(runs::Report),
    /// Carry a stopped run on after its last finished write
    Resume(run::Resume),
    /// Take rows from Temporal, and run them on this machine
    Worker(Box<temporal::Worker>),
    /// Say what became of a row that a worker left unfinished after a write
    Settle(temporal::Settle),
    /// Re-execute a run from its journal, with no browser
    Replay(runs::Replay),
    /// Keep secrets in the keychain, or fetch them with a command
    #[command(subcommand)]
    Secret(secret::Command),
    /// Keep one sign-in flow for each site, so that no macro or agent needs the password
    #[command(subcommand)]
    Login(login::Command),
    /// Keep logins in profiles, for --profile
    #[command(subcommand)]
    Profile(profile::Command),
    /// Check the whole set-up
    Doctor,
    /// Print the completion script for a shell
    Completions(manual::Completions),
    /// Print the man page
    Man,
}

fn main() -> ExitCode {
    open_files::raise_limit();
    if let Some(status) = browse::main() {
        return status;
    }
    let is_json = std::env::args_os().any(|argument| argument == "--json");
    let parser = Cli::command().after_help(format!("{}\n{EXIT_STATUSES}", browse::overview()));
    let cli = match parser.try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error)
            if error.kind() == ErrorKind::InvalidSubcommand
                && error.get(ContextKind::SuggestedSubcommand).is_none()
                && let Some(word) = error.get(ContextKind::InvalidSubcommand)
                && let Some(error) = browse::misspelling(&word.to_string()) =>
        {
            return Output::new(is_json).fail(&error);
        }
        Err(error) if error.use_stderr() && is_json => {
            return Output::new(true).fail(&usage_error(&error));
        }
        Err(error)
            if !error.use_stderr()
                && let Some(status) = explain_macro() =>
        {
            return status;
        }
        Err(error) => error.exit(),
    };
    let output = Output::new(cli.json);
    output::show_warnings();
    block_on(cli.command.execute(output)).flatten().unwrap_or_else(|error| output.fail(&error))
}

fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    // As much stack as the main thread has, since a paused run's commands are carried out on a worker.
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    let runtime = builder.worker_threads(2).thread_stack_size(8 << 20).enable_all().build();
    let runtime = runtime.map_err(|error| {
        Error::new(refrain_language::Code::Limit, format!("no threads can be started: {error}"))
    })?;
    let result = runtime.block_on(work);
    // A thread may still be waiting for a line from the terminal.
    runtime.shutdown_background();
    Ok(result)
}

fn usage_error(error: &clap::Error) -> Error {
    let text = error.to_string();
    let message = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    Error::input(message).hint("See `refrain --help`.")
}

/// Answers `run MACRO --help`, if that is what was asked.
fn explain_macro() -> Option<ExitCode> {
    let cli =
        Cli::try_parse_from(std::env::args_os().filter(|word| word != "--help" && word != "-h"))
            .ok()?;
    let (Command::Run(arguments), output) = (cli.command, Output::new(cli.json)) else {
        return None;
    };
    Some(arguments.explain(output).unwrap_or_else(|error| output.fail(&error)))
}

impl Command {
    async fn execute(self, output: Output) -> Result<ExitCode> {
        match self {
            Self::Demo(arguments) => arguments.execute(output).await,
            Self::Record(arguments) => arguments.execute(output).await,
            Self::Run(arguments) => arguments.execute(output).await,
            Self::Batch(arguments) => arguments.execute(output).await,
            Self::Schedule(command) => command.execute(output).await,
            Self::Test(arguments) => arguments.execute(output).await,
            Self::Import(arguments) => arguments.execute(output),
            Self::New(arguments) => arguments.execute(output),
            Self::Macro(command) => command.execute(output).await,
            Self::Login(command) => command.execute(output).await,
            Self::Schema => {
                let schema = refrain_language::format::schema();
                let lines: Vec<_> = format!("{schema:#}").lines().map(str::to_owned).collect();
                Ok(output.succeed(serde_json::json!({ "schema": schema }), lines))
            }
            Self::Lint(arguments) => arguments.execute(output),
            Self::Compile(arguments) => arguments.execute(output),
            Self::Inspect(arguments) => arguments.execute(output),
            Self::Approvals(arguments) => arguments.execute(output).await,
            Self::Approve(arguments) => arguments.execute(output).await,
            Self::Always(arguments) => arguments.execute(output),
            Self::Rules(arguments) => arguments.execute(output),
            Self::Show(arguments) => arguments.execute(output).await,
            Self::Mcp(arguments) => arguments.execute(output).await,
            Self::Skill => Ok(output.succeed(
                serde_json::json!({ "skill": skill::REFRAIN }),
                skill::REFRAIN.lines().map(str::to_owned),
            )),
            Self::Deny(arguments) => arguments.answer(Answer::No, output).await,
            Self::Worker(arguments) => arguments.execute(output).await,
            Self::Settle(arguments) => arguments.execute(output).await,
            Self::Runs(arguments) => arguments.execute(output),
            Self::Report(arguments) => arguments.execute(output),
            Self::Resume(arguments) => arguments.execute(output).await,
            Self::Replay(arguments) => arguments.execute(output).await,
            Self::Secret(command) => command.execute(output).await,
            Self::Profile(command) => command.execute(output).await,
            Self::Doctor => doctor::execute(output).await,
            Self::Completions(arguments) => Ok(arguments.execute(output)),
            Self::Man => Ok(manual::man(output)),
        }
    }
}

/// Found once, as a relative REFRAIN_HOME would move with the current folder.
fn home() -> Result<PathBuf> {
    static HOME: LazyLock<Result<PathBuf>> = LazyLock::new(Host::default_home);
    HOME.clone()
}

fn open_host() -> Result<Host> {
    Host::open(&home()?)
}
