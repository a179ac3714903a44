//! Replays a new recording against its own saved responses, sending nothing, and repairs what it can.

mod mock_server;
mod queries;
mod verdict;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use mock_server::Findings;
pub(crate) use mock_server::MockServer;
use queries::{Noise, Sent};
use refrain_browser::Capture;
use refrain_language::{Capability, Code, Error, Flow, Result};
use refrain_recorder::draft::Draft;
use tokio_util::sync::CancellationToken;
pub use verdict::{Rehearsal, Verdict, WeakStep};

use crate::{Host, Macro, Masker, Progress, RunOptions, Secret, SecretSource, Store};

/// No further attempt begins after this.
const REVISING_TIME: Duration = Duration::from_secs(45);
const NAME: &str = "rehearsal";

/// A recording that has ended.
pub struct Recorded {
    pub draft: Draft,
    mock_server: Arc<MockServer>,
    /// Knows the secrets from before the recording, which its pages may show.
    masker: Arc<Masker>,
}

/// One run of the flow as it then stood.
struct Attempt {
    rehearsal: Rehearsal,
    /// When the step that failed began in the recording, or the end of time.
    reached: u64,
    /// It sent nothing but what the recording did.
    is_faithful: bool,
    remedy: Option<Remedy>,
}

#[derive(Clone, Copy)]
enum Remedy {
    OtherTarget(u32),
    TypeKeys,
}

impl Recorded {
    /// Proposes a flow, by the rules that the store has for its sites.
    pub fn new(store: &Store, capture: Capture) -> Self {
        Self::within(store, capture, Arc::default())
    }

    pub(crate) fn within(store: &Store, capture: Capture, masker: Arc<Masker>) -> Self {
        let Capture { observed, notes, exchanges, .. } = capture;
        let draft = store.propose(observed).with_notes(notes);
        Self { draft, mock_server: Arc::new(MockServer::new(exchanges)), masker }
    }

    /// What can be said without a rehearsal.
    pub fn unrehearsed(&self) -> Rehearsal {
        self.conclude(Rehearsal::new(Verdict::Skipped, None, ""))
    }

    /// Rehearses the draft, and revises it where that takes it further. No request leaves the browser.
    pub async fn rehearse(&mut self, cancel: &CancellationToken) -> Rehearsal {
        let rehearsal = self.revise(cancel).await.unwrap_or_else(|error| {
            Rehearsal::new(Verdict::Unknown, None, self.masker.mask(&error.message))
        });
        if cancel.is_cancelled() { self.unrehearsed() } else { self.conclude(rehearsal) }
    }

    fn conclude(&self, rehearsal: Rehearsal) -> Rehearsal {
        let mut rehearsal = rehearsal.about(&self.draft.to_flow(NAME), &self.draft);
        rehearsal.warnings.iter_mut().for_each(|warning| *warning = self.masker.mask(warning));
        rehearsal
    }

    async fn revise(&mut self, cancel: &CancellationToken) -> Result<Rehearsal> {
        // Use a temporary home, to keep these runs out of the person's history.
        let home =
            tempfile::Builder::new().prefix("refrain-rehearsal-").tempdir().map_err(unwritable)?;
        let (host, began) = (Host::open(home.path())?, Instant::now());
        let mut best = self.attempt(&host, home.path(), cancel).await?;
        let mut kept = self.draft.revision.clone();
        while began.elapsed() < REVISING_TIME && !cancel.is_cancelled() {
            let has_changed = match best.remedy {
                Some(Remedy::OtherTarget(step)) => {
                    self.draft.revise_step(step) || self.draft.revise_typing()
                }
                Some(Remedy::TypeKeys) => self.draft.revise_typing(),
                None => false,
            };
            if !has_changed {
                break;
            }
            let Ok(next) = self.attempt(&host, home.path(), cancel).await else { break };
            let is_further = next.reached > best.reached && next.is_faithful;
            if is_further || next.rehearsal.verdict == Verdict::Replays {
                (best, kept) = (next, self.draft.revision.clone());
            }
        }
        self.draft.revision = kept;
        Ok(best.rehearsal)
    }

    async fn attempt(
        &self,
        host: &Host,
        folder: &Path,
        cancel: &CancellationToken,
    ) -> Result<Attempt> {
        // It is parsed from its text, as the saved flow will be.
        let flow = Flow::parse(&self.masker.mask(&self.draft.to_rehearsed_flow(NAME).to_yaml()))
            .map_err(|_| Error::input("the flow needs an edit before it runs"))?;
        if flow.manifest().names_messages() {
            return Err(Error::input(
                "the task goes over a WebSocket, whose messages are not kept",
            ));
        }
        let (mock_server, times) = (self.mock_server.clone(), self.draft.step_times());
        let secrets = flow.header.secrets.iter().filter_map(|request| {
            Some((request.name.clone(), self.draft.secret(&request.name)?.into()))
        });
        let options = RunOptions {
            params: self.params(folder)?,
            approve_all: true,
            secrets: Arc::new(RecordedSecrets(secrets.collect())),
            cancel: cancel.clone(),
            rehearsal: Some((mock_server.clone(), self.masker.clone())),
            progress: Arc::new(move |progress| {
                if let Progress::Step { number, .. } = progress {
                    mock_server.reach(number);
                }
            }),
            ..RunOptions::default()
        };
        let program = Macro::from_own_flow(&flow)?;
        self.mock_server.begin(times.clone());
        let finished = host.run(&program, &options).await?;
        let failure = finished.error.map(|error| (finished.step.unwrap_or(1), error));
        let reached = failure.as_ref().and_then(|(step, _)| times.get(*step as usize - 1).copied());
        let mut findings = self.mock_server.end();
        let is_faithful = findings.stray.is_none() && findings.different.is_none();
        let sent = std::mem::take(&mut findings.queries);
        let (mut rehearsal, mut remedy) = self.judge(&flow, failure, findings);
        if rehearsal.verdict == Verdict::Replays
            && let Some((step, why)) = self.other_query(host, &program, &options, &sent).await?
        {
            rehearsal = Rehearsal::new(Verdict::Unknown, Some(step), why);
            remedy = Some(Remedy::TypeKeys);
        }
        let masker = Masker::default();
        for name in flow.header.secrets.iter().map(|own| &own.name) {
            masker.add(name, self.draft.secret(name).unwrap_or_default())?;
        }
        rehearsal.message = self.masker.mask(&masker.mask(&rehearsal.message));
        Ok(Attempt { rehearsal, reached: reached.unwrap_or(u64::MAX), is_faithful, remedy })
    }

