//! How a workbook shows a cell.

use std::sync::LazyLock;

use regex::Regex;
use ssfmt::ast::{DatePart, DigitPlaceholder, FormatPart};
use ssfmt::{FormatOptions, NumberFormat, Section};

use super::DecimalMark;

/// Excel's limit.
const MAX_CODE_CHARS: usize = 255;
/// ssfmt writes zeros for any further ones.
const MAX_DECIMALS: usize = 10;
const UNKNOWN: &str = "it is not known how its number format shows it";

static GENERAL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(\[(\$-)?[0-9a-z]+\])*(general|@|)(;@)?$").expect("it is a pattern")
});
static EXPONENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9][eE][+-][0-9]").expect("it is a pattern"));

pub enum Display {
    /// A number, in full.
    General,
    /// A number, in a format of xlsx or xls.
    Format(NumberFormat),
    /// A number, in a format that cannot be reproduced.
    Unknown,
    /// A number, as an ods file has stored its look.
    Stored(String),
    /// Anything but a number, shown as this.
    Text(String),
}

impl Display {
    pub fn of(code: &str) -> Self {
        if GENERAL.is_match(code) {
            return Self::General;
        }
        // ssfmt puts the number first, whatever stands before `General`.
        let is_prefixed = code.to_ascii_lowercase().rfind("general").is_some_and(|index| index > 0);
        if is_prefixed || code.chars().count() > MAX_CODE_CHARS {
            return Self::Unknown;
        }
        let format = NumberFormat::parse(code).ok().filter(|format| {
            format.sections().first().is_some_and(|first| !first.parts.is_empty())
                && format.sections().iter().all(is_exact)
        });
        format.map_or(Self::Unknown, Self::Format)
    }

    pub fn size(&self) -> usize {
        if let Self::Stored(text) | Self::Text(text) = self { text.len() } else { 0 }
    }

    pub fn is_number(&self) -> bool {
        !matches!(self, Self::Text(_))
    }

    /// A whole number with its leading zeros, if the format is nothing but zeros.
    pub fn padded(&self, stored: &str) -> Option<String> {
        let Self::Format(format) = self else { return None };
        let parts = &format.sections().first()?.parts;
        let is_padded = parts.iter().all(|part| *part == FormatPart::Digit(DigitPlaceholder::Zero))
            && stored.bytes().all(|byte| byte.is_ascii_digit());
        is_padded.then(|| format!("{stored:0>width$}", width = parts.len()))
    }

    /// Whether a date is known to be shown without its time.
    pub fn hides_time(&self) -> bool {
        use DatePart::{Hour, Hour2, Minute, Minute2, Second, Second2};
        let is_time = |part: &FormatPart| {
            matches!(part, FormatPart::DatePart(Hour | Hour2 | Minute | Minute2 | Second | Second2))
        };
        matches!(self, Self::Format(format) if format.is_date_format()
            && !format.sections().iter().flat_map(|section| &section.parts).any(is_time))
    }

    /// A text with what the format puts around it, as `"+49 "@` does.
    pub fn around(&self, text: &str) -> Option<String> {
        let Self::Format(format) = self else { return None };
        let section = format.sections().iter().find(|section| section.has_text_placeholder())?;
        let format = NumberFormat::from_sections(vec![section.clone(); 4]);
        Some(format.format_text(text, &FormatOptions::default()).trim().to_owned())
            .filter(|shown| shown != text)
    }

    /// The cell as the sheet shows it, or why that cannot be sent.
    pub fn text(&self, stored: &str, mark: DecimalMark) -> Result<String, &'static str> {
        let value: f64 = stored.parse().unwrap_or_default();
        let shown = match self {
            Self::General => return Ok(mark.write(stored)),
            Self::Text(text) => return Ok(text.clone()),
            Self::Unknown => return Err(UNKNOWN),
            Self::Format(format) if format.is_date_format() => return Err(UNKNOWN),
            // Such a format adds a minus by rules that ssfmt lacks.
            Self::Format(format) if value < 0.0 && format.has_condition() => return Err(UNKNOWN),
            Self::Format(format) => apply(format, value, mark).ok_or(UNKNOWN)?,
            Self::Stored(text) => text.clone(),
        };
        match shown.trim() {
            "" if value == 0.0 => Ok("0".into()),
            "" => Err("its format hides it"),
            shown if EXPONENT.is_match(shown) => Err("it is shown rounded, with an exponent"),
            shown => Ok(shown.into()),
        }
    }

    /// The number that the sheet shows, rounded as it is there, with no currency or separators.
    pub fn number(&self, stored: &str) -> Result<String, &'static str> {
        let value: f64 = stored.parse().unwrap_or_default();
        if matches!(self, Self::General) || value == 0.0 {
            return Ok(stored.into());
        }
        let shown = self.text(stored, DecimalMark::Point)?;
        if shown.contains('%') {
            return Err("a percentage could be meant as 0.15 or as 15");
        }
        let size = number_in(&shown, value.abs()).ok_or("its format shows it as another number")?;
        Ok(if value < 0.0 && size > 0.0 { -size } else { size }.to_string())
    }
}

/// ssfmt cuts off what a trailing comma scales, where a spreadsheet rounds it, and drops a second point.
fn is_exact(section: &Section) -> bool {
    let parts: Vec<_> = section.parts.iter().filter(|part| part.is_numeric_part()).collect();
    let scales = parts.iter().enumerate().any(|(index, part)| {
        **part == FormatPart::ThousandsSeparator
            && !matches!(parts.get(index + 1), Some(FormatPart::Digit(_)))
    });
    let decimals = parts.iter().skip_while(|part| ***part != FormatPart::DecimalPoint).skip(1);
    let points = parts.iter().filter(|part| ***part == FormatPart::DecimalPoint);
    section.has_date_parts() || (!scales && decimals.count() <= MAX_DECIMALS && points.count() <= 1)
}

fn apply(format: &NumberFormat, value: f64, mark: DecimalMark) -> Option<String> {
    let mut options = FormatOptions::default();
    if mark == DecimalMark::Comma {
        (options.locale.decimal_separator, options.locale.thousands_separator) = (',', '.');
    }
    // A spreadsheet rounds 1.005 up, though the nearest binary number is just below it.
    let value =
        if value.fract() == 0.0 { value } else { value.abs().next_up().next_up().copysign(value) };
    format.try_format(value, &options).ok()
}

/// Reads the digits of a shown number in whichever way makes them a rounding of its true size.
fn number_in(shown: &str, size: f64) -> Option<f64> {
    let shown = &shown[..=shown.rfind(|letter: char| letter.is_ascii_digit())?];
    let digits: String = shown.chars().filter(char::is_ascii_digit).collect();
    let after_mark = shown.rsplit_once(['.', ',']).map(|(_, fraction)| fraction.len() as i32);
    after_mark.into_iter().chain([0]).find_map(|decimals| {
        let number: f64 = format!("{digits}e-{decimals}").parse().ok()?;
        let margin = 0.5 * 10_f64.powi(-decimals) + size * f64::EPSILON * 2.0;
        ((number - size).abs() <= margin).then_some(number)
    })
}
