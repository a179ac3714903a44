//! Recognises GraphQL queries, which are sent by POST but only read.

use graphql_parser::query::{Definition, OperationDefinition, parse_query};
use serde::Deserialize;
use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};

use crate::Request;

/// A longer body is treated as a write, unread.
const MAX_BODY: usize = 1 << 20;

/// GraphQL's own keys. An unknown or repeated one fails to parse.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Payload {
    query: String,
    #[serde(default, rename = "operationName")]
    _name: IgnoredAny,
    #[serde(default, rename = "variables")]
    _variables: IgnoredAny,
    #[serde(default, rename = "extensions")]
    extensions: serde_json::Value,
}

/// Whether this holds nothing but queries, for a path that ends in `graphql` or is one of `paths`.
pub fn is_query(request: &Request, paths: &[String]) -> bool {
    let (path, body) = (request.url.path(), request.body());
    let is_endpoint = path.trim_end_matches('/').ends_with("graphql")
        || paths.iter().any(|listed| listed == path);
    // Servers also take the operation from the URL, and may prefer it.
    let overridden = request
        .url
        .query_pairs()
        .any(|(key, _)| !matches!(&*key, "operationName" | "opname" | "op"));
    let is_form = request
        .header("content-type")
        .is_some_and(|kind| kind.to_ascii_lowercase().contains("form"));
    if request.method != "POST"
        || request.method_override().is_some()
        || !is_endpoint
        || overridden
        || is_form
    {
        return false;
    }
    if body.is_partial || body.bytes.len() > MAX_BODY {
        return false;
    }
    let objects = match serde_json::from_slice::<Vec<&serde_json::value::RawValue>>(&body.bytes) {
        Ok(batch) => batch.iter().map(|raw| raw.get().as_bytes()).collect(),
        Err(_) => vec![body.bytes.trim_ascii_start()],
    };
    // serde would also read a struct from an array.
    let read = |json: &[u8]| {
        serde_json::from_slice::<Payload>(json).ok().filter(|_| json.starts_with(b"{"))
    };
    !objects.is_empty()
        && objects
            .into_iter()
            .all(|json| read(json).is_some_and(|operation| operation.only_queries()))
}

impl Payload {
    fn only_queries(&self) -> bool {
        // A server may run the stored operation in place of the text, unless they are one and the same.
        let hash = format!("{:x}", Sha256::digest(&self.query));
        let is_stored = self
            .extensions
            .get("persistedQuery")
            .is_some_and(|stored| stored["sha256Hash"] != hash.as_str());
        !is_stored
            && parse_query::<&str>(&self.query).is_ok_and(|document| {
                document.definitions.iter().all(|definition| {
                    matches!(
                        definition,
                        Definition::Fragment(_)
                            | Definition::Operation(
                                OperationDefinition::Query(_)
                                    | OperationDefinition::SelectionSet(_)
                            )
                    )
                })
            })
    }
}
