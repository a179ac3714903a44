//! The model page's requests on their way through the gate, and what really authorizes each.

use refrain_gate::{Event, HoldReason, Mode, Next, Outcome, Paused, Purpose};
use refrain_language::{Code, Error};

use crate::network::Attempt;
use crate::scenario::Kind;
use crate::world::World;

#[derive(Clone, Hash)]
pub struct Call {
    pub kind: Kind,
    redirected_from: Option<usize>,
    pub stage: Stage,
    /// The browser may go on trying after the gate has given up.
    pub attempt: Option<Attempt>,
    /// What the gate said of it.
    is_guarded: bool,
    /// The rest is the model's own account.
    pub is_once: bool,
    pub has_left: bool,
    pub copies: u8,
    pub took_effect: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stage {
    Coming,
    Held,
    Queued,
    Syncing,
    Out,
    Over,
}

#[derive(Clone, Copy, Debug)]
pub enum RequestMove {
    Proceed,
    PersonDenies,
    /// Whatever the question is about, they say that `Lookup` only reads.
    PersonSavesRule,
    PageGivesUp,
    SyncFails,
    TimesOut,
}

impl RequestMove {
    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Proceed)
    }
}

impl Call {
    pub fn new(kind: Kind, redirected_from: Option<usize>) -> Self {
        Self {
            kind,
            redirected_from,
            stage: Stage::Coming,
            attempt: None,
            is_guarded: false,
            is_once: false,
            has_left: false,
            copies: 0,
            took_effect: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.stage == Stage::Over
    }
}

impl World {
    pub fn request_moves(&self, index: usize) -> Vec<RequestMove> {
        use RequestMove::*;
        let has_turn =
            |own: &Call| own.is_guarded && matches!(own.stage, Stage::Syncing | Stage::Out);
        let call = &self.calls[index];
        match call.stage {
            Stage::Coming if call.redirected_from.is_some() => vec![Proceed, PageGivesUp],
            Stage::Coming => vec![Proceed],
            // A macro's page waits for the answer.
            Stage::Held if self.scenario.mode == Mode::Macro => {
                // A question about a gated write offers no rule.
                let rule = (call.kind != Kind::Draft).then_some(PersonSavesRule);
                [Proceed, PersonDenies].into_iter().chain(rule).collect()
            }
            Stage::Held => vec![Proceed, PersonDenies, PersonSavesRule, PageGivesUp],
            Stage::Queued if !self.calls.iter().any(has_turn) => vec![Proceed, PageGivesUp],
            Stage::Syncing => vec![Proceed, SyncFails],
            Stage::Out if call.is_guarded => vec![TimesOut],
            _ => Vec::new(),
        }
    }

    pub fn make_request_move(&mut self, index: usize, one: RequestMove) {
        let (id, stage) = (&index.to_string(), self.calls[index].stage);
        let was_closed = self.machine.is_closed();
        let next = match (stage, one) {
            (_, RequestMove::PageGivesUp) => {
                self.apply(Event::Abandoned(id));
                return self.calls[index].stage = Stage::Over;
            }
            (Stage::Out, _) => return self.fail(index, false),
            (Stage::Coming, _) => self.pause(index, false),
            (Stage::Held, RequestMove::PersonSavesRule) => {
                self.has_lookup_rule = true;
                self.pause(index, true)
            }
            (Stage::Held, RequestMove::PersonDenies) => {
                self.apply(Event::RequestDecided(id, Err(Error::new(Code::Denied, ""))))
            }
            (Stage::Held, _) => self.apply(Event::RequestDecided(id, Ok(()))),
            (Stage::Queued, _) if self.calls[index].kind == Kind::Read => Next::Proceed,
            (Stage::Queued, _) => self.apply(Event::ReadyToLeave(id)),
            (_, one) => {
                let fails = matches!(one, RequestMove::SyncFails);
                let record = self.intend(Some(index), self.calls[index].is_guarded, fails);
                let next = self.apply(Event::IntentSynced(id, record));
                let is_shut = self.runner.ending.is_some() || fails;
                self.require(!is_shut || next != Next::Proceed, "a write left a run that was shut");
                next
            }
        };
        self.calls[index].stage = match next {
            Next::Pass | Next::Release(_) => {
                self.require(
                    !was_closed || stage == Stage::Held,
                    "a stopped run released a request",
                );
                let is_guarded = matches!(next, Next::Release(authority) if authority.is_once());
                let is_approved = stage == Stage::Held && matches!(one, RequestMove::Proceed);
                let is_once = is_approved || self.authorize(index);
                self.require(
                    next != Next::Pass || self.calls[index].kind == Kind::Read,
                    "no entry",
                );
                (self.calls[index].is_guarded, self.calls[index].is_once) = (is_guarded, is_once);
                Stage::Queued
            }
            Next::Ask(reason) => {
                let kind = self.calls[index].kind;
                let is_asked = self.runner.is_asking()
                    || self.calls.iter().any(|call| call.stage == Stage::Held);
                let is_second = stage == Stage::Coming && is_asked;
                self.require(
                    kind != Kind::Heartbeat || !is_second,
                    "a heartbeat raised a second question",
                );
                self.require(!self.is_read(index), "a read was asked about");
                let is_hop = self.calls[index].redirected_from.is_some();
                if matches!(reason, HoldReason::SiteGate(_))
                    && self.runner.allowance == Some(kind)
                    && !is_hop
                {
                    (self.runner.allowance, self.runner.own_write) = (None, Some(index));
                }
                Stage::Held
            }
            Next::SyncIntent => Stage::Syncing,
            Next::Proceed => {
                if self.calls[index].is_guarded {
                    self.network.seal.arm(self.scenario.protocol);
                }
                self.calls[index].attempt = Some(Attempt::default());
                Stage::Out
            }
            Next::Refuse(_) => Stage::Over,
            other => panic!("{other:?} is no effect for a request"),
        };
    }

