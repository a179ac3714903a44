//! The `page`, `tabs` and `files` interfaces. Each function only builds its [`Action`].

use refrain_language::action::{ClickOptions, RawInput};
use refrain_language::{Action, Code, Error, Input, Reading, Step, StepOptions, Target, Value};
use wasmtime::Result;
use wasmtime::component::Resource;

use super::bindings::refrain::browser::{files, page, tabs};
use super::guest::{Guest, Outcome, misuse};
use super::steps::SecretName;
use super::targets::Elements;
use crate::call::Call;

const MAX_MOVES: u32 = 100;

type On = Resource<Target>;
type How = Resource<StepOptions>;
type Read = Outcome<Resource<Value>>;

/// Binds each simple action to the WIT function of its name: `RightClick` to `right-click`.
macro_rules! simple_bindings {
    ($($variant:ident on $target:ident;)*) => {
        pastey::paste! {$(
            async fn [<$variant:snake>](&mut self, on: On, how: How) -> Outcome {
                self.act(Action::$variant { $target: self.target(&on)? }, how).await
            }
        )*}
    };
}

impl page::Host for Guest {
    refrain_language::with_simple_actions!(simple_bindings);

    async fn goto(&mut self, url: String, how: How) -> Outcome {
        self.act(Action::Goto { url }, how).await
    }

    async fn back(&mut self, how: How) -> Outcome {
        self.act(Action::Back, how).await
    }

    async fn forward(&mut self, how: How) -> Outcome {
        self.act(Action::Forward, how).await
    }

    async fn reload(&mut self, how: How) -> Outcome {
        self.act(Action::Reload, how).await
    }

    async fn drag(&mut self, on: On, to: On, how: How) -> Outcome {
        self.act(Action::Drag { target: self.target(&on)?, to: self.target(&to)? }, how).await
    }

    async fn scroll(&mut self, on: On, to: String, how: How) -> Outcome {
        self.act(Action::Scroll { target: self.target(&on)?, to }, how).await
    }

    async fn fill(&mut self, on: On, text: String, how: How) -> Outcome {
        self.act(Action::Fill { target: self.target(&on)?, input: Input::Text(text) }, how).await
    }

    async fn fill_secret(&mut self, on: On, text: Resource<SecretName>, how: How) -> Outcome {
        self.act(Action::Fill { target: self.target(&on)?, input: self.secret(&text)? }, how).await
    }

    async fn type_text(&mut self, on: On, text: String, how: How) -> Outcome {
        self.act(Action::Type { target: self.target(&on)?, input: Input::Text(text) }, how).await
    }

    async fn type_secret(&mut self, on: On, text: Resource<SecretName>, how: How) -> Outcome {
        self.act(Action::Type { target: self.target(&on)?, input: self.secret(&text)? }, how).await
    }

    async fn select(&mut self, on: On, choices: Vec<String>, how: How) -> Outcome {
        self.act(Action::Select { target: self.target(&on)?, choices }, how).await
    }

    async fn press(&mut self, key: String, how: How) -> Outcome {
        self.act(Action::Press { target: None, key }, how).await
    }

    async fn press_on(&mut self, on: On, key: String, how: How) -> Outcome {
        self.act(Action::Press { target: Some(self.target(&on)?), key }, how).await
    }

    async fn click_with(
        &mut self,
        on: On,
        button: String,
        count: u32,
        modifiers: Vec<String>,
        how: How,
    ) -> Outcome {
        let options = ClickOptions::new(&button, count, modifiers).map_err(misuse)?;
        self.act(Action::ClickWith { target: self.target(&on)?, options }, how).await
    }

    async fn type_keys(&mut self, text: String, how: How) -> Outcome {
        self.send(RawInput::Type { text }, how).await
    }

    async fn key_down(&mut self, key: String, how: How) -> Outcome {
        self.send(RawInput::Key { key, is_down: true }, how).await
    }

    async fn key_up(&mut self, key: String, how: How) -> Outcome {
        self.send(RawInput::Key { key, is_down: false }, how).await
    }

