//! Takes a context's requests to the run's gate or, during a pause, to that of its session.

use async_trait::async_trait;
use parking_lot::Mutex;
use refrain_browser::{Interceptor, Paused, Verdict};
use refrain_language::{Capability, Code, Error};

use crate::gate::Gate;

pub(crate) struct Switch {
    run: Gate,
    session: Mutex<Option<Gate>>,
    /// The failure that the run is paused at.
    pub(super) failure: Mutex<Option<Error>>,
}

/// Shuts the session's gate when the pause ends in any way.
pub(super) struct Lent<'a>(&'a Switch);

impl Switch {
    pub fn new(run: Gate) -> Self {
        Self { run, session: Mutex::default(), failure: Mutex::default() }
    }

    pub(super) fn lend(&self, session: Gate) -> Lent<'_> {
        *self.session.lock() = Some(session);
        Lent(self)
    }

    /// A run that is closed while it is paused at a failure has ended by that failure.
    pub fn cause_of(&self, error: Error) -> Error {
        let is_closing = matches!(error.code, Code::Interrupted | Code::Browser);
        self.failure.lock().take().filter(|_| is_closing).unwrap_or(error)
    }

    /// A run that has stopped refuses everything, whoever has its page.
    fn current(&self) -> Gate {
        let session = self.session.lock().clone().filter(|_| self.run.check().is_ok());
        session.unwrap_or_else(|| self.run.clone())
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        self.0.session.lock().take().iter().for_each(Gate::shut);
    }
}

#[async_trait]
impl Interceptor for Switch {
    async fn admits(&self, host: &str, port: u16, is_websocket: bool) -> bool {
        self.current().admits(host, port, is_websocket).await
    }

    async fn judge(&self, paused: Paused) -> Verdict {
        self.current().judge(paused).await
    }

    /// It is decided once for a context, and a pause may come at any time.
    fn holds_messages(&self) -> bool {
        self.run.rules.code.manifest.can(Capability::Websocket)
    }

    fn message_escaped(&self) {
        self.current().message_escaped();
        self.run.message_escaped();
    }
}
