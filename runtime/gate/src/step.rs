//! A step's lifecycle: approval, input, a ticket for its writes, and its end.

use std::collections::BTreeMap;

use refrain_language::{Code, Error, Result};
use url::Url;

use crate::ticket::Ticket;
use crate::write::Permit;
use crate::{Entry, Machine, Next, Paused, Plan, Record, Rules};

/// Stops the questions if the page changes after every approval.
const MAX_QUESTIONS: u32 = 4;

/// Between steps, an empty one collects the results of late writes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    stage: Stage,
    is_observation: bool,
    ticket: Option<Ticket>,
    /// What the latest question showed, if it was approved or is still open.
    shown: Option<String>,
    questions: u32,
    /// The journalled intent of a gated input that declares no write.
    input: Option<Record>,
    pub has_written: bool,
    /// The writes that a 307 or 308 is about to continue, by the id of the redirected request.
    pub redirects: BTreeMap<String, Redirect>,
    pub failure: Option<Error>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Ended,
    Looking,
    Asking,
    Cleared,
    Syncing,
}

#[derive(Clone, Debug)]
pub(crate) struct Redirect {
    pub to: Url,
    /// `None` at another origin, where the write is judged again.
    pub permit: Option<Permit>,
}

impl Redirect {
    /// For messages. Only the origin is shown, as the rest of the URL is unmasked and may hold a
    /// secret.
    pub fn site(&self) -> String {
        self.to.origin().ascii_serialization()
    }
}

impl Step {
    /// Lets a request out as the next hop of a write, or as one of the step's own.
    pub fn permit(&mut self, paused: &Paused<'_>, rules: &Rules) -> Option<Permit> {
        let redirect = paused.redirected_from.and_then(|id| self.redirects.get(id));
        redirect
            .filter(|redirect| redirect.to.origin() == paused.request.url.origin())
            .and_then(|redirect| redirect.permit.clone())
            .or_else(|| {
                self.ticket.as_mut()?.spend(paused.request, |call| rules.reads(call, paused.site))
            })
    }

    pub fn is_gated(&self) -> bool {
        self.ticket.as_ref().is_some_and(Ticket::is_gate)
    }

    pub fn is_asking(&self) -> bool {
        self.stage == Stage::Asking
    }

    pub fn take_redirect(&mut self, paused: &Paused<'_>) -> Option<Redirect> {
        self.redirects.remove(paused.redirected_from?)
    }

    fn require(&self, stages: &[Stage]) -> Result<()> {
        let confused = || Error::new(Code::Sandbox, "a step reached the gate out of order");
        stages.contains(&self.stage).then_some(()).ok_or_else(confused)
    }
}

impl Machine {
    /// Whether a write has been redirected, and its next request has not come yet.
    pub fn awaits_redirect(&self) -> bool {
        !self.step.redirects.is_empty()
    }

    /// A write that the step still has to make.
    pub fn missing_write(&self) -> Option<String> {
        let redirect = self.step.redirects.values().next();
        let own = self.step.ticket.as_ref().and_then(Ticket::missing);
        own.or(redirect.map(|redirect| format!("the redirected write to {}", redirect.site())))
    }

    /// Whether the step has no write left to wait for.
    pub fn has_all_responses(&self) -> bool {
        self.is_settled() && (self.step.failure.is_some() || self.missing_write().is_none())
    }

    pub(crate) fn begin_step(&mut self, plan: &Plan<'_>) -> Result<Next> {
        // A late write's failure, or its redirect, passes to this step so that it is not lost.
        let Step { failure, redirects, .. } = std::mem::take(&mut self.step);
        self.step = Step { failure, redirects, ..Step::default() };
        plan.ticket.map(|ticket| self.check_unspent(&plan.roles.own, ticket)).transpose()?;
        self.queries.note(plan.action);
        self.step.stage = Stage::Looking;
        self.step.is_observation = plan.action.is_observation();
        self.step.ticket = plan.ticket.map(|name| Ticket::new(name, plan, &self.spent));
        // A late write is judged by the manifest of the last macro that acted.
        if !self.step.is_observation {
            self.rules.roles = plan.roles.clone();
        }
        Ok(Next::Proceed)
    }

