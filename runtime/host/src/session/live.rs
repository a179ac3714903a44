//! A browser session that is driven action by action, along the same path as a macro's steps.

mod events;
mod page;
mod paused;
mod permission;
mod questions;
mod script;
mod trace;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use page::{Page, PageOptions};
pub(super) use permission::Description;
use refrain_browser::{
    Browser, Context, ContextOptions, Deadline, LaunchOptions, Modal, Recording, SessionOptions,
    TabInfo,
};
use refrain_language::http::site::parse_base;
use refrain_language::session::operation::{Exchange, Route};
use refrain_language::session::selector::REF;
use refrain_language::session::storage::StorageState;
use refrain_language::{
    Action, Capability, Code, Error, Manifest, Operation, Result, SecretRequest, SecretUse,
    SitePattern, Step, StepOptions, Value,
};
use refrain_recorder::draft::Draft;
use serde::{Deserialize, Serialize};

use super::policy::Policies;
use crate::call::{Call, CallHandler};
use crate::gate::{Gate, SessionGate};
use crate::secrets::Layout;
use crate::step_runner::{RESTORE_TIMEOUT, RunPosition, StepRunner};
use crate::store::{Journal, RunLock};
use crate::{
    Approver, Host, Profiles, Progress, Proxies, Recorded, RunOptions, RunStatus, Secret, Viewer,
    Waiting,
};

/// When a session closes, a write that is in flight gets this long for its response.
const LAST_RESPONSE: Duration = Duration::from_secs(3);

/// What becomes of a session's writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Writes {
    /// Each is journalled and sent.
    #[default]
    Allow,
    /// Each is held until a person answers.
    Ask,
    /// None is sent.
    Deny,
}

/// What a [`Live`] session may do.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct LiveSettings {
    pub name: String,
    /// With none, it may reach any.
    pub sites: Vec<SitePattern>,
    pub writes: Writes,
    pub is_mobile: bool,
    pub proxies: Proxies,
    /// Leave out of the events how to approve a held write, because their reader must not approve it.
    pub hides_questions: bool,
}

/// Who checks steps against the home folder's policy, and what happens when it says `ask`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PolicyCheck {
    /// The caller does, as a [`Session`](super::Session) checks whole commands.
    ByCaller,
    /// The step fails with an open question, and passes when it is repeated after a yes.
    AskAndFail,
    /// The step waits for the approver.
    AskAndWait,
}

/// A browser context whose held writes are answered through the store, as with `refrain approve`.
/// A [`Page`] is the simpler way to drive one.
///
/// The home folder's `policy.toml` applies to each step. One that it asks about fails with an open
/// question, and passes when it is repeated after a yes.
///
/// All that it gives has its secrets masked, except those that are
/// [guessable](crate::is_guessable). Text from the page is as it came.
pub struct Live {
    /// Where downloads and the pictures of scripts are kept.
    pub folder: PathBuf,
    gate: Gate,
    context: Arc<Context>,
    position: RunPosition,
    file: Option<Vec<u8>>,
    recording: Option<Recording>,
    /// The sites that `sign-in` was used for.
    signed_in: Vec<url::Origin>,
    asked: Option<questions::PendingCommand>,
    cache: PathBuf,
    home: PathBuf,
    policy_check: PolicyCheck,
    /// A paused run holds its own.
    _lock: Option<RunLock>,
}

impl Host {
    /// The session is a run in the store, whose journal holds nothing that was typed, sent or read.
    pub async fn open_live(&self, browser: &Browser, settings: &LiveSettings) -> Result<Live> {
        Policies::of_home(&self.home)?;
        self.open_live_with(
            browser,
            settings,
            Arc::new(Waiting::new(self)),
            PolicyCheck::AskAndFail,
        )
        .await
    }

    /// Writes a storage state into a profile, which only a browser can do. It reaches no site.
    #[doc(hidden)]
    pub async fn load_into_profile(&self, name: &str, state: StorageState) -> Result<()> {
        let (mut launch, mut settings) = (LaunchOptions::default(), LiveSettings::default());
        launch.profile = Some(Profiles::new(&self.home).hold(name)?);
        (settings.name, settings.writes) = (format!("for the profile {name}"), Writes::Deny);
        let (browser, approver) = (Browser::launch(&launch).await?, Arc::new(Waiting::new(self)));
        let mut live =
            self.open_live_with(&browser, &settings, approver, PolicyCheck::ByCaller).await?;
        let action = Action::Operate(Operation::LoadState(state));
        let loaded = live.act(Step { action, options: StepOptions::default() }).await;
        let failure = live.close(loaded.err()).await;
        browser.close().await;
        failure.map_or(Ok(()), Err)
    }

