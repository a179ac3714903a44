//! What the manifests and the person have settled before a run begins.
//!
//! While a callee acts, a request must suit its manifest and that of each macro above it.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::RwLock;
use refrain_flow::pattern::Scope;
use refrain_flow::{
    Capability, Code, Error, Manifest, Match, Params, Request, Result, SitePattern, Ticket,
    WritePattern, graphql,
};
use url::Url;

use crate::call::Callee;
use crate::store::Inputs;
use crate::{Macro, RunOptions};

pub(crate) struct Rules {
    pub code: Macro,
    pub inputs: Inputs,
    /// A live session's, which take the place of the manifest's on the wire.
    pub browsing: Option<Arc<super::Browsing>>,
    /// The digests of the writes that took effect before the run was resumed.
    pub finished: RwLock<HashSet<String>>,
    /// The gates and passes whose step failed after a write had left.
    spent: RwLock<HashSet<String>>,
    is_learning: bool,
    /// Those of the macro that acted last, as a write that comes late is still its work.
    roles: RwLock<Roles>,
    /// What a person has added during the run, and with `--allow`.
    added_sites: RwLock<Vec<SitePattern>>,
    added_allow: Vec<WritePattern>,
}

/// One macro's part in a run.
#[derive(Clone)]
pub(crate) struct Role {
    /// The names by which it was called, from the run's macro down.
    path: Vec<String>,
    pub manifest: Arc<Manifest>,
    pub params: Params,
    pub base: Option<Url>,
}

/// The macro that is running, and those above it.
#[derive(Clone)]
pub(crate) struct Roles {
    pub own: Arc<Role>,
    /// The run's macro comes first.
    pub callers: Vec<Arc<Role>>,
}

impl Role {
    pub fn scope(&self) -> Scope<'_> {
        Scope { base: self.base.as_ref(), variables: &self.params }
    }

    fn has_site(&self, test: impl Fn(&SitePattern) -> bool) -> bool {
        self.base.iter().filter_map(SitePattern::of).any(|site| test(&site))
            || self.manifest.sites.iter().any(test)
    }

    pub fn lists(&self, url: &Url) -> bool {
        self.has_site(|site| site.matches(url))
    }

    /// The gate whose writes this may be. Another value of a variable is that gate's business too.
    pub fn gate_for(&self, request: &Request) -> Option<&String> {
        let unbound = Scope { variables: &Params::new(), ..self.scope() };
        let gate = self.manifest.gates.iter().find(|(_, writes)| {
            writes.iter().any(|expected| expected.write.matches(request, unbound) != Match::No)
        });
        gate.map(|(name, _)| name)
    }

    pub fn fits(&self, pattern: &WritePattern, request: &Request) -> bool {
        pattern.matches(request, self.scope()) == Match::Yes
    }

    pub fn allows(&self, request: &Request) -> bool {
        self.manifest.allow.iter().any(|pattern| self.fits(pattern, request))
    }

    pub fn drops(&self, request: &Request) -> bool {
        self.manifest.drop.iter().any(|pattern| self.fits(pattern, request))
    }

    /// A gate's name means the same in every macro of a run, and a pass's only in its own.
    pub(super) fn key_of(&self, ticket: &Ticket) -> String {
        let path = if matches!(ticket, Ticket::Pass(_)) { &self.path[..] } else { &[] };
        crate::sha256(serde_json::json!([path, ticket]).to_string())
    }

    /// A callee that is for its caller's site follows that to another deployment.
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
    /// The run's macro comes first.
    pub fn all(&self) -> impl Iterator<Item = &Role> {
        self.callers.iter().chain([&self.own]).map(Arc::as_ref)
    }

    /// Whether a callee is kept from a site, whatever the run's macro may reach.
    pub(super) fn is_closed(&self, url: &Url) -> bool {
        // A `blob:` address belongs to the site that made it.
        let site = url.origin().ascii_serialization().parse::<Url>();
        site.is_ok_and(|site| self.all().skip(1).any(|role| !role.lists(&site)))
    }

    /// A change of fragment never reaches the wire, where addresses are otherwise judged.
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

