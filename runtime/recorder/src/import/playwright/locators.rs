//! Playwright's locators as targets.
//!
//! A name that Playwright matches in part becomes `containing`. Each step then resolves it against
//! the live page, and acts only on a sole match.

use refrain_language::target::{ANY_NUMBER, Comparison, Filter, ROLES, WILDCARD};
use refrain_language::{Target, Template};

use super::arguments::{Arguments, unknown};
use super::syntax::{Arg, Call};
use crate::import::builder::{Skipped, unsupported};
use crate::import::selectors::literal;

const BY_TEXT: &[(&str, &str)] = &[
    ("getByText()", "text"),
    ("getByLabel()", "label"),
    ("getByPlaceholder()", "placeholder"),
    ("getByAltText()", "alt"),
    ("getByTitle()", "title"),
];

/// What only Playwright's own selector engine reads.
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    ">>", "internal:", ":has-text(", ":text(", ":text-is(", ":text-matches(", ":visible", ":nth-match(",
    ":near(", ":above(", ":below(", ":left-of(", ":right-of(", ":scope",
];

/// A flow gives these to more elements than Playwright does, such as `button` to a `<summary>`.
const WIDER_ROLES: &[&str] = &["button", "form", "img", "region", "textbox"];

pub(super) fn target(calls: &[Call]) -> Result<Target<Template>, Skipped> {
    checked(&read(calls)?)
}

/// For `expect`, where a flow's plain `text` would match a part.
pub(super) fn expected_target(calls: &[Call]) -> Result<Target<Template>, Skipped> {
    let target = read(calls)?;
    checked(&if target.kind == "text" { strict(target) } else { target })
}

/// For `setInputFiles`. Playwright calls a file field that has no label "Choose File".
pub(super) fn file_field(calls: &[Call]) -> Result<Target<Template>, Skipped> {
    let mut target = read(calls)?;
    if target.nth.is_some() {
        return unsupported("its position counts hidden file fields; name the field");
    }
    if target.kind == "button" && target.text.as_deref() == Some("Choose File") {
        (target.kind, target.text) = ("css".to_owned(), Some("input[type=file]".to_owned()));
        target.comparison = None;
    }
    checked(&target)
}

/// Only a target that reads back as itself can stand in a flow.
fn checked(target: &Target) -> Result<Target<Template>, Skipped> {
    let written = literal(target);
    let read = written.to_string().parse::<Target>();
    match read.and_then(|read| read.try_map(&mut |text, _| text.parse::<Template>())) {
        Ok(read) if read == written => Ok(written),
        _ => unsupported("a target cannot express its locator"),
    }
}

fn read(calls: &[Call]) -> Result<Target, Skipped> {
    let mut target = None::<Target>;
    for call in calls {
        let mut arguments = Arguments::of(call);
        target = Some(match (call.name.as_str(), target) {
            ("contentFrame()", Some(frame)) => frame,
            ("first()", Some(target)) => at_index(target, 0)?,
            ("nth()", Some(target)) => at_index(target, arguments.count()?)?,
            ("filter()", Some(target)) if target.nth.is_none() => filtered(target, &mut arguments)?,
            (_, outer) => link(call, &mut arguments, outer)?,
        });
        arguments.finish()?;
        if target.as_ref().is_some_and(|target| target.validate().is_err()) {
            return unsupported("a target cannot express its locator");
        }
    }
    target.map_or_else(|| unsupported("it names no element"), Ok)
}

/// What one call looks for inside `outer`.
fn link(call: &Call, arguments: &mut Arguments, outer: Option<Target>) -> Result<Target, Skipped> {
    let inside = |mut link: Target| {
        link.within = outer.map(Box::new);
        link
    };
    match call.name.as_str() {
        "locator()" | "frameLocator()" => filtered(inside(selector(arguments.text()?)?), arguments),
        "getByTestId()" => Ok(inside(Target::new("testid", Some(arguments.text()?.to_owned())))),
        "getByRole()" => {
            let role = arguments.text()?;
            if !ROLES.contains(&role) {
                return unsupported("a target has no such role");
            }
            let is_exact = arguments.flag("exact") == Some(true);
            let mut by = |key, kind| arguments.option(key, |text| named(kind, text, is_exact));
            let link = inside(by("name", role).unwrap_or_else(|| Target::new(role, None)));
            Ok(match by("description", "description") {
                Some(described) => described.inside(link),
                None => link,
            })
        }
        name => {
            let Some((_, kind)) = BY_TEXT.iter().find(|(method, _)| *method == name) else {
                return unknown(call);
            };
            let is_exact = arguments.flag("exact") == Some(true);
            match arguments.take().and_then(|text| named(kind, text, is_exact)) {
                Some(link) => Ok(inside(link)),
                None => arguments.needs("a text in quotes or a regular expression"),
            }
        }
    }
}

