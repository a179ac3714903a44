//! Steps that press keys.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, InsertTextParams,
};
use futures_util::future::try_join_all;
use refrain_language::key::{Chord, Key};
use refrain_language::{Code, Error, Input, Target};

use super::guard::Guard;
use super::{Element, Performance, Setback};
use crate::locate::Found;
use crate::settle::too_slow;
use crate::transport::{Fault, Session};

/// The keys that neither change nor copy a field's content.
const KEYS_FOR_SECRET_FIELDS: &[&str] = &["Enter", "Tab", "Escape"];
const MAX_KEYS: usize = 5000;
/// A step's short timeout must not break off a secret.
const SECRET_KEY_TIMEOUT: Duration = Duration::from_secs(5);

impl Performance<'_> {
    pub(super) async fn press(
        &mut self,
        target: Option<&Target>,
        key: &str,
    ) -> Result<(), Setback> {
        let chord: Chord = key.parse().map_err(|error| Error { code: Code::Value, ..error })?;
        let (found, element) =
            self.find(target.unwrap_or(&Target::new("focus", None)), false).await?;
        if !KEYS_FOR_SECRET_FIELDS.contains(&chord.key.name.as_str()) {
            element.refuse_keys()?;
        }
        self.clear(Some((&found, &element))).await?;
        if target.is_some() {
            self.focus(&found, &element, "keep").await?;
        }
        self.guarded(&found, &element, Guard::last("keydown"), self.strike(&chord)?).await
    }

    pub(super) async fn type_into(
        &mut self,
        target: &Target,
        input: &Input,
    ) -> Result<(), Setback> {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        let text = match input {
            Input::Text(text) => text,
            Input::Secret(name) => return self.enter_secret(&found, &element, name).await,
        };
        element.refuse_keys()?;
        self.clear(Some((&found, &element))).await?;
        self.commit_edit(&found, &element, "end").await?;
        self.focus(&found, &element, "end").await?;
        self.type_keys(&found, &element, text).await
    }

    pub(super) async fn type_keys(
        &mut self,
        found: &Found,
        element: &Element,
        text: &str,
    ) -> Result<(), Setback> {
        check_length(text)?;
        let (deadline, count) = (self.deadline, text.chars().count());
        // A long text must not run out the step's time, and a hung page still must.
        let _pause = deadline.pause();
        let least = if self.entry.is_some() { SECRET_KEY_TIMEOUT } else { Duration::ZERO };
        for (index, character) in text.chars().enumerate() {
            let chord = Chord { modifiers: Vec::new(), key: Key::typing(character) };
            self.is_partway = index + 1 < count;
            let typing = async {
                if index > 0 && !found.ask::<bool>("followFocus").await? {
                    return Err(Error::new(
                        Code::Value,
                        format!("{} lost the focus while it was typed into", element.description),
                    )
                    .into());
                }
                self.guarded(
                    found,
                    element,
                    Guard::on(if chord.key.code.is_empty() { "beforeinput" } else { "keydown" }),
                    self.strike(&chord)?,
                )
                .await
            };
            tokio::time::timeout(deadline.limit().max(least), typing)
                .await
                .map_err(|_| too_slow(deadline))??;
        }
        Ok(())
    }

    /// The mask of the modifiers that earlier commands have left down.
    pub(super) fn held_modifiers(&self) -> i64 {
        modifier_mask(&self.context.state.lock().live.hand.keys)
    }

    /// Nothing is sent until the result is awaited.
    pub(super) fn strike(
        &self,
        chord: &Chord,
    ) -> Result<impl Future<Output = Result<(), Fault>> + use<>, Error> {
        // A held modifier would turn a secret's characters into shortcuts.
        let held = if self.entry.is_some() { 0 } else { self.held_modifiers() };
        Ok(strike(self.tab()?, chord.clone(), held))
    }

    /// `caret` is `all`, `end` or `keep`.
    pub(super) async fn focus(
        &self,
        found: &Found,
        element: &Element,
        caret: &str,
    ) -> Result<(), Setback> {
        match found.world.call("focus", (found.handle, caret)).await? {
            true => Ok(()),
            false => Err(element.not_yet("does not take the focus")),
        }
    }
}

pub(super) fn check_length(text: &str) -> Result<(), Error> {
    match text.chars().nth(MAX_KEYS) {
        None => Ok(()),
        Some(_) => Err(Error::new(
            Code::Value,
            format!("at most {MAX_KEYS} characters are typed key by key"),
        )
        .hint("Use `fill`.")),
    }
}

/// Presses and releases a key with its modifiers, on top of those that are `held`.
async fn strike(tab: Session, Chord { modifiers, key }: Chord, held: i64) -> Result<(), Fault> {
    if let Some(character) = key.text.filter(|_| key.code.is_empty()) {
        return tab.send(InsertTextParams::new(character)).await.map(drop);
    }
    let event =
        |key, is_down, count| key_event(key, is_down, held | modifier_mask(&modifiers[..count]));
    let downs = modifiers.iter().enumerate().map(|(index, key)| event(key, true, index + 1));
    let ups = modifiers.iter().enumerate().rev().map(|(index, key)| event(key, false, index));
    let own = [true, false].map(|is_down| event(&key, is_down, modifiers.len()));
    let sent: Vec<_> = downs.chain(own).chain(ups).map(|event| tab.send(event)).collect();
    try_join_all(sent).await.map(drop)
}

pub(super) fn modifier_mask(keys: &[Key]) -> i64 {
    let bit =
        |key: &Key| ["Alt", "Control", "Meta", "Shift"].iter().position(|name| *name == key.name);
    keys.iter().filter_map(bit).fold(0, |mask, index| mask | 1 << index)
}

pub(super) fn key_event(key: &Key, is_down: bool, modifiers: i64) -> DispatchKeyEventParams {
    let mask = modifiers | if key.is_shifted { 8 } else { 0 };
    // With any modifier but Shift, a key is a shortcut and types nothing.
    let text = key.text.filter(|_| is_down && mask & !8 == 0).map(String::from);
    let kind = match (is_down, &text) {
        (false, _) => DispatchKeyEventType::KeyUp,
        (true, Some(_)) => DispatchKeyEventType::KeyDown,
        (true, None) => DispatchKeyEventType::RawKeyDown,
    };
    DispatchKeyEventParams {
        modifiers: Some(mask),
        key: Some(key.name.clone()),
        code: Some(key.code.clone()),
        windows_virtual_key_code: Some(key.key_code.into()),
        text,
        ..DispatchKeyEventParams::new(kind)
    }
}
