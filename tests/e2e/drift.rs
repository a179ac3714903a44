//! A page that has changed: a fingerprint finds the same element, or the step is refused.

use refrain_tests::{Case, Outcome};

/// Learns the step's fingerprint on one page, and then serves another.
fn drifted(before: &str, after: &str, step: &str) -> Case {
    let case = Case::new(before);
    case.run_with(&[step], &["--update", "--yes"]).succeeds();
    change_page(&case, after);
    case
}

fn change_page(case: &Case, page: &str) {
    case.site.page("/", page).forget();
}

fn run_again(case: &Case, options: &[&str]) -> Outcome {
    case.refrain.run(&[&["flow.yaml"], options].concat())
}

#[track_caller]
fn is_repaired(before: &str, after: &str, step: &str) {
    let case = drifted(before, after, step);
    let outcome = run_again(&case, &[]).succeeds();
    case.saw(&["right"]);
    assert!(outcome.stderr.to_lowercase().contains("repair"), "the repair was not reported");
}

#[track_caller]
fn is_refused(before: &str, after: &str, step: &str) {
    let case = drifted(before, after, &format!("{step}, timeout: 3s"));
    let outcome = run_again(&case, &[]);
    case.saw(&[]);
    outcome.exits(1);
}

const RIGHT: &str = "onclick=note('right')";
const WRONG: &str = "onclick=note('wrong')";

