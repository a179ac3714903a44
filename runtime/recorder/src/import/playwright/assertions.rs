//! `expect(…)` and its matchers, as steps that wait.

use refrain_language::{Action, Condition, Expression, FlowStep, OptionKey, Reading, Template};

use super::actions::timeout;
use super::arguments::{Arguments, unknown};
use super::syntax::{Arg, Call};
use super::{Importer, locators, passwords};
use crate::import::builder::{Converted, poll, unsupported};

const ACTUAL: &str = "actual";

impl Importer {
    pub(super) fn assertion(&mut self, calls: &[Call]) -> Converted {
        let (subject, is_negated, matcher) = match calls {
            [subject, matcher] => (subject, false, matcher),
            [subject, not, matcher] if not.name == "not" => (subject, true, matcher),
            _ => return unsupported("its `expect` has no plain matcher"),
        };
        let [Arg::Chain(subject)] = &subject.args[..] else {
            return unsupported("its `expect` is not about a page or a locator");
        };
        let locator = self.enter(subject)?;
        let reading = |what| {
            locators::target(locator).map(|target| FlowStep::new(Action::Read { target, what }))
        };
        let mut arguments = Arguments::of(matcher);
        let (mut look, operator, wanted) = match matcher.name.as_str() {
            name @ ("toBeVisible()" | "toBeHidden()") => {
                let target = locators::expected_target(locator)?;
                let mut step = FlowStep::new(match is_negated == (name == "toBeHidden()") {
                    true => Action::Expect { target },
                    false => Action::ExpectGone { target },
                });
                step.timeout_ms = timeout(&mut arguments);
                return arguments.finish().map(|()| vec![step.into()]);
            }
            "toHaveValue()" | "toBeEmpty()"
                if self.builder.is_password_field(&passwords::words(locator)) =>
            {
                return unsupported("a flow cannot read a password field");
            }
            "toHaveText()" => (reading(Reading::Text)?, "==", spaced(arguments.text()?)),
            "toContainText()" => (reading(Reading::Text)?, "contains", spaced(arguments.text()?)),
            "toBeChecked()" => (reading(Reading::Value)?, "==", "true".to_owned()),
            name @ ("toHaveValue()" | "toBeEmpty()") => {
                let mut look = reading(Reading::Value)?;
                look.by = Some(OptionKey::Value);
                (look, "==", if name == "toBeEmpty()" { "" } else { arguments.text()? }.to_owned())
            }
            "toHaveTitle()" if locator.is_empty() => {
                (FlowStep::new(Action::ReadTitle), "==", spaced(arguments.text()?))
            }
            "toHaveURL()" if locator.is_empty() => {
                (FlowStep::new(Action::ReadUrl), "==", self.url(arguments.text()?)?.into())
            }
            _ => return unknown(matcher),
        };
        arguments.finish()?;
        look.store_as = Some(ACTUAL.to_owned());
        let [actual, wanted] =
            [Template::variable(ACTUAL), Template::literal(wanted)].map(Expression::Text);
        let holds = Condition::Compare(actual, operator, wanted);
        Ok(poll(look.into(), if is_negated { Condition::Not(Box::new(holds)) } else { holds }))
    }
}

fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
