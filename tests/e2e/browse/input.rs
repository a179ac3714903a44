//! Input, dialogs, choosers, tabs and downloads.

use refrain_tests::{Browser, Case, Reply, on_both_browsers};

use super::has;

on_both_browsers!(
    a_dialog_waits_for_its_own_command,
    files_go_in_and_come_out,
    tabs_and_popups_are_listed_and_switched
);

fn a_dialog_waits_for_its_own_command(browser: Browser) {
    let page = r#"<button onclick="note(`${confirm('Sure?')} ${prompt('Who?', 'me')}`)">Ask</button><input aria-label=Name oninput="alert('Typed')">"#;
    let case = Case::on(browser, page).open("");
    has(
        &case.ok("click text=Ask"),
        &[
            "### Modal state\n- [\"confirm\" dialog with message \"Sure?\"]: can be handled by dialog-accept or dialog-dismiss",
            "### Events\n- Dialog",
        ],
    );
    case.sh("click text=Ask --json").fails(1, "E_DIALOG");
    has(&case.ok("dialog-dismiss"), &["\"prompt\" dialog"]);
    case.ok("dialog-accept Ada\nclick text=Ask\ndialog-accept\ndialog-accept");
    case.sh("dialog-accept --json").fails(1, "E_DIALOG");
    case.ok("click label=Name");
    case.sh("type ab --json").fails(1, "E_DIALOG").says("before the step was done");
    case.ok("dialog-accept");
    case.site.page("/loud", "<script>alert('Hello')</script><p>Loaded");
    has(&case.ok("goto /loud"), &["\"alert\" dialog"]);
    has(&case.ok("dialog-accept\nsnapshot"), &["Loaded"]);
    case.closes_having_seen(&["false Ada", "true me"]);
}

fn files_go_in_and_come_out(browser: Browser) {
    let page = r#"<input type=file aria-label=File onchange="files[0].text().then(note)"><a href=/report>Report</a><a href=/plain download=../named.txt>Named</a>
        <div ondragover="event.preventDefault()" ondrop="event.preventDefault(); note(`${event.dataTransfer.files[0]?.name} ${event.dataTransfer.getData('text/plain')}`)">Zone</div>"#;
    let case = Case::on(browser, page).open("");
    case.site.reply(
        "/report",
        Reply::bytes("text/csv", "a,b")
            .with_header("content-disposition", "attachment; filename=report.csv"),
    );
    case.site.reply("/plain", Reply::bytes("text/plain", "plain"));
    case.refrain.write("in.txt", "content");
    case.sh("upload in.txt").exits(1).says("no file chooser");
    has(&case.ok("click label=File"), &["- [File chooser]: can be handled by upload"]);
    case.sh("press a").exits(1).says("file chooser is open");
    case.sh("upload missing.txt").exits(1).says("missing.txt");
    case.ok("upload in.txt\nclick label=File\nupload\ndrop text=Zone --path in.txt\ndrop text=Zone --data text/plain=a=b");
    has(&case.ok("click text=Report"), &["Downloaded file report.csv to \".refrain/report.csv\""]);
    has(&case.ok("click text=Named"), &["Downloaded file"]);
    assert_eq!(case.refrain.read(".refrain/report.csv"), "a,b");
    case.closes_having_seen(&["content", "in.txt ", "undefined a=b"]);
}

fn tabs_and_popups_are_listed_and_switched(browser: Browser) {
    let case = Case::on(browser, "<title>One</title><a href=/two target=_blank>Pop</a>").open("");
    case.site.page("/two", "<title>Two</title><button onclick=note('two')>Go</button>");
    has(
        &case.ok("click text=Pop"),
        &["### Open tabs\n- 0: (current) [One]", "- 1: [Two]", "Popup opened as tab 1"],
    );
    has(&case.ok("tab-select 1\nclick button\ntab-new {base}/"), &["- 2: (current) [One]"]);
    case.sh("tab-select 3").exits(1);
    has(&case.ok("tab-close 0\ntab-close"), &["- 0: (current) [Two]"]);
    has(&case.ok("tab-close"), &["- 0: (current) [](about:blank)"]);
    case.ok("goto {base}/\ngoto /two\ngo-back\ngo-forward\nreload\nclick button");
    case.closes_having_seen(&["two", "two"]);
}

#[test]
fn keys_and_buttons_stay_down_between_commands() {
    let page = r#"<body style="margin:0;height:3000px"><div style=height:100px onmouseup="note(`${event.button} ${event.shiftKey} ${event.ctrlKey} ${event.detail}`)">Pad</div>
        <input aria-label=Name onchange=note(value)><script>onscrollend = () => note(`scrolled ${scrollY}`)</script>"#;
    let case = Case::new(page).open("");
    case.ok("keydown Shift\nclick text=Pad\nkeyup Shift\nclick text=Pad middle --modifiers ControlOrMeta\nclick text=Pad right");
    case.ok("mousemove 10 10\nmousedown\nmouseup\ndblclick text=Pad");
    case.ok("fill label=Name '- 5'\npress Minus\ntype 'é x'\npress Backspace\nkeydown KeyB\nkeyup KeyB\npress Tab\nmousewheel 0 200");
    case.sh("fill label=Name --stdn").exits(1).says("no such option");
    case.site.wait_for("scrolled 200");
    case.closes_having_seen(&[
        "0 true false 1",
        "1 false true 1",
        "2 false false 1",
        "0 false false 1",
        "0 false false 1",
        "0 false false 2",
        "- 5-é b",
        "scrolled 200",
    ]);
}

#[test]
fn a_drag_works_whole_and_move_by_move() {
    let page = r#"<body style=margin:0><div draggable=true style=height:50px ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
        <div style=height:100px ondragover="event.preventDefault()" ondrop="note(event.dataTransfer.getData('text'))">Done</div>"#;
    let case = Case::new(page).open("");
    case.ok("drag text=Card text=Done\nmousemove 10 10\nmousedown\nmousemove 20 60\nmousemove 30 90\nmouseup");
    case.closes_having_seen(&["card", "card"]);
}

#[test]
fn a_snippet_runs_in_the_sandbox_on_the_sessions_page() {
    let case = Case::new("<input aria-label=Name><input type=file aria-label=File><button onclick=\"confirm('?') && note(one('input').value)\">Go</button>").open("");
    case.refrain.share_compiled_code().write("code.js", "async (page) => {\n  await page.getByLabel('Name').fill('Ada');\n  await page.getByText('Go').click({ dialog: 'accept' });\n  console.log('hi');\n  return { at: page.url() };\n};\n");
    has(
        &case.ok("run-code --filename code.js"),
        &[&format!("{{\"at\":\"{}/\"}}", case.site.base()), "The script says: hi"],
    );
    assert_eq!(
        case.ok("--raw run-code '() => [typeof process, typeof require, typeof fetch]'"),
        r#"["undefined","undefined","undefined"]"#
    );
    case.sh("run-code '() => {' --json").fails(1, "E_FLOW");
    case.sh("run-code '() => { throw Error(\"mine\") }' --json").fails(1, "E_MACRO").says("mine");
    case.sh(
        "run-code 'page => page.getByLabel(\"File\").setInputFiles(\"../home/refrain.db\")' --json",
    )
    .fails(5, "E_SANDBOX");
    case.ok("run-code 'page => page.getByLabel(\"File\").setInputFiles(\"code.js\")'");
    case.closes_having_seen(&["Ada"]);
}
