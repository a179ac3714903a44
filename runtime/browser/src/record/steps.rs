//! The steps so far: what came of each, and how each has been shown.

use std::collections::HashMap;

use refrain_language::{Action, Dialog, Target, shorten};
use refrain_recorder::draft::{Millis, ObservedStep, Secrets};

use super::{Capture, Listener, Progress, Recorder, SHOW_AFTER, now};

/// A `beforeunload` dialog that opens later than this was caused by the address bar, not by the step.
const LEAVING_TIME: Millis = 2000;

/// A page's world, and its number for a step.
type Key = (String, u64);

pub(crate) enum DialogChange {
    Opened { kind: String, message: String },
    Closed { is_accepted: bool, answer: String },
}

#[derive(Default)]
pub(crate) struct Steps {
    entries: Vec<StepEntry>,
    /// The index of the first step that may not have been shown as it now is.
    unshown: usize,
    /// For each secret field: its latest text, its longest text, and the site's own words (addresses, labels).
    secrets: HashMap<Key, (String, String, String)>,
    /// The open dialog's kind and text, and when it opened.
    dialog: Option<(String, String, Millis)>,
}

struct StepEntry {
    key: Option<Key>,
    step: ObservedStep,
    shown: Option<String>,
}

impl Steps {
    fn position(&self, key: &Key) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.key.as_ref() == Some(key))
    }

    pub fn has(&self, key: &Key) -> bool {
        self.position(key).is_some()
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Adds a step or, under a known key, amends it and keeps what has come of it.
    pub fn put(&mut self, key: Option<Key>, step: ObservedStep) {
        let Some(index) = key.as_ref().and_then(|key| self.position(key)) else {
            return self.entries.push(StepEntry { key, step, shown: None });
        };
        let old = &mut self.entries[index].step;
        *old = ObservedStep {
            dialog: old.dialog.take(),
            opens_tab: old.opens_tab,
            download: old.download.take(),
            is_marked: old.is_marked,
            ..step
        };
        self.unshown = self.unshown.min(index);
    }

    pub fn retract(&mut self, key: &Key) {
        if let Some(index) = self.position(key) {
            self.entries.remove(index);
            self.unshown = self.unshown.min(index);
        }
    }

    /// Takes back a step if nothing has been requested since it began.
    pub fn retract_if_after(&mut self, key: &Key, last_request: Millis) {
        let is_idle = |step: &ObservedStep| step.at > last_request && step.dialog.is_none();
        if self.position(key).is_some_and(|index| is_idle(&self.entries[index].step)) {
            self.retract(key);
        }
    }

    /// The latest step that acted, to note what came of it.
    pub fn acting(&mut self) -> Option<&mut ObservedStep> {
        let index = self.entries.iter().rposition(|entry| !entry.step.action.is_observation())?;
        self.unshown = self.unshown.min(index);
        Some(&mut self.entries[index].step)
    }

    pub fn latest_first(&mut self) -> impl Iterator<Item = &mut ObservedStep> {
        self.entries.iter_mut().rev().map(|entry| &mut entry.step)
    }

    pub fn last(&self) -> Option<&ObservedStep> {
        self.entries.last().map(|entry| &entry.step)
    }

    /// Removes the last step and the hovers that led to it, and returns when they began.
    pub fn take_back(&mut self) -> Millis {
        let is_hover = |entry: &mut StepEntry| matches!(entry.step.action, Action::Hover { .. });
        let mut began = self.entries.pop().map_or(0, |entry| entry.step.at);
        while let Some(hover) = self.entries.pop_if(is_hover) {
            began = began.min(hover.step.at);
        }
        self.unshown = self.unshown.min(self.entries.len());
        began
    }

    pub fn last_input(&self) -> Millis {
        self.entries.last().map_or(0, |entry| entry.step.at)
    }
}

