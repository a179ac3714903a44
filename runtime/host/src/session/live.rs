//! A browser session that is driven action by action, along the same path as a macro's steps.

mod asking;
mod events;
mod page;
mod policy;
mod script;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use page::{Page, PageOptions};
pub use policy::{Policy, Rule};
use refrain_browser::{
    Browser, Context, ContextOptions, Deadline, LiveOptions, Modal, Recording, TabInfo,
};
use refrain_language::operation::{Exchange, Route};
use refrain_language::selector::REF;
use refrain_language::{
    Action, Capability, Code, Error, Manifest, Operation, Result, SecretRequest, SecretUse,
    SitePattern, Step, StepOptions, Value,
};
use refrain_recorder::draft::Draft;
use serde::{Deserialize, Serialize};

use crate::call::{Answerer, Call};
use crate::gate::{Browsing, Gate};
use crate::pilot::{Pilot, RESTORE_TIMEOUT, Tally};
use crate::secrets::Layout;
use crate::store::{Journal, RunLock};
use crate::{
    Approver, Host, Progress, Proxies, Recorded, RunOptions, RunStatus, Secret, Viewer, Waiting,
};

/// When a session closes, a write that is on its way gets this long to be answered.
const LAST_ANSWER: Duration = Duration::from_secs(3);

/// What becomes of a live session's writes.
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
    /// Its events do not say how a held write is answered, as their reader is not the one to answer.
    pub hides_questions: bool,
}

/// A browser context whose held writes are answered through the store, as with `refrain approve`.
/// A [`Page`] is the simpler way to drive one.
///
/// All that it gives has its secrets masked, except those that are
/// [guessable](crate::is_guessable). Text from the page is as it came.
pub struct Live {
    /// Where downloads and the pictures of scripts are kept.
    pub folder: PathBuf,
    gate: Gate,
    context: Context,
    tally: Tally,
    file: Option<Vec<u8>>,
    recording: Option<Recording>,
    asked: Option<asking::Asked>,
    cache: PathBuf,
    _lock: RunLock,
}

impl Host {
    /// The session is a run in the store, whose journal holds nothing that was typed, sent or read.
    pub async fn open_live(&self, browser: &Browser, settings: &LiveSettings) -> Result<Live> {
        self.open_live_with(browser, settings, Arc::new(Waiting::new(self))).await
    }

    async fn open_live_with(
        &self,
        browser: &Browser,
        settings: &LiveSettings,
        approver: Arc<dyn Approver>,
    ) -> Result<Live> {
        let mut manifest = Manifest::new(format!("browser {}", settings.name));
        (manifest.sites, manifest.capabilities) = (settings.sites.clone(), Capability::ALL.into());
        let browsing = Arc::new(Browsing::new(settings));
        let listener = browsing.clone();
        let options = RunOptions {
            approver,
            progress: Arc::new(move |progress| match progress {
                Progress::Sent { write, status } => {
                    listener.tell(format!("Sent {write} -> {status}"))
                }
                Progress::Note(text) => listener.tell(format!("Note: {text}")),
                Progress::Log(text) => listener.tell(format!("The script says: {text}")),
                _ => {}
            }),
            ..RunOptions::default()
        };
        let (gate, lock) = self.begin_errand(&manifest, &options, Some(browsing))?;
        let folder = self.store.run_folder(&gate.journal.run).join("downloads");
        let (mut opening, mut look) =
            (ContextOptions::new(Arc::new(gate.clone())), LiveOptions::default());
        (look.is_mobile, look.lists_sites) = (settings.is_mobile, !settings.sites.is_empty());
        (opening.proxies, opening.allows_downloads, opening.live) =
            (settings.proxies.clone(), true, Some(look));
        Ok(Live {
            context: browser.open(opening).await?,
            folder,
            gate,
            tally: Tally::default(),
            file: None,
            recording: None,
            asked: None,
            cache: self.sandbox.cache.clone(),
            _lock: lock,
        })
    }
}

