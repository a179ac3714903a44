//! `schedule`: has the system's scheduler, or Temporal, start a run or a batch.

mod program;

use std::io::IsTerminal;
use std::process::ExitCode;

use clap::Parser;
use refrain_host::NotifyOn;
use refrain_host::schedule::{Job, LastRun, ListedJob, Plan, Scheduler, Schedules};
use refrain_language::{Error, Result};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::temporal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a run or a batch as it would run unattended, and schedule it
    #[command(
        after_help = "Example: refrain schedule add rent --every month --at 09:00 -- run pay.yaml -p to=landlord"
    )]
    Add {
        name: String,
        /// minute, hour, day, weekday, month, days such as `mon,thu`, or a day of the month such as `15th`
        #[arg(long, value_name = "PERIOD")]
        every: String,
        /// The local time, as `03:00`; for every hour, the minute, as `:15`
        #[arg(long, value_name = "TIME")]
        at: Option<String>,
        /// [default: launchd on macOS, else systemd if it runs after your logout, else cron]
        #[arg(long, conflicts_with = "temporal")]
        scheduler: Option<Scheduler>,
        #[command(flatten)]
        submit: temporal::Submit,
        /// `run` or `batch`, with its arguments
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// List the jobs, each with its next time and its last result
    List {
        /// Those at this Temporal server, in place of this machine's
        #[arg(long, value_name = "ADDRESS")]
        temporal: Option<String>,
    },
    /// Take a job from its scheduler
    Remove {
        name: String,
        /// The Temporal server that has it
        #[arg(long, value_name = "ADDRESS")]
        temporal: Option<String>,
    },
    /// Do a job now, unless it has been done for the period that is due
    Run { name: String },
}

impl Command {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let program = std::env::current_exe()
            .map_err(|error| Error::input(format!("this program cannot be found: {error}")))?;
        let schedules = Schedules::new(&crate::home()?, program.clone());
        match self {
            Self::Add { name, every, at, scheduler, submit, command } => {
                let plan = Plan::new(every, at, command)?;
                let scheduler = match &submit.temporal {
                    Some(address) => {
                        let (source, options) = parse_run(&plan)?.for_workers(output)?;
                        let (job, run) = ((&*name, &plan), (&source.code, &options));
                        temporal::add_job(address, &submit.queue, job, run).await?;
                        json!("temporal")
                    }
                    None => {
                        program::check_is_installed(&program)?;
                        json!(add_here(&schedules, &name, &plan, scheduler).await?)
                    }
                };
                let next = plan.next_time()?;
                let line = format!("Scheduled {name}. It starts next at {next}.");
                Ok(output
                    .succeed(json!({ "name": name, "scheduler": scheduler, "next": next }), [line]))
            }
            Self::List { temporal: None } => Ok(list(&schedules.list()?, output)),
            Self::List { temporal: Some(address) } => {
                Ok(list(&temporal::jobs(&address).await?, output))
            }
            Self::Remove { name, temporal } => {
                match temporal {
                    Some(address) => temporal::remove_job(&address, &name).await?,
                    None => schedules.remove(&name)?,
                }
                Ok(output.succeed(json!({ "name": name }), [format!("Removed {name}.")]))
            }
            Self::Run { name } => {
                if std::io::stdout().is_terminal() {
                    say(
                        Tone::Plain,
                        "If it stops at a gate, `refrain approvals` shows the question.",
                    );
                }
                let ended = schedules.run(&name).await;
                if let Err(error) = &ended {
                    crate::notify::refused(&name, None, error).await;
                }
                let LastRun { run, error, .. } = ended?;
                let fields =
                    json!({ "run": run, "log": schedules.log_path(&name).to_string_lossy() });
                // Cron mails whatever a job prints.
                let line = std::io::stdout().is_terminal().then(|| format!("{name} is done."));
                Ok(match error {
                    Some(error) => output.fail_with(&error, fields),
                    None => output.succeed(fields, line),
                })
            }
        }
    }
}

async fn add_here(
    schedules: &Schedules,
    name: &str,
    plan: &Plan,
    scheduler: Option<Scheduler>,
) -> Result<Scheduler> {
    let (scheduler, host) =
        (scheduler.unwrap_or_else(Scheduler::of_this_machine), crate::open_host()?);
    schedules.add(name, &Job::new(plan.clone(), scheduler)?).await?;
    scheduler.caveat().into_iter().for_each(|caveat| say(Tone::Notable, caveat));
    let events = [(NotifyOn::Failed, "fails"), (NotifyOn::Question, "waits for your approval")];
    let untold = events.into_iter().filter(|(event, _)| !host.config.tells_of(*event));
    let untold = untold.map(|(_, words)| words).collect::<Vec<_>>().join(" or ");
    if !untold.is_empty() {
        let fix = "Set `webhook` or `notify`, and `notify_on`, in config.toml.";
        say(Tone::Notable, &format!("No one will be told if it {untold}. {fix}"));
    }
    if plan.command[0] == "batch" {
        say(Tone::Notable, "Each start does only the rows that no earlier one has finished.");
    }
    Ok(scheduler)
}

fn parse_run(plan: &Plan) -> Result<Box<crate::run::Arguments>> {
    let words = ["refrain"].into_iter().chain(plan.command.iter().map(String::as_str));
    match crate::Cli::try_parse_from(words).map_err(|error| crate::usage_error(&error))?.command {
        crate::Command::Run(arguments) => Ok(arguments),
        _ => Err(Error::input(
            "Temporal cannot start a batch, as its sheet and results are on this machine",
        )
        .hint("Schedule it without --temporal, or schedule a `run`.")),
    }
}

fn list(jobs: &[ListedJob], output: Output) -> ExitCode {
    let mut lines = Vec::new();
    for ListedJob { name, plan: Plan { every, at, command }, next, last, log, .. } in jobs {
        let time = at.as_ref().map(|at| format!(" at {at}")).unwrap_or_default();
        lines.extend([
            format!("{name}: every {every}{time}, {}", command.join(" ")),
            format!(
                "  next  {}",
                next.as_deref().unwrap_or("never, as it is paused or gone in its scheduler")
            ),
            format!("  last  {}", last.as_ref().map_or("none yet".into(), describe)),
        ]);
        lines.extend(log.iter().filter(|_| last.is_some()).map(|log| format!("  log   {log}")));
    }
    lines.extend(jobs.is_empty().then(|| "Nothing is scheduled.".to_owned()));
    output.succeed(json!({ "jobs": jobs }), lines)
}

fn describe(LastRun { started, has_ended, run, error }: &LastRun) -> String {
    let run = run.as_ref().map(|run| format!(", run {run}")).unwrap_or_default();
    match error {
        Some(error) => format!("{started}{run}: {}: {}", error.code, error.message),
        None if *has_ended => format!("{started}{run}: done"),
        None => {
            format!("{started}: still going, waiting for you (see `refrain approvals`), or killed")
        }
    }
}
