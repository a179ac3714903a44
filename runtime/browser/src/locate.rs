//! Looks a target up once, through every frame and shadow root of the current tab.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom::{
    BackendNodeId, DescribeNodeParams, GetFrameOwnerParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::RemoteObjectId;
use futures_util::future::{BoxFuture, join_all};
use refrain_flow::{Code, Error, Fingerprint, Pick, Target};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::context::Shared;
use crate::step::{Element, Point, Setback};
use crate::transport::Fault;
use crate::world::{World, gone};

/// A frame that hangs must not hide the rest of the page.
const FRAME_TIMEOUT: Duration = Duration::from_secs(2);
/// A larger page is searched for closed shadow roots only when nothing else matches.
const SMALL_PAGE: usize = 1500;
const RESCAN_INTERVAL: Duration = Duration::from_secs(1);
/// Deeper trees are read in parts, as both the browser and serde limit nesting.
const SCAN_DEPTH: i64 = 24;

/// One link of a target, as the page scripts take it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Link {
    pub kind: String,
    pub text: Option<String>,
    pub nth: Option<u32>,
    pub under: Option<String>,
    partial: bool,
    pick: Option<Pick>,
}

/// A target's links, from its outermost container to itself.
pub(crate) fn chain_of(target: &Target, is_partial: bool) -> Vec<Link> {
    let link = |(depth, target): (usize, &Target)| Link {
        kind: target.kind.clone(),
        text: target.text.clone(),
        nth: target.nth,
        under: target.under.clone(),
        partial: is_partial && depth == 0,
        pick: target.pick.clone(),
    };
    let mut chain: Vec<_> = target.chain().enumerate().map(link).collect();
    chain.reverse();
    chain
}

/// An element that the page scripts hold for us.
#[derive(Clone)]
pub(crate) struct Found {
    pub world: World,
    /// The frames around it from the inside out: each one's id, and its parent's world.
    pub frames: Vec<(String, World)>,
    /// What is left of the target inside its frame.
    pub chain: Vec<Link>,
    pub handle: (&'static str, usize),
    pub listed: Option<String>,
    /// What the search saw of it, if it was asked to look.
    pub element: Option<Element>,
    /// Where to press it, if the search has aimed. The guard is then armed.
    pub point: Option<Point>,
}

impl Found {
    /// Calls a page function that takes only the element.
    pub async fn ask<T: DeserializeOwned>(&self, function: &str) -> Result<T, Fault> {
        self.world.call(function, (self.handle,)).await
    }
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Search<'a> {
    #[serde(skip)]
    pub slot: &'static str,
    pub print: Option<&'a Fingerprint>,
    /// Looks for what the fingerprint describes, in place of the target's last link.
    pub repair: bool,
    /// Finds hidden file fields too.
    pub hidden: bool,
    /// Saves a call: a frame's only match is inspected at once, as `element` or as its `control`.
    pub inspects: Option<&'static str>,
    /// Saves two more: an inspected element that needs no scrolling is aimed at, on a page without frames.
    pub presses: bool,
    /// Reads the whole page for closed shadow roots first.
    #[serde(skip)]
    pub is_thorough: bool,
}

#[derive(Default)]
pub(crate) struct Matches {
    pub found: Vec<Found>,
    /// What a selector matched that contradicts its fingerprint.
    pub stranger: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct InFrame {
    refusal: Option<String>,
    count: usize,
    element: Option<Element>,
    point: Option<Point>,
    stranger: Option<String>,
    listed: Vec<String>,
    frames: Vec<Option<Vec<Link>>>,
}

impl Search<'_> {
    pub fn new(slot: &'static str) -> Self {
        Self {
            slot,
            print: None,
            repair: false,
            hidden: false,
            inspects: None,
            presses: false,
            is_thorough: false,
        }
    }

    pub async fn run(self, context: &Shared, chain: Vec<Link>) -> Result<Matches, Setback> {
        let tab = context.state.lock().current()?.id.clone();
        self.in_frame(context, tab, chain, Vec::new()).await
    }

    pub fn in_frame<'a>(
        &'a self,
        context: &'a Shared,
        frame: String,
        chain: Vec<Link>,
        around: Vec<(String, World)>,
    ) -> BoxFuture<'a, Result<Matches, Setback>> {
        Box::pin(async move {
            let (world, children) = prepare_frame(context, &frame, self.is_thorough).await?;
            let here: InFrame = world.call("find", (self.slot, &chain, &children, self)).await?;
            match here.refusal.as_deref() {
                Some("secret") => Err(Error::new(
                    Code::Sandbox,
                    "a selector may not test a part of a text on a page that holds a secret",
                ))?,
                Some(_) => Err(Error::new(
                    Code::NotFound,
                    "the browser cannot read the target's selector",
                )
                .hint("Check its CSS or XPath syntax."))?,
                None => {}
            }
            let found = |index| Found {
                world: world.clone(),
                frames: around.clone(),
                chain: chain.clone(),
                handle: (self.slot, index),
                listed: here.listed.get(index).cloned(),
                element: here.element.clone(),
                point: here.point,
            };
            let mut matches =
                Matches { found: (0..here.count).map(found).collect(), stranger: here.stranger };
            let inner = children.into_iter().zip(here.frames).filter_map(|(child, rest)| {
                let around = [vec![(child.clone(), world.clone())], around.clone()].concat();
                Some(tokio::time::timeout(
                    FRAME_TIMEOUT,
                    self.in_frame(context, child, rest?, around),
                ))
            });
            for result in join_all(inner).await.into_iter().flatten() {
                match result {
                    Ok(more) => {
                        matches.found.extend(more.found);
                        matches.stranger = matches.stranger.or(more.stranger);
                    }
                    Err(Setback::Final(error)) => return Err(error.into()),
                    Err(_) => {}
                }
            }
            Ok(matches)
        })
    }
}

