//! The ledger as a workflow's memo holds it.
//!
//! Temporal Cloud ends a workflow whose memo passes 40 KB. So the large parts of a larger ledger are
//! left out, and a reader takes them from the messages in the history.

use refrain_host::{Question, RemoteOutcome};
use refrain_language::shorten;
use serde::{Deserialize, Serialize};

use crate::ledger::{Ledger, Message, Next, remote_outcome};

const MAX_BYTES: usize = 30 << 10;
/// In characters, of a text that stays.
const MAX_TEXT: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Memo {
    #[serde(flatten)]
    pub ledger: Ledger,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<LeftOut>,
}

/// The ids of the ledger's question and table. Its ending, if it has one, lacks the details.
#[derive(Clone, Serialize, Deserialize)]
pub struct LeftOut {
    question: Option<String>,
    table: Option<String>,
}

/// The large parts of the messages that a reader has seen.
#[derive(Default)]
pub struct Parts {
    questions: Vec<Question>,
    reports: Vec<(u32, RemoteOutcome)>,
}

impl Memo {
    pub fn of(ledger: &Ledger) -> Self {
        let mut ledger = ledger.clone();
        // Outputs are in the workflow's result.
        if ledger.next() == Next::Complete {
            ledger.ending.iter_mut().for_each(|ending| ending.outcome.outputs.clear());
        }
        if crate::size_of(&ledger) <= MAX_BYTES {
            return Self { ledger, left_out: None };
        }
        let [question, table] =
            [&mut ledger.question, &mut ledger.table].map(|own| own.take().map(|own| own.id));
        ledger.ending = ledger.ending.map(abridged);
        ledger.intent.iter_mut().for_each(|own| own.write = shorten(&own.write, MAX_TEXT));
        Self { ledger, left_out: Some(LeftOut { question, table }) }
    }

    /// `None` if a message that it needs has not been read yet.
    pub fn restored(&self, parts: &Parts) -> Option<Ledger> {
        let mut ledger = self.ledger.clone();
        let Some(LeftOut { question, table }) = &self.left_out else { return Some(ledger) };
        for (id, place) in [(question, &mut ledger.question), (table, &mut ledger.table)] {
            if let Some(id) = id {
                *place = Some(parts.questions.iter().rfind(|own| own.id == *id)?.clone());
            }
        }
        let report = parts.reports.iter().find(|(attempt, _)| *attempt == ledger.attempt);
        if let (Some(ending), Some((_, whole))) = (&mut ledger.ending, report)
            && whole.outcome.status == ending.outcome.status
        {
            let run = ending.outcome.run.take();
            (ending.outcome, ending.preview) = (whole.outcome.clone(), whole.preview.clone());
            ending.outcome.run = run;
        }
        Some(ledger)
    }
}

impl Parts {
    pub fn take(&mut self, message: Message) {
        match message {
            Message::Ask { question, .. } | Message::Offer { table: question, .. } => {
                self.questions.push(*question);
            }
            Message::Report { attempt, delivery, .. } => self.reports.push((attempt, *delivery)),
            Message::Intend { .. }
            | Message::Answer(_)
            | Message::Settle { .. }
            | Message::Stop => {}
        }
    }
}

/// All that the ledger's rules read of an ending, and the start of its error.
fn abridged(whole: RemoteOutcome) -> RemoteOutcome {
    let mut ending = remote_outcome(Default::default(), whole.has_written);
    (ending.is_partly_done, ending.is_rehearsal) = (whole.is_partly_done, whole.is_rehearsal);
    let (outcome, whole) = (&mut ending.outcome, whole.outcome);
    (outcome.status, outcome.run, outcome.is_sent_unknown) = (whole.status, whole.run, true);
    outcome.error = whole
        .error
        .map(|own| refrain_language::Error::new(own.code, shorten(&own.message, MAX_TEXT)));
    ending
}

#[cfg(test)]
mod tests {
    use refrain_host::RowOutcome;
    use refrain_language::{Code, Error};
    use serde_json::json;

    use super::*;

    fn question(id: &str) -> Box<Question> {
        let site = "茶".repeat(40_000);
        let fields = json!({ "id": id, "run": "r", "macro": "m", "step": 1, "page": "", "kind": "site", "site": site, "expires_at": "" });
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn a_large_ledger_fits_its_memo_and_is_read_back_whole() {
        let (mut ledger, mut parts, worker) = (Ledger::default(), Parts::default(), || "w".into());
        let error = Error::new(Code::WriteFailed, "x".repeat(90_000));
        let delivery = remote_outcome(RowOutcome::failed(Some("r".into()), error), true).into();
        let attempt = ledger.begin();
        for message in [
            Message::Ask { attempt, tries: 1, worker: worker(), question: question("q") },
            Message::Offer { question: "q".into(), table: question("t") },
            Message::Report { attempt, worker: worker(), delivery },
        ] {
            ledger.apply(message.clone()).unwrap();
            let stored = serde_json::to_vec(&Memo::of(&ledger)).unwrap();
            assert!(stored.len() < MAX_BYTES);
            let memo: Memo = serde_json::from_slice(&stored).unwrap();
            assert_eq!(memo.ledger.next(), ledger.next());
            assert!(memo.restored(&parts).is_none_or(|early| early.ending.is_some()));
            parts.take(message);
            assert_eq!(json!(memo.restored(&parts)), json!(ledger));
        }
    }
}
