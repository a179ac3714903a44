mod numbers;
mod workbooks;

use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use refrain_language::format::parse_header;
use rust_xlsxwriter::{ExcelDateTime, Format as CellFormat, Workbook, Worksheet};

use super::*;

const PARAMS: &str = "{ first_name: string, code: string, city: { type: string, default: Oslo } }";

fn read_as(params: &str, name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Vec<Row>> {
    let manifest = parse_header(&format!("name: a\nparams: {params}")).unwrap();
    let matcher = ColumnMatcher::new(&manifest, &[])?;
    Ok(parse(bytes, name.as_ref(), options, &matcher, &mut BatchSettings::default())?
        .1
        .iter()
        .map(PackedRow::unpack)
        .collect())
}

/// Each row as `NUMBER:VALUE|VALUE`, or else the error with its hint.
fn shown(rows: Result<Vec<Row>>) -> String {
    let row = |row: &Row| {
        format!(
            "{}:{}",
            row.number,
            row.params.iter().map(|(_, value)| &**value).collect::<Vec<_>>().join("|")
        )
    };
    rows.map_or_else(
        |error| format!("{error}. {:?}", error.hint),
        |rows| rows.iter().map(row).collect::<Vec<_>>().join(" "),
    )
}

fn rows_of(name: &str, bytes: impl AsRef<[u8]>) -> String {
    shown(read_as(PARAMS, name, bytes.as_ref(), &ReadOptions::default()))
}

fn workbook(fill: impl Fn(&mut Worksheet)) -> Vec<u8> {
    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "Notes").unwrap();
    fill(
        book.add_worksheet()
            .write_row(2, 1, ["First Name", "CODE"])
            .unwrap()
            .write(3, 1, "Zoë")
            .unwrap(),
    );
    book.save_to_buffer().unwrap()
}

