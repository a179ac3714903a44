//! One self-contained HTML page on a run.

use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexSet;
use minijinja::value::Serde;
use refrain_language::{Code, Error, Result, Value};
use serde_json::json;

use crate::store::CallRecord;
use crate::{BatchRows, Host, Question};

impl Host {
    pub fn report(&self, run: &str) -> Result<String> {
        let summary = self.store.run(run)?;
        let (_, inputs) = self.store.inputs_of(&summary)?;
        // One timeline: each entry has its time, and one key that says what it is.
        let mut entries: Vec<(u64, Value)> = Vec::new();
        let calls = self.store.calls(run)?;
        for call in &calls {
            entries.push((call.began_ms, json!({ "call": call })));
        }
        for record in self.store.questions(run)? {
            let image = record.question.screenshot.as_deref().and_then(inline);
            let table = self.table_for(&record.question, record.answered_by.as_deref())?;
            let entry = json!({ "image": image, "table": table, "asked": record });
            entries.push((record.asked_ms, entry));
        }
        for write in self.store.writes(run)? {
            entries.push((write.intent_ms, json!({ "write": write })));
        }
        for (at_ms, text) in self.store.notes(run)? {
            entries.push((at_ms, json!({ "note": text })));
        }
        entries.sort_by_key(|(at_ms, _)| *at_ms);
        let data = json!({
            "started": self.store.local_time(summary.started_ms)?,
            "failed": summary.error.as_ref().and_then(|error| failed_step(&calls, error)),
            "details": summary.error.as_ref().map(|_| self.store.failure_details(run)),
            "image": summary.screenshot.as_deref().and_then(inline),
            "can_resume": summary.can_resume(),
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

    /// The rows that a decision was for. It may have been made at another row's question.
    fn table_for(&self, question: &Question, approver: Option<&str>) -> Result<Option<Value>> {
        let Some(own) = &question.batch else { return Ok(None) };
        let earlier = approver.and_then(BatchRows::question_in).map(|id| self.store.question(id));
        let earlier = earlier.transpose()?.flatten().and_then(|question| question.batch);
        let rows = &earlier.as_ref().unwrap_or(own).rows;
        let params = rows.iter().flat_map(|(_, params)| params);
        let names: IndexSet<_> = params.map(|(name, _)| name).collect();
        let cells = |(number, params): &(u32, Vec<(String, String)>)| {
            let value =
                |name| params.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value);
            json!([number, names.iter().copied().map(value).collect::<Vec<_>>()])
        };
        let rows: Vec<_> = rows.iter().map(cells).collect();
        Ok(Some(json!({ "row": own.row, "names": names, "rows": rows })))
    }
}

/// `None` if the run failed between two steps, as it does when the macro gives up by itself.
fn failed_step<'a>(calls: &'a [CallRecord], error: &Error) -> Option<&'a CallRecord> {
    let steps = || calls.iter().filter(|call| call.step.is_some() && !call.is_superseded);
    let failure = |call: &CallRecord| Some(call.reply.as_ref()?.result.as_ref().err()?.code);
    let cut_short = steps().next_back().filter(|call| call.reply.is_none());
    cut_short.or(steps().rfind(|call| failure(call) == Some(error.code)))
}

fn inline(screenshot: &Path) -> Option<String> {
    std::fs::read(screenshot).ok().map(|jpeg| BASE64_STANDARD.encode(jpeg))
}
