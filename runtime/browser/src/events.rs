//! Applies a context's events to its state.
//!
//! Each is read into a type with only the fields that we use, as the generated types reject a
//! whole event for one value that a newer browser has added.

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::input::EventDragIntercepted;
use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use refrain_language::Dialog;
use serde::Deserialize;
use tokio::time::Instant;

use crate::context::{Shared, Tap};
use crate::state::{Document, DownloadState, InFlight, Load, State};
use crate::transport::{Event, Session};
use crate::world::{self, World};

/// The kinds of request whose answers change what a page does.
const AWAITED_TYPES: &[&str] = &["Fetch", "XHR", "Script", "Stylesheet"];
const MAX_DIALOGS_KEPT: usize = 20;

pub(crate) fn apply(context: &Arc<Shared>, event: &Event<'_>) {
    let (domain, name) = event.method.split_once('.').unwrap_or_default();
    context.update(|state| match domain {
        "Page" if name == "javascriptDialogOpening" && context.tap.is_none() => {
            // In a live context, a dialog that no step expects waits for its own command.
            (context.live.is_none() || state.step.dialog.is_some()).then(|| dialog(state, event))?
        }
        "Page" => page(state, name, event),
        "Runtime" => runtime(state, name, event),
        "Network" => network(state, name, event),
        "Browser" => download(state, event),
        "Input" => event.read().map(|EventDragIntercepted { data }| state.step.drag = Some(data)),
        _ => target(state, name, event),
    });
    crate::initiator::apply(context, event);
    crate::sockets::apply(context, event);
    if context.live.is_some() {
        context.update(|state| crate::live::apply(context, state, event));
    }
    let recording = context.recording.lock().clone().map(|listener| listener as Arc<dyn Tap>);
    if let Some(tap) = context.tap.as_ref().or(recording.as_ref()) {
        tap.event(context, event);
    }
}

fn page(state: &mut State, name: &str, event: &Event<'_>) -> Option<()> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct FrameEvent {
        frame_id: String,
        parent_frame_id: Option<String>,
        reason: String,
        disposition: String,
        url: String,
        backend_node_id: Option<i64>,
    }
    if name == "frameNavigated" {
        return navigated(state, event);
    }
    let FrameEvent { frame_id: id, parent_frame_id, reason, disposition, url, backend_node_id } =
        event.read()?;
    match name {
        "frameAttached" => state.frame(&id).parent = parent_frame_id,
        "frameDetached" if reason != "swap" => state.remove_frame(&id),
        "frameRequestedNavigation" if disposition == "currentTab" => {
            state.begin_load(&id, Load::Requested(Instant::now()))
        }
        "frameStartedLoading" => state.begin_load(&id, Load::Started),
        "frameStoppedLoading" => state.frames.get_mut(&id)?.load = Load::Idle,
        "navigatedWithinDocument" => {
            let frame = state.frames.get_mut(&id)?;
            frame.url = url;
            if matches!(frame.load, Load::Requested(_)) {
                frame.load = Load::Idle;
            }
            note_address(state, &id)?;
        }
        "fileChooserOpened" => {
            state.step.file_chooser = Some((event.session.clone(), backend_node_id?))
        }
        _ => {}
    }
    Some(())
}

