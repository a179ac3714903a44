//! Explains where YAML reads a line differently from the person who wrote it.

use std::ops::Range;

use serde_saphyr::granit_parser::{ErrorKind, ScanError};

use super::tree::{Node, Style};
use crate::Error;

pub(super) const QUOTE_IT: &str = "Put the whole value in single quotes.";

/// Turns the YAML parser's error at `offset` into a cause and a fix.
pub(super) fn explain(source: &str, offset: usize, error: &ScanError) -> Error {
    use ErrorKind::*;
    let bounds = line_around(source, offset);
    let line = &source[bounds.clone()];
    let is_tabbed = line[..line.len() - line.trim_start().len()].contains('\t');
    let has_variable_in_brackets = line.rfind("${").is_some_and(|variable| {
        line[..variable]
            .match_indices(['{', '['])
            .any(|(open, _)| line[..open].trim_end().ends_with([':', '-']))
    });
    let hint = match error.kind() {
        TabNotAllowed | TabInBlockIndentation | TabInIndentation | TabInPlainScalar => {
            "Indent with spaces, not tabs."
        }
        _ if is_tabbed => "Indent with spaces, not tabs.",
        MissingAnchorOrAliasName | UnknownAnchor => {
            "YAML reads a leading `*` or `&` as a reference. Put the whole value in single quotes, as in `'*'`."
        }
        _ if has_variable_in_brackets => {
            "Inside `{ }` and `[ ]`, a value with `${` needs single quotes around all of it."
        }
        RecursionLimitExceeded => "Nest lists and maps less deeply.",
        UnclosedQuotedScalar | InvalidQuotedScalarIndent => {
            "Close the quote that starts this text."
        }
        UnknownQuotedScalarEscape => {
            "A backslash is an escape in double quotes. Use single quotes."
        }
        InvalidTrailingDoubleQuotedScalar | InvalidTrailingSingleQuotedScalar => {
            "A value that starts with a quote ends with it. Write a target's kind first, as in `button \"Save\"`."
        }
        UnexpectedCharacter { .. } => QUOTE_IT,
        MappingValueNotAllowed | InvalidColonPlacement
            if source[bounds.start..offset].contains(": ") =>
        {
            "YAML reads `: ` as the end of a key. Put the whole value in single quotes, as in `'text \"Total: 5\"'`."
        }
        ExpectedFlowMappingSeparator
        | ExpectedFlowSequenceSeparator
        | UnclosedFlowCollection { .. }
        | MismatchedFlowCollectionEnd { .. }
        | MisplacedFlowCollectionEnd
        | UnexpectedEofFlowMapping
        | UnexpectedEofFlowSequence => {
            "Close each `{` and `[`, and put commas between their items. Inside them, a value with `${`, ` #`, `: `, \
             a comma or a bracket needs single quotes around all of it."
        }
        _ => "Line up the keys of a step under its verb, and put a space after each `:` and `-`.",
    };
    Error::input(format!("this is not valid YAML: {}", error.info())).hint(hint)
}

/// The fix for an unquoted value that YAML ended early.
pub(super) fn cut_short(source: &str, node: &Node) -> Option<&'static str> {
    let after = source
        .get(node.span.end..)
        .filter(|_| node.style == Style::Plain)?
        .trim_start_matches([' ', '\t']);
    let has_open_quote = node.text().is_some_and(|text| text.matches('"').count() % 2 == 1);
    let is_glued = after
        .strip_prefix('#')
        .is_some_and(|rest| rest.starts_with(|next: char| !next.is_whitespace()));
    if is_glued || (has_open_quote && after.starts_with('#')) {
        Some(
            "YAML reads ` #` as the start of a comment. Put the whole value in single quotes, as in `'css \"div #id\"'`.",
        )
    } else if has_open_quote && after.starts_with([',', ']', '}']) {
        Some(
            "Inside `{ }` and `[ ]`, YAML ends a value at a comma or a bracket. Put the whole value in single quotes.",
        )
    } else {
        None
    }
}

/// What may be a password on a line that does not parse, and so must not be shown.
pub(super) fn password_near(source: &str, offset: usize) -> Option<Range<usize>> {
    let line = line_around(source, offset);
    let step = source[..line.end].rfind("fill").max(source[..line.end].rfind("type"))?;
    let value = line.start + source[line.clone()].find("value")? + "value".len();
    names_password(&source[step..line.end]).then_some(value..line.end)
}

pub(crate) fn names_password(text: &str) -> bool {
    let text = text.to_lowercase();
    ["password", "passphrase", "passwd"].iter().any(|word| text.contains(word))
}

/// The line that holds `offset`, without its ending.
pub(super) fn line_around(source: &str, offset: usize) -> Range<usize> {
    let first = source.len() - source.trim_start_matches('\u{feff}').len();
    let start = source[..offset].rfind(['\n', '\r']).map_or(first.min(offset), |end| end + 1);
    start..source[offset..].find(['\n', '\r']).map_or(source.len(), |length| offset + length)
}

/// The line ending that the text uses first.
pub(super) fn newline_of(source: &str) -> &'static str {
    match source.find(['\r', '\n']).map(|end| &source[end..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}
