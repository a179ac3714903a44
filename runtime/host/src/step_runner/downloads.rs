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
    let name = PathBuf::from(safe_name(suggested));
    let stem = name.file_stem().unwrap_or_default().display();
    let extension = name.extension().map_or(String::new(), |own| format!(".{}", own.display()));
    let copy = || {
        std::fs::create_dir_all(folder)?;
        let mut path = folder.join(&name);
        for count in 2.. {
            match File::options().write(true).create_new(true).mode(0o600).open(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    path = folder.join(format!("{stem} ({count}){extension}"));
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

fn safe_name(suggested: &str) -> String {
    let is_unsafe = |one: char| !one.is_alphanumeric() && !" .-_()+,".contains(one);
    match suggested.replace(is_unsafe, "_").trim_start_matches(['.', '-', ' ']) {
        "" => "download".into(),
        // A long name keeps its end, which has the extension.
        name => name[name.ceil_char_boundary(name.len().saturating_sub(200))..].into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_never_a_path_an_option_or_hidden() {
        for (suggested, name) in [
            ("März (1).csv", "März (1).csv"),
            ("../../.profile", "_.._.profile"),
            ("/a\\b\n.txt", "_a_b_.txt"),
            ("-rf", "rf"),
            ("..", "download"),
            ("", "download"),
        ] {
            assert_eq!(safe_name(suggested), name);
        }
        assert_eq!(
            safe_name(&format!("{}.json", "é".repeat(300))),
            format!("{}.json", "é".repeat(97))
        );
    }

    #[test]
    fn a_download_replaces_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["may.csv", "may (2).csv", "may (3).csv"];
        for name in names {
            let path = keep(Ok(name.as_bytes()), "may.csv", folder.path());
            assert_eq!(path, Ok(folder.path().join(name)));
        }
        assert_eq!(
            names.map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap()),
            names
        );
    }
}
