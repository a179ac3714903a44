//! Applies a context's events to its state.

use std::sync::Arc;

use refrain_language::Dialog;
use tokio::time::Instant;

use super::state::{Document, DownloadState, InFlight};
use super::{Driver, Load, Shared, State, WORLD_NAME, World};
use crate::protocol::{
    CdpSession, DialogEvent, DownloadEvent, DragIntercepted, Event, EventIds, FrameEvent,
    FrameNavigated, HttpMessage, HttpSummary, RequestEvent, WorldCreated, WorldDescription,
    WorldDestroyed,
};

/// The kinds of request whose responses change what a page does.
const AWAITED_TYPES: &[&str] = &["Fetch", "XHR", "Script", "Stylesheet"];
const MAX_DIALOGS_KEPT: usize = 20;

pub(crate) fn apply(context: &Arc<Shared>, event: &Event<'_>) {
    let (domain, name) = event.method.split_once('.').unwrap_or_default();
    context.update(|state| match domain {
        "Page" if name == "javascriptDialogOpening" => match context.driver() {
            Driver::Program | Driver::Pausable => dialog(state, event),
            Driver::Commands if state.step.dialog.is_some() => dialog(state, event),
            Driver::Commands | Driver::Person => None,
        },
        "Page" => page(state, name, event),
        "Runtime" => runtime(state, name, event),
        "Network" => network(state, name, event),
        "Browser" => download(state, event),
        "Input" => event.read().map(|DragIntercepted { data }| state.step.drag = Some(data)),
        _ => target(state, name, event),
    });
    super::initiator::apply(context, event);
    super::sockets::apply(context, event);
    context.config.observer.iter().for_each(|observer| observer.event(context, event));
}

fn page(state: &mut State, name: &str, event: &Event<'_>) -> Option<()> {
    if name == "frameNavigated" {
        return navigated(state, event);
    }
    let FrameEvent {
        frame_id: id, parent_frame_id, reason, disposition, url, backend_node_id, ..
    } = event.read()?;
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
    let FrameNavigated { frame: page } = event.read()?;
    if !page.url.starts_with("about:") {
        state.reuse.navigated(&page.security_origin);
    }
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
    let DialogEvent { kind, message, default_prompt, .. } = event.read().unwrap_or_default();
    let needs_answer = !matches!(kind.as_str(), "alert" | "beforeunload");
    let (accept, answer) = match &state.step.dialog {
        Some(Dialog::Accept(answer)) => (true, answer.clone().or(default_prompt)),
        Some(Dialog::Dismiss) => (false, None),
        None => (!needs_answer, None),
    };
    drop(event.session.handle_dialog(accept, answer));
    if state.step.dialogs.len() < MAX_DIALOGS_KEPT {
        state.step.dialogs.push((message, needs_answer && state.step.dialog.is_none()));
    }
    Some(())
}

fn runtime(state: &mut State, name: &str, event: &Event<'_>) -> Option<()> {
    match name {
        "executionContextCreated" => {
            let WorldCreated { context: WorldDescription { id, name, unique_id, aux_data } } =
                event.read()?;
            let frame = aux_data.frame_id.filter(|_| name == WORLD_NAME)?;
            state.frame(&frame).world =
                Some(World { session: event.session.clone(), id, unique_id });
        }
        "executionContextDestroyed" => {
            let WorldDestroyed { execution_context_unique_id: id } = event.read()?;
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
    if name == "responseReceivedExtraInfo" && !state.on_cookies.is_empty() {
        let waiter = state.on_cookies.remove(&event.read::<EventIds>()?.request_id?)?;
        let mut headers = event.read::<HttpMessage>()?.headers.into_iter();
        let cookies = headers.find(|(name, _)| name.eq_ignore_ascii_case("set-cookie"));
        return waiter.send(cookies.map(|(_, lines)| lines)).ok();
    }
    let is_progress = matches!(name, "requestWillBeSent" | "responseReceived" | "dataReceived");
    (is_progress || matches!(name, "loadingFinished" | "loadingFailed")).then_some(())?;
    let RequestEvent { request_id: id, frame_id, kind, request, response, error_text, .. } =
        event.read::<RequestEvent<HttpSummary>>()?;
    let (request, response) = (request.unwrap_or_default(), response.unwrap_or_default());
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
            let (began, frame, last_data) = (state.activity, frame_id, Instant::now());
            let request =
                InFlight { began, address, frame, session, last_data, has_response: false };
            state.requests.insert(id, request);
        }
        return Some(());
    }
    if name == "responseReceived" {
        if kind == "Document" {
            let page = event.read::<RequestEvent<HttpMessage>>()?.response?;
            super::takeover::note_headers(state, &page.headers);
        }
        state.reuse.responded(&id);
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
        (request.has_response, request.last_data) = (true, Instant::now());
    }
    Some(())
}

