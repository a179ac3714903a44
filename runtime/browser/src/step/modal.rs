//! Which actions a dialog, a file chooser or a held navigation blocks.

use refrain_language::{Action, Code, Error, Operation, Result};

use crate::context::{Modal, State};

/// Refuses an action that has to wait for a dialog, a chooser or a held navigation.
pub(super) fn check_modals(state: &State, action: &Action) -> Result<()> {
    use Operation::{AnswerDialog, ChooseFiles, CloseTab, Console, Cookies, OpenTab, Requests};
    let needs_no_page = matches!(
        action,
        Action::Operate(
            AnswerDialog(_) | CloseTab { .. } | Console { .. } | Cookies | Requests { .. }
        )
    );
    let leaves =
        matches!(action, Action::Goto { .. } | Action::SwitchTab { .. } | Action::Operate(OpenTab));
    let is_in_the_way = |modal: &Modal| match modal {
        _ if needs_no_page => false,
        Modal::Dialog { .. } => true,
        Modal::HeldNavigation => !leaves,
        Modal::FileChooser => {
            let is_choice =
                matches!(action, Action::Operate(ChooseFiles { .. } | Operation::Settle));
            !(is_choice || action.is_observation() || matches!(action, Action::Goto { .. }))
        }
    };
    match state.modals().into_iter().find(is_in_the_way) {
        None => Ok(()),
        Some(Modal::Dialog { kind, .. }) => {
            Err(Error::new(Code::Dialog, format!("a {kind} dialog is open"))
                .hint("Answer it with `dialog-accept` or `dialog-dismiss`."))
        }
        Some(Modal::FileChooser) => Err(Error::new(Code::Dialog, "a file chooser is open")
            .hint("Answer it with `upload FILE`, or cancel it with `upload` alone.")),
        Some(Modal::HeldNavigation) => {
            Err(Error::new(Code::ApprovalRequired, "the tab is waiting for a held write")
                .hint("A person answers with `refrain approve ID` or `refrain deny ID`."))
        }
    }
}

#[cfg(test)]
mod tests {
    use refrain_language::{Action, Code, Dialog, Operation};

    use crate::context::{OpenDialog, State};
    use crate::protocol::CdpSession;

    #[tokio::test]
    async fn each_modal_blocks_all_but_what_resolves_or_avoids_it() {
        let actions = [
            Action::Reload,
            Action::Goto { url: "/".into() },
            Action::SwitchTab { position: 1 },
            Action::ReadTitle,
            Action::Operate(Operation::AnswerDialog(Dialog::Dismiss)),
        ];
        let (session, mut states) =
            (CdpSession::disconnected(), [(); 4].map(|()| State::default()));
        let [_, dialog, chooser, held] = &mut states;
        let (kind, message, default_prompt) = Default::default();
        dialog.dialogs.push(OpenDialog { session: session.clone(), kind, message, default_prompt });
        chooser.chooser = Some((session.clone(), 1));
        held.add_tab("tab".into(), session);
        held.frame("tab").holds = 1;
        let mark = |state, action| match super::check_modals(state, action) {
            Ok(()) => '.',
            Err(error) if error.code == Code::Dialog => 'D',
            Err(_) => 'A',
        };
        for (state, expected) in states.iter().zip([".....", "DDDD.", "D.D..", "A..A."]) {
            assert_eq!(
                actions.iter().map(|action| mark(state, action)).collect::<String>(),
                expected
            );
        }
    }
}
