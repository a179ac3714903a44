//! Builds the flow from a draft's steps, choices and parameters.

use refrain_language::format::limits::MAX_TIMEOUT_MS;
use refrain_language::http::address::decoded;
use refrain_language::http::pattern::Signature;
use refrain_language::http::request::MESSAGE_METHOD;
use refrain_language::http::vocabulary::has_word;
use refrain_language::{
    Action, Capability, Dialog, ExpectedWrite, Flow, FlowStep, Manifest, Param, ParamType, Reading,
    Result, SitePattern, Statement, Template, WritePattern, shorten,
};

use super::actions::action;
use super::calls::graphql_paths;
use super::replacing::Replacer;
use super::{Cause, Choice, Draft, Millis, Proposal, Remark, confirmation, pages, records};
use crate::names::{UsedNames, name_from};

/// A step whose writes took longer than this gets twice their time as its timeout.
const SLOW: Millis = 5000;
/// Button labels too generic to name a gate after.
const VAGUE: &[&str] =
    &["yes", "ok", "okay", "go", "confirm", "continue", "next", "submit", "sure", "understand"];

/// The observed step that a flow's step comes from.
#[derive(Clone, Copy)]
pub(super) struct StepSource {
    pub index: usize,
    /// The flow's step is the added check of that step's confirmation.
    pub is_check: bool,
}

pub(super) fn flow(draft: &Draft, name: &str) -> (Flow, Vec<StepSource>) {
    let mut header = header(draft, name);
    let (mut variables, mut gates) = (UsedNames::default(), UsedNames::default());
    header.params.keys().for_each(|name| drop(variables.claim(name, '_')));
    let (mut steps, mut origins) = (Vec::new(), Vec::new());
    // Without that input, a replay would do a part of the task and report success.
    if let Some(why) = draft.notes.lost_input() {
        let text = format!("{why} Add the missing step, and then remove this one.");
        steps.push(Statement::Fail(Template::literal(&text)));
        origins.push(StepSource { index: 0, is_check: false });
    }
    for (index, seen) in draft.observed.steps.iter().enumerate() {
        if draft.banners.iter().any(|banner| banner.steps.contains(&index)) {
            continue;
        }
        let mut step = FlowStep::new(action(draft, index));
        let replacer = Replacer::before(&draft.values, index + 1);
        step.dialog = seen.dialog.as_ref().map(|dialog| match dialog {
            Dialog::Accept(answer) => {
                Dialog::Accept(answer.as_deref().map(|answer| replacer.whole(answer)))
            }
            Dialog::Dismiss => Dialog::Dismiss,
        });
        step.opens_tab = seen.opens_tab;
        step.is_optional = is_passing_hover(&step.action);
        let mut output = |words: &str, otherwise: &str| {
            let name = variables.claim(&name_from(words, '_').unwrap_or(otherwise.to_owned()), '_');
            header.outputs.push(name.clone());
            name
        };
        step.download = seen.download.as_ref().map(|file| {
            let stem = file.split(|part: char| part == '.' || part.is_ascii_digit()).next();
            output(stem.unwrap_or_default(), "download")
        });
        if let Action::Read { what, .. } = seen.action {
            let otherwise = if what == Reading::Table { "table" } else { "value" };
            step.store_as = Some(match draft.notes.output_name(seen) {
                Some(name) => output("", name),
                None => output(&seen.field.name, otherwise),
            });
        }
        let own: Vec<_> = draft
            .proposals
            .iter()
            .filter(|proposal| proposal.step == Some(index) && is_ticketed(proposal))
            .collect();
        let listed = records::merge_writes(&own, &draft.proposals, &replacer);
        step.writes = listed.iter().filter_map(|proposal| expected(proposal, &replacer)).collect();
        // Only the first WebSocket message is required. The rest, such as receipts, vary by run.
        let messages = step.writes.iter_mut().filter(|expected| expected.write.is_for_messages());
        messages.skip(1).for_each(|expected| expected.min = 0);
        let took = own.iter().map(|proposal| proposal.answered.saturating_sub(seen.until)).max();
        step.timeout_ms = took
            .filter(|took| *took > SLOW)
            .map(|took| (took.div_ceil(1000) * 2000).min(MAX_TIMEOUT_MS.into()) as u32);
        if seen.is_marked || own.iter().any(|proposal| proposal.choice == Choice::Ask) {
            let commit = own.iter().min_by_key(|proposal| proposal.choice != Choice::Ask);
            let signature = commit.and_then(|proposal| proposal.signature.as_ref());
            step.gate = Some(gates.claim(&gate_name(&step.action, signature, &replacer), '-'));
        }
        if let Some(is_on) = draft.notes.toggled(&draft.observed, index) {
            set_state(&mut step, is_on);
        }
        steps.push(step.into());
        origins.push(StepSource { index, is_check: false });
        if draft.notes.about(seen).any(|remark| *remark == Remark::TurnsPage) {
            pages::repeat(&mut steps, &mut origins, &mut variables);
            continue;
        }
        let is_checked = !draft.revision.unchecked.contains(&index);
        if let Some(target) = confirmation::after(draft, index).filter(|_| is_checked) {
            steps.push(FlowStep::new(Action::Expect { target }).into());
            origins.push(StepSource { index, is_check: true });
        }
    }
    (Flow { header, steps, cleanup: Vec::new() }, origins)
}

