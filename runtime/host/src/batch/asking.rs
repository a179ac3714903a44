//! A row's questions, and a person's one answer for a table of rows.
//!
//! That answer only spares the person the question. Each row still gets its own ticket, from its
//! own gate, for its own writes.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Seat;
use crate::{Answer, Question, Subject};

/// A person can approve only what they are shown, so further rows get a further question.
const MAX_ROWS: usize = 1000;
const MAX_ROW_BYTES: usize = 2000;

/// What a question says of its batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BatchRows {
    /// The number of the row that asks.
    pub row: u32,
    /// Every row that the answer is for, that one first, each with its parameters.
    pub rows: Vec<(u32, Vec<(String, String)>)>,
}

#[derive(Default)]
pub(super) struct Asking {
    /// A terminal can show one question at a time.
    turn: tokio::sync::Mutex<()>,
    approved: Mutex<HashMap<Place, Vec<Approval>>>,
    is_refused: AtomicBool,
}

/// Who has said yes, and to which entries.
type Approval = (String, HashSet<usize>);

/// A gate's name, its step, its site, and how often the row has come to it before.
type Place = (String, u32, String, u32);

#[derive(Default)]
pub(super) struct Asked {
    visits: HashMap<(String, u32), u32>,
    pub has_troubled_person: bool,
    /// Its earlier visits are not counted, so no answer for the table fits it.
    pub is_resumed: bool,
}

/// One question's way through its batch.
pub(crate) struct Turn<'a> {
    seat: &'a Seat,
    place: Option<Place>,
    /// The entries that the question shows.
    shown: Vec<usize>,
    /// The answer that a person has given already.
    pub answer: Option<Answer>,
    _turn: Option<tokio::sync::MutexGuard<'a, ()>>,
}

impl Asking {
    /// Whether a person has said no to a table.
    pub fn is_refused(&self) -> bool {
        self.is_refused.load(Ordering::Relaxed)
    }
}

impl Seat {
    pub async fn turn(&self, subject: &Subject, step: u32) -> Turn<'_> {
        let (asking, place) = (&self.batch.asking, self.place_of(subject, step));
        let mut turn =
            Turn { seat: self, place, shown: vec![self.index], answer: None, _turn: None };
        turn.answer = turn.earlier_answer();
        if turn.answer.is_none() {
            turn._turn = Some(asking.turn.lock().await);
            turn.answer = turn.earlier_answer();
        }
        if turn.answer.is_none() {
            self.asked.lock().has_troubled_person = true;
            turn.shown.extend(turn.others());
        }
        turn
    }

    /// Only a declared gate can be approved ahead, and neither a repaired step nor a page that has changed.
    fn place_of(&self, subject: &Subject, step: u32) -> Option<Place> {
        let Subject::Step { gate: Some(gate), site, is_repaired: false, is_repeat: false, .. } =
            subject
        else {
            return None;
        };
        let mut asked = self.asked.lock();
        let asks_once = self.batch.settings.asks_once && !asked.is_resumed;
        let visits = asked.visits.entry((gate.clone(), step)).or_default();
        *visits += 1;
        asks_once.then(|| (gate.clone(), step, site.clone(), *visits))
    }
}

impl Turn<'_> {
    fn earlier_answer(&self) -> Option<Answer> {
        let asking = &self.seat.batch.asking;
        if asking.is_refused() {
            return Some(Answer::No("the answer for the whole table".into()));
        }
        let approved = asking.approved.lock();
        let (by, _) = approved
            .get(self.place.as_ref()?)?
            .iter()
            .find(|(_, rows)| rows.contains(&self.seat.index))?;
        Some(Answer::Yes(by.clone()))
    }

    /// The unfinished rows that have no answer at this place yet.
    fn others(&self) -> Vec<usize> {
        let (batch, Some(place)) = (&self.seat.batch, &self.place) else { return Vec::new() };
        let (tally, approved) = (batch.tally.lock(), batch.asking.approved.lock());
        let is_open = |index: &usize| {
            let size: usize =
                batch.entries[*index].row.params.iter().map(|(_, value)| value.len()).sum();
            *index != self.seat.index
                && !tally.is_settled[*index]
                && size <= MAX_ROW_BYTES
                && approved.get(place).into_iter().flatten().all(|(_, rows)| !rows.contains(index))
        };
        (0..batch.entries.len()).filter(is_open).take(MAX_ROWS - 1).collect()
    }

    /// Leaves the rows that do not fit in so much JSON to a further question.
    pub fn cut_to(&mut self, bytes: usize) {
        let (entries, mut total) = (&self.seat.batch.entries, 0);
        let fitting = self.shown.iter().take_while(|index| {
            let row = &entries[**index].row;
            total += serde_json::json!([row.number, row.params]).to_string().len();
            total <= bytes
        });
        self.shown.truncate(fitting.count().max(1));
    }

    pub fn rows(&self) -> BatchRows {
        let (entries, masker) = (&self.seat.batch.entries, &self.seat.batch.vault.masker);
        let row = |index: &usize| {
            let row = &entries[*index].row;
            (
                row.number,
                row.params.iter().map(|(name, value)| (name.clone(), masker.mask(value))).collect(),
            )
        };
        BatchRows {
            row: entries[self.seat.index].row.number,
            rows: self.shown.iter().map(row).collect(),
        }
    }

    /// Keeps a person's answer for the other rows that they were shown.
    pub fn hear(self, question: &Question, answer: Option<&Answer>) {
        let (asking, Some(place)) = (&self.seat.batch.asking, self.place) else { return };
        match answer.filter(|_| self.answer.is_none() && self.shown.len() > 1) {
            Some(Answer::Yes(by)) => {
                let by =
                    format!("{by}, for {} rows in the question {}", self.shown.len(), question.id);
                asking
                    .approved
                    .lock()
                    .entry(place)
                    .or_default()
                    .push((by, self.shown.into_iter().collect()));
            }
            Some(Answer::No(_)) => asking.is_refused.store(true, Ordering::Relaxed),
            _ => {}
        }
    }
}
