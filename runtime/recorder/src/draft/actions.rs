//! Converts an observed action for the flow: picks its best target and inserts parameters.

use std::convert::Infallible;

use refrain_language::{Action, Input, Target, Template};

use super::replacing::Replacer;
use super::rows::by_parameter;
use super::{Draft, Remark, records};

pub(super) fn action(draft: &Draft, index: usize) -> Action<Template> {
    let earlier = Replacer::before(&draft.values, index);
    let seen = &draft.observed.steps[index];
    let named = |target, spares| {
        let replaced = replace_in(&by_parameter(target, spares, &earlier), &earlier);
        records::open_numbers(replaced, spares)
    };
    let on = |target| match draft.revision.spares.get(&index) {
        // Drop the fingerprint, which holds the same details that made the first target fail.
        Some(spare) => replace_in(&seen.spares[*spare], &earlier).without_fingerprint(),
        None => named(target, &seen.spares),
    };
    let known = Replacer::before(&draft.values, index + 1);
    let entered = |input: &Input| match input {
        Input::Text(text) => Input::Text(known.typed(text)),
        Input::Secret(name) => Input::Secret(name.clone()),
    };
    let file = |file: &String| {
        let value = draft.values.iter().find(|value| value.is_file && value.text == *file);
        value.map_or(Template::literal(file), |value| Template::variable(&value.name))
    };
    match &seen.action {
        Action::Goto { url } => Action::Goto { url: earlier.address(url) },
        Action::ExpectUrl { pattern } => Action::ExpectUrl { pattern: earlier.address(pattern) },
        Action::Drag { target, to } => Action::Drag {
            target: on(target),
            to: named(to, &seen.spare_ends).without_fingerprint(),
        },
        Action::Fill { target, input: input @ Input::Text(_) }
            if draft.revision.types_keys && draft.notes.is_keyed(seen) =>
        {
            Action::Type { target: on(target), input: entered(input) }
        }
        Action::Fill { target, input } => {
            Action::Fill { target: on(target), input: entered(input) }
        }
        Action::Type { target, input } => {
            Action::Type { target: on(target), input: entered(input) }
        }
        // Click the option, as `select` fails when the list resets itself after a choice.
        Action::Select { target, choices }
            if let [choice] = &choices[..]
                && draft.notes.about(seen).any(|remark| *remark == Remark::ListWentBlank) =>
        {
            let option = Target::new("option", Some(known.whole(choice)));
            Action::Click { target: option.inside(on(target).without_fingerprint()) }
        }
        Action::Select { target, choices } => Action::Select {
            target: on(target),
            choices: choices.iter().map(|choice| known.whole(choice)).collect(),
        },
        Action::Upload { target, files } => {
            Action::Upload { target: on(target), files: files.iter().map(file).collect() }
        }
        // In any other action, only the target can hold a parameter.
        other => {
            let mut action = other.map(|text| Template::literal(text));
            if let Some((converted, target)) = action.target_mut().zip(other.target()) {
                *converted = on(target);
            }
            action
        }
    }
}

fn replace_in(target: &Target, replacer: &Replacer<'_>) -> Target<Template> {
    let Ok(mut replaced) =
        target.try_map(&mut |text, escape| Ok::<_, Infallible>(replacer.text(text, escape)));
    let has_parameter =
        |text: &Option<Template>| text.as_ref().is_some_and(|text| !text.names().is_empty());
    let is_named_by_parameter = has_parameter(&replaced.text);
    let is_placed_by_parameter =
        replaced.chain().any(|link| has_parameter(&link.text) || has_parameter(&link.under));
    let is_selector = target.is_selector() || target.nth.is_some();
    // Clear what depends on the recorded value, or repair could find the recorded element again.
    if let Some(print) = &mut replaced.fingerprint {
        if is_placed_by_parameter {
            print.near.clear();
        }
        if is_placed_by_parameter || replacer.is_in(&print.place) {
            print.place.clear();
        }
        if is_placed_by_parameter && print.name.contains('=') {
            print.name.clear();
        }
        if is_placed_by_parameter || replacer.is_in_address(&print.href) {
            print.href.clear();
        }
        if is_named_by_parameter || replacer.is_in(&print.words) {
            [&mut print.words, &mut print.id, &mut print.name, &mut print.testid]
                .into_iter()
                .for_each(String::clear);
            // A selector's match is compared with the words, which will now differ.
            replaced.fingerprint.take_if(|_| is_selector);
        }
    }
    replaced
}
