//! Where the pointer lands, and its gestures.

use super::{GO, does, refuses};

#[test]
fn hover_reveals_a_row_button() {
    let page = "<style>li:not(:hover) button { display: none }</style><ul>
        <li><span>Milk</span> <button onclick=note('milk')>Drop</button>
        <li><span>Tea</span> <button onclick=note('tea')>Drop</button></ul>";
    does(page, &[r#"hover: text "Tea""#, r#"click: button "Drop", in: listitem "Tea""#], &["tea"]);
}

#[test]
fn custom_select_opens_on_mouse_down() {
    let page = r#"<div role=combobox aria-label=Size onmousedown="sizes.hidden = false">Pick</div>
        <div id=sizes role=listbox hidden onmouseup="note(event.target.textContent)">
            <div role=option>Small</div><div role=option>Large</div></div>"#;
    does(page, &[r#"click: combobox "Size""#, r#"click: option "Large""#], &["Large"]);
}

#[test]
fn covered_button_is_refused_and_the_cover_is_named() {
    let page = "<button onclick=note('button')>Go</button>
        <aside onclick=note('cover') style='position: fixed; inset: 0'>Newsletter</aside>";
    refuses(page, GO, "E_NOT_ACTIONABLE").says("Newsletter");
}

#[test]
fn disabled_button_is_refused() {
    refuses(
        "<button aria-disabled=true onclick=note('button')>Go</button>",
        GO,
        "E_NOT_ACTIONABLE",
    );
}

#[test]
fn button_is_scrolled_clear_of_a_sticky_bar() {
    let page = "<nav onclick=note('bar') style='position: fixed; top: 0; width: 100%; height: 65%'>Menu</nav>
        <button style='margin: 2500px 0' onclick=note('button')>Go</button>";
    does(page, &[GO], &["button"]);
}

#[test]
fn layer_that_appears_under_the_pointer_gets_no_click() {
    let page = "<button onclick=note('button')>Go</button>
        <div id=tip hidden onclick=note('layer') style='position: fixed; inset: 0'></div>
        <script>
            one('button').addEventListener('pointerover', () => {
                tip.hidden = false;
                setTimeout(() => tip.remove(), 500);
            }, { once: true });
        </script>";
    does(page, &[GO], &["button"]);
}

#[test]
fn moving_button_is_clicked_once_it_is_still() {
    let page = "<p><button onclick=note(slide.playState)>Go</button></p>
        <script>const slide = one('p').animate({ marginLeft: ['400px', '0'] }, 900)</script>";
    does(page, &[GO], &["finished"]);
}

#[test]
fn wrapped_link_is_clicked_on_its_text() {
    let page =
        "<p style='font: 16px/40px monospace; width: 30ch' onclick='note(event.target.tagName)'>
        aaaaaaaaaaaaaaaaaaaaaaaa <a href=#>read more</a> bbbbbbbbbbbbbbbbbbbb</p>";
    does(page, &[r#"click: link "read more""#], &["A"]);
}

#[test]
fn clicks_are_trusted() {
    does("<button onclick=note(event.isTrusted)>Go</button>", &[GO], &["true"]);
}

#[test]
fn double_click() {
    does("<p ondblclick=note('twice')>Title</p>", &[r#"dblclick: text "Title""#], &["twice"]);
}

#[test]
fn right_click() {
    let page = r#"<p onclick=note('left') oncontextmenu="note('menu'); return false">Title</p>"#;
    does(page, &[r#"rightclick: text "Title""#], &["menu"]);
}

#[test]
fn click_at_a_point() {
    let page =
        r#"<canvas style="margin: 30px" onclick="note([event.offsetX, event.offsetY])"></canvas>"#;
    does(
        page,
        &["click: css \"canvas\"\n at: 20,110", r#"click: css "canvas" at 200,5"#],
        &["20,110", "200,5"],
    );
}

#[test]
fn native_drag() {
    let page = r#"<div draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'task 9')">Task</div>
        <div style="margin-top: 80px; padding: 40px" ondragover="event.preventDefault()"
            ondrop="event.preventDefault(); note(event.dataTransfer.getData('text/plain'))">Archive</div>"#;
    does(page, &[r#"drag: text "Task", to: text "Archive""#], &["task 9"]);
}

#[test]
fn native_drag_that_carries_no_data() {
    let page = r#"<div draggable=true>Task</div>
        <div style="margin-top: 80px" ondragover="event.preventDefault()" ondrop="note('dropped')">Archive</div>"#;
    does(page, &[r#"drag: text "Task", to: text "Archive""#], &["dropped"]);
}

#[test]
fn drag_made_of_mouse_events() {
    let page = r#"<div style="user-select: none" onmousedown="moves = 0" onmousemove="moves += event.buttons"
            onmouseup="note(moves > 1 ? event.target.textContent : 'no drag')">
        <div>Task</div><div style="margin-top: 80px; padding: 40px">Archive</div></div>
        <script>let moves = 0</script>"#;
    does(page, &[r#"drag: text "Task", to: text "Archive""#], &["Archive"]);
}

#[test]
fn prompt_under_a_clear_field_takes_a_click() {
    let page = |background: &str| {
        format!(
            "<div style=position:relative><div>Choose a town</div>
            <input onclick=note('opened') style='position:absolute; inset:0; width:100%; background:{background}'></div>"
        )
    };
    let step = r#"click: text "Choose a town""#;
    does(&page("none"), &[step], &["opened"]);
    refuses(&page("white"), step, "E_NOT_ACTIONABLE");
}
