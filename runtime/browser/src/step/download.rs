//! Waits for the file that a step says it downloads.

use std::path::PathBuf;
use std::time::Duration;

use refrain_language::{Code, Error, Result};

use super::Execution;
use crate::context::State;

#[derive(Debug)]
#[non_exhaustive]
pub struct Download {
    /// The site's own suggestion, which may be anything.
    pub name: String,
    /// The file stays here until the browser closes.
    pub path: PathBuf,
}

impl Execution<'_> {
    pub(super) async fn collect_download(&mut self) -> Result<()> {
        if !self.step.options.downloads {
            return Ok(());
        }
        tokio::select! {
            biased;
            began = self.context.wait(|state| state.step.downloads.first().map(drop)) => began?,
            () = self.deadline.passed() => return Err(Error::new(Code::Expect, "no download began").hint("If the file is slow to make, give the step a longer `timeout:`.")),
        }
        let ended = |state: &mut State| {
            let file = state.step.downloads.first()?;
            Some((file.guid.clone(), file.name.clone(), file.is_complete?))
        };
        let limit = self.deadline.limit().max(Duration::from_secs(300));
        match self.context.wait_at_most(limit, ended).await? {
            Some((guid, name, true)) => {
                self.done.download =
                    Some(Download { name, path: self.context.downloads.join(guid) })
            }
            _ => return Err(Error::new(Code::Expect, "the download did not finish")),
        }
        Ok(())
    }
}
