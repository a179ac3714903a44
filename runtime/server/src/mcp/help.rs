//! The reference that an agent fetches when it needs it.

use refrain_language::{Error, Result};

use super::said::Said;
use super::{Agent, actions};
use crate::skill;

pub(super) fn about(topic: Option<&str>, agent: &Agent) -> Result<Said> {
    let lines = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
    let lines = match topic.unwrap_or_default() {
        "" => [lines(skill::body()), setting(agent)].concat(),
        "actions" => actions::reference(),
        "flow" => lines(include_str!("../../sdk/flows.md")),
        "control" => lines(include_str!("../../sdk/control.md")),
        "script" => lines(include_str!("../../sdk/refrain.d.ts")),
        _ => {
            return Err(Error::input("there is no such topic")
                .hint("The topics are actions, script, flow and control."));
        }
    };
    let mut said = Said::default();
    lines.into_iter().for_each(|line| said.say(line));
    Ok(said)
}

fn setting(agent: &Agent) -> Vec<String> {
    let visit = &agent.driver.visit;
    let list = |sites: &[refrain_language::SitePattern]| {
        sites.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    };
    let (sites, writes) =
        (&visit.opening.rules.sites, serde_json::json!(visit.opening.rules.writes));
    let mut lines = vec![
        String::new(),
        "## Here".to_owned(),
        format!("- Your folder: {}", agent.folder.path().display()),
        format!("- Writes: {writes}"),
        format!("- Sites: {}", if sites.is_empty() { "any".into() } else { list(sites) }),
    ];
    lines.extend(
        visit
            .secrets
            .iter()
            .map(|lent| format!("- The secret {} is for {}", lent.name, list(&lent.sites))),
    );
    lines
}
