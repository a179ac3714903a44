//! The reference that an agent fetches when it needs it.

use refrain_language::{Error, Result};

use super::reply::ToolReply;
use super::{Agent, actions};
use crate::skill;

pub(super) fn about(topic: Option<&str>, agent: &Agent) -> Result<ToolReply> {
    let lines = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
    let lines = match topic.unwrap_or_default() {
        "" => [lines(skill::body()), setting(agent)].concat(),
        "actions" => actions::reference(),
        "flow" => lines(include_str!("../../reference/flows.md")),
        "control" => lines(include_str!("../../reference/control.md")),
        "script" => lines(include_str!("../../reference/refrain.d.ts")),
        _ => {
            return Err(Error::input("there is no such topic")
                .hint("The topics are actions, script, flow and control."));
        }
    };
    let mut output = ToolReply::default();
    lines.into_iter().for_each(|line| output.say(line));
    Ok(output)
}

fn setting(agent: &Agent) -> Vec<String> {
    let scope = &agent.client.scope;
    let list = |sites: &[refrain_language::SitePattern]| {
        sites.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    };
    let (sites, writes) =
        (&scope.settings.rules.sites, serde_json::json!(scope.settings.rules.writes));
    let mut lines = vec![
        String::new(),
        "## Here".to_owned(),
        format!("- Your folder: {}", agent.folder.path().display()),
        format!("- Writes: {writes}"),
        format!("- Sites: {}", if sites.is_empty() { "any".into() } else { list(sites) }),
    ];
    lines.extend(
        scope
            .secrets
            .iter()
            .map(|lent| format!("- The secret {} is for {}", lent.name, list(&lent.sites))),
    );
    lines.extend(agent.sign_ins.iter().map(|site| {
        format!("- On {site}, use the action sign-in, and `signed_in: true` in a macro")
    }));
    lines
}
