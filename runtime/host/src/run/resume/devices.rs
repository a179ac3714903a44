//! What the keyboard and the mouse had before a resume. A restored page has none of it.

use refrain_language::action::RawInput;
use refrain_language::{Action, Result};

use super::not_enough;

#[derive(Default)]
pub(super) struct Devices {
    /// The presses whose key or button is still down.
    held: Vec<RawInput>,
    /// No step has placed the focus or the pointer on the restored page.
    is_unplaced: bool,
}

impl Devices {
    /// Takes in a step from the journal.
    pub fn record(&mut self, action: &Action) {
        self.is_unplaced = true;
        match action {
            Action::Raw {
                input:
                    input @ (RawInput::Key { is_down: true, .. }
                    | RawInput::Button { is_down: true, .. }),
            } => self.held.push(input.clone()),
            Action::Raw { input } => self.held.retain(|press| !releases(input, press)),
            _ => {}
        }
    }

    /// Refuses a step that would do something else now than it would have then.
    pub fn check(&mut self, action: &Action) -> Result<()> {
        let lost = |what| Err(not_enough(&format!("`{}` needs {what}", action.outline())));
        match action {
            _ if action.is_observation() => {}
            Action::Raw { input: input @ RawInput::Key { is_down: false, .. } } => {
                self.held.retain(|press| !releases(input, press));
            }
            _ if !self.held.is_empty() => return lost("the key or button that was held down"),
            Action::Raw { .. } if self.is_unplaced => {
                return lost("the focus and the pointer where they were");
            }
            _ => self.is_unplaced &= !action.loads_page() && action.target().is_none(),
        }
        Ok(())
    }
}

fn releases(input: &RawInput, press: &RawInput) -> bool {
    use RawInput::{Button, Key};
    match (input, press) {
        (Key { key, .. }, Key { key: held, .. }) => key == held,
        (Button { button, .. }, Button { button: held, .. }) => button == held,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::button;

    #[test]
    fn a_resume_refuses_input_that_depends_on_a_held_key_or_the_focus() {
        let shift = |is_down| Action::Raw { input: RawInput::Key { key: "Shift".into(), is_down } };
        let typing = Action::Raw { input: RawInput::Type { text: "a".into() } };
        let (click, mut devices) = (Action::Click { target: button() }, Devices::default());
        devices.check(&typing).unwrap();
        [shift(true), click.clone()].iter().for_each(|action| devices.record(action));
        let next = [&click, &Action::ReadTitle, &shift(false), &typing, &click, &typing];
        let allowed = next.map(|action| devices.check(action).is_ok());
        assert_eq!(allowed, [false, true, true, false, true, true]);
    }
}
