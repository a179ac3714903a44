//! The last pictures, console errors and failed requests of a run, which are saved only if it fails.

use std::collections::VecDeque;

use base64::prelude::{BASE64_STANDARD, Engine};
use refrain_browser::Monitored;
use refrain_language::session::operation::ConsoleMessage;
use refrain_language::shorten;
use serde::{Deserialize, Serialize};

use super::masking::{mask_text, mask_url};
use crate::Masker;

const MAX_PICTURES: usize = 4;
const MAX_ENTRIES: usize = 20;

/// Its text is masked. Each list ends with its latest entry.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FailureDetails {
    pictures: VecDeque<StepPicture>,
    console: VecDeque<Entry>,
    requests: VecDeque<Entry>,
}

#[derive(Serialize, Deserialize)]
struct StepPicture {
    caption: String,
    /// In base64.
    jpeg: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    at_ms: u64,
    text: String,
    /// A message's place, or what became of a request.
    detail: String,
}

impl FailureDetails {
    pub(super) fn add_picture(&mut self, caption: String, jpeg: &[u8]) {
        let picture = StepPicture { caption, jpeg: BASE64_STANDARD.encode(jpeg) };
        push(&mut self.pictures, picture, MAX_PICTURES);
    }

    pub(super) fn add(&mut self, monitored: &Monitored, masker: &Masker) {
        let (list, at_ms, text, detail) = match monitored {
            // Chromium also logs each failed request, which has its own list.
            Monitored::Console { at_ms, message, .. }
                if ConsoleMessage::severity(&message.level) == 0
                    && !message.text.starts_with("Failed to load resource") =>
            {
                let place = mask_url(masker, &message.place);
                (&mut self.console, *at_ms, mask_text(masker, &message.text), place)
            }
            Monitored::Request(request) if request.has_failed() => {
                let exchange = &request.exchange;
                let outcome = match (exchange.status, &exchange.failure) {
                    (Some(status @ 400..), _) => format!("{status} {}", exchange.status_text),
                    (_, Some(failure)) if failure.contains("BLOCKED_BY_CLIENT") => {
                        "not sent: Refrain stopped it".into()
                    }
                    (_, Some(failure)) => failure.clone(),
                    (_, None) => "no response yet".into(),
                };
                let text = format!("{} {}", exchange.method, mask_url(masker, &exchange.url));
                (&mut self.requests, request.at_ms, text, masker.mask(outcome.trim()))
            }
            _ => return,
        };
        let (text, detail) = (shorten(&text, 2000), shorten(&detail, 300));
        push(list, Entry { at_ms: at_ms as u64, text, detail }, MAX_ENTRIES);
    }
}

fn push<T>(list: &mut VecDeque<T>, item: T, limit: usize) {
    if list.len() == limit {
        list.pop_front();
    }
    list.push_back(item);
}
