//! The host's last word before a step sends any input.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use refrain_language::{Code, Error, Result, Target};
use serde::Deserialize;

use super::{Performance, Setback};
use crate::context::Shared;
use crate::locate::{Found, Search, chain_of};
use crate::permissions::allow_copying;
use crate::{Scene, scene};

const SECRET_CHECK_TIMEOUT: Duration = Duration::from_millis(500);

#[async_trait]
pub trait Overseer: Send + Sync {
    /// Called on every attempt, once the element is ready and before any input.
    async fn before_input(&self, aim: &Aim<'_>) -> Result<Clearance>;

    /// The text to enter for a secret. It is asked for only after a clearance.
    async fn secret(&self, name: &str) -> Result<String>;

    /// The text with its secrets masked.
    fn mask(&self, text: &str) -> String;

    /// Whether this secret could be found by trying, so that no page may look for it by content.
    fn is_guessable(&self, _secret: &str) -> bool {
        false
    }

    /// The forms in which a page could show a secret, to be painted over in a picture.
    fn secret_forms(&self) -> Vec<regex::bytes::Regex> {
        Vec::new()
    }

    /// Whether it is to be shown the scene of a step that has no gate.
    fn wants_scene(&self) -> bool {
        false
    }

    fn wants_fingerprints(&self) -> bool {
        false
    }

    /// While one of these shows, the step fails at once, and sends no input.
    fn gives_way_to(&self) -> &[Target] {
        &[]
    }

    /// Hears which of them it was.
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
pub struct Aim<'a> {
    /// `None` for a step without a target, such as `goto`.
    pub element: Option<&'a Element>,
    pub repair: Option<&'a Repair>,
    /// For a gated step, a repaired one, and where the overseer wants it.
    pub scene: Option<Scene>,
    context: &'a Shared,
    found: Option<&'a Found>,
}

impl Aim<'_> {
    /// A JPEG of the tab, with the element marked and `secrets` painted over.
    pub async fn screenshot(&self, secrets: &[regex::bytes::Regex]) -> Option<Vec<u8>> {
        scene::screenshot(self.context, self.found, secrets).await
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Element {
    /// The origin of its frame.
    pub origin: String,
    pub description: String,
    /// A password or one-time-code field.
    pub is_meant_for_secrets: bool,
    /// The fields that it would submit whose input was lost when the run resumed.
    pub lost_input: Vec<String>,
    pub(crate) is_disabled: bool,
    pub(crate) why_not_editable: Option<String>,
    /// Its value stays in the page, whatever it is.
    pub(crate) is_confidential: bool,
    pub(crate) holds_secret: bool,
    /// A secret was entered into this very field.
    pub(crate) took_secret: bool,
    /// The focus is inside it, on a field that holds one.
    pub(crate) keys_reach_secret: bool,
    pub(crate) is_set_by_value: bool,
    /// For the first box of a code whose boxes take one character each, their number.
    pub(crate) code_length: Option<usize>,
    pub(crate) is_rich_text: bool,
    pub(crate) has_edit_context: bool,
    /// Another field has the focus, and the page has yet to hear of its change.
    pub(crate) follows_edit: bool,
    pub(crate) is_file_input: bool,
    pub(crate) is_select: bool,
    /// It is an option of a list that the browser itself draws, where no pointer can reach it.
    pub(crate) is_in_drop_down: bool,
    pub(crate) is_download_link: bool,
    pub(crate) checked: Option<bool>,
    /// On a new page, how many nodes could hold the listener without which a press does nothing.
    pub(crate) awaits_listener: usize,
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

impl Element {
    pub(crate) fn not_yet(&self, problem: &str) -> Setback {
        let error = Error::new(Code::NotActionable, format!("{} {problem}", self.description));
        Setback::NotYet(if problem.starts_with("is covered") {
            error.hint("Add a step that closes what covers it.")
        } else {
            error
        })
    }

    pub(crate) fn require_enabled(&self) -> Result<(), Setback> {
        if self.is_disabled { Err(self.not_yet("is disabled")) } else { Ok(()) }
    }

    pub(crate) fn refuse_keys(&self) -> Result<()> {
        self.refuse_if(self.holds_secret || self.keys_reach_secret, "edit or copy")
    }

    pub(crate) fn refuse_secret(&self, verb: &str) -> Result<()> {
        self.refuse_if(self.holds_secret, verb)
    }

    pub(crate) fn refuse_if(&self, holds_secret: bool, verb: &str) -> Result<()> {
        match holds_secret {
            true => Err(Error::new(
                Code::Sandbox,
                format!("{} holds a secret, so a macro may not {verb} it", self.description),
            )),
            false => Ok(()),
        }
    }
}

impl Performance<'_> {
    /// What comes before each attempt.
    pub(super) async fn prepare(&self) -> Result<(), Setback> {
        // Of the other steps, none needs the page as it is, and some would fail on one that is loading.
        let action = &self.step.action;
        if action.subject().is_none() && !matches!(action, refrain_language::Action::Press { .. }) {
            return Ok(());
        }
        let watched = if self.acted_in.is_none() { self.overseer.gives_way_to() } else { &[] };
        for (index, target) in watched.iter().enumerate() {
            let found = Search::new("shows").run(self.context, chain_of(target, true)).await?.found;
            if self.shows(target, &found).await? {
                self.overseer.gave_way(index);
                return Err(
                    Error::new(Code::NotActionable, format!("{target} is in the way")).into()
                );
            }
        }
        if self.context.state.lock().is_copying_denied && !action.is_observation() {
            let worlds: Vec<_> = self.context.update(|state| {
                state.frames.values().filter_map(|frame| frame.world.clone()).collect()
            });
            let asked = worlds.iter().map(|world| {
                tokio::time::timeout(SECRET_CHECK_TIMEOUT, world.call::<bool>("hasSecretField", ()))
            });
            if join_all(asked).await.iter().all(|answer| matches!(answer, Ok(Ok(false)))) {
                allow_copying(self.context, true).await?;
            }
        }
        Ok(())
    }

    /// Shows the overseer what the step is about to act on.
    pub(super) async fn clear(
        &mut self,
        subject: Option<(&Found, &Element)>,
    ) -> Result<(), Setback> {
        let (found, element) = subject.unzip();
        let options = &self.step.options;
        let is_questioned = matches!(options.ticket, Some(refrain_language::Ticket::Gate(_)))
            || self.done.repair.is_some();
        let mut scene: Option<Scene> = match found {
            Some(found) if is_questioned || self.overseer.wants_scene() => {
                Some(found.ask("scene").await?)
            }
            _ => None,
        };
        if let (Some(scene), Some(place)) = (&mut scene, &self.destination) {
            let place: Scene = place.ask("scene").await?;
            scene.element = format!("{}, dragged to {}", scene.element, place.element);
            scene.digest = scene.digest.rotate_left(1) ^ place.digest;
        }
        if let Some(show) = options.show.as_ref().filter(|_| is_questioned) {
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
                self.seeker.missing = Some(show.clone());
                return Err(Setback::NotYet(Error::new(
                    Code::NotFound,
                    format!("nothing matches {show}, which the gate is to show"),
                )));
            }
            scene.get_or_insert_default().shown = shown;
        }
        let aim =
            Aim { element, repair: self.done.repair.as_ref(), scene, context: self.context, found };
        if self.overseer.before_input(&aim).await? == Clearance::LookAgain {
            return Err(Setback::LookAgain);
        }
        if let (Some(take), Some(found)) = (&mut self.take, found) {
            take.tell(&self.step.action, found, self.destination.as_ref(), self.overseer).await?;
        }
        self.is_cleared = true;
        Ok(())
    }
}
