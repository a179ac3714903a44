//! Picks lines out of a snapshot's YAML, with those above them that say where they stand.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

/// The lines that are shown before and after a match.
const CONTEXT: usize = 3;
/// After this, a diff is finished coarsely.
const DIFF_TIME: Duration = Duration::from_millis(500);

/// The lines that went (`-`) and came (`+`), under the unchanged ones that hold them.
pub fn changes(before: &str, after: &str) -> String {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&before, &after);
    let (mut shown, mut unshown) = (Vec::new(), Vec::<&str>::new());
    for change in diff.iter_all_changes() {
        let line = change.value();
        while unshown.pop_if(|above| indent(above) >= indent(line)).is_some() {}
        if change.tag() == ChangeTag::Equal {
            unshown.push(line);
        } else {
            shown.extend(unshown.drain(..).map(|above| format!("  {above}")));
            shown.push(format!("{} {line}", change.tag()));
        }
    }
    shown.join("\n")
}

/// How many lines match, and each stretch around them.
pub fn search(yaml: &str, is_match: impl Fn(&str) -> bool) -> (usize, Vec<String>) {
    let lines: Vec<_> = yaml.lines().collect();
    let matches: Vec<_> = (0..lines.len()).filter(|index| is_match(lines[*index])).collect();
    let (mut stretches, mut above, mut next) = (Vec::new(), Vec::<&str>::new(), 0);
    for near in matches.chunk_by(|one, next| next - one <= 2 * CONTEXT + 1) {
        let start = near[0].saturating_sub(CONTEXT);
        let end = (near[near.len() - 1] + CONTEXT + 1).min(lines.len());
        for line in &lines[next..=start] {
            while above.pop_if(|above| indent(above) >= indent(line)).is_some() {}
            above.push(line);
        }
        next = start + 1;
        stretches.push([&above[..], &lines[next..end]].concat().join("\n"));
    }
    (matches.len(), stretches)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
