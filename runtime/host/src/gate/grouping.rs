//! Makes one question of the requests that one input has made.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, WeakShared};
use parking_lot::Mutex;
use refrain_browser::Paused;
use refrain_gate::HoldReason;
use refrain_language::Result;

use super::Gate;
use super::ask::Decision;
use super::write::TrackedRequest;
use crate::Question;

/// A question opens once no further request has arrived for this long.
const DEBOUNCE: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const MAX_REQUESTS: usize = 20;
/// Another process may save a rule at any time, so we poll.
const RULE_INTERVAL: Duration = Duration::from_millis(100);

/// Every request of a question holds a clone. Dropping the last withdraws the question.
pub(super) type PendingDecision = Shared<BoxFuture<'static, Decision>>;
/// Resolves when the group is complete. A session's question opens at once, and is returned too.
type PendingQuestion = BoxFuture<'static, Result<(Option<Question>, PendingDecision)>>;

#[derive(Default)]
pub(super) struct QuestionGroups {
    groups: Mutex<Vec<Group>>,
    /// A macro's questions come one at a time, and the answer to one may settle the next.
    turn: tokio::sync::Mutex<()>,
}

struct Group {
    reason: HoldReason,
    members: Arc<Mutex<Vec<Member>>>,
    pending: WeakShared<PendingQuestion>,
}

#[derive(Clone)]
pub(super) struct Member {
    pub paused: Paused,
    pub is_repeat: bool,
}

impl Gate {
    /// Adds the request to the question that is being gathered, and waits until that is complete.
    pub(super) async fn join_question(
        &self,
        request: &TrackedRequest,
        reason: HoldReason,
    ) -> Result<(Option<Question>, PendingDecision)> {
        let member = Member { paused: request.paused.clone(), is_repeat: request.is_repeat() };
        let pending = {
            let mut groups = self.grouping.groups.lock();
            groups.retain(|group| group.pending.upgrade().is_some());
            let has_room = |group: &&Group| {
                group.reason == reason && group.members.lock().len() < MAX_REQUESTS
            };
            let open = groups
                .iter()
                .find(has_room)
                .and_then(|group| Some((group.members.clone(), group.pending.upgrade()?)));
            let (members, pending) = open.unwrap_or_else(|| {
                let members = Arc::<Mutex<Vec<Member>>>::default();
                let pending = self.clone().gather(members.clone(), reason.clone()).boxed().shared();
                groups.extend(pending.downgrade().map(|pending| Group {
                    reason,
                    members: members.clone(),
                    pending,
                }));
                (members, pending)
            });
            members.lock().push(member);
            pending
        };
        pending.await
    }

    /// Waits until every held request has its question.
    pub async fn questions_posed(&self) {
        let is_gathering =
            || self.grouping.groups.lock().iter().any(|group| group.pending.upgrade().is_some());
        let end = Instant::now() + 2 * LONGEST_WAIT;
        while is_gathering() && Instant::now() < end {
            tokio::time::sleep(DEBOUNCE / 10).await;
        }
    }

    async fn gather(
        self,
        members: Arc<Mutex<Vec<Member>>>,
        reason: HoldReason,
    ) -> Result<(Option<Question>, PendingDecision)> {
        let (end, mut seen) = (Instant::now() + LONGEST_WAIT, 0);
        while std::mem::replace(&mut seen, members.lock().len()) != seen && Instant::now() < end {
            tokio::time::sleep(DEBOUNCE).await;
        }
        // Under the lock, so that no request joins a question that does not show it.
        let mut groups = self.grouping.groups.lock();
        groups.retain(|group| !Arc::ptr_eq(&group.members, &members));
        let members = members.lock().clone();
        let subject = self.subject_of(&members, &reason).map_err(|error| self.stop(error))?;
        let gate = self.clone();
        let Some(session) = &self.rules.session else {
            let deciding = async move {
                let _turn = gate.grouping.turn.lock().await;
                if gate.has_rule_for(&members) {
                    return Decision::Reconsider;
                }
                let is_gated = matches!(reason, HoldReason::Gate(_) | HoldReason::SiteGate(_));
                gate.decide(subject, None, is_gated).await
            };
            return Ok((None, deciding.boxed().shared()));
        };
        let (question, answer) = self.ask_meanwhile(subject, session.screenshot())?;
        let deciding = async move {
            let settled_by_rule = async {
                while !gate.has_rule_for(&members) {
                    tokio::time::sleep(RULE_INTERVAL).await;
                }
                // Let a decision that was given together with the rule arrive first.
                tokio::time::sleep(RULE_INTERVAL).await;
            };
            tokio::select! {
                biased;
                decision = answer => decision,
                () = settled_by_rule => Decision::Reconsider,
            }
        };
        Ok((Some(question), deciding.boxed().shared()))
    }

    fn has_rule_for(&self, members: &[Member]) -> bool {
        members.iter().any(|Member { paused, is_repeat }| {
            self.describe(paused, "", *is_repeat, |paused| {
                self.machine(|machine| machine.has_rule_for(&paused))
            })
        })
    }
}
