//! Dialogs, popups and downloads. A script listens before the action, and a flow says it on the step.

use std::collections::HashMap;

use refrain_language::{Capability, Dialog, FlowStep, Template, shorten};

use super::syntax::{Arg, Call, Line};
use crate::import::builder::{Builder, Skipped, unsupported};
use crate::names::UsedNames;

#[derive(Default)]
pub(super) struct Events {
    /// By tab, what its next action sets off.
    expected: HashMap<usize, Expected>,
    /// The promises that an action has kept, each with the tab that it gives.
    kept: HashMap<String, Option<usize>>,
    downloads: UsedNames,
}

#[derive(Default)]
struct Expected {
    dialog: Option<Dialog<Template>>,
    /// The name of its promise, as is the next.
    popup: Option<String>,
    download: Option<String>,
}

impl Events {
    pub fn expect(&mut self, tab: usize, call: &Call, name: Option<&str>) -> Result<(), Skipped> {
        let expected = self.expected.entry(tab).or_default();
        let is_second = match (call.name.as_str(), &call.args[..], name) {
            ("once()", [Arg::Text(event), Arg::Function(handler)], _) if event == "dialog" => {
                expected.dialog.replace(answer(handler)?).is_some()
            }
            ("waitForEvent()", [Arg::Text(event)], Some(name)) if event == "popup" => {
                expected.popup.replace(name.to_owned()).is_some()
            }
            ("waitForEvent()", [Arg::Text(event)], Some(name)) if event == "download" => {
                expected.download.replace(name.to_owned()).is_some()
            }
            _ => return unsupported("a flow waits only for a step's dialog, popup or download"),
        };
        if is_second { unsupported("it waits twice for one kind of event") } else { Ok(()) }
    }

    /// Gives a step in the current tab what the script expects of it.
    pub fn attach(&mut self, step: &mut FlowStep, builder: &mut Builder) {
        let Some(expected) = self.expected.remove(&builder.tabs.wanted) else { return };
        step.dialog = expected.dialog;
        if let Some(promise) = expected.popup {
            step.opens_tab = true;
            self.kept.insert(promise, Some(builder.tabs.open()));
        }
        if let Some(promise) = expected.download {
            let name = self.downloads.claim("download", '_');
            builder.need(Capability::Download);
            builder.header.outputs.push(name.clone());
            step.download = Some(name);
            self.kept.insert(promise, None);
        }
    }

    /// The tab, if the promise is a popup's.
    pub fn awaited(&self, promise: &str) -> Result<Option<usize>, Skipped> {
        self.kept.get(promise).copied().map_or_else(
            || unsupported(format!("no imported step leads to `{}`", shorten(promise, 40))),
            Ok,
        )
    }
}

/// A handler may print, and must give one fixed answer.
fn answer(handler: &[Line]) -> Result<Dialog<Template>, Skipped> {
    let mut lines = handler.iter().filter(|line| line.names() != ["console", "log()"]);
    if let (Some(line), None) = (lines.next(), lines.next())
        && let [_, verb] | [_, verb, "catch()"] = line.names()[..]
    {
        match (verb, &line.calls[1].args[..]) {
            ("dismiss()", []) => return Ok(Dialog::Dismiss),
            ("accept()", []) => return Ok(Dialog::Accept(None)),
            ("accept()", [Arg::Text(text)]) => {
                return Ok(Dialog::Accept(Some(Template::literal(text))));
            }
            _ => {}
        }
    }
    unsupported("its handler does more than accept or dismiss the dialog")
}
