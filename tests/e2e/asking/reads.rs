//! `reads` in a flow, and what the recorder proposes.

use refrain_tests::{Case, Reply};

use super::{calls, rpc_case};
use crate::browse::{has, lacks};

const READS: &str = "reads: [POST /rpc method=search]";
const DELETE: &str = r#"click: button "Delete", gate: delete, writes: [POST /rpc method=delete]"#;

#[test]
fn read_passes_in_a_dry_run_and_is_not_listed_as_sent() {
    let case = rpc_case(
        r#"<script>rpc('search', 'search'); send('/login')</script><button onclick="rpc('delete')">Delete</button>"#,
    );
    let case = case.with(READS).with("allow: [POST /login]");
    case.run_with(&[DELETE], &["--dry-run"]);
    assert_eq!(calls(&case), ["search", "search"]);
    lacks(&case.refrain.call(&["run", "flow.yaml"]).exits(3).stderr, &["Already sent"]);
    case.refrain.call(&["inspect", "flow.yaml"]).says("Takes for reads").says("method=search");
}

#[test]
fn batch_is_a_read_only_if_all_of_it_is() {
    let case = rpc_case("<script>rpc('search', 'delete')</script>").with(READS);
    case.run(&[r#"expect: text "Nowhere", timeout: 30s"#]).fails(3, "E_APPROVAL_REQUIRED");
    assert!(calls(&case).is_empty());
}

#[test]
fn each_write_of_a_batch_needs_its_own_place_in_the_ticket() {
    for (batch, status, sent) in [("'delete', 'search'", 0, 2), ("'delete', 'delete'", 3, 0)] {
        let case =
            rpc_case(&format!(r#"<button onclick="rpc({batch})">Delete</button>"#)).with(READS);
        case.run_with(&[DELETE], &["--yes"]).exits(status);
        assert_eq!(calls(&case).len(), sent);
    }
}

#[test]
fn recording_of_an_rpc_app_asks_once_and_covers_no_other_call() {
    let page = r#"<script>rpc('user.get_preferences')</script><button onclick="rpc('depot.search').then(() => rpc('depot.read'))">Depots</button>
        <button onclick="rpc('depot.delete').then(() => rpc('depot.search'))">Delete</button>"#;
    let case = rpc_case(page).open("");
    case.ok(
        "recording-start\nclick text=Depots\nclick text=Delete\nrecording-stop -o task.yaml\nclose",
    );
    case.site.forget();
    case.refrain.run(&["task.yaml"]).fails(3, "E_APPROVAL_REQUIRED").says("delete");
    assert!(!calls(&case).contains(&"depot.delete".into()));
    case.refrain.run(&["task.yaml", "--yes"]).succeeds();
    assert!(calls(&case).contains(&"depot.delete".into()));

    case.site.page("/", &format!("{}<script>rpc('user.delete')</script>{page}", super::RPC));
    case.refrain.run(&["task.yaml", "--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    assert!(!calls(&case).contains(&"user.delete".into()));
}

#[test]
fn recorded_link_that_deletes_is_gated() {
    let case = Case::new("<a href='/posts?do=trash&id=4&nonce=ab12cd34ef'>Bin</a>").open("");
    case.site.reply("/posts", Reply::redirect(302, "/note?text=binned"));
    has(
        &case.ok("recording-start\nclick text=Bin\nrecording-stop -o task.yaml"),
        &["gates    bin"],
    );
    case.ok("close");
    case.site.forget();
    case.refrain.run(&["task.yaml", "--dry-run"]);
    case.saw(&[]);
    case.refrain.run(&["task.yaml", "--yes"]).succeeds();
    case.saw(&["binned"]);
}
