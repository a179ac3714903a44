//! `test`, and what `run --save-test` says.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use refrain_host::CancellationToken;
use refrain_host::testing::{SavedTest, TestOutcome, junit};
use refrain_language::{Code, Error, Result, Value, shorten};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::run::flags::cancel_on_signals;
use crate::{files, open_host};

#[derive(Args)]
pub struct Arguments {
    /// A test from `run --save-test`, or a folder of them
    #[arg(value_name = "FOLDER", required = true)]
    folders: Vec<PathBuf>,
    /// Make the writes and outputs of this run the expected ones
    #[arg(long)]
    accept: bool,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let found = self.folders.iter().map(|folder| SavedTest::find(folder));
        let tests = found.collect::<Result<Vec<_>>>()?.concat();
        let (host, cancel, mut outcomes) = (open_host()?, CancellationToken::new(), Vec::new());
        cancel_on_signals(&cancel);
        for test in &tests {
            let outcome = host.run_test(test, self.accept, &cancel).await;
            if cancel.is_cancelled() {
                return Err(Error::new(Code::Interrupted, "the tests were interrupted"));
            }
            show(&outcome);
            outcomes.push(outcome);
        }
        if let Some(path) = &self.junit {
            files::write(path, junit(&outcomes).as_bytes(), 0o666)?;
        }
        let failed = outcomes.iter().filter(|outcome| outcome.error.is_some()).count();
        let fields = json!({ "tests": outcomes.iter().map(fields).collect::<Value>() });
        let count = format!("{} test{}", tests.len(), if tests.len() == 1 { "" } else { "s" });
        Ok(match failed {
            0 => output.succeed(fields, [format!("{count} passed. Nothing was sent.")]),
            _ => output.fail_with(
                &Error::new(Code::Diverged, format!("{failed} of {count} failed")),
                fields,
            ),
        })
    }
}

fn status(outcome: &TestOutcome) -> &'static str {
    match (&outcome.error, outcome.is_accepted) {
        (Some(_), _) => "failed",
        (None, true) => "accepted",
        (None, false) => "passed",
    }
}

fn fields(outcome: &TestOutcome) -> Value {
    let TestOutcome { folder, error, diff, notes, .. } = outcome;
    json!({ "folder": folder.to_string_lossy(), "status": status(outcome), "error": error, "diff": diff, "notes": notes })
}

fn show(outcome: &TestOutcome) {
    let tone = if outcome.error.is_some() { Tone::Bad } else { Tone::Good };
    say(
        tone,
        &format!(
            "{:<8} {} ({:.1} s)",
            status(outcome),
            outcome.folder.display(),
            outcome.time.as_secs_f64()
        ),
    );
    explain(outcome);
}

fn explain(TestOutcome { error, diff, notes, .. }: &TestOutcome) {
    error.iter().for_each(|error| say(Tone::Plain, &format!("  {}: {error}", error.code)));
    for line in diff.iter().flat_map(|diff| diff.lines()) {
        let tone = match line.chars().next() {
            Some('+') => Tone::Good,
            Some('-') => Tone::Bad,
            _ => Tone::Faint,
        };
        say(tone, &format!("  {}", shorten(line, 1000)));
    }
    error
        .iter()
        .flat_map(|error| &error.hint)
        .for_each(|hint| say(Tone::Plain, &format!("  {hint}")));
    notes.iter().for_each(|note| say(Tone::Notable, &format!("  {note}")));
}

/// Only warns if it failed, because the run's writes have been made and must not be made again.
pub fn report_saved(saved: Result<TestOutcome>) -> Value {
    match saved {
        Ok(outcome) => {
            let (tone, verdict) = match outcome.error {
                None => (Tone::Good, "and it passes"),
                Some(_) => (Tone::Bad, "but it does NOT pass"),
            };
            say(tone, &format!("Saved the test {}, {verdict}.", outcome.folder.display()));
            explain(&outcome);
            fields(&outcome)
        }
        Err(error) => {
            say(Tone::Bad, &format!("No test was saved: {error}."));
            json!({ "status": "not saved", "error": error })
        }
    }
}
