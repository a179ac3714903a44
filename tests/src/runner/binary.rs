//! Finds the binary under test.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::{checkout, output_of};

/// `REFRAIN_BIN`, or else the workspace's `refrain`, built once for this process.
pub fn binary() -> &'static Path {
    static BINARY: LazyLock<PathBuf> = LazyLock::new(|| {
        env::var_os("REFRAIN_BIN").map_or_else(build, |path| checkout().join(path))
    });
    &BINARY
}

fn build() -> PathBuf {
    let mut folder = env::current_exe().unwrap();
    folder.pop();
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(checkout()).args(["build", "--workspace", "--all-features", "--bin=refrain"]);
    if folder.ends_with("deps") {
        folder.pop();
        // An example turns on the dev-dependencies, as `cargo test` does. Without their features,
        // Cargo would build every crate of the workspace a second time.
        cargo.arg("--example=starter");
    }
    cargo.args(folder.ends_with("release").then_some("--release"));
    // Cargo sets these for a test. Some build scripts watch them, and would run again.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    output_of(&mut cargo);
    folder.join("refrain")
}
