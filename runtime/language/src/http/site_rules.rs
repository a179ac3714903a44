//! A person's own rules for one site, which hold in recordings, sessions and runs.

use serde::{Deserialize, Serialize};

use crate::http::pattern::{Meaning, Scope, Signature, has_mutation};
use crate::http::request::MessageCause;
use crate::{Error, Match, Params, Request, Result, WritePattern, shorten};

/// Its patterns start at the site's root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SiteRules {
    pub reads: Vec<WritePattern>,
    pub allow: Vec<WritePattern>,
    pub drop: Vec<WritePattern>,
    /// These need approval, whatever a macro or another rule says.
    pub gates: Vec<WritePattern>,
    /// A session lets out the page's own calls whose names say that they read.
    pub reading_names: bool,
}

/// A choice, offered with a question, that adds to a site's rules.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleOffer {
    pub kind: OfferKind,
    /// The origin.
    pub site: String,
    /// What it adds to `reads`.
    pub reads: Vec<WritePattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OfferKind {
    /// These operations only read.
    Reads,
    /// So does whatever is named like them.
    ReadingNames,
    /// On a socket, only what a button or Enter causes is a write.
    Presses,
}

impl SiteRules {
    /// Each list with its key in the file.
    pub fn lists(&self) -> [(&'static str, &[WritePattern]); 4] {
        [
            ("reads", &self.reads),
            ("allow", &self.allow),
            ("drop", &self.drop),
            ("gates", &self.gates),
        ]
    }

    pub fn validate(&self) -> Result<()> {
        for pattern in self.lists().into_iter().flat_map(|(_, list)| list) {
            let (why, fix) = match pattern.variables().next() {
                Some(_) => ("has a variable, which only a macro can fill", "Write `*` for it."),
                None if pattern.names_a_site() => ("names a site", "Start its URL with `/`."),
                None => continue,
            };
            let pattern = shorten(&pattern.to_string(), 80);
            return Err(Error::input(format!("the rule `{pattern}` {why}")).hint(fix));
        }
        Ok(())
    }

    pub fn gate_for(&self, request: &Request) -> Option<&WritePattern> {
        self.gates.iter().find(|pattern| fit(pattern, request) != Match::No)
    }

    pub fn is_read(&self, call: &Request) -> bool {
        self.reads.iter().any(|pattern| fit(pattern, call) == Match::Yes)
    }

    pub fn allows(&self, call: &Request) -> bool {
        self.allow.iter().any(|pattern| fit(pattern, call) == Match::Yes)
    }

    pub fn drops(&self, request: &Request) -> bool {
        let drops = |call| self.drop.iter().any(|pattern| fit(pattern, call) == Match::Yes);
        request.calls().iter().all(drops)
    }

    /// Whether the person has chosen to go by names, and this call's says that it reads or polls.
    pub fn is_read_by_name(&self, call: &Request) -> bool {
        let is_named_so = |own: Signature| own.meaning() == Meaning::Reads || own.is_housekeeping();
        self.reading_names && is_named_so(Signature::of(call, &|_| false))
    }
}

fn fit(pattern: &WritePattern, request: &Request) -> Match {
    pattern.matches(request, Scope { base: Some(&request.url), variables: &Params::new() })
}

/// Whether a rule under `reads` may cover this call. It never covers GraphQL or SQL that writes.
pub fn may_be_read(call: &Request) -> bool {
    !has_mutation(call)
}

impl RuleOffer {
    /// The rules to offer for these held requests. `is_private` marks text that must not be stored.
    pub fn for_requests(requests: &[&Request], is_private: &dyn Fn(&str) -> bool) -> Vec<Self> {
        let Some(first) = requests.first() else { return Vec::new() };
        let calls = requests.iter().filter(|own| own.url.origin() == first.url.origin());
        let (mut named, mut unnamed, mut has_message) = (Vec::new(), Vec::new(), false);
        for call in calls.flat_map(|request| request.calls()) {
            let signature = Signature::of(call, is_private);
            has_message |= call.message_cause().is_some_and(|cause| cause != MessageCause::Press);
            let list = match signature.meaning() {
                Meaning::Reads => &mut named,
                _ if signature.is_housekeeping() => &mut named,
                Meaning::Unknown if signature.is_whole() => &mut unnamed,
                _ => continue,
            };
            // A rule for a message without a name would cover every message.
            let is_told_apart = !call.is_message() || signature.has_name();
            let pattern = signature.narrowed(call, is_private).relative_to(&call.url).pattern();
            list.extend(pattern.filter(|pattern| {
                is_told_apart
                    && !list.contains(pattern)
                    && !is_private(&pattern.to_string())
                    && fit(pattern, call) == Match::Yes
            }));
        }
        let site = first.url.origin().ascii_serialization();
        let offer = |kind, reads| Self { kind, site: site.clone(), reads };
        let unpressed = ["WS /** cause:page", "WS /** cause:heartbeat"].map(str::parse);
        // Where some have reading names, the others are likely to be the input's real work.
        let reads = if named.is_empty() { &unnamed } else { &named };
        let offers = [
            (!reads.is_empty()).then(|| offer(OfferKind::Reads, reads.clone())),
            (!named.is_empty()).then(|| offer(OfferKind::ReadingNames, Vec::new())),
            has_message
                .then(|| offer(OfferKind::Presses, unpressed.into_iter().flatten().collect())),
        ];
        offers.into_iter().flatten().collect()
    }
}
