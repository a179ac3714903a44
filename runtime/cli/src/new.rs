//! `new`: starts a macro's project, with all that it needs of the SDK copied in.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use refrain_language::http::site::parse_base;
use refrain_language::template::is_name;
use refrain_language::{Error, Result, format};
use serde_json::json;

use crate::output::Output;

#[derive(Args)]
pub struct Arguments {
    /// A new folder, whose name is the macro's
    folder: PathBuf,
    #[arg(long, value_enum, default_value = "flow")]
    lang: Language,
    /// The site that it works on
    #[arg(long, value_name = "URL", default_value = "https://example.com")]
    base: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    Flow,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "typescript")]
    Ts,
    Rust,
    #[value(alias = "py")]
    Python,
}

macro_rules! sdk {
    ($path:literal) => {
        include_str!(concat!("../sdk/", $path))
    };
}

/// Files by their paths.
type Files = Vec<(&'static str, String)>;

impl Language {
    /// The starter's own files, in which the name and the site are filled in, and the commands that run it.
    fn starter(self) -> (Vec<(&'static str, &'static str)>, &'static [&'static str]) {
        let settings = ("tsconfig.json", sdk!("starters/tsconfig.json.in"));
        match self {
            Self::Flow => {
                (vec![("main.yaml", sdk!("starters/main.yaml"))], &["refrain run main.yaml"])
            }
            Self::Js => {
                (vec![("main.js", sdk!("starters/plain.js")), settings], &["refrain run main.js"])
            }
            Self::Ts => {
                (vec![("main.ts", sdk!("starters/typed.ts")), settings], &["refrain run main.ts"])
            }
            Self::Rust => (
                vec![
                    ("Cargo.toml", sdk!("starters/Cargo.toml.in")),
                    ("src/lib.rs", sdk!("starters/lib.rs")),
                ],
                &[
                    "rustup target add wasm32-unknown-unknown",
                    "cargo build --release --target wasm32-unknown-unknown",
                    "refrain compile target/wasm32-unknown-unknown/release/guest.wasm -o macro.wasm",
                    "refrain run macro.wasm",
                ],
            ),
            Self::Python => (
                vec![
                    ("app.py", sdk!("starters/app.py")),
                    ("manifest.yaml", sdk!("starters/manifest.yaml")),
                ],
                &[
                    "pip install 'componentize-py==0.25.*'",
                    "componentize-py -d wit -w macro componentize app -o guest.wasm",
                    "refrain compile guest.wasm --manifest manifest.yaml -o macro.wasm",
                    "refrain run macro.wasm",
                ],
            ),
        }
    }

    fn sdk(self) -> Files {
        let files = match self {
            Self::Flow => return vec![("flow.schema.json", format!("{:#}\n", format::schema()))],
            Self::Js | Self::Ts => vec![("refrain.d.ts", sdk!("refrain.d.ts"))],
            Self::Rust => vec![
                ("refrain-guest/Cargo.toml", sdk!("rust.toml")),
                ("refrain-guest/wit/browser.wit", refrain_compiler::WIT),
                ("refrain-guest/src/lib.rs", sdk!("rust/lib.rs")),
                ("refrain-guest/src/define.rs", sdk!("rust/define.rs")),
                ("refrain-guest/src/locator.rs", sdk!("rust/locator.rs")),
                ("refrain-guest/src/page.rs", sdk!("rust/page.rs")),
                ("refrain-guest/src/value.rs", sdk!("rust/value.rs")),
            ],
            Self::Python => {
                vec![("refrain.py", sdk!("refrain.py")), ("wit/browser.wit", refrain_compiler::WIT)]
            }
        };
        files.into_iter().map(|(path, text)| (path, text.to_owned())).collect()
    }
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let (folder, base) = (self.folder.display(), parse_base(&self.base)?);
        let name = self
            .folder
            .file_name()
            .and_then(|name| name.to_str())
            .filter(|name| is_name(name))
            .ok_or_else(|| {
                Error::input(format!("{folder} cannot name a macro"))
                    .hint("Use up to 64 letters, digits, `_` and `-`, starting with a letter.")
            })?;
        if self.folder.symlink_metadata().is_ok() {
            return Err(Error::input(format!("{folder} exists already")).hint("Name a new folder."));
        }
        // A path or a query could hold characters that end a string in the starter's language.
        let site = base.origin().ascii_serialization();
        let (starter, commands) = self.lang.starter();
        let filled = starter.into_iter().map(|(path, text)| {
            (path, text.replace("https://example.com", &site).replace("new-macro", name))
        });
        let files: Files = filled.chain(self.lang.sdk()).collect();
        for (path, text) in &files {
            let path = self.folder.join(path);
            std::fs::create_dir_all(crate::files::folder_of(&path))
                .and_then(|()| std::fs::write(&path, text))
                .map_err(|error| {
                    Error::input(format!("{} cannot be written: {error}", path.display()))
                })?;
        }
        let lines = [format!("Started {folder}. In that folder:")]
            .into_iter()
            .chain(commands.iter().map(|command| format!("  {command}")));
        let paths: Vec<_> = files.iter().map(|(path, _)| path).collect();
        Ok(output.succeed(
            json!({ "path": self.folder.to_string_lossy(), "files": paths, "commands": commands }),
            lines,
        ))
    }
}