impl Live {
    /// The id of its run.
    pub fn run(&self) -> &str {
        &self.gate.journal.run
    }

    fn browsing(&self) -> &Browsing {
        self.gate.rules.browsing.as_deref().expect("a live session's gate has its rules")
    }

    /// Checks, gates, journals and performs one step. It fails if the gate stopped what it set off.
    pub async fn act(&mut self, step: Step) -> Result<Value> {
        let (result, held) = self.attempt(step).await;
        // A yes to the write would not make up for a step that has failed.
        result.and_then(|value| held.map_or(Ok(value), Err))
    }

    /// Gives the step's own result and, if a write of its making was held, the error that says so.
    async fn attempt(&mut self, step: Step) -> (Result<Value>, Option<Error>) {
        let recorded = self.as_recorded(&step).await;
        let (is_observation, is_passage) = (
            step.action.is_observation(),
            matches!(
                step.action,
                Action::Goto { .. } | Action::Back | Action::Forward | Action::Reload
            ),
        );
        self.browsing().take_refusal();
        if !is_observation {
            // It may change what the command that was asked about would do.
            self.asked = None;
        }
        let result = self.pass_on(Call::Step(Box::new(step))).await;
        if let Err(error) = self.gate.check() {
            return (Err(error), None);
        }
        match self.browsing().take_refusal() {
            // A page that writes as it loads has still been loaded.
            Some(refusal) if is_observation || (is_passage && !refusal.is_navigation) => {}
            Some(refusal) => {
                let is_news = match refusal.error.code {
                    Code::ApprovalRequired => !self.browsing().hides_questions,
                    code => code != Code::SiteDenied,
                };
                if self.is_recording() && result.is_ok() && is_news {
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

    async fn pass_on(&mut self, call: Call) -> Result<Value> {
        let mut pilot = Pilot::new(&self.gate, &self.context, self.folder.clone());
        pilot.tally = std::mem::take(&mut self.tally);
        let reply = pilot.answer(call).await;
        (self.tally, self.file) = (pilot.tally, pilot.file);
        reply?.result
    }

    /// The step that a recording gets for this one, if the browser does not tell it one itself.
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
                let mut names = self.pass_on(Call::Step(Box::new(naming))).await.ok()?;
                *target = serde_json::from_value(names.get_mut(0)?.take()).ok()?;
            }
            Expect { .. } | ExpectGone { .. } | ExpectUrl { .. } | Pause { .. } | Resize { .. } => {
            }
            _ => return None,
        }
        Some(action)
    }

    /// The picture, PDF or binary answer that the latest step gave.
    pub fn take_file(&mut self) -> Option<Vec<u8>> {
        self.file.take()
    }

    /// The current tab's requests. A password in a body is masked, whoever typed it.
    pub async fn requests(&mut self, clears: bool) -> Result<Vec<Exchange>> {
        let action = Action::Operate(Operation::Requests { clears });
        let listed = self.act(Step { action, options: StepOptions::default() }).await?;
        let mut exchanges: Vec<Exchange> = serde_json::from_value(listed).unwrap_or_default();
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
        let recording = self.recording.take().ok_or_else(|| {
            Error::input("nothing is being recorded").hint("Begin with `recording-start`.")
        })?;
        let (capture, notices) = recording.capture().await?;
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
        let _ = tokio::time::timeout(LAST_ANSWER, self.gate.settled()).await;
        drop(self.context);
        let _ = tokio::time::timeout(LAST_ANSWER, self.gate.settled()).await;
        self.gate.flush().await;
        let error = self.gate.check().err().or(cause);
        let status = if error.is_some() { RunStatus::Failed } else { RunStatus::Done };
        let Journal { store, run, masker, .. } = &self.gate.journal;
        let error = error.map(|error| masker.mask_error(error));
        store.end_run(run, status, error.as_ref(), None).err().or(error)
    }
}
