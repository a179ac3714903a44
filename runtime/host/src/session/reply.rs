//! The outcome of a browser command.

use refrain_language::session::snapshot::Node;
use refrain_language::{Error, Value};
use serde::{Deserialize, Serialize};

use crate::Question;

#[derive(Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    pub error: Option<Error>,
    /// A line above the result, which `--raw` leaves out.
    pub caption: Option<String>,
    pub result: Option<String>,
    /// The result is printed with no heading, as if `--raw` were given.
    pub is_bare: bool,
    pub tabs: Vec<String>,
    pub page: Vec<String>,
    pub modals: Vec<String>,
    pub snapshot: Option<Snapshot>,
    pub events: Vec<String>,
    /// The question that stopped the command.
    pub question: Option<Question>,
    /// More fields for `--json`.
    pub fields: serde_json::Map<String, Value>,
    /// A recording, for the client to save.
    pub flow: Option<String>,
    /// The daemon's process id, after an `open`.
    pub pid: Option<i32>,
    /// For an agent, every open question.
    pub questions: Vec<Question>,
    /// For an agent, the session's run.
    pub run: Option<String>,
    /// For an agent, in place of a snapshot.
    pub outline: Option<PageOutline>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct PageOutline {
    pub nodes: Vec<Node>,
    pub url: String,
    pub title: String,
    pub status: Option<u16>,
}

#[derive(Serialize, Deserialize)]
pub enum Snapshot {
    File(String),
    /// The text and its language.
    Text(String, String),
    /// Kept as JSON text, because a tree may nest more deeply than a reply's parser allows.
    Tree(String),
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
