//! Decides which GraphQL queries count as reads. An endpoint may ignore the body and write anyway,
//! so a query is trusted only if the page or the manifest chose its endpoint.

use std::collections::BTreeSet;

use refrain_language::http::fetch::Outgoing;
use refrain_language::{Action, Operation, Request, http::graphql};
use url::Position;

use crate::{Rules, sha256};

const STANDARD_PATHS: [&str; 2] = ["/graphql", "/api/graphql"];
const MAX_ENDPOINTS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Queries {
    /// The addresses that the page has queried of its own accord.
    endpoints: BTreeSet<String>,
    /// The digests of the bodies that a macro or an agent has composed. A body stays the same
    /// through redirects, and when it leaves after its step.
    composed: BTreeSet<String>,
    /// A macro or an agent has put code into a page, so any request may be theirs.
    pub is_page_scripted: bool,
}

impl Queries {
    pub fn note(&mut self, action: &Action) {
        match action {
            Action::Fetch { method, with, .. } => {
                let call = Outgoing::new(method, with).ok();
                self.composed.extend(call.map(|call| sha256(call.body.unwrap_or_default())));
            }
            Action::Evaluate { .. }
            | Action::Operate(Operation::Evaluate { .. } | Operation::AddRoute(_)) => {
                self.is_page_scripted = true;
            }
            Action::Goto { url } => self.is_page_scripted |= url.starts_with("data:"),
            _ => {}
        }
    }

    /// Whether a macro or an agent may have made the request up.
    pub fn is_composed(&self, request: &Request) -> bool {
        self.is_page_scripted || self.composed.contains(&sha256(&request.body().bytes))
    }

    /// Whether the request is a read-only query. One that the page sent marks its endpoint as trusted.
    pub fn admit(&mut self, request: &Request, rules: &Rules) -> bool {
        let manifests = || rules.roles.all().map(|role| &role.manifest);
        if !manifests().all(|manifest| graphql::is_query(request, &manifest.graphql)) {
            return false;
        }
        let (path, endpoint) = (request.url.path(), &request.url[..Position::AfterPath]);
        if STANDARD_PATHS.contains(&path.strip_suffix('/').unwrap_or(path))
            || manifests().all(|manifest| manifest.graphql.iter().any(|listed| listed == path))
        {
            return true;
        }
        if self.is_composed(request) {
            return self.endpoints.contains(endpoint) && rules.gate_for(request).is_none();
        }
        if self.endpoints.len() < MAX_ENDPOINTS {
            self.endpoints.insert(endpoint.into());
        }
        true
    }
}
