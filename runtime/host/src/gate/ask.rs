//! Asks the approver one question at a time, and journals the decision.

use std::sync::Arc;
use std::time::Duration;

use refrain_language::template::text_of;
use refrain_language::{Code, Error, Result, shorten};

use super::{Gate, RemoteIntentLog};
use crate::batch::RowContext;
use crate::{
    Answer, Approver, BatchRows, ElementContext, Progress, Question, RunOptions, Subject, new_id,
    now_ms, timestamp,
};

const MAX_PARAM: usize = 200;

#[derive(Clone)]
pub(crate) enum Decision {
    /// An error is the reason for a refusal.
    Given(Result<()>),
    /// A site rule has been saved, by which the requests are to be judged again.
    Reconsider,
}

impl Decision {
    /// For a question that offers no rule.
    pub fn or_denied(self) -> Result<()> {
        match self {
            Self::Given(result) => result,
            Self::Reconsider => {
                Err(Error::new(Code::Denied, "this question cannot be decided by a rule"))
            }
        }
    }
}

pub(crate) struct Asker {
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
    approver: Arc<dyn Approver>,
    approved_gates: Vec<String>,
    approves_all_gates: bool,
    is_dry_run: bool,
    expiry: Duration,
    /// Where a person answers through a link, which no page may reach.
    pub public_url: Option<url::Url>,
    turn: tokio::sync::Mutex<()>,
    pub row_context: Option<Arc<RowContext>>,
    pub intent_log: Option<Arc<dyn RemoteIntentLog>>,
}

impl Asker {
    pub fn new(options: &RunOptions, config: &crate::Config) -> Self {
        Self {
            progress: options.progress.clone(),
            approver: options.approver.clone(),
            approved_gates: options.approve.clone(),
            approves_all_gates: options.approve_all,
            is_dry_run: options.dry_run,
            expiry: config.approval_expiry,
            public_url: config.public_url.clone(),
            turn: tokio::sync::Mutex::default(),
            row_context: options.row_context.clone(),
            intent_log: options.intent_log.clone(),
        }
    }

    /// The command-line flag that approves this. Flags cover only declared gates, never repaired steps.
    pub(super) fn flag_for(&self, subject: &Subject) -> Option<String> {
        match subject {
            Subject::Step { gate: Some(gate), is_repaired: false, .. } if !self.is_dry_run => {
                match self.approved_gates.contains(gate) {
                    true => Some(format!("--approve {gate}")),
                    false => self.approves_all_gates.then(|| "--yes".to_owned()),
                }
            }
            _ => None,
        }
    }
}

impl Gate {
    /// Asks for approval. `is_gated` selects the hint for a write that a gate holds.
    pub(super) async fn decide(
        &self,
        subject: Subject,
        screenshot: Option<Vec<u8>>,
        is_gated: bool,
    ) -> Decision {
        let (what, flag) =
            (self.journal.masker.mask(&subject.summary()), self.asker.flag_for(&subject));
        let (unsent, hint) = match &subject {
            Subject::Step { gate: Some(gate), is_repaired: false, .. } => ("no input was sent", format!("Run it in a terminal, or pass `--approve {gate}` or `--wait`.")),
            Subject::Step { .. } => ("no input was sent", "A repaired step that writes needs a person: run it in a terminal or with `--wait`, and add `--update` to keep the repair.".into()),
            Subject::Write { reason, .. } if is_gated => ("it was not sent", format!("It is held because {reason}. A gate comes before `reads` and `allow`, so if that one is meant for another operation, add what names it to its pattern. To be asked, run in a terminal or pass `--wait`.")),
            _ => ("it was not sent", "Declare it in the step's `writes`, or under `reads`, `allow` or `drop`. To be asked, run in a terminal or pass `--wait`.".into()),
        };
        let refusal = match self.ask(subject, screenshot, flag.map(Answer::Yes)).await {
            Err(error) => error,
            Ok(Some(Answer::Yes(_))) => return Decision::Given(Ok(())),
            Ok(Some(Answer::Rule(_))) => return Decision::Reconsider,
            Ok(Some(Answer::No(by))) => {
                Error::new(Code::Denied, format!("{what} was denied by {by}, so {unsent}"))
            }
            Ok(Some(Answer::Absent)) => Error::new(
                Code::ApprovalRequired,
                format!("{what} needs approval and there is no one to ask, so {unsent}"),
            )
            .hint(hint),
            Ok(None) => Error::new(
                Code::ApprovalRequired,
                format!("the question about {what} expired, so {unsent}"),
            )
            .hint("`approval_expiry` in config.toml sets how long one lasts."),
        };
        Decision::Given(Err(refusal))
    }

