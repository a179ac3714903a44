//! Times Refrain, with its gate, relay and journal on, beside its peers on the same browser binary.
//!
//! `speed [WORK…] [--rounds N] [--chart FILE]`

mod chart;
mod drivers;
mod jobs;
mod scale;
mod worker;

use std::time::Instant;

use drivers::{Job, PLAYWRIGHT, PUPPETEER, RAW, REFRAIN, ROUTED, Times, WATCHING};
use refrain_tests::mcp::ClientOptions;
use refrain_tests::real::Django;
use refrain_tests::{Refrain, Site, binary, output_of};

const ALL: [&str; 4] = [REFRAIN, PLAYWRIGHT, PUPPETEER, RAW];
const JOBS: usize = 4;

struct Bench {
    folders: Refrain,
    rounds: usize,
    charted: Vec<(&'static str, Vec<(&'static str, f64)>)>,
}

type Work = fn(&mut Bench, &Site);
type Series = Vec<(&'static str, Vec<Times>)>;

fn main() {
    let mut words: Vec<_> = std::env::args().skip(1).collect();
    let mut option = |name: &str| {
        words
            .iter()
            .position(|word| word == name)
            .map(|at| words.drain(at..at + 2).next_back().unwrap())
    };
    let (rounds, chart) =
        (option("--rounds").map_or(7, |rounds| rounds.parse().unwrap()), option("--chart"));
    let (mut bench, site) =
        (Bench { folders: Refrain::default(), rounds, charted: Vec::new() }, Site::start());
    bench.folders.secret("password", Django::PASSWORD);
    // It would add 50 ms to each start of a peer.
    bench.folders.unset("NODE_EXTRA_CA_CERTS");
    let works: [(&str, Work); 12] = [
        ("steps", Bench::steps),
        ("cold", Bench::cold),
        ("agent", Bench::agent),
        ("django", Bench::django),
        ("rows", Bench::rows),
        ("resources", Bench::resources),
        ("large", Bench::large),
        ("compile", Bench::compile),
        ("memory", Bench::memory),
        ("each", scale::each),
        ("sheet", scale::sheet),
        ("worker", worker::measure),
    ];
    let names = works.map(|(name, _)| name);
    assert!(words.iter().all(|word| names.contains(&word.as_str())), "the works are {names:?}");
    for (_, work) in
        works.iter().filter(|(name, _)| words.is_empty() || words.iter().any(|word| word == name))
    {
        work(&mut bench, &site);
        site.forget();
    }
    chart.into_iter().for_each(|file| std::fs::write(file, chart::draw(&bench.charted)).unwrap());
}

fn median(times: impl Iterator<Item = f64>) -> (f64, String) {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    (times[times.len() / 2], format!("{:.1} to {:.1}", times[0], times[times.len() - 1]))
}

/// The time that the page measured, after checking that it counted every step.
fn in_page(times: &Times, pairs: usize) -> f64 {
    times.read.strip_suffix(&format!(" {pairs} {pairs}")).expect("a step was lost").parse().unwrap()
}

impl Bench {
    /// The drivers take turns, and each round begins with another, so that machine noise affects all alike.
    fn series(&self, job: &Job, drivers: &[&'static str], rounds: usize) -> Series {
        let mut series: Series = drivers.iter().map(|driver| (*driver, Vec::new())).collect();
        if job.rows == 0 {
            // A warm-up fills the compiled-code cache and the system's caches.
            drivers.iter().for_each(|driver| drop(job.time(&self.folders, driver)));
        }
        for turn in (0..rounds).flat_map(|round| (0..drivers.len()).map(move |turn| round + turn)) {
            let (driver, times) = &mut series[turn % drivers.len()];
            times.push(job.time(&self.folders, driver));
        }
        series
    }

    fn show(&mut self, title: &'static str, series: &Series, time: impl Fn(&Times) -> f64) {
        println!("{title}");
        let medians: Vec<_> =
            series.iter().map(|(driver, all)| (*driver, median(all.iter().map(&time)))).collect();
        for (driver, (own, range)) in &medians {
            println!(
                "  {driver:<24}{own:>9.1} ms  {:>5.2} times Refrain's  ({range})",
                own / medians[0].1.0
            );
        }
        self.charted
            .push((title, medians.into_iter().map(|(driver, (own, _))| (driver, own)).collect()));
    }

    fn steps(&mut self, site: &Site) {
        let series = self.series(&jobs::static_page(site, 50, 0), &ALL, self.rounds);
        self.show("50 clicks and 50 fills", &series, |times| in_page(times, 50));
    }

    fn cold(&mut self, site: &Site) {
        let series = self.series(&jobs::one_step(site), &ALL, self.rounds);
        self.show("Cold start to the end of one step", &series, |times| times.process);
    }

    fn agent(&mut self, site: &Site) {
        self.folders.write("one.yaml", jobs::one_step(site).flow());
        self.folders.ok("macro add one.yaml --name one");
        let mut agent = self.folders.agent(ClientOptions::STDIO, "--expose one");
        let mut run = |_| {
            let began = Instant::now();
            assert!(agent.ok("one", serde_json::json!({})).starts_with("done"));
            began.elapsed().as_secs_f64() * 1000.0
        };
        let (first, (later, range)) = (run(0), median((0..3 * self.rounds).map(run)));
        println!("An agent's run of one step: first {first:.0} ms, then {later:.0} ms ({range})");
    }

    fn django(&mut self, _: &Site) {
        let django = Django::start("4.2");
        let series = self.series(&jobs::django(&django), &ALL, self.rounds);
        assert_eq!((django.users().len(), django.deletions()), (1, ALL.len() * (self.rounds + 1)));
        self.show("Django admin, the whole process", &series, |times| times.process);
        self.show("Django admin, its 16 steps alone", &series, |times| times.steps);
    }

    fn rows(&mut self, site: &Site) {
        let rounds = self.rounds.div_ceil(3);
        let series = self.series(&jobs::rows(site, 200, JOBS), &[REFRAIN, PLAYWRIGHT], rounds);
        assert_eq!(
            site.seen().iter().filter(|seen| *seen == "POST /orders").count(),
            2 * 200 * rounds
        );
        self.show("200 rows, four at once", &series, |times| times.process);
    }

    fn resources(&mut self, site: &Site) {
        for (title, is_warm) in [
            ("A page of 100 resources, warm cache", true),
            ("A page of 100 resources, cold cache", false),
        ] {
            let series = self.series(
                &jobs::resources(site, is_warm),
                &[REFRAIN, PLAYWRIGHT, ROUTED, WATCHING, RAW],
                self.rounds,
            );
            self.show(title, &series, |times| times.read.parse().unwrap());
        }
    }

    fn large(&mut self, site: &Site) {
        let series = self.series(
            &jobs::static_page(site, 5, 50_000),
            &[REFRAIN, PLAYWRIGHT, RAW],
            self.rounds.div_ceil(2),
        );
        self.show("A step on a page of 50,000 elements", &series, |times| in_page(times, 5) / 11.0);
    }

    fn compile(&mut self, site: &Site) {
        let mut job = jobs::static_page(site, 50, 0);
        job.steps.drain(1..5);
        let (start, flow) = (jobs::one_step(site), job.flow());
        let round = |round| {
            let mut command = self
                .folders
                .write("long.yaml", flow.replace("tea", &format!("t{round:02}")))
                .command(binary());
            let began = Instant::now();
            output_of(command.args(["compile", "long.yaml"]));
            (began.elapsed().as_secs_f64() * 1000.0, start.time(&self.folders, RAW).start)
        };
        let (compiling, starting): (Vec<_>, Vec<_>) = (0..self.rounds).map(round).unzip();
        let [compiling, starting] = [compiling, starting].map(|times| median(times.into_iter()).0);
        let size = self.folders.path("long.wasm").metadata().unwrap().len();
        println!(
            "Compiling {} steps: {compiling:.1} ms, {:.2} of a browser's start ({starting:.0} ms), to {size} bytes",
            job.steps.len(),
            compiling / starting
        );
    }

    fn memory(&mut self, site: &Site) {
        let weigh = |job: Job| drivers::weigh(&mut job.command(&self.folders, REFRAIN));
        let [_, (peak, _)] = [(); 2].map(|()| weigh(jobs::static_page(site, 50, 0)));
        println!("Peak memory of a cached flow: {peak:.1} MB");
        weigh(jobs::rows(site, 1, JOBS));
        for rows in [200, 2000] {
            let (peak, time) = weigh(jobs::rows(site, rows, JOBS));
            println!("{rows} rows: {peak:.1} MB, {:.1} ms for each", time / rows as f64);
        }
    }
}
