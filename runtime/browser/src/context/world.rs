//! Calls our scripts in a frame's isolated world, which the page cannot see or change.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::protocol::{CdpError, CdpResult, CdpSession, Evaluated, NodeRef, RemoteObject};

pub(crate) const WORLD_NAME: &str = "refrain";

/// The text of these files in `src/page`, joined.
macro_rules! page_scripts {
    ($($name:literal)*) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/page/", $name))),*)
    };
}
pub(crate) use page_scripts;

/// They share one scope. `api.js` lists what can be called.
const SCRIPTS: &str = page_scripts! {
    "dom/tree.js" "dom/aria.js" "locate/lookup.js" "locate/filters.js" "locate/loop_items.js"
    "dom/markup.js" "locate/fingerprint.js" "input/hit_test.js" "secrets/values.js"
    "secrets/tracking.js" "secrets/attributes.js" "secrets/entry.js" "input/guard.js"
    "input/fields.js" "input/press_or_edit.js" "approval/element_context.js"
    "approval/stable_text.js" "locate/diagnose.js" "dom/waits.js" "dom/virtual_scroll.js"
    "dom/tables.js" "storage.js" "http.js" "api.js"
};

pub(crate) fn world_script(extra: &str) -> String {
    format!(
        "(() => {{ 'use strict'; if (typeof globalThis.refrain === 'function') return void globalThis.refrain('watchDocument');\n{SCRIPTS}{extra}}})()"
    )
}

#[derive(Clone)]
pub(crate) struct World {
    pub session: CdpSession,
    pub id: i64,
    /// Unlike `id`, never reused by another process.
    pub unique_id: String,
}

impl World {
    /// Calls a function of `api.js`. `arguments` is a tuple, or `()` for none.
    pub async fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: impl Serialize,
    ) -> CdpResult<T> {
        let result = self.evaluate(function, arguments, None).await?;
        let json = result.value.as_ref().and_then(Value::as_str).ok_or_else(gone)?;
        serde_json::from_str(json).map_err(|error| CdpError::Broken(format!("{function}: {error}")))
    }

    /// Sends a call at once, so that calls keep their order, and waits for no reply.
    pub fn fire(&self, function: &str, arguments: impl Serialize) {
        let _ = futures_util::FutureExt::now_or_never(self.evaluate(function, arguments, None));
    }

    /// Calls a function that returns a node.
    pub async fn node(&self, function: &str, arguments: impl Serialize) -> CdpResult<String> {
        self.evaluate(function, arguments, None).await?.object_id.ok_or_else(gone)
    }

    /// Like `node`, but returns it as the page's own world sees it.
    pub async fn page_node(&self, function: &str, arguments: impl Serialize) -> CdpResult<String> {
        let object = NodeRef::Object(self.node(function, arguments).await?);
        let node = self.session.describe_node(object, 0).await?.node.backend_node_id;
        self.session.resolve_node(node, None).await?.result.object_id.ok_or_else(gone)
    }

    /// Calls a function with a node that only the protocol can reach, as its last argument.
    pub async fn call_with_node(
        &self,
        function: &str,
        arguments: impl Serialize,
        node: i64,
    ) -> CdpResult<()> {
        let object = self.session.resolve_node(node, Some(self.id)).await?.result.object_id;
        self.evaluate(function, arguments, Some(object.ok_or_else(gone)?)).await.map(drop)
    }

    async fn evaluate(
        &self,
        function: &str,
        arguments: impl Serialize,
        node: Option<String>,
    ) -> CdpResult<RemoteObject> {
        let mut values = vec![Value::from(function)];
        if let Value::Array(given) =
            serde_json::to_value(arguments).map_err(|error| CdpError::Broken(error.to_string()))?
        {
            values.extend(given);
        }
        let source = "(...args) => refrain(...args)";
        let call = self.session.call_function(&self.unique_id, source, values, node);
        let Evaluated { result, exception_details } = call.await?;
        match (exception_details, &result.description) {
            (None, _) => Ok(result),
            // A new page's world is announced just before our scripts run in it.
            (Some(_), Some(text)) if text.contains("refrain is not") => Err(gone()),
            (Some(_), text) => {
                let line = text.as_deref().and_then(|text| text.lines().next()).unwrap_or_default();
                Err(CdpError::Broken(format!("{function}: {line}")))
            }
        }
    }
}

pub(crate) fn gone() -> CdpError {
    CdpError::Refused("the page changed".into())
}
