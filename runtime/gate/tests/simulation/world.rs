//! All of the model's state, with its journal and its crashes.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use refrain_gate::{Entry, Event, Machine, Mode, Next, Outcome, Record, Rules};
use refrain_language::{Code, Error, Result};

use crate::network::{Network, NetworkMove};
use crate::requests::{Call, RequestMove, Stage};
use crate::scenario::{Kind, Scenario};
use crate::steps::{Runner, StepMove};

#[derive(Clone)]
pub struct World {
    pub scenario: Rc<Scenario>,
    pub machine: Rc<Machine>,
    pub runner: Runner,
    pub calls: Vec<Call>,
    pub network: Network,
    pub journal: Journal,
    /// What of it would outlast a power cut.
    pub synced: Journal,
    /// The writes that the resumed run has been told of.
    pub finished: BTreeSet<Kind>,
    /// Those that really took effect before a crash.
    pub done_before: BTreeSet<Kind>,
    /// The person has said that `Lookup` only reads.
    pub has_lookup_rule: bool,
    faults: u8,
    history: Option<Rc<History>>,
}

#[derive(Clone, Default, Hash)]
pub struct Journal {
    pub intents: Vec<Intent>,
    spent: Vec<String>,
}

#[derive(Clone, Copy, Default, Hash)]
pub struct Intent {
    /// `None` for a step's input.
    pub call: Option<usize>,
    pub is_once: bool,
    pub is_answered: bool,
    pub is_unsent: bool,
    pub took_effect: Option<bool>,
}

struct History(Move, Option<Rc<History>>);

#[derive(Clone, Copy, Debug)]
pub enum Move {
    Step(StepMove),
    Request(usize, RequestMove),
    Network(NetworkMove),
    Interrupt,
    /// The process dies, and the run is resumed.
    Crash {
        loses_power: bool,
    },
}

impl Move {
    pub fn is_fault(&self) -> bool {
        match self {
            Self::Step(one) => one.is_fault(),
            Self::Request(_, one) => one.is_fault(),
            Self::Network(one) => one.is_fault(),
            Self::Interrupt | Self::Crash { .. } => true,
        }
    }
}

fn machine_for(scenario: &Scenario) -> Rc<Machine> {
    Machine::new(Rules::new(scenario.mode, scenario.roles().clone(), Vec::new()), "").into()
}

impl World {
    pub fn new(scenario: Rc<Scenario>) -> Self {
        Self {
            machine: machine_for(&scenario),
            runner: Runner::default(),
            calls: Vec::new(),
            network: Network::default(),
            journal: Journal::default(),
            synced: Journal::default(),
            finished: BTreeSet::new(),
            done_before: BTreeSet::new(),
            has_lookup_rule: false,
            faults: scenario.faults,
            history: None,
            scenario,
        }
    }

    pub fn moves(&self) -> Vec<Move> {
        let mut moves: Vec<_> = self.step_moves().into_iter().map(Move::Step).collect();
        for call in 0..self.calls.len() {
            moves.extend(self.request_moves(call).into_iter().map(|one| Move::Request(call, one)));
        }
        moves.extend(self.network_moves().into_iter().map(Move::Network));
        if self.runner.ending.is_none() {
            moves.extend(self.machine.check().is_ok().then_some(Move::Interrupt));
            if self.scenario.mode == Mode::Macro {
                moves.extend([false, true].map(|loses_power| Move::Crash { loses_power }));
            }
        }
        moves.retain(|one| self.faults > 0 || !one.is_fault());
        moves
    }

