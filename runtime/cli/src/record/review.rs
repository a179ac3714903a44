//! The questions that follow a recording on a terminal.

use inquire::validator::Validation;
use inquire::{InquireError, MultiSelect, Select, Text};
use refrain_language::template::is_name;
use refrain_language::{printable, shorten};
use refrain_recorder::draft::{Cause, Choice, Draft, Proposal};

use crate::output::{Tone, say};

/// Returns whether the person finished the review. Each choice changes the draft at once.
pub fn review(draft: &mut Draft) -> bool {
    review_writes(draft).and_then(|()| review_values(draft)).is_ok()
}

/// What can become of an operation, with its word and what that means.
const TREATMENTS: [(Choice, bool, &str, &str); 4] = [
    (Choice::Ask, false, "ask", "stop for approval first"),
    (Choice::Pass, false, "pass", "send it without asking"),
    (Choice::Pass, true, "read", "it changes nothing"),
    (Choice::Drop, false, "drop", "never send it"),
];
/// The list scrolls past this, and what needs a look comes first.
const SCREEN: usize = 18;

fn treatment_of(proposal: &Proposal) -> usize {
    let is_read = proposal.is_read && proposal.choice == Choice::Pass;
    TREATMENTS
        .iter()
        .position(|own| (own.0, own.1) == (proposal.choice, is_read))
        .unwrap_or_default()
}

fn line(draft: &Draft, proposal: &Proposal) -> String {
    let step = proposal
        .step
        .map(|step| format!("step {}, {}", step + 1, shorten(&draft.describe_step(step), 40)));
    let cause = match proposal.cause {
        _ if proposal.is_read => String::new(),
        Cause::Step | Cause::FollowUp => step.unwrap_or_default(),
        Cause::SignIn => "signs in".into(),
        Cause::Background => "in the background".into(),
        Cause::Analytics => "noise".into(),
    };
    let cause = if cause.is_empty() { cause } else { format!("  ({cause})") };
    printable(&format!(
        "{:<5}{}{cause}",
        TREATMENTS[treatment_of(proposal)].2,
        shorten(&proposal.describe(), 100)
    ))
}

/// Shows every operation at once. The person changes those that they choose to.
fn review_writes(draft: &mut Draft) -> Result<(), InquireError> {
    let mut order: Vec<_> = (0..draft.proposals.len()).collect();
    order.sort_by_key(|index| treatment_of(&draft.proposals[*index]));
    while !order.is_empty() {
        let lines = order.iter().map(|index| line(draft, &draft.proposals[*index]));
        say(Tone::Plain, "");
        let chosen = Select::new(
            "What should a replay do with each operation?",
            ["Keep these".to_owned()].into_iter().chain(lines).collect(),
        )
        .with_page_size(SCREEN)
        .without_filtering()
        .with_help_message("Enter to keep them, or ↑↓ and Enter to change one")
        .raw_prompt()?;
        let Some(index) = chosen.index.checked_sub(1) else { break };
        let proposal = &mut draft.proposals[order[index]];
        let possible: Vec<_> =
            TREATMENTS.iter().filter(|own| proposal.choices().contains(&own.0)).collect();
        let labels = possible.iter().map(|(_, _, word, meaning)| format!("{word:<6}{meaning}"));
        let answer = Select::new(&printable(&shorten(&proposal.describe(), 200)), labels.collect())
            .with_starting_cursor(treatment_of(proposal).min(possible.len() - 1))
            .without_filtering()
            .raw_prompt()?;
        (proposal.choice, proposal.is_read, ..) = *possible[answer.index];
    }
    Ok(())
}

fn review_values(draft: &mut Draft) -> Result<(), InquireError> {
    let typed: Vec<_> =
        (0..draft.values.len()).filter(|index| !draft.values[*index].is_file).collect();
    if !typed.is_empty() {
        let label = |index: &usize| {
            let value = &draft.values[*index];
            printable(&format!("{} = {}", value.name, shorten(&value.text, 60)))
        };
        let is_proposed = |position: &usize| draft.values[typed[*position]].is_parameter;
        let proposed: Vec<_> = (0..typed.len()).filter(is_proposed).collect();
        say(Tone::Plain, "");
        let picked =
            MultiSelect::new("Which values become parameters?", typed.iter().map(label).collect())
                .with_default(&proposed)
                .without_filtering()
                .with_help_message("↑↓ to move, Space to change, Enter to go on")
                .raw_prompt()?;
        for (position, index) in typed.into_iter().enumerate() {
            draft.values[index].is_parameter = picked.iter().any(|option| option.index == position);
        }
    }
    let mut taken: Vec<String> = Vec::new();
    for index in 0..draft.values.len() {
        let value = draft.values[index].clone();
        if !value.is_parameter {
            continue;
        }
        let earlier = taken.clone();
        let name = Text::new(&printable(&format!("Name for “{}”", shorten(&value.text, 60))))
            .with_default(&value.name)
            .with_validator(move |name: &str| {
                Ok(match name {
                    _ if !is_name(name) => Validation::Invalid(
                        "Use letters, digits and `_`, and start with a letter.".into(),
                    ),
                    _ if earlier.iter().any(|other| other == name) => {
                        Validation::Invalid("Another parameter has this name.".into())
                    }
                    _ => Validation::Valid,
                })
            })
            .prompt()?;
        draft.rename(index, &name);
        taken.push(name);
    }
    Ok(())
}
