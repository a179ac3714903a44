//! Chooses the target that finds the right row when a parameter takes another value.

use refrain_language::Target;

use super::replacing::Replacer;

const TEXT_KINDS: &[&str] = &["text", "cell", "gridcell"];
const ROW_ROLES: &[&str] = &["row", "listitem", "article"];

pub(super) fn by_parameter(target: &Target, spares: &[Target], replacer: &Replacer<'_>) -> Target {
    let is_own_link = |spare: &Target| (&spare.kind, &spare.text) == (&target.kind, &target.text);
    let is_named = |link: &Target| link.text.as_ref().is_some_and(|text| replacer.has_named(text));
    let is_parameter = |link: &Target| {
        is_named(link) || link.text.as_ref().is_some_and(|text| replacer.names(text))
    };
    let is_tied =
        |target: &Target| target.chain().skip(1).any(|link| is_row(link) && !is_parameter(link));
    let better = if is_parameter(target) {
        // A typed amount may be a cell's text by chance.
        let is_word = target.text.as_ref().is_some_and(|text| text.contains(char::is_alphabetic));
        let is_record = target.kind == "link" || (is_word && TEXT_KINDS.contains(&&*target.kind));
        if !is_tied(target) || !(is_record || is_named(target)) {
            return target.clone();
        }
        // With another value, the element is in another row.
        let is_free =
            |spare: &&Target| is_own_link(spare) && !is_tied(spare) && spare.nth.is_none();
        return spares
            .iter()
            .find(is_free)
            .cloned()
            .unwrap_or_else(|| in_own_row(target, replacer));
    } else if target.chain().any(is_parameter) {
        None
    } else {
        let is_better = |spare: &&Target| match is_row(target) {
            true => spare.kind == target.kind && is_parameter(spare),
            false => is_own_link(spare) && spare.chain().any(is_parameter),
        };
        // Only a value that the person has named is sure enough to add a row that was not needed.
        let is_in_named_row = |spare: &&Target| {
            spare.within.as_deref().is_some_and(|row| is_row(row) && is_named(row))
        };
        match is_row(target) || target.within.is_some() {
            true => spares.iter().find(is_better),
            false => spares.iter().filter(is_better).find(is_in_named_row),
        }
    };
    better.unwrap_or(target).clone()
}

/// Names the containing row by the target's own value, since a row matches any text inside it.
fn in_own_row(target: &Target, replacer: &Replacer<'_>) -> Target {
    let is_value =
        target.text.as_ref().is_some_and(|text| replacer.whole(text).as_variable().is_some());
    let mut own = target.clone();
    if let Some(row) = own.within.as_mut().filter(|row| is_row(row) && is_value) {
        row.text.clone_from(&target.text);
    }
    own
}

pub(super) fn is_row<T>(link: &Target<T>) -> bool {
    ROW_ROLES.contains(&link.kind.as_str())
}
