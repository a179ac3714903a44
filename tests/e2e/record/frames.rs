//! Frames and shadow roots.

use super::person::{Person, has_lines};

#[test]
fn frames_and_shadow_roots() {
    let person = Person::at(
        r#"<button id=save-10 onclick="note('top')">Save</button>
        <open-box></open-box><closed-box></closed-box><br>
        <iframe title=Notes src=/notes></iframe><iframe title=Payment src={other}/payment width=400 height=250></iframe>
        <script>
        one("open-box").attachShadow({ mode: "open" }).innerHTML = `<button onclick="note('open')">Open root</button>`;
        one("closed-box").attachShadow({ mode: "closed" }).innerHTML =
          `<label>Coupon <input id=coupon></label><button onclick="note(previousSibling.control.value)">Apply</button>`;
        </script>"#,
    );
    person.page("/notes", r#"<button id=save-11 onclick="note('same site')">Save</button>"#);
    person.page(
        "/payment",
        r#"<label>Holder <input id=holder></label><button id=save-12 onclick="note(holder.value)">Save</button>
        <iframe id=check src={base}/check></iframe>"#,
    );
    person.page("/check", r#"<button id=save-13 onclick="note('nested')">Save</button>"#);
    let recording = person.record();
    person.sees("#save-13");
    person.click("#save-10").causes("top").click("Open root").causes("open");
    person
        .fill("#coupon", "SPRING")
        .click("Apply")
        .causes("SPRING")
        .click("#save-11")
        .causes("same site");
    person
        .fill("#holder", "Ada")
        .click("#save-12")
        .causes("Ada")
        .click("#save-13")
        .causes("nested");
    has_lines(
        &person.finish(recording),
        &[
            &format!("sites: [{}]", person.site.other()),
            r#"click: button "Open root""#,
            r#"fill: label "Coupon""#,
            r#"click: button "Apply""#,
            r#"in: iframe "Notes""#,
            r#"in: iframe "Payment""#,
            r#"in: css "iframe#check" in iframe "Payment""#,
        ],
    );
    person.replays(&[], &["top", "open", "SPRING", "same site", "Ada", "nested"]);
}

#[test]
fn toolbar_outside_the_editors_frame_splits_the_typing() {
    let person = Person::at(
        r#"<button onmousedown="return false" onclick="frames[0].document.execCommand('italic')">Italic</button>
        <iframe title=Body src=/body></iframe><button onclick="note(frames[0].text.innerHTML)">Go</button>"#,
    );
    person.page("/body", "<div id=text contenteditable aria-label=Text style=height:80px></div>");
    let mut recording = person.record();
    person.fill("#text", "un").click("Italic");
    recording.wait_for_text(r#"click button "Italic""#);
    person.desktop.type_text("paid");
    person.click("Go").causes("un<i>paid</i>").finish(recording);
    person.replays(&[], &["un<i>paid</i>"]);
}

#[test]
fn editor_that_is_a_whole_frame_and_empties_itself_on_focus() {
    let person = Person::at(
        r#"<iframe id=editor title=Message src=/editor></iframe>
        <button id=send onclick="note(editor.contentDocument.body.innerText.trim())">Send</button>"#,
    );
    person.site.page(
        "/editor",
        "<body contenteditable onfocus=\"if (!window.used) document.body.replaceChildren(), used = true\"
            style='contain:size'>Type here</body>",
    );
    let recording = person.record();
    person.desktop.click(person.point_in("#editor", (50, 70)));
    person.desktop.type_text("Paper jam");
    let flow = person.click("#send").causes("Paper jam").finish(recording);
    has_lines(&flow, &[r#"in: iframe "Message""#]);
    person.replays(&["--yes"], &["Paper jam"]);
}
