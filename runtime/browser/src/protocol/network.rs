//! Commands for paused requests, response bodies and cookies.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{self, HeaderEntry};
use chromiumoxide_cdp::cdp::browser_protocol::network::{self, CookieParam, ErrorReason};
use chromiumoxide_cdp::cdp::browser_protocol::storage;
use refrain_language::session::storage::Cookie;
use serde::Deserialize;
use serde_json::Value;

use super::transport::Reply;
use super::{Ack, CdpError, CdpResult, CdpSession};

const COOKIE_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) type Headers = Vec<(String, String)>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ResponseBody {
    pub body: String,
    pub base64_encoded: bool,
}

impl ResponseBody {
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        let Self { body, base64_encoded } = self;
        if base64_encoded { BASE64_STANDARD.decode(body).ok() } else { Some(body.into_bytes()) }
    }
}

impl CdpSession {
    /// Turns on network events. The browser keeps responses, and reports request bodies, up to these sizes.
    pub fn enable_network(&self, max_response: i64, max_request: i64) {
        self.fire(network::EnableParams {
            max_total_buffer_size: Some(4 * max_response),
            max_resource_buffer_size: Some(max_response),
            max_post_data_size: Some(max_request),
            // Otherwise a body is lost as soon as its page is left.
            enable_durable_messages: Some(max_response > 0),
            ..Default::default()
        });
    }

    pub fn pause_all_requests(&self) -> Ack {
        self.send(fetch::EnableParams::default())
    }

    /// `headers` replace all of the request's. With `pauses_again`, its response is paused too.
    pub fn continue_request(&self, id: &str, headers: Option<Headers>, pauses_again: bool) -> Ack {
        self.send(fetch::ContinueRequestParams {
            headers: headers.map(header_entries),
            intercept_response: pauses_again.then_some(true),
            ..fetch::ContinueRequestParams::new(id.to_owned())
        })
    }

