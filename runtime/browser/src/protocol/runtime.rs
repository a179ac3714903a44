//! Commands that run JavaScript and reach DOM nodes.

use chromiumoxide_cdp::cdp::browser_protocol::dom::{self, BackendNodeId};
use chromiumoxide_cdp::cdp::browser_protocol::{dom_debugger, log};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    self, CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::transport::Reply;
use super::{Ack, CdpResult, CdpSession};

/// A DOM node, by the id of a JavaScript object for it or by its backend id.
pub(crate) enum NodeRef {
    Object(String),
    Backend(i64),
}

impl NodeRef {
    fn ids(self) -> (Option<runtime::RemoteObjectId>, Option<BackendNodeId>) {
        match self {
            Self::Object(id) => (Some(id.into()), None),
            Self::Backend(id) => (None, Some(BackendNodeId::new(id))),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DomNode {
    pub backend_node_id: i64,
    pub shadow_root_type: Option<String>,
    pub child_node_count: Option<usize>,
    pub children: Option<Vec<DomNode>>,
    pub shadow_roots: Option<Vec<DomNode>>,
}

#[derive(Deserialize)]
pub(crate) struct Described {
    pub node: DomNode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evaluated {
    #[serde(alias = "object")]
    pub result: RemoteObject,
    pub exception_details: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RemoteObject {
    pub value: Option<Value>,
    pub object_id: Option<String>,
    pub description: Option<String>,
}

impl CdpSession {
    pub fn enable_runtime(&self) {
        self.fire(runtime::EnableParams::default());
    }

    pub fn enable_log(&self) {
        self.fire(log::EnableParams::default());
    }

    /// Lets a newly attached target run.
    pub fn resume(&self) {
        self.fire(runtime::RunIfWaitingForDebuggerParams::default());
    }

    /// Adds a global function that reports its calls to us, in the named world or else in all.
    pub fn add_binding(&self, name: &str, world: Option<&str>) {
        let execution_context_name = world.map(str::to_owned);
        let binding = runtime::AddBindingParams::new(name);
        self.fire(runtime::AddBindingParams { execution_context_name, ..binding });
    }

    pub fn evaluate(&self, expression: String, world: Option<i64>) -> Reply<Value> {
        let context_id = world.map(ExecutionContextId::new);
        self.send(EvaluateParams { context_id, ..EvaluateParams::new(expression) })
    }

    /// As if a person had just clicked the page.
    pub fn evaluate_with_gesture(&self, expression: &str) -> Reply<Evaluated> {
        self.send(EvaluateParams { user_gesture: Some(true), ..EvaluateParams::new(expression) })
    }

    /// Awaits an expression in the page's own world, with the object `this` if there is one.
    pub fn await_expression(&self, expression: String, this: Option<String>) -> Reply<Value> {
        let (await_promise, object_id) = (Some(true), this.map(Into::into));
        if object_id.is_none() {
            return self.send(EvaluateParams { await_promise, ..EvaluateParams::new(expression) });
        }
        let call = CallFunctionOnParams::new(format!("function () {{ return {expression} }}"));
        self.send(CallFunctionOnParams { await_promise, object_id, ..call })
    }

    /// Calls a function in the world with this unique id. `object` is its last argument.
    pub fn call_function(
        &self,
        world: &str,
        source: &str,
        values: Vec<Value>,
        object: Option<String>,
    ) -> Reply<Evaluated> {
        let by_value = |value| CallArgument { value: Some(value), ..Default::default() };
        let by_id = |id: String| CallArgument { object_id: Some(id.into()), ..Default::default() };
        self.send(CallFunctionOnParams {
            arguments: Some(values.into_iter().map(by_value).chain(object.map(by_id)).collect()),
            unique_context_id: Some(world.to_owned()),
            await_promise: Some(true),
            ..CallFunctionOnParams::new(source)
        })
    }

    /// Below a depth of 0, shadow roots are included.
    pub fn describe_node(&self, node: NodeRef, depth: i64) -> Reply<Described> {
        let ((object_id, backend_node_id), pierce) = (node.ids(), (depth > 0).then_some(true));
        let (depth, node_id) = (Some(depth), None);
        self.send(dom::DescribeNodeParams { node_id, backend_node_id, object_id, depth, pierce })
    }

    /// Makes a JavaScript object for a node, in this world or else the page's own.
    pub fn resolve_node(&self, node: i64, world: Option<i64>) -> Reply<Evaluated> {
        self.send(dom::ResolveNodeParams {
            backend_node_id: Some(BackendNodeId::new(node)),
            execution_context_id: world.map(ExecutionContextId::new),
            ..Default::default()
        })
    }

    /// The backend id of the element that holds a frame.
    pub async fn frame_owner(&self, frame: &str) -> CdpResult<i64> {
        let reply = self.send(dom::GetFrameOwnerParams::new(frame.to_owned()));
        reply.await.map(|owner: dom::GetFrameOwnerReturns| *owner.backend_node_id.inner())
    }

    pub fn set_files(&self, field: NodeRef, files: &[String]) -> Ack {
        let ((object_id, backend_node_id), files) = (field.ids(), files.to_vec());
        self.send(dom::SetFileInputFilesParams { files, node_id: None, backend_node_id, object_id })
    }

    /// Whether an object has a listener for any of these events.
    pub async fn listens_for(&self, object: String, events: &[&str]) -> CdpResult<bool> {
        let reply: Value = self.send(dom_debugger::GetEventListenersParams::new(object)).await?;
        let mut listeners = reply["listeners"].as_array().into_iter().flatten();
        Ok(listeners.any(|listener| events.iter().any(|event| listener["type"] == *event)))
    }
}
