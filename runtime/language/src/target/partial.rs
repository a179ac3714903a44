//! Reads the words of a one-line target that match a part of a text.

use super::{Comparison, Filter, Words};
use crate::{Error, Result};

impl Words<'_> {
    /// `"text"`, `containing "text"` or `matching /source/flags`, if one comes next.
    pub(super) fn compared(&mut self) -> Result<(Option<String>, Option<Comparison>)> {
        let start = self.0;
        match self.word() {
            "containing" => match self.quoted()? {
                None => Err(Error::input("`containing` needs a text in quotes")),
                text => Ok((text, Some(Comparison::Part))),
            },
            "matching" => Ok((Some(fixed(self.regex()?)?), Some(Comparison::Regex))),
            _ => {
                self.0 = start;
                Ok((self.quoted()?, None))
            }
        }
    }

    /// What follows `with` or `without`.
    pub(super) fn text_filter(&mut self, is_wanted: bool) -> Result<Filter> {
        let ("text", (Some(text), comparison)) = (self.word(), self.compared()?) else {
            return Err(Error::input("`with` and `without` need a text")
                .hint("Write it as in `listitem with text containing \"bob\"`."));
        };
        let comparison = comparison.unwrap_or(Comparison::Whole);
        Ok(Filter::Text { text: fixed(text)?, comparison, is_wanted })
    }

    /// It ends as in JavaScript: at the first slash that is neither escaped nor in a class.
    fn regex(&mut self) -> Result<String> {
        let line = self.0.trim_start();
        let (mut is_escaped, mut is_in_class) = (false, false);
        let is_end = |character| {
            match character {
                _ if std::mem::take(&mut is_escaped) => {}
                '\\' => is_escaped = true,
                '[' | ']' => is_in_class = character == '[',
                _ => return character == '/' && !is_in_class,
            }
            false
        };
        let Some(length) = line.strip_prefix('/').and_then(|rest| rest.find(is_end)) else {
            return Err(Error::input("`matching` needs a regular expression between slashes")
                .hint("Write it as in `link matching /^Order \\d+$/i`."));
        };
        self.0 = line[length + 2..].trim_start_matches(['d', 'g', 'i', 'm', 's', 'u', 'v', 'y']);
        Ok(line[..line.len() - self.0.len()].to_owned())
    }
}

fn fixed(text: String) -> Result<String> {
    match text.contains("${") {
        true => Err(Error::input("`matching`, `with` and `without` take no variable")
            .hint("Put it in a name, as in `row containing \"${user}\"`.")),
        false => Ok(text),
    }
}
