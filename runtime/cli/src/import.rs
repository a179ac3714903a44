//! `import`: turns a recording of Chrome's Recorder, Selenium IDE or Playwright into a flow.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use refrain_compiler::is_script;
use refrain_host::source::LoadContext;
use refrain_language::{Dialog, Error, Flow, Result};
use refrain_recorder::import::{Imported, import};
use serde_json::json;

use crate::output::Output;
use crate::record::file::FlowFile;
use crate::{files, source};

#[derive(Args)]
pub struct Arguments {
    /// Chrome DevTools Recorder JSON, a Selenium IDE .side file, or a script of Playwright's codegen
    file: PathBuf,
    /// Where to write the flow [default: the file's path, ending in .yaml]
    #[arg(short, long, value_name = "FLOW")]
    output: Option<PathBuf>,
    /// One test of a script, or of a Selenium IDE project [default: all of a project, in order]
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
        notes.iter().for_each(|note| output.show_note(note));
        // Check the flow only after saving it, so that the person can fix it in the file.
        Flow::parse(&flow.to_yaml())
            .map_err(|problems| problems.to_error(&path.to_string_lossy()))?;
        let secrets: Vec<_> =
            flow.header.secrets.iter().map(|secret| secret.name.as_str()).collect();
        let unsupported = notes.iter().filter(|note| note.is_unsupported).count();
        let dismissals = (flow.numbered_acts().into_iter())
            .filter(|(_, step)| step.dialog == Some(Dialog::Dismiss) && is_script(&self.file.to_string_lossy()))
            .map(|(number, _)| Some(format!("Step {number} dismisses a dialog, as codegen writes whatever you chose. To confirm it, write `dialog: accept`.")));
        let lines = [
            Some(format!("Saved {} steps to {}.", flow.statements().len(), path.display())),
            (unsupported > 0).then(|| format!("Unsupported steps: {unsupported}. Each is a `fail` in the flow, for you to replace or remove.")),
            (!secrets.is_empty()).then(|| format!("Passwords became the secrets {}. The recording still holds them.", secrets.join(", "))),
            Some(format!("It declares no writes yet. `refrain run {} --update` asks about each, and adds it as a gate.", path.display())),
        ];
        Ok(output.succeed(
            json!({ "path": path.to_string_lossy(), "notes": notes, "secrets": secrets }),
            lines.into_iter().chain(dismissals).flatten(),
        ))
    }
}
