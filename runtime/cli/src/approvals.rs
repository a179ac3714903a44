//! `approvals`, `approve` and `deny`.

use std::process::ExitCode;

use clap::Args;
use refrain_flow::Result;
use refrain_host::Answer;
use serde_json::json;

use crate::output::Output;
use crate::{open_host, prompt, question};

#[derive(Args)]
pub struct Arguments {
    /// The question's id, from `refrain approvals`
    id: String,
}

pub fn list(output: Output) -> Result<ExitCode> {
    let questions = open_host()?.store.open_questions()?;
    let mut lines = Vec::new();
    for open in &questions {
        lines.push(format!(
            "{}  from the run {}, open until {}",
            open.id, open.run, open.expires_at
        ));
        lines.extend(question::lines(open).into_iter().chain([String::new()]));
    }
    lines.push(
        if questions.is_empty() {
            "No run is waiting for an answer."
        } else {
            "Answer with `refrain approve ID` or `refrain deny ID`."
        }
        .into(),
    );
    Ok(output.succeed(json!({ "approvals": questions }), lines))
}

impl Arguments {
    pub fn answer(self, answer: fn(String) -> Answer, output: Output) -> Result<ExitCode> {
        let answer = answer(prompt::person("command line"));
        let question = open_host()?.store.answer(&self.id, &answer)?;
        let verb = if matches!(answer, Answer::Yes(_)) { "Approved" } else { "Denied" };
        Ok(output.succeed(
            json!({ "id": question.id, "run": question.run }),
            [format!("{verb} {}.", question.subject.summary())],
        ))
    }
}
