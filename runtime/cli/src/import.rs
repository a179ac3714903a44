//! `import`: turns a recording of Chrome's Recorder or Selenium IDE into a flow.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use refrain_language::{Code, Error, Flow, Result};
use refrain_recorder::import::{Imported, Note, import};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::record::file::FlowFile;
use crate::{files, source};

#[derive(Args)]
pub struct Arguments {
    /// Chrome DevTools Recorder JSON, or a Selenium IDE .side file
    file: PathBuf,
    /// Where to write the flow [default: the file's path, ending in .yaml]
    #[arg(short, long, value_name = "FLOW")]
    output: Option<PathBuf>,
    /// One test of a Selenium IDE project [default: all, in order]
    #[arg(long, value_name = "NAME")]
    test: Option<String>,
    /// Replace the flow if it exists
    #[arg(long)]
    force: bool,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let text = files::text_of(&self.file, files::read(&self.file)?)?;
        let path = self.output.unwrap_or_else(|| self.file.with_extension("yaml"));
        if files::is_same(&path, &self.file) {
            return Err(Error::input("the flow would replace the recording")
                .hint("Give -o another path, ending in .yaml."));
        }
        let mut file = FlowFile::check(&path, self.force)?;
        let Imported { flow, notes, .. } = import(&text, self.test.as_deref())
            .map_err(|error| source::about(&self.file, error))?;
        file.save(&flow.to_yaml())?;
        notes.iter().for_each(show);
        // The flow is kept whatever is wrong with it, as it is the quickest thing to mend.
        Flow::parse(&flow.to_yaml())
            .map_err(|problems| problems.to_error(&path.to_string_lossy()))?;
        let secrets: Vec<_> =
            flow.header.secrets.iter().map(|secret| secret.name.as_str()).collect();
        let unsupported = notes.iter().filter(|note| note.is_unsupported).count();
        let lines = [
            Some(format!("Saved {} steps to {}.", flow.statements().len(), path.display())),
            (unsupported > 0).then(|| format!("Unsupported steps: {unsupported}. Each is a `fail` in the flow, for you to replace or remove.")),
            (!secrets.is_empty()).then(|| format!("Passwords became the secrets {}. The recording still holds them.", secrets.join(", "))),
            Some(format!("It declares no writes yet. `refrain run {} --update` asks about each, and adds it as a gate.", path.display())),
        ];
        Ok(output.succeed(
            json!({ "path": path.to_string_lossy(), "notes": notes, "secrets": secrets }),
            lines.into_iter().flatten(),
        ))
    }
}

/// A recording as the text of a flow, unless a step of it would fail the run halfway.
pub fn whole(path: &Path, text: &str) -> Result<String> {
    let Imported { flow, notes, .. } =
        import(text, None).map_err(|error| source::about(path, error))?;
    notes.iter().for_each(show);
    match notes.iter().find(|note| note.is_unsupported) {
        None => Ok(flow.to_yaml()),
        Some(Note { step, reason, .. }) => Err(source::about(
            path,
            Error::new(Code::Flow, format!("{step} cannot be carried over: {reason}")),
        )
        .hint("`refrain import` writes a flow in which you can replace it.")),
    }
}

fn show(note: &Note) {
    let (tone, verdict) = if note.is_unsupported {
        (Tone::Notable, "Unsupported")
    } else {
        (Tone::Faint, "Left out")
    };
    say(tone, &format!("{verdict}: {}: {}.", note.step, note.reason));
}
