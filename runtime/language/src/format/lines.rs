//! The line on which each step of a flow begins.

use super::reader::statement_nodes;
use super::{Problems, tree};

/// In the order of the steps' numbers, for text that [`Flow::parse`](super::Flow::parse) accepts.
pub fn step_lines(source: &str) -> Vec<u32> {
    let Some(root) = tree::parse(source, &mut Problems::default()) else { return Vec::new() };
    let is_break =
        |&(at, found): &(usize, &str)| found == "\n" || !source[at..].starts_with("\r\n");
    let breaks: Vec<_> = source.match_indices(['\n', '\r']).filter(is_break).collect();
    let line = |step: &tree::Node| {
        let start = step.entries().first().map_or(step, |entry| &entry.key).span.start;
        1 + breaks.partition_point(|(at, _)| *at < start) as u32
    };
    statement_nodes(&root).into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_follow_the_numbers_however_the_file_was_saved() {
        let flow = "refrain: 1\nname: é\ncleanup:\n  - log: last\nsteps:\n  # ü\n  - goto: /\n  - if: button\n    else:\n      - fail: no\n    then:\n      - { log: a }\n\n      - log: b\n";
        for text in [flow.to_owned(), format!("\u{feff}{}", flow.replace('\n', "\r\n"))] {
            assert_eq!(super::step_lines(&text), [7, 8, 12, 14, 10, 4]);
        }
    }
}