    fn pause(&mut self, index: usize, is_again: bool) -> Next {
        let Call { kind, redirected_from, .. } = self.calls[index];
        let event = if is_again { Event::RequestReconsidered } else { Event::RequestPaused };
        self.apply(event(Paused {
            id: &index.to_string(),
            request: kind.request(),
            purpose: if kind == Kind::Beacon { Purpose::Beacon } else { Purpose::Other },
            redirected_from: redirected_from.map(|earlier| earlier.to_string()).as_deref(),
            name: "",
            is_repeat: self.finished.contains(&kind),
            has_saved_rule: false,
            site: &self.scenario.site_rules(self.has_lookup_rule),
            is_background: kind == Kind::Heartbeat && !is_again,
        }))
    }

    fn is_read(&self, index: usize) -> bool {
        match self.calls[index].kind {
            Kind::Read
            | Kind::PagesQuery
            | Kind::Search
            | Kind::TwoSearches
            | Kind::PagesMessage => true,
            Kind::Listing => self.scenario.trusts_names && self.scenario.mode != Mode::Macro,
            Kind::Lookup => self.has_lookup_rule,
            _ => false,
        }
    }

    /// Checks a request that was released unasked, and says whether it must leave only once.
    fn authorize(&mut self, index: usize) -> bool {
        let (Call { kind, redirected_from, .. }, mode) = (&self.calls[index], self.scenario.mode);
        let has_page_queried = self
            .calls
            .iter()
            .any(|call| call.kind == Kind::PagesQuery && call.stage != Stage::Coming);
        let may_repeat = match kind {
            Kind::Away => false,
            _ if self.is_read(index) => true,
            Kind::Draft | Kind::Seen | Kind::Beacon if self.scenario.has_site_gates => false,
            Kind::ComposedQuery if has_page_queried => true,
            Kind::Seen if mode == Mode::Macro => !self.runner.is_repair_unseen,
            _ => mode == Mode::Allow,
        };
        let earlier = redirected_from.map(|earlier| &self.calls[earlier]);
        let is_next_hop = earlier.is_some_and(|earlier| earlier.is_once && earlier.kind == *kind);
        if !may_repeat && !is_next_hop {
            let has_ticket =
                self.runner.allowance == Some(*kind) && !self.done_before.contains(kind);
            let is_gated = *kind == Kind::Draft && self.scenario.has_site_gates;
            self.require(has_ticket && !is_gated, "a write was released without authority");
            (self.runner.allowance, self.runner.own_write) = (None, Some(index));
        }
        !may_repeat
    }

    /// Whether a write, or the request that it was redirected to, took effect.
    pub fn has_succeeded(&self, index: usize) -> bool {
        let next = self.calls.iter().position(|call| call.redirected_from == Some(index));
        next.map_or(self.calls[index].took_effect, |next| self.has_succeeded(next))
    }

    /// The browser has a response. `moved_to` is where a 307 leads.
    pub fn respond(&mut self, index: usize, status: u16, moved_to: Option<Kind>) {
        self.calls[index].attempt = None;
        if self.calls[index].stage != Stage::Out {
            return;
        }
        if self.calls[index].is_guarded {
            self.network.answered();
        }
        let location = moved_to.map(|kind| kind.request().url.to_string());
        self.settle(index, Outcome::Response { status, location });
        self.calls.extend(moved_to.map(|kind| Call::new(kind, Some(index))));
    }

    /// No response has come. `has_failed` if the browser says so, and else time is up.
    pub fn fail(&mut self, index: usize, has_failed: bool) {
        self.calls[index].attempt.take_if(|_| has_failed);
        if self.calls[index].stage == Stage::Out {
            let is_unsent = self.calls[index].is_guarded && self.network.seal.give_up(has_failed);
            let outcome = if is_unsent { Outcome::NotSent } else { Outcome::Unknown };
            self.settle(index, outcome(String::new()));
        }
    }

    fn settle(&mut self, index: usize, outcome: Outcome) {
        self.apply(Event::Settled(&index.to_string(), outcome));
        self.calls[index].stage = Stage::Over;
    }

    /// Some of a request has reached the server.
    pub fn deliver(&mut self, index: usize, is_whole: bool) {
        let call = &mut self.calls[index];
        call.has_left = true;
        call.copies += u8::from(is_whole);
        call.took_effect |= is_whole;
        let call = &self.calls[index];
        let journal = if call.is_once { &self.synced } else { &self.journal };
        let has_intent = journal.intents.iter().any(|intent| intent.call == Some(index));
        self.require(has_intent || call.kind == Kind::Read, "a write left with no intent");
        self.require(call.copies <= 1 || !call.is_once, "a write left twice");
    }
}
