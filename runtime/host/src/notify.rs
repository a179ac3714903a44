//! Tells a person of a question or of a job's end, through a command and a webhook.

mod webhook;

use std::process::Stdio;
use std::time::Duration;

use refrain_language::{Code, Error, Value, printable, shorten};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::AsyncWriteExt;
pub use webhook::WebhookFormat;

use crate::{Config, Question, Store};

/// How long a process that is about to end waits for the command.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);

/// What `notify_on` lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NotifyOn {
    Question,
    Failed,
    InDoubt,
    Done,
}

struct Notification {
    event: NotifyOn,
    title: String,
    /// It may quote a page or a macro.
    text: String,
    link: Option<String>,
    json: Value,
}

impl Config {
    /// Tells of the end of a run or a batch, if the settings ask for that. `summary` is its result in
    /// a few words. A failure to tell is only a warning.
    pub async fn notify_end(
        &self,
        name: &str,
        run: Option<&str>,
        summary: &str,
        error: Option<&Error>,
    ) {
        let (event, state) = match error.map(|error| error.code) {
            None => (NotifyOn::Done, "is done"),
            Some(Code::InDoubt) => (NotifyOn::InDoubt, "is in doubt"),
            Some(_) => (NotifyOn::Failed, "has failed"),
        };
        let cause = error.map(|error| format!("{}: {}", error.code, shorten(&error.message, 600)));
        let lines = [cause, Some(summary.into()), run.map(|run| format!("Run {run}"))];
        let lines = lines.iter().flatten().filter(|line| !line.is_empty());
        let notification = Notification {
            event,
            title: format!("{} {state}", title_of(name)),
            text: lines.map(|line| printable(line)).collect::<Vec<_>>().join("\n"),
            link: None,
            json: json!({ "event": event, "macro": name, "run": run, "summary": summary, "error": error }),
        };
        if self.notify_on.contains(&event) {
            notification.send(self, COMMAND_TIMEOUT).await;
        }
    }
}

/// The command may wait for as long as the question is open, and then answer it.
pub(crate) async fn notify_question(config: &Config, store: &Store, question: &Question) {
    if !config.notify_on.contains(&NotifyOn::Question) {
        return;
    }
    let link = config.public_url.as_ref().and_then(|url| {
        let token = store.new_link_token(question).inspect_err(|error| tracing::warn!("{error}"));
        Some(format!("{url}#{}.{}", question.id, token.ok()?))
    });
    let mut json = json!(question);
    (json["event"], json["link"]) = (json!(NotifyOn::Question), json!(link));
    let Question { id, expires_at, subject, .. } = question;
    let about = printable(&subject.summary()).to_string();
    let notification = Notification {
        event: NotifyOn::Question,
        title: format!("{} has a question", title_of(&question.macro_name)),
        text: format!("It asks about {about}.\nQuestion {id}, open until {expires_at}"),
        link,
        json,
    };
    notification.send(config, config.approval_expiry).await;
}

fn title_of(name: &str) -> String {
    format!("Refrain: {}", printable(&shorten(name, 60)))
}

impl Notification {
    async fn send(&self, config: &Config, timeout: Duration) {
        let what = if self.event == NotifyOn::Question { "question" } else { "result" };
        let warn = |channel: &str, error: &dyn std::fmt::Display| {
            tracing::warn!("the {channel} failed, so no one may know of this {what}: {error}");
        };
        let running = async {
            let ran = tokio::time::timeout(timeout, self.run_command(&config.notify)).await;
            let _ = ran.unwrap_or_else(|late| Err(late.into())).inspect_err(|error| {
                warn("`notify` command", error);
            });
        };
        let posting = async {
            let Some(url) = &config.webhook else { return };
            let posted = webhook::post(url, config.webhook_format, self).await;
            let _ = posted.inspect_err(|why| warn("webhook", why));
        };
        tokio::join!(running, posting);
    }

    async fn run_command(&self, words: &[String]) -> std::io::Result<()> {
        let Some(mut command) = crate::user_command(words) else { return Ok(()) };
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        if let Some(mut input) = child.stdin.take() {
            // A command may well not read it.
            let _ = input.write_all(format!("{}\n", self.json).as_bytes()).await;
        }
        let status = child.wait().await?;
        if status.success() { Ok(()) } else { Err(std::io::Error::other(status.to_string())) }
    }
}