fn without(xml: &str, book: &[u8]) -> Vec<u8> {
    let mut parts = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    let mut copy = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..parts.len() {
        let part = parts.by_index(index).unwrap();
        copy.start_file(part.name().unwrap(), zip::write::SimpleFileOptions::default()).unwrap();
        copy.write_all(std::io::read_to_string(part).unwrap().replace(xml, "").as_bytes()).unwrap();
    }
    copy.finish().unwrap().into_inner()
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let utf16: Vec<_> = "\u{feff}first name\tcode\r\nZoë\t007\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(rows_of("a.txt", utf16), "2:Zoë|007");
    for (name, text, rows) in [
        ("a.csv", "\u{feff}First Name,CODE\r\nZoë,007\r\n\r\n\r\nAl,1", "2:Zoë|007 5:Al|1"),
        (
            "a.csv",
            "sep=;\nStaff, 2027\n\n firstName ;Code;Note;;\n\"A;l\";1,5;x;;\n;;;;\n",
            "5:A;l|1,5",
        ),
        (
            "a.csv",
            "Code\nfirst-name\tcode\tcity\n\"two\nlines\"\t1\t\nBo\t2\tRome",
            "3:two\nlines|1 4:Bo|2|Rome",
        ),
        ("a.tsv", "first_name|code\rAl|1\r\rBo|2\r", "2:Al|1 4:Bo|2"),
        (
            "a.jsonl",
            "\u{feff}{\"First Name\":\" Al\",\"code\":12345678901234567890}\r\n\r\n{\"code\":\"007\",\"first_name\":\"Bo\",\"city\":null}",
            "1: Al|12345678901234567890 3:Bo|007",
        ),
    ] {
        assert_eq!(rows_of(name, text), rows, "{text}");
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause() {
    for (name, text, cause) in [
        ("a.csv", &b""[..], "is empty"),
        ("a.csv", b"Al,1", "starts with “Al | 1”"),
        ("a.csv", b"first name,code", "no row below"),
        ("a.csv", b"first name\nAl", "no column for the parameter `code`"),
        ("a.csv", b"first name,code,citty\nAl,1,Rome", "the column `citty`"),
        ("a.csv", b"first name,FirstName,code\nAl,Bo,1", "both map to"),
        ("a.csv", b"first name,code\nSmith, Al,1", "row 2 has 3 cells"),
        ("a.csv", b"first name,code\nAl,\"1\nBo,2\n", "quote in row 2 is never closed"),
        ("a.csv", b"first name;code\nAl;1\n\"Bo;2", "quote in row 3 is never closed"),
        ("a.csv", b"first name,code\nAl, \"1\"", "a space before the quote"),
        ("a.csv", b"first name;code\nAl;1,23457E+11", "has rounded it"),
        ("a.csv", b"first name,code\nAl,1\nFirst Name,Code\nBo,2", "row 1 and row 3"),
        ("a.csv", b"first name,code\nZo\xeb,1", "CSV UTF-8"),
        (
            "a.csv",
            b"first name,code\n\"Bo,1\nCy,2\n\"Di,3",
            "in row 2, text follows a closing quote",
        ),
        ("a.csv", b"first name,code,sum\nAl,1,5\n,,5", "row 3 has no value"),
        ("a.jsonl", b"[{\"code\":1}]", "one object on each line"),
        ("a.xlsx", b"PK\x03\x04", "not a valid workbook"),
        ("a.csv", b"first name,code\nAl,#N/A", "error value"),
        ("a.csv", b"first name;code\nAl;#WERT!", "error value"),
        ("a.jsonl", b"{\"code\":1,\"code\":2}", "two keys"),
    ] {
        assert!(rows_of(name, text).contains(cause), "{cause}: {}", rows_of(name, text));
    }
    assert!(
        rows_of("a.csv", format!("first name,code\n{}", "a,1\n".repeat(MAX_ROWS + 1)))
            .contains("more than")
    );
    let padded = |commas| format!("first name,code\nAl,#1{}", ",".repeat(commas));
    assert_eq!(rows_of("a.csv", padded(16_382)), "2:Al|#1");
    assert!(rows_of("a.csv", padded(20_000)).contains("more than"));
    let options = ReadOptions { header: Some(1), ..ReadOptions::default() };
    assert_eq!(
        shown(read_as("{ user: string }", "a.csv", b"user\nuser\nbob", &options)),
        "2:user 3:bob"
    );
}

#[test]
fn a_workbooks_cell_is_read_as_it_is_shown() {
    let number = |number: f64, look: &str| {
        rows_of(
            "a.xlsx",
            workbook(|sheet| {
                drop(sheet.write_with_format(3, 2, number, &CellFormat::new().set_num_format(look)))
            }),
        )
    };
    assert_eq!(rows_of("a.xlsx", workbook(|sheet| drop(sheet.write(3, 2, "007")))), "4:Zoë|007");
    assert_eq!(number(7.0, "000"), "4:Zoë|007");
    assert_eq!(number(7.0, "General"), "4:Zoë|7");
    assert_eq!(number(0.1 + 0.2, "#,##0.00"), "4:Zoë|0.30");
    assert_eq!(number(123456789012345.0, "0"), "4:Zoë|123456789012345");
    let day = ExcelDateTime::from_ymd(2027, 1, 31).unwrap().to_excel();
    assert_eq!(number(day, "dd/mm/yyyy"), "4:Zoë|2027-01-31");
    assert_eq!(number(day + 0.5, "dd/mm/yyyy hh:mm"), "4:Zoë|2027-01-31T12:00");
    assert_eq!(number(0.75, "hh:mm"), "4:Zoë|18:00");
    assert_eq!(number(day + 0.5, "dd/mm/yyyy"), "4:Zoë|2027-01-31");
    let prefixed = CellFormat::new().set_num_format(r#""+49 "@"#);
    let phone = workbook(|sheet| drop(sheet.write_with_format(3, 2, "170", &prefixed)));
    assert_eq!(rows_of("a.xlsx", phone), "4:Zoë|+49 170");
}

#[test]
fn what_a_workbook_does_not_show_plainly_is_refused() {
    let hidden = workbook(|sheet| drop(sheet.write(3, 2, 1).unwrap().set_row_hidden(3)));
    let merged = workbook(|sheet| {
        drop(sheet.write(4, 1, "Al").unwrap().merge_range(3, 2, 4, 2, "1", &CellFormat::new()))
    });
    let blank =
        workbook(|sheet| drop(sheet.set_formula_result_default("").write_formula(3, 2, "=T(1)")));
    assert_eq!(rows_of("a.xlsx", &blank), "4:Zoë");
    // A formula that was never calculated has no type either.
    let uncalculated = without(r#" t="str""#, &blank);
    for (book, cause) in [
        (hidden, "hidden or filtered"),
        (merged, "row 5, column `CODE`: it is merged"),
        (uncalculated, "not been calculated"),
    ] {
        assert!(rows_of("a.xlsx", &book).contains(cause), "{cause}: {}", rows_of("a.xlsx", &book));
    }
}

#[test]
fn two_sheets_that_fit_need_a_choice() {
    let mut book = Workbook::new();
    for name in ["May", "June"] {
        book.add_worksheet()
            .set_name(name)
            .unwrap()
            .write_row_matrix(0, 0, [["first name", "code"], [name, "1"]])
            .unwrap();
    }
    let bytes = book.save_to_buffer().unwrap();
    assert!(rows_of("a.xlsx", &bytes).contains("the sheets May, June"));
    assert_eq!(
        shown(read_as(
            PARAMS,
            "a.xlsx",
            &bytes,
            &ReadOptions { sheet: Some("june".into()), ..ReadOptions::default() }
        )),
        "2:June|1"
    );
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_values_come_back_at_any_separator(
        rows in prop::collection::vec(["[a-zé0-9][a-z,;\t|\"\n ]{0,8}[0-9]"; 2], 1..6),
        separator in prop::sample::select(&b",;\t|"[..]),
        title in "([A-Z ,;]{0,12}\r?\n){0,3}",
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(title.into_bytes());
        writer.write_record(["First name", "Code"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let read = read_as(PARAMS, "a.csv", &writer.into_inner().unwrap(), &ReadOptions::default()).unwrap();
        let values: Vec<_> = read.iter().map(|row| [0, 1].map(|index| row.params[index].1.clone())).collect();
        prop_assert_eq!(values, rows);
    }

    #[test]
    fn no_text_panics(text in "(first name|code|[,;\t\"\r\n {}:é]){0,30}", name in prop::sample::select(&["a.csv", "a.jsonl", "a"][..])) {
        prop_assert!(!rows_of(name, text).is_empty());
    }
}

#[test]
fn a_total_is_not_taken_for_a_row() {
    let with_last = |row: &str| rows_of("a.csv", format!("first name,code\nAl,1.5\nBo,2\n{row}"));
    assert!(with_last("Grand total:,3.50").starts_with("row 4 looks like the total"));
    assert_eq!(with_last("Total,7"), "2:Al|1.5 3:Bo|2 4:Total|7");
    assert_eq!(with_last("Cy,3.5"), "2:Al|1.5 3:Bo|2 4:Cy|3.5");
}
