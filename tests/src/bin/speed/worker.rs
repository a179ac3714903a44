//! What one worker costs, and what each of its rows costs Temporal.

use std::process::Stdio;
use std::time::{Duration, Instant};

use refrain_tests::real::Temporal;
use refrain_tests::{Process, Refrain, Site};
use serde_json::Value;

use crate::drivers::REFRAIN;
use crate::{Bench, JOBS, jobs};

const ROWS: usize = 200;

pub fn measure(bench: &mut Bench, site: &Site) {
    let (temporal, machine, slots) = (Temporal::start(), Refrain::default(), JOBS.to_string());
    let address = ["--temporal", &temporal.address];
    let mut worker = (machine.secret("password", "Quince-77-harp"))
        .spawn(&[&["worker", "--trust", "--jobs", &slots], &address[..]].concat());
    worker.wait_for_text("takes rows");
    let own = machine.pids("worker --trust")[0];
    let cpu_now = || [cpu_ms(own), cpu_ms(temporal.pid()), machine_cpu_ms()];

    // Submit twice as many rows as there are slots, so that the worker is never idle.
    let mut command = jobs::rows(site, ROWS, 2 * JOBS).command(&bench.folders, REFRAIN);
    command.args(address).stdout(Stdio::null()).stderr(Stdio::null());
    let (before, began, mut submitter) = (cpu_now(), Instant::now(), Process::start(&mut command));
    let (mut own_mb, mut all_mb, mut submitter_ms) = (0f64, 0f64, 0f64);
    while !submitter.has_ended() {
        let processes = machine.processes_with_ids();
        all_mb = all_mb.max(processes.iter().map(|(pid, _)| memory_mb(*pid)).sum());
        own_mb = own_mb.max(memory_mb(own));
        submitter_ms = submitter_ms.max(cpu_ms(submitter.0.id() as i32));
        std::thread::sleep(Duration::from_millis(500));
    }
    let (seconds, after) = (began.elapsed().as_secs_f64(), cpu_now());
    assert_eq!(site.seen().iter().filter(|seen| *seen == "POST /orders").count(), ROWS);

    let [own_ms, temporal_ms, all_ms] = [0, 1, 2].map(|at| (after[at] - before[at]) / ROWS as f64);
    println!("One worker, {ROWS} rows: {:.1} a second", ROWS as f64 / seconds);
    println!("  peak memory: {own_mb:.0} MB, and {all_mb:.0} MB with its browser");
    println!(
        "  CPU for each row: {all_ms:.0} ms in all, {own_ms:.0} the worker, {temporal_ms:.0} Temporal, {:.0} the submitter",
        submitter_ms / ROWS as f64
    );
    let id = &temporal.workflows("WorkflowType = 'refrain-row'")[0];
    let row = temporal.call(&["workflow", "describe", "--workflow-id", id, "--output", "json"]);
    let row = &serde_json::from_str::<Value>(&row).unwrap()["workflowExecutionInfo"];
    for figure in ["historyLength", "historySizeBytes", "stateTransitionCount"] {
        println!("  a row's {figure}: {}", row[figure].as_str().unwrap());
    }
}

/// Shared memory is divided among the processes that share it.
fn memory_mb(pid: i32) -> f64 {
    let rollup = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).unwrap_or_default();
    let line = rollup.lines().find_map(|line| line.strip_prefix("Pss:"));
    sum(line.unwrap_or_default(), &[0]) / 1000.0
}

/// Linux counts it in hundredths of a second.
fn cpu_ms(pid: i32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    sum(stat.rsplit(')').next().unwrap(), &[11, 12]) * 10.0
}

fn machine_cpu_ms() -> f64 {
    sum(&std::fs::read_to_string("/proc/stat").unwrap(), &[1, 2, 3, 6, 7]) * 10.0
}

fn sum(line: &str, columns: &[usize]) -> f64 {
    let words: Vec<_> = line.split_whitespace().collect();
    columns.iter().filter_map(|at| words.get(*at)?.parse::<f64>().ok()).sum()
}
