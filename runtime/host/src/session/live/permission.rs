//! Holds the steps of an embedder to the home folder's policy.

use refrain_browser::Modal;
use refrain_language::http::address::without_credentials;
use refrain_language::{Action, Code, Error, Operation, Result, Step, StepOptions, Target, Value};

use super::{Live, PolicyCheck};
use crate::session::policy::{Policies, names_of_step};
use crate::{ElementContext, Subject};

/// A person cannot approve what they are not shown.
const LONGEST_SHOWN: usize = 20_000;

/// What a question says about a command or a step.
pub(in crate::session) struct Description {
    name: String,
    text: String,
    scene: Option<ElementContext>,
    /// One of its elements is a password field, so what it enters must not be shown.
    pub is_secret: bool,
}

impl Description {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), text: name.into(), scene: None, is_secret: false }
    }

    pub fn add(&mut self, text: &str) {
        self.text += &format!(" {text}");
    }

    /// `element` is the result of [`Operation::Describe`].
    pub fn add_element(&mut self, mut element: Value) {
        self.is_secret |= element["is_secret"] == true;
        self.add(element["scene"]["element"].as_str().unwrap_or_default());
        self.scene = self.scene.take().or(serde_json::from_value(element["scene"].take()).ok());
    }

    pub fn add_dialog(&mut self, live: &Live) {
        if let Some(Modal::Dialog { kind, message }) = live.modals().first() {
            self.add(&format!("the {kind} {}", Value::from(message.as_str())));
        }
    }

    /// Its text, and the context of its first element.
    pub fn finish(self) -> Result<(String, Option<ElementContext>)> {
        match self.text.len() > LONGEST_SHOWN {
            true => {
                Err(Error::input(format!("`{}` is too long to be shown in a question", self.name)))
            }
            false => Ok((self.text, self.scene)),
        }
    }
}

impl Live {
    /// The policies that it checks by itself.
    pub(super) fn policies(&self) -> Result<Policies> {
        match self.policy_check {
            PolicyCheck::ByCaller => Ok(Policies::default()),
            PolicyCheck::AskAndFail | PolicyCheck::AskAndWait => Policies::of_home(&self.home),
        }
    }

    /// Checks a call that is not a step, such as starting a recording.
    pub(super) async fn permit_call(&mut self, name: &str, argument: &str) -> Result<()> {
        if !self.policies()?.must_ask(&[name])? {
            return Ok(());
        }
        let mut description = Description::new(name);
        description.add(argument);
        self.ask(argument, description).await
    }

    pub(super) async fn permit_step(&mut self, step: &Step) -> Result<()> {
        let (action, names) = (&step.action, names_of_step(step));
        if !self.policies()?.must_ask(&names)? {
            return Ok(());
        }
        let mut description = Description::new(names[0]);
        let focus =
            || matches!(names[0], "type" | "press" | "keydown").then(|| Target::new("focus", None));
        // The target of a reading or a wait need not exist.
        if let Some(target) =
            action.subject().cloned().or_else(focus).filter(|_| !action.is_observation())
        {
            let mut options = StepOptions::default();
            options.timeout_ms = step.options.timeout_ms;
            let action = Action::Operate(Operation::Describe { target });
            match self.act_unchecked(Step { action, options }).await {
                Err(error) if error.code == Code::NotFound && step.options.is_optional => {}
                element => description.add_element(element?),
            }
        }
        description.add_dialog(self);
        description.add(&format!("({})", without_logins(action, description.is_secret)));
        self.ask(&format!("{step:?}"), description).await
    }

    async fn ask(&mut self, identity: &str, description: Description) -> Result<()> {
        let (shown, scene) = description.finish()?;
        if self.policy_check != PolicyCheck::AskAndWait {
            return self.require_yes(identity, shown, scene).await;
        }
        self.gate.note_page(self.context.url());
        let (_, decision) =
            self.gate.ask_meanwhile(Subject::Command { command: shown, scene }, None)?;
        decision.await.or_denied().map_err(|error| match error.code {
            Code::ApprovalRequired => {
                error.hint("policy.toml asks about it. Give `PageOptions` an `approver`.")
            }
            _ => error,
        })
    }
}

fn without_logins(action: &Action, is_secret: bool) -> String {
    use Operation::{AddRoute, LoadState, SetCookie, WriteStorage};
    match action {
        _ if is_secret => action.outline(),
        Action::Fetch { .. }
        | Action::Operate(AddRoute(_) | LoadState(_) | SetCookie(_) | WriteStorage { .. }) => {
            action.outline()
        }
        Action::Goto { url } => format!("goto {}", without_credentials(url)),
        Action::Operate(operation) => format!("{operation:?}"),
        _ => action.to_string(),
    }
}
