//! Someone at the screen, who finds things by where the pages say that they are.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread::sleep;
use std::time::{Duration, Instant};

use refrain_tests::{
    Browser, Desktop, Outcome, Point, Refrain, Reply, Request, Running, Site, wait_for, wait_until,
};

pub const FLOW: &str = "task.yaml";
const LAYOUT_SCRIPT: &str = concat!("<script>", include_str!("layout.js"), "</script>");

/// Left, top, width, height, and whether the pointer is on it.
type Bounds = (i32, i32, i32, i32, bool);

/// A page that says where its elements are.
pub fn document(html: &str) -> String {
    format!("<title>Task</title>{LAYOUT_SCRIPT}{html}")
}

pub struct Person {
    pub refrain: Refrain,
    pub site: Site,
    pub desktop: Desktop,
}

impl Person {
    /// At a site with this page at `/`.
    pub fn at(html: &str) -> Self {
        let person = Self {
            refrain: Refrain::on(Browser::Full),
            site: Site::start(),
            desktop: Desktop::start(),
        };
        person.refrain.env("DISPLAY", person.desktop.display());
        person.site.reply("/layout", Reply::status(204));
        person.page("/", html);
        person
    }

    pub fn page(&self, route: &str, html: &str) -> &Self {
        self.site.page(route, &document(html));
        self
    }

    /// Shows another site's pages as this one's.
    pub fn forward_to(&self, base: &str) {
        forward_with(&self.site, base, "");
    }

    pub fn record(&self) -> Running<'_> {
        self.record_from("/", &[])
    }

    pub fn record_from(&self, path: &str, options: &[&str]) -> Running<'_> {
        let recording =
            self.refrain.spawn(&[&["record", &self.site.url(path), "-o", FLOW], options].concat());
        self.desktop.focus_window(" - Chromium");
        recording
    }

    /// Closes the window. Gives the flow, which must pass `lint` with no warning.
    #[track_caller]
    pub fn finish(&self, mut recording: Running<'_>) -> String {
        self.press_until("ctrl+w", || recording.has_ended());
        recording.wait().succeeds();
        let flow = self.refrain.read(FLOW);
        println!("{flow}");
        let lint = self.refrain.call(&["lint", FLOW]).succeeds();
        assert!(!lint.stderr.contains("warning"), "{}", lint.stderr);
        flow
    }

    /// Runs the recording with no window, on a site that has forgotten everything.
    #[track_caller]
    pub fn replay(&self, options: &[&str]) -> Outcome {
        self.refrain.env("REFRAIN_BROWSER", Browser::Shell.path());
        self.site.forget();
        self.refrain.run(&[&[FLOW], options].concat())
    }

    /// Asserts that the server saw just this as the person worked, and again in a replay.
    #[track_caller]
    pub fn replays(&self, options: &[&str], expected: &[&str]) -> Outcome {
        self.site.saw(expected);
        let outcome = self.replay(options).succeeds();
        self.site.saw(expected);
        outcome
    }

    /// Where the page that spoke of it last has an element, if it still has.
    fn bounds(&self, name: &str) -> Option<Bounds> {
        let mut reports: Vec<_> =
            self.site.requests().into_iter().filter(|request| request.path == "/layout").collect();
        reports.sort_by_cached_key(|report| std::cmp::Reverse(report.field("at")));
        let mut pages = std::collections::HashSet::new();
        reports.iter().filter(|report| pages.insert(report.field("page"))).find_map(|report| {
            serde_json::from_str::<HashMap<String, Bounds>>(&report.field("places").unwrap())
                .unwrap()
                .remove(name)
        })
    }

    #[track_caller]
    pub fn sees(&self, name: &str) -> Bounds {
        wait_for(&format!("{name} to be on the page"), || self.bounds(name))
    }

    /// A point of an element, in hundredths of its width and height.
    #[track_caller]
    pub fn point_in(&self, name: &str, (across, down): (i32, i32)) -> Point {
        let (left, top, width, height, _) = self.sees(name);
        (left + width * across / 100, top + height * down / 100)
    }

    /// Moves the pointer until the page says that it is on the element.
    #[track_caller]
    pub fn hover(&self, name: &str) -> Point {
        let mut jiggle = 0;
        wait_for(&format!("the pointer to reach {name}"), || {
            let (x, y) = self.point_in(name, (50, 50));
            jiggle = 1 - jiggle;
            self.desktop.move_to((x + jiggle, y));
            sleep(Duration::from_millis(120));
            let is_there = self.bounds(name)?.4 && self.point_in(name, (50, 50)) == (x, y);
            is_there.then_some((x + jiggle, y))
        })
    }

    #[track_caller]
    pub fn click(&self, name: &str) -> &Self {
        self.desktop.click(self.hover(name));
        self
    }

    #[track_caller]
    pub fn fill(&self, name: &str, text: &str) -> &Self {
        self.click(name).desktop.type_text(text);
        self
    }

    pub fn press(&self, key: &str) -> &Self {
        self.desktop.press(key);
        self
    }

    /// Waits until the server has seen this.
    #[track_caller]
    pub fn causes(&self, summary: &str) -> &Self {
        self.site.wait_for(summary);
        self
    }

    /// For the browser's own dialogs, which say nothing when they open and ignore a hasty key.
    #[track_caller]
    pub fn close_dialog(&self, key: &str, summary: &str) -> &Self {
        sleep(Duration::from_secs(1));
        self.press_until(key, || self.site.seen().iter().any(|seen| seen == summary));
        self
    }

    #[track_caller]
    pub fn press_until(&self, key: &str, mut is_done: impl FnMut() -> bool) {
        let mut pressed: Option<Instant> = None;
        wait_until(&format!("{key} to take effect"), || {
            let is_over = is_done();
            if !is_over && pressed.is_none_or(|at| at.elapsed() > Duration::from_secs(5)) {
                self.press(key);
                pressed = Some(Instant::now());
            }
            is_over
        });
    }
}

