//! `runs`, `report` and `replay`: looking back at what was run.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand};
use refrain_host::timestamp;
use refrain_language::Result;
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::source::Source;
use crate::{files, open_host, prompt};

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    prune: Option<Prune>,
    /// How many to list, newest first
    #[arg(long, default_value_t = 50, value_name = "N")]
    limit: u32,
}

#[derive(Subcommand)]
enum Prune {
    /// Remove old runs with their journals, screenshots and downloads
    Prune {
        /// Such as 30d, 12h or 0s
        #[arg(long, default_value = "30d", value_name = "AGE", value_parser = humantime::parse_duration)]
        older_than: Duration,
        /// Also remove runs that stopped after a write, which can then not be resumed
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub struct Report {
    run: String,
    /// Where to write it [default: refrain-RUN.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Replay {
    run: String,
    /// Replay this macro or flow against the run's journal, to find the first call that differs
    #[arg(long = "macro", value_name = "MACRO")]
    other: Option<PathBuf>,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let store = open_host()?.store;
        if let Some(Prune::Prune { older_than, force }) = self.prune {
            let (removed, kept) = store.prune(older_than, force)?;
            let why = (kept > 0).then(|| format!("Kept, as they are running or can be resumed: {kept}. --force removes those that have stopped."));
            return Ok(output.succeed(
                json!({ "removed": removed, "kept": kept }),
                [format!("Runs removed: {removed}.")].into_iter().chain(why),
            ));
        }
        let runs = store.runs(self.limit)?;
        let heading = if runs.is_empty() {
            "There are no runs yet."
        } else {
            "RUN         STARTED               STATUS       WRITES  MACRO"
        };
        let rows = runs.iter().map(|run| {
            let remark = if run.can_resume() { "  (can be resumed)" } else { "" };
            format!(
                "{}  {}  {:<11}  {:>6}  {}{remark}",
                run.id,
                timestamp(run.started_ms),
                run.status,
                run.writes.len(),
                run.name
            )
        });
        Ok(output.succeed(json!({ "runs": runs }), [heading.to_owned()].into_iter().chain(rows)))
    }
}

impl Report {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let page = open_host()?.report(&self.run)?;
        let path = self.output.unwrap_or_else(|| format!("refrain-{}.html", self.run).into());
        files::write(&path, page.as_bytes(), 0o600)?;
        Ok(output.succeed(
            json!({ "run": self.run, "path": path.to_string_lossy() }),
            [path.display().to_string()],
        ))
    }
}

impl Replay {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let host = open_host()?;
        let other = self.other.map(|path| Source::read(&path, output)).transpose()?;
        let replayed = host
            .replay(
                &self.run,
                other.as_ref().map(|source| &source.code),
                &*prompt::secret_sources(&host),
            )
            .await?;
        say(
            Tone::Good,
            &format!(
                "All {} calls agree with the journal of the run ({}).",
                replayed.calls, replayed.status
            ),
        );
        let mut fields = json!({ "run": self.run, "outputs": replayed.outputs, "calls": replayed.calls, "status": replayed.status });
        let lost = &replayed.lost_outputs;
        if !lost.is_empty() {
            fields["lost_outputs"] = json!(lost);
        }
        Ok(output.succeed(fields, refrain_host::describe::output_lines(&replayed.outputs, lost)))
    }
}
