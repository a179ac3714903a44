//! A tool's reply: our own lines, and below them all text that a page or a macro could influence.

use base64::prelude::{BASE64_STANDARD, Engine};
use refrain_language::{Code, Error, printable, shorten};
use rmcp::model::{CallToolResult, ContentBlock};

use super::folder::AgentFolder;

const UNTRUSTED: &str = "[untrusted]";

#[derive(Clone, Default)]
pub struct ToolReply {
    own: Vec<String>,
    untrusted: Vec<String>,
    pub jpeg: Option<Vec<u8>>,
    pub error: Option<Code>,
    /// It is one part of a file, so it is not cut again.
    pub is_cut: bool,
}

impl ToolReply {
    pub fn of(line: impl Into<String>) -> Self {
        Self { own: vec![line.into()], ..Self::default() }
    }

    pub fn say(&mut self, line: impl Into<String>) {
        self.own.push(line.into());
    }

    pub fn quote(&mut self, text: impl AsRef<str>) {
        self.untrusted.extend(text.as_ref().lines().map(str::to_owned));
    }

    pub fn quote_all(&mut self, lines: impl IntoIterator<Item = String>) {
        self.untrusted.extend(lines);
    }

    /// Skips duplicates, as an open dialog is reported after every command.
    pub fn quote_new(&mut self, lines: impl IntoIterator<Item = String>) {
        let news: Vec<_> =
            lines.into_iter().filter(|line| !self.untrusted.contains(line)).collect();
        self.untrusted.extend(news);
    }

    pub fn is_empty(&self) -> bool {
        self.own.is_empty() && self.untrusted.is_empty()
    }

    /// Puts a line first.
    pub fn lead(&mut self, line: impl Into<String>) {
        self.own.insert(0, line.into());
    }

    /// Fails with an error of ours, whose hint is written for an agent.
    pub fn fail(&mut self, error: Error, position: &str) {
        let hint = error.hint.unwrap_or_else(|| hint_for(error.code).unwrap_or(USUAL_HINT).into());
        self.own.splice(..0, [format!("{}{position}", error.code), format!("hint: {hint}")]);
        self.untrusted.insert(0, shorten(&error.message, 2000));
        self.error = Some(error.code);
    }

    /// What is past `cap` goes to a file.
    pub fn into_result(self, folder: &AgentFolder, cap: usize) -> CallToolResult {
        let mut lines: Vec<_> = self.own.iter().map(|line| printable(line)).collect();
        let whole =
            self.untrusted.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n");
        let shown = if self.is_cut { &whole } else { start_of(&whole, cap) };
        if shown.len() < whole.len() {
            lines.push(match folder.spill(&whole) {
                Ok(file) => more(&file, shown.len(), whole.len()),
                Err(error) => format!("cut short, as {error}"),
            });
        }
        if !shown.is_empty() {
            lines.push(UNTRUSTED.into());
            lines.extend(shown.lines().map(|line| format!("> {line}")));
        }
        let image =
            self.jpeg.map(|jpeg| ContentBlock::image(BASE64_STANDARD.encode(jpeg), "image/jpeg"));
        let content = [ContentBlock::text(lines.join("\n"))].into_iter().chain(image).collect();
        match self.error {
            Some(_) => CallToolResult::error(content),
            None => CallToolResult::success(content),
        }
    }
}

impl From<Error> for ToolReply {
    fn from(error: Error) -> Self {
        let mut output = Self::default();
        output.fail(error, "");
        output
    }
}

/// At most `cap` bytes, which end with a line where that loses little.
pub fn start_of(text: &str, cap: usize) -> &str {
    let start = &text[..text.floor_char_boundary(cap)];
    let end = start.rfind('\n').filter(|end| text.len() > cap && *end > cap / 2);
    end.map_or(start, |end| &start[..=end])
}

pub fn more(file: &str, offset: usize, size: usize) -> String {
    format!("more: observe file {file} from offset {offset} of {size}")
}

/// Replaces a hint that was written for a person at a shell, and may quote a page.
pub fn for_agent(error: Error) -> Error {
    match (hint_for(error.code), &error.hint) {
        (None, Some(own)) => Error { hint: None, ..error.clone().and(own) },
        _ => Error { hint: None, ..error },
    }
}

const USUAL_HINT: &str = "Fix what the message names. `observe` with what: help has the reference.";

fn hint_for(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::NotFound | Code::Expect => {
            "Texts match whole. `observe` with what: query finds what is there."
        }
        Code::Ambiguous => "Use a ref, or narrow it as in `button \"Go\" in row \"bob\"`.",
        Code::Stale => "The page has changed. Observe it for new refs.",
        Code::NotActionable => "Close what covers the element, or do what enables it.",
        Code::Dialog => "Answer it with dialog-accept or dialog-dismiss.",
        Code::Navigation => "Check the address. A path needs a page of its site to be open.",
        Code::Timeout | Code::Browser | Code::Interrupted | Code::NotOpen => {
            "Observe the page before you go on."
        }
        Code::InDoubt => {
            "It may have happened. Do not repeat it: observe the site, and tell the person."
        }
        Code::ApprovalRequired | Code::GrantRequired => {
            "No person has said yes. Tell them that `refrain show` lists the questions."
        }
        Code::Denied => "Do not try another way to the same end. Ask the person what they want.",
        Code::NeedsResume => {
            "An earlier run has sent a write. Carry it on with `macro` op: resume."
        }
        Code::Resume => "No write was repeated. Only the person can start it over.",
        Code::Secret => "Only the person can lend a secret, with `refrain mcp --secret`.",
        Code::SiteDenied | Code::Sandbox => {
            "That is outside what the person has allowed. Only they can change it."
        }
        Code::Param => "`macro` with op: list shows the parameters.",
        _ => return None,
    })
}
