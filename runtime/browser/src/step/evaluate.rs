//! Steps on the tab as a whole that are no navigation: a script of the macro's, and the page's size.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetDeviceMetricsOverrideParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::EvaluateParams;
use refrain_flow::{Code, Error, Value, shorten};

use super::{Performance, Setback};
use crate::state::State;
use crate::transport::Fault;
use crate::world::{World, gone};

impl Performance<'_> {
    /// The script runs in the page's own world, so it cannot reach ours.
    pub(super) async fn evaluate(&mut self, script: &str, argument: &Value) -> Result<(), Setback> {
        let world = self.begin_on_tab().await?;
        let (script, argument) =
            (script.trim().trim_end_matches(';'), Value::from(argument.to_string()));
        let expression = format!(
            "(async (result) => JSON.stringify(await (typeof result === 'function' ? result(JSON.parse({argument})) : result), \
             (_, part) => typeof part === 'string' ? part.toWellFormed() : part))((\n{script}\n))"
        );
        let evaluate =
            EvaluateParams { await_promise: Some(true), ..EvaluateParams::new(expression) };
        let reply: Value = match world.session.send_as(evaluate).await {
            Err(Fault::Refused(why)) => {
                let has_left = |state: &mut State| {
                    let now = state.current().ok().and_then(|tab| state.world(&tab.id));
                    now.is_none_or(|now| now.unique_id != world.unique_id).then_some(())
                };
                // A script that leads to another page gives no result.
                let left = self.context.wait_at_most(Duration::from_secs(2), has_left).await?;
                return Ok(left.ok_or_else(|| failed(&why))?);
            }
            reply => reply?,
        };
        if let Some(details) = reply.get("exceptionDetails") {
            let thrown =
                ["description", "value"].iter().find_map(|key| details["exception"][key].as_str());
            return Err(
                failed(thrown.and_then(|text| text.lines().next()).unwrap_or("it threw")).into()
            );
        }
        let json = reply["result"]["value"].as_str().unwrap_or("null");
        self.done.value =
            Some(serde_json::from_str(json).map_err(|error| failed(&error.to_string()))?);
        Ok(())
    }

    pub(super) async fn resize(&mut self, width: u32, height: u32) -> Result<(), Setback> {
        let size = SetDeviceMetricsOverrideParams::new(
            width.clamp(1, 10_000),
            height.clamp(1, 10_000),
            0,
            false,
        );
        self.begin_on_tab().await?.session.send(size).await?;
        Ok(())
    }

    async fn begin_on_tab(&mut self) -> Result<World, Setback> {
        let world =
            self.context.update(|state| state.world(&state.current().ok()?.id)).ok_or_else(gone)?;
        self.clear(None).await?;
        self.acted_in = Some(world.clone());
        self.context.update(|state| state.step.began = state.activity);
        Ok(world)
    }
}

fn failed(why: &str) -> Error {
    Error::new(Code::Macro, format!("the script failed in the page: {}", shorten(why, 300)))
}
