//! Keeps a session's state up to date with its context, and passes on what a recording needs.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::PageEvent;
use super::recording::{listener_of, start_in_new_world};
use super::screencast::take_frame;
use crate::context::{Driver, INPUT_BINDING, Observer, OpenDialog, Shared, State, page_scripts};
use crate::interceptor::{Paused, Watcher};
use crate::monitor::read_console_message;
use crate::protocol::{
    BindingCalled, CdpSession, DialogEvent, DownloadEvent, Event, EventIds, FrameEvent,
    FrameNavigated, NavigatedFrame, TargetInfo,
};
use crate::record::{
    LISTENING_SCRIPTS, MAX_REPORTED_BODY, NAMING_SCRIPTS, add_binding, watch_closing,
};

/// Limits the origins whose storage is saved, as a page could have frames on very many hosts.
const MAX_ORIGINS: usize = 500;

const MAX_RESPONSE: i64 = 8 << 20;

pub(crate) struct SessionObserver;

impl Observer for SessionObserver {
    /// The recorder's listeners run only once a recording starts.
    fn script(&self) -> String {
        let own = page_scripts! {
            "snapshot/roles.js" "snapshot/names.js" "snapshot/refs.js" "snapshot/outline.js"
            "snapshot/nodes.js" "session/overlays.js"
        };
        let (command, api) =
            (page_scripts!("recorder/command.js"), page_scripts!("session/session_api.js"));
        format!(
            "{own}{NAMING_SCRIPTS}function loadRecorder() {{{LISTENING_SCRIPTS}{command}}}{api}"
        )
    }

    fn attached(
        &self,
        context: &Shared,
        parent: &CdpSession,
        own: &CdpSession,
        target: &TargetInfo,
    ) {
        own.enable_network(MAX_RESPONSE, MAX_REPORTED_BODY);
        own.enable_log();
        let is_tab = target.kind == "page";
        if is_tab && context.config.is_mobile {
            own.emulate_phone();
        } else if is_tab && !context.is_headed && context.config.driver == Driver::Commands {
            drop(own.set_viewport((1280, 720), 1.0, false));
        }
        if is_tab && listener_of(context).is_some() {
            watch_closing(own);
        }
        if target.has_document() {
            add_binding(own);
        }
        context.update(|state| {
            let data = state.observer.session();
            let tab = if is_tab { Some(target.target_id.clone()) } else { data.tab_of(parent) };
            data.sessions.insert(own.id().unwrap_or_default().to_owned(), (own.clone(), tab));
            state.expects_opening &= !is_tab;
            if is_tab && target.opener_id.is_some() {
                data.push_event(PageEvent::Popup(target.target_id.clone()));
            }
            if !data.emulation.is_default() {
                drop(data.emulation.apply(own));
            }
        });
    }

    fn event(&self, context: &Arc<Shared>, event: &Event<'_>) {
        context.update(|state| apply(context, state, event));
        if let Some(listener) = listener_of(context) {
            listener.event(context, event);
            start_in_new_world(context, event);
        }
    }

    fn request(&self, context: &Shared, request: &Paused) -> Vec<Box<dyn Watcher>> {
        let for_backlog = context.state.lock().observer.session().backlog.note(request);
        let for_recording =
            listener_of(context).and_then(|listener| listener.note(request.clone()));
        for_backlog.into_iter().chain(for_recording).collect()
    }

    fn message(&self, context: &Shared, message: &Paused) {
        self.request(context, message);
    }
}