    pub(super) async fn open_live_with(
        &self,
        browser: &Browser,
        settings: &LiveSettings,
        approver: Arc<dyn Approver>,
        policy_check: PolicyCheck,
    ) -> Result<Live> {
        let mut manifest = Manifest::new(format!("browser {}", settings.name));
        (manifest.sites, manifest.capabilities) = (settings.sites.clone(), Capability::ALL.into());
        let browsing = Arc::new(SessionGate::new(settings));
        let progress = Arc::new(tell_progress(browsing.clone()));
        let options = RunOptions { approver, progress, ..RunOptions::default() };
        let (gate, lock) = self.begin_without_macro(&manifest, &options, Some(browsing))?;
        let folder = self.store.run_folder(&gate.journal.run).join("downloads");
        let (mut context_options, mut live_options) =
            (ContextOptions::new(Arc::new(gate.clone())), SessionOptions::default());
        (live_options.is_mobile, live_options.lists_sites) =
            (settings.is_mobile, !settings.sites.is_empty());
        (context_options.proxies, context_options.allows_downloads, context_options.live) =
            (settings.proxies.clone(), true, Some(live_options));
        context_options.monitor = Some(gate.tracer.monitor());
        Ok(Live {
            context: browser.open(context_options).await?.into(),
            folder,
            gate,
            position: RunPosition::default(),
            file: None,
            recording: None,
            signed_in: Vec::new(),
            asked: None,
            cache: self.sandbox.cache.clone(),
            home: self.home.clone(),
            policy_check,
            _lock: Some(lock),
        })
    }
}

impl Live {
    /// The id of its run.
    pub fn run(&self) -> &str {
        &self.gate.journal.run
    }

    fn browsing(&self) -> &SessionGate {
        self.gate.rules.session.as_deref().expect("a live session's gate has its rules")
    }

    /// Checks, gates, journals and performs one step. It fails if the gate stopped a request that the step caused.
    pub async fn act(&mut self, step: Step) -> Result<Value> {
        self.permit_step(&step).await?;
        self.act_unchecked(step).await
    }

    /// Like [`act`](Self::act), for a step that the policy has already allowed.
    async fn act_unchecked(&mut self, step: Step) -> Result<Value> {
        let (result, held) = Box::pin(self.attempt(step)).await;
        // The step's own failure comes first, because approving its write would not fix that.
        result.and_then(|value| held.map_or(Ok(value), Err))
    }

    /// Returns the step's own result and, if it caused a write that is now held, the error for that.
    async fn attempt(&mut self, step: Step) -> (Result<Value>, Option<Error>) {
        let recorded = self.as_recorded(&step).await;
        let (is_observation, is_navigation) = (
            step.action.is_observation(),
            matches!(
                step.action,
                Action::Goto { .. } | Action::Back | Action::Forward | Action::Reload
            ),
        );
        self.browsing().take_refusal();
        if !is_observation {
            // Withdraw the pending question, because this step may change what its command would do.
            self.asked = None;
        }
        let result = self.dispatch(Call::Step(Box::new(step))).await;
        if let Err(error) = self.gate.check() {
            return (Err(error), None);
        }
        match self.browsing().take_refusal() {
            // A page that writes as it loads has still been loaded.
            Some(refusal) if is_observation || (is_navigation && !refusal.is_navigation) => {}
            Some(refusal) => {
                let should_mention = match refusal.error.code {
                    Code::ApprovalRequired => !self.browsing().hides_questions,
                    code => code != Code::SiteDenied,
                };
                if self.is_recording() && result.is_ok() && should_mention {
                    self.browsing()
                        .tell("Recording: the step is kept with its write, sent or not".into());
                }
                let error = self.gate.journal.masker.mask_error(refusal.error);
                return match error.code {
                    Code::ApprovalRequired => (result, Some(error)),
                    _ => (Err(error), None),
                };
            }
            None => {}
        }
        if let (Ok(_), Some(recording), Some(action)) = (&result, &self.recording, recorded) {
            recording.add(action);
        }
        (result, None)
    }

    async fn dispatch(&mut self, call: Call) -> Result<Value> {
        let mut runner = StepRunner::new(&self.gate, &self.context, self.folder.clone());
        runner.position = std::mem::take(&mut self.position);
        let result = match (self.browsing().paused_at, call) {
            (Some(at), Call::Step(step)) => runner.step_by_hand(at, &step).await,
            (Some(_), call) => {
                self.gate.note(&call.to_string());
                Ok(Value::Null)
            }
            (None, call) => runner.answer(call).await.and_then(|reply| reply.result),
        };
        (self.position, self.file) = (runner.position, runner.file);
        result
    }