    /// How an attempt's GET requests differ from the recording's.
    async fn other_query(
        &self,
        host: &Host,
        program: &Macro,
        options: &RunOptions,
        sent: &Sent,
    ) -> Result<Option<(u32, String)>> {
        let inputs = self.draft.step_inputs();
        let difference =
            |noise: &Noise| queries::difference(&self.mock_server.queries, sent, &inputs, noise);
        if difference(&Noise::default()).is_none() {
            return Ok(None);
        }
        // Only a second run tells a value that the page makes up from one that the flow gets wrong.
        self.mock_server.begin(self.draft.step_times());
        host.run(program, options).await?;
        Ok(difference(&Noise::between(sent, &self.mock_server.end().queries)))
    }

    /// A page sees only a file's name, so a dummy file of that name will do.
    fn params(&self, folder: &Path) -> Result<Vec<(String, String)>> {
        let mut params = Vec::new();
        for value in self.draft.values.iter().filter(|value| value.is_parameter || value.is_file) {
            let mut text = value.text.clone();
            if value.is_file {
                let files = folder.join("files");
                let path = files.join(Path::new(&text).file_name().unwrap_or("file".as_ref()));
                std::fs::create_dir_all(files)
                    .and_then(|()| std::fs::write(&path, NAME))
                    .map_err(unwritable)?;
                text = path.to_string_lossy().into_owned();
            }
            params.push((value.name.clone(), text));
        }
        Ok(params)
    }

    fn judge(
        &self,
        flow: &Flow,
        failure: Option<(u32, Error)>,
        Findings { gap, stray, different, .. }: Findings,
    ) -> (Rehearsal, Option<Remedy>) {
        let uploads = flow.header.can(Capability::Upload);
        let stray =
            stray.map(|(step, own)| (step, format!("it sent {own}, which the recording did not")));
        let Some((step, error)) = failure else {
            let different = different.filter(|_| !uploads).map(|(step, own)| {
                (step, format!("it sent {own} with other data than the recording did"))
            });
            return match different.or(stray) {
                Some((step, why)) => {
                    (Rehearsal::new(Verdict::Unknown, Some(step), why), Some(Remedy::TypeKeys))
                }
                None => (Rehearsal::new(Verdict::Replays, None, "Nothing was sent."), None),
            };
        };
        // The run's message for a missing response mentions HAR files, which would confuse here.
        let cause = match (error.code, stray, &gap) {
            (Code::Navigation, _, Some(_)) => "it could not go on".to_owned(),
            (Code::Navigation, Some((_, stray)), _) => stray,
            (Code::ApprovalRequired, ..) => {
                error.clone().and("No rule of the flow allows it there.").message
            }
            _ => error.message,
        };
        let lack = gap.map(|(_, own)| format!("The recording has no response to {own}."));
        let has_socket = flow.header.can(Capability::Websocket);
        let lack = lack.or(has_socket.then(|| "The page lacks its WebSocket.".into()));
        let is_missed = matches!(
            error.code,
            Code::NotFound | Code::Ambiguous | Code::NotActionable | Code::Stale | Code::Expect
        );
        let remedy = if is_missed { Remedy::OtherTarget(step) } else { Remedy::TypeKeys };
        let remedy = lack.is_none().then_some(remedy);
        let excuse = lack
            .or(self
                .draft
                .began_signed_in()
                .then(|| "The page may lack its login, which a rehearsal leaves out.".into()))
            .or(uploads.then(|| "The file was only a stand-in.".into()));
        let rehearsal = match excuse {
            Some(excuse) => Rehearsal::new(
                Verdict::Unknown,
                Some(step),
                format!("{}. {excuse}", cause.trim_end_matches('.')),
            ),
            None => Rehearsal::new(Verdict::Fails, Some(step), cause),
        };
        (rehearsal, remedy)
    }
}

fn unwritable(error: std::io::Error) -> Error {
    Error::new(Code::Store, format!("the temporary folder cannot be written: {error}"))
}

/// The secrets as they were entered.
struct RecordedSecrets(HashMap<String, Secret>);

#[async_trait]
impl SecretSource for RecordedSecrets {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        Ok(self.0.get(name).cloned())
    }
}
