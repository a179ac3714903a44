//! The decision table for requests, of macros and sessions alike. The first row that fits wins.

use refrain_language::{Code, Error, Request, SitePattern};

use crate::write::{Permit, WriteState};
use crate::{Authority, HoldReason, Machine, Mode, Next, Paused, Purpose, Refusal};

/// A page in a loop must not bury the person in questions.
const MAX_HELD: usize = 20;

enum Ruling {
    Pass,
    Release(Permit),
    Hold(HoldReason, Option<Permit>),
    Refuse(Refusal),
}

impl Machine {
    pub(crate) fn judge(&mut self, paused: &Paused<'_>) -> Next {
        if self.is_closed() || self.writes.contains_key(paused.id) {
            return Next::Refuse(Refusal::Stopped);
        }
        let url = &paused.request.url;
        let is_listed = self.rules.lists(url);
        if !is_listed && paused.purpose == Purpose::Navigation && !self.rules.is_session() {
            self.track(paused, WriteState::HeldForSite(SitePattern::of(url)));
            return Next::AskAboutSite;
        }
        let ruling =
            if is_listed { self.look_up(paused) } else { Ruling::Refuse(Refusal::UnlistedSite) };
        if !matches!(ruling, Ruling::Pass)
            && let Some(redirect) = self.step.take_redirect(paused)
            && matches!(ruling, Ruling::Refuse(Refusal::UnlistedSite | Refusal::Dropped))
        {
            let why =
                format!("the write was redirected to {}, where it may not go", redirect.site());
            self.step.failure.get_or_insert(Error::new(Code::WriteFailed, why).hint(
                "If it belongs there, add that site to `sites`, and the write to the step's `writes`.",
            ));
        }
        match ruling {
            Ruling::Pass => Next::Pass,
            Ruling::Release(permit) => {
                let next = self.release(&permit);
                self.track(paused, WriteState::Released(permit));
                next
            }
            Ruling::Hold(_, None) if paused.is_background && self.is_asking() => {
                Next::Refuse(Refusal::Meanwhile)
            }
            Ruling::Hold(reason, permit) => {
                self.track(paused, WriteState::Held(permit));
                Next::Ask(reason)
            }
            Ruling::Refuse(refusal) => Next::Refuse(refusal),
        }
    }

    /// Whether a rule that has been saved since would now settle a held request.
    pub fn has_rule_for(&self, paused: &Paused<'_>) -> bool {
        matches!(
            self.clone().look_up(paused),
            Ruling::Release(_) | Ruling::Refuse(Refusal::Dropped)
        )
    }

    fn is_asking(&self) -> bool {
        self.step.is_asking() || self.has_held()
    }

    fn look_up(&mut self, paused: &Paused<'_>) -> Ruling {
        let (request, site, rules) = (paused.request, paused.site, &self.rules);
        let release = |authority| Ruling::Release(Permit::by(authority));
        let hold = |reason| Ruling::Hold(reason, None);
        let site_gate = site.gate_for(request).map(|gate| HoldReason::SiteGate(gate.to_string()));
        if site_gate.is_none() && self.queries.admit(request, rules) {
            return release(Authority::Query);
        }
        if !paused.is_repeat
            && let Some(permit) = self.step.permit(paused, rules)
        {
            let has_yes = self.step.is_gated() || permit.authority == Authority::Person;
            return match site_gate.filter(|_| !has_yes) {
                Some(reason) => Ruling::Hold(reason, Some(permit)),
                None => Ruling::Release(permit),
            };
        }
        let is_dropped = site_gate.is_none() && (site.drops(request) || rules.drops(request));
        let gate = site_gate.or(rules.gate_for(request).cloned().map(HoldReason::Gate));
        let reads = |call: &Request| rules.reads(call, site);
        let is_named_so = |call: &Request| reads(call) || site.is_read_by_name(call);
        let allows = |call: &Request| reads(call) || site.allows(call) || rules.allows(call);
        let is_allowed = || rules.allows(request) || request.calls().iter().all(allows);
        let held = || self.writes.values().filter(|write| write.is_held()).count();
        match (rules.mode, gate) {
            (_, None) if request.has_safe_method() && !paused.is_repeat => Ruling::Pass,
            (_, None) if request.is_message() && !rules.judges_messages() => {
                release(Authority::Allowed)
            }
            (Mode::Allow, None) if !is_dropped => release(Authority::Allowed),
            _ if paused.purpose == Purpose::Beacon || is_dropped => {
                Ruling::Refuse(Refusal::Dropped)
            }
            (_, None) if request.calls().iter().all(reads) => release(Authority::Query),
            (Mode::Ask | Mode::Deny, None)
                if request.calls().iter().all(is_named_so)
                    && !self.queries.is_composed(request) =>
            {
                release(Authority::ReadingName)
            }
            (Mode::Deny, _) => Ruling::Refuse(Refusal::ReadOnly),
            _ if paused.is_repeat => hold(HoldReason::Repeat),
            (Mode::Ask, None) if is_allowed() => release(Authority::Allowed),
            (Mode::Ask, None) if paused.has_saved_rule => release(Authority::SavedRule),
            (Mode::Ask | Mode::Allow, _) if held() >= MAX_HELD => {
                Ruling::Refuse(Refusal::TooManyHeld)
            }
            (_, Some(gate)) => hold(gate),
            (Mode::Ask, _) => hold(HoldReason::SessionAsks),
            _ if !is_allowed() => hold(match rules.roles.callers.is_empty() {
                true => HoldReason::Undeclared,
                false => HoldReason::UndeclaredInCall,
            }),
            _ if self.is_repair_unseen => hold(HoldReason::RepairedStep),
            _ => release(Authority::Allowed),
        }
    }
}
