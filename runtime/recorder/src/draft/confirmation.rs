//! Proposes the page's confirmation of a write as a check, since many sites answer a failure with 200.

use std::sync::LazyLock;

use refrain_language::http::vocabulary::words;
use refrain_language::target::WILDCARD;
use refrain_language::{Escape, Target, Template};
use regex::Regex;

use super::replacing::Replacer;
use super::rows::is_row;
use super::{Choice, Draft, Millis, Remark};

static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""([^"]+)"|“([^”]+)”|„([^“]+)“|«([^»]+)»|‘([^’]+)’|\B'([^']+)'\B"#)
        .expect("it is a regular expression")
});

/// What to expect after the step with this index.
pub(super) fn after(draft: &Draft, index: usize) -> Option<Target<Template>> {
    let period = period_after(draft, index)?;
    let commits: Vec<_> =
        (0..draft.observed.steps.len()).filter_map(|own| period_after(draft, own)).collect();
    let shown = draft.notes.remarks.iter().filter_map(|(at, remark)| match remark {
        Remark::Confirmation { text, data, is_notice } => Some((at, text, data, *is_notice)),
        _ => None,
    });
    // Text that also appears after a step that sent nothing is not a confirmation.
    let is_telling = |text: &String| {
        let mut appearances = shown.clone().filter(|other| other.1 == text);
        appearances.all(|(at, ..)| commits.iter().any(|period| period.contains(at)))
    };
    let mut candidates: Vec<_> = shown
        .clone()
        .filter(|(at, text, ..)| period.contains(at) && is_telling(text))
        .filter(|(_, text, ..)| !draft.observed.secrets.are_in(text))
        .collect();
    candidates.sort_by_key(|(.., is_notice)| !is_notice);
    let pattern =
        candidates.iter().find_map(|(_, text, data, _)| pattern(draft, index, text, data));
    Some(Target::new("text", Some(pattern?)))
}

/// From a step that commits to the next input, unless the person made a check of their own in between.
fn period_after(draft: &Draft, index: usize) -> Option<std::ops::RangeInclusive<Millis>> {
    let (step, next) = (&draft.observed.steps[index], draft.observed.steps.get(index + 1));
    let commits = step.is_marked
        || draft.proposals.iter().any(|own| own.step == Some(index) && own.choice == Choice::Ask);
    let is_checked = next.is_some_and(|next| next.action.is_observation());
    (commits && !is_checked && !step.opens_tab)
        .then(|| step.at..=next.map_or(Millis::MAX, |next| next.at))
}

/// The text with its parameters put in, and a wildcard for whatever else may differ next time.
fn pattern(draft: &Draft, index: usize, text: &str, set_off: &[String]) -> Option<Template> {
    // A site may format a number differently from how it was typed.
    let values = Replacer::before(&draft.values, index + 1).without_numbers();
    let steps = &draft.observed.steps[..=index];
    let targets =
        steps.iter().flat_map(|step| step.action.target().into_iter().chain(&step.spares));
    let row_keys =
        targets.flat_map(Target::chain).filter(|link| is_row(link)).flat_map(Target::texts);
    let quoted =
        QUOTED.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let mut data: Vec<&str> = set_off.iter().chain(row_keys).map(String::as_str).collect();
    data.extend(quoted.map(|found| found.as_str()));
    data.sort_by_key(|datum| std::cmp::Reverse(datum.len()));
    data.retain(|datum| datum.len() > 2 && *datum != text && !values.names(datum));
    let text = data.iter().fold(text.to_owned(), |text, datum| text.replace(datum, WILDCARD));

    let entered: Vec<_> = draft.values.iter().flat_map(|value| words(&value.text)).collect();
    let may_differ = |word: &str| {
        word.contains(|one: char| one.is_numeric())
            || words(word).iter().any(|part| part.len() > 2 && entered.contains(part))
    };
    let template = values.text(&text, Escape::Text);
    let (mut source, mut has_words) = (String::new(), false);
    for (position, literal) in template.literals().iter().enumerate() {
        let kept: Vec<_> =
            literal.split(' ').map(|word| if may_differ(word) { WILDCARD } else { word }).collect();
        has_words |= kept.iter().any(|word| word.matches(char::is_alphabetic).count() > 2);
        source += &Template::literal(kept.join(" ")).to_string();
        source.extend(template.names().get(position).map(|name| format!("${{{name}}}")));
    }
    let doubled = format!("{WILDCARD} {WILDCARD}");
    while source.contains(&doubled) {
        source = source.replace(&doubled, WILDCARD);
    }
    source.trim_end_matches(WILDCARD).trim().parse().ok().filter(|_| has_words)
}
