//! Write patterns, and the requests that they match.

use proptest::prelude::*;
use refrain_language::Match::{No, Unsure, Yes};
use refrain_language::http::pattern::{Scope, generalize};
use refrain_language::template::percent_encode;
use refrain_language::{Body, Match, Params, Request, WritePattern, http::graphql};
use url::Url;

use crate::arbitrary;

pub const FORM: &str = "application/x-www-form-urlencoded";
pub const JSON: &str = "application/json";

fn base() -> Url {
    "https://shop.test".parse().unwrap()
}

pub fn post(url: &str, content_type: &str, body: &str) -> Request {
    let headers = vec![("Content-Type".into(), content_type.into())];
    Request::new(
        "POST",
        base().join(url).unwrap(),
        headers,
        Body { bytes: body.into(), is_partial: false },
    )
}

pub fn fit(pattern: &str, request: &Request) -> Match {
    let variables = Params::from([("id".into(), "a/*".into())]);
    pattern
        .parse::<WritePattern>()
        .unwrap()
        .matches(request, Scope { base: Some(&base()), variables: &variables })
}

#[test]
fn malformed_patterns_are_refused() {
    for pattern in [
        "",
        "/a",
        "POST",
        "POST a",
        "POST /a b",
        "POST /a -> 9xx",
        "POST /a b=\"c",
        "POST /${",
        "POST https://*.com/",
    ] {
        assert!(pattern.parse::<WritePattern>().is_err(), "{pattern}");
    }
}

#[test]
fn a_status_says_what_success_is() {
    let accepted = |pattern: &str| {
        [200, 302, 404].map(|status| pattern.parse::<WritePattern>().unwrap().accepts(status))
    };
    assert_eq!(accepted("POST /a"), [true, true, false]);
    assert_eq!(accepted("POST /a -> 3xx"), [false, true, false]);
    assert_eq!(accepted("POST /a -> 404"), [false, false, true]);
}

#[test]
fn urls_match_by_segment() {
    for (pattern, url, expected) in [
        ("*", "https://other.test/a", Yes),
        ("PUT /a", "/a", No),
        ("POST /a", "https://other.test/a", No),
        ("POST https://*.other.test/a", "https://x.other.test/a", Yes),
        ("POST /a/*", "/a/1", Yes),
        ("POST /a/*", "/a/1/2", No),
        ("POST /a/*", "/a/", No),
        ("POST /a/**/z", "/a/z", Yes),
        ("POST /a/**/z", "/a/1/2/z", Yes),
        ("POST /a/**/z", "/a/1/2", No),
        ("POST /a", "/A/", Unsure),
        ("POST /a/*", "/a/..%2Fb", Unsure),
        ("POST /a?do=x", "/a?t=1&do=x", Yes),
        ("POST /a?do=x", "/a?do=y", No),
        ("POST /a?do=x", "/a?do=x&do=y", Unsure),
        ("POST /${id}", "/a%2F*", Yes),
        ("POST /${id}", "/a%2Fb", No),
        ("POST /${unset}", "/a", Unsure),
    ] {
        assert_eq!(fit(pattern, &post(url, FORM, "")), expected, "{pattern} on {url}");
    }
}

