//! Number formats, decimal marks and encodings.

use super::*;

fn cell_as(kind: &str, value: f64, code: &str, decimal: Option<DecimalMark>) -> String {
    let look = CellFormat::new().set_num_format(code);
    let book = workbook(|sheet| drop(sheet.write_with_format(3, 2, value, &look)));
    let options = ReadOptions { decimal, ..ReadOptions::default() };
    let read = shown(read_as(&format!("{{ code: {kind} }}"), "a.xlsx", &book, &options));
    read.strip_prefix("4:").unwrap_or(&read).into()
}

#[test]
fn a_number_is_sent_as_its_format_shows_it() {
    const ACCOUNTING: &str = r#"_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)"#;
    for (value, code, text, number) in [
        (1067.0, "[$-407]00000", "01067", "1067"),
        (612345678.0, r###"0#" "##" "##" "##" "##"###, "06 12 34 56 78", "612345678"),
        (23.7881, "#,##0.00", "23.79", "23.79"),
        (1.005, "0.00", "1.01", "1.01"),
        (0.1 + 0.2, "General", "0.3", "0.3"),
        (123456789012.0, "@", "123456789012", "123456789012"),
        (1234.5, r"#,##0.00\ [$€-407]", "1,234.50 €", "1234.5"),
        (-12.5, ACCOUNTING, "$(12.50)", "-12.5"),
        (0.0, ACCOUNTING, "$-", "0"),
        (0.5, "#.00", ".50", "0.5"),
        (7.0, r#""INV-"0000"#, "INV-0007", "7"),
    ] {
        assert_eq!(cell_as("string", value, code, None), text, "{code}");
        assert_eq!(cell_as("number", value, code, None), number, "{code}");
    }
    assert_eq!(cell_as("string", 0.15, "0%", None), "15%");
    assert_eq!(cell_as("string", 1234.5, "#,##0.00", Some(DecimalMark::Comma)), "1.234,50");
    assert_eq!(cell_as("number", 1234.5, "#,##0.00", Some(DecimalMark::Comma)), "1234.5");
    for (kind, value, code, cause) in [
        ("number", 0.15, "0%", "percentage"),
        ("number", 1.5, "# ?/?", "as another number"),
        ("string", 4242424242424242.0, "0", "15 digits"),
        ("string", 12345.678, "0.00E+00", "exponent"),
        ("string", 1234567.0, r#"#,##0,"k""#, "not known how"),
        ("string", 5.0, ";;;", "not known how"),
    ] {
        let read = cell_as(kind, value, code, None);
        assert!(read.contains("row 4, column `CODE`") && read.contains(cause), "{code}: {read}");
    }
}

#[test]
fn a_number_in_text_needs_its_decimal_mark_if_it_could_be_two() {
    use DecimalMark::{Comma, Point};
    for (text, decimal, read) in [
        ("a;v\nx;1.250", None, "could be 1.250 or 1250. Some(\"Pass `--decimal comma`"),
        ("v\n1.250", None, "could be 1.250 or 1250"),
        ("a,v\nx,\"1,250\"", None, "could be 1250 or 1.250"),
        ("a;v\nx;12,5", None, "--decimal comma"),
        ("v\n12,5", None, "--decimal comma"),
        ("a,v\nx,1.250", None, "2:1.250"),
        ("a;v\nx;0.250\nx;-12.5", None, "2:0.250 3:-12.5"),
        ("v\n1.250\n-1.250,5\n1\u{a0}000", Some(Comma), "2:1250 3:-1250.5 4:1000"),
        ("v\n12.5", Some(Comma), "not a number with a decimal comma"),
        ("a;v\nx;1.250\nx;1,250.5", Some(Point), "2:1.250 3:1250.5"),
    ] {
        let options = ReadOptions { decimal, ..ReadOptions::default() };
        let got = shown(read_as("{ v: number }", "a.csv", text.as_bytes(), &options));
        assert!(if read.starts_with("2:") { got == read } else { got.contains(read) }, "{got}");
    }
}

#[test]
fn a_code_page_is_read_only_if_it_is_named() {
    let read = |bytes: &[u8], label: &str| {
        let options = ReadOptions { encoding: Some(label.into()), ..ReadOptions::default() };
        shown(read_as("{ v: string }", "a.csv", bytes, &options))
    };
    assert!(rows_of("a.csv", b"v\nZo\xeb").contains("--encoding windows-1252"));
    assert_eq!(read(b"v\r\nZo\xeb \x80", "Windows-1252"), "2:Zoë €");
    assert_eq!(read("\u{feff}v\nZoë".as_bytes(), "cp1252"), "2:Zoë");
    assert!(read("v\nZoë".as_bytes(), "cp1252").contains("it is UTF-8"));
    assert!(read(b"v\na", "ansi-ish").contains("not a known encoding"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_amount_is_rounded_as_on_paper(thousandths in -9_999_999_999_i64..9_999_999_999) {
        let cents = (thousandths.abs() + 5) / 10 * thousandths.signum();
        let stored = (thousandths as f64 / 1000.0).to_string();
        let sent = display::Display::of("#,##0.00;(#,##0.00)").number(&stored);
        prop_assert_eq!(sent, Ok((cents as f64 / 100.0).to_string()));
    }

    #[test]
    fn no_format_panics(code in r#"(General|[0#?.,;%/@*_\\"\[\]<>=$€eE+dmh 1-]){0,12}"#, value in -1e6_f64..1e6) {
        let (display, stored) = (display::Display::of(&code), value.to_string());
        prop_assert!(display.text(&stored, DecimalMark::Comma) != Ok(String::new()));
        prop_assert!(display.number(&stored).is_err() || display.number(&stored).unwrap().parse::<f64>().is_ok());
    }
}
