//! `run` and `resume`.

mod debug;
pub mod flags;
mod table;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use flags::{SharedFlags, StartFlags};
use refrain_host::describe::{lost_outputs, output_lines};
use refrain_host::testing::TestRecorder;
use refrain_host::{Finished, RunOptions, describe};
use refrain_language::format::Learned;
use refrain_language::{Code, Error, Result, Value, format};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::source::Source;
use crate::{files, notify, open_host, prompt, temporal, trust};

#[derive(Args)]
pub struct Arguments {
    /// A macro (.wasm), its name in the library, or source: a flow, a script or a recording to import
    #[arg(value_name = "MACRO")]
    path: PathBuf,
    #[command(flatten)]
    flags: StartFlags,
    /// Do this job once for this key, such as a date; other runs with the key then exit with 0
    #[arg(long, value_name = "KEY", conflicts_with = "keep_open")]
    once: Option<String>,
    /// Only check that it could start: its parameters, grant, secrets and browser
    #[arg(long, conflicts_with_all = ["temporal", "keep_open"])]
    check: bool,
    /// Save the run as a test for `refrain test`, with its secrets and tokens scrubbed
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["dry_run", "temporal", "debug", "pause_at", "keep_open"])]
    save_test: Option<PathBuf>,
    #[command(flatten)]
    debug: debug::DebugFlags,
    #[command(flatten)]
    table: table::TableFlags,
    #[command(flatten)]
    submit: temporal::Submit,
}

#[derive(Args)]
pub struct Resume {
    run: String,
    /// The write in doubt, or else the last one, took effect, so carry on after it
    #[arg(long, conflicts_with = "not_happened")]
    happened: bool,
    /// The write in doubt did not take effect, so make its step again
    #[arg(long)]
    not_happened: bool,
    /// You have done the rest by hand, so end the run with no further step
    #[arg(long, conflicts_with = "not_happened")]
    done: bool,
    #[command(flatten)]
    flags: SharedFlags,
}

impl Arguments {
    /// What `run MACRO --help` shows.
    pub fn explain(self, output: Output) -> Result<ExitCode> {
        let code = Source::read(&self.path, output)?.code;
        let manifest = code.manifest();
        let params = manifest.params.iter().map(|(name, param)| {
            let given = format!("-p {name}={}", param.kind.as_str().to_uppercase());
            if !param.is_required() { format!(" [{given}]") } else { format!(" {given}") }
        });
        let usage = format!(
            "Usage: refrain run {}{} [OPTIONS]",
            self.path.display(),
            params.collect::<String>()
        );
        let gates = manifest.gates.keys().map(|gate| format!("  {gate}"));
        let gates = (!manifest.gates.is_empty())
            .then(|| "Gates, for --approve:".to_owned())
            .into_iter()
            .chain(gates);
        let lines = [usage]
            .into_iter()
            .chain(describe::usage(manifest))
            .chain(gates)
            .chain(["`refrain run --help` lists the options.".into()]);
        Ok(output.succeed(json!({ "name": manifest.name, "params": manifest.params, "outputs": manifest.outputs }), lines))
    }

    /// The macro and the options of a run that workers make with no submitter.
    pub fn for_workers(&self, output: Output) -> Result<(Source, RunOptions)> {
        let source = Source::read(&self.path, output)?;
        let options = self.flags.job.fit(&source, self.flags.options(&open_host()?)?)?;
        temporal::check_remote(&self.flags.job, &options)?;
        if self.save_test.is_some() || self.table.check(&source, &options)?.is_some() {
            return Err(Error::input(
                "a job that Temporal starts cannot write a file on this machine",
            )
            .hint("Leave out -o and --save-test. Its outputs are its workflow's result."));
        }
        Ok((source, options))
    }

    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let result = self.run(output).await;
        if let (Err(error), false) = (&result, self.check || self.flags.is_rehearsal()) {
            notify::refused(&self.path.to_string_lossy(), None, error).await;
        }
        result
    }

    async fn run(&self, output: Output) -> Result<ExitCode> {
        if let Some(status) = self.debug.run_in_child().await? {
            return Ok(status);
        }
        let source = Source::read(&self.path, output)?;
        let host = open_host()?;
        let mut options = self.flags.job.fit(&source, self.flags.options(&host)?)?;
        options.once.clone_from(&self.once);
        let table = self.table.check(&source, &options)?;
        self.submit.apply(&self.flags.job, &mut options).await?;
        let recorder = self
            .save_test
            .as_ref()
            .map(|to| TestRecorder::begin(to, &source, &mut options))
            .transpose()?;
        if self.check {
            host.check(&source.code, &options).await?;
            return Ok(output.succeed(json!({}), ["It can start.".into()]));
        }
        trust::obtain_grants(&host, &source.code, &self.flags.job).await?;
        if options.courier.is_some() {
            flags::cancel_on_signals(&options.cancel);
        }
        let Some(finished) = self.debug.run(&host, &source, options.clone(), output).await? else {
            return Ok(ExitCode::SUCCESS);
        };
        if finished.is_earlier {
            let run = &finished.run;
            say(Tone::Notable, &format!("The run {run} has done this job for this key."));
            return Ok(output.succeed(json!({ "run": run, "outputs": {}, "earlier": true }), []));
        }
        if !self.flags.is_rehearsal() {
            notify::run_ended(&host, &finished).await;
        }
        if self.flags.job.update {
            let mut learned = finished.learned.clone();
            // A run that failed has not shown that its repairs were right.
            if finished.error.is_some() {
                learned.fingerprints.retain(|step, _| !learned.repairs.contains_key(step));
                learned.repairs.clear();
            }
            update(&source, &learned);
        }
        let mut more = json!({});
        if let Some(recorder) = recorder {
            let saved = recorder.save(&host, &source, &options, &finished).await;
            more["test"] = crate::test::report_saved(saved);
        }
        if let Some(failure) = table.and_then(|table| table::save(&table, &finished, output)) {
            return Ok(failure);
        }
        Ok(report_with(&finished, output, more))
    }
}

