//! Finds what a script types into password fields.

use super::syntax::{Arg, Call, Line};
use crate::draft::Secrets;
use crate::import::builder::{Builder, takes_password};

/// They change neither a field's value nor the focus.
#[rustfmt::skip]
const CARET_KEYS: &[&str] = &[
    "CapsLock", "NumLock", "ArrowLeft", "ArrowRight", "Home", "End", "ControlOrMeta+a",
    "Shift+ArrowLeft", "Shift+ArrowRight", "Shift+Home", "Shift+End",
];

/// All that a locator says of its field.
pub(super) fn words(locator: &[Call]) -> String {
    fn of(arg: &Arg) -> String {
        match arg {
            Arg::Text(text) | Arg::Regex { source: text, .. } => format!("{text} "),
            Arg::Record(options) => options.iter().map(|(_, value)| of(value)).collect(),
            _ => String::new(),
        }
    }
    locator.iter().flat_map(|call| &call.args).map(of).collect()
}

/// The field and the text of a line that enters one.
fn entry(line: &Line) -> Option<(&[Call], &str)> {
    let (last, field) = line.calls.split_last()?;
    match (last.name.as_str(), last.args.first()?) {
        ("fill()" | "type()" | "pressSequentially()", Arg::Text(text)) => Some((field, text)),
        _ => None,
    }
}

pub(super) fn spot(lines: &[Line], builder: &mut Builder) {
    for (field, text) in lines.iter().filter_map(entry) {
        builder.spot_password(&words(field), text);
    }
}

/// Whether a text holds a password that these lines enter.
pub(super) fn are_in(text: &str, lines: &[Line]) -> bool {
    let mut secrets = Secrets::default();
    let entries = lines.iter().filter_map(entry).map(|(field, text)| (words(field), text));
    for (field, password) in entries.filter(|(field, text)| takes_password(field, text)) {
        secrets.add(password, &field);
    }
    secrets.are_in(text)
}

/// Codegen starts a new `fill` after each key such as Caps Lock. Only a password's last one is kept,
/// or each of its beginnings would be a secret of its own.
pub(super) fn without_drafts(lines: Vec<Line>) -> Vec<Line> {
    let mut kept: Vec<Line> = Vec::new();
    for line in lines {
        if let Some((field, text)) = entry(&line)
            && line.names().ends_with(&["fill()"])
            && takes_password(&words(field), text)
        {
            while kept.pop_if(|earlier| is_draft(earlier, field)).is_some() {}
        }
        kept.push(line);
    }
    kept
}

fn is_draft(line: &Line, field: &[Call]) -> bool {
    line.calls.split_last().is_some_and(|(last, own)| {
        own == field
            && match (last.name.as_str(), &last.args[..]) {
                ("fill()", _) => true,
                ("press()", [Arg::Text(key)]) => CARET_KEYS.contains(&key.as_str()),
                _ => false,
            }
    })
}
