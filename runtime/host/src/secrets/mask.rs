//! Takes secrets out of text, in the forms in which pages echo them.

mod conceal;
mod forms;

use std::borrow::Cow;
use std::sync::Arc;

use forms::{MAX_SECRET_BYTES, forms_of};
use parking_lot::RwLock;
use refrain_language::{Code, Error, Result, Value};
use regex::bytes::Regex;
use secrecy::ExposeSecret;
use serde_json::Map;

use crate::Secret;

/// It has no letters, so no secret can be read from what is masked inside it.
pub(crate) const MASK: &str = "••••••";
const MAX_TYPED: usize = 50;

/// Masks every secret, as what is stored or shown to the person needs.
#[derive(Default)]
pub struct Masker {
    /// The longest first, so that concealing one inside another leaves nothing behind.
    known: Arc<RwLock<Vec<Known>>>,
    /// Matched last, or an agent could type a guess at a part of a secret and see whether it is masked.
    typed: Arc<RwLock<Vec<Typed>>>,
    skips_guessable: bool,
}

/// A password that a session was given as text, with its forms if it is masked everywhere.
type Typed = (Secret, Option<Regex>);

struct Known {
    name: String,
    secret: Secret,
    forms: Regex,
    is_guessable: bool,
    /// For a one-time code, the time from which its seed makes it again.
    code_time: Option<u64>,
}

impl Masker {
    /// For what a macro or an agent is given. It leaves a guessable secret alone, as they could
    /// otherwise show it many guesses and see which one is masked.
    pub(crate) fn for_guest(&self) -> Self {
        self.for_reader(true)
    }

    /// [`for_guest`](Self::for_guest) if the reader is an agent, and otherwise the whole masking.
    pub(crate) fn for_reader(&self, is_agent: bool) -> Self {
        Self { known: self.known.clone(), typed: self.typed.clone(), skips_guessable: is_agent }
    }

    pub fn add(&self, name: &str, secret: &str) -> Result<()> {
        self.insert(name, secret, None, || super::is_guessable(secret))
    }

    /// Also masks what another one does now.
    pub(crate) fn adopt(&self, other: &Self) -> Result<()> {
        self.typed.write().extend(other.typed.read().iter().cloned());
        other.known.read().iter().try_for_each(|Known { name, secret, is_guessable, .. }| {
            self.insert(name, secret.expose_secret(), None, || *is_guessable)
        })
    }

    /// An encoding of a secret, which is as easy to guess as the secret itself.
    pub(super) fn add_encoded(&self, name: &str, encoded: &str, secret: &str) -> Result<()> {
        self.insert(name, encoded, None, || self.is_guessable(secret))
    }

    pub(super) fn add_code(&self, name: &str, code: &str, time: u64) -> Result<()> {
        self.insert(&format!("a code of {name}"), code, Some(time), || true)
    }

    pub(crate) fn is_guessable(&self, secret: &str) -> bool {
        let known = self.known.read();
        known.iter().any(|known| known.is_guessable && known.secret.expose_secret() == secret)
    }

    pub(crate) fn has_guessable(&self) -> bool {
        self.known.read().iter().any(|known| known.is_guessable)
    }

    /// For a guest's text about a request, in whose address a page may send what it does not show.
    pub(crate) fn mask_request_text(&self, text: &str) -> String {
        let masked = self.for_guest().mask(text);
        if self.has_guessable() { super::hide_paths(&masked) } else { masked }
    }

    fn insert(
        &self,
        name: &str,
        secret: &str,
        code_time: Option<u64>,
        is_guessable: impl FnOnce() -> bool,
    ) -> Result<()> {
        let is_same = |known: &Known| known.name == name && known.secret.expose_secret() == secret;
        if self.known.read().iter().any(is_same) {
            return Ok(());
        }
        let forms = forms_of(secret).ok_or_else(|| {
            let why = format!("must have 1 to {MAX_SECRET_BYTES} bytes, and not only spaces");
            Error::new(Code::Secret, format!("the secret `{name}` {why}"))
        })?;
        let is_guessable = is_guessable();
        let mut known = self.known.write();
        known.push(Known {
            name: name.into(),
            secret: secret.into(),
            forms,
            is_guessable,
            code_time,
        });
        known.sort_by_key(|known| std::cmp::Reverse(known.secret.expose_secret().len()));
        Ok(())
    }

    /// A short or word-like password is masked only as a field's whole value, or it would hide
    /// ordinary text.
    pub(crate) fn add_typed_password(&self, password: &str) {
        if password.is_empty() || self.was_typed(password) {
            return;
        }
        let may_be_word =
            password.len() <= 8 && password.bytes().all(|byte| byte.is_ascii_lowercase());
        let forms = (password.len() >= 6 && !may_be_word).then(|| forms_of(password)).flatten();
        let mut typed = self.typed.write();
        // Evict the newest, as the first is the likeliest to be a login.
        typed.truncate(MAX_TYPED - 1);
        typed.push((password.into(), forms));
    }

    pub(crate) fn was_typed(&self, text: &str) -> bool {
        self.typed.read().iter().any(|(password, _)| password.expose_secret() == text)
    }

