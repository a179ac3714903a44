//! Compares two patterns, by matching one against an example request built from the other.

use url::Url;

use super::{FieldRule, ID, Match, Scope, Segment, Text, WritePattern};
use crate::http::request::MessageCause;
use crate::http::vocabulary::is_dispatcher;
use crate::{Body, Params, Request};

const PLACEHOLDER_BASE: &str = "http://base.invalid";

impl WritePattern {
    /// Whether this may match the plainest request that `other` is there for.
    pub fn overlaps(&self, other: &Self, base: Option<&Url>) -> bool {
        let Ok(base) = base.cloned().map_or(PLACEHOLDER_BASE.parse(), Ok) else { return false };
        let scope = Scope { base: Some(&base), variables: &Params::new() };
        other.example(&base).is_some_and(|request| self.matches(&request, scope) != Match::No)
    }

    /// Whether one request may match both, though neither need cover the other. A relative one is
    /// taken to be on the other's site.
    pub fn intersects(&self, other: &Self) -> bool {
        let base = self.site_url().or(other.site_url());
        let covers_part_of = |one: &Self, other: &Self| {
            // Try the other's plainest request, with whatever else the one asks for.
            let mut both = other.clone();
            both.fields = [&one.fields[..], &other.fields].concat();
            if let (Some(address), Some(own)) = (&mut both.url, &one.url) {
                let mut lacking = own.query.clone();
                lacking.retain(|(key, _)| address.query.iter().all(|(other, _)| other != key));
                address.query.extend(lacking);
            }
            [one, other].iter().all(|own| own.overlaps(&both, base.as_ref()))
        };
        covers_part_of(self, other) || covers_part_of(other, self)
    }

    /// The site that it names, unless that has a wildcard.
    pub fn site_url(&self) -> Option<Url> {
        let site = self.url.as_ref()?.site.as_ref()?.to_string();
        site.parse().ok().filter(|_| !site.contains('*'))
    }

    /// Whether it asks for some value in the query, a header or the body.
    pub fn names_an_operation(&self) -> bool {
        self.url.as_ref().is_some_and(|address| !address.query.is_empty())
            || self.fields.iter().any(|rule| !matches!(rule, FieldRule::Absent(_)))
    }

    /// Whether its URL is any at all, or one that serves many operations, such as `/index.php`.
    pub fn has_wide_address(&self) -> bool {
        self.url.as_ref().is_none_or(|address| match address.segments.last() {
            Some(Segment::One(_)) => is_dispatcher(&address.example_path()),
            _ => true,
        })
    }

    fn example(&self, base: &Url) -> Option<Request> {
        let address = self.url.as_ref()?;
        let site = address.site.as_ref().map(|site| site.to_string().replace('*', "any"));
        let mut url = site.map_or(Ok(base.clone()), |site| site.parse()).ok()?;
        url.set_path(&address.example_path());
        url.query_pairs_mut()
            .clear()
            .extend_pairs(address.query.iter().map(|(key, text)| (key, text.example())));
        let (mut headers, mut fields) = (Vec::new(), serde_json::Map::new());
        for rule in &self.fields {
            match rule {
                FieldRule::Header(name, text) => headers.push((name.clone(), text.example())),
                FieldRule::Equals(name, text) => {
                    drop(fields.insert(name.clone(), text.example().into()))
                }
                FieldRule::Absent(_) => {}
            }
        }
        let bytes = serde_json::to_vec(&fields).ok()?;
        let mut request = match self.is_for_messages() {
            true => Request::message(&url, bytes, MessageCause::Page),
            false => {
                let method = self.method.as_deref().unwrap_or("POST");
                Request::new(method, url, Vec::new(), Body { bytes, is_partial: false })
            }
        };
        request.headers = headers;
        Some(request)
    }
}

impl super::UrlPattern {
    fn example_path(&self) -> String {
        let segment = |segment: &Segment| match segment {
            Segment::One(text) => format!("/{}", text.example()),
            Segment::Many => "/1".to_owned(),
        };
        self.segments.iter().map(segment).collect()
    }
}

impl Text {
    fn example(&self) -> String {
        let pieces = self.between_stars.iter().map(|piece| piece.literals().join("1"));
        let text = pieces.collect::<Vec<_>>().join("1");
        let text =
            if self.is_percent_encoded { crate::http::address::decoded(&text) } else { text };
        if self.has_id || self.ends_in_number { text.replace(ID, "1") } else { text }
    }
}
