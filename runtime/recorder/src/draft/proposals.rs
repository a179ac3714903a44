//! Makes one proposal per operation, such that no rule matches another operation's calls.

use std::collections::HashMap;

use refrain_language::http::pattern::{Meaning, Signature, Term};
use refrain_language::http::request::MessageCause;
use refrain_language::http::vocabulary::has_word;
use refrain_language::{Action, Match, Request, SiteRules};

use super::calls::{ObservedCall, Timing, differences, observed_calls};
use super::control::Usage;
use super::evidence::{Purpose, judge};
use super::{Cause, Choice, Millis, Observed, Proposal, records};

/// The limit for a write whose count depends on the data, such as an upload's chunks.
pub(super) const MANY: u32 = 1000;
/// How long a step waits by default for the requests that its input triggers.
const SETTLING: Millis = 600;
const MESSAGE_DELAY: Millis = 1500;

/// The calls that one rule covers.
struct Group<'a> {
    signature: Signature,
    purpose: Purpose,
    members: Vec<&'a ObservedCall<'a>>,
    /// No pattern separates it from an allowed call, so its gate lists no write.
    is_unlisted: bool,
}

pub(super) fn proposals(
    observed: &Observed,
    rules_for: &dyn Fn(&url::Url) -> SiteRules,
) -> Vec<Proposal> {
    let all = observed_calls(observed);
    let purposes = judge(observed, &all, rules_for);
    let mut groups = group(
        all.iter()
            .zip(purposes)
            .map(|(own, purpose)| (own, purpose, signature_of(observed, own, purpose))),
    );
    for gate in 0..groups.len() {
        for other in 0..groups.len() {
            if let Ok([gate, other]) = groups.get_disjoint_mut([gate, other])
                && gate.purpose == Purpose::Commit
                && other.purpose != Purpose::Commit
            {
                tell_apart(observed, gate, other);
            }
        }
    }
    let has_listed_message = groups
        .iter()
        .any(|own| own.is_message() && own.purpose == Purpose::Commit && !own.is_unlisted);
    // Without any rule for messages, the `websocket` capability allows them all.
    groups.retain(|own| {
        own.purpose != Purpose::Plain
            && (has_listed_message || !own.is_message() || own.purpose == Purpose::Commit)
    });
    let mut proposals: Vec<_> =
        groups.iter().flat_map(|own| own.proposals(observed, &all)).collect();
    for gate in groups
        .iter()
        .filter(|own| own.is_message() && own.purpose == Purpose::Commit && !own.is_unlisted)
    {
        // Allow these too, as a short recording may not have seen them.
        let unseen = [
            Some(MessageCause::Heartbeat),
            (!gate.signature.has_name()).then_some(MessageCause::Page),
        ];
        for cause in unseen.into_iter().flatten() {
            let call = Request::message(&gate.members[0].call.url, Vec::new(), cause);
            let signature = Some(with_cause(Signature::of(&call, &|_| false), &call));
            let signature = signature.map(|own| {
                Signature { path: gate.signature.path.clone(), ..own }.relative_to(&observed.start)
            });
            let is_new = proposals.iter().all(|own| own.signature != signature);
            proposals.extend(
                is_new.then(|| Proposal::new(Choice::Pass, Cause::Background, None, signature)),
            );
        }
    }
    proposals.extend(unseen_messages(observed));
    records::merge_reads(&mut proposals);
    proposals
}

fn with_cause(mut signature: Signature, call: &Request) -> Signature {
    if call.message_cause() == Some(MessageCause::Heartbeat) {
        signature.terms.clear();
    }
    for term in Term::all_of(call).into_iter().take(usize::from(call.is_message())) {
        signature.add(term, call);
    }
    signature
}

fn signature_of(observed: &Observed, own: &ObservedCall<'_>, purpose: Purpose) -> Signature {
    let mut signature = own.signature.clone();
    let is_harmless = signature.meaning() == Meaning::Reads || signature.is_housekeeping();
    match purpose {
        _ if own.call.is_message()
            && is_harmless
            && own.call.message_cause() != Some(MessageCause::Heartbeat) =>
        {
            signature
        }
        _ if own.call.is_message() => with_cause(signature, own.call),
        Purpose::Read | Purpose::Allow(_) | Purpose::Drop | Purpose::Prepare => {
            signature.narrowed(own.call, &|text| observed.is_like_entered(text))
        }
        // Require the token, so that the gate does not match the plain page at the same URL.
        Purpose::Commit if own.call.has_safe_method() => {
            for token in Term::all_of(own.call).into_iter().filter(Term::is_token) {
                signature.add(token.present(), own.call);
            }
            signature
        }
        _ => signature,
    }
}

