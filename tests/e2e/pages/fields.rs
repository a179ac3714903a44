//! Entering values, which are read back.

use refrain_tests::Case;

use super::{GO, does, refuses};

/// A field labelled "Entry", and a button that reports its value.
fn entry(field: &str) -> String {
    format!("<label for=field>Entry</label> {field} <button onclick=note(field.value)>Go</button>")
}

#[track_caller]
fn fills(attributes: &str, value: &str, seen: &str) {
    does(
        &entry(&format!("<input id=field {attributes}>")),
        &[&format!(r#"fill: label "Entry", value: {value}"#), GO],
        &[seen],
    );
}

#[test]
fn fill_replaces_the_value() {
    fills("value=before", "after", "after");
}

#[test]
fn fill_can_empty_a_field() {
    fills("value=before", r#""""#, "");
}

#[test]
fn scalars_stay_as_typed() {
    let fill = |value| format!(r#"fill: label "Entry", value: {value}"#);
    does(
        &entry("<input id=field>"),
        &[&fill("007"), GO, &fill("no"), GO, &fill("1.50"), GO],
        &["007", "no", "1.50"],
    );
}

#[test]
fn date() {
    fills("type=date", "2029-11-04", "2029-11-04");
}

#[test]
fn range() {
    fills("type=range", "73", "73");
}

#[test]
fn mask_may_reformat() {
    fills(
        r#"oninput="value = value.replaceAll(' ', '').match(/.{1,4}/g)?.join(' ') ?? ''""#,
        "4111222233",
        "4111 2222 33",
    );
}

#[test]
fn lost_value_fails_the_step() {
    refuses(
        &entry(r#"<input id=field oninput="value = ''">"#),
        r#"fill: label "Entry", value: kept"#,
        "E_VALUE",
    );
}

#[test]
fn cut_value_fails_the_step() {
    refuses(
        &entry("<input id=field maxlength=4>"),
        r#"fill: label "Entry", value: 123456"#,
        "E_VALUE",
    );
}

#[test]
fn lines_in_a_textarea() {
    does(
        &entry("<textarea id=field></textarea>"),
        &[r#"fill: label "Entry", value: "one\ntwo""#, GO],
        &["one\ntwo"],
    );
}

#[test]
fn editor_with_its_own_model() {
    let page = "<div id=editor role=textbox aria-label=Story contenteditable>draft</div> <button onclick=note(story)>Go</button>
        <script>
            let story = 'draft';
            editor.addEventListener('beforeinput', event => {
                event.preventDefault();
                story = story.replace(String(getSelection()), '') + (event.data ?? '');
                editor.textContent = story;
                getSelection().setPosition(editor, editor.childNodes.length);
            });
        </script>";
    does(page, &[r#"fill: textbox "Story", value: final text"#, GO], &["final text"]);
}

#[test]
fn type_appends_key_by_key() {
    let page = r#"<label>Code <input value=X- onkeyup="if (event.key.length == 1) pressed.push(event.key)"></label>
        <button onclick="note(one('input').value + ' ' + pressed)">Go</button><script>const pressed = []</script>"#;
    does(page, &[r#"type: label "Code", value: k7Q"#, GO], &["X-k7Q k,7,Q"]);
}

#[test]
fn enter_submits_the_focused_form() {
    let case = Case::new("<form action=/note><label>Search <input name=text></label></form>");
    case.run(&[r#"fill: label "Search", value: otters"#, "press: Enter"]).succeeds();
    case.saw(&["otters"]);
}

#[test]
fn shortcut_is_pressed_on_its_target() {
    let page = r#"<input autofocus>
        <textarea aria-label=Cell onkeydown="if (event.key == 'Enter') note(event.ctrlKey)"></textarea>"#;
    does(page, &[r#"press: Control+Enter, on: textbox "Cell""#], &["true"]);
}

#[test]
fn focus_waits_for_its_element_and_leaves_a_field_through_the_gate() {
    let case = Case::new(
        r#"<input aria-label=Name oninput="setTimeout(() => tile.tabIndex = 0, 1500)" onchange="send('/save')">
        <p id=tile onclick="note('clicked')" onkeydown="note(event.key)">Tile</p>"#,
    );
    let steps = [
        r#"fill: label "Name", value: Ada"#,
        r#"focus: text "Tile", gate: save, writes: [POST /save]"#,
        "press: Enter",
    ];
    case.run(&steps).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
    case.run_with(&steps, &["--approve", "save"]).succeeds();
    case.saw(&["POST /save", "Enter"]);
}

#[test]
fn field_that_passes_the_focus_on_is_focused_only_once() {
    for step in [r#"focus: label "Day""#, r#"press: Enter, on: label "Day""#] {
        let case = Case::new(
            r#"<input aria-label=Day onfocus="note('focused'); picker.focus()"><input id=picker>"#,
        );
        case.run(&[&format!("{step}, timeout: 1s")]).fails(1, "E_NOT_ACTIONABLE");
        case.saw(&["focused"]);
    }
}

#[test]
fn arrow_is_still_down_a_task_later() {
    let page = "<script>onkeydown = () => { isDown = true; setTimeout(() => note(isDown)) };
        onkeyup = () => { isDown = false }</script>";
    does(page, &["press: ArrowRight"], &["true"]);
}

const FRUIT: &str = "<option value=1>Apple<option value=2>Pineapple<option value=3>Pear";

#[test]
fn select_goes_by_whole_label() {
    let page =
        entry(&format!("<select id=field onchange=note('changed')><option>{FRUIT}</select>"));
    does(&page, &[r#"select: label "Entry", value: Pineapple"#, GO], &["changed", "2"]);
}

#[test]
fn select_takes_a_list() {
    let page = format!(
        r#"<select aria-label=Fruit multiple>{FRUIT}</select>
        <button onclick="note([...one('select').selectedOptions].map(option => option.value))">Go</button>"#
    );
    does(&page, &[r#"select: listbox "Fruit", value: [Apple, Pear]"#, GO], &["1,3"]);
}

#[test]
fn missing_option_fails_and_names_the_others() {
    let case =
        Case::new(&entry(&format!("<select id=field onchange=note('changed')>{FRUIT}</select>")));
    case.run(&[r#"select: label "Entry", value: Pea, timeout: 1s"#]).exits(1).says("Pear");
    case.saw(&[]);
}

#[test]
fn check_and_uncheck_act_only_if_needed() {
    let page = "<label><input type=checkbox checked onclick=note(checked)> Gift</label>";
    does(
        page,
        &[r#"check: label "Gift""#, r#"uncheck: label "Gift""#, r#"uncheck: checkbox "Gift""#],
        &["false"],
    );
}

#[test]
fn radio_under_its_decoration() {
    let page = "<label><input type=radio style='position: absolute; opacity: 0' onchange=note('courier')>
        <span style='position: relative; display: inline-block; width: 30px; height: 30px; background: teal'></span>
        Courier</label>";
    does(page, &[r#"check: radio "Courier""#], &["courier"]);
}

#[test]
fn checkbox_that_stays_unchecked_fails_the_step() {
    refuses(
        "<label><input type=checkbox onclick='return false'> Gift</label>",
        r#"check: label "Gift""#,
        "E_VALUE",
    );
}

const FILES: &str = r#"<label>Papers <input type=file multiple
    onchange="for (const file of files) note(file.name + ' ' + file.size)"></label>"#;

#[test]
fn upload_behind_a_styled_button() {
    let page = format!(
        r#"<div hidden>{FILES}</div><button onclick="one('input').click()">Add papers</button>"#
    );
    let case = Case::new(&page).with("capabilities: [upload]");
    case.refrain.write("cv.txt", "abc");
    case.run(&[r#"upload: button "Add papers", file: cv.txt"#]).succeeds();
    case.saw(&["cv.txt 3"]);
}

#[test]
fn upload_takes_a_list_and_file_parameters() {
    let case =
        Case::new(FILES).with("capabilities: [upload]").with("params: { letter: { type: file } }");
    case.refrain.write("cv.txt", "abc").write("dear sir.txt", "abcde");
    case.run_with(
        &[r#"upload: label "Papers", file: [cv.txt, "${letter}"]"#],
        &["-p", "letter=dear sir.txt"],
    )
    .succeeds();
    case.saw(&["cv.txt 3", "dear sir.txt 5"]);
}

#[test]
fn upload_needs_its_capability() {
    let case = Case::new(FILES);
    case.refrain.write("cv.txt", "abc");
    case.run(&[r#"upload: label "Papers", file: cv.txt"#]).fails(2, "E_FLOW").says("upload");
    case.saw(&[]);
}

#[test]
fn an_upload_through_a_button_ends_with_its_effects() {
    let page = r#"<input type=file hidden onchange="files[0].text().then(() => setTimeout(() => send('/file'), 50))">
        <button onclick="one('input').click()">Attach</button>"#;
    let case = Case::new(page).with("capabilities: [upload]\nallow: [POST /file]");
    case.refrain.write("in.txt", "x");
    case.run(&[r#"upload: button "Attach", file: in.txt"#]).succeeds();
    case.saw(&["POST /file"]);
}
