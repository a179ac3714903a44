//! The model macro and the person whom its steps ask. It drives the machine as the host does.

use std::collections::BTreeSet;

use refrain_gate::{Event, Mode, Next, Plan};
use refrain_language::{Code, Error, Params};

use crate::requests::Call;
use crate::scenario::{Kind, StepKind};
use crate::world::World;

#[derive(Clone, Default, Hash)]
pub struct Runner {
    index: usize,
    stage: Stage,
    /// It changes when the page does.
    page: u8,
    is_repaired: bool,
    /// The page at the latest look, and at the latest yes.
    seen: (u8, bool),
    approved: Option<(u8, bool)>,
    has_acted: bool,
    has_failed: bool,
    /// The write that the person's yes, or the pass, still stands for.
    pub allowance: Option<Kind>,
    /// The call that used it.
    pub own_write: Option<usize>,
    pub is_repair_unseen: bool,
    /// The steps that failed after their write had been released.
    spent: BTreeSet<StepKind>,
    pub ending: Option<&'static str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Stage {
    #[default]
    Between,
    Looking,
    Asking,
    Cleared,
    Syncing,
    Waiting,
    Ending,
}

#[derive(Clone, Copy, Debug)]
pub enum StepMove {
    Proceed,
    PageChanges,
    TargetIsRepaired,
    PersonDenies,
    SyncFails,
    /// The input was swallowed, so the element is looked for again.
    InputMisses,
    DeadlinePasses,
    /// The page's own check fails, after which the macro tries the step again.
    StepFails,
}

impl StepMove {
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Proceed)
    }
}

impl Runner {
    pub fn is_asking(&self) -> bool {
        self.stage == Stage::Asking
    }
}

impl World {
    fn step_kind(&self) -> Option<StepKind> {
        self.scenario.steps.get(self.runner.index).map(|step| step.kind)
    }

    pub fn step_moves(&self) -> Vec<StepMove> {
        use StepMove::*;
        let machine = &self.machine;
        let proceed_if = |holds: bool| holds.then_some(Proceed).into_iter();
        let is_quiet = machine.is_settled() && (!machine.awaits_redirect() || machine.is_closed());
        match self.runner.stage {
            _ if self.runner.ending.is_some() => Vec::new(),
            Stage::Between | Stage::Ending => {
                let gives_up = (machine.is_settled() && !is_quiet).then_some(DeadlinePasses);
                proceed_if(is_quiet).chain(gives_up).collect()
            }
            Stage::Looking => {
                let repair = (!self.runner.is_repaired).then_some(TargetIsRepaired);
                proceed_if(machine.is_settled()).chain([PageChanges]).chain(repair).collect()
            }
            Stage::Asking => vec![Proceed, PersonDenies],
            Stage::Cleared => vec![Proceed],
            Stage::Syncing => vec![Proceed, SyncFails],
            Stage::Waiting => {
                // With no write left to come, the deadline passes in the end.
                let is_futile = machine.is_settled() && self.calls.iter().all(Call::is_over);
                let is_over = machine.has_all_responses() || machine.check().is_err() || is_futile;
                let faults = [InputMisses, DeadlinePasses, StepFails];
                let faults = faults.into_iter().filter(|_| machine.is_settled());
                proceed_if(is_over).chain(faults).collect()
            }
        }
    }

    pub fn make_step_move(&mut self, one: StepMove) {
        let next = match (self.runner.stage, one) {
            (_, StepMove::PageChanges) => return self.runner.page += 1,
            (_, StepMove::TargetIsRepaired) => return self.runner.is_repaired = true,
            (_, StepMove::InputMisses) => return self.runner.stage = Stage::Looking,
            (Stage::Between, _) => return self.begin_step(),
            (Stage::Ending, _) => return self.end_step(),
            (Stage::Waiting, _) => {
                let is_missing = self.machine.missing_write().is_some();
                self.runner.has_failed = is_missing || matches!(one, StepMove::StepFails);
                return self.stop_waiting();
            }
            (Stage::Looking, _) => {
                self.runner.seen = (self.runner.page, self.runner.is_repaired);
                let (shown, is_repaired) = (&format!("{:?}", self.runner.seen), self.runner.seen.1);
                self.apply(Event::AboutToAct { shown, is_repaired, is_preapproved: false })
            }
            (Stage::Asking, StepMove::PersonDenies) => {
                self.apply(Event::StepDecided(Err(Error::new(Code::Denied, ""))))
            }
            (Stage::Asking, _) => {
                self.runner.approved = Some(self.runner.seen);
                self.apply(Event::StepDecided(Ok(())))
            }
            (Stage::Cleared, _) => self.apply(Event::Acting),
            (Stage::Syncing, _) => {
                let record = self.intend(None, true, matches!(one, StepMove::SyncFails));
                self.apply(Event::InputSynced(record))
            }
        };
        self.runner.stage = match (next, self.runner.stage) {
            (Next::Proceed, Stage::Looking) => {
                self.runner.is_repair_unseen =
                    self.runner.seen.1 && self.step_kind().unwrap().ticket().is_none();
                Stage::Cleared
            }
            (Next::Proceed, _) => self.send_input(),
            (Next::LookAgain, _) => Stage::Looking,
            (Next::AskAboutStep { .. }, _) => {
                (self.runner.approved, self.runner.allowance) = (None, None);
                self.runner.is_repair_unseen = false;
                Stage::Asking
            }
            (Next::SyncInput, _) => Stage::Syncing,
            (Next::Fail(_), _) => return self.stop_waiting(),
            (other, _) => panic!("{other:?} is no effect for a step"),
        };
    }

