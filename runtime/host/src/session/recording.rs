//! What becomes of a finished recording, whether it was made in a window or by commands.

use std::path::Path;

use refrain_language::manifest::secret_variable;
use refrain_language::template::is_name;
use refrain_language::{Error, Flow, Result, Value, shorten};
use refrain_recorder::draft::Draft;
use serde_json::json;

use super::command::RecordingOptions;
use crate::{CancellationToken, Recorded, Rehearsal, Verdict};

impl RecordingOptions {
    /// Applies `--param` and `--optional`, and returns a warning for each that does not fit the draft.
    pub fn name_values(&self, draft: &mut Draft) -> Result<Vec<String>> {
        let named = named_values(&self.params)?;
        let mut results: Vec<_> =
            named.iter().map(|(name, value)| draft.name_value(name, value)).collect();
        results.extend(self.optional.iter().map(|name| draft.make_optional(name)));
        Ok(results.into_iter().filter_map(|result| Some(result.err()?.message)).collect())
    }

    pub async fn rehearse(&self, recorded: &mut Recorded, cancel: &CancellationToken) -> Rehearsal {
        if self.no_rehearsal { recorded.unrehearsed() } else { recorded.rehearse(cancel).await }
    }
}

pub fn named_values(params: &[String]) -> Result<Vec<(&str, &str)>> {
    let mut named: Vec<(&str, &str)> = Vec::new();
    for param in params {
        let Some((name, value)) = param.split_once('=').filter(|(name, _)| is_name(name)) else {
            let name = shorten(param.split('=').next().unwrap_or_default(), 40);
            return Err(Error::input(format!("`-p {name}` does not name a value"))
                .hint("Write `-p NAME=VALUE`, with letters, digits and `_` in the name."));
        };
        if named.iter().any(|earlier| earlier.0 == name || earlier.1 == value) {
            return Err(Error::input(format!("`-p {name}` repeats a name or a value"))
                .hint("Give each value one name."));
        }
        named.push((name, value));
    }
    Ok(named)
}

/// A saved flow as fields for a program, and as lines for a person.
pub fn summary(flow: &Flow, rehearsal: &Rehearsal, path: &str) -> (Value, Vec<String>) {
    let (header, count) = (&flow.header, flow.steps.len());
    let lists: [(&str, Vec<String>); 7] = [
        ("gates", flow.acts().iter().filter_map(|step| step.gate.clone()).collect()),
        ("reads", header.reads.iter().map(ToString::to_string).collect()),
        ("allow", header.allow.iter().map(ToString::to_string).collect()),
        ("drop", header.drop.iter().map(ToString::to_string).collect()),
        ("params", header.params.keys().cloned().collect()),
        ("secrets", header.secrets.iter().map(|secret| secret_variable(&secret.name)).collect()),
        ("outputs", header.outputs.clone()),
    ];
    let mut fields = json!({ "flow": path, "steps": count, "rehearsal": rehearsal });
    let mut lines =
        vec![format!("Saved {count} step{} to {path}.", if count == 1 { "" } else { "s" })];
    for (title, items) in lists {
        lines.extend((!items.is_empty()).then(|| format!("  {title:<8} {}", items.join(", "))));
        fields[title] = items.into();
    }
    fields["rehearsal"]["summary"] = rehearsal.lines().into();
    lines.extend(rehearsal.lines());
    lines.push(match Flow::parse(&flow.to_yaml()) {
        Ok(_) if rehearsal.verdict == Verdict::Fails => {
            format!("Fix that step in {path}, or record it again.")
        }
        Ok(_) => format!("Replay it with `refrain run {path}`."),
        Err(_) => format!("It needs an edit before it runs: see `refrain lint {path}`."),
    });
    (fields, lines)
}

pub fn flow_name(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if stem.trim().is_empty() { "recording".to_owned() } else { shorten(stem.trim(), 45) }
}