    /// The action to add to the recording, for steps that the recorder cannot observe in the page.
    async fn as_recorded(&mut self, step: &Step) -> Option<Action> {
        use Action::{Expect, ExpectGone, ExpectUrl, Pause, Resize};
        let mut action = step.action.clone();
        self.recording.as_ref()?;
        match &mut action {
            Expect { target } | ExpectGone { target }
                if target.chain().any(|link| link.kind == REF) =>
            {
                let action = Action::Operate(Operation::Name { target: target.clone() });
                let naming = Step { action, options: step.options.clone() };
                let mut names = self.dispatch(Call::Step(Box::new(naming))).await.ok()?;
                *target = serde_json::from_value(names.get_mut(0)?.take()).ok()?;
            }
            Expect { .. } | ExpectGone { .. } | ExpectUrl { .. } | Pause { .. } | Resize { .. } => {
            }
            _ => return None,
        }
        Some(action)
    }

    /// The picture, PDF or binary response that the latest step gave.
    pub fn take_file(&mut self) -> Option<Vec<u8>> {
        self.file.take()
    }

    pub(super) fn take_picture(&mut self) -> Result<Vec<u8>> {
        self.take_file().ok_or_else(|| Error::new(Code::Browser, "the page returned no screenshot"))
    }

    /// The current tab's requests. A password in a body is masked, whoever typed it.
    pub async fn requests(&mut self, clears: bool) -> Result<Vec<Exchange>> {
        let action = Action::Operate(Operation::Requests { clears });
        let listed = self.act(Step { action, options: StepOptions::default() }).await?;
        let mut exchanges: Vec<Exchange> = read_result(listed)?;
        for body in exchanges.iter_mut().filter_map(|exchange| exchange.request_body.as_mut()) {
            *body = self.gate.journal.masker.mask_fields(body, Layout::Sent).0;
        }
        Ok(exchanges)
    }

    /// Lets later steps enter a secret on the sites that it is stored for or, with none, on the tab's own.
    pub fn lend_secret(&self, name: &str, value: Secret, into_any_field: bool) -> Result<()> {
        self.browsing().admit_secret()?;
        let store = &self.gate.journal.store;
        let mut request = SecretRequest::named(name);
        request.sites = store.secret(name)?.map(|entry| entry.sites).unwrap_or_default();
        request.into.extend(into_any_field.then_some(SecretUse::Field));
        self.gate.vault.add(request, value, store)
    }

    /// Lets later steps enter a secret into the password fields of these sites, and of no other.
    pub fn lend_secret_to(&self, name: &str, value: Secret, sites: &[SitePattern]) -> Result<()> {
        if sites.is_empty() {
            return Err(Error::new(Code::Secret, format!("the secret `{name}` has no site")));
        }
        self.browsing().admit_secret()?;
        let mut request = SecretRequest::named(name);
        request.sites = sites.into();
        self.gate.vault.add(request, value, &self.gate.journal.store)
    }

    /// Whether a write in doubt has stopped it, so that it takes no more steps.
    pub fn is_in_doubt(&self) -> bool {
        self.gate.check().is_err_and(|error| error.code == Code::InDoubt)
    }

    /// Takes over another session's login, and loads the last page that it loaded by GET.
    pub async fn take_over(&self, earlier: &Self) -> Result<()> {
        let checkpoint = earlier.context.checkpoint().await?;
        self.context.restore(&checkpoint, &Deadline::after(RESTORE_TIMEOUT)).await
    }

    /// Puts a login from the site's sign-in flow in place.
    pub(super) async fn sign_in(&mut self, url: &str, login: &str) -> Result<()> {
        if self.is_recording() || self.browsing().paused_at.is_some() {
            return Err(Error::input("`sign-in` is no step of a flow")
                .hint("Sign in before the recording starts. Its flow then starts signed in."));
        }
        let login = serde_json::from_str(login)
            .map_err(|_| Error::new(Code::SignIn, "the command came without a login"))?;
        self.context.restore(&login, &Deadline::after(RESTORE_TIMEOUT)).await?;
        self.signed_in.push(parse_base(url)?.origin());
        Ok(())
    }

    pub fn viewer(&self) -> Viewer {
        self.context.viewer()
    }

