//! How time and memory grow with the rows of a table and of a sheet.

use std::time::Instant;

use refrain_tests::{Site, binary, output_of};

use crate::drivers::weigh;
use crate::{Bench, median};

const SHEET_ROWS: usize = 99_000;
const COLUMNS: [&str; 5] = ["name", "street", "city", "amount", "reference"];

/// Each size has the time of a run over one row taken off, which is that of starting and ending.
pub fn each(bench: &mut Bench, site: &Site) {
    let row =
        |at| format!("<tr><td><input type=checkbox><td><a href=/{at}>Item {at}</a><td>in stock");
    let ticked = "<button onclick='one(`output`).textContent = document.querySelectorAll(`:checked`).length'>Count</button><output></output>";
    for (title, step) in [("read", "read: link, as: name"), ("check", "check: checkbox")] {
        let flow = format!(
            "refrain: 1\nname: each\nbase: {}\noutputs: [ticked]\nsteps:\n  - goto: /table
  - {{ each: row, as: row, steps: [{{ {step}, in: '${{row}}' }}] }}
  - click: css \"button\"\n  - {{ read: css \"output\", as: ticked }}",
            site.base()
        );
        let time = |rows: usize| {
            let table: String = (0..rows).map(row).collect();
            site.page("/table", &format!("{ticked}<table>{table}</table>"));
            let once = |_| {
                let mut command = bench.folders.write("each.yaml", &flow).command(binary());
                let began = Instant::now();
                let printed = output_of(command.args(["run", "each.yaml", "--json"]));
                let expected = if title == "check" { rows } else { 0 };
                assert!(printed.contains(&format!(r#""ticked":"{expected}""#)), "{printed}");
                began.elapsed().as_secs_f64() * 1000.0
            };
            median((0..if rows > 500 { 1 } else { 3 }).map(once)).0
        };
        let fixed = time(1);
        for rows in [50, 500, 5000] {
            let each = (time(rows) - fixed) / (rows - 1) as f64;
            println!("`{title}` in each of {rows} rows: {each:.1} ms a row");
        }
    }
}

/// Running every row would take hours. So one is run, and then the store is told that all were.
pub fn sheet(bench: &mut Bench, site: &Site) {
    let row = |at| format!("Customer {at},{at} Example Street,Sampletown,{at}.50,INV-{at:07}\n");
    let rows: String = (0..SHEET_ROWS).map(row).collect();
    let flow = format!(
        "refrain: 1\nname: sheet\nbase: {}\nparams: {{ {} }}\noutputs: [read]
steps: [{{ goto: /one }}, {{ read: paragraph, as: read }}]",
        site.page("/one", "<p>Hello</p>").base(),
        COLUMNS.map(|name| format!("{name}: string")).join(", ")
    );
    let folders = &bench.folders;
    folders.write("sheet.yaml", flow).write("sheet.csv", format!("{}\n{rows}", COLUMNS.join(",")));
    let batch = |title: &str, options: &[&str]| {
        let mut command = folders.command(binary());
        let (peak, time) = weigh(command.args(["batch", "sheet.yaml", "sheet.csv"]).args(options));
        println!("A sheet of {SHEET_ROWS} rows, {title}: {peak:.0} MB, {:.1} s", time / 1000.0);
    };
    batch("with one run", &["--row", "2"]);
    let sql = "UPDATE batch_rows SET run = done.run, ending = done.ending
        FROM (SELECT * FROM batch_rows WHERE ending LIKE '%Hello%') AS done WHERE batch_rows.scope = done.scope";
    let store = rusqlite::Connection::open(folders.home().join("refrain.db")).unwrap();
    assert_eq!(store.execute(sql, []).unwrap(), SHEET_ROWS);
    batch("with all finished", &[]);
    assert_eq!(folders.read("sheet.results.csv").matches("Hello").count(), SHEET_ROWS);
}
