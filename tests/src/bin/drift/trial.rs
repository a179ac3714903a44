//! Learns a target on an unchanged page, and performs its step on changed ones.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use refrain_browser::{Browser, Done};
use refrain_language::{Action, Code, Fingerprint, Input, Result, Target};
use refrain_tests::{Reply, Site};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::task::block_in_place;

use crate::driver::{Driver, TIMEOUT, source};

const TRIALS_PER_TARGET: usize = 4;
/// The timeout of a step. A refused step waits for all of it.
const STEP_LIMIT: Duration = Duration::from_millis(1000);
/// Changes that keep the target and its text.
const HARMLESS: [&str; 5] = ["ids", "classes", "wrappers", "order", "look-alike"];
/// The recorder's way of naming an element, and what it needs.
#[rustfmt::skip]
const NAMING_SCRIPTS: [&str; 12] = [
    "dom/tree", "dom/aria", "locate/lookup", "locate/filters", "locate/fingerprint",
    "secrets/values", "secrets/tracking", "secrets/attributes", "secrets/entry", "input/fields",
    "recorder/target", "recorder/rows",
];

#[derive(Default)]
pub struct Results {
    pub trials: Vec<Trial>,
    /// Targets whose step did not work even on the unchanged page.
    pub unusable: Vec<String>,
}

pub struct Trial {
    pub drawn: Drawn,
    pub outcome: Outcome,
    /// Details for debugging the trial.
    pub story: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found,
    Repaired,
    Refused,
    Wrong,
}

/// The page's report of what it rendered.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drawn {
    /// The changes that could be made.
    pub changes: Vec<String>,
    /// A look-alike was added that has the target's words, and fits the target as it is written.
    pub has_twin: bool,
    /// From the outermost container to the element.
    chain: Vec<Target>,
    verb: String,
    choice: String,
    notes: Vec<String>,
}

pub async fn run_all(
    browser: &Browser,
    folder: &Path,
    pages: &[String],
    seed: u32,
    targets: Range<u32>,
) -> Results {
    let site = block_in_place(|| Site::of_folder(folder.to_owned()));
    let naming = NAMING_SCRIPTS.map(|name| source(&format!("runtime/browser/src/page/{name}.js")));
    // Turn the label cache off, as `stage.js` changes the page within one JavaScript task.
    let uncached = "labelsOf = ({ labels }) => (labels instanceof NodeList ? [...labels] : []);";
    let naming = format!("const recorder = {{ serial: 0 }};\n{}{uncached}", naming.concat());
    site.reply("/naming.js", Reply::script(&naming));
    site.route("/page/*", |request| {
        Reply::script(&source(&format!("tests/src/bin/drift{}", request.path)))
    });
    let (queue, results) = (Mutex::new(targets), Mutex::default());
    let work = async |name| {
        let stage = TrialTab::open(browser, &site, name, &results).await;
        let next = || queue.lock().next();
        while let Some(number) = next() {
            stage.try_target(&pages[number as usize % pages.len()], seed, number).await;
        }
    };
    tokio::join!(work("a"), work("b"), work("c"), work("d"), work("e"), work("f"));
    block_in_place(|| drop(site));
    results.into_inner()
}

/// A tab that renders each requested page.
struct TrialTab<'a> {
    driver: Driver,
    exchange: Arc<Mutex<Exchange>>,
    results: &'a Mutex<Results>,
}

#[derive(Default)]
struct Exchange {
    order: Value,
    drawn: String,
    /// What received input: `target`, or a description of something else.
    hits: Vec<String>,
}

impl<'a> TrialTab<'a> {
    async fn open(browser: &Browser, site: &Site, name: &str, results: &'a Mutex<Results>) -> Self {
        let exchange = Arc::new(Mutex::new(Exchange::default()));
        let shared = exchange.clone();
        site.route(&format!("POST /stage/{name}"), move |request| {
            let mut exchange = shared.lock();
            match request.query.as_str() {
                "drawn" => exchange.drawn = request.text(),
                "hit" => exchange.hits.push(request.text()),
                _ => {}
            }
            Reply::bytes("application/json", exchange.order.to_string())
        });
        let page = "<!doctype html><meta charset=utf-8><script src=/naming.js></script>\
            <script type=module src=/page/stage.js></script><body>";
        site.reply(&format!("GET /stage/{name}"), Reply::bytes("text/html", page));
        let driver = Driver::open(browser, None).await;
        driver.goto(site.url(&format!("/stage/{name}"))).await;
        Self { driver, exchange, results }
    }

