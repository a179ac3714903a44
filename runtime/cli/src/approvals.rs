//! `approvals`, `approve`, `deny` and `always`.

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Args;
use refrain_host::Answer;
use refrain_host::describe::{person, question};
use refrain_language::Result;
use refrain_language::http::site_rules::OfferKind;
use serde_json::json;

use crate::output::Output;
use crate::{open_host, temporal};

#[derive(Args)]
pub struct List {
    /// Those of the rows at this Temporal server, in place of this machine's
    #[arg(long, value_name = "ADDRESS")]
    temporal: Option<String>,
}

#[derive(Args)]
pub struct Arguments {
    /// The question's id, from `refrain approvals`
    id: String,
    /// The Temporal server at which its row waits
    #[arg(long, value_name = "ADDRESS")]
    temporal: Option<String>,
}

#[derive(Args)]
pub struct Approve {
    #[command(flatten)]
    question: Arguments,
    /// Also let browser sessions send writes like this one unasked, with other values too, by the question's rule of this number
    #[arg(long, value_name = "RULE", num_args = 0..=1, require_equals = true, default_missing_value = "1", conflicts_with = "temporal")]
    always: Option<NonZeroUsize>,
    /// It only reads: keep that as a rule for the site, which also settles others like it
    #[arg(long, group = "rule", conflicts_with_all = ["always", "temporal"])]
    reads: bool,
    /// Let sessions send whatever has a reading name on this site
    #[arg(long, group = "rule", conflicts_with_all = ["always", "temporal"])]
    reading_names: bool,
    /// On this site's sockets, ask only about what a button or Enter sends
    #[arg(long, group = "rule", conflicts_with_all = ["always", "temporal"])]
    presses: bool,
}

#[derive(Args)]
pub struct Always {
    /// Ask about such writes again
    #[arg(long, value_name = "ID")]
    remove: Option<String>,
}

impl List {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let questions = match &self.temporal {
            Some(address) => temporal::questions(address).await?,
            None => open_host()?.store.open_questions()?,
        };
        let mut lines = Vec::new();
        for open in &questions {
            lines.push(format!(
                "{}  from the run {}, open until {}",
                open.id, open.run, open.expires_at
            ));
            let rules = open.subject.site_rules().iter().filter(|_| self.temporal.is_none());
            let rules = rules.map(|offer| {
                format!("  --{:<14}{}", question::rule_names(offer.kind).0, question::rule(offer))
            });
            let always = (1..).zip(open.subject.offers());
            let always = always
                .map(|(number, rule)| format!("  --always={number:<7}{}", question::always(rule)));
            lines.extend(
                question::lines(open).into_iter().chain(rules).chain(always).chain([String::new()]),
            );
        }
        let flag =
            self.temporal.map(|address| format!(" --temporal {address}")).unwrap_or_default();
        lines.push(match questions.is_empty() {
            true => "No run is waiting for an answer.".into(),
            false => format!("Answer with `refrain approve ID{flag}` or `refrain deny ID{flag}`."),
        });
        Ok(output.succeed(json!({ "approvals": questions }), lines))
    }
}

impl Arguments {
    pub async fn answer(self, answer: fn(String) -> Answer, output: Output) -> Result<ExitCode> {
        let answer = answer(person("command line"));
        let question = match &self.temporal {
            Some(address) => temporal::answer(address, &self.id, answer.clone()).await?,
            None => open_host()?.answer_question(&self.id, &answer).await?,
        };
        let verb = if matches!(answer, Answer::Yes(_)) { "Approved" } else { "Denied" };
        Ok(output.succeed(
            json!({ "id": question.id, "run": question.run }),
            [format!("{verb} {}.", question.subject.summary())],
        ))
    }
}

impl Approve {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let kinds = [
            (self.reads, OfferKind::Reads),
            (self.reading_names, OfferKind::ReadingNames),
            (self.presses, OfferKind::Presses),
        ];
        if let Some((_, kind)) = kinds.into_iter().find(|(is_chosen, _)| *is_chosen) {
            let (store, by) = (open_host()?.store, person("command line"));
            let (question, offer) = store.answer_with_rule(&self.question.id, kind, &by)?;
            let line = format!("Saved for {}. {}", offer.site, question::rule(&offer));
            return Ok(output.succeed(
                json!({ "id": question.id, "run": question.run, "site_rule": offer }),
                [line],
            ));
        }
        let Some(number) = self.always else {
            return self.question.answer(Answer::Yes, output).await;
        };
        let (store, by) = (open_host()?.store, person("command line"));
        let (question, rule) = store.approve_always(&self.question.id, number.get() - 1, &by)?;
        Ok(output.succeed(
            json!({ "id": question.id, "run": question.run, "always": rule }),
            [format!(
                "Approved {}, and from now on {}.",
                question.subject.summary(),
                question::always(&rule)
            )],
        ))
    }
}

impl Always {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let store = open_host()?.store;
        self.remove.map(|id| store.remove_saved_rule(&id)).transpose()?;
        let (entries, mut lines) = (store.saved_rules()?, Vec::new());
        for entry in &entries {
            let names = entry.rule.names.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
            lines.push(format!("{}  {}", entry.id, entry.rule.pattern));
            lines.push(format!("  with just [{names}], by {}", entry.given_by));
        }
        lines.extend(entries.is_empty().then(|| "No write is always allowed.".into()));
        Ok(output.succeed(json!({ "always": entries }), lines))
    }
}
