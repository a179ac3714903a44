//! Works out from a stopped run's journal where a resume takes over.

use std::collections::{HashSet, VecDeque};

use refrain_browser::Checkpoint;
use refrain_language::{Code, Result};

use super::resumed::Resumed;
use crate::call::{Call, CallHandler};
use crate::sandbox::Loaded;
use crate::step_runner::StepRunner;
use crate::store::{CallRecord, Journal, Moment, WriteKind, WriteRecord};
use crate::{Masker, RunOptions, WriteOutcome};

/// Which calls are answered from the journal, and where the browser then takes over.
#[derive(Default)]
pub(crate) struct ResumePlan {
    pub(super) calls: VecDeque<CallRecord>,
    /// The finished writes, and the allowed ones that left.
    pub(super) sent: Vec<WriteRecord>,
    /// The finished writes of the last call that had any.
    pub(super) last_writes: Vec<WriteRecord>,
    pub checkpoint: Option<Checkpoint>,
    /// The last write led to the checkpoint's page, so loading that shows its result.
    pub(super) is_result_page: bool,
    /// A person confirmed the last write, so the checks after it may be skipped.
    pub(super) is_confirmed: bool,
    /// A person has done the rest, so no step is made.
    pub(super) is_done: bool,
}

impl ResumePlan {
    /// `ruled` has the position of each write that a person has just been asked about.
    pub(super) fn new(
        journal: &Journal,
        mut calls: Vec<CallRecord>,
        mut writes: Vec<WriteRecord>,
        ruled: &[u32],
        options: &RunOptions,
    ) -> Result<Self> {
        let Some(last) = writes.iter().map(|write| write.position).max() else {
            journal.supersede_calls(0)?;
            return Ok(Self { is_done: options.done, ..Self::default() });
        };
        let gets = writes.iter().filter(|write| write.method == "GET");
        let gated_pages: Vec<_> = gets.map(|write| write.url.clone()).collect();
        // A step none of whose writes took effect may be made again.
        let written: HashSet<_> = writes.iter().map(|write| write.position).collect();
        for call in &mut calls {
            call.spent.take_if(|_| call.position == last || !written.contains(&call.position));
        }
        writes.retain(|write| write.position == last);
        // Keep the reads right after the write, as they may have seen a one-time message.
        let is_ok =
            |call: &CallRecord| call.reply.as_ref().is_some_and(|reply| reply.result.is_ok());
        // But not after a failed step: the macro will take another branch this time.
        let has_succeeded = calls.iter().any(|call| call.position == last && is_ok(call));
        let is_kept = |call: &&CallRecord| {
            call.position <= last || (has_succeeded && call.is_observation && is_ok(call))
        };
        let kept = calls.iter().take_while(is_kept).count();
        calls.truncate(kept);
        let read = |moment| if options.done { Ok(None) } else { journal.checkpoint(last, moment) };
        let (before, after) = (read(Moment::Before)?, read(Moment::After)?);
        let is_result_page = writes.iter().any(|write| write.is_navigation)
            || before.as_ref().zip(after.as_ref()).is_some_and(|(old, new)| old.url != new.url);
        let mut checkpoint = after.or_else(|| Some(after_writes(before?, &writes)));
        // A gated GET must not be reloaded, just like a POST.
        if let Some(Checkpoint { url: Some(url), was_posted, .. }) = &mut checkpoint {
            *was_posted |=
                gated_pages.contains(&journal.masker.mask(&url[..url::Position::AfterQuery]));
        }
        // A write without a response counts as finished only because a person said so.
        let is_unanswered = |write: &WriteRecord| {
            write.kind == WriteKind::Ticket && write.outcome == WriteOutcome::Unknown
        };
        let is_confirmed = writes.iter().any(is_unanswered)
            || ruled.contains(&last)
            || (ruled.is_empty() && options.happened == Some(true));
        let mut sent = journal.store.writes(&journal.run)?;
        sent.retain(|write| write.kind != WriteKind::Query);
        sent.retain(|write| {
            write.has_left() && (!write.is_once() || write.took_effect == Some(true))
        });
        journal.supersede_calls(kept as u32)?;
        // The secret may have changed since, and revealing the reply with a new one would falsify it.
        let is_marked = |call: &&CallRecord| {
            !call.is_superseded && call.reply.as_ref().is_some_and(Masker::hides_a_secret)
        };
        let stored = journal.store.calls(&journal.run)?;
        if let Some(call) = stored.iter().find(is_marked).filter(|_| !options.done) {
            return Err(super::not_enough(&format!(
                "the result of `{}` held a guessable secret, and so is not stored whole",
                call.summary
            )));
        }
        Ok(Self {
            calls: calls.into(),
            sent,
            last_writes: writes,
            checkpoint,
            is_result_page,
            is_confirmed,
            is_done: options.done,
        })
    }

