//! Keys and shortcuts, as `press` names them, on a US keyboard.

use std::str::FromStr;

use crate::text::did_you_mean;
use crate::{Error, Result, shorten};

/// A key with the modifiers that are held for it, such as `Control+Enter`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Vec<Key>,
    pub key: Key,
}

/// A key as the DOM reports it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// `KeyboardEvent.key`
    pub name: String,
    /// `KeyboardEvent.code`; empty for a character that has no key.
    pub code: String,
    /// `KeyboardEvent.keyCode`
    pub key_code: u8,
    pub text: Option<char>,
    pub is_shifted: bool,
}

#[rustfmt::skip]
const NAMED: &[(&str, u8)] = &[
    ("Backspace", 8), ("Tab", 9), ("Enter", 13), ("Escape", 27), ("PageUp", 33), ("PageDown", 34),
    ("End", 35), ("Home", 36), ("ArrowLeft", 37), ("ArrowUp", 38), ("ArrowRight", 39),
    ("ArrowDown", 40), ("Insert", 45), ("Delete", 46), ("ContextMenu", 93), ("F1", 112), ("F2", 113),
    ("F3", 114), ("F4", 115), ("F5", 116), ("F6", 117), ("F7", 118), ("F8", 119), ("F9", 120),
    ("F10", 121), ("F11", 122), ("F12", 123),
];
const MODIFIERS: &[(&str, u8)] = &[("Shift", 16), ("Control", 17), ("Alt", 18), ("Meta", 91)];
#[rustfmt::skip]
const PUNCTUATION: &[(&str, &str, u8)] = &[
    (" ", "Space", 32), (";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188),
    ("-_", "Minus", 189), (".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219), ("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

impl Key {
    /// The key that types a character.
    pub fn typing(character: char) -> Self {
        let digit = |index: usize| b'0' + index as u8;
        let (code, key_code, is_shifted) = match character {
            '\n' | '\r' => return Self::special("Enter", "Enter".into(), 13),
            'a'..='z' | 'A'..='Z' => {
                let upper = character.to_ascii_uppercase();
                (format!("Key{upper}"), upper as u8, upper == character)
            }
            '0'..='9' => (format!("Digit{character}"), character as u8, false),
            _ => match (
                SHIFTED_DIGITS.find(character),
                PUNCTUATION.iter().find(|(pair, ..)| pair.contains(character)),
            ) {
                (Some(index), _) => (format!("Digit{index}"), digit(index), true),
                (_, Some((pair, code, key_code))) => {
                    ((*code).to_owned(), *key_code, !pair.starts_with(character))
                }
                _ => (String::new(), 0, false),
            },
        };
        Self { name: character.into(), code, key_code, text: Some(character), is_shifted }
    }

    fn special(name: &str, code: String, key_code: u8) -> Self {
        Self {
            name: name.to_owned(),
            code,
            key_code,
            text: (name == "Enter").then_some('\r'),
            is_shifted: false,
        }
    }

    /// A key that is held for a click or another key.
    pub fn modifier(name: &str) -> Result<Self> {
        Some(Self::named(name.trim(), false)?)
            .filter(|key| MODIFIERS.iter().any(|(known, _)| *known == key.name))
            .ok_or_else(|| cannot_be_held(name))
    }

    /// `name` is a character, a key's name, or its code, such as `KeyA`. Only a code follows Shift.
    fn named(name: &str, has_shift: bool) -> Result<Self> {
        if let Ok(character) = name.parse() {
            return Ok(Self::typing(character));
        }
        let has_code = |key: &Self| key.code == name && key.is_shifted == has_shift;
        if let Some(key) = ('!'..='~').map(Self::typing).find(has_code) {
            return Ok(key);
        }
        let canonical = match name.to_ascii_lowercase().as_str() {
            "space" => return Ok(Self::typing(' ')),
            // Keys are parsed as a step runs, so a component is the same on every system.
            "controlormeta" => shortcut_modifier(cfg!(target_os = "macos")),
            "shiftleft" | "controlleft" | "altleft" | "metaleft" => &name[..name.len() - 4],
            "ctrl" => "Control",
            "cmd" | "command" => "Meta",
            "esc" => "Escape",
            "return" => "Enter",
            _ => name,
        };
        let find = |table: &'static [(&str, u8)]| {
            table.iter().find(|(known, _)| known.eq_ignore_ascii_case(canonical))
        };
        match (find(NAMED), find(MODIFIERS)) {
            (Some((name, key_code)), _) => Ok(Self::special(name, (*name).to_owned(), *key_code)),
            (_, Some((name, key_code))) => {
                Ok(Self::special(name, format!("{name}Left"), *key_code))
            }
            _ => {
                let hint = did_you_mean(
                    name,
                    NAMED.iter().chain(MODIFIERS).map(|(known, _)| *known),
                )
                .unwrap_or_else(|| {
                    "Name one as in `Enter`, `ArrowDown` or `Control+s`. For text, use `type`."
                        .to_owned()
                });
                Err(Error::input(format!("`{}` is not a valid key", shorten(name, 40))).hint(hint))
            }
        }
    }
}

fn shortcut_modifier(is_macos: bool) -> &'static str {
    if is_macos { "Meta" } else { "Control" }
}

fn cannot_be_held(name: &str) -> Error {
    Error::input(format!("`{}` cannot be held here", shorten(name, 40)))
        .hint("Hold Control, Shift, Alt, Meta or ControlOrMeta, once each.")
}

impl FromStr for Chord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, &[])
    }
}

impl Chord {
    /// `held` are the keys that are down already.
    pub fn parse(text: &str, held: &[Key]) -> Result<Self> {
        let mut modifiers = Vec::new();
        let mut rest = text;
        while let Some((name, after)) =
            rest.split_once('+').filter(|(name, after)| !name.is_empty() && !after.is_empty())
        {
            let modifier = Key::modifier(name)?;
            if modifiers.contains(&modifier) {
                return Err(cannot_be_held(name));
            }
            modifiers.push(modifier);
            rest = after.trim_start();
        }
        let has_shift = modifiers.iter().chain(held).any(|modifier| modifier.name == "Shift");
        let mut key = Key::named(rest, has_shift)?;
        // People write `Control+S` for the key with an S on it, and `Shift+a` for a capital.
        if let Some(letter) =
            key.text.filter(|letter| letter.is_ascii_alphabetic() && !modifiers.is_empty())
        {
            key = Key::typing(if has_shift {
                letter.to_ascii_uppercase()
            } else {
                letter.to_ascii_lowercase()
            });
        }
        Ok(Self { modifiers, key })
    }
}
