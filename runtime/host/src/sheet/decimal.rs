//! Numbers that are written as text, with a decimal point or a decimal comma.

use std::sync::LazyLock;

use refrain_language::{Error, Result, shorten};
use regex::Regex;

/// What stands before the fraction of a sheet's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum DecimalMark {
    /// As in 1,250.50
    Point,
    /// As in 1.250,50
    Comma,
}

/// Each has a number's whole part and its fraction.
static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    [(',', r"\."), ('.', ",")].map(|(group, mark)| {
        let whole = format!(r"[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}\s'’][0-9]{{3}})+");
        Regex::new(&format!("^(-?(?:{whole}))(?:{mark}([0-9]+))?$")).expect("it is a pattern")
    })
});

impl DecimalMark {
    /// Writes a plain number, such as `1250.5`, with this mark.
    pub(super) fn write(self, plain: &str) -> String {
        if self == Self::Comma { plain.replace('.', ",") } else { plain.into() }
    }

    fn read(self, text: &str) -> Option<String> {
        let parts = PATTERNS[self as usize].captures(text)?;
        let whole = parts[1].chars().filter(|letter| *letter == '-' || letter.is_ascii_digit());
        let fraction = parts.get(2).map(|digits| format!(".{}", digits.as_str()));
        Some(whole.collect::<String>() + &fraction.unwrap_or_default())
    }
}

/// The text as a `number` parameter takes it. What is no number at all is left to that one's check.
/// `is_point_likely` says that the file's own form rules out a decimal comma.
pub fn plain_number(
    text: &str,
    mark: Option<DecimalMark>,
    is_point_likely: bool,
) -> Result<String> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(text.into());
    }
    let refuse = |why: String, hint: &str| {
        Err(Error::input(format!("`{}` {why}", shorten(text, 40))).hint(hint))
    };
    let choose =
        "Pass `--decimal comma` for numbers like 1.250,50, or `--decimal point` for 1,250.50.";
    match (mark, DecimalMark::Point.read(text), DecimalMark::Comma.read(text)) {
        (Some(DecimalMark::Point), Some(plain), _) | (Some(DecimalMark::Comma), _, Some(plain)) => {
            Ok(plain)
        }
        (Some(DecimalMark::Comma), ..) if text.contains('.') => {
            refuse("is not a number with a decimal comma".into(), "Write it like 1250,50.")
        }
        (Some(_), ..) | (None, None, None) => Ok(text.into()),
        (None, Some(point), Some(comma))
            if point != comma && !(is_point_likely && point == text) =>
        {
            refuse(format!("could be {point} or {comma}"), choose)
        }
        (None, Some(point), _) if point == text => Ok(point),
        (None, ..) => refuse("has a decimal comma or a thousands separator".into(), choose),
    }
}