#[test]
fn a_field_matches_only_where_it_has_one_meaning() {
    let part = |name: &str, value: &str| {
        format!("--b\r\nContent-Disposition: form-data; name={name}\r\n\r\n{value}\r\n")
    };
    let multipart = "multipart/form-data; boundary=b";
    for (rule, content_type, body, expected) in [
        ("do=save", FORM, "x=1&do=save".to_owned(), Yes),
        ("do=save", FORM, "do=delete".into(), No),
        ("do=save", FORM, "do=save&do=delete".into(), Unsure),
        ("do=save", FORM, "do=save&do[]=delete".into(), Unsure),
        ("do=\"a *\"", FORM, "do=a+b".into(), No),
        ("!do", FORM, "x=1".into(), Yes),
        ("!do", FORM, "do=".into(), No),
        ("!do", "application/octet-stream", "x".into(), Unsure),
        ("do=save", JSON, r#"{"do":"save"}"#.into(), Yes),
        ("do=save", JSON, r#"{"do":"save","do":"delete"}"#.into(), Unsure),
        ("do=save", JSON, r#"{"do":"save""#.into(), Unsure),
        ("a.b=1", JSON, r#"{"a":{"b":1}}"#.into(), Yes),
        ("!a.b", JSON, r#"{"a":[{"b":1}]}"#.into(), Unsure),
        ("do=save", multipart, part("\"do\"", "save") + "--b--\r\n", Yes),
        (
            "do=save",
            multipart,
            part("\"do\"", "save") + &part("\"do\"", "delete") + "--b--\r\n",
            Unsure,
        ),
        ("do=save", multipart, part("\"do\"; filename=\"save\"", "save") + "--b--\r\n", Unsure),
        ("do=save", multipart, part("\"do\"", "save"), Unsure),
    ] {
        assert_eq!(
            fit(&format!("POST /a {rule}"), &post("/a", content_type, &body)),
            expected,
            "{rule} on {body}"
        );
    }
    assert_eq!(fit("POST /a do=save", &post("/a?do=delete", FORM, "do=save")), Unsure);
}

#[test]
fn only_plain_graphql_queries_are_no_writes() {
    let is_query = |url, body| graphql::is_query(&post(url, JSON, body), &["/api".into()]);
    assert!(is_query("/graphql", r#"{"query":"{ a }","variables":{}}"#));
    assert!(is_query("/api", r#"[{"query":"query A { ...F } fragment F on T { a }"}]"#));
    assert!(!is_query("/other", r#"{"query":"{ a }"}"#));
    assert!(!is_query("/graphql?query=mutation", r#"{"query":"{ a }"}"#));
    for body in [
        r#"{"query":"mutation { a }"}"#,
        r#"{"query":"query A { a } mutation B { b }"}"#,
        r#"[{"query":"{ a }"},{"query":"mutation { a }"}]"#,
        r#"{"query":"{ a }","query":"mutation { a }"}"#,
        r#"{"query":"{ a }","id":1}"#,
        r#"{"query":"{ a"}"#,
        "[]",
    ] {
        assert!(!is_query("/graphql", body), "{body}");
    }
}

#[test]
fn a_recorded_pattern_leaves_out_what_changes() {
    for (url, status, field, expected) in [
        ("/users/42/delete/?q=bob&1700000", Some(302), None, "POST /users/*/delete/ -> 3xx"),
        (
            "/v2/3f2b8c1e-0a4d-4c7e-9b1a-5d6e7f8a9b0c/7.json",
            Some(201),
            None,
            "POST /v2/*/*.json -> 2xx",
        ),
        (
            "/t/xK9fQ2mZp7LwR4tY/my-2024-report;jsessionid=A1",
            Some(500),
            None,
            "POST /t/*/my-2024-report;*",
        ),
        (
            "https://api.test/a?action=delete&nonce=abc",
            None,
            None,
            "POST https://api.test/a?action=delete",
        ),
        ("/a", None, Some("do"), "POST /a do=save"),
        ("/a", None, Some("label"), "POST /a label=\"Save * $${x}\""),
        ("/a", None, Some("confirm"), "POST /a !confirm"),
        ("/a", None, Some("id"), "POST /a"),
    ] {
        let request = post(url, FORM, "do=save&label=Save+*+${x}&id=1&id=2");
        assert_eq!(generalize(&request, &base(), status, field).to_string(), expected);
        assert_eq!(fit(expected, &request), Yes, "{expected}");
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(300))]

    #[test]
    fn a_recorded_pattern_matches_its_request(path in arbitrary::text(), name in arbitrary::text(), value in arbitrary::text()) {
        let request = post(&format!("/a/{path}"), FORM, &format!("{}={}", percent_encode(&name), percent_encode(&value)));
        let pattern = generalize(&request, &base(), Some(200), Some(&name));
        prop_assert_eq!(fit(&pattern.to_string(), &request), Yes, "{}", pattern);
    }

    #[test]
    fn a_pattern_that_parses_prints_as_itself(url in arbitrary::text(), rule in arbitrary::text()) {
        if let Ok(pattern) = format!("POST /{url} a={rule}").parse::<WritePattern>() {
            prop_assert_eq!(pattern.to_string().parse(), Ok(pattern));
        }
    }
}

#[test]
fn two_patterns_intersect_unless_they_hold_something_to_different_values() {
    let rule: WritePattern = "POST https://a.test/items/* op=star to=al".parse().unwrap();
    for (other, intersects) in [
        ("POST https://a.test/items/* op=star", true),
        ("POST https://a.test/items/* op=star size=big", true),
        ("POST /items/:id?view=list", true),
        ("POST /items/7", true),
        ("* /**", true),
        ("POST https://a.test/items/* op=star to=bo", false),
        ("POST https://b.test/items/* op=star", false),
        ("POST /items/* !to", false),
        ("POST /users/*", false),
        ("DELETE /items/*", false),
    ] {
        let other: WritePattern = other.parse().unwrap();
        assert_eq!([rule.intersects(&other), other.intersects(&rule)], [intersects; 2], "{other}");
    }
}