impl Resume {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let host = open_host()?;
        let mut options = self.flags.options(&host)?;
        options.happened = (self.happened || self.not_happened).then_some(self.happened);
        options.done = self.done;
        match host.resume(&self.run, &options).await {
            Ok(finished) => {
                notify::run_ended(&host, &finished).await;
                Ok(report(&finished, output))
            }
            Err(error) => {
                notify::refused("a resume", Some(&self.run), &error).await;
                let (sent, needs_resume) = match host.store.run(&self.run) {
                    Ok(run) => (Some(run.writes), run.needs_resume),
                    Err(unread) if unread.code == Code::Store => (None, true),
                    Err(missing) => return Err(missing),
                };
                let fields = json!({ "run": self.run, "sent": sent, "needs_resume": needs_resume });
                Ok(output.fail_with(&error, fields))
            }
        }
    }
}

/// Only warns if it fails, because the run's writes have been made and its result must still show.
pub fn update(source: &Source, learned: &Learned) {
    if let Some(Err(error)) = source.text.as_ref().map(|text| rewrite(source, text, learned)) {
        say(Tone::Bad, &format!("The flow was not updated: {error}"));
    }
}

fn rewrite(source: &Source, text: &str, learned: &Learned) -> Result<()> {
    let updated = format::update(text, learned)?;
    if updated == text {
        return Ok(());
    }
    if files::read(&source.path)? != text.as_bytes() {
        return Err(Error::input("it was edited during the run"));
    }
    files::write(&source.path, updated.as_bytes(), 0o666)?;
    say(Tone::Notable, &format!("Updated {}.", source.path.display()));
    Ok(())
}

pub fn report(finished: &Finished, output: Output) -> ExitCode {
    report_with(finished, output, json!({}))
}

/// `more` has further fields for the JSON of a success.
fn report_with(finished: &Finished, output: Output, more: Value) -> ExitCode {
    let Finished { run, outputs, step, sent, screenshot, .. } = finished;
    if let Some(error) = &finished.error {
        let known = (!finished.is_sent_unknown).then_some(sent);
        let (file, line) = finished.location.as_ref().map(|at| (&at.file, at.line)).unzip();
        let status = output.fail_with(error, json!({ "run": run, "step": step, "file": file, "line": line, "sent": known, "screenshot": screenshot, "needs_resume": finished.needs_resume }));
        if !output.is_json {
            for write in sent.iter().filter(|write| write.may_have_changed) {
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
            if finished.location.is_some() && matches!(error.code, Code::NotFound | Code::Ambiguous)
            {
                say(Tone::Faint, "  `run --debug` pauses there, so that you can mend the flow.");
            }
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
    more.as_object().into_iter().flatten().for_each(|(key, value)| fields[key] = value.clone());
    let lost = &finished.lost_outputs;
    if !lost.is_empty() {
        fields["lost_outputs"] = json!(lost);
        say(Tone::Notable, &lost_outputs(lost));
    }
    if let Some(reason) = &finished.skipped {
        fields["skipped"] = json!(reason);
        say(Tone::Notable, &format!("Skipped. The macro says: {reason}"));
    }
    if let Some(question) = &finished.preview {
        fields["question"] = json!(question);
        prompt::show(question);
        say(Tone::Notable, "The dry run stopped here, before this question.");
    } else if finished.skipped.is_none() && std::io::stderr().is_terminal() {
        say(Tone::Plain, "Done.");
    }
    output.succeed(fields, output_lines(outputs, lost))
}
