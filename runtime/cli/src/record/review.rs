//! The questions that follow a recording on a terminal.

use inquire::validator::Validation;
use inquire::{InquireError, MultiSelect, Select, Text};
use refrain_flow::draft::{Cause, Choice, Draft};
use refrain_flow::template::is_name;
use refrain_flow::{printable, shorten};

use crate::output::{Tone, say};

/// Gives whether the person went through all of it. Each answer counts as soon as it is given.
pub fn review(draft: &mut Draft) -> bool {
    review_writes(draft).and_then(|()| review_values(draft)).is_ok()
}

fn review_writes(draft: &mut Draft) -> Result<(), InquireError> {
    let count = draft.proposals.len();
    for index in 0..count {
        let proposal = &draft.proposals[index];
        let cause = match proposal.cause {
            Cause::Step => "sent by",
            Cause::SignIn => "a sign-in, sent by",
            Cause::FollowUp => "a follow-up to",
            Cause::Background => "sent in the background",
            Cause::Analytics => "analytics",
        };
        let step = proposal.step.map(|step| {
            format!(" step {}, {}", step + 1, shorten(&draft.describe_step(step), 100))
        });
        say(Tone::Plain, "");
        say(
            Tone::Strong,
            &format!("Write {} of {count}: {cause}{}", index + 1, step.unwrap_or_default()),
        );
        let choices = proposal.choices();
        let labels = choices.iter().map(|choice| match choice {
            Choice::Ask => "ask   stop for approval first",
            Choice::Pass => "pass  send it without asking",
            Choice::Drop => "drop  never send it",
        });
        let answer = Select::new(&printable(&shorten(&proposal.describe(), 200)), labels.collect())
            .with_starting_cursor(
                choices.iter().position(|choice| *choice == proposal.choice).unwrap_or_default(),
            )
            .without_filtering()
            .with_help_message("↑↓ to move, Enter to choose, Esc to keep all the proposals")
            .raw_prompt()?;
        draft.proposals[index].choice = choices[answer.index];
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
        say(Tone::Plain, "");
        let picked =
            MultiSelect::new("Which values become parameters?", typed.iter().map(label).collect())
                .with_all_selected_by_default()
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
