//! Steps that only look at the page: readings, and questions to which no is an answer.

use refrain_flow::{Code, Error, OptionKey, Reading, Target, Value};

use super::{Performance, Setback};
use crate::locate::{Found, Search, chain_of};
use crate::world::gone;

impl Performance<'_> {
    pub(super) async fn read(&mut self, target: &Target, what: Reading) -> Result<(), Setback> {
        let (found, element) = self.find(target, what == Reading::Value).await?;
        element.refuse_if(element.is_confidential, "read")?;
        self.clear(Some((&found, &element))).await?;
        self.done.value = Some(match what {
            Reading::Table => {
                let rows: Option<Vec<Vec<(String, String)>>> = found.ask("table").await?;
                let record = |row: Vec<(String, String)>| row.into_iter().collect::<Value>();
                rows.ok_or_else(|| element.not_yet("holds no table"))?
                    .into_iter()
                    .map(record)
                    .collect()
            }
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

    pub(super) async fn read_attribute(
        &mut self,
        target: &Target,
        name: &str,
    ) -> Result<(), Setback> {
        let (found, element) = self.find(target, false).await?;
        element.refuse_secret("read")?;
        self.clear(Some((&found, &element))).await?;
        self.done.value = Some(found.world.call("attribute", (found.handle, name)).await?);
        Ok(())
    }

    pub(super) async fn read_title(&mut self) -> Result<(), Setback> {
        let world = self.context.update(|state| state.main_world()).ok_or_else(gone)?;
        self.done.value = Some(world.call("title", ()).await?);
        Ok(())
    }

    pub(super) async fn expect_gone(&mut self, target: &Target) -> Result<(), Setback> {
        match self.shows(target, &self.all(target, true).await?).await? {
            true => {
                Err(Setback::NotYet(Error::new(Code::Expect, format!("{target} is still there"))))
            }
            false => Ok(()),
        }
    }

    pub(super) async fn is_visible(&mut self, target: &Target) -> Result<(), Setback> {
        let is_shown = self.shows(target, &self.all(target, true).await?).await?;
        self.answer(target, is_shown.into())
    }

    pub(super) async fn count(&mut self, target: &Target) -> Result<(), Setback> {
        let count = chosen(target, self.all(target, false).await?).len();
        self.answer(target, count.into())
    }

    /// Gives the `text` and the `pick` of each match.
    pub(super) async fn find_all(&mut self, target: &Target) -> Result<(), Setback> {
        let mut elements = Vec::new();
        for first in self.all(target, false).await?.iter().filter(|found| found.handle.1 == 0) {
            elements.extend(first.world.call::<Vec<Value>>("picks", (first.handle.0,)).await?);
        }
        self.answer(target, chosen(target, elements).into())
    }

    /// Whether one of the matches counts. One inside a secret that the page echoes would give that
    /// away letter by letter.
    pub(super) async fn shows(&self, target: &Target, found: &[Found]) -> Result<bool, Setback> {
        for candidate in found.iter().skip(target.nth.map_or(0, |nth| nth as usize - 1)) {
            let text: String =
                if target.kind == "text" { candidate.ask("text").await? } else { String::new() };
            let (masked, wanted) =
                (self.overseer.mask(&text), target.text.as_deref().unwrap_or_default());
            if masked == text || masked.contains(wanted.trim()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn all(&self, target: &Target, is_partial: bool) -> Result<Vec<Found>, Setback> {
        let search = Search { is_thorough: true, ..Search::new("target") };
        Ok(search.run(self.context, chain_of(target, is_partial)).await?.found)
    }

    /// A no stands at once, unless the step has a timeout in which it may become a yes.
    fn answer(&mut self, target: &Target, value: Value) -> Result<(), Setback> {
        let may_wait =
            !refrain_flow::value::is_true(&value) && self.step.options.timeout_ms.is_some();
        self.done.value = Some(value);
        if may_wait {
            self.seeker.missing = Some(target.clone());
            return Err(Setback::NotYet(Error::new(
                Code::NotFound,
                format!("nothing matches {target}"),
            )));
        }
        Ok(())
    }
}

fn chosen<T>(target: &Target, matches: Vec<T>) -> Vec<T> {
    match target.nth {
        Some(nth) => matches.into_iter().skip(nth as usize - 1).take(1).collect(),
        None => matches,
    }
}
