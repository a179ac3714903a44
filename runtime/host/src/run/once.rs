//! Does a job once for a key, and warns of runs that overlap without one.

use std::time::Duration;

use refrain_language::{Code, Error, Result};

use super::{Finished, Progress, RunOptions};
use crate::store::{Claim, KeyLock};
use crate::{Host, sha256};

const POLL: Duration = Duration::from_millis(100);
const MAX_KEY: usize = 200;

pub(super) enum Turn {
    /// The job has been done for this key.
    Over(Box<Finished>),
    Ours(Option<KeyLock>),
}

pub(super) fn check(options: &RunOptions) -> Result<()> {
    let Some(key) = &options.once else { return Ok(()) };
    // An unset shell variable gives an empty key, with which the job would never run again.
    if key.trim().is_empty() || key.len() > MAX_KEY {
        return Err(Error::input(format!("the key of --once must have 1 to {MAX_KEY} characters"))
            .hint("Name the period or the case, as in `--once 2027-01`."));
    }
    if options.dry_run || options.from_har.is_some() || options.courier.is_some() {
        return Err(Error::input("--once is for a real run on this machine")
            .hint("Leave out --dry-run, --from-har and --temporal."));
    }
    Ok(())
}

impl Host {
    /// For a resume, which must not do the job beside another run of its key, or after it.
    pub(super) fn retake_key(&self, tag: &str) -> Result<KeyLock> {
        let busy = || Error::input("another run has this one's key").hint("Wait for it to end.");
        let lock = self.store.lock_key(tag)?.ok_or_else(busy)?;
        self.store.done_once_by(tag)?.map_or(Ok(lock), |other| {
            Err(Error::input(format!("the run {other} has since done this job for its key")))
        })
    }

    /// Waits for another run with this key, as only its end shows whether the job gets done.
    pub(super) async fn await_turn(&self, job: &str, options: &RunOptions) -> Result<Turn> {
        let note = |text: String| (options.progress)(Progress::Note(text));
        let Some(key) = &options.once else {
            let is_alone = options.row_context.is_none() && options.from_har.is_none();
            if is_alone && let Some(other) = self.store.running_run_of(job)? {
                note(format!(
                    "the run {other} is doing the same job now, so it may be done twice. `--once KEY` prevents that"
                ));
            }
            return Ok(Turn::Ours(None));
        };
        // With another login it is another account's job.
        let profile = options.launch.profile.as_ref().and_then(|own| own.folder().file_name());
        let tag = serde_json::json!([job, key, profile.map(|name| name.to_string_lossy())]);
        let (tag, mut has_waited) = (sha256(tag.to_string()), false);
        loop {
            match self.store.claim_once(&tag)? {
                Claim::Ours(lock) => return Ok(Turn::Ours(Some(lock))),
                Claim::Done(run) => {
                    let earlier = Finished { run, is_earlier: true, ..Finished::default() };
                    return Ok(Turn::Over(earlier.into()));
                }
                Claim::Busy if !std::mem::replace(&mut has_waited, true) => {
                    note("another run has this key, so this one waits for its end".into());
                }
                Claim::Busy => {}
            }
            let waited = options.cancel.run_until_cancelled(tokio::time::sleep(POLL)).await;
            waited.ok_or_else(|| Error::new(Code::Interrupted, "the run was interrupted"))?;
        }
    }
}

/// Refuses a key whose last run may have written, and is no longer there to be resumed.
pub(super) fn check_unwritten(lock: &KeyLock, options: &RunOptions) -> Result<()> {
    let Some(run) = lock.has_written.as_ref().filter(|_| !options.again) else { return Ok(()) };
    let why = format!("the run {run} had this key, did not finish, and may have written");
    Err(Error::new(Code::NeedsResume, why)
        .hint("Look on the site. If the job is still to be done, pass --again."))
}