    pub(crate) fn check_before_input(
        &mut self,
        shown: &str,
        is_repaired: bool,
        is_preapproved: bool,
    ) -> Result<Next> {
        self.check()?;
        self.step.require(&[Stage::Looking, Stage::Cleared])?;
        self.step.stage = Stage::Looking;
        if !self.is_settled() {
            return Ok(Next::LookAgain);
        }
        let step = &mut self.step;
        let needs_yes = step.ticket.as_ref().is_some_and(|ticket| ticket.is_gate() || is_repaired);
        if !step.is_observation {
            self.is_repair_unseen = is_repaired && !needs_yes;
        }
        if !needs_yes || step.shown.as_ref().is_some_and(|seen| seen == shown || is_preapproved) {
            step.stage = Stage::Cleared;
            return Ok(Next::Proceed);
        }
        if step.questions == MAX_QUESTIONS {
            let why = "the page changed after every approval, so no input was sent";
            return Err(self.stop(Error::new(Code::Stale, why)));
        }
        // Suspend the ticket of an earlier attempt, as its approval no longer applies.
        step.ticket.iter_mut().for_each(Ticket::suspend);
        (step.stage, step.shown) = (Stage::Asking, Some(shown.into()));
        step.questions += 1;
        Ok(Next::AskAboutStep { is_repeat: step.questions > 1 })
    }

    /// A refusal stops the run, and the macro cannot catch it.
    pub(crate) fn decide_step(&mut self, decision: Result<()>) -> Result<Next> {
        decision.map_err(|error| self.stop(error))?;
        self.check()?;
        self.step.require(&[Stage::Asking])?;
        self.step.stage = Stage::Looking;
        Ok(Next::LookAgain)
    }

    pub(crate) fn act(&mut self) -> Result<Next> {
        self.check()?;
        self.step.require(&[Stage::Cleared])?;
        let Some(ticket) = &mut self.step.ticket else { return Ok(Next::Proceed) };
        if ticket.is_gate() && !ticket.requires_a_write() && self.step.input.is_none() {
            self.step.stage = Stage::Syncing;
            return Ok(Next::SyncInput);
        }
        ticket.issue();
        Ok(Next::Proceed)
    }

    pub(crate) fn act_with_intent(&mut self, record: Result<Record>) -> Result<Next> {
        let record = record.map_err(|error| self.stop(error))?;
        if let Err(error) = self.check().and(self.step.require(&[Stage::Syncing])) {
            self.entries.push(Entry::TookEffect(record, false));
            return Err(error);
        }
        (self.step.stage, self.step.input) = (Stage::Cleared, Some(record));
        self.act()
    }

    pub(crate) fn withdraw_ticket(&mut self) -> Next {
        self.step.stage = Stage::Ended;
        self.step.ticket.iter_mut().for_each(Ticket::suspend);
        Next::Proceed
    }

    /// Returns the step's final result. A failed write takes precedence over the step's own result.
    pub(crate) fn end_step(&mut self, result: Result<()>) -> Result<Next> {
        if !self.is_settled() {
            return Ok(Next::LookAgain);
        }
        self.check()?;
        if let Some(to) =
            self.step.redirects.values().next().filter(|_| result.is_ok()).map(Redirect::site)
        {
            self.fail_step(format!("a write was redirected to {to}, and the page did not follow"));
        }
        let Step { ticket, input, has_written, failure, .. } = std::mem::take(&mut self.step);
        let result = failure.map_or(result, Err);
        match (&result, ticket) {
            (Ok(()), _) => self.entries.extend(input.map(|input| Entry::TookEffect(input, true))),
            (Err(_), Some(ticket)) if has_written || input.is_some() => {
                let keys = ticket.keys();
                self.spent.extend(keys.clone());
                self.entries.push(Entry::Spent(keys));
            }
            (Err(_), _) => {}
        }
        result.map(|()| Next::Proceed)
    }
}
