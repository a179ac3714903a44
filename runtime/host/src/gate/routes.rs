//! A session's routes, which mock responses or change request headers.

use globset::GlobBuilder;
use refrain_browser::Response;
use refrain_language::session::operation::Route;
use refrain_language::{Error, Request, Result, shorten};
use regex::{Captures, Regex, bytes};

const MAX_ROUTES: usize = 200;
/// Changing these could redirect a request past the gate, or truncate its response.
const FIXED_HEADERS: &[&str] =
    &["host", "content-length", "transfer-encoding", "upgrade", "connection"];

/// The newest that fits a request wins.
#[derive(Default)]
pub(crate) struct Routes(Vec<(Route, bytes::Regex)>);

pub(super) enum Routed {
    Answered(Response),
    /// With the route that has changed its headers, if one has.
    Passed(Option<Route>),
}

impl Routes {
    pub fn add(&mut self, route: &Route) -> Result<()> {
        let is_token = |name: &str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let is_usable = |(name, value): &(String, String)| {
            is_token(name)
                && !value.contains(char::is_control)
                && !FIXED_HEADERS.iter().any(|fixed| name.eq_ignore_ascii_case(fixed))
        };
        if let Some((name, _)) = route.added_headers.iter().find(|header| !is_usable(header)) {
            return Err(Error::input(format!(
                "a route cannot set the header `{}`, as its name or value is not allowed",
                shorten(name, 40)
            )));
        }
        if route.content_type.as_ref().is_some_and(|kind| kind.contains(char::is_control)) {
            return Err(Error::input("a content type is one line of text"));
        }
        if self.0.len() == MAX_ROUTES {
            return Err(Error::input(format!("a session has at most {MAX_ROUTES} routes"))
                .hint("Remove some with `unroute`."));
        }
        self.0.push((route.clone(), glob(&route.pattern)?));
        Ok(())
    }

    /// Returns how many were removed.
    pub fn remove(&mut self, pattern: Option<&str>) -> usize {
        self.0
            .extract_if(.., |(route, _)| pattern.is_none_or(|pattern| route.pattern == pattern))
            .count()
    }

    pub fn listed(&self) -> Vec<Route> {
        self.0.iter().map(|(route, _)| route.clone()).collect()
    }

    pub(super) fn apply(&self, request: &mut Request) -> Routed {
        let url = request.url.as_str().as_bytes();
        let Some((route, _)) = self.0.iter().rfind(|(_, glob)| glob.is_match(url)) else {
            return Routed::Passed(None);
        };
        if route.status.is_none() && route.body.is_none() {
            let replaced =
                route.added_headers.iter().map(|(name, _)| name).chain(&route.removed_headers);
            request.headers.retain(|(name, _)| {
                !replaced.clone().any(|other| other.eq_ignore_ascii_case(name))
            });
            request.headers.extend(route.added_headers.clone());
            return Routed::Passed(Some(route.clone()));
        }
        let mut headers = route.added_headers.clone();
        headers.extend(route.content_type.clone().map(|kind| ("content-type".into(), kind)));
        if let Some(origin) = request.header("origin") {
            let asked = |name| request.header(name).unwrap_or_default();
            let cors = [
                ("origin", origin),
                ("credentials", "true"),
                ("methods", asked("access-control-request-method")),
                ("headers", asked("access-control-request-headers")),
            ];
            headers.extend(
                cors.map(|(name, value)| (format!("access-control-allow-{name}"), value.into())),
            );
        }
        let is_preflight = request.header("access-control-request-method").is_some();
        let status = route.status.filter(|_| !is_preflight).unwrap_or(200);
        Routed::Answered(Response {
            status,
            headers,
            body: route.body.clone().unwrap_or_default().into(),
        })
    }
}

/// `*` stops at a slash and `**` does not. `{a,b}` is either, and a backslash makes a character plain.
fn glob(pattern: &str) -> Result<bytes::Regex> {
    // globset is made for paths: `?` and `[` are special, and `**` must be a whole segment.
    let tokens = Regex::new(r"(?s)\\.|/\*\*/|\*\*|[?\[]").expect("it is a pattern");
    let source = tokens.replace_all(pattern, |token: &Captures<'_>| match &token[0] {
        "**" => "{*,*/**/*}".to_owned(),
        literal @ ("?" | "[") => format!("\\{literal}"),
        other => other.to_owned(),
    });
    // A bare origin also matches its URL, which ends in a slash.
    let is_origin = pattern.split_once("://").is_some_and(|(_, rest)| !rest.contains('/'));
    let source = if is_origin { source + "{,/}" } else { source };
    let glob = GlobBuilder::new(&source).literal_separator(true).empty_alternates(true).build();
    // globset's own matcher would panic on a pattern that is too large.
    glob.ok().and_then(|glob| bytes::Regex::new(glob.regex()).ok()).ok_or_else(|| {
        Error::input(format!("`{}` is not a valid pattern", shorten(pattern, 80)))
            .hint("Write a glob with its braces paired, as in `**/api/*.{json,xml}`.")
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::glob;

    #[test]
    fn globs_match_as_they_are_documented() {
        for (pattern, url, is_match) in [
            ("**/api/users", "https://a.test/v1/api/users", true),
            ("**/api/users", "https://a.test/api/users?x=1", false),
            ("**/api/*", "https://a.test/api/a/b", false),
            ("https://a.test/**/b", "https://a.test/b", true),
            ("**/*.{png,jpg}", "https://a.test/x/y.jpg", true),
            ("**/a?b=1,2", "https://a.test/a?b=1,2", true),
            ("**/a?b", "https://a.test/axb", false),
            ("https://a.test", "https://a.test/", true),
            ("**/\\*", "https://a.test/x", false),
            ("**/\\*", "https://a.test/*", true),
            ("**", "https://a.test/a/b?c", true),
            ("**.png", "https://a.test/x/y.png", true),
            ("**/api**", "https://a.test/api/a/b?c=1", true),
            ("**/a{,.json}", "https://a.test/a", true),
            ("**/a?ids[]=1", "https://a.test/a?ids[]=1", true),
            ("http://*.test", "http://a.test/b", false),
        ] {
            assert_eq!(
                glob(pattern).unwrap().is_match(url.as_bytes()),
                is_match,
                "{pattern} on {url}"
            );
        }
        assert!(glob("{a").is_err() && glob("a}").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_pattern_without_marks_matches_only_itself(text in "[^*{}\\\\]{0,20}") {
            let pattern = glob(&text).unwrap();
            let (before, after) = (format!("x{text}"), format!("{text}x"));
            prop_assert_eq!([text, before, after].map(|url| pattern.is_match(url.as_bytes())), [true, false, false]);
        }
    }
}
