//! The path of this program, which a scheduler keeps for as long as it has the job.

use std::path::Path;

use refrain_language::{Error, Result};

/// Refuses a program that `uvx`, `pipx run` or `npx` has put in its cache.
pub fn check_is_installed(program: &Path) -> Result<()> {
    if !is_in_cache(program) {
        return Ok(());
    }
    Err(Error::input(format!(
        "{} is in a cache, and the job would stop unnoticed once that is cleared",
        program.display()
    ))
    .hint("Install Refrain with `uv tool install`, `pipx install` or `npm install -g`, and add the job with that."))
}

fn is_in_cache(program: &Path) -> bool {
    // uv tags every Python environment as a cache, so only a tag above the environment counts.
    let environment = program.ancestors().find(|folder| folder.join("pyvenv.cfg").exists());
    let mut above = environment.into_iter().flat_map(|folder| folder.ancestors().skip(1));
    above.any(|folder| folder.join("CACHEDIR.TAG").exists())
        || program.iter().any(|name| name == "_npx")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cache_is_told_from_an_install() {
        let home = tempfile::tempdir().unwrap();
        for marker in [
            "uv/CACHEDIR.TAG",
            "uv/archive-v0/a/pyvenv.cfg",
            "tools/a/CACHEDIR.TAG",
            "tools/a/pyvenv.cfg",
            "target/CACHEDIR.TAG",
        ] {
            let marker = home.path().join(marker);
            std::fs::create_dir_all(marker.parent().unwrap()).unwrap();
            std::fs::write(marker, "").unwrap();
        }
        for (program, expected) in [
            ("uv/archive-v0/a/bin/refrain", true),
            (".npm/_npx/a/node_modules/b/bin/refrain", true),
            ("tools/a/bin/refrain", false),
            ("lib/node_modules/b/bin/refrain", false),
            ("target/release/refrain", false),
        ] {
            assert_eq!(is_in_cache(&home.path().join(program)), expected, "{program}");
        }
    }
}
