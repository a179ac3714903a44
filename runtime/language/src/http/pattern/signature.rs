//! What identifies a call's operation: its method, its URL, and the keys that name it.

use std::fmt::{self, Display};

use url::Url;

use super::generalize::{literal, path_with};
use super::term::{Expected, Location, MAX_KEYS, Term, path_verb};
use super::{ID, Match, Scope, WritePattern};
use crate::http::request::MESSAGE_METHOD;
use crate::http::vocabulary::{self, is_narrowing_field};
use crate::{Params, Request};

const MAX_TERMS: usize = 8;

/// The operation of one call. A batch has one for each of its [calls](Request::calls).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    #[doc(hidden)]
    pub method: String,
    /// Empty once it is [relative](Self::relative_to).
    #[doc(hidden)]
    pub site: String,
    #[doc(hidden)]
    pub path: String,
    #[doc(hidden)]
    pub terms: Vec<Term>,
    /// The call has a name that no pattern can hold.
    #[doc(hidden)]
    pub is_partial: bool,
    /// Its body has a statement that changes data, whatever the call is named.
    #[doc(hidden)]
    pub has_mutation: bool,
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
            terms: Vec::new(),
            is_partial: call.url.query_pairs().nth(MAX_KEYS).is_some(),
            has_mutation: has_mutation(call),
        };
        for term in Term::all_of(call) {
            let is_narrowing = is_narrowing_field(&term.key) && term.is_word();
            if term.is_name || is_narrowing {
                let is_name = term.is_name;
                own.is_partial |= (term.holds(is_data) || !own.add(term, call)) && is_name;
            }
        }
        own
    }

    /// Adds the term if the call then still matches with `Yes`, and returns whether it holds.
    #[doc(hidden)]
    pub fn add(&mut self, term: Term, call: &Request) -> bool {
        if let Some(own) = self.terms.iter().find(|own| own.has_key_of(&term)) {
            return own.value == term.value;
        }
        let is_writable = self.terms.len() < MAX_TERMS && term.is_writable();
        self.terms.push(term);
        let fits = is_writable && self.fit(call) == Match::Yes;
        self.terms.truncate(self.terms.len() - usize::from(!fits));
        fits
    }

    #[doc(hidden)]
    pub fn fit(&self, call: &Request) -> Match {
        let scope = Scope { base: Some(&call.url), variables: &Params::new() };
        self.pattern().map_or(Match::No, |pattern| pattern.matches(call, scope))
    }

    /// Narrows it for a rule that allows calls without asking. If no key names the operation, any
    /// word in the call might, so those are pinned too.
    #[must_use]
    pub fn narrowed(mut self, call: &Request, is_data: &dyn Fn(&str) -> bool) -> Self {
        let last = call.url.path().rsplit('/').next().unwrap_or_default();
        // A framework may name a function by its hash.
        if self.terms.is_empty() && last.len() >= 32 && !last.contains('-') && !is_data(last) {
            let folder = self.path.strip_suffix(ID).filter(|_| !call.is_message());
            self.path = folder.map_or(self.path.clone(), |folder| format!("{folder}{last}"));
        }
        let is_nameless = !self.has_name() && vocabulary::is_dispatcher(&self.path);
        let mut terms = Term::all_of(call);
        terms.retain(|term| !is_data(&term.key) && !term.key.contains(['.', '[']));
        for term in terms.iter().filter(|term| term.is_word() && !term.holds(is_data)) {
            let is_verb = vocabulary::is_reading(term.text(), false);
            if is_nameless || (is_verb && self.meaning() == Meaning::Unknown) {
                self.add(term.clone(), call);
            }
        }
        if is_nameless && self.terms.is_empty() {
            for term in terms.into_iter().filter(|term| term.location == Location::Field).take(2) {
                self.add(term.present(), call);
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

    pub fn pattern(&self) -> Option<WritePattern> {
        self.to_string().parse().ok()
    }

    #[doc(hidden)]
    pub fn has_name(&self) -> bool {
        self.terms.iter().any(|term| term.is_name)
    }

    /// The ends of its names, such as `search` of `model.user.search`. A route counts as a path.
    #[doc(hidden)]
    pub fn verbs(&self) -> Vec<(&str, bool)> {
        let names = self.terms.iter().filter(|term| term.is_name && !term.is_method());
        let verbs: Vec<_> = names.map(Term::verb).collect();
        if verbs.is_empty() { vec![path_verb(&self.path)] } else { verbs }
    }

    /// All of its words, for a search.
    #[doc(hidden)]
    pub fn text(&self) -> String {
        let terms = self.terms.iter().map(Term::name);
        [self.method.as_str(), &self.path].into_iter().chain(terms).collect::<Vec<_>>().join(" ")
    }

    pub fn meaning(&self) -> Meaning {
        let is_other_method =
            |method: &str| !matches!(&*method.to_uppercase(), "POST" | "GET" | "WS");
        let has_writing_method = is_other_method(&self.method)
            || self.terms.iter().any(|term| term.is_method() && is_other_method(term.text()));
        let verbs = self.verbs();
        let (end, _) = path_verb(&self.path);
        let is_writing = verbs.iter().any(|(verb, _)| vocabulary::is_writing(verb))
            || vocabulary::is_writing(end)
            || self
                .terms
                .iter()
                .any(|term| !term.is_name && vocabulary::is_destructive(term.text()));
        let is_reading = verbs.iter().any(|(verb, is_call)| vocabulary::is_reading(verb, *is_call))
            || self
                .terms
                .iter()
                .any(|term| term.key == "method" && vocabulary::is_getter(term.text()));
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
            self.terms.iter().partition(|term| term.location == Location::Query);
        for (index, term) in query.into_iter().enumerate() {
            let value =
                if term.value == Expected::Any { "*" } else { &term.text().replace(' ', "+") };
            write!(formatter, "{}{}={value}", if index == 0 { '?' } else { '&' }, term.key)?;
        }
        others.into_iter().try_for_each(|Term { location, key, value, .. }| {
            let sign = if *location == Location::Header { ':' } else { '=' };
            match value {
                Expected::Text(text) => write!(formatter, " {key}{sign}{}", literal(text)),
                Expected::Any => write!(formatter, " {key}{sign}*"),
                Expected::Absent => write!(formatter, " !{key}"),
            }
        })
    }
}