    /// No option of a run approves a patch.
    pub(crate) async fn approve_patch(&self, patch: Subject) -> Result<()> {
        match self.ask(patch, None, None).await? {
            Some(Answer::Yes(_)) => Ok(()),
            Some(Answer::No(by)) => {
                Err(Error::new(Code::Denied, format!("the patch was denied by {by}")))
            }
            _ => Err(Error::new(Code::Denied, "no one has approved the patch")),
        }
    }

    /// Returns `None` if the question expires. `flag` is a decision already given by an option.
    pub(crate) async fn ask(
        &self,
        subject: Subject,
        screenshot: Option<Vec<u8>>,
        flag: Option<Answer>,
    ) -> Result<Option<Answer>> {
        let asking = async {
            let _turn = self.asker.turn.lock().await;
            let step = self.state.borrow().step.number;
            let turn = match self.asker.row_context.as_ref().filter(|_| flag.is_none()) {
                Some(row_context) => Some(row_context.turn(&subject, step).await),
                None => None,
            };
            let flag = flag.or(turn.as_ref().and_then(|turn| turn.answer.clone()));
            let (question, expires_ms) =
                self.record_question(subject, screenshot, turn.as_ref().map(|turn| turn.rows()))?;
            let answer = self.await_decision(&question, expires_ms, flag).await?;
            turn.into_iter().for_each(|turn| turn.remember(&question, answer.as_ref()));
            Ok(answer)
        };
        tokio::select! {
            biased;
            error = self.stopped() => Err(error),
            answer = asking => answer,
        }
    }

    /// Opens a session's question at once, beside any others. Dropping the future withdraws it.
    pub(crate) fn ask_meanwhile(
        &self,
        subject: Subject,
        screenshot: Option<Vec<u8>>,
    ) -> Result<(Question, impl Future<Output = Decision> + use<>)> {
        let recorded = self.record_question(subject, screenshot, None).and_then(|recorded| {
            self.journal.store.open_question(&recorded.0.id).map(|()| recorded)
        });
        let (question, expires_ms) = recorded.map_err(|error| self.stop(error))?;
        if let Some(session) = &self.rules.session {
            session.questions.send_modify(|open| open.push(question.clone()));
        }
        let open = OpenQuestion { gate: self.clone(), question: question.clone() };
        let answer = async move {
            let (gate, what) = (&open.gate, open.question.subject.summary());
            let answer = tokio::select! {
                biased;
                error = gate.stopped() => return Decision::Given(Err(error)),
                answer = gate.await_decision(&open.question, expires_ms, None) => answer,
            };
            Decision::Given(match answer {
                Err(error) => Err(gate.stop(error)),
                Ok(Some(Answer::Yes(_))) => gate.check(),
                Ok(Some(Answer::Rule(_))) => return Decision::Reconsider,
                Ok(Some(Answer::No(by))) => {
                    Err(Error::new(Code::Denied, format!("{what} was denied by {by}")))
                }
                _ => Err(Error::new(
                    Code::ApprovalRequired,
                    format!("the question about {what} expired"),
                )),
            })
        };
        Ok((question, answer))
    }

