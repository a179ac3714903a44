//! Reads and writes targets as Playwright's locators, such as `getByRole('button', { name: 'Save' })`.

use super::{at_index, inside, narrow, no_patterns};
use crate::target::{ROLES, unquote};
use crate::{Error, Result, Target, shorten};

/// Each with the kind of target that it makes.
const BY_TEXT: &[(&str, &str)] = &[
    ("getByText", "text"),
    ("getByLabel", "label"),
    ("getByPlaceholder", "placeholder"),
    ("getByTestId", "testid"),
    ("getByAltText", "name"),
    ("getByTitle", "name"),
];

/// The containers that Playwright names by their content.
const NAMED_BY_CONTENT: &[&str] = &["row", "cell", "link", "button", "option", "treeitem"];

pub(super) fn is_one(text: &str) -> bool {
    let text = text.strip_prefix("page.").unwrap_or(text);
    ["getBy", "locator(", "frameLocator("].iter().any(|start| text.starts_with(start))
}

pub(super) fn parse(text: &str) -> Result<Target> {
    let (mut rest, mut target) = (text.strip_prefix("page").unwrap_or(text), None::<Target>);
    while !rest.trim().is_empty() {
        let call = Call::read(&mut rest)?;
        let name = call.only_option(if call.method == "filter" { "hasText" } else { "name" })?;
        let by_text = BY_TEXT.iter().find(|(method, _)| *method == call.method);
        target = match (call.method, call.argument, name, target) {
            ("getByRole", Some(role), name, outer) => {
                let own = Target::new(role, name);
                Some(own.validate().and_then(|()| inside(own, outer))?)
            }
            ("locator" | "frameLocator", Some(selector), None, outer) => narrow(outer, &selector)?,
            (_, text @ Some(_), None, outer) if let Some((_, kind)) = by_text => {
                Some(inside(Target::new(*kind, text), outer)?)
            }
            ("first", None, None, Some(target)) => Some(at_index(target, "0")?),
            ("nth", Some(index), None, Some(target)) => Some(at_index(target, &index)?),
            ("contentFrame", None, None, target @ Some(_)) => target,
            ("filter", None, text @ Some(_), Some(target)) if target.text.is_none() => {
                Some(Target { text, ..target })
            }
            (method, ..) => return Err(unreadable(&format!("`{}(…)`", shorten(method, 30)))),
        };
    }
    target.ok_or_else(|| unreadable("nothing"))
}

fn unreadable(what: &str) -> Error {
    Error::input(format!("a locator cannot have {what} here")).hint(
        "Chain `getBy…`, `locator`, `filter({ hasText })`, `first` and `nth`, or use a ref from `snapshot`.",
    )
}

struct Call<'a> {
    method: &'a str,
    argument: Option<String>,
    options: Vec<(&'a str, String)>,
}

impl<'a> Call<'a> {
    fn read(rest: &mut &'a str) -> Result<Self> {
        let (method, after) = rest.split_once('(').ok_or_else(|| unreadable("a missing `(`"))?;
        let method = method.trim().trim_start_matches('.');
        let (mut call, mut is_option) = (Self { method, argument: None, options: vec![] }, false);
        *rest = after;
        loop {
            *rest = rest.trim_start_matches(|next: char| next.is_whitespace() || next == ',');
            match rest.chars().next() {
                None => return Err(unreadable("a missing `)`")),
                Some(mark @ ('{' | '}' | ')')) => {
                    (*rest, is_option) = (&rest[1..], mark == '{');
                    if mark == ')' {
                        return Ok(call);
                    }
                }
                Some(_) if is_option => {
                    let (key, after) = rest.split_once(':').ok_or_else(|| unreadable("that"))?;
                    *rest = after;
                    call.options.push((key.trim(), value(rest)?));
                }
                Some(_) if call.argument.is_none() => call.argument = Some(value(rest)?),
                Some(_) => return Err(unreadable("a second argument")),
            }
        }
    }

    /// An option that is ignored could pick another element, so only `exact` is.
    fn only_option(&self, wanted: &str) -> Result<Option<String>> {
        match self.options.iter().find(|(key, _)| *key != wanted && *key != "exact") {
            Some((key, _)) => Err(unreadable(&format!("the option `{}`", shorten(key, 30)))),
            None => Ok(self.options.iter().find(|(key, _)| *key == wanted).cloned().unzip().1),
        }
    }
}

fn value(rest: &mut &str) -> Result<String> {
    let text = rest.trim_start();
    if text.starts_with('/') {
        return Err(no_patterns());
    }
    let (value, after) = unquote(text)?.unwrap_or_else(|| {
        let (word, after) = text.split_at(text.find([',', '}', ')']).unwrap_or(text.len()));
        (word.trim().to_owned(), after)
    });
    *rest = after;
    Ok(value)
}

/// `None` if Playwright has no way to say it.
pub fn to_locator(target: &Target) -> Option<String> {
    let quoted = |text: &str| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
    let mut calls = Vec::new();
    for (depth, link) in target.chain().enumerate() {
        let (kind, text) = (link.kind.as_str(), link.text.as_deref());
        let is_partial = link.comparison.is_some() || !link.filters.is_empty();
        if link.under.is_some() || kind == "name" || is_partial {
            return None;
        }
        let mut call = match (kind, text.map(quoted)) {
            ("css", Some(text)) => format!("locator({text})"),
            ("xpath", Some(_)) => format!("locator({})", quoted(&format!("xpath={}", text?))),
            ("iframe", None) => "locator('iframe')".to_owned(),
            ("iframe", Some(text)) => format!("getByTitle({text}, {{ exact: true }})"),
            ("testid", Some(text)) => format!("getByTestId({text})"),
            (_, Some(text)) if !ROLES.contains(&kind) => {
                let (method, _) = BY_TEXT.iter().find(|(_, made)| *made == kind)?;
                format!("{method}({text}, {{ exact: true }})")
            }
            ("listitem" | "article", Some(text)) => {
                format!("getByRole('{kind}').filter({{ hasText: {text} }})")
            }
            (_, Some(text)) if kind == "row" || (depth > 0 && NAMED_BY_CONTENT.contains(&kind)) => {
                format!("getByRole('{kind}', {{ name: {text} }})")
            }
            (_, Some(text)) => format!("getByRole('{kind}', {{ name: {text}, exact: true }})"),
            (_, None) => format!("getByRole('{kind}')"),
        };
        call.extend(link.nth.map(|nth| format!(".nth({})", nth - 1)));
        let is_frame = kind == "iframe" || (kind == "css" && text?.starts_with("iframe"));
        if depth > 0 && is_frame {
            call.push_str(".contentFrame()");
        }
        calls.push(call);
    }
    calls.reverse();
    Some(calls.join("."))
}
