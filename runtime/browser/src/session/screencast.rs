//! A screencast of a session's current tab, which runs only while someone asks for frames.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::SessionState;
use crate::context::{Context, Shared};
use crate::protocol::{CdpSession, Event, ScreencastFrame};

const LINGER: Duration = Duration::from_secs(3);
const LONGEST_SIDE: i64 = 1024;

#[derive(Default)]
pub(crate) struct Screencast {
    /// The tab that sends frames, and when one was last asked for.
    source: Option<(CdpSession, Instant)>,
    /// The latest frame's number, and its data in base64.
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
        let screencast = &mut state.observer.session().screencast;
        let earlier =
            screencast.source.replace((tab.clone(), Instant::now())).map(|(other, _)| other);
        if earlier.as_ref().is_none_or(|other| other.id() != tab.id()) {
            earlier.iter().for_each(CdpSession::stop_screencast);
            tab.start_screencast(LONGEST_SIDE);
        }
        let (number, data) = screencast.frame.as_ref().filter(|(number, _)| *number != known)?;
        Some((*number, BASE64_STANDARD.decode(data).ok()?))
    }
}

pub(super) fn take_frame(state: &mut SessionState, event: &Event<'_>) -> Option<()> {
    let (ScreencastFrame { data, session_id }, screencast) = (event.read()?, &mut state.screencast);
    event.session.acknowledge_screencast_frame(session_id);
    screencast.source.as_ref().filter(|(tab, _)| tab.id() == event.session.id())?;
    screencast.frame = Some((screencast.frame.as_ref().map_or(1, |(number, _)| number + 1), data));
    let (tab, _) = screencast.source.take_if(|(_, asked)| asked.elapsed() > LINGER)?;
    tab.stop_screencast();
    Some(())
}
