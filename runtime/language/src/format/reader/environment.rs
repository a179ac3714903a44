//! The header's `browser` and `whenever`, which hold for every step.

use super::Reader;
use crate::format::tree::Node;
use crate::handler::{convert, unfit_step};
use crate::{Action, FlowStep, Handler, Presentation, Template};

pub(in crate::format) const BROWSER_KEYS: &[&str] = &["languages", "timezone", "viewport", "agent"];

impl Reader<'_> {
    pub(super) fn presentation(&mut self, node: &Node) -> Option<Presentation> {
        self.only_keys(node, "`browser`", "{ languages: [de], viewport: 1280x720 }", BROWSER_KEYS);
        let presentation = Presentation {
            languages: self.each(node.get("languages"), Self::owned_text),
            timezone: self.optional_text(node, "timezone"),
            viewport: node.get("viewport").and_then(|size| self.size(size)),
            agent: self.optional_text(node, "agent"),
        };
        self.check(node, presentation.validate()).map(|()| presentation)
    }

    pub(super) fn handlers(&mut self, list: &Node) -> Option<Vec<Handler>> {
        let handlers = self.each(Some(list), Self::handler);
        self.check(list, Handler::validate_all(&handlers)).map(|()| handlers)
    }

    fn handler(&mut self, node: &Node) -> Option<Handler> {
        const OWNER: &str = "an entry of `whenever`";
        const EXAMPLE: &str = "shows: text \"We use cookies\"";
        self.only_keys(node, OWNER, EXAMPLE, &["shows", "steps"]);
        let shows = self.required(node, "shows", OWNER, EXAMPLE)?;
        let target = Action::Hover { target: self.target(shows)? };
        let target = self.check(shows, convert(&target, literal).ok_or_else(unfit_step))?;
        let list = self.required(node, "steps", OWNER, "steps: [click: button \"OK\"]")?;
        let steps = self.each(Some(list), |reader, node| {
            let statement = reader.statement(node)?;
            let plain = statement.as_act().filter(|own| **own == FlowStep::new(own.action.clone()));
            let action = plain.and_then(|step| convert(&step.action, literal));
            reader.check(node, action.ok_or_else(unfit_step))
        });
        let is_whole = steps.len() == list.items().len();
        is_whole.then_some(Handler::new(target.target()?.clone(), steps))
    }
}

fn literal(text: &Template) -> Option<String> {
    text.as_literal().map(str::to_owned)
}
