//! Sets up each tab, frame and worker while it is still paused, so that it does nothing unseen.

use chromiumoxide_cdp::cdp::browser_protocol::{emulation, log, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;

use crate::context::Shared;
use crate::live::{self, Happening, LiveOptions};
use crate::state::Tab;
use crate::transport::Session;
use crate::world;

const PAGE_WORLD_SCRIPTS: &str =
    concat!(include_str!("page/timers.js"), include_str!("page/file_picker.js"));
/// The largest response that a recording keeps for its rehearsal.
const MAX_RECORDED_BODY: i64 = 32 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attached {
    pub session_id: String,
    pub target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetInfo {
    pub target_id: String,
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    url: String,
    pub browser_context_id: Option<String>,
    opener_id: Option<String>,
    opener_frame_id: Option<String>,
}

pub(crate) fn auto_attach() -> target::SetAutoAttachParams {
    target::SetAutoAttachParams {
        flatten: Some(true),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

/// A session carries out its commands in order, so none is awaited before the one that resumes it.
pub(crate) fn set_up(context: &Shared, parent: &Session, session: &Session, target: &TargetInfo) {
    let script = |source: &str, world: Option<&str>| page::AddScriptToEvaluateOnNewDocumentParams {
        world_name: world.map(str::to_owned),
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
    };
    if target.kind == "page" {
        context.update(|state| {
            state.add_tab(Tab::new(target.target_id.clone(), session.clone()));
            state.frame(&target.target_id).site =
                target.opener_frame_id.as_ref().and_then(|opener| state.site_of(opener));
        });
        session.fire(emulation::SetFocusEmulationEnabledParams::new(true));
    }
    // A saved profile's service worker can start with no page of its site.
    if let (Some(network), "service_worker") = (&context.relay.local_network, target.kind.as_str())
    {
        network.note_page(&target.url);
    }
    let has_document = matches!(target.kind.as_str(), "page" | "iframe");
    let is_twin = target.kind == "service_worker" && parent.id().is_some();
    crate::sockets::set_up(context, session, has_document, is_twin);
    if has_document {
        session.fire(page::EnableParams::default());
        session.fire(runtime::EnableParams::default());
        session.fire(script(PAGE_WORLD_SCRIPTS, None));
        if context.tap.is_none() && !(context.is_headed && context.live.is_some()) {
            session.fire(script(include_str!("page/printing.js"), None));
        }
        crate::presentation::apply(&context.presentation, session, target.kind == "page");
        let extra = context.live.map_or("", |_| live::SCRIPTS);
        let extra = context.tap.as_ref().map_or(extra, |tap| tap.script());
        session.fire(script(&world::script(extra), Some(world::NAME)));
        match &context.tap {
            Some(tap) => tap.set_up(session),
            None => session.fire(page::SetInterceptFileChooserDialogParams::new(
                context.intercepts_choosers(),
            )),
        }
    }
    match context.live {
        Some(options) => set_up_live(context, options, parent, session, target),
        None if context.tap.is_some() => {
            watch_network(session, MAX_RECORDED_BODY, live::traffic::MAX_BODY)
        }
        // Bodies are read where requests pause, so the browser need neither keep nor repeat them here.
        None => watch_network(session, 0, 1),
    }
    session.fire(auto_attach());
    session.fire(runtime::RunIfWaitingForDebuggerParams::default());
}

fn set_up_live(
    context: &Shared,
    options: LiveOptions,
    parent: &Session,
    session: &Session,
    target: &TargetInfo,
) {
    watch_network(session, 8 << 20, live::traffic::MAX_BODY);
    session.fire(log::EnableParams::default());
    let (is_tab, is_recording) = (target.kind == "page", context.recording.lock().is_some());
    if is_tab {
        live::emulation::set_screen(session, options.is_mobile, context.is_headed);
    }
    if is_tab && is_recording {
        crate::record::watch_closing(session);
    }
    if is_tab || target.kind == "iframe" {
        crate::record::add_binding(session);
    }
    context.update(|state| {
        let live = &mut state.live;
        let around = parent.id().and_then(|id| live.sessions.get(id)?.1.clone());
        let tab = if is_tab { Some(target.target_id.clone()) } else { around };
        live.sessions.insert(session.id().unwrap_or_default().to_owned(), (session.clone(), tab));
        live.is_expecting &= !is_tab;
        if is_tab && target.opener_id.is_some() {
            live.tell(Happening::Popup(target.target_id.clone()));
        }
        if !live.emulation.is_default() {
            drop(live.emulation.apply(session));
        }
    });
}

fn watch_network(session: &Session, largest_answer: i64, largest_body: i64) {
    session.fire(network::EnableParams {
        max_total_buffer_size: Some(4 * largest_answer),
        max_resource_buffer_size: Some(largest_answer),
        max_post_data_size: Some(largest_body),
        // Otherwise a body is lost as soon as its page is left.
        enable_durable_messages: Some(largest_answer > 0),
        ..Default::default()
    });
}
