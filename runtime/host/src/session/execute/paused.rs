//! Executes `continue`, which gives a paused run its page back.

use refrain_language::session::selector::{REF, parse};
use refrain_language::{Operation, Result, Target};

use crate::debug::Decision;
use crate::session::command::ContinueArguments;
use crate::session::context::CommandContext;
use crate::session::hand_over::no_paused_run;

impl ContinueArguments {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        cx.session.paused.as_ref().ok_or_else(no_paused_run)?;
        let mut names = Vec::<Target>::new();
        if let Some(given) = self.target.as_deref().map(parse).transpose()? {
            names = cx.ask(Operation::Name { target: given.clone() }).await?;
            let is_worded =
                |link: &Target| link.kind != REF && !link.is_selector() && link.nth.is_none();
            if given.chain().all(is_worded) {
                names.insert(0, given);
            }
        }
        let (live, step) = (&mut cx.session.live, cx.session.paused.as_mut());
        let step = step.ok_or_else(no_paused_run)?;
        step.settle(live).await?;
        cx.session.decision = Some(if self.target.is_some() {
            Decision::Patch(step.propose_target(&names)?.into())
        } else if self.recorded {
            live.restart_recording().await?.map(|own| step.add_recording(own)).transpose()?;
            let count = self.replace.unwrap_or(step.counts(live).await?.0);
            Decision::Patch(step.propose_recorded(count)?.into())
        } else if self.skip {
            step.check_skip().map(|()| Decision::Skip)?
        } else {
            step.check_run().map(|()| Decision::Run)?
        });
        Ok(())
    }
}
