//! Commands for the browser, its contexts and its targets (tabs, frames and workers).

use std::path::Path;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    self, BrowserContextId, PermissionDescriptor, PermissionSetting, SetDownloadBehaviorBehavior,
};
use chromiumoxide_cdp::cdp::browser_protocol::{system_info, target};
use serde_json::Value;

use super::{Ack, CdpResult, CdpSession};

impl CdpSession {
    /// Attaches to each new child target, which stays paused until [`resume`](Self::resume).
    pub fn auto_attach(&self) -> Ack {
        let command = target::SetAutoAttachParams::new(true, true);
        self.send(target::SetAutoAttachParams { flatten: Some(true), ..command })
    }

    /// Creates a context whose traffic all goes to `proxy`, and returns its id.
    pub async fn create_context(&self, proxy: &str) -> CdpResult<String> {
        let reply = self.send(target::CreateBrowserContextParams {
            proxy_server: Some(proxy.to_owned()),
            proxy_bypass_list: Some("<-loopback>".into()),
            dispose_on_detach: Some(true),
            ..Default::default()
        });
        reply.await.map(|new: target::CreateBrowserContextReturns| new.browser_context_id.into())
    }

    pub fn dispose_context(&self, id: &str) {
        self.fire(target::DisposeBrowserContextParams::new(id.to_owned()));
    }

    /// Opens a blank tab, and returns its id.
    pub async fn create_tab(&self, context: Option<&str>, is_behind: bool) -> CdpResult<String> {
        let reply = self.send(target::CreateTargetParams {
            browser_context_id: context.map(BrowserContextId::new),
            new_window: is_behind.then_some(true),
            background: is_behind.then_some(true),
            ..target::CreateTargetParams::new("about:blank")
        });
        reply.await.map(|new: target::CreateTargetReturns| new.target_id.into())
    }

    pub fn close_tab(&self, id: &str) {
        self.fire(target::CloseTargetParams::new(id.to_owned()));
    }

    pub async fn has_opener(&self, tab: &str) -> CdpResult<bool> {
        let target_id = Some(tab.to_owned().into());
        let reply: Value = self.send(target::GetTargetInfoParams { target_id }).await?;
        Ok(reply["targetInfo"]["openerId"].is_string())
    }

    pub fn set_downloads(&self, context: Option<&str>, is_allowed: bool, folder: &Path) -> Ack {
        use SetDownloadBehaviorBehavior::{AllowAndName, Deny};
        self.send(browser::SetDownloadBehaviorParams {
            behavior: if is_allowed { AllowAndName } else { Deny },
            browser_context_id: context.map(BrowserContextId::new),
            download_path: Some(folder.to_string_lossy().into_owned()),
            events_enabled: Some(true),
        })
    }

    pub fn set_permission(&self, context: Option<&str>, name: &str, is_granted: bool) -> Ack {
        let to = if is_granted { PermissionSetting::Granted } else { PermissionSetting::Denied };
        self.send(browser::SetPermissionParams {
            browser_context_id: context.map(BrowserContextId::new),
            ..browser::SetPermissionParams::new(PermissionDescriptor::new(name), to)
        })
    }

    /// The browser's program and flags, with those that a wrapper script has added.
    pub async fn command_line(&self) -> CdpResult<String> {
        let reply: Value = self.send(system_info::GetInfoParams::default()).await?;
        Ok(reply["commandLine"].as_str().unwrap_or_default().to_owned())
    }

    pub fn close_browser(&self) {
        self.fire(browser::CloseParams::default());
    }
}
