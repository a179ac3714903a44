//! Changes the pages of real applications by seed, and counts which element each step then reaches.
//!
//! `drift [--seed N] [--targets N] [--pages FOLDER] [--only N]`
//!
//! Each target gets four trials. `--pages` keeps the captured pages for later runs, and `--only`
//! repeats the trials of one target.

mod capture;
mod driver;
mod table;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use refrain_browser::{Browser, LaunchOptions};

const USAGE: &str = "usage: drift [--seed N] [--targets N] [--pages FOLDER] [--only N]";

#[tokio::main]
async fn main() -> ExitCode {
    let Some(options) = Options::parse() else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    let scratch = tempfile::tempdir().unwrap();
    let folder = options.pages.unwrap_or_else(|| scratch.path().to_owned());
    let browser = Browser::launch(&LaunchOptions::default()).await.unwrap();
    let pages = capture::pages(&browser, &folder).await;
    let targets = options.only.map_or(0..options.targets, |only| only..only + 1);
    let results = Box::pin(trial::run_all(&browser, &folder, &pages, options.seed, targets)).await;
    println!("Seed {}, {} pages.", options.seed, pages.len());
    if table::print(&results) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

struct Options {
    seed: u32,
    targets: u32,
    pages: Option<PathBuf>,
    only: Option<u32>,
}

impl Options {
    fn parse() -> Option<Self> {
        let mut options = Self { seed: 1, targets: 200, pages: None, only: None };
        let mut arguments = std::env::args().skip(1);
        while let Some(name) = arguments.next() {
            let value = arguments.next()?;
            match name.as_str() {
                "--seed" => options.seed = value.parse().ok()?,
                "--targets" => options.targets = value.parse().ok()?,
                "--pages" => options.pages = Some(value.into()),
                "--only" => options.only = Some(value.parse().ok()?),
                _ => return None,
            }
        }
        Some(options)
    }
}
