//! Finds a run's tokens by their names and shapes, and replaces each wherever it stands.
//!
//! A token is replaced by its runs of letters and digits, which read the same in any encoding.
//! Each gets a placeholder of its own length, so a page sends back what the saved write has.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use indexmap::IndexSet;
use percent_encoding::percent_decode_str;
use refrain_language::http::fields::is_password_name;
use refrain_language::{Code, Error, Result};
use regex::Regex;

use super::traffic::Exchange;
use crate::Masker;

/// Anywhere in a name, these say that it holds a token.
const TOKEN_WORDS: &str = "csrf|xsrf|token|nonce|secret|session|sessid|sesskey|api[-_]?key|jwt|bearer|authoriz|signature|credential|saml|passw";
/// These do at the end of a name, if the value is long.
const VAGUE_WORDS: &str = "auth|sid|sig|key|code";
const MIN_LENGTH: usize = 8;
const LONG: usize = 16;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("it is a pattern")
}

static TOKEN_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i-u){TOKEN_WORDS}")));
static VAGUE_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?i-u)(?:{VAGUE_WORDS})$")));
/// A name and its value in JSON, a script, an attribute or XML, then in a query or a form.
static PAIRS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let (name, quote) =
        (format!(r"(?:{TOKEN_WORDS})[\w.\-\]]{{0,30}}|{VAGUE_WORDS}"), r#"(?:\\*["'`]|&quot;)"#);
    [
        pattern(&format!(
            r"(?i-u)({name})(?:{quote}?\]?\s*[:=,]\s*{quote}|>)(?:bearer )?([\w\-.~+/=%:|\\]{{8,}})"
        )),
        pattern(r"(?-u)(?:^|[?&#]|&amp;|\\u0026)([\w.\-%\[\]]+)=([\w\-.~+/=%:|]{8,})"),
    ]
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(?i-u:input|meta)\s[^<>]*>"));
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\s(?i-u:(name|id)|value|content)\s*=\s*\\?["']?([^\s"'>]+)"#));
static JWT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)eyJ[\w-]+\.eyJ[\w-]+\.([\w-]+)"));

#[derive(Default)]
pub(super) struct Tokens {
    pieces: IndexSet<String>,
    passwords: IndexSet<String>,
    /// The passwords that are too like a word to be replaced everywhere, after their fields' names.
    pub plain_passwords: BTreeSet<(String, String)>,
}

pub(super) struct Scrubber {
    masker: Masker,
    pieces: AhoCorasick,
    placeholders: Vec<String>,
}

impl Tokens {
    pub fn search(&mut self, Exchange { request, response, .. }: &Exchange) {
        for (name, value) in request.headers.iter().chain(&response.headers) {
            match name.to_ascii_lowercase().as_str() {
                "cookie" => value.split(';').for_each(|cookie| self.add_cookie(cookie)),
                "set-cookie" => value
                    .lines()
                    .flat_map(|line| line.split(';').next())
                    .for_each(|own| self.add_cookie(own)),
                // These list the names of headers.
                name if name.starts_with("access-control-") => {}
                name => self.add_named(name, value),
            }
            self.search_text(value);
        }
        for field in request.fields().iter().flat_map(|fields| &fields.0) {
            self.add_entered(&field.name, field.value.text().unwrap_or_default());
        }
        self.search_text(request.url.as_str());
        let kind = response.header("content-type").unwrap_or_default();
        let is_media = ["image/", "font/", "audio/", "video/", "text/css"]
            .iter()
            .any(|own| kind.starts_with(own));
        for body in [&request.body().bytes].into_iter().chain((!is_media).then_some(&response.body))
        {
            self.search_text(&String::from_utf8_lossy(body));
        }
    }

    pub fn search_text(&mut self, text: &str) {
        for found in PAIRS.iter().flat_map(|pairs| pairs.captures_iter(text)) {
            self.add_named(&found[1], &found[2]);
        }
        for tag in TAG.find_iter(text) {
            let (names, values): (Vec<_>, Vec<_>) =
                ATTRIBUTE.captures_iter(tag.as_str()).partition(|found| found.get(1).is_some());
            for name in names.iter().take(2) {
                values.iter().for_each(|value| self.add_named(&name[2], &value[2]));
            }
        }
        JWT.captures_iter(text).for_each(|found| self.add(&found[0]));
    }

    /// A parameter or a field of a request, which may be a password that is not a secret.
    pub fn add_entered(&mut self, name: &str, value: &str) {
        if !is_password_name(name) {
            return self.add_named(name, value);
        }
        if value.len() >= 6 && !value.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b' ')
        {
            self.passwords.insert(value.to_owned());
        } else if !matches!(value, "" | "true" | "false" | "on" | "off" | "0" | "1") {
            self.plain_passwords.insert((name.to_owned(), value.to_owned()));
        }
    }

    fn add_cookie(&mut self, cookie: &str) {
        match cookie.trim().split_once('=') {
            Some((_, value)) if value.len() >= LONG => self.add(value),
            Some((name, value)) => self.add_named(name, value),
            None => {}
        }
    }

    fn add_named(&mut self, name: &str, value: &str) {
        let is_token =
            TOKEN_NAME.is_match(name) || (value.len() >= LONG && VAGUE_NAME.is_match(name));
        if is_token && !value.contains("://") && !name.to_ascii_lowercase().contains("expir") {
            self.add(value);
        }
    }

    fn add(&mut self, token: &str) {
        let token = percent_decode_str(token).decode_utf8_lossy();
        // A page may read a JWT's claims, which are of no use without their signature.
        let token =
            JWT.captures(&token).and_then(|found| found.get(1)).map_or(&*token, |own| own.as_str());
        let pieces =
            token.split(|one: char| !one.is_ascii_alphanumeric()).filter(|own| is_random(own));
        let pieces: Vec<_> = pieces.map(str::to_owned).collect();
        // A key in short groups has no long run, and no character that an encoding would change.
        if pieces.is_empty() && token.len() >= LONG && is_random(&token.replace(['-', '_'], "")) {
            self.pieces.insert(token.to_owned());
        }
        self.pieces.extend(pieces);
    }

    /// It also masks the run's secrets. Nothing of `site` is replaced.
    pub fn scrubber(&self, secrets: &Masker, site: &str) -> Result<Scrubber> {
        let masker = Masker::default();
        masker.adopt(secrets)?;
        self.passwords.iter().try_for_each(|password| masker.add("a password", password))?;
        let pieces: Vec<_> = self.pieces.iter().filter(|piece| !site.contains(*piece)).collect();
        let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&pieces);
        Ok(Scrubber {
            masker,
            pieces: finder.map_err(|error| {
                Error::new(Code::Limit, format!("there are too many tokens: {error}"))
            })?,
            placeholders: pieces
                .iter()
                .enumerate()
                .map(|(at, piece)| placeholder(at + 1, piece))
                .collect(),
        })
    }
}

