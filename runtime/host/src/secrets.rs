//! Where secrets come from.

mod mask;
mod passwords;
mod requests;
mod strength;
mod totp;
mod vault;

use std::process::Stdio;
use std::sync::Arc;

use async_trait::async_trait;
pub(crate) use mask::MASK;
pub use mask::Masker;
pub(crate) use passwords::Layout;
use refrain_language::manifest::secret_variable;
use refrain_language::{Code, Error, Result};
pub(crate) use requests::{hide_console_paths, hide_paths, hide_sent_values};
use secrecy::ExposeSecret;
pub use strength::is_guessable;
pub(crate) use totp::Period;
pub(crate) use vault::Vault;

use crate::Store;

/// A secret's value. It prints as `[REDACTED]`, and is wiped when dropped.
pub type Secret = secrecy::SecretString;

/// Where a run or a page gets its secrets, by name. The host masks each value in all that it
/// stores, so an error from here is the one place that must not quote it.
#[async_trait]
pub trait SecretSource: Send + Sync {
    /// `None` if this source does not have it.
    async fn get(&self, name: &str) -> Result<Option<Secret>>;
}

/// The error for a secret that no source has.
pub fn missing_secret(name: &str) -> Error {
    Error::new(Code::Secret, format!("the secret `{name}` is missing")).hint(format!(
        "Set {}, or store it with `refrain secret add {name}`.",
        secret_variable(name)
    ))
}

/// The first of several sources that has a secret.
pub struct Sources(pub Vec<Arc<dyn SecretSource>>);

#[async_trait]
impl SecretSource for Sources {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        for source in &self.0 {
            if let Some(secret) = source.get(name).await? {
                return Ok(Some(secret));
            }
        }
        Ok(None)
    }
}

/// `REFRAIN_SECRET_<NAME>`
pub struct Environment;

#[async_trait]
impl SecretSource for Environment {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        let variable = secret_variable(name);
        let value = std::env::var_os(&variable).filter(|value| !value.is_empty());
        let invalid = |_| Error::new(Code::Secret, format!("{variable} is not UTF-8 text"));
        value.map(|value| value.into_string().map(Secret::from).map_err(invalid)).transpose()
    }
}

/// The secrets that the store lists: in the keychain, or printed by a command.
pub struct Stored(pub Store);

#[async_trait]
impl SecretSource for Stored {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        let Some(entry) = self.0.secret(name)? else { return Ok(None) };
        let Some(mut command) = crate::user_command(&entry.command) else {
            return Keychain::get(name).await;
        };
        let failed = |why: String| {
            Error::new(Code::Secret, format!("the command for the secret `{name}` {why}"))
                .hint(format!("Run `{}` yourself to see why.", entry.command.join(" ")))
        };
        // It may ask for a passphrase, so it keeps the terminal.
        let output = command
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| failed(format!("cannot start: {error}")))?
            .wait_with_output()
            .await;
        let output = output.map_err(|error| failed(format!("failed: {error}")))?;
        if !output.status.success() {
            return Err(failed(format!("failed with {}", output.status)));
        }
        // Password managers print the password first, and notes after it.
        let text = Secret::from(
            String::from_utf8(output.stdout).map_err(|_| failed("printed no UTF-8 text".into()))?,
        );
        let line = text.expose_secret().lines().next().filter(|line| !line.is_empty());
        line.map(|line| Some(line.into())).ok_or_else(|| failed("printed nothing".into()))
    }
}

/// The system's keychain.
pub struct Keychain;

impl Keychain {
    pub async fn get(name: &str) -> Result<Option<Secret>> {
        Self::with_entry(name, |entry| entry.get_password().map(Secret::from)).await
    }

    pub async fn set(name: &str, secret: Secret) -> Result<()> {
        Self::with_entry(name, move |entry| entry.set_password(secret.expose_secret()))
            .await
            .map(drop)
    }

    pub async fn remove(name: &str) -> Result<()> {
        Self::with_entry(name, |entry| entry.delete_credential()).await.map(drop)
    }

    async fn with_entry<T: Send + 'static>(
        name: &str,
        work: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let variable = secret_variable(name);
        let hint = format!(
            "Unlock it if there is one. Or name a command that prints the secret, as in `refrain secret add {name} -- cat /PATH/TO/FILE`. \
             In a shell, {variable} works too."
        );
        let failed = |why: String| {
            Error::new(Code::Secret, format!("the system keychain cannot be used: {why}"))
                .hint(&hint)
        };
        match tokio::task::spawn_blocking(move || work(keyring::Entry::new("refrain", &variable)?))
            .await
            .map_err(|error| failed(error.to_string()))?
        {
            Ok(result) => Ok(Some(result)),
            Err(keyring::Error::NoEntry) => Ok(None),
            Err(keyring::Error::NoDefaultStore) => Err(failed("none is running".into())),
            Err(error) => Err(failed(error.to_string())),
        }
    }
}
