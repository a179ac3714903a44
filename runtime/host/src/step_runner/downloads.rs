//! Keeps a downloaded file, under a name that can neither leave its folder nor replace a file.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use refrain_language::{Code, Error, Result};

pub(crate) fn keep(
    content: std::io::Result<impl Read>,
    suggested: &str,
    folder: &Path,
) -> Result<PathBuf> {
    let safe: String = suggested
        .chars()
        .map(|character| {
            if character.is_alphanumeric() || " .-_()+,".contains(character) {
                character
            } else {
                '_'
            }
        })
        .collect();
    let safe = safe.trim_start_matches(['.', '-', ' ']);
    // The end is kept, as it holds the file's type.
    let name = Path::new(if safe.is_empty() {
        "download"
    } else {
        &safe[safe.ceil_char_boundary(safe.len().saturating_sub(200))..]
    });
    let copy = || {
        std::fs::create_dir_all(folder)?;
        let mut path = folder.join(name);
        for count in 2.. {
            match File::options().write(true).create_new(true).mode(0o600).open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    let ending = name
                        .extension()
                        .map(|ending| format!(".{}", ending.display()))
                        .unwrap_or_default();
                    path = folder.join(format!(
                        "{} ({count}){ending}",
                        name.file_stem().unwrap_or_default().display()
                    ));
                }
                file => {
                    std::io::copy(&mut content?, &mut file?)?;
                    break;
                }
            }
        }
        std::path::absolute(path)
    };
    copy().map_err(|error| {
        Error::new(
            Code::Store,
            format!("the download cannot be saved in {}: {error}", folder.display()),
        )
        .hint("Name another folder with --downloads.")
    })
}
