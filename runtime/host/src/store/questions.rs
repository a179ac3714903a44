//! Each question, and who answered it.

use refrain_language::{Error, Result, shorten};
use rusqlite::params;
use serde::Serialize;

use super::{Json, Store, from_json};
use crate::{Answer, Question, now_ms};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct QuestionRecord {
    pub question: Question,
    pub asked_ms: u64,
    pub answer: Option<String>,
    pub answered_by: Option<String>,
    pub answered_ms: Option<u64>,
}

/// `None` is a question that expired.
fn columns(answer: Option<&Answer>) -> (&'static str, Option<&str>) {
    match answer {
        Some(Answer::Yes(by)) => ("yes", Some(by)),
        Some(Answer::No(by)) => ("no", Some(by)),
        Some(Answer::Rule(by)) => ("rule", Some(by)),
        Some(Answer::Absent) => ("absent", None),
        None => ("expired", None),
    }
}

impl Store {
    /// The questions that a running process is waiting on, oldest first.
    pub fn open_questions(&self) -> Result<Vec<Question>> {
        let sql =
            "SELECT question FROM questions WHERE is_open AND expires_ms > ? ORDER BY asked_ms";
        let mut questions = Vec::new();
        for question in self.query(sql, [now_ms()], |row| from_json::<Question>(row, "question"))? {
            if self.is_alive(&question.run)? {
                questions.push(question);
            }
        }
        Ok(questions)
    }

    /// Answers one open question. Of two answers that race, the first stands.
    pub fn answer(&self, id: &str, answer: &Answer) -> Result<Question> {
        let (word, by) = columns(Some(answer));
        let sql = "UPDATE questions SET is_open = 0, answer = ?1, answered_by = ?2, answered_ms = ?3 WHERE id = ?4 AND is_open AND expires_ms > ?3";
        let question = self.open_question_named(id)?;
        match self.execute(sql, params![word, by, now_ms(), id])? {
            1 => Ok(question),
            _ => self.why_closed(id),
        }
    }

    pub(super) fn open_question_named(&self, id: &str) -> Result<Question> {
        let open = self.open_questions()?.into_iter().find(|question| question.id == id);
        open.map_or_else(|| self.why_closed(id), Ok)
    }

    /// Returns the error that says why a question is not open.
    fn why_closed(&self, id: &str) -> Result<Question> {
        let known =
            self.query("SELECT answer, expires_ms FROM questions WHERE id = ?", [id], |row| {
                Ok((row.get::<_, Option<String>>(0)?, row.get::<_, u64>(1)?))
            })?;
        let why = match known.first() {
            None => "does not exist",
            Some((Some(word), _)) if matches!(&**word, "yes" | "no" | "rule") => {
                "has been answered already"
            }
            Some((_, expires_ms)) if *expires_ms <= now_ms() => "has expired",
            Some(_) => "has no run waiting for it",
        };
        Err(Error::input(format!("the question `{}` {why}", shorten(id, 40)))
            .hint("`refrain approvals` lists the ones that are open."))
    }

    pub(crate) fn add_question(&self, question: &Question, expires_ms: u64) -> Result<()> {
        let sql = "INSERT INTO questions (id, run, question, asked_ms, expires_ms) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, params![question.id, question.run, Json(question), now_ms(), expires_ms])
            .map(drop)
    }

    pub(crate) fn open_question(&self, id: &str) -> Result<()> {
        self.execute("UPDATE questions SET is_open = 1 WHERE id = ? AND answer IS NULL", [id])
            .map(drop)
    }

    /// A question, open or not, and whether its time has run out.
    #[doc(hidden)]
    pub fn past_question(&self, id: &str) -> Result<Option<(Question, bool)>> {
        let sql =
            "SELECT question, answer IS 'expired' OR expires_ms <= ? FROM questions WHERE id = ?";
        self.query_one(sql, params![now_ms(), id], |row| {
            Ok((from_json(row, "question")?, row.get(1)?))
        })
    }

    /// The answer that a question has had.
    pub fn answer_to(&self, id: &str) -> Result<Option<Answer>> {
        let sql = "SELECT answer, answered_by FROM questions WHERE id = ? AND answer IN ('yes', 'no', 'rule')";
        self.query_one(sql, [id], |row| {
            Ok(match row.get::<_, String>(0)?.as_str() {
                "yes" => Answer::Yes(row.get(1)?),
                "rule" => Answer::Rule(row.get(1)?),
                _ => Answer::No(row.get(1)?),
            })
        })
    }

    /// Closes a question, and returns the final decision. An earlier one from another process wins.
    pub(crate) fn close_question(
        &self,
        id: &str,
        answer: Option<Answer>,
    ) -> Result<Option<Answer>> {
        let (word, by) = columns(answer.as_ref());
        let sql = "UPDATE questions SET is_open = 0, answer = ?, answered_by = ?, answered_ms = ? WHERE id = ? AND answer IS NULL";
        if self.execute(sql, params![word, by, now_ms(), id])? == 1 {
            Ok(answer)
        } else {
            self.answer_to(id)
        }
    }

    pub(crate) fn close_questions(&self, run: &str) -> Result<()> {
        self.execute("UPDATE questions SET is_open = 0 WHERE run = ? AND is_open", [run]).map(drop)
    }

    pub(crate) fn questions(&self, run: &str) -> Result<Vec<QuestionRecord>> {
        self.query("SELECT * FROM questions WHERE run = ? ORDER BY rowid", [run], |row| {
            Ok(QuestionRecord {
                question: from_json(row, "question")?,
                asked_ms: row.get("asked_ms")?,
                answer: row.get("answer")?,
                answered_by: row.get("answered_by")?,
                answered_ms: row.get("answered_ms")?,
            })
        })
    }
}
