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

#[test]
fn count_in_a_badge_may_change_beside_a_link_with_the_bare_words() {
    let page = |count| {
        format!(
            "<nav aria-label=Site><a href=# onclick=note('all')>Tickets</a></nav>
            <main><a href=# onclick=note('own')>Tickets <span style=background:red>{count}</span></a></main>"
        )
    };
    replay(&page(9), "click 'main a'\nrecording-stop", &page(17), &[], "own");
}

#[test]
fn box_whose_label_holds_the_named_record_follows_it() {
    let row = |id, name| {
        format!(
            "<tr><td>{id}<td><input type=checkbox aria-label='Select {name}' onclick=note('{name}')><td>{name}"
        )
    };
    let page = format!("<table>{}{}</table>", row("K-1", "jug-1"), row("K-2", "mug-2"));
    let commands = "check 'tr:nth-child(2) input'\nrecording-stop -p item=mug-2";
    replay(&page, commands, &page, &["-p", "item=jug-1"], "jug-1");
}

#[test]
fn link_that_has_a_twin_outside_its_row_still_follows_its_parameter() {
    let row = |id, name| format!("<tr><td>{id}<td><a href=# onclick=note('{name}')>{name}</a>");
    let page =
        format!("<a href=#>Mug</a><table>{}{}</table>", row("Blue", "Jug"), row("Red", "Mug"));
    let commands = "click 'tr:nth-child(2) a'\nrecording-stop -p item=Mug";
    replay(&page, commands, &page, &["-p", "item=Jug"], "Jug");
}

#[test]
fn number_that_ends_a_word_in_a_gates_address_may_change() {
    let page = |id| format!("<button onclick=send('/ticket{id}')>Save</button>");
    replay(&page("7"), "click button\nrecording-stop", &page("31"), &["--yes"], "POST /ticket31");
    let case = Case::new(&page("s-purge"));
    case.run_with(&["click: button, gate: save, writes: ['POST /ticket:id']"], &["--yes"]).exits(3);
    case.saw(&[]);
}

#[test]
fn read_for_each_record_covers_the_records_of_another_day() {
    let page = |names: &str| {
        format!(
            "<script>Promise.all([...'{names}'].map((name) => send(`/pools/${{name}}/search`)))
            .then(() => (document.body.innerHTML = '<button onclick=note(1)>Go</button>'))</script>"
        )
    };
    let case = Case::new(&page("abc"));
    case.ok(
        "open\nrecording-start\ngoto {base}/\nclick text=Go\nrecording-stop -o task.yaml\nclose",
    );
    case.site.page("/", &page("z")).forget();
    case.refrain.run(&["task.yaml"]).succeeds();
    case.saw(&["POST /pools/z/search", "1"]);
}

#[test]
fn row_is_named_by_its_words_and_not_by_a_generated_id() {
    let before = table(&["k2x8vq0w7ab3mz,Jug", "p9r1c5t7yy0n4e,Mug"]);
    let after = table(&["p9r1c5t7yy0n4e,Jug", "u7u7a1b2c3d4e5,Mug"]);
    replay(&before, "click 'tr:nth-child(2) .blank'\nrecording-stop", &after, &[], "Mug");
}

#[test]
fn id_in_the_name_of_an_element_that_a_parameter_finds_may_change() {
    let row = |id, name| {
        format!(
            "<tr><td>{name}<td><input type=checkbox aria-label='Pick ticket #{id}' onclick=note('{name}')>"
        )
    };
    let rows = format!("<table>{}{}</table>", row(3, "Jug"), row(7, "Mug"));
    let links = "<a href=# onclick=note('Jug')>#3:Jug (new)</a> <p><a href=#>#7:Mug (new)</a>";
    for (page, command) in [(&*rows, "check 'tr:nth-child(2) input'"), (links, "click 'p a'")] {
        replay(
            page,
            &format!("{command}\nrecording-stop -p item=Mug"),
            page,
            &["-p", "item=Jug"],
            "Jug",
        );
    }
}

#[test]
fn press_that_deletes_each_record_that_was_found_covers_other_records() {
    let page = |names| {
        format!(
            "<button onclick=\"for (const name of {names}) fetch('/notes/' + name, {{ method: 'DELETE' }})\">Delete</button>"
        )
    };
    replay(
        &page("['ash', 'elm']"),
        "click button\nrecording-stop",
        &page("['oak']"),
        &["--yes"],
        "DELETE /notes/oak",
    );
}
