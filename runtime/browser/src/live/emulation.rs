//! The screen, the media features and the network that a live context's pages are shown.

use std::collections::BTreeMap;

use chromiumoxide_cdp::cdp::browser_protocol::emulation::{
    MediaFeature, SetDeviceMetricsOverrideParams, SetEmulatedMediaParams,
    SetTouchEmulationEnabledParams, SetUserAgentOverrideParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::{
    EmulateNetworkConditionsByRuleParams, NetworkConditions, OverrideNetworkStateParams,
};

use crate::transport::Session;

const PHONE_AGENT: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Mobile Safari/537.36";

#[derive(Clone, Default)]
pub(crate) struct Emulation {
    /// By feature, and the type under `media`.
    pub media: BTreeMap<String, String>,
    pub is_offline: bool,
}

impl Emulation {
    /// A worker refuses the part that is about media, which does no harm.
    pub fn apply(&self, session: &Session) -> impl Future<Output = ()> + use<> {
        let features = self.media.iter().filter(|(name, _)| *name != "media");
        let media = session.send(SetEmulatedMediaParams {
            media: Some(self.media.get("media").cloned().unwrap_or_default()),
            features: Some(features.map(|(name, value)| MediaFeature::new(name, value)).collect()),
        });
        let everything = vec![NetworkConditions::new("", 0.0, -1.0, -1.0)];
        let requests =
            session.send(EmulateNetworkConditionsByRuleParams::new(self.is_offline, everything));
        let navigator =
            session.send(OverrideNetworkStateParams::new(self.is_offline, 0.0, -1.0, -1.0));
        async move { drop(tokio::join!(media, requests, navigator)) }
    }

    pub fn is_default(&self) -> bool {
        self.media.is_empty() && !self.is_offline
    }
}

/// A window's own size stands, unless it is to show a phone's page.
pub(crate) fn set_screen(tab: &Session, is_mobile: bool, is_headed: bool) {
    if is_mobile {
        tab.fire(SetDeviceMetricsOverrideParams::new(412, 839, 2.625, true));
        tab.fire(SetTouchEmulationEnabledParams::new(true));
        tab.fire(SetUserAgentOverrideParams::new(PHONE_AGENT));
    } else if !is_headed {
        tab.fire(SetDeviceMetricsOverrideParams::new(1280, 720, 1, false));
    }
}
