//! Finds the values of a recording that can become parameters.

use refrain_language::http::address::decoded;
use refrain_language::{Action, Dialog, Target};

use super::replacing::{has_part, word_position};
use super::{Cause, Observed, ObservedStep, Proposal};
use crate::names::{UsedNames, name_from};

/// A value that was typed, or a file that was chosen.
#[derive(Clone, Debug)]
pub struct TypedValue {
    pub text: String,
    /// What the page calls the field.
    pub field: String,
    pub name: String,
    /// A file is always a parameter, as the page does not reveal its path.
    pub is_parameter: bool,
    pub is_file: bool,
    /// The step that first enters it. One that was only clicked has none.
    pub(super) step: Option<usize>,
    /// The user named it, so it replaces its text wherever that appears.
    pub(super) is_named: bool,
    /// The site used it as a word before it was typed, as `admin` is in `/admin/`.
    pub(super) is_site_word: bool,
    /// Every page up to its step had it as its first segment, where it is then no parameter.
    pub(super) is_root: bool,
}

pub(super) fn typed_values(observed: &Observed, proposals: &[Proposal]) -> Vec<TypedValue> {
    let mut values: Vec<TypedValue> = Vec::new();
    for (index, step) in observed.steps.iter().enumerate() {
        let field = step.field.name.as_str();
        let mut entered: Vec<_> =
            step.typed().map(|text| (text, field, false)).into_iter().collect();
        if let Action::Upload { files, .. } = &step.action {
            entered.extend(files.iter().map(|file| (file.as_str(), field, true)));
        }
        if let Some(Dialog::Accept(Some(answer))) = &step.dialog {
            entered.push((answer, "answer", false));
        }
        for (text, field, is_file) in entered {
            if text.trim().is_empty()
                || values.iter().any(|value| value.text == text && value.is_file == is_file)
            {
                continue;
            }
            values.push(TypedValue {
                text: text.to_owned(),
                field: field.to_owned(),
                name: name_from(field, '_')
                    .unwrap_or(if is_file { "file" } else { "text" }.to_owned()),
                is_parameter: true,
                is_file,
                step: Some(index),
                is_named: false,
                is_site_word: is_site_word(observed, index, text),
                is_root: false,
            });
        }
    }
    // The plain name goes to the value that the task is about, and not to the one that signs in.
    let signs_in = |value: &TypedValue| {
        let next = proposals
            .iter()
            .filter(|next| next.step >= value.step && !next.is_read)
            .min_by_key(|next| next.step);
        next.is_some_and(|next| next.cause == Cause::SignIn)
    };
    let mut taken = UsedNames::default();
    let (logins, others): (Vec<_>, Vec<_>) = values.iter_mut().partition(|value| signs_in(value));
    for value in others {
        value.name = taken.claim(&value.name, '_');
    }
    for value in logins {
        let prefix = if taken.has(&value.name) { "login_" } else { "" };
        value.name = taken.claim(&format!("{prefix}{}", value.name), '_');
    }
    // A choice is offered as a parameter, and is none until the person says so.
    for (index, step) in observed.steps.iter().enumerate() {
        if let Action::Select { choices, target } = &step.action
            && let [choice] = &choices[..]
            && values.iter().all(|value| value.text != *choice)
            && let Some(picked) = picked_value(observed, choice)
        {
            let field = target.text.clone().filter(|_| !target.is_selector()).unwrap_or_default();
            let name = taken.claim(&name_from(&field, '_').unwrap_or("choice".to_owned()), '_');
            values.push(TypedValue {
                field,
                name,
                is_parameter: false,
                step: Some(index),
                ..picked
            });
        }
    }
    values
}

/// A value that was never typed by itself: a choice, a name in a list, or a part of a text or an address.
pub(super) fn picked_value(observed: &Observed, text: &str) -> Option<TypedValue> {
    fn texts(step: &ObservedStep) -> impl Iterator<Item = &String> {
        step.action.target().into_iter().chain(&step.spares).flat_map(Target::texts)
    }
    let is_whole = |step: &ObservedStep| match &step.action {
        Action::Select { choices, .. } if choices.iter().any(|choice| choice == text) => true,
        _ => texts(step).any(|own| own == text),
    };
    let is_part = |step: &ObservedStep| match &step.action {
        Action::Goto { url } => {
            let url = decoded(&url.replace('+', " "));
            has_part(&url, text) || url.split(['/', '=', '&', '?', '#']).any(|part| part == text)
        }
        _ if step.typed().is_some_and(|typed| has_part(typed, text)) => true,
        _ => texts(step).any(|own| has_part(own, text)),
    };
    let whole = observed.steps.iter().position(is_whole);
    let index = whole.or(observed.steps.iter().position(is_part)).filter(|_| !text.is_empty())?;
    let earlier = observed.pages.iter().filter(|(at, _)| *at <= observed.steps[index].at);
    let mut pages = earlier.map(|(_, page)| page).chain([&observed.start]);
    Some(TypedValue {
        text: text.to_owned(),
        field: String::new(),
        name: String::new(),
        is_parameter: true,
        is_file: false,
        step: None,
        is_named: false,
        // A record's name must follow the parameter everywhere, or a step would stay with the old record.
        is_site_word: matches!(observed.steps[index].action, Action::Select { .. })
            && is_site_word(observed, index, text),
        is_root: whole.is_some() && pages.all(|page| page.path().split('/').nth(1) == Some(text)),
    })
}

fn is_site_word(observed: &Observed, index: usize, text: &str) -> bool {
    let pages = observed
        .pages
        .iter()
        .filter(|(at, _)| *at <= observed.steps[index].at)
        .map(|(_, page)| page);
    let is_in_address = pages
        .chain([&observed.start])
        .any(|page| page.path().split('/').any(|segment| decoded(segment) == text));
    let earlier = observed.steps[..=index].iter().filter_map(|step| step.action.target());
    // A whole text that is typed later, such as a name to confirm a deletion, is data all the same.
    is_in_address
        || earlier
            .flat_map(Target::texts)
            .any(|earlier| earlier != text && word_position(earlier, text).is_some())
}