/// Tells a frame's scripts all that only the protocol knows, and gives its world and its child frames.
pub(crate) async fn prepare_frame(
    context: &Shared,
    frame: &str,
    is_thorough: bool,
) -> Result<(World, Vec<String>), Fault> {
    let (world, children) = {
        let state = context.state.lock();
        (state.world(frame).ok_or_else(gone)?, state.children(frame))
    };
    let adopting = join_all(children.iter().map(|child| adopt_frame(context, &world, child)));
    tokio::join!(adopting, scan_for_closed_roots(context, frame, &world, is_thorough)).1?;
    tell_secrets(context, frame, &world).await?;
    Ok((world, children))
}

/// Tells a page's scripts which of its elements holds a frame. Only the protocol knows, across sites.
pub(crate) async fn adopt_frame(
    context: &Shared,
    parent: &World,
    frame: &str,
) -> Result<(), Fault> {
    if context
        .state
        .lock()
        .frames
        .get(frame)
        .is_some_and(|frame| frame.adopted_in.as_ref() == Some(&parent.unique_id))
    {
        return Ok(());
    }
    let owner = parent.session.send(GetFrameOwnerParams::new(frame.to_owned())).await?;
    parent.hand_over("adoptFrame", (frame,), owner.backend_node_id).await?;
    context.state.lock().frames.get_mut(frame).ok_or_else(gone)?.adopted_in =
        Some(parent.unique_id.clone());
    Ok(())
}

/// A site may show a secret again on a later page. Its scripts are told only of those that it has had.
pub(crate) async fn tell_secrets(
    context: &Shared,
    frame: &str,
    world: &World,
) -> Result<(), Fault> {
    let (secrets, told) = {
        let state = context.state.lock();
        let origin = state
            .site_of(frame)
            .and_then(|site| url::Url::parse(&site).ok())
            .map(|url| url.origin().ascii_serialization());
        let secrets: Vec<_> = state
            .entered
            .iter()
            .filter(|(site, _)| Some(site) == origin.as_ref())
            .map(|(_, secret)| secret.clone())
            .collect();
        let told = Some((world.unique_id.clone(), secrets.len()));
        if secrets.is_empty() || state.frames.get(frame).is_some_and(|frame| frame.told == told) {
            return Ok(());
        }
        (secrets, told)
    };
    world.call::<()>("knowSecrets", (secrets,)).await?;
    context.state.lock().frames.get_mut(frame).ok_or_else(gone)?.told = told;
    Ok(())
}

async fn scan_for_closed_roots(
    context: &Shared,
    frame: &str,
    world: &World,
    is_thorough: bool,
) -> Result<(), Fault> {
    let scanned = context.state.lock().frames.get(frame).and_then(|frame| frame.scanned);
    if scanned.is_some() && !is_thorough {
        return Ok(());
    }
    let size: usize = world.call("size", ()).await?;
    let is_due = match scanned {
        // A page that was too large to read at first has a size of 0 here.
        Some((before, at)) => {
            (before != size && size <= SMALL_PAGE) || before == 0 || at.elapsed() > RESCAN_INTERVAL
        }
        None => is_thorough || size <= SMALL_PAGE,
    };
    if is_due {
        adopt_closed_roots(world, world.node("root", ()).await?).await?;
    }
    if let Some(frame) =
        context.state.lock().frames.get_mut(frame).filter(|_| is_due || scanned.is_none())
    {
        frame.scanned = Some((if is_due { size } else { 0 }, Instant::now()));
    }
    Ok(())
}

/// Hands the page scripts every closed shadow root at or below a node.
pub(crate) async fn adopt_closed_roots(world: &World, below: RemoteObjectId) -> Result<(), Fault> {
    #[derive(Deserialize)]
    struct Described {
        node: Node,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Node {
        backend_node_id: BackendNodeId,
        shadow_root_type: Option<String>,
        child_node_count: Option<usize>,
        children: Option<Vec<Node>>,
        shadow_roots: Option<Vec<Node>>,
    }
    let deep =
        DescribeNodeParams { depth: Some(SCAN_DEPTH), pierce: Some(true), ..Default::default() };
    let mut unread = vec![DescribeNodeParams { object_id: Some(below), ..deep.clone() }];
    while !unread.is_empty() {
        let parts = join_all(
            unread.drain(..).map(|describe| world.session.send_as::<Described, _>(describe)),
        )
        .await;
        let mut nodes: Vec<_> = parts.into_iter().flatten().map(|part| part.node).collect();
        while let Some(node) = nodes.pop() {
            match node.shadow_root_type.as_deref() {
                Some("user-agent") => continue,
                Some("closed") => world.hand_over("adoptRoot", (), node.backend_node_id).await?,
                _ => {}
            }
            if node.children.is_none() && node.child_node_count > Some(0) {
                unread.push(DescribeNodeParams {
                    backend_node_id: Some(node.backend_node_id),
                    ..deep.clone()
                });
            } else {
                nodes.extend(node.children.into_iter().chain(node.shadow_roots).flatten());
            }
        }
    }
    Ok(())
}
