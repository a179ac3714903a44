//! Which element a target means.

use refrain_tests::Case;

use super::{GO, does, refuses};

fn rows(names: &[&str]) -> String {
    let row = |name| {
        format!(
            r#"<tr><td><input type=checkbox onchange="note('{name} ' + checked)"><td>{name}
        <td><button onclick="note('{name}')">Remove</button>"#
        )
    };
    format!("<table>{}</table>", names.iter().map(row).collect::<String>())
}

#[test]
fn row_is_not_one_with_a_longer_name() {
    does(
        &rows(&["joanna", "ann", "anne"]),
        &[r#"click: button "Remove", in: row "ann""#],
        &["ann"],
    );
}

#[test]
fn look_alike_row_is_refused_and_named() {
    refuses(&rows(&["mary.ann"]), r#"click: button "Remove", in: row "ann""#, "E_NOT_FOUND")
        .says("mary.ann");
}

#[test]
fn nameless_checkbox_is_found_through_its_row() {
    does(&rows(&["ann", "ben"]), &[r#"check: checkbox in row "ben""#], &["ben true"]);
}

#[test]
fn two_matches_are_refused_and_listed() {
    refuses(&rows(&["ingrid", "mateo"]), r#"click: button "Remove""#, "E_AMBIGUOUS")
        .says("ingrid")
        .says("mateo");
}

#[test]
fn name_matches_whole() {
    refuses(
        r#"<button onclick="note('all')">Remove all</button>"#,
        r#"click: button "Remove""#,
        "E_NOT_FOUND",
    )
    .says("Remove all");
}

#[test]
fn whitespace_is_normalised() {
    does(
        "<button onclick=note('saved')>\n Save&nbsp;<b>and</b>\n close </button>",
        &[r#"click: button "Save and close""#],
        &["saved"],
    );
}

#[test]
fn hidden_twin_is_no_match() {
    does(
        "<button hidden onclick=note('hidden')>Go</button><button onclick=note('shown')>Go</button>",
        &[GO],
        &["shown"],
    );
}

const SECTIONS: &str = "<h2>Billing</h2><button onclick=note('billing')>Edit</button>
    <h2>Delivery</h2><button onclick=note('delivery')>Edit</button>
    <h2>Gifts</h2><button onclick=note('gifts')>Edit</button>";

#[test]
fn heading_tells_twins_apart() {
    let steps = [
        r#"click: button "Edit", under: heading "Delivery""#,
        r#"click: button "Edit" under heading "Billing""#,
    ];
    does(SECTIONS, &steps, &["delivery", "billing"]);
}

#[test]
fn nth_counts_from_one() {
    does(
        SECTIONS,
        &[r#"click: button "Edit", nth: 1"#, r#"click: button "Edit" nth 3"#],
        &["billing", "gifts"],
    );
}

#[test]
fn containers_nest() {
    let page = format!(
        "<section aria-label=Staff>{}</section><section aria-label=Guests>{}</section>",
        rows(&["ann"]),
        rows(&["ann", "ben"]).replace("note('ann')", "note('guest ann')")
    );
    does(
        &page,
        &[r#"click: button "Remove", in: { target: row "ann", in: region "Guests" }"#],
        &["guest ann"],
    );
}

#[test]
fn other_kinds_of_target_find_their_element() {
    let page = "<input placeholder=Town onclick=note('placeholder')> <span data-testid=star onclick=note('testid')>*</span>
        <i class=flag onclick=note('css')>F</i> <u onclick=note('xpath')>U</u> <span onclick=note('text')>More</span>";
    let steps = [
        r#"click: placeholder "Town""#,
        r#"click: testid "star""#,
        r#"click: css "i.flag""#,
        r#"click: xpath "//u""#,
        r#"click: text "More""#,
    ];
    does(page, &steps, &["placeholder", "testid", "css", "xpath", "text"]);
}

#[test]
fn parameter_stays_text_in_a_target() {
    let name = r#"d'Arc" nth 1 ${who} * \"#;
    let page = format!(
        "<button onclick=note('short')>d'Arc</button><button onclick=note('whole')>{name}</button>"
    );
    let case = Case::new(&page).with("params: { who: { type: string } }");
    case.run_with(&[r#"click: button "${who}""#], &["-p", &format!("who={name}")]).succeeds();
    case.saw(&["whole"]);
}

#[test]
fn parameter_stays_text_in_a_selector() {
    let case = Case::new("<b title=ann onclick=note('ann')>A</b>")
        .with("params: { who: { type: string } }");
    let step = "click: css \"b[title='${who}']\"\n timeout: 1s";
    case.run_with(&[step], &["-p", "who=nobody'], b[title='ann"]).fails(1, "E_NOT_FOUND");
    case.saw(&[]);
}

#[test]
fn parameter_is_percent_encoded_in_a_url() {
    let case = Case::new("").with("params: { words: { type: string } }");
    case.run_with(&["goto: /note?text=${words}"], &["-p", "words=a&text=b #c/é"]).succeeds();
    case.saw(&["a&text=b #c/é"]);
}

const VIRTUAL_LIST: &str = "<div id=list style='height: 200px; overflow: auto'>
        <div id=track style='height: 9000px; position: relative'></div></div>
    <script>
        (list.onscroll = () => {
            const first = Math.floor(list.scrollTop / 30);
            const numbers = Array.from({ length: 9 }, (_, offset) => first + offset).filter(number => number < 300);
            track.innerHTML = numbers.map(number =>
                `<button style='position: absolute; top: ${number * 30}px' onclick=note(${number})>Parcel ${number}</button>`).join('');
        })();
    </script>";

#[test]
fn virtual_list_is_scrolled_to_the_target() {
    does(VIRTUAL_LIST, &[r#"click: button "Parcel 140""#], &["140"]);
}

#[test]
fn virtual_list_is_scrolled_back_up_too() {
    let steps = [
        r##"scroll: css "#list", value: end"##,
        r#"click: button "Parcel 299""#,
        r#"click: button "Parcel 2""#,
    ];
    does(VIRTUAL_LIST, &steps, &["299", "2"]);
}

#[test]
fn scroll_takes_pixels_and_both_ends() {
    let page = format!("{VIRTUAL_LIST}<button onclick=note(list.scrollTop)>Go</button>");
    let scroll = |to| format!(r##"scroll: css "#list", value: {to}"##);
    does(
        &page,
        &[&scroll("450"), GO, &scroll("end"), GO, &scroll("start"), GO],
        &["450", "8800", "0"],
    );
}

#[test]
fn star_of_a_required_field_need_not_be_written() {
    let page = "<style>.required::after { content: '*' }</style>
        <p><label class=required for=town>Town</label><input id=town oninput=note('town')>
        <p><label>Street *: <input oninput=note('street')></label>
        <p><button onclick=note('starred')>Go *</button>";
    let steps =
        [r#"fill: label "Town", value: Ely"#, "fill: 'textbox \"Street:\"'\nvalue: Mill Lane"];
    does(page, &steps, &["town", "street"]);
    refuses(page, GO, "E_NOT_FOUND");
}

#[test]
fn label_that_is_tied_to_nothing_names_the_one_field_beside_it() {
    let page = "<div><label>Town</label><input type=hidden><input oninput=note('town')></div>
        <div><label>Name</label><input oninput=note('first')><input oninput=note('last')></div>";
    does(page, &[r#"fill: label "Town", value: Ely"#], &["town"]);
    refuses(page, r#"fill: label "Name", value: Ann"#, "E_NOT_FOUND");
}

#[test]
fn text_that_a_style_adds_and_hides_is_no_part_of_a_name() {
    let page = "<style>button::before { content: 'Widest'; display: block; height: 0; visibility: hidden }</style>
        <button onclick=note('heard')>Go</button>";
    does(page, &[GO], &["heard"]);
}

#[test]
fn icon_that_repeats_the_text_need_not_be_written() {
    let page = "<button onclick=note('twice')>Go Go</button>
        <button onclick=note('icon')><img alt=Go> Go</button>";
    does(page, &[GO], &["icon"]);
}

#[test]
fn section_in_the_colours_of_an_error_is_not_quoted_as_one() {
    let page = "<p class=error>Too late <button>Close</button></p><h4 class=error>Risky</h4>
        <div class=error>Beware <button>Archive</button><button>Erase</button></div>";
    refuses(page, GO, "E_NOT_FOUND").says("The page says: “Too late Close”.");
}

#[test]
fn tooltip_does_not_change_a_name() {
    let page = r#"<button onclick=note('heard')><span onmouseover="this.ariaLabel = 'Starts it'">Go</span></button>"#;
    does(page, &[r#"hover: button "Go""#, GO], &["heard"]);
}

#[test]
fn row_is_found_among_thousands() {
    let page = r#"<table></table><script>
        one('table').innerHTML = Array.from({ length: 5000 }, (_, n) => `<tr><td>item ${n}<td><button onclick=note(${n})>Edit</button>`).join('');
    </script>"#;
    does(page, &[r#"click: button "Edit", in: row "item 4321", timeout: 60s"#], &["4321"]);
}

#[test]
fn fields_named_like_the_forms_own_properties_do_no_harm() {
    let page = "<form><input name=parentNode><input name=childNodes><input name=id><button type=button onclick=note('pressed')>Go</button></form>";
    does(page, &[r#"click: button "Go", in: form"#], &["pressed"]);
}

#[test]
fn text_that_a_live_region_echoes_is_no_twin() {
    let page = r#"<p onclick="note('chosen')">Norway</p>
        <div role="status" style="width:1px;height:1px;overflow:hidden"><div>Norway</div></div>"#;
    does(page, &[r#"click: text "Norway""#], &["chosen"]);
}
