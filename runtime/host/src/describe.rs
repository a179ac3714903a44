//! Macros, questions and runs in plain words, for the terminal, the dashboard and agents alike.

mod macros;
pub mod question;

pub use macros::{changes, signature, since_last_grant, source};
use refrain_language::Manifest;

use crate::{Macro, Requests, requests};

/// A macro's name, its use and all that it asks for.
pub fn summary(code: &Macro) -> Vec<String> {
    let title = format!("Macro “{}”, sha256:{}", code.manifest().name, code.digest());
    [vec![title], usage(code.manifest()), lines(requests(code.manifest()))].concat()
}

/// What a macro says of itself, takes and gives.
pub fn usage(manifest: &Manifest) -> Vec<String> {
    let params = manifest.params.iter().map(|(name, param)| {
        let values = Some(param.values.join(", "))
            .filter(|values| !values.is_empty())
            .map(|values| format!(" of {values}"));
        let lead = if param.is_example { "for example" } else { "by default" };
        let default = param.default.as_ref().map(|default| format!(", {lead} “{default}”"));
        let default = default.or(param.is_optional.then(|| ", optional".to_owned()));
        let help = param.help.as_ref().map(|help| format!(": {help}"));
        let [values, default, help] = [values, default, help].map(Option::unwrap_or_default);
        format!("{name} ({}{values}{default}){help}", param.kind.as_str())
    });
    lines(vec![
        ("Version", manifest.version.iter().cloned().collect()),
        ("Author, by its own word", manifest.author.iter().cloned().collect()),
        ("It says of itself", manifest.description.iter().cloned().collect()),
        ("Takes", params.collect()),
        ("Gives", manifest.outputs.clone()),
    ])
}

/// Each heading that has entries, with those below it.
pub fn lines(sections: Requests) -> Vec<String> {
    let filled = sections.into_iter().filter(|(_, entries)| !entries.is_empty());
    filled
        .flat_map(|(heading, entries)| {
            [format!("{heading}:")]
                .into_iter()
                .chain(entries.into_iter().map(|entry| format!("  {entry}")))
        })
        .collect()
}

pub fn lost_outputs(names: &[String]) -> String {
    format!("These outputs were lost when the run stopped: {}.", names.join(", "))
}

/// Who made a decision and through what, for the journal.
pub fn person(through: &str) -> String {
    let user = std::env::var("USER")
        .or(std::env::var("LOGNAME"))
        .unwrap_or_else(|_| format!("user {}", rustix::process::getuid().as_raw()));
    format!("{user} ({through})")
}

pub fn output_lines(
    outputs: &serde_json::Map<String, refrain_language::Value>,
    lost: &[String],
) -> impl Iterator<Item = String> {
    outputs.iter().flat_map(move |(name, value)| match refrain_language::template::text_of(value) {
        _ if lost.contains(name) => vec![format!("{name} (lost)")],
        // Indented, so that a line of a page's text cannot pass for another output.
        text if text.contains('\n') => [format!("{name}:")]
            .into_iter()
            .chain(text.lines().map(|line| format!("  {line}")))
            .collect(),
        text => vec![format!("{name}: {text}")],
    })
}
