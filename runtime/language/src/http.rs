//! HTTP requests and WebSocket messages: how they are parsed, classified and matched by rules.

pub mod address;
pub mod fetch;
pub mod fields;
pub mod graphql;
pub mod pattern;
pub mod request;
pub mod site;
pub mod site_rules;
#[doc(hidden)]
pub mod vocabulary;

/// Whether the address is a loopback address or `localhost`.
#[doc(hidden)]
pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}