fn apply(context: &Shared, state: &mut State, event: &Event<'_>) -> Option<()> {
    let (data, session) = (state.observer.session(), event.session.id());
    match event.method {
        // A macro's own steps deal with these.
        "Page.javascriptDialogOpening" | "Page.fileChooserOpened"
            if context.driver() == Driver::Program => {}
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => {
            let (tab, message) = (data.tab_of(&event.session)?, read_console_message(event)?);
            if message.level == "error" {
                data.push_event(PageEvent::ConsoleError(message.text.clone()));
            }
            data.consoles.entry(tab).or_default().add(message);
        }
        method if method.starts_with("Network.") => {
            let tab = data.tab_of(&event.session)?;
            data.network_logs.entry(tab).or_default().apply(event);
        }
        "Runtime.bindingCalled" => {
            data.backlog.has_had_input |= event.read::<BindingCalled>()?.name == INPUT_BINDING;
        }
        "Page.screencastFrame" => take_frame(data, event)?,
        "Page.javascriptDialogOpening" => {
            let DialogEvent { kind, message, default_prompt, .. } =
                event.read().unwrap_or_default();
            data.push_event(PageEvent::Dialog { kind: kind.clone(), message: message.clone() });
            if state.step.dialog.is_none() {
                let session = event.session.clone();
                state.dialogs.push(OpenDialog { session, kind, message, default_prompt });
                state.stalls += 1;
            }
        }
        "Page.javascriptDialogClosed" => state.dialogs.retain(|open| open.session.id() != session),
        "Page.fileChooserOpened" if context.intercepts_choosers.load(Ordering::Relaxed) => {
            state.chooser =
                Some((event.session.clone(), event.read::<FrameEvent>()?.backend_node_id?));
        }
        "Page.windowOpen" => state.expects_opening = state.step.new_tabs.is_empty(),
        "Page.frameNavigated" => {
            let NavigatedFrame { id, security_origin: origin, .. } =
                event.read::<FrameNavigated>()?.frame;
            if origin.starts_with("http") && data.origins.len() < MAX_ORIGINS {
                data.origins.insert(origin);
            }
            if data.tab_of(&event.session)? == id {
                data.consoles.remove(&id);
                state.chooser.take_if(|(owner, _)| owner.id() == session);
            }
        }
        "Browser.downloadWillBegin" => {
            let DownloadEvent { guid, suggested_filename, .. } = event.read()?;
            let name = suggested_filename?;
            data.push_event(PageEvent::Downloading { name: name.clone() });
            data.downloads.insert(guid, name);
            state.expects_opening = false;
        }
        "Browser.downloadProgress" => {
            let DownloadEvent { guid, state: progress, .. } = event.read()?;
            let end = progress.filter(|progress| progress != "inProgress")?;
            let name = data.downloads.remove(&guid)?;
            let path = (end == "completed").then(|| context.downloads.join(guid));
            data.push_event(PageEvent::Downloaded { name, path });
        }
        "Inspector.targetCrashed" => {
            state.dialogs.retain(|open| open.session.id() != session);
            state.chooser.take_if(|(owner, _)| owner.id() == session);
            state.tabs.iter().find(|tab| tab.session.id() == session)?;
            data.push_event(PageEvent::Crashed);
        }
        "Target.detachedFromTarget" => {
            let gone = event.read::<EventIds>()?.session_id?;
            state.dialogs.retain(|open| open.session.id() != Some(&gone));
            state.chooser.take_if(|(owner, _)| owner.id() == Some(&gone));
            let tab = data.sessions.remove(&gone)?.1?;
            if state.tabs.iter().all(|open| open.id != tab) {
                data.consoles.remove(&tab);
                data.network_logs.remove(&tab);
            }
        }
        _ => {}
    }
    Some(())
}

#[cfg(test)]
mod tests {
    /// A second function of one name would silently replace the first.
    #[test]
    fn page_scripts_declare_each_function_once() {
        let session = std::sync::Arc::new(super::SessionObserver);
        let observer = crate::monitor::Monitor::new(drop).around(Some(session));
        let all = crate::context::world_script(&observer.script());
        let declaration = regex::Regex::new(r"(?m)^(?:async )?function\*? (\w+)").unwrap();
        let mut seen = std::collections::HashSet::new();
        for name in declaration.captures_iter(&all) {
            assert!(seen.insert(name[1].to_owned()), "`{}` is declared twice", &name[1]);
        }
    }
}
