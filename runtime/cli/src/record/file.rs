//! The file that a recording is saved to.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use refrain_language::{Error, Result};
use tempfile::NamedTempFile;

pub struct FlowFile {
    path: PathBuf,
    /// `--force` was given, or this recording has already saved the file.
    may_replace: bool,
}

impl FlowFile {
    /// Fails now if saving would fail later, after the person's work.
    pub fn check(path: &Path, force: bool) -> Result<Self> {
        let shown = path.display();
        if path.is_dir()
            || path.file_name().is_none()
            || path.as_os_str().as_encoded_bytes().ends_with(b"/")
        {
            return Err(Error::input(format!("{shown} is a folder"))
                .hint("Name a file, as in `-o task.yaml`."));
        }
        if path.symlink_metadata().is_ok() && !force {
            return Err(Error::input(format!("{shown} exists already"))
                .hint("Choose another name, or replace it with --force."));
        }
        // Replacing a link would leave the file that it leads to as it was.
        let file = Self {
            path: if path.is_symlink() {
                path.canonicalize().unwrap_or(path.into())
            } else {
                path.into()
            },
            may_replace: force,
        };
        if file.path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(Error::input(format!("{shown} is not a regular file"))
                .hint("Name a file, as in `-o task.yaml`."));
        }
        file.draft().map_err(|error| {
            file.unwritable(&error)
                .hint("Check that its folder exists, and that you may write there.")
        })?;
        Ok(file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// If the file cannot be written after all, the flow goes to standard output.
    pub fn save(&mut self, yaml: &str) -> Result<()> {
        self.write(yaml).map_err(|error| {
            let _ = std::io::stdout().write_all(yaml.as_bytes());
            self.unwritable(&error).hint("The flow has been printed instead. Copy it into a file.")
        })?;
        self.may_replace = true;
        Ok(())
    }

    fn write(&self, yaml: &str) -> std::io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(yaml.as_bytes())?;
        draft.as_file().sync_all()?;
        let saved = if self.may_replace {
            draft.persist(&self.path)
        } else {
            draft.persist_noclobber(&self.path)
        };
        saved.map(drop).map_err(|failure| failure.error)
    }

    fn draft(&self) -> std::io::Result<NamedTempFile> {
        use std::os::unix::fs::PermissionsExt;
        tempfile::Builder::new()
            .prefix(".refrain-")
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(crate::files::folder_of(&self.path))
    }

    fn unwritable(&self, error: &std::io::Error) -> Error {
        let why = match error.kind() {
            ErrorKind::NotFound => "its folder does not exist".to_owned(),
            ErrorKind::AlreadyExists => "another file has taken its name".to_owned(),
            kind => kind.to_string(),
        };
        Error::input(format!("{} cannot be written: {why}", self.path.display()))
    }
}
