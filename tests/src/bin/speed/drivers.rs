//! One job, as Refrain or a peer performs it in a process of its own.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use refrain_tests::real::installed;
use refrain_tests::{Browser, Refrain, binary, checkout, output_of, program};
use serde_json::{Value, json};

pub const REFRAIN: &str = "Refrain";
pub const PLAYWRIGHT: &str = "playwright-core";
pub const ROUTED: &str = "playwright-core, routed";
pub const PUPPETEER: &str = "@puppeteer/replay";
pub const RAW: &str = "raw CDP";
pub const WATCHING: &str = "raw CDP, watching";

#[derive(Default)]
pub struct Job {
    pub base: String,
    /// More lines for the flow's header.
    pub header: &'static str,
    pub steps: Vec<Value>,
    /// For a batch, `steps` sign in, and these follow for each row.
    pub each: Vec<Value>,
    pub rows: usize,
    pub jobs: usize,
}

/// In milliseconds.
pub struct Times {
    pub process: f64,
    /// From the start of the first step to the end of the last.
    pub steps: f64,
    /// Raw CDP only: from starting the browser to its first response from a page.
    pub start: f64,
    pub read: String,
}

impl Job {
    pub fn flow(&self) -> String {
        let step = |step: &Value| {
            let target = |kind: &str| format!("{kind} {}", step["name"]);
            let mut own = match step["do"].as_str().unwrap() {
                "goto" => json!({ "goto": step["url"] }),
                "click" => json!({ "click": target(step["role"].as_str().unwrap()) }),
                "fill" if step["secret"] == true => {
                    json!({ "fill": target("label"), "secret": "password" })
                }
                "fill" => json!({ "fill": target("label"), "value": step["value"] }),
                _ => json!({ "read": format!("css {}", step["css"]), "as": "read" }),
            };
            if let Some(write) = step.get("write") {
                (own["gate"], own["writes"]) = (step["gate"].clone(), json!([write]));
            }
            format!("  - {own}\n")
        };
        let reads = self.steps.iter().chain(&self.each).any(|step| step["do"] == "read");
        let [steps, each] =
            [&self.steps, &self.each].map(|steps| steps.iter().map(step).collect::<String>());
        let (outputs, mark) = (
            if reads { "outputs: [read]" } else { "" },
            if self.rows > 0 { "  - setup: done\n" } else { "" },
        );
        format!(
            "refrain: 1\nname: job\nbase: {}\n{}\n{outputs}\nsteps:\n{steps}{mark}{each}",
            self.base, self.header
        )
    }

    pub fn command(&self, folders: &Refrain, driver: &str) -> Command {
        if driver != REFRAIN {
            let (packages, browser) = (installed("drivers", "--slow-sites"), Browser::Shell.path());
            let job = json!({ "packages": packages, "browser": browser, "steps": self.steps, "each": self.each, "rows": self.rows, "jobs": self.jobs });
            let mut command = folders.write("job.json", job.to_string()).command(program("node"));
            command
                .arg(checkout().join("tests/src/bin/speed/peers.mjs"))
                .args([driver, "job.json"]);
            return command;
        }
        let rows: String = (0..self.rows).map(|row| format!("{row}\n")).collect();
        let mut command = folders
            .write("job.yaml", self.flow())
            .write("rows.csv", format!("row\n{rows}"))
            .command(binary());
        match self.rows {
            0 => command.args(["run", "job.yaml"]),
            _ => command.args([
                "batch",
                "job.yaml",
                "rows.csv",
                "--jobs",
                &self.jobs.to_string(),
                "--round",
                &rand::random::<u64>().to_string(),
            ]),
        };
        command.args(["--yes", "--json"]);
        command
    }

    pub fn time(&self, folders: &Refrain, driver: &str) -> Times {
        let (mut command, began) = (self.command(folders, driver), Instant::now());
        let printed = output_of(&mut command);
        let process = began.elapsed().as_secs_f64() * 1000.0;
        let printed: Value = serde_json::from_str(&printed).unwrap();
        let read = printed["read"]
            .as_str()
            .or(printed["outputs"]["read"].as_str())
            .unwrap_or_default()
            .to_owned();
        let journalled = |run: &str| {
            let sql = "SELECT max(reply ->> 'at_ms') - min(began_ms) FROM calls WHERE run = ?";
            rusqlite::Connection::open(folders.home().join("refrain.db"))
                .unwrap()
                .query_row(sql, [run], |row| row.get(0))
                .unwrap()
        };
        let steps = printed["steps"]
            .as_f64()
            .or(printed["run"].as_str().map(journalled))
            .unwrap_or_default();
        Times { process, steps, start: printed["start"].as_f64().unwrap_or_default(), read }
    }
}

/// The process's own peak memory in MB, and its time in milliseconds.
pub fn weigh(command: &mut Command) -> (f64, f64) {
    let (began, mut peak) = (Instant::now(), 0.0);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = line.map_or(peak, |line| {
            line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1000.0
        });
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(child.wait().unwrap().success());
    (peak, began.elapsed().as_secs_f64() * 1000.0)
}
