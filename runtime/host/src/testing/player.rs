//! Answers a test's requests from its saved responses, at the time of the run that was saved.

use parking_lot::Mutex;
use refrain_browser::{Paused, Purpose, Response, SavedExchange};
use refrain_gate::Authority;
use refrain_language::{Result, shorten};

use super::SavedTest;
use super::expected::endpoint;
use super::traffic::{Start, clean_request, is_compared};
use crate::rehearsal::MockServer;
use crate::store::Inputs;
use crate::{har, now_ms};

pub(super) struct Player {
    /// Locked, so that a write and the move past it are one act.
    server: Mutex<MockServer>,
    started_ms: u64,
    drift_ms: i64,
    timezone: Option<String>,
    loose: Vec<String>,
    unsaved: Mutex<Vec<(String, String)>>,
}

impl Player {
    pub fn open(test: &SavedTest, drift_ms: i64) -> Result<Self> {
        // An edit renumbers the steps, so a response is placed by how many writes came before it.
        let (mut exchanges, mut writes) = (Vec::new(), 0);
        for har::Entry { method, url, body, response, is_write } in
            har::read(&test.responses_path())?
        {
            exchanges.push(SavedExchange::new(writes, method, url, body, response));
            writes += u64::from(is_write);
        }
        Ok(Self {
            server: Mutex::new(MockServer::by_writes(exchanges, writes)),
            started_ms: test.started_ms()?,
            drift_ms,
            timezone: test.settings.timezone.clone(),
            loose: test.settings.loose.clone(),
            unsaved: Mutex::default(),
        })
    }

    /// The real run's seed is not kept, as a password that it made up would follow from it.
    pub fn set_time(&self, inputs: &mut Inputs) {
        (inputs.started_ms, inputs.seed) = (self.started_ms, [0; 32]);
        inputs.timezone.clone_from(&self.timezone);
        inputs.clock_shift_ms =
            Some(self.started_ms.cast_signed() - now_ms().cast_signed() + self.drift_ms);
    }

    pub fn answer(
        &self,
        paused: &Paused,
        authority: Option<Authority>,
        start: &Start,
    ) -> Option<Response> {
        // The saved requests have a mask where this one has a stand-in.
        let mut paused = paused.clone();
        paused.request =
            clean_request(&paused.request, &|bytes| start.masker.mask_bytes(bytes)).ok()?;
        let (server, request) = (self.server.lock(), &paused.request);
        let is_read = matches!(authority, None | Some(Authority::Query));
        if is_read && !paused.is_asset && server.has_only_others_like(request) {
            let endpoint = endpoint(request, start.inputs.base.as_ref());
            if !self.loose.contains(&endpoint) {
                let body = String::from_utf8_lossy(&request.body().bytes);
                let whole = format!("{} {} {body}", request.method, request.url);
                self.unsaved.lock().push((endpoint, shorten(whole.trim_end(), 400)));
            }
        }
        let response = server.answer(&paused, false);
        if response.is_some() && authority.is_some_and(|authority| is_compared(&paused, authority))
        {
            server.move_past_latest();
        }
        // Whether a write in the background is a fault is for the comparison to say.
        let is_background =
            authority == Some(Authority::Allowed) && paused.purpose != Purpose::Navigation;
        response.or(is_background.then(|| Response { status: 204, ..Response::default() }))
    }

    pub fn unsaved(&self) -> Vec<(String, String)> {
        self.unsaved.lock().clone()
    }
}
