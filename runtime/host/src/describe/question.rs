//! A question as a person reads it.

use refrain_language::http::pattern::SavedRule;
use refrain_language::http::request::MESSAGE_METHOD;
use refrain_language::http::site_rules::{OfferKind, RuleOffer};
use refrain_language::{Value, shorten};

use crate::{BatchRows, ElementContext, FormField, HeldRequest, Question, Subject};

/// The screenshot and the JSON have the page's full text, so this much is enough here.
const MAX_CONTEXT: usize = 300;
/// A form that no input has gone into is shown up front only if it is this small.
const MAX_UNEDITED: usize = 6;

/// Facts with their labels.
type Rows<'a> = Vec<(&'a str, String)>;

/// The first line is the heading. Each other one starts with our own label, so that text from the
/// page or the macro cannot pass for ours.
pub fn lines(question: &Question) -> Vec<String> {
    let (heading, brief, mut details) = rows(question);
    details
        .extend(question.screenshot.iter().map(|path| ("Screenshot", path.display().to_string())));
    let step = Some(question.step).filter(|_| !matches!(question.subject, Subject::Grant { .. }));
    let step = step.map(|step| format!(" (step {step})")).unwrap_or_default();
    let line = |(label, text): &(&str, String)| format!("  {label:<13} {text}");
    let lines = [format!("{heading}{step}")].into_iter().chain(brief.iter().map(line));
    lines
        .chain((!details.is_empty()).then(|| "Details".into()))
        .chain(details.iter().map(line))
        .collect()
}

/// A site rule's flag of `approve`, its key at a terminal, and its words.
pub fn rule_names(kind: OfferKind) -> (&'static str, &'static str, &'static str) {
    match kind {
        OfferKind::ReadingNames => ("reading-names", "t", "Trust reading names"),
        OfferKind::Presses => ("presses", "p", "Ask only about presses"),
        _ => ("reads", "r", "This only reads"),
    }
}

pub fn rule_covers(offer: &RuleOffer) -> String {
    match offer.kind {
        OfferKind::ReadingNames => {
            "sessions will send this site's calls with names such as search, get or list".into()
        }
        OfferKind::Presses => {
            "this site's socket messages will pass, unless a button or Enter sends them".into()
        }
        _ => {
            let reads: Vec<_> = offer.reads.iter().map(ToString::to_string).collect();
            format!("{} will pass from now on, with any values", reads.join(", "))
        }
    }
}

pub fn rule(offer: &RuleOffer) -> String {
    format!("{}: {}", rule_names(offer.kind).2, rule_covers(offer))
}