    pub fn routes(&self) -> Vec<Route> {
        self.browsing().routes()
    }

    pub fn modals(&self) -> Vec<Modal> {
        let mut modals = self.context.modals();
        for modal in &mut modals {
            if let Modal::Dialog { message, .. } = modal {
                *message = self.mask_reply(message);
            }
        }
        modals
    }

    pub async fn tabs(&self, with_titles: bool) -> Vec<TabInfo> {
        let mut tabs = self.context.tabs();
        if with_titles {
            self.context.add_titles(&mut tabs).await;
        }
        tabs.iter_mut().for_each(|tab| {
            (tab.url, tab.title) = (self.mask_reply(&tab.url), self.mask_reply(&tab.title))
        });
        tabs
    }

    /// Also masks the fields of a form or of JSON that hold passwords.
    pub fn mask_body(&self, body: &str) -> String {
        self.gate.journal.masker.mask_fields(&self.mask(body), Layout::Sent).0
    }

    /// Masks every secret, for text that is to be stored.
    pub fn mask(&self, text: &str) -> String {
        self.gate.journal.masker.mask(text)
    }

    fn mask_reply(&self, text: &str) -> String {
        self.gate.journal.masker.for_guest().mask(text)
    }

    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    pub async fn start_recording(&mut self) -> Result<()> {
        self.permit_call("recording-start", "").await?;
        if self.is_recording() {
            return Err(
                Error::input("a recording is under way").hint("End it with `recording-stop`.")
            );
        }
        self.recording = Some(self.context.start_recording().await?);
        Ok(())
    }

    /// Gives the draft of a flow, whose text must still pass [`mask`](Self::mask).
    pub async fn stop_recording(&mut self) -> Result<Draft> {
        Ok(self.end_recording().await?.draft)
    }

    /// Like [`stop_recording`](Self::stop_recording), with what a rehearsal needs.
    pub async fn end_recording(&mut self) -> Result<Recorded> {
        self.permit_call("recording-stop", "").await?;
        let recording = self.recording.take().ok_or_else(|| {
            Error::input("nothing is being recorded").hint("Begin with `recording-start`.")
        })?;
        let (mut capture, notices) = recording.capture().await?;
        capture.notes.began_signed_in |= self.signed_in.contains(&capture.observed.start.origin());
        let observed = &capture.observed;
        notices
            .iter()
            .for_each(|notice| self.browsing().tell(format!("Recording: {}", self.mask(notice))));
        if observed.steps.is_empty() || !observed.start.scheme().starts_with("http") {
            return Err(Error::input("the recording has ended with no step on any site"));
        }
        let Journal { store, masker, .. } = &self.gate.journal;
        Ok(Recorded::within(store, capture, masker.clone()))
    }

    /// Waits until the browser has gone.
    pub async fn lost(&self) {
        self.context.closed().await;
    }

    /// Ends the session's run, as failed if there is a `cause`, and gives what it failed with.
    pub async fn close(self, cause: Option<Error>) -> Option<Error> {
        self.gate.shut();
        let _ = tokio::time::timeout(LAST_RESPONSE, self.gate.settled()).await;
        if self.gate.tracer.is_tracing()
            && let Err(error) = self.stop_tracing(None).await
        {
            tracing::warn!("{error}");
        }
        drop(self.context);
        let _ = tokio::time::timeout(LAST_RESPONSE, self.gate.settled()).await;
        self.gate.flush().await;
        let error = self.gate.check().err().or(cause);
        let status = if error.is_some() { RunStatus::Failed } else { RunStatus::Done };
        let Journal { store, run, masker, .. } = &self.gate.journal;
        let error = error.map(|error| masker.mask_error(error));
        store.end_run(run, status, error.as_ref(), None).err().or(error)
    }
}

/// Reports a run's progress as a session's events.
fn tell_progress(session: Arc<SessionGate>) -> impl Fn(Progress) + Send + Sync {
    move |progress| match progress {
        Progress::Sent { write, status } => session.tell(format!("Sent {write} -> {status}")),
        Progress::Note(text) => session.tell(format!("Note: {text}")),
        Progress::Log(text) => session.tell(format!("The script says: {text}")),
        _ => {}
    }
}

/// Masking can damage a step's result, if a secret is a word of its structure.
pub(super) fn read_result<T: serde::de::DeserializeOwned>(result: Value) -> Result<T> {
    serde_json::from_value(result).map_err(|_| {
        Error::new(Code::Browser, "the page's result cannot be read")
            .hint("A secret may be a word that is part of it.")
    })
}
