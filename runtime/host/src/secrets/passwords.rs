//! Hides the passwords in a request's body field by field, as a session's are not declared.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use refrain_language::http::fields::is_password_name;
use regex::{Captures, Regex};

use super::Masker;
use super::mask::MASK;

/// How a body's fields are written.
#[derive(Clone, Copy)]
pub(crate) enum Layout {
    /// As it is sent: a form, JSON or multipart.
    Sent,
    /// As a question shows a form, with a field to a line.
    Lines,
}

/// Each alternative has a field's name and then its value.
static SENT: LazyLock<Regex> = LazyLock::new(|| {
    let json = r#""([^"\\]*)"\s*:\s*"((?:[^"\\]|\\.)*)"#;
    let number = r#""([^"\\]*)"\s*:\s*(\d+)"#;
    let part = r#"; name="([^"]*)"\r\n\r\n([^\r]*)"#;
    let pair = r#"(?:^|&)([^=&\s"{\[][^=&\s"]*)=([^&\r\n]*)"#;
    Regex::new(&[json, number, part, pair].join("|")).expect("it is a pattern")
});
static LINES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^([^=\n]*)=(.*)$").expect("it is a pattern"));

impl Masker {
    /// Masks each field that is named like a password, or holds a typed password. The flag is set
    /// if anything was masked that does not meet both conditions.
    pub(crate) fn mask_fields(&self, body: &str, layout: Layout) -> (String, bool) {
        let mut explained = 0;
        let hide = |found: &Captures<'_>| {
            let mut groups = found.iter().flatten();
            let (Some(whole), Some(name), Some(value)) =
                (groups.next(), groups.next(), groups.next())
            else {
                return found[0].to_owned();
            };
            let spaced = value.as_str().replace('+', " ");
            let forms = [value.as_str().into(), percent_decode_str(&spaced).decode_utf8_lossy()];
            let is_named = is_password_name(name.as_str());
            let was_typed = forms.iter().any(|form| self.was_typed(form));
            if value.is_empty() || !(is_named || was_typed) {
                return found[0].to_owned();
            }
            explained += usize::from(is_named && (was_typed || value.as_str() == MASK));
            format!(
                "{}{MASK}{}",
                &body[whole.start()..value.start()],
                &body[value.end()..whole.end()]
            )
        };
        let pattern = match layout {
            Layout::Sent => &SENT,
            Layout::Lines => &LINES,
        };
        let masked = pattern.replace_all(body, hide).into_owned();
        let is_unexplained = masked.matches(MASK).count() > explained;
        (masked, is_unexplained)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_passwords_own_field_is_hidden() {
        let masker = Masker::default();
        masker.add_typed_password("48 21");
        for (body, layout, shown, is_unexplained) in [
            ("amount=9999&pw=48+21", Layout::Sent, "amount=9999&pw=••••••", false),
            ("pin=48+21&n=48+210", Layout::Sent, "pin=••••••&n=48+210", true),
            ("password=x\nand more", Layout::Sent, "password=••••••\nand more", true),
            (
                r#"{"newPassword": "x\"y","pw":12}"#,
                Layout::Sent,
                r#"{"newPassword": "••••••","pw":••••••}"#,
                true,
            ),
            (r#"{"password":"cut sho"#, Layout::Sent, r#"{"password":"••••••"#, true),
            (
                "; name=\"pw\"\r\n\r\n48 21\r\n--",
                Layout::Sent,
                "; name=\"pw\"\r\n\r\n••••••\r\n--",
                false,
            ),
            ("password=a&b\nto=••••••", Layout::Lines, "password=••••••\nto=••••••", true),
        ] {
            assert_eq!(masker.mask_fields(body, layout), (shown.to_owned(), is_unexplained));
        }
    }
}
