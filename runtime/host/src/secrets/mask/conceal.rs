//! Masking that can be undone: a stored mark names the secret, and holds nothing of its value.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use refrain_language::template::percent_encode;
use refrain_language::{Code, Error, Result, Value};
use regex::{Captures, Regex};
use secrecy::ExposeSecret;

use super::{Known, Masker, map_text};
use crate::call::Reply;

const CONCEALED: &str = "[concealed:";
/// Escapes a literal `[concealed:`, or a macro could forge a mark and have the secret filled in.
const ESCAPED: &str = "[concealed:]";
/// Starts a value that is stored as its JSON text, as a secret may stand there as a number or a key.
const AS_JSON: &str = "[concealed:json]";
/// Frozen, as stored job ids are digests of the concealed inputs.
const INPUT_FORMS: usize = 3;
const ALL_FORMS: usize = usize::MAX;

static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[concealed:[^\[\]]*\]").expect("it is a pattern"));
static SECRET_MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[concealed:[0-9a-f]{8}").expect("it is a pattern"));
static CODE_TIME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[concealed:[0-9a-f]{8}@([0-9]+):").expect("it is a pattern"));

/// One spelling of a secret, and its mark.
type Form = (String, String);

impl Masker {
    /// Masks so that [`reveal`](Self::reveal), given the same secrets, can undo it.
    pub(crate) fn conceal(&self, value: Value) -> Value {
        let forms = self.reversible_forms(INPUT_FORMS);
        map_text(value, false, &|text| self.conceal_text(text, &forms))
    }

    pub(crate) fn reveal(&self, value: Value) -> Value {
        let forms = self.reversible_forms(INPUT_FORMS);
        map_text(value, false, &|text| reveal_text(text, &forms))
    }

    pub(crate) fn is_concealed(value: &Value) -> bool {
        value.to_string().contains(CONCEALED)
    }

    /// A reply as the journal keeps it. The macro's own may hold a guessable secret.
    pub(crate) fn conceal_reply(&self, reply: &Reply) -> Reply {
        let forms = self.reversible_forms(ALL_FORMS);
        let conceal = |text: &str| self.conceal_text(text, &forms);
        let result = match &reply.result {
            Ok(value) => {
                let json = value.to_string();
                let concealed = conceal(&json);
                Ok(if concealed == json {
                    value.clone()
                } else {
                    format!("{AS_JSON}{concealed}").into()
                })
            }
            Err(error) => Err(map_error(error, conceal)),
        };
        Reply { result, at_ms: reply.at_ms }
    }

    /// Whether a stored reply has a mark in place of a secret.
    pub(crate) fn hides_a_secret(reply: &Reply) -> bool {
        SECRET_MARK.is_match(&serde_json::json!(reply).to_string())
    }

    pub(crate) fn reveal_reply(&self, reply: Reply) -> Result<Reply> {
        let forms = self.reversible_forms(ALL_FORMS);
        let reveal = |text: &str| reveal_text(text, &forms);
        let result = match reply.result {
            Ok(Value::String(text)) if text.starts_with(AS_JSON) => {
                Ok(serde_json::from_str(&reveal(&text[AS_JSON.len()..])).map_err(|_| {
                    Error::new(Code::Secret, "the journal does not fit the secrets that were given")
                        .hint("Give the secrets that the run had.")
                })?)
            }
            other => other.map_err(|error| map_error(&error, reveal)),
        };
        Ok(Reply { result, at_ms: reply.at_ms })
    }

    /// A mark for each secret that the text holds.
    pub(crate) fn marks_in(&self, text: &str) -> String {
        let known = self.known.read();
        let held = known.iter().filter(|known| known.forms.is_match(text.as_bytes()));
        let mut marks: Vec<_> = held.map(|known| known.mark(0)).collect();
        marks.sort();
        marks.concat()
    }

    /// The times of the one-time codes that a text has marks for.
    pub(crate) fn code_times(text: &str) -> impl Iterator<Item = u64> {
        CODE_TIME.captures_iter(text).filter_map(|mark| mark[1].parse().ok())
    }

    fn conceal_text(&self, text: &str, forms: &[Form]) -> String {
        match forms.split_first() {
            Some(((form, mark), rest)) => text
                .split(form)
                .map(|part| self.conceal_text(part, rest))
                .collect::<Vec<_>>()
                .join(mark),
            None => self.mask(text),
        }
    }

    fn reversible_forms(&self, count: usize) -> Vec<Form> {
        let mut forms = vec![(CONCEALED.to_owned(), ESCAPED.to_owned())];
        for known in self.known.read().iter() {
            let own = spellings(known.secret.expose_secret()).into_iter().take(count);
            forms.extend(own.enumerate().map(|(index, form)| (form, known.mark(index))));
        }
        forms
    }
}

impl Known {
    fn mark(&self, form: usize) -> String {
        let time = self.code_time.map(|time| format!("@{time}")).unwrap_or_default();
        format!("{CONCEALED}{}{time}:{form}]", &crate::sha256(&self.name)[..8])
    }
}

/// Stored marks name these by their position.
fn spellings(plain: &str) -> Vec<String> {
    let in_json = |text: &str| {
        let quoted = Value::from(text).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let html = plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut all = vec![
        plain.to_owned(),
        percent_encode(plain),
        url::form_urlencoded::byte_serialize(plain.as_bytes()).collect(),
        in_json(plain),
        in_json(&in_json(plain)),
        in_json(&html),
        in_json(&html.replace('"', "&quot;")),
        percent_encode(&percent_encode(plain)),
    ];
    all.extend((plain.len() >= 6).then(|| BASE64_STANDARD_NO_PAD.encode(plain)));
    all
}

/// In one pass, so that nothing that is put back is taken for a mark.
fn reveal_text(text: &str, forms: &[Form]) -> String {
    let put_back = |found: &Captures<'_>| {
        let form = forms.iter().find(|(_, mark)| *mark == found[0]);
        form.map_or(&found[0], |(form, _)| form).to_owned()
    };
    MARK.replace_all(text, put_back).into_owned()
}

fn map_error(error: &Error, change: impl Fn(&str) -> String) -> Error {
    Error {
        code: error.code,
        message: change(&error.message),
        hint: error.hint.as_deref().map(change),
    }
}
