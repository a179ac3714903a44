//! Steps that give a field a value, and read it back.

pub(super) mod read_back;

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use chromiumoxide_cdp::cdp::browser_protocol::input::InsertTextParams;
pub(crate) use read_back::is_kept;
use refrain_language::{Code, Error, Input, Target, shorten};

use super::guard::Guard;
use super::pointer::Press;
use super::{Element, Performance, Setback, acknowledged, unless_gone};
use crate::locate::Found;
use crate::settle::settle;

impl Performance<'_> {
    pub(super) async fn fill(&mut self, target: &Target, input: &Input) -> Result<(), Setback> {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        let text = match input {
            Input::Text(text) => text,
            Input::Secret(name) => return self.enter_secret(&found, &element, name).await,
        };
        // An imported recording does not say which of the two its field is.
        if element.is_select {
            return self.select(target, std::slice::from_ref(text)).await;
        }
        if let Some(why) = &element.why_not_editable {
            return Err(element.not_yet(why));
        }
        element.refuse_if(element.took_secret, "edit")?;
        self.clear(Some((&found, &element))).await?;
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
        match kept {
            None => Ok(()),
            Some(_) if element.is_confidential => Err(Error::new(
                Code::Value,
                format!("{} did not keep the secret as it was entered", element.description),
            )
            .into()),
            Some(kept) => {
                let error = Error::new(
                    Code::Value,
                    format!(
                        "{} holds “{}” after “{}” was entered",
                        element.description,
                        shorten(&self.overseer.mask(&kept), 80),
                        shorten(&self.overseer.mask(text), 80)
                    ),
                );
                Err(error.hint("Check the field's format and length. Dates are written 2031-12-31, and times 17:30.").into())
            }
        }
    }

    /// Leaving the field that was edited last may have the page drawn anew, and with it the step's own field.
    pub(super) async fn commit_edit(
        &mut self,
        found: &Found,
        element: &Element,
        caret: &str,
    ) -> Result<(), Setback> {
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
        Err(Setback::LookAgain)
    }

    /// Some masks take only real keys. A line break would press Enter, and a write must not be made twice.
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
    ) -> Result<(), Setback> {
        let tab = self.tab()?;
        if element.is_rich_text {
            // An editor keeps its own selection, and may have drawn only a part of its text.
            let select_all = self.strike(&"Control+a".parse()?)?;
            self.guarded(found, element, Guard::on("keydown"), select_all).await?;
            found.world.call::<()>("reacted", (false,)).await?;
        }
        let guard = |event| Guard { selects_all: !element.is_rich_text, ..Guard::last(event) };
        if text.is_empty() {
            let erase = self.strike(&"Backspace".parse()?)?;
            return self.guarded(found, element, guard("keydown"), erase).await;
        }
        let insert = async { tab.send(InsertTextParams::new(text)).await };
        self.guarded(found, element, guard("beforeinput"), insert).await
    }

    /// What the field holds once the page has reacted, if that is not `text`.
    async fn wrong_value(&mut self, found: &Found, text: &str) -> Result<Option<String>, Error> {
        self.settle().await?;
        let kept = match self.rest.as_mut().and_then(|rest| rest.value.take()) {
            None => unless_gone(found.ask::<String>("value").await)?,
            read_at_rest => read_at_rest,
        };
        let Some(kept) = kept.filter(|kept| !is_kept(text, kept)) else { return Ok(None) };
        let is_spread = found.world.call("isSpread", (found.handle, text)).await;
        Ok((unless_gone(is_spread)? != Some(true)).then_some(kept))
    }

    pub(super) async fn select(
        &mut self,
        target: &Target,
        choices: &[String],
    ) -> Result<(), Setback> {
        let (found, element) = self.find(target, true).await?;
        element.require_enabled()?;
        let wanted = (found.handle, choices, self.step.options.by);
        if let Some(why) = found.world.call::<Option<String>>("whyNotSelectable", wanted).await? {
            return Err(element.not_yet(&why));
        }
        self.clear(Some((&found, &element))).await?;
        self.commit_edit(&found, &element, "keep").await?;
        self.begin_input(&found);
        found.world.call::<()>("select", wanted).await?;
        self.check_choice(&found, &element).await
    }

    pub(super) async fn check_choice(
        &mut self,
        found: &Found,
        element: &Element,
    ) -> Result<(), Setback> {
        self.settle().await?;
        let (has_requested, has_objected) = self
            .context
            .update(|state| (state.activity > state.step.began, !state.step.dialogs.is_empty()));
        match unless_gone(found.world.call("selectionHeld", (has_requested, has_objected)).await)? {
            Some(false) => Err(Error::new(
                Code::Value,
                format!("{} did not keep the choice", element.description),
            )
            .hint("If the list is meant to go blank again, `click` the option in it.")
            .into()),
            _ => Ok(()),
        }
    }

    pub(super) async fn set_checked(
        &mut self,
        target: &Target,
        wanted: bool,
    ) -> Result<(), Setback> {
        let (found, element) = self.find(target, true).await?;
        match element.checked {
            None => {
                return Err(
                    element.not_yet("is no checkbox, radio button, switch or panel's button")
                );
            }
            Some(checked) if checked == wanted => {
                return self.clear(Some((&found, &element))).await;
            }
            Some(_) => self.press_on(target, &found, &element, Press::SINGLE).await?,
        }
        self.settle().await?;
        match unless_gone(found.ask::<Element>("inspect").await)? {
            Some(now) if now.checked != Some(wanted) => Err(Error::new(
                Code::Value,
                format!(
                    "{} is still {}checked after a click",
                    element.description,
                    if wanted { "un" } else { "" }
                ),
            )
            .into()),
            _ => Ok(()),
        }
    }

    pub(super) async fn upload(
        &mut self,
        target: &Target,
        files: &[String],
    ) -> Result<(), Setback> {
        let (found, element) = self.find(target, true).await?;
        let give = SetFileInputFilesParams::new(files.to_vec());
        if element.is_file_input {
            element.require_enabled()?;
            self.clear(Some((&found, &element))).await?;
            let field = found.world.node("element", (found.handle,)).await?;
            self.begin_input(&found);
            found
                .world
                .session
                .send(SetFileInputFilesParams { object_id: Some(field), ..give })
                .await?;
            return Ok(());
        }
        self.press_on(target, &found, &element, Press::SINGLE).await?;
        let patience = self
            .deadline
            .limit()
            .saturating_sub(self.deadline.elapsed())
            .max(Duration::from_secs(1));
        let Some((session, field)) =
            self.context.wait_at_most(patience, |state| state.step.file_chooser.take()).await?
        else {
            return Err(Error::new(
                Code::NotActionable,
                format!("{} opened no file chooser", element.description),
            )
            .hint("Name the file field, or the button that opens it.")
            .into());
        };
        self.context.state.lock().live.chooser = None;
        self.begin_input(&found);
        session
            .send(SetFileInputFilesParams {
                backend_node_id: Some(BackendNodeId::new(field)),
                ..give
            })
            .await?;
        Ok(())
    }
}
