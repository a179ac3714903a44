//! What a question shows, and what may happen while it waits.

use refrain_tests::{Case, Reply, id_of, wait_until};

use crate::browse::{has, lacks};

const SAVE: &str = r#"click: button "Save", gate: save, writes: [POST /save]"#;

#[test]
fn background_write_is_refused_while_a_person_decides() {
    let page = r#"<button onclick="send('/save')">Save</button><script>
        setInterval(async () => {
            if (!(await fetch('/asked')).ok) return;
            if (window.hasBegun) return;
            window.hasBegun = true;
            await send('/ajax', new URLSearchParams({ action: 'heartbeat' })).catch(() => {});
            setTimeout(() => send('/api/x7').catch(() => note('refused')), 2500);
        }, 50)</script>"#;
    let case = Case::new(page);
    case.site.reply("/asked", Reply::status(404));
    let mut run = case.spawn(&[SAVE], &["--wait"]);
    let id = id_of(&run.question()["id"]);
    case.site.reply("/asked", Reply::status(200)).wait_for("refused");
    case.ok(&format!("approve {id}"));
    run.wait().succeeds().says("/api/x7 came in the background");
    case.saw(&["refused", "POST /save"]);
}

#[test]
fn late_work_of_an_earlier_step_waits_for_its_own_question() {
    for (path, body) in [("/address/save", "1"), ("/api/x7", "value")] {
        let page = format!(
            r#"<input aria-label=Street oninput="setTimeout(() => (send('{path}', {body}), note('tried')), 3000)"><button onclick="send('/save')">Save</button>"#
        );
        let case = Case::new(&page);
        let mut run = case.spawn(&[r#"fill: label "Street", value: Quay 4"#, SAVE], &["--wait"]);
        let id = id_of(&run.question()["id"]);
        case.site.wait_for("tried");
        case.ok(&format!("approve {id}"));
        run.approve();
        run.wait().succeeds();
        case.saw(&["tried", &format!("POST {path}"), "POST /save"]);
    }
}

#[test]
fn clock_toast_or_fading_menu_is_no_change_and_all_else_is() {
    for (change, questions) in [
        ("", 1),
        ("due.textContent = '11:45'", 2),
        ("total.textContent = '9000 EUR'", 2),
        ("to.textContent = 'Everyone'", 2),
    ] {
        let page = format!(
            r#"<form onsubmit="send('/save'); return false"><input value=1 aria-label=Count> Due <b id=due>10:30</b> <i id=clock></i> <i id=age>just now</i>
            <ul id=menu><li>live</ul><p id=toast role=status style="position: fixed">Welcome</p>
            <p id=total style="position: fixed; right: 0">10 EUR</p><ul role=listbox><li id=to role=option>Sales</ul><button>Save</button></form><script>
            const tick = () => (clock.textContent = new Date().toLocaleTimeString());
            tick(); setInterval(tick, 100);
            menu.animate({{ opacity: [1, 0] }}, 60000);
            setInterval(async () => {{
                if (!(await fetch('/asked')).ok) return;
                menu.hidden = toast.hidden = true; age.textContent = '5 seconds ago'; {change};
                window.timeAsked ??= clock.textContent;
                if (clock.textContent != timeAsked) note('changed and ticked');
            }}, 100)</script>"#
        );
        let case = Case::new(&page);
        case.site.reply("/asked", Reply::status(404));
        let mut run = case.spawn(&[SAVE], &["--wait"]);
        let id = id_of(&run.question()["id"]);
        case.site.reply("/asked", Reply::status(200)).wait_for("changed and ticked");
        case.ok(&format!("approve {id}"));
        (1..questions).for_each(|_| drop(run.approve()));
        wait_until("the run to end with no further question", || run.has_ended());
        run.wait().succeeds();
    }
}

#[test]
fn question_begins_with_the_macro_the_record_and_what_was_entered() {
    let defaults = "<input value=x aria-label=Usual>".repeat(8);
    let page = format!(
        r#"<h1>Invoice 17</h1><form><input type=hidden name=lock value=3>{defaults}<input aria-label=Title>
        <div contenteditable aria-label=Note role=textbox></div><input type=file aria-label=File onchange="value = ''">
        <p>{}</p><button>Save</button></form>"#,
        "Terms apply. ".repeat(300)
    );
    let case =
        Case::new(&page).with("params: { title: { default: Toner } }\ncapabilities: [upload]");
    case.refrain.write("receipt.txt", "1");
    let steps = [
        "fill: label \"Title\"\nvalue: ${title}",
        r#"fill: textbox "Note", value: By Friday"#,
        r#"upload: label "File", file: receipt.txt"#,
        SAVE,
    ];
    let mut run = case.spawn(&steps, &["--wait"]);
    let id = id_of(&run.question()["id"]);
    let text = case.ok("approvals");
    let (brief, details) = text.split_once("Details").unwrap();
    has(
        brief,
        &[
            "From          case",
            r#"title = "Toner""#,
            "Invoice 17",
            "Title = Toner",
            "Note = By Friday",
            "Attachment = receipt.txt",
        ],
    );
    lacks(brief, &["lock", "Usual", "Terms"]);
    has(details, &["lock = 3", "Usual = x"]);
    assert!(text.len() < 2000, "{text}");
    case.ok(&format!("deny {id}"));
    run.wait().exits(3);
}

#[test]
fn bare_confirmation_names_what_was_clicked_before_it() {
    let case = Case::new(
        r#"<a href=# onclick="one('dialog').showModal()">Depot 7</a><dialog>Sure? <button>Save</button></dialog>"#,
    );
    let outcome = case.run(&[r#"click: link "Depot 7""#, SAVE]).exits(3);
    has(&outcome.stderr, &[r#"After clicks  link "Depot 7""#, "Record        Sure?"]);
}

#[test]
fn requests_of_one_input_make_one_question() {
    let case = Case::new(
        r#"<button onclick="['/a', '/b', '/c'].forEach((path) => send(path))">Go</button>"#,
    );
    let mut run = case.spawn(&[r#"click: button "Go""#], &["--wait"]);
    assert_eq!(run.approve()["others"].as_array().unwrap().len(), 2);
    run.wait().succeeds();
    assert_eq!(case.site.seen().len(), 3);
}

#[test]
fn in_a_list_without_roles_a_question_shows_only_its_own_record() {
    let card = |name| {
        format!(
            "<div id={name}><b>{name} note</b><div><button onclick=\"send('/delete')\">Delete</button></div></div>"
        )
    };
    let case = Case::new(&["first", "second", "third"].map(card).concat());
    let step = r##"click: button "Delete", in: 'css "#second"', gate: delete"##;
    let printed = case.run_with(&[step], &["--dry-run"]).succeeds().json();
    assert_eq!(printed["question"]["scene"]["context"], "second note Delete");
}
