//! A batch's row takes over the context of the row before it, whose page has left things behind.
//!
//! The model browser does each step of the takeover at any later time, and each leftover may act
//! for as long as it lives. Once the new row has begun, nothing of the old one may be there.

use std::collections::{BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use refrain_gate::{Reuse, Takeover, TargetKind};

const SHOP: &str = "http://shop.test";
const BANK: &str = "http://bank.test";

/// What the old row's page can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Act {
    /// As a timer or an unload handler does.
    Store,
    /// A request that outlives its page, and whose response sets a cookie.
    Keepalive,
    Popup,
    PagesWorker,
    ServiceWorker,
    /// A frame of another origin, which stores something there.
    ForeignFrame,
}

const ACTS: [Act; 6] = {
    use Act::*;
    [Store, Keepalive, Popup, PagesWorker, ServiceWorker, ForeignFrame]
};

#[derive(Clone, Copy, Debug)]
enum Move {
    Page(Act),
    RowEnds,
    /// The browser ends the current step of the takeover, and is given the next.
    Takeover,
    RequestPauses,
    ResponseArrives,
    /// The service worker that was registered starts. That is taken to be before the new row has a page.
    WorkerStarts,
    /// A popup or a service worker stores something.
    SurvivorStores,
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
enum Request {
    #[default]
    None,
    Made,
    Out,
    Over,
}

#[derive(Clone, Default, Hash)]
struct World {
    old: Reuse,
    new: Reuse,
    done: BTreeSet<Act>,
    has_row_ended: bool,
    step: Option<Takeover>,
    is_claimed: bool,
    is_old_tab_closed: bool,
    /// The new row was stopped, and is tried again in a new context.
    is_stopped: bool,
    request: Request,
    is_worker_starting: bool,
    /// A popup or a service worker of the old row runs.
    has_survivor: bool,
    /// The origins at which the old row has a cookie or storage.
    stored: BTreeSet<&'static str>,
}

impl World {
    fn new() -> Self {
        let mut world = Self::default();
        assert!(world.old.attached(TargetKind::Tab));
        world.old.navigated(SHOP);
        world
    }

    fn ending(&self) -> Option<&'static str> {
        match self.step {
            _ if self.is_stopped => Some("stopped"),
            Some(Takeover::Discard) => Some("discarded"),
            Some(Takeover::Begin) => Some("reused"),
            _ => None,
        }
    }

    fn moves(&self) -> Vec<Move> {
        // Disposing of a context ends all that is in it.
        if self.ending().is_some_and(|ending| ending != "reused") {
            return Vec::new();
        }
        let acts = ACTS.into_iter().filter(|act| *act == Act::Store || !self.done.contains(act));
        let others = [
            (Move::RowEnds, !self.has_row_ended),
            (Move::Takeover, self.has_row_ended && self.ending().is_none()),
            (Move::RequestPauses, self.request == Request::Made),
            (Move::ResponseArrives, self.request == Request::Out),
            (Move::WorkerStarts, self.is_worker_starting),
            (Move::SurvivorStores, self.has_survivor),
        ];
        let others = others.into_iter().filter_map(|(one, can)| can.then_some(one));
        acts.filter(|_| !self.is_old_tab_closed).map(Move::Page).chain(others).collect()
    }

    fn make(&mut self, one: Move) {
        match one {
            Move::Page(act) => self.act(act),
            Move::RowEnds => self.has_row_ended = true,
            Move::Takeover => self.take_over(),
            // It has the old tab's id, so it never meets the new row's gate or ticket.
            Move::RequestPauses => {
                self.old.releasing("late");
                self.request = if self.has_row_ended { Request::Over } else { Request::Out };
            }
            Move::ResponseArrives => {
                self.request = Request::Over;
                self.stored.insert(SHOP);
                if !self.is_old_tab_closed {
                    self.old.responded("late");
                }
            }
            Move::WorkerStarts => {
                self.is_worker_starting = false;
                self.has_survivor |= self.attach(TargetKind::Independent);
            }
            Move::SurvivorStores => drop(self.stored.insert(SHOP)),
        }
    }

    fn act(&mut self, act: Act) {
        self.done.insert(act);
        match act {
            Act::Store => drop(self.stored.insert(SHOP)),
            Act::Keepalive => self.request = Request::Made,
            Act::Popup => self.has_survivor |= self.attach(TargetKind::Tab),
            Act::PagesWorker => {
                assert!(self.old.attached(TargetKind::PartOfPage));
            }
            Act::ServiceWorker => self.is_worker_starting = true,
            Act::ForeignFrame => {
                self.old.navigated(BANK);
                self.stored.insert(BANK);
            }
        }
    }

    /// A target without a parent goes to whichever row has claimed the context. Returns whether it runs.
    fn attach(&mut self, kind: TargetKind) -> bool {
        let owner = if self.is_claimed { &mut self.new } else { &mut self.old };
        self.is_stopped |= !owner.attached(kind);
        !self.is_stopped
    }

    fn take_over(&mut self) {
        match self.step {
            Some(Takeover::Claim) => self.is_claimed = true,
            Some(Takeover::OpenTab) => drop(self.attach(TargetKind::Tab)),
            Some(Takeover::CloseOldTab) => self.is_old_tab_closed = true,
            Some(Takeover::Wipe) => {
                self.stored.retain(|own| self.old.origin_to_wipe() != Some(own));
            }
            _ => {}
        }
        self.step = Some(self.new.take_over(&self.old));
    }

    fn fault(&self) -> Option<&'static str> {
        let faults = [
            (!self.stored.is_empty(), "a row found a cookie or storage of the row before"),
            (!self.is_old_tab_closed, "a row began beside the page of the row before"),
            (self.has_survivor, "a popup or a worker of the row before can use a row's ticket"),
            (self.request == Request::Out, "a request of the row before can use a row's relay"),
        ];
        let has_begun = self.ending() == Some("reused");
        faults.into_iter().find_map(|(holds, fault)| (has_begun && holds).then_some(fault))
    }
}

#[test]
fn every_order_of_a_takeover_and_what_a_row_has_left() {
    let (mut seen, mut endings) = (HashSet::new(), BTreeSet::new());
    let mut open = vec![(World::new(), Vec::new())];
    while let Some((world, history)) = open.pop() {
        if let Some(fault) = world.fault() {
            panic!("{fault}\n{history:?}");
        }
        endings.extend(world.ending());
        for one in world.moves() {
            let (mut next, mut hasher) = (world.clone(), DefaultHasher::new());
            next.make(one);
            next.hash(&mut hasher);
            if seen.insert(hasher.finish()) {
                open.push((next, [&history[..], &[one]].concat()));
            }
        }
    }
    println!("{} states, with the endings {endings:?}", seen.len());
    assert_eq!(endings, ["discarded", "reused", "stopped"].into());
}