    fn begin_step(&mut self) {
        self.apply(Event::StepEnding);
        if let Next::Fail(error) = self.apply(Event::StepEnded(Ok(())))
            && (self.scenario.mode == Mode::Macro || self.machine.check().is_err())
        {
            return self.end_run(Some(error));
        }
        let Some(kind) = self.step_kind() else { return self.end_run(None) };
        let (roles, ticket) = (self.scenario.roles(), kind.ticket());
        let plan = Plan {
            roles,
            action: &kind.action(),
            ticket: ticket.as_ref(),
            writes: ticket.as_ref().map_or(&[], |own| roles.own.manifest.writes(own).unwrap()),
            variables: &Params::new(),
        };
        match self.apply(Event::StepBegan(plan)) {
            Next::Fail(error) => self.end_run(Some(error)),
            _ => self.runner.stage = Stage::Looking,
        }
    }

    fn send_input(&mut self) -> Stage {
        let (scenario, runner) = (self.scenario.clone(), &self.runner);
        let step = &scenario.steps[runner.index];
        let needs_yes = match step.kind {
            StepKind::Gate | StepKind::BlindGate => true,
            StepKind::Pass => runner.seen.1,
            StepKind::Click | StepKind::Fetch => false,
        };
        let is_approved = !needs_yes || runner.approved == Some(runner.seen);
        self.require(is_approved, "input was sent to a page that no one approved");
        self.require(!runner.spent.contains(&step.kind), "a step that had written was tried again");
        let has_intent =
            self.synced.intents.iter().any(|own| own.call.is_none() && own.took_effect.is_none());
        self.require(step.kind != StepKind::BlindGate || has_intent, "input left with no intent");
        self.runner.allowance = step.kind.write().filter(|_| self.runner.own_write.is_none());
        if !std::mem::replace(&mut self.runner.has_acted, true) {
            self.calls.extend(step.requests.iter().map(|kind| Call::new(*kind, None)));
        }
        Stage::Waiting
    }

    fn stop_waiting(&mut self) {
        self.apply(Event::StepEnding);
        (self.runner.stage, self.runner.allowance) = (Stage::Ending, None);
    }

    fn end_step(&mut self) {
        let (kind, failure) = (self.step_kind().unwrap(), Error::new(Code::Expect, ""));
        let own = if self.runner.has_failed { Err(failure) } else { Ok(()) };
        let own_write = self.runner.own_write;
        match self.apply(Event::StepEnded(own)) {
            Next::Proceed => {
                let is_made = own_write.is_some_and(|call| self.has_succeeded(call));
                self.require(
                    kind.write().is_none() || is_made,
                    "a step succeeded without its write",
                );
                self.runner.index += 1;
            }
            // The macro catches the error, and tries the step once more.
            Next::Fail(error) if error.code == Code::Expect && self.calls.len() < 12 => {
                let has_written = own_write.is_some() || kind == StepKind::BlindGate;
                self.runner.spent.extend(has_written.then_some(kind));
            }
            Next::Fail(error) => return self.end_run(Some(error)),
            other => panic!("{other:?} does not end a step"),
        }
        let Runner { index, is_repair_unseen, spent, .. } = std::mem::take(&mut self.runner);
        self.runner = Runner { index, is_repair_unseen, spent, ..Runner::default() };
    }

    fn end_run(&mut self, error: Option<Error>) {
        if error.is_none() && self.scenario.mode == Mode::Macro {
            let mut intents = self.journal.intents.iter().filter(|own| own.is_once);
            let is_open = intents
                .any(|own| own.call.is_some() && !own.is_answered && own.took_effect.is_none());
            self.require(!is_open, "the run succeeded, and a write has no outcome");
        }
        self.apply(Event::Shut);
        self.runner.ending = Some(error.map_or("success", |error| error.code.as_str()));
    }
}
