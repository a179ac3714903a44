//! Typing, choosing and keys.

use std::thread::sleep;
use std::time::Duration;

use refrain_tests::Reply;

use super::person::{Person, has_lines};

#[test]
fn form_fields_masks_dates_and_composed_text() {
    let person = Person::at(
        r#"<form onsubmit="note(JSON.stringify([...new FormData(this).values()])); return false">
        <p><label>Full name <input id=who name=who value=Someone></label>
        <p><label>Phone <input id=phone name=phone
            oninput="value = value.replace(/\D/g, '').replace(/^(\d{3})(\d)/, '($1) $2')"></label>
        <p><label>Born <input id=born name=born type=date></label>
        <p><label>Town <input id=town name=town></label>
        <p><label>Size <select id=size name=size><option>Small<option>Medium<option>Large</select></label>
        <p><label id=news><input name=news type=checkbox style="display:none"> Newsletter</label>
           <label><input id=ads name=ads type=checkbox checked> Adverts</label>
           <label><input id=post name=way type=radio value=post> By post</label>
        <p><label>Volume <input id=volume name=volume type=range max=2 value=0></label>
        <p><label>Notes <textarea id=notes name=notes></textarea></label>
        <p><input id=last name=last placeholder=Reference> <button>Send</button></form>"#,
    );
    person.desktop.use_dead_keys();
    let recording = person.record();
    person.click("#who").press("ctrl+a").desktop.type_text("Ada Lx");
    person.press("BackSpace").press("Tab").desktop.type_text("5551234");
    person.press("Tab").desktop.type_text("12312031");
    // A dead key and a code point both go through the input method.
    person.fill("#town", "K").press("dead_diaeresis").press("o").desktop.type_text("ln");
    person.press("ctrl+shift+u").desktop.type_text("65e5 ");
    person.press("Tab").press("Down").press("Down");
    person.click("#news").click("#ads").click("#post").click("#volume");
    person.fill("#notes", "one").press("Return").desktop.type_text("two");
    person.fill("#last", "r1").press("Return");
    let sent =
        r#"["Ada L","(555) 1234","2031-12-31","Köln日","Large","on","post","1","one\ntwo","r1"]"#;
    let flow = person.causes(sent).finish(recording);
    has_lines(
        &flow,
        &[
            r#"fill: label "Full name""#,
            "value: ${full_name}",
            r#"select: label "Size""#,
            r#"check: checkbox "Newsletter""#,
            r#"uncheck: checkbox "Adverts""#,
            r#"fill: placeholder "Reference""#,
            "press: Enter",
        ],
    );
    assert!(!flow.contains("click:") && !flow.contains("Tab"), "{flow}");
    person.replays(&[], &[sent]);
}

#[test]
fn editors_suggestions_tags_and_shortcuts() {
    let person = Person::at(
        r#"<div id=rich contenteditable aria-label=Message style="border:1px solid;min-height:40px"></div>
        <div id=code class=cm-content contenteditable role=textbox aria-label=Code style="border:1px solid;white-space:pre"><div>old</div></div>
        <p><label>Tags <input id=tags></label> <span id=chips></span>
        <p><label>City <input id=city></label><ul id=cities role=listbox></ul>
        <script>
        // Like a code editor, it makes its own lines, and no `input` event tells of them.
        code.onkeydown = (event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          if (event.shiftKey) return note("run " + code.innerText.trim().replace(/\n+/g, "|"));
          const line = code.appendChild(document.createElement("div"));
          line.append(document.createElement("br"));
          getSelection().collapse(line, 0);
        };
        tags.onkeydown = (event) => {
          if (event.key !== ",") return;
          event.preventDefault();
          chips.append(`[${tags.value}]`);
          tags.value = "";
        };
        city.onkeyup = () => cities.innerHTML = ["Bern", "Berlin", "Oslo"].filter((name) => city.value && name.startsWith(city.value))
          .map((name) => `<li role=option id=${name}>${name}`).join("");
        cities.onclick = (event) => { city.value = event.target.id; cities.innerHTML = ""; };
        onkeydown = (event) => {
          if (!event.ctrlKey || event.key !== "s") return;
          event.preventDefault();
          note(`${rich.querySelector("b")?.textContent} ${chips.textContent} ${city.value}`);
        };
        </script>"#,
    );
    let recording = person.record();
    person.fill("#rich", "Hello there").press("ctrl+a").press("ctrl+b");
    person.click("#code").press("ctrl+a").desktop.type_text("a = 1");
    person.press("Return").desktop.type_text("b = 2");
    person.press("shift+Return").causes("run a = 1|b = 2");
    person.fill("#tags", "red,blue,").fill("#city", "Ber").click("#Berlin").press("ctrl+s");
    let flow = person.causes("Hello there [red][blue] Berlin").finish(recording);
    has_lines(
        &flow,
        &[
            "press: Control+b",
            r#"fill: textbox "Code""#,
            "press: Shift+Enter",
            r#"type: label "City""#,
            r#"click: option "Berlin""#,
            "press: Control+s",
        ],
    );
    person.replays(&[], &["run a = 1|b = 2", "Hello there [red][blue] Berlin"]);
}

