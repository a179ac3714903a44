//! Saves the files that commands produce: where the person names them, or else in `.refrain/`.

use std::fs::{DirBuilder, File};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use refrain_language::{Error, Result};

const NAME: &str = ".refrain";

/// The client's current folder.
pub struct OutputFolder<'a>(pub &'a Path);

impl OutputFolder<'_> {
    pub fn own(&self) -> PathBuf {
        self.0.join(NAME)
    }

    /// Returns the path to show. Without `named`, it saves under `like`, such as `page.png`, with the
    /// time added.
    pub fn save(&self, named: Option<&Path>, like: &str, bytes: &[u8]) -> Result<String> {
        let Some(path) = named else {
            return self.save_own(like, bytes).map_err(|error| {
                Error::input(format!("{} cannot be written: {error}", self.own().display()))
                    .hint("Run it in a folder of your own, or pass --filename.")
            });
        };
        let whole = self.0.join(path);
        // In the daemon, a path such as /dev/stdout would not mean the client's.
        if whole.starts_with("/dev") && !whole.starts_with("/dev/shm")
            || whole.starts_with("/proc")
            || whole.exists() && !whole.is_file()
        {
            return Err(Error::input(format!("{} is not a regular file", path.display()))
                .hint("To print the result alone, use --raw."));
        }
        let _ = std::fs::create_dir_all(crate::files::folder_of(&whole));
        crate::files::write(&whole, bytes, 0o600)?;
        Ok(if path.parent() == Some(Path::new("")) {
            format!("./{}", path.display())
        } else {
            path.display().to_string()
        })
    }

    /// What is saved there may show a login, so it is kept from other users and from version control.
    pub fn create(&self) -> std::io::Result<()> {
        match DirBuilder::new().mode(0o700).create(self.own()) {
            Ok(()) => std::fs::write(self.own().join(".gitignore"), "*\n"),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// A path in its own folder, for a file that is written later.
    pub fn new_path(&self, stem: &str, ending: &str) -> Result<PathBuf> {
        self.create().map(|()| self.0.join(dated_name(stem, ending))).map_err(|error| {
            Error::input(format!("{} cannot be written: {error}", self.own().display()))
                .hint("Run it in a folder of your own.")
        })
    }

    fn save_own(&self, like: &str, bytes: &[u8]) -> std::io::Result<String> {
        self.create()?;
        let (stem, ending) = like.split_once('.').unwrap_or((like, "txt"));
        loop {
            let name = dated_name(stem, ending);
            match File::options().write(true).create_new(true).mode(0o600).open(self.0.join(&name))
            {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => return file?.write_all(bytes).map(|()| name),
            }
        }
    }
}

fn dated_name(stem: &str, ending: &str) -> String {
    let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    format!("{NAME}/{stem}-{}.{ending}", time.replace([':', '.'], "-"))
}
