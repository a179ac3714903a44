//! Keeps the recent responses to the requests that the manifest lists, in the order in which they came.

use std::collections::VecDeque;

use refrain_browser::Response;
use refrain_language::{Code, Error, Request, Result, Value, WritePattern};
use serde_json::json;
use url::Url;

use super::{Gate, Roles};

const MAX_ENTRIES: usize = 1000;
const MAX_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(crate) struct ResponseLog {
    /// Each with its mark.
    entries: VecDeque<(u64, Request, Response)>,
    last_mark: u64,
    /// The mark of the latest entry that had to make room.
    dropped_until: u64,
}

impl ResponseLog {
    pub(super) fn push(&mut self, request: Request, response: Response) {
        let mark = self.mark();
        self.entries.push_back((mark, request, response));
        while self.entries.len() > MAX_ENTRIES || self.bytes() > MAX_BYTES {
            self.dropped_until = self.entries.pop_front().map_or(mark, |(mark, ..)| mark);
        }
    }

    /// Marks follow the clock, so that one in the journal is still in the past when a run resumes.
    fn mark(&mut self) -> u64 {
        self.last_mark = (self.last_mark + 1).max(crate::now_ms() * 1000);
        self.last_mark
    }

    fn bytes(&self) -> usize {
        let sizes = self.entries.iter();
        sizes.map(|(_, request, response)| request.body().bytes.len() + response.body.len()).sum()
    }
}

impl Gate {
    pub fn mark_responses(&self) -> u64 {
        let mut mark = 0;
        self.response_log.send_modify(|log| mark = log.mark());
        mark
    }

    /// What a restored page loads is no answer to a step of the macro's.
    pub fn forget_responses(&self) {
        self.response_log.send_modify(|log| log.entries.clear());
    }

    /// Waits for the first response after `mark` that the running macro may read.
    pub async fn next_response(&self, mark: u64, roles: &Roles) -> Result<Value> {
        let mut changes = self.response_log.subscribe();
        loop {
            if let Some(response) = self.find_response(&changes.borrow_and_update(), mark, roles)? {
                return Ok(response);
            }
            changes.changed().await.unwrap_or_default();
        }
    }

    fn find_response(&self, log: &ResponseLog, after: u64, roles: &Roles) -> Result<Option<Value>> {
        if after < log.dropped_until {
            return Err(Error::new(
                Code::Expect,
                "too many responses have come since the wait began",
            )
            .hint("List fewer requests under `responses`, or await the response sooner."));
        }
        let mut later = log.entries.iter().filter(|(mark, ..)| *mark > after);
        Ok(later.find_map(|(mark, request, response)| {
            let mut listed = roles.own.manifest.responses.iter();
            let pattern = listed.find(|own| super::responses::may_read(roles, own, request))?;
            let masker = self.journal.masker.for_guest();
            // A page may put a secret into an address, and a guessable one would not be masked.
            let url = match masker.has_guessable() {
                true => listed_url(pattern, &request.url),
                false => request.url.to_string(),
            };
            let mut record = json!({ "mark": mark, "method": request.method, "url": url, "status": response.status });
            if let Some(json) = self.json_of(response) {
                record["json"] = json;
            }
            Some(record)
        }))
    }
}

/// The address as the manifest writes it, which tells the macro nothing new.
fn listed_url(pattern: &WritePattern, url: &Url) -> String {
    let pattern = pattern.to_string();
    let listed = pattern.split_whitespace().take(2).find(|word| word.contains('/')).unwrap_or("/");
    match listed.starts_with('/') {
        true => format!("{}{listed}", url.origin().ascii_serialization()),
        false => listed.to_owned(),
    }
}
