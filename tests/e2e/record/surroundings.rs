//! What a recording takes from the browser around the page, and from the keys themselves.

use super::person::{Person, has_lines};

#[test]
fn replay_is_shown_the_recordings_zone_size_and_identity() {
    let person = Person::at(
        "<button id=go onclick=\"note([new Date(0).getHours(), innerWidth, innerHeight, navigator.userAgent, navigator.languages])\">Go</button>
        <button id=ask onclick=note(navigator.webdriver)>Ask</button>",
    );
    person.refrain.env("TZ", "Asia/Tokyo");
    let recording = person.record();
    person.click("#go").click("#ask").causes("false");
    let recorded = person.site.seen()[0].clone();
    person.finish(recording);
    person.refrain.env("TZ", "UTC");
    person.replay(&[]).succeeds();
    assert!(recorded.starts_with("9,"), "{recorded}");
    assert_eq!(person.site.seen()[0], recorded);
}

#[test]
fn what_the_page_copied_is_pasted_anew() {
    let person = Person::at(
        "<button id=copy onclick=navigator.clipboard.writeText(key)>Copy</button><input id=k aria-label=Key>
        <button id=check onclick=note(k.value==key)>Check</button><script>const key = crypto.randomUUID()</script>",
    );
    let recording = person.record();
    person.click("#copy").click("#k").press("ctrl+v").click("#check").causes("true");
    has_lines(&person.finish(recording), &["press: ControlOrMeta+v"]);
    person.replays(&[], &["true"]);
}

#[test]
fn what_the_person_copied_right_after_a_click_is_filled_in() {
    let person = Person::at(
        "<textarea id=from>Oolong</textarea><input id=to aria-label=Tea><button id=check onclick=note(to.value)>Check</button>",
    );
    let recording = person.record();
    person.click("#from").press("ctrl+a").press("ctrl+c");
    person.click("#to").press("ctrl+v").click("#check").causes("Oolong");
    person.finish(recording);
    person.replays(&[], &["Oolong"]);
}

#[test]
fn rehearsal_finds_that_a_field_follows_its_keys() {
    let person = Person::at(
        "<input id=phone aria-label=Phone><button id=save onclick=\"send('/save', 'phone=' + keys)\">Save</button>
        <script>let keys = ''; addEventListener('keydown', ({ key }) => (keys += /\\d/.test(key) ? key : ''))</script>",
    );
    let recording = person.record();
    person.fill("#phone", "5550100").click("#save").causes("POST /save");
    person.finish(recording);
    person.replays(&["--yes"], &["POST /save"]);
    let saved = person.site.requests().into_iter().find(|request| request.path == "/save");
    assert_eq!(saved.unwrap().text(), "phone=5550100");
}

#[test]
fn box_that_its_labels_script_ticks_and_an_option_that_is_double_clicked() {
    let person = Person::at(
        "<input id=b type=checkbox onchange=note(checked)><label id=l for=b onclick='b.click(); return false'>Ink</label>
        <select size=3 aria-label=Free ondblclick=note(value)><option>Ash<option id=o>Elm</select>",
    );
    let recording = person.record();
    person.click("#l").desktop.double_click(person.hover("#o"));
    person.causes("Elm").finish(recording);
    person.replays(&[], &["true", "Elm"]);
}

#[test]
fn bar_leaves_a_button_in_its_corner_free_and_a_key_goes_to_the_panel_that_has_the_focus() {
    let person = Person::at(
        "<button id=open style='position: fixed; right: 20px; bottom: 20px; padding: 9px 40px' onclick=one('div').focus()>Open</button>
        <div class=panel tabindex=-1 onkeydown=\"event.ctrlKey || note(event.key)\"><b>Send mail</b></div>",
    );
    let recording = person.record();
    person.click("#open").press("Escape").causes("Escape").finish(recording);
    person.replays(&[], &["Escape"]);
}

#[test]
fn cross_of_a_chip_a_key_that_a_button_refuses_and_choices_that_each_write() {
    let person = Person::at(
        "<div role=button onclick=note('chip') style=width:200px>Elm <i id=x-12 class=remove style=padding:9px onclick=\"note('removed'); event.stopPropagation()\"></i></div>
        <button id=gift onclick=note('gift') onkeydown=\"return event.key != 'Enter'\">Gift</button>
        <select aria-label=Add onchange=note(value)><option><option>Ink<option>Pen</select>",
    );
    let recording = person.record();
    person.click("#x-12").click("#gift").press("Return").press("Tab").press("Down").causes("Ink");
    person.press("Down").causes("Pen").finish(recording);
    person.replays(&[], &["removed", "gift", "Ink", "Pen"]);
}

#[test]
fn backspace_in_an_empty_field_is_a_step_only_if_it_does_something() {
    let person = Person::at(
        "<input id=plain aria-label=Note onchange=note(value)><b>Green</b>
        <input id=tags aria-label=Tags onkeydown=\"event.key == 'Backspace' && (one('b').remove(), note('removed'))\">",
    );
    let recording = person.record();
    person.fill("#plain", "a").press("BackSpace").press("BackSpace").desktop.type_text("b");
    let flow = person.click("#tags").press("BackSpace").causes("removed").finish(recording);
    assert_eq!(flow.matches("press: Backspace").count(), 1);
    person.replays(&[], &["b", "removed"]);
}

#[test]
fn link_is_named_as_it_is_at_rest_and_a_list_that_is_a_menu_may_go_blank() {
    let person = Person::at(
        "<style>a span { display: none } a:hover span { display: inline }</style>
        <a id=edit href=# title='Edit [e]' onclick=note('edit') style=padding:20px><span>Edit</span></a>
        <select aria-label=Change onchange='note(value); selectedIndex = 0'><option><option>Owner</select>",
    );
    let recording = person.record_from("/", &["--no-rehearsal"]);
    person.click("#edit").press("Tab").press("Down").causes("Owner").finish(recording);
    person.replays(&[], &["edit", "Owner"]);
}

#[test]
fn node_of_a_diagram_is_known_by_its_label() {
    let diagram = |names: [&str; 2]| {
        let node = |(place, name): (usize, &&str)| {
            format!(
                "<g transform='translate(0 {})' onclick=note('{name}')><rect id=n-{place} width=200 height=40 fill=tan /><text x=9 y=25 pointer-events=none>{name}</text></g>",
                place * 60
            )
        };
        format!(
            "<svg width=400 height=300>{}</svg>",
            names.iter().enumerate().map(node).collect::<String>()
        )
    };
    let person = Person::at(&diagram(["Ash", "Elm"]));
    let recording = person.record();
    person.click("#n-1").causes("Elm").finish(recording);
    person.page("/", &diagram(["Elm", "Ash"])).replays(&[], &["Elm"]);
}

#[test]
fn row_is_hovered_by_the_words_that_it_has_at_rest_and_a_box_can_be_double_clicked() {
    let person = Person::at(
        "<style>tr:not(:hover) :is(i, button) { display: none }</style>
        <table><tr><td id=name>Elm <i>(x1)</i><td width=99><button id=off onclick=note('off')>Off</button></table>
        <input id=box type=checkbox aria-label=Keep ondblclick=note('twice')>",
    );
    let recording = person.record_from("/", &["--no-rehearsal"]);
    person.hover("#name");
    person.click("#off").desktop.double_click(person.hover("#box"));
    person.causes("twice").finish(recording);
    person.replays(&[], &["off", "twice"]);
}
