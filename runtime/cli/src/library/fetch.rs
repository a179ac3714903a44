//! Fetches a macro from an address, unless anyone on the way could change it unnoticed.

use std::time::Duration;

use refrain_host::Macro;
use refrain_language::{Error, Result};
use url::Url;

const FETCH_TIMEOUT: Duration = Duration::from_secs(300);

pub fn fetch(url: &Url, is_pinned: bool) -> Result<Vec<u8>> {
    let is_loopback = refrain_language::http::is_loopback(url);
    if url.scheme() == "http" && !is_pinned && !is_loopback {
        return Err(Error::input("over plain http, anyone on the way could change the macro")
            .hint("Use https, or pin it with --sha256."));
    }
    let settings = ureq::Agent::config_builder()
        .https_only(url.scheme() == "https")
        .timeout_global(Some(FETCH_TIMEOUT));
    // A redirect could lead from loopback to plain http anywhere.
    let may_move = is_pinned || url.scheme() == "https";
    let settings = if may_move { settings } else { settings.max_redirects(0) };
    let agent = if is_loopback { settings.proxy(None) } else { settings }.build().new_agent();
    let response = agent.get(url.as_str()).call();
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
