//! A paused run: its page as a session, its step, and the ways in which it can go on.

use refrain_browser::Capture;
use refrain_language::format::{Patch, diff};
use refrain_language::http::pattern::Scope;
use refrain_language::{
    Action, Code, Error, ExpectedWrite, Flow, Params, Request, Result, Step, Target, shorten,
};

use super::catch_up::{Splice, gives_value};
use super::flow_file::FlowFile;
use super::mend::{Mender, has_same_rights, refusal, values_in};
use super::recorded;
use crate::Live;
use crate::gate::{Role, SentByHand};
use crate::store::{Journal, WriteKind, WriteRecord};

pub(crate) struct Pause {
    pub live: Live,
    pub step: PausedStep,
}

pub(crate) struct PausedStep {
    pub number: Option<u32>,
    /// Why it has paused, unless it was told to. It is masked.
    pub cause: Option<Error>,
    /// What has been recorded by hand.
    pub recorded: Option<Flow>,
    /// The step's file and line.
    pub(super) place: Option<String>,
    /// `None` if the macro has ended, so that its page can only be looked at.
    pub(super) step: Option<Step>,
    pub(super) position: u32,
    pub(super) role: std::sync::Arc<Role>,
    pub(super) journal: Journal,
    pub(super) flow: Option<FlowFile>,
    pub(super) has_acted: bool,
    /// The writes that were approved by hand, and that no step has accounted for.
    pub(super) sent: Vec<SentByHand>,
    pub(super) may_widen: bool,
}

pub(crate) enum Decision {
    Run,
    /// Run, and pause again at the next step.
    Step,
    Skip,
    Patch(Box<Proposal>),
    Stop,
}

/// A patch that has been checked against the flow.
pub(crate) struct Proposal {
    pub diff: String,
    pub(super) text: String,
    pub(super) splice: Splice,
    /// The writes sent by hand that it does not account for.
    pub(super) unexplained: Vec<SentByHand>,
}

impl PausedStep {
    /// The step in one line, with secrets masked.
    pub fn title(&self) -> String {
        let (Some(number), Some(step)) = (self.number, &self.step) else {
            return "The macro has ended".into();
        };
        let action = self.journal.masker.for_guest().mask(&step.action.to_string());
        let place = self.place.as_ref().map(|place| format!(" (at {place})"));
        format!("Step {number}: {}{}", shorten(&action, 200), place.unwrap_or_default())
    }

    pub fn action(&self) -> Option<&Action> {
        self.step.as_ref().map(|step| &step.action)
    }

    pub fn can_patch(&self) -> bool {
        self.flow.is_some() && self.step.is_some()
    }

    fn step(&self) -> Result<&Step> {
        self.step.as_ref().ok_or_else(|| {
            Error::new(Code::Resume, "the macro has ended, so its run cannot go on")
                .hint("Find the cause in the page, close it, and change the macro.")
        })
    }

    /// Waits for the page, and takes in what it has sent. It fails while a write is held.
    pub async fn settle(&mut self, live: &mut Live) -> Result<()> {
        let settled = live.finish_writes().await;
        self.sent.extend(live.take_sent());
        settled
    }

    /// Refuses to make the step if that would repeat a write.
    pub fn check_run(&self) -> Result<()> {
        let own =
            self.writes()?.into_iter().find(|write| self.is_own(write)).map(|write| write.name());
        let by_hand = repeated(self.step()?, &self.role, &self.sent).map(name_of);
        own.or(by_hand).map_or(Ok(()), |write| Err(would_repeat(&self.journal.masker.mask(&write))))
    }

    /// Refuses to go on after the step unless its work is known to be done.
    pub fn check_skip(&self) -> Result<()> {
        if gives_value(self.step()?) {
            let why = "the step gives a value that the macro needs, so it cannot be skipped";
            return Err(Error::new(Code::Resume, why).hint("Give it a new target."));
        }
        self.check_last_write()?;
        if let Some(write) = self.missing_write()? {
            let why = format!("the step's write {write} has not been sent, or did not succeed");
            return Err(Error::new(Code::WriteMissing, why)
                .hint("Do the step by hand first, or stop the run."));
        }
        match repeated(self.step()?, &self.role, &self.sent) {
            Some(request) if self.can_patch() && self.mend(|own| own.hides_its_record())? => {
                let write = self.journal.masker.mask(&name_of(request));
                let why = format!("the step's writes do not say whether {write} is for its record");
                Err(Error::new(Code::Resume, why).hint("Keep the steps that you recorded instead."))
            }
            _ => Ok(()),
        }
    }

