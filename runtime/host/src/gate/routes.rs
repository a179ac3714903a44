//! A live session's routes, which answer requests in the server's place or change their headers.

use refrain_browser::Response;
use refrain_language::operation::Route;
use refrain_language::{Error, Request, Result, shorten};
use regex::Regex;

const MAX_ROUTES: usize = 200;
/// They would send a request to another site than the one that the gate judged, or cut its answer.
const FIXED_HEADERS: &[&str] =
    &["host", "content-length", "transfer-encoding", "upgrade", "connection"];

/// The newest that fits a request wins.
#[derive(Default)]
pub(crate) struct Routes(Vec<(Route, Regex)>);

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
                "a route cannot set the header `{}` so",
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

    /// Gives how many there were.
    pub fn remove(&mut self, pattern: Option<&str>) -> usize {
        self.0
            .extract_if(.., |(route, _)| pattern.is_none_or(|pattern| route.pattern == pattern))
            .count()
    }

    pub fn listed(&self) -> Vec<Route> {
        self.0.iter().map(|(route, _)| route.clone()).collect()
    }

    pub(super) fn apply(&self, request: &mut Request) -> Routed {
        let Some((route, _)) = self.0.iter().rfind(|(_, glob)| glob.is_match(request.url.as_str()))
        else {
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
fn glob(pattern: &str) -> Result<Regex> {
    let (mut source, mut rest, mut depth) = (String::from("^"), pattern, 0);
    while let Some(next) = rest.chars().next() {
        let marks = [
            ("/**/", "/(?:.+/)?"),
            ("**", ".*"),
            ("*", "[^/]*"),
            ("{", "(?:"),
            ("}", ")"),
            (",", "|"),
        ];
        let mark = marks
            .into_iter()
            .find(|(mark, _)| rest.starts_with(mark) && (*mark != "," || depth > 0));
        depth += i32::from(next == '{') - i32::from(next == '}');
        if let Some((mark, meaning)) = mark.filter(|_| depth >= 0) {
            source.push_str(meaning);
            rest = &rest[mark.len()..];
            continue;
        }
        let mut characters = rest.strip_prefix('\\').unwrap_or(rest).chars();
        source.extend(characters.next().map(|plain| regex::escape(plain.encode_utf8(&mut [0; 4]))));
        rest = characters.as_str();
    }
    // An origin alone is written without the slash that its address has.
    let is_origin = pattern.split_once("://").is_some_and(|(_, rest)| !rest.contains('/'));
    source.push_str(if is_origin { "/?$" } else { "$" });
    Regex::new(&source).ok().filter(|_| depth == 0).ok_or_else(|| {
        Error::input(format!("`{}` is no pattern", shorten(pattern, 80)))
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
        ] {
            assert_eq!(glob(pattern).unwrap().is_match(url), is_match, "{pattern} on {url}");
        }
        assert!(glob("{a").is_err() && glob("a}").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_pattern_without_marks_matches_only_itself(text in "[^*{}\\\\]{0,20}") {
            let pattern = glob(&text).unwrap();
            let (before, after) = (format!("x{text}"), format!("{text}x"));
            prop_assert!(pattern.is_match(&text) && !pattern.is_match(&before) && !pattern.is_match(&after));
        }
    }
}
