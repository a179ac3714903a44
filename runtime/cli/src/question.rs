//! A question as a person reads it.

use refrain_flow::{Value, shorten};
use refrain_host::{BatchRows, Question, Scene, Subject};

/// The first line is the heading. Each other one starts with our own label, so that text from the
/// page or the macro cannot pass for ours.
pub fn lines(question: &Question) -> Vec<String> {
    let (heading, mut rows) = rows(question);
    rows.extend(question.screenshot.iter().map(|path| ("Screenshot", path.display().to_string())));
    let step = Some(question.step).filter(|_| !matches!(question.subject, Subject::Grant { .. }));
    let step = step.map(|step| format!(" (step {step})")).unwrap_or_default();
    let rows = rows.into_iter().map(|(label, text)| format!("  {label:<13} {text}"));
    [format!("{heading}{step}")].into_iter().chain(rows).collect()
}

/// The words for yes and for no.
pub fn answers(question: &Question) -> [&'static str; 2] {
    match question.subject {
        Subject::Outcome { .. } => ["It happened", "It did not happen"],
        Subject::Grant { .. } => ["Grant", "Deny"],
        _ if question.batch.as_ref().is_some_and(|batch| batch.rows.len() > 1) => {
            ["Approve all these rows", "Deny all"]
        }
        _ => ["Approve", "Deny"],
    }
}

/// Its heading, and its facts with their labels.
pub fn rows(question: &Question) -> (&'static str, Vec<(&str, String)>) {
    let mut rows: Vec<(&str, String)> = Vec::new();
    let heading = match &question.subject {
        Subject::Step { gate, action, site, scene, writes, is_repaired, is_repeat, .. } => {
            rows.extend([("Site", site.clone()), ("Page", question.page.clone())]);
            rows.extend(scene.iter().flat_map(scene_rows));
            rows.extend(writes.iter().map(|write| ("Will send", write.clone())));
            if writes.is_empty() {
                rows.push((
                    "Will send",
                    "no declared write; any that it makes is asked about".into(),
                ));
            }
            rows.push(("Step", action.clone()));
            rows.extend(gate.iter().map(|gate| {
                (
                    "Macro's words",
                    format!(
                        "the gate “{}” of “{}”",
                        shorten(gate, 80),
                        shorten(&question.macro_name, 80)
                    ),
                )
            }));
            match (is_repeat, is_repaired) {
                (true, _) => "The page changed after your answer, so here it is again",
                (_, true) => {
                    "A step that writes was repaired: check that this is the right element"
                }
                _ => "About to do something that may not be undone",
            }
        }
        Subject::Write { method, url, body, whole_body, reason, headers, scene, .. } => {
            rows.extend([("Page", question.page.clone()), ("Request", format!("{method} {url}"))]);
            rows.extend(headers.iter().map(|line| ("Header", line.clone())));
            rows.extend(body.lines().map(|line| ("Body", line.to_owned())));
            rows.extend(whole_body.iter().map(|file| ("Whole body", file.display().to_string())));
            // It need not be what set the write off.
            for (label, text) in scene.iter().flat_map(scene_rows) {
                match label {
                    "Hidden field" => {}
                    "Element" => rows.push(("Last input to", text)),
                    _ => rows.push((label, text)),
                }
            }
            rows.push(("Held because", reason.clone()));
            "The page wants to send a write"
        }
        Subject::Outcome { method, url, body, known, .. } => {
            rows.push(("Request", format!("{method} {url}")));
            rows.extend(body.lines().map(|line| ("Body", line.to_owned())));
            rows.push(("Known", known.clone()));
            "Look on the site to see whether this write took effect"
        }
        Subject::Command { command, scene, .. } => {
            rows.extend([("Page", question.page.clone()), ("Command", command.clone())]);
            rows.extend(scene.iter().flat_map(scene_rows));
            "The policy asks about a browser command"
        }
        Subject::Grant { name, digest, requests, .. } => {
            rows.extend([("Macro's name", shorten(name, 80)), ("SHA-256", digest.clone())]);
            for (heading, entries) in requests {
                rows.extend(entries.iter().map(|entry| (heading.as_str(), entry.clone())));
            }
            "A macro that is not your own asks for all of this, now and on every later run"
        }
        other => {
            rows.push(("Wants", other.summary()));
            "The tab is leaving the listed sites; a yes adds this one to the flow"
        }
    };
    if let Some(BatchRows { rows: table, .. }) = &question.batch {
        if let count @ 2.. = table.len() {
            rows.push(("Your answer", format!("is for this gate in each of these {count} rows. The page above is the first one's.")));
        }
        rows.extend(table.iter().map(|(number, params)| {
            let cells = params
                .iter()
                .map(|(name, value)| format!("{name} = {}", Value::from(value.as_str())));
            ("Row", format!("{number}: {}", cells.collect::<Vec<_>>().join(", ")))
        }));
    }
    rows.retain(|(_, text)| !text.is_empty());
    (heading, rows)
}

fn scene_rows(scene: &Scene) -> Vec<(&str, String)> {
    let mut rows = vec![("Element", scene.element.clone()), ("Around it", scene.context.clone())];
    rows.extend(
        scene.shown.iter().flat_map(|shown| shown.lines()).map(|line| ("Shown", line.to_owned())),
    );
    let field = |field: &refrain_host::SceneField| {
        format!("{} = {}", field.label.trim_end_matches(':'), field.value)
    };
    rows.extend(
        scene
            .fields
            .iter()
            .map(|each| (if each.is_hidden { "Hidden field" } else { "Field" }, field(each))),
    );
    rows.extend(
        (scene.more_fields > 0).then(|| ("Field", format!("and {} more", scene.more_fields))),
    );
    rows
}
