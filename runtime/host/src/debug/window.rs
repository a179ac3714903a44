//! Lets a person decide on a paused run with a bar in its window.

use async_trait::async_trait;
use refrain_browser::{Bar, BarMode, Tool};
use refrain_language::{Action, Code, Error, Reading, Result, shorten};

use super::pause::Proposal;
use super::{Debugger, Decision, Pause};

pub(super) struct Window;

#[async_trait]
impl Debugger for Window {
    async fn decide(&self, mut pause: Pause) -> Option<(Pause, Decision)> {
        let mut problem = pause.step.cause.clone();
        loop {
            match pause.offer(problem.as_ref()).await {
                Ok(Some(decision)) => return Some((pause, decision)),
                Ok(None) => problem.clone_from(&pause.step.cause),
                Err(error) if error.code == Code::Browser => return None,
                Err(_) if pause.live.gate().check().is_err() => {
                    return Some((pause, Decision::Stop));
                }
                Err(error) => {
                    pause.live.gate().note(&error.message);
                    problem = Some(error);
                }
            }
        }
    }
}

impl Pause {
    /// Shows the main bar. It gives `None` if the person cancels what they began.
    async fn offer(&mut self, problem: Option<&Error>) -> Result<Option<Decision>> {
        let (action, can_patch) = (self.step.action(), self.step.can_patch());
        let tools = [
            (Tool::Stop, true),
            (Tool::Skip, action.is_some()),
            (Tool::Record, can_patch),
            (Tool::Pick, can_patch && action.and_then(Action::target).is_some()),
            (Tool::Step, action.is_some()),
            (Tool::Run, action.is_some()),
        ];
        let tools: Vec<_> =
            tools.into_iter().filter_map(|(tool, has)| has.then_some(tool)).collect();
        // The hint of a step's failure is about editing the flow.
        let note = problem.map(|error| {
            explain(error, self.step.cause.as_ref() != Some(error) || error.code == Code::Resume)
        });
        let tool = self.press(BarMode::Pause, &tools, &note.unwrap_or_default()).await?;
        if tool != Tool::Stop {
            self.step.settle(&mut self.live).await?;
        }
        Ok(Some(match tool {
            Tool::Run => self.step.check_run().map(|()| Decision::Run)?,
            Tool::Step => self.step.check_run().map(|()| Decision::Step)?,
            Tool::Skip => self.step.check_skip().map(|()| Decision::Skip)?,
            Tool::Pick => return self.pick().await,
            Tool::Record => return self.record().await,
            _ => Decision::Stop,
        }))
    }

    async fn pick(&mut self) -> Result<Option<Decision>> {
        let mode = match self.step.action() {
            Some(Action::Read { what: Reading::Table, .. }) => BarMode::Table,
            Some(Action::Read { .. } | Action::ReadAttribute { .. }) => BarMode::Read,
            Some(Action::Expect { target }) if target.kind == "text" => BarMode::Check,
            _ => BarMode::Pick,
        };
        self.live.restart_recording().await?;
        if self.press(mode, &[Tool::Cancel], "").await? == Tool::Cancel {
            return Ok(None);
        }
        let observed = self.live.restart_recording().await?.map(|capture| capture.observed);
        let step = observed.and_then(|own| own.secrets.clean(own.steps.last()?));
        let names: Vec<_> = step
            .iter()
            .flat_map(|step| step.action.target().into_iter().chain(&step.spares))
            .cloned()
            .collect();
        if names.is_empty() {
            return Err(Error::new(Code::NotFound, "no target could be found for that element"));
        }
        let proposal = self.step.propose_target(&names)?;
        if self.press(BarMode::Pause, &[Tool::Keep, Tool::Cancel], &shown(&proposal)).await?
            != Tool::Keep
        {
            return Ok(None);
        }
        // The page may have sent more while the diff was shown.
        self.step.settle(&mut self.live).await?;
        Ok(Some(Decision::Patch(self.step.propose_target(&names)?.into())))
    }

    async fn record(&mut self) -> Result<Option<Decision>> {
        self.live.restart_recording().await?;
        self.step.recorded = None;
        let mut note = "Do the steps. A write waits for your yes in the terminal.".to_owned();
        loop {
            let tools = [Tool::Undo, Tool::Done, Tool::Cancel];
            if self.press(BarMode::Record, &tools, &note).await? == Tool::Cancel {
                return Ok(None);
            }
            match self.step.settle(&mut self.live).await {
                Err(held) if held.code == Code::ApprovalRequired => note = explain(&held, true),
                settled => break settled?,
            }
        }
        let capture = self.live.restart_recording().await?;
        capture.map(|capture| self.step.add_recording(capture)).transpose()?;
        let (mut count, most) = self.step.counts(&mut self.live).await?;
        loop {
            let proposal = self.step.propose_recorded(count);
            let note = proposal.as_ref().map_or_else(|error| explain(error, true), shown);
            let note = format!("{}\n{note}", self.place(count));
            let tools = [Tool::Keep, Tool::Fewer, Tool::More, Tool::Cancel];
            match self.press(BarMode::Pause, &tools[proposal.is_err().into()..], &note).await? {
                Tool::Fewer => count = count.saturating_sub(1),
                Tool::More => count = most.min(count + 1),
                Tool::Keep => break,
                _ => return Ok(None),
            }
        }
        self.step.settle(&mut self.live).await?;
        Ok(Some(Decision::Patch(self.step.propose_recorded(count)?.into())))
    }

    fn place(&self, count: usize) -> String {
        let first = self.step.number.unwrap_or_default() as usize;
        match count {
            0 if self.step.has_acted => format!("Your steps go after step {first}."),
            0 => format!("Your steps go before step {first}."),
            1 => format!("Your steps replace step {first}."),
            _ => format!("Your steps replace steps {first} to {}.", first + count - 1),
        }
    }

    async fn press(&mut self, mode: BarMode, tools: &[Tool], note: &str) -> Result<Tool> {
        let mut bar = Bar::default();
        (bar.mode, bar.tools) = (mode, tools.into());
        bar.note = format!("{}\n{note}", self.step.title());
        if mode != BarMode::Record {
            bar.caption = self.step.number.map_or("Ended".into(), |own| format!("Step {own}"));
        }
        self.live.press_on(bar).await
    }
}

/// In lines that cannot pass for those of a diff.
fn explain(error: &Error, with_hint: bool) -> String {
    let hint = error.hint.as_deref().filter(|_| with_hint).unwrap_or_default();
    format!("{}: {}\n{hint}", error.code, shorten(&error.message, 400).replace('\n', " "))
}

/// The diff without its headings, and without the fingerprints at the flow's end.
fn shown(proposal: &Proposal) -> String {
    let is_print =
        |line: &&str| line.contains(": { tag: ") || line[1..].starts_with("fingerprints:");
    let lines =
        proposal.diff.lines().filter(|line| line.starts_with(['+', '-', ' ']) && !is_print(line));
    lines.collect::<Vec<_>>().join("\n")
}
