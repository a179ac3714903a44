//! Where a macro comes from: a file, a web address or an OCI registry.

mod registry;
mod web;

use std::path::{Path, PathBuf};

use refrain_language::{Error, Result};
pub use registry::{Reference, push};
use url::Url;

use crate::source::{LoadContext, Loader, Source};
use crate::{Macro, files, sha256};

pub enum Origin {
    File(PathBuf),
    Web(Url),
    Registry(Reference),
}

impl Origin {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(match text.parse::<Url>() {
            _ if text.starts_with("oci://") => Self::Registry(text.parse()?),
            Ok(url) if matches!(url.scheme(), "http" | "https") => Self::Web(url),
            _ => Self::File(text.into()),
        })
    }

    /// Gives the origin as the library keeps it, and the macro. `pin` is the SHA-256 that the file must have.
    pub fn load(self, pin: Option<&str>, context: impl LoadContext) -> Result<(String, Macro)> {
        match self {
            Self::File(path) => {
                let code = Loader::local(context).load(&path, pinned(files::read(&path)?, pin)?)?;
                let path = std::path::absolute(&path).unwrap_or(path);
                Ok((path.to_string_lossy().into_owned(), code.code))
            }
            Self::Web(mut url) => {
                let bytes = pinned(web::fetch(&url, pin.is_some())?, pin)?;
                // Any of these may be a token.
                let _ = (url.set_username(""), url.set_password(None));
                url.set_query(None);
                url.set_fragment(None);
                let source = Loader::remote(context).load(Path::new(url.path()), bytes)?;
                Ok((url.into(), source.code))
            }
            Self::Registry(reference) => {
                let (reference, bytes) = registry::pull(reference)?;
                Ok((reference.to_string(), Macro::from_component(pinned(bytes, pin)?)?))
            }
        }
    }

    /// Reads a macro to look at it. A bare name is the library's.
    pub fn read(self, context: impl LoadContext) -> Result<Macro> {
        match self {
            Self::File(path) => Ok(Source::read(&path, context)?.code),
            remote => Ok(remote.load(None, context)?.1),
        }
    }

    /// Where a later version of what the library has from here would be. An agent's macro has no such place.
    pub fn of_update(kept: &str) -> Result<Self> {
        match Self::parse(kept)? {
            Self::Registry(reference) => reference.unpinned().map(Self::Registry),
            Self::File(path) if !path.is_absolute() => {
                Err(Error::input(format!("it is from {kept}, so there is nowhere to look")))
            }
            other => Ok(other),
        }
    }
}

fn pinned(bytes: Vec<u8>, pin: Option<&str>) -> Result<Vec<u8>> {
    let actual = sha256(&bytes);
    match pin.map(|wanted| wanted.trim().trim_start_matches("sha256:")) {
        Some(wanted) if !wanted.eq_ignore_ascii_case(&actual) => {
            Err(Error::input(format!("the file's SHA-256 is {actual}, and not the one given"))
                .hint("Nothing was added. Ask its author whether it has changed."))
        }
        _ => Ok(bytes),
    }
}