    /// The writes by hand that remain once the step is skipped.
    pub(super) fn sent_for_later_steps(&self) -> Result<Vec<SentByHand>> {
        let (step, mut sent) = (self.step()?, self.sent.clone());
        let scope = Scope { variables: &variables_of(step, &self.role), ..self.role.scope() };
        SentByHand::remove_expected(&mut sent, expected_of(step, &self.role), scope);
        Ok(sent)
    }

    fn missing_write(&self) -> Result<Option<String>> {
        let (step, writes) = (self.step()?, self.writes()?);
        let variables = variables_of(step, &self.role);
        let scope = Scope { variables: &variables, ..self.role.scope() };
        let is_missing = |(line, expected): &(usize, &ExpectedWrite)| {
            let fits = |sent: &&SentByHand| sent.fulfils(&expected.write, scope);
            let own = writes.iter().filter(|write| write.line == Some(*line));
            let own = own.filter(|write| write.took_effect == Some(true)).count();
            own + self.sent.iter().filter(fits).count() < expected.min as usize
        };
        let missing = expected_of(step, &self.role).iter().enumerate().find(is_missing);
        Ok(missing.map(|(_, own)| self.journal.masker.mask(&own.write.display_with(&variables))))
    }

    fn check_last_write(&self) -> Result<()> {
        let last = self.writes()?.into_iter().rfind(|write| write.kind == WriteKind::Ticket);
        last.filter(|write| write.took_effect != Some(true)).map_or(Ok(()), |write| {
            let status = write.status.map_or("no response".into(), |own| format!("status {own}"));
            Err(Error::new(Code::WriteFailed, format!("{} got {status}", write.name())).hint(
                "The run cannot go on as if it had worked. Look on the site, and stop the run.",
            ))
        })
    }

    /// What has left since the step began, and must not leave again.
    pub(super) fn writes(&self) -> Result<Vec<WriteRecord>> {
        let mut writes = self.journal.store.writes(&self.journal.run)?;
        writes
            .retain(|write| write.position == self.position && write.is_once() && write.has_left());
        Ok(writes)
    }

    /// A session's writes are journalled without their digests.
    fn is_own(&self, write: &WriteRecord) -> bool {
        write.kind == WriteKind::Input || !write.digest.is_empty()
    }

