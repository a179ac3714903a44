//! Limits an agent, and the macros that it runs, to the server's settings.

use std::sync::Arc;

use refrain_host::session::LentSecret;
use refrain_host::session::command::{NavigationCommand, PageCommand};
use refrain_host::{
    Environment, Host, Macro, Profiles, RunOptions, SecretSource, Sources, Stored, Url, Writes,
    missing_secret,
};
use refrain_language::http::site::parse_base;
use refrain_language::{Code, Error, Manifest, ParamType, Result, SecretUse, SitePattern, shorten};
use secrecy::ExposeSecret;

use super::Agent;
use super::handler::ToolCall;

/// It never prompts, because any terminal belongs to the MCP client.
pub fn secret_sources(host: &Host) -> Arc<dyn SecretSource> {
    Arc::new(Sources(vec![Arc::new(Environment), Arc::new(Stored(host.store.clone()))]))
}

/// Fetches the secrets of `--secret` at once, so that each is masked before any page is read.
pub async fn lend(host: &Host, options: &[String]) -> Result<Vec<LentSecret>> {
    let mut all = Vec::<LentSecret>::new();
    for option in options {
        let (name, sites) = match option.split_once('=') {
            // Never quote the site in an error: it may be the secret itself, given by mistake.
            Some((name, site)) => (name, site.parse().into_iter().collect()),
            None => {
                (&**option, host.store.secret(option)?.map(|entry| entry.sites).unwrap_or_default())
            }
        };
        if sites.is_empty() || !refrain_language::template::is_name(name) {
            return Err(Error::input(format!("--secret {} names no site", shorten(name, 40)))
                .hint("Write `--secret NAME=https://example.com`, or store it with `refrain secret add NAME --site`."));
        }
        if let Some(earlier) = all.iter_mut().find(|lent| lent.name == name) {
            earlier.sites.extend(sites);
            continue;
        }
        let value = secret_sources(host).get(name).await?.ok_or_else(|| missing_secret(name))?;
        all.push(LentSecret {
            name: name.to_owned(),
            value: value.expose_secret().to_owned(),
            sites,
        });
    }
    Ok(all)
}

impl Agent {
    pub(super) fn lent(&self, name: &str) -> Result<&LentSecret> {
        self.client.scope.secrets.iter().find(|lent| lent.name == name).ok_or_else(|| {
            Error::new(
                Code::Secret,
                format!("the secret `{}` has not been lent to the agent", shorten(name, 64)),
            )
        })
    }

    pub(super) fn check_may_sign_in(&self, site: &Url) -> Result<()> {
        if self.sign_ins.iter().any(|lent| lent.matches(site)) {
            return Ok(());
        }
        let site = site.origin().ascii_serialization();
        Err(Error::new(Code::SiteDenied, format!("this agent may not sign in to {site}"))
            .hint(format!("The person can start the server with `--sign-in {site}`.")))
    }

    /// Runs the person's sign-in flow, if the command is `sign-in`.
    pub(super) async fn fetch_login(
        &self,
        command: &mut PageCommand,
        call: &ToolCall,
    ) -> Result<()> {
        let PageCommand::Navigation(NavigationCommand::SignIn { url, .. }) = &command else {
            return Ok(());
        };
        self.check_may_sign_in(&parse_base(url)?)?;
        let (settings, mut options) = (&self.client.scope.settings, RunOptions::default());
        options.launch = settings.setup.launch_for_sign_in(&Profiles::new(self.host.home()))?;
        (options.secrets, options.proxies) =
            (secret_sources(&self.host), settings.rules.proxies()?);
        (options.is_for_agent, options.cancel) = (true, call.context.ct.clone());
        command.fetch_login(&self.host, &options).await
    }

    /// Refuses a macro that would reach further than the agent itself may. It comes before the
    /// grant, so that a person is never asked for such a thing.
    pub(super) fn check_reach(&self, code: &Macro, is_persons: bool) -> Result<()> {
        let (manifest, rules) = (code.manifest(), &self.client.scope.settings.rules);
        let may_write =
            !(manifest.allow.is_empty() && manifest.gates.is_empty() && manifest.passes.is_empty());
        // An agent could declare any write as a read.
        let names_own_reads = !is_persons && !manifest.reads.is_empty();
        if rules.writes == Writes::Deny
            && (may_write
                || names_own_reads
                || manifest.can(refrain_language::Capability::Websocket))
        {
            return Err(Error::new(Code::Denied, "the macro may write, and this agent only reads"));
        }
        let reached = [base_of(manifest), manifest.sites.clone()].concat();
        if let Some(site) = outside(&reached, &rules.sites).filter(|_| !rules.sites.is_empty()) {
            return Err(Error::new(
                Code::SiteDenied,
                format!("the macro reaches {site}, and this agent may not"),
            ));
        }
        if is_persons { Ok(()) } else { self.check_own(manifest) }
    }

    /// What the agent wrote, or brought in, has only the agent's secrets and files.
    fn check_own(&self, manifest: &Manifest) -> Result<()> {
        manifest
            .base
            .iter()
            .filter(|_| manifest.signed_in)
            .try_for_each(|base| self.check_may_sign_in(base))?;
        for secret in &manifest.secrets {
            let (name, lent) = (&secret.name, self.lent(&secret.name)?);
            let sites =
                if secret.sites.is_empty() { base_of(manifest) } else { secret.sites.clone() };
            if let Some(site) = outside(&sites, &lent.sites) {
                return Err(Error::new(
                    Code::SiteDenied,
                    format!("the secret `{name}` is not for {site}"),
                ));
            }
            if secret.into.contains(&SecretUse::Field) {
                return Err(Error::new(
                    Code::Sandbox,
                    format!("the secret `{name}` goes only into password fields"),
                ));
            }
        }
        // A saved login's cookies and storage are open to a script in its pages.
        if manifest.can(refrain_language::Capability::Eval) {
            return Err(Error::new(Code::Sandbox, "an agent's macro runs no script in a page"));
        }
        let files = manifest.params.values().filter(|param| param.kind == ParamType::File);
        let mut files = files.filter_map(|param| param.default.as_ref()).chain(&manifest.files);
        files.try_for_each(|file| self.folder.resolve(file).map(drop))
    }
}

fn base_of(manifest: &Manifest) -> Vec<SitePattern> {
    manifest.base.iter().filter_map(SitePattern::of).collect()
}

fn outside<'a>(wanted: &'a [SitePattern], allowed: &[SitePattern]) -> Option<&'a SitePattern> {
    wanted.iter().find(|site| !allowed.iter().any(|own| own.covers(site)))
}
