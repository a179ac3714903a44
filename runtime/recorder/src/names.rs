//! Readable names for gates, parameters, secrets and outputs.

use std::collections::HashSet;

use refrain_language::http::vocabulary::words;

const FILLERS: &[&str] =
    &["a", "an", "the", "this", "your", "my", "enter", "please", "id", "to", "of", "for"];

/// A name made of a text's first few words, if it has any that a name can hold.
pub(crate) fn name_from(text: &str, separator: char) -> Option<String> {
    let is_usable =
        |word: &String| word.len() <= 16 && word.is_ascii() && !FILLERS.contains(&word.as_str());
    let words = words(text).into_iter().filter(is_usable);
    let words: Vec<_> = words
        .skip_while(|word| word.starts_with(|first: char| first.is_ascii_digit()))
        .take(3)
        .collect();
    (!words.is_empty()).then(|| words.join(&separator.to_string()))
}

/// The names that are in use.
#[derive(Default)]
pub(crate) struct UsedNames(HashSet<String>);

impl UsedNames {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// The name itself or, if it is in use, the name with a number.
    pub fn claim(&mut self, name: &str, separator: char) -> String {
        let mut free = name.to_owned();
        for number in 2.. {
            if self.0.insert(free.clone()) {
                break;
            }
            free = format!("{name}{separator}{number}");
        }
        free
    }
}
