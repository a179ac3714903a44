//! Runs a step in a session, which adds operations to it and may record it.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use refrain_language::{Action, Code, Dialog, Error, Operation, Result, Target, Value};
use serde_json::json;

use super::SessionState;
use super::emulation::Emulation;
use super::recording::CommandRecorder;
use crate::context::Modal;
use crate::locate::{Attempt, ElementContext, Found};
use crate::protocol::NodeRef;
use crate::record::targets_for;
use crate::step::{Done, Execution, Extension, acknowledged};

/// A background tab may be stuck in a script. It applies the settings later, without our waiting.
const SETTING_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) async fn run_in_session(execution: Execution<'_>) -> Result<Done> {
    let (context, action) = (execution.context, &execution.step.action);
    context.update(|state| {
        let data = state.observer.session();
        let is_waiting = matches!(action, Action::Operate(Operation::Settle));
        data.title = None;
        data.backlog.has_had_input |= !action.is_observation() && !is_waiting;
    });
    let extension = SessionStep(CommandRecorder::begin(context, execution.step).await);
    // Bound again, so that it may borrow `extension`.
    let mut execution = execution;
    execution.extension = Some(&extension);
    let result = execution.run().await;
    if let Some(recorded) = &extension.0 {
        let has_landed = execution.acted_in.is_some() && !matches!(action, Action::Fill { .. });
        if result.is_err() && !has_landed {
            recorded.retract();
        }
        recorded.end(context);
    }
    context.update(|state| state.step.dialog = None);
    execution.finish(result)
}

struct SessionStep(Option<CommandRecorder>);

#[async_trait]
impl Extension for SessionStep {
    async fn operate(&self, execution: &mut Execution<'_>, operation: &Operation) -> Attempt {
        execution.operate(operation).await
    }

    async fn before_goto(&self, execution: &mut Execution<'_>) -> Attempt {
        execution.replace_lost_tab().await?;
        execution.context.update(|state| {
            state.chooser = None;
            let tab = state.current().ok()?.id.clone();
            state.observer.session().network_logs.remove(&tab)
        });
        Ok(())
    }

    async fn before_input(&self, execution: &Execution<'_>, found: &Found) -> Result<()> {
        let Some(recorded) = &self.0 else { return Ok(()) };
        recorded.report(execution, found).await
    }

    fn inspects_input(&self) -> bool {
        self.0.is_some()
    }
}