    pub fn mask(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask_bytes(text.as_bytes())).into_owned()
    }

    pub fn mask_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let masked = mask_matches(bytes, self.forms_in(&self.known.read()));
        mask_matches(&masked, self.typed.read().iter().filter_map(|(_, forms)| forms.as_ref()))
            .into_owned()
    }

    pub fn mask_value(&self, value: Value) -> Value {
        if self.known.read().is_empty() && self.typed.read().is_empty() {
            return value;
        }
        map_text(value, true, &|text| self.mask(text))
    }

    /// Their names are the manifest's, and stay as they are.
    pub(crate) fn mask_outputs(&self, outputs: Map<String, Value>) -> Map<String, Value> {
        outputs.into_iter().map(|(name, value)| (name, self.mask_value(value))).collect()
    }

    fn forms_in<'a>(&self, known: &'a [Known]) -> impl Iterator<Item = &'a Regex> {
        let skips_guessable = self.skips_guessable;
        let masked = known.iter().filter(move |known| !(skips_guessable && known.is_guessable));
        masked.map(|known| &known.forms)
    }

    pub fn mask_error(&self, error: Error) -> Error {
        Error {
            message: self.mask(&error.message),
            hint: error.hint.map(|hint| self.mask(&hint)),
            ..error
        }
    }

    /// The forms that a page could show, for painting over in a screenshot.
    pub(crate) fn visible_forms(&self) -> Vec<Regex> {
        let (known, typed) = (self.known.read(), self.typed.read());
        let typed = typed.iter().filter_map(|(_, forms)| forms.as_ref());
        self.forms_in(&known).chain(typed).cloned().collect()
    }
}

/// Matches that overlap are masked as one, so that neither leaves a part of the other behind.
fn mask_matches<'a, 'r>(
    bytes: &'a [u8],
    patterns: impl Iterator<Item = &'r Regex>,
) -> Cow<'a, [u8]> {
    let mut spans: Vec<_> = patterns
        .flat_map(|forms| forms.find_iter(bytes))
        .map(|found| (found.start(), found.end()))
        .collect();
    if spans.is_empty() {
        return bytes.into();
    }
    spans.sort_unstable();
    let (mut masked, mut done) = (Vec::new(), 0);
    for (start, end) in spans {
        if start >= done {
            masked.extend([&bytes[done..start], MASK.as_bytes()].concat());
        }
        done = done.max(end);
    }
    masked.extend(&bytes[done..]);
    masked.into()
}

/// With `is_thorough`, keys are changed too, and so is a number that is a secret.
fn map_text(value: Value, is_thorough: bool, change: &impl Fn(&str) -> String) -> Value {
    match value {
        Value::String(text) => change(&text).into(),
        Value::Array(items) => {
            items.into_iter().map(|item| map_text(item, is_thorough, change)).collect()
        }
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, field)| {
                (if is_thorough { change(&key) } else { key }, map_text(field, is_thorough, change))
            })
            .collect(),
        Value::Number(number) if is_thorough && change(&number.to_string()) == MASK => MASK.into(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn knowing(secret: &str) -> Masker {
        let masker = Masker::default();
        masker.add("pw", secret).unwrap();
        masker
    }

    #[test]
    fn every_echoed_form_is_masked() {
        let masker = knowing("pä ss&\"1/");
        for echo in [
            "pä ss&\"1/",
            "p%C3%A4+ss%26%221%2F",
            "p%c3%a4%20ss%26%221/",
            "p%25C3%25A4%2520ss%2526%25221%252F",
            r#"p\u00e4 ss&\"1\/"#,
            "pä ss&amp;&quot;1&#x2F;",
            r"pä ss&amp;\&quot;1\/",
            r#"p\\u00e4 ss&\\\"1\\/"#,
            "p%C3%A4%20ss%26%5C%221%2F",
            "p%5Cu00e4%20ss%5Cu0026%5C%221%2F",
            r"pä ss\u0026amp;\u0026quot;1/",
            "pä ss&amp;amp;&amp;quot;1/",
            "cMOkIHNzJiIxLw",
        ] {
            assert_eq!(masker.mask(&format!("<{echo}>")), "<••••••>", "{echo}");
        }
        assert_eq!(masker.mask("pä ss"), "pä ss");
        assert_eq!(knowing("pa😀ss").mask(r"pa\\ud83d\\ude00ss"), "••••••");
    }

    #[test]
    fn the_longest_secret_can_be_masked() {
        let secret = format!("k{}", "&".repeat(MAX_SECRET_BYTES - 1));
        assert_eq!(knowing(&secret).mask(&secret), "••••••");
    }

    #[test]
    fn a_secret_inside_another_leaves_nothing() {
        let masker = knowing("horse");
        masker.add("long", "correct-horse-battery").unwrap();
        assert_eq!(masker.mask("correct-horse-battery horse"), "•••••• ••••••");
    }

    #[test]
    fn what_overlaps_a_secret_neither_uncovers_nor_tests_it() {
        let masker = knowing("alpha-bravo");
        masker.add_typed_password("Your key is: a");
        assert_eq!(masker.mask("Your key is: alpha-bravo"), "Your key is: ••••••");
        masker.add("other", "bravo-charlie-delta").unwrap();
        assert_eq!(masker.mask("alpha-bravo-charlie-delta."), "••••••.");
    }

    #[test]
    fn concealing_can_be_undone() {
        let masker = knowing("a b&c");
        let value = json!({ "cookies": ["x=a b&c", "y=a%20b%26c", "z=a+b%26c"] });
        let concealed = masker.conceal(value.clone());
        assert!(Masker::is_concealed(&concealed) && !concealed.to_string().contains("26c"));
        assert_eq!(masker.reveal(concealed), value);
    }
}
