//! Sets up each tab, frame and worker while it is still paused, so that it does nothing unseen.

use std::sync::atomic::Ordering;

use refrain_gate::TargetKind;

use super::world::world_script;
use super::{Config, Driver, Shared, WORLD_NAME, page_scripts};
use crate::protocol::{CdpSession, TargetInfo};

const PAGE_WORLD_SCRIPTS: &str = page_scripts!("main_world/timers.js" "main_world/file_picker.js");

/// A target runs its commands in order, so it is resumed without waiting for their replies.
pub(super) fn set_up(
    context: &Shared,
    parent: &CdpSession,
    session: &CdpSession,
    target: &TargetInfo,
) {
    let Config { observer, driver, presentation, .. } = &context.config;
    let kind = match target.kind.as_str() {
        "page" => TargetKind::Tab,
        "iframe" | "worker" => TargetKind::PartOfPage,
        _ => TargetKind::Independent,
    };
    if !context.state.lock().reuse.attached(kind) {
        tracing::debug!(target.kind, "closed a reused context for a target that may be a leftover");
        return context.closed.cancel();
    }
    if kind == TargetKind::Tab {
        context.update(|state| {
            state.add_tab(target.target_id.clone(), session.clone());
            state.frame(&target.target_id).site =
                target.opener_frame_id.as_ref().and_then(|opener| state.site_of(opener));
        });
        session.emulate_focus();
    }
    // A saved profile's service worker can start with no page of its site.
    if let (Some(network), "service_worker") = (&context.relay.local_network, target.kind.as_str())
    {
        network.note_page(&target.url);
    }
    let is_duplicate = target.kind == "service_worker" && parent.id().is_some();
    super::sockets::set_up(context, session, target.has_document(), is_duplicate);
    if target.has_document() {
        session.enable_page();
        session.enable_runtime();
        session.add_script(PAGE_WORLD_SCRIPTS, None);
        if let Some(shift) = context.config.clock_shift_ms {
            let script = include_str!("../page/main_world/clock.js");
            session.add_script(&format!("({script})({shift})"), None);
        }
        if *driver != Driver::Person && !context.is_shared_with_person() {
            session.add_script(include_str!("../page/main_world/printing.js"), None);
        }
        super::presentation::apply(presentation, session, target.kind == "page");
        let extra = observer.as_ref().map_or(String::new(), |observer| observer.script());
        session.add_script(&world_script(&extra), Some(WORLD_NAME));
        if *driver != Driver::Person {
            session.intercept_file_choosers(context.intercepts_choosers.load(Ordering::Relaxed));
        }
    }
    match observer {
        Some(observer) => observer.attached(context, parent, session, target),
        // Bodies are read where requests pause, so the browser need not keep or report them.
        None => session.enable_network(0, 1),
    }
    drop(session.auto_attach());
    session.resume();
}
