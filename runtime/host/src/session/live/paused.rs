//! A session on the page of a paused run. It shares the run's journal, and has a gate of its own.

use std::sync::Arc;

use refrain_browser::{Bar, Capture, Context, Deadline, Tool};
use refrain_language::{Action, Capability, Code, Error, Result, SitePattern};

use super::{LAST_RESPONSE, Live, LiveSettings, PolicyCheck, tell_progress};
use crate::gate::{Asker, Gate, RunRules, SentByHand, SessionGate, held};
use crate::har::Har;
use crate::step_runner::{RESPONSE_TIMEOUT, RunPosition};
use crate::store::Journal;
use crate::{Approver, Host, RunOptions};

impl Host {
    /// `at` is the paused call's position and its step's number, which the session's writes get.
    pub(crate) fn open_paused(
        &self,
        run: &Gate,
        context: &Arc<Context>,
        at: (u32, u32),
        settings: &LiveSettings,
        approver: Arc<dyn Approver>,
    ) -> Result<Live> {
        let mut manifest = (*run.rules.roles_in([]).own.manifest).clone();
        manifest.sites.extend(run.rules.base().and_then(SitePattern::of));
        // The page's sockets are held only if the macro may open any.
        let is_own = |own: &Capability| *own != Capability::Websocket || manifest.can(*own);
        manifest.capabilities = Capability::ALL.iter().copied().filter(is_own).collect();
        let mut session = SessionGate::new(settings);
        session.paused_at = Some(at);
        if !manifest.secrets.is_empty() {
            session.admit_secret()?;
        }
        let session = Arc::new(session);
        let (told, shown) = (tell_progress(session.clone()), run.asker.progress.clone());
        let progress = Arc::new(move |progress: crate::Progress| {
            shown(progress.clone());
            told(progress);
        });
        let options = RunOptions { approver, progress, ..RunOptions::default() };
        let rules = RunRules::of_pause(&run.rules, manifest, session);
        let journal = Journal { is_session: true, ..run.journal.clone() };
        let asker = Asker::new(&options, &self.config);
        let gate = Gate::new(rules, journal, run.vault.copy(), asker, Har::Off);
        gate.begin_step(
            at.0,
            at.1,
            context.url(),
            &Deadline::after(RESPONSE_TIMEOUT),
            RESPONSE_TIMEOUT,
        );
        Ok(Live {
            folder: self.store.run_folder(&gate.journal.run).join("downloads"),
            gate,
            context: context.clone(),
            position: RunPosition::default(),
            file: None,
            recording: None,
            signed_in: Vec::new(),
            asked: None,
            cache: self.sandbox.cache.clone(),
            home: self.home.clone(),
            policy_check: PolicyCheck::ByCaller,
            _lock: None,
        })
    }
}

impl Live {
    pub(crate) fn gate(&self) -> &Gate {
        &self.gate
    }

    /// The writes that have been approved since this was last asked.
    pub(crate) fn take_sent(&self) -> Vec<SentByHand> {
        self.browsing().take_sent()
    }

    /// Waits for the responses to the approved writes. It fails while one is held.
    pub(crate) async fn finish_writes(&mut self) -> Result<()> {
        self.catch_up().await?;
        self.gate.questions_posed().await;
        if let Some(question) = self.questions().first() {
            return Err(held(question));
        }
        self.gate.settled().await;
        self.gate.check()
    }

    /// Begins a new recording, and gives what the one before it saw after its first page.
    pub(crate) async fn restart_recording(&mut self) -> Result<Option<Capture>> {
        let capture = self.take_capture().await?;
        self.recording = Some(self.context.start_recording().await?);
        Ok(capture)
    }

    async fn take_capture(&mut self) -> Result<Option<Capture>> {
        let Some(recording) = self.recording.take() else { return Ok(None) };
        let began_on_page = recording.began_on_page();
        let (mut capture, _) = recording.capture().await?;
        let steps = &mut capture.observed.steps;
        if began_on_page
            && matches!(steps.first(), Some(first) if matches!(first.action, Action::Goto { .. }))
        {
            steps.remove(0);
        }
        Ok(Some(capture))
    }

    /// Shows a bar in the window, and waits for a press on it.
    pub(crate) async fn press_on(&mut self, bar: Bar) -> Result<Tool> {
        if self.recording.is_none() {
            self.restart_recording().await?;
        }
        let closed = || Error::new(Code::Browser, "the browser crashed or was closed");
        let pressed = self.recording.as_ref().ok_or_else(closed)?.show_bar(bar);
        tokio::select! {
            tool = pressed => tool.ok_or_else(closed),
            () = self.context.closed() => Err(closed()),
            error = self.gate.stopped() => Err(error),
        }
    }

    /// Ends the session and leaves its page open. It fails if the run must not go on.
    pub(crate) async fn give_back(&mut self) -> Result<()> {
        self.recording.iter().for_each(|recording| drop(recording.show_bar(Bar::default())));
        let captured = self.take_capture().await;
        let result = self.gate.check();
        // This withdraws the open questions, and lets a write that was approved get its response.
        self.gate.stop(Error::new(Code::NotOpen, "the pause has ended"));
        let _ = tokio::time::timeout(RESPONSE_TIMEOUT + LAST_RESPONSE, self.gate.settled()).await;
        let in_doubt = self.gate.check().err().filter(|error| error.code == Code::InDoubt);
        in_doubt.map_or(result, Err).and(captured.map(drop))
    }
}
