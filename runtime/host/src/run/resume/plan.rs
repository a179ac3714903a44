//! Answers a resumed macro from its journal up to its last write, and from the browser after that.

use std::collections::{HashSet, VecDeque};

use async_trait::async_trait;
use refrain_browser::Checkpoint;
use refrain_flow::{Action, Code, Result, Step, Value, value};

use super::not_enough;
use crate::call::{Answerer, Call, Reply};
use crate::pilot::Pilot;
use crate::run::replay;
use crate::sandbox::Loaded;
use crate::store::{CallRecord, Journal, Moment, WriteRecord};
use crate::{WriteOutcome, now_ms};

/// Which calls are answered from the journal, and where the browser then takes over.
pub(crate) struct Plan {
    calls: VecDeque<CallRecord>,
    /// The finished writes of the last call that had any.
    last_writes: Vec<WriteRecord>,
    checkpoint: Option<Checkpoint>,
}

impl Plan {
    pub(super) fn new(
        journal: &Journal,
        mut calls: Vec<CallRecord>,
        mut writes: Vec<WriteRecord>,
    ) -> Result<Self> {
        let Some(last) = writes.iter().map(|write| write.position).max() else {
            journal.supersede_calls(0)?;
            return Ok(Self { calls: VecDeque::new(), last_writes: Vec::new(), checkpoint: None });
        };
        let gated_pages: Vec<_> = writes
            .iter()
            .filter(|write| write.method == "GET")
            .map(|write| write.url.clone())
            .collect();
        // A step none of whose writes took effect may be made again.
        let written: HashSet<_> = writes.iter().map(|write| write.position).collect();
        for call in &mut calls {
            call.spent.take_if(|_| call.position == last || !written.contains(&call.position));
        }
        writes.retain(|write| write.position == last);
        // What was seen right after the write may have been a message that shows only once.
        let is_ok =
            |call: &CallRecord| call.reply.as_ref().is_some_and(|reply| reply.result.is_ok());
        // After a step that failed, the macro took a way that it will not take now.
        let has_succeeded = calls.iter().any(|call| call.position == last && is_ok(call));
        let kept = calls
            .iter()
            .take_while(|call| {
                call.position <= last || (has_succeeded && call.is_observation && is_ok(call))
            })
            .count();
        calls.truncate(kept);
        let mut checkpoint = journal
            .checkpoint(last, Moment::After)
            .or_else(|| Some(after_writes(journal.checkpoint(last, Moment::Before)?, &writes)));
        // A GET that was a write can no more be loaded again than a POST.
        if let Some(Checkpoint { url: Some(url), was_posted, .. }) = &mut checkpoint {
            *was_posted |=
                gated_pages.contains(&journal.masker.mask(&url[..url::Position::AfterQuery]));
        }
        journal.supersede_calls(kept as u32)?;
        Ok(Self { calls: calls.into(), last_writes: writes, checkpoint })
    }

    pub async fn carry_out(self, loaded: &Loaded, pilot: &mut Pilot<'_>) -> Result<()> {
        let rules = &pilot.gate.rules;
        let is_restored = self.last_writes.is_empty();
        let had_more_tabs = self.checkpoint.as_ref().is_some_and(|checkpoint| checkpoint.tabs > 1);
        loaded
            .run(
                &rules.inputs,
                &mut Resumed {
                    plan: self,
                    pilot,
                    is_restored,
                    is_proven: is_restored,
                    has_acted: is_restored,
                    had_more_tabs,
                },
            )
            .await
    }
}

/// The best that is known of the page after a step that was cut short.
fn after_writes(mut checkpoint: Checkpoint, writes: &[WriteRecord]) -> Checkpoint {
    for write in writes.iter().filter(|write| write.is_navigation) {
        let is_redirect =
            write.outcome == WriteOutcome::Answered && matches!(write.status, Some(301..=303));
        match write
            .detail
            .as_ref()
            .filter(|_| is_redirect)
            .and_then(|location| url::Url::parse(&write.url).ok()?.join(location).ok())
        {
            Some(url) => checkpoint.follow(url),
            None => checkpoint.was_posted = true,
        }
    }
    checkpoint
}

struct Resumed<'a, 'b> {
    plan: Plan,
    pilot: &'a mut Pilot<'b>,
    is_restored: bool,
    /// A step has since loaded a page or made its writes, so a failure is no longer the checkpoint's.
    is_proven: bool,
    /// A step may since have given the restored tab a history.
    has_acted: bool,
    /// Only the current one is restored, so the macro's tab numbers no longer hold.
    had_more_tabs: bool,
}