fn group<'a>(
    judged: impl Iterator<Item = (&'a ObservedCall<'a>, Purpose, Signature)>,
) -> Vec<Group<'a>> {
    let (mut groups, mut places) = (Vec::<Group<'a>>::new(), HashMap::new());
    for (own, purpose, signature) in judged {
        let is_ticketed = matches!(purpose, Purpose::Commit | Purpose::Prepare);
        if is_ticketed && own.write.is_hop {
            continue;
        }
        let kind = if let Purpose::Allow(_) = purpose {
            Purpose::Allow(Cause::Background)
        } else {
            purpose
        };
        // Group plain GETs by query, since a gate's pattern may need to exclude one of them.
        let query = own.call.url.query().filter(|_| purpose == Purpose::Plain);
        let key = (signature.clone(), kind, own.step.filter(|_| is_ticketed), query);
        let place = *places.entry(key).or_insert_with(|| {
            groups.push(Group { signature, purpose, members: Vec::new(), is_unlisted: false });
            groups.len() - 1
        });
        groups[place].members.push(own);
    }
    groups
}

/// Narrows both until neither rule catches the other's calls.
fn tell_apart(observed: &Observed, gate: &mut Group<'_>, other: &mut Group<'_>) {
    let (own, its) = (gate.members[0].call, other.members[0].call);
    if (&own.method, own.url.origin()) != (&its.method, its.url.origin()) || gate.is_unlisted {
        return;
    }
    let has_rule = other.purpose != Purpose::Plain;
    let is_apart = |ours: &Signature, theirs: &Signature| {
        !(catches(ours, &other.members) || (has_rule && catches(theirs, &gate.members)))
    };
    if is_apart(&gate.signature, &other.signature) {
        return;
    }
    let narrow = |group: &Group<'_>, term: &Term| {
        let mut signature = group.signature.clone();
        signature.add(term.clone(), group.members[0].call);
        let fits = group.members.iter().all(|own| signature.fit(own.call) == Match::Yes);
        if fits { signature } else { group.signature.clone() }
    };
    let pairs: Vec<_> = differences(observed, own, its)
        .iter()
        .take(20)
        .map(|(ours, theirs)| (narrow(gate, ours), narrow(other, theirs)))
        .collect();
    // Gates take precedence over the header's rules, so narrowing the gate alone is enough.
    let will_do = |(ours, _): &&(Signature, Signature)| {
        other.purpose != Purpose::Prepare && !catches(ours, &other.members)
    };
    let best =
        pairs.iter().find(|(ours, theirs)| is_apart(ours, theirs)).or(pairs.iter().find(will_do));
    match best.cloned() {
        Some(pair) => (gate.signature, other.signature) = pair,
        None if other.purpose == Purpose::Drop || !catches(&gate.signature, &other.members) => {}
        None if !has_rule || (other.is_message() && other.purpose != Purpose::Prepare) => {
            gate.is_unlisted = true
        }
        // A write that a gate lists is held in every other step too, so give this step a pass.
        None => other.purpose = Purpose::Prepare,
    }
}

