//! Finds a script's tests, and chooses one.

use refrain_language::{Error, Result, shorten};

use super::passwords;
use super::syntax::{Arg, Line};

pub(super) struct Test {
    pub title: String,
    pub lines: Vec<Line>,
}

#[derive(Default)]
pub(super) struct Outline {
    tests: Vec<Test>,
    pub outside: Vec<Line>,
}

impl Outline {
    pub fn add(&mut self, lines: Vec<Line>) {
        for line in lines {
            match (&line.names()[..], line.args()) {
                (["test()"], [Arg::Text(title), Arg::Function(body)]) => {
                    let is_safe = !passwords::are_in(title, body);
                    let title =
                        if is_safe { title.clone() } else { format!("line {}", line.number) };
                    self.tests.push(Test { title, lines: body.clone() });
                }
                (["test", "describe()"], [Arg::Text(_), Arg::Function(body)]) => {
                    let mut group = Self::default();
                    group.add(body.clone());
                    for Test { title, lines } in group.tests {
                        self.tests
                            .push(Test { title, lines: [&group.outside[..], &lines].concat() });
                    }
                }
                _ => self.outside.push(line),
            }
        }
    }

    /// Each test has a browser of its own, so two cannot be one flow.
    pub fn choose(&mut self, wanted: Option<&str>) -> Result<Option<Test>> {
        let titles: Vec<_> = self.tests.iter().map(|test| format!("“{}”", test.title)).collect();
        self.tests.retain(|test| wanted.is_none_or(|title| test.title == title));
        let message = match (self.tests.len(), wanted) {
            (1, _) | (0, None) => return Ok(self.tests.pop()),
            (0, Some(_)) => "the script has no test of that name".to_owned(),
            (count, None) => format!("the script has {count} tests, and a flow is one"),
            (count, Some(_)) => format!("the script has {count} tests of that name"),
        };
        Err(Error::input(message).hint(match titles.is_empty() {
            true => "Leave out --test.".to_owned(),
            false => format!("Give --test one of {}.", shorten(&titles.join(", "), 400)),
        }))
    }
}
