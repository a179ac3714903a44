//! The one folder whose files an agent reads and writes.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Component, Path, PathBuf};

use refrain_host::files;
use refrain_host::session::OutputFolder;
use refrain_language::{Code, Error, Result, shorten};

/// Its path is canonical.
pub struct AgentFolder(PathBuf);

impl AgentFolder {
    pub fn open(named: Option<PathBuf>, home: &Path, session: &str) -> Result<Self> {
        let path = named.clone().unwrap_or_else(|| home.join("agents").join(session));
        let making = DirBuilder::new().recursive(true).mode(0o700).create(&path);
        let real = making.and_then(|()| Ok((path.canonicalize()?, home.canonicalize()?)));
        let (real, home) = real.map_err(|error| {
            Error::input(format!("{} cannot be the agent's folder: {error}", path.display()))
        })?;
        if named.is_some() && (home.starts_with(&real) || real.starts_with(&home)) {
            return Err(Error::input(format!(
                "{} would open Refrain's own data to the agent",
                path.display()
            ))
            .hint("Give --folder one that is apart from Refrain's home folder."));
        }
        Ok(Self(real))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The real path of a file that is in it, or would be.
    pub fn resolve(&self, name: &str) -> Result<PathBuf> {
        let path = self.0.join(name);
        let is_plain = path.components().all(|part| part != Component::ParentDir);
        // Resolve the links in the part that exists. A dangling link fails.
        let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
        let real = existing.filter(|_| is_plain).and_then(|part| {
            let rest = path.strip_prefix(part).ok()?;
            Some(
                part.canonicalize()
                    .ok()?
                    .components()
                    .chain(rest.components())
                    .collect::<PathBuf>(),
            )
        });
        real.filter(|real| real.starts_with(&self.0) && *real != self.0).ok_or_else(|| {
            Error::new(
                Code::Sandbox,
                format!("`{}` is not in the agent's folder", shorten(name, 200)),
            )
            .hint(format!("Name a file in {}.", self.0.display()))
        })
    }

    /// The real path of a regular file that is in it.
    pub fn existing(&self, name: &str) -> Result<PathBuf> {
        Some(self.resolve(name)?).filter(|path| path.is_file()).ok_or_else(|| {
            Error::input(format!("there is no file `{}`", shorten(name, 200)))
                .hint(format!("Files are looked for in {}.", self.0.display()))
        })
    }

    /// Nothing hidden is written, as other programs take their settings from such files.
    pub fn check_writable(&self, name: &str) -> Result<PathBuf> {
        let path = self.resolve(name)?;
        let is_hidden = |part: &std::ffi::OsStr| part.as_encoded_bytes().starts_with(b".");
        let is_odd = path.exists() && !path.is_file();
        if is_odd || path.strip_prefix(&self.0).unwrap_or(&path).iter().any(is_hidden) {
            return Err(Error::input(format!(
                "`{}` is hidden, or is not a regular file",
                shorten(name, 200)
            )));
        }
        let made = std::fs::create_dir_all(files::folder_of(&path));
        made.map(|()| path)
            .map_err(|error| Error::input(format!("its folder cannot be made: {error}")))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        files::write(&self.check_writable(name)?, bytes, 0o600)
    }

    /// Saves the whole of a long reply, and gives the file's name.
    pub fn spill(&self, text: &str) -> Result<String> {
        OutputFolder(&self.0).save(None, "reply.txt", text.as_bytes())
    }
}
