//! Steps that press keys.

use std::time::Duration;

use futures_util::future::try_join_all;
use refrain_language::key::{Chord, Key};
use refrain_language::{Code, Error, Input, Target};

use super::Execution;
use super::guard::Guard;
use crate::context::timeout_error;
use crate::locate::{Attempt, Element, Found};
use crate::protocol::{CdpResult, CdpSession, modifier_mask};

/// The keys that neither change nor copy a field's content.
const KEYS_FOR_SECRET_FIELDS: &[&str] = &["Enter", "Tab", "Escape"];
/// Some radio groups select only if the focus moves, a task later, while the arrow is still down.
const ARROW_HOLD: Duration = Duration::from_millis(30);
const MAX_KEYS: usize = 5000;
/// A step's short timeout must not break off a secret.
const SECRET_KEY_TIMEOUT: Duration = Duration::from_secs(5);

impl Execution<'_> {
    pub(super) async fn press(&mut self, target: Option<&Target>, key: &str) -> Attempt {
        let chord = self.parse_chord(key).map_err(|error| Error { code: Code::Value, ..error })?;
        let (found, element) =
            self.find(target.unwrap_or(&Target::new("focus", None)), false).await?;
        if !KEYS_FOR_SECRET_FIELDS.contains(&chord.key.name.as_str()) {
            element.refuse_keys()?;
        }
        self.ask_hook(Some((&found, &element))).await?;
        if target.is_some() {
            self.focus(&found, &element, "keep").await?;
        }
        self.guarded(&found, &element, Guard::last("keydown"), self.press_chord(&chord)?).await
    }

    pub(super) async fn move_focus(&mut self, target: &Target) -> Attempt {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        self.ask_hook(Some((&found, &element))).await?;
        // What the page does as the focus leaves a field is this step's effect.
        self.begin_input(&found);
        let focused = self.focus(&found, &element, "keep").await;
        if focused.is_err() {
            // The element may take the focus later, so the step is tried again.
            self.acted_in = None;
        }
        focused
    }

    pub(super) async fn type_into(&mut self, target: &Target, input: &Input) -> Attempt {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        let text = match input {
            Input::Text(text) => text,
            Input::Secret(name) => return self.enter_secret(&found, &element, name).await,
        };
        element.refuse_keys()?;
        self.refuse_shortcuts()?;
        self.ask_hook(Some((&found, &element))).await?;
        self.commit_edit(&found, &element, "end").await?;
        self.focus(&found, &element, "end").await?;
        self.type_keys(&found, &element, text).await
    }

    pub(super) async fn type_keys(
        &mut self,
        found: &Found,
        element: &Element,
        text: &str,
    ) -> Attempt {
        check_length(text)?;
        let (deadline, count) = (self.deadline, text.chars().count());
        // The timeout applies to each key, so that a long text succeeds and a hung page still fails.
        let _pause = deadline.pause();
        let least = if self.entry.is_some() { SECRET_KEY_TIMEOUT } else { Duration::ZERO };
        for (index, character) in text.chars().enumerate() {
            let chord = Chord { modifiers: Vec::new(), key: Key::typing(character) };
            self.is_partway = index + 1 < count;
            let typing = async {
                if index > 0 && !found.ask::<bool>("followFocus").await? {
                    Err(element.error(Code::Value, "lost the focus while it was typed into"))?;
                }
                self.guarded(found, element, Guard::on_key(&chord.key), self.press_chord(&chord)?)
                    .await
            };
            let typed = tokio::time::timeout(deadline.limit().max(least), typing).await;
            typed.map_err(|_| timeout_error(deadline))??;
        }
        Ok(())
    }

    pub(super) fn parse_chord(&self, text: &str) -> Result<Chord, Error> {
        Chord::parse(text, &self.context.state.lock().input.keys)
    }

    /// The mask of the modifiers that earlier steps have left down.
    pub(super) fn held_modifiers(&self) -> i64 {
        modifier_mask(&self.context.state.lock().input.keys)
    }

    /// Under any modifier but Shift, a text's characters would be shortcuts.
    pub(super) fn refuse_shortcuts(&self) -> Result<(), Error> {
        let held = self.context.state.lock().input.keys.clone();
        match held.iter().find(|key| ["Control", "Alt", "Meta"].contains(&key.name.as_str())) {
            Some(key) => Err(Error::new(
                Code::Value,
                format!("no text can be typed while {} is down", key.name),
            )
            .hint("Release it first, or use `press`.")),
            None => Ok(()),
        }
    }

    /// Nothing is sent until the result is awaited.
    pub fn press_chord(
        &self,
        chord: &Chord,
    ) -> Result<impl Future<Output = CdpResult<()>> + use<>, Error> {
        // A held modifier would turn a secret's characters into shortcuts.
        let held = if self.entry.is_some() { 0 } else { self.held_modifiers() };
        Ok(press_chord(self.context.tab()?, chord.clone(), held))
    }

    /// A part of several steps, which does not ask the input hook. The `focus` step is
    /// [`move_focus`](Self::move_focus). `caret` is `all`, `end` or `keep`.
    pub(super) async fn focus(&self, found: &Found, element: &Element, caret: &str) -> Attempt {
        match found.world.call("focus", (found.handle, caret)).await? {
            true => Ok(()),
            false => Err(element.not_yet("does not take the focus")),
        }
    }
}

pub(super) fn check_length(text: &str) -> Result<(), Error> {
    let why = format!("at most {MAX_KEYS} characters are typed key by key");
    text.chars()
        .nth(MAX_KEYS)
        .map_or(Ok(()), |_| Err(Error::new(Code::Value, why).hint("Use `fill`.")))
}

/// Presses and releases a key with its modifiers, on top of those that are `held`.
async fn press_chord(tab: CdpSession, Chord { modifiers, key }: Chord, held: i64) -> CdpResult<()> {
    if let Some(character) = key.text.filter(|_| key.code.is_empty()) {
        return tab.insert_text(character).await;
    }
    let event =
        |key, is_down, count| tab.send_key(key, is_down, held | modifier_mask(&modifiers[..count]));
    let mut sent = Vec::new();
    sent.extend(modifiers.iter().enumerate().map(|(index, key)| event(key, true, index + 1)));
    sent.push(event(&key, true, modifiers.len()));
    if key.name.starts_with("Arrow") {
        try_join_all(sent.drain(..)).await?;
        tokio::time::sleep(ARROW_HOLD).await;
    }
    sent.push(event(&key, false, modifiers.len()));
    sent.extend(modifiers.iter().enumerate().rev().map(|(index, key)| event(key, false, index)));
    try_join_all(sent).await.map(drop)
}
