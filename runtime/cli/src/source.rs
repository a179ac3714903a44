//! Shows what comes up while a macro's source is read.

use std::path::Path;

use refrain_host::Store;
use refrain_host::source::LoadContext;
pub use refrain_host::source::{Loader, Source, about, is_wasm};
use refrain_language::{Result, format};
use refrain_recorder::import::Note;

use crate::output::{Output, Tone, say};

impl LoadContext for Output {
    fn store(self) -> Result<Store> {
        Ok(crate::open_host()?.store)
    }

    fn show_problems(self, problems: &format::Problems, path: &Path, text: &str) {
        if !self.is_json {
            let rendered = problems.render(&path.to_string_lossy(), text);
            rendered.lines().for_each(|line| say(Tone::Plain, line));
        }
    }

    fn show_note(self, note: &Note) {
        let (tone, verdict) = if note.is_unsupported {
            (Tone::Notable, "Unsupported")
        } else {
            (Tone::Faint, "Left out")
        };
        say(tone, &format!("{verdict}: {}: {}.", note.step, note.reason));
    }
}
