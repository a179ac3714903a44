//! The writes that one step may send, and the limits that its callers put on them.

use std::collections::BTreeSet;
use std::sync::Arc;

use refrain_language::pattern::Scope;
use refrain_language::{ExpectedWrite, Match, Params, Request, Ticket as Name};

use crate::write::Permit;
use crate::{Authority, Plan, Role};

#[derive(Clone, Debug)]
pub(crate) struct Ticket {
    name: Name,
    role: Arc<Role>,
    variables: Params,
    lines: Vec<Line>,
    /// In a callee, one for each macro above it.
    limits: Vec<CallerLimit>,
    validity: Validity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Validity {
    /// The step has sent no input, so it owes no write either.
    Unissued,
    Valid,
    Suspended,
}

#[derive(Clone, Debug)]
struct Line {
    expected: ExpectedWrite,
    used: u32,
}

#[derive(Clone, Debug)]
struct CallerLimit {
    caller: Arc<Role>,
    /// Each with the caller's own gate or pass that it comes from.
    lines: Vec<(Line, Name)>,
}

impl Ticket {
    pub fn new(name: &Name, plan: &Plan<'_>, spent: &BTreeSet<String>) -> Self {
        let limit = |caller| CallerLimit::new(caller, name, spent);
        Self {
            name: name.clone(),
            role: plan.roles.own.clone(),
            variables: plan.variables.clone(),
            lines: plan.writes.iter().map(Line::new).collect(),
            limits: plan.roles.callers.iter().map(limit).collect(),
            validity: Validity::Unissued,
        }
    }

    pub fn is_gate(&self) -> bool {
        matches!(self.name, Name::Gate(_))
    }

    pub fn requires_a_write(&self) -> bool {
        self.lines.iter().any(|line| line.expected.min > 0)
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
        let line = self.lines.iter().find(|line| line.is_owed());
        let line = line.filter(|_| self.validity != Validity::Unissued)?;
        Some(line.expected.write.display_with(&self.variables))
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
        let mut callers_lines = Vec::new();
        for CallerLimit { caller, lines } in &mut self.limits {
            let mut lines = lines.iter_mut().map(|(line, _)| line);
            match lines.find(|line| line.is_free() && caller.fits(&line.expected.write, request)) {
                Some(line) => callers_lines.push(line),
                None if !is_gate && caller.sends_unasked(request) => {}
                None => return None,
            }
        }
        let scope = Scope { variables: &self.variables, ..self.role.scope() };
        let fitting = self.lines.iter_mut().enumerate().filter(|(_, line)| {
            line.is_free() && line.expected.write.matches(request, scope) == Match::Yes
        });
        // A write that is still owed comes before an optional one.
        let (index, line) = fitting.min_by_key(|(_, line)| !line.is_owed())?;
        let pattern = Some(line.expected.write.clone());
        callers_lines.into_iter().chain([line]).for_each(|line| line.used += 1);
        Some(Permit { pattern, ..Permit::by(Authority::Ticket(index)) })
    }

    /// Its own key, and those of the callers' tickets that it has drawn on.
    pub fn keys(&self) -> Vec<String> {
        let drawn_on = self.limits.iter().flat_map(|CallerLimit { caller, lines }| {
            lines.iter().filter(|(line, _)| line.used > 0).map(|(_, name)| caller.key_of(name))
        });
        [self.role.key_of(&self.name)].into_iter().chain(drawn_on).collect()
    }
}

impl Line {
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
    /// A gate is held to the caller's gate of that name, and a pass to all of the caller's passes.
    fn new(caller: &Arc<Role>, name: &Name, spent: &BTreeSet<String>) -> Self {
        let mut names = match name {
            Name::Gate(_) => vec![name.clone()],
            Name::Pass(_) => caller.manifest.passes.keys().cloned().map(Name::Pass).collect(),
        };
        names.retain(|name| !spent.contains(&caller.key_of(name)));
        let lines = names.iter().flat_map(|name| {
            let writes = caller.manifest.writes(name).unwrap_or_default();
            writes.iter().map(|expected| (Line::new(expected), name.clone()))
        });
        Self { caller: caller.clone(), lines: lines.collect() }
    }
}
