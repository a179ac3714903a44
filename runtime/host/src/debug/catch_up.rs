//! Brings a patched flow to where its run has paused, from the replies that the old one got.
//! Nothing here touches the browser or the journal.

use std::ops::Range;

use async_trait::async_trait;
use refrain_language::{Action, Code, Error, Result, Step, Value};

use super::mend::refusal;
use crate::call::{Call, CallHandler, Reply};
use crate::sandbox::Loaded;
use crate::step_runner::RunPosition;
use crate::store::{Inputs, PastCall};

/// Which steps a patch has changed, by their numbers.
#[derive(Clone)]
pub(super) struct Splice {
    pub old: Range<u32>,
    pub new: Range<u32>,
    /// The new steps have been done by hand, so the run goes on after them.
    pub is_done: bool,
}

pub(super) struct CaughtUp {
    pub calls: Vec<PastCall>,
    /// For each old call, and last for the paused one, the position of the call that stands for it.
    pub positions: Vec<u32>,
}

struct CatchUp<'a> {
    old: &'a [PastCall],
    splice: &'a Splice,
    new: CaughtUp,
    /// How many of the old calls have been used.
    used: usize,
    position: RunPosition,
    at_ms: u64,
    /// While in the new steps: the number of the latest, and the old calls of that round of a loop.
    round: Option<(u32, &'a [PastCall])>,
    /// The new steps have been reached in the round that is paused.
    has_arrived: bool,
}

pub(super) async fn catch_up(
    code: &Loaded,
    inputs: &Inputs,
    old: &[PastCall],
    splice: &Splice,
) -> Result<CaughtUp> {
    let mut handler = CatchUp {
        old,
        splice,
        new: CaughtUp { calls: Vec::new(), positions: Vec::new() },
        used: 0,
        position: RunPosition::default(),
        at_ms: inputs.started_ms,
        round: None,
        has_arrived: false,
    };
    let ended = code.run(inputs, &mut handler).await;
    if !handler.has_arrived {
        return Err(ended.err().unwrap_or_else(other_path));
    }
    let CaughtUp { calls, mut positions } = handler.new;
    let last_step = calls.iter().rposition(|past| past.number.is_some()).filter(|_| splice.is_done);
    positions.resize(old.len(), calls.len().saturating_sub(1) as u32);
    positions.push(last_step.unwrap_or(calls.len()) as u32);
    Ok(CaughtUp { calls, positions })
}

fn other_path() -> Error {
    let why = "the patched flow would not have come to this step in the same way";
    refusal(why, "Stop this run, and edit the flow.")
}

#[async_trait]
impl CallHandler for CatchUp<'_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        let (_, number) = self.position.count(&call);
        let is_own = self.position.callees().next().is_none();
        let result = match (&call, number) {
            (Call::Step(step), Some(number)) if is_own && self.splice.new.contains(&number) => {
                self.new_step(step, number)?
            }
            // From here on, the run itself answers.
            _ if self.has_arrived => return Err(Error::new(Code::Interrupted, "it has caught up")),
            _ => self.old_call(&call)?,
        };
        let reply = Reply { result, at_ms: self.at_ms };
        self.new.calls.push(PastCall { call, number, is_own, reply: reply.clone() });
        Ok(reply)
    }
}

impl<'a> CatchUp<'a> {
    /// In an earlier round of a loop, the old steps did the new ones' work.
    fn new_step(&mut self, step: &Step, number: u32) -> Result<Result<Value>> {
        let replaced = match self.round.filter(|(latest, _)| *latest < number) {
            Some((_, replaced)) => replaced,
            None if self.has_arrived => return Err(other_path()),
            None => {
                self.has_arrived = self.old[self.used..].iter().all(|past| past.number.is_none());
                self.take_replaced()
            }
        };
        self.round = Some((number, replaced));
        if self.has_arrived && !self.splice.is_done {
            return Err(other_path());
        }
        // A write belongs to the last of the steps that stand for its own.
        self.new.positions.truncate(self.used - replaced.len());
        self.new.positions.resize(self.used, self.new.calls.len() as u32);
        let same = replaced.iter().find(|past| past.number == Some(number));
        match same.filter(|_| self.splice.old == self.splice.new) {
            _ if !gives_value(step) => Ok(Ok(Value::Null)),
            Some(past) => Ok(past.reply.result.clone()),
            None => Err(other_path()),
        }
    }

    fn take_replaced(&mut self) -> &'a [PastCall] {
        let (rest, mut latest) = (&self.old[self.used..], 0);
        let is_replaced = |past: &&PastCall| match past.number {
            Some(number) if past.is_own && self.splice.old.contains(&number) => {
                std::mem::replace(&mut latest, number) < number
            }
            _ => false,
        };
        let count = rest.iter().take_while(is_replaced).count();
        self.used += count;
        &rest[..count]
    }

    /// Any call outside the new steps must be the next one that the old flow made.
    fn old_call(&mut self, call: &Call) -> Result<Result<Value>> {
        let is_same = |past: &&PastCall| match (&past.call, call) {
            (Call::Step(old), Call::Step(new)) => old.action == new.action,
            (old, new) => old.digest() == new.digest(),
        };
        let past = self.old.get(self.used).filter(is_same).ok_or_else(other_path)?;
        self.new.positions.push(self.new.calls.len() as u32);
        (self.used, self.round, self.at_ms) = (self.used + 1, None, past.reply.at_ms);
        Ok(past.reply.result.clone())
    }
}

/// Whether the macro needs more from a step than that it is done.
pub(super) fn gives_value(Step { action, options }: &Step) -> bool {
    use Action::{Evaluate, Expect, ExpectGone, ExpectUrl, Fetch, Pause};
    match action {
        Expect { .. } | ExpectGone { .. } | ExpectUrl { .. } | Pause { .. } => false,
        Evaluate { .. } | Fetch { .. } => true,
        other => other.is_observation() || options.downloads,
    }
}