#[test]
fn button_with_the_same_id_gains_words() {
    let page =
        |words| format!("<button id=print {RIGHT}>{words}</button> <button {WRONG}>Share</button>");
    is_repaired(&page("Print"), &page("Print this page"), r#"click: button "Print""#);
}

#[test]
fn field_with_the_same_name_is_reworded() {
    let page = |label| {
        format!(
            "<label>Fax <input name=fax type=tel oninput=note('wrong')></label>
            <label>{label} <input name=phone type=tel oninput=note('right')></label>"
        )
    };
    is_repaired(
        &page("Telephone"),
        &page("Number to call"),
        r#"fill: label "Telephone", value: 5"#,
    );
}

#[test]
fn link_to_the_same_place_is_reworded() {
    let page =
        |words| format!("<a href=/note?text=wrong>About</a> <a href=/note?text=right>{words}</a>");
    is_repaired(&page("Help"), &page("Support"), r#"click: link "Help""#);
}

#[test]
fn button_becomes_a_link() {
    is_repaired(
        &format!("<button id=share {RIGHT}>Share</button> <button {WRONG}>Copy</button>"),
        &format!(
            "<footer><button {WRONG}>Copy</button> <a id=share href=# {RIGHT}>Share</a></footer>"
        ),
        r#"click: button "Share""#,
    );
}

fn generated_ids(open: u32, close: u32) -> String {
    format!(
        "<button id=mui-{open} {RIGHT}>Open</button> <button id=mui-{close} {WRONG}>Close</button>"
    )
}

#[test]
fn generated_ids_change() {
    is_repaired(&generated_ids(11, 12), &generated_ids(58, 59), r##"click: css "#mui-11""##);
}

#[test]
fn selector_now_matches_a_neighbour() {
    is_repaired(&generated_ids(11, 12), &generated_ids(10, 11), r##"click: css "#mui-11""##);
}

#[test]
fn neighbour_in_the_place_of_a_removed_button_is_refused() {
    let wipe = format!("<button class=tool {WRONG}>Wipe</button>");
    is_refused(
        &format!("<button class=tool>Back up</button>{wipe}"),
        &wipe,
        r#"click: button "Back up""#,
    );
}

#[test]
fn selector_that_now_matches_only_a_neighbour_is_refused() {
    let wipe = format!("<button {WRONG}>Wipe</button>");
    is_refused(
        &format!("<button>Back up</button>{wipe}"),
        &wipe,
        r#"click: css "button:first-of-type""#,
    );
}

#[test]
fn entry_with_another_number_is_refused() {
    let page = |number| format!("<ol><li><a href=# {WRONG}>Ticket {number}</a></ol>");
    is_refused(&page(2210), &page(2218), r#"click: link "Ticket 2210""#);
}

#[test]
fn toggle_that_now_means_the_opposite_is_refused() {
    let page = |words| format!("<button id=lock name=lock {WRONG}>{words}</button>");
    is_refused(&page("Lock"), &page("Unlock"), r#"click: button "Lock""#);
}

#[test]
fn button_that_gains_words_with_nothing_else_to_go_by_is_refused() {
    let page = |words| format!("<button {WRONG}>{words}</button>");
    is_refused(&page("Clear"), &page("Clear everything"), r#"click: button "Clear""#);
}

#[test]
fn two_equal_candidates_are_refused() {
    let link = |words| format!("<a href=/note?text=wrong>{words}</a> ");
    is_refused(&link("Help"), &(link("Support") + &link("Contact")), r#"click: link "Help""#);
}

fn section(heading: &str, content: &str) -> String {
    format!("<div><h2>{heading}</h2>{content}<p>More</p></div>")
}

#[test]
fn same_words_in_another_section_do_not_stand_in_for_a_selector() {
    let before = section("Draft", &format!("<button id=one {RIGHT}>Send</button>"));
    let other = section("Invoices", &format!("<button id=two {WRONG}>Send</button>"));
    let step = r##"click: css "#one""##;
    is_refused(&before, &(section("Draft", "") + &other), step);
    is_repaired(&before, &(other + &before.replace("id=one", "id=three")), step);
}

#[test]
fn field_with_the_same_name_in_another_section_is_refused() {
    let field = |label| format!("<label>{label} <input name=title oninput=note('wrong')></label>");
    is_refused(
        &section("Post", &field("Title")),
        &(section("Post", "") + &section("Blog", &field("Blog title"))),
        r#"fill: label "Title", value: 5"#,
    );
}

#[test]
fn checkbox_with_the_same_name_that_now_says_the_opposite_is_refused() {
    let page = |label| format!("<label><input type=checkbox name=mail {WRONG}> {label}</label>");
    for (before, after) in [("Show my address", "Hide my address"), ("Subscribe", "Unsubscribe")] {
        is_refused(&page(before), &page(after), &format!(r#"check: label "{before}""#));
    }
}

#[test]
fn decoration_may_go_but_not_be_swapped() {
    let page = |words| format!("<button {RIGHT}>{words}</button>");
    is_repaired(&page("▾ Filters"), &page("Filters"), r#"click: button "▾ Filters""#);
    is_refused(&page("Move ↑"), &page("Move ↓"), r#"click: button "Move ↑""#);
}

#[test]
fn position_that_now_holds_another_row_is_refused() {
    let row = |name| format!("<li>{name} <input type=checkbox {WRONG}>");
    is_refused(&(row("Tea") + &row("Rum")), &(row("Rum") + &row("Tea")), "click: checkbox nth 2");
}

#[test]
fn position_among_twins_that_have_moved_or_become_fewer_is_refused() {
    let page = |sizes: &[&str]| -> String {
        sizes.iter().map(|size| format!("<button {size} {WRONG}>Title</button>")).collect()
    };
    let step = r#"click: button "Title" nth 1"#;
    let (large, small) = ("data-size=large", "data-size=small");
    is_refused(&page(&[large, small]), &page(&[small, large]), step);
    is_refused(&page(&["", ""]), &page(&[""]), step);
}

#[test]
fn position_among_twins_that_are_unchanged_is_followed() {
    let page = format!("<button {WRONG}>Title</button> <button {RIGHT}>Title</button>");
    let case = drifted(&page, &format!("<p>New</p>{page}"), r#"click: button "Title" nth 2"#);
    run_again(&case, &[]).succeeds();
    case.saw(&["right"]);
}

#[test]
fn newcomer_that_takes_the_words_of_a_link_that_is_still_there_is_refused() {
    let link = |words, to| format!("<a href=/note?text={to}>{words}</a> ");
    let after = link("Wiki pages", "right") + &link("Wiki", "wrong");
    is_refused(&link("Wiki", "right"), &after, r#"click: link "Wiki""#);
}

#[test]
fn another_field_with_the_same_label_in_another_section_is_refused() {
    let field = |name| format!("<label>City <input name={name} oninput=note('wrong')></label>");
    is_refused(
        &section("Delivery", &field("delivery")),
        &(section("Delivery", "") + &section("Billing", &field("billing"))),
        r#"fill: label "City", value: 5"#,
    );
}

#[test]
fn same_step_on_another_record_is_no_drift() {
    let page = |who| section(who, &format!("<button name=greet-{who} {RIGHT}>Greet</button>"));
    let case = drifted(&page("ann"), &page("bob"), r#"click: button "Greet""#);
    run_again(&case, &[]).succeeds();
    case.saw(&["right"]);
}

#[test]
fn update_for_one_row_leaves_the_flow_fit_for_another() {
    let row = |who| {
        format!("<li><b>{who}</b> <input type=checkbox name=who value={who} onclick=note(value)>")
    };
    let case = Case::new(&(row("ann") + &row("bob"))).with("params: { who: { type: string } }");
    let step = r#"click: 'css "input" in listitem "${who}"'"#;
    case.run_with(&[step], &["--update", "--param", "who=ann"]).succeeds();
    let flow = case.refrain.read("flow.yaml");
    assert!(flow.contains("fingerprints") && !flow.contains("ann"), "{flow}");
    run_again(&case, &["--param", "who=bob"]).succeeds();
    case.saw(&["ann", "bob"]);
}

#[test]
fn text_from_a_parameter_is_never_repaired() {
    let page = |name| format!("<a id=person href=/note?text=opened>{name}</a>");
    let case = Case::new(&page("ann")).with("params: { who: { type: string, default: ann } }");
    case.run_with(&["click: link \"${who}\"\n timeout: 3s"], &["--update"]).succeeds();
    change_page(&case, &page("ann lee"));
    run_again(&case, &[]).fails(1, "E_NOT_FOUND");
    case.saw(&[]);
}

fn repaired_gate() -> Case {
    let page =
        |words| format!(r#"<button id=buy name=buy onclick="send('/buy')">{words}</button>"#);
    drifted(
        &page("Buy"),
        &page("Buy today"),
        r#"click: button "Buy", gate: buy, writes: [POST /buy]"#,
    )
}

#[test]
fn flags_do_not_approve_a_repaired_gate() {
    let case = repaired_gate();
    run_again(&case, &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn person_can_approve_a_repaired_gate() {
    let case = repaired_gate();
    let mut run = case.refrain.spawn(&["run", "flow.yaml", "--json", "--wait"]);
    assert!(run.approve().to_string().contains("Buy today"));
    run.wait().succeeds();
    case.saw(&["POST /buy"]);
}

#[test]
fn repaired_step_that_writes_with_no_gate_needs_a_person() {
    let page = |words| format!(r#"<button id=save onclick="send('/save')">{words}</button>"#);
    let case = drifted(
        &page("Save"),
        &page("Save draft"),
        r#"click: button "Save", writes: [POST /save]"#,
    );
    run_again(&case, &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

const COMMENTED: &str = r#"# Prints the week's plan.
refrain: 1
name:    print-plan   # aligned by hand
base: "{base}"

steps:
    # Start at the top.
    - goto: /

    - { click: button "Print", timeout: 5s }   # the one on the left
"#;

fn commented() -> (Case, String) {
    let case = Case::new(&format!("<button id=print {RIGHT}>Print</button>"));
    let flow = case.site.fill_in(COMMENTED);
    case.refrain.write("flow.yaml", &flow);
    (case, flow)
}

#[test]
fn update_adds_fingerprints_at_the_end_and_keeps_the_rest() {
    let (case, flow) = commented();
    run_again(&case, &["--update"]).succeeds();
    let updated = case.refrain.read("flow.yaml");
    assert!(
        updated.strip_prefix(&flow).is_some_and(|added| added.contains("fingerprints")),
        "{updated}"
    );
    run_again(&case, &["--update"]).succeeds();
    assert_eq!(case.refrain.read("flow.yaml"), updated);
}

#[test]
fn update_writes_a_repair_in_place() {
    let (case, flow) = commented();
    run_again(&case, &["--update"]).succeeds();
    change_page(&case, &format!("<button id=print {RIGHT}>Print plan</button>"));
    run_again(&case, &["--update"]).succeeds();
    let updated = case.refrain.read("flow.yaml");
    assert!(updated.starts_with(&flow.replace(r#""Print""#, r#""Print plan""#)), "{updated}");
}

#[test]
fn flow_is_untouched_without_update() {
    let (case, flow) = commented();
    run_again(&case, &[]).succeeds();
    assert_eq!(case.refrain.read("flow.yaml"), flow);
}

#[test]
fn update_makes_a_gate_of_an_approved_write() {
    let case = Case::new(r#"<button onclick="send('/buy')">Buy</button>"#);
    let mut run = case.spawn(&[r#"click: button "Buy""#], &["--update", "--wait"]);
    run.approve();
    run.wait().succeeds();
    run_again(&case, &[]).fails(3, "E_APPROVAL_REQUIRED");
    run_again(&case, &["--yes"]).succeeds();
    case.saw(&["POST /buy", "POST /buy"]);
}

#[test]
fn link_with_the_same_id_and_address_may_be_translated_but_not_reversed() {
    let page = |words, note| format!("<a id=act href=#act onmousedown={note}>{words}</a>");
    let step = r#"click: link "Hide list""#;
    is_repaired(
        &page("Hide list", "note('right')"),
        &page("Liste ausblenden", "note('right')"),
        step,
    );
    for words in ["Show list", "Reveal"] {
        is_refused(&page("Hide list", "note('right')"), &page(words, "note('wrong')"), step);
    }
}

#[test]
fn link_elsewhere_with_a_count_or_a_newcomer_without_the_arrow_is_no_successor() {
    let counted = "<a href=#own onmousedown=note('wrong')>Issues <b class=badge>9</b></a>";
    is_refused(&format!("<a href=#all>Issues</a>{counted}"), counted, r#"click: link "Issues""#);
    let after = format!("<button>Sort (optional)</button><button {WRONG}>Sort</button>");
    is_refused("<button>↓ Sort</button>", &after, r#"click: button "↓ Sort""#);
}
