//! A table is read whole, as a person sees it, or not at all.

use serde_json::json;

use super::reading::read;
use super::refuses;
use super::widgets::virtual_cells;

const READ: &str = "read: css \"body\", what: table";

#[test]
fn pinned_columns_and_reused_rows_are_put_in_their_places() {
    let row = |down: u8, across: u8, text: &str| {
        let role = if down == 1 { "columnheader" } else { "gridcell" };
        format!(
            "<div role=row aria-rowindex={down}><span role={role} aria-colindex={across}>{text}</span></div>"
        )
    };
    let pinned = [row(1, 1, "Item"), row(3, 1, "Mug"), row(2, 1, "Jug")].concat();
    let rest = [row(1, 4, "Left"), row(2, 4, "7"), row(3, 4, "9")].concat();
    assert_eq!(
        read(&format!("<div role=grid>{pinned}{rest}</div>"), READ),
        json!([{ "Item": "Jug", "Left": "7" }, { "Item": "Mug", "Left": "9" }])
    );
}

#[test]
fn indices_that_clash_lose_no_row() {
    let page = "<table><tr aria-rowindex=1><th aria-colindex=1>Item<tr aria-rowindex=1><td aria-colindex=1>Jug</table>";
    assert_eq!(read(page, READ), json!([{ "Item": "Jug" }]));
}

#[test]
fn text_out_of_sight_counts_only_in_a_cell_that_shows_none() {
    let page = "<style>.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden }</style>
        <table><tr><th>Item<span class=spoken>sortable</span><th>Sold
        <tr><td>Jug<p style='position:absolute;left:-5000px'>Rename</p><td><span class=spoken>Yes</span></table>";
    assert_eq!(read(page, READ), json!([{ "Item": "Jug", "Sold": "Yes" }]));
}

#[test]
fn grid_that_draws_only_what_is_in_view_is_refused() {
    let step = format!("{READ}, as: rows");
    refuses(&virtual_cells("overflow:auto"), &step, "E_VALUE").says("only the rows in view");
    let all_rows = virtual_cells("overflow:auto").replace("view.scrollTop / 40, 7", "0, 60");
    refuses(&all_rows, &step, "E_VALUE").says("only the columns in view");
}

#[test]
fn table_that_scrolls_and_has_room_to_spare_is_read() {
    let rows: String = (0..30).map(|row| format!("<tr><td>{row}")).collect();
    let page = format!(
        "<div style='height:100px;overflow:auto'><div style='padding-bottom:900px'><table><tr><th>N{rows}</table></div></div>"
    );
    assert_eq!(read(&page, READ).as_array().unwrap().len(), 30);
}

#[test]
fn grid_that_claims_more_rows_is_refused_before_it_draws_them() {
    let rows = "<div role=row style=height:30px><span role=gridcell>x</span></div>".repeat(5);
    let page = format!(
        "<div role=grid aria-rowcount=7 style='height:100px;overflow:auto'><div style=height:210px>{rows}</div></div>"
    );
    refuses(&page, &format!("{READ}, as: rows"), "E_VALUE").says("only the rows in view");
}

#[test]
fn clock_in_a_wide_table_is_no_sign_of_hidden_columns() {
    let page = "<div style='width:200px;overflow:auto'><table style=width:900px><tr><th>Time<th style=width:700px>
        <tr><td id=clock>0<td></table></div><script>setInterval(() => clock.textContent = Date.now(), 20)</script>";
    assert_eq!(read(page, READ).as_array().unwrap().len(), 1);
}
