//! Reads the files that a person names, and writes files whole or not at all.

use std::io::{Read, Write};
use std::path::Path;

use refrain_language::{Code, Error, Result};

use crate::Macro;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse it.
    let reading = std::fs::File::open(path)
        .and_then(|file| file.take(Macro::MAX_BYTES + 1).read_to_end(&mut bytes));
    reading.map_err(|error| {
        Error::input(format!("{} cannot be read: {error}", path.display()))
            .hint("Give the path of a flow (.yaml), a script (.js or .ts) or a macro (.wasm).")
    })?;
    Ok(bytes)
}

pub fn text_of(path: &Path, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|_| {
        Error::new(Code::Flow, format!("{} is not UTF-8 text", path.display()))
            .hint("Save it as UTF-8.")
    })
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// Replaces a file, keeping its permissions and any link to it. A new one gets `mode`, less the umask.
pub fn write(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    write_with(path, mode, |file| file.write_all(bytes))
}

/// As [`write`], for content that is too large to hold.
pub(crate) fn write_with(
    path: &Path,
    mode: u32,
    fill: impl FnOnce(&mut std::fs::File) -> std::io::Result<()>,
) -> Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let replace = || {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return fill(&mut std::fs::File::create(path)?);
        }
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let mut file = tempfile::Builder::new()
            .permissions(PermissionsExt::from_mode(mode))
            .tempfile_in(folder_of(&path))?;
        existing
            .map(|existing| file.as_file().set_permissions(existing.permissions()))
            .transpose()?;
        fill(file.as_file_mut())?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    replace().map_err(|error| {
        Error::input(format!("{} cannot be written: {}", path.display(), error.kind()))
            .hint("Name a file in a folder that exists and is yours.")
    })
}
