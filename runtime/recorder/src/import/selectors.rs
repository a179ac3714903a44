//! Parses both tools' selectors, and chooses the most descriptive of a step's alternatives.

use refrain_language::target::{ROLES, quote};
use refrain_language::{Target, Template};

use super::builder::{Skipped, unsupported};

pub(super) fn best(
    alternatives: impl IntoIterator<Item = Option<Target>>,
) -> Result<Target, Skipped> {
    let usable = alternatives.into_iter().flatten().filter(|target| target.validate().is_ok());
    let best = usable.min_by_key(|target| target.chain().map(fragility).sum::<u32>());
    best.map_or_else(|| unsupported("it has no selector that a target can express"), Ok)
}

/// What a person sees comes first, and generated ids and positions come last.
fn fragility(link: &Target) -> u32 {
    let text = link.text.as_deref().unwrap_or_default();
    let is_generated = text.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_digit));
    let is_position = text.contains(":nth-")
        || text.split('[').skip(1).any(|rest| rest.starts_with(char::is_numeric));
    let is_named = text.contains(['#', '=', '.']);
    let flaws = 6 * u32::from(is_generated) + 6 * u32::from(is_position) + 4 * u32::from(!is_named);
    match link.kind.as_str() {
        "css" => 4 + flaws + (text.len() as u32 / 40).min(3),
        "xpath" => 7 + flaws,
        "testid" => 3,
        _ if text.is_empty() => 20,
        _ if text.len() > 100 => 12,
        _ => 1,
    }
}

/// Puts a target inside the frames at these indices, of which the outermost comes first.
pub(super) fn in_frames(target: Target, frames: &[Target]) -> Result<Target, Skipped> {
    let mut links: Vec<_> = target.chain().chain(frames.iter().rev()).cloned().collect();
    links.reverse();
    best([nested(links)])
}

pub(super) fn frame_at(index: u64) -> Target {
    let mut frame = Target::new("iframe", None);
    frame.nth = Some(index.saturating_add(1).try_into().unwrap_or(u32::MAX));
    frame
}

/// The links run from the outermost container to the element.
fn nested(links: Vec<Target>) -> Option<Target> {
    let links = Some(links).filter(|links| links.len() <= 20)?;
    links.into_iter().reduce(|outer, inner| inner.inside(outer))
}

pub(super) fn literal(target: &Target) -> Target<Template> {
    let Ok(target) =
        target.try_map(&mut |text, _| Ok::<_, std::convert::Infallible>(Template::literal(text)));
    target
}

fn of(kind: &str, text: impl Into<String>) -> Target {
    Target::new(kind, Some(text.into()))
}

fn css(selector: &str) -> Target {
    let attribute =
        selector.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.split_once('='));
    match attribute {
        Some(("data-testid" | "data-test-id" | "data-test" | "data-cy" | "data-qa", id))
            if !id.contains([']', '\\']) =>
        {
            of("testid", id.trim_matches(['"', '\'']))
        }
        _ => of("css", selector),
    }
}

/// Both tools match a part of a text, which only XPath can say.
fn containing(element: &str, own_text: &str, part: &str) -> Option<Target> {
    (!part.contains('"'))
        .then(|| of("xpath", format!("//{element}[{own_text}[contains(., \"{part}\")]]")))
}

/// One of Recorder's alternatives, whose parts lead from an ancestor to the element.
pub(super) fn devtools(parts: &[&str]) -> Option<Target> {
    let link = |part: &&str| match part.split_once('/') {
        Some(("aria", query)) => Some(aria(query)),
        Some(("xpath", path)) => Some(of("xpath", path)),
        Some(("text", text)) => containing("*", "text()", text),
        Some(("pierce", selector)) => Some(css(selector)),
        _ => Some(css(part)),
    };
    let mut links = parts.iter().map(link).collect::<Option<Vec<_>>>()?;
    // A nameless last part is the icon inside the control that is meant.
    while links.len() > 1 && links.pop_if(|link| link.text.is_none()).is_some() {}
    nested(links)
}

/// `NAME`, `NAME[role="ROLE"]` or only the role.
fn aria(query: &str) -> Target {
    let with_role = query.strip_suffix("\"]").and_then(|rest| rest.rsplit_once("[role=\""));
    let (name, role) = with_role.unwrap_or((query, ""));
    let kind = if ROLES.contains(&role) { role } else { "name" };
    Target::new(kind, Some(name.trim().to_owned()).filter(|name| !name.is_empty()))
}

pub(super) fn selenium(locator: &str) -> Option<Target> {
    let is_word = |id: &str| {
        id.starts_with(|first: char| first.is_ascii_alphabetic())
            && id
                .chars()
                .all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
    };
    Some(match locator.split_once('=') {
        _ if locator.trim_start_matches('(').starts_with('/') => of("xpath", locator),
        Some(("id", id)) if is_word(id) => of("css", format!("#{id}")),
        Some((attribute @ ("id" | "name"), value)) => {
            of("css", format!("[{attribute}={}]", quote(value)))
        }
        Some(("css", selector)) => css(selector),
        Some(("xpath", path)) => of("xpath", path),
        Some(("link" | "linkText", text)) => of("link", text),
        Some(("partialLinkText", text)) => containing("a", "self::*", text)?,
        _ => return None,
    })
}
