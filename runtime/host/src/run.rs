//! A run from its beginning to its end.

mod location;
mod once;
mod options;
pub(crate) mod prepare;
mod relayed;
mod replay;
mod resume;
mod without_macro;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use location::Location;
pub use options::{Progress, RunOptions};
pub(crate) use prepare::existing_file;
use refrain_browser::{Browser, Context, ContextOptions, SessionOptions};
use refrain_language::format::Learned;
use refrain_language::{Capability, Code, Error, Manifest, Result, Value};
pub use replay::Replayed;
pub(crate) use resume::not_enough;

use crate::debug::{self, Switch};
use crate::digest::Digest;
use crate::gate::{Asker, Gate, RunRules};
use crate::har::Har;
use crate::sandbox::Loaded;
use crate::secrets::Vault;
use crate::step_runner::{RunPosition, StepRunner};
use crate::store::{Journal, RunLock, WriteKind, WriteRecord};
use crate::{Host, Macro, Question, RunStatus, Sent};

/// After Ctrl-C, an in-flight write gets this long for its response.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

/// How a run ended.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Finished {
    pub run: String,
    /// `None` if it succeeded.
    pub error: Option<Error>,
    pub outputs: serde_json::Map<String, Value>,
    /// The outputs that are null because a resume lost them.
    pub lost_outputs: Vec<String>,
    /// Why the macro had nothing to do, if it ended early and well.
    pub skipped: Option<String>,
    /// The step at which it ended.
    pub step: Option<u32>,
    /// The line at which it failed, which the error's message names too. In a called macro, it is that one's.
    pub location: Option<Location>,
    /// The writes that have left, or may have.
    pub sent: Vec<Sent>,
    /// The journal could not be read, so an empty `sent` does not mean that nothing left.
    pub is_sent_unknown: bool,
    /// What a dry run would have asked.
    pub preview: Option<Question>,
    /// The page at the failure.
    pub screenshot: Option<PathBuf>,
    /// Whether running this job again takes `resume` or `--again`.
    pub needs_resume: bool,
    /// `run` is an earlier one, which had done the job for [`RunOptions::once`]. Nothing else is set.
    pub is_earlier: bool,
    /// What it learned for its flow.
    pub learned: Learned,
}

impl Host {
    /// Runs a macro. An `Err` means that the run never began, so that no browser started.
    pub async fn run(&self, code: &Macro, options: &RunOptions) -> Result<Finished> {
        once::check(options)?;
        if let Some(dispatcher) = options.courier.as_ref().filter(|_| options.debug.is_none()) {
            return self.run_remotely(&**dispatcher, code, options).await;
        }
        let manifest = code.manifest();
        let mut inputs = prepare::inputs(manifest, options)?;
        if !options.is_trusted {
            prepare::check_grants(&self.store, code)?;
        }
        let (loaded, vault) = self.load(code, options.base.as_ref(), options).await?;
        prepare::check_options(manifest, options)?;
        options.rehearsal.iter().try_for_each(|(_, known)| vault.masker.adopt(known))?;
        options.test.iter().for_each(|test| test.begin(&mut inputs, &vault.masker));
        let har = Har::open(options, &vault.masker)?;
        let mut concealed = vault.masker.conceal(inputs.to_json()?);
        if let Some(label) = options.row_context.as_ref().and_then(|row| row.label()) {
            concealed["batch"] = serde_json::json!(label);
        }
        let job = match &options.row_context {
            Some(row) => row.job().into(),
            None => job_of(manifest, &concealed).to_string(),
        };
        let key = match self.await_turn(&job, options).await? {
            once::Turn::Over(earlier) => return Ok(*earlier),
            once::Turn::Ours(key) => key,
        };
        let unfinished = match har.is_playback() {
            true => Vec::new(),
            false => prepare::check_earlier(&self.store, &job, options)?,
        };
        if let Some(key) = &key {
            once::check_unwritten(key, options)?;
            (concealed["once"], inputs.once) = (key.tag.clone().into(), Some(key.tag.clone()));
        }
        // A batch sweeps once, at its end.
        options.row_context.is_none().then(|| self.store.sweep_checkpoints());
        let (run, lock) = self.store.begin_run(code, &job, &concealed, har.is_playback())?;
        key.iter().try_for_each(|key| self.store.note_tried_once(&key.tag, &run))?;
        unfinished.iter().try_for_each(|earlier| self.store.replace_run(&earlier.id, &run))?;
        let gate = self.gate_for(run, RunRules::new(code, &inputs, options), vault, har, options);
        Ok(self.drive(&loaded, &gate, options, None, lock).await)
    }

