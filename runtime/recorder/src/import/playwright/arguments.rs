//! Hands out a call's arguments, and refuses the call if any is left over.

use refrain_language::shorten;

use super::syntax::{Arg, Call};
use crate::import::builder::{Skipped, unsupported};

pub(super) struct Arguments<'a> {
    name: &'a str,
    /// The last one comes first.
    positional: Vec<&'a Arg>,
    options: Vec<&'a (String, Arg)>,
}

impl<'a> Arguments<'a> {
    pub fn of(call: &'a Call) -> Self {
        let (positional, options) = match call.args.split_last() {
            Some((Arg::Record(options), others)) => (others, options.as_slice()),
            _ => (call.args.as_slice(), &[][..]),
        };
        let (positional, options) = (positional.iter().rev().collect(), options.iter().collect());
        Self { name: &call.name, positional, options }
    }

    pub fn take(&mut self) -> Option<&'a Arg> {
        self.positional.pop()
    }

    pub fn text(&mut self) -> Result<&'a str, Skipped> {
        match self.take() {
            Some(Arg::Text(text)) => Ok(text),
            _ => self.needs("a text in quotes"),
        }
    }

    /// One text, or a list that is not empty.
    pub fn texts(&mut self) -> Result<Vec<&'a str>, Skipped> {
        let items = match self.take() {
            Some(Arg::List(items)) => items,
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        let text = |item: &'a Arg| if let Arg::Text(text) = item { Some(&**text) } else { None };
        let texts = items.iter().map(text).collect::<Option<Vec<_>>>();
        texts.filter(|texts| !texts.is_empty()).map_or_else(|| self.needs("a text in quotes"), Ok)
    }

    pub fn count(&mut self) -> Result<u32, Skipped> {
        self.take().and_then(whole).map_or_else(|| self.needs("a whole number from 0"), Ok)
    }

    /// An option of another type than `read` takes is left over.
    pub fn option<T>(&mut self, key: &str, read: impl Fn(&'a Arg) -> Option<T>) -> Option<T> {
        let index = self.options.iter().position(|(name, _)| name == key)?;
        let value = read(&self.options[index].1)?;
        self.options.remove(index);
        Some(value)
    }

    pub fn text_option(&mut self, key: &str) -> Option<&'a str> {
        self.option(key, |value| if let Arg::Text(text) = value { Some(&**text) } else { None })
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.option(key, |value| if let Arg::Flag(flag) = value { Some(*flag) } else { None })
    }

    pub fn needs<T>(&self, what: &str) -> Result<T, Skipped> {
        unsupported(format!("`{}` is imported only with {what}", shorten(self.name, 40)))
    }

    /// What is ignored could change what the call does.
    pub fn finish(self) -> Result<(), Skipped> {
        let name = shorten(self.name, 40);
        match (self.options.first(), self.positional.is_empty()) {
            (Some((key, _)), _) => unsupported(format!(
                "a flow has nothing for this `{}` option of `{name}`",
                shorten(key, 40)
            )),
            (None, false) => unsupported(format!("an argument of `{name}` cannot be read")),
            (None, true) => Ok(()),
        }
    }
}

pub(super) fn whole(value: &Arg) -> Option<u32> {
    match value {
        Arg::Number(number) if f64::from(*number as u32) == *number => Some(*number as u32),
        _ => None,
    }
}

/// A record of exactly these two numbers, rounded.
pub(super) fn pair(value: &Arg, keys: [&str; 2]) -> Option<(u32, u32)> {
    let Arg::Record(entries) = value else { return None };
    let number = |key| match entries.iter().find(|(name, _)| name == key)? {
        (_, Arg::Number(number)) if entries.len() == 2 => whole(&Arg::Number(number.round())),
        _ => None,
    };
    number(keys[0]).zip(number(keys[1]))
}

pub(super) fn unknown<T>(call: &Call) -> Result<T, Skipped> {
    unsupported(format!("a flow has nothing for `{}`", shorten(&call.name, 40)))
}
