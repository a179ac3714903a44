//! Input that begins on the right element must not end on another.

use refrain_tests::Case;

use super::{GO, does};

#[test]
fn second_press_of_a_double_click_is_withheld_from_the_next_row() {
    let row = |name| {
        format!(
            "<li>{name} <button onclick=\"note('{name}'); parentNode.remove()\">Remove</button>"
        )
    };
    let case =
        Case::new(&format!("<ul style='font-family:monospace'>{}{}</ul>", row("ann"), row("bob")));
    case.run(&[r#"dblclick: button "Remove", in: listitem "Remove", nth: 1"#])
        .fails(1, "E_NOT_ACTIONABLE");
    case.saw(&["ann"]);
}

#[test]
fn double_click_survives_its_row_being_drawn_anew() {
    let page = r#"<ul onclick="innerHTML = innerHTML" onmousedown="event.detail == 2 && note('twice')"><li>Notes</ul>"#;
    does(page, &[r#"dblclick: text "Notes""#], &["twice"]);
}

#[test]
fn typing_stops_when_the_focus_is_taken_away() {
    let page = r#"<input aria-label=Name oninput="value.length == 2 && one('button').focus()"><button onclick="note('deleted')">Delete</button>"#;
    let case = Case::new(page);
    case.run(&[r#"type: label "Name", value: ab c"#]).fails(1, "E_VALUE");
    case.saw(&[]);
}

#[test]
fn typing_follows_the_boxes_of_a_split_code() {
    let boxes = "<input maxlength=1>".repeat(3);
    let page = format!(
        r#"<form oninput="event.target.nextElementSibling?.focus() ?? (elements[3].value && note([...elements].map(box => box.value).join('')))"><input aria-label=Code maxlength=1>{boxes}</form>"#
    );
    does(&page, &[r#"type: label "Code", value: 4071"#], &["4071"]);
}

/// Its page takes over the window of the blank one that it began as.
#[test]
fn press_in_a_scripted_popup_or_frame_is_made_once() {
    let page = r#"<button onclick="window.open('/inner')">Open</button><script>
        const frame = document.documentElement.appendChild(document.createElement('iframe'));
        frame.contentWindow.name = 'early';
        frame.src = '/inner';
    </script>"#;
    let case = Case::new(page);
    case.site.page("/inner", "<button onclick=\"note('pressed')\">Go</button>");
    case.run(&[GO, r#"click: button "Open", opens: tab"#, GO]).succeeds();
    case.saw(&["pressed", "pressed"]);
}
