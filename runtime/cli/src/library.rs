//! `macro`: keeps macros by name.

mod sharing;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use refrain_host::origin::Origin;
use refrain_host::{LibraryEntry, Store, describe, timestamp};
use refrain_language::template::is_name;
use refrain_language::{Error, Result, shorten};
use refrain_server::skill;
use serde_json::json;

use crate::output::Output;
use crate::{files, trust};

#[derive(Subcommand)]
pub enum Command {
    /// Keep a copy of a macro, which `run` then takes by its name
    Add(Add),
    /// List the macros that are kept, and how their runs went
    List,
    /// Remove a macro from the library
    Remove { name: String },
    /// Write a macro into a folder of its own, with a SKILL.md for agents
    Export {
        name: String,
        /// Where to make that folder
        #[arg(short, long, value_name = "FOLDER", default_value = ".")]
        output: PathBuf,
        /// Replace its files if they exist
        #[arg(long)]
        force: bool,
    },
    #[command(flatten)]
    Sharing(sharing::Command),
}

#[derive(Args)]
pub struct Add {
    /// A macro or its source, as a path, or an https:// or oci:// address
    #[arg(value_name = "FILE|URL")]
    origin: String,
    /// [default: the name in its manifest]
    #[arg(long)]
    name: Option<String>,
    /// Refuse the file unless this is its SHA-256
    #[arg(long, value_name = "DIGEST")]
    sha256: Option<String>,
    /// Replace another macro of that name
    #[arg(long)]
    force: bool,
}

impl Command {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let host = crate::open_host()?;
        let store = &host.store;
        match self {
            Self::Add(add) => add.execute(store, output),
            Self::Sharing(command) => command.execute(&host, output).await,
            Self::List => {
                let entries = store.library()?;
                Ok(output.succeed(json!({ "macros": entries }), table(&entries)))
            }
            Self::Export { name, output: folder, force } => {
                let code = store.library_macro(&store.library_entry(&name)?)?;
                let made =
                    skill::files(&name, &code).map(|(path, bytes)| (folder.join(path), bytes));
                if let Some((path, _)) = made.iter().find(|(path, _)| path.exists() && !force) {
                    return Err(Error::input(format!("{} exists already", path.display()))
                        .hint("Name another folder with -o, or replace it with --force."));
                }
                let _ = std::fs::create_dir_all(files::folder_of(&made[0].0));
                made.iter().try_for_each(|(path, bytes)| files::write(path, bytes, 0o666))?;
                let paths = made.map(|(path, _)| path.display().to_string());
                Ok(output
                    .succeed(json!({ "files": paths }), paths.map(|path| format!("Wrote {path}"))))
            }
            Self::Remove { name } => {
                store.remove_from_library(&name)?;
                Ok(output.succeed(json!({ "name": name }), [format!("Removed {name}.")]))
            }
        }
    }
}

impl Add {
    fn execute(self, store: &Store, output: Output) -> Result<ExitCode> {
        let (origin, code) = Origin::parse(&self.origin)?.load(self.sha256.as_deref(), output)?;
        let name = self.name.unwrap_or_else(|| code.manifest().name.trim().replace(' ', "-"));
        if !is_name(&name) {
            return Err(Error::input(format!(
                "`{}` cannot name a macro in the library",
                shorten(&name, 64)
            ))
            .hint("Give --name, with up to 64 letters, digits, `_` and `-`."));
        }
        if let Some(kept) = store
            .library()?
            .into_iter()
            .find(|kept| kept.name == name && kept.digest != code.digest() && !self.force)
        {
            return Err(Error::input(format!(
                "`{name}` is pinned to sha256:{}, and this is sha256:{}",
                kept.digest,
                code.digest()
            ))
            .hint("`refrain macro diff` shows what differs. Replace it with --force, or keep both with --name."));
        }
        let is_granted = store.grant_if_own(&code)?;
        store.add_to_library(&name, &origin, &code)?;
        let mut lines = describe::summary(&code);
        lines.extend((!is_granted).then(|| describe::signature(store, &code)).transpose()?);
        lines.push(format!("Added. Run it with `refrain run {name}`."));
        lines.extend((!is_granted).then(|| trust::WILL_ASK.into()));
        Ok(output.succeed(
            json!({ "name": name, "digest": code.digest(), "granted": is_granted, "origin": origin }),
            lines,
        ))
    }
}

fn table(entries: &[LibraryEntry]) -> Vec<String> {
    if entries.is_empty() {
        return vec!["The library is empty. `refrain macro add` adds to it.".into()];
    }
    let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or_default().max(4);
    let row = |cells: [&str; 7]| {
        let [name, digest, runs, succeeded, mean, last, origin] = cells;
        format!(
            "{name:<width$}  {digest:<12.12}  {runs:>4}  {succeeded:>4}  {mean:>7}  {last:<20}  {origin}"
        )
    };
    let rows = entries.iter().map(|entry| {
        let mean =
            entry.mean_ms.map_or("-".into(), |mean| format!("{:.1} s", mean as f64 / 1000.0));
        let last = entry.last_run_ms.map_or("-".into(), timestamp);
        row([
            &entry.name,
            &entry.digest,
            &entry.runs.to_string(),
            &entry.succeeded.to_string(),
            &mean,
            &last,
            &entry.origin,
        ])
    });
    [row(["NAME", "SHA-256", "RUNS", "OK", "MEAN", "LAST RUN", "FROM"])]
        .into_iter()
        .chain(rows)
        .collect()
}
