//! Keeps the latest response to each request that the manifest lists under `responses`.

use std::collections::HashMap;

use refrain_browser::{Outcome, Response, Watcher};
use refrain_language::{Body, Code, Error, Request, Result, Value, WritePattern};
use tokio::sync::watch;

use super::{Gate, Roles};
use crate::secrets::Layout;

const MAX_BYTES: usize = 8 << 20;

/// By pattern. A response that is too large is kept without its body.
pub(crate) type Responses = watch::Sender<HashMap<String, (Request, Response)>>;

struct ResponseWatcher {
    gate: Gate,
    request: Request,
    patterns: Vec<String>,
}

impl Gate {
    pub(super) fn response_watcher(&self, request: &Request) -> Option<Box<dyn Watcher>> {
        let roles = self.machine(|machine| machine.rules().roles.clone());
        if roles.all().all(|role| role.manifest.responses.is_empty()) {
            return None;
        }
        let request = &self.without_secrets(request);
        let fitting = roles.all().flat_map(|role| {
            role.manifest.responses.iter().filter(|pattern| role.fits(pattern, request))
        });
        let patterns: Vec<_> = fitting.map(ToString::to_string).collect();
        // A new request makes the kept response stale.
        self.responses.send_modify(|kept| kept.retain(|pattern, _| !patterns.contains(pattern)));
        (!patterns.is_empty()).then(|| {
            Box::new(ResponseWatcher { gate: self.clone(), request: request.clone(), patterns })
                as _
        })
    }

    /// A pattern that tests a field's value could otherwise try a guess at a password.
    fn without_secrets(&self, request: &Request) -> Request {
        let masker = self.journal.masker.for_guest();
        let mask = |text: &str| masker.mask_fields(&masker.mask(text), Layout::Sent).0;
        let mut url =
            masker.mask(request.url.as_str()).parse().unwrap_or_else(|_| request.url.clone());
        url.set_query(request.url.query().map(mask).as_deref());
        let headers =
            request.headers.iter().map(|(name, value)| (name.clone(), masker.mask(value)));
        let bytes = mask(&String::from_utf8_lossy(&request.body().bytes)).into_bytes();
        let body = Body { bytes, is_partial: request.body().is_partial };
        Request::new(&request.method, url, headers.collect(), body)
    }

    /// Waits for an unread response, and returns its JSON.
    pub async fn take_response(&self, pattern: &str, roles: &Roles) -> Result<Value> {
        let parsed: WritePattern = pattern.parse()?;
        // The same text means another request in a macro with another base or parameters.
        let is_theirs = |(request, _): &(Request, _)| may_read(roles, &parsed, request);
        let mut changes = self.responses.subscribe();
        let response = loop {
            let mut taken = None;
            self.responses.send_if_modified(|kept| {
                if kept.get(pattern).is_some_and(is_theirs) {
                    taken = kept.remove(pattern);
                }
                false
            });
            match taken {
                Some((_, response)) => break response,
                None => changes.changed().await.unwrap_or_default(),
            }
        };
        let unusable =
            |why: String| Error::new(Code::Expect, format!("the response to {pattern} {why}"));
        if !parsed.accepts(response.status) {
            return Err(unusable(format!("has the status {}", response.status)));
        }
        self.json_of(&response)
            .ok_or_else(|| unusable(format!("is not JSON of at most {} MB", MAX_BYTES >> 20)))
    }

    pub(super) fn json_of(&self, response: &Response) -> Option<Value> {
        // Masked as bytes, since a secret may stand there as a number.
        let body = self.journal.masker.for_guest().mask_bytes(&response.body);
        serde_json::from_slice(body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body)).ok()
    }
}

/// Whether the request fits the running macro's `pattern`, and its callers list it too.
pub(super) fn may_read(roles: &Roles, pattern: &WritePattern, request: &Request) -> bool {
    roles.own.fits(pattern, request)
        && roles.callers.iter().all(|caller| {
            caller.manifest.responses.iter().any(|listed| caller.fits(listed, request))
        })
        && !roles.is_closed(&request.url)
}

impl Watcher for ResponseWatcher {
    fn wants_body(&self) -> bool {
        true
    }

    fn settled(self: Box<Self>, outcome: &Outcome) {
        let Outcome::Answered(response) = outcome else { return };
        let body = if response.body.len() > MAX_BYTES { Vec::new() } else { response.body.clone() };
        let response = Response { status: response.status, headers: Vec::new(), body };
        if response.status / 100 != 3 {
            let entries = self
                .patterns
                .iter()
                .map(|own| (own.clone(), (self.request.clone(), response.clone())));
            self.gate.responses.send_modify(|kept| kept.extend(entries));
        }
        self.gate.response_log.send_modify(|log| log.push(self.request.clone(), response));
    }
}
