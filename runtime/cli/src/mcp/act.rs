//! The tool `act`, and what any use of the browser is followed by.

use std::time::Duration;

use refrain_flow::snapshot::{self, Node};
use refrain_flow::{Code, Error, Result, Value, shorten};
use refrain_host::{Question, RunStatus, Subject, WriteOutcome};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::Agent;
use super::actions::{self, Action, Planned};
use super::said::{Said, for_agent};
use super::server::Call;
use crate::browse::{PageCommand, Reply};

const MAX_ACTIONS: usize = 100;
const MAX_NOTES: usize = 50;
const LONGEST_NOTE: usize = 1000;
/// About how many bytes of the page follow an action.
const DIGEST: usize = 400;
pub const PENDING: &str = "pending: a person is asked. Call wait.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    #[serde(default)]
    actions: Vec<Action>,
    /// async (page, expect) => result
    script: Option<String>,
    /// Kept with the session, as is each note
    goal: Option<String>,
    note: Option<String>,
}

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
    pub(super) async fn act(&self, arguments: Arguments, call: &Call) -> Result<Said> {
        let Arguments { actions, script, goal, note } = arguments;
        let plan = self.plan(actions, script).await?;
        if plan.is_empty() && goal.is_none() && note.is_none() {
            return Err(Error::input("there is nothing to do").hint("Give `actions` or `script`."));
        }
        let (mut view, mut said) = (self.view.lock().await, Said::default());
        // A page that hangs cannot be observed until it is closed.
        if plan.iter().any(|own| ![actions::CLOSE, "tab-close"].contains(&&*own.name)) {
            self.memo.require_sure()?;
        }
        self.recall(&mut view, &mut said);
        self.remember(goal, note)?;
        if plan.is_empty() {
            said.lead("ok");
            return Ok(said);
        }
        // It stands if this process dies, or the call is dropped, before the outcome is known.
        let was_unsure = self.memo.get().must_observe;
        self.memo.update(|memo| memo.must_observe = true)?;
        let (count, mut failure) = (plan.len(), None);
        for (number, planned) in (1..).zip(plan) {
            call.progress(&planned.name, Some(count)).await;
            if let Err(error) = self.perform(planned, &mut view, &mut said, call).await {
                let place = format!(" at action {number} of {count}");
                failure =
                    Some((error, if count > 1 { place } else { String::new() }, count - number));
                break;
            }
        }
        let (result, place, left) = failure
            .map_or((Ok(()), String::new(), 0), |(error, place, left)| (Err(error), place, left));
        if left > 0 {
            said.say(format!("not done: the last {left} of the actions"));
        }
        let is_unsure = was_unsure || call.context.ct.is_cancelled();
        self.memo.update(|memo| {
            memo.must_observe =
                is_unsure || result.as_ref().is_err_and(|error| is_unknown(error.code))
        })?;
        self.conclude(result, &place, &mut view, said, call).await
    }

    /// Checks every action before the first is carried out.
    async fn plan(&self, actions: Vec<Action>, script: Option<String>) -> Result<Vec<Planned>> {
        if actions.len() > MAX_ACTIONS || (script.is_some() && !actions.is_empty()) {
            return Err(Error::input(format!("give up to {MAX_ACTIONS} actions, or a script")));
        }
        if let Some(code) = script {
            tokio::task::block_in_place(|| self.host.prepare_code(&code))?;
            let command = Some(actions::command("run-code", json!({ "code": code }))?);
            return Ok(vec![Planned {
                name: "script".into(),
                command,
                expectation: None,
                timeout: None,
            }]);
        }
        let check = |mut action: Action| {
            let secret = action.keys.get("secret").and_then(Value::as_str);
            secret.map(|name| self.lent(name)).transpose()?;
            let files = action.keys.get_mut("files").and_then(Value::as_array_mut);
            for file in files.into_iter().flatten() {
                *file = self
                    .folder
                    .existing(file.as_str().unwrap_or_default())?
                    .to_string_lossy()
                    .into();
            }
            action.plan()
        };
        let numbered = |(number, action)| {
            check(action)
                .map_err(|error| Error { message: format!("action {number}: {error}"), ..error })
        };
        (1..).zip(actions).map(numbered).collect()
    }

    async fn perform(
        &self,
        planned: Planned,
        view: &mut View,
        said: &mut Said,
        call: &Call,
    ) -> Result<()> {
        let Some(command) = planned.command else {
            self.close(view, said, call).await?;
            return self.memo.update(|memo| (memo.goal, memo.notes) = Default::default());
        };
        let done = self.command(command, planned.timeout, view, said, call).await;
        match (done, planned.expectation) {
            (Ok(reply), expectation) => {
                said.quote_all(reply.caption);
                reply.result.iter().for_each(|result| said.quote(result));
                let Some(expectation) = expectation else { return Ok(()) };
                let met = self.command(expectation, planned.timeout, view, said, call).await;
                met.map(drop).map_err(|error| error.and("The action itself was carried out."))
            }
            (Err(error), expectation) => {
                if error.code == Code::ApprovalRequired {
                    view.expectation = expectation;
                    if planned.name == "script" {
                        said.say("not done: the rest of the script");
                    }
                }
                Err(error)
            }
        }
    }

    /// What became of its held writes is told first, as nothing could tell it later.
    async fn close(&self, view: &mut View, said: &mut Said, call: &Call) -> Result<()> {
        let mut settled = Ok(());
        if !view.held.is_empty() && self.driver.is_open() {
            settled = self
                .command(PageCommand::wait(), Some(Duration::ZERO), view, said, call)
                .await
                .map(drop);
        }
        self.driver.close().await?;
        if !std::mem::take(view).held.is_empty() {
            said.say("withdrawn: what was still held");
        }
        self.move_to(None).and(
            settled.or_else(|error| if error.code == Code::InDoubt { Err(error) } else { Ok(()) }),
        )
    }

    /// Notes which run the browser session now is. It fails, once, if the one before has ended with
    /// a write in doubt. The journal knows that however it ended.
    pub(super) fn move_to(&self, run: Option<String>) -> Result<()> {
        let earlier = self.memo.get().browser_run.filter(|earlier| Some(earlier) != run.as_ref());
        self.memo.update(|memo| memo.browser_run = run)?;
        let ended = earlier.and_then(|earlier| self.host.store.run(&earlier).ok());
        let writes = ended
            .filter(|run| run.status == RunStatus::InDoubt)
            .into_iter()
            .flat_map(|run| run.writes);
        let Some(write) = writes.into_iter().rfind(|write| write.outcome == WriteOutcome::Unknown)
        else {
            return Ok(());
        };
        self.memo.update(|memo| memo.must_observe = true)?;
        Err(Error::new(
            Code::InDoubt,
            format!("it is not known whether {} {} took effect", write.method, write.url),
        ))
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
        said.quote_all(reply.events.iter().map(|event| event.replace(&site, " /")));
        said.quote_new(std::mem::take(&mut reply.modals));
        self.move_to(reply.run.take())?;
        if reply.error.as_ref().is_some_and(|error| error.code == Code::InDoubt) {
            // This tells it, and so it need not be told again.
            self.memo.update(|memo| (memo.browser_run, memo.must_observe) = (None, true))?;
        }
        reply.error.take().map_or(Ok(reply), |error| Err(for_agent(error)))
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

    fn remember(&self, goal: Option<String>, note: Option<String>) -> Result<()> {
        let is_full = note.is_some() && goal.is_none() && self.memo.get().notes.len() >= MAX_NOTES;
        if is_full || goal.iter().chain(&note).any(|text| text.len() > LONGEST_NOTE) {
            return Err(Error::input(format!(
                "a session keeps {MAX_NOTES} notes, and each of {LONGEST_NOTE} bytes at most"
            ))
            .hint("A new goal starts the notes afresh."));
        }
        self.memo.update(|memo| {
            if goal.is_some() && (goal != memo.goal || memo.notes.len() >= MAX_NOTES) {
                (memo.goal, memo.notes) = (goal, Vec::new());
            }
            memo.notes.extend(note);
        })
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
