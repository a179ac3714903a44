//! Sets up each tab, frame and worker while it is still paused, so that it does nothing unseen.

use chromiumoxide_cdp::cdp::browser_protocol::{emulation, network, page, target};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde::Deserialize;

use crate::context::Shared;
use crate::state::Tab;
use crate::transport::Session;
use crate::world;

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
    pub browser_context_id: Option<String>,
    opener_frame_id: Option<String>,
}

pub(crate) fn auto_attach() -> target::SetAutoAttachParams {
    target::SetAutoAttachParams {
        flatten: Some(true),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

/// A session carries out its commands in order, so none is awaited before the one that resumes it.
pub(crate) fn set_up(context: &Shared, session: &Session, target: &TargetInfo) {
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
    if matches!(target.kind.as_str(), "page" | "iframe") {
        session.fire(page::EnableParams::default());
        session.fire(runtime::EnableParams::default());
        session.fire(script(include_str!("page/timers.js"), None));
        session.fire(script(
            &world::script(context.tap.as_ref().map_or("", |tap| tap.script())),
            Some(world::NAME),
        ));
        match &context.tap {
            Some(tap) => tap.set_up(session),
            None => session.fire(page::SetInterceptFileChooserDialogParams::new(true)),
        }
    }
    // Bodies are read where requests pause, so the browser need neither keep nor repeat them here.
    session.fire(network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        max_post_data_size: Some(1),
        ..Default::default()
    });
    session.fire(auto_attach());
    session.fire(runtime::RunIfWaitingForDebuggerParams::default());
}
