//! The before-input hook: reports a step to the machine, and asks for approval if it says so.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use refrain_browser::{Clearance, Context, Deadline, Element, InputHook, ResolvedTarget};
use refrain_gate::{Event, Machine, Next, Plan};
use refrain_language::action::RawInput;
use refrain_language::{
    Action, ExpectedWrite, Input, Operation, Params, Result, Step, Target, Ticket,
};

use super::{Gate, Roles};
use crate::secrets::Period;
use crate::store::{Intent, WriteKind};
use crate::{Subject, now_ms};

const CLICKS_SHOWN: usize = 3;
const ENTRIES_KEPT: usize = 20;
/// After a longer wait, the page may have changed.
const BRIEF_WAIT: Duration = Duration::from_millis(100);

pub(crate) struct StepGate<'a> {
    gate: &'a Gate,
    context: &'a Context,
    roles: &'a Roles,
    step: &'a Step,
    writes: &'a [ExpectedWrite],
    variables: Params,
    deadline: &'a Deadline,
    progress: Mutex<StepProgress>,
    /// An agent can look at the pictures that the step takes.
    pub is_for_agent: bool,
    /// The `whenever` targets that interrupt the step, and a slot for the index of the one that
    /// appeared.
    pub watched: Option<(&'a [Target], &'a OnceLock<usize>)>,
}

/// What is done only once for a step, however often its element is looked at.
#[derive(Default)]
struct StepProgress {
    has_screenshot: bool,
    is_intent_logged: bool,
    acted: Option<Instant>,
    /// The period of the one-time code that it has taken.
    code: Option<Period>,
}

impl<'a> StepGate<'a> {
    pub fn begin(
        gate: &'a Gate,
        context: &'a Context,
        roles: &'a Roles,
        step: &'a Step,
        writes: &'a [ExpectedWrite],
        deadline: &'a Deadline,
    ) -> Result<Self> {
        // A parameter's value is the person's, so the macro cannot rebind it.
        let bindings = step.options.bindings.clone().into_iter();
        let variables = bindings.chain(roles.own.params.clone()).collect();
        let (action, ticket) = (&step.action, step.options.ticket.as_ref());
        let is_gated = matches!(ticket, Some(Ticket::Gate(_)));
        gate.state.send_modify(|state| state.step.is_gated = is_gated);
        let plan = Plan { roles, action, ticket, writes, variables: &variables };
        gate.apply_to_step(Event::StepBegan(plan))?;
        let progress = Mutex::default();
        Ok(Self {
            gate,
            context,
            roles,
            step,
            writes,
            variables,
            deadline,
            progress,
            is_for_agent: false,
            watched: None,
        })
    }

    /// When its input was let through.
    pub fn acted(&self) -> Option<Instant> {
        self.progress.lock().acted
    }

