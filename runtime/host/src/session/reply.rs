//! What came of a browser command, and how it is printed.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use refrain_host::Question;
use refrain_language::snapshot::Node;
use refrain_language::{Code, Error, Value, printable};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::output::{Tone, print_json, say};

#[derive(Clone, Copy)]
pub struct Style {
    pub is_json: bool,
    pub is_raw: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    pub error: Option<Error>,
    /// A line above the result, which `--raw` leaves out.
    pub caption: Option<String>,
    pub result: Option<String>,
    /// The result is printed with no heading, as if `--raw` were given.
    pub is_bare: bool,
    pub tabs: Vec<String>,
    pub page: Vec<String>,
    pub modals: Vec<String>,
    pub snapshot: Option<Snapshot>,
    pub events: Vec<String>,
    /// What the command has stopped at.
    pub question: Option<Question>,
    /// More fields for `--json`.
    pub fields: serde_json::Map<String, Value>,
    /// A recording, for the client to save.
    pub flow: Option<String>,
    /// The daemon's, after an `open`.
    pub pid: Option<i32>,
    /// For an agent, all that waits for a person.
    pub questions: Vec<Question>,
    /// For an agent, the session's run.
    pub run: Option<String>,
    /// For an agent, in place of a snapshot.
    pub outline: Option<Outline>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    pub nodes: Vec<Node>,
    pub url: String,
    pub title: String,
    pub status: Option<u16>,
}

#[derive(Serialize, Deserialize)]
pub enum Snapshot {
    File(String),
    /// With its language.
    Text(String, String),
    /// JSON text, as it may be nested more deeply than the rest of a reply can be.
    Tree(String),
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}

impl Reply {
    pub fn print(&self, style: Style) -> ExitCode {
        if style.is_json {
            print_json(self.json(), json!({}));
        } else {
            self.print_sections(style.is_raw);
        }
        self.status()
    }

    pub fn print_opened(&self, session: &str, style: Style) -> ExitCode {
        match (self.pid, &self.error) {
            (Some(pid), None) if style.is_json => {
                print_json(
                    json!({ "ok": true, "session": session, "pid": pid, "result": self.json() }),
                    json!({}),
                );
                return self.status();
            }
            (Some(pid), _) if !style.is_json && !style.is_raw => {
                let _ =
                    writeln!(std::io::stdout(), "### Browser `{session}` opened with pid {pid}.");
            }
            _ => {}
        }
        self.print(style)
    }

    /// As in playwright-cli, any failure is 1. Only the gate's outcomes have their own.
    fn status(&self) -> ExitCode {
        ExitCode::from(match self.error.as_ref().map(|error| error.code.exit_status()) {
            None => 0,
            Some(status @ 3..) => status,
            Some(_) => 1,
        })
    }

    fn json(&self) -> Value {
        let mut json = json!({ "ok": self.error.is_none() });
        if let Some(error @ Error { code, message, hint }) = &self.error {
            let fields = json!({ "isError": true, "error": headline(error), "code": code, "message": message, "hint": hint });
            json.as_object_mut()
                .into_iter()
                .zip(fields.as_object())
                .for_each(|(json, fields)| json.extend(fields.clone()));
        }
        let snapshot = self.snapshot.as_ref().map(|snapshot| match snapshot {
            Snapshot::File(path) => json!({ "file": path }),
            Snapshot::Text(text, _) => json!(text),
            Snapshot::Tree(tree) => serde_json::from_str(tree).unwrap_or_default(),
        });
        let lists = [
            ("tabs", &self.tabs),
            ("page", &self.page),
            ("modal", &self.modals),
            ("events", &self.events),
        ];
        let lists = lists.map(|(key, lines)| (key, (!lines.is_empty()).then(|| json!(lines))));
        let parts = [("result", self.result.as_deref().map(Value::from)), ("snapshot", snapshot)];
        let parts =
            parts.into_iter().chain(lists).filter_map(|(key, part)| Some((key.to_owned(), part?)));
        parts.chain(self.fields.clone()).for_each(|(key, part)| json[key] = part);
        json
    }

    fn print_sections(&self, is_asked_raw: bool) {
        let is_raw = is_asked_raw || (self.is_bare && self.error.is_none());
        // Whoever asks for the bare result in a pipe wants its very bytes.
        let is_exact = is_asked_raw && !std::io::stdout().is_terminal();
        let block = |text: &str| if is_exact { text.to_owned() } else { printable_block(text) };
        let list = |lines: &[String]| {
            let lines = lines.iter().map(|line| format!("- {}", printable(line)));
            Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty() && !is_raw)
        };
        let error = self.error.as_ref().map(|error| {
            [headline(error)]
                .iter()
                .chain(&error.hint)
                .map(|line| printable(line))
                .collect::<Vec<_>>()
                .join("\n")
        });
        let result =
            self.result.as_ref().map(|result| match self.caption.as_ref().filter(|_| !is_raw) {
                Some(caption) => format!("{}\n{}", printable(caption), block(result)),
                None => block(result),
            });
        let snapshot = self.snapshot.as_ref().map(|snapshot| match snapshot {
            Snapshot::File(path) => format!("- [Snapshot]({})", printable(path)),
            Snapshot::Text(text, language) if !is_raw => {
                format!("```{language}\n{}\n```", block(text))
            }
            Snapshot::Text(text, _) | Snapshot::Tree(text) => block(text),
        });
        let has_headings =
            !is_raw && self.error.as_ref().is_none_or(|error| error.code != Code::NotOpen);
        let sections = [
            ("Error", error),
            ("Result", result),
            ("Open tabs", list(&self.tabs)),
            ("Page", list(&self.page)),
            ("Modal state", list(&self.modals)),
            ("Snapshot", snapshot),
            ("Events", list(&self.events)),
        ];
        let mut text = String::new();
        for (title, body) in sections.into_iter().filter_map(|(title, body)| Some((title, body?))) {
            text +=
                &if has_headings { format!("### {title}\n{body}\n") } else { format!("{body}\n") };
        }
        let _ = std::io::stdout().write_all(text.as_bytes());
        // They are told only once, so they must not be lost.
        self.events.iter().filter(|_| is_raw).for_each(|event| say(Tone::Faint, event));
    }
}

fn headline(error: &Error) -> String {
    match error.code {
        Code::NotOpen => error.message.clone(),
        code => format!("Error: {} ({code})", error.message),
    }
}

/// Keeps line breaks and tabs, and makes text of every other control.
fn printable_block(text: &str) -> String {
    let line = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}
