//! Proves that a context's traffic goes through its relay, as a policy can overrule our flags.
//!
//! The browser is told to load one of the relay's own ports. If it uses the relay, the relay is
//! asked for that address, and refuses. If it does not, the address is still on this machine.

use std::time::Duration;

use parking_lot::Mutex;
use refrain_language::{Code, Error, Result};

use super::{LOOPBACK, Traffic};
use crate::protocol::{CdpError, CdpSession};

const TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Probe {
    port: u16,
    /// The kinds of traffic whose probe has arrived.
    arrived: Mutex<Vec<Traffic>>,
}

impl Probe {
    pub(super) fn new(port: u16) -> Self {
        Self { port, arrived: Mutex::default() }
    }

    /// Notes a connection if it is a probe, and says whether it is.
    pub(super) fn note(&self, host: &str, port: u16, traffic: Traffic) -> bool {
        let (is_probe, mut arrived) = (host == LOOPBACK && port == self.port, self.arrived.lock());
        if is_probe && !arrived.contains(&traffic) {
            arrived.push(traffic);
        }
        is_probe
    }

    /// `session` and `tab` are those of one of the context's tabs.
    pub async fn verify(&self, session: &CdpSession, tab: &str) -> Result<()> {
        let probe = |scheme, traffic| self.probe(session, tab, scheme, traffic);
        tokio::try_join!(probe("http", Traffic::Http), probe("https", Traffic::Https)).map(drop)
    }

    async fn probe(
        &self,
        session: &CdpSession,
        tab: &str,
        scheme: &str,
        traffic: Traffic,
    ) -> Result<()> {
        let loading = session.load_resource(tab, format!("{scheme}://{LOOPBACK}:{}/", self.port));
        let result = match tokio::time::timeout(TIMEOUT, loading).await {
            _ if self.arrived.lock().contains(&traffic) => return Ok(()),
            Ok(Ok(reply)) => {
                reply["resource"]["netErrorName"].as_str().unwrap_or("no error").into()
            }
            Ok(Err(CdpError::Refused(why))) => why,
            Ok(Err(error)) => return Err(error.into()),
            Err(_) => "no response".into(),
        };
        Err(Error::new(
            Code::NoBrowser,
            format!(
                "the browser does not send its traffic through Refrain's relay, so its writes cannot be guarded (a test request ended with {result})"
            ),
        )
        .hint(BYPASS_HINT))
    }
}

pub(crate) const BYPASS_HINT: &str = "A managed proxy policy (see chrome://policy) or a script that starts the browser overrides \
     Refrain's proxy settings. Remove it, set REFRAIN_BROWSER to a Chromium that it does not cover, or leave out --profile. \
     To use a proxy, pass --proxy.";
