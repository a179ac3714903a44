//! Applies events to what only a live context keeps.

use serde::Deserialize;

use super::{Happening, OpenDialog};
use crate::context::Shared;
use crate::state::State;
use crate::transport::Event;

/// A page that asks for more, as one with a frame for each of many hosts could, gets no more saved.
const MAX_ORIGINS: usize = 500;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    #[serde(rename = "type")]
    kind: String,
    message: String,
    default_prompt: Option<String>,
    backend_node_id: Option<i64>,
    session_id: String,
    guid: String,
    suggested_filename: String,
    state: String,
    frame: Frame,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Frame {
    id: String,
    security_origin: String,
}

pub(crate) fn apply(context: &Shared, state: &mut State, event: &Event<'_>) -> Option<()> {
    let (live, session) = (&mut state.live, event.session.id());
    let fields = || event.read::<Fields>().unwrap_or_default();
    match event.method {
        "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" | "Log.entryAdded" => {
            let (tab, message) = (live.tab_of(&event.session)?, super::console::read(event)?);
            if message.level == "error" {
                live.tell(Happening::ConsoleError(message.text.clone()));
            }
            live.consoles.entry(tab).or_default().add(message);
        }
        method if method.starts_with("Network.") => {
            let tab = live.tab_of(&event.session)?;
            live.traffic.entry(tab).or_default().apply(event);
        }
        "Page.screencastFrame" => super::cast::take_frame(live, event)?,
        "Page.javascriptDialogOpening" => {
            let Fields { kind, message, default_prompt: default_answer, .. } = fields();
            live.tell(Happening::Dialog { kind: kind.clone(), message: message.clone() });
            if state.step.dialog.is_none() {
                let session = event.session.clone();
                live.dialogs.push(OpenDialog { session, kind, message, default_answer });
                live.stalls += 1;
            }
        }
        "Page.javascriptDialogClosed" => live.dialogs.retain(|open| open.session.id() != session),
        "Page.fileChooserOpened" if context.intercepts_choosers() => {
            live.chooser = Some((event.session.clone(), fields().backend_node_id?));
        }
        "Page.windowOpen" => live.is_expecting = state.step.new_tabs.is_empty(),
        "Page.frameNavigated" => {
            let Frame { id, security_origin: origin } = fields().frame;
            if origin.starts_with("http") && live.origins.len() < MAX_ORIGINS {
                live.origins.insert(origin);
            }
            if live.tab_of(&event.session)? == id {
                live.consoles.remove(&id);
                live.chooser.take_if(|(owner, _)| owner.id() == session);
            }
        }
        "Browser.downloadWillBegin" => {
            let Fields { guid, suggested_filename: name, .. } = fields();
            live.tell(Happening::Downloading { name: name.clone() });
            live.downloads.insert(guid, name);
            live.is_expecting = false;
        }
        "Browser.downloadProgress" => {
            let ended = Some(fields()).filter(|fields| fields.state != "inProgress")?;
            let name = live.downloads.remove(&ended.guid)?;
            let path = (ended.state == "completed").then(|| context.downloads.join(ended.guid));
            live.tell(Happening::Downloaded { name, path });
        }
        "Inspector.targetCrashed" => {
            live.dialogs.retain(|open| open.session.id() != session);
            live.chooser.take_if(|(owner, _)| owner.id() == session);
            state.tabs.iter().find(|tab| tab.session.id() == session)?;
            live.tell(Happening::Crashed);
        }
        "Target.detachedFromTarget" => {
            let gone = fields().session_id;
            live.dialogs.retain(|open| open.session.id() != Some(&gone));
            live.chooser.take_if(|(owner, _)| owner.id() == Some(&gone));
            let tab = live.sessions.remove(&gone)?.1?;
            if state.tabs.iter().all(|open| open.id != tab) {
                live.consoles.remove(&tab);
                live.traffic.remove(&tab);
            }
        }
        _ => {}
    }
    Some(())
}
