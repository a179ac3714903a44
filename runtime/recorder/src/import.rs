//! Turns the recordings of other tools into flows: Chrome DevTools Recorder, Selenium IDE and
//! Playwright's codegen.

mod builder;
mod devtools;
#[cfg(feature = "scripts")]
mod playwright;
mod selectors;
mod selenium;

use refrain_language::format::limits::MAX_BYTES;
use refrain_language::{Code, Error, Flow, Result, Value, shorten};
use serde::Serialize;

#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    pub flow: Flow,
    pub notes: Vec<Note>,
}

/// A step that was not carried over as it stood.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// Its place in the file, and its kind.
    pub step: String,
    pub reason: String,
    /// The flow has a `fail` in its place. If false, the task works without the step.
    pub is_unsupported: bool,
}

/// Whether this is JSON with the outline of either tool's files, and not a flow.
pub fn is_recording(text: &str) -> bool {
    json(text).is_ok_and(|file| {
        file["refrain"].is_null()
            && (file["tests"].is_array() || file["steps"][0]["type"].is_string())
    })
}

/// `test` picks one test of a Selenium IDE project or of a script. A script needs the `scripts` feature.
pub fn import(text: &str, test: Option<&str>) -> Result<Imported> {
    #[cfg(feature = "scripts")]
    if !text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[']) {
        return playwright::import(text.trim_start_matches('\u{feff}'), test);
    }
    let file = json(text)?;
    let imported = match (file["tests"].is_array(), file["steps"].is_array(), test) {
        (true, ..) => selenium::import(file, test),
        (_, true, None) if file["refrain"].is_null() => devtools::import(file),
        (_, true, Some(_)) => {
            Err(Error::input("a recording of Chrome's Recorder has no tests to choose from")
                .hint("Leave out --test."))
        }
        _ => Err(unreadable("it has neither Recorder's `steps` nor Selenium IDE's `tests`")),
    }?;
    match imported.flow.steps.is_empty() {
        true => Err(unreadable("it has no steps")),
        false => Ok(imported),
    }
}

fn json(text: &str) -> Result<Value> {
    if text.len() > 16 * MAX_BYTES {
        return Err(unreadable("it is larger than 16 MiB"));
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| unreadable(&format!("it is not JSON: {error}")))
}

fn unreadable(why: &str) -> Error {
    Error::new(Code::Flow, format!("the file cannot be imported: {}", shorten(why, 200)))
        .hint("Give JSON from Chrome's Recorder, a .side file from Selenium IDE, or JavaScript from Playwright's codegen.")
}

/// A field as text. The tools write some numbers with quotes and some without.
fn field(object: &Value, key: &str) -> String {
    Some(&object[key])
        .filter(|value| !value.is_null())
        .map(refrain_language::template::text_of)
        .unwrap_or_default()
}

fn items<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().map(Vec::as_slice).unwrap_or_default()
}
