//! Steps that only read the page: its values, and tests that may come out false.

use refrain_language::{Code, Error, OptionKey, Reading, Target, Value};
use serde::Deserialize;

use super::Execution;
use crate::context::gone;
use crate::locate::{Attempt, Element, Found, RetryReason, Search, chain_of};

#[derive(Deserialize)]
#[serde(untagged)]
enum Table {
    /// Each row's cells, with their headers.
    Whole(Vec<Vec<(String, String)>>),
    /// `rows` or `columns`.
    Lacks(String),
}

impl Execution<'_> {
    pub(super) async fn read(&mut self, target: &Target, what: Reading) -> Attempt {
        let (found, element) = self.find(target, what == Reading::Value).await?;
        element.refuse_if(element.is_confidential, "read")?;
        self.ask_hook(Some((&found, &element))).await?;
        self.done.value = Some(match what {
            Reading::Table => match found.ask("table").await? {
                Some(Table::Whole(rows)) => rows.into_iter().map(Value::from_iter).collect(),
                Some(Table::Lacks(what)) => return Err(drawn_in_part(&element, &what).into()),
                None => return Err(element.not_yet("holds no table")),
            },
            Reading::Value if self.step.options.by == Some(OptionKey::Value) => {
                found.ask("choiceValue").await?
            }
            Reading::Value => found.ask("value").await?,
            Reading::Html => found.ask("html").await?,
            // It becomes Markdown in the host, once its secrets are masked.
            Reading::Markdown => found.ask("shownMarkup").await?,
            _ => found.ask("text").await?,
        });
        Ok(())
    }

    pub(super) async fn read_attribute(&mut self, target: &Target, name: &str) -> Attempt {
        let (found, element) = self.find(target, false).await?;
        element.refuse_secret("read")?;
        self.ask_hook(Some((&found, &element))).await?;
        self.done.value = Some(found.world.call("attribute", (found.handle, name)).await?);
        Ok(())
    }

    pub(super) async fn read_state(&mut self, target: &Target) -> Attempt {
        let (found, element) = self.find(target, false).await?;
        self.ask_hook(Some((&found, &element))).await?;
        self.done.value = Some(found.ask("state").await?);
        Ok(())
    }

    pub(super) async fn read_box(&mut self, target: &Target) -> Attempt {
        let (found, element) = self.find(target, false).await?;
        // A secret's width, and so its characters, could move any element.
        self.refuse_with_secret("nothing on it may be measured").await?;
        self.ask_hook(Some((&found, &element))).await?;
        let mut area: Value = found.ask("box").await?;
        for (frame, parent) in &found.frames {
            area = parent.call("areaOutside", (frame, area)).await?;
        }
        self.done.value = Some(area);
        Ok(())
    }

    pub(super) async fn read_title(&mut self) -> Attempt {
        let world = self.context.update(|state| state.main_world()).ok_or_else(gone)?;
        self.done.value = Some(world.call("title", ()).await?);
        Ok(())
    }

    pub(super) async fn expect_gone(&mut self, target: &Target) -> Attempt {
        match self.shows(target, &self.all(target, true).await?).await? {
            true => Err(RetryReason::not_yet(Code::Expect, format!("{target} is still there"))),
            false => Ok(()),
        }
    }

    pub(super) async fn is_visible(&mut self, target: &Target) -> Attempt {
        let is_shown = self.shows(target, &self.all(target, true).await?).await?;
        self.answer(target, is_shown.into())
    }

    pub(super) async fn count(&mut self, target: &Target) -> Attempt {
        let count = chosen(target, self.all(target, false).await?).len();
        self.answer(target, count.into())
    }

    /// Returns the `text` and the `pick` of each match.
    pub(super) async fn find_all(&mut self, target: &Target) -> Attempt {
        let mut elements = Vec::new();
        for first in self.all(target, false).await?.iter().filter(|found| found.handle.1 == 0) {
            elements.extend(first.world.call::<Vec<Value>>("picks", (first.handle.0,)).await?);
        }
        self.answer(target, chosen(target, elements).into())
    }

    /// Whether any match counts as shown. Text inside a secret does not, or a macro could guess the
    /// secret letter by letter.
    pub(super) async fn shows(&self, target: &Target, found: &[Found]) -> Attempt<bool> {
        for candidate in found.iter().skip(target.nth.map_or(0, |nth| nth as usize - 1)) {
            let text: String =
                if target.kind == "text" { candidate.ask("text").await? } else { String::new() };
            let (masked, wanted) =
                (self.hook.mask(&text), target.text.as_deref().unwrap_or_default());
            // With a comparison, the page has matched the whole text or a masked one.
            if masked == text || target.comparison.is_some() || masked.contains(wanted.trim()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn all(&self, target: &Target, is_partial: bool) -> Attempt<Vec<Found>> {
        let search = Search { is_thorough: true, ..Search::new("target") };
        Ok(search.run(self.context, chain_of(target, is_partial)).await?.found)
    }

    /// A false or empty result is final, unless the step has its own timeout to wait for a true one.
    fn answer(&mut self, target: &Target, value: Value) -> Attempt {
        let may_wait =
            !refrain_language::value::is_true(&value) && self.step.options.timeout_ms.is_some();
        self.done.value = Some(value);
        if may_wait {
            self.search.missing = Some(target.clone());
            return Err(RetryReason::not_yet(Code::NotFound, format!("nothing matches {target}")));
        }
        Ok(())
    }
}

fn drawn_in_part(table: &Element, what: &str) -> Error {
    let message =
        format!("{} draws only the {what} in view, so it cannot be read whole", table.description);
    Error::new(Code::Value, message)
        .hint("Filter it until it fits, read single cells, or download the site's export.")
}

fn chosen<T>(target: &Target, matches: Vec<T>) -> Vec<T> {
    match target.nth {
        Some(nth) => matches.into_iter().skip(nth as usize - 1).take(1).collect(),
        None => matches,
    }
}