    pub fn make(&mut self, one: Move) {
        self.history = Some(Rc::new(History(one, self.history.take())));
        self.faults -= u8::from(one.is_fault());
        match one {
            Move::Step(one) => self.make_step_move(one),
            Move::Request(call, one) => self.make_request_move(call, one),
            Move::Network(one) => self.make_network_move(one),
            Move::Interrupt => drop(self.apply(Event::Stop(Error::new(Code::Interrupted, "")))),
            Move::Crash { loses_power } => self.crash_and_resume(loses_power),
        }
        for intent in self.journal.intents.iter().filter(|intent| intent.is_once) {
            let Some(call) = intent.call.map(|call| &self.calls[call]) else { continue };
            self.require(!(intent.is_unsent && call.has_left), "\"not sent\" is false");
            let is_denied = intent.took_effect == Some(false) && call.took_effect;
            self.require(!is_denied, "the journal denies an effect");
        }
    }

    pub fn apply(&mut self, event: Event<'_>) -> Next {
        let effects = Rc::make_mut(&mut self.machine).apply(event);
        for entry in effects.entries {
            match entry {
                Entry::Outcome { record, outcome, took_effect } => {
                    let intent = &mut self.journal.intents[record as usize];
                    intent.is_answered = matches!(outcome, Outcome::Response { .. });
                    intent.is_unsent = matches!(outcome, Outcome::NotSent(_));
                    intent.took_effect = took_effect;
                }
                Entry::TookEffect(record, took_effect) => {
                    self.journal.intents[record as usize].took_effect = Some(took_effect);
                }
                Entry::Spent(keys) => self.journal.spent.extend(keys),
                Entry::Note(_) => {}
            }
        }
        effects.next
    }

    pub fn intend(&mut self, call: Option<usize>, is_once: bool, fails: bool) -> Result<Record> {
        if fails {
            return Err(Error::new(Code::Store, "the disk is full"));
        }
        self.journal.intents.push(Intent { call, is_once, ..Intent::default() });
        if is_once {
            self.synced = self.journal.clone();
        }
        Ok(self.journal.intents.len() as Record - 1)
    }

    /// The person rules truthfully on each doubt. The macro then begins again from its first step,
    /// so only the gate keeps a finished write from being repeated.
    fn crash_and_resume(&mut self, loses_power: bool) {
        if loses_power {
            self.journal = self.synced.clone();
        }
        for intent in self.journal.intents.iter_mut().filter(|intent| intent.is_once) {
            let Some(call) = intent.call.map(|call| &self.calls[call]) else { continue };
            if *intent.took_effect.get_or_insert(call.took_effect) {
                self.finished.insert(call.kind);
            }
        }
        for call in &mut self.calls {
            self.done_before.extend((call.took_effect && call.is_once).then_some(call.kind));
            (call.stage, call.attempt) = (Stage::Over, None);
        }
        (self.runner, self.network) = Default::default();
        self.machine = machine_for(&self.scenario);
        self.apply(Event::Replayed { actor: None, spent: self.journal.spent.clone() });
    }

    /// For a state in which only a fault could change anything.
    pub fn ending(&self) -> &'static str {
        // A write that is stuck would time out, but only a fault may lead to that.
        let has_had_fault = self.faults < self.scenario.faults;
        self.require(self.runner.ending.is_some() || has_had_fault, "the run is stuck");
        let ending = self.runner.ending.unwrap_or("stuck");
        self.require(has_had_fault || ending != "E_IN_DOUBT", "a write is in doubt for no cause");
        ending
    }

    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        format!("{:?}", self.machine).hash(&mut hasher);
        (&self.runner, &self.calls, &self.network, &self.journal, &self.synced).hash(&mut hasher);
        (&self.finished, &self.done_before, self.has_lookup_rule, self.faults).hash(&mut hasher);
        hasher.finish()
    }

    #[track_caller]
    pub fn require(&self, holds: bool, otherwise: &str) {
        if !holds {
            let newest = std::iter::successors(self.history.as_deref(), |own| own.1.as_deref());
            let mut moves: Vec<_> = newest.map(|own| format!("{:?}", own.0)).collect();
            moves.reverse();
            panic!("{otherwise}\n{:?}\n{}", self.scenario, moves.join("\n"));
        }
    }
}
