//! All that is known of one row, and the rules by which it changes. There is no I/O in it.
//!
//! Workers replay these rules over histories that older ones wrote, so a released rule must not change.

#[cfg(test)]
mod tests;

use refrain_host::{Answer, Question, RemoteOutcome, RowOutcome, RowStatus};
use refrain_language::{Code, Error, Result};
use serde::{Deserialize, Serialize};

const MAX_ATTEMPTS: u32 = 3;
/// With their answers, these stay within Temporal's 2,000 updates and 50 MB for one history.
const MAX_MESSAGES: u32 = 900;
const MAX_BYTES: usize = 4 << 20;
const MAX_MESSAGE_BYTES: usize = 256 << 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The current attempt. Messages from earlier ones are refused.
    pub attempt: u32,
    pub is_running: bool,
    pub is_stopped: bool,
    pub worker: String,
    /// The latest write that was allowed to leave.
    pub intent: Option<Intent>,
    pub question: Option<Question>,
    /// The same question under another id, with the table of rows that its answer would be for.
    pub table: Option<Question>,
    /// How many have been asked, in all attempts.
    pub questions: u32,
    /// The attempt, and the try within it, that asked the latest.
    asker: (u32, u32),
    /// They came from more than one try, so one visit to a gate may have been asked about twice.
    pub has_asked_anew: bool,
    /// To the latest question.
    pub reply: Option<Reply>,
    pub ending: Option<RemoteOutcome>,
    /// The ending was inferred after losing the worker, whose late report would replace it.
    is_presumed: bool,
    messages: u32,
    bytes: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Intent {
    pub run: String,
    pub write: String,
    /// The row had an earlier intent.
    pub has_forerunner: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub question: String,
    /// It was given to the question's table.
    pub is_for_table: bool,
    pub is_yes: bool,
    /// `None` if there was no one to ask.
    pub by: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Message {
    Intend { attempt: u32, worker: String, run: String, write: String },
    Ask { attempt: u32, tries: u32, worker: String, question: Box<Question> },
    Report { attempt: u32, worker: String, delivery: Box<RemoteOutcome> },
    Offer { question: String, table: Box<Question> },
    Answer(Reply),
    Settle { is_done: bool, by: String },
    Stop,
}

/// What the workflow does now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    Attempt,
    Wait,
    Complete,
    /// Nothing was written, so the row may be submitted again.
    Fail,
}

impl Ledger {
    /// For a row of which Temporal has lost track.
    pub fn in_doubt(run: String, why: String) -> Self {
        let outcome = RowOutcome::failed(Some(run), Error::new(Code::InDoubt, why));
        Self { ending: Some(remote_outcome(outcome, true)), ..Self::default() }
    }

    /// The ledger with which a row goes on after a workflow that did not complete.
    pub fn reopened(self) -> Self {
        match (self.may_have_written(), self.ending, self.intent) {
            (true, None, Some(intent)) => {
                let why = format!(
                    "it is not known whether {} took effect: its workflow was ended by force",
                    intent.write
                );
                let doubt = Self::in_doubt(intent.run.clone(), why);
                Self { worker: self.worker, intent: Some(intent), is_presumed: true, ..doubt }
            }
            (true, ending, intent) => Self {
                worker: self.worker,
                ending,
                intent,
                is_presumed: self.is_presumed,
                ..Self::default()
            },
            (false, ..) => Self::default(),
        }
    }

    pub fn next(&self) -> Next {
        match &self.ending {
            None if self.is_running => Next::Wait,
            None => Next::Attempt,
            Some(ending) if ending.is_finished() => Next::Complete,
            Some(ending) if ending.has_written => Next::Wait,
            Some(_) => Next::Fail,
        }
    }

    pub fn may_have_written(&self) -> bool {
        self.ending.as_ref().map_or(self.intent.is_some(), |ending| ending.has_written)
    }

    /// The run that a person can settle.
    pub fn unsettled_run(&self) -> Option<&str> {
        self.ending.as_ref().filter(|_| self.next() == Next::Wait)?.outcome.run.as_deref()
    }

    /// The open question as a person is to see it, and then as its row asked it.
    pub fn open_questions(self) -> impl Iterator<Item = Question> {
        self.table.filter(|_| self.question.is_some()).into_iter().chain(self.question)
    }

    pub fn begin(&mut self) -> u32 {
        (self.attempt, self.is_running) = (self.attempt + 1, true);
        self.attempt
    }

    /// The attempt has ended without a report.
    pub fn lose(&mut self) {
        if !self.is_running {
            return;
        }
        (self.is_running, self.question) = (false, None);
        if let Some(Intent { run, write, .. }) = &self.intent {
            let why = format!(
                "it is not known whether {write} took effect: the worker {} was lost",
                self.worker
            );
            (self.ending, self.is_presumed) = (Self::in_doubt(run.clone(), why).ending, true);
        } else if self.attempt >= MAX_ATTEMPTS {
            let why =
                format!("{MAX_ATTEMPTS} workers were lost while they ran it, before any write");
            let error = Error::new(Code::Browser, why).hint("See why, in the workers' output.");
            self.ending = Some(remote_outcome(RowOutcome::failed(None, error), false));
        }
    }

