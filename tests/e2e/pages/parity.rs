//! What a page gets from the browser is the same in the shell and in a full one.

use refrain_tests::{Browser, Case, Desktop, Reply, on_both_browsers};

on_both_browsers!(
    site_is_shown_what_the_header_says,
    language_is_sent_without_a_header,
    pdf_is_downloaded,
    copied_text_can_be_pasted,
    secret_cannot_be_copied_by_the_pages_button,
    newer_file_picker_takes_an_upload,
);

fn site_is_shown_what_the_header_says(browser: Browser) {
    let facts = "note([navigator.language, new Date(0).getHours(), (1.5).toLocaleString(), innerWidth, navigator.platform].join(' '))";
    let case = Case::on(browser, &format!("<script>{facts}</script>")).with(
        "browser: { languages: [de-AT, en], timezone: Asia/Tokyo, viewport: 900x600, agent: 'Mozilla/5.0 (Windows NT 10.0) Chrome/140.0' }",
    );
    case.run(&[]).succeeds();
    case.saw(&["de-AT 9 1,5 900 Win32"]);
    let first = &case.site.requests()[0];
    assert_eq!(first.header("accept-language").map(|tags| &tags[..5]), Some("de-AT"));
    assert_eq!(first.header("user-agent"), Some("Mozilla/5.0 (Windows NT 10.0) Chrome/140.0"));
}

fn language_is_sent_without_a_header(browser: Browser) {
    let case = Case::on(browser, "");
    case.run(&[]).succeeds();
    assert_eq!(
        case.site.requests()[0].header("accept-language").map(|tags| &tags[..5]),
        Some("en-US")
    );
}

#[test]
fn unknown_time_zone_stops_the_run_before_its_first_page() {
    let case =
        Case::new("<script>note('loaded')</script>").with("browser: { timezone: Mars/Base }");
    case.run(&[]).exits(2).says("no time zone `Mars/Base`");
    case.saw(&[]);
}

fn pdf_is_downloaded(browser: Browser) {
    let page = "<a href=/bill.pdf>Here</a> <a href=/bill.pdf target=_blank>Tab</a>
        <a href=# onclick=\"fetch('/bill.pdf').then((r) => r.blob()).then((b) => window.open(window.URL.createObjectURL(b)))\">Made</a>";
    let case = Case::on(browser, page).with("capabilities: [download]\noutputs: [Here, Tab, Made]");
    case.site.reply("/bill.pdf", Reply::bytes("application/pdf", "%PDF-1.1 a bill"));
    let links = ["Here", "Tab", "Made"];
    let steps = links.map(|link| format!("click: link \"{link}\", download: {link}"));
    let outcome = case.run(&steps.each_ref().map(String::as_str)).succeeds();
    for link in links {
        let saved = std::fs::read_to_string(outcome.output(link).as_str().unwrap()).unwrap();
        assert_eq!(saved, "%PDF-1.1 a bill");
    }
}

const PASTE: &str = "press: Control+v, on: label \"Key\"";

fn copied_text_can_be_pasted(browser: Browser) {
    let page = "<input type=password aria-label=Password><button onclick=\"one('input').remove()\">Sign in</button>
        <button onclick=\"navigator.clipboard.writeText('key-77')\">Copy</button><input aria-label=Key oninput=note(value)>";
    let case = Case::on(browser, page).with("secrets: [password]");
    case.refrain.secret("password", "quartz-Lantern-58-meadow");
    let sign_in = ["fill: label \"Password\", secret: password", "click: button \"Sign in\""];
    case.run(&[&sign_in[..], &["click: button \"Copy\"", PASTE]].concat()).succeeds();
    case.saw(&["key-77"]);
}

fn secret_cannot_be_copied_by_the_pages_button(browser: Browser) {
    let old_way = "const t = document.createElement('textarea'); document.body.append(t); t.value = p.value; t.select(); document.execCommand('copy'); t.remove()";
    for copy in ["navigator.clipboard.writeText(p.value)", old_way] {
        let page = format!(
            "<input id=p type=password aria-label=Password><button onclick=\"{copy}\">Copy</button>
            <input aria-label=Key maxlength=4 oninput=\"value && note(value)\">"
        );
        let case = Case::on(browser, &page).with("secrets: [password]");
        case.refrain.secret("password", "quartz-Lantern-58-meadow");
        case.run(&["fill: label \"Password\", secret: password", "click: button \"Copy\"", PASTE])
            .succeeds();
        case.saw(&[]);
    }
}

fn newer_file_picker_takes_an_upload(browser: Browser) {
    let page = "<button onclick=\"showOpenFilePicker().then(([h]) => h.getFile()).then((f) => f.text()).then(note)\">Open</button>";
    let case = Case::on(browser, page).with("capabilities: [upload]");
    case.refrain.write("note.txt", "hello");
    case.run(&["upload: button \"Open\", file: note.txt"]).succeeds();
    case.saw(&["hello"]);
}

#[test]
fn printing_does_not_stop_a_run_in_a_window() {
    let page = "<button onclick=\"print(); note('went on')\">Print</button><script>onafterprint = () => note('printed')</script>";
    let (case, desktop) = (Case::on(Browser::Full, page), Desktop::start());
    case.refrain.env("DISPLAY", desktop.display());
    case.run_with(&["click: button \"Print\""], &["--headed"]).succeeds();
    let mut seen = case.site.seen();
    seen.sort();
    assert_eq!(seen, ["printed", "went on"]);
}
