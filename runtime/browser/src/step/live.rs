//! The operations of a live context, and what its dialogs and choosers mean for every step.

mod capture;
mod hand;
mod snapshot;
mod storage;

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, SetFileInputFilesParams};
use chromiumoxide_cdp::cdp::browser_protocol::network::GetResponseBodyParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use futures_util::future::join_all;
use refrain_language::{Action, Code, Dialog, Error, Operation, Result, Target, Value};
use serde_json::json;

use super::{Performance, Setback, acknowledged};
use crate::Modal;
use crate::state::State;

/// A tab in the background may be stalled by a script, and takes its settings when it can.
const SETTING_TIMEOUT: Duration = Duration::from_secs(2);

impl Performance<'_> {
    pub(super) async fn operate(&mut self, operation: &Operation) -> Result<(), Setback> {
        if self.context.live.is_none() {
            return Err(
                Error::input(format!("only a live session can {}", operation.name())).into()
            );
        }
        match operation {
            Operation::Snapshot { target, has_boxes } => {
                self.snapshot(target.as_ref(), *has_boxes).await
            }
            Operation::Describe { target } => self.describe(target).await,
            Operation::Name { target } => self.name(target).await,
            Operation::Picture(picture) => self.picture(picture).await,
            Operation::Pdf => self.pdf().await,
            Operation::Highlight { target, style } => {
                self.highlight(Some(target), Some(style.as_deref().unwrap_or_default())).await
            }
            Operation::Unhighlight { target } => self.highlight(target.as_ref(), None).await,
            Operation::Evaluate { script, target } => {
                self.evaluate_on(script, target.as_ref()).await
            }
            Operation::Click { target, button, count, modifiers } => {
                self.click_holding(target, *button, *count, modifiers).await
            }
            Operation::Drop { target, files, data } => self.drop_on(target, files, data).await,
            Operation::TypeKeys { text } => self.type_at_focus(text).await,
            Operation::Key { key, is_down } => self.move_key(key, *is_down).await,
            Operation::MouseMove { x, y } => self.move_mouse(*x, *y).await,
            Operation::MouseButton { button, is_down } => self.move_button(*button, *is_down).await,
            Operation::Wheel { x, y } => self.turn_wheel(*x, *y).await,
            Operation::AnswerDialog(answer) => self.answer_dialog(answer).await,
            Operation::ChooseFiles { files } => self.choose_files(files).await,
            Operation::OpenTab => self.open_tab().await,
            Operation::CloseTab { index } => self.close_tab_at(*index).await,
            Operation::Settle => {
                self.context.update(|state| state.step.began = 0);
                Ok(())
            }
            Operation::Cookies => self.give(json!(self.cookies().await?)),
            Operation::SetCookie(cookie) => self.set_cookie(cookie).await,
            Operation::DeleteCookies { name } => self.delete_cookies(name.as_deref()).await,
            Operation::ReadStorage { area } => self.use_storage(*area, None).await,
            Operation::WriteStorage { area, key, value } => {
                self.use_storage(*area, Some((key, value))).await
            }
            Operation::SaveState => self.save_state().await,
            Operation::LoadState(state) => self.load_state(state).await,
            Operation::Emulate { feature, value } => {
                self.emulate(|state| match value {
                    Some(value) => {
                        drop(state.live.emulation.media.insert(feature.clone(), value.clone()))
                    }
                    None => drop(state.live.emulation.media.remove(feature)),
                })
                .await
            }
            Operation::SetOffline(is_offline) => {
                self.emulate(|state| state.live.emulation.is_offline = *is_offline).await
            }
            Operation::Console { clears } => self.give_log(|state, tab| {
                let messages = json!(state.live.consoles.get(tab).map(|console| &console.messages));
                state.live.consoles.retain(|own, _| !*clears || own != tab);
                messages
            }),
            Operation::Requests { clears } => self.give_log(|state, tab| {
                let logged = state.live.traffic.get(tab).into_iter().flat_map(|log| &log.requests);
                let requests = logged.map(|logged| json!(logged.exchange)).collect();
                state.live.traffic.retain(|own, _| !*clears || own != tab);
                requests
            }),
            Operation::ResponseBody { number } => self.response_body(*number).await,
            other => Err(Error::input(format!("the browser cannot {}", other.name())).into()),
        }
    }

    fn give(&mut self, value: Value) -> Result<(), Setback> {
        self.done.value = Some(value);
        Ok(())
    }

    fn give_log(&mut self, take: impl FnOnce(&mut State, &str) -> Value) -> Result<(), Setback> {
        let log = self.context.update(|state| {
            let tab = state.current_or_crashed()?.id.clone();
            Some(take(state, &tab)).filter(Value::is_array)
        });
        self.give(log.unwrap_or(json!([])))
    }

    async fn describe(&mut self, target: &Target) -> Result<(), Setback> {
        let (found, _) = self.find(target, false).await?;
        let scene: crate::Scene = found.ask("scene").await?;
        // A label stands for its field.
        let (_, element) = self.find(target, true).await?;
        self.give(json!({ "scene": scene, "is_secret": element.is_meant_for_secrets }))
    }

    async fn name(&mut self, target: &Target) -> Result<(), Setback> {
        let (found, _) = self.find(target, false).await?;
        self.give(json!(crate::record::targets_for(self.context, &found).await?))
    }

    async fn emulate(&mut self, change: impl FnOnce(&mut State)) -> Result<(), Setback> {
        self.begin_on_tab().await?;
        let applying: Vec<_> = self.context.update(|state| {
            change(state);
            let sessions = state.live.sessions.values();
            sessions.map(|(session, _)| state.live.emulation.apply(session)).collect()
        });
        let _ = tokio::time::timeout(SETTING_TIMEOUT, join_all(applying)).await;
        Ok(())
    }

    async fn answer_dialog(&mut self, answer: &Dialog) -> Result<(), Setback> {
        if *answer == Dialog::Dismiss && self.context.state.lock().modals() == [Modal::FileChooser]
        {
            return self.choose_files(&[]).await;
        }
        self.clear(None).await?;
        let dialog = self.context.update(|state| {
            state.step.began = state.activity;
            (!state.live.dialogs.is_empty()).then(|| state.live.dialogs.remove(0))
        });
        let dialog = dialog.ok_or_else(|| Error::new(Code::Dialog, "no dialog is open"))?;
        let (accept, prompt_text) = match answer {
            Dialog::Accept(text) => (true, text.clone().or(dialog.default_answer)),
            Dialog::Dismiss => (false, None),
        };
        let handling = dialog.session.send(HandleJavaScriptDialogParams { accept, prompt_text });
        Ok(acknowledged(handling.await)?)
    }

    async fn choose_files(&mut self, files: &[String]) -> Result<(), Setback> {
        self.begin_on_tab().await?;
        let (session, field) =
            self.context.update(|state| state.live.chooser.take()).ok_or_else(|| {
                Error::new(Code::Dialog, "no file chooser is open")
                    .hint("Click the file field, or the button that opens it, first.")
            })?;
        if !files.is_empty() {
            let choose = SetFileInputFilesParams::new(files.to_vec());
            let backend_node_id = Some(BackendNodeId::new(field));
            let choosing = session.send(SetFileInputFilesParams { backend_node_id, ..choose });
            choosing.await.map_err(Error::from)?;
        }
        Ok(())
    }

    async fn response_body(&mut self, number: usize) -> Result<(), Setback> {
        let logged = self.context.update(|state| {
            let requests = &state.live.traffic.get(&state.current().ok()?.id)?.requests;
            let logged = requests.iter().find(|logged| logged.exchange.number == number)?;
            (!logged.is_redirected).then(|| (logged.session.clone(), logged.id.clone()))
        });
        let lost = || {
            Error::new(Code::NotFound, format!("the browser has no body for request {number}"))
                .hint("It keeps none for a redirect, for an earlier page, or over 8 MB.")
        };
        let (session, id) = logged.ok_or_else(lost)?;
        let reply = session.send(GetResponseBodyParams::new(id)).await.map_err(|_| lost())?;
        if !reply.base64_encoded {
            return self.give(reply.body.into());
        }
        self.done.file = Some(BASE64_STANDARD.decode(reply.body).map_err(|_| lost())?);
        Ok(())
    }
}

