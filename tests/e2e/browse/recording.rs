//! From commands, and a person's actions between them, to a flow that replays.

use refrain_tests::real::Django;
use refrain_tests::{Browser, Case, Desktop, Refrain, wait_until};

use super::{has, lacks};

#[test]
fn a_django_task_is_explored_recorded_compiled_and_replayed_with_a_new_parameter() {
    let (refrain, django) = (Refrain::default(), Django::start("4.2"));
    django.add_users(&["bob", "carol", "alice.carol"]);
    refrain.secret("admin_password", Django::PASSWORD);
    refrain.ok(&format!("open {}/admin/auth/user/\nrecording-start", django.base));
    for (line, element) in [
        ("fill REF admin", "textbox \"Username:\""),
        ("fill REF --secret admin_password", "textbox \"Password:\""),
        ("click REF", "button \"Log in\""),
        ("fill REF bob --submit", "textbox \"Search\""),
        ("click REF", "link \"bob\""),
        ("click REF", "link \"Delete\""),
        ("click REF", "button \"Yes, I’m sure\""),
    ] {
        refrain.ok(&line.replace("REF", &refrain.ref_of(element)));
    }
    has(
        &refrain.ok(
            "expect --text 'was deleted successfully'\nrecording-stop -o delete.yaml -p user=bob",
        ),
        &["gates    delete"],
    );
    has(
        &refrain.read("delete.yaml"),
        &[
            "secret: admin_password",
            "link \"${user}\"",
            "POST /admin/auth/user/*/delete/",
            "expect: text",
        ],
    );
    refrain.ok("close\ncompile delete.yaml -o delete.wasm");
    refrain.run(&["delete.wasm", "-p", "user=carol"]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(django.users(), ["admin", "alice.carol", "carol"]);
    refrain.run(&["delete.wasm", "-p", "user=carol", "--approve", "delete"]).succeeds();
    assert_eq!(django.users(), ["admin", "alice.carol"]);
}

#[test]
fn each_kind_of_command_replays() {
    let page = r#"<select aria-label=Size onchange=note(value)><option>S<option>L</select><label><input type=checkbox onchange=note('gift')>Gift</label>
        <input aria-label=Name onchange=note(value)><input type=file aria-label=File onchange="note(files[0].name)">
        <button onclick="note(prompt('Who?'))">Ask</button><a href=/two target=_blank>Pop</a>"#;
    let case = Case::new(page);
    case.site
        .page("/two", "<button ondblclick=\"send('/pay')\">Pay</button>")
        .page("/three", "<p>Three</p>");
    case.refrain.write("in.txt", "x");
    case.ok("open\nrecording-start\ngoto {base}/\nselect label=Size L\ncheck label=Gift\nclick label=Name\ntype Ada\npress Tab\nclick label=File\nupload in.txt
        click text=Ask\ndialog-accept Bo\nclick text=Pop\ntab-select 1\ndblclick text=Pay\ntab-close\ngoto /three");
    case.ok(&format!("expect {}\ngo-back\nexpect --url /", case.refrain.ref_of("Three")));
    case.sh("click text=Nothing --timeout 100").exits(1);
    has(&case.ok("fetch /aside --body x"), &["cannot repeat `fetch`"]);
    case.ok("recording-stop -o task.yaml");
    let seen = ["L", "gift", "Ada", "in.txt", "Bo", "POST /pay"];
    case.closes_having_seen(&[&seen[..], &["POST /aside"]].concat());
    let flow = case.refrain.read("task.yaml");
    has(&flow, &["opens: tab", "gate: pay", "go: back", "expect: text \"Three\""]);
    lacks(&flow, &["Nothing", "aside", "ref "]);
    case.site.forget();
    case.refrain.run(&["task.yaml", "--yes", "-p", "file=in.txt"]).succeeds();
    case.saw(&seen);
}

#[test]
fn a_persons_own_actions_are_recorded_between_commands() {
    let page = r#"<title>Task</title><input aria-label=Name style="position:fixed;inset:0 0 50%;width:100%" onchange=note(value)>
        <div style="position:fixed;top:50%"><button onclick="send('/pay')">Pay</button><input aria-label=City onchange=note(value)></div>"#;
    let (case, desktop) = (Case::on(Browser::Full, page), Desktop::start());
    case.refrain.env("DISPLAY", desktop.display());
    case.ok("open {base}/ --headed\nrecording-start\nfill label=City Oslo");
    desktop.focus_window("Task");
    desktop.click((300, 250));
    desktop.type_text("Ada");
    wait_until("the typing to arrive", || case.ok("snapshot").contains(": Ada"));
    let flow = case.ok("click text=Pay\n--raw recording-stop");
    case.closes_having_seen(&["Oslo", "Ada", "POST /pay"]);
    assert_eq!(flow.matches("\n  - ").count(), 4, "{flow}");
    case.site.forget();
    case.refrain.write("task.yaml", flow).run(&["task.yaml", "--yes", "-p", "name=Bo"]).succeeds();
    case.saw(&["Oslo", "Bo", "POST /pay"]);
}

#[test]
fn a_file_that_cannot_be_written_loses_no_recording() {
    let case = Case::new("<button>Go</button>").open("");
    case.sh("recording-stop").exits(1).says("nothing is being recorded");
    case.refrain.write("taken.yaml", "mine").ok("recording-start\nclick button");
    case.sh("recording-start").exits(1).says("under way");
    case.sh("recording-stop -o taken.yaml").exits(1).says("--force");
    case.sh("recording-stop -o missing/task.yaml").exits(1).says("folder");
    has(&case.ok("recording-stop"), &["click: button \"Go\""]);
    assert_eq!(case.refrain.read("taken.yaml"), "mine");
}

#[test]
fn a_step_can_be_recorded_without_sending_its_write() {
    let case = Case::new(super::PAY_FORM).open("--writes deny");
    case.ok("recording-start");
    case.sh("click text=Pay").exits(3).says("the step is kept");
    case.ok("recording-stop -o task.yaml");
    case.closes_having_seen(&[]);
    case.refrain.run(&["task.yaml"]).fails(3, "E_APPROVAL_REQUIRED");
    case.refrain.run(&["task.yaml", "--approve", "pay"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn flow_that_lacks_a_dropped_file_refuses_to_run() {
    let case = Case::new(
        r#"<p ondragover="return false" ondrop="return false">Zone</p><button onclick="send('/send')">Send</button>"#,
    );
    case.refrain.write("in.txt", "x");
    let case = case.open("");
    case.ok("recording-start\ndrop text=Zone --path in.txt\nclick text=Send");
    case.ok("recording-stop -o task.yaml --no-rehearsal");
    case.closes_having_seen(&["POST /send"]);
    case.site.forget();
    case.refrain.run(&["task.yaml", "--yes"]).exits(1).says("What was dropped is not recorded");
    case.saw(&[]);
}

#[test]
fn a_link_with_a_name_of_its_own_follows_the_row_that_a_parameter_picks() {
    let entry = |(date, payee)| {
        format!(
            "<li><a href=# onclick=\"note('{payee}')\">{date}</a> <b>{payee}</b> <i>Supplies</i>"
        )
    };
    let entries = [("2031-03-11", "Tea shop"), ("2031-04-02", "Bakery")].map(entry).concat();
    let case = Case::new(&format!("<ol>{entries}</ol>"));
    case.ok("open {base}/\nrecording-start\nclick text=2031-03-11");
    case.ok("recording-stop -o task.yaml -p 'payee=Tea shop'");
    case.closes_having_seen(&["Tea shop"]);
    case.site.forget();
    case.refrain.run(&["task.yaml", "-p", "payee=Bakery"]).succeeds();
    case.saw(&["Bakery"]);
}
