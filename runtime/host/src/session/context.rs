//! What a command has to work with.

use std::path::PathBuf;
use std::time::Duration;

use refrain_language::snapshot::Node;
use refrain_language::{Action, Code, Error, Operation, Result, Step, StepOptions, Target, Value};

use super::Session;
use crate::browse::folder::Folder;
use crate::browse::reply::Reply;
use crate::browse::wire::Request;

const ACTION_TIMEOUT: Duration = Duration::from_secs(5);

/// One command's use of its session.
pub struct Turn<'a> {
    pub session: &'a mut Session,
    pub request: &'a Request,
    pub reply: Reply,
    /// The command is one after which the page is described, and its snapshot saved.
    pub shows_page: bool,
    /// A yes to the write at which it stopped would not finish it.
    pub is_cut_short: bool,
}

impl<'a> Turn<'a> {
    pub(super) fn new(session: &'a mut Session, request: &'a Request) -> Self {
        session.live.folder = Folder(&request.here).own();
        Self { session, request, reply: Reply::default(), shows_page: false, is_cut_short: false }
    }

    pub fn folder(&self) -> Folder<'a> {
        Folder(&self.request.here)
    }

    pub async fn act(&mut self, action: Action) -> Result<Value> {
        self.act_within(action, ACTION_TIMEOUT).await
    }

    /// `--timeout` replaces `usual`.
    pub async fn act_within(&mut self, action: Action, usual: Duration) -> Result<Value> {
        let mut options = StepOptions::default();
        options.timeout_ms = Some(self.request.timeout.unwrap_or(usual).as_millis() as u32);
        let has_target = action.subject().is_some();
        // The usual hints speak of a flow's keys.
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
        serde_json::from_value(self.operate(operation).await?).map_err(|_| {
            Error::new(Code::Browser, "the page's answer cannot be read")
                .hint("A secret may be a word that is part of it.")
        })
    }

    pub async fn outline(&mut self, target: Option<Target>, has_boxes: bool) -> Result<Vec<Node>> {
        self.ask(Operation::Snapshot { target, has_boxes }).await
    }

    pub fn say(&mut self, result: impl Into<String>) -> Result<()> {
        self.reply.result = Some(result.into());
        Ok(())
    }

    /// A reply may hold a guessable secret, and a file may not. An agent's file is a part of its reply.
    pub fn for_file(&self, text: &str) -> String {
        if self.request.agent.is_some() { text.to_owned() } else { self.session.live.mask(text) }
    }

    /// Says a result or, if a file is named, saves it there.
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
