//! `run` and `resume`.

pub mod flags;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use flags::{SharedFlags, StartFlags};
use refrain_flow::template::text_of;
use refrain_flow::{Code, Error, Result, Value, format};
use refrain_host::{Finished, Host, Macro};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::source::{self, Source};
use crate::{flows, open_host, prompt};

#[derive(Args)]
pub struct Arguments {
    /// A macro (.wasm), or a flow, which is compiled on the way
    #[arg(value_name = "MACRO")]
    path: PathBuf,
    #[command(flatten)]
    flags: StartFlags,
}

#[derive(Args)]
pub struct Resume {
    run: String,
    /// The write in doubt took effect, so carry on after it
    #[arg(long, conflicts_with = "not_happened")]
    happened: bool,
    /// The write in doubt did not take effect, so make its step again
    #[arg(long)]
    not_happened: bool,
    #[command(flatten)]
    flags: SharedFlags,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let source = Source::read(&self.path, output)?;
        if self.flags.update && source.text.is_none() {
            return Err(Error::input("--update writes into a flow, and this is a compiled macro")
                .hint("Run its flow with --update, and compile that again."));
        }
        let host = open_host()?;
        let mut options = self.flags.options(&host)?;
        options.files_from = source.folder();
        obtain_grant(&host, &source.code, self.flags.trust).await?;
        let finished = host.run(&source.code, &options).await?;
        if let Some(text) = source.text.as_ref().filter(|_| self.flags.update)
            && let Err(error) = update(&source, text, &finished)
        {
            // The run's writes have been made, so its own result must still be the one reported.
            say(Tone::Bad, &format!("The flow was not updated: {error}"));
        }
        Ok(report(&finished, output))
    }
}

impl Resume {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let host = open_host()?;
        let mut options = self.flags.options(&host)?;
        options.happened = (self.happened || self.not_happened).then_some(self.happened);
        match host.resume(&self.run, &options).await {
            Ok(finished) => Ok(report(&finished, output)),
            Err(error) => Ok(output.fail_with(
                &error,
                json!({ "run": self.run, "sent": host.store.run(&self.run)?.writes }),
            )),
        }
    }
}

async fn obtain_grant(host: &Host, code: &Macro, is_trusted: bool) -> Result<()> {
    if host.store.is_granted(code)? || !(is_trusted || prompt::has_terminal()) {
        return Ok(());
    }
    if !is_trusted {
        say(Tone::Strong, "This macro was not compiled here, and has not run here before.");
        flows::describe(code).iter().for_each(|line| say(Tone::Plain, line));
        if prompt::confirm("Grant it all of this?", Some(false)).await != Some(true) {
            return Err(Error::new(
                Code::Denied,
                "the macro was not granted what it asks for, and did not run",
            ));
        }
    }
    host.store.grant(code)
}

fn update(source: &Source, text: &str, finished: &Finished) -> Result<()> {
    let mut learned = finished.learned.clone();
    // A run that failed has not shown that its repairs were right.
    if finished.error.is_some() {
        learned.fingerprints.retain(|step, _| !learned.repairs.contains_key(step));
        learned.repairs.clear();
    }
    let updated = format::update(text, &learned)?;
    if updated == text {
        return Ok(());
    }
    if source::read(&source.path)? != text.as_bytes() {
        return Err(Error::input("it was edited during the run"));
    }
    source::write(&source.path, updated.as_bytes(), 0o666)?;
    say(Tone::Notable, &format!("Updated {}.", source.path.display()));
    Ok(())
}

pub fn report(finished: &Finished, output: Output) -> ExitCode {
    let Finished { run, outputs, step, sent, screenshot, .. } = finished;
    if let Some(error) = &finished.error {
        let status = output.fail_with(error, json!({ "run": run, "step": step, "sent": sent, "screenshot": screenshot, "needs_resume": finished.needs_resume }));
        if !output.is_json {
            for write in sent {
                say(
                    Tone::Plain,
                    &format!(
                        "  Already sent: {} {} -> {}",
                        write.method,
                        write.url,
                        write.status.map_or("unknown".into(), |status| status.to_string())
                    ),
                );
            }
            screenshot
                .iter()
                .for_each(|path| say(Tone::Faint, &format!("  Screenshot: {}", path.display())));
            if finished.needs_resume && !matches!(error.code, Code::InDoubt | Code::Resume) {
                say(
                    Tone::Plain,
                    &format!("  `refrain resume {run}` carries on without repeating a write."),
                );
            }
        }
        return status;
    }
    let mut fields = json!({ "run": run, "outputs": outputs });
    if let Some(question) = &finished.preview {
        fields["question"] = json!(question);
        prompt::show(question);
        say(Tone::Notable, "The dry run stopped here, before this question.");
    }
    output.succeed(fields, output_lines(outputs))
}

pub fn output_lines(outputs: &serde_json::Map<String, Value>) -> impl Iterator<Item = String> {
    outputs.iter().map(|(name, value)| format!("{name}: {}", text_of(value)))
}
