//! Calls our scripts in a frame's isolated world, which the page cannot see or change.

use chromiumoxide_cdp::cdp::browser_protocol::dom::{
    BackendNodeId, DescribeNodeParams, ResolveNodeParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, ExecutionContextId, RemoteObjectId,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::transport::{Fault, Session};

pub(crate) const NAME: &str = "refrain";

/// They share one scope. `api.js` lists what can be called.
const SCRIPTS: &str = concat!(
    include_str!("page/tree.js"),
    include_str!("page/aria.js"),
    include_str!("page/locate.js"),
    include_str!("page/pick.js"),
    include_str!("page/markup.js"),
    include_str!("page/fingerprint.js"),
    include_str!("page/aim.js"),
    include_str!("page/secrets.js"),
    include_str!("page/secret_fields.js"),
    include_str!("page/secret_markup.js"),
    include_str!("page/secret_entry.js"),
    include_str!("page/guard.js"),
    include_str!("page/fields.js"),
    include_str!("page/presses.js"),
    include_str!("page/scene.js"),
    include_str!("page/scene_text.js"),
    include_str!("page/diagnose.js"),
    include_str!("page/waits.js"),
    include_str!("page/sweep.js"),
    include_str!("page/tables.js"),
    include_str!("page/storage.js"),
    include_str!("page/call.js"),
    include_str!("page/api.js"),
);

pub(crate) fn script(extra: &str) -> String {
    format!(
        "(() => {{ 'use strict'; if (typeof globalThis.refrain === 'function') return void globalThis.refrain('watchDocument');\n{SCRIPTS}{extra}}})()"
    )
}

#[derive(Clone)]
pub(crate) struct World {
    pub session: Session,
    pub id: i64,
    /// Unlike `id`, never reused by another process.
    pub unique_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Evaluated {
    #[serde(alias = "object")]
    result: Remote,
    exception_details: Option<serde::de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Remote {
    value: Option<Value>,
    object_id: Option<RemoteObjectId>,
    description: Option<String>,
}

impl World {
    /// Calls a function of `api.js`. `arguments` is a tuple, or `()` for none.
    pub async fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: impl Serialize,
    ) -> Result<T, Fault> {
        let result = self.evaluate(function, arguments, None).await?;
        let json = result.value.as_ref().and_then(Value::as_str).ok_or_else(gone)?;
        serde_json::from_str(json).map_err(|error| Fault::Broken(format!("{function}: {error}")))
    }

    /// Sends a call at once, so that calls keep their order, and waits for no reply.
    pub fn fire(&self, function: &str, arguments: impl Serialize) {
        let _ = futures_util::FutureExt::now_or_never(self.evaluate(function, arguments, None));
    }

    /// Calls a function that gives a node.
    pub async fn node(
        &self,
        function: &str,
        arguments: impl Serialize,
    ) -> Result<RemoteObjectId, Fault> {
        self.evaluate(function, arguments, None).await?.object_id.ok_or_else(gone)
    }

    /// Like `node`, but gives it as the page's own world sees it.
    pub async fn page_node(
        &self,
        function: &str,
        arguments: impl Serialize,
    ) -> Result<RemoteObjectId, Fault> {
        let object_id = Some(self.node(function, arguments).await?);
        let described: Value = self
            .session
            .send_as(DescribeNodeParams { object_id, depth: Some(0), ..Default::default() })
            .await?;
        let backend_node_id = described["node"]["backendNodeId"].as_i64().map(BackendNodeId::new);
        let resolved: Evaluated = self
            .session
            .send_as(ResolveNodeParams { backend_node_id, ..Default::default() })
            .await?;
        resolved.result.object_id.ok_or_else(gone)
    }

    /// Calls a function with a node that only the protocol can reach, as its last argument.
    pub async fn hand_over(
        &self,
        function: &str,
        arguments: impl Serialize,
        node: BackendNodeId,
    ) -> Result<(), Fault> {
        let resolve = ResolveNodeParams {
            backend_node_id: Some(node),
            execution_context_id: Some(ExecutionContextId::new(self.id)),
            ..Default::default()
        };
        let resolved: Evaluated = self.session.send_as(resolve).await?;
        self.evaluate(function, arguments, Some(resolved.result.object_id.ok_or_else(gone)?))
            .await
            .map(drop)
    }

    async fn evaluate(
        &self,
        function: &str,
        arguments: impl Serialize,
        node: Option<RemoteObjectId>,
    ) -> Result<Remote, Fault> {
        let mut values = vec![Value::from(function)];
        if let Value::Array(given) =
            serde_json::to_value(arguments).map_err(|error| Fault::Broken(error.to_string()))?
        {
            values.extend(given);
        }
        let values = values
            .into_iter()
            .map(|value| CallArgument { value: Some(value), ..Default::default() });
        let call =
            CallFunctionOnParams {
                arguments: Some(
                    values
                        .chain(node.map(|node| CallArgument {
                            object_id: Some(node),
                            ..Default::default()
                        }))
                        .collect(),
                ),
                unique_context_id: Some(self.unique_id.clone()),
                await_promise: Some(true),
                ..CallFunctionOnParams::new("(...args) => refrain(...args)")
            };
        let Evaluated { result, exception_details } = self.session.send_as(call).await?;
        match (exception_details, &result.description) {
            (None, _) => Ok(result),
            // A new page's world is announced just before our scripts run in it.
            (Some(_), Some(text)) if text.contains("refrain is not") => Err(gone()),
            (Some(_), text) => Err(Fault::Broken(format!(
                "{function}: {}",
                text.as_deref().and_then(|text| text.lines().next()).unwrap_or_default()
            ))),
        }
    }
}

pub(crate) fn gone() -> Fault {
    Fault::Refused("the page changed".into())
}

#[cfg(test)]
mod tests {
    /// A second function of one name would silently replace the first.
    #[test]
    fn page_scripts_declare_each_function_once() {
        let all = [super::SCRIPTS, crate::live::SCRIPTS].concat();
        let declaration = regex::Regex::new(r"(?m)^(?:async )?function\*? (\w+)").unwrap();
        let mut seen = std::collections::HashSet::new();
        for name in declaration.captures_iter(&all) {
            assert!(seen.insert(name[1].to_owned()), "`{}` is declared twice", &name[1]);
        }
    }
}
