//! Prints the reply to a browser command as playwright-cli does.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use refrain_host::session::{Reply, Snapshot};
use refrain_language::{Code, Error, Value, printable};
use serde_json::json;

use crate::output::{Tone, print_json, say};

#[derive(Clone, Copy)]
pub struct Style {
    pub is_json: bool,
    pub is_raw: bool,
}

pub fn print(reply: &Reply, style: Style) -> ExitCode {
    if style.is_json {
        print_json(to_json(reply), json!({}));
    } else {
        print_sections(reply, style.is_raw);
    }
    status(reply)
}

pub fn print_opened(reply: &Reply, session: &str, style: Style) -> ExitCode {
    match (reply.pid, &reply.error) {
        (Some(pid), None) if style.is_json => {
            print_json(
                json!({ "ok": true, "session": session, "pid": pid, "result": to_json(reply) }),
                json!({}),
            );
            return status(reply);
        }
        (Some(pid), _) if !style.is_json && !style.is_raw => {
            let _ = writeln!(std::io::stdout(), "### Browser `{session}` opened with pid {pid}.");
        }
        _ => {}
    }
    print(reply, style)
}

/// As in playwright-cli, any failure is 1. Only the gate's outcomes have their own.
fn status(reply: &Reply) -> ExitCode {
    ExitCode::from(match reply.error.as_ref().map(|error| error.code.exit_status()) {
        None => 0,
        Some(status @ 3..) => status,
        Some(_) => 1,
    })
}

fn to_json(reply: &Reply) -> Value {
    let mut json = json!({ "ok": reply.error.is_none() });
    if let Some(error @ Error { code, message, hint }) = &reply.error {
        json = json!({ "ok": false, "isError": true, "error": headline(error), "code": code, "message": message, "hint": hint });
    }
    let snapshot = reply.snapshot.as_ref().map(|snapshot| match snapshot {
        Snapshot::File(path) => json!({ "file": path }),
        Snapshot::Text(text, _) => json!(text),
        Snapshot::Tree(tree) => serde_json::from_str(tree).unwrap_or_default(),
    });
    let lists = [
        ("tabs", &reply.tabs),
        ("page", &reply.page),
        ("modal", &reply.modals),
        ("events", &reply.events),
    ];
    let lists = lists.map(|(key, lines)| (key, (!lines.is_empty()).then(|| json!(lines))));
    let parts = [("result", reply.result.as_deref().map(Value::from)), ("snapshot", snapshot)];
    let parts =
        parts.into_iter().chain(lists).filter_map(|(key, part)| Some((key.to_owned(), part?)));
    parts.chain(reply.fields.clone()).for_each(|(key, part)| json[key] = part);
    json
}

fn print_sections(reply: &Reply, is_asked_raw: bool) {
    let is_raw = is_asked_raw || (reply.is_bare && reply.error.is_none());
    // `--raw` into a pipe gets the exact bytes, with nothing escaped.
    let is_exact = is_asked_raw && !std::io::stdout().is_terminal();
    let block = |text: &str| if is_exact { text.to_owned() } else { printable_block(text) };
    let list = |lines: &[String]| {
        let lines = lines.iter().map(|line| format!("- {}", printable(line)));
        Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty() && !is_raw)
    };
    let error = reply.error.as_ref().map(|error| {
        [headline(error)]
            .iter()
            .chain(&error.hint)
            .map(|line| printable(line))
            .collect::<Vec<_>>()
            .join("\n")
    });
    let result =
        reply.result.as_ref().map(|result| match reply.caption.as_ref().filter(|_| !is_raw) {
            Some(caption) => format!("{}\n{}", printable(caption), block(result)),
            None => block(result),
        });
    let snapshot = reply.snapshot.as_ref().map(|snapshot| match snapshot {
        Snapshot::File(path) => format!("- [Snapshot]({})", printable(path)),
        Snapshot::Text(text, language) if !is_raw => {
            format!("```{language}\n{}\n```", block(text))
        }
        Snapshot::Text(text, _) | Snapshot::Tree(text) => block(text),
    });
    let has_headings =
        !is_raw && reply.error.as_ref().is_none_or(|error| error.code != Code::NotOpen);
    let sections = [
        ("Error", error),
        ("Result", result),
        ("Open tabs", list(&reply.tabs)),
        ("Page", list(&reply.page)),
        ("Modal state", list(&reply.modals)),
        ("Snapshot", snapshot),
        ("Events", list(&reply.events)),
    ];
    let mut text = String::new();
    for (title, body) in sections.into_iter().filter_map(|(title, body)| Some((title, body?))) {
        text += &if has_headings { format!("### {title}\n{body}\n") } else { format!("{body}\n") };
    }
    let _ = std::io::stdout().write_all(text.as_bytes());
    // Each event is reported only once, so raw output puts them on stderr.
    reply.events.iter().filter(|_| is_raw).for_each(|event| say(Tone::Faint, event));
}

fn headline(error: &Error) -> String {
    match error.code {
        Code::NotOpen => error.message.clone(),
        code => format!("Error: {} ({code})", error.message),
    }
}

/// Keeps line breaks and tabs, and escapes every other control character.
fn printable_block(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}
