//! A macro's parameters: their types, and the check of what a caller gives.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result, Value, closest, shorten};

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
}

impl ParamType {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::File => "file",
        }
    }

    /// Reads a value of this type, or says what one looks like.
    pub fn parse(self, text: &str) -> Result<Value, &'static str> {
        match self {
            Self::String | Self::File => Ok(text.into()),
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

/// Checks `given` against `declared`, and fills in the defaults.
pub fn resolve(declared: &IndexMap<String, Param>, given: &[(String, String)]) -> Result<Params> {
    let mut texts = IndexMap::new();
    for (name, text) in given {
        if !declared.contains_key(name) {
            let names: Vec<_> = declared.keys().map(String::as_str).collect();
            let hint = match closest(name, names.iter().copied()) {
                Some(meant) => format!("Did you mean `{meant}`?"),
                None if names.is_empty() => "It takes none.".to_owned(),
                None => format!("It takes {}.", names.join(", ")),
            };
            return Err(Error::new(
                Code::Param,
                format!("the macro has no parameter `{}`", shorten(name, 40)),
            )
            .hint(hint));
        }
        if texts.insert(name, text).is_some() {
            return Err(Error::new(Code::Param, format!("the parameter `{name}` is given twice"))
                .hint("Give it once."));
        }
    }
    let value = |(name, param): (&String, &Param)| {
        let Some(text) = texts.get(name).copied().or(param.default.as_ref()) else {
            let help = param.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
            return Err(Error::new(
                Code::Param,
                format!("the parameter `{name}`{help} is missing"),
            )
            .hint(format!("Pass `-p {name}=VALUE`.")));
        };
        let value = param.kind.parse(text).map_err(|wanted| {
            Error::new(
                Code::Param,
                format!(
                    "`{}` is no {}, which `{name}` must be",
                    shorten(text, 40),
                    param.kind.as_str()
                ),
            )
            .hint(format!("Give {wanted}."))
        })?;
        Ok((name.clone(), value))
    };
    declared.iter().map(value).collect()
}