#[test]
fn shown_password_and_code_become_secrets_and_are_never_repeated() {
    const PASSWORD: &str = "plum&Tuba 41";
    const CODE: &str = "830571";
    let person = Person::at(
        r#"<form method=post action=/login><label>Key <input id=key name=key type=password></label>
        <button type=button onclick="key.type = 'text'">Show</button>
        <div id=digits></div><input type=hidden name=code><button>Sign in</button></form>
        <script>
        for (let index = 0; index < 6; index += 1) digits.innerHTML += `<input id=digit${index} maxlength=1 size=1 autocomplete=one-time-code>`;
        digits.oninput = ({ target }) => {
          target.form.code.value = [...digits.children].map((box) => box.value).join("");
          target.nextElementSibling?.focus();
        };
        </script>"#,
    );
    person.site.route("POST /login", |request| {
        match (request.field("key").as_deref(), request.field("code").as_deref()) {
            (Some(PASSWORD), Some(CODE)) => Reply::redirect(303, "/home"),
            _ => Reply::status(403),
        }
    });
    let echo = format!(
        r#"<button id=echo onclick="send('/keys/' + encodeURIComponent('{PASSWORD}') + '/pin').then(() => note('pinned'))">Pin {PASSWORD}</button>"#
    );
    person.page("/home", &echo).refrain.watch_for(PASSWORD).watch_for(CODE).watch_for("plum");
    let mut recording = person.record();
    person.hover("#key");
    person.desktop.type_text(PASSWORD);
    recording.wait_for_text("outside a field are not recorded");
    person
        .fill("#key", &PASSWORD[..6])
        .click("Show")
        .click("#key")
        .press("End")
        .desktop
        .type_text(&PASSWORD[6..]);
    person.fill("#digit0", CODE).click("Sign in").click("#echo").causes("pinned");
    let flow = person.finish(recording);
    has_lines(
        &flow,
        &[
            "secrets: [key, code]",
            "POST /login",
            "secret: key",
            "secret: code",
            r##"click: css "#echo""##,
            "POST /keys/*/pin -> 2xx",
        ],
    );
    assert!(!flow.contains("press: p"), "{flow}");
    person.refrain.secret("key", PASSWORD).secret("code", CODE);
    person.replays(&["--yes"], &["POST /login", &format!("POST /keys/{PASSWORD}/pin"), "pinned"]);
}

