//! One self-contained HTML page on a run.

use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::value::Serde;
use refrain_language::{Code, Error, Result, Value};
use serde_json::json;

use crate::{Host, timestamp};

impl Host {
    pub fn report(&self, run: &str) -> Result<String> {
        let summary = self.store.run(run)?;
        let (_, inputs) = self.store.inputs_of(&summary)?;
        // One timeline: each entry has its time, and one key that says what it is.
        let mut entries: Vec<(u64, Value)> = Vec::new();
        for call in self.store.calls(run)? {
            entries.push((call.began_ms, json!({ "call": call })));
        }
        for record in self.store.questions(run)? {
            let image = record.question.screenshot.as_deref().and_then(inline);
            entries.push((record.asked_ms, json!({ "image": image, "asked": record })));
        }
        for write in self.store.writes(run)? {
            entries.push((write.intent_ms, json!({ "write": write })));
        }
        for (at_ms, text) in self.store.notes(run)? {
            entries.push((at_ms, json!({ "note": text })));
        }
        entries.sort_by_key(|(at_ms, _)| *at_ms);
        let data = json!({
            "started": timestamp(summary.started_ms),
            "image": summary.screenshot.as_deref().and_then(inline),
            "run": summary,
            "inputs": inputs,
            "entries": entries,
        });
        let mut templates = minijinja::Environment::new();
        templates.add_filter("duration", |milliseconds: i64| match milliseconds {
            ..1000 => format!("{milliseconds} ms"),
            1000..120_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
            _ => humantime::format_duration(Duration::from_secs(milliseconds as u64 / 1000))
                .to_string(),
        });
        // The name's ending turns HTML escaping on.
        let page =
            templates.render_named_str("report.html", include_str!("report.html"), Serde(&data));
        page.map_err(|error| Error::new(Code::Store, format!("the report cannot be made: {error}")))
    }
}

fn inline(screenshot: &Path) -> Option<String> {
    std::fs::read(screenshot).ok().map(|jpeg| BASE64_STANDARD.encode(jpeg))
}
