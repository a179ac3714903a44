//! A trace's events, in version 8 of Playwright's format. Later viewers convert that as they load it.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use refrain_browser::{DomSnapshot, Monitored, PagePicture};
use refrain_language::session::operation::ConsoleMessage;
use refrain_language::template::text_of;
use refrain_language::{Error, Result, Value, shorten};
use serde_json::json;

use super::archive::{Archive, MAX_BYTES};
use super::dom::FrameHistory;
use super::masking::{Tokens, mask_text, mask_url};
use crate::Masker;

const MAX_RESULT: usize = 4000;

pub(super) struct Events {
    pub archive: Archive,
    pub masker: Arc<Masker>,
    pub tokens: Tokens,
    /// The latest body of each style, image and font, by its address.
    pub assets: HashMap<String, String>,
    began_ms: f64,
    /// How many steps have begun. The latest is the one that snapshots belong to.
    steps: u32,
    is_in_step: bool,
    /// The error of the latest step that failed.
    step_error: Option<Error>,
    last_dom: Option<DomSnapshot>,
    frames: HashMap<String, FrameHistory>,
}

/// Milliseconds since 1970.
pub(super) fn now_ms() -> f64 {
    std::time::UNIX_EPOCH.elapsed().map_or(0.0, |elapsed| elapsed.as_secs_f64() * 1000.0)
}

impl Events {
    pub fn begin(archive: Archive, title: &str, masker: Arc<Masker>) -> io::Result<Self> {
        let mut events = Self {
            archive,
            masker,
            tokens: Tokens::default(),
            assets: HashMap::new(),
            began_ms: now_ms(),
            steps: 0,
            is_in_step: false,
            step_error: None,
            last_dom: None,
            frames: HashMap::new(),
        };
        events.write(&json!({
            "version": 8, "type": "context-options", "origin": "library", "browserName": "chromium",
            "title": events.masker.mask(title), "platform": std::env::consts::OS, "options": {},
            "wallTime": events.began_ms as u64, "monotonicTime": events.time(events.began_ms),
            "sdkLanguage": "javascript", "contextId": "context",
        }))?;
        Ok(events)
    }

    /// The viewer takes a time of 0 for none.
    pub fn time(&self, at_ms: f64) -> f64 {
        ((at_ms - self.began_ms).max(0.0) * 1000.0).round() / 1000.0 + 1.0
    }

    fn write(&mut self, event: &Value) -> io::Result<()> {
        self.archive.add_event(&event.to_string())
    }

    fn call(&self) -> String {
        format!("call@{}", self.steps)
    }

    fn snapshot_name(&self, phase: &str) -> String {
        format!("{phase}@{}", self.call())
    }

    pub fn begin_step(
        &mut self,
        at_ms: f64,
        number: u32,
        title: &str,
        target: Option<String>,
    ) -> io::Result<()> {
        // A session's command is dropped if its client goes away.
        self.end_step(at_ms, Err(Error::input("the step was cut short")), None)?;
        (self.steps, self.is_in_step) = (self.steps + 1, true);
        let mut params = json!({ "step": number });
        if let Some(target) = target {
            params["target"] = self.masker.mask(&target).into();
        }
        self.write(&json!({
            "type": "before", "callId": self.call(), "startTime": self.time(at_ms), "title": title,
            "class": "Refrain", "method": title.split(' ').next(), "params": params,
            "pageId": self.last_dom.as_ref().map(|dom| &dom.tab),
            "beforeSnapshot": self.snapshot_name("before"),
        }))
    }

    /// With `is_unchanged`, it is the DOM that the step before left.
    pub fn dom_before(&mut self, dom: Option<DomSnapshot>, is_unchanged: bool) -> io::Result<()> {
        let dom = dom.or(self.last_dom.take().filter(|_| is_unchanged));
        dom.map_or(Ok(()), |dom| self.snapshot("before", &dom))
    }

    pub fn end_step(
        &mut self,
        at_ms: f64,
        result: Result<Value>,
        dom: Option<DomSnapshot>,
    ) -> io::Result<()> {
        if !std::mem::take(&mut self.is_in_step) {
            return Ok(());
        }
        let mut event = json!({
            "type": "after", "callId": self.call(), "endTime": self.time(at_ms),
            "afterSnapshot": self.snapshot_name("after"),
        });
        match result {
            Ok(Value::Null) => {}
            Ok(value) => {
                let text = text_of(&self.masker.mask_value(value));
                event["result"] = json!({ "value": shorten(&text, MAX_RESULT) });
            }
            Err(error) => {
                event["error"] =
                    json!({ "name": error.code.as_str(), "message": self.describe(&error) });
                self.step_error = Some(error);
            }
        }
        self.write(&event)?;
        dom.iter().try_for_each(|dom| self.snapshot("after", dom))?;
        self.last_dom = dom;
        Ok(())
    }

