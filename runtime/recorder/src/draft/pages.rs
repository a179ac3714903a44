//! Turns the read of a table and a click on "Next" into a loop over all its pages.

use refrain_language::statement::{Condition, End, Expression, Repeat};
use refrain_language::target::ENABLED;
use refrain_language::{Action, Flow, Reading, Statement, Target, Template};

use super::assemble::StepSource;
use super::{Draft, ObservedStep, PageNotes, Remark};
use crate::names::UsedNames;

const MAX_PAGES: u32 = 1000;
/// A control is often disabled until its page has loaded.
const ENABLING_MS: u32 = 3000;
const STUCK: &str =
    "The next page is empty or begins as the last one did, so the table cannot be read whole.";

impl PageNotes {
    /// Marks the latest step as the click that turns a table's page, or says why it cannot be.
    pub fn mark_pager<'a>(
        &mut self,
        mut latest_first: impl Iterator<Item = &'a mut ObservedStep>,
    ) -> Result<(), &'static str> {
        let order = "First pick the table with Table, then click its “Next”, and then press Pages.";
        let click = latest_first.next().ok_or(order)?;
        let before = latest_first
            .find(|step| !matches!(step.action, Action::Hover { .. } | Action::Scroll { .. }));
        let (Action::Click { target }, Some(Action::Read { what: Reading::Table, .. })) =
            (&mut click.action, before.map(|step| &step.action))
        else {
            return Err(order);
        };
        let all = [&*target].into_iter().chain(&click.spares);
        let mut sound =
            all.filter(|own| suits_every_page(own)).cloned().collect::<Vec<_>>().into_iter();
        *target = sound.next().ok_or(
            "That control is known only by a number or by its place, which differ from page to page. Use one such as “Next”.",
        )?;
        click.spares = sound.collect();
        self.remarks.push((click.at, Remark::TurnsPage));
        Ok(())
    }
}

/// A target that fits only some pages would end the loop early, and lose rows unnoticed.
fn suits_every_page(target: &Target) -> bool {
    target.at.is_none()
        && target.chain().all(|link| match &link.text {
            Some(text) if link.is_selector() => {
                link.nth.is_none()
                    && !["href", "nth-", "page="].iter().any(|own| text.contains(own))
            }
            Some(text) => !text.contains(|own: char| own.is_numeric()),
            None => link.nth.is_none() && !std::ptr::eq(link, target),
        })
}

/// Wraps the steps from the last read to the last step, which is the click, in a loop.
pub(super) fn repeat(
    steps: &mut Vec<Statement>,
    origins: &mut Vec<StepSource>,
    variables: &mut UsedNames,
) -> Option<()> {
    let next = steps.last()?.as_act()?.action.target()?.clone().without_fingerprint();
    let first = steps.iter().rposition(|step| {
        step.as_act().is_some_and(|own| matches!(own.action, Action::Read { .. }))
    })?;
    let (mut read, between) = (steps[first].as_act()?.clone(), steps.split_off(first + 1));
    let [rows, previous, has_more] =
        ["rows", "previous_rows", "has_more"].map(|name| variables.claim(name, '_'));
    let output = read.store_as.replace(rows.clone())?;
    let value = |name: &str| Expression::Text(Template::variable(name));
    let first_of = |name: &str| value(&format!("{name}.0"));
    let is_not = |name: &str| Condition::Not(Condition::True(name.into()).into());
    let set = |name: &str, text: &str| Statement::Set {
        name: name.into(),
        value: Expression::Text(Template::literal(text)),
    };
    let is_stuck = Condition::All(vec![
        Condition::True(previous.clone()),
        Condition::Any(vec![
            is_not(&rows),
            Condition::Compare(first_of(&rows), "==", first_of(&previous)),
        ]),
    ]);
    let each_page = vec![
        Statement::If {
            condition: Condition::Visible(Target::new(ENABLED, None).inside(next).into()),
            timeout_ms: Some(ENABLING_MS),
            then: vec![set(&has_more, "true")],
            otherwise: vec![set(&has_more, "false")],
        },
        read.into(),
        Statement::If {
            condition: is_stuck,
            timeout_ms: None,
            then: vec![Statement::Fail(Template::literal(STUCK))],
            otherwise: Vec::new(),
        },
        Statement::Append { name: output, value: value(&rows), is_all: true },
        Statement::Set { name: previous.clone(), value: value(&rows) },
    ];
    let added = refrain_language::statement::flatten(&each_page).len() + 1;
    let place = origins.len() - between.len() - 1;
    origins.splice(place..place, vec![origins[place]; added]);
    steps[first] = set(&previous, "");
    let (times, end) = (MAX_PAGES, Some(End::Until(is_not(&has_more))));
    steps.push(Statement::Repeat(
        Repeat { times, end, index: None, timeout_ms: None, steps: each_page, between }.into(),
    ));
    Some(())
}

impl Draft {
    /// The flow, but with each loop cut to the two pages that the recording has responses for.
    pub fn to_rehearsed_flow(&self, name: &str) -> Flow {
        let mut flow = self.to_flow(name);
        for step in &mut flow.steps {
            if let Statement::Repeat(pages) = step {
                // The person turned the first page, so a loop that would end there is wrong.
                if let Some(End::Until(is_last)) = pages.end.take() {
                    pages.between.push(Statement::Check(Condition::Not(is_last.into())));
                }
                pages.times = 2;
            }
        }
        flow
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pager_is_not_known_by_a_number_or_a_place() {
        let suits = |line: &str| suits_every_page(&line.parse().unwrap());
        assert!(
            [r#"link "Next" nth 1"#, r#"button "›" in navigation"#, r##"css "#table_0_next""##]
                .into_iter()
                .all(suits)
        );
        let numbered =
            [r#"link "2""#, r#"link "Next" in navigation "Page 1""#, r#"css "a[href$=b]""#];
        assert!(
            !numbered.into_iter().chain(["button nth 4", "link", r#"css "a" nth 3"#]).any(suits)
        );
    }
}
