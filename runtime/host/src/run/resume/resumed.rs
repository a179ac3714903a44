//! Answers a resumed macro from its journal up to its last write, and from the browser after that.

use async_trait::async_trait;
use refrain_language::{Action, Code, Error, Reading, Result, Step, Value, value};

use super::devices::Devices;
use super::input::EnteredInput;
use super::{ResumePlan, not_enough};
use crate::call::{Call, CallHandler, Reply};
use crate::now_ms;
use crate::run::replay;
use crate::step_runner::StepRunner;
use crate::store::CallRecord;

pub(super) struct Resumed<'a, 'b> {
    plan: ResumePlan,
    runner: &'a mut StepRunner<'b>,
    entered: EnteredInput,
    devices: Devices,
    is_restored: bool,
    /// The restored page has been compared with what the steps had entered.
    is_compared: bool,
    /// A step has since loaded a page or written, so failures are no longer blamed on the checkpoint.
    is_proven: bool,
    /// A step has acted since the last write, and may have given the restored tab a history.
    has_acted: bool,
    /// A skipped check could have failed and been caught, so the macro's branch is unknown.
    may_have_branched: bool,
    /// A skipped check may have guarded the actions on this page.
    is_page_unchecked: bool,
}

#[async_trait]
impl CallHandler for Resumed<'_, '_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        if let Some(record) = self.plan.calls.pop_front() {
            return self.answer_from_journal(record, &call);
        }
        let Call::Step(step) = &call else { return self.runner.answer(call).await };
        let action = &step.action;
        // Only the current tab is restored, so the macro's tab numbers no longer hold.
        let had_more_tabs = self.plan.checkpoint.as_ref().is_some_and(|saved| saved.tabs > 1);
        self.is_page_unchecked &= !matches!(action, Action::Goto { .. });
        match action {
            _ if self.plan.is_done => Err(not_enough("a person has done the rest")),
            Action::Pause { .. } | Action::MarkResponses => self.runner.answer(call).await,
            Action::SwitchTab { .. } | Action::CloseTab if had_more_tabs => {
                Err(not_enough(&format!("`{action}` needs the run's other tabs")))
            }
            Action::Back | Action::Forward if !self.has_acted => {
                Err(not_enough(&format!("`{action}` needs the tab's history")))
            }
            _ if (self.may_have_branched || self.is_page_unchecked) && !action.is_observation() => {
                Err(not_enough(&format!("`{}` may depend on a lost check", action.outline())))
            }
            Action::ExpectLoad { .. } if self.plan.why_no_page().is_none() => {
                self.on_restored_page(step).await
            }
            _ if !self.has_acted && action.is_observation() && !action.is_probe() => {
                self.observe(step).await
            }
            _ => self.perform(step).await,
        }
    }
}

impl<'a, 'b> Resumed<'a, 'b> {
    pub fn new(plan: ResumePlan, runner: &'a mut StepRunner<'b>) -> Self {
        let starts_over = plan.last_writes.is_empty();
        Self {
            plan,
            runner,
            entered: EnteredInput::default(),
            devices: Devices::default(),
            is_restored: starts_over,
            is_compared: starts_over,
            is_proven: starts_over,
            has_acted: starts_over,
            may_have_branched: false,
            is_page_unchecked: false,
        }
    }

    async fn perform(&mut self, step: &Step) -> Result<Reply> {
        let action = &step.action;
        self.has_acted |= !action.is_observation();
        self.is_proven |= matches!(action, Action::Goto { .. });
        let ticketed = self.runner.gate.ticketed();
        let reply = self.on_restored_page(step).await?;
        match &reply.result {
            Err(error) if !self.is_proven && is_missing(error) => {
                Err(not_enough(&format!("on the restored page, {error}")))
            }
            // A message that showed only once would send the macro down the wrong branch.
            Ok(answer) if !self.is_proven && action.is_probe() && !value::is_true(answer) => {
                Err(not_enough(&format!(
                    "`{action}` finds nothing on the restored page, and may have on the real one"
                )))
            }
            _ => {
                self.is_proven |= self.runner.gate.ticketed() > ticketed;
                Ok(reply)
            }
        }
    }

