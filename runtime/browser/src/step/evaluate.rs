//! Steps that run a script in the page, or resize it.

use std::time::Duration;

use refrain_language::{Code, Error, Target, Value, shorten};

use super::Execution;
use crate::context::{State, World};
use crate::locate::Attempt;
use crate::protocol::CdpError;

impl Execution<'_> {
    pub(super) async fn evaluate(&mut self, script: &str, argument: &Value) -> Attempt {
        let world = self.begin_on_tab().await?;
        let argument = format!("JSON.parse({})", Value::from(argument.to_string()));
        let json = self.run_script(&world, None, script, &argument).await?;
        let value = json.as_deref().map(serde_json::from_str).transpose();
        self.done.value = value.map_err(|error| failed(&error.to_string()))?;
        Ok(())
    }

    /// Returns the result as JSON text.
    pub async fn evaluate_on(&mut self, script: &str, target: Option<&Target>) -> Attempt {
        let json = if let Some(target) = target {
            let (found, element) = self.find(target, false).await?;
            self.ask_hook(Some((&found, &element))).await?;
            let own = found.world.page_node("element", (found.handle,)).await?;
            self.begin_input(&found);
            self.run_script(&found.world, Some(own), script, "this").await?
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
        object: Option<String>,
        script: &str,
        argument: &str,
    ) -> Attempt<Option<String>> {
        let expression = format!(
            "(async (result) => JSON.stringify(await (typeof result === 'function' ? result({argument}) : result), \
             (_, part) => typeof part === 'string' ? part.toWellFormed() : part))((\n{}\n))",
            script.trim().trim_end_matches(';')
        );
        let reply = match world.session.await_expression(expression, object).await {
            Err(CdpError::Refused(why)) => {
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
            Err(failed(thrown.and_then(|text| text.lines().next()).unwrap_or("it threw")))?;
        }
        Ok(reply["result"]["value"].as_str().map(str::to_owned))
    }

    pub(super) async fn resize(&mut self, width: u32, height: u32) -> Attempt {
        let size = (width.clamp(1, 10_000), height.clamp(1, 10_000));
        let is_mobile = self.context.config.is_mobile;
        self.begin_on_tab().await?.session.set_viewport(size, 0.0, is_mobile).await?;
        Ok(())
    }
}

fn failed(why: &str) -> Error {
    Error::new(Code::Macro, format!("the script failed in the page: {}", shorten(why, 300)))
}
