//! What the control that a step used says about the requests that follow.

use refrain_language::Action;
use refrain_language::http::vocabulary::{ACTING, DESTRUCTIVE, has_word, is_writing, words};

use super::ObservedStep;

const AGREEING: &[&str] =
    &["agree", "confirm", "ok", "okay", "proceed", "sure", "understand", "yes"];
const READING: &[&str] = &[
    "details", "filter", "filters", "find", "lookup", "more", "page", "preview", "refresh",
    "reload", "search", "show", "sort", "view",
];
const SEARCHING: &[&str] = &["filter", "find", "lookup", "q", "query", "search"];
/// In such a field, Enter sends what was typed.
const SENDING: &[&str] =
    &["ask", "chat", "command", "comment", "message", "new", "prompt", "reply", "say", "todo"];
const FIELD_ROLES: &[&str] = &[
    "checkbox",
    "combobox",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "textbox",
];

#[derive(Clone, Default)]
pub(super) struct Control {
    pub usage: Usage,
    pub label: String,
    role: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Usage {
    /// There was no input.
    #[default]
    None,
    Press,
    /// A key in a field, such as Enter.
    Key,
    Edit,
    Upload,
}

impl Control {
    /// The control that the last of these steps used.
    pub fn of(steps: &[ObservedStep]) -> Self {
        let [earlier @ .., step] = steps else { return Self::default() };
        if !step.is_input() {
            return Self::default();
        }
        let target = step.action.target();
        // A key with no target goes to the field that was typed in last.
        if target.is_none() && earlier.last().is_some_and(|field| field.typed().is_some()) {
            return Self { usage: Usage::Key, ..Self::of(earlier) };
        }
        let print = target.and_then(|target| target.fingerprint.as_ref());
        let named = target.filter(|target| !target.is_selector()).and_then(|own| own.text.as_ref());
        let label = named.or(print.map(|print| &print.words)).filter(|label| !label.is_empty());
        let role = print.map(|print| &print.role).or(target.map(|target| &target.kind));
        let role = role.cloned().unwrap_or_default();
        let usage = match step.action {
            Action::Upload { .. } => Usage::Upload,
            Action::Press { .. } => Usage::Key,
            _ if step.action.changes_input() => Usage::Edit,
            _ if FIELD_ROLES.contains(&role.as_str()) => Usage::Edit,
            _ => Usage::Press,
        };
        Self { usage, label: label.unwrap_or(&step.field.name).clone(), role }
    }

    /// The label's first words. A verb later in a long label is usually part of a title.
    fn caption(&self) -> String {
        let own = words(&self.label);
        if self.usage == Usage::Press { own[..own.len().min(3)].join(" ") } else { String::new() }
    }

    /// Whether its label says that it changes something, or agrees to a change.
    pub fn commits(&self) -> bool {
        is_writing(&self.caption()) || self.agrees()
    }

    /// Like [`commits`](Self::commits), without the words that as often only open or close a form.
    pub fn saves(&self) -> bool {
        let caption = self.caption();
        let is_weak =
            has_word(&caption, &["change", "clear", "edit", "filter", "filters", "reset"]);
        self.commits() && !is_weak && !matches!(&*caption, "add" | "cancel" | "close" | "ok")
    }

    pub fn agrees(&self) -> bool {
        has_word(&self.caption(), AGREEING)
    }

    /// A bare "Yes" may answer another question, "OK" may only close a notice, and "Confirm order"
    /// is no answer to "Delete".
    pub fn is_confirmed_by(&self, next: &Self) -> bool {
        let (own, caption) = (words(&self.label), next.caption());
        let fits =
            |word: &String| own.contains(word) || has_word(word, AGREEING) || word.len() <= 2;
        words(&caption).iter().all(fits)
            && (has_word(&caption, &["confirm", "sure"])
                || (self.acts() && has_word(&caption, &["yes"])))
    }

    /// Whether it starts with a verb that acts at once, even on a link.
    pub fn acts(&self) -> bool {
        let own = words(&self.label);
        let is_verb = |first: &String| has_word(first, DESTRUCTIVE) || has_word(first, ACTING);
        self.usage == Usage::Press
            && own.len() <= 3
            && own.first().is_some_and(|first| is_verb(first) && first != "cancel")
    }

    pub fn searches(&self) -> bool {
        matches!(self.usage, Usage::Edit | Usage::Key)
            && (self.role == "searchbox" || has_word(&self.label, SEARCHING))
    }

    pub fn reads(&self) -> bool {
        let is_tab = self.role == "tab";
        // "Show all" reads, and "Show on homepage" does not.
        let is_brief = words(&self.label).len() <= 2 || has_word(&self.caption(), &["search"]);
        self.searches()
            || ((is_tab || (is_brief && has_word(&self.caption(), READING))) && !self.commits())
    }

    /// Whether a key in this field only ends its entry.
    pub fn only_enters(&self) -> bool {
        self.usage == Usage::Key && !self.label.is_empty() && !has_word(&self.label, SENDING)
    }
}
