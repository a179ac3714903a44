//! The commands of `macro` for its way from author to user: `diff`, `sign`, `trust`, `push` and `update`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Subcommand;
use refrain_host::origin::{self, Origin};
use refrain_host::source::has_ending;
use refrain_host::{Changes, Host, Store, describe, signer_named};
use refrain_language::{Code, Error, Result, SitePattern};
use serde_json::json;

use crate::output::Output;
use crate::prompt::secret_sources;
use crate::source::Source;
use crate::{files, trust};

#[derive(Subcommand)]
pub enum Command {
    /// Fetch a macro again from where it was added, and show what has changed
    Update {
        name: String,
        /// Only show the changes
        #[arg(long)]
        dry_run: bool,
        /// Take it although it has another signer, or is older
        #[arg(long)]
        force: bool,
    },
    /// Show how the rights and the steps of two macros differ
    Diff {
        /// A file, a name in the library, or an https:// or oci:// address
        old: String,
        new: String,
    },
    /// Sign a macro with an SSH key
    Sign {
        /// A macro, or its source
        #[arg(value_name = "MACRO")]
        path: PathBuf,
        /// An OpenSSH private key
        #[arg(long)]
        key: PathBuf,
        /// Where to write it [default: the same path, ending in .wasm]
        #[arg(short, long, value_name = "MACRO")]
        output: Option<PathBuf>,
    },
    /// Let a signer's updates keep your grant, if they want the same rights; or list the signers
    Trust {
        /// A fingerprint, or the file of a public key
        #[arg(requires = "sites")]
        signer: Option<String>,
        /// The sites that those macros may reach (repeatable)
        #[arg(long = "site", value_name = "ORIGIN", requires = "signer")]
        sites: Vec<SitePattern>,
    },
    /// Stop trusting a signer
    Distrust { signer: String },
    /// Upload a macro to an OCI registry
    Push {
        /// A macro, its source, or its name in the library
        #[arg(value_name = "MACRO")]
        path: PathBuf,
        /// With no tag, it gets its version and `latest`
        #[arg(value_name = "oci://HOST/NAME[:TAG]")]
        address: String,
    },
}

impl Command {
    pub async fn execute(self, host: &Host, output: Output) -> Result<ExitCode> {
        let store = &host.store;
        match self {
            Self::Update { name, dry_run, force } => update(store, &name, dry_run, force, output),
            Self::Diff { old, new } => {
                let (old, new) =
                    (Origin::parse(&old)?.read(output)?, Origin::parse(&new)?.read(output)?);
                let (changes, is_same) =
                    (Changes::between(&old, &new), old.digest() == new.digest());
                let lines = match is_same {
                    true => vec!["They are the same macro.".into()],
                    false => describe::lines(describe::changes(&changes)),
                };
                Ok(output.succeed(json!({ "same": is_same, "changes": changes }), lines))
            }
            Self::Sign { path, key, output: to } => sign(host, &path, &key, to, output).await,
            Self::Trust { signer, sites } => {
                if let Some(signer) = signer {
                    store.trust_signer(&signer_named(&signer)?, sites)?;
                }
                list_signers(store, output)
            }
            Self::Distrust { signer } => {
                let signer = signer_named(&signer)?;
                if !store.signers()?.contains_key(&signer) {
                    return Err(Error::input(format!("{signer} is not trusted"))
                        .hint("`refrain macro trust` lists those that are."));
                }
                store.trust_signer(&signer, Vec::new())?;
                list_signers(store, output)
            }
            Self::Push { path, address } => {
                let code = Source::read(&path, output)?.code;
                let pushed = origin::push(&code, &address.parse()?)?;
                let pushed: Vec<_> = pushed.iter().map(ToString::to_string).collect();
                let unsigned =
                    "It is not signed. `refrain macro sign` lets others see who made it.";
                let lines = pushed.iter().map(|address| format!("Pushed {address}"));
                let lines = lines.chain(code.signer().is_none().then(|| unsigned.into()));
                Ok(output.succeed(json!({ "addresses": pushed, "digest": code.digest() }), lines))
            }
        }
    }
}

fn update(
    store: &Store,
    name: &str,
    dry_run: bool,
    force: bool,
    output: Output,
) -> Result<ExitCode> {
    let entry = store.library_entry(name)?;
    let (origin, new) = Origin::of_update(&entry.origin)?.load(None, output)?;
    if new.digest() == entry.digest {
        let line = format!("{name} is what {origin} has.");
        return Ok(output.succeed(json!({ "name": name, "updated": false }), [line]));
    }
    let changes = Changes::between(&store.library_macro(&entry)?, &new);
    let mut fields =
        json!({ "name": name, "updated": !dry_run, "digest": new.digest(), "changes": changes });
    let mut lines = describe::lines(describe::changes(&changes));
    lines.push(describe::signature(store, &new)?);
    if dry_run {
        return Ok(output.succeed(fields, lines));
    }
    if !changes.warnings.is_empty() && !force {
        return Err(Error::new(
            Code::Denied,
            format!("`{name}` was not updated. {}", changes.warnings.join(" ")),
        )
        .hint("Ask its author why. --dry-run shows the changes, and --force takes them."));
    }
    let is_granted = store.grant_if_own(&new)?;
    store.add_to_library(name, &origin, &new)?;
    fields["granted"] = is_granted.into();
    lines.push(format!("Updated {name} from {origin}."));
    lines.extend((!is_granted).then(|| trust::WILL_ASK.into()));
    Ok(output.succeed(fields, lines))
}

async fn sign(
    host: &Host,
    path: &Path,
    key: &Path,
    to: Option<PathBuf>,
    output: Output,
) -> Result<ExitCode> {
    let code = Source::read(path, output)?.code;
    let to = to.unwrap_or_else(|| path.with_extension("wasm"));
    if !has_ending(&to, "wasm") {
        return Err(Error::input("a signed macro is a compiled one")
            .hint("Give -o a path that ends in .wasm."));
    }
    let signed = code.signed(key, &*secret_sources(host)).await?;
    if host.store.ungranted(&code)?.is_empty() {
        host.store.grant(&signed)?;
    }
    files::write(&to, signed.bytes(), 0o666)?;
    let line = format!("Signed {} as {}", to.display(), signed.signer().unwrap_or_default());
    let fields = json!({ "path": to.to_string_lossy(), "digest": signed.digest(), "signer": signed.signer() });
    Ok(output.succeed(fields, [line]))
}

fn list_signers(store: &Store, output: Output) -> Result<ExitCode> {
    let signers = store.signers()?;
    let lines = signers.iter().map(|(signer, sites)| {
        let sites: Vec<_> = sites.iter().map(ToString::to_string).collect();
        format!("{signer} is trusted for {}", sites.join(", "))
    });
    let none = signers.is_empty().then(|| "No signer is trusted.".to_owned());
    Ok(output.succeed(json!({ "signers": signers }), lines.chain(none)))
}
