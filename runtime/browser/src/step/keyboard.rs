//! Steps that press keys.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, InsertTextParams,
};
use futures_util::future::try_join_all;
use refrain_flow::key::{Chord, Key};
use refrain_flow::{Code, Error, Input, Target};

use super::{Element, Performance, Setback};
use crate::locate::Found;
use crate::settle::too_slow;
use crate::transport::{Fault, Session};

/// The keys that neither change nor copy a field's content.
const KEYS_FOR_SECRET_FIELDS: &[&str] = &["Enter", "Tab", "Escape"];
const MAX_KEYS: usize = 5000;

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
        let tab = self.tab()?;
        self.guarded(&found, &element, "keydown", strike(&tab, &chord)).await
    }

    pub(super) async fn type_into(
        &mut self,
        target: &Target,
        input: &Input,
    ) -> Result<(), Setback> {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        element.refuse_keys()?;
        self.clear(Some((&found, &element))).await?;
        self.focus(&found, &element, "end").await?;
        let text = self.text_for(&found, &element, input).await?;
        self.type_keys(&found, &element, &text).await
    }

    pub(super) async fn type_keys(
        &mut self,
        found: &Found,
        element: &Element,
        text: &str,
    ) -> Result<(), Setback> {
        if text.chars().nth(MAX_KEYS).is_some() {
            return Err(Error::new(
                Code::Value,
                format!("at most {MAX_KEYS} characters are typed key by key"),
            )
            .hint("Use `fill`.")
            .into());
        }
        let (tab, deadline) = (self.tab()?, self.deadline);
        // A long text must not run out the step's time, and a hung page still must.
        let _pause = deadline.pause();
        for (index, character) in text.chars().enumerate() {
            let chord = Chord { modifiers: Vec::new(), key: Key::typing(character) };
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
                    if chord.key.code.is_empty() { "beforeinput" } else { "keydown" },
                    strike(&tab, &chord),
                )
                .await
            };
            tokio::time::timeout(deadline.limit(), typing)
                .await
                .map_err(|_| too_slow(deadline))??;
        }
        Ok(())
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

    /// The text to enter. A field that is about to take a secret is closed to the macro from here on.
    pub(super) async fn text_for(
        &self,
        found: &Found,
        element: &Element,
        input: &Input,
    ) -> Result<String, Setback> {
        match input {
            Input::Text(text) => Ok(text.clone()),
            Input::Secret(name) => {
                let secret = self.overseer.secret(name).await?;
                found.world.call::<()>("markSecret", (found.handle, &secret)).await?;
                self.context.state.lock().entered.push((element.origin.clone(), secret.clone()));
                Ok(secret)
            }
        }
    }
}

/// Presses and releases a key with its modifiers.
pub(super) async fn strike(tab: &Session, Chord { modifiers, key }: &Chord) -> Result<(), Fault> {
    if let Some(character) = key.text.filter(|_| key.code.is_empty()) {
        return tab.send(InsertTextParams::new(character)).await.map(drop);
    }
    let bit = |key: &Key| {
        ["Alt", "Control", "Meta", "Shift"]
            .iter()
            .position(|name| *name == key.name)
            .map_or(0, |index| 1 << index)
    };
    let event = |key: &Key, is_down: bool, held: &[Key]| {
        let mask: i64 = held.iter().map(bit).sum::<i64>() | if key.is_shifted { 8 } else { 0 };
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
    };
    let downs = modifiers
        .iter()
        .enumerate()
        .map(|(index, modifier)| event(modifier, true, &modifiers[..=index]));
    let ups = modifiers
        .iter()
        .enumerate()
        .rev()
        .map(|(index, modifier)| event(modifier, false, &modifiers[..index]));
    let events =
        downs.chain([event(key, true, modifiers), event(key, false, modifiers)]).chain(ups);
    try_join_all(events.map(|event| tab.send(event)).collect::<Vec<_>>()).await.map(drop)
}
