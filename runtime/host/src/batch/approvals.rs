//! A row's questions, and approvals that cover a whole table of rows.
//!
//! A table's approval only skips the question. Each row still gets its own ticket from its own gate.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use refrain_language::{Manifest, shorten};
use serde::{Deserialize, Serialize};

use super::RowContext;
use crate::{Answer, Question, Subject};

/// A person can approve only what they are shown, so further rows get a further question.
const MAX_ROWS: usize = 1000;
const MAX_ROW_BYTES: usize = 2000;
const IN_QUESTION: &str = " rows in the question ";
/// Such a value is repeated in every row.
const MAX_COMMON_VALUE: usize = 200;

/// What a question says of its batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BatchRows {
    /// The number of the row that asks.
    pub row: u32,
    /// Every row that the answer is for, that one first, each with its parameters.
    pub rows: Vec<(u32, Vec<(String, String)>)>,
}

impl BatchRows {
    /// The id of the question whose table covered a row, from who is said to have approved the row.
    pub(crate) fn question_in(approver: &str) -> Option<&str> {
        approver.rsplit_once(IN_QUESTION).map(|(_, id)| id)
    }
}

#[derive(Default)]
pub(super) struct BatchApprovals {
    /// A terminal can show one question at a time.
    turn: tokio::sync::Mutex<()>,
    approved: Mutex<HashMap<GateVisit, Vec<Approval>>>,
    is_refused: AtomicBool,
    /// The parameters that are given for all rows.
    common: Vec<(String, String)>,
    defaults: Vec<(String, String)>,
}

/// Who approved, and the indexes of the rows.
type Approval = (String, HashSet<usize>);

/// A gate's name, its step, its site, and how often the row has come to it before.
type GateVisit = (String, u32, String, u32);

#[derive(Default)]
pub(super) struct RowQuestions {
    visits: HashMap<(String, u32), u32>,
    pub has_asked_person: bool,
    /// A resumed row's earlier visits were not counted, so a table's approval cannot apply to it.
    pub is_resumed: bool,
}

/// One question's turn in its batch's queue of questions.
pub(crate) struct Turn<'a> {
    row_context: &'a RowContext,
    visit: Option<GateVisit>,
    /// The entries that the question shows.
    shown: Vec<usize>,
    /// The answer that a person has given already.
    pub answer: Option<Answer>,
    _turn: Option<tokio::sync::MutexGuard<'a, ()>>,
}

impl BatchApprovals {
    pub fn new(manifest: &Manifest, common: &[(String, String)]) -> Self {
        let params = manifest.params.iter();
        let defaults = params.filter_map(|(name, own)| Some((name.clone(), own.default.clone()?)));
        Self { common: common.to_vec(), defaults: defaults.collect(), ..Self::default() }
    }

    /// Whether a person has said no to a table.
    pub fn is_refused(&self) -> bool {
        self.is_refused.load(Ordering::Relaxed)
    }
}

impl RowContext {
    pub async fn turn(&self, subject: &Subject, step: u32) -> Turn<'_> {
        let (approvals, visit) = (&self.batch.approvals, self.visit_of(subject, step));
        let mut turn =
            Turn { row_context: self, visit, shown: vec![self.index], answer: None, _turn: None };
        turn.answer = turn.earlier_answer();
        if turn.answer.is_none() {
            turn._turn = Some(approvals.turn.lock().await);
            turn.answer = turn.earlier_answer();
        }
        if turn.answer.is_none() {
            self.questions.lock().has_asked_person = true;
            turn.shown.extend(turn.others());
        }
        turn
    }

    /// Only a declared gate can be approved in advance: not a repaired step, nor a page that has
    /// changed.
    fn visit_of(&self, subject: &Subject, step: u32) -> Option<GateVisit> {
        let Subject::Step { gate: Some(gate), site, is_repaired: false, is_repeat: false, .. } =
            subject
        else {
            return None;
        };
        let mut questions = self.questions.lock();
        let asks_once = self.batch.settings.asks_once && !questions.is_resumed;
        let visits = questions.visits.entry((gate.clone(), step)).or_default();
        *visits += 1;
        asks_once.then(|| (gate.clone(), step, site.clone(), *visits))
    }
}

impl Turn<'_> {
    fn earlier_answer(&self) -> Option<Answer> {
        let approvals = &self.row_context.batch.approvals;
        if approvals.is_refused() {
            return Some(Answer::No("the answer for the whole table".into()));
        }
        let approved = approvals.approved.lock();
        let (by, _) = approved
            .get(self.visit.as_ref()?)?
            .iter()
            .find(|(_, rows)| rows.contains(&self.row_context.index))?;
        Some(Answer::Yes(by.clone()))
    }

    /// The unfinished rows that are not yet approved for this visit.
    fn others(&self) -> Vec<usize> {
        let (batch, Some(visit)) = (&self.row_context.batch, &self.visit) else {
            return Vec::new();
        };
        let (progress, approved) = (batch.progress.lock(), batch.approvals.approved.lock());
        let is_open = |index: &usize| {
            let size = || -> usize {
                batch.entries[*index].row.unpack().params.iter().map(|(_, value)| value.len()).sum()
            };
            *index != self.row_context.index
                && !progress.is_settled[*index]
                && approved.get(visit).into_iter().flatten().all(|(_, rows)| !rows.contains(index))
                && size() <= MAX_ROW_BYTES
        };
        (0..batch.entries.len()).filter(is_open).take(MAX_ROWS - 1).collect()
    }

    /// Keeps only the rows that fit in `bytes` of JSON. The rest get a later question.
    pub fn cut_to(&mut self, bytes: usize) {
        let mut total = 0;
        let fitting = self.shown.iter().take_while(|index| {
            total += serde_json::json!(self.row(**index)).to_string().len();
            total <= bytes
        });
        self.shown.truncate(fitting.count().max(1));
    }

    pub fn rows(&self) -> BatchRows {
        let rows = self.shown.iter().map(|index| self.row(*index)).collect();
        BatchRows { row: self.row_context.number(), rows }
    }

    /// A row's number and all that it runs with: its own cells, the common parameters and the defaults.
    fn row(&self, index: usize) -> (u32, Vec<(String, String)>) {
        let batch = &self.row_context.batch;
        let (row, BatchApprovals { common, defaults, .. }) =
            (batch.entries[index].row.unpack(), &batch.approvals);
        let is_given = |name: &String| row.params.iter().chain(common).any(|(own, _)| own == name);
        let mask = |text: &str| batch.vault.masker.mask(text);
        let own = row.params.iter().map(|(name, value)| (name.clone(), mask(value)));
        let others = common.iter().chain(defaults.iter().filter(|(name, _)| !is_given(name)));
        let others =
            others.map(|(name, value)| (name.clone(), shorten(&mask(value), MAX_COMMON_VALUE)));
        (row.number, own.chain(others).collect())
    }

    /// Keeps a person's answer for the other rows that they were shown.
    pub fn remember(self, question: &Question, answer: Option<&Answer>) {
        let (approvals, Some(visit)) = (&self.row_context.batch.approvals, self.visit) else {
            return;
        };
        match answer.filter(|_| self.answer.is_none() && self.shown.len() > 1) {
            Some(Answer::Yes(by)) => {
                let by = format!("{by}, for {}{IN_QUESTION}{}", self.shown.len(), question.id);
                let approval = (by, self.shown.into_iter().collect());
                approvals.approved.lock().entry(visit).or_default().push(approval);
            }
            Some(Answer::No(_)) => approvals.is_refused.store(true, Ordering::Relaxed),
            _ => {}
        }
    }
}