fn named(kind: &str, text: &Arg, is_exact: bool) -> Option<Target> {
    let (text, comparison) = compared(text)?;
    let has_wildcard = text.contains(ANY_NUMBER) || text.contains(WILDCARD);
    let mut link = Target::new(kind, Some(text));
    link.comparison = Some(comparison).filter(|how| !is_exact || *how == Comparison::Regex);
    Some(if has_wildcard { strict(link) } else { link })
}

fn compared(text: &Arg) -> Option<(String, Comparison)> {
    match text {
        Arg::Text(text) if !text.trim().is_empty() => Some((text.clone(), Comparison::Part)),
        Arg::Regex { source, flags } => Some((format!("/{source}/{flags}"), Comparison::Regex)),
        _ => None,
    }
}

/// A flow's whole name makes allowances, such as for a badge, that Playwright's `exact` does not.
fn strict(mut link: Target) -> Target {
    if link.comparison.is_none()
        && !matches!(link.kind.as_str(), "css" | "xpath" | "testid")
        && let Some(text) = &mut link.text
    {
        let mut source = String::new();
        for character in text.split_whitespace().collect::<Vec<_>>().join(" ").chars() {
            source.extend(r"\^$.*+?()[]{}|/".contains(character).then_some('\\'));
            source.push(character);
        }
        *text = format!("/^{source}$/");
        link.comparison = Some(Comparison::Regex);
    }
    link
}

fn filtered(mut target: Target, arguments: &mut Arguments) -> Result<Target, Skipped> {
    if let Some((text, comparison)) = arguments.option("hasText", compared) {
        target.filters.push(Filter::Text { text, comparison, is_wanted: true });
    }
    match arguments.flag("visible") {
        Some(false) => unsupported("a flow sees only visible elements"),
        _ => Ok(target),
    }
}

fn selector(text: &str) -> Result<Target, Skipped> {
    let text = text.trim();
    let is_engine =
        |name: &str| name.chars().all(|part| part.is_alphanumeric() || "-_".contains(part));
    let (kind, text) = match text.split_once('=').filter(|(name, _)| is_engine(name)) {
        Some(named) => named,
        None if text.trim_start_matches('(').starts_with("//") => ("xpath", text),
        None => ("css", text),
    };
    let is_standard = match kind {
        "css" => !text.is_empty() && !text.starts_with(['"', '\'', '>']) && !text.starts_with(".."),
        // A flow's XPath starts at the document, and not at its container.
        "xpath" => text.starts_with("//"),
        _ => false,
    };
    match is_standard && !EXTENSIONS.iter().any(|extension| text.contains(extension)) {
        true => Ok(Target::new(kind, Some(text.to_owned()))),
        false => {
            unsupported("its selector is neither plain CSS nor an XPath that starts with `//`")
        }
    }
}

/// A position is carried over only where both tools count the same elements before it.
fn at_index(target: Target, index: u32) -> Result<Target, Skipped> {
    let is_role = ROLES.contains(&target.kind.as_str());
    let is_icon = |character| ('\u{e000}'..='\u{f8ff}').contains(&character);
    let is_other_count = match &target.text {
        Some(text) => text.contains(is_icon),
        None => index > 0 || WIDER_ROLES.contains(&target.kind.as_str()),
    };
    if target.nth.is_some() || is_other_count {
        return unsupported("its position could be another element's in a flow; name the element");
    }
    // If the first were hidden, Playwright could not have acted on it.
    if index > 0 && !is_role {
        return unsupported("its `nth` counts hidden elements, which a flow does not see");
    }
    let mut target = strict(target);
    target.nth = index.checked_add(1);
    if target.nth.is_some() { Ok(target) } else { unsupported("its position is too large") }
}
