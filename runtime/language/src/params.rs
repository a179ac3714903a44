//! A macro's parameters: their types, and the check of what a caller gives.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::template::text_of;
use crate::text::did_you_mean;
use crate::{Code, Error, Result, Value, shorten};

/// Values by name.
pub type Params = std::collections::BTreeMap<String, Value>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Param {
    #[serde(rename = "type")]
    pub kind: ParamType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// As it would be given on the command line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// What an enum, or each item of a list, must be one of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
    /// The default is only what was recorded, so an empty cell of a sheet must not stand for it.
    #[serde(rename = "example", skip_serializing_if = "std::ops::Not::not")]
    pub is_example: bool,
    /// It is empty text unless it is given, and a flow's step that enters it is then left out.
    #[serde(rename = "optional", skip_serializing_if = "std::ops::Not::not")]
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ParamType {
    #[default]
    String,
    Number,
    Boolean,
    /// The path of a file that the macro may upload.
    File,
    Enum,
    List,
}

impl ParamType {
    pub const ALL: &[Self] =
        &[Self::String, Self::Number, Self::Boolean, Self::Enum, Self::List, Self::File];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::File => "file",
            Self::Enum => "enum",
            Self::List => "list",
        }
    }

    /// Reads a value of this type, or says what one looks like.
    pub fn parse(self, text: &str) -> Result<Value, &'static str> {
        match self {
            Self::String | Self::File | Self::Enum => Ok(text.into()),
            Self::List if text.trim_start().starts_with('[') => serde_json::from_str(text)
                .map_err(|_| "a JSON array such as [\"a\", \"b\"], or one item for each `-p`"),
            Self::List => Ok(vec![text].into()),
            Self::Number => {
                let number: serde_json::Number = text.trim().parse().map_err(
                    |_| "a number such as 12 or 0.5, with no separators or leading zeros",
                )?;
                let digits = text.bytes().filter(u8::is_ascii_digit).count();
                if number.is_f64() && digits > 15 {
                    Err("a number of at most 15 digits, as more would be rounded")
                } else {
                    Ok(number.into())
                }
            }
            Self::Boolean => match text.trim().to_ascii_lowercase().as_str() {
                "true" | "yes" | "1" => Ok(true.into()),
                "false" | "no" | "0" => Ok(false.into()),
                _ => Err("true or false"),
            },
        }
    }
}

impl Param {
    pub fn is_required(&self) -> bool {
        self.default.is_none() && !self.is_optional
    }

    /// Reads a value for this parameter, or says what one looks like.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        if self.is_optional && text.is_empty() {
            let is_list = self.kind == ParamType::List;
            return Ok(if is_list { Value::Array(Vec::new()) } else { text.into() });
        }
        let value = self.kind.parse(text)?;
        let items = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let is_listed = |item: &Value| self.values.contains(&text_of(item));
        if (self.kind == ParamType::Enum || !self.values.is_empty()) && !items.iter().all(is_listed)
        {
            return Err(format!("one of {}", shorten(&self.values.join(", "), 300)));
        }
        Ok(value)
    }
}

/// Checks `given` against `declared`, and fills in the defaults. A list may be given in parts.
pub fn resolve(declared: &IndexMap<String, Param>, given: &[(String, String)]) -> Result<Params> {
    let mut values = Params::new();
    for (name, text) in given {
        let param = declared.get(name).ok_or_else(|| unknown(name, declared))?;
        match (values.get_mut(name), read(name, param, text)?) {
            (None, value) => drop(values.insert(name.clone(), value)),
            (Some(Value::Array(items)), Value::Array(more)) => items.extend(more),
            _ => {
                return Err(Error::new(
                    Code::Param,
                    format!("the parameter `{name}` is given twice"),
                )
                .hint("Give it once."));
            }
        }
    }
    for (name, param) in declared {
        if !values.contains_key(name) {
            let default = param.default.as_deref().or(param.is_optional.then_some(""));
            let default = default.ok_or_else(|| missing(name, param))?;
            values.insert(name.clone(), read(name, param, default)?);
        }
    }
    Ok(values)
}

fn read(name: &str, param: &Param, text: &str) -> Result<Value> {
    param.parse(text).map_err(|wanted| {
        let (text, kind) = (shorten(text, 40), param.kind.as_str());
        let message = match param.values.is_empty() {
            true => format!("`{text}` is not a valid {kind}, which `{name}` must be"),
            false => format!("`{name}` cannot be `{text}`"),
        };
        Error::new(Code::Param, message).hint(format!("Give {wanted}."))
    })
}

fn unknown(name: &str, declared: &IndexMap<String, Param>) -> Error {
    let names: Vec<_> = declared.keys().map(String::as_str).collect();
    let hint = match did_you_mean(name, names.iter().copied()) {
        Some(hint) => hint,
        None if names.is_empty() => "It takes none.".to_owned(),
        None => format!("It takes {}.", names.join(", ")),
    };
    Error::new(Code::Param, format!("the macro has no parameter `{}`", shorten(name, 40)))
        .hint(hint)
}

fn missing(name: &str, param: &Param) -> Error {
    let help = param.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    Error::new(Code::Param, format!("the parameter `{name}`{help} is missing"))
        .hint(format!("Pass `-p {name}=VALUE`."))
}
