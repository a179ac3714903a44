//! What a recording gets besides its steps: checks, handlers, states and parameters.

use refrain_tests::{Case, Outcome, Reply};

use super::{has, lacks};

#[track_caller]
fn record(case: &Case, commands: &str, options: &str) -> String {
    let stop = format!("recording-stop -o task.yaml --no-rehearsal {options}");
    case.ok(&format!("open {{base}}/\nrecording-start\n{commands}\n{stop}\nclose"));
    let flow = case.refrain.read("task.yaml");
    println!("{flow}");
    flow
}

fn replay(case: &Case, options: &[&str]) -> Outcome {
    case.site.forget();
    case.refrain.run(&[&["task.yaml", "--yes", "--again"], options].concat())
}

const FORM: &str = "<form method=post action=/add><input name=title aria-label=Title><button>Create</button></form>";

#[test]
fn confirmation_is_checked_with_other_ids_and_a_failure_under_200_is_quoted_whole() {
    let case = Case::new(FORM);
    let answer = |id: u32| {
        case.site.route("POST /add", move |request| {
            let title = request.field("title").unwrap();
            Reply::page(&match &*title {
                "Taken" => "<div class=errors><h2 role=alert>Not saved</h2>The title is in use.</div>".into(),
                _ => format!("<h1>Saved searches</h1><p class=flash>Ticket <a href=#>#{id}</a> “{title}” was created by <b>u{id}</b>. Have a nice day.</p>"),
            })
        });
    };
    answer(31);
    let flow = record(&case, "fill label=Title Jam\nclick text=Create", "");
    has(&flow, &["expect: text \"Ticket {*} “${title}” was created by"]);
    answer(1207);
    replay(&case, &["-p", "title=No toner"]).succeeds();
    replay(&case, &["-p", "title=Taken"])
        .fails(1, "E_EXPECT")
        .says("Not saved The title is in use.");
}

#[test]
fn text_that_also_shows_without_a_write_or_says_it_failed_is_no_confirmation() {
    let notice = "<p role=status>All changes saved</p>";
    for after in
        [notice, "<p role=status>Could not be saved</p>", "<table><tr><td>Created.</table>"]
    {
        let case = Case::new(&format!("{notice}{FORM}"));
        case.site.page("POST /add", after);
        lacks(&record(&case, "fill label=Title Jam\nclick text=Create", ""), &["expect"]);
    }
}

#[test]
fn toast_is_checked() {
    let case = Case::new(
        "<button onclick=\"send('/save').then((r) => r.text()).then((text) => (one('div').textContent = text))\">Save</button><div class=toast-success></div>",
    );
    case.site.reply("POST /save", Reply::bytes("text/plain", "Gespeichert"));
    has(&record(&case, "click text=Save", ""), &["expect: text \"Gespeichert\""]);
}

fn shop(banner_when: &str) -> String {
    format!(
        "<button onclick=\"book.hidden = false; ask('later')\">Search</button><button id=book hidden onclick=note('booked')>Book</button>
        <dialog><p>We use cookies to count visits.</p><button onclick=\"send('/consent'); one('dialog').close()\">OK</button></dialog>
        <script>const ask = (when) => when == '{banner_when}' && one('dialog').showModal(); ask('at once')</script>"
    )
}

#[test]
fn cookie_banner_may_come_at_any_time_or_never() {
    let case = Case::new(&shop("at once"));
    has(&record(&case, "click text=OK\nclick text=Search\nclick text=Book", ""), &["whenever:"]);
    for (when, seen) in [
        ("at once", &["POST /consent", "booked"][..]),
        ("later", &["POST /consent", "booked"]),
        ("never", &["booked"]),
    ] {
        case.site.page("/", &shop(when)).forget();
        case.refrain.run(&["task.yaml"]).succeeds();
        case.saw(seen);
    }
}