#[async_trait]
impl Answerer for Resumed<'_, '_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        if let Some(mut record) = self.plan.calls.pop_front() {
            replay::compare(&record, &call)?;
            self.pilot.tally.count(&call);
            // The restored page is the work of whichever macro acted last.
            let (gate, callees) = (self.pilot.gate, self.pilot.tally.callees());
            let actor = (!call.is_observation()).then(|| gate.rules.roles_in(callees));
            gate.note_replayed(actor, record.spent.take().unwrap_or_default());
            return self.journalled_reply(record, &call);
        }
        let Call::Step(step) = &call else { return self.pilot.answer(call).await };
        match step.action {
            Action::SwitchTab { .. } | Action::CloseTab if self.had_more_tabs => {
                return Err(not_enough(&format!("`{}` needs the run's other tabs", step.action)));
            }
            Action::Back | Action::Forward if !self.has_acted => {
                return Err(not_enough(&format!("`{}` needs the tab's history", step.action)));
            }
            _ => self.has_acted |= !step.action.is_observation(),
        }
        let is_goto = matches!(step.action, Action::Goto { .. });
        let probe = step.action.is_probe().then(|| step.action.to_string());
        let ticketed = self.pilot.gate.ticketed();
        if !std::mem::replace(&mut self.is_restored, true) {
            self.restore(is_goto).await?;
        }
        self.is_proven |= is_goto;
        let reply = self.pilot.answer(call).await?;
        match &reply.result {
            Err(error)
                if !self.is_proven
                    && matches!(
                        error.code,
                        Code::NotFound | Code::Expect | Code::NotActionable | Code::Stale
                    ) =>
            {
                Err(not_enough(&format!("on the restored page, {error}")))
            }
            // A message that showed only once would send the macro down the wrong branch.
            Ok(answer)
                if !self.is_proven
                    && !value::is_true(answer)
                    && let Some(probe) = probe =>
            {
                Err(not_enough(&format!(
                    "`{probe}` finds nothing on the restored page, and may have on the real one"
                )))
            }
            _ => {
                self.is_proven |= self.pilot.gate.ticketed() > ticketed;
                Ok(reply)
            }
        }
    }
}

impl Resumed<'_, '_> {
    fn journalled_reply(&self, record: CallRecord, call: &Call) -> Result<Reply> {
        let is_last_write =
            self.plan.last_writes.first().is_some_and(|write| write.position == record.position);
        match (record.reply, call) {
            (Some(reply), _) if reply.result.is_ok() || !is_last_write => Ok(reply),
            (_, Call::Step(step)) if is_last_write => {
                self.check_finished(step)?;
                let reply = Reply { result: Ok(Value::Null), at_ms: now_ms() };
                self.pilot.gate.journal.replace_reply(record.position, &reply).map(|()| reply)
            }
            _ => Err(not_enough("the journal lacks the result of an earlier call")),
        }
    }

    /// A step that was cut short counts as done only if all that it was for has happened.
    fn check_finished(&self, step: &Step) -> Result<()> {
        let role = self.pilot.gate.rules.roles_in(self.pilot.tally.callees()).own;
        let expected = step
            .options
            .ticket
            .as_ref()
            .and_then(|ticket| role.manifest.writes(ticket))
            .unwrap_or_default();
        let count = |line: usize| {
            self.plan.last_writes.iter().filter(|write| write.line == Some(line)).count()
        };
        if let Some((_, missing)) = expected
            .iter()
            .enumerate()
            .find(|(line, expected)| count(*line) < expected.min as usize)
        {
            return Err(not_enough(&format!(
                "`{}` made some of its writes but not {}, and cannot be repeated in part",
                step.action, missing.write
            )));
        }
        // A write that a person approved can come from the background, while its step is still waiting.
        let gives_value = step.options.downloads
            || matches!(step.action, Action::Evaluate { .. } | Action::Fetch { .. });
        if step.options.ticket.is_none() || gives_value || step.options.opens_tab {
            return Err(not_enough(&format!(
                "`{}` made a write, and stopped before it had finished",
                step.action
            )));
        }
        Ok(())
    }

    async fn restore(&mut self, is_leaving: bool) -> Result<()> {
        let (gate, tally) = (self.pilot.gate, &self.pilot.tally);
        let mut checkpoint =
            self.plan.checkpoint.take().ok_or_else(|| not_enough("there is none"))?;
        if is_leaving {
            // Only the login is needed, and the old page might itself have been a write.
            checkpoint.url = None;
        } else if checkpoint.was_posted || checkpoint.url.is_none() {
            return Err(not_enough(
                "the next step needs the page that answered a write, which cannot be loaded again",
            ));
        }
        let page = checkpoint.url.as_ref().map(|url| format!(", on {url}")).unwrap_or_default();
        gate.note(&format!("resuming after step {}{page}", tally.step.unwrap_or_default()));
        self.pilot.restore(&checkpoint).await
    }
}
