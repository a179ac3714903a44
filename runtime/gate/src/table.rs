//! The decision table for requests, of macros and sessions alike. The first row that fits wins.

use refrain_flow::{Code, Error, SitePattern};

use crate::write::{Life, Permit};
use crate::{Authority, HoldReason, Machine, Mode, Next, Paused, Purpose, Refusal};

/// A page in a loop must not bury the person in questions.
const MAX_HELD: usize = 20;

enum Verdict {
    Pass,
    Release(Permit),
    Hold(HoldReason),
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
            self.follow(paused, Life::HeldForSite(SitePattern::of(url)));
            return Next::AskAboutSite;
        }
        let verdict =
            if is_listed { self.look_up(paused) } else { Verdict::Refuse(Refusal::UnlistedSite) };
        if !matches!(verdict, Verdict::Pass)
            && let Some(redirect) = self.step.take_redirect(paused)
            && matches!(verdict, Verdict::Refuse(Refusal::UnlistedSite | Refusal::Dropped))
        {
            let why =
                format!("the write was redirected to {}, where it may not go", redirect.site());
            self.step.failure.get_or_insert(Error::new(Code::WriteFailed, why).hint(
                "If it belongs there, add that site to `sites`, and the write to the step's `writes`.",
            ));
        }
        match verdict {
            Verdict::Pass => Next::Pass,
            Verdict::Release(permit) => {
                let next = self.release(&permit);
                self.follow(paused, Life::Released(permit));
                next
            }
            Verdict::Hold(reason) => {
                self.follow(paused, Life::Held);
                Next::Ask(reason)
            }
            Verdict::Refuse(refusal) => Next::Refuse(refusal),
        }
    }

    fn look_up(&mut self, paused: &Paused<'_>) -> Verdict {
        let (request, rules) = (paused.request, &self.rules);
        let release = |authority| Verdict::Release(Permit::by(authority));
        if self.queries.admit(request, rules) {
            return release(Authority::Query);
        }
        if !paused.is_repeat
            && let Some(permit) = self.step.permit(paused)
        {
            return Verdict::Release(permit);
        }
        let gate = rules.gate_for(request);
        let held = || self.writes.values().filter(|write| write.is_held()).count();
        match (rules.mode, gate) {
            (_, None) if request.has_safe_method() && !paused.is_repeat => Verdict::Pass,
            (Mode::Allow, _) => release(Authority::Allowed),
            _ if paused.purpose == Purpose::Beacon || rules.drops(request) => {
                Verdict::Refuse(Refusal::Dropped)
            }
            (Mode::Deny, _) => Verdict::Refuse(Refusal::ReadOnly),
            _ if paused.is_repeat => Verdict::Hold(HoldReason::Repeat),
            (_, Some(gate)) => Verdict::Hold(HoldReason::Gate(gate.clone())),
            (Mode::Ask, _) if paused.has_saved_rule => release(Authority::SavedRule),
            (Mode::Ask, _) if held() >= MAX_HELD => Verdict::Refuse(Refusal::TooManyHeld),
            (Mode::Ask, _) => Verdict::Hold(HoldReason::SessionAsks),
            _ if !rules.allows(request) => Verdict::Hold(match rules.roles.callers.is_empty() {
                true => HoldReason::Undeclared,
                false => HoldReason::UndeclaredInCall,
            }),
            _ if self.is_repair_unseen => Verdict::Hold(HoldReason::RepairedStep),
            _ => release(Authority::Allowed),
        }
    }
}