    /// Checks that a secret may go into this field. A plain password typed in a session gets masked.
    fn check_entry(&self, field: &Element) -> Result<()> {
        let (vault, is_session) = (&self.gate.vault, self.gate.rules.session.is_some());
        match (&self.step.action, self.step.action.secret()) {
            (_, Some(name)) if is_session => {
                vault.check_lent(name, field, self.roles.own.base.as_ref())
            }
            (_, Some(name)) => {
                self.roles.all().try_for_each(|role| vault.check_field(name, field, role))
            }
            (
                Action::Fill { input: Input::Text(text), .. }
                | Action::Type { input: Input::Text(text), .. }
                | Action::Raw { input: RawInput::Type { text } }
                | Action::Operate(Operation::TypeKeys { text }),
                _,
            ) if is_session && field.is_meant_for_secrets => {
                vault.masker.add_typed_password(text);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Takes a one-time code for the step, unless it has one that is still valid. That can take a while.
    async fn claim_code(&self) -> Result<Clearance> {
        let is_valid = |period: &Period| now_ms() / 1000 < period.end;
        let has_code = self.progress.lock().code.as_ref().is_some_and(is_valid);
        // Against saved responses, no code is sent.
        let name = self.step.action.secret().filter(|_| !has_code && !self.gate.har.is_playback());
        let Some(name) = name else { return Ok(Clearance::Go) };
        let _pause = self.deadline.pause();
        let tell =
            || self.gate.note(&format!("waiting for a code of `{name}` that has not been used"));
        let began = Instant::now();
        let code = self.gate.vault.claim_code(name, tell).await?;
        self.progress.lock().code = code;
        Ok(if began.elapsed() > BRIEF_WAIT { Clearance::LookAgain } else { Clearance::Go })
    }

    /// What a question about this step would show.
    fn subject(&self, resolved: &ResolvedTarget<'_>, page: &str) -> Subject {
        let gate = match &self.step.options.ticket {
            Some(Ticket::Gate(name)) => Some(name.clone()),
            _ => None,
        };
        let variables = &self.variables;
        let write = |expected: &ExpectedWrite| match (expected.min, expected.max) {
            (1, 1) => expected.write.display_with(variables),
            (min, max) if min == max => {
                format!("{} ({min} times)", expected.write.display_with(variables))
            }
            (min, max) => {
                format!("{} ({min} to {max} times)", expected.write.display_with(variables))
            }
        };
        let own_site = || {
            page.parse::<url::Url>()
                .map(|url| url.origin().ascii_serialization())
                .unwrap_or_default()
        };
        Subject::Step {
            gate,
            action: self.step.action.to_string(),
            site: resolved.element.map_or_else(own_site, |element| element.origin.clone()),
            scene: resolved.scene.clone(),
            writes: self.writes.iter().map(write).collect(),
            is_repaired: resolved.repair.is_some(),
            is_repeat: false,
        }
    }

    /// Asks if the step needs approval and has none for what the page now shows.
    async fn approve(&self, resolved: &ResolvedTarget<'_>, page: &str) -> Result<Clearance> {
        let mut subject = self.subject(resolved, page);
        let is_preapproved = self.gate.asker.flag_for(&subject).is_some();
        let (shown, is_repaired) = (&format!("{page} {subject:?}"), resolved.repair.is_some());
        let event = Event::AboutToAct { shown, is_repaired, is_preapproved };
        match (self.gate.apply_to_step(event)?, &mut subject) {
            (Next::Proceed, _) => return Ok(Clearance::Go),
            (Next::AskAboutStep { is_repeat }, Subject::Step { is_repeat: shown, .. }) => {
                *shown = is_repeat;
            }
            _ => return Ok(Clearance::LookAgain),
        }
        let _pause = self.deadline.pause();
        let secrets = self.gate.journal.masker.visible_forms();
        // Skip the screenshot for a pre-approved row: no one sees it, and it is slow.
        let is_unseen = is_preapproved && self.gate.asker.row_context.is_some();
        let screenshot = if is_unseen { None } else { resolved.screenshot(&secrets).await };
        let decision = self.gate.decide(subject, screenshot, true).await.or_denied();
        self.gate.apply_to_step(Event::StepDecided(decision)).map(|_| Clearance::LookAgain)
    }

    /// In a session that asks, keeps what a held write's question will show.
    async fn remember(&self, resolved: &ResolvedTarget<'_>) -> Clearance {
        let Some(session) = self.gate.rules.session.as_ref().filter(|own| own.asks()) else {
            return Clearance::Go;
        };
        if self.step.action.is_observation() || self.progress.lock().has_screenshot {
            return Clearance::Go;
        }
        if resolved.scene.is_none() {
            session.set_last_target(None, None);
            return Clearance::Go;
        }
        let _pause = self.deadline.pause();
        let screenshot = resolved.screenshot(&self.gate.journal.masker.visible_forms()).await;
        session.set_last_target(resolved.scene.clone(), screenshot);
        self.progress.lock().has_screenshot = true;
        Clearance::LookAgain
    }

    /// The remote log may be slow, so the page is checked again afterwards.
    async fn log_intent(&self) -> Result<Clearance> {
        let is_gated = matches!(self.step.options.ticket, Some(Ticket::Gate(_)));
        let may_write = is_gated || !self.writes.is_empty();
        if self.gate.asker.intent_log.is_none()
            || !may_write
            || self.progress.lock().is_intent_logged
        {
            return Ok(Clearance::Go);
        }
        let _pause = self.deadline.pause();
        let write = match self.writes.first() {
            Some(expected) => expected.write.display_with(&self.variables),
            None => self.step.action.to_string(),
        };
        self.gate.log_intent_remotely(&write).await?;
        self.progress.lock().is_intent_logged = true;
        Ok(Clearance::LookAgain)
    }

    /// Keeps what later questions, and the judging of late requests, need to know of the input.
    fn note_input(&self, resolved: &ResolvedTarget<'_>) {
        use Action::{Check, Fill, Select, Type};
        fn keep(latest: &mut Vec<String>, count: usize, new: Option<&str>) {
            latest.extend(new.map(str::to_owned));
            latest.drain(..latest.len().saturating_sub(count));
        }
        fn longest_word(text: &str) -> Option<&str> {
            text.split(|one: char| !one.is_ascii_alphanumeric()).max_by_key(|word| word.len())
        }
        self.gate.update(|state| {
            state.step.has_acted = !self.step.action.is_observation();
            match &self.step.action {
                action if action.is_click() || matches!(action, Check { .. }) => {
                    keep(
                        &mut state.clicked,
                        CLICKS_SHOWN,
                        resolved.element.map(|own| &*own.description),
                    );
                }
                Fill { input: Input::Text(text), .. }
                | Type { input: Input::Text(text), .. }
                | Action::Raw { input: RawInput::Type { text } } => {
                    keep(
                        &mut state.entered,
                        ENTRIES_KEPT,
                        longest_word(text).filter(|_| !text.is_empty()),
                    );
                }
                Select { choices, .. } => keep(
                    &mut state.entered,
                    ENTRIES_KEPT,
                    choices.first().and_then(|own| longest_word(own)),
                ),
                Action::Goto { .. } => (state.clicked, state.entered) = Default::default(),
                _ => {}
            }
        });
    }

    /// Issues the step's ticket. A gate that declares no write first syncs an intent for the input.
    async fn act(&self, page: &str) -> Result<()> {
        if self.gate.apply_to_step(Event::Acting)? != Next::SyncInput {
            return Ok(());
        }
        let (position, step) = {
            let step = &self.gate.state.borrow().step;
            (step.position, step.number)
        };
        let masker = &self.gate.journal.masker;
        let intent = Intent {
            position,
            step,
            kind: WriteKind::Input,
            line: None,
            method: "INPUT".to_owned(),
            url: masker.mask(page),
            body: masker.mask(&self.step.action.to_string()),
            digest: String::new(),
            is_navigation: false,
        };
        let _pause = self.deadline.pause();
        let record = self.gate.journalled(move |journal| journal.intend(&intent)).await;
        self.gate.apply_to_step(Event::InputSynced(record)).map(drop)
    }
}

#[async_trait]
impl InputHook for StepGate<'_> {
    async fn before_input(&self, resolved: &ResolvedTarget<'_>) -> Result<Clearance> {
        if !self.gate.machine(Machine::is_settled) {
            self.gate.settled().await;
            return self.gate.check().map(|()| Clearance::LookAgain);
        }
        self.gate.check()?;
        if resolved.element.is_some() {
            self.roles.check_page(&self.context.frame_sites())?;
        }
        resolved.element.map(|field| self.check_entry(field)).transpose()?;
        if let Some(element) = resolved
            .element
            .filter(|element| self.step.options.ticket.is_some() && !element.lost_input.is_empty())
        {
            return Err(crate::run::not_enough(&format!(
                "what had been entered into {} is lost",
                element.lost_input.join(", ")
            )));
        }
        let page = self.context.url();
        self.gate.note_page(page.clone());
        if self.approve(resolved, &page).await? == Clearance::LookAgain
            || self.remember(resolved).await == Clearance::LookAgain
            || self.claim_code().await? == Clearance::LookAgain
            || self.log_intent().await? == Clearance::LookAgain
        {
            return Ok(Clearance::LookAgain);
        }
        if self.progress.lock().acted.replace(Instant::now()).is_none() {
            self.note_input(resolved);
        }
        self.act(&page).await.map(|()| Clearance::Go)
    }

    async fn secret(&self, name: &str) -> Result<String> {
        let claimed = self.progress.lock().code.as_ref().map(|period| period.start);
        self.gate.vault.text(name, claimed.unwrap_or(now_ms() / 1000))
    }

    fn mask(&self, text: &str) -> String {
        self.gate.journal.masker.for_guest().mask(text)
    }

    fn is_guessable(&self, secret: &str) -> bool {
        self.gate.journal.masker.is_guessable(secret)
    }

    fn secret_forms(&self) -> Vec<regex::bytes::Regex> {
        self.gate.journal.masker.for_reader(self.is_for_agent).visible_forms()
    }

    /// Not for text entry: the page from before the text was entered would mislead.
    fn wants_scene(&self) -> bool {
        self.step.action.may_write_at_once()
            && self.gate.rules.session.as_ref().is_some_and(|own| own.asks())
    }

    fn wants_fingerprints(&self) -> bool {
        self.gate.is_learning()
    }

    fn gives_way_to(&self) -> &[Target] {
        self.watched.filter(|_| self.acted().is_none()).map_or(&[], |(targets, _)| targets)
    }

    fn gave_way(&self, index: usize) {
        if let Some((_, shown)) = self.watched {
            shown.get_or_init(|| index);
        }
    }
}
