//! Takes an aria snapshot through every frame.

use std::time::Instant;

use futures_util::future::{BoxFuture, join_all};
use refrain_language::Target;
use refrain_language::session::snapshot::Node;
use serde_json::json;

use crate::context::Shared;
use crate::locate::{Attempt, FRAME_TIMEOUT, Found, adopt_closed_roots, prepare_frame};
use crate::protocol::CdpResult;
use crate::step::Execution;

impl Execution<'_> {
    pub(super) async fn snapshot(&mut self, target: Option<&Target>, has_boxes: bool) -> Attempt {
        let root = match target {
            Some(target) => Some(self.find(target, false).await?.0),
            None => None,
        };
        let frame = match root.as_ref().and_then(|root| root.frames.first()) {
            Some((frame, _)) => frame.clone(),
            None => self.context.tab_id()?,
        };
        let top = self.context.state.lock().worlds_of_tab().into_iter().next();
        let title = async { top?.call("title", ()).await.ok() };
        let (nodes, title) = tokio::join!(outline(self.context, frame, root, has_boxes), title);
        self.context.state.lock().observer.session().title =
            title.map(|title| (title, Instant::now()));
        self.set_value(json!(nodes?))
    }
}

fn outline(
    context: &Shared,
    frame: String,
    root: Option<Found>,
    has_boxes: bool,
) -> BoxFuture<'_, CdpResult<Vec<Node>>> {
    Box::pin(async move {
        let (world, _) = prepare_frame(context, &frame, false).await?;
        // Each document has a prefix of its own, so that a ref of one means nothing in the next.
        let prefix = context.update(|state| {
            let next = state.observer.session().ref_documents;
            let known = &mut state.frames.get_mut(&frame)?.refs;
            if known.as_ref().is_none_or(|(own, _)| *own != world.unique_id) {
                *known = Some((world.unique_id.clone(), next));
                state.observer.session().ref_documents += 1;
            }
            known.as_ref().map(|(_, number)| *number).filter(|number| *number > 0)
        });
        let how = json!({ "prefix": prefix.map(|number| format!("f{number}")).unwrap_or_default(), "boxes": has_boxes });
        let arguments = (root.as_ref().map(|root| root.handle), how);
        let nodes: Vec<Node> =
            match world.call("snapshot", (&arguments.0, &arguments.1, true)).await? {
                Some(nodes) => nodes,
                None => {
                    adopt_closed_roots(&world, world.node("root", ()).await?).await?;
                    world.call("snapshot", (&arguments.0, &arguments.1, false)).await?
                }
            };
        let inner = nodes.iter().filter_map(|node| node.frame.clone()).map(|frame| {
            tokio::time::timeout(FRAME_TIMEOUT, outline(context, frame, None, has_boxes))
        });
        let mut inner = join_all(inner).await.into_iter();
        let mut whole = Vec::new();
        for node in nodes {
            let (depth, is_frame) = (node.depth, node.frame.is_some());
            whole.push(node);
            let content = is_frame.then(|| inner.next()?.ok()?.ok()).flatten();
            whole.extend(content.into_iter().flatten().map(|mut node| {
                node.depth += depth + 1;
                node
            }));
        }
        Ok(whole)
    })
}
