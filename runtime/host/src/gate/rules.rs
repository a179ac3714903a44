//! What a run's gate is made from: its macro, its inputs and the person's options.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use refrain_gate::{Mode, Roles};
use refrain_language::{Manifest, SitePattern, WritePattern};
use url::Url;

use super::SessionGate;
use crate::call::Callee;
use crate::store::Inputs;
use crate::{Macro, RunOptions};

pub(crate) struct RunRules {
    pub code: Macro,
    /// The manifest of `code`, until its flow is patched.
    manifest: RwLock<Arc<Manifest>>,
    pub inputs: Inputs,
    /// Set in a session, whose mode then decides on writes.
    pub session: Option<Arc<SessionGate>>,
    /// The digests of the writes that took effect before the run was resumed.
    pub(super) finished: OnceLock<HashSet<String>>,
    pub(super) is_learning: bool,
    pub(super) ignores_site_allow: bool,
    added_allow: Vec<WritePattern>,
    pub(super) test: Option<Arc<crate::testing::Traffic>>,
}

impl RunRules {
    pub fn new(code: &Macro, inputs: &Inputs, options: &RunOptions) -> Self {
        Self {
            code: code.clone(),
            manifest: code.manifest.clone().into(),
            inputs: inputs.clone(),
            session: None,
            finished: OnceLock::new(),
            is_learning: options.learn,
            ignores_site_allow: options.ignores_site_allow,
            added_allow: options.allow.clone(),
            test: options.test.clone(),
        }
    }

    /// The rules of a session on a paused run's page.
    pub fn of_pause(run: &Self, manifest: Manifest, session: Arc<SessionGate>) -> Self {
        Self {
            manifest: Arc::new(manifest).into(),
            session: Some(session),
            ignores_site_allow: run.ignores_site_allow,
            added_allow: run.added_allow.clone(),
            ..Self::new(&run.code, &run.inputs, &RunOptions::default())
        }
    }

    /// The steps that follow are those of a patched flow, which calls the same macros.
    pub fn patch(&self, manifest: Arc<Manifest>) {
        *self.manifest.write() = manifest;
    }

    pub(super) fn for_machine(&self) -> refrain_gate::Rules {
        let mode = self.session.as_ref().map_or(Mode::Macro, |session| session.mode);
        refrain_gate::Rules::new(mode, self.roles_in([]), self.added_allow.clone())
    }

    /// The roles inside these calls, which the sandbox has checked.
    pub fn roles_in<'a>(&self, calls: impl IntoIterator<Item = &'a Callee>) -> Roles {
        let (mut code, Inputs { params, base, .. }) = (&self.code, &self.inputs);
        let mut roles = Roles::new(self.manifest.read().clone(), params.clone(), base.clone());
        for call in calls {
            code = &code.callees[&call.name];
            roles.enter(&call.name, code.manifest.clone(), call.params.clone());
        }
        roles
    }

    /// A session's one role. Unless it is a paused run's, its base is the page that it is on.
    pub fn roles_on(&self, page: &str) -> Roles {
        let page = page.parse().ok().filter(|url| SitePattern::of(url).is_some());
        let base = self.inputs.base.clone().or(page);
        Roles::new(self.manifest.read().clone(), self.inputs.params.clone(), base)
    }

    /// A resume calls this once, before its browser starts.
    pub fn forbid_repeats(&self, digests: impl Iterator<Item = String>) {
        self.finished.get_or_init(|| digests.collect());
    }

    pub fn base(&self) -> Option<&Url> {
        self.inputs.base.as_ref()
    }
}
