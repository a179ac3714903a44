//! Commands that change what a page is told about its browser, screen and network.

use std::collections::BTreeMap;

use chromiumoxide_cdp::cdp::browser_protocol::emulation::{
    self, MediaFeature, SetUserAgentOverrideParams, UserAgentBrandVersion, UserAgentMetadata,
};
use chromiumoxide_cdp::cdp::browser_protocol::network;

use super::{Ack, CdpSession};

const PHONE_AGENT: &str = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 Mobile Safari/537.36";

impl CdpSession {
    pub fn emulate_focus(&self) {
        self.fire(emulation::SetFocusEmulationEnabledParams::new(true));
    }

    /// A `scale` of 0 keeps the screen's own pixel ratio.
    pub fn set_viewport(&self, (width, height): (u32, u32), scale: f64, is_mobile: bool) -> Ack {
        self.send(emulation::SetDeviceMetricsOverrideParams::new(width, height, scale, is_mobile))
    }

    pub fn emulate_phone(&self) {
        drop(self.set_viewport((412, 839), 2.625, true));
        self.fire(emulation::SetTouchEmulationEnabledParams::new(true));
        self.fire(SetUserAgentOverrideParams::new(PHONE_AGENT));
    }

    pub fn set_user_agent(&self, agent: Option<&str>, languages: &[String]) {
        self.fire(SetUserAgentOverrideParams {
            accept_language: Some(languages.join(",")).filter(|tags| !tags.is_empty()),
            user_agent_metadata: agent.and_then(client_hints),
            platform: agent.map(|agent| platform_of(agent).1.to_owned()),
            // An empty string keeps the browser's own user agent.
            ..SetUserAgentOverrideParams::new(agent.unwrap_or_default())
        });
    }

    pub fn set_locale(&self, language: &str) {
        self.fire(emulation::SetLocaleOverrideParams { locale: Some(language.replace('-', "_")) });
    }

    pub fn set_timezone(&self, zone: &str) -> Ack {
        self.send(emulation::SetTimezoneOverrideParams::new(zone))
    }

    /// The key `media` holds the media type, and the others are media features.
    pub fn emulate_media(&self, media: &BTreeMap<String, String>) -> Ack {
        let features = media.iter().filter(|(name, _)| *name != "media");
        self.send(emulation::SetEmulatedMediaParams {
            media: Some(media.get("media").cloned().unwrap_or_default()),
            features: Some(features.map(|(name, value)| MediaFeature::new(name, value)).collect()),
        })
    }

    /// One command affects requests, and the other `navigator.onLine`.
    pub fn set_offline(&self, is_offline: bool) -> [Ack; 2] {
        let all = vec![network::NetworkConditions::new("", 0.0, -1.0, -1.0)];
        [
            self.send(network::EmulateNetworkConditionsByRuleParams::new(is_offline, all)),
            self.send(network::OverrideNetworkStateParams::new(is_offline, 0.0, -1.0, -1.0)),
        ]
    }
}

/// The system's name in client hints, and in `navigator.platform`.
fn platform_of(agent: &str) -> (&'static str, &'static str) {
    let known = [
        ("Windows", ("Windows", "Win32")),
        ("Macintosh", ("macOS", "MacIntel")),
        ("Android", ("Android", "Linux armv81")),
    ];
    let found = known.into_iter().find(|(word, _)| agent.contains(word));
    found.map_or(("Linux", "Linux x86_64"), |(_, names)| names)
}

/// Without these, a browser with another agent sends no `Sec-CH-UA` at all.
fn client_hints(agent: &str) -> Option<UserAgentMetadata> {
    let version = agent.split_once("Chrome/")?.1.split('.').next()?;
    let brands = [("Chromium", version), ("Not A Brand", "99")];
    let brands = brands.map(|(brand, version)| UserAgentBrandVersion::new(brand, version));
    let hints = UserAgentMetadata::builder().brands(brands).platform(platform_of(agent).0);
    let hints = hints.platform_version("").architecture("").model("");
    hints.mobile(agent.contains("Mobile")).build().ok()
}
