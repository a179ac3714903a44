//! The control in the page.

use serde_json::json;

use super::person::{Person, document, has_lines};

const TOOLS: [&str; 7] = ["Undo", "Pause", "Check", "Read", "Table", "Pages", "Gate"];

/// The page cannot see the control, so its buttons are counted from the window's corner.
fn use_tool(person: &Person, tool: &str) {
    let (right, bottom) = person.point_in("window", (100, 100));
    let from_end = TOOLS.iter().rev().position(|name| *name == tool).unwrap() as i32;
    person.desktop.click((right - 46 - 52 * from_end, bottom - 38));
}

#[test]
fn pauses_checks_reads_and_marks_unseen_by_the_page() {
    let person = Person::at(
        r#"<button onclick="note('private')">Private</button> <button onclick="box.showModal()">Pause</button>
        <dialog id=box><button onclick="note('shipped')">Ship</button>
        <p id=status-line>Ready to ship</p><p>Total: <b id=total>41.50</b></p>
        <table id=items><tr><th>Item<th>Count<tr><td>Lamp<td>2</table></dialog>
        <script>addEventListener("pointerdown", (event) => event.target.localName === "button" || note("stray press"), true)</script>"#,
    );
    let mut recording = person.record();
    person.hover("Private");
    use_tool(&person, "Pause");
    recording.wait_for_text("Paused.");
    person.click("Private").causes("private");
    use_tool(&person, "Pause");
    recording.wait_for_text("Recording again.");
    person.click("Pause").hover("Ship");
    for (tool, element) in [("Check", "#status-line"), ("Read", "#total"), ("Table", "#items")] {
        use_tool(&person, tool);
        person.hover(element);
        person.click(element);
    }
    person.click("Ship").causes("shipped");
    use_tool(&person, "Gate");
    recording.wait_for_text("(gate)");
    let flow = person.finish(recording);
    has_lines(
        &flow,
        &[
            r#"click: button "Pause""#,
            r#"expect: text "Ready to ship""#,
            "as: total",
            "what: table",
            "gate: ship",
        ],
    );
    person.site.saw(&["private", "shipped"]);

    person.replay(&[]).fails(3, "E_APPROVAL_REQUIRED");
    person.site.saw(&[]);
    let outcome = person.replay(&["--approve", "ship"]).succeeds();
    person.site.saw(&["shipped"]);
    assert_eq!(
        outcome.json()["outputs"],
        json!({ "total": "41.50", "items": [{ "Item": "Lamp", "Count": "2" }] })
    );
}

#[test]
fn undo_takes_back_a_step_with_its_write_and_its_page() {
    let person = Person::at(
        r#"<button onclick="note('kept')">Keep</button> <form method=post action=/oops><button>Oops</button></form>"#,
    );
    person
        .page("/oops", "<a href=/next>Next</a>")
        .page("/next", r#"<button onclick="note('last')">Last</button>"#);
    let mut recording = person.record();
    person.click("Keep").causes("kept");
    person.click("Oops").click("Next").hover("Last");
    for notice in ["Step 4 is taken back. The page stays", "Step 3 is taken back. What it sent"] {
        use_tool(&person, "Undo");
        recording.wait_for_text(notice);
    }
    person.click("Last").causes("last");
    let flow = person.finish(recording);
    has_lines(&flow, &[r#"click: button "Keep""#, "goto: /next", r#"click: button "Last""#]);
    assert!(!flow.to_lowercase().contains("oops"), "{flow}");
    person.replay(&[]).succeeds();
    person.site.saw(&["kept", "last"]);
}

#[test]
fn a_table_is_read_over_all_its_pages_or_not_at_all() {
    let person = Person::at("");
    let serve = |count: u32, last_pager: &'static str| {
        person.site.route("/", move |request| {
            let page: u32 =
                request.query.strip_prefix("page=").map_or(1, |own| own.parse().unwrap());
            let next = format!(
                "<li><a href='/?page={0}'>{0}</a><li><a href='/?page={0}'>Next</a>",
                page + 1
            );
            let pager = if page < count { &next } else { last_pager };
            let table =
                format!("<table id=items><tr><th>Item<th>Count<tr><td>Lamp<td>{page}</table>");
            refrain_tests::Reply::page(&document(&format!("{table}<ul>{pager}</ul>")))
        });
    };
    serve(9, "");
    let mut recording = person.record();
    person.hover("Next");
    use_tool(&person, "Pages");
    recording.wait_for_text("First pick the table");
    use_tool(&person, "Table");
    person.hover("#items");
    person.click("#items").click("Next").hover("3");
    use_tool(&person, "Pages");
    recording.wait_for_text("will read every page");
    has_lines(&person.finish(recording), &["repeat: 1000", r#"if: enabled in link "Next""#]);
    for (count, last_pager) in [
        (1, ""),
        (3, "<li>Next"),
        (3, "<li class='page-item disabled'><a href=#>Next</a>"),
        (4, "<li><a href=# aria-disabled=true>Next</a>"),
    ] {
        serve(count, last_pager);
        let rows = (1..=count).map(|page| json!({ "Item": "Lamp", "Count": page.to_string() }));
        assert_eq!(person.replay(&[]).succeeds().output("items"), json!(rows.collect::<Vec<_>>()));
    }
    serve(2, "<li><a href=# class='disabled:faint'>Next</a>");
    person.replay(&[]).fails(1, "E_MACRO").says("cannot be read whole");

    // The page loads its rows by script, and its control is disabled meanwhile.
    for (second_page, is_whole) in [
        (
            "rows.innerHTML = row(2); setTimeout(() => next.setAttribute('disabled', false), 700)",
            true,
        ),
        ("rows.innerHTML = '<tr><td colspan=2>No data'", false),
        ("rows.innerHTML = '<tr><td><td><tr><td><td>'", false),
        ("rows.innerHTML += row(2)", false),
    ] {
        let script = format!(
            "let page = 1; const row = (count) => `<tr><td>Lamp<td>${{count}}`;
            next.onclick = () => {{
                next.setAttribute('disabled', true);
                if (++page == 2) {{ {second_page} }} else rows.innerHTML = row(3);
            }}"
        );
        let table =
            "<table id=items><thead><tr><th>Item<th>Count<tbody id=rows><tr><td>Lamp<td>1</table>";
        person.page("/", &format!("{table}<a href=# id=next>Next</a><script>{script}</script>"));
        let replay = person.replay(&[]);
        match is_whole {
            true => assert_eq!(replay.succeeds().output("items")[2]["Count"], "3"),
            false => drop(replay.fails(1, "E_MACRO")),
        }
    }
}
