//! Reads the flow or the macro that a person names, and writes files whole or not at all.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use refrain_flow::{Code, Error, Flow, Result, format};
use refrain_host::Macro;

use crate::output::{Output, Tone, say};

pub struct Source {
    pub path: PathBuf,
    pub code: Macro,
    /// The flow's text, if it is one.
    pub text: Option<String>,
}

impl Source {
    pub fn read(path: &Path, output: Output) -> Result<Self> {
        let bytes = read(path)?;
        if is_component(path, &bytes) {
            let code = Macro::from_component(bytes).map_err(|error| Error {
                message: format!("{}: {error}", path.display()),
                ..error
            })?;
            return Ok(Self { path: path.to_owned(), code, text: None });
        }
        let text = flow_text(path, bytes)?;
        let flow = Flow::parse(&text).map_err(|problems| {
            show(&problems, path, &text, output);
            problems.to_error(&path.to_string_lossy())
        })?;
        Ok(Self { path: path.to_owned(), code: Macro::from_own_flow(&flow)?, text: Some(text) })
    }

    pub fn folder(&self) -> PathBuf {
        folder_of(&self.path).to_owned()
    }
}

pub fn show(problems: &format::Problems, path: &Path, text: &str, output: Output) {
    if !output.is_json {
        problems
            .render(&path.to_string_lossy(), text)
            .lines()
            .for_each(|line| say(Tone::Plain, line));
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse it.
    let reading = std::fs::File::open(path)
        .and_then(|file| file.take(Macro::MAX_BYTES + 1).read_to_end(&mut bytes));
    reading.map_err(|error| {
        Error::input(format!("{} cannot be read: {error}", path.display()))
            .hint("Give the path of a flow (.yaml) or a macro (.wasm).")
    })?;
    Ok(bytes)
}

pub fn flow_text(path: &Path, bytes: Vec<u8>) -> Result<String> {
    if is_component(path, &bytes) {
        return Err(Error::input(format!("{} is compiled, and this needs a flow", path.display()))
            .hint("`refrain inspect` shows what a macro asks for."));
    }
    String::from_utf8(bytes).map_err(|_| {
        Error::new(Code::Flow, format!("{} is not UTF-8 text", path.display()))
            .hint("If it is a flow, save it as UTF-8.")
    })
}

fn is_component(path: &Path, bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0asm")
        || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces a file, keeping its permissions and any link to it. A new one gets `mode`, less the umask.
pub fn write(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let replace = || {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let mut file = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(mode))
            .tempfile_in(folder_of(&path))?;
        existing
            .map(|existing| file.as_file().set_permissions(existing.permissions()))
            .transpose()?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    replace().map_err(|error| {
        Error::input(format!("{} cannot be written: {}", path.display(), error.kind()))
            .hint("Name a file in a folder that exists and is yours.")
    })
}
