//! ods and xls, and what other sheets may hold.

use super::*;

const AMOUNTS: &str = "{ code: string, amount: { type: number, default: 1 } }";

fn read(bytes: &[u8]) -> String {
    shown(read_as(AMOUNTS, "a", bytes, &ReadOptions::default()))
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><table:table table:name="Notes">
        <table:table-row table:visibility="filter" table:number-rows-repeated="900000"><table:table-cell><text:p>x</text:p></table:table-cell></table:table-row>
        </table:table><table:table table:name="Rows"><table:table-row>
        <table:table-cell><text:p>Code</text:p></table:table-cell><table:table-cell><text:p>Amount</text:p></table:table-cell>
        </table:table-row>{rows}<table:table-row table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="16384"/></table:table-row>
        </table:table></office:document-content>"#
    );
    let mut parts = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("content.xml", content.as_str()),
    ] {
        parts.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        parts.write_all(text.as_bytes()).unwrap();
    }
    parts.finish().unwrap().into_inner()
}

#[test]
fn an_ods_cell_is_read_as_the_file_shows_it() {
    let rows = r#"<table:table-row table:number-rows-repeated="2">
        <table:table-cell office:value-type="float" office:value="1067"><text:p>01067</text:p></table:table-cell>
        <table:table-cell office:value-type="currency" office:value="-1250.456"><text:p>-1.250,46 €</text:p></table:table-cell>
        </table:table-row><table:table-row/><table:table-row><table:table-cell office:value-type="string">
        <office:annotation><text:p>A comment</text:p></office:annotation><text:p>a<text:s text:c="2"/><text:span>&amp;</text:span></text:p><text:p>b</text:p>
        </table:table-cell></table:table-row><table:table-row>
        <table:table-cell office:value-type="date" office:date-value="2027-01-31T12:30:00"><text:p>31.01.27 12:30</text:p></table:table-cell>
        </table:table-row>"#;
    assert_eq!(read(&ods(rows)), "2:01067|-1250.46 3:01067|-1250.46 5:a  &\nb 6:2027-01-31T12:30");
    for (row, cell, cause) in [
        (r#"table:visibility="collapse""#, "", "row 2 is hidden"),
        ("", r#"calcext:value-type="error""#, "error value"),
        ("", r#"office:value-type="time" office:time-value="PT30H00M00S""#, "length of time"),
        (r#"table:number-rows-repeated="2""#, r#"table:number-rows-spanned="2""#, "merged"),
        ("", r#"table:number-columns-repeated="4000000000""#, "more than"),
    ] {
        let row = format!(
            "<table:table-row {row}><table:table-cell {cell}><text:p>x</text:p></table:table-cell></table:table-row>"
        );
        assert!(read(&ods(&row)).contains(cause), "{cause}: {}", read(&ods(&row)));
    }
}

fn record(kind: u16, words: &[u16], rest: &[u8]) -> Vec<u8> {
    let size = (2 * words.len() + rest.len()) as u16;
    let words = [kind, size].into_iter().chain(words.iter().copied());
    words.flat_map(u16::to_le_bytes).chain(rest.iter().copied()).collect()
}

/// Its styles are General, `00000` and the built-in `#,##0.00`. A shared string spans two records.
fn xls(cells: &[Vec<u8>]) -> Vec<u8> {
    let start = |kind| record(0x809, &[0x600, kind], &[0; 12]);
    let globals = |offset: u16| {
        [
            start(5),
            record(0x41e, &[164, 5], b"\x0000000"),
            [0, 164, 4].map(|format| record(0xe0, &[0, format], &[0; 16])).concat(),
            record(0x85, &[offset, 0, 0], b"\x01\0a"),
            record(0xfc, &[3, 0, 3, 0], b"\x04\0\0Code\x06\0\0Amo"),
            record(0x3c, &[], &[&b"\x01u\0n\0t\0\x40\x1f\0"[..], &[b'x'; 8000]].concat()),
            record(0xa, &[], &[]),
        ]
        .concat()
    };
    let header = [0, 1].map(|column| record(0xfd, &[0, column, 0, column, 0], &[])).concat();
    let stream = [
        globals(globals(0).len() as u16),
        start(0x10),
        header,
        cells.concat(),
        record(0xa, &[], &[]),
    ];
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream("Workbook").unwrap().write_all(&stream.concat()).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn an_xls_cell_is_read_as_its_format_shows_it() {
    let number = |column, value: f64| record(0x203, &[1, column, column + 1], &value.to_le_bytes());
    let two_integers = record(0xbd, &[2, 0, 1, (7 << 2) | 2, 0, 2, (9 << 2) | 2, 0, 1], &[]);
    assert_eq!(
        read(&xls(&[number(0, 1067.0), number(1, 23.7881), two_integers])),
        "2:01067|23.79 3:00007|9"
    );
    let hidden = record(0x208, &[1, 0, 2, 255, 0, 0, 0x120, 0], &[]);
    assert!(read(&xls(&[hidden, number(0, 1.0)])).contains("row 2 is hidden"));
    assert!(read(&xls(&[record(0x2f, &[1], &[])])).contains("it has a password"));
    let copies: Vec<_> = (1..40_000).map(|row| record(0xfd, &[row, 0, 0, 2, 0], &[])).collect();
    assert!(read(&xls(&copies)).contains("more than"));
}

#[test]
fn only_a_hidden_row_of_the_table_is_refused() {
    let mut book = Workbook::new();
    let notes = book.add_worksheet().write(1, 0, "x").unwrap().set_row_hidden(1).unwrap();
    notes.write(2, 600, "far out").unwrap();
    let rows = book.add_worksheet().write_column(0, 0, ["Title", "code", "a", "b"]).unwrap();
    rows.set_row_hidden(0).unwrap().set_row_hidden(7).unwrap();
    assert_eq!(read(&book.save_to_buffer().unwrap()), "3:a 4:b");
    book.worksheet_from_index(1).unwrap().set_row_hidden(3).unwrap();
    assert!(read(&book.save_to_buffer().unwrap()).contains("row 4 is hidden or filtered"));
}
