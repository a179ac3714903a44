//! What a `read` step reads.

use super::Reader;
use crate::format::tree::Node;
use crate::{Action, Reading, Target, Template};

/// What can be read besides an element.
pub(super) const PAGE_READINGS: &[&str] = &["page", "url", "title", "response"];

impl Reader<'_> {
    pub(super) fn reading(
        &mut self,
        step: &Node,
        argument: &Node,
        target: Option<Target<Template>>,
    ) -> Option<Action<Template>> {
        self.required(step, "as", "`read`", "as: message");
        let (action, key) = match argument.text() {
            Some("title") => (Action::ReadTitle, ""),
            Some("url") => {
                let ways = [("text", Action::ReadUrl), ("parts", Action::ReadUrlParts)];
                (self.what(step, &ways).unwrap_or(Action::ReadUrl), "what")
            }
            Some("response") => {
                let from =
                    self.required(step, "from", "`read: response`", "from: GET /api/orders")?;
                (Action::ReadResponse { pattern: self.header_pattern(from)?.to_string() }, "from")
            }
            Some("page") => {
                let what = self.element_reading(step).unwrap_or(Reading::Markdown);
                let target = Target::new("css", Some(Template::literal("body")));
                (Action::Read { target, what }, "what")
            }
            _ if let Some(name) = step.get("attribute") => {
                (Action::ReadAttribute { name: self.template(name)?, target: target? }, "attribute")
            }
            _ => {
                let what = self.element_reading(step).unwrap_or_default();
                (Action::Read { what, target: target? }, "what")
            }
        };
        for stray in ["what", "attribute", "from"]
            .iter()
            .filter(|other| **other != key)
            .filter_map(|other| step.entry(other))
        {
            let hint = "Remove it, or read that in a step of its own.";
            self.report(&stray.key, format!("`{}` does not fit this `read`", stray.name()), hint);
        }
        Some(action)
    }

    fn element_reading(&mut self, step: &Node) -> Option<Reading> {
        self.what(step, &Reading::ALL.iter().map(|what| (what.as_str(), *what)).collect::<Vec<_>>())
    }

    fn what<T: Clone>(&mut self, step: &Node, choices: &[(&str, T)]) -> Option<T> {
        self.choice(step.get("what")?, "thing to read", choices)
    }
}
