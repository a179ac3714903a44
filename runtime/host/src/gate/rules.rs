//! What the manifest and the person have settled before a run begins.

use std::collections::HashSet;

use parking_lot::RwLock;
use refrain_flow::pattern::Scope;
use refrain_flow::{Manifest, Match, Params, Request, SitePattern, WritePattern};
use url::Url;

use crate::RunOptions;
use crate::store::Inputs;

pub(crate) struct Rules {
    pub manifest: Manifest,
    pub inputs: Inputs,
    /// The digests of the writes that took effect before the run was resumed.
    pub finished: RwLock<HashSet<String>>,
    pub is_learning: bool,
    sites: RwLock<Vec<SitePattern>>,
    allow: Vec<WritePattern>,
}

impl Rules {
    pub fn new(manifest: &Manifest, inputs: &Inputs, options: &RunOptions) -> Self {
        let sites = inputs
            .base
            .iter()
            .filter_map(SitePattern::of)
            .chain(manifest.sites.iter().cloned())
            .collect();
        let allow = manifest.allow.iter().chain(&options.allow).cloned().collect();
        Self {
            manifest: manifest.clone(),
            inputs: inputs.clone(),
            finished: RwLock::default(),
            is_learning: options.learn,
            sites: RwLock::new(sites),
            allow,
        }
    }

    pub fn forbid_repeats(&self, digests: impl Iterator<Item = String>) {
        self.finished.write().extend(digests);
    }

    pub fn base(&self) -> Option<&Url> {
        self.inputs.base.as_ref()
    }

    pub fn lists(&self, url: &Url) -> bool {
        self.sites.read().iter().any(|site| site.matches(url))
    }

    pub fn lists_address(&self, host: &str, port: u16) -> bool {
        self.sites.read().iter().any(|site| site.matches_address(host, port))
    }

    pub fn add_site(&self, site: SitePattern) {
        self.sites.write().push(site);
    }

    pub fn scope<'a>(&'a self, variables: &'a Params) -> Scope<'a> {
        Scope { base: self.base(), variables }
    }

    /// The gate whose writes this may be. Another value of a variable is that gate's business too.
    pub fn gate_for(&self, request: &Request) -> Option<&str> {
        let unbound = Params::new();
        let gate = self.manifest.gates.iter().find(|(_, writes)| {
            writes
                .iter()
                .any(|expected| expected.write.matches(request, self.scope(&unbound)) != Match::No)
        });
        gate.map(|(name, _)| name.as_str())
    }

    pub fn allows(&self, request: &Request) -> bool {
        self.any_matches(&self.allow, request)
    }

    pub fn drops(&self, request: &Request) -> bool {
        self.any_matches(&self.manifest.drop, request)
    }

    fn any_matches(&self, patterns: &[WritePattern], request: &Request) -> bool {
        patterns
            .iter()
            .any(|pattern| pattern.matches(request, self.scope(&self.inputs.params)) == Match::Yes)
    }
}
