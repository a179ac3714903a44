//! Conditions, loops, endings and clean-up, on real pages.

use std::sync::Arc;

use parking_lot::Mutex;
use refrain_tests::{Case, Reply};
use serde_json::json;

/// A list whose rows the server removes, and which is loaded anew each time.
fn shrinking(names: &[&'static str]) -> (Case, Arc<Mutex<Vec<&'static str>>>) {
    let (case, names) = (Case::new(""), Arc::new(Mutex::new(names.to_vec())));
    let (shown, kept) = (names.clone(), names.clone());
    case.site.route("GET /list", move |_| {
        let row = |name| format!("<li>{name} <form method=post action=/remove><button name=who value={name}>Remove</button></form>");
        Reply::page(&format!("<ul>{}</ul>", shown.lock().iter().map(row).collect::<String>()))
    });
    case.site.route("POST /remove", move |request| {
        kept.lock().retain(|name| request.field("who").as_deref() != Some(name));
        Reply::redirect(303, "/list")
    });
    (case, names)
}

#[test]
fn loop_over_elements_keeps_to_its_rows_as_they_shift() {
    let (case, names) = shrinking(&["old1", "new1", "old2", "old3", "new2"]);
    let flow = r#"steps:
  - goto: /list
  - each: listitem
    as: row
    steps:
      - if: ${row} contains "old"
        then:
          - { click: button "Remove", in: "${row}", gate: remove, writes: [POST /remove] }
          - { append: removed, value: "${row}" }
outputs: [removed]"#;
    case.run_yaml(flow, &[]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(names.lock().len(), 5);
    assert_eq!(
        case.run_yaml(flow, &["--yes"]).succeeds().output("removed"),
        json!(["old1 Remove", "old2 Remove", "old3 Remove"])
    );
    assert_eq!(*names.lock(), ["new1", "new2"]);
}

#[test]
fn element_is_followed_through_an_edit_and_not_into_a_reused_node() {
    let case = Case::new(
        r#"<ul><li><li><li></ul><script>
        const rows = ["ann", "ben", "cy"];
        const draw = () => document.querySelectorAll("li").forEach((item, at) => item.innerHTML = !rows[at] ? "" :
          `${rows[at]} <button onclick="note(rows[${at}] += '!'); draw()">Mark</button><button onclick="rows.splice(${at}, 1); draw()">Remove</button>`);
        draw();</script>"#,
    );
    let each = |steps: [&str; 2]| {
        let steps = steps
            .map(|name| format!("{{ click: button \"{name}\", in: '${{row}}', timeout: 1s }}"))
            .join(", ");
        format!("steps: [goto: /, {{ each: listitem, as: row, steps: [{steps}] }}]")
    };
    case.run_yaml(&each(["Mark", "Mark"]), &[]).succeeds();
    case.saw(&["ann!", "ann!!", "ben!", "ben!!", "cy!", "cy!!"]);
    case.site.forget();
    case.run_yaml(&each(["Remove", "Mark"]), &[])
        .fails(1, "E_NOT_FOUND")
        .says("known by its row's text");
    case.saw(&[]);
}

#[test]
fn a_long_list_is_followed_like_a_short_one() {
    let case = Case::new(
        r#"<ul></ul><ol></ol><script>
        const rows = Array.from({ length: 60 }, (_, at) => `user${at}`);
        const items = rows.map(() => one("ul").appendChild(document.createElement("li")));
        const draw = () => items.forEach((item, at) => item.innerHTML = !rows[at] ? "" :
          `${rows[at]} <button onclick="note(rows[${at}] += '!'); draw()">Mark</button><button onclick="rows.splice(${at}, 1); draw()">Reuse</button>
          <button onclick="note(rows[${at}]); this.parentNode.remove()">Remove</button><button onclick="one('ol').append(this.parentNode)">Move</button>`);
        draw();</script>"#,
    );
    let each = |steps: &[&str]| {
        let step = |step: &&str| match step.contains(':') {
            true => step.to_string(),
            false => format!("{{ click: button \"{step}\", in: '${{row}}', timeout: 2s }}"),
        };
        let steps = steps.iter().map(step).collect::<Vec<_>>().join(", ");
        let end = "{ if: '${n} == 3', then: [skip: enough] }";
        case.site.forget();
        case.run_yaml(&format!("steps: [goto: /, {{ each: listitem, in: css \"ul\", as: row, index: n, steps: [{steps}, {end}] }}]"), &[])
    };
    each(&["Mark", "Mark", "Mark"]).succeeds();
    assert_eq!(case.site.seen()[5..], ["user1!!!", "user2!", "user2!!", "user2!!!"]);
    each(&["Mark", "Remove"]).succeeds();
    case.saw(&["user0!", "user0!", "user1!", "user1!", "user2!", "user2!"]);
    for first in ["Reuse", "Move"] {
        each(&[first, "Mark"]).fails(1, "E_NOT_FOUND");
        case.saw(&[]);
    }
}

#[test]
fn paging_collects_every_row_or_fails_at_its_bound() {
    let case = Case::new("");
    case.site.route("/rows", |request| {
        let page: u32 = request.query.parse().unwrap();
        let next = if page < 3 { format!("<a href=?{}>Next</a>", page + 1) } else { String::new() };
        Reply::page(&format!("<table><tr><th>Id<tr><td>{page}a<tr><td>{page}b</table>{next}"))
    });
    let flow = |bound| {
        format!(
            r#"steps:
  - goto: /rows?1
  - repeat: {bound}
    steps:
      - {{ read: table, what: table, as: page }}
      - {{ append: rows, all: "${{page}}" }}
    until: not link "Next"
    between: [click: link "Next"]
outputs: [rows]"#
        )
    };
    let rows = case.run_yaml(&flow(3), &[]).succeeds().output("rows");
    assert_eq!(rows, json!(["1a", "1b", "2a", "2b", "3a", "3b"].map(|id| json!({ "Id": id }))));
    case.run_yaml(&flow(2), &[]).fails(1, "E_EXPECT").says("all its 2 rounds");
}

#[test]
fn list_parameter_optional_step_and_late_condition() {
    let case = Case::new(
        r#"<input aria-label=Name onchange="note(value)"><script>setTimeout(() => show('Ready now'), 1000)</script>"#,
    );
    let flow = r#"params: { names: list }
steps:
  - goto: /
  - { if: text "Ready", timeout: 9s, then: [log: ready], else: [fail: it never came] }
  - { click: button "Accept cookies", optional: true, timeout: 300ms, gate: cookies, writes: [POST /consent] }
  - { if: dialog, timeout: 300ms, then: [fail: there is no dialog] }
  - each: ${names}
    as: name
    index: n
    steps: [{ fill: label "Name", value: "${n} ${name}" }, press: Tab]"#;
    case.run_yaml(flow, &["-p", "names=a, b", "-p", "names=c"]).succeeds();
    case.saw(&["1 a, b", "2 c"]);
    case.refrain.call(&["run", "main.yaml", "--help"]).succeeds().says("-p names=LIST");
}

#[test]
fn optional_step_does_not_hide_twins() {
    let case =
        Case::new("<button onclick=note(1)>Close</button><button onclick=note(2)>Close</button>");
    case.run(&[r#"click: button "Close", optional: true, timeout: 300ms"#]).fails(1, "E_AMBIGUOUS");
    case.saw(&[]);
}

#[test]
fn skipping_ends_well_and_says_why() {
    let case = Case::new(r#"<p>bob already exists</p><button onclick="send('/add')">Add</button>"#);
    let flow = r#"steps:
  - goto: /
  - { if: text "already exists", then: [{ read: paragraph, as: why }, skip: "${why}"] }
  - click: button "Add"
outputs: [why]"#;
    let outcome = case.run_yaml(flow, &[]).succeeds();
    assert_eq!([&outcome.json()["skipped"], &outcome.output("why")], ["bob already exists"; 2]);
    assert_eq!(case.refrain.runs()[0]["status"], "skipped");
    case.saw(&[]);
}

#[test]
fn cleanup_follows_a_failure_and_never_a_refusal() {
    let case = Case::new(
        r#"<button onclick="send('/pay')">Pay</button><button onclick="note('cancelled')">Cancel</button>"#,
    );
    let flow = |step| {
        format!(
            "steps: [goto: /, {step}]\ncleanup: [click: button \"Cancel\", {{ click: link, timeout: 200ms }}]"
        )
    };
    case.run_yaml(&flow("log: fine"), &[]).succeeds();
    case.run_yaml(&flow(r#"{ click: button "Pay", gate: pay, writes: [POST /pay] }"#), &[])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
    let outcome = case
        .run_yaml(&flow(r#"{ expect: text "Paid", timeout: 200ms }"#), &[])
        .fails(1, "E_EXPECT")
        .says("Paid");
    assert!(outcome.json()["step"] == 2 && outcome.stderr.contains("the clean-up failed too"));
    case.saw(&["cancelled"]);
}

#[test]
fn resume_carries_on_inside_a_loop() {
    let (case, names) = shrinking(&["a", "b", "c"]);
    let flow = r#"steps:
  - goto: /list
  - each: button "Remove"
    as: button
    index: n
    steps:
      - if: ${n} == 1
        then: [{ click: "${button}", writes: [POST /remove] }]
        else: [{ click: "${button}", gate: remove, writes: [POST /remove] }]"#;
    let stopped = case.run_yaml(flow, &[]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(*names.lock(), ["b", "c"]);
    case.refrain.call(&["resume", &stopped.run_id(), "--yes", "--json"]).succeeds();
    assert!(names.lock().is_empty());
    case.saw(&["POST /remove"; 3]);
}

#[test]
fn resume_does_not_branch_on_a_message_that_is_gone() {
    let case = Case::new(
        r#"<button onclick="send('/pay').then(() => show('Declined'))">Pay</button><button onclick="send('/ship')">Ship</button>"#,
    );
    let flow = r#"steps:
  - goto: /
  - { click: button "Pay", writes: [POST /pay] }
  - { hover: button "Ship", gate: look }
  - if: not text "Declined"
    then: [{ click: button "Ship", writes: [POST /ship] }]"#;
    let stopped = case.run_yaml(flow, &[]).fails(3, "E_APPROVAL_REQUIRED");
    case.refrain.call(&["resume", &stopped.run_id(), "--yes", "--json"]).fails(1, "E_RESUME");
    case.saw(&["POST /pay"]);
}

#[test]
fn identical_buttons_are_known_by_their_cards_and_never_by_position() {
    let (case, order) = (Case::new(""), Arc::new(Mutex::new(vec!["a", "b", "c"])));
    let shown = order.clone();
    case.site.route("GET /cards", move |request| {
        let card = |id: &&str| {
            let title = if request.query == "bare" { "" } else { id };
            format!("<div><b>{title}</b><form method=post action=/remind/{id}?{}><button>Remind</button></form></div>", request.query)
        };
        Reply::page(&shown.lock().iter().map(card).collect::<String>())
    });
    case.site.route("POST /remind/*", move |request| {
        order.lock().rotate_left(1);
        Reply::redirect(303, &format!("/cards?{}", request.query))
    });
    let flow = |page| {
        format!(
            "steps: [goto: /cards?{page}, {{ each: button, as: it, steps: [{{ click: '${{it}}', timeout: 2s, writes: [POST /remind/*] }}] }}]"
        )
    };
    case.run_yaml(&flow("titled"), &[]).succeeds();
    case.saw(&["POST /remind/a", "POST /remind/b", "POST /remind/c"]);
    case.site.forget();
    case.run_yaml(&flow("bare"), &[]).fails(1, "E_NOT_FOUND");
    case.saw(&["POST /remind/a"]);
}

#[test]
fn a_row_that_now_shows_another_record_is_lost() {
    let case = Case::new(
        r#"<ul><li><b>ann</b> <button onclick="note(one('b').textContent); one('b').textContent = 'ben'">Remove</button></ul>
        <button id=refresh onclick="one('b').textContent = 'ann two'">Refresh</button>"#,
    );
    let remove = "{ click: button, in: '${row}', timeout: 1s }";
    for first in [r#"click: button "Refresh""#, remove] {
        case.run_yaml(
            &format!("steps: [goto: /, {{ each: listitem, as: row, steps: [{first}, {remove}] }}]"),
            &[],
        )
        .fails(1, "E_NOT_FOUND");
    }
    case.saw(&["ann"]);
}
