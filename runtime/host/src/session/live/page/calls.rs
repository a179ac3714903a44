//! The common steps, as typed calls.

use refrain_language::session::operation::Picture;
use refrain_language::session::selector::parse;
use refrain_language::{
    Action, Dialog, Input, Operation, Reading, Result, Step, StepOptions, Value, session::snapshot,
};

use super::Page;
use crate::session::live::read_result;

impl Page {
    /// Goes to an address, or to a path of the current site.
    pub async fn goto(&mut self, url: &str) -> Result<()> {
        self.perform(Action::Goto { url: url.into() }).await
    }

    pub async fn click(&mut self, target: &str) -> Result<()> {
        self.perform(Action::Click { target: parse(target)? }).await
    }

    pub async fn hover(&mut self, target: &str) -> Result<()> {
        self.perform(Action::Hover { target: parse(target)? }).await
    }

    /// Replaces what a field holds, and fails if the field does not keep it.
    pub async fn fill(&mut self, target: &str, text: &str) -> Result<()> {
        self.perform(Action::Fill { target: parse(target)?, input: Input::Text(text.into()) }).await
    }

    /// Fills a password or one-time-code field with the secret of this name. It goes only to the
    /// sites that the store lists for it or, with none, to the tab's own.
    pub async fn fill_secret(&mut self, target: &str, name: &str) -> Result<()> {
        let input = Input::Secret(name.into());
        self.perform(Action::Fill { target: parse(target)?, input }).await
    }

    /// Chooses the option with this label.
    pub async fn select(&mut self, target: &str, choice: &str) -> Result<()> {
        self.perform(Action::Select { target: parse(target)?, choices: vec![choice.into()] }).await
    }

    pub async fn check(&mut self, target: &str) -> Result<()> {
        self.perform(Action::Check { target: parse(target)? }).await
    }

    pub async fn uncheck(&mut self, target: &str) -> Result<()> {
        self.perform(Action::Uncheck { target: parse(target)? }).await
    }

    /// Presses a key such as `Enter` or `Control+a`, wherever the focus is.
    pub async fn press(&mut self, key: &str) -> Result<()> {
        self.perform(Action::Press { target: None, key: key.into() }).await
    }

    /// Answers the alert, confirm or prompt that an earlier call has left open.
    pub async fn answer_dialog(&mut self, answer: Dialog) -> Result<()> {
        self.perform(Action::Operate(Operation::AnswerDialog(answer))).await
    }

    /// Waits until something visible matches.
    pub async fn expect(&mut self, target: &str) -> Result<()> {
        self.perform(Action::Expect { target: parse(target)? }).await
    }

    /// Whether something visible matches now.
    pub async fn is_visible(&mut self, target: &str) -> Result<bool> {
        self.read(Action::IsVisible { target: parse(target)? }).await
    }

    /// An element's visible text.
    pub async fn text(&mut self, target: &str) -> Result<String> {
        self.read(Action::Read { target: parse(target)?, what: Reading::Text }).await
    }

    pub async fn title(&mut self) -> Result<String> {
        self.read(Action::ReadTitle).await
    }

    pub async fn url(&mut self) -> Result<String> {
        self.read(Action::ReadUrl).await
    }

    /// The page's roles and names as YAML, with refs such as `e3` that serve as targets.
    pub async fn snapshot(&mut self) -> Result<String> {
        let whole = Operation::Snapshot { target: None, has_boxes: false };
        let nodes: Vec<snapshot::Node> = self.read(Action::Operate(whole)).await?;
        Ok(snapshot::to_yaml(&nodes))
    }

    /// What is in view, as a PNG.
    pub async fn screenshot(&mut self) -> Result<Vec<u8>> {
        let mut picture = Picture::default();
        picture.format = "png".into();
        self.perform(Action::Operate(Operation::Picture(picture))).await?;
        self.live.take_picture()
    }

    async fn perform(&mut self, action: Action) -> Result<()> {
        self.read::<Value>(action).await.map(drop)
    }

    async fn read<T: serde::de::DeserializeOwned>(&mut self, action: Action) -> Result<T> {
        read_result(self.act(Step { action, options: StepOptions::default() }).await?)
    }
}
