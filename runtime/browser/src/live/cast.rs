//! A screencast of a live context's current tab, which runs only while someone asks for frames.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    ScreencastFrameAckParams, StartScreencastFormat, StartScreencastParams, StopScreencastParams,
};
use serde::Deserialize;

use super::Live;
use crate::Context;
use crate::context::Shared;
use crate::transport::{Event, Session};

const LINGER: Duration = Duration::from_secs(3);
const LONGEST_SIDE: i64 = 1024;

#[derive(Default)]
pub(crate) struct Cast {
    /// The tab that sends frames, and when one was last asked for.
    source: Option<(Session, Instant)>,
    /// The latest, in base64, with how many there have been.
    frame: Option<(u64, String)>,
}

/// Watches a context without taking part in its steps.
#[derive(Clone)]
pub struct Viewer(Weak<Shared>);

impl Context {
    pub fn viewer(&self) -> Viewer {
        Viewer(Arc::downgrade(&self.shared))
    }
}

impl Viewer {
    /// The latest frame as a JPEG with its number, unless that is `known`. It shows what a window
    /// would, so a secret that the page displays is not painted over.
    pub fn frame(&self, known: u64) -> Option<(u64, Vec<u8>)> {
        let shared = self.0.upgrade()?;
        let mut state = shared.state.lock();
        let tab = state.current().ok()?.session.clone();
        let cast = &mut state.live.cast;
        let earlier = cast.source.replace((tab.clone(), Instant::now())).map(|(other, _)| other);
        if earlier.as_ref().is_none_or(|other| other.id() != tab.id()) {
            earlier.iter().for_each(|other| other.fire(StopScreencastParams::default()));
            tab.fire(StartScreencastParams {
                format: Some(StartScreencastFormat::Jpeg),
                quality: Some(70),
                max_width: Some(LONGEST_SIDE),
                max_height: Some(LONGEST_SIDE),
                every_nth_frame: None,
            });
        }
        let (number, data) = cast.frame.as_ref().filter(|(number, _)| *number != known)?;
        Some((*number, BASE64_STANDARD.decode(data).ok()?))
    }
}

pub(super) fn take_frame(live: &mut Live, event: &Event<'_>) -> Option<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Frame {
        data: String,
        session_id: i64,
    }
    let (Frame { data, session_id }, cast) = (event.read()?, &mut live.cast);
    event.session.fire(ScreencastFrameAckParams::new(session_id));
    cast.source.as_ref().filter(|(tab, _)| tab.id() == event.session.id())?;
    cast.frame = Some((cast.frame.as_ref().map_or(1, |(number, _)| number + 1), data));
    let (tab, _) = cast.source.take_if(|(_, asked)| asked.elapsed() > LINGER)?;
    tab.fire(StopScreencastParams::default());
    Some(())
}
