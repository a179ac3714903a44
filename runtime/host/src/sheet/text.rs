//! CSV and TSV. The separator is the one at which the header names the parameters.

use std::borrow::Cow;

use encoding_rs::Encoding;
use refrain_language::{Error, Result, shorten};

use super::header::{ColumnMatcher, MAX_TITLES};
use super::{DecimalMark, Format, Grid, ReadOptions, too_large};

/// A sentinel line appended to the text. If it ends up inside a cell, a quote was never closed.
const END: &str = "\0";

/// The columns of a spreadsheet, which may save them all, though most are empty.
const MAX_SEPARATORS: usize = 16_384;

/// What spreadsheets save for a formula that failed, in their most common languages.
const ERROR_VALUES: &str = "#N/A #VALUE! #REF! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR! \
    #NV #WERT! #BEZUG! #ZAHL! #ÜBERLAUF! #VALEUR! #NOM? #NOMBRE! #NUL! #N/D #¡VALOR! #¡REF! #¡DIV/0! \
    #¿NOMBRE? #¡NUM! #VALOR! #NOME? #NÚM! #VALORE! #RIF! #N/B #WAARDE! #VERW! #DEEL/0! #NAAM? #GETAL!";

/// A byte order mark wins over the label.
pub fn decode<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>> {
    let name = shorten(label.unwrap_or("UTF-8"), 40);
    let encoding = Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        Error::input(format!("`{name}` is not a known encoding"))
            .hint("Give --encoding one such as windows-1252, windows-1250 or shift_jis.")
    })?;
    let (text, used, is_malformed) = encoding.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(Error::input(format!("it is neither {} text nor a workbook", used.name())).hint(
            "Save it as “CSV UTF-8” or, for Excel's plain CSV in a Western language, pass `--encoding windows-1252`.",
        ));
    }
    // Any bytes are valid in a code page, so each accent would become two wrong letters.
    if used.is_single_byte() && !bytes.is_ascii() && str::from_utf8(bytes).is_ok() {
        return Err(
            Error::input(format!("it is UTF-8, and not {name}")).hint("Leave out --encoding.")
        );
    }
    Ok(text)
}

pub fn read(
    text: &str,
    named: Option<Format>,
    options: &ReadOptions,
    matcher: &ColumnMatcher<'_>,
) -> Result<Grid> {
    let text = format!("{text}\n{END}");
    let first = match (named, options.decimal) {
        (Some(Format::Text(b'\t')), _) => b'\t',
        (_, Some(DecimalMark::Comma)) => b';',
        _ => b',',
    };
    let limit = options.header.map_or(MAX_TITLES, |row| row as usize);
    let fit = |separator: &u8| {
        let start = split(&text, *separator, limit).map(|grid| grid.lines).unwrap_or_default();
        let (named, width, _) = matcher.best(&start, options);
        std::cmp::Reverse((named, width))
    };
    let separator = [first, b',', b';', b'\t', b'|'].into_iter().min_by_key(fit);
    split(&text, separator.unwrap_or(first), usize::MAX)
}

/// Rows are numbered as a spreadsheet shows them: an empty line counts, and a line break in a cell does not.
fn split(text: &str, separator: u8, limit: usize) -> Result<Grid> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let (mut grid, mut record, mut number) =
        (Grid::new(Format::Text(separator), String::new()), csv::StringRecord::new(), 0);
    // Ignore faults while guessing the separator, or they could rule out the right one.
    let is_whole = limit == usize::MAX;
    while grid.lines.len() < limit {
        // The reader would keep every cell of a record, so measure it first.
        let shape = Shape::of(&text.as_bytes()[reader.position().byte() as usize..], separator);
        if shape.separators > MAX_SEPARATORS {
            return if is_whole { Err(too_large()) } else { Ok(grid) };
        }
        if !reader.read_record(&mut record).map_err(|error| Error::input(error.to_string()))? {
            break;
        }
        // The reader stops before a line's `\n`, and passes over empty lines in silence.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let gap = &text[start..text.len() - text[start..].trim_start_matches(['\r', '\n']).len()];
        let gap =
            if text[..start].ends_with('\r') { gap.strip_prefix('\n').unwrap_or(gap) } else { gap };
        number += 1 + gap.replace("\r\n", "\n").len() as u32;
        match record.iter().next_back() {
            Some(END) => break,
            Some(last) if is_whole && last.ends_with(END) => {
                return Err(Error::input(format!("a quote in row {number} is never closed"))
                    .hint("In a quoted value, write each quote twice."));
            }
            _ => {}
        }
        if is_whole && shape.has_stray_quote {
            return Err(Error::input(format!("in row {number}, text follows a closing quote"))
                .hint("Put the whole value in quotes, and write each quote inside it twice."));
        }
        let cells = record.iter().map(|cell| cell.trim().replace("\r\n", "\n")).collect();
        if let Err(error) = grid.push(number, cells) {
            return if is_whole { Err(error) } else { Ok(grid) };
        }
        let fault = |(column, cell)| Some(((number, column), fault_of(cell)?));
        grid.faults.extend(record.iter().enumerate().filter_map(fault));
    }
    Ok(grid)
}

fn fault_of(cell: &str) -> Option<&'static str> {
    // `a, "b"` has a space before its quote, which makes that an ordinary character.
    if cell.starts_with(' ') && cell.trim_start().starts_with('"') {
        return Some("there is a space before the quote");
    }
    if is_error_value(cell.trim()) {
        return Some("it holds a spreadsheet's error value");
    }
    // A spreadsheet saves a long account or phone number as `1.23457E+11`.
    let is_rounded = cell.contains("E+") && cell.trim().replace(',', ".").parse::<f64>().is_ok();
    is_rounded.then_some("a spreadsheet has rounded it, and written it with an exponent")
}

fn is_error_value(cell: &str) -> bool {
    match cell.strip_prefix("Err:") {
        Some(code) => code.len() == 3 && code.parse::<u16>().is_ok(),
        None if cell.starts_with("###") => cell.bytes().all(|byte| byte == b'#'),
        None => cell.starts_with('#') && ERROR_VALUES.split(' ').any(|own| own == cell),
    }
}

/// What a text's first record is like, by the same rules as the reader's.
#[derive(Default)]
struct Shape {
    separators: usize,
    /// The reader would drop such quotes, and could join many lines into one value between two of them.
    has_stray_quote: bool,
}

impl Shape {
    fn of(text: &[u8], separator: u8) -> Self {
        enum State {
            Start,
            Plain,
            Quoted,
            Closed,
            AfterClosed,
        }
        let (mut shape, mut state) = (Self::default(), State::Start);
        for byte in text.iter().copied().skip_while(|byte| b"\r\n".contains(byte)) {
            state = match (state, byte) {
                (State::Quoted, b'"') => State::Closed,
                (State::Quoted, _) | (State::Start | State::Closed, b'"') => State::Quoted,
                (_, b'\r' | b'\n') => break,
                _ if shape.separators > MAX_SEPARATORS => break,
                _ if byte == separator => {
                    shape.separators += 1;
                    State::Start
                }
                (State::Closed | State::AfterClosed, _) => {
                    shape.has_stray_quote |= byte != b' ';
                    State::AfterClosed
                }
                (State::Start | State::Plain, _) => State::Plain,
            };
        }
        shape
    }
}
