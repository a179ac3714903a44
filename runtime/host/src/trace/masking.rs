//! Masks what a trace holds besides declared secrets: cookies, tokens and passwords.

use std::collections::BTreeSet;
use std::io;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

use crate::Masker;
use crate::secrets::{Layout, MASK};

/// A header or a field with one of these in its name holds a login.
const PRIVATE_WORDS: &str =
    "authoriz|authentic|auth$|cookie|csrf|xsrf|token|secret|session|signature|api.?key";
/// A site that sets a new cookie with each response must not fill the memory.
const MAX_TOKEN_BYTES: usize = 1 << 20;

static PRIVATE_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?i){PRIVATE_WORDS}")));
/// A field of a form, a query, JSON or multipart: its name, then its value.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([[:word:].-]+)(?:=|"\s*:\s*"|"\r\n\r\n)([^&"\s]+)"#));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"https?://[^\s"'<>]+"#));
static USER_INFO: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z]+://)[^/?#]*@"));
static INPUT_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)<input\s(?:"[^"]*"|'[^']*'|[^>"'])*"#));
static META_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<meta\s[^>]*"));
static CONTENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)\s(?:content|value)\s*=\s*["']?([^\s"'>]+)"#));
static CLOSED_INPUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("(?i)password|one-time-code|{PRIVATE_WORDS}")));
static VALUE_ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)(value[a-z-]*\s*=\s*)(?:(\\?")[^"]*"|(')[^']*'|[^\s"']+)"#));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("it is a pattern")
}

/// Also masks a password in the query, and a user's name and password before the host.
pub(super) fn mask_url(masker: &Masker, url: &str) -> String {
    let url = masker.mask(&USER_INFO.replace(url, format!("${{1}}{MASK}@")));
    match url.split_once('?') {
        Some((path, query)) => format!("{path}?{}", masker.mask_fields(query, Layout::Sent).0),
        None => url,
    }
}

pub(super) fn mask_text(masker: &Masker, text: &str) -> String {
    let mask = |found: &Captures<'_>| mask_url(masker, &found[0]);
    ADDRESS.replace_all(&masker.mask(text), mask).into_owned()
}

pub(super) fn mask_header(masker: &Masker, name: &str, value: &str) -> String {
    match name {
        _ if PRIVATE_NAME.is_match(name) => MASK.into(),
        "location" => mask_url(masker, value),
        _ => mask_text(masker, value),
    }
}

pub(super) fn mask_request_body(masker: &Masker, body: &str) -> String {
    masker.mask_fields(&masker.mask(body), Layout::Sent).0
}

/// A site may fill in a password field itself, with a value that no masker knows.
pub(super) fn mask_response_body(masker: &Masker, body: &[u8], is_asset: bool) -> Vec<u8> {
    let masked = masker.mask_bytes(body);
    let Some(text) = std::str::from_utf8(&masked).ok().filter(|_| !is_asset) else { return masked };
    let mask_tag = |tag: &Captures<'_>| match CLOSED_INPUT.is_match(&tag[0]) {
        true => VALUE_ATTRIBUTE.replace_all(&tag[0], format!("$1$2$3{MASK}$2$3")).into_owned(),
        false => tag[0].to_owned(),
    };
    let text = INPUT_TAG.replace_all(text, mask_tag);
    match text.trim_start().starts_with(['{', '[']) {
        true => masker.mask_fields(&text, Layout::Sent).0.into_bytes(),
        false => text.into_owned().into_bytes(),
    }
}

/// The values of cookies and tokens, which pages repeat in addresses, markup and the console.
#[derive(Default)]
pub(super) struct Tokens {
    known: BTreeSet<String>,
    bytes: usize,
}

impl Tokens {
    /// `name` is in lower case. One header may stand for several, a line each.
    pub fn learn_header(&mut self, name: &str, value: &str) {
        for line in value.lines().filter(|_| PRIVATE_NAME.is_match(name)) {
            // What follows a new cookie's first semicolon is only its attributes.
            for part in line.split(';').take(if name == "set-cookie" { 1 } else { usize::MAX }) {
                let is_cookie = name.ends_with("cookie");
                self.learn(part.split_once('=').filter(|_| is_cookie).map_or(part, |pair| pair.1));
            }
        }
    }

    pub fn learn_fields(&mut self, text: &str) {
        for field in FIELD.captures_iter(text).filter(|field| PRIVATE_NAME.is_match(&field[1])) {
            self.learn(&field[2]);
        }
    }

