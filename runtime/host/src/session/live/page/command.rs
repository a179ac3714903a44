//! One-line commands. Each is a step of a flow, and the flow's own parser reads it.

use refrain_language::template::is_name;
use refrain_language::{
    Action, Dialog, Error, Expression, Flow, FlowStep, Result, SitePattern, Statement, Step,
    StepOptions, Template, Value,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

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
        self.act(parse(line.trim())?).await
    }
}

/// What a step needs its flow to declare.
#[derive(Default, Deserialize)]
struct Needs {
    #[serde(alias = "fetch")]
    goto: Option<String>,
    secret: Option<String>,
    read: Option<IgnoredAny>,
    #[serde(rename = "as")]
    store_as: Option<IgnoredAny>,
}

fn parse(line: &str) -> Result<Step> {
    if line.contains(['\n', '\r']) {
        return Err(Error::input("a command is one line")
            .hint("Put several keys in braces, as in `{ fill: label \"Name\", value: Ann }`."));
    }
    let flow = Flow::parse(&as_flow(line)).map_err(|problems| {
        match problems.items.iter().find(|problem| !problem.is_warning) {
            Some(first) => Error { hint: first.hint.clone(), ..Error::input(&first.message) },
            None => problems.to_error("the command"),
        }
    })?;
    match &flow.steps[..] {
        [Statement::Act(step)] => to_step(step),
        _ => Err(Error::input("a command acts or reads, and has no control flow")
            .hint("Write the condition or the loop in Rust, or run a flow.")),
    }
}

/// The header grants nothing, as only the session's own rules apply to the step.
fn as_flow(line: &str) -> String {
    // The flow's parser has the better words for a line that this cannot read.
    let needs: Needs = serde_saphyr::from_str(line).unwrap_or_default();
    let site = needs.goto.and_then(|address| SitePattern::of(&address.parse().ok()?));
    let secret = needs.secret.filter(|name| is_name(name));
    let eval = if secret.is_some() { "" } else { ", eval" };
    let (sites, secrets) = (json!(site.as_slice()), json!(secret.as_slice()));
    let step = match (needs.read.is_some() && needs.store_as.is_none(), line.strip_prefix('{')) {
        (true, Some(keys)) => format!("{{ as: result, {keys}"),
        (true, None) => format!("{line}\n  as: result"),
        (false, _) => line.to_owned(),
    };
    format!(
        "refrain: 1\nname: command\nsites: {sites}\nsecrets: {secrets}\n\
         capabilities: [upload, download, fetch{eval}]\nsteps:\n- {step}\n"
    )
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
    let with = step.with.as_ref().map_or(Value::Null, value_of);
    let action = match &step.action {
        Action::Evaluate { script, .. } => {
            Action::Evaluate { script: script.clone(), argument: with }
        }
        Action::Fetch { method, url, .. } => {
            Action::Fetch { method: method.clone(), url: text_of(url), with }
        }
        // The rest differ only in the type of their texts.
        other => serde_json::from_value(unescaped(json!(other)))
            .map_err(|_| Error::input("this step cannot be a command"))?,
    };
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

/// The parser has refused every variable, as the header defines none.
fn text_of(template: &Template) -> String {
    template.literals().concat()
}

fn unescaped(value: Value) -> Value {
    match value {
        Value::String(text) => text.parse::<Template>().as_ref().map_or(text, text_of).into(),
        Value::Array(items) => items.into_iter().map(unescaped).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key, unescaped(value))).collect()
        }
        other => other,
    }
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
