//! Sites, keys, parameters and manifests.

use proptest::prelude::*;
use refrain_language::key::Chord;
use refrain_language::{Code, Manifest, SitePattern, params};
use serde_json::json;

use crate::{HEAD, arbitrary, parse};

#[test]
fn a_site_is_one_origin_or_its_subdomains() {
    let matches =
        |site: &str, url: &str| site.parse::<SitePattern>().unwrap().matches(&url.parse().unwrap());
    assert!(matches("https://Example.com:443", "https://example.com/a"));
    assert!(matches("https://*.example.com", "https://a.b.example.com"));
    for url in [
        "https://example.com",
        "https://badexample.com",
        "http://a.example.com",
        "https://a.example.com:8443",
    ] {
        assert!(!matches("https://*.example.com", url), "{url}");
    }
    for site in [
        "example.com",
        "ftp://a.test",
        "https://a.test/b",
        "https://*.com",
        "https://*.github.io",
        "https://a:b@c.test",
        "https://*",
    ] {
        assert!(site.parse::<SitePattern>().is_err(), "{site}");
    }
}

#[test]
fn keys_are_named_as_people_name_them() {
    let names = |text: &str| {
        let Chord { modifiers, key } = text.parse().unwrap();
        modifiers.into_iter().chain([key]).map(|key| key.name).collect::<Vec<_>>()
    };
    assert_eq!(names("ctrl+S"), ["Control", "s"]);
    assert_eq!(names("Shift+a"), ["Shift", "A"]);
    assert_eq!(names("Control++"), ["Control", "+"]);
    assert_eq!(names("esc"), ["Escape"]);
    assert_eq!(names("KeyA"), ["a"]);
    assert_eq!(names("ShiftLeft+Digit1"), ["Shift", "!"]);
    let shortcut = if cfg!(target_os = "macos") { "Meta" } else { "Control" };
    assert_eq!(names("ControlOrMeta+KeyA"), [shortcut, "a"]);
    for text in ["", "hello", "a+b", "Shift+Shift+a", "Control+"] {
        assert!(text.parse::<Chord>().is_err(), "{text}");
    }
}

#[test]
fn parameters_are_checked_against_their_types() {
    let flow = parse(&format!(
        "{HEAD}params: {{ code: string, count: {{ type: number, default: 2 }}, rush: boolean }}\nsteps: [goto: /]"
    ));
    let resolve = |given: &str| {
        let pairs = given
            .split(' ')
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, text)| (name.into(), text.into()));
        params::resolve(&flow.header.params, &pairs.collect::<Vec<_>>())
    };
    assert_eq!(
        json!(resolve("code=007 rush=no").unwrap()),
        json!({ "code": "007", "count": 2, "rush": false })
    );
    for given in [
        "code=a",
        "code=a rush=maybe",
        "code=a rush=no count=007",
        "code=a code=b rush=no",
        "code=a rush=no cont=1",
    ] {
        assert_eq!(resolve(given).unwrap_err().code, Code::Param, "{given}");
    }
}

#[test]
fn a_manifest_that_is_not_understood_is_refused() {
    assert_eq!(Manifest::from_json(br#"{"refrain":1,"name":"a"}"#), Ok(Manifest::new("a")));
    for json in [
        r#"{"refrain":2,"name":"a"}"#,
        r#"{"refrain":1}"#,
        r#"{"refrain":1,"name":"a","limits":[]}"#,
        r#"{"refrain":1,"name":"a","capabilities":["root"]}"#,
        r#"{"refrain":1,"name":"a","base":"file:///"}"#,
        r#"{"refrain":1,"name":"a","gates":{"g":[{"write":"*","min":2,"max":1}]}}"#,
    ] {
        assert_eq!(
            Manifest::from_json(json.as_bytes()).unwrap_err().code,
            Code::NotAMacro,
            "{json}"
        );
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(40))]

    #[test]
    fn manifests_round_trip(flow in arbitrary::flow()) {
        prop_assert_eq!(Manifest::from_json(&flow.manifest().to_json().unwrap()), Ok(flow.manifest()));
    }
}

#[test]
fn versions_compare_by_their_numbers() {
    let manifest = |version: &str| {
        let flow = parse(&format!("{HEAD}{version}\nsigned_in: true\nsteps: [goto: /]"));
        assert_eq!(parse(&flow.to_yaml()), flow);
        flow.manifest()
    };
    let rising = ["", "version: 0", "version: 1.9", "version: 1.10", "version: 1.10.0.1"];
    for [older, newer] in rising.map(manifest).array_windows() {
        assert!(older.is_older_than(newer) && !newer.is_older_than(older), "{newer:?}");
    }
    assert!(!manifest("version: 1.2").is_older_than(&manifest("version: 1.2.0")));
    for version in ["", "v1", "1.", "+1", "1.0-beta", "1.2.3.4.5", "99999999999"] {
        let json = json!({ "refrain": 1, "name": "a", "version": version }).to_string();
        assert!(Manifest::from_json(json.as_bytes()).is_err(), "{version}");
    }
}
