//! Writes a value in one line, with no more quotes than it needs.

use std::fmt::Write;

use crate::Value;

/// Where in a file a value will stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Block,
    /// Inside `{ }` or `[ ]`, where commas and brackets end unquoted text.
    Flow,
    Json,
}

impl Notation {
    pub fn value(self, value: &Value) -> String {
        let inner = if self == Self::Json { self } else { Self::Flow };
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => format!(
                "[{}]",
                items.iter().map(|item| inner.value(item)).collect::<Vec<_>>().join(", ")
            ),
            Value::Object(map) if !map.is_empty() => {
                format!(
                    "{{ {} }}",
                    map.iter()
                        .map(|(key, value)| inner.entry(key, value))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            }
            other => other.to_string(),
        }
    }

    pub fn entry(self, key: &str, value: &Value) -> String {
        format!("{}: {}", self.text(key), self.value(value))
    }

    pub fn text(self, text: &str) -> String {
        if self == Self::Json || text.contains(needs_escape) {
            double_quoted(text)
        } else if self.can_stand_bare(text) {
            text.to_owned()
        } else if text.contains(['"', '\\']) {
            format!("'{}'", text.replace('\'', "''"))
        } else {
            double_quoted(text)
        }
    }

    fn can_stand_bare(self, text: &str) -> bool {
        let is_negative = text
            .strip_prefix('-')
            .is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
        let starts_well =
            is_negative || text.starts_with(|first| !"-?:,[]{}#&*!|>'\"%@`".contains(first));
        let is_cut = text.ends_with(':') || text.contains(": ") || text.contains(" #");
        starts_well
            && !is_cut
            && text.trim() == text
            && (self == Self::Block || !text.contains([',', '[', ']', '{', '}']))
    }
}

/// Characters that YAML forbids or takes for line ends, and those that would mislead a reader.
fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// A string that reads the same as YAML and as JSON.
fn double_quoted(text: &str) -> String {
    let mut quoted = String::new();
    for character in Value::from(text).to_string().chars() {
        if needs_escape(character) {
            let _ = write!(quoted, "\\u{:04x}", u32::from(character));
        } else {
            quoted.push(character);
        }
    }
    quoted
}
