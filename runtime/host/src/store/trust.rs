//! What a person has entrusted: grants of macros, and where their secrets are kept.

use std::path::PathBuf;

use refrain_language::manifest::secret_variable;
use refrain_language::{Manifest, Result, SitePattern};
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::{Json, Store, from_json, write_private};
use crate::{Macro, now_ms, sha256};

/// Where a secret is kept. It never holds the value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SecretEntry {
    pub name: String,
    /// A program and its arguments, which prints the secret. Without one, it is in the keychain.
    pub command: Vec<String>,
    /// If there are any, the secret goes to no other site, whatever a manifest says.
    pub sites: Vec<SitePattern>,
}

impl SecretEntry {
    pub fn new(name: String, command: Vec<String>, sites: Vec<SitePattern>) -> Self {
        Self { name, command, sites }
    }
}

impl Store {
    /// Grants this very component what its manifest asks for.
    pub fn grant(&self, code: &Macro) -> Result<()> {
        write_private(&self.granted_path(&code.manifest().name), code.bytes())?;
        let sql = "INSERT OR IGNORE INTO grants VALUES (?, ?, ?, ?)";
        self.execute(
            sql,
            params![code.digest(), code.manifest().name, Json(code.manifest()), now_ms()],
        )
        .map(drop)
    }

    /// Whether a macro needs no grant. One that was built here from source is given one, so that
    /// its compiled file needs none either.
    pub fn grant_if_own(&self, code: &Macro) -> Result<bool> {
        let needs_none = self.ungranted(code)?.is_empty();
        if needs_none && code.is_own {
            self.grant(code)?;
        }
        Ok(needs_none)
    }

    /// The macros that need a grant before this one runs. A grant covers a macro's callees, which
    /// get no more than it does. One's own macro needs no grant, but its third-party callees do.
    pub fn ungranted<'a>(&self, code: &'a Macro) -> Result<Vec<&'a Macro>> {
        if self.exists("SELECT 1 FROM grants WHERE digest = ?", code.digest())? {
            return Ok(Vec::new());
        }
        if !code.is_own {
            return Ok(if self.is_trusted_update(code)? { Vec::new() } else { vec![code] });
        }
        let callees = code.callees.values().map(|callee| self.ungranted(callee));
        Ok(callees.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The manifest of the macro of this name that was granted last.
    pub fn last_granted(&self, name: &str) -> Result<Option<Manifest>> {
        let sql = "SELECT manifest FROM grants WHERE name = ? ORDER BY rowid DESC LIMIT 1";
        self.query_one(sql, [name], |row| from_json(row, "manifest"))
    }

    /// The macro of this name that was granted last. An earlier release kept only its manifest.
    pub fn last_granted_macro(&self, name: &str) -> Result<Option<Macro>> {
        if let Ok(bytes) = std::fs::read(self.granted_path(name))
            && self.exists("SELECT 1 FROM grants WHERE digest = ?", &sha256(&bytes))?
        {
            return Macro::from_component(bytes).map(Some);
        }
        let Some(mut manifest) = self.last_granted(name)? else { return Ok(None) };
        manifest.macros.clear();
        Macro::without_code(&manifest).map(Some)
    }

    fn granted_path(&self, name: &str) -> PathBuf {
        self.home.join("granted").join(format!("{}.wasm", sha256(name)))
    }

    pub fn add_secret(&self, entry: &SecretEntry) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO secrets VALUES (?, ?)";
        self.execute(sql, params![secret_variable(&entry.name), Json(entry)]).map(drop)
    }

    pub fn remove_secret(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM secrets WHERE variable = ?", [secret_variable(name)]).map(drop)
    }

    /// Names that share an environment variable are one secret, so none escapes its sites by its spelling.
    pub fn secret(&self, name: &str) -> Result<Option<SecretEntry>> {
        let sql = "SELECT entry FROM secrets WHERE variable = ?";
        self.query_one(sql, [secret_variable(name)], |row| from_json(row, "entry"))
    }

    pub fn secrets(&self) -> Result<Vec<SecretEntry>> {
        self.query("SELECT entry FROM secrets ORDER BY variable", [], |row| from_json(row, "entry"))
    }
}