impl Recorder<'_> {
    pub fn add_step(&mut self, action: Action, at: Millis) {
        self.steps.put(None, ObservedStep::new(action, at));
    }

    pub(super) fn note_secret(&mut self, key: Key, text: &str, field_words: &str) {
        let (latest, longest, _) = self.steps.secrets.entry(key).or_insert_with(|| {
            let pages =
                self.observed.pages.iter().map(|(_, page)| page).chain([&self.observed.start]);
            let addresses = pages.map(|page| &page[..url::Position::AfterPath]);
            let site_words = addresses.chain([field_words]).collect::<Vec<_>>().join(" ");
            (String::new(), String::new(), site_words)
        });
        text.clone_into(latest);
        if text.len() >= longest.len() {
            text.clone_into(longest);
        }
        self.observed.secrets = Secrets::default();
        for (latest, longest, site_words) in self.steps.secrets.values() {
            [latest, longest]
                .into_iter()
                .for_each(|secret| self.observed.secrets.add(secret, site_words));
        }
    }

    pub(super) fn on_dialog(&mut self, at: Millis, event: DialogChange) {
        let (is_accepted, answer) = match event {
            DialogChange::Opened { kind, message } => {
                return self.steps.dialog = Some((kind, message, at));
            }
            DialogChange::Closed { is_accepted, answer } => (is_accepted, answer),
        };
        let Some((kind, message, opened)) = self.steps.dialog.take() else { return };
        let is_secret = kind == "prompt"
            && ["password", "passcode", "passphrase"]
                .iter()
                .any(|word| message.to_lowercase().contains(word));
        if is_secret && is_accepted {
            self.note_secret((String::new(), at), &answer, "");
            self.warn(
                "A secret cannot be the answer to a prompt, so the step will answer with nothing.",
            );
        }
        let is_paused = self.panel.is_paused();
        let Some(step) = self.steps.acting().filter(|_| !is_paused) else { return };
        let dialog = match (kind.as_str(), is_accepted) {
            ("beforeunload", false) if opened > step.until + LEAVING_TIME => return,
            // A replay accepts these by itself.
            ("alert", _) | ("beforeunload", true) => return step.until = at,
            ("prompt", true) if !is_secret => Dialog::Accept(Some(answer)),
            (_, true) => Dialog::Accept(None),
            (_, false) => Dialog::Dismiss,
        };
        step.until = at;
        match (step.dialog.replace(dialog.clone()), dialog) {
            // An answer for a prompt also accepts a confirm.
            (Some(prompted @ Dialog::Accept(Some(_))), Dialog::Accept(None)) => {
                step.dialog = Some(prompted)
            }
            (None, _) | (Some(Dialog::Accept(None)), Dialog::Accept(_)) => {}
            (Some(earlier), dialog) if earlier == dialog => {}
            _ => self
                .warn("A step gives one answer to all its dialogs, so only the last is recorded."),
        }
    }

    pub(super) fn mark_gate(&mut self) {
        let Some(step) = self.steps.acting() else { return };
        step.is_marked = !step.is_marked;
        let message = if step.is_marked {
            "A replay will ask before the last step."
        } else {
            "The last step is no longer marked."
        };
        self.show_steps(true);
        self.update_panels(message, false);
    }

    /// Shows the steps that are new or have changed. The last is left while it may change, unless `is_final`.
    pub(super) fn show_steps(&mut self, is_final: bool) {
        let count = self.steps.entries.len();
        // A fresh step may still be retracted, and then the one before it may change again.
        let is_fresh =
            |entry: &&StepEntry| now() < entry.step.until + SHOW_AFTER.as_millis() as Millis;
        let stable = count - self.steps.entries.last().filter(is_fresh).iter().count();
        while let Some(entry) = self.steps.entries.get_mut(self.steps.unshown) {
            let is_last = self.steps.unshown + 1 == stable;
            if !is_final && (self.steps.unshown >= stable || (is_last && is_in_field(&entry.step)))
            {
                break;
            }
            self.steps.unshown += 1;
            let line = self.observed.secrets.clean(&entry.step).map(|step| line_of(&step));
            let text = line.clone().unwrap_or_default();
            if entry.shown.replace(text.clone()).as_ref() == Some(&text) {
                continue;
            }
            match line {
                Some(text) => (self.report)(Progress::Step { number: self.steps.unshown, text }),
                None => self.warn("A step is left out, as it cannot be written without a secret."),
            }
        }
        self.show_count(0);
    }

    /// Has the bar count the steps, without the first `hidden`.
    pub fn show_count(&mut self, hidden: usize) {
        let count = self.steps.entries.len().saturating_sub(hidden);
        if std::mem::replace(&mut self.panel.steps, count) != count {
            self.update_panels("", false);
        }
    }

    pub async fn finish(mut self, listener: &Listener) -> Capture {
        self.show_steps(true);
        self.mark_closing_writes();
        self.observed.steps = self.steps.entries.into_iter().map(|entry| entry.step).collect();
        let exchanges = listener.archive.finish().await;
        Capture { observed: self.observed, notes: self.notes, exchanges }
    }
}

/// Whether typing may still change the step. It is not shown yet, as its partial text may be a misplaced secret.
fn is_in_field(step: &ObservedStep) -> bool {
    let is_caret = |target: &Target| {
        let role = target.fingerprint.as_ref().map(|print| &*print.role);
        matches!(role, Some("textbox" | "searchbox"))
    };
    step.typed().is_some() || matches!(&step.action, Action::Click { target } if is_caret(target))
}

fn line_of(step: &ObservedStep) -> String {
    let dialog = step.dialog.as_ref().map(|dialog| {
        if *dialog == Dialog::Dismiss { "dismisses a dialog" } else { "accepts a dialog" }
    });
    let notes = [
        dialog,
        step.opens_tab.then_some("opens a tab"),
        step.download.as_ref().map(|_| "downloads"),
        step.is_marked.then_some("gate"),
    ];
    let line = shorten(&step.action.to_string(), 300);
    notes.into_iter().flatten().fold(line, |line, note| format!("{line} ({note})"))
}
