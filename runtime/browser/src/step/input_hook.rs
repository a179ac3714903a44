//! The hook by which the host allows or stops a step, just before any input is sent.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use refrain_language::{Action, Code, Error, Result, Target};

use super::Execution;
use crate::context::{Shared, allow_copying};
use crate::locate::{
    Attempt, Element, ElementContext, Found, RetryReason, Search, chain_of, screenshot,
};

const SECRET_CHECK_TIMEOUT: Duration = Duration::from_millis(500);

#[async_trait]
pub trait InputHook: Send + Sync {
    /// Called on every attempt, once the element is ready and before any input.
    async fn before_input(&self, aim: &ResolvedTarget<'_>) -> Result<Clearance>;

    /// The text to enter for a secret. It is asked for only after [`Clearance::Go`].
    async fn secret(&self, name: &str) -> Result<String>;

    /// The text with its secrets masked.
    fn mask(&self, text: &str) -> String;

    /// Whether the secret is weak enough to guess. Pages then must not search for it by content.
    fn is_guessable(&self, _secret: &str) -> bool {
        false
    }

    /// The forms in which a page could show a secret, to be painted over in a picture.
    fn secret_forms(&self) -> Vec<regex::bytes::Regex> {
        Vec::new()
    }

    /// Whether it wants the element context even for a step without a gate.
    fn wants_scene(&self) -> bool {
        false
    }

    fn wants_fingerprints(&self) -> bool {
        false
    }

    /// While one of these targets is visible, the step fails at once and sends no input.
    fn gives_way_to(&self) -> &[Target] {
        &[]
    }

    /// Called with the index of the target that stopped the step.
    fn gave_way(&self, _index: usize) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clearance {
    Go,
    /// Time has passed, so the element must be found and shown again.
    LookAgain,
}

/// What a step is about to act on.
#[non_exhaustive]
pub struct ResolvedTarget<'a> {
    /// `None` for a step without a target, such as `goto`.
    pub element: Option<&'a Element>,
    pub repair: Option<&'a Repair>,
    /// For a gated step, a repaired one, and where the hook wants it.
    pub scene: Option<ElementContext>,
    context: &'a Shared,
    found: Option<&'a Found>,
}

impl ResolvedTarget<'_> {
    /// A JPEG of the tab, with the element marked and `secrets` painted over.
    pub async fn screenshot(&self, secrets: &[regex::bytes::Regex]) -> Option<Vec<u8>> {
        screenshot(self.context, self.found, secrets).await
    }
}

/// A target that was found again by its fingerprint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repair {
    /// The element that was taken for it.
    pub description: String,
    /// A target for that element, if it has a name of its own.
    pub target: Option<refrain_language::Target>,
}

impl Execution<'_> {
    /// Before each attempt: stops for a target that is in the way, and allows copying again once no field holds a secret.
    pub(super) async fn prepare(&self) -> Attempt {
        // Only steps on an element need these checks, and others could fail them on a loading page.
        let action = &self.step.action;
        if action.subject().is_none()
            && !matches!(action, Action::Press { .. } | Action::Raw { .. })
        {
            return Ok(());
        }
        let watched = if self.acted_in.is_none() { self.hook.gives_way_to() } else { &[] };
        for (index, target) in watched.iter().enumerate() {
            let found = Search::new("shows").run(self.context, chain_of(target, true)).await?.found;
            if self.shows(target, &found).await? {
                self.hook.gave_way(index);
                Err(Error::new(Code::NotActionable, format!("{target} is in the way")))?;
            }
        }
        if self.context.state.lock().is_copying_denied && !action.is_observation() {
            let worlds = self.context.update(|state| state.all_worlds());
            let asked = worlds.iter().map(|world| {
                tokio::time::timeout(SECRET_CHECK_TIMEOUT, world.call::<bool>("hasSecretField", ()))
            });
            if join_all(asked).await.iter().all(|answer| matches!(answer, Ok(Ok(false)))) {
                allow_copying(self.context, true).await?;
            }
        }
        Ok(())
    }

    /// Shows the input hook what the step is about to act on, and fails unless it allows the input.
    pub async fn ask_hook(&mut self, subject: Option<(&Found, &Element)>) -> Attempt {
        let (found, element) = subject.unzip();
        let options = &self.step.options;
        let needs_approval = matches!(options.ticket, Some(refrain_language::Ticket::Gate(_)))
            || self.done.repair.is_some();
        let mut scene: Option<ElementContext> = match found {
            Some(found) if needs_approval || self.hook.wants_scene() => {
                Some(found.ask("scene").await?)
            }
            _ => None,
        };
        if let (Some(scene), Some(place)) = (&mut scene, &self.destination) {
            let place: ElementContext = place.ask("scene").await?;
            scene.element = format!("{}, dragged to {}", scene.element, place.element);
            scene.digest = scene.digest.rotate_left(1) ^ place.digest;
        }
        if let Some(show) = options.show.as_ref().filter(|_| needs_approval) {
            let mut parts = Vec::new();
            for part in Search::new("show").run(self.context, chain_of(show, false)).await?.found {
                parts.push(if part.ask::<Element>("inspect").await?.is_confidential {
                    "••••••".to_owned()
                } else {
                    part.ask("text").await?
                });
            }
            let shown = show
                .nth
                .map_or(Some(parts.join("\n")), |nth| parts.get(nth as usize - 1).cloned())
                .filter(|_| !parts.is_empty());
            if shown.is_none() {
                self.search.missing = Some(show.clone());
                let why = format!("nothing matches {show}, which the gate is to show");
                return Err(RetryReason::not_yet(Code::NotFound, why));
            }
            scene.get_or_insert_default().shown = shown;
        }
        let aim = ResolvedTarget {
            element,
            repair: self.done.repair.as_ref(),
            scene,
            context: self.context,
            found,
        };
        if self.hook.before_input(&aim).await? == Clearance::LookAgain {
            return Err(RetryReason::LookAgain);
        }
        if let (Some(extension), Some(found)) = (self.extension, found) {
            extension.before_input(self, found).await?;
        }
        if let (Some(observer), Some(found)) = (&self.context.config.observer, found) {
            observer.before_input(self.context, &found.world, found.handle);
        }
        self.is_allowed = true;
        Ok(())
    }
}
