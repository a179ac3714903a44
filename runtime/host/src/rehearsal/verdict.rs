//! What a rehearsal has to say about a recording.

use refrain_language::{Action, Flow, FlowStep};
use refrain_recorder::draft::{Draft, weak_steps};
use serde::Serialize;

/// Its secrets are masked. Text from the page is as it came.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Rehearsal {
    pub verdict: Verdict,
    /// The step at which it fails, or is in doubt.
    pub step: Option<u32>,
    pub message: String,
    pub weak: Vec<WeakStep>,
    /// What else the person should know before they rely on the flow.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    Replays,
    Fails,
    Unknown,
    Skipped,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WeakStep {
    pub step: u32,
    pub reason: &'static str,
}

impl Rehearsal {
    pub(super) fn new(verdict: Verdict, step: Option<u32>, message: impl Into<String>) -> Self {
        Self { verdict, step, message: message.into(), weak: Vec::new(), warnings: Vec::new() }
    }

    /// Adds what can be told from the flow alone.
    pub(super) fn about(mut self, flow: &Flow, draft: &Draft) -> Self {
        self.weak =
            weak_steps(flow).into_iter().map(|(step, reason)| WeakStep { step, reason }).collect();
        let reason = "failed by its first target, and was given another";
        self.weak.extend(draft.revised_steps().into_iter().map(|step| WeakStep { step, reason }));
        let reason = "still holds a parameter's recorded value";
        self.weak.extend(draft.tied_steps(flow).into_iter().map(|step| WeakStep { step, reason }));
        self.warnings.extend(draft.unwritten_rules());
        if draft.began_signed_in() {
            self.warnings.push(
                "The task began signed in, so a replay uses the site's sign-in flow (see `refrain login`), or a --profile."
                    .into(),
            );
        }
        let acts = flow.numbered_acts();
        let is_check = |step: &FlowStep| {
            step.action.is_observation() && !matches!(step.action, Action::Pause { .. })
        };
        match acts.iter().rposition(|(_, step)| step.gate.is_some()) {
            None => self.warnings.push(
                "No gate was proposed, so a replay will not ask. If a step changes something, give it a `gate`."
                    .into(),
            ),
            Some(last) if !acts[last..].iter().any(|(_, step)| is_check(step)) => self.warnings.push(format!(
                "No confirmation was seen after step {}, so only the server's status shows that it worked. Add an `expect`.",
                acts[last].0
            )),
            Some(_) => {}
        }
        self
    }

    /// As sentences for a person.
    pub fn lines(&self) -> Vec<String> {
        let Self { message, step, .. } = self;
        let step = step.map(|step| format!(" at step {step}")).unwrap_or_default();
        let verdict = match self.verdict {
            Verdict::Replays => format!("Rehearsal: it replays. {message}"),
            Verdict::Fails => format!("Rehearsal: it does NOT replay{step}: {message}"),
            Verdict::Unknown => format!("Rehearsal: it is inconclusive{step}: {message}"),
            Verdict::Skipped => "It has not been rehearsed.".to_owned(),
        };
        let weak =
            self.weak.iter().map(|own| format!("Step {} is weak: it {}.", own.step, own.reason));
        [verdict].into_iter().chain(weak).chain(self.warnings.iter().cloned()).collect()
    }
}
