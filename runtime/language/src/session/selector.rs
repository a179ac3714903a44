//! Targets as they are written on a command line: refs, selectors, locators and the flow's own form.

mod locator;

pub use locator::to_locator;

use crate::target::{MAX_DEPTH, OTHER_KINDS, ROLES, unquote};
use crate::{Error, Result, Target, shorten};

/// The kind of a target that a snapshot handed out. A macro cannot use it.
pub const REF: &str = "ref";

const MAX_BYTES: usize = 16 << 10;

/// Roles that are also tags. Alone, such a word is CSS.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "article", "button", "caption", "code", "dialog", "figure", "form", "iframe", "img", "main",
    "marquee", "math", "menu", "meter", "option", "search", "strong", "table", "time",
];

pub fn parse(text: &str) -> Result<Target> {
    let text = text.trim();
    if text.is_empty() || text.len() > MAX_BYTES {
        return Err(Error::input(format!("a target has 1 to {MAX_BYTES} bytes"))
            .hint("Give a ref from `snapshot`, such as `e3`, or a selector."));
    }
    if locator::is_one(text) {
        return locator::parse(text);
    }
    let first_word = text.split([' ', '"', '\'']).next().unwrap_or_default();
    if ROLES.iter().chain(OTHER_KINDS).any(|kind| *kind == first_word) && !TAGS.contains(&text) {
        let is_quoted = text[first_word.len()..].trim_start().starts_with(['"', '\'']);
        match text.parse() {
            Err(_) if !is_quoted => {}
            own_form => return own_form,
        }
    }
    narrow(None, text)?.ok_or_else(|| Error::input("a target cannot be empty"))
}

/// Adds the parts of `a >> b` to what has come before them.
fn narrow(mut target: Option<Target>, selector: &str) -> Result<Option<Target>> {
    for part in parts(selector) {
        target = Some(match (part.strip_prefix("nth="), target) {
            (Some(index), Some(target)) => at_index(target, index)?,
            // Only what is visible ever matches.
            (_, Some(target)) if part == "visible=true" => target,
            (_, outer) => match single(part)? {
                Target { kind, text: Some(css), .. } if kind == "css" => extended_css(&css, outer)?,
                own => inside(own, outer)?,
            },
        });
    }
    Ok(target)
}

/// Takes Playwright's `:visible`, and one test of the text, at the end of a CSS selector.
fn extended_css(css: &str, outer: Option<Target>) -> Result<Target> {
    let of = |kind, text: &str| Target::new(kind, Some(text.to_owned()));
    let css = css.strip_suffix(":visible").unwrap_or(css);
    let split = [":has-text(", ":text(", ":text-is("].iter().find_map(|mark| css.split_once(mark));
    let Some((element, rest)) = split else { return inside(of("css", css), outer) };
    let Some((text, ")")) = unquote(rest)? else {
        return Err(Error::input("a test of the text can only end a selector")
            .hint("Write a row's button as `button \"Go\" in row \"bob\"`."));
    };
    let element = element.strip_suffix(":visible").unwrap_or(element).trim();
    let around = if element.is_empty() { outer } else { Some(inside(of("css", element), outer)?) };
    inside(of("text", &text), around)
}

fn parts(selector: &str) -> Vec<&str> {
    let (mut parts, mut start, mut quote, mut is_escaped) = (Vec::new(), 0, None, false);
    for (index, character) in selector.char_indices() {
        match (character, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', _) => is_escaped = true,
            ('"' | '\'', None) => quote = Some(character),
            (_, Some(mark)) if character == mark => quote = None,
            ('>', None) if index >= start && selector[index..].starts_with(">>") => {
                parts.push(selector[start..index].trim());
                start = index + 2;
            }
            _ => {}
        }
    }
    parts.push(selector[start..].trim());
    parts
}

fn inside(mut target: Target, outer: Option<Target>) -> Result<Target> {
    target.within = outer.map(Box::new);
    if target.chain().nth(MAX_DEPTH + 1).is_some() {
        return Err(Error::input(format!("a target has more than {MAX_DEPTH} containers")));
    }
    Ok(target)
}

/// Selectors count from 0, and targets from 1.
fn at_index(mut target: Target, index: &str) -> Result<Target> {
    target.nth = index.trim().parse::<u32>().ok().and_then(|index| index.checked_add(1));
    match target.nth {
        Some(_) => Ok(target),
        None => Err(Error::input(format!("`{}` is not a valid position", shorten(index, 20)))
            .hint("Count from 0, and from the start.")),
    }
}

fn single(selector: &str) -> Result<Target> {
    let of = |kind: &str, text: &str| Ok(Target::new(kind, Some(text.to_owned())));
    if let Some(name) = as_ref(selector) {
        return of(REF, name);
    }
    match selector.split_once('=').unwrap_or_default() {
        ("css", rest) => of("css", rest),
        ("xpath", rest) => of("xpath", rest),
        (kind @ ("text" | "label" | "placeholder"), rest) => of(kind, &words(rest)?),
        ("testid", rest) => of("testid", &words(rest)?),
        (name @ ("id" | "data-testid" | "data-test-id" | "data-test"), rest) => {
            of("css", &format!("[{name}={}]", crate::target::quote(&words(rest)?)))
        }
        ("role", rest) => role(rest),
        _ if selector.is_empty() => Err(Error::input("a part of the selector is empty")),
        _ if selector.trim_start_matches('(').starts_with("//") => of("xpath", selector),
        _ if selector.starts_with(['"', '\'']) => of("text", &words(selector)?),
        _ => of("css", selector),
    }
}

/// `e3`, `@e3`, `ref=e3` or `f1e3`.
fn as_ref(selector: &str) -> Option<&str> {
    let name = ["@", "ref=", "aria-ref="].iter().find_map(|mark| selector.strip_prefix(mark));
    let name = name.unwrap_or(selector);
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (frame, element) = name.split_once('e')?;
    let is_frame = frame.is_empty() || frame.strip_prefix('f').is_some_and(is_number);
    (is_frame && is_number(element)).then_some(name)
}

/// A text, with or without quotes.
fn words(text: &str) -> Result<String> {
    let text = text.trim();
    match unquote(text) {
        Ok(Some((inner, "" | "s" | "i"))) => Ok(inner),
        _ if text.len() > 2
            && text.starts_with('/')
            && text.trim_end_matches('i').ends_with('/') =>
        {
            Err(no_patterns())
        }
        _ => Ok(text.to_owned()),
    }
}

fn no_patterns() -> Error {
    Error::input("a target's text cannot be a regular expression, as texts match whole")
        .hint("Write the whole text, or use `find --regex` and take the ref.")
}

/// `button` or `button[name="Save"]`.
fn role(text: &str) -> Result<Target> {
    let (kind, name) = match text.split_once('[') {
        None => (text, None),
        Some((kind, rest)) => {
            let name = rest.strip_prefix("name=").and_then(|rest| rest.strip_suffix(']'));
            let name = name.filter(|name| !name.contains("\"][")).ok_or_else(|| {
                Error::input("a role is narrowed only by its name")
                    .hint("Write it as in `role=button[name=\"Save\"]`.")
            })?;
            (kind, Some(words(name)?))
        }
    };
    let target = Target::new(kind.trim(), name);
    target.validate().map(|()| target)
}