fn catches(signature: &Signature, members: &[&ObservedCall<'_>]) -> bool {
    members.iter().take(50).any(|own| signature.fit(own.call) != Match::No)
}

impl Group<'_> {
    fn is_message(&self) -> bool {
        self.members[0].call.is_message()
    }

    fn proposals(&self, observed: &Observed, all: &[ObservedCall<'_>]) -> Vec<Proposal> {
        let (first, signature) = (self.members[0], Some(self.signature.clone()));
        let header_rule = |choice, cause| {
            let step =
                first.step.filter(|_| !matches!(cause, Cause::Background | Cause::Analytics));
            Proposal::new(choice, cause, step, signature.clone())
        };
        match self.purpose {
            Purpose::Plain => Vec::new(),
            Purpose::Read => {
                vec![Proposal { is_read: true, ..header_rule(Choice::Pass, Cause::FollowUp) }]
            }
            Purpose::Allow(cause) => vec![header_rule(Choice::Pass, cause)],
            Purpose::Drop => vec![header_rule(Choice::Drop, Cause::Analytics)],
            Purpose::Commit | Purpose::Prepare => {
                let steps = self.members.chunk_by(|one, next| one.step == next.step);
                steps.map(|members| self.ticket(observed, members, all)).collect()
            }
        }
    }

    fn ticket(
        &self,
        observed: &Observed,
        members: &[&ObservedCall<'_>],
        all: &[ObservedCall<'_>],
    ) -> Proposal {
        let (first, last) = (members[0], members[members.len() - 1]);
        let choice = if self.purpose == Purpose::Commit { Choice::Ask } else { Choice::Pass };
        let wide = self.signature.clone().widened();
        let wide = if choice == Choice::Ask { records::with_open_number(wide) } else { wide };
        let is_caught = |own: &ObservedCall<'_>| {
            own.call.method == wide.method
                && wide.fit(own.call) != Match::No
                && self.signature.fit(own.call) == Match::No
        };
        let is_too_wide = wide != self.signature && all.iter().any(is_caught);
        let signature = if is_too_wide { self.signature.clone() } else { wide };
        // A call with an unclear name after the step's own write is probably a read.
        let is_written = |own: &ObservedCall<'_>| {
            own.step == first.step
                && own.write.at < first.write.at
                && own.signature.meaning() == Meaning::Writes
        };
        let is_optional = self.signature.meaning() == Meaning::Unknown
            && first.status() == Some(200)
            && first.timing != Timing::Prompt
            && all.iter().any(is_written);
        // A draft saved around a form's submission depends on timing, so it is optional.
        let is_sent_after = |own: &ObservedCall<'_>| {
            own.write.at > last.write.at
                && own.is_navigation()
                && !own.call.has_safe_method()
                && (own.step == first.step || own.signature.path == first.signature.path)
        };
        let is_beside_form =
            self.signature.meaning() != Meaning::Writes || self.purpose == Purpose::Prepare;
        let is_optional = is_optional
            || (is_beside_form
                && first.status() == Some(200)
                && !first.is_navigation()
                && !matches!(first.control.usage, Usage::Upload | Usage::Edit)
                && all.iter().any(is_sent_after));
        let (min, mut max) = times(observed, members, self.purpose);
        // Only the button sends this message, so leave no room for extra ones from fields.
        let is_shared = |own: &ObservedCall<'_>| {
            own.signature == first.signature && own.call.message_cause() == Some(MessageCause::Page)
        };
        if self.is_message()
            && first.signature.meaning() == Meaning::Writes
            && !all.iter().any(is_shared)
        {
            max = members.len() as u32;
        }
        Proposal {
            status: expected_status(first),
            times: (if is_optional { 0 } else { min }, max),
            answered: last.write.answer.map_or(last.write.at, |(_, at)| at),
            ..Proposal::new(
                choice,
                Cause::Step,
                first.step,
                Some(signature).filter(|_| !self.is_unlisted),
            )
        }
    }
}

/// The minimum and maximum number of times that a replay may send the call.
fn times(observed: &Observed, members: &[&ObservedCall<'_>], purpose: Purpose) -> (u32, u32) {
    let (first, seen) = (members[0], members.len() as u32);
    let step = first.step.map(|step| &observed.steps[step]);
    let is_part = |term: &Term| {
        has_word(&term.key, &["chunk", "chunks", "contentrange", "partnumber", "uploadoffset"])
    };
    let is_paced =
        step.is_some_and(|step| matches!(step.action, Action::Fill { .. } | Action::Type { .. }));
    let is_delayed = step.is_some_and(|step| first.write.at > step.until + SETTLING);
    match (purpose, first.control.usage) {
        (_, Usage::Upload) => (1, MANY),
        _ if Term::all_of(first.call).iter().any(is_part) => (1, MANY),
        // A field that loses the focus to the button may add a message.
        (Purpose::Commit, _) if first.call.is_message() => (1, 2 * seen + 2),
        (_, _) if first.call.is_message() => (0, 2 * seen + 2),
        // A field that writes as it is typed in does so less often when it is filled at once.
        (Purpose::Commit, _) if is_paced => (1, seen),
        (Purpose::Commit, _) if seen > 2 => (1, MANY.max(seen)),
        (Purpose::Commit, _) => (seen, seen),
        // A field that already has the value sends nothing. Require a late call, so the step waits.
        (_, Usage::Edit) => (u32::from(is_delayed), 2 * seen + 20),
        _ => (u32::from(first.timing != Timing::Unprompted), seen),
    }
}

/// The status that a replay should expect.
fn expected_status(own: &ObservedCall<'_>) -> Option<String> {
    match own.status().filter(|_| !own.call.is_message())? {
        // The write is resent to the new URL, and only that response counts.
        307 | 308 => None,
        status @ 200..400 => Some(format!("{}xx", status / 100)),
        status => Some(status.to_string()),
    }
}

/// A gate without a pattern for each step whose messages were too large to record.
fn unseen_messages(observed: &Observed) -> Vec<Proposal> {
    let sender = |at: &Millis| {
        let step = |index: &usize| &observed.steps[*index];
        observed
            .step_at(*at)
            .filter(|index| step(index).is_input() && *at <= step(index).until + MESSAGE_DELAY)
    };
    let mut senders: Vec<_> = observed.messages.iter().filter_map(sender).collect();
    senders.dedup();
    senders
        .into_iter()
        .map(|step| Proposal::new(Choice::Ask, Cause::Step, Some(step), None))
        .collect()
}
