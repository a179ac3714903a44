//! One-line commands. Each is a step of a flow, and the flow's own parser reads it.

use refrain_language::format::parse_step;
use refrain_language::{
    Action, Dialog, Error, Expression, FlowStep, Result, Statement, Step, StepOptions, Template,
    Value,
};

use super::Page;

impl Page {
    /// Performs one step of a flow, written as it is after its dash, and gives what it read.
    ///
    /// ```no_run
    /// # async fn example(page: &mut refrain_host::Page) -> refrain_host::Result<()> {
    /// page.command(r#"click: link "Users""#).await?;
    /// page.command(r#"{ fill: label "Search", value: bob, timeout: 30s }"#).await?;
    /// let rows = page.command("{ read: table, what: table }").await?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// A `read` needs no `as`. Variables, control flow, `gate`, `writes` and `download` belong in a
    /// macro, and are refused.
    pub async fn command(&mut self, line: &str) -> Result<Value> {
        match parse_step(line.trim())? {
            Statement::Act(step) => self.act(to_step(&step)?).await,
            _ => Err(Error::input("a command acts or reads, and has no control flow")
                .hint("Write the condition or the loop in Rust, or run a flow.")),
        }
    }
}

fn to_step(step: &FlowStep) -> Result<Step> {
    let needs_macro = step.ticket(1).is_some()
        || step.download.is_some()
        || matches!(step.action, Action::ReadResponse { .. });
    if needs_macro {
        return Err(Error::input(
            "a command takes no `gate`, `writes`, `download` or `read: response`",
        )
        .hint(
            "Run a flow for those. `PageOptions::writes` says what becomes of a page's writes.",
        ));
    }
    let mut action = step.action.map(text_of);
    if let Action::Evaluate { argument: with, .. } | Action::Fetch { with, .. } = &mut action {
        *with = step.with.as_ref().map_or(Value::Null, value_of);
    }
    let mut options = StepOptions::default();
    (options.timeout_ms, options.opens_tab, options.is_optional) =
        (step.timeout_ms, step.opens_tab, step.is_optional);
    options.by = step.by;
    options.dialog = step.dialog.as_ref().map(|dialog| match dialog {
        Dialog::Accept(answer) => Dialog::Accept(answer.as_ref().map(text_of)),
        Dialog::Dismiss => Dialog::Dismiss,
    });
    Ok(Step { action, options })
}

/// The parser has refused every variable, as a single step defines none.
fn text_of(template: &Template) -> String {
    template.literals().concat()
}

fn value_of(expression: &Expression) -> Value {
    match expression {
        Expression::Text(template) => text_of(template).into(),
        Expression::List(items) => items.iter().map(value_of).collect(),
        Expression::Record(fields) => {
            fields.iter().map(|(key, value)| (key.clone(), value_of(value))).collect()
        }
        // Only a comparison holds anything else.
        _ => Value::Null,
    }
}
