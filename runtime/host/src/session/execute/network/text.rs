//! Formats requests and routes as playwright-cli does.

use refrain_language::session::operation::{Exchange, Route};
use refrain_language::{Value, printable, shorten};

pub fn route_line((number, route): (usize, &Route)) -> String {
    let added: Value = route.added_headers.iter().cloned().collect();
    let details = [
        route.status.map(|status| format!("status={status}")),
        route.body.as_ref().map(|body| format!("body={}", printable(&shorten(body, 50)))),
        route.content_type.as_ref().map(|kind| format!("contentType={kind}")),
        (!route.added_headers.is_empty()).then(|| format!("addHeaders={added}")),
        (!route.removed_headers.is_empty())
            .then(|| format!("removeHeaders={}", route.removed_headers.join(","))),
    ];
    let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    format!(
        "{number}. {}{}",
        route.pattern,
        if details.is_empty() { details } else { format!(" ({details})") }
    )
}

pub fn listing(exchanges: &[Exchange], with_static: bool, filter: &regex::Regex) -> String {
    let is_static = |exchange: &&Exchange| {
        !matches!(exchange.kind.as_str(), "fetch" | "xhr")
            && exchange.method == "GET"
            && exchange.status.is_some_and(|status| status < 400)
    };
    let (hidden, shown): (Vec<_>, Vec<_>) = exchanges
        .iter()
        .filter(|exchange| filter.is_match(&exchange.url))
        .partition(|exchange| !with_static && is_static(exchange));
    let line = |exchange: &&Exchange| {
        let outcome = outcome(exchange).map(|outcome| format!(" => {outcome}")).unwrap_or_default();
        printable(&format!("{}. [{}] {}{outcome}", exchange.number, exchange.method, exchange.url))
    };
    let mut lines: Vec<_> = shown.iter().map(line).collect();
    if !hidden.is_empty() {
        let (plural, them) = if hidden.len() == 1 { ("", "it") } else { ("s", "them") };
        lines.push(format!(
            "\nNote: {} static request{plural} not shown, run with --static option to see {them}.",
            hidden.len()
        ));
    }
    lines.join("\n")
}

fn outcome(exchange: &Exchange) -> Option<String> {
    let answered = exchange.status.map(|status| format!("[{status}] {}", exchange.status_text));
    answered.or(exchange.failure.as_ref().map(|why| format!("[FAILED] {why}")))
}

pub fn headers(all: &[(String, String)], indent: &str) -> String {
    all.iter()
        .map(|(name, value)| printable(&format!("{indent}{name}: {value}")))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn details(exchange: &Exchange) -> String {
    let Exchange { number, method, url, .. } = exchange;
    let general = [
        ("status:", outcome(exchange)),
        ("duration:", exchange.milliseconds.map(|time| format!("{time}ms"))),
        ("type:", Some(exchange.kind.clone())),
        ("mimeType:", Some(exchange.media_type.clone()).filter(|kind| !kind.is_empty())),
    ];
    let general = general
        .into_iter()
        .filter_map(|(label, text)| Some(format!("    {label:<11}{}", printable(&text?))));
    let sections = [
        ("General", general.collect::<Vec<_>>().join("\n")),
        ("Request headers", headers(&exchange.request_headers, "    ")),
        ("Response headers", headers(&exchange.response_headers, "    ")),
    ];
    let sections = sections
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(title, text)| format!("  {title}\n{text}"));
    let bodies =
        [("request", exchange.request_body.is_some()), ("response", exchange.status.is_some())];
    let bodies = bodies
        .into_iter()
        .filter(|(_, exists)| *exists)
        .map(|(part, _)| format!("Run `{part}-body {number}` to read the {part} body."));
    let parts = [format!("#{number} [{method}] {url}")]
        .into_iter()
        .chain(sections)
        .chain([bodies.collect::<Vec<_>>().join("\n")]);
    parts.collect::<Vec<_>>().join("\n\n").trim_end().to_owned()
}
