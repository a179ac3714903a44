//! The person's sign-in flow for each site, and the login that it made last.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use refrain_language::{Code, Error, Result, Value};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Store, write_private};
use crate::{Macro, sha256};

const ENTRY: &str = "entry.json";
const LOGIN: &str = "login.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignInEntry {
    /// The name and the SHA-256 of its macro.
    pub name: String,
    pub digest: String,
    /// The page on which it ends, and where a login is checked. Its origin is the site.
    pub page: Url,
    /// Where the site sends someone who is signed out from there.
    pub(crate) signed_out_page: Option<Url>,
    /// The hosts besides that page's whose cookies are part of the login.
    pub other_hosts: Vec<String>,
    pub(crate) base: Option<Url>,
    /// With secrets concealed.
    pub(crate) params: Value,
    pub(crate) evidence: Evidence,
}

/// What shows that a login works.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Evidence {
    /// The page keeps its address, and asks for no password.
    Page,
    /// It also meets the `expect`s at the end of the flow.
    LastExpects,
    /// It also shows no link to a sign-in.
    NoSignInLink,
}

impl SignInEntry {
    pub fn site(&self) -> String {
        self.page.origin().ascii_serialization()
    }
}

impl Store {
    pub fn sign_ins(&self) -> Result<Vec<SignInEntry>> {
        let folders = match std::fs::read_dir(self.home.join("sign-ins")) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(|error| self.failure(error))?,
        };
        let mut entries = Vec::new();
        for folder in folders {
            entries
                .extend(self.read_sign_in(&folder.map_err(|error| self.failure(error))?.path())?);
        }
        entries.sort_by_key(SignInEntry::site);
        Ok(entries)
    }

    pub fn sign_in(&self, site: &Url) -> Result<SignInEntry> {
        self.read_sign_in(&self.sign_in_folder(site))?.ok_or_else(|| {
            let site = site.origin().ascii_serialization();
            Error::new(Code::SignIn, format!("you keep no sign-in flow for {site}")).hint(
                "Record just the sign-in, and keep it with `refrain login add FLOW`. Or use a --profile that is signed in. If the site needs no login, remove `signed_in` from the flow.",
            )
        })
    }

    /// Forgets the flow and its login.
    pub fn remove_sign_in(&self, site: &Url) -> Result<()> {
        match std::fs::remove_dir_all(self.sign_in_folder(site)) {
            Err(error) if error.kind() == ErrorKind::NotFound => self.sign_in(site).map(drop),
            removed => removed.map_err(|error| self.failure(error)),
        }
    }

    pub(crate) fn keep_sign_in(&self, entry: &SignInEntry, code: &Macro) -> Result<()> {
        let folder = self.sign_in_folder(&entry.page);
        write_private(&folder.join("flow.wasm"), code.bytes())?;
        write_private(&folder.join(ENTRY), serde_json::json!(entry).to_string().as_bytes())
    }

    pub(crate) fn sign_in_macro(&self, entry: &SignInEntry) -> Result<Macro> {
        let folder = self.sign_in_folder(&entry.page);
        let bytes = std::fs::read(folder.join("flow.wasm")).ok();
        let bytes = bytes.filter(|bytes| sha256(bytes) == entry.digest);
        Macro::from_component(bytes.ok_or_else(|| damaged(&folder))?)
    }

    /// One that cannot be read only costs a new sign-in.
    pub(crate) fn saved_login(&self, site: &Url) -> Option<Value> {
        serde_json::from_slice(&std::fs::read(self.sign_in_folder(site).join(LOGIN)).ok()?).ok()
    }

    pub(crate) fn save_login(&self, site: &Url, concealed: &Value) -> Result<()> {
        write_private(&self.sign_in_folder(site).join(LOGIN), concealed.to_string().as_bytes())
    }

    /// Waits while another process signs in to this site, so that its login can be reused.
    pub(crate) async fn lock_sign_in(&self, site: &Url) -> Result<File> {
        let folder = File::open(self.sign_in_folder(site)).map_err(|error| self.failure(error))?;
        loop {
            match folder.try_lock() {
                Ok(()) => return Ok(folder),
                Err(std::fs::TryLockError::Error(error)) => return Err(self.failure(error)),
                Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
            }
        }
    }

    fn read_sign_in(&self, folder: &Path) -> Result<Option<SignInEntry>> {
        match std::fs::read(folder.join(ENTRY)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(None)
            }
            read => serde_json::from_slice(&read.map_err(|error| self.failure(error))?)
                .map_err(|_| damaged(folder)),
        }
    }

    fn sign_in_folder(&self, site: &Url) -> PathBuf {
        self.home.join("sign-ins").join(super::site_rules::file_stem(site))
    }
}

fn damaged(folder: &Path) -> Error {
    Error::new(Code::Store, format!("the sign-in flow in {} is damaged", folder.display()))
        .hint("Keep it again with `refrain login add FLOW`.")
}