#[test]
fn dialog_that_a_step_opens_or_that_writes_elsewhere_keeps_its_gate() {
    let dialog = "<dialog><p>We use cookies.</p><button onclick=\"send('/ship'); one('dialog').close()\">OK</button></dialog>";
    let opened = format!(
        "<button onclick=one('dialog').showModal()>Ship</button>{}",
        dialog.replace("/ship", "/cookies")
    );
    let basket = "<div style=position:fixed>We use butter in our cookies. <button onclick=\"send('/cookies/order'); parentNode.remove()\">OK</button></div>";
    let unprompted = format!("{dialog}<script>one('dialog').showModal()</script>");
    for (page, commands) in [
        (opened, "click text=Ship\nclick text=OK"),
        (unprompted, "click text=OK"),
        (basket.into(), "click text=OK"),
    ] {
        let flow = record(&Case::new(&page), commands, "");
        has(&flow, &["gate:"]);
        lacks(&flow, &["whenever", "allow"]);
    }
}

#[test]
fn panel_is_left_open_if_the_site_remembers_it() {
    let button = |is_open: bool| {
        format!(
            "<button aria-expanded={is_open} onclick=\"ariaExpanded = !(news.hidden = !news.hidden)\">Topics</button>
            <button id=news onclick=note('news') {}>News</button>",
            if is_open { "" } else { "hidden" }
        )
    };
    let details = |is_open: bool| {
        let open = if is_open { "open" } else { "" };
        format!(
            "<details {open}><summary>Topics</summary><button onclick=note('news')>News</button></details>"
        )
    };
    for page in [&button as &dyn Fn(bool) -> String, &details] {
        let case = Case::new(&page(false));
        record(&case, "click text=Topics\nclick text=News", "");
        for is_open in [false, true] {
            case.site.page("/", &page(is_open));
            replay(&case, &[]).succeeds();
            case.saw(&["news"]);
        }
    }
}

#[test]
fn named_value_is_found_inside_typed_text_a_route_and_a_target() {
    let case = Case::new(
        "<input aria-label=Filter onchange=note(value)><button onclick=note(textContent)></button>
        <script>(onhashchange = () => (one('button').textContent = 'Open ' + location.hash.split(/[/?]/)[2]))()</script>",
    );
    let commands =
        "goto '/#/runs/owl?q=tag%3Aowl'\nfill label=Filter \"name = 'owl'\"\nclick button";
    let flow = record(&case, commands, "-p run=owl");
    has(&flow, &["/#/runs/${run}?q=tag%3A${run}"]);
    replay(&case, &["-p", "run=elk"]).succeeds();
    case.saw(&["name = 'elk'", "Open elk"]);
}

#[test]
fn empty_cell_never_stands_for_the_example_and_an_optional_value_is_left_out() {
    let case = Case::new(
        "<input id=t aria-label=Title><input id=n aria-label=Note value=kept><input id=f type=file aria-label=Photo>
        <button onclick=\"note([t.value, n.value, f.files.length])\">Go</button>",
    );
    case.refrain.write("photo.txt", "a photo");
    let commands =
        "fill label=Title Jam\nfill label=Note 0\nclick '#f'\nupload photo.txt\nclick text=Go";
    record(&case, commands, "--optional note --optional photo");
    replay(&case, &[]).succeeds();
    case.saw(&["Jam,kept,0"]);
    case.site.forget();
    case.refrain.write("rows.csv", "title,note,photo\nInk,0,photo.txt\n,x,\n");
    case.sh("batch task.yaml rows.csv").exits(2).says("row 3, column `title`: it is empty");
    case.refrain.write("rows.csv", "title,note,photo\nInk,0,photo.txt\nPen,,\n");
    case.ok("batch task.yaml rows.csv");
    let mut seen = case.site.seen();
    seen.sort();
    assert_eq!(seen, ["Ink,0,1", "Pen,kept,0"]);
}

#[test]
fn target_of_a_command_is_kept_unless_it_leaves_out_the_row() {
    let case = Case::new(
        "<button data-testid=save>Save</button><table><tr><td>Mug<td><button>Delete</button></table>",
    );
    let flow = record(&case, "click 'testid \"save\"'\nclick 'button \"Delete\"'", "");
    has(&flow, &["click: testid \"save\"", "in: row \"Mug\""]);
}

#[test]
fn wildcard_does_not_stand_for_a_denial() {
    let case = Case::new(FORM);
    case.site.page("POST /add", "<p role=status>Order 12 placed.");
    record(&case, "fill label=Title Jam\nclick text=Create", "");
    case.site.page("POST /add", "<p role=status>Order 13 could not be placed.");
    replay(&case, &[]).fails(1, "E_EXPECT");
    let case = Case::new("<p>No items were deleted.<p>Issue “Not working” was created.");
    case.run(&["expect: text \"Issue “{*}” was created.\""]).succeeds();
    case.run(&["expect: text \"{*} items were deleted.\"\ntimeout: 1s"]).fails(1, "E_EXPECT");
}

