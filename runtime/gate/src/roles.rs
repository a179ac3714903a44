//! The macros that are running, each with its manifest, parameters and base.

use std::fmt;
use std::sync::Arc;

use refrain_language::http::pattern::Scope;
use refrain_language::{
    Capability, Code, Error, Manifest, Match, Params, Request, Result, SitePattern, Ticket,
    WritePattern,
};
use url::Url;

/// One macro's part in a run.
#[derive(Clone)]
pub struct Role {
    /// The names by which it was called, from the run's macro down.
    path: Vec<String>,
    pub manifest: Arc<Manifest>,
    pub params: Params,
    pub base: Option<Url>,
}

/// The macro that is running, and those above it.
#[derive(Clone, Debug)]
pub struct Roles {
    pub own: Arc<Role>,
    /// The run's macro comes first.
    pub callers: Vec<Arc<Role>>,
}

impl fmt::Debug for Role {
    /// Parameters may hold secrets.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Role").field(&self.path).finish()
    }
}

impl Role {
    pub fn scope(&self) -> Scope<'_> {
        Scope { base: self.base.as_ref(), variables: &self.params }
    }

    pub(crate) fn has_site(&self, test: impl Fn(&SitePattern) -> bool) -> bool {
        self.base.iter().filter_map(SitePattern::of).any(|site| test(&site))
            || self.manifest.sites.iter().any(test)
    }

    pub fn lists(&self, url: &Url) -> bool {
        self.has_site(|site| site.matches(url))
    }

    /// The gate that may cover this request, with any value for its variables. The exception is
    /// another value in the path, where the manifest's `allow` names exactly that path.
    pub(crate) fn gate_for(&self, request: &Request) -> Option<&String> {
        let unbound = Scope { variables: &Params::new(), ..self.scope() };
        let is_named = |own: &WritePattern| own.names_one_path() && self.fits(own, request);
        let holds = |write: &WritePattern| {
            write.matches(request, unbound) != Match::No
                && !(write.excludes_path(&request.url, self.scope())
                    && self.manifest.allow.iter().any(is_named))
        };
        let mut gates = self.manifest.gates.iter();
        let gate = gates.find(|(_, writes)| writes.iter().any(|expected| holds(&expected.write)));
        gate.map(|(name, _)| name)
    }

    pub fn fits(&self, pattern: &WritePattern, request: &Request) -> bool {
        pattern.matches(request, self.scope()) == Match::Yes
    }

    pub(crate) fn allows(&self, request: &Request) -> bool {
        self.manifest.allow.iter().any(|pattern| self.fits(pattern, request))
    }

    pub(crate) fn reads(&self, call: &Request) -> bool {
        self.manifest.reads.iter().any(|pattern| self.fits(pattern, call))
    }

    pub(crate) fn drops(&self, request: &Request) -> bool {
        self.manifest.drop.iter().any(|pattern| self.fits(pattern, request))
    }

    /// As in the decision table, `drop` and gates come before `allow`.
    pub(crate) fn sends_unasked(&self, request: &Request) -> bool {
        self.allows(request) && !self.drops(request) && self.gate_for(request).is_none()
    }

    /// A gate's name means the same in every macro of a run, and a pass's only in its own.
    pub(crate) fn key_of(&self, ticket: &Ticket) -> String {
        let path = if matches!(ticket, Ticket::Pass(_)) { &self.path[..] } else { &[] };
        crate::sha256(serde_json::json!([path, ticket]).to_string())
    }

    /// A callee written for its caller's site follows the caller's `--base` to another deployment.
    fn base_of(&self, callee: &Manifest) -> Option<Url> {
        match (&callee.base, &self.manifest.base) {
            (None, _) => self.base.clone(),
            (own, written) if own == written => self.base.clone(),
            (Some(own), Some(written)) if own.origin() == written.origin() => {
                let mut moved = self.base.clone()?;
                moved.set_path(own.path());
                Some(moved)
            }
            (own, _) => own.clone(),
        }
    }
}

impl Roles {
    /// The roles at the start of a run, with no callee.
    pub fn new(manifest: Arc<Manifest>, params: Params, base: Option<Url>) -> Self {
        let own = Arc::new(Role { path: Vec::new(), manifest, params, base });
        Self { own, callers: Vec::new() }
    }

    /// Goes into the callee that the running macro knows by this name.
    pub fn enter(&mut self, name: &str, manifest: Arc<Manifest>, params: Params) {
        let path = [&self.own.path[..], &[name.to_owned()]].concat();
        let role = Role { path, base: self.own.base_of(&manifest), manifest, params };
        self.callers.push(std::mem::replace(&mut self.own, Arc::new(role)));
    }

    /// The run's macro comes first.
    pub fn all(&self) -> impl Iterator<Item = &Role> {
        self.callers.iter().chain([&self.own]).map(Arc::as_ref)
    }

    /// Whether a running callee does not list this site, even if the run's macro does.
    pub fn is_closed(&self, url: &Url) -> bool {
        // A `blob:` address belongs to the site that made it.
        let site = url.origin().ascii_serialization().parse::<Url>();
        site.is_ok_and(|site| self.all().skip(1).any(|role| !role.lists(&site)))
    }

    /// Checked before navigating, as a change of fragment sends no request for the gate to judge.
    pub fn check_address(&self, url: &Url) -> Result<()> {
        if !self.is_closed(url) {
            return Ok(());
        }
        let (name, site) = (&self.own.manifest.name, url.origin().ascii_serialization());
        Err(Error::new(Code::SiteDenied, format!("the macro “{name}” may not go to {site}"))
            .hint("Add the site to the `sites` of the callee and of its callers."))
    }

    /// A callee may not use a page or a frame that only its caller could have opened.
    pub fn check_page(&self, frames: &[String]) -> Result<()> {
        let closed =
            frames.iter().filter_map(|url| url.parse().ok()).find(|url| self.is_closed(url));
        closed.map_or(Ok(()), |url| {
            let (name, site) = (&self.own.manifest.name, url.origin().ascii_serialization());
            Err(Error::new(
                Code::SiteDenied,
                format!("the page shows {site}, which the macro “{name}” does not list"),
            )
            .hint("Leave that page before the call, or add the site to the callee's `sites`."))
        })
    }

    pub fn can(&self, capability: Capability) -> bool {
        self.all().all(|role| role.manifest.can(capability))
    }
}