    /// Journals a question, and returns when it expires.
    fn record_question(
        &self,
        subject: Subject,
        screenshot: Option<Vec<u8>>,
        batch: Option<BatchRows>,
    ) -> Result<(Question, u64)> {
        let expires_ms = now_ms() + self.asker.expiry.as_millis() as u64;
        let question = Question { batch, ..self.question(subject, screenshot, expires_ms)? };
        self.journal.store.add_question(&question, expires_ms).map(|()| (question, expires_ms))
    }

    async fn await_decision(
        &self,
        question: &Question,
        expires_ms: u64,
        flag: Option<Answer>,
    ) -> Result<Option<Answer>> {
        let answer = match flag {
            Some(answer) => Some(answer),
            None if self.asker.is_dry_run => {
                self.update(|state| {
                    state.preview = state.preview.take().or(Some(question.clone()))
                });
                Some(Answer::Absent)
            }
            None => {
                let asking =
                    tokio::time::timeout(self.asker.expiry, self.asker.approver.ask(question));
                // Check the wall clock too, as the timer stops while the machine sleeps.
                asking.await.ok().transpose()?.filter(|_| now_ms() <= expires_ms)
            }
        };
        self.journal.store.close_question(&question.id, answer)
    }

    fn question(
        &self,
        mut subject: Subject,
        screenshot: Option<Vec<u8>>,
        expires_ms: u64,
    ) -> Result<Question> {
        let masker = &self.journal.masker;
        let texts: Vec<&mut String> = match &mut subject {
            Subject::Step { action, site, scene, writes, .. } => [action, site]
                .into_iter()
                .chain(writes)
                .chain(scene.iter_mut().flat_map(texts_of))
                .collect(),
            Subject::Command { command, scene } => {
                [command].into_iter().chain(scene.iter_mut().flat_map(texts_of)).collect()
            }
            Subject::Write { url, body, scene, .. } => {
                [url, body].into_iter().chain(scene.iter_mut().flat_map(texts_of)).collect()
            }
            Subject::Outcome { url, body, .. } => vec![url, body],
            Subject::Grant { .. } => Vec::new(),
            Subject::Site { site } => vec![site],
            Subject::Patch { diff, .. } => vec![diff],
        };
        texts.into_iter().for_each(|text| *text = masker.mask(text));
        let screenshot = screenshot.map(|jpeg| self.journal.save_screenshot(&jpeg)).transpose()?;
        let shown = |(name, value): (&String, _)| {
            (name.clone(), shorten(&masker.mask(&text_of(value)), MAX_PARAM))
        };
        let state = self.state.borrow();
        Ok(Question {
            is_copy: false,
            id: new_id(),
            run: self.journal.run.clone(),
            macro_name: self.rules.code.manifest.name.clone(),
            params: self.rules.inputs.params.iter().map(shown).collect(),
            clicked: state.clicked.iter().map(|element| masker.mask(element)).collect(),
            step: state.step.number,
            page: masker.mask(&state.step.page),
            subject,
            screenshot,
            expires_at: timestamp(expires_ms),
            batch: None,
        })
    }
}

fn texts_of(scene: &mut ElementContext) -> impl Iterator<Item = &mut String> {
    let fields = scene.fields.iter_mut().flat_map(|field| [&mut field.label, &mut field.value]);
    [&mut scene.element, &mut scene.record, &mut scene.context]
        .into_iter()
        .chain(&mut scene.shown)
        .chain(fields)
}

/// A session's question, which is open for as long as this lives.
struct OpenQuestion {
    gate: Gate,
    question: Question,
}

impl Drop for OpenQuestion {
    fn drop(&mut self) {
        let id = &self.question.id;
        // If this fails, a later decision merely finds nothing waiting.
        let _ = self.gate.journal.store.close_question(id, Some(Answer::Absent));
        // A session must not keep what it sends, so the saved bodies go with the question.
        for file in self.question.subject.requests().into_iter().filter_map(|own| own.whole_body) {
            let _ = std::fs::remove_file(file);
        }
        if let Some(session) = &self.gate.rules.session {
            session.questions.send_modify(|open| open.retain(|other| other.id != *id));
        }
    }
}