#[test]
fn button_that_does_more_than_open_its_panel_is_always_pressed() {
    for (effect, before) in [("note('looked')", ""), ("0", "fill label=Name Elm")] {
        let page = format!(
            "<input aria-label=Name><button aria-expanded=false onclick=\"ariaExpanded = true; {effect}\">Look up</button>"
        );
        let flow = record(&Case::new(&page), &format!("{before}\nclick button"), "");
        has(&flow, &["click: button \"Look up\""]);
    }
}

#[test]
fn clicked_value_leaves_the_sites_own_folder_alone_and_a_records_number_stays_in_its_name() {
    let case = Case::new("");
    case.site
        .page("/admin/", "<a href=#>admin</a><button>Refund order <b class=badge>42</b></button>");
    case.ok("open {base}/admin/\nrecording-start\nclick a\nclick button");
    let flow = case.ok("recording-stop -p user=admin --no-rehearsal");
    has(&flow, &["goto: /admin/", "link \"${user}\"", "click: button \"Refund order 42\""]);
}

#[test]
fn draft_passes_at_any_time_beside_a_gate_for_any_title() {
    let page = |at_once: &str| {
        format!(
            "<input aria-label=Title oninput=put('Draft%20of%20new')><button onclick=put(one('input').value)>Save</button>
            <script>const put = (name) => fetch('/notes/' + name, {{ method: 'PUT' }}); {at_once}</script>"
        )
    };
    let case = Case::new(&page(""));
    record(&case, "fill label=Title Plan\nclick text=Save", "");
    case.site.page("/", &page("put('Draft%20of%20new')"));
    replay(&case, &["-p", "title=Trip"]).succeeds();
    assert_eq!(case.site.seen().last().unwrap(), "PUT /notes/Trip");
    // The allowed address is the gate's once it is the title, and any other always is.
    case.site.page("/", &page("put('Other')"));
    replay(&case, &[]).exits(3);
    case.site.page("/", &page(""));
    replay(&case, &["-p", "title=Draft of new"]).exits(3);
    case.saw(&[]);
}

#[test]
fn gate_holds_another_record_in_a_field_whatever_is_allowed() {
    let case = Case::new("<script>send('/api', new URLSearchParams('action=delete&user=ash'))</script>")
        .with("params: { user: { default: elm } }\nallow: [POST /api]\ngates: { go: ['POST /api action=delete user=${user}'] }");
    case.run(&[r#"expect: text "Nowhere", timeout: 30s"#]).exits(3);
    case.saw(&[]);
}

#[test]
fn pressed_draft_writes_of_two_kinds_and_an_id_of_another_record_stay_as_recorded() {
    let case = Case::new(
        "<input aria-label=Agent><button id=a onclick=send('/posts/7/draft').then(()=>location.reload())>Switch to draft</button>
        <button id=b onclick=\"for (const part of ['name', 'town']) fetch('/api/' + part, { method: 'PUT' })\">Give elm ticket #12</button>",
    );
    let flow = record(&case, "click '#a'\nfill label=Agent elm\nclick '#b'", "");
    has(&flow, &["PUT /api/name", "PUT /api/town", "ticket #12"]);
    lacks(&flow, &["allow:"]);
}

#[test]
fn call_beside_a_forms_own_write_may_be_missing_and_a_list_is_no_part_of_a_check() {
    let form = |beside: &str| {
        FORM.replace(
            "<form",
            &format!("<form onsubmit=\"{beside}.then(() => submit()); return false\""),
        )
    };
    let case = Case::new(&form("send('/parse')"));
    case.site
        .page("POST /parse", "")
        .page("POST /add", "<div class=notice>Titles were added: <ul><li>Ash<li>Elm</ul></div>");
    record(&case, "fill label=Title Jam\nclick text=Create", "");
    case.site
        .page("/", FORM)
        .page("POST /add", "<div class=notice>Titles were added: <ul><li>Elm<li>Ash</ul></div>");
    replay(&case, &[]).succeeds();
    case.saw(&["POST /add"]);
}
