//! Runs and batches, as the page's cards show them.

use refrain_host::history::{BatchSummary, Entry, Filter, ListedRun, PAGE_SIZE};
use refrain_host::session::SessionHandle;
use refrain_host::{Host, RunSummary, Store};
use refrain_language::template::text_of;
use refrain_language::{Result, Value, shorten};
use serde_json::json;

const MAX_PARAM: usize = 120;

/// One page of them. An open session has a section of its own.
pub fn page(host: &Host, filter: &Filter) -> Result<Value> {
    let sessions = SessionHandle::all_open(host.home())?;
    let hidden: Vec<_> = sessions.into_iter().map(|(_, info)| info.run).collect();
    let listing = host.store.history(filter, &hidden)?;
    let entries = listing.entries.iter().map(|entry| match entry {
        Entry::Run(run) => listed(&host.store, run),
        Entry::Batch(summary) => batch(&host.store, summary),
    });
    Ok(
        json!({ "entries": entries.collect::<Value>(), "page": listing.page, "size": PAGE_SIZE, "total": listing.total }),
    )
}

pub fn run(store: &Store, run: &RunSummary) -> Value {
    // A macro's `allow` is for what is safe to repeat, such as a sign-in. A session's may be anything.
    let sent = run.writes.iter().filter(|write| write.may_have_changed || run.is_live);
    json!({
        "id": run.id, "name": run.name, "status": run.status, "started": run.started_ms, "ended": run.ended_ms,
        "writes": run.writes.len(), "sent": sent.count(), "rehearsal": run.is_simulated, "resumable": run.can_resume(),
        "error": run.error.as_ref().map(|error| format!("{}: {error}", error.code)),
        "pictured": store.latest_picture(run).map(|(taken, _)| taken),
    })
}

fn listed(store: &Store, listed: &ListedRun) -> Value {
    let params = listed.params.iter();
    let mut card = run(store, &listed.summary);
    card["params"] =
        params.map(|(name, value)| json!([name, shorten(&text_of(value), MAX_PARAM)])).collect();
    card["row"] = json!(listed.label.as_ref().map(|label| label.row));
    card
}

fn batch(store: &Store, batch: &BatchSummary) -> Value {
    let failures = batch.failures.iter().map(|run| listed(store, run));
    json!({
        "id": batch.id, "name": batch.name, "started": batch.started_ms, "rows": batch.rows,
        "counts": Vec::from_iter(&batch.counts), "failures": failures.collect::<Value>(),
    })
}
