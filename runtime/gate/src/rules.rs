//! The rules from the manifests and the person. While a callee acts, a request must satisfy its
//! manifest and those of all its callers.

use refrain_language::http::site_rules::may_be_read;
use refrain_language::{Capability, Match, Request, SitePattern, SiteRules, WritePattern};
use url::Url;

use crate::Roles;

#[derive(Clone, Debug)]
pub struct Rules {
    pub mode: Mode,
    /// The macro that acted last, with its callers.
    pub roles: Roles,
    /// What `--allow` adds.
    pub added_allow: Vec<WritePattern>,
    /// What a person has added during the run.
    pub(crate) added_sites: Vec<SitePattern>,
}

/// What happens to a write that no manifest declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It is held, and the run ends unless it is approved. The other modes are for sessions.
    Macro,
    Allow,
    Ask,
    Deny,
}

impl Rules {
    pub fn new(mode: Mode, roles: Roles, added_allow: Vec<WritePattern>) -> Self {
        Self { mode, roles, added_allow, added_sites: Vec::new() }
    }

    pub fn is_session(&self) -> bool {
        self.mode != Mode::Macro
    }

    pub fn lists(&self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https") && self.has_site(|site| site.matches(url))
    }

    pub(crate) fn admits(&self, host: &str, port: u16, is_websocket: bool) -> bool {
        (!is_websocket || self.roles.can(Capability::Websocket))
            && self.has_site(|site| site.matches_address(host, port))
    }

    /// A macro without rules for WebSocket messages may send any, given the capability.
    pub(crate) fn judges_messages(&self) -> bool {
        self.is_session() || self.roles.all().any(|role| role.manifest.names_messages())
    }

    fn has_site(&self, test: impl Fn(&SitePattern) -> bool) -> bool {
        if self.is_session() {
            let sites = &self.roles.own.manifest.sites;
            return sites.is_empty() || sites.iter().any(test);
        }
        let is_added = self.added_sites.iter().any(&test);
        self.roles
            .all()
            .enumerate()
            .all(|(depth, role)| role.has_site(&test) || (depth == 0 && is_added))
    }

    pub fn gate_for(&self, request: &Request) -> Option<&String> {
        self.roles.all().find_map(|role| role.gate_for(request))
    }

    pub fn allows(&self, request: &Request) -> bool {
        let scope = self.roles.callers.first().unwrap_or(&self.roles.own).scope();
        self.added_allow.iter().any(|pattern| pattern.matches(request, scope) == Match::Yes)
            || self.roles.all().all(|role| role.allows(request))
    }

    /// A call that a gate may cover never counts as a read.
    pub(crate) fn reads(&self, call: &Request, site: &SiteRules) -> bool {
        (site.is_read(call) || self.roles.all().all(|role| role.reads(call)))
            && site.gate_for(call).is_none()
            && self.gate_for(call).is_none()
            && may_be_read(call)
    }

    pub(crate) fn drops(&self, request: &Request) -> bool {
        self.roles.all().any(|role| role.drops(request))
    }
}
