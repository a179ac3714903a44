//! The gate on the page: asks before a step sends any input, and issues its ticket.

use async_trait::async_trait;
use parking_lot::Mutex;
use refrain_browser::{Aim, Clearance, Context, Deadline, Element, Overseer};
use refrain_flow::{
    Action, Code, Error, ExpectedWrite, Input, Operation, Params, Result, Step, Ticket,
};

use super::ceiling::Ceiling;
use super::{Gate, Line, Roles};
use crate::Subject;
use crate::store::{Intent, WriteKind};

/// A page that changes after each yes would be asked about for ever.
const MAX_QUESTIONS: u32 = 4;

pub(crate) struct StepGate<'a> {
    gate: &'a Gate,
    context: &'a Context,
    roles: &'a Roles,
    step: &'a Step,
    writes: &'a [ExpectedWrite],
    deadline: &'a Deadline,
    progress: Mutex<Asked>,
}

#[derive(Default)]
struct Asked {
    /// What the latest yes was given to, and on which page.
    approved: Option<(Subject, String)>,
    questions: u32,
    has_ticket: bool,
    is_pictured: bool,
    is_witnessed: bool,
}

impl<'a> StepGate<'a> {
    pub fn new(
        gate: &'a Gate,
        context: &'a Context,
        roles: &'a Roles,
        step: &'a Step,
        writes: &'a [ExpectedWrite],
        deadline: &'a Deadline,
    ) -> Self {
        Self { gate, context, roles, step, writes, deadline, progress: Mutex::default() }
    }

    /// A parameter's value is the person's, so the macro cannot rebind it.
    fn variables(&self) -> Params {
        self.step
            .options
            .bindings
            .clone()
            .into_iter()
            .chain(self.roles.own.params.clone())
            .collect()
    }

