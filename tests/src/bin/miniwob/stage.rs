//! Serves the tasks, collects their rewards, and performs the input that a solver requests.

use std::fs;
use std::sync::Arc;

use refrain_tests::{Desktop, Point, Reply, Site, checkout, real};
use serde::Deserialize;

const SOLVER_SCRIPTS: [&str; 6] = ["hands", "clicks", "widgets", "text", "drags", "screens"];

pub struct TaskServer {
    pub site: Site,
    pub desktop: Arc<Desktop>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Focus,
    Move(Point),
    Click,
    Drag(Point, Point),
    Wheel(Point, i32),
    Type(String),
    Press(String),
}

impl TaskServer {
    pub fn start() -> Self {
        let (site, desktop) = (real::miniwob(), Arc::new(Desktop::start()));
        for path in ["/begun", "/reward", "/password", "/finished"] {
            site.reply(path, Reply::status(204));
        }
        let hands = desktop.clone();
        site.route("/input", move |request| {
            match serde_json::from_str(&request.field("input").unwrap()).unwrap() {
                Input::Focus => hands.focus_window(" - Chromium"),
                Input::Move(point) => hands.move_to(point),
                Input::Click => drop(hands.xdotool(&["click", "1"])),
                Input::Drag(from, to) => hands.drag(from, to),
                Input::Wheel(point, notches) => hands.scroll(point, notches),
                Input::Type(text) => hands.type_text(&text),
                Input::Press(key) => hands.press(&key),
            }
            Reply::status(204)
        });
        Self { site, desktop }
    }

    /// Forgets the last episode. A replay's page gets no solver.
    pub fn begin_episode(&self, solver: Option<&str>) {
        let mut scripts = page_script("episode");
        if let Some(task) = solver {
            scripts.extend(SOLVER_SCRIPTS.map(page_script));
            scripts += &format!("solveOnceLoaded({task:?});");
        }
        // The block keeps these names apart from the task's own.
        self.site.reply(
            "/appended.js",
            uncached("text/javascript", format!("'use strict';{{{scripts}}}")),
        );
        self.site.route("/miniwob/*", |request| {
            let name = request.path.rsplit('/').next().unwrap();
            let page = fs::read_to_string(real::miniwob_folder().join("miniwob").join(name));
            page.map_or(Reply::status(404), |page| {
                uncached("text/html", page + r#"<script src="/appended.js"></script>"#)
            })
        });
        // No task starts with the pointer resting on it.
        self.desktop.move_to((700, 500));
        self.site.forget();
    }

    /// The raw reward, which has no discount for time, if the episode has ended.
    pub fn reward(&self) -> Option<f64> {
        self.told("/reward", "raw")?.parse().ok()
    }

    /// A field of this episode's first report to a path.
    pub fn told(&self, path: &str, field: &str) -> Option<String> {
        self.site.requests().iter().find(|request| request.path == path)?.field(field)
    }
}

fn page_script(name: &str) -> String {
    fs::read_to_string(checkout().join(format!("tests/src/bin/miniwob/page/{name}.js"))).unwrap()
}

fn uncached(kind: &str, text: String) -> Reply {
    Reply::bytes(&format!("{kind}; charset=utf-8"), text).with_header("cache-control", "no-store")
}