impl Scrubber {
    pub fn scrub(&self, bytes: &[u8]) -> Vec<u8> {
        self.pieces.replace_all_bytes(&self.masker.mask_bytes(bytes), &self.placeholders)
    }
}

/// As opposed to a word, or to words in camel case.
fn is_random(piece: &str) -> bool {
    let count = |is_kind: fn(&u8) -> bool| piece.bytes().filter(is_kind).count();
    let (upper, lower) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let is_mixed =
        upper.min(lower) * 4 >= piece.len() || (upper.min(lower) == 0 && piece.len() >= 24);
    let is_plain = piece.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_plain && piece.len() >= MIN_LENGTH && (upper + lower < piece.len() || is_mixed)
}

/// A number stays a number, and hexadecimal stays hexadecimal.
fn placeholder(number: usize, piece: &str) -> String {
    let start = match piece {
        _ if piece.bytes().all(|byte| byte.is_ascii_digit()) => "9",
        _ if piece.len() < 14 || piece.bytes().all(|byte| byte.is_ascii_hexdigit()) => "f",
        _ => "scrubbed",
    };
    format!("{start}{number:0width$}", width = piece.len() - start.len())
}

/// A `Set-Cookie` as a test keeps it: only if a script can read it, and with no date that will pass.
pub(super) fn kept_cookie(line: &str, scrubber: &Scrubber) -> Option<String> {
    let mut parts = line.split(';').map(str::trim);
    let (name, value) = parts.next()?.split_once('=')?;
    let is_login = (TOKEN_NAME.is_match(name) || VAGUE_NAME.is_match(name)) && !value.is_empty();
    // A login goes even if it does not look random.
    let is_missed = is_login && scrubber.scrub(value.as_bytes()) == value.as_bytes();
    let mut kept = format!("{name}={}", if is_missed { "scrubbed" } else { value });
    for part in parts {
        match part.to_ascii_lowercase() {
            lower if lower == "httponly" => return None,
            lower if lower.starts_with("expires") && !lower.contains("1970") => {}
            _ => kept = format!("{kept}; {part}"),
        }
    }
    Some(kept)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn scrubbed(text: &str) -> String {
        let mut tokens = Tokens::default();
        tokens.search_text(text);
        String::from_utf8(tokens.scrubber(&Masker::default(), "").unwrap().scrub(text.as_bytes()))
            .unwrap()
    }

    const PLACES: &[&str] = &[
        r#"<input type="hidden" value="@" name="authenticity_token">"#,
        "<meta name=csrf-token content='@'>",
        r#"{"user":"é","access_token": "@"}"#,
        r#"data-state="{&quot;nonce&quot;:&quot;@&quot;}""#,
        r#""{\"apiKey\":\"@\"}""#,
        "headers['Authorization'] = 'Bearer @'",
        "localStorage.setItem('jwt', '@')",
        "<a href='/out?a=1&amp;_wpnonce=@'>",
        "<sessionId>@</sessionId>",
        "/back?code=@",
    ];

    #[test]
    fn code_and_data_are_left_alone() {
        for text in [
            r#"{key:"getDerivedStateFromProps",code:"ERR_UNAUTHENTICATED",token:"keyword.operator"}"#,
            "let token=Uint8Array.from(a)",
            r#"{"iban":"DE89370400440532013000","product_code":"AB123456","author":"user12345678901234"}"#,
            r#"{"token_expires":"2031-01-31T10:00:00Z","token_url":"https://login2031.test/"}"#,
        ] {
            assert_eq!(scrubbed(text), text);
        }
    }

    #[test]
    fn a_jwt_loses_its_signature_and_a_token_goes_in_every_encoding() {
        assert_eq!(
            scrubbed("Use eyJhbGciOiJ9.eyJzdWIiOjF9.c2lnbmF0dXJl0123"),
            "Use eyJhbGciOiJ9.eyJzdWIiOjF9.scrubbed00000001"
        );
        assert_eq!(
            scrubbed(r#"?csrf=a1b2c3d4x%2Fe5f6a7b8y "a1b2c3d4x\/e5f6a7b8y""#),
            r#"?csrf=f00000001%2Ff00000002 "f00000001\/f00000002""#
        );
    }

    #[test]
    fn a_cookie_is_kept_only_for_scripts_and_never_expires_by_date() {
        let scrubber = Tokens::default().scrubber(&Masker::default(), "").unwrap();
        let kept_cookie = |line| kept_cookie(line, &scrubber);
        assert_eq!(kept_cookie("id=1; Path=/; HttpOnly"), None);
        assert_eq!(
            kept_cookie("lang=de; expires=Fri, 31 Jan 2031 10:00:00 GMT; Path=/").unwrap(),
            "lang=de; Path=/"
        );
        assert_eq!(kept_cookie("session=short").unwrap(), "session=scrubbed");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 100, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_named_token_goes_wherever_it_stands(token in "[A-Za-z0-9]{15,60}[0-9]", place in prop::sample::select(PLACES)) {
            let text = format!("{} Your key is {token}.", place.replace('@', &token));
            let clean = scrubbed(&text);
            prop_assert!(!clean.contains(&token) && clean.len() == text.len(), "{}", clean);
        }
    }
}
