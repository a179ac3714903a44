//! What every tool that uses the browser shares: giving it a command, and telling what has changed.

use std::time::Duration;

use refrain_host::{Question, RunStatus, Subject, WriteOutcome};
use refrain_language::snapshot::{self, Node};
use refrain_language::{Code, Error, Result, shorten};
use serde_json::json;
use url::Url;

use super::said::{Said, for_agent};
use super::server::Call;
use super::{Agent, actions};
use crate::browse::{PageCommand, Reply};

/// About how many bytes of the page follow an action.
const DIGEST: usize = 400;
pub const PENDING: &str = "pending: a person is asked. Call wait.";

/// What the agent has been told of its browser.
#[derive(Default)]
pub struct View {
    nodes: Vec<Node>,
    url: String,
    /// The questions that it is to wait on.
    pub held: Vec<Question>,
    /// That of the action whose write is held.
    pub expectation: Option<PageCommand>,
    has_seen_memo: bool,
}

/// Whether a failure leaves it open what the action did.
pub fn is_unknown(code: Code) -> bool {
    matches!(code, Code::InDoubt | Code::Timeout | Code::Browser | Code::Interrupted)
}

impl Agent {
    /// Notes which run the browser session now is. It fails, once, if the one before has ended with
    /// a write in doubt. The journal knows that however it ended.
    pub(super) fn move_to(&self, run: Option<String>) -> Result<()> {
        let earlier = self.memo.get().browser_run.filter(|earlier| Some(earlier) != run.as_ref());
        let ended = match earlier.map(|earlier| self.host.store.run(&earlier)).transpose() {
            // It has been pruned.
            Err(error) if error.code == Code::Input => None,
            read => read?,
        };
        let writes = ended
            .filter(|run| run.status == RunStatus::InDoubt)
            .into_iter()
            .flat_map(|run| run.writes);
        let write = writes.into_iter().rfind(|write| write.outcome == WriteOutcome::Unknown);
        // In one update, so that a failure cannot forget the run and lose its doubt.
        self.memo.update(|memo| {
            memo.browser_run = run;
            memo.must_observe |= write.is_some();
        })?;
        let Some(write) = write else { return Ok(()) };
        let write = self.without_requests(&format!("{} {}", write.method, write.url));
        Err(Error::new(Code::InDoubt, format!("it is not known whether {write} took effect")))
    }

    /// Carries a command out, and says what happened meanwhile.
    pub(super) async fn command(
        &self,
        command: PageCommand,
        timeout: Option<Duration>,
        view: &mut View,
        said: &mut Said,
        call: &Call,
    ) -> Result<Reply> {
        let reply = self.driver.carry_out(command, timeout, &call.context.ct).await;
        let mut reply = reply.map_err(for_agent)?;
        view.held = std::mem::take(&mut reply.questions);
        view.held.iter().for_each(|question| self.elicit(question, call));
        // The agent knows which site it is on.
        let site = origin_of(&view.url).map_or("\0".into(), |origin| format!(" {origin}/"));
        said.quote_all(
            reply.events.iter().map(|event| self.without_requests(event).replace(&site, " /")),
        );
        said.quote_new(std::mem::take(&mut reply.modals));
        self.move_to(reply.run.take())?;
        if reply.error.as_ref().is_some_and(|error| error.code == Code::InDoubt) {
            // This tells it, and so it need not be told again.
            self.memo.update(|memo| (memo.browser_run, memo.must_observe) = (None, true))?;
        }
        reply
            .error
            .take()
            .map_or(Ok(reply), |error| Err(self.error_without_requests(for_agent(error))))
    }

    /// Ends a reply with its outcome and what has changed.
    pub(super) async fn conclude(
        &self,
        mut result: Result<()>,
        place: &str,
        view: &mut View,
        mut said: Said,
        call: &Call,
    ) -> Result<Said> {
        let is_held = |error: &Error| error.code == Code::ApprovalRequired && !view.held.is_empty();
        let is_stalled =
            result.as_ref().is_err_and(|error| is_held(error) || is_unknown(error.code));
        if !is_stalled && self.driver.is_open() {
            // The outcome stands even if the page cannot be read, unless a write is in doubt.
            let read = self.changes(DIGEST, view, &mut said, call).await;
            result = read.err().filter(|error| error.code == Code::InDoubt).map_or(result, Err);
        }
        match result {
            Err(error) if error.code != Code::ApprovalRequired || view.held.is_empty() => {
                said.fail(error, place)
            }
            _ if view.held.is_empty() => said.lead("ok"),
            _ => said.lead(PENDING),
        }
        said.quote_all(view.held.iter().map(|question| match &question.subject {
            Subject::Write { .. } if self.has_guessable_secret => "held: a write".to_owned(),
            _ if self.has_guessable_secret => "held: the action".to_owned(),
            Subject::Write { method, url, .. } => {
                format!("held: {method} {}", shorten(&relative(url, &view.url), 200))
            }
            other => format!("held: {}", other.summary()),
        }));
        Ok(said)
    }

    pub(super) async fn changes(
        &self,
        budget: usize,
        view: &mut View,
        said: &mut Said,
        call: &Call,
    ) -> Result<()> {
        let nodes = self.outline(None, view, said, call).await?;
        said.quote_all(snapshot::digest(&view.nodes, &nodes, budget));
        view.nodes = nodes;
        Ok(())
    }

    /// The page or a part of it. If the tab has moved, it says where to, and offers that site's macros.
    pub(super) async fn outline(
        &self,
        target: Option<&str>,
        view: &mut View,
        said: &mut Said,
        call: &Call,
    ) -> Result<Vec<Node>> {
        let command = actions::command("snapshot", json!({ "target": target }))?;
        let outline =
            self.command(command, None, view, said, call).await?.outline.unwrap_or_default();
        if outline.url != view.url {
            let status = outline.status.filter(|status| status / 100 != 2);
            let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
            said.quote_all([format!(
                "at {}{status}",
                shorten(&relative(&outline.url, &view.url), 300)
            )]);
        }
        if origin_of(&outline.url) != origin_of(&view.url) {
            said.quote_all(
                (!outline.title.is_empty())
                    .then(|| format!("title: {}", shorten(&outline.title, 80))),
            );
            outline.url.parse().into_iter().try_for_each(|url| self.offer_macros(&url, said))?;
        }
        view.url = outline.url;
        Ok(outline.nodes)
    }

    /// An agent that comes new to a session is told, once, that it has a past.
    pub(super) fn recall(&self, view: &mut View, said: &mut Said) {
        let memo = self.memo.get();
        if !std::mem::replace(&mut view.has_seen_memo, true)
            && (memo.goal.is_some() || !memo.notes.is_empty())
        {
            said.say("this session has a goal or notes from before: observe what: notes");
        }
    }
}

impl View {
    /// Notes that the agent has read the whole page.
    pub fn saw(&mut self, nodes: Vec<Node>) {
        self.nodes = nodes;
    }
}

fn origin_of(url: &str) -> Option<String> {
    let origin = Url::parse(url).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

/// An address without its site, if that is the site of `page`.
fn relative(url: &str, page: &str) -> String {
    let path = origin_of(page).and_then(|origin| url.strip_prefix(&origin));
    path.filter(|path| path.starts_with('/')).unwrap_or(url).to_owned()
}