fn navigated(state: &mut State, event: &Event<'_>) -> Option<()> {
    #[derive(Deserialize)]
    struct Navigated {
        frame: NewPage,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct NewPage {
        id: String,
        parent_id: Option<String>,
        url: String,
        url_fragment: Option<String>,
        unreachable_url: Option<String>,
    }
    let Navigated { frame: page } = event.read()?;
    state.empty_frame(&page.id);
    state.begin_load(&page.id, Load::Committed(Instant::now()));
    let frame = state.frame(&page.id);
    frame.parent = page.parent_id.or(frame.parent.take());
    frame.url = page.url + &page.url_fragment.unwrap_or_default();
    if !frame.url.starts_with("about:") {
        frame.site = Some(frame.url.clone());
    } else if frame.parent.is_some() {
        // An inner frame that is blank or inline has its parent's origin.
        frame.site = None;
    }
    frame.was_posted = !frame.document.is_get;
    frame.unreachable = page.unreachable_url;
    frame.scanned = None;
    note_address(state, &page.id)
}

fn note_address(state: &mut State, id: &str) -> Option<()> {
    let frame =
        state.frames.get(id).filter(|frame| !frame.was_posted && frame.url.starts_with("http"))?;
    state.tabs.iter_mut().find(|tab| tab.id == id)?.last_get = Some(frame.url.clone());
    Some(())
}

/// An open dialog stalls its page, so each is answered at once.
fn dialog(state: &mut State, event: &Event<'_>) -> Option<()> {
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Opening {
        #[serde(rename = "type")]
        kind: String,
        message: String,
        default_prompt: Option<String>,
    }
    let Opening { kind, message, default_prompt } = event.read().unwrap_or_default();
    let is_a_question = !matches!(kind.as_str(), "alert" | "beforeunload");
    let (accept, answer) = match &state.step.dialog {
        Some(Dialog::Accept(answer)) => (true, answer.clone().or(default_prompt)),
        Some(Dialog::Dismiss) => (false, None),
        None => (!is_a_question, None),
    };
    event.session.fire(HandleJavaScriptDialogParams { accept, prompt_text: answer });
    if state.step.dialogs.len() < MAX_DIALOGS_KEPT {
        state.step.dialogs.push((message, is_a_question && state.step.dialog.is_none()));
    }
    Some(())
}

fn runtime(state: &mut State, name: &str, event: &Event<'_>) -> Option<()> {
    #[derive(Deserialize)]
    struct Created {
        context: Description,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Description {
        id: i64,
        name: String,
        unique_id: String,
        aux_data: Place,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Place {
        frame_id: String,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Destroyed {
        execution_context_unique_id: String,
    }
    match name {
        "executionContextCreated" => {
            let Created { context } =
                event.read().filter(|created: &Created| created.context.name == world::NAME)?;
            state.frame(&context.aux_data.frame_id).world = Some(World {
                session: event.session.clone(),
                id: context.id,
                unique_id: context.unique_id,
            });
        }
        "executionContextDestroyed" => {
            let Destroyed { execution_context_unique_id: id } = event.read()?;
            forget_worlds(state, |world| world.unique_id == id);
        }
        "executionContextsCleared" => {
            forget_worlds(state, |world| world.session.id() == event.session.id())
        }
        _ => {}
    }
    Some(())
}

fn forget_worlds(state: &mut State, is_gone: impl Fn(&World) -> bool) {
    for frame in state.frames.values_mut() {
        frame.world.take_if(|world| is_gone(world));
    }
}

fn network(state: &mut State, name: &str, event: &Event<'_>) -> Option<()> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct RequestEvent {
        request_id: String,
        frame_id: Option<String>,
        #[serde(rename = "type")]
        kind: String,
        request: Sent,
        response: Received,
        error_text: Option<String>,
    }
    #[derive(Default, Deserialize)]
    struct Sent {
        url: String,
        method: String,
    }
    #[derive(Default, Deserialize)]
    struct Received {
        status: u16,
        #[serde(default)]
        protocol: String,
    }
    if !matches!(
        name,
        "requestWillBeSent"
            | "responseReceived"
            | "dataReceived"
            | "loadingFinished"
            | "loadingFailed"
    ) {
        return None;
    }
    let RequestEvent { request_id: id, frame_id, kind, request, response, error_text } =
        event.read()?;
    if name == "requestWillBeSent" {
        let address = request.url.split('?').next()?.to_owned();
        if kind == "Document" {
            state.frame(&frame_id?).document = Document {
                request: id,
                is_get: request.method == "GET",
                unanswered: Some(request.url),
                ..Document::default()
            };
        } else if AWAITED_TYPES.contains(&kind.as_str())
            && address.starts_with("http")
            && !state.long_polls.contains(&address)
        {
            state.activity += 1;
            let session = event.session.id().map(str::to_owned);
            state.requests.insert(
                id,
                InFlight {
                    began: state.activity,
                    address,
                    frame: frame_id,
                    session,
                    heard: Instant::now(),
                    is_answered: false,
                },
            );
        }
        return Some(());
    }
    if let Some((url, _)) = state.released.remove(&id).filter(|_| !response.protocol.is_empty()) {
        state.speaks_http1.insert(url.origin(), response.protocol.starts_with("http/1"));
    }
    if kind == "Document"
        && let Some(frame) = state.frames.values_mut().find(|frame| frame.document.request == id)
    {
        match name {
            "responseReceived" => frame.document.unanswered = None,
            "loadingFailed" => frame.document.failed_at = state.activity,
            _ => {}
        }
        (frame.document.status, frame.document.error) =
            (Some(response.status).filter(|status| *status != 0), error_text);
    }
    if name == "loadingFailed"
        && let Some(waiter) = state.on_failure.remove(&id)
    {
        let _ = waiter.send(());
    }
    if name.starts_with("loading") {
        state.requests.remove(&id);
    } else if let Some(request) = state.requests.get_mut(&id) {
        (request.is_answered, request.heard) = (true, Instant::now());
    }
    Some(())
}

fn download(state: &mut State, event: &Event<'_>) -> Option<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct DownloadEvent {
        guid: String,
        frame_id: Option<String>,
        suggested_filename: Option<String>,
        state: Option<String>,
    }
    let DownloadEvent { guid, frame_id, suggested_filename, state: progress } = event.read()?;
    if let Some(name) = suggested_filename {
        state.step.downloads.push(DownloadState { guid, name, is_complete: None });
        state
            .frames
            .get_mut(&frame_id?)
            .filter(|frame| !matches!(frame.load, Load::Committed(_)))?
            .load = Load::Idle;
    } else if progress.as_deref() != Some("inProgress") {
        state.step.downloads.iter_mut().find(|download| download.guid == guid)?.is_complete =
            Some(progress? == "completed");
    }
    Some(())
}

fn target(state: &mut State, name: &str, event: &Event<'_>) -> Option<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Detached {
        session_id: String,
    }
    match name {
        "targetCrashed" => {
            end_session(state, &event.session);
            state.tabs.iter_mut().find(|tab| tab.session.id() == event.session.id())?.has_crashed =
                true;
        }
        "detachedFromTarget" => {
            let session = event.session.child(&event.read::<Detached>()?.session_id);
            end_session(state, &session);
            let closed = state
                .tabs
                .remove(state.tabs.iter().position(|tab| tab.session.id() == session.id())?);
            state.remove_frame(&closed.id);
        }
        _ => {}
    }
    Some(())
}

fn end_session(state: &mut State, session: &Session) {
    session.abandon();
    state.sockets.forget_session(session.id());
    forget_worlds(state, |world| world.session.id() == session.id());
    state.requests.retain(|_, request| request.session.as_deref() != session.id());
}