fn download(state: &mut State, event: &Event<'_>) -> Option<()> {
    let DownloadEvent { guid, frame_id, suggested_filename, state: progress } = event.read()?;
    if let Some(name) = suggested_filename {
        // Chromium may resume it by itself.
        state.reuse.note_leftover();
        state.step.downloads.push(DownloadState { guid, name, is_complete: None });
        let frame = state.frames.get_mut(&frame_id?);
        frame.filter(|frame| !matches!(frame.load, Load::Committed(_)))?.load = Load::Idle;
    } else if progress.as_deref() != Some("inProgress") {
        state.step.downloads.iter_mut().find(|download| download.guid == guid)?.is_complete =
            Some(progress? == "completed");
    }
    Some(())
}

fn target(state: &mut State, name: &str, event: &Event<'_>) -> Option<()> {
    match name {
        "targetCrashed" => {
            end_session(state, &event.session);
            state.tabs.iter_mut().find(|tab| tab.session.id() == event.session.id())?.has_crashed =
                true;
        }
        "detachedFromTarget" => {
            let session = event.session.child(&event.read::<EventIds>()?.session_id?);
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

fn end_session(state: &mut State, session: &CdpSession) {
    session.abandon();
    state.sockets.forget_session(session.id());
    forget_worlds(state, |world| world.session.id() == session.id());
    state.requests.retain(|_, request| request.session.as_deref() != session.id());
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{CdpSession, Event, Load, State};
    use crate::context::Pending;

    fn one_tab() -> State {
        let mut state = State::default();
        state.add_tab("tab".into(), CdpSession::disconnected());
        state
    }

    fn feed(state: &mut State, method: &str, params: Value) {
        let params = serde_json::value::to_raw_value(&params).unwrap();
        let event = Event { session: state.tabs[0].session.clone(), method, params: &params };
        match method.split_once('.').unwrap() {
            ("Page", name) => super::page(state, name, &event),
            (_, name) => super::network(state, name, &event),
        };
    }

    fn request(state: &mut State, kind: &str, method: &str, url: &str) {
        let request = json!({ "method": method, "url": url });
        let params =
            json!({ "requestId": url, "frameId": "tab", "type": kind, "request": request });
        feed(state, "Network.requestWillBeSent", params);
    }

    #[tokio::test]
    async fn only_a_page_that_was_loaded_by_get_can_be_loaded_again() {
        let mut state = one_tab();
        for (method, url) in [("GET", "http://shop.test/form"), ("POST", "http://shop.test/done")] {
            request(&mut state, "Document", method, url);
            feed(&mut state, "Page.frameStartedLoading", json!({ "frameId": "tab" }));
            assert!(state.pending(0) == Pending::Page);
            feed(
                &mut state,
                "Page.frameNavigated",
                json!({ "frame": { "id": "tab", "url": url } }),
            );
            let frame = state.main_frame().unwrap();
            assert!(matches!(frame.load, Load::Committed(_)));
            assert_eq!((&*frame.url, frame.was_posted), (url, method == "POST"));
            assert_eq!(state.tabs[0].last_get.as_deref(), Some("http://shop.test/form"));
        }
    }

    #[tokio::test]
    async fn a_step_waits_for_the_requests_that_change_a_page_until_they_end() {
        let url = "http://shop.test/a";
        for (kind, is_awaited) in [("Fetch", true), ("Script", true), ("Image", false)] {
            let mut state = one_tab();
            request(&mut state, kind, "GET", url);
            assert_eq!(state.pending(0) != Pending::Nothing, is_awaited, "{kind}");
            assert!(state.pending(state.activity) == Pending::Nothing, "it began before the step");
            feed(&mut state, "Network.loadingFinished", json!({ "requestId": url }));
            assert!(state.pending(0) == Pending::Nothing);
        }
    }

    #[tokio::test]
    async fn a_frame_outlives_a_process_swap_and_not_a_removal() {
        let mut state = one_tab();
        for (frame, parent) in [("outer", "tab"), ("inner", "outer")] {
            feed(
                &mut state,
                "Page.frameAttached",
                json!({ "frameId": frame, "parentFrameId": parent }),
            );
        }
        for (reason, left) in [("swap", &["tab", "outer", "inner"][..]), ("remove", &["tab"])] {
            feed(&mut state, "Page.frameDetached", json!({ "frameId": "outer", "reason": reason }));
            assert_eq!(state.frames_of_tab(), left);
        }
    }
}