/// A hover over plain text may be a coincidence: something appeared while the pointer rested there.
fn is_passing_hover(action: &Action<Template>) -> bool {
    let is_fixed = |text: &Template| text.names().is_empty() || text.literals().concat().len() > 20;
    matches!(action, Action::Hover { target }
        if target.kind == "text" && target.within.is_none() && target.text.iter().all(is_fixed))
}

/// Turns a toggle's click into `check` or `uncheck`, as a site may remember the state between runs.
fn set_state(step: &mut FlowStep, is_on: bool) {
    let Action::Click { target } = step.action.clone() else { return };
    if step.gate.is_some() || step.download.is_some() || step.opens_tab {
        return;
    }
    step.action = if is_on { Action::Check { target } } else { Action::Uncheck { target } };
    step.writes.iter_mut().for_each(|expected| expected.min = 0);
}

/// Whether it is listed in its step, and not in the header.
fn is_ticketed(proposal: &Proposal) -> bool {
    proposal.choice == Choice::Ask
        || (proposal.choice == Choice::Pass && proposal.cause == Cause::Step && !proposal.is_read)
}

fn header(draft: &Draft, name: &str) -> Manifest {
    let Draft { observed, proposals, values, secrets, .. } = draft;
    let mut header = Manifest::new(name);
    header.base = observed.start.join("/").ok();
    header.secrets = secrets.iter().map(|(request, _)| request.clone()).collect();
    header.signed_in = draft.began_signed_in();
    header.browser = draft.notes.presentation.clone();
    for banner in &draft.banners {
        let is_new = header.whenever.iter().all(|own| own.shows != banner.handler.shows);
        header.whenever.extend(is_new.then(|| banner.handler.clone()));
    }
    header.graphql = graphql_paths(observed);
    for value in values.iter().filter(|value| value.is_parameter || value.is_file) {
        let is_optional = draft.optional.contains(&value.text);
        let mut param = Param::default();
        param.is_optional = is_optional;
        if value.is_file {
            (param.kind, param.help) =
                (ParamType::File, Some(format!("A file such as {}", value.text)));
        } else if is_optional {
            param.help = Some(format!("Such as {}", value.text));
        } else {
            (param.default, param.is_example) = (Some(value.text.clone()), true);
        }
        header.params.insert(value.name.clone(), param);
    }
    for proposal in proposals.iter().filter(|proposal| !is_ticketed(proposal)) {
        let replacer = replacer_for(draft, proposal);
        let list = match proposal.choice {
            Choice::Drop => &mut header.drop,
            _ if proposal.is_read => &mut header.reads,
            _ => &mut header.allow,
        };
        let pattern = pattern(&Proposal { status: None, ..proposal.clone() }, &replacer);
        list.extend(pattern.and_then(Result::ok).filter(|pattern| !list.contains(pattern)));
    }
    let written_to = proposals
        .iter()
        .filter(|proposal| proposal.choice != Choice::Drop)
        .filter_map(|proposal| proposal.signature.as_ref()?.site.parse().ok());
    let queried = observed
        .writes
        .iter()
        .filter(|write| refrain_language::http::graphql::is_query(&write.request, &header.graphql))
        .filter_map(|write| SitePattern::of(&write.request.url));
    let sites: Vec<_> = observed.sites.iter().cloned().chain(written_to).chain(queried).collect();
    for site in sites {
        if !site.matches(&observed.start)
            && !header.sites.contains(&site)
            && !observed.secrets.are_in(&site.to_string())
        {
            header.sites.push(site);
        }
    }
    let needs = [
        (Capability::Websocket, observed.uses_websocket),
        (Capability::Upload, values.iter().any(|value| value.is_file)),
        (Capability::Download, observed.steps.iter().any(|step| step.download.is_some())),
    ];
    header.capabilities = needs
        .into_iter()
        .filter_map(|(capability, is_needed)| is_needed.then_some(capability))
        .collect();
    header
}

