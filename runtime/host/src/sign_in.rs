//! Signs in with the person's own flow, so that a macro or an agent gets a login and never the password.
//!
//! The flow and the check of a login are ordinary runs, each in a browser of its own.

mod add;
mod check;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use refrain_browser::Checkpoint;
use refrain_language::{Code, Error, Manifest, Result};
use serde_json::json;
use url::Url;

use crate::secrets::Vault;
use crate::store::SignInEntry;
use crate::{Finished, Host, Macro, Progress, RunOptions};

/// For this long, the rows of a batch share one check of the login, or one failure to sign in.
const SHARED_FOR: Duration = Duration::from_secs(60);

/// A site's sign-in flow, with its secrets fetched.
pub(crate) struct SignIn {
    entry: SignInEntry,
    code: Macro,
    vault: Vault,
    latest: tokio::sync::Mutex<Option<(Instant, Result<Checkpoint>)>>,
}

impl Host {
    /// Fetches a macro's secrets and, if it starts signed in, those of the sign-in. The latter are only masked.
    pub(crate) async fn open_vault(
        &self,
        manifest: &Manifest,
        base: Option<&Url>,
        options: &RunOptions,
    ) -> Result<Vault> {
        let mut vault = Vault::open(manifest, &*options.secrets, &self.store).await?;
        let has_login = options.launch.profile.is_some() || options.launch.cdp.is_some();
        let is_offline = options.from_har.is_some() || options.rehearsal.is_some();
        if manifest.signed_in && !has_login && !is_offline {
            let site = base.or(manifest.base.as_ref()).ok_or_else(|| {
                Error::input("the macro starts signed in, and names no site").hint("Pass --base.")
            })?;
            let sign_in = SignIn::open(self, site, options).await?;
            vault.masker.adopt(&sign_in.vault.masker)?;
            vault.sign_in = Some(Arc::new(sign_in));
        }
        Ok(vault)
    }

    /// A working login for a browser that is no run's: a session's, or a recording's.
    #[doc(hidden)]
    pub async fn login(&self, site: &Url, options: &RunOptions) -> Result<Checkpoint> {
        let sign_in = SignIn::open(self, site, options).await?;
        let login = sign_in.login(self, options).await?;
        // That browser does not know the secret, and so could not mask it.
        let text = json!(login).to_string();
        if sign_in.vault.masker.for_guest().mask(&text) != text {
            return Err(Error::new(
                Code::SignIn,
                "the site keeps the password itself in its cookies or storage",
            )
            .hint("Only a macro can start with such a login. Sign in by hand here."));
        }
        Ok(login)
    }
}

impl SignIn {
    async fn open(host: &Host, site: &Url, options: &RunOptions) -> Result<Self> {
        let entry = host.store.sign_in(site)?;
        let code = host.store.sign_in_macro(&entry)?;
        let vault = Vault::open(code.manifest(), &*options.secrets, &host.store).await?;
        Ok(Self { entry, code, vault, latest: Default::default() })
    }

    /// The saved login if it still works, or else a new one.
    pub async fn login(&self, host: &Host, options: &RunOptions) -> Result<Checkpoint> {
        let mut latest = self.latest.lock().await;
        if let Some((_, login)) = latest.as_ref().filter(|(at, _)| at.elapsed() < SHARED_FOR) {
            return login.clone();
        }
        let login = self.renew(host, options).await;
        *latest = (!options.cancel.is_cancelled()).then(|| (Instant::now(), login.clone()));
        login
    }

    /// Gives a resumed run's checkpoint the current login, if its own has expired.
    pub async fn refresh(
        &self,
        host: &Host,
        options: &RunOptions,
        saved: &mut Checkpoint,
    ) -> Result<()> {
        if self.check(host, options, saved.clone()).await?.is_err() {
            saved.take_login(self.login(host, options).await?);
        }
        Ok(())
    }

    /// Has the next run check the login, as one has failed with it.
    pub async fn doubt(&self) {
        self.latest.lock().await.take_if(|(_, login)| login.is_ok());
    }

    async fn renew(&self, host: &Host, options: &RunOptions) -> Result<Checkpoint> {
        let (store, site) = (&host.store, &self.entry.page);
        let locking = options.cancel.run_until_cancelled(store.lock_sign_in(site));
        let _lock = locking.await.ok_or_else(interrupted)??;
        let saved = store.saved_login(site).map(|json| self.vault.masker.reveal(json));
        let checked = match saved.and_then(|json| serde_json::from_value(json).ok()) {
            Some(saved) => self.check(host, options, saved).await?.ok(),
            None => None,
        };
        let login = match checked {
            Some(login) => login,
            None => {
                (options.progress)(Progress::Note(format!("signing in to {}", self.entry.site())));
                // Many sites answer a wrong password with 200, so the flow's success says little.
                let new = self.run_flow(host, options).await?;
                self.check(host, options, new).await?.map_err(|why| {
                    self.failure(format!("ran, and the site does not take its login: {why}")).hint(
                        "Check its password. If the site has changed, record the sign-in again.",
                    )
                })?
            }
        };
        self.save(host, &login).map(|()| login)
    }

    fn save(&self, host: &Host, login: &Checkpoint) -> Result<()> {
        host.store.save_login(&self.entry.page, &self.vault.masker.conceal(json!(login)))
    }

    async fn run_flow(&self, host: &Host, options: &RunOptions) -> Result<Checkpoint> {
        let (finished, state) = self.run(host, &self.code, options, Checkpoint::default()).await?;
        let Some(error) = finished.error else { return Ok(state) };
        let step = finished.step.map(|step| format!(" at step {step}")).unwrap_or_default();
        Err(self
            .failure(format!("failed{step}: {error}"))
            .hint(format!("`refrain report {}` shows its page.", finished.run)))
    }

    /// Runs the flow or a check, with no one to ask. Gives the browser's state at its end.
    async fn run(
        &self,
        host: &Host,
        code: &Macro,
        outer: &RunOptions,
        login: Checkpoint,
    ) -> Result<(Finished, Checkpoint)> {
        let state = Arc::new(Mutex::new(login));
        let params = serde_json::from_value(self.vault.masker.reveal(self.entry.params.clone()));
        let options = RunOptions {
            params: params.map_err(|_| self.failure("has damaged parameters".into()))?,
            base: self.entry.base.clone(),
            again: true,
            launch: outer.launch.clone(),
            warm_browser: outer.warm_browser.clone(),
            proxies: outer.proxies.clone(),
            secrets: Arc::new(self.vault.clone()),
            is_for_agent: outer.is_for_agent,
            cancel: outer.cancel.clone(),
            login: Some(state.clone()),
            ..RunOptions::default()
        };
        let finished = run_boxed(host, code, &options).await?;
        if outer.cancel.is_cancelled() {
            return Err(interrupted());
        }
        Ok((finished, std::mem::take(&mut state.lock())))
    }

    fn failure(&self, what: String) -> Error {
        Error::new(Code::SignIn, format!("the sign-in flow “{}” {what}", self.entry.name))
    }
}

/// A run signs in, and a sign-in makes runs. The box ends that recursion of types.
fn run_boxed<'a>(
    host: &'a Host,
    code: &'a Macro,
    options: &'a RunOptions,
) -> BoxFuture<'a, Result<Finished>> {
    Box::pin(host.run(code, options))
}

fn interrupted() -> Error {
    Error::new(Code::Interrupted, "the sign-in was interrupted")
}
