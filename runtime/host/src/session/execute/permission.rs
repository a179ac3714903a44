//! Checks a command against the policies, and asks a person if they say so.

use std::path::Path;

use refrain_language::http::address::without_credentials;
use refrain_language::{Operation, Result, Target, Value, session::selector};
use serde_json::json;

use crate::session::command::PageCommand;
use crate::session::context::CommandContext;
use crate::session::live::Description;
use crate::session::policy::{Policies, names_of_command, require_allowed};

/// What the host's masking puts in place of a secret.
pub const HIDDEN: &str = "••••••";

pub async fn permit(command: &PageCommand, cx: &mut CommandContext<'_>) -> Result<()> {
    let (fields, policies) = (json!(command), cx.session.policies()?);
    // A bare `wait` is always allowed, because it only reports what became of held writes.
    if fields == json!(PageCommand::wait()) || !policies.must_ask(&names_of_command(&fields))? {
        return Ok(());
    }
    let (shown, scene) = describe(&fields, cx).await?.finish()?;
    cx.session.live.require_yes(&fields.to_string(), shown, scene).await
}

/// Only the home folder's policy applies, because whoever opens a session chooses its own.
pub fn permit_first_page(url: &str, home: &Path) -> Result<()> {
    let (fields, policies) = (json!({ "command": "goto", "url": url }), Policies::of_home(home)?);
    let rule_for = |name: &str| policies.rule_for(name);
    require_allowed(&names_of_command(&fields), rule_for, "the page was not opened").map_err(
        |error| error.hint("The session is open. If the policy asks, `goto` puts the question."),
    )
}

/// Describes a command for a question, with its elements and without any credentials.
async fn describe(fields: &Value, cx: &mut CommandContext<'_>) -> Result<Description> {
    let name = fields["command"].as_str().unwrap_or_default();
    let mut description = Description::new(name);
    let focus = matches!(name, "type" | "press" | "keydown").then(|| Target::new("focus", None));
    let is_awaited = matches!(name, "wait" | "expect");
    let named =
        ["target", "end"].iter().filter_map(|key| fields[key].as_str()).filter(|_| !is_awaited);
    for target in named.map(selector::parse).chain(focus.map(Ok)) {
        description.add_element(cx.operate(Operation::Describe { target: target? }).await?);
    }
    let (live, is_secret) = (&cx.session.live, description.is_secret);
    description.add_dialog(live);
    let show = |key: &str, value: &Value| match (key, value.as_str()) {
        ("text", _) if is_secret => HIDDEN.into(),
        ("value", _) if name.ends_with("-set") => HIDDEN.into(),
        ("url", Some(url)) => without_credentials(url).into(),
        ("form" | "body" | "body_json", Some(body)) => live.mask_body(body).into(),
        ("header", Some(header)) if let Some(name) = login_header(header) => {
            format!("{name}: {HIDDEN}").into()
        }
        ("files" | "filename" | "output", Some(path)) => {
            cx.request.here.join(path).to_string_lossy().into()
        }
        ("path", Some(path)) if name == "drop" => {
            cx.request.here.join(path).to_string_lossy().into()
        }
        _ => value.clone(),
    };
    for (key, value) in fields.as_object().into_iter().flatten() {
        let values = value.as_array().map_or(std::slice::from_ref(value), |values| values);
        let is_given = |value: &&Value| !value.is_null() && **value != false;
        for value in values.iter().filter(is_given).filter(|_| key != "command" && key != "state") {
            description.add(&format!("{key}={}", show(key, value)));
        }
    }
    Ok(description)
}

fn login_header(header: &str) -> Option<&str> {
    let (name, _) = header.split_once(':')?;
    ["auth", "token", "key", "cookie"]
        .iter()
        .any(|word| name.to_ascii_lowercase().contains(word))
        .then_some(name)
}
