//! Saves a run's traffic as HAR 1.2, or answers a run from such a file.

mod playback;
mod saving;

use std::sync::Arc;

use playback::Playback;
use refrain_browser::{Response, Watcher};
use refrain_flow::{Error, Request, Result};
use saving::Saving;

use crate::{Masker, RunOptions};

pub(crate) enum Har {
    Off,
    Saving(Arc<Saving>),
    Playback(Playback),
}

impl Har {
    pub fn open(options: &RunOptions, masker: &Arc<Masker>) -> Result<Self> {
        match (&options.save_har, &options.from_har) {
            (None, None) => Ok(Self::Off),
            (Some(path), None) => Ok(Self::Saving(Saving::open(path, masker)?.into())),
            (None, Some(path)) => Ok(Self::Playback(Playback::open(path, masker)?)),
            (Some(_), Some(_)) => {
                Err(Error::input("a run cannot both save responses and be answered from them"))
            }
        }
    }

    pub fn is_playback(&self) -> bool {
        matches!(self, Self::Playback(_))
    }

    pub fn answer(&self, request: &Request) -> Option<Response> {
        if let Self::Playback(playback) = self { playback.answer(request) } else { None }
    }

    pub fn watcher(&self, request: &Request) -> Option<Box<dyn Watcher>> {
        if let Self::Saving(saving) = self { Some(saving.watcher(request)) } else { None }
    }

    pub fn finish(&self) -> Result<()> {
        if let Self::Saving(saving) = self { saving.finish() } else { Ok(()) }
    }
}