/// Refuses an action that has to wait for a dialog, a chooser or a held navigation.
pub(super) fn check_modals(state: &State, action: &Action) -> Result<()> {
    use Operation::{AnswerDialog, ChooseFiles, CloseTab, Console, Cookies, OpenTab, Requests};
    let needs_no_page = matches!(
        action,
        Action::Operate(
            AnswerDialog(_) | CloseTab { .. } | Console { .. } | Cookies | Requests { .. }
        )
    );
    let leaves =
        matches!(action, Action::Goto { .. } | Action::SwitchTab { .. } | Action::Operate(OpenTab));
    let is_in_the_way = |modal: &Modal| match modal {
        _ if needs_no_page => false,
        Modal::Dialog { .. } => true,
        Modal::HeldNavigation => !leaves,
        Modal::FileChooser => {
            let is_choice =
                matches!(action, Action::Operate(ChooseFiles { .. } | Operation::Settle));
            !(is_choice || action.is_observation() || matches!(action, Action::Goto { .. }))
        }
    };
    match state.modals().into_iter().find(is_in_the_way) {
        None => Ok(()),
        Some(Modal::Dialog { kind, .. }) => {
            Err(Error::new(Code::Dialog, format!("a {kind} dialog is open"))
                .hint("Answer it with `dialog-accept` or `dialog-dismiss`."))
        }
        Some(Modal::FileChooser) => Err(Error::new(Code::Dialog, "a file chooser is open")
            .hint("Answer it with `upload FILE`, or cancel it with `upload` alone.")),
        Some(Modal::HeldNavigation) => {
            Err(Error::new(Code::ApprovalRequired, "the tab is waiting for a held write")
                .hint("A person answers with `refrain approve ID` or `refrain deny ID`."))
        }
    }
}
