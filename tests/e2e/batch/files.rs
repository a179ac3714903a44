//! The rows' check, and a batch's results and a run's table in each format.

use super::{Shop, has};

#[test]
fn every_row_is_checked_before_the_first_runs() {
    let shop = Shop::with(&[]);
    let flow = shop
        .refrain
        .read("order.yaml")
        .replace("{ name: string }", "{ name: string, count: number }");
    shop.refrain.write("order.yaml", flow).write("rows.csv", "name,count\nal,1\n,2\n\ncy,many\n");
    shop.batch("--yes")
        .fails(2, "E_PARAM")
        .says("2 of the 3 rows")
        .says("Row 3: the parameter `name`")
        .says("Row 5: `many`");
    shop.refrain.write("rows.csv", "name,count\nal,1\n");
    for (output, cause) in
        [("rows.csv", "would replace"), ("out.txt", ".xlsx"), ("none/out.csv", "cannot be written")]
    {
        shop.sh(&format!("batch order.yaml rows.csv --yes -o {output}")).exits(2).says(cause);
    }
    assert!(shop.site.requests().is_empty());
}

#[test]
fn results_keep_their_text_and_run_no_formula() {
    let shop = Shop::with(&[]);
    shop.refrain
        .write("rows.csv", "Name,Status\n007,new\n=1+1,plum-41-Tuba\n-5,@SUM(A1)\nZoë,x;=2\n");
    shop.ok("batch order.yaml rows.csv --yes");
    std::fs::remove_file(shop.refrain.path("rows.csv")).unwrap();
    let csv = shop.refrain.read("rows.results.csv");
    has(
        &csv,
        &[
            "\u{feff}\"Name\",\"Status (column",
            "\"status\",\"receipt\",\"run\",\"message\"\n007,",
            "\n\"'=1+1\",\"••••••\",\"done\",\"'=1+1\"",
            "\n-5,\"'@SUM(A1)\"",
            "\"x;'=2\"",
        ],
    );
    // Each format reads back as the same rows, all of which are finished.
    shop.rows(&["007", "=1+1", "-5", "Zoë"]).ok("batch order.yaml rows.csv -o out.xlsx\nbatch order.yaml out.xlsx -o out.jsonl\nbatch order.yaml out.jsonl -o out.tsv");
    assert_eq!(
        (shop.results("Name"), shop.results("status")),
        (shop.results("receipt"), vec!["done".to_owned(); 4])
    );
    has(&shop.refrain.read("out.tsv"), &["\n\"'=1+1\"\t"]);
    assert_eq!(shop.orders(), ["-5", "007", "=1+1", "Zoë"]);
}

#[test]
fn a_run_writes_the_table_that_it_has_read() {
    let shop = Shop::with(&[]);
    shop.site
        .page("/stock", "<table><tr><th>Name<th>Left<tr><td>=1+1<td>007<tr><td>Zoë<td></table>");
    let flow = "refrain: 1\nname: stock\nbase: {base}\noutputs: [rows]\nsteps:
  - goto: /stock
  - { read: table, what: table, as: rows }
";
    shop.refrain.write("stock.yaml", shop.site.fill_in(flow));
    for (options, cause) in [
        ("-o out.txt", ".xlsx"),
        ("-o none/out.csv", "cannot be written"),
        ("-o out.csv --table items", "one of rows"),
    ] {
        shop.sh(&format!("run stock.yaml {options}")).exits(2).says(cause);
    }
    assert!(shop.site.requests().is_empty());

    shop.ok("run stock.yaml -o out.csv\nrun stock.yaml -o out.xlsx");
    let csv = "\u{feff}\"Name\",\"Left\"\n\"'=1+1\",007\n\"Zoë\",\"\"\n";
    assert_eq!(shop.refrain.read("out.csv"), csv);
    shop.ok("batch order.yaml out.xlsx --yes -o out.jsonl");
    assert_eq!(shop.orders(), ["=1+1", "Zoë"]);
    assert_eq!(shop.results("Left"), ["007", ""]);

    shop.refrain.write("stock.yaml", shop.site.fill_in(flow) + "  - fail: no stock\n");
    shop.sh("run stock.yaml -o out.csv").exits(1).says("was not written");
    assert_eq!(shop.refrain.read("out.csv"), csv);
}
