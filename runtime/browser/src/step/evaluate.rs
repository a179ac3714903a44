//! Steps on the tab as a whole that are no navigation: a script in the page, and the page's size.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetDeviceMetricsOverrideParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallFunctionOnParams, EvaluateParams};
use refrain_language::{Code, Error, Target, Value, shorten};

use super::{Performance, Setback};
use crate::state::State;
use crate::transport::Fault;
use crate::world::World;

impl Performance<'_> {
    pub(super) async fn evaluate(&mut self, script: &str, argument: &Value) -> Result<(), Setback> {
        let world = self.begin_on_tab().await?;
        let argument = format!("JSON.parse({})", Value::from(argument.to_string()));
        let json = self.run_script(&world, None, script, &argument).await?;
        let value = json.as_deref().map(serde_json::from_str).transpose();
        self.done.value = value.map_err(|error| failed(&error.to_string()))?;
        Ok(())
    }

    /// Gives the result as JSON text.
    pub(super) async fn evaluate_on(
        &mut self,
        script: &str,
        target: Option<&Target>,
    ) -> Result<(), Setback> {
        let json = if let Some(target) = target {
            let (found, element) = self.find(target, false).await?;
            self.clear(Some((&found, &element))).await?;
            let own = found.world.page_node("element", (found.handle,)).await?;
            self.begin_input(&found);
            self.run_script(&found.world, Some(own.as_ref()), script, "this").await?
        } else {
            let world = self.begin_on_tab().await?;
            self.run_script(&world, None, script, "").await?
        };
        self.done.value = Some(json.into());
        Ok(())
    }

    /// The script runs in the page's own world, so it cannot reach ours.
    async fn run_script(
        &self,
        world: &World,
        object: Option<&str>,
        script: &str,
        argument: &str,
    ) -> Result<Option<String>, Setback> {
        let expression = format!(
            "(async (result) => JSON.stringify(await (typeof result === 'function' ? result({argument}) : result), \
             (_, part) => typeof part === 'string' ? part.toWellFormed() : part))((\n{}\n))",
            script.trim().trim_end_matches(';')
        );
        let await_promise = Some(true);
        let reply = match object {
            None => {
                world
                    .session
                    .send_as(EvaluateParams { await_promise, ..EvaluateParams::new(expression) })
                    .await
            }
            Some(object) => {
                let call =
                    CallFunctionOnParams::new(format!("function () {{ return {expression} }}"));
                let object_id = Some(object.to_owned().into());
                world
                    .session
                    .send_as(CallFunctionOnParams { await_promise, object_id, ..call })
                    .await
            }
        };
        let reply: Value = match reply {
            Err(Fault::Refused(why)) => {
                let has_left = |state: &mut State| {
                    let worlds = state.worlds_of_tab();
                    worlds.iter().all(|now| now.unique_id != world.unique_id).then_some(())
                };
                // A script that leads to another page gives no result.
                let left = self.context.wait_at_most(Duration::from_secs(2), has_left).await?;
                return Ok(left.map(|()| None).ok_or_else(|| failed(&why))?);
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
        Ok(reply["result"]["value"].as_str().map(str::to_owned))
    }

    pub(super) async fn resize(&mut self, width: u32, height: u32) -> Result<(), Setback> {
        let size = SetDeviceMetricsOverrideParams::new(
            width.clamp(1, 10_000),
            height.clamp(1, 10_000),
            0,
            self.context.live.is_some_and(|live| live.is_mobile),
        );
        self.begin_on_tab().await?.session.send(size).await?;
        Ok(())
    }
}

fn failed(why: &str) -> Error {
    Error::new(Code::Macro, format!("the script failed in the page: {}", shorten(why, 300)))
}
