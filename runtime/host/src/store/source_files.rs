//! Remembers the file that each macro came from, for errors in a resume or a run from the library.

use std::path::PathBuf;

use super::{Store, write_private};
use crate::Macro;
use crate::macros::SourceFile;

impl Store {
    /// A failure here only costs an error its line, so it stops nothing.
    pub(super) fn keep_source_files(&self, code: &Macro) {
        code.callees.values().for_each(|callee| self.keep_source_files(callee));
        let path = self.source_file_path(code.digest());
        if let Some(Ok(json)) = code.source.as_deref().map(serde_json::to_vec)
            && std::fs::read(&path).ok().as_ref() != Some(&json)
        {
            let _ = write_private(&path, &json);
        }
    }

    pub(crate) fn source_file(&self, code: &Macro) -> Option<SourceFile> {
        code.source.as_deref().cloned().or_else(|| {
            SourceFile::from_stored(&std::fs::read(self.source_file_path(code.digest())).ok()?)
        })
    }

    /// It stays for as long as a run or the library has the macro.
    pub(super) fn forget_source_file(&self, digest: &str) {
        let sql =
            "SELECT 1 FROM runs WHERE digest = ?1 UNION SELECT 1 FROM library WHERE digest = ?1";
        if self.exists(sql, digest) == Ok(false) {
            let _ = std::fs::remove_file(self.source_file_path(digest));
        }
    }

    fn source_file_path(&self, digest: &str) -> PathBuf {
        self.home.join("sources").join(format!("{digest}.json"))
    }
}
