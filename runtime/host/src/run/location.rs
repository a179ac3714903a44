//! Finds the step, the file and the line at which a run failed.

use std::path::Path;

use refrain_language::Error;

use crate::macros::SourceFile;
use crate::sandbox::{Frame, Trail};
use crate::step_runner::RunPosition;
use crate::{Macro, Masker, Store};

/// A line of a macro's source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    pub file: String,
    pub line: u32,
}

/// Adds the place to an error's message. Returns its step, and the innermost line that is known.
pub(super) fn locate(
    error: Option<&mut Error>,
    (store, code): (&Store, &Macro),
    trail: &Trail,
    position: &RunPosition,
    masker: &Masker,
) -> (Option<u32>, Option<Location>) {
    let last_step = position.step_of(error.as_deref());
    let Some(error) = error else { return (last_step, None) };
    let (mut frames, depth) = (trail.frames(), position.callees().count());
    if !trail.has_failed_with(error) {
        // The host's failure belongs to the latest step in the browser, which the macro may be past.
        frames.truncate(depth + 1);
        frames.get_mut(depth).into_iter().for_each(|frame| frame.step = last_step);
    }
    let (mut places, mut location, mut is_innermost) = (Vec::new(), None, true);
    for (frame, code) in frames.iter().zip(macros_of(code, &frames)).rev() {
        let Some(found) = location_of(frame, store.source_file(code)) else {
            is_innermost = false;
            continue;
        };
        if !frame.is_in_message {
            let how = if is_innermost { "at" } else { "called from" };
            places.push(format!("{how} {}:{}", found.file, found.line));
        }
        location.get_or_insert(Location { file: masker.mask(&found.file), ..found });
        is_innermost = false;
    }
    if !places.is_empty() {
        error.message = format!("{} ({})", error.message, places.join(", "));
    }
    (frames.get(depth).and_then(|frame| frame.step).or(last_step), location)
}

fn macros_of<'a>(code: &'a Macro, frames: &[Frame]) -> Vec<&'a Macro> {
    let mut names = frames.iter().skip(1).map(|frame| &frame.name);
    std::iter::successors(Some(code), |caller| caller.callee(names.next()?)).collect()
}

fn location_of(frame: &Frame, source: Option<SourceFile>) -> Option<Location> {
    let Some(place) = &frame.place else {
        let source = source?;
        let line = source.line_of(frame.step?)?;
        return Some(Location { file: source.shown.display().to_string(), line });
    };
    // A script names its modules from the folder of its entry.
    let (module, line) = place.rsplit_once(':')?;
    let folder = source.as_ref().and_then(|source| source.shown.parent()).unwrap_or(Path::new(""));
    Some(Location { file: folder.join(module).display().to_string(), line: line.parse().ok()? })
}
