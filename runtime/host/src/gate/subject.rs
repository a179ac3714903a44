//! Describes held requests for a question.

use refrain_gate::HoldReason;
use refrain_language::http::fields::is_password_name;
use refrain_language::http::pattern::{SavedRule, Signature};
use refrain_language::http::site_rules::{OfferKind, RuleOffer};
use refrain_language::{Request, Result};

use super::grouping::Member;
use super::write::method_and_url;
use super::{Gate, body};
use crate::secrets::{Layout, MASK};
use crate::{HeldRequest, Subject};

impl Gate {
    pub(super) fn subject_of(&self, members: &[Member], held_for: &HoldReason) -> Result<Subject> {
        let requests: Vec<_> = members.iter().map(|member| &member.paused.request).collect();
        let (mut shown, mut has_unexplained_mask) = (Vec::new(), false);
        for request in &requests {
            shown.push(self.show(request, &mut has_unexplained_mask)?);
        }
        let (session, mut reason) = (self.rules.session.as_ref(), held_for.to_string());
        // An agent could disguise a part of its request as a password, to hide it from the person.
        if session.is_some()
            && (has_unexplained_mask || shown.iter().any(|own| own.url.contains(MASK)))
        {
            reason += ". Take care: what is masked in it may be something other than a password";
        }
        let asked = session.map(|own| own.questions.borrow().clone()).unwrap_or_default();
        let earlier: Vec<_> =
            asked.iter().flat_map(|question| question.subject.requests()).collect();
        let is_same = |one: &HeldRequest, other: &HeldRequest| {
            (&one.url, &one.body) == (&other.url, &other.body)
        };
        if shown.iter().any(|own| earlier.iter().any(|other| is_same(own, other))) {
            reason += ". Take care: the same write is held already, and each yes sends one";
        }
        if (1..shown.len()).any(|at| shown[..at].iter().any(|other| is_same(&shown[at], other))) {
            reason += ". Take care: the same write is here more than once, and a yes sends each";
        }
        let is_unruled = matches!(
            held_for,
            HoldReason::SessionAsks | HoldReason::Undeclared | HoldReason::UndeclaredInCall
        );
        let ruleable = if is_unruled { &requests[..] } else { &[] };
        let mut site_rules = RuleOffer::for_requests(ruleable, &|text| self.is_private(text));
        site_rules.retain(|offer| session.is_some() || offer.kind != OfferKind::ReadingNames);
        let HeldRequest { method, url, body, whole_body, headers, operations } = shown.remove(0);
        Ok(Subject::Write {
            method,
            url,
            body,
            whole_body,
            reason,
            headers,
            scene: session.and_then(|own| own.scene()),
            always: if session.is_some() { self.always_offers(ruleable) } else { Vec::new() },
            operations,
            others: shown,
            site_rules,
        })
    }

    /// If the question cannot show all of the body, a file has it.
    fn show(&self, request: &Request, has_unexplained_mask: &mut bool) -> Result<HeldRequest> {
        let masker = &self.journal.masker;
        let mut whole = masker.mask(&body::readable(request));
        if self.rules.session.is_some() {
            let layout = if body::shows_as_lines(request) { Layout::Lines } else { Layout::Sent };
            let (masked, is_unexplained) = masker.mask_fields(&whole, layout);
            (whole, *has_unexplained_mask) = (masked, *has_unexplained_mask || is_unexplained);
        }
        let (body, (method, url)) =
            (body::abridge(&whole, request), method_and_url(request, masker));
        let operations = request.calls().iter().map(|call| self.operation_of(call));
        Ok(HeldRequest {
            method,
            url,
            whole_body: (body != whole).then(|| self.journal.save_body(&whole)).transpose()?,
            body,
            headers: request.own_headers().iter().map(|line| masker.mask(line)).collect(),
            operations: operations.collect(),
        })
    }

    /// A call's address and names, as a pattern has them.
    pub(super) fn operation_of(&self, call: &Request) -> String {
        let signature = Signature::of(call, &|text| self.is_private(text));
        self.journal.masker.mask(&signature.relative_to(&call.url).to_string())
    }

    fn is_private(&self, text: &str) -> bool {
        self.journal.masker.mask(text) != text || self.journal.masker.was_typed(text)
    }

    /// All the rules for the first request, and the widest for each of the others.
    fn always_offers(&self, requests: &[&Request]) -> Vec<SavedRule> {
        let may_show = |name: &str, value: &str| !is_password_name(name) && !self.is_private(value);
        let mut offers = Vec::new();
        for (index, request) in requests.iter().enumerate() {
            let own = SavedRule::offers(request, may_show).into_iter();
            for rule in own.take(if index == 0 { usize::MAX } else { 1 }) {
                let is_public = !self.is_private(&rule.pattern.to_string())
                    && !rule.names.iter().any(|name| self.is_private(name));
                offers.extend((is_public && !offers.contains(&rule)).then_some(rule));
            }
        }
        offers
    }
}