    /// Makes the checks that come before a run: of its parameters, grants, secrets and browser.
    pub async fn check(&self, code: &Macro, options: &RunOptions) -> Result<()> {
        once::check(options)?;
        prepare::inputs(code.manifest(), options)?;
        prepare::check_grants(&self.store, code)?;
        self.load(code, options.base.as_ref(), options).await?;
        prepare::check_options(code.manifest(), options)
    }

    fn gate_for(
        &self,
        run: String,
        rules: RunRules,
        vault: Vault,
        har: Har,
        options: &RunOptions,
    ) -> Gate {
        let (store, masker) = (self.store.clone(), vault.masker.clone());
        let journal = Journal { store, run, masker, is_session: false };
        Gate::new(rules, journal, vault, Asker::new(options, &self.config), har)
    }

    /// A macro's code and secrets. A batch has them ready, unless a row resumes an older version.
    async fn load(
        &self,
        code: &Macro,
        base: Option<&url::Url>,
        options: &RunOptions,
    ) -> Result<(Loaded, Vault)> {
        let batch = options.row_context.as_ref().map(|row| &row.batch);
        match batch.filter(|batch| batch.digest == code.digest()) {
            Some(batch) => Ok((batch.loaded.clone(), batch.vault.clone())),
            None => Ok((
                self.sandbox.load(code)?,
                self.open_vault(code.manifest(), base, options).await?,
            )),
        }
    }

    async fn drive(
        &self,
        loaded: &Loaded,
        gate: &Gate,
        options: &RunOptions,
        plan: Option<resume::ResumePlan>,
        _lock: RunLock,
    ) -> Finished {
        let (journal, loaded) = (&gate.journal, &loaded.for_one_run());
        (options.progress)(Progress::Began { run: journal.run.clone() });
        let (mut position, mut screenshot) = (RunPosition::default(), None);
        let result = self.browse(loaded, gate, options, plan, &mut position, &mut screenshot).await;
        gate.shut();
        gate.flush().await;

        let mut error = result.err().or(gate.check().err());
        if let Some(callee) = position.callees().next_back() {
            error =
                error.map(|error| error.and(format!("This was in the macro `{}`.", callee.name)));
        }
        let writes = self.store.writes(&journal.run);
        // An intent without an outcome is in doubt, which overrides any other error.
        let was_cut_off = error.as_ref().is_some_and(|error| {
            matches!(error.code, Code::Interrupted | Code::Browser | Code::Timeout)
        });
        let is_unseen = |write: &WriteRecord| {
            was_cut_off && write.kind == WriteKind::Input && write.took_effect.is_none()
        };
        let is_open = |write: &&WriteRecord| write.is_in_doubt() || is_unseen(write);
        if let Err(cause) = &writes {
            error = Some(unreadable_journal(cause.clone(), error));
        } else if let Some(write) = writes.iter().flatten().find(is_open) {
            let cause =
                write.detail.clone().or(error.map(|error| error.message)).unwrap_or_default();
            error = Some(in_doubt(&journal.run, &write.name(), &cause));
        }
        let preview = gate.preview().filter(|_| {
            error.as_ref().is_some_and(|error| {
                matches!(error.code, Code::ApprovalRequired | Code::SiteDenied)
            })
        });
        let masker = journal.masker.for_reader(options.is_for_agent);
        let (step, location) = location::locate(
            error.as_mut().filter(|_| preview.is_none()),
            (&self.store, position.patched.as_ref().unwrap_or(&gate.rules.code)),
            &loaded.trail,
            &position,
            &masker,
        );
        let mut error = error.filter(|_| preview.is_none()).map(|error| masker.mask_error(error));
        let stored = error.clone().map(|error| journal.masker.mask_error(error));
        let status = match (&error, &preview) {
            (Some(_), _) => RunStatus::Failed,
            (None, Some(_)) => RunStatus::DryRun,
            (None, None) if position.skipped.is_some() => RunStatus::Skipped,
            (None, None) => RunStatus::Done,
        };
        let closed = self.store.end_run(&journal.run, status, stored.as_ref(), screenshot.as_ref());
        error = error.or(closed.err());
        if let Some(tag) = gate.rules.inputs.once.as_ref().filter(|_| error.is_none()) {
            // Until the run is pruned, its own status says the same.
            let noted = self.store.note_done_once(tag, &journal.run);
            noted.unwrap_or_else(|error| tracing::warn!("{error}"));
        }
        if options.dry_run && writes.as_ref().is_ok_and(|all| !all.iter().any(WriteRecord::is_once))
        {
            error = error.or(self.store.reopen_row(&journal.run).err());
        }
        options.row_context.is_none().then(|| self.store.sweep_checkpoints());
        gate.har.finish().unwrap_or_else(|error| tracing::warn!("{error}"));
        let traced = gate.tracer.end_run(stored.as_ref()).await;
        traced.into_iter().for_each(|note| (options.progress)(Progress::Note(note)));
        let summary = self.store.run(&journal.run);
        if let (Err(cause), Ok(_)) = (&summary, &writes) {
            error = Some(unreadable_journal(cause.clone(), error));
        }
        // If its end could not be stored, the run counts as going for as long as we hold its lock.
        let needs_resume = summary.as_ref().map_or(true, |summary| match summary.status {
            RunStatus::Running if summary.is_simulated => false,
            RunStatus::Running => writes
                .as_ref()
                .map_or(true, |all| all.iter().any(|write| write.is_once() && write.has_left())),
            _ => summary.needs_resume,
        });
        Finished {
            run: journal.run.clone(),
            step,
            location,
            skipped: position
                .skipped
                .filter(|_| error.is_none())
                .map(|reason| masker.mask(&reason)),
            error,
            outputs: masker.mask_outputs(position.outputs),
            lost_outputs: position.lost_outputs,
            needs_resume,
            is_sent_unknown: summary.is_err(),
            sent: summary.map(|summary| summary.writes).unwrap_or_default(),
            preview,
            screenshot,
            is_earlier: false,
            learned: std::mem::take(&mut gate.learned.lock()),
        }
    }

