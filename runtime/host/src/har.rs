//! Saves a run's traffic as HAR 1.2, or answers a run from such a file.

mod file;
mod playback;
mod saving;

use std::sync::Arc;

pub(crate) use file::{Entry, read};
use playback::Playback;
pub(crate) use playback::fit_headers;
use refrain_browser::{Paused, Response, Watcher};
use refrain_gate::Authority;
use refrain_language::{Error, Request, Result};
use saving::Saving;
pub(crate) use saving::{document, entry};

use crate::rehearsal::MockServer;
use crate::testing::{SAVE_AGAIN, Traffic};
use crate::{Masker, RunOptions};

pub(crate) enum Har {
    Off,
    Saving(Arc<Saving>),
    Playback(Playback),
    Rehearsal(Arc<MockServer>),
    Test(Arc<Traffic>),
}

impl Har {
    pub fn open(options: &RunOptions, masker: &Arc<Masker>) -> Result<Self> {
        match (&options.save_har, &options.from_har) {
            _ if let Some((mock_server, _)) = &options.rehearsal => {
                Ok(Self::Rehearsal(mock_server.clone()))
            }
            _ if let Some(test) = options.test.clone().filter(|test| test.is_played()) => {
                Ok(Self::Test(test))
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
        matches!(self, Self::Playback(_) | Self::Rehearsal(_) | Self::Test(_))
    }

    /// For a request that has no saved response.
    pub fn hint(&self) -> &'static str {
        match self {
            Self::Test(_) => SAVE_AGAIN,
            _ => "Save them again with --save-har, using the same parameters.",
        }
    }

    pub fn answer(&self, paused: &Paused, authority: Option<Authority>) -> Option<Response> {
        let is_once = authority.is_some_and(Authority::is_once);
        match self {
            Self::Playback(playback) => playback.answer(&paused.request),
            Self::Rehearsal(mock_server) => mock_server.answer(paused, is_once),
            Self::Test(test) => test.answer(paused, authority),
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
