//! Chooses, of the ways to name an element, the one that follows a parameter to another record.

use super::values::Replacer;
use crate::Target;

const ROW_ROLES: &[&str] = &["row", "listitem", "article"];

pub(super) fn by_parameter<'a>(
    target: &'a Target,
    spares: &'a [Target],
    replacer: &Replacer<'_>,
) -> &'a Target {
    let is_own_link = |spare: &Target| (&spare.kind, &spare.text) == (&target.kind, &target.text);
    let is_parameter = |link: &Target| link.text.as_ref().is_some_and(|text| replacer.names(text));
    let better = if is_parameter(target) {
        // With another value, the link is in another row.
        let is_tied = |target: &Target| {
            target.chain().skip(1).any(|link| is_row(link) && !is_parameter(link))
        };
        let is_free =
            |spare: &&Target| is_own_link(spare) && !is_tied(spare) && spare.nth.is_none();
        spares.iter().find(is_free).filter(|_| target.kind == "link" && is_tied(target))
    } else if target.chain().any(is_parameter) {
        None
    } else {
        let is_better = |spare: &&Target| match is_row(target) {
            true => spare.kind == target.kind && is_parameter(spare),
            false => is_own_link(spare) && spare.chain().any(is_parameter),
        };
        spares.iter().find(is_better).filter(|_| is_row(target) || target.within.is_some())
    };
    better.unwrap_or(target)
}

fn is_row(link: &Target) -> bool {
    ROW_ROLES.contains(&link.kind.as_str())
}
