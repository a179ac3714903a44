//! A person's "always": the writes that are like one that they have seen.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::generalize::{OPERATION_KEYS, field_rule, path, query};
use super::{Match, Scope, WritePattern};
use crate::{Params, Request};

/// Besides the keys that choose an operation in a query, these do in a body.
const TELLING_FIELDS: &[&str] =
    &["commit", "event", "intent", "kind", "mode", "mutation", "query", "submit", "type"];
const FLAGS: &[&str] = &["0", "1", "true", "false", "yes", "no", "on", "off"];
const MAX_NAMES: usize = 200;
const MAX_OFFERS: usize = 8;
/// A longer value is a token or prose, which would never come again.
const LONGEST_CHOICE: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Standing {
    /// It names its site.
    pub pattern: WritePattern,
    /// The body's fields and, after a `?`, the query's keys. A write must have just these, as sites
    /// tell a preview from the real thing by one field more or less.
    pub names: BTreeSet<String>,
}

impl Standing {
    /// The rules that a person may choose from. Each holds the fields that choose an operation, and
    /// the flags, to their values, and each after the first holds one more field. There is none if
    /// it could not be told from other writes. `may_show` says whether a field's value can be stored.
    pub fn offers(request: &Request, may_show: impl Fn(&str, &str) -> bool) -> Vec<Self> {
        Self::try_offers(request, may_show).unwrap_or_default()
    }

    fn try_offers(request: &Request, may_show: impl Fn(&str, &str) -> bool) -> Option<Vec<Self>> {
        let (url, fields, names) = (&request.url, request.fields()?, names_of(request)?);
        let keys = query(url);
        let operations =
            url.query_pairs().filter(|(key, _)| OPERATION_KEYS.contains(&&*key.to_lowercase()));
        if operations.count() != keys.matches('=').count() || request.method_override().is_some() {
            return None;
        }
        let mut source =
            format!("{} {}{}{keys}", request.method, url.origin().ascii_serialization(), path(url));
        let mut choices = Vec::new();
        for field in &fields.0 {
            let (name, value) = (&field.name, field.value.text());
            let rule = || {
                // A star in a value would stand for anything.
                value.filter(|value| !value.contains('*') && may_show(name, value))?;
                fields.get(name).nth(1).is_none().then(|| field_rule(request, name))?
            };
            let word = name.rsplit('.').next().unwrap_or_default().to_lowercase();
            if OPERATION_KEYS.iter().chain(TELLING_FIELDS).any(|key| *key == word) {
                source += &rule()?;
            } else if value.is_some_and(|value| FLAGS.contains(&&*value.to_lowercase())) {
                source.extend(rule());
            } else if value.is_some_and(|value| (1..=LONGEST_CHOICE).contains(&value.len())) {
                choices.extend(rule());
            }
        }
        let offer = |more: &str| {
            let pattern = format!("{source}{more}").parse().ok()?;
            Some(Self { pattern, names: names.clone() }).filter(|offer| offer.covers(request))
        };
        let narrower = choices.iter().filter_map(|more| offer(more));
        Some([offer("")?].into_iter().chain(narrower).take(MAX_OFFERS).collect())
    }

    pub fn covers(&self, request: &Request) -> bool {
        self.pattern.matches(request, Scope { base: None, variables: &Params::new() }) == Match::Yes
            && names_of(request).is_some_and(|names| names == self.names)
    }
}

fn names_of(request: &Request) -> Option<BTreeSet<String>> {
    let fields = &request.fields()?.0;
    let keys = request.url.query_pairs().map(|(key, _)| format!("?{key}"));
    let names: Vec<_> =
        fields.iter().map(|field| field.name.clone()).chain(keys).take(MAX_NAMES + 1).collect();
    let is_small = names.len() <= MAX_NAMES && names.iter().all(|name| name.len() <= 100);
    is_small.then(|| names.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Body;

    fn post(url: &str, body: &str) -> Request {
        let kind = if body.starts_with('{') { "json" } else { "x-www-form-urlencoded" };
        let headers = vec![("content-type".into(), format!("application/{kind}"))];
        let body = Body { bytes: body.into(), is_partial: false };
        Request::new("POST", url.parse().unwrap(), headers, body)
    }

    #[test]
    fn it_covers_the_same_operation_on_the_same_site_alone() {
        let seen = post("https://a.test/users/7/", "action=preview&all=0&name=bob");
        let offers = Standing::offers(&seen, |_, _| true);
        let sources: Vec<_> = offers.iter().map(|offer| offer.pattern.to_string()).collect();
        let first = "POST https://a.test/users/*/ action=preview all=0";
        assert_eq!(sources, [first.to_owned(), format!("{first} name=bob")]);
        for (url, body, is_covered) in [
            ("https://a.test/users/8/", "name=al&action=preview&all=0", true),
            ("https://b.test/users/8/", "action=preview&all=0&name=al", false),
            ("https://a.test/users/8/", "action=delete&all=0&name=al", false),
            ("https://a.test/users/8/", "action=preview&all=1&name=al", false),
            ("https://a.test/users/8/", "action=preview&all=0&name=al&post=yes", false),
            ("https://a.test/users/8/", "action=preview&all=0", false),
            ("https://a.test/users/8/?confirm", "action=preview&all=0&name=al", false),
            ("https://a.test/users/8/", "action=preview&action=delete&all=0&name=al", false),
        ] {
            assert_eq!(offers[0].covers(&post(url, body)), is_covered, "{url} {body}");
        }
    }

    #[test]
    fn none_is_offered_if_the_operation_cannot_be_held() {
        for (url, body) in [
            ("https://a.test/", "action=*"),
            ("https://a.test/", "action=a&action=b"),
            ("https://a.test/", "action=hidden"),
            ("https://a.test/?do=two%20words", ""),
            ("https://a.test/", r#"{"op":["delete"]}"#),
            ("https://a.test/", "{ not json"),
        ] {
            let offers = Standing::offers(&post(url, body), |_, value| value != "hidden");
            assert_eq!(offers, [], "{url} {body}");
        }
    }
}