    /// A navigation is aborted, which keeps the old page instead of showing an error page.
    pub fn fail_request(&self, id: String, is_navigation: bool) {
        let reason =
            if is_navigation { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
        self.fire(fetch::FailRequestParams::new(id, reason));
    }

    pub fn fulfill_request(&self, id: String, status: u16, headers: Headers, body: &[u8]) {
        self.fire(fetch::FulfillRequestParams {
            response_headers: Some(header_entries(headers)),
            body: Some(BASE64_STANDARD.encode(body).into()),
            ..fetch::FulfillRequestParams::new(id, status)
        });
    }

    pub fn paused_response_body(&self, id: &str) -> Reply<ResponseBody> {
        self.send(fetch::GetResponseBodyParams::new(id.to_owned()))
    }

    pub fn response_body(&self, network_id: &str) -> Reply<ResponseBody> {
        self.send(network::GetResponseBodyParams::new(network_id.to_owned()))
    }

    /// DevTools makes this request itself, so it is not paused and no page or event shows it.
    pub fn load_resource(&self, frame: &str, url: String) -> Reply<Value> {
        let options =
            network::LoadNetworkResourceOptions { disable_cache: true, include_credentials: false };
        let frame_id = Some(frame.to_owned().into());
        self.send(network::LoadNetworkResourceParams { frame_id, url, options })
    }

    pub fn bypass_service_workers(&self) -> Ack {
        self.send(network::SetBypassServiceWorkerParams::new(true))
    }

    /// A context's cookies, in the form in which they can be set again.
    pub async fn cookies(&self, context: Option<&str>) -> CdpResult<Vec<CookieParam>> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<CookieParam>,
        }
        let browser_context_id = context.map(BrowserContextId::new);
        let mut jar: Jar =
            from_network_process(self.send(storage::GetCookiesParams { browser_context_id }))
                .await?;
        // A session cookie is reported with an expiry of -1, which would delete it.
        for cookie in &mut jar.cookies {
            cookie.expires.take_if(|time| *time.inner() <= 0.0);
        }
        Ok(jar.cookies)
    }

    /// A context's cookies, in the form of a storage state file.
    pub async fn storage_cookies(&self, context: Option<&str>) -> CdpResult<Vec<Cookie>> {
        let browser_context_id = context.map(BrowserContextId::new);
        let mut jar: Value = self.send(storage::GetCookiesParams { browser_context_id }).await?;
        let cookies = jar["cookies"].as_array_mut().into_iter().flatten().filter_map(|cookie| {
            let partition = cookie["partitionKey"].take();
            cookie["partitionKey"] = partition["topLevelSite"].clone();
            cookie["_crHasCrossSiteAncestor"] = partition["hasCrossSiteAncestor"].clone();
            let read = serde_json::from_value(cookie.take());
            read.inspect_err(|_| tracing::warn!("a cookie cannot be read, and is left out")).ok()
        });
        Ok(cookies.collect())
    }

    pub async fn set_cookies(
        &self,
        context: Option<&str>,
        mut cookies: Vec<CookieParam>,
    ) -> CdpResult<()> {
        // An empty list would be left out of the command, which the browser then refuses.
        if cookies.is_empty() {
            return Ok(());
        }
        // Chromium takes a `Secure` cookie from http://localhost, but refuses to set one with that source.
        for cookie in cookies.iter_mut().filter(|cookie| cookie.secure == Some(true)) {
            cookie.source_scheme = None;
        }
        let browser_context_id = context.map(BrowserContextId::new);
        let reply: Ack = self.send(storage::SetCookiesParams { cookies, browser_context_id });
        from_network_process(reply).await.map(drop)
    }

    /// Removes all that an origin has stored in this tab's context, except its session storage.
    pub fn clear_storage(&self, origin: &str) -> Ack {
        self.send(storage::ClearDataForOriginParams::new(origin, "all"))
    }

    /// Empties the cache of this tab's context, and the one that its renderer keeps in memory.
    pub async fn clear_cache(&self) -> CdpResult<()> {
        let clearing: Ack = self.send(network::ClearBrowserCacheParams::default());
        // Only turning the cache off empties the renderer's.
        let [off, on]: [Ack; 2] =
            [true, false].map(|is_off| self.send(network::SetCacheDisabledParams::new(is_off)));
        tokio::try_join!(clearing, off, on).map(drop)
    }

    pub fn clear_cookies(&self, context: Option<&str>) -> Ack {
        let browser_context_id = context.map(BrowserContextId::new);
        self.send(storage::ClearCookiesParams { browser_context_id })
    }
}

pub(crate) fn cookie_param(cookie: &Cookie) -> CookieParam {
    let text = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    CookieParam {
        url: cookie.url.as_ref().map(ToString::to_string),
        domain: text(&cookie.domain),
        path: text(&cookie.path),
        secure: Some(cookie.secure),
        http_only: Some(cookie.http_only),
        same_site: format!("{:?}", cookie.same_site).parse().ok(),
        expires: (cookie.expires >= 0.0).then(|| network::TimeSinceEpoch::new(cookie.expires)),
        partition_key: cookie.partition_key.as_ref().map(|site| {
            network::CookiePartitionKey::new(site, cookie.has_cross_site_ancestor.unwrap_or(true))
        }),
        ..CookieParam::new(&cookie.name, &cookie.value)
    }
}

fn header_entries(headers: Headers) -> Vec<HeaderEntry> {
    headers.into_iter().map(|(name, value)| HeaderEntry { name, value }).collect()
}

/// Cookies live in the browser's network process. If that dies during a command, no reply comes.
async fn from_network_process<T>(reply: Reply<T>) -> CdpResult<T> {
    let silent = || Err(CdpError::Broken("its network process gave no reply".into()));
    tokio::time::timeout(COOKIE_TIMEOUT, reply).await.unwrap_or_else(|_| silent())
}
