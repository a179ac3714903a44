//! Enters a secret atomically: the field ends up with all of it, or is emptied.

use refrain_language::{Action, Code, Error, Result};

use super::{Execution, is_kept, unless_gone};
use crate::context::{EnteredSecret, World, allow_copying};
use crate::locate::{Attempt, Element, Found};

/// A secret's entry that has begun. However its step ends, dropping this tells the page.
pub(super) struct SecretEntry {
    world: World,
    /// Built in advance, so that it does not reveal how much of the secret was entered.
    failure: Error,
    has_failed: bool,
}

impl SecretEntry {
    /// Makes a failure uncatchable. Otherwise a macro could probe for parts of the secret.
    pub fn end(mut self, result: Result<()>) -> Result<()> {
        self.has_failed = result.is_err();
        result.map_err(|error| if error.code.is_catchable() { self.failure.clone() } else { error })
    }
}

impl Drop for SecretEntry {
    fn drop(&mut self) {
        // Calls keep their order, so a page that is busy does this before anything reads it.
        self.world.fire("endEntry", (self.has_failed,));
    }
}

impl Execution<'_> {
    pub(super) async fn enter_secret(
        &mut self,
        found: &Found,
        element: &Element,
        name: &str,
    ) -> Attempt {
        // End the entry of any earlier attempt first.
        self.entry = None;
        if let Some(why) = &element.why_not_editable {
            return Err(element.not_yet(why));
        }
        // Such an editor can draw its text anywhere, so there is no field to protect.
        if element.has_edit_context {
            return Err(element.not_yet("is an editor that cannot take a secret"));
        }
        self.ask_hook(Some((found, element))).await?;
        self.commit_edit(found, element, "all").await?;
        let secret = self.hook.secret(name).await?;
        allow_copying(self.context, false).await?;
        self.empty(found, element).await?;
        self.begin_entry(found, element, name, &secret).await?;
        let has_arrived = match self.step.action {
            Action::Fill { .. } => self.fill_secret(found, element, &secret).await?,
            _ => self.type_secret(found, element, &secret).await?,
        };
        let result = has_arrived.then_some(()).ok_or(Error::new(Code::Value, "it was cut"));
        Ok(match self.entry.take() {
            Some(entry) => entry.end(result),
            None => result,
        }?)
    }

    async fn empty(&self, found: &Found, element: &Element) -> Attempt {
        found.ask::<()>("empty").await?;
        self.focus(found, element, "all").await
    }

    /// From here on, the macro cannot read the field.
    async fn begin_entry(
        &mut self,
        found: &Found,
        element: &Element,
        name: &str,
        secret: &str,
    ) -> Attempt {
        let is_guessable = self.hook.is_guessable(secret);
        let places = found.world.call("beginEntry", (found.handle, secret, is_guessable)).await?;
        self.context.state.lock().secrets.push(EnteredSecret {
            origin: element.origin.clone(),
            secret: (!is_guessable).then(|| secret.to_owned()),
            places,
        });
        let problem = format!("did not take the whole of the secret `{name}`, and was emptied");
        let failure = element
            .error(Code::SecretEntry, &problem)
            .hint("Check the field's length and format, and that the page leaves the focus in it.");
        self.entry = Some(SecretEntry { world: found.world.clone(), failure, has_failed: true });
        Ok(())
    }

    async fn fill_secret(
        &mut self,
        found: &Found,
        element: &Element,
        secret: &str,
    ) -> Attempt<bool> {
        let function = if element.is_set_by_value { "setValue" } else { "insertSecret" };
        self.begin_input(found);
        let at_once: Option<String> = found.world.call(function, (found.handle, secret)).await?;
        // A page may leave as soon as its field is full.
        let arrived = self.arrived(found).await?.or(at_once.filter(|text| !text.is_empty()));
        let has_arrived = arrived.is_none_or(|text| is_whole(secret, &text));
        if has_arrived || !self.may_retype(element, secret) {
            return Ok(has_arrived);
        }
        self.empty(found, element).await?;
        self.replace_selection(found, element, "").await?;
        self.type_keys(found, element, secret).await?;
        Ok(self.arrived(found).await?.is_none_or(|text| is_whole(secret, &text)))
    }

    async fn type_secret(
        &mut self,
        found: &Found,
        element: &Element,
        secret: &str,
    ) -> Attempt<bool> {
        self.type_keys(found, element, secret).await?;
        // A page may take the keys and show nothing or dots, and a date is typed in another order.
        let is_dotted = |text: &str| {
            let mut pairs = text.chars().zip(secret.chars());
            text.chars().count() == secret.chars().count()
                && pairs.all(|(shown, own)| shown == own || "•●*".contains(shown))
        };
        Ok(self.arrived(found).await?.is_none_or(|text| {
            is_whole(secret, &text)
                || text.is_empty()
                || is_dotted(&text)
                || element.is_set_by_value
        }))
    }

    /// What the entry's fields hold once the page has reacted. `None` if it has removed them.
    async fn arrived(&mut self, found: &Found) -> Result<Option<String>> {
        self.settle().await?;
        Ok(unless_gone(found.world.call("textOfEntry", ()).await)?.flatten())
    }
}

/// An input mask may regroup a secret, but dropping even a final symbol truncates it.
fn is_whole(secret: &str, kept: &str) -> bool {
    let is_cut = kept.len() < secret.trim_end().len() && secret.starts_with(kept);
    is_kept(secret, kept) && !is_cut
}
