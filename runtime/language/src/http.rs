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