    async fn mouse_move(&mut self, x: f64, y: f64, moves: u32, how: How) -> Outcome {
        if !(1..=MAX_MOVES).contains(&moves) {
            Err(misuse(Error::input(format!("a step moves the pointer 1 to {MAX_MOVES} times"))))?;
        }
        self.send(RawInput::Move { x: pixels(x)?, y: pixels(y)?, moves }, how).await
    }

    async fn mouse_down(&mut self, button: String, how: How) -> Outcome {
        let button = button.parse().map_err(misuse)?;
        self.send(RawInput::Button { button, is_down: true }, how).await
    }

    async fn mouse_up(&mut self, button: String, how: How) -> Outcome {
        let button = button.parse().map_err(misuse)?;
        self.send(RawInput::Button { button, is_down: false }, how).await
    }

    async fn mouse_click(
        &mut self,
        x: f64,
        y: f64,
        button: String,
        count: u32,
        how: How,
    ) -> Outcome {
        let ClickOptions { button, count, .. } =
            ClickOptions::new(&button, count, Vec::new()).map_err(misuse)?;
        self.send(RawInput::Click { x: pixels(x)?, y: pixels(y)?, button, count }, how).await
    }

    async fn mouse_wheel(&mut self, x: f64, y: f64, how: How) -> Outcome {
        self.send(RawInput::Wheel { x: pixels(x)?, y: pixels(y)? }, how).await
    }

    async fn expect_load(&mut self, state: String, how: How) -> Outcome {
        let state = serde_json::from_value(state.into()).map_err(|_| {
            misuse(Error::input("a load state is `domcontentloaded`, `load` or `networkidle`"))
        })?;
        self.act(Action::ExpectLoad { state }, how).await
    }

    async fn read_state(&mut self, on: On, how: How) -> Read {
        self.ask(Action::ReadState { target: self.target(&on)? }, how).await
    }

    async fn read_box(&mut self, on: On, how: How) -> Read {
        self.ask(Action::ReadBox { target: self.target(&on)? }, how).await
    }

    async fn mark_responses(&mut self, how: How) -> Read {
        self.ask(Action::MarkResponses, how).await
    }

    async fn read_next_response(&mut self, mark: f64, how: How) -> Read {
        self.ask(Action::ReadNextResponse { mark: mark as u64 }, how).await
    }

    async fn read_text(&mut self, on: On, how: How) -> Read {
        self.read(on, Reading::Text, how).await
    }

    async fn read_value(&mut self, on: On, how: How) -> Read {
        self.read(on, Reading::Value, how).await
    }

    async fn read_table(&mut self, on: On, how: How) -> Read {
        self.read(on, Reading::Table, how).await
    }

    async fn resize(&mut self, width: u32, height: u32, how: How) -> Outcome {
        self.act(Action::Resize { width, height }, how).await
    }

    async fn pause(&mut self, milliseconds: u32, how: How) -> Outcome {
        self.act(Action::Pause { milliseconds }, how).await
    }

    async fn expect_gone(&mut self, on: On, how: How) -> Outcome {
        self.act(Action::ExpectGone { target: self.target(&on)? }, how).await
    }

    async fn expect_url(&mut self, pattern: String, how: How) -> Outcome {
        self.act(Action::ExpectUrl { pattern }, how).await
    }

    async fn is_visible(&mut self, on: On, how: How) -> Outcome<bool> {
        self.test(Action::IsVisible { target: self.target(&on)? }, how).await
    }

    async fn is_at(&mut self, pattern: String, how: How) -> Outcome<bool> {
        self.test(Action::IsAt { pattern }, how).await
    }

    async fn find_all(&mut self, on: On, how: How) -> Outcome<Resource<Elements>> {
        let target = self.target(&on)?;
        let elements = match self.step(Action::FindAll { target: target.clone() }, how).await? {
            Ok(found) => Ok(Elements::new(target, found)?),
            Err(error) => Err(error),
        };
        self.return_handle(elements)
    }

    async fn read_count(&mut self, on: On, how: How) -> Read {
        self.read(on, Reading::Count, how).await
    }

