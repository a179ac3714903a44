//! Steps that give a field a value, and read it back.

mod read_back;

use std::time::Duration;

pub(crate) use read_back::is_kept;
use refrain_language::{Code, Error, Input, Target, shorten};

use super::guard::Guard;
use super::{Execution, acknowledged, unless_gone};
use crate::context::settle;
use crate::locate::{Attempt, Element, Found, RetryReason};
use crate::protocol::{NodeRef, Press};

impl Execution<'_> {
    pub(super) async fn fill(&mut self, target: &Target, input: &Input) -> Attempt {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        let text = match input {
            Input::Text(text) => text,
            Input::Secret(name) => return self.enter_secret(&found, &element, name).await,
        };
        // An imported recording uses `fill` for a `<select>` too.
        if element.is_select {
            return self.select(target, std::slice::from_ref(text)).await;
        }
        if let Some(why) = &element.why_not_editable {
            return Err(element.not_yet(why));
        }
        element.refuse_if(element.took_secret, "edit")?;
        self.ask_hook(Some((&found, &element))).await?;
        self.commit_edit(&found, &element, "all").await?;
        let is_code = element.code_length == Some(text.chars().count());
        // Other fields take the focus as the text is sent.
        if element.is_set_by_value || element.is_rich_text || is_code {
            self.focus(&found, &element, "all").await?;
        }
        if element.is_set_by_value {
            self.begin_input(&found);
            acknowledged(found.world.call::<()>("setValue", (found.handle, text)).await)?;
        } else if is_code {
            self.type_keys(&found, &element, text).await?;
        } else {
            self.replace_selection(&found, &element, text).await?;
        }
        let mut kept = self.wrong_value(&found, text).await?;
        if kept.is_some() && !is_code && self.may_retype(&element, text) {
            self.focus(&found, &element, "all").await?;
            self.replace_selection(&found, &element, "").await?;
            self.type_keys(&found, &element, text).await?;
            kept = self.wrong_value(&found, text).await?;
        }
        let Some(kept) = kept else { return Ok(()) };
        if element.is_confidential {
            Err(element.error(Code::Value, "did not keep the secret as it was entered"))?;
        }
        let [kept, text] = [&kept, text].map(|text| shorten(&self.hook.mask(text), 80));
        let error =
            element.error(Code::Value, &format!("holds “{kept}” after “{text}” was entered"));
        Err(error.hint("Check the field's format and length. Dates are written 2031-12-31, and times 17:30.").into())
    }

    /// Leaves the previously edited field first. That may redraw the page, and then the step looks again.
    pub(super) async fn commit_edit(
        &mut self,
        found: &Found,
        element: &Element,
        caret: &str,
    ) -> Attempt {
        if !element.follows_edit {
            return Ok(());
        }
        let activity = || self.context.state.lock().activity;
        let before = activity();
        unless_gone(found.world.call::<()>("commitEdit", (found.handle, caret)).await)?;
        if activity() == before {
            return Ok(());
        }
        settle(self.context, Some(&found.world), self.deadline).await?;
        Err(RetryReason::LookAgain)
    }

    /// Some input masks need real keys. But a line break would press Enter, and a write must not be repeated.
    pub(super) fn may_retype(&self, element: &Element, text: &str) -> bool {
        !element.is_set_by_value
            && !text.contains(['\n', '\r'])
            && self.step.options.ticket.is_none()
    }

    pub(super) async fn replace_selection(
        &mut self,
        found: &Found,
        element: &Element,
        text: &str,
    ) -> Attempt {
        let tab = self.context.tab()?;
        if element.is_rich_text {
            // An editor keeps its own selection, and may have drawn only a part of its text.
            let select_all = self.press_chord(&"ControlOrMeta+a".parse()?)?;
            self.guarded(found, element, Guard::on("keydown"), select_all).await?;
            found.world.call::<()>("reacted", (false,)).await?;
        }
        let guard = |event| Guard { selects_all: !element.is_rich_text, ..Guard::last(event) };
        if text.is_empty() {
            let erase = self.press_chord(&"Backspace".parse()?)?;
            return self.guarded(found, element, guard("keydown"), erase).await;
        }

        self.guarded(found, element, guard("beforeinput"), tab.insert_text(text)).await
    }

    /// What the field holds once the page has reacted, if that is not `text`.
    async fn wrong_value(&mut self, found: &Found, text: &str) -> Result<Option<String>, Error> {
        self.settle().await?;
        let kept = match self.settled.as_mut().and_then(|settled| settled.value.take()) {
            None => unless_gone(found.ask::<String>("value").await)?,
            already_read => already_read,
        };
        let Some(kept) = kept.filter(|kept| !is_kept(text, kept)) else { return Ok(None) };
        let is_spread = found.world.call("isSpread", (found.handle, text)).await;
        Ok((unless_gone(is_spread)? != Some(true)).then_some(kept))
    }

    pub(super) async fn select(&mut self, target: &Target, choices: &[String]) -> Attempt {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        let wanted = (found.handle, choices, self.step.options.by);
        if let Some(why) = found.world.call::<Option<String>>("whyNotSelectable", wanted).await? {
            return Err(element.not_yet(&why));
        }
        self.ask_hook(Some((&found, &element))).await?;
        self.commit_edit(&found, &element, "keep").await?;
        self.begin_input(&found);
        found.world.call::<()>("select", wanted).await?;
        self.check_choice(&found, &element).await
    }

    pub(super) async fn check_choice(&mut self, found: &Found, element: &Element) -> Attempt {
        self.settle().await?;
        let (has_requested, has_objected) = self
            .context
            .update(|state| (state.activity > state.step.began, !state.step.dialogs.is_empty()));
        match unless_gone(found.world.call("selectionHeld", (has_requested, has_objected)).await)? {
            Some(false) => Err(element
                .error(Code::Value, "did not keep the choice")
                .hint("If the list is meant to go blank again, `click` the option in it.")
                .into()),
            _ => Ok(()),
        }
    }

    pub(super) async fn set_checked(&mut self, target: &Target, wanted: bool) -> Attempt {
        let (found, element) = self.find(target, true).await?;
        match element.checked {
            None => {
                Err(element.not_yet("is not a checkbox, radio button, switch or panel's button"))?
            }
            Some(checked) if checked == wanted => {
                return self.ask_hook(Some((&found, &element))).await;
            }
            Some(_) => self.press_on(target, &found, &element, Press::SINGLE).await?,
        }
        self.settle().await?;
        let now = unless_gone(found.ask::<Element>("inspect").await)?;
        if now.is_some_and(|now| now.checked != Some(wanted)) {
            let state = if wanted { "unchecked" } else { "checked" };
            Err(element.error(Code::Value, &format!("is still {state} after a click")))?;
        }
        Ok(())
    }

    pub(super) async fn upload(&mut self, target: &Target, files: &[String]) -> Attempt {
        let (found, element) = self.find(target, true).await?;

        if element.is_file_input {
            element.require_enabled()?;
            self.ask_hook(Some((&found, &element))).await?;
            let field = found.world.node("element", (found.handle,)).await?;
            self.begin_input(&found);
            found.world.session.set_files(NodeRef::Object(field), files).await?;
            return Ok(());
        }
        self.press_on(target, &found, &element, Press::SINGLE).await?;
        let left = self.deadline.limit().saturating_sub(self.deadline.elapsed());
        let limit = left.max(Duration::from_secs(1));
        let chooser = self.context.wait_at_most(limit, |state| state.step.file_chooser.take());
        let (session, field) = chooser.await?.ok_or_else(|| {
            element
                .error(Code::NotActionable, "opened no file chooser")
                .hint("Name the file field, or the button that opens it.")
        })?;
        self.context.state.lock().chooser = None;
        self.begin_input(&found);
        session.set_files(NodeRef::Backend(field), files).await?;
        Ok(())
    }
}