    async fn try_target(&self, page: &str, seed: u32, number: u32) {
        let mut random = ChaCha8Rng::seed_from_u64(u64::from(seed) << 32 | u64::from(number));
        let target_seed: u32 = random.random();
        let order = |changes: &[&str], change_seed: u32| json!({ "page": page, "targetSeed": target_seed, "changes": changes, "changeSeed": change_seed });
        let original = self.draw(order(&[], 0)).await;
        let action = original.action(None);
        let story = format!("target {number}, {page}: {action}");
        let print = match self.perform(action, TIMEOUT / 9, true).await {
            (Ok(done), Outcome::Found, _) => done.fingerprint,
            (result, _, hits) => {
                let story = format!("{story}: {hits:?} {:?}", result.err());
                return self.results.lock().unusable.push(story);
            }
        };
        for _ in 0..TRIALS_PER_TARGET {
            let drawn = self.draw(order(&choose_changes(&mut random), random.random())).await;
            let action = original.action(print.clone());
            let mut attempt = self.perform(action.clone(), STEP_LIMIT, false).await;
            // The short limit is the benchmark's own, and a busy machine can run past it.
            if matches!(&attempt, (Err(error), Outcome::Refused, _) if error.code == Code::Timeout)
            {
                attempt = self.perform(action, STEP_LIMIT * 10, false).await;
            }
            let (result, outcome, hits) = attempt;
            let story = format!(
                "{story}\n    {}\n    {:?} {:?}\n    {hits:?} {}",
                json!(print),
                drawn.changes,
                drawn.notes,
                result.err().map(|error| error.message.replace('\n', " ")).unwrap_or_default()
            );
            let mut results = self.results.lock();
            results.trials.push(Trial { drawn, outcome, story });
            if results.trials.len().is_multiple_of(50) {
                eprintln!("{} trials", results.trials.len());
            }
        }
    }

    async fn draw(&self, order: Value) -> Drawn {
        *self.exchange.lock() = Exchange { order: order.clone(), ..Exchange::default() };
        self.driver.signal().await;
        let drawn = self.exchange.lock().drawn.clone();
        serde_json::from_str(&drawn).unwrap_or_else(|_| panic!("{order} was not drawn: {drawn}"))
    }

    /// The outcome is judged by the input that the page received, not by the step's result.
    async fn perform(
        &self,
        action: Action,
        limit: Duration,
        learns: bool,
    ) -> (Result<Done>, Outcome, Vec<String>) {
        let result = self.driver.perform(action, limit, learns).await;
        let hits = std::mem::take(&mut self.exchange.lock().hits);
        let outcome = match &result {
            _ if hits.iter().any(|hit| hit != "target") => Outcome::Wrong,
            Ok(_) if hits.is_empty() => Outcome::Wrong,
            Err(_) if hits.is_empty() => Outcome::Refused,
            Ok(Done { repair: Some(_), .. }) => Outcome::Repaired,
            _ => Outcome::Found,
        };
        (result, outcome, hits)
    }
}

fn choose_changes(random: &mut ChaCha8Rng) -> Vec<&'static str> {
    let count = random.random_range(2..=HARMLESS.len());
    let several: Vec<_> = HARMLESS.sample(random, count).copied().collect();
    match random.random_range(0..20) {
        alone @ 0..5 => vec![HARMLESS[alone]],
        5 => vec!["look-alike"],
        6..11 => several,
        11 => vec!["wording"],
        12 | 13 => [&["wording"], &several[1..]].concat(),
        14 => vec!["reversed"],
        15 => vec!["removed"],
        16 | 17 => vec!["removed", "look-alike"],
        _ => [&["removed"], &several[..]].concat(),
    }
}

impl Drawn {
    fn action(&self, fingerprint: Option<Fingerprint>) -> Action {
        let nest = |outer: Target, mut inner: Target| {
            inner.within = Some(Box::new(outer));
            inner
        };
        let mut target = self.chain.iter().cloned().reduce(nest).unwrap();
        target.fingerprint = fingerprint;
        match self.verb.as_str() {
            "fill" => Action::Fill { target, input: Input::Text("7".into()) },
            "select" => Action::Select { target, choices: vec![self.choice.clone()] },
            _ => Action::Click { target },
        }
    }
}
