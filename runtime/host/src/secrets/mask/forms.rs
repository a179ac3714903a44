//! The pattern that matches a secret however a page has escaped or encoded it.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use regex::bytes::Regex;

pub(super) const MAX_SECRET_BYTES: usize = 4096;
/// A shorter secret would be found by chance, and a longer one makes a slow pattern.
const EMBEDDED_BYTES: std::ops::RangeInclusive<usize> = 8..=128;
/// What starts an escape in JSON and in HTML, which may itself be escaped again.
const BACKSLASH: &str = r"(?:\\|%(?:25)?5[cC])";
const AMPERSAND: &str = r"(?:&|\\u0026|%26)(?:amp;)?";

pub(super) fn forms_of(secret: &str) -> Option<Regex> {
    if secret.trim().is_empty() || secret.len() > MAX_SECRET_BYTES {
        return None;
    }
    // Pages trim and collapse spaces as they show text.
    let words: Vec<String> =
        secret.split_whitespace().map(|word| word.chars().map(spellings).collect()).collect();
    let mut pattern = words.join(r"(?:\s|\+|%(?:25)?(?:20|0[9aAdD])|\\[tnr]|&nbsp;)+");
    if secret.len() >= 6 {
        pattern.push('|');
        pattern.extend(BASE64_STANDARD_NO_PAD.encode(secret).chars().map(spellings));
    }
    // Inside a longer text, such as `user:password`, its base64 depends on where it starts.
    for shift in (0..3).filter(|_| EMBEDDED_BYTES.contains(&secret.len())) {
        let encoded = BASE64_STANDARD_NO_PAD.encode(" ".repeat(shift) + secret);
        let own = &encoded[(shift * 4).div_ceil(3)..(shift + secret.len()) * 4 / 3];
        pattern.push('|');
        pattern.extend(own.chars().map(spellings));
    }
    regex::bytes::RegexBuilder::new(&pattern).size_limit(64 << 20).build().ok()
}

/// A pattern for one character: plain, percent-encoded once or twice, or escaped for JSON or HTML.
fn spellings(character: char) -> String {
    let plain = regex::escape(character.encode_utf8(&mut [0; 4]));
    let percent: String =
        character.to_string().bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    if character.is_ascii_alphanumeric() {
        return format!("(?:{plain}|(?i-u:{percent}))");
    }
    let json: String = character
        .encode_utf16(&mut [0; 2])
        .iter()
        .map(|unit| format!("{BACKSLASH}{{1,4}}u{unit:04x}"))
        .collect();
    let point = u32::from(character);
    let named = match character {
        '&' => "|amp",
        '<' => "|lt",
        '>' => "|gt",
        '"' => "|quot",
        '\'' => "|apos",
        _ => "",
    };
    let entity = format!("{AMPERSAND}(?:#0*{point}|#x0*{point:x}{named})(?:;|%3b)");
    // Longer forms come first, as some start with a shorter one.
    format!("(?:{BACKSLASH}{{0,3}}(?:(?i-u:{entity}|{percent}|{json})|{plain}))")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_at_any_place_in_base64() {
        let forms = forms_of("plum&Tuba 41").unwrap();
        for (before, after) in [("", ":x"), ("a:", ""), ("al:", "!"), ("ann:", "&b")] {
            let encoded = BASE64_STANDARD_NO_PAD.encode(format!("{before}plum&Tuba 41{after}"));
            assert!(forms.find(encoded.as_bytes()).unwrap().len() >= 15, "{before}");
        }
    }
}
