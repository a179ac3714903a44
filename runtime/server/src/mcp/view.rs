//! What every tool that uses the browser shares: giving it a command, and telling what has changed.

use std::time::Duration;

use refrain_host::session::Reply;
use refrain_host::session::command::{PageCommand, ReadingCommand, SnapshotArguments};
use refrain_host::{Question, RunStatus, Subject, WriteOutcome};
use refrain_language::session::snapshot::{self, Node};
use refrain_language::{Code, Error, Result, shorten};
use url::Url;

use super::Agent;
use super::handler::ToolCall;
use super::reply::{ToolReply, for_agent};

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
    /// The `expect` of the action whose write is held.
    pub expectation: Option<PageCommand>,
    has_seen_state: bool,
}

/// Whether a failure leaves it open what the action did.
pub fn is_unknown(code: Code) -> bool {
    matches!(code, Code::InDoubt | Code::Timeout | Code::Browser | Code::Interrupted)
}

impl Agent {
    /// Records the browser session's current run. It fails, once, if the previous run ended with a
    /// write in doubt, which the journal shows even after a crash.
    pub(super) fn move_to(&self, run: Option<String>) -> Result<()> {
        let earlier = self.state.get().browser_run.filter(|earlier| Some(earlier) != run.as_ref());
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
        // In one update, so that a crash cannot drop the run without setting `must_observe`.
        self.state.update(|state| {
            state.browser_run = run;
            state.must_observe |= write.is_some();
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
        output: &mut ToolReply,
        call: &ToolCall,
    ) -> Result<Reply> {
        let reply = self.execute(command, timeout, call).await;
        let mut reply = reply.map_err(for_agent)?;
        view.held = std::mem::take(&mut reply.questions);
        view.held.iter().for_each(|question| self.elicit(question, call));
        // Shorten addresses on the current site to their paths.
        let site = origin_of(&view.url).map_or("\0".into(), |origin| format!(" {origin}/"));
        output.quote_all(
            reply.events.iter().map(|event| self.without_requests(event).replace(&site, " /")),
        );
        output.quote_new(std::mem::take(&mut reply.modals));
        self.move_to(reply.run.take())?;
        if reply.error.as_ref().is_some_and(|error| error.code == Code::InDoubt) {
            // This error reports the write in doubt, so `move_to` must not report it again.
            self.state.update(|state| (state.browser_run, state.must_observe) = (None, true))?;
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
        position: &str,
        view: &mut View,
        mut output: ToolReply,
        call: &ToolCall,
    ) -> Result<ToolReply> {
        let is_held = |error: &Error| error.code == Code::ApprovalRequired && !view.held.is_empty();
        let is_stalled =
            result.as_ref().is_err_and(|error| is_held(error) || is_unknown(error.code));
        if !is_stalled && self.has_page() {
            // The outcome stands even if the page cannot be read, unless a write is in doubt.
            let read = self.changes(DIGEST, view, &mut output, call).await;
            result = read.err().filter(|error| error.code == Code::InDoubt).map_or(result, Err);
        }
        match result {
            Err(error) if error.code != Code::ApprovalRequired || view.held.is_empty() => {
                output.fail(error, position)
            }
            _ if view.held.is_empty() => output.lead("ok"),
            _ => output.lead(PENDING),
        }
        output.quote_all(view.held.iter().map(|question| match &question.subject {
            Subject::Write { .. } if self.has_guessable_secret => "held: a write".to_owned(),
            _ if self.has_guessable_secret => "held: the action".to_owned(),
            Subject::Write { method, url, .. } => {
                format!("held: {method} {}", shorten(&relative(url, &view.url), 200))
            }
            other => format!("held: {}", other.summary()),
        }));
        Ok(output)
    }

    pub(super) async fn changes(
        &self,
        budget: usize,
        view: &mut View,
        output: &mut ToolReply,
        call: &ToolCall,
    ) -> Result<()> {
        let nodes = self.outline(None, view, output, call).await?;
        output.quote_all(snapshot::digest(&view.nodes, &nodes, budget));
        view.nodes = nodes;
        Ok(())
    }

    /// The page or a part of it. If the tab has moved, it says where to, and offers that site's macros.
    pub(super) async fn outline(
        &self,
        target: Option<&str>,
        view: &mut View,
        output: &mut ToolReply,
        call: &ToolCall,
    ) -> Result<Vec<Node>> {
        let arguments =
            SnapshotArguments { target: target.map(str::to_owned), ..Default::default() };
        let command = PageCommand::Reading(ReadingCommand::Snapshot(arguments));
        let outline =
            self.command(command, None, view, output, call).await?.outline.unwrap_or_default();
        if outline.url != view.url {
            let status = outline.status.filter(|status| status / 100 != 2);
            let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
            output.quote_all([format!(
                "at {}{status}",
                shorten(&relative(&outline.url, &view.url), 300)
            )]);
        }
        if origin_of(&outline.url) != origin_of(&view.url) {
            output.quote_all(
                (!outline.title.is_empty())
                    .then(|| format!("title: {}", shorten(&outline.title, 80))),
            );
            outline.url.parse().into_iter().try_for_each(|url| self.offer_macros(&url, output))?;
        }
        view.url = outline.url;
        Ok(outline.nodes)
    }

    /// Tells an agent, once, that its session has a goal or notes from an earlier server.
    pub(super) fn recall(&self, view: &mut View, output: &mut ToolReply) {
        let state = self.state.get();
        if !std::mem::replace(&mut view.has_seen_state, true)
            && (state.goal.is_some() || !state.notes.is_empty())
        {
            output.say("this session has a goal or notes from before: observe what: notes");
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
