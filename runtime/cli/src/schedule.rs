//! `schedule`: has the system's scheduler start a run or a batch.

use std::io::IsTerminal;
use std::process::ExitCode;

use refrain_host::NotifyOn;
use refrain_host::schedule::{Job, LastRun, Scheduler, Schedules};
use refrain_language::{Error, Result};
use serde_json::json;

use crate::output::{Output, Tone, say};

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
        #[arg(long)]
        scheduler: Option<Scheduler>,
        /// `run` or `batch`, with its arguments
        #[arg(last = true, required = true)]
        command: Vec<String>,
    },
    /// List the jobs, each with its next time and its last result
    List,
    /// Take a job from its scheduler
    Remove { name: String },
    /// Do a job now, unless it has been done for the period that is due
    Run { name: String },
}

impl Command {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let program = std::env::current_exe()
            .map_err(|error| Error::input(format!("this program cannot be found: {error}")))?;
        let schedules = Schedules::new(&crate::home()?, program);
        match self {
            Self::Add { name, every, at, scheduler, command } => {
                let scheduler = scheduler.unwrap_or_else(Scheduler::of_this_machine);
                let (job, host) = (Job::new(every, at, scheduler, command)?, crate::open_host()?);
                schedules.add(&name, &job).await?;
                scheduler.caveat().into_iter().for_each(|caveat| say(Tone::Notable, caveat));
                if !host.config.tells_of(NotifyOn::Failed) {
                    let fix = "Set `webhook` or `notify`, and `notify_on`, in config.toml.";
                    say(Tone::Notable, &format!("No one will be told if it fails. {fix}"));
                }
                if job.command[0] == "batch" {
                    say(
                        Tone::Notable,
                        "Each start does only the rows that no earlier one has finished.",
                    );
                }
                let next = job.next_time()?;
                let line = format!("Scheduled {name}. It starts next at {next}.");
                Ok(output
                    .succeed(json!({ "name": name, "scheduler": scheduler, "next": next }), [line]))
            }
            Self::List => list(&schedules, output),
            Self::Remove { name } => {
                schedules.remove(&name)?;
                Ok(output.succeed(json!({ "name": name }), [format!("Removed {name}.")]))
            }
            Self::Run { name } => {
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

fn list(schedules: &Schedules, output: Output) -> Result<ExitCode> {
    let (mut jobs, mut lines) = (Vec::new(), Vec::new());
    for name in schedules.names()? {
        let (job, last) = (schedules.job(&name)?, schedules.last_run(&name)?);
        let Job { every, at, scheduler, command, .. } = &job;
        let next = schedules.is_installed(&name, &job).then(|| job.next_time()).transpose()?;
        let (time, log) = (at.as_ref().map(|at| format!(" at {at}")), schedules.log_path(&name));
        lines.extend([
            format!("{name}: every {every}{}, {}", time.unwrap_or_default(), command.join(" ")),
            format!(
                "  next  {}",
                next.as_deref().unwrap_or("never, as its scheduler no longer has it")
            ),
            format!("  last  {}", last.as_ref().map_or("none yet".into(), describe)),
        ]);
        lines.extend(last.is_some().then(|| format!("  log   {}", log.display())));
        jobs.push(json!({
            "name": name, "every": every, "at": at, "scheduler": scheduler, "command": command,
            "next": next, "last": last, "log": log.to_string_lossy(),
        }));
    }
    lines.extend(jobs.is_empty().then(|| "Nothing is scheduled.".to_owned()));
    Ok(output.succeed(json!({ "jobs": jobs }), lines))
}

fn describe(LastRun { started, has_ended, run, error }: &LastRun) -> String {
    let run = run.as_ref().map(|run| format!(", run {run}")).unwrap_or_default();
    match error {
        Some(error) => format!("{started}{run}: {}: {}", error.code, error.message),
        None if *has_ended => format!("{started}{run}: done"),
        None => format!("{started}: still going, or killed"),
    }
}
