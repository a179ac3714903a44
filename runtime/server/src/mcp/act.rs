//! The tool `act`.

use std::time::Duration;

use refrain_host::session::command::{PageCommand, ToolCommand};
use refrain_language::{Code, Error, Result, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Agent;
use super::actions::{self, Action, Planned};
use super::handler::ToolCall;
use super::reply::ToolReply;
use super::view::{View, is_unknown};

const MAX_ACTIONS: usize = 100;
const MAX_NOTES: usize = 50;
const LONGEST_NOTE: usize = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    #[serde(default)]
    actions: Vec<Action>,
    /// async (page, expect) => result
    script: Option<String>,
    /// Kept with the session, as is each note
    goal: Option<String>,
    note: Option<String>,
}

impl Agent {
    pub(super) async fn act(&self, arguments: Arguments, call: &ToolCall) -> Result<ToolReply> {
        let Arguments { actions, script, goal, note } = arguments;
        let plan = self.plan(actions, script).await?;
        if plan.is_empty() && goal.is_none() && note.is_none() {
            return Err(Error::input("there is nothing to do").hint("Give `actions` or `script`."));
        }
        let (mut view, mut output) = (self.view.lock().await, ToolReply::default());
        // A page that hangs cannot be observed until it is closed.
        if plan.iter().any(|own| ![actions::CLOSE, "tab-close"].contains(&&*own.name)) {
            self.state.require_observed()?;
        }
        self.recall(&mut view, &mut output);
        self.remember(goal, note)?;
        if plan.is_empty() {
            output.lead("ok");
            return Ok(output);
        }
        // Set it first, so that it stays set if the process dies or the call is dropped midway.
        let was_unsure = self.state.get().must_observe;
        self.state.update(|state| state.must_observe = true)?;
        let (count, mut failure) = (plan.len(), None);
        for (number, planned) in (1..).zip(plan) {
            call.progress(&planned.name, Some(count)).await;
            if let Err(error) = self.perform(planned, &mut view, &mut output, call).await {
                let position = format!(" at action {number} of {count}");
                failure =
                    Some((error, if count > 1 { position } else { String::new() }, count - number));
                break;
            }
        }
        let (result, position, left) = failure
            .map_or((Ok(()), String::new(), 0), |(error, position, left)| {
                (Err(error), position, left)
            });
        if left > 0 {
            output.say(format!("not done: the last {left} of the actions"));
        }
        let is_unsure = was_unsure || call.context.ct.is_cancelled();
        self.state.update(|state| {
            state.must_observe =
                is_unsure || result.as_ref().is_err_and(|error| is_unknown(error.code))
        })?;
        self.conclude(result, &position, &mut view, output, call).await
    }

    /// Checks every action before the first is carried out.
    async fn plan(&self, actions: Vec<Action>, script: Option<String>) -> Result<Vec<Planned>> {
        if actions.len() > MAX_ACTIONS || (script.is_some() && !actions.is_empty()) {
            return Err(Error::input(format!("give up to {MAX_ACTIONS} actions, or a script")));
        }
        if let Some(code) = script {
            tokio::task::block_in_place(|| self.host.prepare_code(&code))?;
            let command =
                Some(PageCommand::Tools(ToolCommand::RunCode { code: Some(code), filename: None }));
            return Ok(vec![Planned {
                name: "script".into(),
                command,
                expectation: None,
                timeout: None,
            }]);
        }
        let check = |mut action: Action| {
            let secret = action.keys.get("secret").and_then(Value::as_str);
            secret.map(|name| self.lent(name)).transpose()?;
            let files = action.keys.get_mut("files").and_then(Value::as_array_mut);
            for file in files.into_iter().flatten() {
                *file = self
                    .folder
                    .existing(file.as_str().unwrap_or_default())?
                    .to_string_lossy()
                    .into();
            }
            action.plan()
        };
        let numbered = |(number, action)| {
            check(action)
                .map_err(|error| Error { message: format!("action {number}: {error}"), ..error })
        };
        (1..).zip(actions).map(numbered).collect()
    }

    async fn perform(
        &self,
        planned: Planned,
        view: &mut View,
        output: &mut ToolReply,
        call: &ToolCall,
    ) -> Result<()> {
        let Some(mut command) = planned.command else {
            self.close(view, output, call).await?;
            return self.state.update(|state| (state.goal, state.notes) = Default::default());
        };
        self.fetch_login(&mut command, call).await?;
        let done = self.command(command, planned.timeout, view, output, call).await;
        match (done, planned.expectation) {
            (Ok(reply), expectation) => {
                output.quote_all(reply.caption);
                reply.result.iter().for_each(|result| output.quote(result));
                let Some(expectation) = expectation else { return Ok(()) };
                let met = self.command(expectation, planned.timeout, view, output, call).await;
                met.map(drop).map_err(|error| error.and("The action itself was carried out."))
            }
            (Err(error), expectation) => {
                if error.code == Code::ApprovalRequired {
                    view.expectation = expectation;
                    if planned.name == "script" {
                        output.say("not done: the rest of the script");
                    }
                }
                Err(error)
            }
        }
    }

    /// Reports on the held writes first, because that is impossible once the session is closed.
    async fn close(&self, view: &mut View, output: &mut ToolReply, call: &ToolCall) -> Result<()> {
        let mut settled = Ok(());
        if !view.held.is_empty() && self.has_page() {
            settled = self
                .command(PageCommand::wait(), Some(Duration::ZERO), view, output, call)
                .await
                .map(drop);
        }
        match self.paused_job() {
            Some((_, hand_over)) => {
                hand_over.stop().await;
                output.say("the paused run is ending. Call wait.");
            }
            None => self.client.close().await?,
        }
        if !std::mem::take(view).held.is_empty() {
            output.say("withdrawn: what was still held");
        }
        self.move_to(None).and(
            settled.or_else(|error| if error.code == Code::InDoubt { Err(error) } else { Ok(()) }),
        )
    }

    fn remember(&self, goal: Option<String>, note: Option<String>) -> Result<()> {
        let is_full = note.is_some() && goal.is_none() && self.state.get().notes.len() >= MAX_NOTES;
        if is_full || goal.iter().chain(&note).any(|text| text.len() > LONGEST_NOTE) {
            return Err(Error::input(format!(
                "a session keeps {MAX_NOTES} notes, and each of {LONGEST_NOTE} bytes at most"
            ))
            .hint("A new goal starts the notes afresh."));
        }
        self.state.update(|state| {
            if goal.is_some() && (goal != state.goal || state.notes.len() >= MAX_NOTES) {
                (state.goal, state.notes) = (goal, Vec::new());
            }
            state.notes.extend(note);
        })
    }
}