    /// A message that is refused changes nothing.
    pub fn apply(&mut self, message: Message) -> Result<()> {
        let size = crate::size_of(&message);
        match message {
            Message::Intend { attempt, worker, run, write } => {
                self.admit(attempt, worker, size)?;
                self.intent = Some(Intent { run, write, has_forerunner: self.intent.is_some() });
            }
            Message::Ask { attempt, tries, worker, question } => {
                self.admit(attempt, worker, size)?;
                (self.question, self.table) = (Some(*question), None);
                self.has_asked_anew |= self.questions > 0 && self.asker != (attempt, tries);
                (self.questions, self.asker) = (self.questions + 1, (attempt, tries));
            }
            Message::Report { attempt, worker, delivery } => {
                if attempt != self.attempt || !(self.is_running || self.is_presumed) {
                    return Err(superseded());
                }
                self.worker = worker;
                self.end(*delivery);
            }
            Message::Offer { question, table } => {
                self.question.as_ref().filter(|open| open.id == question).ok_or_else(answered)?;
                self.admit(self.attempt, self.worker.clone(), size)?;
                self.table = Some(*table);
            }
            Message::Answer(reply) => {
                let is_for_table = self.table.as_ref().is_some_and(|own| own.id == reply.question);
                let open = self.question.take_if(|open| is_for_table || open.id == reply.question);
                let question = open.ok_or_else(answered)?.id;
                (self.reply, self.table) = (Some(Reply { question, is_for_table, ..reply }), None);
            }
            Message::Settle { is_done, by } => self.settle(is_done, &by)?,
            Message::Stop => {
                (self.is_stopped, self.question) = (true, None);
                // No intent can follow, so there is no need to hear from the worker.
                if self.intent.is_none() && self.ending.is_none() {
                    self.end(RemoteOutcome::default());
                }
            }
        }
        Ok(())
    }

    fn admit(&mut self, attempt: u32, worker: String, size: usize) -> Result<()> {
        if attempt != self.attempt || !self.is_running {
            return Err(superseded());
        }
        if self.is_stopped {
            return Err(stopped());
        }
        check_size(size)?;
        if self.messages == MAX_MESSAGES || self.bytes + size > MAX_BYTES {
            return Err(too_much());
        }
        (self.worker, self.messages, self.bytes) = (worker, self.messages + 1, self.bytes + size);
        Ok(())
    }

    /// A worker's report overrides the intent, as its journal knows what was really sent.
    fn end(&mut self, mut delivery: RemoteOutcome) {
        // Its journal has failed, and a person needs a run to settle.
        if delivery.has_written && delivery.outcome.run.is_none() {
            delivery.outcome.run = self.intent.as_ref().map(|intent| intent.run.clone());
            delivery.has_written = self.intent.is_some();
        }
        self.intent.take_if(|_| !delivery.has_written);
        // A person who was told of a doubt may have done the row by hand.
        let was_shut_down = delivery.outcome.status == RowStatus::NotRun
            && !(delivery.has_written
                || delivery.is_rehearsal
                || self.is_stopped
                || self.is_presumed);
        (self.is_running, self.is_presumed, self.question) = (false, false, None);
        self.ending = Some(delivery).filter(|_| !was_shut_down || self.attempt >= MAX_ATTEMPTS);
    }

    fn settle(&mut self, is_done: bool, by: &str) -> Result<()> {
        let (Some(run), Some(ending)) = (self.unsettled_run(), &self.ending) else {
            return Err(Error::input("that row is not waiting to be settled"));
        };
        let is_partly_done = ending.is_partly_done
            || (self.is_presumed && self.intent.as_ref().is_some_and(|own| own.has_forerunner));
        if is_partly_done && !is_done {
            return Err(Error::input(
                "that row got past a write, which running it again would repeat",
            )
            .hint("Finish it by hand, and then pass --done."));
        }
        let mut outcome = RowOutcome::default();
        outcome.run = Some(run.into());
        if is_done {
            outcome.status = RowStatus::Done;
        } else {
            outcome.error =
                Some(Error::new(Code::WriteFailed, format!("{by} says that it did not happen")));
            outcome.status = RowStatus::Failed;
        }
        self.end(remote_outcome(outcome, is_done));
        Ok(())
    }
}

impl Reply {
    pub fn new(question: &str, answer: Answer) -> Self {
        let (is_yes, by) = match answer {
            Answer::Yes(by) => (true, Some(by)),
            Answer::No(by) => (false, Some(by)),
            _ => (false, None),
        };
        Self { question: question.into(), is_for_table: false, is_yes, by }
    }

    pub fn answer(self) -> Answer {
        self.by.map_or(Answer::Absent, if self.is_yes { Answer::Yes } else { Answer::No })
    }
}

pub fn remote_outcome(outcome: RowOutcome, has_written: bool) -> RemoteOutcome {
    let mut delivery = RemoteOutcome::default();
    (delivery.outcome, delivery.has_written) = (outcome, has_written);
    delivery
}

pub fn check_size(message_bytes: usize) -> Result<()> {
    if message_bytes > MAX_MESSAGE_BYTES { Err(too_much()) } else { Ok(()) }
}

fn too_much() -> Error {
    let why = format!(
        "a row in Temporal may have {MAX_MESSAGES} writes and questions, of {} KB each and {} MB in all",
        MAX_MESSAGE_BYTES >> 10,
        MAX_BYTES >> 20
    );
    Error::new(Code::Limit, why).hint("Split its work over several rows.")
}

fn answered() -> Error {
    Error::input("that question has been answered, or its run has ended")
}

pub fn superseded() -> Error {
    Error::new(Code::Interrupted, "Temporal has abandoned this attempt at the row")
}

pub fn stopped() -> Error {
    Error::new(Code::Interrupted, "the command that submitted the row was interrupted")
}
