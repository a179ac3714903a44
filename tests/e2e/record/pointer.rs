//! Clicks, hovers, drags and scrolling, and the targets that they get.

use super::person::{Person, has_lines};

#[test]
fn twins_are_told_apart_by_row_section_and_card() {
    let person = Person::at(
        r#"<table>
        <tr><td><input type=checkbox id=box-101><td>17<td>alice.bob<td><button id=del-101><svg width=12 height=12></svg></button>
        <tr><td><input type=checkbox id=box-102><td>18<td>bob<td><button id=del-102><svg width=12 height=12></svg></button></table>
        <h2>Billing</h2><button id=edit-201>Edit</button><h2>Shipping</h2><button id=edit-202>Edit</button>
        <div class=mail><span>Ines</span> <span class=star id=star-301></span></div>
        <div class=mail><span>Omar</span> <span class=star id=star-302></span></div>
        <p>Read <span id=word-401>more</span> here</p>
        <div role=switch aria-checked=false id=dark onclick="this.ariaChecked = true" style="width:90px">Dark mode</div>
        <style>.star { display: inline-block; width: 14px; height: 14px; background: gold }</style>
        <script>onclick = (event) => note(event.target.closest("[id]").id)</script>"#,
    );
    let clicked = ["box-102", "del-102", "edit-202", "star-302", "word-401", "dark"];
    let recording = person.record();
    for id in clicked {
        person.click(&format!("#{id}")).causes(id);
    }
    let flow = person.finish(recording);
    has_lines(
        &flow,
        &[
            "check: checkbox",
            r#"in: row "bob""#,
            "click: button",
            r#"in: row "bob""#,
            r#"click: button "Edit""#,
            r#"under: heading "Shipping""#,
            r#"click: css "span.star""#,
            r#"click: text "more""#,
            r#"check: switch "Dark mode""#,
        ],
    );
    // The header is left out, as its port may have these digits.
    let steps = flow.split_once("steps:").unwrap().1;
    assert!(!steps.contains("nth") && steps.contains("Omar") && !steps.contains("02"), "{flow}");
    person.replays(&[], &clicked);
}

#[test]
fn hovers_custom_selects_and_other_clicks() {
    let person = Person::at(
        r#"<style>.menu ul, li button, #tools, #colours { display: none } .menu:hover ul, li:hover button { display: inline-block }
        .menu, li, #more { width: 300px; height: 30px } ul { margin: 0 } .menu { position: relative; z-index: 1 }</style>
        <div class=menu><span id=products>Products</span> <ul><li><a href=# onclick="note('lamps')">Lamps</a></ul></div>
        <ul><li id=row-11><span>Milk</span> <button id=drop-11 onclick="note('milk')">Remove</button>
            <li id=row-12><span>Eggs</span> <button id=drop-12 onclick="note('eggs')">Remove</button></ul>
        <div id=more onmouseenter="setTimeout(() => tools.style.display = 'inline', 20)"><b id=label>More</b>
            <button id=tools onclick="note('export')">Export</button></div>
        <p><span id=colour role=combobox aria-label=Colour onmousedown="colours.style.display = 'block'">None</span>
        <div id=colours onmouseup="note(event.target.id); style.display = ''"><div role=option id=red>Red</div><div role=option id=blue>Blue</div></div>
        <p><span id=file ondblclick="note('opened')" oncontextmenu="note('menu'); return false">report.txt</span>"#,
    );
    let mut recording = person.record();
    person.hover("#products");
    person.click("Lamps").causes("lamps").hover("#row-12");
    person.click("#drop-12").causes("eggs").hover("#label");
    person.click("#tools").causes("export").click("#colour").click("#blue").causes("blue");
    person.desktop.double_click(person.hover("#file"));
    person.causes("opened").desktop.right_click(person.hover("#file"));
    person.causes("menu").desktop.xdotool(&["keydown", "shift", "click", "1", "keyup", "shift"]);
    recording.wait_for_text("with a key held cannot be recorded");
    has_lines(
        &person.finish(recording),
        &[
            r#"hover: text "Products""#,
            r#"hover: listitem "Eggs""#,
            r#"in: listitem "Eggs""#,
            r#"hover: text "More""#,
            r#"click: combobox "Colour""#,
            r#"dblclick: text "report.txt""#,
            r#"rightclick: text "report.txt""#,
        ],
    );
    person
        .replays(&["--approve", "remove"], &["lamps", "eggs", "export", "blue", "opened", "menu"]);
}

