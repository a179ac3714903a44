//! What a command works with while it runs: its session, its request, and the reply so far.

use std::path::PathBuf;
use std::time::Duration;

use refrain_language::session::snapshot::Node;
use refrain_language::{Action, Code, Operation, Result, Step, StepOptions, Target, Value};

use super::folder::OutputFolder;
use super::live::read_result;
use super::protocol::Request;
use super::reply::Reply;
use super::state::Session;

const ACTION_TIMEOUT: Duration = Duration::from_secs(5);

pub struct CommandContext<'a> {
    pub session: &'a mut Session,
    pub request: &'a Request,
    pub reply: Reply,
    /// Describe the page and save its snapshot after the command.
    pub shows_page: bool,
    /// Approving the write that stopped the command would not finish the command.
    pub is_cut_short: bool,
}

impl<'a> CommandContext<'a> {
    pub(super) fn new(session: &'a mut Session, request: &'a Request) -> Self {
        session.live.folder = OutputFolder(&request.here).own();
        Self { session, request, reply: Reply::default(), shows_page: false, is_cut_short: false }
    }

    pub fn folder(&self) -> OutputFolder<'a> {
        OutputFolder(&self.request.here)
    }

    pub async fn act(&mut self, action: Action) -> Result<Value> {
        self.act_within(action, ACTION_TIMEOUT).await
    }

    /// `--timeout` replaces `usual`.
    pub async fn act_within(&mut self, action: Action, usual: Duration) -> Result<Value> {
        self.act_with(action, usual, StepOptions::default()).await
    }

    /// A read that a recording keeps as an output.
    pub async fn read_output(&mut self, action: Action, name: String) -> Result<Value> {
        let mut options = StepOptions::default();
        options.output = Some(name);
        self.act_with(action, ACTION_TIMEOUT, options).await
    }

    async fn act_with(
        &mut self,
        action: Action,
        usual: Duration,
        mut options: StepOptions,
    ) -> Result<Value> {
        options.timeout_ms = Some(self.request.timeout.unwrap_or(usual).as_millis() as u32);
        let has_target = action.subject().is_some();
        // Replace the hints that name a flow's keys.
        self.session.live.act(Step { action, options }).await.map_err(|error| match error.code {
            Code::Timeout => {
                error.hint("Pass a longer --timeout or, if the page hangs, use `tab-close`.")
            }
            Code::Ambiguous => error.hint(
                "Use a ref from `snapshot`, or narrow it as in `button \"Go\" in row \"bob\"`.",
            ),
            Code::NotFound if has_target => {
                error.hint("Texts match whole. `snapshot` and `find` show what is there.")
            }
            _ => error,
        })
    }

    pub async fn operate(&mut self, operation: Operation) -> Result<Value> {
        self.act(Action::Operate(operation)).await
    }

    /// Like [`operate`](Self::operate), for an operation that gives this type.
    pub async fn ask<T: serde::de::DeserializeOwned>(&mut self, operation: Operation) -> Result<T> {
        read_result(self.operate(operation).await?)
    }

    pub async fn outline(&mut self, target: Option<Target>, has_boxes: bool) -> Result<Vec<Node>> {
        self.ask(Operation::Snapshot { target, has_boxes }).await
    }

    pub fn say(&mut self, result: impl Into<String>) -> Result<()> {
        self.reply.result = Some(result.into());
        Ok(())
    }

    /// Sets a result that is printed without a heading. `otherwise` stands in for no lines.
    pub fn say_bare(
        &mut self,
        lines: impl IntoIterator<Item = String>,
        otherwise: String,
    ) -> Result<()> {
        self.reply.is_bare = true;
        let lines: Vec<_> = lines.into_iter().collect();
        self.say(if lines.is_empty() { otherwise } else { lines.join("\n") })
    }

    /// Masks guessable secrets too, which a reply may show but a file may not. An agent's files are
    /// left alone, because it reads them and the mask would confirm a guess.
    pub fn for_file(&self, text: &str) -> String {
        if self.request.agent.is_some() { text.to_owned() } else { self.session.live.mask(text) }
    }

    /// Sets the result or, if a file is named, saves it there.
    pub fn say_or_save(&mut self, title: &str, text: String, file: Option<&PathBuf>) -> Result<()> {
        match file {
            Some(file) => self.save(title, Some(file), "", self.for_file(&text).as_bytes()),
            None => self.say(text),
        }
    }

    pub fn save(
        &mut self,
        title: &str,
        named: Option<&PathBuf>,
        like: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let path = self.folder().save(named.map(PathBuf::as_path), like, bytes)?;
        self.reply.fields.insert("file".into(), path.clone().into());
        self.say(format!("- [{title}]({path})"))
    }
}
