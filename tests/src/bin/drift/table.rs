//! Sorts the trials into rows, and prints them.

use std::collections::BTreeMap;

use crate::trial::{Drawn, Outcome, Results};

/// What became of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Survives,
    /// It survives, but the step fits another element just as well.
    Twinned,
    Reworded,
    Gone,
    /// The step as it is written now matches only a new element with the same text.
    Supplanted,
}

/// Returns whether the run passes: 95% of the surviving targets without a twin were found, and no
/// input reached a wrong element, other than one that replaced its target.
pub fn print(results: &Results) -> bool {
    let mut rows: BTreeMap<(Fate, &str), [usize; 4]> = BTreeMap::new();
    for trial in &results.trials {
        let (fate, name) = row_of(&trial.drawn);
        rows.entry((fate, name)).or_default()[trial.outcome as usize] += 1;
        let is_missed =
            trial.outcome == Outcome::Refused && matches!(fate, Fate::Survives | Fate::Reworded);
        if is_missed || trial.outcome == Outcome::Wrong {
            eprintln!("{:?} ({fate:?}) {}", trial.outcome, trial.story);
        }
    }
    results.unusable.iter().for_each(|story| eprintln!("Unusable {story}"));

    println!("\n| target | change | trials | found | of these, repaired | refused | wrong |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for ((fate, name), [found, repaired, refused, wrong]) in &rows {
        let (fate, found) = (format!("{fate:?}").to_lowercase(), found + repaired);
        let trials = found + refused + wrong;
        println!("| {fate} | {name} | {trials} | {found} | {repaired} | {refused} | {wrong} |");
    }
    let share_found = |label: &str, fates: &[Fate]| {
        let counts = || rows.iter().filter(|(row, _)| fates.contains(&row.0)).map(|row| row.1);
        let found: usize = counts().map(|[found, repaired, ..]| found + repaired).sum();
        let trials: usize = counts().flatten().sum();
        let percent = 100.0 * found as f64 / trials.max(1) as f64;
        println!("{label}: {found} of {trials} found ({percent:.1}%)");
        percent
    };
    let wrong: usize = rows.values().map(|[.., wrong]| wrong).sum();
    let supplanted = rows.iter().filter(|(row, _)| row.0 == Fate::Supplanted);
    let excused: usize = supplanted.map(|(_, [.., wrong])| wrong).sum();
    println!("\n{} trials, {wrong} wrong, {excused} of them supplanted", results.trials.len());
    println!("Targets that failed on the unchanged page: {}", results.unusable.len());
    let surviving = share_found("Surviving, without twins", &[Fate::Survives]);
    share_found("Surviving, with twins", &[Fate::Survives, Fate::Twinned]);
    share_found("Reworded", &[Fate::Reworded]);
    wrong == excused && surviving >= 95.0
}

fn row_of(drawn: &Drawn) -> (Fate, &str) {
    let has = |change: &str| drawn.changes.iter().any(|made| made == change);
    match &drawn.changes[..] {
        _ if drawn.has_twin && (has("removed") || has("wording")) => {
            (Fate::Supplanted, "removed or reworded, and an exact twin added")
        }
        _ if drawn.has_twin => (Fate::Twinned, "exact twin added"),
        _ if has("reversed") => (Fate::Gone, "now says the opposite"),
        _ if has("removed") && has("look-alike") => (Fate::Gone, "removed, look-alike added"),
        _ if has("removed") => (Fate::Gone, "removed"),
        [_] if has("wording") => (Fate::Reworded, "alone"),
        _ if has("wording") => (Fate::Reworded, "with other changes"),
        [only] => (Fate::Survives, only),
        _ => (Fate::Survives, "two to five of these"),
    }
}
