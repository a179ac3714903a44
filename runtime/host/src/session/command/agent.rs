//! Which commands an agent may use.

use std::sync::LazyLock;

use super::{
    EmulationCommand as Emulation, InputCommand as Input, NavigationCommand as Navigation,
    NetworkCommand as Network, PageCommand, RawInputCommand as Raw, ReadingCommand as Reading,
    ToolCommand as Tool, names,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum AgentAccess {
    /// An action of the `act` tool. Actions are listed by this number, and then as they are declared.
    Action(u8),
    /// Only another tool, such as `observe`, gives it.
    ThroughTool,
    Never,
}

impl PageCommand {
    /// An agent gets no command that reads a login or sets its own. It also gets none that can put a script
    /// into a page, because a script could read a secret or change what a question shows.
    #[rustfmt::skip]
    fn agent_access(&self) -> AgentAccess {
        use AgentAccess::{Action, Never, ThroughTool};
        match self {
            Self::Navigation(Navigation::Goto { .. } | Navigation::GoBack | Navigation::GoForward
                | Navigation::Reload) => Action(0),
            Self::Navigation(Navigation::SignIn { .. }) => Action(5),
            Self::Navigation(Navigation::TabList | Navigation::TabNew { .. }
                | Navigation::TabSelect { .. }) => Action(1),
            Self::Navigation(Navigation::TabClose { .. }) => Action(2),
            Self::Input(Input::Click(_) | Input::Dblclick(_) | Input::Fill { .. } | Input::Type(_)
                | Input::Press { .. } | Input::Hover { .. } | Input::Select { .. }
                | Input::Check { .. } | Input::Uncheck { .. } | Input::Drag { .. }
                | Input::Upload { .. } | Input::DialogAccept { .. }
                | Input::DialogDismiss) => Action(0),
            Self::Input(Input::Drop { .. }) => Never,
            Self::RawInput(Raw::Mousemove { .. } | Raw::Mousedown { .. } | Raw::Mouseup { .. }
                | Raw::Mousewheel { .. }) => Action(0),
            Self::RawInput(Raw::Keydown { .. } | Raw::Keyup { .. }) => Never,
            Self::Reading(Reading::Snapshot(_) | Reading::Markdown { .. } | Reading::Screenshot(_)
                | Reading::Pdf { .. } | Reading::Console { .. }) => ThroughTool,
            Self::Reading(Reading::Read { .. }) => Action(4),
            Self::Reading(Reading::Find { .. }) => Never,
            Self::Storage(_) => Never,
            Self::Emulation(Emulation::Resize { .. }) => Action(0),
            Self::Emulation(Emulation::SetColorScheme { .. } | Emulation::SetReducedMotion { .. }
                | Emulation::SetForcedColors { .. } | Emulation::SetContrast { .. }
                | Emulation::SetMedia { .. } | Emulation::ClearColorScheme
                | Emulation::ClearReducedMotion | Emulation::ClearForcedColors
                | Emulation::ClearContrast | Emulation::ClearMedia) => Never,
            Self::Network(Network::Fetch(_)) => Action(4),
            Self::Network(Network::Requests { .. } | Network::ResponseBody(_)) => ThroughTool,
            Self::Network(Network::Request(_) | Network::RequestHeaders(_) | Network::RequestBody(_)
                | Network::ResponseHeaders(_) | Network::Route(_) | Network::RouteList
                | Network::Unroute { .. } | Network::NetworkStateSet { .. }) => Never,
            Self::Tools(Tool::Wait(_) | Tool::Expect(_)) => Action(3),
            Self::Tools(Tool::RunCode { .. } | Tool::RecordingStart
                | Tool::RecordingStop { .. } | Tool::Continue(_)) => ThroughTool,
            Self::Tools(Tool::Eval { .. } | Tool::GenerateLocator { .. }
                | Tool::Highlight { .. }) => Never,
            Self::Tools(Tool::TracingStart | Tool::TracingStop { .. }) => Never,
        }
    }
}

fn access_to(name: &str) -> AgentAccess {
    PageCommand::blank(name).map_or(AgentAccess::Never, |command| command.agent_access())
}

pub(crate) fn agent_may_use(name: &str) -> bool {
    access_to(name) != AgentAccess::Never
}

/// The names of the commands that the `act` tool takes.
pub fn agent_actions() -> &'static [&'static str] {
    static ACTIONS: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let ranked = names().iter().filter_map(|name| match access_to(name) {
            AgentAccess::Action(rank) => Some((rank, name.as_str())),
            _ => None,
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, name)| name).collect()
    });
    &ACTIONS
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_agent_has_these_actions_in_this_order() {
        assert_eq!(
            super::agent_actions().join(" "),
            "goto go-back go-forward reload click dblclick fill type press hover select check uncheck \
             drag upload dialog-accept dialog-dismiss mousemove mousedown mouseup mousewheel resize \
             tab-list tab-new tab-select tab-close wait expect read fetch sign-in"
        );
    }
}
