//! Holds a command to the policies, and puts it to a person if one asks for that.

use std::path::Path;

use refrain_host::{Modal, Policy, Rule, Scene};
use refrain_language::address::without_credentials;
use refrain_language::{Code, Error, Operation, Result, Target, Value, selector};

use super::commands::{PageCommand, policy_names};
use super::session::Turn;

/// What stands for a secret, as in all that the host has masked.
pub const HIDDEN: &str = "••••••";
/// A person cannot approve what they are not shown.
const LONGEST_SHOWN: usize = 20_000;

pub async fn permit(command: &PageCommand, turn: &mut Turn<'_>) -> Result<()> {
    let (words, rule_for) = (serde_json::json!(command), turn.session.rules()?);
    let strictest = names_for(&words).map(|name| (rule_for(name), name)).max();
    match strictest.unwrap_or((Rule::Deny, "it")) {
        (Rule::Allow, _) => Ok(()),
        // It only learns what became of a held write.
        _ if words == serde_json::json!(PageCommand::wait()) => Ok(()),
        (Rule::Deny, name) => Err(Error::new(Code::Denied, format!("the policy denies `{name}`"))),
        (Rule::Ask, _) => {
            let (shown, scene) = describe(&words, turn).await?;
            turn.session.live.require_yes(&words.to_string(), shown, scene).await
        }
    }
}

/// Whoever opens a session chooses its own policy, so only the home folder's has a say here.
pub fn permit_first_page(url: &str, home: &Path) -> Result<()> {
    let (words, policy) = (
        serde_json::json!({ "command": "goto", "url": url }),
        Policy::of_home(home, policy_names)?,
    );
    match names_for(&words).find(|name| policy.rule_for(name) != Rule::Allow) {
        None => Ok(()),
        Some(name) => Err(Error::new(
            Code::Denied,
            format!("the policy does not simply allow `{name}`, so the page was not opened"),
        )
        .hint("The session is open. If the policy asks, `goto` puts the question.")),
    }
}

/// The command's own name, and those of the commands whose work it also does.
fn names_for(words: &Value) -> impl Iterator<Item = &str> {
    let (name, url) = (words["command"].as_str().unwrap_or_default(), words["url"].as_str());
    let implied = [
        ("goto", name == "tab-new" && url.is_some()),
        ("eval", name == "route" || url.is_some_and(|url| url.trim_start().starts_with("data:"))),
        ("press", words["submit"] == true),
        ("snapshot", name == "find" || words["annotate"] == true),
    ];
    [(name, true)].into_iter().chain(implied).filter_map(|(name, holds)| holds.then_some(name))
}

/// A command as a person is asked about it: with what it would act on, and with no login.
async fn describe(words: &Value, turn: &mut Turn<'_>) -> Result<(String, Option<Scene>)> {
    let name = words["command"].as_str().unwrap_or_default();
    let (mut shown, mut scenes, mut is_secret) = (name.to_owned(), Vec::<Scene>::new(), false);
    let focus = matches!(name, "type" | "press" | "keydown").then(|| Target::new("focus", None));
    let is_awaited = matches!(name, "wait" | "expect");
    let named =
        ["target", "end"].iter().filter_map(|key| words[key].as_str()).filter(|_| !is_awaited);
    for target in named.map(selector::parse).chain(focus.map(Ok)) {
        let mut element = turn.operate(Operation::Describe { target: target? }).await?;
        is_secret |= element["is_secret"] == true;
        shown += &format!(" {}", element["scene"]["element"].as_str().unwrap_or_default());
        scenes.extend(serde_json::from_value(element["scene"].take()).ok());
    }
    let live = &turn.session.live;
    if let Some(Modal::Dialog { kind, message }) = live.modals().first() {
        shown += &format!(" the {kind} {}", Value::from(message.as_str()));
    }
    let show = |key: &str, value: &Value| match (key, value.as_str()) {
        ("text", _) if is_secret => HIDDEN.into(),
        ("value", _) if name.ends_with("-set") => HIDDEN.into(),
        ("url", Some(url)) => without_credentials(url).into(),
        ("form" | "body" | "body_json", Some(body)) => live.mask_body(body).into(),
        ("header", Some(header)) if let Some(name) = login_header(header) => {
            format!("{name}: {HIDDEN}").into()
        }
        ("files" | "filename" | "output", Some(path)) => {
            turn.request.here.join(path).to_string_lossy().into()
        }
        ("path", Some(path)) if name == "drop" => {
            turn.request.here.join(path).to_string_lossy().into()
        }
        _ => value.clone(),
    };
    for (key, value) in words.as_object().into_iter().flatten() {
        let values = value.as_array().map_or(std::slice::from_ref(value), |values| values);
        let is_given = |value: &&Value| !value.is_null() && **value != false;
        for value in values.iter().filter(is_given).filter(|_| key != "command" && key != "state") {
            shown += &format!(" {key}={}", show(key, value));
        }
    }
    match shown.len() > LONGEST_SHOWN {
        true => Err(Error::input(format!("`{name}` is too long to be shown in a question"))),
        false => Ok((shown, scenes.into_iter().next())),
    }
}

fn login_header(header: &str) -> Option<&str> {
    let (name, _) = header.split_once(':')?;
    ["auth", "token", "key", "cookie"]
        .iter()
        .any(|word| name.to_ascii_lowercase().contains(word))
        .then_some(name)
}
