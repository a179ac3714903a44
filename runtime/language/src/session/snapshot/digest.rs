//! Summarises a snapshot for an agent in a few hundred bytes: what is new, the most useful first.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::Node;
use crate::shorten;

/// What surrounds a page's own content.
const FRAMING: &[&str] = &["banner", "complementary", "contentinfo", "navigation"];
const URGENT: &[&str] = &["alert", "alertdialog", "status"];
const HOLDERS: &[&str] = &["listitem", "row"];
const STATES: &[&str] = &["checked", "disabled", "expanded", "invalid", "pressed", "selected"];
const FRAMING_RANK: u8 = 4;
const LONGEST_NAME: usize = 40;
const LONGEST_TEXT: usize = 120;

/// A control, or a piece of text.
#[derive(PartialEq, Eq, Hash)]
struct Item {
    /// A control's role, or `heading`, `alert` or `text`.
    group: String,
    reference: Option<String>,
    words: String,
    /// The lowest is shown first.
    rank: u8,
}

/// What `after` has and `before` had not, in about `budget` bytes, as a line for each role.
/// On a new page, what it shares with the last one is left out, but for its own controls.
pub fn digest(before: &[Node], after: &[Node], budget: usize) -> Vec<String> {
    let known: HashSet<_> = before.iter().filter_map(|node| node.reference.as_ref()).collect();
    let is_same_page =
        after.iter().filter_map(|node| node.reference.as_ref()).any(|own| known.contains(own));
    let (old, new) = (items(before, true), items(after, true));
    let key = |item: &Item| {
        (item.reference.clone().filter(|_| is_same_page), item.group.clone(), item.words.clone())
    };
    let mut unmatched = HashMap::<_, usize>::new();
    old.iter().for_each(|item| *unmatched.entry(key(item)).or_default() += 1);
    let has_heading =
        new.iter().any(|item| item.group == "heading" && !unmatched.contains_key(&key(item)));
    let mut is_old = |item: &Item| {
        unmatched.get_mut(&key(item)).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    let kept: HashSet<_> = new.iter().filter_map(|item| item.reference.clone()).collect();
    // A new page's own controls follow its first new heading. Those before it are the site's.
    let mut is_past_heading = false;
    let mut is_news = |item: &Item| {
        let is_new = !is_old(item);
        is_past_heading |= is_new && item.group == "heading";
        let is_needed =
            item.group == "alert" || (item.rank == 1 && (is_past_heading || !has_heading));
        is_new || (!is_same_page && is_needed)
    };
    let mut news: Vec<_> = new.into_iter().filter(|item| is_news(item)).collect();
    let gone = old.into_iter().filter(|item| is_same_page && is_old(item));
    let gone = gone.filter(|item| item.reference.as_ref().is_none_or(|own| !kept.contains(own)));
    news.extend(gone.map(|item| Item { group: "gone".into(), reference: None, rank: 3, ..item }));
    lines(news, budget)
}

/// The controls and texts that hold `text`, in any case. With none, it is all of them.
pub fn query(nodes: &[Node], text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let found = items(nodes, false).into_iter();
    let found =
        found.filter(|item| item.words.to_lowercase().contains(&text) || item.group == text);
    found.map(|item| format!("{}: {}", item.group, item.entry())).collect()
}

/// Each table's rows, with `|` between their cells and an empty line between tables.
pub fn tables(nodes: &[Node]) -> Vec<String> {
    let mut rows: Vec<Vec<String>> = Vec::new();
    let mut cell_depth = None;
    for node in nodes {
        cell_depth.take_if(|depth| node.depth <= *depth);
        let name = || node.name.as_ref().or(node.spelled_name.as_ref()).or(node.text.as_ref());
        match (node.role.as_str(), rows.last_mut()) {
            _ if cell_depth.is_some() => {}
            ("table" | "grid" | "treegrid", None) => {}
            ("table" | "grid" | "treegrid" | "row", _) => rows.push(Vec::new()),
            ("cell" | "gridcell" | "columnheader" | "rowheader", Some(row)) => {
                row.push(name().map(|name| name.replace('|', "\\|")).unwrap_or_default());
                cell_depth = Some(node.depth);
            }
            _ => {}
        }
    }
    rows.iter().map(|row| row.join(" | ")).collect()
}

impl Item {
    fn entry(&self) -> String {
        match &self.reference {
            Some(reference) => format!("{reference} {}", self.words).trim_end().to_owned(),
            None => self.words.clone(),
        }
    }
}

/// Within a rank the groups take turns, so that fifty links leave room for the one text.
fn lines(items: Vec<Item>, budget: usize) -> Vec<String> {
    let mut taken = HashMap::<_, usize>::new();
    let turns = items.iter().enumerate().map(|(index, item)| {
        let spent = taken.entry((item.rank, &item.group)).or_default();
        *spent += item.entry().len() + 1;
        (item.rank, *spent, index)
    });
    let mut turns: Vec<_> = turns.collect();
    turns.sort_unstable();
    let mut size = 0;
    let fits = |(rank, _, index): &(u8, usize, usize)| {
        // What only frames the page gets a third of the room that is left.
        size += (items[*index].entry().len() + 1) * if *rank == FRAMING_RANK { 3 } else { 1 };
        size <= budget
    };
    let shown: HashSet<_> = turns.into_iter().take_while(fits).map(|(.., index)| index).collect();
    let mut groups = IndexMap::<&str, (Vec<String>, usize)>::new();
    for (index, item) in items.iter().enumerate() {
        let (entries, left_out) = groups.entry(&item.group).or_default();
        if shown.contains(&index) { entries.push(item.entry()) } else { *left_out += 1 }
    }
    let line = |(group, (mut entries, left_out)): (&str, (Vec<String>, usize))| {
        entries.extend((left_out > 0).then(|| format!("+{left_out}")));
        format!("{group}: {}", entries.join("|"))
    };
    groups.into_iter().map(line).collect()
}

fn items(nodes: &[Node], is_brief: bool) -> Vec<Item> {
    let cut = |text: &str, limit| shorten(text, if is_brief { limit } else { 10 * limit });
    let (mut items, mut above) = (Vec::new(), Vec::<(usize, Ancestry)>::new());
    for (index, node) in nodes.iter().enumerate() {
        while above.pop_if(|(depth, _)| *depth >= node.depth).is_some() {}
        let outer = above.last().map(|(_, ancestry)| *ancestry).unwrap_or_default();
        let role = node.role.as_str();
        let ancestry = Ancestry {
            is_framing: outer.is_framing || FRAMING.contains(&role),
            is_urgent: outer.is_urgent || URGENT.contains(&role),
            is_told: outer.is_told || node.is_interactive() || role == "heading",
            holder: if HOLDERS.contains(&role) { Some(index) } else { outer.holder },
        };
        above.push((node.depth, ancestry));
        let name = node.name.as_ref().or(node.spelled_name.as_ref());
        let (group, words, rank) = match role {
            "option" if is_brief && outer.is_told => continue,
            _ if node.is_interactive() => {
                let mut words = match name.or(node.placeholder.as_ref()) {
                    Some(name) => cut(name, LONGEST_NAME),
                    None => first_words(nodes, index)
                        .or(outer.holder.and_then(|holder| first_words(nodes, holder)))
                        .map(|near| format!("({})", cut(near, LONGEST_NAME)))
                        .unwrap_or_default(),
                };
                let value = node.text.as_ref().filter(|_| name.is_some());
                words.extend(value.map(|value| format!("={}", cut(value, LONGEST_NAME))));
                let states = node.states.iter().filter(|(state, _)| STATES.contains(&&**state));
                words.extend(states.map(|(state, _)| format!(" [{state}]")));
                let is_plain = matches!(role, "link" | "generic")
                    || (name.is_none() && outer.holder.is_some());
                (role, words, if is_plain { 2 } else { 1 })
            }
            "heading" => {
                let is_first =
                    node.states.iter().any(|(state, value)| state == "level" && value == 1);
                (
                    role,
                    cut(name.map_or("", |name| name), LONGEST_TEXT),
                    if is_first { 0 } else { 2 },
                )
            }
            _ if outer.is_told => continue,
            _ => {
                match node.text.as_ref().or(node.name.as_ref().filter(|_| role.contains("cell"))) {
                    Some(text) if text.chars().any(char::is_alphanumeric) => {
                        match ancestry.is_urgent {
                            true => ("alert", cut(text, LONGEST_TEXT), 0),
                            false => ("text", cut(text, LONGEST_TEXT), 2),
                        }
                    }
                    _ => continue,
                }
            }
        };
        let reference = node.reference.clone().filter(|_| node.is_interactive() || !is_brief);
        let rank = if ancestry.is_framing && !ancestry.is_urgent { FRAMING_RANK } else { rank };
        if is_brief && node.is_interactive() {
            // Its label says no more than its name does.
            items.pop_if(|last: &mut Item| last.group == "text" && Some(&last.words) == name);
        }
        items.push(Item { group: group.to_owned(), reference, words, rank });
    }
    items
}

/// What a node inherits from its ancestors.
#[derive(Clone, Copy, Default)]
struct Ancestry {
    is_framing: bool,
    is_urgent: bool,
    /// Its words are part of the name of a control or a heading.
    is_told: bool,
    /// The index of its row or list item.
    holder: Option<usize>,
}

/// The first words of a node or below it. An icon is none.
fn first_words(nodes: &[Node], index: usize) -> Option<&String> {
    let below =
        nodes[index + 1..].iter().take(20).take_while(|node| node.depth > nodes[index].depth);
    let mut texts = [&nodes[index]]
        .into_iter()
        .chain(below)
        .flat_map(|node| node.text.iter().chain(&node.name));
    texts.find(|text| text.chars().any(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is `DEPTH ROLE REF NAME`, with `-` for no ref. A text's name is its text.
    fn nodes(outline: &str) -> Vec<Node> {
        let node = |line: &str| {
            let parts: Vec<_> = line.trim().splitn(4, ' ').collect();
            let (words, is_text) =
                (parts.get(3).map(|words| words.to_string()), parts[1] == "text");
            Node {
                depth: parts[0].parse().unwrap(),
                role: parts[1].into(),
                reference: (parts[2] != "-").then(|| parts[2].into()),
                name: words.clone().filter(|_| !is_text),
                text: words.filter(|_| is_text),
                ..Node::default()
            }
        };
        outline.lines().map(node).collect()
    }

    #[test]
    fn on_one_page_it_is_what_came_and_went() {
        let before = nodes("0 button e1 Add\n0 text - Empty");
        let after = nodes("0 button e1 Add\n0 listitem e2\n1 checkbox e3\n1 text - Milk");
        assert_eq!(
            digest(&before, &after, 400),
            ["checkbox: e3 (Milk)", "text: Milk", "gone: Empty"]
        );
        assert_eq!(digest(&after, &after, 400), [""; 0]);
    }

    #[test]
    fn a_new_page_keeps_its_controls_and_counts_what_does_not_fit() {
        let before = nodes("0 link e1 Home\n0 button e2 Save");
        let links: String = (3..50).map(|number| format!("\n0 link f1e{number} user")).collect();
        let after = nodes(&format!("0 link f1e1 Home{links}\n0 text - Saved\n0 button f1e2 Save"));
        assert_eq!(
            digest(&before, &after, 40),
            ["link: f1e3 user|f1e4 user|+45", "text: Saved", "button: f1e2 Save"]
        );
        assert_eq!(query(&after, "SAVE"), ["text: Saved", "button: f1e2 Save"]);
    }

    #[test]
    fn tables_are_rows_of_cells() {
        let table = "0 table -\n1 row -\n2 rowheader - a|b\n3 link e1 a\n2 cell - 7";
        assert_eq!(tables(&nodes(&format!("{table}\n{table}"))), ["a\\|b | 7", "", "a\\|b | 7"]);
    }
}
