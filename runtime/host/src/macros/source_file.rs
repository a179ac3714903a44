//! The file that a macro was compiled from. It is no part of the component, whose digest must not
//! depend on a path or a comment.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use refrain_language::format::step_lines;
use serde::{Deserialize, Serialize};

use super::Macro;
use crate::{files, sha256};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SourceFile {
    /// The path as it was given.
    #[serde(skip)]
    pub shown: PathBuf,
    path: PathBuf,
    digest: String,
    /// The line of each step, if it is a flow.
    lines: Vec<u32>,
}

impl SourceFile {
    pub fn line_of(&self, step: u32) -> Option<u32> {
        self.lines.get((step as usize).checked_sub(1)?).copied()
    }

    /// Reads a stored one, unless the file has been edited since and its lines would mislead.
    pub fn from_stored(json: &[u8]) -> Option<Self> {
        let stored: Self = serde_json::from_slice(json).ok()?;
        let is_same =
            stored.path.is_file() && sha256(files::read(&stored.path).ok()?) == stored.digest;
        is_same.then(|| Self { shown: stored.path.clone(), ..stored })
    }
}

impl Macro {
    pub(crate) fn compiled_from(self, path: &Path, text: &str, lines: Vec<u32>) -> Self {
        let source = SourceFile {
            // Collecting the components drops the `.` in `./a/./b`.
            shown: path.strip_prefix(".").unwrap_or(path).components().collect(),
            path: absolute(path),
            digest: sha256(text),
            lines,
        };
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// For a flow that takes the place of `old`, in the same folder.
    pub(crate) fn patched_from(self, old: &Self, path: &Path, text: &str) -> Self {
        let shown = old.source.as_ref().map_or(path, |source| &source.shown);
        let shown = shown.with_file_name(path.file_name().unwrap_or_default());
        self.compiled_from(&shown, text, step_lines(text)).found_at(absolute(path))
    }

    /// Such as `pay.yaml:12`.
    pub(crate) fn place_of(&self, step: u32) -> Option<String> {
        let source = self.source.as_ref()?;
        Some(format!("{}:{}", source.shown.display(), source.line_of(step)?))
    }

    /// Says where its source is, if the name that it was loaded by is not from the current folder.
    #[doc(hidden)]
    #[must_use]
    pub fn found_at(mut self, path: PathBuf) -> Self {
        if let Some(source) = &mut self.source {
            Arc::make_mut(source).path = path;
        }
        self
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or(path.into())
}