impl Rules {
    pub fn new(code: &Macro, inputs: &Inputs, options: &RunOptions) -> Self {
        let own = Role {
            path: Vec::new(),
            manifest: code.manifest.clone(),
            params: inputs.params.clone(),
            base: inputs.base.clone(),
        };
        Self {
            code: code.clone(),
            inputs: inputs.clone(),
            browsing: None,
            finished: RwLock::default(),
            spent: RwLock::default(),
            is_learning: options.learn,
            roles: RwLock::new(Roles { own: Arc::new(own), callers: Vec::new() }),
            added_sites: RwLock::default(),
            added_allow: options.allow.clone(),
        }
    }

    /// The roles inside these calls, which the sandbox has checked.
    pub fn roles_in<'a>(&self, calls: impl IntoIterator<Item = &'a Callee>) -> Roles {
        let current = self.roles();
        let mut roles = Roles {
            own: current.callers.first().unwrap_or(&current.own).clone(),
            callers: Vec::new(),
        };
        let mut code = &self.code;
        for call in calls {
            code = &code.callees[&call.name];
            let role = Role {
                path: [&roles.own.path[..], std::slice::from_ref(&call.name)].concat(),
                manifest: code.manifest.clone(),
                params: call.params.clone(),
                base: roles.own.base_of(&code.manifest),
            };
            roles.callers.push(std::mem::replace(&mut roles.own, Arc::new(role)));
        }
        roles
    }

    /// A live session's one role, whose base is the page that it is on.
    pub fn roles_on(&self, page: &str) -> Roles {
        let base = page.parse().ok().filter(|url| SitePattern::of(url).is_some());
        Roles {
            own: Arc::new(Role { base, ..Role::clone(&self.roles().own) }),
            callers: Vec::new(),
        }
    }

    pub fn roles(&self) -> Roles {
        self.roles.read().clone()
    }

    pub fn act_as(&self, roles: Roles) {
        *self.roles.write() = roles;
    }

    /// Only the run's own flow is written to.
    pub fn is_learning(&self) -> bool {
        self.is_learning && self.roles.read().callers.is_empty()
    }

    pub fn spend(&self, keys: Vec<String>) {
        self.spent.write().extend(keys);
    }

    pub fn is_spent(&self, role: &Role, ticket: &Ticket) -> bool {
        self.spent.read().contains(&role.key_of(ticket))
    }

    pub fn forbid_repeats(&self, digests: impl Iterator<Item = String>) {
        self.finished.write().extend(digests);
    }

    pub fn base(&self) -> Option<&Url> {
        self.inputs.base.as_ref()
    }

    pub fn lists(&self, url: &Url) -> bool {
        self.has_site(|site| site.matches(url))
    }

    pub fn lists_address(&self, host: &str, port: u16) -> bool {
        self.has_site(|site| site.matches_address(host, port))
    }

    fn has_site(&self, test: impl Fn(&SitePattern) -> bool) -> bool {
        let is_added = self.added_sites.read().iter().any(&test);
        self.roles()
            .all()
            .enumerate()
            .all(|(depth, role)| role.has_site(&test) || (depth == 0 && is_added))
    }

    pub fn add_site(&self, site: SitePattern) {
        self.added_sites.write().push(site);
    }

    pub fn gate_for(&self, request: &Request) -> Option<String> {
        self.roles().all().find_map(|role| role.gate_for(request).cloned())
    }

    pub fn allows(&self, request: &Request) -> bool {
        let scope = Scope { base: self.base(), variables: &self.inputs.params };
        self.added_allow.iter().any(|pattern| pattern.matches(request, scope) == Match::Yes)
            || self.roles().all().all(|role| role.allows(request))
    }

    pub fn drops(&self, request: &Request) -> bool {
        self.roles().all().any(|role| role.drops(request))
    }

    pub fn is_query(&self, request: &Request) -> bool {
        self.roles().all().all(|role| graphql::is_query(request, &role.manifest.graphql))
    }
}
