//! Dialogs, tabs, history and downloads.

use refrain_tests::{Case, Reply};

use super::{GO, does};

const CONFIRM: &str = r#"<button onclick="note(confirm('Discard the draft?'))">Go</button>"#;

#[test]
fn confirm_is_answered_as_declared() {
    let case = Case::new(CONFIRM);
    case.run(&[r#"click: button "Go", dialog: accept"#, r#"click: button "Go", dialog: dismiss"#])
        .succeeds();
    assert_eq!(case.site.seen(), ["true", "false"]);
}

#[test]
fn undeclared_confirm_is_dismissed_and_fails_the_step() {
    let case = Case::new(CONFIRM);
    case.run(&[GO]).fails(1, "E_DIALOG").says("Discard the draft?");
    assert!(!case.site.seen().contains(&"true".to_owned()));
}

#[test]
fn prompt_gets_its_answer() {
    let page = r#"<button onclick="note(prompt('Name?', 'untitled'))">Go</button>"#;
    does(page, &[r#"click: button "Go", dialog: accept, answer: Plans"#], &["Plans"]);
}

#[test]
fn undeclared_alert_is_accepted() {
    does(r#"<button onclick="alert('Hello'); note('went on')">Go</button>"#, &[GO], &["went on"]);
}

#[test]
fn alert_on_load_is_accepted() {
    does(
        "<script>alert('Hello')</script><button onclick=note('clicked')>Go</button>",
        &[GO],
        &["clicked"],
    );
}

#[test]
fn warning_before_unload_is_accepted_as_declared() {
    let case = Case::new(
        "<a href=/next>Leave</a><script>onbeforeunload = event => event.preventDefault()</script>",
    );
    case.site.page("/next", "<button onclick=note('left')>Go</button>");
    case.run(&[r#"click: link "Leave", dialog: accept"#, GO]).succeeds();
    case.saw(&["left"]);
}

const WHERE: &str = "<button onclick=note(location.pathname)>Go</button>";
const OPEN: &str = r#"click: link "Open", opens: tab"#;

fn two_pages(link: &str) -> Case {
    let case = Case::new(&format!("<a {link}>Open</a> {WHERE}"));
    case.site
        .page("/second", &format!(r#"{WHERE} <button onclick="window.close()">Close</button>"#));
    case
}

#[test]
fn steps_follow_a_new_tab() {
    let case = two_pages("href=/second target=_blank");
    case.run(&[OPEN, GO]).succeeds();
    case.saw(&["/second"]);
}

#[test]
fn tabs_are_switched_and_closed() {
    let case = two_pages("href=/second target=_blank");
    case.run(&[OPEN, "tab: 1", GO, "tab: 2", GO, "tab: close", GO]).succeeds();
    assert_eq!(case.site.seen(), ["/", "/second", "/"]);
}

#[test]
fn popup_that_closes_itself_returns_to_its_opener() {
    let case = two_pages(r#"href=# onclick="window.open('/second', '', 'width=400,height=300')""#);
    case.run(&[OPEN, GO, r#"click: button "Close""#, GO]).succeeds();
    assert_eq!(case.site.seen(), ["/second", "/"]);
}

#[test]
fn tab_that_never_opens_fails_the_step() {
    two_pages("href=#").run(&[&format!("{OPEN}, timeout: 2s")]).fails(1, "E_EXPECT");
}

#[test]
fn back_and_forward() {
    let case = two_pages("href=/second");
    case.run(&[r#"click: link "Open""#, "go: back", GO, "go: forward", GO]).succeeds();
    assert_eq!(case.site.seen(), ["/", "/second"]);
}

#[test]
fn reload() {
    does("<script>note('loaded')</script>", &["go: reload"], &["loaded", "loaded"]);
}

const FIGURES: &str = "month,total\nmay,12\n";

fn downloads(link: &str) {
    let case = Case::new(&format!("<a {link}>Export</a>"))
        .with("capabilities: [download]")
        .with("outputs: [figures]");
    let file = Reply::bytes("text/csv", FIGURES)
        .with_header("content-disposition", "attachment; filename=may.csv");
    case.site.reply("/export", file.after_millis(300));
    let path =
        case.run(&[r#"click: link "Export", download: figures"#]).succeeds().output("figures");
    let path = path.as_str().unwrap();
    assert!(path.ends_with("may.csv"), "{path}");
    assert_eq!(case.refrain.read(path), FIGURES);
}

#[test]
fn download_becomes_an_output() {
    downloads("href=/export");
}

#[test]
fn download_from_a_new_tab() {
    downloads("href=/export target=_blank");
}

#[test]
fn download_made_by_the_page() {
    downloads(
        r#"href=# download=may.csv onclick="href = window.URL.createObjectURL(new Blob(['month,total\nmay,12\n']))""#,
    );
}

#[test]
fn download_needs_its_capability() {
    let case = Case::new("<a href=/export>Export</a>");
    case.run(&[r#"click: link "Export", download: figures"#]).fails(2, "E_FLOW").says("download");
}
