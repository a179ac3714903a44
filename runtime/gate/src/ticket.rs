//! The writes that one step may send, and the limits that its callers put on them.

use std::collections::BTreeSet;
use std::sync::Arc;

use refrain_language::http::pattern::Scope;
use refrain_language::{ExpectedWrite, Match, Params, Request, Ticket as Name};

use crate::write::Permit;
use crate::{Authority, Plan, Role};

#[derive(Clone, Debug)]
pub(crate) struct Ticket {
    name: Name,
    role: Arc<Role>,
    variables: Params,
    allowances: Vec<Allowance>,
    /// In a callee, one for each macro above it.
    limits: Vec<CallerLimit>,
    validity: Validity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Validity {
    /// The step has sent no input yet, so no write is expected.
    Unissued,
    Valid,
    Suspended,
}

#[derive(Clone, Debug)]
struct Allowance {
    expected: ExpectedWrite,
    used: u32,
}

#[derive(Clone, Debug)]
struct CallerLimit {
    caller: Arc<Role>,
    /// Each with the caller's own gate or pass that it comes from.
    allowances: Vec<(Allowance, Name)>,
}

impl Ticket {
    pub fn new(name: &Name, plan: &Plan<'_>, spent: &BTreeSet<String>) -> Self {
        let limit = |caller| CallerLimit::new(caller, name, spent);
        Self {
            name: name.clone(),
            role: plan.roles.own.clone(),
            variables: plan.variables.clone(),
            allowances: plan.writes.iter().map(Allowance::new).collect(),
            limits: plan.roles.callers.iter().map(limit).collect(),
            validity: Validity::Unissued,
        }
    }

    pub fn is_gate(&self) -> bool {
        matches!(self.name, Name::Gate(_))
    }

    pub fn requires_a_write(&self) -> bool {
        self.allowances.iter().any(|allowance| allowance.expected.min > 0)
    }

    pub fn issue(&mut self) {
        self.validity = Validity::Valid;
    }

    pub fn suspend(&mut self) {
        if self.validity == Validity::Valid {
            self.validity = Validity::Suspended;
        }
    }

    pub fn missing(&self) -> Option<String> {
        let allowance = self.allowances.iter().find(|allowance| allowance.is_owed());
        let allowance = allowance.filter(|_| self.validity != Validity::Unissued)?;
        Some(allowance.expected.write.display_with(&self.variables))
    }

    /// Each call of a batch uses the ticket once, unless it reads.
    pub fn spend(
        &mut self,
        request: &Request,
        is_read: impl Fn(&Request) -> bool,
    ) -> Option<Permit> {
        self.spend_on(request).or_else(|| {
            let (mut trial, mut permit) = (self.clone(), None);
            for call in request.batch() {
                match trial.spend_on(call) {
                    None if !is_read(call) => return None,
                    own => permit = own.or(permit),
                }
            }
            permit.inspect(|_| *self = trial)
        })
    }

    fn spend_on(&mut self, request: &Request) -> Option<Permit> {
        (self.validity == Validity::Valid).then_some(())?;
        let is_gate = self.is_gate();
        let mut callers_allowances = Vec::new();
        for CallerLimit { caller, allowances } in &mut self.limits {
            let mut allowances = allowances.iter_mut().map(|(allowance, _)| allowance);
            match allowances.find(|allowance| {
                allowance.is_free() && caller.fits(&allowance.expected.write, request)
            }) {
                Some(allowance) => callers_allowances.push(allowance),
                None if !is_gate && caller.sends_unasked(request) => {}
                None => return None,
            }
        }
        let scope = Scope { variables: &self.variables, ..self.role.scope() };
        let fitting = self.allowances.iter_mut().enumerate().filter(|(_, allowance)| {
            allowance.is_free() && allowance.expected.write.matches(request, scope) == Match::Yes
        });
        // Match a required write before an optional one.
        let (index, allowance) = fitting.min_by_key(|(_, allowance)| !allowance.is_owed())?;
        let pattern = Some(allowance.expected.write.clone());
        callers_allowances.into_iter().chain([allowance]).for_each(|allowance| allowance.used += 1);
        Some(Permit { pattern, ..Permit::by(Authority::Ticket(index)) })
    }

    /// Its own key, and those of the callers' tickets that it has drawn on.
    pub fn keys(&self) -> Vec<String> {
        let drawn_on = self.limits.iter().flat_map(|CallerLimit { caller, allowances }| {
            allowances
                .iter()
                .filter(|(allowance, _)| allowance.used > 0)
                .map(|(_, name)| caller.key_of(name))
        });
        [self.role.key_of(&self.name)].into_iter().chain(drawn_on).collect()
    }
}

impl Allowance {
    fn new(expected: &ExpectedWrite) -> Self {
        Self { expected: expected.clone(), used: 0 }
    }

    fn is_free(&self) -> bool {
        self.used < self.expected.max
    }

    fn is_owed(&self) -> bool {
        self.used < self.expected.min
    }
}

impl CallerLimit {
    /// A gate is limited by the caller's gate of that name, and a pass by all of the caller's passes.
    fn new(caller: &Arc<Role>, name: &Name, spent: &BTreeSet<String>) -> Self {
        let mut names = match name {
            Name::Gate(_) => vec![name.clone()],
            Name::Pass(_) => caller.manifest.passes.keys().cloned().map(Name::Pass).collect(),
        };
        names.retain(|name| !spent.contains(&caller.key_of(name)));
        let allowances = names.iter().flat_map(|name| {
            let writes = caller.manifest.writes(name).unwrap_or_default();
            writes.iter().map(|expected| (Allowance::new(expected), name.clone()))
        });
        Self { caller: caller.clone(), allowances: allowances.collect() }
    }
}
