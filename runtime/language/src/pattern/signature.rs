//! What identifies a call's operation: its method, its URL, and the keys that name it.

use std::fmt::{self, Display};

use url::Url;

use super::generalize::{literal, path_with};
use super::mark::{MAX_KEYS, Mark, Spot, Value, path_verb};
use super::{ID, Match, Scope, WritePattern};
use crate::request::MESSAGE_METHOD;
use crate::vocabulary::{self, is_narrowing_field};
use crate::{Params, Request};

const MAX_MARKS: usize = 8;

/// The operation of one call. A batch has one for each of its [calls](Request::calls).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(crate) method: String,
    /// Empty once it is [relative](Self::relative_to).
    pub(crate) site: String,
    pub(crate) path: String,
    pub(crate) marks: Vec<Mark>,
    /// The call has a name that no pattern can hold.
    pub(crate) is_partial: bool,
    /// Its body has a statement that changes data, whatever the call is named.
    pub(crate) has_mutation: bool,
}

/// What an operation's name suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Reads,
    Writes,
    Unknown,
}

impl Signature {
    /// `is_data` is true of what must not enter a rule, such as a secret or typed text.
    pub fn of(call: &Request, is_data: &dyn Fn(&str) -> bool) -> Self {
        let is_plain_method = call.method.len() <= 20
            && call.method.bytes().all(|byte| byte.is_ascii_uppercase())
            && call.method_override().is_none_or(|other| other.eq_ignore_ascii_case(&call.method));
        let mut own = Self {
            method: if is_plain_method { &call.method } else { "*" }.to_owned(),
            site: call.url.origin().ascii_serialization(),
            path: if call.is_message() { socket_path(&call.url) } else { path_with(&call.url, ID) },
            marks: Vec::new(),
            is_partial: call.url.query_pairs().nth(MAX_KEYS).is_some(),
            has_mutation: has_mutation(call),
        };
        for mark in Mark::all_of(call) {
            let is_narrowing = is_narrowing_field(&mark.key) && mark.is_word();
            if mark.is_name || is_narrowing {
                let is_name = mark.is_name;
                own.is_partial |= (mark.holds(is_data) || !own.add(mark, call)) && is_name;
            }
        }
        own
    }

    /// Adds the constraint if the call then still matches with `Yes`, and returns whether it holds.
    pub(crate) fn add(&mut self, mark: Mark, call: &Request) -> bool {
        if let Some(own) = self.marks.iter().find(|own| own.has_key_of(&mark)) {
            return own.value == mark.value;
        }
        let is_writable = self.marks.len() < MAX_MARKS && mark.is_writable();
        self.marks.push(mark);
        let fits = is_writable && self.fit(call) == Match::Yes;
        self.marks.truncate(self.marks.len() - usize::from(!fits));
        fits
    }

    pub(crate) fn fit(&self, call: &Request) -> Match {
        let scope = Scope { base: Some(&call.url), variables: &Params::new() };
        self.pattern().map_or(Match::No, |pattern| pattern.matches(call, scope))
    }

    /// Narrows it for a rule that allows calls without asking. If no key names the operation, any
    /// word in the call might, so those are pinned too.
    #[must_use]
    pub fn narrowed(mut self, call: &Request, is_data: &dyn Fn(&str) -> bool) -> Self {
        let last = call.url.path().rsplit('/').next().unwrap_or_default();
        // A framework may name a function by its hash.
        if self.marks.is_empty() && last.len() >= 32 && !last.contains('-') && !is_data(last) {
            let folder = self.path.strip_suffix(ID).filter(|_| !call.is_message());
            self.path = folder.map_or(self.path.clone(), |folder| format!("{folder}{last}"));
        }
        let is_nameless = !self.has_name() && vocabulary::is_dispatcher(&self.path);
        let mut marks = Mark::all_of(call);
        marks.retain(|mark| !is_data(&mark.key) && !mark.key.contains(['.', '[']));
        for mark in marks.iter().filter(|mark| mark.is_word() && !mark.holds(is_data)) {
            let is_verb = vocabulary::is_reading(mark.text(), false);
            if is_nameless || (is_verb && self.meaning() == Meaning::Unknown) {
                self.add(mark.clone(), call);
            }
        }
        if is_nameless && self.marks.is_empty() {
            for mark in marks.into_iter().filter(|mark| mark.spot == Spot::Field).take(2) {
                self.add(mark.present(), call);
            }
        }
        self
    }

    /// Leaves out the site, if it is that of `base`.
    #[must_use]
    pub fn relative_to(mut self, base: &Url) -> Self {
        if self.site == base.origin().ascii_serialization() {
            self.site.clear();
        }
        self
    }

    /// Turns each `:id` into `*`, as the next id may be a word. Safe only for a step's own writes.
    #[must_use]
    pub fn widened(self) -> Self {
        Self { path: self.path.replace(ID, "*"), ..self }
    }

