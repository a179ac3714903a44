//! Reading, waiting, pictures and emulation.

use refrain_tests::Case;

use super::{has, lacks};

fn size_of(case: &Case, png: &str) -> [u32; 2] {
    let bytes = std::fs::read(case.refrain.path(png)).unwrap();
    [16, 20].map(|at| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()))
}

#[test]
fn wait_and_expect_hold_or_fail() {
    let page = "<h1>Shop</h1><p id=spin>Loading</p><button onclick=\"setTimeout(() => { spin.remove(); show('It is ready'); history.pushState(0, '', '/orders/7') }, 1000)\">Go</button>";
    let case = Case::new(page).open("");
    case.sh("expect --text ready --timeout 200 --json").fails(1, "E_EXPECT");
    case.sh("expect '#spin' --gone --timeout 200").exits(1);
    case.sh("expect --url '/orders/*' --timeout 200").exits(1);
    case.ok("click button\nwait --text ready\nexpect '#spin' --gone\nexpect --url '**/orders/*'\nwait 10\nwait");
    has(&case.ok("--raw markdown"), &["# Shop", "It is ready"]);
    assert_eq!(case.ok("--raw markdown h1"), "# Shop");
}

#[test]
fn markdown_keeps_the_heading_of_a_row() {
    let table = "<table><thead><tr><th>Name<th>Role<tbody><tr><th>bob<td>staff</table>";
    let markdown = Case::new(table).open("").ok("--raw markdown").replace(' ', "");
    has(&markdown, &["|Name|Role|", "|bob|staff|"]);
}

#[test]
fn eval_and_console_give_what_the_page_has() {
    let case = Case::new(
        "<iframe src='{other}/frame'></iframe><script>console.debug('quiet'); console.warn({ a: 1 }, [2]); nothing()</script>",
    );
    case.site.page("/frame", "<b id=inner>Bold</b><script>console.log('framed')</script>");
    has(
        &case.ok("open {base}/"),
        &[
            "- Console: 1 errors, 1 warnings",
            "Console error: ReferenceError: nothing is not defined",
        ],
    );
    assert_eq!(case.ok("--raw eval 'async element => element.id' text=Bold"), "\"inner\"");
    assert_eq!(case.ok("--raw eval '() => {}'"), "undefined");
    let console = case.ok("console");
    has(&console, &["[WARNING] {a: 1} [2] @", "[LOG] framed"]);
    lacks(&console, &["quiet"]);
    has(&case.ok("console debug"), &["quiet"]);
    has(&case.ok("console --clear\nconsole"), &["Total messages: 0"]);
}

#[test]
fn pictures_have_the_size_of_what_they_show() {
    let case = Case::new("<body style='margin:0;height:2000px'><button style='margin-top:1500px;width:120px;height:40px'>Far</button>").open("");
    case.ok("screenshot --filename view.png\nscreenshot --full-page --filename all.png\nscreenshot --filename a.jpg\npdf --filename a.pdf\nscreenshot button --filename part.png");
    assert_eq!(
        ["view.png", "all.png", "part.png"].map(|name| size_of(&case, name)),
        [[1280, 720], [1280, 2000], [120, 40]]
    );
    let read = |name| std::fs::read(case.refrain.path(name)).unwrap();
    assert!(read("a.jpg").starts_with(b"\xff\xd8") && read("a.pdf").starts_with(b"%PDF"));
    let picture = |lines: &str| (case.ok(&format!("{lines} --filename now.png")), read("now.png"));
    let ((_, plain), (legend, annotated)) =
        (picture("screenshot"), picture("screenshot --annotate"));
    has(&legend, &["button \"Far\" [ref=e2]"]);
    assert!(annotated != plain && picture("highlight button\nscreenshot").1 != plain);
    assert!(picture("highlight --hide\nscreenshot").1 == plain);
    case.ok("resize 500 400\nscreenshot --filename view.png\nopen {base}/ --mobile\nscreenshot --filename phone.png --hires");
    assert_eq!(
        (size_of(&case, "view.png"), size_of(&case, "phone.png")[0] / 10),
        ([500, 400], 108)
    );
    has(case.site.requests().last().unwrap().header("user-agent").unwrap(), &["Mobile"]);
}

#[test]
fn emulation_reaches_every_tab_until_it_is_cleared() {
    let case = Case::new("").open("");
    let features = [
        ("color-scheme", "dark", "(prefers-color-scheme: dark)"),
        ("reduced-motion", "reduce", "(prefers-reduced-motion)"),
        ("forced-colors", "active", "(forced-colors: active)"),
        ("contrast", "more", "(prefers-contrast: more)"),
        ("media", "print", "print"),
    ];
    let matches =
        |query: &str| case.ok(&format!("--raw eval 'matchMedia(\"{query}\").matches'")) == "true";
    for (name, value, query) in features {
        case.ok(&format!("set-{name} {value}"));
        assert!(matches(query), "{name}");
    }
    case.ok("tab-new {base}/");
    for (name, _, query) in features {
        assert!(matches(query), "{name}");
        case.ok(&format!("clear-{name}"));
        assert!(!matches(query), "{name}");
    }
}
