//! Frames and shadow roots.

use refrain_tests::Case;

use super::{GO, does};

const CARD: &str =
    r#"<label>Card <input></label> <button onclick="note(one('input').value)">Go</button>"#;

fn pays_in_a_frame(page: &str) {
    let case = Case::new(page).with(r#"sites: ["{other}"]"#);
    case.site.page("/card", CARD);
    case.site.page("/middle", r#"<iframe src="{base}/card" style="margin: 40px; border: 15px solid; padding: 10px"></iframe>"#);
    case.run(&[r#"fill: label "Card", value: 00710"#, GO]).succeeds();
    case.saw(&["00710"]);
}

#[test]
fn same_site_frame() {
    pays_in_a_frame("<iframe src=/card></iframe>");
}

#[test]
fn cross_site_frame_far_down() {
    pays_in_a_frame(r#"<iframe src="{other}/card" style="margin: 2200px 0 0 250px"></iframe>"#);
}

#[test]
fn nested_frames() {
    pays_in_a_frame(
        r#"<iframe src="{other}/middle" width=500 height=300 style="margin: 90px"></iframe>"#,
    );
}

#[test]
fn scaled_frame() {
    pays_in_a_frame(
        r#"<iframe src="{other}/card" width=600 style="margin: 100px; transform: scale(0.5)"></iframe>"#,
    );
}

#[test]
fn scaled_nested_frames() {
    pays_in_a_frame(
        r#"<iframe src="{other}/middle" width=500 height=300 style="scale: 1.4; transform-origin: 0 0"></iframe>"#,
    );
}

#[test]
fn frame_that_comes_late() {
    pays_in_a_frame(
        r#"<script>setTimeout(() => document.body.innerHTML = '<iframe src="{other}/card"></iframe>', 600)</script>"#,
    );
}

#[test]
fn frame_that_moves_to_another_site() {
    let case = Case::new("<iframe src=/start></iframe>").with(r#"sites: ["{other}"]"#);
    case.site.page("/start", r#"<a href="{other}/card">Pay by card</a>"#).page("/card", CARD);
    case.run(&[r#"click: link "Pay by card""#, r#"fill: label "Card", value: 42"#, GO]).succeeds();
    case.saw(&["42"]);
}

#[test]
fn twin_frames_are_told_apart() {
    let page = r#"<iframe title=Left src="/side?left"></iframe><iframe id=right src="{other}/side?right"></iframe>"#;
    let case = Case::new(page).with(r#"sites: ["{other}"]"#);
    case.site.page("/side", "<button onclick=note(location.search)>Go</button>");
    case.run(&[r#"click: button "Go", timeout: 2s"#]).fails(1, "E_AMBIGUOUS");
    case.run(&[
        r#"click: button "Go", in: iframe "Left""#,
        r#"click: button "Go", in: css "iframe#right""#,
    ])
    .succeeds();
    assert_eq!(case.site.seen(), ["?left", "?right"]);
}

#[test]
fn frame_under_a_cover_is_not_clicked() {
    let page = r#"<iframe src="{other}/card"></iframe><div onclick=note('cover') style="position: fixed; inset: 0"></div>"#;
    let case = Case::new(page).with(r#"sites: ["{other}"]"#);
    case.site.page("/card", CARD);
    case.run(&[r#"click: button "Go", timeout: 2s"#]).fails(1, "E_NOT_ACTIONABLE");
    case.saw(&[]);
}

fn fills_in_a_shadow_root(mode: &str) {
    let page = format!(
        r#"<div id=host></div><script>
            const outer = host.attachShadow({{ mode: '{mode}' }});
            const inner = outer.appendChild(document.createElement('span')).attachShadow({{ mode: '{mode}' }});
            inner.innerHTML = '<label>Town <input></label> <button>Go</button>';
            inner.querySelector('button').onclick = () => note(inner.querySelector('input').value);
        </script>"#
    );
    does(&page, &[r#"fill: label "Town", value: Malmö 大阪 🚲"#, GO], &["Malmö 大阪 🚲"]);
}

#[test]
fn open_shadow_roots() {
    fills_in_a_shadow_root("open");
}

#[test]
fn closed_shadow_roots() {
    fills_in_a_shadow_root("closed");
}

#[test]
fn slotted_text_names_a_button() {
    let page = "<div><template shadowrootmode=open><button onclick=note('slotted')><slot></slot></button></template>Go</div>";
    does(page, &[GO], &["slotted"]);
}

#[test]
fn editor_that_is_a_written_frame_takes_the_focus() {
    let page = r#"<iframe title=Editor></iframe><button onclick="note(one('iframe').contentDocument.body.innerText.trim())">Go</button><script>
        const inner = one('iframe').contentDocument;
        inner.write('<body contenteditable aria-label=Letter>Dear all');
        inner.close();
    </script>"#;
    does(page, &[r#"fill: textbox "Letter", value: Hello"#, GO], &["Hello"]);
}
