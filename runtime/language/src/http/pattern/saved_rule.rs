//! The rule that is saved when a user answers "always": it allows writes like the one shown.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::generalize::{OPERATION_KEYS, field_rule, path, with_ids};
use super::{ID, Match, Scope, WritePattern};
use crate::http::fields::{Field, FieldValue};
use crate::http::vocabulary::{is_naming_field, is_route};
use crate::{Params, Request};

/// Body fields that select an operation, in addition to the query keys that do.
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
pub struct SavedRule {
    /// Always includes the site.
    pub pattern: WritePattern,
    /// The body's fields, the query's keys after a `?`, and the page's own headers, each with how
    /// often it comes. A write must have just these, as sites tell a preview from the real thing by
    /// one field more, and one item from many by repeating one.
    pub names: BTreeSet<String>,
}

impl SavedRule {
    /// The rules that a user may choose from, or none if the write cannot be told from others. Each
    /// pins the flags and the fields that select the operation, and each after the first pins one
    /// more field. `may_show` says whether a field's value can be stored.
    pub fn offers(request: &Request, may_show: impl Fn(&str, &str) -> bool) -> Vec<Self> {
        Self::try_offers(request, may_show).unwrap_or_default()
    }

    fn try_offers(request: &Request, may_show: impl Fn(&str, &str) -> bool) -> Option<Vec<Self>> {
        // A rule for one message would also allow everything else on the socket.
        (!request.is_message()).then_some(())?;
        let (url, fields, names) = (&request.url, request.fields()?, names_of(request)?);
        let mut source =
            format!("{} {}{}", request.method, url.origin().ascii_serialization(), path(url));
        let held = url
            .query_pairs()
            .filter(|(key, value)| is_telling(key) || is_flag(value) || is_route(key, value));
        for (index, (key, value)) in held.enumerate() {
            let is_plain = |text: &str| {
                text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte))
            };
            (is_plain(&key) && is_plain(&value) && may_show(&key, &value)).then_some(())?;
            let value = if is_route(&key, &value) { with_ids(&value, ID) } else { value.into() };
            source += &format!("{}{key}={value}", if index == 0 { '?' } else { '&' });
        }
        let mut choices = Vec::new();
        for field in &fields.0 {
            let (name, value) = (&field.name, field.value.text());
            let rule = || {
                // A star in a value would stand for anything.
                value.filter(|value| !value.contains('*') && may_show(name, value))?;
                fields.get(name).nth(1).is_none().then(|| field_rule(request, name))?
            };
            if is_telling(name) {
                source += &rule()?;
            } else if value.is_some_and(is_flag) {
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

fn is_telling(name: &str) -> bool {
    let word = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    OPERATION_KEYS.iter().chain(TELLING_FIELDS).any(|key| *key == word) || is_naming_field(name)
}

fn is_flag(value: &str) -> bool {
    FLAGS.contains(&&*value.to_lowercase())
}

fn names_of(request: &Request) -> Option<BTreeSet<String>> {
    let field = |field: &Field| match &field.value {
        FieldValue::Json(json) if let Ok(items) = serde_json::from_str::<Vec<IgnoredAny>>(json) => {
            format!("{}[{}]", field.name, items.len())
        }
        _ => field.name.clone(),
    };
    let keys = request.url.query_pairs().map(|(key, _)| format!("?{key}"));
    let names = request.fields()?.0.iter().map(field).chain(keys).chain(request.own_headers());
    let mut counts = BTreeMap::<String, usize>::new();
    names.take(MAX_NAMES + 1).for_each(|name| *counts.entry(name).or_default() += 1);
    let is_small =
        counts.values().sum::<usize>() <= MAX_NAMES && counts.keys().all(|name| name.len() <= 200);
    let counted = |(name, count)| if count == 1 { name } else { format!("{name} ×{count}") };
    is_small.then(|| counts.into_iter().map(counted).collect())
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
        let offers = SavedRule::offers(&seen, |_, _| true);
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
    fn it_holds_the_query_the_number_of_items_and_the_headers() {
        let url = "https://a.test/del?dry=true&type=one&at=17";
        let with_header = |value: &str| {
            let mut request = post(url, "");
            request.headers.extend(
                [("SOAPAction", value), ("X-CSRF-Token", value)]
                    .map(|(name, value)| (name.into(), value.into())),
            );
            request
        };
        for (seen, same, other) in [
            (
                post(url, ""),
                post(&url.replace("17", "18"), ""),
                post(&url.replace("true", "false"), ""),
            ),
            (post(url, ""), post(url, ""), post(&url.replace("one", "all"), "")),
            (post(url, "id=17"), post(url, "id=18"), post(url, "id=17&id=18")),
            (
                post(url, r#"{"ids":[17]}"#),
                post(url, r#"{"ids":[18]}"#),
                post(url, r#"{"ids":[17,18]}"#),
            ),
            (with_header("Get"), with_header("Get"), with_header("Delete")),
            (post(url, ""), post(url, ""), with_header("Delete")),
        ] {
            let rule = &SavedRule::offers(&seen, |_, _| true)[0];
            assert!(rule.covers(&same) && !rule.covers(&other), "{rule:?} {other:?}");
        }
        assert_eq!(with_header("Get").own_headers(), ["soapaction: Get", "x-csrf-token: …"]);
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
            let offers = SavedRule::offers(&post(url, body), |_, value| value != "hidden");
            assert_eq!(offers, [], "{url} {body}");
        }
    }
}