/// Asserts that a flow has these lines, in this order, whatever their indentation.
#[track_caller]
pub fn has_lines(flow: &str, expected: &[&str]) {
    let mut lines = flow.lines().map(|line| line.trim().trim_start_matches("- "));
    for wanted in expected {
        assert!(
            lines.any(|line| line == *wanted),
            "`{wanted}` is missing or out of order in\n{flow}"
        );
    }
}

/// Has `site` show another's pages, with this script and the one that says where things are.
pub fn forward_with(site: &Site, base: &str, script: &str) {
    let address = base.trim_start_matches("http://").to_owned();
    let added = format!("<script>{{ {script} }}</script>{LAYOUT_SCRIPT}");
    let route = move |request: &Request| forward(request, &address, &added);
    site.route("/", route.clone()).route("/*", route);
}

fn forward(request: &Request, address: &str, added: &str) -> Reply {
    let mut server = TcpStream::connect(address).unwrap();
    let kept = request.headers.iter().filter(|(name, _)| name != "connection");
    let headers: String = kept.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let query =
        if request.query.is_empty() { String::new() } else { format!("?{}", request.query) };
    write!(
        server,
        "{} {}{query} HTTP/1.0\r\n{headers}connection: close\r\n\r\n",
        request.method, request.path
    )
    .unwrap();
    server.write_all(&request.body).unwrap();
    let mut bytes = Vec::new();
    server.read_to_end(&mut bytes).unwrap();

    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut response = httparse::Response::new(&mut headers);
    let body = &bytes[response.parse(&bytes).unwrap().unwrap()..];
    let named = |wanted: &'static str| {
        let found =
            response.headers.iter().filter(move |header| header.name.eq_ignore_ascii_case(wanted));
        found.map(move |header| (wanted, str::from_utf8(header.value).unwrap()))
    };
    let kind = named("content-type").next().map_or("text/plain", |(_, kind)| kind);
    let script = if kind.starts_with("text/html") { added } else { "" };
    let reply =
        Reply::bytes(kind, [body, script.as_bytes()].concat()).with_status(response.code.unwrap());
    named("location")
        .chain(named("set-cookie"))
        .fold(reply, |reply, (name, value)| reply.with_header(name, value))
}