pub fn always(rule: &SavedRule) -> String {
    format!("{} (other values will pass too)", rule.pattern)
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

/// Its heading, what a person decides by, and the details.
pub fn rows(question: &Question) -> (&'static str, Rows<'_>, Rows<'_>) {
    let (mut rows, mut details) = (Rows::new(), Rows::new());
    if matches!(question.subject, Subject::Step { .. } | Subject::Write { .. }) {
        rows.push(("From", shorten(&question.macro_name, 80)));
        let param =
            |(name, value): &(String, String)| format!("{name} = {}", Value::from(value.as_str()));
        rows.extend(question.params.iter().map(|own| ("Parameter", param(own))));
        rows.push(("After clicks", question.clicked.join(" › ")));
    }
    let heading = match &question.subject {
        Subject::Step { gate, action, site, scene, writes, is_repaired, is_repeat, .. } => {
            scene.iter().for_each(|scene| add_scene(scene, "Element", &mut rows, &mut details));
            rows.push(("Site", site.clone()));
            rows.extend(writes.iter().map(|write| ("Will send", write.clone())));
            if writes.is_empty() {
                rows.push((
                    "Will send",
                    "no declared write; any that it makes is asked about".into(),
                ));
            }
            details.extend([("Page", question.page.clone()), ("Step", action.clone())]);
            details.extend(
                gate.iter()
                    .map(|gate| ("Macro's words", format!("the gate “{}”", shorten(gate, 80)))),
            );
            match (is_repeat, is_repaired) {
                (true, _) => "The page changed after your answer, so here it is again",
                (_, true) => {
                    "A step that writes was repaired: check that this is the right element"
                }
                _ => "About to do something that may not be undone",
            }
        }
        Subject::Write { reason, scene, others, .. } => {
            // The last input may not be what caused the write.
            scene
                .iter()
                .for_each(|scene| add_scene(scene, "Last input to", &mut rows, &mut details));
            details.retain(|(label, _)| *label != "Hidden field");
            details.push(("Page", question.page.clone()));
            for HeldRequest { method, url, body, whole_body, headers, operations, .. } in
                question.subject.requests()
            {
                let request = format!("{method} {url}");
                let is_named = |operation: &String| operation.matches(' ').count() > 1;
                // Leave out a socket's query, which holds only the tokens that opened it.
                let address = request.split('?').next().filter(|_| method == MESSAGE_METHOD);
                let brief = shorten(address.unwrap_or(&request), MAX_CONTEXT);
                let is_whole = brief == request;
                rows.push(("Request", brief));
                if operations.len() > 1 || operations.iter().any(is_named) {
                    rows.extend(operations.into_iter().map(|operation| ("Operation", operation)));
                }
                details.extend((!others.is_empty() || !is_whole).then_some(("Request", request)));
                details.extend(headers.into_iter().map(|line| ("Header", line)));
                details.extend(body.lines().map(|line| ("Body", line.to_owned())));
                details.extend(whole_body.map(|file| ("Whole body", file.display().to_string())));
            }
            rows.push(("Held because", reason.clone()));
            if others.is_empty() {
                "The page wants to send a write"
            } else {
                "The page wants to send these writes, and your answer is for all of them"
            }
        }
        Subject::Outcome { method, url, body, known, .. } => {
            rows.push(("Request", format!("{method} {url}")));
            rows.extend(body.lines().map(|line| ("Body", line.to_owned())));
            rows.push(("Known", known.clone()));
            "Look on the site to see whether this write took effect"
        }
        Subject::Command { command, scene, .. } => {
            rows.extend([("Page", question.page.clone()), ("Command", command.clone())]);
            scene.iter().for_each(|scene| add_scene(scene, "Element", &mut rows, &mut details));
            "The policy asks about a browser command"
        }
        Subject::Grant { name, digest, requests, .. } => {
            rows.extend([("Macro's name", shorten(name, 80)), ("SHA-256", digest.clone())]);
            for (heading, entries) in requests {
                rows.extend(entries.iter().map(|entry| (heading.as_str(), entry.clone())));
            }
            "A macro that is not your own asks for all of this, now and on every later run"
        }
        Subject::Patch { file, diff, .. } => {
            rows.push(("Flow", file.clone()));
            rows.extend(diff.lines().map(|line| ("Change", line.to_owned())));
            "A paused run wants to change these steps of its flow. Its rights stay the same"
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
    [&mut rows, &mut details].into_iter().for_each(|own| own.retain(|(_, text)| !text.is_empty()));
    (heading, rows, details)
}

fn add_scene<'a>(
    scene: &ElementContext,
    element: &'a str,
    rows: &mut Rows<'a>,
    details: &mut Rows<'a>,
) {
    let field = |own: &FormField| format!("{} = {}", own.label.trim_end_matches(':'), own.value);
    let (hidden, shown): (Vec<_>, Vec<_>) = scene.fields.iter().partition(|own| own.is_hidden);
    let is_small = shown.len() <= MAX_UNEDITED;
    let (values, others): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|own| own.is_edited || is_small);
    let context = Some(both_ends(&scene.context))
        .filter(|text| *text != scene.record && !scene.element.contains(text));
    rows.push(("Record", scene.record.clone()));
    rows.extend(
        scene.shown.iter().flat_map(|shown| shown.lines()).map(|line| ("Shown", line.to_owned())),
    );
    // Show the surrounding text up front if there are no fields, as in a confirmation, or if it is
    // short, as it then often has the price.
    let is_brief = values.is_empty() || scene.context.chars().count() <= MAX_CONTEXT / 2;
    let around = if is_brief { &mut *rows } else { &mut *details };
    around.extend(context.map(|text| ("Around it", text)));
    rows.extend(values.into_iter().map(|own| ("Field", field(own))));
    rows.push((element, scene.element.clone()));
    details.extend(others.into_iter().map(|own| ("Other field", field(own))));
    details.extend(hidden.into_iter().map(|own| ("Hidden field", field(own))));
    details.extend(
        (scene.more_fields > 0).then(|| ("Other field", format!("and {} more", scene.more_fields))),
    );
}

/// A form's title comes first, and its total last.
fn both_ends(text: &str) -> String {
    let length = text.chars().count();
    if length <= MAX_CONTEXT {
        return text.to_owned();
    }
    let start: String = text.chars().take(MAX_CONTEXT / 2).collect();
    let end: String = text.chars().skip(length - MAX_CONTEXT / 2).collect();
    format!("{start} … {end}")
}
