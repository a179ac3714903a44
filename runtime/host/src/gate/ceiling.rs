//! A caller's limit on what the ticket of a callee's step lets out.

use std::sync::Arc;

use refrain_flow::{Request, Result, Ticket};

use super::rules::{Role, Rules};
use super::{Gate, Line};

pub(super) struct Ceiling {
    caller: Arc<Role>,
    /// Each with the caller's own gate or pass that it comes from.
    lines: Vec<(Line, Ticket)>,
    is_gate: bool,
}

/// Why a caller lets a write out.
pub(super) enum Leave {
    Line(usize),
    Allowed,
}

impl Ceiling {
    /// A gate is held to the caller's gate of that name, and a pass to all that the caller sends unasked.
    pub fn new(rules: &Rules, caller: &Arc<Role>, ticket: &Ticket) -> Self {
        let is_gate = matches!(ticket, Ticket::Gate(_));
        let own = if is_gate {
            vec![ticket.clone()]
        } else {
            caller.manifest.passes.keys().cloned().map(Ticket::Pass).collect()
        };
        let lines = own.iter().filter(|own| !rules.is_spent(caller, own)).flat_map(|own| {
            let writes = caller.manifest.writes(own).unwrap_or_default();
            writes
                .iter()
                .map(|expected| (Line { expected: expected.clone(), used: 0 }, own.clone()))
        });
        Self { caller: caller.clone(), lines: lines.collect(), is_gate }
    }

    pub fn leave_for(&self, request: &Request) -> Option<Leave> {
        let caller = &self.caller;
        let is_free = |(line, _): &(Line, _)| {
            line.used < line.expected.max && caller.fits(&line.expected.write, request)
        };
        // As on the wire, the caller's `drop` and its gates come before its `allow`.
        let is_allowed = || {
            !self.is_gate
                && caller.allows(request)
                && !caller.drops(request)
                && caller.gate_for(request).is_none()
        };
        self.lines
            .iter()
            .position(is_free)
            .map(Leave::Line)
            .or_else(|| is_allowed().then_some(Leave::Allowed))
    }

    pub fn spend(&mut self, leave: &Leave) {
        if let Leave::Line(index) = leave {
            self.lines[*index].0.used += 1;
        }
    }
}

impl Gate {
    /// Keeps a step that failed after its write had left from being tried again, under its own
    /// ticket or under another that leans on the same one of a caller's.
    pub fn spend_ticket(&self, ticket: &Ticket) -> Result<()> {
        let mut keys = vec![self.rules.roles().own.key_of(ticket)];
        for Ceiling { caller, lines, .. } in &self.state.borrow().step.ceilings {
            let used = lines.iter().filter(|(line, _)| line.used > 0);
            keys.extend(used.map(|(_, own)| caller.key_of(own)));
        }
        let position = self.state.borrow().step.position;
        self.journal.note_spent(position, &keys).map(|()| self.rules.spend(keys))
    }
}
