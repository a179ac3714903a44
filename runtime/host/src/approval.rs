//! Questions for a person, and who can answer them.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use refrain_browser::ElementContext;
use refrain_language::http::pattern::SavedRule;
use refrain_language::http::site_rules::RuleOffer;
use refrain_language::{Result, shorten};
use serde::{Deserialize, Serialize};

use crate::notify::notify_question;
use crate::{Config, Store};

/// SQLite cannot notify us of another process's decision, so we poll.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);

#[async_trait]
pub trait Approver: Send + Sync {
    /// The future is dropped if the question expires or the run stops.
    async fn ask(&self, question: &Question) -> Result<Answer>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// With who said so, for the journal.
    Yes(String),
    No(String),
    /// The person saved one of the question's [site rules](Subject::site_rules). This is not an
    /// approval: the requests are judged again.
    Rule(String),
    /// There is no one to ask.
    Absent,
}

/// Secrets are masked in all of it. Text from the page or the macro is as it came.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Question {
    pub id: String,
    pub run: String,
    /// The name in the macro's manifest, which is not verified.
    #[serde(rename = "macro")]
    pub macro_name: String,
    /// The run's parameters, with long values shortened.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub params: Vec<(String, String)>,
    /// The last few elements that were clicked, the latest last. A bare "Are you sure?" is about them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clicked: Vec<String>,
    pub step: u32,
    /// The address of the tab, where it is known.
    pub page: String,
    #[serde(flatten)]
    pub subject: Subject,
    pub screenshot: Option<PathBuf>,
    pub expires_at: String,
    /// In a batch, the rows that the answer is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<crate::BatchRows>,
    /// It stands for another machine's question, which may be answered there first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_copy: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Subject {
    /// May this step act? No input has been sent.
    #[non_exhaustive]
    Step {
        /// The macro's own name for the gate. A repaired step is asked about without one.
        gate: Option<String>,
        /// The step as the macro gave it.
        action: String,
        /// The origin of the element's frame.
        site: String,
        scene: Option<ElementContext>,
        writes: Vec<String>,
        is_repaired: bool,
        /// The page changed after an earlier approval.
        is_repeat: bool,
    },
    /// May this request leave? It is paused.
    #[non_exhaustive]
    Write {
        method: String,
        url: String,
        /// In a long body, each long value is shortened.
        body: String,
        /// A file with all of the body, if any of it is left out.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        whole_body: Option<PathBuf>,
        reason: String,
        /// The headers that the page added, with credentials left out.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        headers: Vec<String>,
        /// In a session, the element that was acted on last.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scene: Option<ElementContext>,
        /// In a session, the rules that "always" can mean.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        always: Vec<SavedRule>,
        /// The operation's name, for each call of a batched request.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        operations: Vec<String>,
        /// The other requests of the same input. The answer is for them too.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        others: Vec<HeldRequest>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        site_rules: Vec<RuleOffer>,
    },
    /// May the run reach this site, and the flow list it from now on?
    #[non_exhaustive]
    Site { site: String },
    /// Did this write, whose outcome is not known, take effect?
    #[non_exhaustive]
    Outcome { method: String, url: String, body: String, known: String },
    /// May a session carry out this command, which its policy asks about?
    #[non_exhaustive]
    Command { command: String, scene: Option<ElementContext> },
    /// May this macro have what its manifest asks for, on this run and every later one?
    #[non_exhaustive]
    Grant { name: String, digest: String, requests: Vec<(String, Vec<String>)> },
    /// May a paused run's flow be changed like this? It would ask for nothing new.
    #[non_exhaustive]
    Patch { file: String, diff: String },
}

/// A request that a question is about. Its fields are those of [`Subject::Write`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldRequest {
    pub method: String,
    pub url: String,
    pub body: String,
    pub whole_body: Option<PathBuf>,
    pub headers: Vec<String>,
    pub operations: Vec<String>,
}

impl Subject {
    /// The rules that [`Store::answer_with_rule`] chooses from.
    pub fn site_rules(&self) -> &[RuleOffer] {
        if let Self::Write { site_rules, .. } = self { site_rules } else { &[] }
    }

    /// Every request that an approval would let out.
    pub fn requests(&self) -> Vec<HeldRequest> {
        let Self::Write { method, url, body, whole_body, headers, operations, others, .. } =
            self.clone()
        else {
            return Vec::new();
        };
        [vec![HeldRequest { method, url, body, whole_body, headers, operations }], others].concat()
    }

    /// The rules that [`Store::approve_always`] chooses from, the widest first.
    pub fn offers(&self) -> &[SavedRule] {
        if let Self::Write { always, .. } = self { always } else { &[] }
    }

    /// What is asked about, in a few words.
    pub fn summary(&self) -> String {
        match self {
            Self::Step { gate: Some(gate), action, .. } => {
                format!("the gate “{}” ({})", shorten(gate, 60), shorten(action, 200))
            }
            Self::Step { action, .. } => format!("the repaired step ({})", shorten(action, 200)),
            Self::Write { method, url, others, .. } if !others.is_empty() => {
                format!("{method} {} with {} more", shorten(url, 300), others.len())
            }
            Self::Write { method, url, .. } | Self::Outcome { method, url, .. } => {
                format!("{method} {}", shorten(url, 300))
            }
            Self::Grant { name, .. } => format!("the grant of the macro “{}”", shorten(name, 60)),
            Self::Patch { file, .. } => format!("the patch of {}", shorten(file, 100)),
            Self::Site { site } => format!("the site {site}"),
            Self::Command { command, .. } => format!("the command `{}`", shorten(command, 300)),
        }
    }
}

/// No one is there, so every question stops the run.
pub struct Nobody;

#[async_trait]
impl Approver for Nobody {
    async fn ask(&self, _: &Question) -> Result<Answer> {
        Ok(Answer::Absent)
    }
}

/// Lists each question in the store, and waits for [`Store::answer`].
pub struct Waiting {
    store: Store,
    config: Config,
    takes_outcomes: bool,
}

impl Waiting {
    pub fn new(host: &crate::Host) -> Self {
        Self { store: host.store.clone(), config: host.config.clone(), takes_outcomes: false }
    }

    /// Also lists the question whether a write took effect, for a resume that no person has begun.
    #[must_use]
    pub fn with_outcomes(self) -> Self {
        Self { takes_outcomes: true, ..self }
    }

    pub(crate) fn without_notifications(mut self) -> Self {
        self.config.notify_on.clear();
        self
    }
}

#[async_trait]
impl Approver for Waiting {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        // Whether a write happened is settled with a flag of `resume`, and not with `approve`.
        if matches!(question.subject, Subject::Outcome { .. }) && !self.takes_outcomes {
            return Ok(Answer::Absent);
        }
        self.store.open_question(&question.id)?;
        let notifying = async {
            notify_question(&self.config, &self.store, question).await;
            std::future::pending().await
        };
        let polling = async {
            loop {
                if let Some(answer) = self.store.answer_to(&question.id)? {
                    return Ok(answer);
                }
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        };
        tokio::select! {
            answer = polling => answer,
            never = notifying => never,
        }
    }
}