    fn mend<T>(&self, work: impl FnOnce(&Mender<'_>) -> Result<T>) -> Result<T> {
        let (step, number) = (self.step()?, self.number.unwrap_or_default());
        let flow = self.file()?.flow()?;
        let mut variables = variables_of(step, &self.role);
        let written =
            flow.actions_from(number).first().map(|own| values_in(&own.action, &step.action));
        variables.extend(written.into_iter().flatten());
        let has_own =
            self.writes()?.iter().any(|own| own.kind == WriteKind::Ticket && own.line.is_some());
        work(&Mender {
            flow,
            number,
            base: self.role.base.as_ref(),
            variables: &variables,
            sent: &self.sent,
            has_acted: self.has_acted,
            has_written: has_own && self.missing_write()?.is_none(),
            may_widen: self.may_widen,
        })
    }

    fn file(&self) -> Result<&FlowFile> {
        self.flow.as_ref().ok_or_else(|| {
            refusal("only a flow can be patched, and this run has none", "Run the flow's own file.")
        })
    }

    /// Adds a recording's steps to those that are known.
    pub fn add_recording(&mut self, capture: Capture) -> Result<()> {
        let new = self.mend(|mender| recorded::to_flow(capture, mender, &self.journal))?;
        let Some(known) = &mut self.recorded else {
            self.recorded = Some(new);
            return Ok(());
        };
        known.steps.extend(new.steps);
        known.header.reads.extend(new.header.reads);
        known.header.allow.extend(new.header.allow);
        Ok(())
    }

    /// How many steps the recorded ones most likely replace, and how many they can.
    pub async fn counts(&self, live: &mut Live) -> Result<(usize, usize)> {
        let is_revealed = self.is_revealed(live).await?;
        let failure = self.cause.as_ref().map(|cause| cause.code).filter(|_| !is_revealed);
        self.mend(|mender| Ok((mender.likely_count(failure), mender.replaceable()?.len())))
    }

    /// Whether the step's element shows now and has not been used, as when a menu was only opened.
    async fn is_revealed(&self, live: &mut Live) -> Result<bool> {
        let (Some(target), Some(recorded)) = (self.step()?.action.target(), &self.recorded) else {
            return Ok(false);
        };
        if self.mend(|mender| mender.is_among(recorded))? {
            return Ok(false);
        }
        let action = Action::IsVisible { target: target.clone() };
        let shows = live.act(Step { action, options: Default::default() }).await;
        Ok(shows.is_ok_and(|shows| shows == true))
    }

    /// `names` are targets for one element, the best first.
    pub fn propose_target(&self, names: &[Target]) -> Result<Proposal> {
        // If its write has been sent by hand, the step is only patched.
        let is_done = self.check_run().is_err();
        is_done.then(|| self.check_skip()).transpose()?;
        self.mend(|mender| self.propose(mender, &mender.retarget(names)?, is_done))
    }

    pub fn propose_recorded(&self, count: usize) -> Result<Proposal> {
        self.check_last_write()?;
        let none = || refusal("no step has been recorded", "Do the steps in the page first.");
        let recorded = self.recorded.as_ref().ok_or_else(none)?;
        self.mend(|mender| self.propose(mender, &mender.insert(recorded, count)?, true))
    }

    fn propose(&self, mender: &Mender<'_>, patch: &Patch, is_done: bool) -> Result<Proposal> {
        let old = &self.file()?.text;
        let new = FlowFile { text: patch.apply(old)?, ..self.file()?.clone() };
        if !self.may_widen && !has_same_rights(&mender.flow.manifest(), &new.flow()?.manifest()) {
            let why = "the patch would change what the macro may do";
            return Err(refusal(
                why,
                "Stop this run and edit the flow, which then needs a new grant.",
            ));
        }
        let (diff, masker) = (diff(old, &new.text), &self.journal.masker);
        // A secret that is a word of the flow already, such as `admin`, cannot be kept out of it.
        let masker = masker.for_reader(masker.mask(old) != *old);
        // Between single quotes, YAML doubles a quote.
        if [&new.text, &new.text.replace("''", "'")].iter().any(|own| masker.mask(own) != **own) {
            return Err(refusal(
                "the patch would put a secret into the flow",
                "Use another element.",
            ));
        }
        let (mut unexplained, scope) = (self.sent.clone(), mender.scope());
        for step in patch.steps.iter().filter(|_| is_done) {
            SentByHand::remove_expected(&mut unexplained, &step.writes, scope);
        }
        let [old, added] = [patch.removed, patch.steps.len()]
            .map(|count| patch.number..patch.number + count as u32);
        Ok(Proposal {
            diff,
            text: new.text,
            splice: Splice { old, new: added, is_done },
            unexplained,
        })
    }
}

fn expected_of<'a>(step: &Step, role: &'a Role) -> &'a [ExpectedWrite] {
    let ticket = step.options.ticket.as_ref();
    ticket.and_then(|ticket| role.manifest.writes(ticket)).unwrap_or_default()
}

fn variables_of(step: &Step, role: &Role) -> Params {
    step.options.bindings.clone().into_iter().chain(role.params.clone()).collect()
}

/// A write that was sent by hand, and that this step may send too.
pub(super) fn repeated<'a>(
    step: &Step,
    role: &Role,
    sent: &'a [SentByHand],
) -> Option<&'a Request> {
    let variables = variables_of(step, role);
    let scope = Scope { variables: &variables, ..role.scope() };
    let writes = expected_of(step, role);
    let found = sent.iter().find(|sent| writes.iter().any(|own| sent.may_match(&own.write, scope)));
    found.map(|sent| &sent.request)
}

pub(super) fn name_of(request: &Request) -> String {
    format!("{} {}", request.method, &request.url[..url::Position::AfterPath])
}

pub(super) fn would_repeat(write: &str) -> Error {
    Error::new(Code::Resume, format!("the step would repeat {write}, which has been sent"))
        .hint("Skip the step if its work is done, or stop the run.")
}
