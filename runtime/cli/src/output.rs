//! All that the command prints: results on stdout, and everything else on stderr.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use refrain_language::{Error, Value, printable, printable_json};
use serde_json::json;

#[derive(Clone, Copy)]
pub struct Output {
    pub is_json: bool,
}

/// How a line on stderr stands out.
#[derive(Clone, Copy)]
pub enum Tone {
    Plain = 0,
    Strong = 1,
    Faint = 2,
    Bad = 31,
    Good = 32,
    Notable = 33,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json }
    }

    /// Reports success, with `fields` for a program or `lines` for a person.
    pub fn succeed(self, fields: Value, lines: impl IntoIterator<Item = String>) -> ExitCode {
        if self.is_json {
            print_json(json!({ "ok": true }), fields);
        } else {
            lines.into_iter().for_each(|line| print(&printable(&line)));
        }
        ExitCode::SUCCESS
    }

    pub fn fail(self, error: &Error) -> ExitCode {
        self.fail_with(error, json!({}))
    }

    pub fn fail_with(self, error: &Error, fields: Value) -> ExitCode {
        if self.is_json {
            print_json(
                json!({ "ok": false, "code": error.code, "message": error.message, "hint": error.hint, "run": null, "step": null, "sent": [] }),
                fields,
            );
        } else {
            let step =
                fields["step"].as_u64().map(|step| format!(" at step {step}")).unwrap_or_default();
            say(Tone::Bad, &format!("{}{step}: {}", error.code, error.message));
            error.hint.iter().for_each(|hint| say(Tone::Plain, &format!("  {hint}")));
        }
        ExitCode::from(error.code.exit_status())
    }
}

pub fn print_json(mut object: Value, fields: Value) {
    if let (Value::Object(object), Value::Object(fields)) = (&mut object, fields) {
        object.extend(fields);
    }
    print(&printable_json(&object));
}

/// Ignores a closed pipe, as after `| head`, which must not stop a run halfway.
fn print(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// Writes one line to stderr. Control characters are escaped.
pub fn say(tone: Tone, line: &str) {
    let (line, mut stderr) = (printable(line), std::io::stderr());
    let has_colour =
        stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let _ = if has_colour {
        writeln!(stderr, "\x1b[{}m{line}\x1b[0m", tone as u8)
    } else {
        writeln!(stderr, "{line}")
    };
}

/// Shows the libraries' warnings and, with `REFRAIN_LOG=debug` or `trace`, their diagnostics.
pub fn show_warnings() {
    use tracing_subscriber::prelude::*;
    let level = std::env::var("REFRAIN_LOG").ok().and_then(|level| level.parse().ok());
    let ours = tracing_subscriber::filter::Targets::new()
        .with_target("refrain", level.unwrap_or(tracing::Level::WARN));
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = if level.is_some() {
        lines.boxed()
    } else {
        lines.without_time().with_level(false).boxed()
    };
    tracing_subscriber::registry().with(lines).with(ours).init();
}
