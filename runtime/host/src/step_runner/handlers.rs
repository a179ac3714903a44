//! Runs a macro's `whenever` handlers when they interrupt a step, and then retries the step.

use refrain_language::{Action, Handler, Result, Step, StepOptions, Value};

use super::StepRunner;

/// Handlers are ignored for the rest of a step after this many interruptions.
const MAX_ROUNDS: usize = 5;
const TIMEOUT_MS: u32 = 3000;

impl StepRunner<'_> {
    pub(super) async fn step_with_handlers(
        &mut self,
        position: u32,
        number: u32,
        step: &Step,
    ) -> Result<Value> {
        let manifest = self.gate.rules.roles_in(self.position.callees()).own.manifest.clone();
        let mut rounds = 0;
        loop {
            let is_armed = |own: &&Handler| rounds < MAX_ROUNDS && !self.stuck.contains(own);
            let armed: Vec<_> = manifest.whenever.iter().filter(is_armed).collect();
            let watched = armed.iter().map(|handler| handler.shows.clone()).collect();
            let result = self.step(position, number, step, watched).await;
            match (result, self.gave_way.take()) {
                (Err(error), Some(index)) if error.code.is_catchable() => {
                    // Use the previous position, so that a resume does not take the waiting step
                    // for done.
                    self.run_handler(position.saturating_sub(1), number, armed[index]).await?
                }
                (result, _) => return result,
            }
            rounds += 1;
        }
    }

    async fn run_handler(&mut self, position: u32, number: u32, handler: &Handler) -> Result<()> {
        let shows = &handler.shows;
        let gone = Action::ExpectGone { target: shows.clone() };
        for action in handler.steps.iter().cloned().chain([gone]) {
            if !action.is_observation() {
                self.gate.note(&format!("{shows} shows: {action}"));
            }
            let mut options = StepOptions::default();
            options.timeout_ms = Some(TIMEOUT_MS);
            match self.step(position, number, &Step { action, options }, Vec::new()).await {
                // The element may just be off screen, so do not repeat the handler's steps.
                Err(error) if error.code.is_catchable() => {
                    self.gate.note(&format!("{shows} is left alone from here on: {error}"));
                    self.stuck.push(handler.clone());
                    break;
                }
                other => other.map(drop)?,
            }
        }
        Ok(())
    }
}
