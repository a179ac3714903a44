//! The one policy check. Commands, the steps of snippets and the steps of embedders all pass it.

mod file;
mod names;

use std::path::Path;

pub use file::{Policy, Rule};
pub(super) use names::{names_of_command, names_of_step};
use refrain_language::{Code, Error, Result};

use super::command::{self, agent_may_use};

/// All the policies that apply to a session. The strictest rule wins.
#[derive(Default)]
pub(super) struct Policies {
    home: Policy,
    /// From `--policy`.
    pub own: Policy,
    pub is_for_agent: bool,
}

impl Policies {
    /// Callers read it for each check, so that an edit of `policy.toml` applies at once.
    pub fn of_home(home: &Path) -> Result<Self> {
        Ok(Self { home: Policy::of_home(home, command::names)?, ..Self::default() })
    }

    pub fn rule_for(&self, name: &str) -> Rule {
        match self.is_for_agent && !agent_may_use(name) {
            true => Rule::Deny,
            false => self.own.rule_for(name).max(self.home.rule_for(name)),
        }
    }

    /// Whether a person must be asked before something that counts as all these commands. It fails
    /// if one of them is denied.
    pub fn must_ask(&self, names: &[&str]) -> Result<bool> {
        let strictest = names.iter().map(|name| (self.rule_for(name), *name)).max();
        match strictest.unwrap_or((Rule::Deny, "it")) {
            (Rule::Allow, _) => Ok(false),
            (Rule::Ask, _) => Ok(true),
            (Rule::Deny, name) => {
                Err(Error::new(Code::Denied, format!("the policy denies `{name}`")))
            }
        }
    }
}

/// For where no one can be asked, so that `ask` refuses as `deny` does.
pub(super) fn require_allowed(
    names: &[&str],
    rule_for: impl Fn(&str) -> Rule,
    consequence: &str,
) -> Result<()> {
    let Some(name) = names.iter().find(|name| rule_for(name) != Rule::Allow) else { return Ok(()) };
    let why = format!("the policy denies or asks about `{name}`, so {consequence}");
    Err(Error::new(Code::Denied, why))
}

#[cfg(test)]
mod tests {
    use refrain_language::session::operation::{Area, Route};
    use refrain_language::{Action, Dialog, Operation, Step, StepOptions};
    use serde_json::json;

    use super::*;
    use crate::{Host, PageOptions};

    fn home_with(policy: &str) -> tempfile::TempDir {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join("policy.toml"), policy).unwrap();
        home
    }

    fn rule(policies: &Policies, names: &[&str]) -> Rule {
        policies
            .must_ask(names)
            .map_or(Rule::Deny, |asks| if asks { Rule::Ask } else { Rule::Allow })
    }

    #[test]
    fn steps_and_commands_obey_the_homes_policy() {
        let home = home_with("deny = ['eval', 'localstorage-*', 'dialog-accept']\nask = ['goto']");
        let policies = Policies::of_home(home.path()).unwrap();
        let read = |area| Action::Operate(Operation::ReadStorage { area });
        for (action, dialog, wanted) in [
            (Action::Reload, None, Rule::Allow),
            (Action::Reload, Some(Dialog::Accept(None)), Rule::Deny),
            (Action::Goto { url: "/".into() }, None, Rule::Ask),
            (Action::Goto { url: "data:text/html,".into() }, None, Rule::Deny),
            (Action::Operate(Operation::AddRoute(Route::default())), None, Rule::Deny),
            (read(Area::LocalStorage), None, Rule::Deny),
            (read(Area::SessionStorage), None, Rule::Allow),
        ] {
            let mut step = Step { action, options: StepOptions::default() };
            step.options.dialog = dialog;
            let names = names_of_step(&step);
            assert!(names.iter().all(|name| command::definition(name).is_some()), "{names:?}");
            assert_eq!(rule(&policies, &names), wanted, "{step:?}");
        }
        for (command, wanted) in [
            (json!({ "command": "tab-new" }), Rule::Allow),
            (json!({ "command": "tab-new", "url": "/" }), Rule::Ask),
            (json!({ "command": "goto", "url": " data:text/html," }), Rule::Deny),
            (json!({ "command": "route" }), Rule::Deny),
        ] {
            assert_eq!(rule(&policies, &names_of_command(&command)), wanted, "{command}");
        }
    }

    #[test]
    fn an_agent_is_denied_logins_and_scripts_whatever_the_files_say() {
        let policies = Policies { is_for_agent: true, ..Policies::default() };
        for name in ["eval", "route", "cookie-list", "state-save", "request-headers", "unknown"] {
            assert_eq!(policies.rule_for(name), Rule::Deny, "{name}");
        }
        for name in ["click", "snapshot", "run-code", "recording-stop", "response-body"] {
            assert_eq!(policies.rule_for(name), Rule::Allow, "{name}");
        }
    }

    #[tokio::test]
    async fn a_page_does_not_open_under_a_policy_that_cannot_be_read() {
        let home = home_with("deny = ['clik']");
        let opened = Host::open(home.path()).unwrap().open_page(&PageOptions::default()).await;
        assert!(opened.err().unwrap().message.contains("`clik` is not a command"));
    }
}