fn replacer_for<'a>(draft: &'a Draft, proposal: &Proposal) -> Replacer<'a> {
    // The header's patterns hold from the start, when every parameter is already known.
    Replacer::before(&draft.values, proposal.step.map_or(usize::MAX, |step| step + 1))
}

pub(super) fn unwritten_rules(draft: &Draft) -> Vec<String> {
    let complaint = |proposal: &Proposal| {
        let error = pattern(proposal, &replacer_for(draft, proposal))?.err()?;
        Some(format!(
            "The flow has no rule for {}: {}. Write a pattern for it, or a run may stop there.",
            shorten(&proposal.describe(), 80),
            error.message
        ))
    };
    draft.proposals.iter().filter_map(complaint).collect()
}

/// One that is invalid is left out of the flow, and reported by [`unwritten_rules`].
fn pattern(proposal: &Proposal, replacer: &Replacer<'_>) -> Option<Result<WritePattern>> {
    let signature = proposal.signature.as_ref()?;
    let signature = Some(Signature { path: replacer.path(&signature.path), ..signature.clone() });
    Some(Proposal { signature, ..proposal.clone() }.describe().parse())
}

fn expected(proposal: &Proposal, replacer: &Replacer<'_>) -> Option<ExpectedWrite> {
    let (min, max) = proposal.times;
    Some(ExpectedWrite { write: pattern(proposal, replacer)?.ok()?, min, max })
}

/// What the button says or, if that is only "Yes", what the write does.
fn gate_name(
    action: &Action<Template>,
    signature: Option<&Signature>,
    replacer: &Replacer<'_>,
) -> String {
    let is_pressed = action.is_left_click();
    let target = action.target().filter(|target| !target.is_selector());
    let label = target
        .and_then(|target| Some(target.text.as_ref()?.literals().join(" ")))
        .unwrap_or_default();
    let is_telling =
        is_pressed && !label.split_whitespace().take(2).any(|word| has_word(word, VAGUE));
    let by_write = signature.filter(|own| own.method != MESSAGE_METHOD).and_then(|signature| {
        let named = Signature { path: replacer.path(&signature.path), ..signature.clone() };
        let by_method = (named.method == "DELETE" && !named.has_name()).then_some("delete");
        name_from(&decoded(by_method.or(named.verbs().first().map(|(verb, _)| *verb))?), '-')
    });
    let by_label = name_from(&label, '-');
    let name = if is_telling {
        by_label.or(by_write)
    } else {
        by_write.or(by_label.filter(|_| is_pressed))
    };
    name.unwrap_or(if signature.is_some() { "submit" } else { "send" }.to_owned())
}