    async fn read_html(&mut self, on: On, how: How) -> Read {
        self.read(on, Reading::Html, how).await
    }

    async fn read_markdown(&mut self, on: On, how: How) -> Read {
        self.read(on, Reading::Markdown, how).await
    }

    async fn read_attribute(&mut self, on: On, name: String, how: How) -> Read {
        self.ask(Action::ReadAttribute { target: self.target(&on)?, name }, how).await
    }

    async fn read_title(&mut self, how: How) -> Read {
        self.ask(Action::ReadTitle, how).await
    }

    async fn read_url(&mut self, how: How) -> Read {
        self.ask(Action::ReadUrl, how).await
    }

    async fn read_url_parts(&mut self, how: How) -> Read {
        self.ask(Action::ReadUrlParts, how).await
    }

    async fn screenshot(&mut self, how: How) -> Read {
        self.ask(Action::Screenshot, how).await
    }

    async fn read_response(&mut self, pattern: String, how: How) -> Read {
        self.ask(Action::ReadResponse { pattern }, how).await
    }

    async fn evaluate(&mut self, script: String, argument: Resource<Value>, how: How) -> Read {
        let argument = self.table.get(&argument)?.clone();
        self.ask(Action::Evaluate { script, argument }, how).await
    }

    async fn fetch(
        &mut self,
        method: String,
        url: String,
        data: Resource<Value>,
        how: How,
    ) -> Read {
        let with = self.table.get(&data)?.clone();
        self.ask(Action::Fetch { method, url, with }, how).await
    }
}

impl tabs::Host for Guest {
    async fn switch_tab(&mut self, position: u32, how: How) -> Outcome {
        self.act(Action::SwitchTab { position }, how).await
    }

    async fn close_tab(&mut self, how: How) -> Outcome {
        self.act(Action::CloseTab, how).await
    }
}

impl files::Host for Guest {
    async fn upload(&mut self, on: On, files: Vec<String>, how: How) -> Outcome {
        self.act(Action::Upload { target: self.target(&on)?, files }, how).await
    }

    async fn last_download(&mut self) -> Read {
        self.return_handle(
            self.last_download
                .clone()
                .ok_or_else(|| Error::new(Code::Expect, "no step has downloaded a file")),
        )
    }
}

impl Guest {
    fn target(&self, on: &On) -> Result<Target> {
        Ok(self.table.get(on)?.clone())
    }

    fn secret(&self, secret: &Resource<SecretName>) -> Result<Input> {
        Ok(Input::Secret(self.table.get(secret)?.0.clone()))
    }

    async fn step(&mut self, action: Action, how: How) -> Result<Result<Value, Error>> {
        let options = self.table.get(&how)?.clone();
        let downloads = options.downloads;
        let result = self.call(Call::Step(Box::new(Step { action, options }))).await?;
        if downloads {
            self.last_download = result.as_ref().ok().cloned();
        }
        Ok(result)
    }

    async fn act(&mut self, action: Action, how: How) -> Outcome {
        match self.step(action, how).await? {
            Err(lost) if lost.code == Code::Resume => Ok(Ok(())),
            result => self.return_plain(result.map(drop)),
        }
    }

    async fn send(&mut self, input: RawInput, how: How) -> Outcome {
        self.act(Action::Raw { input }, how).await
    }

    async fn test(&mut self, action: Action, how: How) -> Outcome<bool> {
        let result = self.step(action, how).await?;
        self.return_plain(result.map(|answer| answer == true))
    }

    async fn ask(&mut self, action: Action, how: How) -> Read {
        match self.step(action, how).await? {
            Err(lost) if lost.code == Code::Resume => self.hold_lost().map(Ok),
            result => self.return_handle(result),
        }
    }

    async fn read(&mut self, on: On, what: Reading, how: How) -> Read {
        self.ask(Action::Read { target: self.target(&on)?, what }, how).await
    }
}

/// The journal's JSON could not hold any other number.
fn pixels(number: f64) -> Result<f64, Error> {
    let invalid = || misuse(Error::input("a number of pixels must be finite"));
    Some(number).filter(|number| number.is_finite()).ok_or_else(invalid)
}
