//! Where a checkpoint is not enough, a resume stops and says so.

use refrain_tests::{Case, Reply};

use super::{PAY, SHIP, SHOP, killed_after_paying, resume};

const PAY_FORM: &str = "<form method=post action=/pay><button>Pay</button></form>";

#[track_caller]
fn is_refused(case: &Case, steps: &[&str], why: &str) {
    resume(case, &killed_after_paying(case, steps), &["--yes"]).fails(1, "E_RESUME").says(why);
    case.saw(&["POST /pay"]);
}

#[test]
fn page_that_answered_a_post() {
    let case = Case::new(PAY_FORM);
    case.site.page("/pay", SHOP);
    is_refused(&case, &[PAY, SHIP], "cannot be loaded again");
}

#[test]
fn page_that_answered_a_post_is_not_needed_before_a_goto() {
    let case = Case::new(PAY_FORM);
    case.site.page("/pay", "Paid").page("/order", SHOP);
    resume(&case, &killed_after_paying(&case, &[PAY, "goto: /order", SHIP]), &["--yes"]).succeeds();
    case.saw(&["POST /pay", "POST /ship"]);
}

#[test]
fn step_that_made_some_of_its_writes() {
    let case = Case::new(SHOP);
    let both = r#"click: button "Pay", gate: pay, writes: [POST /pay, POST /ship], timeout: 3s"#;
    let run = case.run_with(&[both], &["--yes"]).fails(1, "E_WRITE_MISSING").run_id();
    resume(&case, &run, &["--yes"]).fails(1, "E_RESUME").says("not POST /ship");
    case.saw(&["POST /pay"]);
}

#[test]
fn input_that_the_reload_lost() {
    let case = Case::new(
        r#"<button onclick="send('/pay')">Pay</button>
        <form method=post action=/ship><label>Street <input name=street></label><button>Ship</button></form>"#,
    );
    is_refused(&case, &[r#"fill: label "Street", value: Elm"#, PAY, SHIP], "Street");
}

#[test]
fn state_that_only_the_old_page_had() {
    let case = Case::new(
        r#"<button onclick="send('/pay').then(() => one('[hidden]').hidden = false)">Pay</button>
        <button hidden onclick="send('/ship')">Ship</button>"#,
    );
    is_refused(&case, &[PAY, &format!("{SHIP}, timeout: 3s")], "on the restored page");
}

#[test]
fn other_tabs() {
    let case = Case::new(&format!("{SHOP}<a href=/till target=_blank>Till</a>"));
    case.site.page("/till", SHOP);
    is_refused(&case, &[r#"click: link "Till", opens: tab"#, PAY, "tab: 1", SHIP], "other tabs");
}

#[test]
fn history() {
    let case = Case::new(SHOP);
    case.site.page("/till", SHOP);
    is_refused(&case, &["goto: /till", PAY, "go: back", SHIP], "history");
}

#[test]
fn checkpoint_that_is_gone() {
    let case = Case::new(SHOP);
    let run = killed_after_paying(&case, &[PAY, SHIP]);
    std::fs::remove_dir_all(case.refrain.home().join("checkpoints")).unwrap();
    resume(&case, &run, &["--yes"]).fails(1, "E_RESUME").says("there is none");
    case.saw(&["POST /pay"]);
}

#[test]
fn page_that_would_repeat_a_gated_get_is_not_loaded() {
    let case = Case::new("<a href=/pay>Pay</a>");
    case.site.reply("/pay", Reply::page(SHOP));
    let run =
        killed_after_paying(&case, &[r#"click: link "Pay", gate: pay, writes: [GET /pay]"#, SHIP]);
    resume(&case, &run, &["--yes"]).fails(1, "E_RESUME").says("cannot be loaded again");
    assert_eq!(case.site.requests().iter().filter(|request| request.path == "/pay").count(), 1);
}