    /// The part of a run that has a browser. When this returns, its context sends nothing more.
    async fn browse(
        &self,
        loaded: &Loaded,
        gate: &Gate,
        options: &RunOptions,
        mut plan: Option<resume::ResumePlan>,
        position: &mut RunPosition,
        screenshot: &mut Option<PathBuf>,
    ) -> Result<()> {
        let interrupted = || Error::new(Code::Interrupted, "the run was interrupted");
        if let Some(path) = &options.trace {
            gate.tracer.start(path, &gate.rules.code.manifest.name)?;
        }
        let login = match &gate.vault.sign_in {
            Some(sign_in) => Some(sign_in.login(self, options).await?),
            None => options.login.as_ref().map(|login| login.lock().clone()),
        };
        let saved = plan.as_mut().and_then(|plan| plan.checkpoint.as_mut());
        if let Some((sign_in, saved)) = gate.vault.sign_in.as_ref().zip(saved) {
            sign_in.refresh(self, options, saved).await?;
        }
        let switch = Arc::new(Switch::new(gate.clone()));
        let opening = async {
            let pooled = options.row_context.as_ref().map(|row| &row.batch.pool.browser);
            let browser = match pooled.or(options.warm_browser.as_deref()) {
                Some(warm) => warm.get(&options.launch).await?,
                None => Arc::new(Browser::launch(&options.launch).await?),
            };
            let mut settings = ContextOptions::new(Arc::new(gate.clone()));
            (settings.proxies, settings.allows_downloads) =
                (options.proxies.clone(), gate.rules.code.manifest.can(Capability::Download));
            settings.presentation = gate.rules.code.manifest.browser.clone();
            if let Some(shift_ms) = gate.rules.inputs.clock_shift_ms {
                settings.shift_clock(shift_ms, gate.rules.inputs.timezone.as_deref());
            }
            settings.monitor = Some(gate.tracer.monitor());
            settings.reuses = options.row_context.as_ref().and_then(|row| row.kept.lock().take());
            if options.debug.is_some() {
                let mut session = SessionOptions::default();
                (session.is_pausable, session.lists_sites) = (true, true);
                (settings.warden, settings.live) = (switch.clone(), Some(session));
            }
            let context = browser.open(settings).await?;
            // Beside other rows, that would take away what one of them is about to paste.
            let is_only_row = options.row_context.as_ref().is_some_and(|row| row.is_alone());
            if is_only_row || options.warm_browser.is_some() {
                context.clear_clipboard().await?;
            }
            Ok::<_, Error>((Arc::new(context), browser))
        };
        let (context, browser) =
            options.cancel.run_until_cancelled(opening).await.ok_or_else(interrupted)??;
        let downloads = options
            .downloads
            .clone()
            .unwrap_or_else(|| self.store.run_folder(&gate.journal.run).join("downloads"));
        let mut runner = StepRunner::new(gate, &context, downloads);
        runner.is_for_agent = options.is_for_agent;
        let running = async {
            if let Some(login) = &login {
                runner.restore(login).await?;
            }
            match (plan, &options.row_context) {
                (Some(plan), row_context) => {
                    if let Some(row_context) = row_context {
                        row_context.take_turn(gate.rules.base()).await;
                    }
                    plan.execute(loaded, &mut runner).await?;
                }
                (None, Some(row_context)) => row_context.execute(loaded, &mut runner).await?,
                (None, None) if let Some(debug) = &options.debug => {
                    debug::execute(self, loaded, &mut runner, (&context, &switch), debug).await?
                }
                (None, None) => loaded.run(&gate.rules.inputs, &mut runner).await?,
            }
            runner.update_dashboard().await;
            gate.between_steps().await?;
            // Signed out, a macro may well read the wrong page and end well.
            if let Some(sign_in) = &gate.vault.sign_in
                && (runner.position.may_be_signed_out || context.shows_sign_in().await)
            {
                sign_in.confirm(self, options, context.checkpoint().await?).await?;
            }
            Ok(())
        };
        // A question must not stay open for a browser that has gone.
        let running = async {
            tokio::select! {
                biased;
                result = Box::pin(running) => result,
                () = context.closed() => Err(Error::new(Code::Browser, "the browser crashed or was closed")),
            }
        };
        let result =
            options.cancel.run_until_cancelled(running).await.unwrap_or_else(|| Err(interrupted()));
        let result = result.map_err(|error| switch.cause_of(error));
        *position = runner.position;
        if let Some(login) = &options.login {
            // Without a state there is no login, which its check finds out.
            *login.lock() = context.checkpoint().await.unwrap_or_default();
        }
        if let Err(error) = &result {
            gate.stop(error.clone());
            // Let an approved write finish, so that its outcome is known.
            if options.cancel.run_until_cancelled(gate.settled()).await.is_none() {
                gate.shut();
                let _ = tokio::time::timeout(SHUTDOWN_GRACE, gate.settled()).await;
            } else if !matches!(error.code, Code::ApprovalRequired | Code::Denied | Code::Store) {
                let jpeg = match runner.failed_page {
                    None => context.screenshot(&gate.journal.masker.visible_forms()).await,
                    before_cleanup => before_cleanup,
                };
                *screenshot = jpeg.and_then(|jpeg| gate.journal.save_screenshot(&jpeg).ok());
            }
        }
        gate.shut();
        gate.tracer.flush(result.is_err()).await;
        let context = Arc::into_inner(context);
        match options.row_context.as_ref().filter(|_| result.is_ok()) {
            Some(row_context) => *row_context.kept.lock() = context.and_then(Context::keep),
            None => drop(context),
        }
        if let Some(own) = Arc::into_inner(browser) {
            own.close().await;
        }
        result
    }
}

/// Uses the macro's name and not its digest, so that a fixed flow is still the same job.
pub(crate) fn job_of(manifest: &Manifest, concealed: &Value) -> Digest {
    Digest::of(
        serde_json::json!([manifest.name, concealed["base"], concealed["params"]]).to_string(),
    )
}

/// Without its journal, a run can claim neither success nor that nothing was sent.
fn unreadable_journal(cause: Error, earlier: Option<Error>) -> Error {
    let unknown = "It is not known which writes were sent.";
    match earlier {
        Some(doubt) if doubt.code == Code::InDoubt => {
            doubt.and(format!("Also, {cause}")).and(unknown)
        }
        Some(earlier) if earlier != cause => {
            cause.and(unknown).and(format!("The run had stopped with {}: {earlier}", earlier.code))
        }
        _ => cause.and(unknown),
    }
}

pub(crate) fn in_doubt(run: &str, write: &str, cause: &str) -> Error {
    refrain_gate::in_doubt(write, cause).hint(doubt_hint(run))
}

pub(crate) fn doubt_hint(run: &str) -> String {
    format!(
        "It was not sent again. Look on the site, then run `refrain resume {run}` with --happened or --not-happened."
    )
}
