//! Controls and timings of the kinds that widget libraries and server frameworks make.

use refrain_tests::{Browser, Case, Reply};

use super::{GO, does, refuses};

/// Five boxes that report their code once it is whole. `moves` runs at each input, with `box` and `boxes`.
fn code_boxes(attributes: &str, moves: &str) -> String {
    let boxes = (1..=5).map(|place| format!("<input aria-label='Box {place}' {attributes}>"));
    format!(
        "<div id=code>{}</div><script>const boxes = [...code.children];
        code.oninput = ({{ target: box }}) => {{
          {moves};
          if (boxes.every((one) => one.value)) note(boxes.map((one) => one.value).join(''));
        }};</script>",
        boxes.collect::<String>()
    )
}

const ADVANCES_LATE: &str = "setTimeout(() => box.nextElementSibling?.focus(), 80)";
const SPREADS: &str = "const first = boxes.indexOf(box), text = [...box.value];
    text.forEach((character, at) => boxes[first + at] && (boxes[first + at].value = character));
    boxes[first + text.length]?.focus()";

#[test]
fn code_is_entered_once_however_its_boxes_pass_it_on() {
    for (attributes, moves) in [("maxlength=1", ADVANCES_LATE), ("size=1", SPREADS)] {
        for verb in ["type", "fill"] {
            let step = format!(r#"{verb}: textbox "Box 1", value: "90417""#);
            does(&code_boxes(attributes, moves), &[&step], &["90417"]);
        }
    }
}

#[test]
fn secret_that_is_spread_over_boxes_closes_them_all() {
    let case = Case::new(&code_boxes("size=1", SPREADS))
        .with("secrets: [{ name: code, into: [field] }]")
        .with("outputs: [part]");
    case.refrain.secret("code", "90417");
    case.run(&[r#"fill: textbox "Box 1", secret: code"#, r#"read: textbox "Box 4", as: part"#])
        .fails(5, "E_SANDBOX");
    case.saw(&["90417"]);
}

/// Leaving "Country" sends the form, and the server draws it again with what it got.
fn form_with_postback(method: &'static str) -> Case {
    let form = move |country: &str, town: &str, size: &str| {
        format!(
            r#"<form method={method} action=/again>
            <input aria-label=Country name=country value="{country}" onchange="setTimeout('document.forms[0].submit()', 0)">
            <input aria-label=Town name=town value="{town}">
            <select aria-label=Size name=size><option>{size}<option>Large</select>
            <button type=button onclick="note([...new FormData(form).values()])">Go</button></form>"#
        )
    };
    let case = Case::new(&form("", "", "Small"));
    case.site.route(&format!("{method} /again"), move |request| {
        let [country, town, size] =
            ["country", "town", "size"].map(|name| request.field(name).unwrap());
        Reply::page(&form(&country, &town, &size)).after_millis(300)
    });
    case
}

#[test]
fn field_after_a_postback_is_entered_on_the_new_page() {
    for (step, seen) in [
        (r#"fill: label "Town", value: Lima"#, "Peru,Lima,Small"),
        (r#"type: label "Town", value: Lima"#, "Peru,Lima,Small"),
        (r#"select: label "Size", value: Large"#, "Peru,,Large"),
    ] {
        let case = form_with_postback("GET");
        case.run(&[r#"fill: label "Country", value: Peru"#, step, GO]).succeeds();
        case.saw(&[seen]);
    }
}

#[test]
fn postback_is_the_write_of_the_step_that_leaves_the_field() {
    for gate in ["", ", gate: refresh"] {
        let case = form_with_postback("POST");
        let town = format!(r#"fill: label "Town", value: Lima, writes: [POST /again]{gate}"#);
        case.run_with(&[r#"fill: label "Country", value: Peru"#, &town, GO], &["--yes"]).succeeds();
        case.saw(&["POST /again", "Peru,Lima,Small"]);
    }
}

#[test]
fn script_that_loads_just_after_the_page_hears_the_first_fill() {
    let case = Case::new(
        "<input id=town aria-label=Town><button id=go>Go</button>
        <script>addEventListener('load', () => setTimeout(() => import('/app.js'), 250))</script>",
    );
    let app = "let heard; town.oninput = () => heard = town.value; go.onclick = () => note(heard);";
    case.site.reply("/app.js", Reply::script(app).after_millis(300));
    case.run(&[r#"fill: label "Town", value: Lima"#, GO]).succeeds();
    case.saw(&["Lima"]);
}

#[test]
fn suggestions_are_awaited_after_a_long_pause_in_typing() {
    let page = "<input id=town role=combobox aria-label=Town><script>let timer, first = 'none';
        town.oninput = () => { clearTimeout(timer); timer = setTimeout(() => first = town.value + 'a', 1100); };
        town.onkeydown = ({ key }) => { if (key === 'Enter') note(first); };</script>";
    does(page, &[r#"type: label "Town", value: Lim"#, "press: Enter"], &["Lima"]);
}

#[test]
fn pointer_is_moved_off_a_toast_that_stays_under_it() {
    let page = r#"<button onclick="toast.hidden = false; leave()">Save</button> <button onclick="note('next')">Next</button>
        <div id=toast hidden style="position:fixed;inset:0 auto auto 0;width:300px;height:80px;background:wheat">Saved</div>
        <script>const leave = () => setTimeout(() => toast.matches(":hover") ? leave() : toast.hidden = true, 900);</script>"#;
    does(page, &[r#"click: button "Save""#, r#"click: button "Next""#], &["next"]);
}

/// 60 rows of 40 cells, of which only those in view are drawn. The label `7/3` is row 7, column 3.
pub(super) fn virtual_cells(style: &str) -> String {
    format!(
        r#"<div id=view role=grid style="width:400px;height:240px;{style}"><div id=all style="width:4000px;height:2400px;position:relative"></div></div>
        <script>
        const from = (first, count, end) => Array.from({{ length: count }}, (_, at) => Math.floor(first) + at).filter((at) => at < end);
        view.onscroll = () => all.innerHTML = from(view.scrollTop / 40, 7, 60).map((row) =>
          `<div role=row style="position:absolute;top:${{row * 40}}px;width:100%;height:40px">` + from(Math.abs(view.scrollLeft) / 100, 5, 40).map((column) =>
            `<span role=gridcell style="position:absolute;inset-inline-start:${{column * 100}}px" onclick="note(textContent)">${{row}}/${{column}}</span>`).join("") + "</div>").join("");
        view.onscroll();
        </script>"#
    )
}

#[test]
fn cell_is_found_in_a_grid_that_draws_only_what_is_in_view() {
    for (style, cell) in [
        ("overflow:auto", "2/33"),
        ("overflow:auto;direction:rtl", "2/33"),
        ("overflow:auto", "21/18"),
        ("overflow:hidden", "48/1"),
    ] {
        does(&virtual_cells(style), &[&format!(r#"click: text "{cell}""#)], &[cell]);
    }
}

#[test]
fn label_means_the_field_and_not_its_open_list() {
    let page = "<span id=caption>Town</span><input aria-labelledby=caption role=combobox aria-controls=towns oninput=note(value)>
        <div id=towns role=listbox aria-labelledby=caption><div role=option onclick=note('chosen')>Lima</div></div>";
    let steps = [r#"fill: label "Town", value: Li"#, r#"click: option "Lima", in: label "Town""#];
    does(page, &steps, &["Li", "chosen"]);
}

#[test]
fn label_may_leave_out_only_a_colon_that_a_style_adds() {
    let field = |label: &str| format!("<label>{label} <input oninput=\"note('{label}')\"></label>");
    let step = r#"fill: label "Town", value: Lima"#;
    let styled = "<style>label::after { content: ':'; display: inline-block }</style>";
    does(&format!("{styled}{}", field("Town")), &[step], &["Town"]);
    refuses(&field("Town:"), step, "E_NOT_FOUND");
}

const EDITOR: &str = r#"<div id=editor role=textbox aria-label=Query tabindex=0 style="height:50px"></div>
    <button onclick="note(context.text)">Go</button><script>
    const context = editor.editContext = new EditContext({ text: "old" });
    editor.onkeydown = ({ ctrlKey, key }) => ctrlKey && key === "a" && context.updateSelection(0, context.text.length);
    (context.ontextupdate = () => editor.textContent = context.text)();</script>"#;

#[test]
fn editor_on_an_edit_context_is_filled() {
    does(EDITOR, &[r#"fill: textbox "Query", value: select 1"#, GO], &["select 1"]);
}

#[test]
fn editor_on_an_edit_context_takes_no_secret() {
    let case = Case::new(EDITOR).with("secrets: [{ name: key, into: [field] }]");
    case.refrain.secret("key", "wren-Tuba-4471");
    case.run(&[r#"fill: textbox "Query", secret: key, timeout: 1s"#])
        .fails(1, "E_NOT_ACTIONABLE")
        .says("cannot take a secret");
}

#[test]
fn words_that_let_the_pointer_through_press_only_their_own_control() {
    let option = |inner: &str| format!("<div role=option onclick=note('option')>{inner}</div>");
    does(&option("<p style=pointer-events:none>Go</p>"), &[r#"click: text "Go""#], &["option"]);
    refuses(&option("<button style=pointer-events:none>Go</button>"), GO, "E_NOT_ACTIONABLE");
    let closer = option("Report <b style=pointer-events:none>Close</b>");
    refuses(&closer, r#"click: text "Close""#, "E_NOT_ACTIONABLE");
}

#[test]
fn pointer_stays_in_a_menu_that_is_covered_for_a_while() {
    let page = r#"<style>#items { display: none; position: absolute } #menu:hover #items { display: block }</style>
        <div id=menu>Menu<div id=items><button onclick="busy.hidden = false; setTimeout(() => busy.hidden = true, 1500)">Refresh</button>
        <button onclick="note('orders')">Orders</button><div id=busy hidden style="position:absolute;inset:0"></div></div></div>"#;
    let steps =
        [r##"hover: css "#menu""##, r#"click: button "Refresh""#, r#"click: button "Orders""#];
    does(page, &steps, &["orders"]);
}

#[test]
fn value_that_is_too_long_for_its_box_is_no_code() {
    let page = code_boxes("maxlength=1", "box.value && box.nextElementSibling?.focus()");
    refuses(&page, r#"fill: textbox "Box 1", value: "10""#, "E_VALUE");
}

#[test]
fn narrow_fields_with_names_of_their_own_are_no_code() {
    let sizes =
        ["S", "M", "L", "XL"].map(|size| format!("<input size=1 aria-label={size} value=7>"));
    let page =
        format!("<p>{}</p><button onclick=note(one('input').value)>Go</button>", sizes.concat());
    let case = Case::new(&page).with("secrets: [{ name: count, into: [field] }]");
    case.refrain.secret("count", "90417");
    case.run(&[r#"fill: label "XL", secret: count"#, GO]).succeeds();
    case.saw(&["7"]);
}

#[test]
fn each_browser_denies_what_a_window_would_prompt_for() {
    let page = r#"<button onclick="ask()">Go</button><script>
        async function ask() {
          const { state } = await navigator.permissions.query({ name: "geolocation" });
          await note(`${state} ${await Notification.requestPermission()}`);
          show("Asked");
        }</script>"#;
    for browser in [Browser::Shell, Browser::Full] {
        let case = Case::on(browser, page);
        case.run(&[GO, r#"expect: text "Asked""#]).succeeds();
        case.saw(&["denied denied"]);
    }
}

#[test]
fn list_that_takes_a_choice_as_a_command_may_go_blank_but_not_object() {
    let list = |effect: &str| {
        format!(
            "<select aria-label=Add onchange=\"{effect}; value = ''\"><option><option>Size</select><p role=alert></p>"
        )
    };
    let step = ["select: label \"Add\", value: Size"];
    for effect in ["note(value)", "show(value)"] {
        Case::new(&list(effect)).run(&step).succeeds();
    }
    let size = list("show('Sold out')").replace("=Add", "=Size");
    Case::new(&size).run(&["select: label \"Size\", value: Size"]).fails(1, "E_VALUE");
    for effect in ["0", "one('p').textContent = 'Not now'", "show(''); alert('Not now')"] {
        let case = Case::new(&list(effect));
        case.run(&step).fails(1, "E_VALUE");
        case.run(&["click: option \"Size\""]).fails(1, "E_VALUE");
    }
}

#[test]
fn button_that_is_enabled_as_its_field_is_left_is_pressed() {
    let case = Case::new(
        "<input aria-label=Name onchange=\"one('button').disabled = false\"><button disabled onclick=note('saved')>Save</button>",
    );
    case.run(&["fill: label \"Name\", value: Elm", "click: button \"Save\""]).succeeds();
    case.saw(&["saved"]);
}

#[test]
fn highlighted_part_of_a_longer_name_does_not_name_its_row() {
    let row = |name: &str, id: &str| {
        format!("<tr><td>{name}<td><button onclick=\"note('{id}')\">Edit</button>")
    };
    let look_alikes = row("old-<span>desk</span>", "glued")
        + &row("Old <mark>desk</mark>", "marked")
        + &row("<span class=search-hit>desk</span> copy", "styled");
    let step = r#"click: button "Edit", in: row "desk", timeout: 500ms"#;
    does(&format!("<table>{look_alikes}{}", row("<mark>desk</mark>", "own")), &[step], &["own"]);
    let badged =
        row("<mark>desk</mark><span class=badge>Admin</span>", "own") + &row("desk", "other");
    let case = Case::new(&format!("<table>{badged}"));
    case.run(&[step]).fails(1, "E_AMBIGUOUS");
    let case = Case::new(&format!("<table>{look_alikes}"));
    case.run(&[step]).fails(1, "E_NOT_FOUND");
    case.saw(&[]);
}

#[test]
fn keys_wait_for_a_dialog_that_takes_the_focus_once_it_has_faded_in() {
    let page = r#"<button onclick="box.hidden = false; box.animate({ opacity: [0, 1] }, 500).onfinish = () => { box.focus(); isShown = true }">Open</button>
        <div id=box hidden tabindex=-1 style="width:300px;height:200px"><input aria-label=Name oninput="note(isShown)"></div>
        <script>isShown = false</script>"#;
    does(page, &[r#"click: button "Open""#, r#"type: textbox "Name", value: a"#], &["true"]);
}
