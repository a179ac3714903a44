//! The gate's inputs (events) and outputs (effects).

use refrain_language::{Action, Error, ExpectedWrite, Params, Request, Result, SiteRules, Ticket};

use crate::Roles;

/// The journal's id for an intent.
pub type Record = i64;

/// Events about a request name it by the browser's id.
pub enum Event<'a> {
    StepBegan(Plan<'a>),
    /// The step's element is ready, and no input has been sent.
    AboutToAct {
        /// What a question about the step would show. An approval is void once this changes.
        shown: &'a str,
        /// The element was found by its fingerprint, and not by its target.
        is_repaired: bool,
        /// An option such as `--yes` answers for this step, whatever the page shows.
        is_preapproved: bool,
    },
    /// The decision on [`Next::AskAboutStep`]. An error is the reason for a refusal.
    StepDecided(Result<()>),
    /// The input will be sent as soon as the gate allows it.
    Acting,
    /// The result of [`Next::SyncInput`].
    InputSynced(Result<Record>),
    /// The step has stopped waiting for its writes.
    StepEnding,
    /// Carries the step's own result. The step stays open while a write is unsettled.
    StepEnded(Result<()>),

    RequestPaused(Paused<'a>),
    /// The decision on [`Next::Ask`] or [`Next::AskAboutSite`].
    RequestDecided(&'a str, Result<()>),
    /// A person has saved a rule, so a held request is judged again.
    RequestReconsidered(Paused<'a>),
    /// A released request is next in its site's queue.
    ReadyToLeave(&'a str),
    /// The result of [`Next::SyncIntent`].
    IntentSynced(&'a str, Result<Record>),
    /// A response or a failure has come, or the time for one is up.
    Settled(&'a str, Outcome),
    /// The browser has given the request up, or has gone.
    Abandoned(&'a str),

    /// A resumed run has passed a call in its journal.
    Replayed {
        /// The macro that made it, if it acted on the page.
        actor: Option<Roles>,
        /// What [`Entry::Spent`] had for it.
        spent: Vec<String>,
    },
    /// Ends the run. A write that has been released may still leave.
    Stop(Error),
    /// Lets nothing more out.
    Shut,
}

/// A step that has been checked against its manifest.
pub struct Plan<'a> {
    pub roles: &'a Roles,
    pub action: &'a Action,
    pub ticket: Option<&'a Ticket>,
    pub writes: &'a [ExpectedWrite],
    /// The values of the variables in `writes`.
    pub variables: &'a Params,
}

pub struct Paused<'a> {
    pub id: &'a str,
    pub request: &'a Request,
    pub purpose: Purpose,
    /// The id of the request whose redirect this follows.
    pub redirected_from: Option<&'a str>,
    /// Its method and address for a message, with secrets masked.
    pub name: &'a str,
    /// The same write took effect before the run was resumed.
    pub is_repeat: bool,
    /// A person has said "always" to writes like it.
    pub has_saved_rule: bool,
    /// The person's rules for its site.
    pub site: &'a SiteRules,
    /// No input caused it, as with a heartbeat.
    pub is_background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A tab's page.
    Navigation,
    /// A beacon, ping or report.
    Beacon,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Response {
        status: u16,
        location: Option<String>,
    },
    /// No byte of it left, for this reason.
    NotSent(String),
    /// It may have reached the server.
    Unknown(String),
}

#[derive(Debug)]
pub struct Effects {
    /// For the sender of the event.
    pub next: Next,
    /// For the journal, in this order. One that cannot be written must stop the run.
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Next {
    /// Carry on. After `Acting` the input may be sent, and after `IntentSynced` the request.
    Proceed,
    /// End the step with this error.
    Fail(Error),
    /// Wait for any unsettled write, look at the page anew, and report again.
    LookAgain,
    AskAboutStep {
        /// The page changed after an earlier approval.
        is_repeat: bool,
    },
    /// Sync an intent for the input itself, as the step declares no write that would show its effect.
    SyncInput,

    /// Let the request go, with no entry in the journal.
    Pass,
    /// Queue the request at its site, and report [`Event::ReadyToLeave`].
    Release(Authority),
    Refuse(Refusal),
    Ask(HoldReason),
    AskAboutSite,
    /// The request's site has been added, so report it as paused once more.
    JudgeAgain,
    SyncIntent,
}

/// Why a request may leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authority {
    /// It is a GraphQL query, or is declared to read.
    Query,
    /// Its name suggests a read, and the site's rules trust such names.
    ReadingName,
    /// It is declared safe to repeat.
    Allowed,
    /// It is this one of the step's writes.
    Ticket(usize),
    Person,
    SavedRule,
}

impl Authority {
    /// Whether the request must leave at most once.
    pub fn is_once(self) -> bool {
        !matches!(self, Self::Query | Self::ReadingName | Self::Allowed)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The run has ended.
    Stopped,
    UnlistedSite,
    /// It is a beacon, or matches a `drop` rule.
    Dropped,
    /// A session that only reads.
    ReadOnly,
    TooManyHeld,
    /// It came in the background while a person was being asked about something else.
    Meanwhile,
    Denied(Error),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HoldReason {
    Repeat,
    /// It belongs to this gate.
    Gate(String),
    /// It matches this one of the gates in the site's rules.
    SiteGate(String),
    Undeclared,
    /// A callee or one of its callers does not declare it.
    UndeclaredInCall,
    RepairedStep,
    SessionAsks,
}

impl std::fmt::Display for HoldReason {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Repeat => "the same write was made before the run was resumed",
            Self::Gate(gate) => {
                return write!(
                    formatter,
                    "it belongs to the gate “{gate}”, and this step has no approval left for it"
                );
            }
            Self::SiteGate(gate) => {
                return write!(formatter, "your rules for the site gate `{gate}`");
            }
            Self::Undeclared => "the macro does not declare it",
            Self::UndeclaredInCall => "a callee sends only what both it and its caller declare",
            Self::RepairedStep => "the step's target was repaired",
            Self::SessionAsks => "this session asks about every write",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    Outcome {
        record: Record,
        outcome: Outcome,
        took_effect: Option<bool>,
    },
    /// What has since become known of an intent.
    TookEffect(Record, bool),
    /// The keys of the tickets that the step's failure has used up.
    Spent(Vec<String>),
    Note(String),
}
