//! The `whenever` of a header: what to do about something that comes and goes, such as a banner.

use serde::{Deserialize, Serialize};

use crate::{Action, Error, Result, Target};

/// Each handler costs every step a look at the page.
pub const MAX_HANDLERS: usize = 10;
pub const MAX_STEPS: usize = 20;

/// It has no variables and no gate, so a macro makes the same calls whether or not it fires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Handler {
    pub shows: Target,
    pub steps: Vec<Action>,
}

impl Handler {
    pub fn new(shows: Target, steps: Vec<Action>) -> Self {
        Self { shows, steps }
    }

    pub(crate) fn validate_all(handlers: &[Self]) -> Result<()> {
        let is_sized = |handler: &Self| (1..=MAX_STEPS).contains(&handler.steps.len());
        if handlers.len() > MAX_HANDLERS || !handlers.iter().all(is_sized) {
            let why = format!("up to {MAX_HANDLERS} entries, each with 1 to {MAX_STEPS} steps");
            return Err(Error::input(format!("`whenever` takes {why}")));
        }
        for Self { shows, steps } in handlers {
            shows.validate()?;
            for action in steps {
                convert(action, |_| Some(())).ok_or_else(unfit_step)?;
                action.target().map(Target::validate).transpose()?;
            }
        }
        Ok(())
    }
}

pub(crate) fn unfit_step() -> Error {
    Error::input("`whenever` takes only plain steps, with no variables and no options").hint(
        "Use click, hover, check, uncheck, fill, select or press, and list their writes under `allow`.",
    )
}

/// The action with its texts converted, if it is one that a handler may take.
#[doc(hidden)]
pub fn convert<A, B>(action: &Action<A>, text: impl Fn(&A) -> Option<B>) -> Option<Action<B>> {
    let mut converted = action.try_map(&mut |own, _| text(own).ok_or(())).ok()?;
    if let Some(target) = converted.target_mut() {
        target.fingerprint = None;
    }
    action.suits_handlers().then_some(converted)
}