    /// Takes any number at the end of the path, as in `/ticket12`.
    pub(crate) fn with_open_number(self) -> Self {
        let word = self.path.trim_end_matches(|one: char| one.is_ascii_digit());
        let name = word.rsplit('/').next().unwrap_or_default();
        let is_record = word.len() < self.path.len()
            && name.len() > 2
            && !matches!(name, "step" | "stage" | "phase" | "page" | "part" | "form" | "action")
            && name.bytes().all(|byte| byte.is_ascii_alphabetic());
        if is_record { Self { path: format!("{word}{ID}"), ..self } } else { self }
    }

    pub fn pattern(&self) -> Option<WritePattern> {
        self.to_string().parse().ok()
    }

    pub(crate) fn has_name(&self) -> bool {
        self.marks.iter().any(|mark| mark.is_name)
    }

    /// The ends of its names, such as `search` of `model.user.search`. A route counts as a path.
    pub(crate) fn verbs(&self) -> Vec<(&str, bool)> {
        let names = self.marks.iter().filter(|mark| mark.is_name && !mark.is_method());
        let verbs: Vec<_> = names.map(Mark::verb).collect();
        if verbs.is_empty() { vec![path_verb(&self.path)] } else { verbs }
    }

    /// All of its words, for a search.
    pub(crate) fn text(&self) -> String {
        let marks = self.marks.iter().map(Mark::name);
        [self.method.as_str(), &self.path].into_iter().chain(marks).collect::<Vec<_>>().join(" ")
    }

    pub fn meaning(&self) -> Meaning {
        let is_other_method =
            |method: &str| !matches!(&*method.to_uppercase(), "POST" | "GET" | "WS");
        let has_writing_method = is_other_method(&self.method)
            || self.marks.iter().any(|mark| mark.is_method() && is_other_method(mark.text()));
        let verbs = self.verbs();
        let (end, _) = path_verb(&self.path);
        let is_writing = verbs.iter().any(|(verb, _)| vocabulary::is_writing(verb))
            || vocabulary::is_writing(end)
            || self
                .marks
                .iter()
                .any(|mark| !mark.is_name && vocabulary::is_destructive(mark.text()));
        let is_reading = verbs.iter().any(|(verb, is_call)| vocabulary::is_reading(verb, *is_call))
            || self
                .marks
                .iter()
                .any(|mark| mark.key == "method" && vocabulary::is_getter(mark.text()));
        match has_writing_method || is_writing || self.has_mutation {
            true => Meaning::Writes,
            false if is_reading && !self.is_partial => Meaning::Reads,
            false => Meaning::Unknown,
        }
    }

    /// Whether its pattern holds all that is known to name the call.
    pub fn is_whole(&self) -> bool {
        !self.is_partial
    }

    /// Whether it is named as a heartbeat or a poll is.
    pub fn is_housekeeping(&self) -> bool {
        let is_receipt = |verb| self.method == MESSAGE_METHOD && verb == "ack";
        let (text, mut verbs) = (self.text(), self.verbs().into_iter());
        verbs.any(|(verb, _)| vocabulary::is_housekeeping(verb, &text) || is_receipt(verb))
            && self.is_whole()
            && self.meaning() != Meaning::Writes
    }
}

/// Socket paths often have short random segments that the usual test for an id misses.
fn socket_path(url: &Url) -> String {
    let path = path_with(url, "*");
    let is_numbered =
        |segment: &str| segment.len() > 2 && segment.contains(|one: char| one.is_ascii_digit());
    path.split('/')
        .map(|segment| if is_numbered(segment) { "*" } else { segment })
        .collect::<Vec<_>>()
        .join("/")
}

/// Whether a field holds GraphQL or SQL that writes.
pub(crate) fn has_mutation(call: &Request) -> bool {
    const WRITING: &[&str] = &["mutation", "insert", "update", "delete", "drop", "alter", "create"];
    let fields = call.fields().into_iter().flat_map(|fields| &fields.0);
    let statements = fields.filter(|field| {
        matches!(field.name.rsplit('.').next(), Some("query" | "sql" | "statement"))
    });
    statements.filter_map(|field| field.value.text()).any(|text| {
        let mut words = text.split(|one: char| !one.is_alphanumeric() && one != '_');
        text.contains([' ', '{', '(', '\n', '\t'])
            && words.any(|word| WRITING.iter().any(|verb| word.eq_ignore_ascii_case(verb)))
    })
}

impl Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}{}", self.method, self.site, self.path)?;
        let (query, others): (Vec<_>, Vec<_>) =
            self.marks.iter().partition(|mark| mark.spot == Spot::Query);
        for (index, mark) in query.into_iter().enumerate() {
            let value = if mark.value == Value::Any { "*" } else { &mark.text().replace(' ', "+") };
            write!(formatter, "{}{}={value}", if index == 0 { '?' } else { '&' }, mark.key)?;
        }
        others.into_iter().try_for_each(|Mark { spot, key, value, .. }| {
            let sign = if *spot == Spot::Header { ':' } else { '=' };
            match value {
                Value::Text(text) => write!(formatter, " {key}{sign}{}", literal(text)),
                Value::Any => write!(formatter, " {key}{sign}*"),
                Value::Absent => write!(formatter, " !{key}"),
            }
        })
    }
}