    /// A page may hold a token that no request has sent yet.
    pub fn learn_markup(&mut self, html: &str) {
        let tags = META_TAG.find_iter(html).chain(INPUT_TAG.find_iter(html));
        for tag in tags.map(|tag| tag.as_str()).filter(|tag| PRIVATE_NAME.is_match(tag)) {
            CONTENT.captures_iter(tag).for_each(|content| self.learn(&content[1]));
        }
    }

    /// Keeps each run of characters that no encoding changes, if it looks random. So a token is
    /// found however it is escaped, and masking it breaks no JSON.
    fn learn(&mut self, value: &str) {
        let decoded = percent_decode_str(value).decode_utf8_lossy();
        let is_plain = |one: char| one.is_ascii_alphanumeric() || one == '-' || one == '_';
        for word in decoded.split(|one| !is_plain(one)) {
            let has = |test: fn(&u8) -> bool| word.as_bytes().iter().any(test);
            let is_mixed = has(u8::is_ascii_digit)
                || (has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase));
            let is_random =
                has(u8::is_ascii_alphabetic) && word.len() >= if is_mixed { 12 } else { 24 };
            if is_random && self.bytes < MAX_TOKEN_BYTES && self.known.insert(word.to_owned()) {
                self.bytes += word.len();
            }
        }
    }

    pub fn masker(self) -> io::Result<impl Fn(&[u8]) -> Vec<u8>> {
        let mut known: Vec<_> = self.known.into_iter().collect();
        // The longest first, so that one which starts with another leaves nothing behind.
        known.sort_by_key(|token| std::cmp::Reverse(token.len()));
        let all = (!known.is_empty()).then(|| {
            regex::bytes::RegexBuilder::new(&known.join("|")).size_limit(256 << 20).build()
        });
        let all = all.transpose().map_err(|_| io::Error::other("its cookies cannot be masked"))?;
        Ok(move |bytes: &[u8]| match &all {
            Some(all) => all.replace_all(bytes, MASK.as_bytes()).into_owned(),
            None => bytes.to_vec(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_headers_lose_their_logins() {
        let masker = Masker::default();
        masker.add("key", "plum 41").unwrap();
        for (name, value, shown) in [
            ("cookie", "a=1", "••••••"),
            ("set-cookie", "a=1; Path=/", "••••••"),
            ("proxy-authorization", "Basic YTpi", "••••••"),
            ("x-api-key", "1", "••••••"),
            ("x-auth", "1", "••••••"),
            ("location", "/in?k=plum+41&password=x&n=1", "/in?k=••••••&password=••••••&n=1"),
            ("referer", "http://al:pw@shop.test/a@b?pw=1", "http://••••••@shop.test/a@b?pw=••••••"),
            ("accept", "text/html", "text/html"),
        ] {
            assert_eq!(mask_header(&masker, name, value), shown);
        }
    }

    #[test]
    fn a_password_that_the_site_filled_in_is_masked_in_its_response() {
        for (body, shown) in [
            (
                r#"<INPUT title="a>b" value="x y" type=password>"#,
                r#"<INPUT title="a>b" value="••••••" type=password>"#,
            ),
            (
                "<input type=password value=x><input value='y'>",
                "<input type=password value=••••••><input value='y'>",
            ),
            ("<input name=csrf value='x'>", "<input name=csrf value='••••••'>"),
            (
                r#"{"form":"<input type=\"password\" value=\"x\">"}"#,
                r#"{"form":"<input type=\"password\" value=\"••••••\">"}"#,
            ),
            (r#"{"password":"x","name":"al"}"#, r#"{"password":"••••••","name":"al"}"#),
        ] {
            let masked = mask_response_body(&Masker::default(), body.as_bytes(), false);
            assert_eq!(String::from_utf8(masked).unwrap(), shown);
        }
    }

    #[test]
    fn a_token_is_masked_wherever_it_is_repeated_and_a_setting_is_not() {
        let mut tokens = Tokens::default();
        tokens.learn_header(
            "set-cookie",
            "a=1; Path=/application-2024\nsid=s%3A9f8e7d6c5b4a.x; HttpOnly",
        );
        tokens.learn_header("cookie", "theme=high-contrast; seen=1798841011262");
        tokens.learn_header("authorization", "Bearer eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0");
        tokens
            .learn_fields(r#"{"order":"order-2024-000017","refresh_token": "r3fr3sh-0123456789"}"#);
        let mask = tokens.masker().unwrap();
        let masked = |text: &str| String::from_utf8(mask(text.as_bytes())).unwrap();
        assert_eq!(
            masked("s:9f8e7d6c5b4a eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0 r3fr3sh-0123456789"),
            "s:•••••• ••••••.•••••• ••••••"
        );
        let public = "application-2024 high-contrast 1798841011262 order-2024-000017";
        assert_eq!(masked(public), public);
    }
}
