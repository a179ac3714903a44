//! A step ends when its effects have, so the next one never acts on the old page.

use refrain_tests::{Case, Fault, Reply};

use super::{GO, does};

const OLD: &str = "<p id=results><button onclick=note('old')>Go</button></p>";
const REFRESH: &str = "<script>const refresh = () => fetch('/results').then(answer => answer.text()).then(html => results.innerHTML = html)</script>";

/// After this step, "Go" must be the new button and not the one that the page starts with.
fn acts_on_the_new_results(control: &str, step: &str) {
    let case = Case::new(&format!("{control}{OLD}{REFRESH}"));
    case.site.reply(
        "/results",
        Reply::page("<button onclick=note('new')>Go</button>").after_millis(600),
    );
    case.run(&[step, GO]).succeeds();
    case.saw(&["new"]);
}

#[test]
fn slow_navigation() {
    acts_on_the_new_results("<a href=/results>More</a>", r#"click: link "More""#);
}

#[test]
fn navigation_from_a_timer() {
    let control = r#"<button onclick="setTimeout(() => location = '/results', 100)">More</button>"#;
    acts_on_the_new_results(control, r#"click: button "More""#);
}

#[test]
fn slow_request() {
    acts_on_the_new_results("<button onclick=refresh()>More</button>", r#"click: button "More""#);
}

#[test]
fn chain_of_requests() {
    acts_on_the_new_results(
        r#"<button onclick="fetch('/results').then(refresh)">More</button>"#,
        r#"click: button "More""#,
    );
}

#[test]
fn debounced_filter() {
    let control = r#"<input aria-label=Filter oninput="clearTimeout(this.timer); this.timer = setTimeout(refresh, 300)">"#;
    acts_on_the_new_results(control, r#"fill: textbox "Filter", value: tea"#);
}

#[test]
fn single_page_navigation() {
    let control = r#"<a href=/two onclick="history.pushState(null, '', href); refresh(); return false">More</a>"#;
    acts_on_the_new_results(control, r#"click: link "More""#);
}

#[test]
fn listener_from_a_slow_script() {
    let page = "<button>Go</button><script>onload = () => import('/app.js')</script>";
    let case = Case::new(page);
    case.site.reply(
        "/app.js",
        Reply::script("one('button').onclick = () => note('heard')").after_millis(700),
    );
    case.run(&[GO]).succeeds();
    case.saw(&["heard"]);
}

#[test]
fn listener_from_a_timer() {
    let page = "<button>Go</button><script>setTimeout(() => one('button').onclick = () => note('heard'), 500)</script>";
    does(page, &[GO], &["heard"]);
}

#[test]
fn buttons_that_the_page_wires_up_and_lets_go_of() {
    let buttons: String = (0..40).map(|number| format!("<button>Add {number}</button>")).collect();
    // Each click leaves enough garbage for a collection, which the tab must survive.
    let page = format!("{buttons}<button onclick=note(clicks)>Go</button><script>let clicks = 0, junk;
        document.querySelectorAll('button:not([onclick])').forEach(own => own.addEventListener('click', () => {{ clicks++; for (let n = 0; n < 2000; n++) junk = Array(100).fill(n) }}))</script>");
    let steps: Vec<_> = (0..40).map(|number| format!(r#"click: button "Add {number}""#)).collect();
    does(&page, &steps.iter().map(String::as_str).chain([GO]).collect::<Vec<_>>(), &["40"]);
}

#[test]
fn field_that_is_replaced_as_it_takes_the_focus() {
    let page = r#"<input aria-label=Name onfocus="queueMicrotask(() => this.outerHTML = '<input aria-label=Name>')"><button onclick="note(one('input').value)">Go</button>"#;
    does(page, &[r#"fill: label "Name", value: Ada"#, GO], &["Ada"]);
}

#[test]
fn button_that_is_enabled_late() {
    let page = "<button disabled onclick=note('heard')>Go</button>
        <script>setTimeout(() => one('button').disabled = false, 1200)</script>";
    does(page, &[GO], &["heard"]);
}

#[test]
fn request_that_never_ends_does_not_stall_the_run() {
    let case = Case::new(&format!(r#"<button onclick="fetch('/poll')">Listen</button>{OLD}"#));
    case.site.reply("/poll", Reply::fault(Fault::Silence));
    case.run(&[r#"click: button "Listen""#, GO]).succeeds();
    case.saw(&["old"]);
}

#[test]
fn page_that_never_rests_does_not_stall_the_run() {
    let page = format!(
        "{OLD}<p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 30)</script>"
    );
    does(&page, &[GO, GO], &["old", "old"]);
}

/// Once a repair may be tried, the list flickers, so that some lookups see it and others do not.
#[test]
fn target_that_appears_late_is_not_taken_for_a_repair() {
    let page = "<select name=size onchange=leave(this)><option>Small</select><script>
        const { port1, port2 } = new MessageChannel();
        let tasks = 0, isFlickering = false;
        port1.onmessage = () => {
            one('select').hidden = !isFlickering || ++tasks % 4 > 0;
            if (isFlickering) port2.postMessage(0);
        };
        function leave(list) {
            note('heard');
            [list.hidden, isFlickering] = [true, false];
            setTimeout(() => port2.postMessage(isFlickering = true), 900);
        }
        </script>";
    let print = "{ tag: select, role: combobox, name: size, type: select-one }";
    let prints: String = (2..=10).map(|step| format!("\n  combobox ({step}): {print}")).collect();
    let case = Case::new(page).with(&format!("fingerprints:{prints}"));
    let outcome = case.run(&["select: combobox, value: Small"; 10]).succeeds();
    case.saw(&["heard"; 10]);
    assert!(!outcome.stderr.to_lowercase().contains("repair"), "{}", outcome.stderr);
}
