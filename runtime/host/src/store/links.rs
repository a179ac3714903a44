//! The tokens of the links that each answer one question. Only their digests are kept.

use std::io::ErrorKind;
use std::path::PathBuf;

use refrain_language::Result;

use super::{Store, write_private};
use crate::{Question, sha256};

impl Store {
    pub(crate) fn new_link_token(&self, question: &Question) -> Result<String> {
        let token = format!("{:032x}", rand::random::<u128>());
        write_private(&self.link_path(question), sha256(&token).as_bytes()).map(|()| token)
    }

    /// Whether this is the token of a question's link. `None` if it has no link.
    #[doc(hidden)]
    pub fn is_link_token(&self, question: &str, token: &str) -> Result<Option<bool>> {
        let Some((question, _)) = self.past_question(question)? else { return Ok(None) };
        match std::fs::read_to_string(self.link_path(&question)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => Ok(Some(read.map_err(|error| self.failure(error))? == sha256(token))),
        }
    }

    fn link_path(&self, question: &Question) -> PathBuf {
        self.run_folder(&question.run).join(format!("{}.link", question.id))
    }
}