#[test]
fn drags_and_clicks_on_drawings() {
    let person = Person::at(
        r#"<p><span id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Fix the roof</span></p>
        <section id=done aria-label=Done style="height:60px;border:1px solid" ondragover="return false"
            ondrop="note('dropped ' + event.dataTransfer.getData('text')); return false"></section>
        <div id=track style="position:relative;width:400px;height:20px;margin:20px;background:#ccc">
            <div id=knob role=slider aria-label=Level style="position:absolute;width:20px;height:20px;background:#333"></div></div>
        <canvas id=map width=300 height=100 onclick="note('map ' + Math.floor(event.offsetX / 100))"></canvas>
        <svg id=chart width=300 height=100><circle cx=250 cy=50 r=20 onclick="note('circle')"/><circle cx=150 cy=50 r=20 /></svg>
        <script>
        knob.onpointerdown = (down) => {
          down.preventDefault();
          onpointermove = (event) => knob.style.left = `${event.clientX - track.offsetLeft - 10}px`;
          onpointerup = () => { onpointermove = onpointerup = null; note("level " + Math.round((knob.offsetLeft + 10) / 40)); };
        };
        </script>"#,
    );
    let recording = person.record();
    person.desktop.drag(person.hover("#card"), person.point_in("#done", (50, 50)));
    person
        .causes("dropped card")
        .desktop
        .drag(person.hover("#knob"), person.point_in("#track", (70, 50)));
    person.causes("level 7").desktop.click(person.point_in("#map", (85, 30)));
    person.causes("map 2").desktop.click(person.point_in("#chart", (83, 50)));
    let flow = person.causes("circle").finish(recording);
    has_lines(
        &flow,
        &[r#"drag: text "Fix the roof""#, r#"drag: slider "Level""#, r##"click: css "#map""##],
    );
    person.replays(&[], &["dropped card", "level 7", "map 2", "circle"]);
}

#[test]
fn scrolling_is_a_step_only_where_it_matters() {
    let person = Person::at(
        r#"<div id=list style="height:150px;width:300px;overflow:auto;position:relative"><div id=rows style="height:1800px"></div></div>
        <div id=terms style="height:80px;width:300px;overflow:auto"
            onscroll="if (scrollTop + clientHeight >= scrollHeight - 1) agree.disabled = false"><p style="height:500px">Terms</div>
        <button id=agree disabled onclick="note('agreed')">Agree</button>
        <script>
        (list.onscroll = () => {
          const first = Math.floor(list.scrollTop / 30);
          rows.innerHTML = Array.from({ length: 5 }, (_, index) => first + index).map((row) =>
            `<button style="position:absolute;top:${row * 30}px" onclick="note('row ${row}')">Row ${row}</button>`).join("");
        })();
        </script>"#,
    );
    let recording = person.record();
    person.desktop.scroll(person.hover("#list"), 40);
    person.click("Row 58").causes("row 58").desktop.scroll(person.hover("#terms"), 15);
    let flow = person.click("#agree").causes("agreed").finish(recording);
    has_lines(&flow, &[r#"click: button "Row 58""#, r##"scroll: css "#terms""##, "value: end"]);
    assert_eq!(flow.matches("scroll:").count(), 1, "{flow}");
    person.replays(&[], &["row 58", "agreed"]);
}

#[test]
fn one_notch_that_reaches_the_top_is_a_step() {
    let person = Person::at(
        r#"<div id=terms style="height:80px;width:300px;overflow:auto"><p style="height:500px">Terms</div>
        <button onclick="note(`at ${terms.scrollTop}`)">Done</button><script>terms.scrollTop = 30; pageState = () => `at ${terms.scrollTop}`</script>"#,
    );
    let recording = person.record();
    person.desktop.scroll(person.hover("#terms"), -1);
    person.sees("at 0");
    has_lines(&person.click("Done").causes("at 0").finish(recording), &["value: start"]);
    person.replays(&[], &["at 0"]);
}

#[test]
fn menu_that_waits_above_the_window_is_opened_by_a_hover() {
    let person = Person::at(
        r#"<style>#items { position: absolute; top: -9000px; margin: 0 } #menu:hover #items { top: 20px }</style>
        <div id=menu style="position:relative;width:200px"><button id=file>File</button>
        <p id=items><button id=fresh onclick="note('fresh')">New</button></div>"#,
    );
    let recording = person.record();
    person.hover("#file");
    let flow = person.click("#fresh").causes("fresh").finish(recording);
    has_lines(&flow, &[r#"hover: button "File""#]);
    person.replays(&[], &["fresh"]);
}

#[test]
fn long_press_is_said_not_to_be_recorded() {
    let person = Person::at("<button id=hold>Hold to archive</button>");
    let mut recording = person.record();
    person.hover("#hold");
    person.desktop.xdotool(&["mousedown", "1", "sleep", "1.5", "mouseup", "1"]);
    recording.wait_for_text("A long press cannot be recorded");
}

#[test]
fn list_that_makes_room_during_a_native_drag() {
    let items = ["one", "two", "three", "four"]
        .map(|item| format!("<li id={item} draggable=true style=height:50px>{item}"));
    let person = Person::at(&format!(
        r#"<ul id=list>{}</ul><script>let moving;
        list.ondragstart = ({{ target }}) => {{ moving = target; }};
        list.ondragover = (event) => {{
          event.preventDefault();
          if (event.target !== moving && event.target !== list) event.target.after(moving);
        }};
        list.ondragend = () => note([...list.children].map(({{ id }}) => id));</script>"#,
        items.concat()
    ));
    let recording = person.record();
    let end = person.point_in("#three", (50, 50));
    person.desktop.drag(person.hover("#one"), end);
    person.causes("two,three,one,four").finish(recording);
    person.replays(&[], &["two,three,one,four"]);
}

#[test]
fn card_is_named_by_its_title_and_a_switch_that_asks_first_is_a_click() {
    let person = Person::at(
        r#"<div id=card style="cursor:pointer;width:300px;height:200px" onclick="note('opened')">
          <div>Harbour</div><div>Updated <span id=age></span> minutes ago</div></div>
        <label><input id=live type=checkbox onclick="ask.hidden = false; return false"> Live</label>
        <label><input id=beta type=checkbox onchange="checked = false; sure.hidden = false"> Beta</label>
        <button id=ask hidden onclick="live.checked = true; note('live')">Go live</button>
        <button id=sure hidden onclick="beta.checked = true; note('beta')">Join</button>
        <script>age.textContent = Date.now() % 100000</script>"#,
    );
    let recording = person.record();
    person.click("#card").click("#live").click("#ask").click("#beta").click("#sure");
    let flow = person.causes("beta").finish(recording);
    has_lines(
        &flow,
        &[r#"click: text "Harbour""#, r#"click: checkbox "Live""#, r#"click: checkbox "Beta""#],
    );
    person.replays(&[], &["opened", "live", "beta"]);
}

#[test]
fn button_keeps_the_name_that_its_tooltip_takes_away() {
    let person = Person::at(
        r#"<button id=b-101 title="More actions" style="width:30px;height:30px" onclick="note('more')"
            onmouseenter="removeAttribute('title')"></button>"#,
    );
    let recording = person.record();
    let flow = person.click("#b-101").causes("more").finish(recording);
    has_lines(&flow, &[r#"click: button "More actions""#]);
    person.replays(&[], &["more"]);
}

#[test]
fn drag_does_not_end_on_an_element_that_is_covered() {
    let person = Person::at(
        r#"<p><span id=knob style="user-select:none">Knob</span></p>
        <div style="position:relative;width:300px;height:100px">
          <b style="position:absolute;inset:30px 100px">Hidden</b>
          <div id=tray aria-label=Tray role=group style="position:absolute;inset:0;background:#ccc" onpointerup="note('tray')"></div></div>"#,
    );
    let recording = person.record();
    person.desktop.drag(person.hover("#knob"), person.point_in("#tray", (50, 50)));
    let flow = person.causes("tray").finish(recording);
    assert!(!flow.contains("Hidden"), "{flow}");
    person.replays(&["--yes"], &["tray"]);
}

#[test]
fn page_sees_the_state_between_two_clicks_and_the_press_that_opens_a_list() {
    let page = r#"<input id=row type=checkbox aria-label=Row onchange="requestAnimationFrame(() => states.push(checked))">
        <button id=more onclick="menu.hidden = !menu.hidden">More</button>
        <select id=size aria-label=Size onchange="note(value)"><option>Small<option>Large</select>
        <p id=menu hidden style="position:fixed;top:99px;padding:50px"><button id=copy onclick="note(states)">Copy</button>
        <script>const states = []; onclick = ({ target }) => { if (target === size) menu.hidden = true }</script>"#;
    // On a busy machine, no frame may be drawn between a person's clicks. A replay must wait for one.
    let person = Person::at(&page.replace("requestAnimationFrame", "queueMicrotask"));
    let recording = person.record();
    person.hover("#row");
    person.desktop.xdotool(&["click", "--repeat", "2", "--delay", "150", "1"]);
    person.click("#more").sees("#copy");
    person.click("#size").press("Down").press("Return").causes("Large");
    let flow = person.click("#more").click("#copy").causes("true,false").finish(recording);
    has_lines(&flow, &[r#"dblclick: checkbox "Row""#, r#"click: label "Size""#]);
    person.page("/", page).replays(&[], &["Large", "true,false"]);
}

#[test]
fn drag_into_another_list_keeps_the_side_that_its_way_decided() {
    let person = Person::at(
        r#"<style>ul { float: left; width: 200px; margin: 0; padding: 0 } li { height: 80px }</style>
        <ul><li id=one draggable=true>one</ul><ul id=done><li id=two draggable=true>two<li id=three draggable=true>three</ul>
        <script>let moving;
        ondragstart = ({ target }) => { moving = target; };
        done.ondragover = (event) => {
          event.preventDefault();
          if (moving.parentNode !== done) event.target[event.offsetY < 40 ? "before" : "after"](moving);
        };
        ondragend = () => note([...done.children].map(({ id }) => id));</script>"#,
    );
    let recording = person.record();
    person.hover("#one");
    person.desktop.xdotool(&["mousedown", "1"]);
    // It enters by the lower half of an item, and is dropped on the upper half.
    let way = [("#one", 55, 60), ("#one", 70, 70), ("#one", 90, 80), ("#two", 10, 80)];
    for (item, across, down) in way.into_iter().chain([("#two", 30, 80), ("#two", 50, 20)]) {
        person.desktop.move_to(person.point_in(item, (across, down)));
        std::thread::sleep(std::time::Duration::from_millis(300));
    }
    person.desktop.xdotool(&["mouseup", "1"]);
    person.causes("two,one,three").finish(recording);
    person.replays(&[], &["two,one,three"]);
}
