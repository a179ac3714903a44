//! Records MiniWoB++ tasks from real input, replays each recording on the same seed, and compares
//! the rewards that the server receives. Name some tasks to run only those.

mod episode;
mod stage;

use std::process::ExitCode;

use episode::{Verdict, record_and_replay};
use stage::TaskServer;

/// The share of solved tasks that must earn the same reward again, in percent.
const GOAL: usize = 95;

/// Each has a solver in `page/`.
const TASKS: [(&str, &str); 8] = [
    (
        "drags and sliders",
        "use-slider use-slider-2 drag-box drag-circle drag-items drag-sort-numbers drag-shapes \
         highlight-text resize-textarea draw-line",
    ),
    ("scrolling", "scroll-text scroll-text-2 sign-agreement"),
    (
        "lists, dates and pickers",
        "choose-list click-scroll-list choose-date enter-date enter-time use-autocomplete \
         use-spinner use-colorwheel",
    ),
    (
        "tabs, menus, trees and dialogs",
        "click-menu click-menu-2 navigate-tree click-tab click-tab-2 click-collapsible \
         click-collapsible-2 click-dialog click-dialog-2",
    ),
    (
        "several screens",
        "terminal email-inbox search-engine social-media phone-book guess-number form-sequence \
         login-user-popup",
    ),
    ("SVG", "grid-coordinate circle-center ascending-numbers identify-shape"),
    (
        "text",
        "text-editor copy-paste enter-password login-user enter-text enter-text-2 find-word \
         read-table read-table-2 simple-arithmetic text-transform visual-addition multi-orderings",
    ),
    (
        "clicks",
        "click-test-2 click-button click-button-sequence click-link click-color click-shades \
         click-widget click-checkboxes click-option focus-text focus-text-2 odd-or-even \
         find-greatest generate-number unicode-test",
    ),
];

fn main() -> ExitCode {
    let named: Vec<String> = std::env::args().skip(1).collect();
    let all: Vec<&str> = TASKS.iter().flat_map(|(_, tasks)| tasks.split(' ')).collect();
    if let Some(unknown) = named.iter().find(|name| !all.contains(&name.as_str())) {
        eprintln!("{unknown} has no solver. Usage: miniwob [TASK…], of: {}", all.join(" "));
        return ExitCode::from(2);
    }

    let stage = TaskServer::start();
    let mut table = String::from("| kind | tasks | solved | same reward |\n|---|---|---|---|\n");
    let mut verdicts = Vec::new();
    for (kind, tasks) in TASKS {
        let first = verdicts.len();
        for task in tasks.split(' ') {
            if named.is_empty() || named.iter().any(|name| name == task) {
                let verdict = record_and_replay(&stage, task);
                println!("{task}: {verdict}");
                verdicts.push(verdict);
            }
        }
        let (solved, same) = count(&verdicts[first..]);
        if verdicts.len() > first {
            table += &format!("| {kind} | {} | {solved} | {same} |\n", verdicts.len() - first);
        }
    }
    let (solved, same) = count(&verdicts);
    println!("\n{table}| all | {} | {solved} | {same} |", verdicts.len());
    if solved > 0 && same * 100 >= solved * GOAL { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// How many were solved, and how many of those earned the same reward again.
fn count(verdicts: &[Verdict]) -> (usize, usize) {
    let solved = verdicts.iter().filter(|verdict| !matches!(verdict, Verdict::Unsolved(_)));
    let same = verdicts.iter().filter(|verdict| matches!(verdict, Verdict::Same { .. }));
    (solved.count(), same.count())
}
