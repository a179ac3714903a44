//! The `whenever` of a header: what to do about something that comes and goes, such as a banner.

use serde::{Deserialize, Serialize};

use crate::{Action, Error, Input, Result, Target};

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
pub(crate) fn convert<A, B>(
    action: &Action<A>,
    text: impl Fn(&A) -> Option<B>,
) -> Option<Action<B>> {
    let on = |target: &Target<A>| {
        let converted = target.try_map(&mut |own, _| text(own).ok_or(())).ok()?;
        Some(Target { fingerprint: None, ..converted })
    };
    Some(match action {
        Action::Click { target } => Action::Click { target: on(target)? },
        Action::Hover { target } => Action::Hover { target: on(target)? },
        Action::Check { target } => Action::Check { target: on(target)? },
        Action::Uncheck { target } => Action::Uncheck { target: on(target)? },
        Action::Fill { target, input } => {
            let input = match input {
                Input::Text(value) => Input::Text(text(value)?),
                Input::Secret(name) => Input::Secret(name.clone()),
            };
            Action::Fill { target: on(target)?, input }
        }
        Action::Select { target, choices } => {
            let choices = choices.iter().map(&text).collect::<Option<_>>()?;
            Action::Select { target: on(target)?, choices }
        }
        Action::Press { target: None, key } => Action::Press { target: None, key: text(key)? },
        Action::Press { target: Some(target), key } => {
            Action::Press { target: Some(on(target)?), key: text(key)? }
        }
        _ => return None,
    })
}
