//! The media features and the network state that a session emulates.

use std::collections::BTreeMap;

use crate::protocol::CdpSession;

#[derive(Clone, Default)]
pub(crate) struct Emulation {
    /// By feature, and the type under `media`.
    pub media: BTreeMap<String, String>,
    pub is_offline: bool,
}

impl Emulation {
    /// A worker refuses the part that is about media, which does no harm.
    pub fn apply(&self, session: &CdpSession) -> impl Future<Output = ()> + use<> {
        let media = session.emulate_media(&self.media);
        let [requests, navigator] = session.set_offline(self.is_offline);
        async move { drop(tokio::join!(media, requests, navigator)) }
    }

    pub fn is_default(&self) -> bool {
        self.media.is_empty() && !self.is_offline
    }
}
