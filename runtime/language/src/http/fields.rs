//! Reads the named fields of a request's body.

use std::convert::Infallible;
use std::fmt;

use futures_util::{FutureExt, stream};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Body;

/// A larger body counts as unreadable.
const MAX_BODY: usize = 32 << 20;
/// Deeper JSON objects are one field, holding their text.
const MAX_DEPTH: usize = 4;

/// A body's fields in order, repeats included. Nested JSON keys are joined by dots.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields(pub Vec<Field>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub value: FieldValue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldValue {
    Text(String),
    /// An uploaded file, by its name.
    File(String),
    /// A JSON array, or an object whose keys follow as fields unless it is too deep.
    Json(String),
}

/// Whether a field of this name is taken to hold a password.
pub fn is_password_name(name: &str) -> bool {
    crate::format::syntax::names_password(name)
        || ["pass", "pwd", "pw"].iter().any(|short| name.eq_ignore_ascii_case(short))
}

impl FieldValue {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::File(_) | Self::Json(_) => None,
        }
    }
}

impl Fields {
    pub(crate) fn read(content_type: &str, body: &Body) -> Option<Self> {
        let media_type =
            content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        match media_type.as_str() {
            _ if body.bytes.len() > MAX_BODY => None,
            "multipart/form-data" => multipart(content_type, body),
            _ if body.is_partial => None,
            _ if body.bytes.is_empty() => Some(Self::default()),
            // Servers differ on JSON sent with a form's content type, so treat it as unreadable.
            "application/x-www-form-urlencoded"
                if !body.bytes.trim_ascii_start().starts_with(b"{") =>
            {
                let pairs = url::form_urlencoded::parse(&body.bytes);
                Some(Self(
                    pairs
                        .map(|(name, value)| Field {
                            name: name.into(),
                            value: FieldValue::Text(value.into()),
                        })
                        .collect(),
                ))
            }
            other if other.ends_with("json") || matches!(other, "" | "text/plain") => {
                let mut fields = Self::default();
                fields.add_object("", std::str::from_utf8(&body.bytes).ok()?, 1)?;
                Some(fields)
            }
            _ => None,
        }
    }

    /// A JSON message's fields, after any packet code. An array's items are named by position.
    pub(crate) fn of_message(payload: &[u8]) -> Self {
        let read = || {
            let text = std::str::from_utf8(payload).ok().filter(|text| text.len() <= MAX_BODY)?;
            let code = text.starts_with(|first: char| first.is_ascii_digit());
            let json = if code { &text[text.find(['[', '{'])?..] } else { text };
            let json = json.trim_end_matches('\u{1e}');
            let mut fields = Self::default();
            match serde_json::from_str::<Vec<&RawValue>>(json).ok().as_deref() {
                None => fields.add_object("", json, 1),
                // SockJS wraps each message in a list of one text.
                Some([only]) if only.get().starts_with("\"{") => {
                    fields.add_object("", &serde_json::from_str::<String>(only.get()).ok()?, 1)
                }
                Some(items) => {
                    let entries =
                        items.iter().enumerate().map(|(at, item)| (at.to_string(), *item));
                    fields.add_entries("", entries.collect(), 1)
                }
            }?;
            Some(fields)
        };
        read().unwrap_or_default()
    }

    fn add_object(&mut self, prefix: &str, json: &str, depth: usize) -> Option<()> {
        // Each nested field repeats its parent's name, which must not multiply the body's size.
        if prefix.len() > 256 {
            return None;
        }
        self.add_entries(prefix, serde_json::from_str::<Entries>(json).ok()?.0, depth)
    }

    fn add_entries(
        &mut self,
        prefix: &str,
        entries: Vec<(String, &RawValue)>,
        depth: usize,
    ) -> Option<()> {
        for (key, raw) in entries {
            let (name, raw) = (format!("{prefix}{key}"), raw.get());
            let value = match raw.as_bytes().first()? {
                b'"' => FieldValue::Text(serde_json::from_str(raw).ok()?),
                b'{' | b'[' => FieldValue::Json(raw.to_owned()),
                _ => FieldValue::Text(raw.to_owned()),
            };
            self.0.push(Field { name: name.clone(), value });
            if raw.starts_with('{') && depth < MAX_DEPTH {
                self.add_object(&format!("{name}."), raw, depth + 1)?;
            }
        }
        Some(())
    }

    /// Every value of the field with this name.
    pub fn get<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a FieldValue> {
        self.0.iter().filter(move |field| field.name == name).map(|field| &field.value)
    }
}

fn multipart(content_type: &str, body: &Body) -> Option<Fields> {
    let chunks = stream::iter([Ok::<_, Infallible>(body.bytes.clone())]);
    let mut parts = multer::Multipart::new(chunks, multer::parse_boundary(content_type).ok()?);
    let mut fields = Vec::new();
    // The whole body is at hand, so nothing is ever pending.
    while let Some(part) = parts.next_field().now_or_never()?.ok()? {
        let name = part.name()?.to_owned();
        let value = match part.file_name() {
            Some(file) => FieldValue::File(file.to_owned()),
            None => FieldValue::Text(part.text().now_or_never()?.ok()?),
        };
        fields.push(Field { name, value });
    }
    // Missing bytes are acceptable only in an uploaded file.
    let is_whole =
        !body.is_partial || fields.iter().any(|field| matches!(field.value, FieldValue::File(_)));
    is_whole.then_some(Fields(fields))
}

/// A JSON object with its repeated keys, which a map would hide.
#[derive(Default)]
pub(crate) struct Entries<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
