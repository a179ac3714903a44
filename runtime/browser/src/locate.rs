//! Looks a target up once, through every frame and shadow root of the current tab.

mod diagnose;
mod element;
mod prepare;
mod retry;
mod screenshot;

use std::time::Duration;

pub(crate) use diagnose::{add_near_misses, ask_every_frame};
pub use element::{Element, ElementContext, FormField};
use futures_util::future::{BoxFuture, join_all};
pub(crate) use prepare::{adopt_closed_roots, adopt_frame, prepare_frame, tell_secrets};
use refrain_language::target::{Comparison, Filter};
use refrain_language::{Code, Error, Fingerprint, Pick, Target};
pub(crate) use retry::{Attempt, RetryReason};
pub(crate) use screenshot::{screenshot, with_secrets_hidden};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::context::{Shared, World};
use crate::protocol::{CdpResult, Point};

/// A frame that hangs must not hide the rest of the page.
pub(crate) const FRAME_TIMEOUT: Duration = Duration::from_secs(2);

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
    comparison: Option<Comparison>,
    filters: Vec<Filter>,
}

/// A target's links, from its outermost container to itself.
pub(crate) fn chain_of(target: &Target, is_partial: bool) -> Vec<Link> {
    let link = |(depth, target): (usize, &Target)| Link {
        kind: target.kind.clone(),
        text: target.text.clone(),
        nth: target.nth,
        under: target.under.clone(),
        partial: is_partial && depth == 0 && target.comparison.is_none(),
        pick: target.pick.clone(),
        comparison: target.comparison,
        filters: target.filters.clone(),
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
    /// Set if the search was asked to inspect it.
    pub element: Option<Element>,
    /// Where to press it, if the search worked that out. The input guard is then armed.
    pub point: Option<Point>,
}

impl Found {
    /// Calls a page function that takes only the element.
    pub async fn ask<T: DeserializeOwned>(&self, function: &str) -> CdpResult<T> {
        self.world.call(function, (self.handle,)).await
    }
}

#[derive(Clone, Copy, Default, Serialize)]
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
    /// Saves two more calls: also finds the point to press, if no scrolling or frame is involved.
    pub presses: bool,
    /// Reads the whole page for closed shadow roots first.
    #[serde(skip)]
    pub is_thorough: bool,
}

#[derive(Default)]
pub(crate) struct Matches {
    pub found: Vec<Found>,
    /// Describes an element that matched the selector but contradicts the fingerprint.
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
        Self { slot, ..Self::default() }
    }

    pub async fn run(self, context: &Shared, chain: Vec<Link>) -> Attempt<Matches> {
        let tab = context.tab_id()?;
        self.in_frame(context, tab, chain, Vec::new()).await
    }

    pub fn in_frame<'a>(
        &'a self,
        context: &'a Shared,
        frame: String,
        chain: Vec<Link>,
        around: Vec<(String, World)>,
    ) -> BoxFuture<'a, Attempt<Matches>> {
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
                .hint("Check the syntax of its CSS, XPath or regular expression."))?,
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
                let searching = self.in_frame(context, child, rest?, around);
                Some(tokio::time::timeout(FRAME_TIMEOUT, searching))
            });
            for result in join_all(inner).await.into_iter().flatten() {
                match result {
                    Ok(more) => {
                        matches.found.extend(more.found);
                        matches.stranger = matches.stranger.or(more.stranger);
                    }
                    Err(RetryReason::Final(error)) => return Err(error.into()),
                    Err(_) => {}
                }
            }
            Ok(matches)
        })
    }
}
