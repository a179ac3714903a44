//! Takes an aria snapshot through every frame, and says what has become of a ref.

use std::time::Instant;

use futures_util::future::{BoxFuture, join_all};
use refrain_language::snapshot::Node;
use refrain_language::{Code, Error, Target};
use serde::Deserialize;
use serde_json::json;

use crate::context::Shared;
use crate::diagnose::ask_every_frame;
use crate::locate::{FRAME_TIMEOUT, Found, adopt_closed_roots, prepare_frame};
use crate::step::{Performance, Setback};
use crate::transport::Fault;

impl Performance<'_> {
    pub(super) async fn snapshot(
        &mut self,
        target: Option<&Target>,
        has_boxes: bool,
    ) -> Result<(), Setback> {
        let root = match target {
            Some(target) => Some(self.find(target, false).await?.0),
            None => None,
        };
        let frame = match root.as_ref().and_then(|root| root.frames.first()) {
            Some((frame, _)) => frame.clone(),
            None => self.context.state.lock().current()?.id.clone(),
        };
        let top = self.context.state.lock().worlds_of_tab().into_iter().next();
        let title = async { top?.call("title", ()).await.ok() };
        let (nodes, title) = tokio::join!(outline(self.context, frame, root, has_boxes), title);
        self.context.state.lock().live.title = title.map(|title| (title, Instant::now()));
        self.give(json!(nodes?))
    }

    /// A ref that has gone or changed its name never comes back, so it is not waited for.
    pub(in crate::step) async fn refuse_stale_ref(&self, name: &str) -> Result<(), Error> {
        #[derive(Deserialize)]
        struct Fate {
            was: String,
            now: Option<String>,
        }
        let fates: Vec<Option<Fate>> = ask_every_frame(self.context, "fateOfRef", (name,)).await;
        let why = match fates.into_iter().flatten().next() {
            None => "is in no snapshot of this page".to_owned(),
            Some(Fate { was, now: None }) => format!("was {was}, which has left the page"),
            Some(Fate { was, now: Some(now) }) if was != now => {
                format!("was {was}, and is now {now}")
            }
            Some(_) => return Ok(()),
        };
        Err(Error::new(Code::Stale, format!("the ref {name} {why}")).hint("Take a new `snapshot`."))
    }
}

fn outline(
    context: &Shared,
    frame: String,
    root: Option<Found>,
    has_boxes: bool,
) -> BoxFuture<'_, Result<Vec<Node>, Fault>> {
    Box::pin(async move {
        let (world, _) = prepare_frame(context, &frame, false).await?;
        // Each document has a prefix of its own, so that a ref of one means nothing in the next.
        let prefix = context.update(|state| {
            let next = state.live.documents;
            let known = &mut state.frames.get_mut(&frame)?.refs;
            if known.as_ref().is_none_or(|(own, _)| *own != world.unique_id) {
                *known = Some((world.unique_id.clone(), next));
                state.live.documents += 1;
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
