//! Tries a sign-in flow out, and keeps it once a check can tell its login from none.

use refrain_browser::Checkpoint;
use refrain_language::{Error, Result};
use serde_json::json;

use super::SignIn;
use super::check::without_query;
use crate::secrets::Vault;
use crate::store::{Evidence, SignInEntry};
use crate::{Host, Macro, RunOptions};

const END_IT: &str = "End the flow with a `goto` of a page that needs the login, or an `expect` of something that only a signed-in person sees.";

impl Host {
    /// Signs in, and keeps the macro as the sign-in flow of the site on which it ends, in place of
    /// any other. A login is that site's cookies and storage, and the cookies of `other_hosts`.
    pub async fn add_sign_in(
        &self,
        code: &Macro,
        other_hosts: Vec<String>,
        options: &RunOptions,
    ) -> Result<SignInEntry> {
        let manifest = code.manifest();
        if let Some(gate) = manifest.gates.keys().next() {
            return Err(Error::input(format!(
                "a sign-in flow runs unasked, and this one has the gate `{gate}`"
            ))
            .hint(
                "Keep only the steps that sign in. If that step is one of them, remove its `gate`.",
            ));
        }
        if manifest.signed_in || options.launch.profile.is_some() || options.launch.cdp.is_some() {
            return Err(Error::input("a sign-in flow starts signed out")
                .hint("Leave out `signed_in`, --profile and --cdp."));
        }
        crate::run::prepare::check_grants(&self.store, code)?;
        let vault = Vault::open(manifest, &*options.secrets, &self.store).await?;
        let start = options.base.as_ref().or(manifest.base.as_ref());
        let entry = SignInEntry {
            name: manifest.name.clone(),
            digest: code.digest().into(),
            page: start
                .cloned()
                .ok_or_else(|| Error::input("it names no site").hint("Pass --base."))?,
            signed_out_page: None,
            other_hosts,
            base: options.base.clone(),
            params: vault.masker.conceal(json!(options.params)),
            evidence: Evidence::Page,
        };
        let mut sign_in = SignIn { entry, code: code.clone(), vault, latest: Default::default() };
        let made = sign_in.run_flow(self, options).await?;
        let page = made.url.clone().filter(|_| !made.was_posted);
        let page = page
            .filter(|page| sign_in.vault.masker.for_guest().mask(page.as_str()) == page.as_str());
        sign_in.entry.page = page.ok_or_else(|| {
            sign_in
                .failure("ends on a page that cannot be loaded again".into())
                .hint(format!("Check its password. {END_IT}"))
        })?;
        let login = sign_in.choose_check(self, options, made).await?;
        self.store.grant_if_own(code)?;
        self.store.keep_sign_in(&sign_in.entry, code)?;
        sign_in.save(self, &login).map(|()| sign_in.entry)
    }
}

impl SignIn {
    /// Takes the first evidence that holds with the login, and not without it.
    async fn choose_check(
        &mut self,
        host: &Host,
        options: &RunOptions,
        made: Checkpoint,
    ) -> Result<Checkpoint> {
        let expects = (!self.last_expects().is_empty()).then_some(Evidence::LastExpects);
        let (page, mut is_public) = (self.entry.page.clone(), false);
        for evidence in expects.into_iter().chain([Evidence::Page, Evidence::NoSignInLink]) {
            self.entry.evidence = evidence;
            let login = match self.check(host, options, made.clone()).await? {
                Ok(login) => login,
                // An `expect` may be of a message that shows only once.
                Err(_) if is_public || evidence == Evidence::LastExpects => continue,
                Err(why) => return Err(self
                    .failure(format!("ran, but its login does not open {page} in another browser: {why}"))
                    .hint("Check its password. If the site needs another host's cookies, name that with --with-host. A login that lies elsewhere needs a --profile.")),
            };
            let (refusal, signed_out) =
                self.run_check(host, options, Checkpoint::default()).await?;
            if refusal.is_some() {
                self.entry.signed_out_page = signed_out.url.map(without_query);
                return Ok(login);
            }
            is_public = true;
        }
        let why = format!("ends on {page}, which does not show whether anyone is signed in");
        Err(self.failure(why).hint(END_IT))
    }
}
