//! Reads what only the client can: its standard input, and files by their relative paths.

use std::io::Read;
use std::path::Path;

use refrain_host::session::command::{InputCommand, PageCommand, StorageCommand, ToolCommand};
use refrain_host::session::recording::named_values;
use refrain_language::{Error, Result};

use crate::record::file::FlowFile;

const MAX_INPUT: u64 = 16 << 20;

/// Completes a command, and returns the file that its recording goes to, if any.
pub fn read_inputs(command: &mut PageCommand) -> Result<Option<FlowFile>> {
    match command {
        PageCommand::Input(InputCommand::Fill { entry, .. } | InputCommand::Type(entry))
            if entry.stdin =>
        {
            let text = read_all(std::io::stdin(), "the standard input")?;
            let line = text
                .strip_suffix('\n')
                .map_or(&*text, |line| line.strip_suffix('\r').unwrap_or(line));
            entry.text = Some(line.trim_start_matches('\u{feff}').to_owned());
        }
        PageCommand::Storage(StorageCommand::StateLoad { filename, state }) => {
            *state = read_text(filename)?;
            crate::profile::parse_state(filename, state)?;
        }
        PageCommand::Tools(ToolCommand::RunCode { code, filename }) => {
            *code = filename.as_deref().map(read_text).transpose()?.or(code.take());
            crate::open_host()?.prepare_code(code.as_deref().unwrap_or_default())?;
        }
        PageCommand::Tools(ToolCommand::RecordingStop { output, options, force }) => {
            named_values(&options.params)?;
            return output.as_ref().map(|path| FlowFile::check(path, *force)).transpose();
        }
        _ => {}
    }
    Ok(None)
}

fn read_text(path: &Path) -> Result<String> {
    let settings = std::fs::File::open(path);
    read_all(
        settings
            .map_err(|error| Error::input(format!("{} cannot be read: {error}", path.display())))?,
        &path.display().to_string(),
    )
}

fn read_all(source: impl Read, name: &str) -> Result<String> {
    let text = std::io::read_to_string(source.take(MAX_INPUT + 1)).map_err(|error| {
        Error::input(format!("{name} cannot be read: {error}")).hint("It must be UTF-8 text.")
    })?;
    match text.len() as u64 > MAX_INPUT {
        true => Err(Error::input(format!("{name} is larger than {} MB", MAX_INPUT >> 20))),
        false => Ok(text),
    }
}
