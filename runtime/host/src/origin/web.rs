//! Fetches a macro from an address, unless anyone on the way could change it unnoticed.

use std::time::Duration;

use refrain_language::http::is_loopback;
use refrain_language::{Error, Result};
use ureq::config::ConfigBuilder;
use ureq::typestate::AgentScope;
use url::Url;

use crate::Macro;

const FETCH_TIMEOUT: Duration = Duration::from_secs(300);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// What began over https never goes on over plain http.
pub(super) fn settings(url: &Url) -> ConfigBuilder<AgentScope> {
    let settings = ureq::Agent::config_builder()
        .https_only(url.scheme() == "https")
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(FETCH_TIMEOUT));
    if is_loopback(url) { settings.proxy(None) } else { settings }
}

pub(super) fn fetch(url: &Url, is_pinned: bool) -> Result<Vec<u8>> {
    if url.scheme() == "http" && !is_pinned && !is_loopback(url) {
        return Err(Error::input("over plain http, anyone on the way could change the macro")
            .hint("Use https, or pin it with --sha256."));
    }
    // A redirect could lead from loopback to plain http anywhere.
    let may_move = is_pinned || url.scheme() == "https";
    let settings = if may_move { settings(url) } else { settings(url).max_redirects(0) };
    let response = settings.build().new_agent().get(url.as_str()).call();
    if !may_move && response.as_ref().is_ok_and(|response| response.status().is_redirection()) {
        return Err(Error::input("the address redirects, which over plain http is not followed")
            .hint("Give the final address, or pin the macro with --sha256."));
    }
    let body = response.and_then(|mut response| {
        response.body_mut().with_config().limit(Macro::MAX_BYTES).read_to_vec()
    });
    body.map_err(|error| {
        // The library's own message may quote the address.
        let cause = error.to_string().replace(url.as_str(), "it");
        Error::input(format!(
            "the macro cannot be fetched from {}: {cause}",
            url.origin().ascii_serialization()
        ))
        .hint("Check the address, or download the file and add that.")
    })
}
