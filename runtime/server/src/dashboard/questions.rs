//! Questions, as the page's cards show them.

use refrain_host::describe::question;
use refrain_host::{Answer, BatchRows, Question, Store};
use refrain_language::http::site_rules::RuleOffer;
use refrain_language::{Result, Value};
use serde_json::json;

pub fn card(store: &Store, asked: &Question) -> Result<Value> {
    let (heading, mut rows, details) = question::rows(asked);
    if asked.batch.is_some() {
        // The table has these.
        rows.retain(|(label, _)| !matches!(*label, "Row" | "Parameter"));
    }
    let rule = |offer: &RuleOffer| json!({ "kind": offer.kind, "label": question::rule_names(offer.kind).2, "covers": question::rule_covers(offer) });
    let (rules, brief) = (asked.subject.site_rules().iter().map(rule), rows.len());
    rows.extend(details);
    let offers = asked.subject.offers().iter().map(|rule| rule.pattern.to_string());
    Ok(json!({
        "id": asked.id, "from": asked.macro_name, "heading": heading, "rows": rows, "expires": asked.expires_at,
        "answers": question::answers(asked), "always": offers.collect::<Value>(), "pictured": asked.screenshot.is_some(),
        "brief": brief, "rules": rules.collect::<Value>(), "table": asked.batch.as_ref().map(table),
        "rehearsal": store.run(&asked.run)?.is_simulated,
    }))
}

/// A column for each parameter. A list that is given in parts has them all in its cell.
fn table(batch: &BatchRows) -> Value {
    let mut columns = Vec::new();
    for (name, _) in batch.rows.iter().flat_map(|(_, params)| params) {
        if !columns.contains(&name) {
            columns.push(name);
        }
    }
    let rows = batch.rows.iter().map(|(number, params)| {
        let cells = columns.iter().map(|column| {
            let parts = params.iter().filter(|(name, _)| name == *column);
            parts.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(", ")
        });
        json!([number, cells.collect::<Vec<_>>()])
    });
    json!({ "columns": columns, "rows": rows.collect::<Value>() })
}

/// Why a question is no longer open.
pub fn ending(store: &Store, id: &str) -> Result<String> {
    let Some((asked, has_expired)) = store.past_question(id)? else {
        return Ok("Its run has been removed.".into());
    };
    let [yes, no] = question::answers(&asked);
    Ok(match store.answer_to(id)? {
        Some(Answer::Yes(by)) => format!("Answered by {by}: {yes}"),
        Some(Answer::No(by)) => format!("Answered by {by}: {no}"),
        Some(Answer::Rule(by)) => format!("Settled with a rule by {by}"),
        _ if has_expired => "Expired without an answer.".into(),
        _ => "Withdrawn: its run has stopped, or no longer asks.".into(),
    })
}
