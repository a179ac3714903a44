//! The messages from the page scripts.

use refrain_language::key::Chord;
use refrain_language::{Action, Input, Presentation, Reading, SitePattern, shorten};
use refrain_recorder::draft::{FieldNote, Millis, ObservedStep, Remark};
use serde::Deserialize;

use super::panel::{Mode, Tool};
use super::targets::NamedElement;
use super::{PAGE_TIMEOUT, Recorder};
use crate::context::{Driver, State, World};
use crate::locate::adopt_closed_roots;

const MAX_REMARKS: usize = 20_000;
const NO_TARGET: &str = "That was not recorded: no target could be found for it.";

/// The frame that a message came from, as it was then.
pub(crate) struct Source {
    pub frame: String,
    pub world: World,
    /// The frames around it from the inside out: each one's id, and its parent's world.
    pub around: Vec<(String, World)>,
    pub tab: String,
    /// A frame with no address of its own has its parent's site.
    site: Option<SitePattern>,
    /// It is one of the browser's own pages, such as that of a new tab or of an error.
    is_browsers_own: bool,
}

impl Source {
    pub fn of(state: &State, frame: &str) -> Option<Self> {
        let (mut around, mut site, mut at) = (Vec::new(), None, frame);
        loop {
            let known = state.frames.get(at)?;
            site = site.or(known.url.parse().ok().and_then(|url| SitePattern::of(&url)));
            let Some(parent) = &known.parent else { break };
            around.push((at.to_owned(), state.world(parent)?));
            at = parent;
        }
        Some(Self {
            is_browsers_own: state.frames.get(at)?.url.starts_with("chrome"),
            frame: frame.to_owned(),
            world: state.world(frame)?,
            around,
            tab: at.to_owned(),
            site,
        })
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum PageMessage {
    Ready,
    /// There may be a closed shadow root to hand over.
    Scan,
    Step(Box<ReportedStep>),
    Retract {
        id: u64,
    },
    /// A step changed nothing on its page.
    Idle {
        id: u64,
    },
    Notice {
        text: String,
    },
    /// Something that the person entered cannot be recorded.
    LostInput {
        text: String,
    },
    Mode {
        mode: Mode,
    },
    Moved {
        corner: (i32, i32),
    },
    Tool {
        tool: Tool,
    },
    Remark {
        at: Millis,
        remark: Remark,
    },
    /// A page is about to have its first step.
    #[serde(rename_all = "camelCase")]
    Begun {
        presentation: Box<Presentation>,
        is_signed_in: bool,
    },
    /// The page has put this on the clipboard.
    Copied {
        text: String,
    },
    /// A script is closing the tab.
    Closing,
    /// The page is being left, for another or because its window closes.
    Leaving,
    /// A script is going back or forward.
    Travelling,
    /// From the browser: a file chooser has opened.
    #[serde(skip)]
    Chooser {
        field: Option<i64>,
    },
}

/// A step as a page reports it. A later report with the same id replaces it.
#[derive(Deserialize)]
pub(crate) struct ReportedStep {
    id: u64,
    at: Millis,
    #[serde(rename = "do")]
    verb: String,
    target: Option<NamedElement>,
    to: Option<NamedElement>,
    #[serde(default)]
    values: Vec<String>,
    #[serde(default)]
    field: FieldNote,
    /// Its whole text came from the clipboard.
    #[serde(default, rename = "isPasted")]
    is_pasted: bool,
}

impl Recorder<'_> {
    pub(super) async fn on_page(&mut self, at: Millis, source: &Source, message: PageMessage) {
        let key = |id| (source.world.unique_id.clone(), id);
        // The browser's own pages are no part of a task, though a run may pause on one.
        let is_for_bar = matches!(message, PageMessage::Ready | PageMessage::Tool { .. });
        if source.is_browsers_own && !(is_for_bar && self.panel.is_debugger) {
            return;
        }
        match message {
            PageMessage::Ready => {
                self.names.prepare(&self.context, source);
                source.world.fire("showState", (&self.panel,));
            }
            PageMessage::Scan => {
                let world = source.world.clone();
                tokio::spawn(async move {
                    adopt_closed_roots(&world, world.node("unscanned", ()).await?).await
                });
            }
            PageMessage::Step(reported) => self.on_step(at, source, *reported).await,
            PageMessage::Retract { id } => self.steps.retract(&key(id)),
            PageMessage::Idle { id } => {
                self.steps.retract_if_after(&key(id), self.requests.last_request)
            }
            PageMessage::Notice { text } if !self.panel.is_paused() => self.warn(&text),
            PageMessage::Notice { .. } => {}
            PageMessage::LostInput { text } => self.warn_of_lost_input(&text),
            PageMessage::Mode { mode } => self.set_mode(mode),
            PageMessage::Moved { corner } => {
                self.panel.corner = corner;
                self.update_panels("", false);
            }
            PageMessage::Tool { tool } => self.use_tool(tool),
            PageMessage::Remark { at, remark } if self.notes.remarks.len() < MAX_REMARKS => {
                self.notes.remarks.push((at, remark))
            }
            PageMessage::Begun { presentation, is_signed_in }
                if self.notes.presentation.is_empty() =>
            {
                let may_have_login =
                    self.context.config.driver == Driver::Commands || self.context.id.is_none();
                self.notes.began_signed_in |= is_signed_in && may_have_login;
                if presentation.validate().is_ok() {
                    self.notes.presentation = *presentation;
                }
            }
            PageMessage::Remark { .. } | PageMessage::Begun { .. } => {}
            PageMessage::Copied { text } => self.copied = Some(text),
            PageMessage::Closing => self.tabs.note_closing(&source.tab),
            PageMessage::Leaving => {
                let began = self.requests.leaving.entry(source.tab.clone()).or_insert(at);
                // An earlier leave may have been called off.
                *began = if at > *began + 1000 { at } else { *began };
            }
            PageMessage::Travelling => self.tabs.note_travelling(&source.tab),
            PageMessage::Chooser { .. } if self.panel.is_paused() => {}
            PageMessage::Chooser { field: Some(field) } => {
                let watching = source.world.call_with_node("watchChooser", (), field);
                let _ = tokio::time::timeout(PAGE_TIMEOUT, watching).await;
            }
            PageMessage::Chooser { field: None } => self.warn_of_lost_input(
                "This page asks for a file with no file field, which cannot be recorded.",
            ),
        }
    }

    async fn on_step(&mut self, now: Millis, source: &Source, reported: ReportedStep) {
        let key = (source.world.unique_id.clone(), reported.id);
        let text = reported.values.first().cloned().unwrap_or_default();
        if reported.field.is_secret {
            let print = reported.target.as_ref().map(NamedElement::own_words).unwrap_or_default();
            self.note_secret(key.clone(), &text, &format!("{} {print}", reported.field.name));
        }
        if self.panel.is_paused() {
            return;
        }
        let mut spares = self.names.targets(&self.context, source, reported.target.as_ref()).await;
        let mut spare_ends = self.names.targets(&self.context, source, reported.to.as_ref()).await;
        let [target, to] = [&mut spares, &mut spare_ends]
            .map(|targets| (!targets.is_empty()).then(|| targets.remove(0)));
        let action = match (reported.verb.as_str(), target, to) {
            ("press", ..) if text.parse::<Chord>().is_err() => {
                return self.warn(&format!("The key {} cannot be recorded.", shorten(&text, 30)));
            }
            ("press", target, _) => Action::Press { target, key: text },
            ("drag", Some(target), Some(to)) => Action::Drag { target, to },
            // Paste rather than fill, as in a replay the page may copy another value, such as a new key.
            ("fill", target @ Some(_), _)
                if reported.is_pasted
                    && !reported.field.is_secret
                    && self.copied.as_ref() == Some(&text) =>
            {
                Action::Press { target, key: "ControlOrMeta+v".into() }
            }
            ("fill", Some(target), _) => Action::Fill { target, input: Input::Text(text) },
            ("type", Some(target), _) => Action::Type { target, input: Input::Text(text) },
            ("select", Some(target), _) => Action::Select { target, choices: reported.values },
            ("upload", Some(target), _) => Action::Upload { target, files: reported.values },
            ("scroll", Some(target), _) => Action::Scroll { target, to: text },
            ("read", Some(target), _) => Action::Read { target, what: Reading::Text },
            ("value", Some(target), _) => Action::Read { target, what: Reading::Value },
            ("table", Some(target), _) => Action::Read { target, what: Reading::Table },
            (verb, target, _) => match target.and_then(|target| Action::simple(verb, target)) {
                Some(action) => action,
                None if matches!(verb, "fill" | "type" | "select" | "upload") => {
                    return self.warn_of_lost_input(NO_TARGET);
                }
                None => return self.warn(NO_TARGET),
            },
        };
        if !self.steps.has(&key) {
            self.enter_tab(&source.tab, reported.at);
            // An editor's frame does not see a press on its toolbar, and would merge the typing around it.
            self.close_steps(|world| world.unique_id != source.world.unique_id);
        }
        let step = ObservedStep {
            until: now,
            spares,
            spare_ends,
            field: reported.field,
            site: source.site.clone(),
            ..ObservedStep::new(action, reported.at)
        };
        self.steps.put(Some(key), step);
    }

    /// Ends the open steps of these frames, so that they are not amended.
    pub(super) fn close_steps(&self, is_meant: impl Fn(&&World) -> bool) {
        let worlds = self.context.state.lock().worlds_of_tab();
        worlds.iter().filter(is_meant).for_each(|world| world.fire("closeSteps", ()));
    }

    /// Warns, and makes the flow refuse to run, since it would do the task without this input.
    pub(super) fn warn_of_lost_input(&mut self, text: &str) {
        let remark = Remark::LostInput { text: text.into() };
        if !self.panel.is_paused() && self.notes.remarks.iter().all(|(_, own)| *own != remark) {
            self.notes.remarks.push((super::now(), remark));
            self.warn(text);
        }
    }
}
