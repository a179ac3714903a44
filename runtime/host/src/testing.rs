//! Saves a run as a test, and runs a macro against one with nothing sent.
//!
//! `traffic` follows a run's requests, and `player` answers them through the rehearsal's mock
//! server. `saving` turns a real run into a `folder`, with `scrub` taking its tokens out.
//! `expected` describes writes and compares them, and `wildcards` leaves out what is volatile.

mod expected;
mod folder;
mod junit;
mod player;
mod saving;
mod scrub;
mod stand_ins;
mod traffic;
mod wildcards;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use expected::{Expected, Observed};
pub use folder::SavedTest;
pub use junit::junit;
use player::Player;
use refrain_language::{Code, Error, Result};
pub use saving::TestRecorder;
use stand_ins::{Agreeing, StandIns};
pub(crate) use traffic::Traffic;

use crate::source::Source;
use crate::store::write_private;
use crate::{CancellationToken, Host, RunOptions};

/// A run that looks for volatile values has its clocks this far ahead, so that a time differs
/// even if it is only given to the minute.
const DRIFT_MS: i64 = 100_000;
pub(crate) const SAVE_AGAIN: &str =
    "If that is meant, save the test again with `refrain run --save-test`.";

/// How one test ended. Text from the page or the macro is as it came.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TestOutcome {
    pub folder: PathBuf,
    /// `None` if it passed.
    pub error: Option<Error>,
    /// A unified diff from what was expected to what happened.
    pub diff: Option<String>,
    /// What happened has been written into the folder as what is expected.
    pub is_accepted: bool,
    /// What the person should know of a test that was saved or accepted.
    pub notes: Vec<String>,
    pub time: Duration,
}

/// One run against the saved responses.
struct Attempt {
    observed: Observed,
    error: Option<Error>,
    /// The reads that got the response to another request, each as its endpoint and in full.
    unsaved: Vec<(String, String)>,
}

impl Host {
    /// Runs a test's source as it is now. It takes no secret, grant or rule from this home, and
    /// stores nothing in it. With `accepts`, a run that ends well becomes what is expected.
    pub async fn run_test(
        &self,
        test: &SavedTest,
        accepts: bool,
        cancel: &CancellationToken,
    ) -> TestOutcome {
        let (began, mut outcome) = (Instant::now(), TestOutcome::of(test));
        let running = async {
            let source = Source::read(&test.source_path(), &self.store)?;
            let attempt = self.attempt(test, &source, 0, cancel).await?;
            let now = test.expected.updated_by(&attempt.observed);
            outcome.diff = test.expected.diff(&now);
            attempt.check()?;
            match (&outcome.diff, accepts) {
                (None, _) => Ok(()),
                (Some(_), false) => Err(differs(&test.expected, &now)),
                (Some(_), true) => {
                    let mut test = SavedTest { expected: now, ..test.clone() };
                    self.find_volatile(&mut test, &source, &mut outcome.notes, cancel).await?;
                    outcome.is_accepted = true;
                    test.write()
                }
            }
        };
        outcome.error = running.await.err();
        TestOutcome { time: began.elapsed(), ..outcome }
    }

    /// Runs the source that the expectations came from. What differs then is no fault of the
    /// source's, and is left out. It fails if the test would still not pass.
    async fn find_volatile(
        &self,
        test: &mut SavedTest,
        source: &Source,
        notes: &mut Vec<String>,
        cancel: &CancellationToken,
    ) -> Result<()> {
        let Attempt { observed, error, unsaved } =
            self.attempt(test, source, DRIFT_MS, cancel).await?;
        error.map_or(Ok(()), Err)?;
        let mut volatile = test.expected.leave_out_volatile(&observed);
        for (endpoint, _) in unsaved {
            if !test.settings.loose.contains(&endpoint) {
                volatile.push(format!("the query of {endpoint}"));
                test.settings.loose.push(endpoint);
            }
        }
        notes.extend(volatile.iter().map(|what| format!("Not compared, as it varies: {what}")));
        match test.expected.updated_by(&observed) == test.expected {
            true => Ok(()),
            false => Err(Error::new(
                Code::Diverged,
                "two runs of the same source differ in more than their values",
            )
            .hint("`refrain test` shows how. Put \"{{any}}\" for those parts in expected.json.")),
        }
    }

    async fn attempt(
        &self,
        test: &SavedTest,
        source: &Source,
        drift_ms: i64,
        cancel: &CancellationToken,
    ) -> Result<Attempt> {
        let unwritable = |error: &dyn std::fmt::Display| {
            Error::new(Code::Store, format!("the temporary folder cannot be written: {error}"))
        };
        let home =
            tempfile::TempDir::with_prefix("refrain-test-").map_err(|error| unwritable(&error))?;
        let mut host = Host::open(home.path())?;
        host.sandbox.cache.clone_from(&self.sandbox.cache);
        for (site, rules) in &test.settings.rules {
            let text = toml::to_string(rules).map_err(|error| unwritable(&error))?;
            write_private(&host.store.site_rules_file(site), text.as_bytes())?;
        }
        let traffic = Arc::new(Traffic::played_by(Player::open(test, drift_ms)?));
        let options = RunOptions {
            params: test.params(source.code.manifest())?,
            base: test.settings.base.clone(),
            allow: test.settings.allow.clone(),
            approve_all: true,
            approver: Arc::new(Agreeing),
            secrets: Arc::new(StandIns::new(&test.settings.secrets, source.code.manifest())),
            files_from: source.folder.clone(),
            cancel: cancel.clone(),
            // It can send nothing, and gets no real secret.
            is_trusted: true,
            test: Some(traffic.clone()),
            ..RunOptions::default()
        };
        let finished = host.run(&source.code, &options).await?;
        let (start, exchanges) = traffic.finish()?;
        let clean = |bytes: &[u8]| start.masker.mask_bytes(bytes);
        let exchanges: Vec<_> =
            exchanges.iter().map(|own| own.cleaned(&clean)).collect::<Result<_>>()?;
        let unsaved = traffic.player.iter().flat_map(Player::unsaved).collect();
        let observed = Observed::new(&exchanges, &finished, start.inputs.base.as_ref(), &clean);
        Ok(Attempt { observed, error: finished.error, unsaved })
    }
}

impl Attempt {
    /// A changed search that got the old one's results would otherwise pass.
    fn check(&self) -> Result<()> {
        let unsaved = self.unsaved.first().map(|(endpoint, request)| {
            Error::new(Code::Diverged, format!("the saved responses have none for {request}")).hint(
                format!(
                    "{SAVE_AGAIN} If its query varies, add \"{endpoint}\" to `loose` in test.json."
                ),
            )
        });
        unsaved.or(self.error.clone()).map_or(Ok(()), Err)
    }
}

impl TestOutcome {
    fn of(test: &SavedTest) -> Self {
        let (error, diff, is_accepted, notes, time) = Default::default();
        Self { folder: test.folder.clone(), error, diff, is_accepted, notes, time }
    }
}

fn differs(before: &Expected, now: &Expected) -> Error {
    let (expected, made) = (before.required_writes(), now.required_writes());
    let message = if expected != made {
        format!(
            "the run made {made} write{}, and the test expects {expected}",
            if made == 1 { "" } else { "s" }
        )
    } else if before.writes != now.writes {
        "the run's writes are not the saved ones".to_owned()
    } else {
        "the run's outputs are not the saved ones".to_owned()
    };
    Error::new(Code::Diverged, message).hint("If the change is meant, pass --accept.")
}
