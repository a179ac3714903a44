//! A tab's console, since its page loaded.

use std::collections::VecDeque;

use refrain_language::session::operation::ConsoleMessage;

const MAX_MESSAGES: usize = 1000;
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Console {
    pub messages: VecDeque<ConsoleMessage>,
    pub errors: usize,
    pub warnings: usize,
    bytes: usize,
}

impl Console {
    pub fn add(&mut self, message: ConsoleMessage) {
        let size = |message: &ConsoleMessage| message.text.len() + message.place.len();
        self.errors += usize::from(ConsoleMessage::severity(&message.level) == 0);
        self.warnings += usize::from(message.level == "warning");
        self.bytes += size(&message);
        self.messages.push_back(message);
        while self.messages.len() > MAX_MESSAGES || self.bytes > MAX_BYTES {
            self.bytes -= self.messages.pop_front().as_ref().map_or(self.bytes, size);
        }
    }
}