#[test]
fn chosen_file_becomes_a_parameter() {
    let person = Person::at(
        r#"<button onclick="choose()">Attach</button>
        <script>
        function choose() {
          const field = Object.assign(document.createElement("input"), { type: "file", name: "receipt" });
          field.onchange = async () => note(await field.files[0].text());
          field.click();
        }
        </script>"#,
    );
    person.refrain.write("first.txt", "first file").write("second.txt", "second file");
    let recording = person.record();
    person.click("Attach").desktop.focus_window("^Open File");
    sleep(Duration::from_secs(1));
    person.desktop.type_text(person.refrain.path("first.txt").to_str().unwrap());
    person.close_dialog("alt+o", "first file").desktop.focus_window(" - Chromium");
    has_lines(
        &person.finish(recording),
        &["capabilities: [upload]", r#"upload: button "Attach""#, "file: ${receipt}"],
    );
    person.replay(&["-p", "receipt=second.txt"]).succeeds();
    person.site.saw(&["second file"]);
}

#[test]
fn field_that_is_emptied_at_each_key_is_typed_into() {
    let person = Person::at(
        r#"<input id=line aria-label=Command><script>
        let command = "";
        line.onkeydown = ({ key }) => {
          line.value = "";
          if (key === "Enter") note(command);
          else command += key;
        };
        </script>"#,
    );
    let recording = person.record();
    let flow = person.fill("#line", "list").press("Return").causes("list").finish(recording);
    has_lines(&flow, &[r#"type: label "Command""#]);
    person.replays(&[], &["list"]);
}

#[test]
fn text_that_arrives_after_its_key_is_one_fill() {
    let person = Person::at(
        r#"<textarea id=notes aria-label=Notes></textarea><button onclick="note(notes.value)">Go</button><script>
        notes.onkeydown = (event) => {
          if (event.key.length > 1) return;
          event.preventDefault();
          setTimeout(() => notes.value += event.key, 20);
        };
        pageState = () => notes.value;
        </script>"#,
    );
    let recording = person.record();
    person.click("#notes");
    for (key, text) in [("a", "a"), ("Return", "a\n"), ("b", "a\nb")] {
        person.press(key).sees(text);
    }
    let flow = person.click("Go").causes("a\nb").finish(recording);
    has_lines(&flow, &[r#"fill: label "Notes""#]);
    person.replays(&[], &["a\nb"]);
}

#[test]
fn key_goes_to_a_field_that_typing_has_renamed() {
    let person = Person::at(
        r#"<input id=title aria-label=Untitled oninput="ariaLabel = 'Title'" onkeydown="event.key === 'Enter' && note(value)">"#,
    );
    let recording = person.record();
    person.fill("#title", "Plan").press("Return").causes("Plan").finish(recording);
    person.replays(&[], &["Plan"]);
}

#[test]
fn search_that_claims_to_be_a_new_password_is_no_secret() {
    let person = Person::at(
        r#"<input id=owner role=combobox autocomplete=new-password aria-label=Owner><button onclick="note(owner.value)">Go</button>"#,
    );
    let recording = person.record();
    person.fill("#owner", "Kim").click("Go").causes("Kim").finish(recording);
    person.replays(&[], &["Kim"]);
}

#[test]
fn keys_that_clear_or_step_a_date_section_are_pressed() {
    let person = Person::at(
        r#"<span id=day contenteditable role=spinbutton aria-label=Day>15</span>
        <button id=send onclick="note(day.textContent)">Send</button>
        <script>
        day.onkeydown = ({ key }) => { if (key === "ArrowUp") day.textContent = (Number(day.textContent) || 0) + 1 };
        day.oninput = () => (day.textContent = "DD");
        day.onclick = () => getSelection().selectAllChildren(day);
        </script>"#,
    );
    let recording = person.record();
    person.click("#day").press("BackSpace").press("Up").press("Up").click("#send");
    let flow = person.causes("2").finish(recording);
    has_lines(&flow, &["press: Backspace", "press: ArrowUp", "press: ArrowUp"]);
    person.replays(&["--yes"], &["2"]);
}

#[test]
fn typing_that_cannot_be_recorded_makes_the_flow_refuse_to_run() {
    let person = Person::at(
        r#"<input id=ghost autofocus style="width:0;height:0;border:0;padding:0">
        <button id=send onclick="note(ghost.value)">Send</button>"#,
    );
    let mut recording = person.record();
    person.hover("#send");
    person.desktop.type_text("unseen");
    person.click("#send").causes("unseen").press_until("ctrl+w", || recording.has_ended());
    recording.wait().succeeds().says("it does NOT replay at step 1");
    person.replay(&[]).exits(1).says("That typing was not recorded");
    person.site.saw(&[]);
}

#[test]
fn field_that_saves_as_a_list_is_opened_has_its_write_in_a_step() {
    let person = Person::at(
        r#"<label>Street <input id=street onchange="send('/street')"></label>
        <select id=city aria-label=City><option>Bern<option>Oslo</select>
        <p><input id=guest role=combobox aria-label=Guest value=Ber onkeyup="typed += event.key">
        <button id=done onclick="note(typed)">Done</button><script>typed = ""</script>"#,
    );
    let recording = person.record();
    person.fill("#street", "x7").click("#city").causes("POST /street").press("Escape");
    person.click("#guest").desktop.type_text("nd");
    let flow = person.click("#done").causes("nd").finish(recording);
    has_lines(&flow, &[r#"focus: label "City""#, r#"type: label "Guest""#]);
    person.replays(&["--yes"], &["POST /street", "nd"]);
}

#[test]
fn typing_over_a_whole_date_is_one_step() {
    let person = Person::at(
        r#"<div id=date></div><button id=send onclick="note(parts.join('/'))">Send</button><script>
        const parts = ["03", "15"];
        let digits = "";
        function draw(focused) {
          date.contentEditable = false;
          date.innerHTML = ["Month", "Day"].map((name, at) =>
            `<span id=${name} contenteditable role=spinbutton aria-label=${name}>${parts[at]}</span>`).join("/");
          date.children[focused]?.focus();
        }
        date.onkeydown = (event) => {
          if (event.key === "Control") return;
          event.preventDefault();
          if (event.ctrlKey) return Object.assign(date, { contentEditable: true, textContent: parts.join("/") }).focus();
          const at = digits.length >> 1;
          digits += event.key;
          parts[at] = digits.slice(2 * at);
          draw(Math.min(1, digits.length >> 1));
        };
        draw();
        </script>"#,
    );
    let recording = person.record();
    person.click("#Day").press("ctrl+a").desktop.type_text("1224");
    let flow = person.click("#send").causes("12/24").finish(recording);
    has_lines(&flow, &["press: Control+a", r##"type: css "#date""##]);
    assert_eq!(flow.matches("- type:").count(), 1, "{flow}");
    person.replays(&["--yes"], &["12/24"]);
}

#[test]
fn formatted_text_is_edited_at_the_caret() {
    let person = Person::at(
        r#"<div id=letter contenteditable aria-label=Letter style="white-space:pre-wrap">Dear <b id=who>O</b>, <i>thanks</i></div>
        <button id=send onclick="note(letter.innerHTML.replaceAll(' id=&quot;who&quot;', ''))">Send</button>"#,
    );
    let recording = person.record();
    person.hover("#who");
    person.desktop.click(person.point_in("#who", (90, 50)));
    person.desktop.type_text("lx");
    person.press("BackSpace").desktop.type_text("a");
    person.press("End").press("BackSpace").press("shift+Left").desktop.type_text("K");
    let sent = "Dear <b>Ola</b>, <i>thanK</i>";
    let flow = person.click("#send").causes(sent).finish(recording);
    has_lines(&flow, &["press: End", "press: Backspace", "press: Shift+ArrowLeft"]);
    person.replays(&["--yes"], &[sent]);
}

#[test]
fn keys_that_close_a_popup_or_turn_a_wheel_are_the_steps() {
    let person = Person::at(
        r#"<input id=day aria-label=Day onfocus="calendar.hidden = false" onblur="calendar.hidden = tabbed">
        <div id=wheel tabindex=0 role=slider aria-label=Hour style="height:40px;overflow:auto"><p style="height:432px;margin:0">Hours</div>
        <button id=send onclick="note(wheel.scrollTop)">Send</button>
        <div id=calendar hidden style="position:fixed;inset:50px 0;background:#ccc">March</div>
        <script>let tabbed = false;
        day.onkeydown = ({ key }) => { tabbed = key === "Tab"; };
        wheel.onkeydown = (event) => { event.preventDefault(); wheel.scrollTop = 999; send("/hour"); };</script>"#,
    );
    let recording = person.record();
    person.click("#day").sees("#calendar");
    person.press("Tab").press("Down").causes("POST /hour").click("#send");
    let flow = person.causes("392").finish(recording);
    has_lines(&flow, &["press: Tab", "press: ArrowDown"]);
    assert!(!flow.contains("scroll:"), "{flow}");
    person.replays(&["--yes"], &["POST /hour", "392"]);
}

#[test]
fn an_arrow_key_on_a_radio_button_is_one_step_whoever_acts_on_it() {
    let person = Person::at(
        r#"<label><input id=small name=size type=radio> Small</label>
           <label><input name=size type=radio onchange="note('large')"> Large</label>
           <label><input id=open type=radio onkeydown="if (event.key.startsWith('Arrow')) { event.preventDefault(); note(event.key) }"> Open</label>"#,
    );
    let recording = person.record();
    person.click("#small").press("Down").causes("large");
    person.click("#open").press("Down").causes("ArrowDown");
    let flow = person.finish(recording);
    has_lines(&flow, &[r#"check: radio "Large""#, "press: ArrowDown"]);
    assert_eq!(flow.matches("press:").count(), 1, "{flow}");
    person.replays(&[], &["large", "ArrowDown"]);
}
