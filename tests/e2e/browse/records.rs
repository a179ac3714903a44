//! A recording acts on the record that was meant, after the data has changed and with other values.

use refrain_tests::Case;

/// Records commands on one page, and replays them on another.
#[track_caller]
fn replay(before: &str, commands: &str, after: &str, options: &[&str], seen: &str) {
    let case = Case::new(before);
    case.ok(&format!("open {{base}}/\nrecording-start\n{commands} -o task.yaml\nclose"));
    println!("{}", case.refrain.read("task.yaml"));
    case.site.page("/", after).forget();
    case.refrain.run(&[&["task.yaml"], options].concat()).succeeds();
    case.saw(&[seen]);
}

/// Each row has these cells and an empty one. A click reports the last text of its row.
fn table(rows: &[&str]) -> String {
    let row = |cells: &&str| {
        let name = cells.rsplit(',').next().unwrap();
        let cells = cells.replace(',', "<td>");
        format!("<tr onclick=\"note('{name}')\"><td>{cells}<td class=blank width=90>")
    };
    format!("<table>{}</table>", rows.iter().map(row).collect::<String>())
}

#[test]
fn row_is_named_by_what_its_neighbours_lack_wherever_that_is() {
    let rows = ["Bug,Open,High,Login fails", "Bug,Open,High,Slow export", "Bug,Open,High,Typo"];
    let after = table(&[&["Bug,Open,High,New one"], &rows[..]].concat());
    let commands = "click 'tr:nth-child(2) .blank'\nrecording-stop";
    replay(&table(&rows), commands, &after, &[], "Slow export");
}

#[test]
fn row_is_not_named_by_a_status_that_is_its_own_by_chance() {
    let before = table(&["Open,Login fails", "Held,Slow export", "Open,Typo", "Open,Crash"]);
    let after = table(&["Held,Login fails", "Open,Slow export", "Open,Typo", "Open,Crash"]);
    replay(&before, "click 'tr:nth-child(2) .blank'\nrecording-stop", &after, &[], "Slow export");
}

#[test]
fn row_follows_a_parameter_in_any_of_its_cells() {
    let page = table(&["K-1,Oslo,Blue,Tall,Jug", "K-2,Lima,Red,Short,Mug"]);
    for selector in ["tr:nth-child(2)", "tr:nth-child(2) .blank"] {
        let commands = format!("click '{selector}'\nrecording-stop -p item=Mug");
        replay(&page, &commands, &page, &["-p", "item=Jug"], "Jug");
    }
}

#[test]
fn count_in_a_name_may_change() {
    let page = |count| format!("<button id=inbox onclick=note('inbox')>Inbox ({count})</button>");
    replay(&page(2), "click '#inbox'\nrecording-stop", &page(14), &[], "inbox");
}

#[test]
fn column_is_not_named_by_its_cards() {
    let page = |cards| {
        format!(
            "<p draggable=true>Parcel</p><div id=sent style=height:150px ondragover='return false' ondrop=note('sent')>{cards}</div>"
        )
    };
    let commands = "drag text=Parcel '#sent'\nrecording-stop";
    replay(&page("<p>Letter<p>Card"), commands, &page("<p>Crate<p>Tube"), &[], "sent");
}

/// Each row's button reports the first text of its row.
fn table_with_buttons(rows: &[&str]) -> String {
    let row = |cells: &&str| {
        let (name, rest) = cells.split_once(',').unwrap();
        let rest = rest.replace(',', "<td>");
        format!("<tr><td>{name}<td>{rest}<td><button id={name} onclick=note(id)>Go</button>")
    };
    format!("<input aria-label=Amount><table>{}</table>", rows.iter().map(row).collect::<String>())
}

#[test]
fn amount_that_a_row_happens_to_show_does_not_name_it() {
    let page = table_with_buttons(&["Bolt,Steel,Left,1000", "Nut,Brass,Right,2000"]);
    let commands = "fill label=Amount 1000\nclick '#Bolt'\nrecording-stop";
    replay(&page, commands, &page, &["-p", "amount=2000"], "Bolt");
}

#[test]
fn name_is_preferred_to_a_day_although_others_share_a_name() {
    let before = table_with_buttons(&["Ann,Today", "Bob,Yesterday", "Ann,Monday"]);
    let after = table_with_buttons(&["Ann,Yesterday", "Bob,Today", "Ann,Monday"]);
    replay(&before, "click '#Bob'\nrecording-stop", &after, &[], "Bob");
}

#[test]
fn year_in_a_name_is_no_count() {
    let page = |first: &str, second: &str| {
        let button =
            |id, title| format!("<button id={id} onclick=note(textContent)>{title}</button>");
        button("best", first) + &button("next", second)
    };
    let [old, new] = ["Rain (1979)", "Sand (2021)"];
    replay(&page(old, new), "click '#next'\nrecording-stop", &page(new, old), &[], new);
}