    /// A check or a read right after the last write, which was meant for the page that answered it.
    async fn observe(&mut self, step: &Step) -> Result<Reply> {
        use Action::{Expect, ExpectGone, ExpectUrl, Screenshot};
        let (action, position) = (&step.action, self.runner.position.next_call);
        let is_check = matches!(action, Expect { .. } | ExpectGone { .. } | ExpectUrl { .. });
        let why = if let Some(why) = self.plan.why_no_page() {
            why.to_owned()
        } else if !is_check && *action != Screenshot && !self.plan.is_result_page {
            format!(
                "`{action}` needs the page as the write left it, and a reload may show other text"
            )
        } else {
            let reply = self.on_restored_page(step).await?;
            match &reply.result {
                Err(error) if is_missing(error) => format!("on the restored page, {error}"),
                Ok(read) if !is_check && (read.is_null() || *read == "") => {
                    format!("on the restored page, `{action}` gives nothing")
                }
                _ => return Ok(reply),
            }
        };
        let gate = self.runner.gate;
        if !self.plan.is_confirmed {
            return Err(not_enough(&why).hint(format!(
                "No write was repeated. Look on the site. If the last one did its work, `refrain resume {} --happened` goes on without this step.",
                gate.journal.run
            )));
        }
        // A flow numbers its steps, and cannot catch a failure. A caller of it may.
        let is_flow =
            step.options.number.is_some() && self.runner.position.callees().next().is_none();
        self.may_have_branched |= is_check && !is_flow;
        self.is_page_unchecked |= is_check;
        let reply = Reply::lost();
        if self.runner.position.next_call == position {
            self.runner.journal_reply(&Call::Step(Box::new(step.clone())), reply.clone()).await?;
        } else {
            gate.journal.replace_reply(position, &reply)?;
        }
        let number = self.runner.position.step.unwrap_or_default();
        gate.note(&format!("the result of step {number}, `{action}`, is lost: {why}"));
        gate.check().map(|()| reply)
    }

    async fn on_restored_page(&mut self, step: &Step) -> Result<Reply> {
        let is_leaving = matches!(step.action, Action::Goto { .. });
        if !std::mem::replace(&mut self.is_restored, true) {
            self.restore(is_leaving).await?;
        }
        // As late as possible, so that the macro's own waits have let the page draw its fields.
        let uses_fields = !step.action.is_observation()
            || matches!(step.action, Action::Read { what: Reading::Value, .. });
        if uses_fields
            && !std::mem::replace(&mut self.is_compared, true)
            && let Some(checkpoint) = self.plan.checkpoint.as_ref().filter(|_| !is_leaving)
        {
            self.entered.compare(self.runner.context, checkpoint, step).await?;
        }
        self.entered.check(step)?;
        self.devices.check(&step.action)?;
        self.runner.answer(Call::Step(Box::new(step.clone()))).await
    }

    async fn restore(&self, is_leaving: bool) -> Result<()> {
        let (gate, position) = (self.runner.gate, &self.runner.position);
        let mut checkpoint =
            self.plan.checkpoint.clone().ok_or_else(|| not_enough("there is none"))?;
        if is_leaving {
            // Only the login is needed, and the old page might itself have been a write.
            checkpoint.url = None;
        } else if let Some(why) = self.plan.why_no_page() {
            return Err(not_enough(why));
        }
        let page = checkpoint.url.as_ref().map(|url| format!(", on {url}")).unwrap_or_default();
        gate.note(&format!("resuming after step {}{page}", position.step.unwrap_or_default()));
        self.runner.restore(&checkpoint).await
    }

    fn answer_from_journal(&mut self, mut record: CallRecord, call: &Call) -> Result<Reply> {
        replay::compare(&record, call, &self.runner.gate.journal.masker)?;
        let (position, _) = self.runner.position.count(call);
        // The restored page is the work of whichever macro acted last.
        let (gate, callees) = (self.runner.gate, self.runner.position.callees());
        let actor = (!call.is_observation()).then(|| gate.rules.roles_in(callees));
        gate.note_replayed(actor, record.spent.take().unwrap_or_default());
        let reply = self.journalled_reply(record, call)?;
        if let (Call::Step(step), Ok(_)) = (call, &reply.result) {
            let writes = self.plan.sent.iter().filter(|write| write.position == position);
            self.entered.record(step, &writes.collect::<Vec<_>>());
            self.devices.record(&step.action);
        }
        Ok(reply)
    }

    fn journalled_reply(&self, record: CallRecord, call: &Call) -> Result<Reply> {
        let is_last_write =
            self.plan.last_writes.first().is_some_and(|write| write.position == record.position);
        match (record.reply, call) {
            (Some(reply), _) if reply.result.is_ok() || !is_last_write => Ok(reply),
            (_, Call::Step(step)) if is_last_write => {
                self.check_finished(step)?;
                let reply = Reply { result: Ok(Value::Null), at_ms: now_ms() };
                self.runner.gate.journal.replace_reply(record.position, &reply).map(|()| reply)
            }
            _ => Err(not_enough("the journal lacks the result of an earlier call")),
        }
    }

    /// A step that was cut short counts as done only if all that it was for has happened.
    fn check_finished(&self, step: &Step) -> Result<()> {
        let role = self.runner.gate.rules.roles_in(self.runner.position.callees()).own;
        let ticket = step.options.ticket.as_ref();
        let expected = ticket.and_then(|ticket| role.manifest.writes(ticket)).unwrap_or_default();
        let count = |line: usize| {
            self.plan.last_writes.iter().filter(|write| write.line == Some(line)).count()
        };
        let mut lines = expected.iter().enumerate();
        if let Some((_, missing)) = lines.find(|(line, own)| count(*line) < own.min as usize) {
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
}

fn is_missing(error: &Error) -> bool {
    matches!(error.code, Code::NotFound | Code::Expect | Code::NotActionable | Code::Stale)
}