    /// Holds a secret to its fields, and makes one of a password that a live session is given as text.
    fn check_entry(&self, field: &Element) -> Result<()> {
        let (vault, is_live) = (&self.gate.vault, self.gate.rules.browsing.is_some());
        match (&self.step.action, self.step.action.secret()) {
            (_, Some(name)) if is_live => {
                vault.check_lent(name, field, self.roles.own.base.as_ref())
            }
            (_, Some(name)) => {
                self.roles.all().try_for_each(|role| vault.check_field(name, field, role))
            }
            (
                Action::Fill { input: Input::Text(text), .. }
                | Action::Type { input: Input::Text(text), .. }
                | Action::Operate(Operation::TypeKeys { text }),
                _,
            ) if is_live && field.is_meant_for_secrets => {
                vault.masker.add_typed_password(text);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// What must be asked before this step acts, if anything.
    fn subject(&self, aim: &Aim<'_>, page: &str) -> Option<Subject> {
        let gate = match self.step.options.ticket.as_ref()? {
            Ticket::Gate(name) => Some(name.clone()),
            Ticket::Pass(_) => aim.repair.map(|_| None)?,
        };
        let variables = self.variables();
        let write = |expected: &ExpectedWrite| match (expected.min, expected.max) {
            (1, 1) => expected.write.display_with(&variables),
            (min, max) => {
                format!("{} ({min} to {max} times)", expected.write.display_with(&variables))
            }
        };
        let own_site = || {
            page.parse::<url::Url>()
                .map(|url| url.origin().ascii_serialization())
                .unwrap_or_default()
        };
        Some(Subject::Step {
            gate,
            action: self.step.action.to_string(),
            site: aim.element.map_or_else(own_site, |element| element.origin.clone()),
            scene: aim.scene.clone(),
            writes: self.writes.iter().map(write).collect(),
            is_repaired: aim.repair.is_some(),
            is_repeat: false,
        })
    }

    /// Asks, unless what the page shows now is exactly what has been approved.
    async fn approve(&self, aim: &Aim<'_>, subject: Subject, page: String) -> Result<Clearance> {
        let shown = (subject, page);
        let (is_flagged, mut subject) =
            (self.gate.asker.flag_for(&shown.0).is_some(), shown.0.clone());
        {
            let mut asked = self.progress.lock();
            if asked.approved.as_ref().is_some_and(|approved| *approved == shown || is_flagged) {
                return Ok(Clearance::Go);
            }
            if asked.questions == MAX_QUESTIONS {
                return Err(self.gate.stop(Error::new(
                    Code::Stale,
                    "the page changed after every approval, so no input was sent",
                )));
            }
            if let Subject::Step { is_repeat, .. } = &mut subject {
                *is_repeat = asked.questions > 0;
            }
            (asked.questions, asked.approved, asked.has_ticket) =
                (asked.questions + 1, None, false);
        }
        // A ticket from an attempt that missed must not outlast the approval that it came from.
        self.gate
            .update(|state| state.step.ticket.iter_mut().for_each(|line| line.expected.max = 0));
        let _pause = self.deadline.pause();
        let secrets = self.gate.journal.masker.visible_forms();
        // No one looks at it before a flag's yes, and in a batch it would be much of a row's time.
        let is_unseen = is_flagged && self.gate.asker.seat.is_some();
        let screenshot = if is_unseen { None } else { aim.screenshot(&secrets).await };
        self.gate.require_yes(subject, screenshot).await?;
        self.progress.lock().approved = Some(shown);
        Ok(Clearance::LookAgain)
    }

    /// In a session that asks, keeps what a held write's question will show.
    async fn remember(&self, aim: &Aim<'_>) -> Clearance {
        let Some(browsing) = self.gate.rules.browsing.as_ref().filter(|own| own.asks()) else {
            return Clearance::Go;
        };
        if self.step.action.is_observation() || self.progress.lock().is_pictured {
            return Clearance::Go;
        }
        if aim.scene.is_none() {
            browsing.aim_at(None, None);
            return Clearance::Go;
        }
        let _pause = self.deadline.pause();
        let screenshot = aim.screenshot(&self.gate.journal.masker.visible_forms()).await;
        browsing.aim_at(aim.scene.clone(), screenshot);
        self.progress.lock().is_pictured = true;
        Clearance::LookAgain
    }

    /// The witness may take long, so the page is looked at once more after it.
    async fn inform_witness(&self) -> Result<Clearance> {
        let may_write = self.is_gated() || !self.writes.is_empty();
        if self.gate.asker.witness.is_none() || !may_write || self.progress.lock().is_witnessed {
            return Ok(Clearance::Go);
        }
        let (_pause, variables) = (self.deadline.pause(), self.variables());
        let write = match self.writes.first() {
            Some(expected) => expected.write.display_with(&variables),
            None => self.step.action.to_string(),
        };
        self.gate.tell_witness(&write).await?;
        self.progress.lock().is_witnessed = true;
        Ok(Clearance::LookAgain)
    }

    fn is_gated(&self) -> bool {
        matches!(self.step.options.ticket, Some(Ticket::Gate(_)))
    }

    fn issue_ticket(&self, page: String) -> Result<()> {
        if std::mem::replace(&mut self.progress.lock().has_ticket, true) {
            return Ok(());
        }
        let (position, step, has_input) = self
            .gate
            .update(|state| (state.step.position, state.step.number, state.step.input.is_some()));
        if self.is_gated() && !has_input && self.writes.iter().all(|expected| expected.min == 0) {
            let mask = |text: &str| self.gate.journal.masker.mask(text);
            let (method, url, body) =
                ("INPUT".to_owned(), mask(&page), mask(&self.step.action.to_string()));
            let intent = Intent {
                position,
                step,
                kind: WriteKind::Input,
                line: None,
                method,
                url,
                body,
                digest: String::new(),
                is_navigation: false,
            };
            let input = self.gate.journal.intend(&intent)?;
            self.gate.update(|state| state.step.input = Some(input));
        }
        let (variables, callers) = (self.variables(), &self.roles.callers);
        self.gate.update(|state| {
            if let Some(ticket) =
                self.step.options.ticket.as_ref().filter(|_| state.step.ceilings.is_empty())
            {
                state.step.ceilings = callers
                    .iter()
                    .map(|caller| Ceiling::new(&self.gate.rules, caller, ticket))
                    .collect();
            }
            let used = |index: usize| state.step.ticket.get(index).map_or(0, |line| line.used);
            state.step.ticket = self
                .writes
                .iter()
                .enumerate()
                .map(|(index, expected)| Line { expected: expected.clone(), used: used(index) })
                .collect();
            state.step.variables = variables;
        });
        Ok(())
    }
}

#[async_trait]
impl Overseer for StepGate<'_> {
    async fn before_input(&self, aim: &Aim<'_>) -> Result<Clearance> {
        if self.gate.state.borrow().unsettled > 0 {
            self.gate.settled().await;
            return self.gate.check().map(|()| Clearance::LookAgain);
        }
        self.gate.check()?;
        if aim.element.is_some() {
            self.roles.check_page(&self.context.frame_sites())?;
        }
        aim.element.map(|field| self.check_entry(field)).transpose()?;
        if let Some(element) = aim
            .element
            .filter(|element| self.step.options.ticket.is_some() && !element.lost_input.is_empty())
        {
            return Err(crate::run::not_enough(&format!(
                "what had been entered into {} is lost",
                element.lost_input.join(", ")
            )));
        }
        let page = self.context.url();
        let subject = self.subject(aim, &page);
        let is_unvouched = aim.repair.is_some() && subject.is_none();
        self.gate.update(|state| {
            state.step.page = page.clone();
            // A write that comes late is still the work of the last step that acted.
            if !self.step.action.is_observation() {
                state.step.is_unvouched = is_unvouched;
            }
        });
        if let Some(subject) = subject
            && self.approve(aim, subject, page.clone()).await? == Clearance::LookAgain
        {
            return Ok(Clearance::LookAgain);
        }
        if self.remember(aim).await == Clearance::LookAgain
            || self.inform_witness().await? == Clearance::LookAgain
        {
            return Ok(Clearance::LookAgain);
        }
        self.issue_ticket(page).map(|()| Clearance::Go)
    }

    async fn secret(&self, name: &str) -> Result<String> {
        let _pause = self.deadline.pause();
        self.gate.vault.text(name).await
    }

    fn mask(&self, text: &str) -> String {
        self.gate.journal.masker.mask(text)
    }

    fn secret_forms(&self) -> Vec<regex::bytes::Regex> {
        self.gate.journal.masker.visible_forms()
    }

    /// Text is left out, as the page from before it was entered would mislead.
    fn wants_scene(&self) -> bool {
        use Action::{
            Check, Click, DoubleClick, Drag, Operate, Press, RightClick, Select, Uncheck,
        };
        let may_submit = match &self.step.action {
            Click { .. } | DoubleClick { .. } | RightClick { .. } | Drag { .. } => true,
            Check { .. } | Uncheck { .. } | Select { .. } | Operate(Operation::Click { .. }) => {
                true
            }
            Press { key, .. } => key.to_lowercase().ends_with("enter"),
            _ => false,
        };
        may_submit && self.gate.rules.browsing.as_ref().is_some_and(|own| own.asks())
    }

    fn wants_fingerprints(&self) -> bool {
        self.gate.rules.is_learning()
    }
}
