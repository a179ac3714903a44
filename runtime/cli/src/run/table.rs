//! `run -o`: writes the run's list of records to a file.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use refrain_host::describe::output_lines;
use refrain_host::sheet::TableFile;
use refrain_host::{Finished, RunOptions};
use refrain_language::{Error, ParamType, Result};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::source::Source;

#[derive(clap::Args)]
pub struct TableFlags {
    /// Write the output that is a list of records to a .csv, .tsv, .xlsx or .jsonl file
    #[arg(short, long, value_name = "FILE", conflicts_with = "keep_open")]
    output: Option<PathBuf>,
    /// The output that -o writes, if several are lists
    #[arg(long, value_name = "OUTPUT", requires = "output")]
    table: Option<String>,
}

impl TableFlags {
    /// Refuses a file that cannot be written, or that the run reads.
    pub fn check(&self, source: &Source, options: &RunOptions) -> Result<Option<TableFile>> {
        let manifest = source.code.manifest();
        let uploads = options.params.iter().filter(|(name, _)| {
            manifest.params.get(name).is_some_and(|param| param.kind == ParamType::File)
        });
        let inputs: Vec<_> =
            uploads.map(|(_, path)| Path::new(path)).chain([&*source.path]).collect();
        let open = |path| TableFile::new(path, self.table.as_deref(), &inputs, manifest);
        self.output.as_deref().map(open).transpose()
    }
}

/// Only a run that came to its end replaces the file. A failure is reported, and its status
/// returned.
pub fn save(table: &TableFile, finished: &Finished, output: Output) -> Option<ExitCode> {
    let Finished { run, outputs, lost_outputs, sent, .. } = finished;
    let path = table.path.display();
    if finished.error.is_some() || finished.preview.is_some() || finished.skipped.is_some() {
        say(Tone::Notable, &format!("{path} was not written, as the run did not reach its end."));
        return None;
    }
    match table.save(outputs, lost_outputs) {
        Ok(rows) => {
            say(
                Tone::Plain,
                &format!("Wrote {rows} row{} to {path}.", if rows == 1 { "" } else { "s" }),
            );
            None
        }
        // The run's writes have been made, so its outputs must still show.
        Err(error) => {
            if !output.is_json {
                output.succeed(json!({}), output_lines(outputs, lost_outputs));
            }
            let message = format!("the run is done, but {path} was not written: {error}");
            let fields = json!({ "run": run, "outputs": outputs, "sent": sent });
            Some(output.fail_with(&Error { message, ..error }, fields))
        }
    }
}