impl Execution<'_> {
    #[deny(clippy::wildcard_enum_match_arm)]
    async fn operate(&mut self, operation: &Operation) -> Attempt {
        let unsupported = || Err(Error::input(format!("the browser cannot {}", operation.name())));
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
            Operation::MouseMove { x, y } => self.move_mouse(*x, *y, 1).await,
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
            Operation::Cookies => self.set_value(json!(self.cookies().await?)),
            Operation::SetCookie(cookie) => self.set_cookie(cookie).await,
            Operation::DeleteCookies { name } => self.delete_cookies(name.as_deref()).await,
            Operation::ReadStorage { area } => self.use_storage(*area, None).await,
            Operation::WriteStorage { area, key, value } => {
                self.use_storage(*area, Some((key, value))).await
            }
            Operation::SaveState => self.save_state().await,
            Operation::LoadState(state) => self.load_state(state).await,
            Operation::Emulate { feature, value } => {
                let change = |emulation: &mut Emulation| match value {
                    Some(value) => drop(emulation.media.insert(feature.clone(), value.clone())),
                    None => drop(emulation.media.remove(feature)),
                };
                self.emulate(change).await
            }
            Operation::SetOffline(is_offline) => {
                self.emulate(|emulation| emulation.is_offline = *is_offline).await
            }
            Operation::Console { clears } => self.return_log(|data, tab| {
                let messages = json!(data.consoles.get(tab).map(|console| &console.messages));
                data.consoles.retain(|own, _| !*clears || own != tab);
                messages
            }),
            Operation::Requests { clears } => self.return_log(|data, tab| {
                let logged = data.network_logs.get(tab).into_iter().flat_map(|log| &log.requests);
                let requests = logged.map(|logged| json!(logged.exchange)).collect();
                data.network_logs.retain(|own, _| !*clears || own != tab);
                requests
            }),
            Operation::ResponseBody { number } => self.response_body(*number).await,
            // The host performs these itself.
            Operation::AddRoute(_) | Operation::RemoveRoutes { .. } => unsupported()?,
            // `Operation` is non-exhaustive. The lint above fails if a variant can reach this arm.
            _ => unsupported()?,
        }
    }

    /// Opens a new tab if the current one has crashed or been closed.
    async fn replace_lost_tab(&mut self) -> Attempt {
        let crashed = match self.context.state.lock().current_or_crashed() {
            Some(tab) if !tab.has_crashed => return Ok(()),
            lost => lost.map(|tab| tab.id.clone()),
        };
        self.context.open_tab().await?;
        let index =
            self.context.state.lock().tabs.iter().position(|tab| Some(&tab.id) == crashed.as_ref());
        if index.is_some() { self.close_tab_at(index).await } else { Ok(()) }
    }

    pub(super) fn set_value(&mut self, value: Value) -> Attempt {
        self.done.value = Some(value);
        Ok(())
    }

    fn return_log(&mut self, take: impl FnOnce(&mut SessionState, &str) -> Value) -> Attempt {
        let log = self.context.update(|state| {
            let tab = state.current_or_crashed()?.id.clone();
            Some(take(state.observer.session(), &tab)).filter(Value::is_array)
        });
        self.set_value(log.unwrap_or(json!([])))
    }

    async fn describe(&mut self, target: &Target) -> Attempt {
        let (found, _) = self.find(target, false).await?;
        let scene: ElementContext = found.ask("scene").await?;
        // A label stands for its field.
        let (_, element) = self.find(target, true).await?;
        self.set_value(json!({ "scene": scene, "is_secret": element.is_meant_for_secrets }))
    }

    async fn name(&mut self, target: &Target) -> Attempt {
        let (found, _) = self.find(target, false).await?;
        self.set_value(json!(targets_for(self.context, &found).await?))
    }

    async fn emulate(&mut self, change: impl FnOnce(&mut Emulation)) -> Attempt {
        self.begin_on_tab().await?;
        let applying: Vec<_> = self.context.update(|state| {
            let data = state.observer.session();
            change(&mut data.emulation);
            data.sessions.values().map(|(session, _)| data.emulation.apply(session)).collect()
        });
        let _ = tokio::time::timeout(SETTING_TIMEOUT, join_all(applying)).await;
        Ok(())
    }

    async fn answer_dialog(&mut self, answer: &Dialog) -> Attempt {
        if *answer == Dialog::Dismiss && self.context.state.lock().modals() == [Modal::FileChooser]
        {
            return self.choose_files(&[]).await;
        }
        self.ask_hook(None).await?;
        let dialog = self.context.update(|state| {
            state.step.began = state.activity;
            (!state.dialogs.is_empty()).then(|| state.dialogs.remove(0))
        });
        let dialog = dialog.ok_or_else(|| Error::new(Code::Dialog, "no dialog is open"))?;
        let (accept, prompt_text) = match answer {
            Dialog::Accept(text) => (true, text.clone().or(dialog.default_prompt)),
            Dialog::Dismiss => (false, None),
        };
        let handling = dialog.session.handle_dialog(accept, prompt_text);
        Ok(acknowledged(handling.await)?)
    }

    async fn choose_files(&mut self, files: &[String]) -> Attempt {
        self.begin_on_tab().await?;
        let (session, field) =
            self.context.update(|state| state.chooser.take()).ok_or_else(|| {
                Error::new(Code::Dialog, "no file chooser is open")
                    .hint("Click the file field, or the button that opens it, first.")
            })?;
        if !files.is_empty() {
            session.set_files(NodeRef::Backend(field), files).await.map_err(Error::from)?;
        }
        Ok(())
    }

    async fn response_body(&mut self, number: usize) -> Attempt {
        let logged = self.context.update(|state| {
            let tab = state.current().ok()?.id.clone();
            let requests = &state.observer.session().network_logs.get(&tab)?.requests;
            let logged = requests.iter().find(|logged| logged.exchange.number == number)?;
            (!logged.is_redirected).then(|| (logged.session.clone(), logged.id.clone()))
        });
        let lost = || {
            Error::new(Code::NotFound, format!("the browser has no body for request {number}"))
                .hint("It keeps none for a redirect, for an earlier page, or over 8 MB.")
        };
        let (session, id) = logged.ok_or_else(lost)?;
        let reply = session.response_body(&id).await.map_err(|_| lost())?;
        if !reply.base64_encoded {
            return self.set_value(reply.body.into());
        }
        self.done.file = Some(reply.into_bytes().ok_or_else(lost)?);
        Ok(())
    }
}