    pub fn add(&mut self, monitored: Monitored) -> io::Result<()> {
        match monitored {
            Monitored::Headers(headers) => {
                headers.iter().for_each(|(name, value)| self.tokens.learn_header(name, value));
                Ok(())
            }
            _ if self.archive.is_full() => Ok(()),
            Monitored::Console { at_ms, tab, message } => self.console(at_ms, &tab, &message),
            Monitored::Request(request) => self.request(*request),
            Monitored::Input(dom) if self.is_in_step => {
                let name = self.snapshot_name("input");
                self.write(
                    &json!({ "type": "input", "callId": self.call(), "inputSnapshot": name }),
                )?;
                self.snapshot("input", &dom)
            }
            Monitored::Input(_) => Ok(()),
        }
    }

    pub fn picture(&mut self, picture: &PagePicture) -> io::Result<()> {
        if self.archive.is_full() {
            return Ok(());
        }
        let name = self.archive.add_resource(&picture.jpeg, "jpeg")?;
        self.write(&json!({
            "type": "screencast-frame", "pageId": picture.tab, "sha1": name,
            "width": picture.size.0, "height": picture.size.1, "timestamp": self.time(picture.at_ms),
        }))
    }

    fn console(&mut self, at_ms: f64, tab: &str, message: &ConsoleMessage) -> io::Result<()> {
        let (url, line) = message.place.rsplit_once(':').unwrap_or_default();
        let line: u64 = line.parse().unwrap_or_default();
        self.write(&json!({
            "type": "console", "messageType": message.level, "time": self.time(at_ms), "pageId": tab,
            "text": mask_text(&self.masker, &message.text), "args": [],
            "location": { "url": mask_url(&self.masker, url), "lineNumber": line, "columnNumber": 0 },
        }))
    }

    /// The event that names a snapshot must come before it.
    fn snapshot(&mut self, phase: &str, dom: &DomSnapshot) -> io::Result<()> {
        if self.archive.is_full() {
            return Ok(());
        }
        for (id, frame) in &dom.frames {
            let history = self.frames.entry(id.clone()).or_default();
            let html = history.next(frame.tokens.get(), &self.masker)?;
            let snapshot = json!({
                "callId": self.call(), "snapshotName": self.snapshot_name(phase), "pageId": dom.tab,
                "frameId": id, "isMainFrame": *id == dom.tab, "timestamp": self.time(dom.at_ms),
                "frameUrl": mask_url(&self.masker, &frame.url), "collectionTime": 0,
                "doctype": frame.doctype.as_ref().map(|_| "html"), "resourceOverrides": [],
                "viewport": { "width": frame.viewport.0, "height": frame.viewport.1 },
            });
            // The tree is JSON text already, as it may be too deep for a `Value`.
            let fields = &snapshot.to_string()[1..];
            let event =
                format!(r#"{{"type":"frame-snapshot","snapshot":{{"html":{html},{fields}}}"#);
            self.archive.add_event(&event)?;
        }
        Ok(())
    }

    fn describe(&self, error: &Error) -> String {
        let hint = error.hint.as_ref().map_or(String::new(), |hint| format!("\n{hint}"));
        self.masker.mask(&format!("{}: {}{hint}", error.code, error.message))
    }

    /// `error` is the run's.
    pub fn finish(mut self, path: &Path, error: Option<Error>) -> io::Result<()> {
        let cut_short = error.clone().unwrap_or_else(|| Error::input("the step was cut short"));
        self.end_step(now_ms(), Err(cut_short), None)?;
        // The viewer lists a step's error already.
        let known = self.step_error.as_ref().map(|error| self.describe(error));
        let own =
            error.map(|error| self.describe(&error)).filter(|own| Some(own) != known.as_ref());
        let full = self.archive.is_full().then(|| {
            format!(
                "The trace reached {} MB. From there on it has only the steps.",
                MAX_BYTES >> 20
            )
        });
        for message in own.into_iter().chain(full) {
            self.write(&json!({ "type": "error", "message": message }))?;
        }
        self.archive.save(path, self.tokens.masker()?)
    }
}