    /// Why the page that the last write left cannot be restored.
    pub(super) fn why_no_page(&self) -> Option<&'static str> {
        let Some(checkpoint) = &self.checkpoint else { return Some("there is none") };
        (checkpoint.was_posted || checkpoint.url.is_none())
            .then_some("the page that a write returned is needed, and cannot be loaded again")
    }

    pub async fn execute(self, loaded: &Loaded, runner: &mut StepRunner<'_>) -> Result<()> {
        let (rules, is_done) = (&runner.gate.rules, self.is_done);
        let result = loaded.run(&rules.inputs, &mut Resumed::new(self, runner)).await;
        match result {
            Err(error) if is_done && (error.code == Code::Resume || error.code.is_catchable()) => {
                runner.answer(Call::DoneByHand).await?;
                for call in runner.position.missing_outputs(&rules.code.manifest) {
                    runner.answer(call).await?;
                }
                Ok(())
            }
            other => other,
        }
    }
}

/// The best that is known of the page after a step that was cut short.
fn after_writes(mut checkpoint: Checkpoint, writes: &[WriteRecord]) -> Checkpoint {
    for write in writes.iter().filter(|write| write.is_navigation) {
        let is_redirect =
            write.outcome == WriteOutcome::Answered && matches!(write.status, Some(301..=303));
        let location = write.detail.as_ref().filter(|_| is_redirect);
        match location.and_then(|location| url::Url::parse(&write.url).ok()?.join(location).ok()) {
            Some(url) => checkpoint.follow(url),
            None => checkpoint.was_posted = true,
        }
    }
    checkpoint
}

#[cfg(test)]
mod tests {
    use refrain_language::Action;

    use super::*;
    use crate::fixtures::{TestRun, button};

    fn plan(TestRun { journal, .. }: &TestRun) -> Result<ResumePlan> {
        let Journal { store, run, .. } = journal;
        ResumePlan::new(journal, store.calls(run)?, store.writes(run)?, &[], &RunOptions::default())
    }

    fn save(run: &TestRun, moment: Moment, url: &str) {
        let mut checkpoint = Checkpoint::default();
        checkpoint.url = url.parse().ok();
        run.journal.save_checkpoint(0, moment, &checkpoint).unwrap();
    }

    #[test]
    fn calls_are_replayed_up_to_the_reads_after_the_last_write() {
        for (has_written, click_succeeds, kept) in
            [(true, true, 3), (true, false, 2), (false, true, 0)]
        {
            let run = TestRun::begin();
            run.call(0, Action::Reload, true);
            run.call(1, Action::Click { target: button() }, click_succeeds);
            run.call(2, Action::Expect { target: button() }, true);
            run.call(3, Action::Reload, true);
            if has_written {
                run.write(1, WriteKind::Ticket, Some(200));
            }
            assert_eq!(plan(&run).unwrap().calls.len(), kept);
            let stored = run.journal.store.calls(&run.journal.run).unwrap();
            assert_eq!(stored.iter().filter(|call| !call.is_superseded).count(), kept);
        }
    }

    #[test]
    fn a_page_is_restored_only_if_loading_it_repeats_no_write() {
        for (status, after, page) in [
            (Some(303), None, Some("/receipt")),
            (Some(303), Some("http://shop.test/later"), Some("/later")),
            (Some(200), None, None),
            (None, None, None),
        ] {
            let run = TestRun::begin();
            run.write(0, WriteKind::Ticket, status);
            save(&run, Moment::Before, "http://shop.test/form");
            after.into_iter().for_each(|url| save(&run, Moment::After, url));
            let plan = plan(&run).unwrap();
            let url = plan.checkpoint.as_ref().unwrap().url.as_ref().unwrap();
            assert_eq!(plan.why_no_page().is_none().then(|| url.path()), page, "{status:?}");
            assert_eq!(plan.is_confirmed, status.is_none());
        }
    }

    #[test]
    fn a_damaged_checkpoint_is_not_replaced_by_an_older_one() {
        let run = TestRun::begin();
        run.write(0, WriteKind::Ticket, Some(303));
        assert_eq!(plan(&run).unwrap().why_no_page(), Some("there is none"));
        save(&run, Moment::Before, "http://shop.test/form");
        let folder = run.home.path().join("checkpoints").join(&run.journal.run);
        std::fs::write(folder.join("0-after.json"), "{").unwrap();
        let error = plan(&run).err().unwrap();
        assert!(error.code == Code::Resume && error.message.contains("damaged"), "{error:?}");
    }
}
