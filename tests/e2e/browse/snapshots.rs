//! Snapshots, refs and targets.

use refrain_tests::Case;

use super::{has, lacks};

#[test]
fn refs_reach_through_frames_and_shadow_roots() {
    let page = r#"<iframe src="{other}/frame"></iframe><x-box></x-box><button onclick="document.body.append(document.createElement('x-box'))">More</button><script>
        let count = 0;
        customElements.define('x-box', class extends HTMLElement { constructor() { super(); const name = `Closed ${++count}`;
            this.attachShadow({ mode: 'closed' }).innerHTML = `<button onclick="note('${name}')">${name}</button>` } })</script>"#;
    let case = Case::new(page);
    case.site.page("/frame", "<button onclick=note('outer')>Outer</button><iframe srcdoc=\"<button onclick=parent.note('inner')>Inner</button>\"></iframe>");
    case.ok("open {base}/\nclick text=More");
    for name in ["Outer", "Inner", "Closed 1", "Closed 2"] {
        case.ok(&format!("click {}", case.refrain.ref_of(name)));
    }
    let frame = case.ok(&format!("--raw snapshot {}", case.refrain.ref_of("Outer")));
    assert!(frame.starts_with("- button \"Outer\" [ref=f") && !frame.contains('\n'), "{frame}");
    case.closes_having_seen(&["outer", "inner", "Closed 1", "Closed 2"]);
}

#[test]
fn a_ref_stays_with_its_element_and_fails_when_that_changes() {
    let page = r#"<button id=a onclick="note(id)">Save</button><button id=b onclick="note(id)">Open</button><button id=c onclick="note(id)">Stay</button>"#;
    let case = Case::new(page).open("");
    let [save, open, stay] = ["Save", "Open", "Stay"].map(|name| case.refrain.ref_of(name));
    case.ok("eval '() => { a.textContent = \"Delete\"; b.replaceWith(b.cloneNode(true)); document.body.prepend(document.createElement(\"hr\")) }'");
    assert_eq!(case.refrain.ref_of("Stay"), stay);
    case.sh(&format!("click {save} --json"))
        .fails(1, "E_STALE")
        .says("was button \"Save\", and is now button \"Delete\"");
    case.sh(&format!("click {open} --json")).fails(1, "E_STALE").says("has left the page");
    case.ok(&format!("expect {open} --gone\nclick {stay}"));
    case.ok("eval 'document.body.insertAdjacentHTML(\"beforeend\", \"<div style=position:fixed;inset:0>Cookies?</div>\")'");
    case.sh(&format!("click {stay} --timeout 300 --json"))
        .fails(1, "E_NOT_ACTIONABLE")
        .says("covered by <div> \"Cookies?\"");
    case.ok("reload");
    case.sh(&format!("click {stay} --json")).fails(1, "E_STALE");
    case.closes_having_seen(&["c"]);
}

#[test]
fn every_form_of_target_finds_the_same_element() {
    let row = |name: &str| {
        format!(
            "<tr><td>{name}<td><button class=go aria-label='Edit {name}' data-testid={name} onclick=\"note('{name}')\">Edit</button>"
        )
    };
    let case = Case::new(&format!(
        "<table>{}{}</table><b onclick=note('bob')>Bob's own</b>",
        row("alice.bob"),
        row("bob")
    ))
    .open("");
    let name = case.refrain.ref_of("button \"Edit bob\"");
    let generated = case.ok(&format!("--raw generate-locator {name}"));
    let targets = [
        &name,
        &format!("@{name}"),
        &format!("ref={name}"),
        "tr:nth-child(2) .go",
        "css=[data-testid=bob]",
        "text=Bob's own",
        "label=Edit bob",
        "role=button[name=\"Edit bob\"]",
        "xpath=//tr[2]//button",
        "//tr[2]//button",
        "button \"Edit bob\"",
        "text \"Edit\" in row \"bob\"",
        ".go >> nth=1",
        "getByTestId('bob')",
        "getByRole('row', { name: 'bob' }).getByRole('button')",
        &generated,
    ];
    for target in targets {
        case.refrain.call(&["click", target]).succeeds();
    }
    case.sh("click .go --timeout 200 --json").fails(1, "E_AMBIGUOUS");
    case.sh("click text=Bob --timeout 200 --json").fails(1, "E_NOT_FOUND").says("Nearest");
    case.closes_having_seen(&vec!["bob"; targets.len()]);
}

#[test]
fn options_narrow_a_snapshot() {
    let case = Case::new("<main><h1>Shop</h1><ul><li><a href=/a>Tea</a><li><button onclick=\"show('Added')\">Add</button></ul></main><p>Fine print</p>").open("");
    assert_eq!(
        case.ok("--raw snapshot -i"),
        "- link \"Tea\" [ref=e6] [cursor=pointer]:\n  - /url: /a\n- button \"Add\" [ref=e8]"
    );
    assert_eq!(
        case.ok("--raw snapshot main --depth 1"),
        "- main [ref=e2]:\n  - heading \"Shop\" [level=1] [ref=e3]\n  - list [ref=e4]"
    );
    has(&case.ok("snapshot h1 --boxes"), &["[ref=e3] [box=8,"]);
    assert_eq!(case.ok("snapshot\n--raw snapshot --changed"), "# Nothing has changed.");
    let changes = case.ok("click text=Add\n--raw snapshot --changed");
    has(&changes, &["+   - paragraph [ref=e10]: Added"]);
    lacks(&changes, &["Shop", "Tea"]);
    case.ok("snapshot --filename deep/page.yml");
    has(&case.refrain.read("deep/page.yml"), &["Fine print"]);
    has(&case.ok("find --regex /TEA|add/i"), &["Found 3 matches"]);
}

#[test]
fn long_output_spills_to_a_file_and_a_pages_text_stays_text() {
    let page = "<title>a\u{1b}[2Jb</title><script>for (let n = 0; n < 3000; n++) show(`Line ${n}`); show('\\x1b[31m\\u202e'); console.log('x\\n### Error')</script>";
    let case = Case::new(page).open("");
    let shown = case.ok("snapshot");
    let file = shown.split("All of it is in ").nth(1).unwrap().lines().next().unwrap();
    assert!(shown.len() < 51_000 && case.refrain.read(file).contains("Line 2999"));
    has(&case.ok("--raw snapshot"), &["Line 2999"]);
    for line in [
        "snapshot --max-output 0",
        "markdown",
        "console",
        "tab-list",
        "eval document.title",
        "snapshot --json",
    ] {
        lacks(&case.ok(line), &["\u{1b}", "\u{202e}", "\n### Error"]);
    }
}

#[test]
fn a_deep_page_has_a_snapshot_in_both_forms() {
    let case = Case::new(&format!("{}<button>Deep</button>", "<ul><li>x".repeat(200))).open("");
    has(&case.ok("--raw snapshot"), &["button \"Deep\""]);
    has(&case.ok("snapshot --json"), &["\"Deep\""]);
}
