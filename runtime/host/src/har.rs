//! Saves a run's traffic as HAR 1.2, or answers a run from such a file.

mod playback;
mod saving;

use std::sync::Arc;

use playback::Playback;
pub(crate) use playback::fit_headers;
use refrain_browser::{Paused, Response, Watcher};
use refrain_language::{Error, Request, Result};
use saving::Saving;

use crate::rehearsal::MockServer;
use crate::{Masker, RunOptions};

pub(crate) enum Har {
    Off,
    Saving(Arc<Saving>),
    Playback(Playback),
    Rehearsal(Arc<MockServer>),
}

impl Har {
    pub fn open(options: &RunOptions, masker: &Arc<Masker>) -> Result<Self> {
        match (&options.save_har, &options.from_har) {
            _ if let Some((mock_server, _)) = &options.rehearsal => {
                Ok(Self::Rehearsal(mock_server.clone()))
            }
            (None, None) => Ok(Self::Off),
            (Some(path), None) => Ok(Self::Saving(Saving::open(path, masker)?.into())),
            (None, Some(path)) => Ok(Self::Playback(Playback::open(path, masker)?)),
            (Some(_), Some(_)) => {
                Err(Error::input("a run cannot both save responses and replay saved ones"))
            }
        }
    }

    pub fn is_playback(&self) -> bool {
        matches!(self, Self::Playback(_) | Self::Rehearsal(_))
    }

    /// `is_once` marks a write that a gate or a pass released.
    pub fn answer(&self, paused: &Paused, is_once: bool) -> Option<Response> {
        match self {
            Self::Playback(playback) => playback.answer(&paused.request),
            Self::Rehearsal(mock_server) => mock_server.answer(paused, is_once),
            Self::Off | Self::Saving(_) => None,
        }
    }

    pub fn watcher(&self, request: &Request) -> Option<Box<dyn Watcher>> {
        if let Self::Saving(saving) = self { Some(saving.watcher(request)) } else { None }
    }

    pub fn finish(&self) -> Result<()> {
        if let Self::Saving(saving) = self { saving.finish() } else { Ok(()) }
    }
}
