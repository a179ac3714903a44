//! What the manifests and the person have settled. While a callee acts, a request must suit its
//! manifest and that of each macro above it.

use refrain_flow::{Capability, Match, Request, SitePattern, WritePattern};
use url::Url;

use crate::Roles;

#[derive(Clone, Debug)]
pub struct Rules {
    pub mode: Mode,
    /// Those of the macro that acted last.
    pub roles: Roles,
    /// What `--allow` adds.
    pub added_allow: Vec<WritePattern>,
    /// What a person has added during the run.
    pub(crate) added_sites: Vec<SitePattern>,
}

/// What becomes of a write that no manifest speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It is held, and anything but a yes ends the run. The other modes are a session's.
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

    /// The gate cannot see a WebSocket's messages, so one needs its capability, or a session in
    /// which any write may pass.
    pub(crate) fn admits(&self, host: &str, port: u16, is_websocket: bool) -> bool {
        let has_websockets = match self.mode {
            Mode::Macro => self.roles.can(Capability::Websocket),
            Mode::Allow => true,
            Mode::Ask | Mode::Deny => false,
        };
        (has_websockets || !is_websocket) && self.has_site(|site| site.matches_address(host, port))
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

    pub(crate) fn drops(&self, request: &Request) -> bool {
        self.roles.all().any(|role| role.drops(request))
    }
}
