//! Typed values as parameters, and their replacement in what follows them.

use super::names::{Taken, name_from, words};
use super::observed::texts_of;
use super::{Cause, Observed, ObservedStep, Proposal};
use crate::address::decoded;
use crate::{Action, Dialog, Escape, Template};

/// A shorter value is replaced only where it is a whole text.
const SHORTEST_WORD: usize = 3;

/// A value that was typed, or a file that was chosen.
#[derive(Clone, Debug)]
pub struct TypedValue {
    pub text: String,
    /// What the page calls the field.
    pub field: String,
    pub name: String,
    /// A file is always one, as the page does not say where it lies.
    pub is_parameter: bool,
    pub is_file: bool,
    /// The step that first enters it. One that was only clicked has none.
    pub(super) step: Option<usize>,
    /// The site used it as a word before it was typed, as `admin` is in `/admin/`.
    is_site_word: bool,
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
                is_site_word: is_site_word(observed, index, text),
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
    let mut taken = Taken::default();
    let (logins, others): (Vec<_>, Vec<_>) = values.iter_mut().partition(|value| signs_in(value));
    for value in others {
        value.name = taken.claim(&value.name, '_');
    }
    for value in logins {
        let prefix = if taken.has(&value.name) { "login_" } else { "" };
        value.name = taken.claim(&format!("{prefix}{}", value.name), '_');
    }
    values
}

/// A value that was never typed, but was chosen or is a target's whole text, such as a name in a list.
pub(super) fn picked_value(observed: &Observed, text: &str) -> Option<TypedValue> {
    let has_it = |step: &ObservedStep| match &step.action {
        Action::Select { choices, .. } if choices.iter().any(|choice| choice == text) => true,
        action => action
            .target()
            .into_iter()
            .chain(&step.spares)
            .flat_map(texts_of)
            .any(|own| own == text),
    };
    let index = observed.steps.iter().position(has_it)?;
    Some(TypedValue {
        text: text.to_owned(),
        field: String::new(),
        name: String::new(),
        is_parameter: true,
        is_file: false,
        step: None,
        is_site_word: is_site_word(observed, index, text),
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
            .flat_map(texts_of)
            .any(|earlier| earlier != text && word_position(earlier, text).is_some())
}

/// Where `word` stands by itself. It does not in `alice.bob`, `bob-2` or `bob@example.com`.
fn word_position(text: &str, word: &str) -> Option<usize> {
    let is_gap =
        |character: char| character.is_whitespace() || "\"'“”‘’«»()[]/".contains(character);
    text.match_indices(word).map(|(start, _)| start).find(|start| {
        let after = text[start + word.len()..].trim_start_matches(['.', ',', ':', ';', '!', '?']);
        text[..*start].chars().next_back().is_none_or(is_gap)
            && after.chars().next().is_none_or(is_gap)
    })
}

/// The parameters that have been typed by some step, the longest first.
pub(super) struct Replacer<'a>(Vec<&'a TypedValue>);

impl<'a> Replacer<'a> {
    /// Those that were typed before the step with this index.
    pub fn before(values: &'a [TypedValue], step: usize) -> Self {
        let mut known: Vec<_> = values
            .iter()
            .filter(|value| value.is_parameter && !value.is_file && value.step < Some(step))
            .collect();
        known.sort_by_key(|value| std::cmp::Reverse(value.text.len()));
        Self(known)
    }

    /// A text that is all one value.
    pub fn whole(&self, text: &str) -> Template {
        self.0
            .iter()
            .find(|value| value.text == text)
            .map_or(Template::literal(text), |value| Template::variable(&value.name))
    }

    /// The text of a target.
    pub fn text(&self, text: &str, escape: Escape) -> Template {
        let is_selector = escape != Escape::Text;
        if let Some(value) = self.0.iter().find(|value| !is_selector && value.text.trim() == text) {
            return Template::variable(&value.name);
        }
        let position = |rest: &str, value: &TypedValue| match is_selector {
            true => rest
                .find(&format!("\"{}\"", value.text))
                .map(|quote| quote + 1)
                .filter(|start| !rest[..*start].ends_with("class,\"")),
            false if value.is_site_word || value.text.chars().count() < SHORTEST_WORD => None,
            false => word_position(rest, &value.text),
        };
        let (mut rest, mut source) = (text, String::new());
        while let Some((start, value)) = self
            .0
            .iter()
            .filter_map(|value| Some((position(rest, value)?, value)))
            .min_by_key(|(start, _)| *start)
        {
            source += &format!("{}${{{}}}", Template::literal(&rest[..start]), value.name);
            rest = &rest[start + value.text.len()..];
        }
        (source + &Template::literal(rest).to_string()).parse().unwrap_or(Template::literal(text))
    }

    /// An address, in whose path and query whole values are replaced.
    pub fn address(&self, url: &str) -> Template {
        let path_begins = url.find("://").map_or(0, |scheme| {
            url[scheme + 3..].find('/').map_or(url.len(), |slash| scheme + 3 + slash)
        });
        let mut source = url[..path_begins].to_owned();
        let mut before = '/';
        for piece in url[path_begins..].split_inclusive(['/', '?', '&', '=', '#']) {
            let part = piece.strip_suffix(['/', '?', '&', '=', '#']).unwrap_or(piece);
            let name = match before {
                '=' => self
                    .0
                    .iter()
                    .find(|value| value.text == decoded(&part.replace('+', " ")))
                    .map(|value| value.name.as_str()),
                '/' => self.segment_name(part),
                _ => None,
            };
            source += &name.map_or(Template::literal(piece).to_string(), |name| {
                format!("${{{name}}}{}", &piece[part.len()..])
            });
            before = piece.chars().next_back().unwrap_or(before);
        }
        source.parse().unwrap_or(Template::literal(url))
    }

    /// The path of a write pattern. What a site derives from a value, such as a slug, becomes a star.
    pub fn path(&self, path: &str) -> String {
        let replace = |segment: &str| {
            let (stem, extension) = segment.split_at(segment.rfind('.').unwrap_or(segment.len()));
            let is_derived = |value: &&TypedValue| {
                !value.is_site_word
                    && !segment.starts_with(':')
                    && !words(segment).is_empty()
                    && words(&value.text) == words(&decoded(segment))
            };
            match (self.segment_name(segment), self.segment_name(stem)) {
                (Some(name), _) => format!("${{{name}}}"),
                (_, Some(name)) => format!("${{{name}}}{extension}"),
                _ if self.0.iter().any(is_derived) => "*".to_owned(),
                _ => segment.to_owned(),
            }
        };
        path.split('/').map(replace).collect::<Vec<_>>().join("/")
    }

    fn segment_name(&self, segment: &str) -> Option<&str> {
        let value = self.0.iter().find(|value| {
            !value.is_site_word && !matches!(segment, "*" | ":id") && value.text == decoded(segment)
        })?;
        Some(&value.name)
    }

    pub fn is_in_address(&self, url: &str) -> bool {
        self.0.iter().any(|value| !value.is_site_word && decoded(url).contains(&value.text))
    }

    /// Whether a value is the whole of a text, or is quoted in it as in a selector.
    pub fn names(&self, text: &str) -> bool {
        self.0
            .iter()
            .any(|value| text == value.text || text.contains(&format!("\"{}\"", value.text)))
    }

    /// Whether a parameter's value stands in a text.
    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|value| {
            text == value.text
                || (!value.is_site_word && word_position(text, &value.text).is_some())
        })
    }
}
