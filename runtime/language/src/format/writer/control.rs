//! Writes lists of steps, and the steps that are no action in the browser.

use serde_json::json;

use super::{Entries, lines_of, step_entries, time};
use crate::statement::{End, Items};
use crate::{Condition, Expression, Statement, Value, date};

pub(super) fn block(key: &str, statements: &[Statement]) -> Vec<String> {
    let item = |statement| {
        let lines = statement_lines(statement).into_iter().enumerate();
        lines.map(|(index, line)| format!("  {} {line}", if index == 0 { '-' } else { ' ' }))
    };
    let heading = (!statements.is_empty()).then(|| format!("{key}:"));
    heading.into_iter().chain(statements.iter().flat_map(item)).collect()
}

fn statement_lines(statement: &Statement) -> Vec<String> {
    let lines = |entries: Entries| -> Vec<_> {
        entries.iter().filter(|(_, value)| !value.is_null()).flat_map(lines_of).collect()
    };
    let timeout = |milliseconds: Option<u32>| ("timeout", json!(milliseconds.map(time)));
    match statement {
        Statement::Act(step) => lines(step_entries(step)),
        Statement::If { condition: test, timeout_ms, then, otherwise } => {
            let own = lines(vec![("if", condition(test)), timeout(*timeout_ms)]);
            [own, block("then", then), block("else", otherwise)].concat()
        }
        Statement::Each(each) => {
            let items = match &each.items {
                Items::List(list) => expression(list),
                Items::Elements(target) => json!(target.to_string()),
            };
            let own = vec![
                ("each", items),
                ("as", json!(each.name)),
                ("index", json!(each.index)),
                timeout(each.timeout_ms),
            ];
            [lines(own), block("steps", &each.steps)].concat()
        }
        Statement::Repeat(repeat) => {
            let mut own = vec![
                ("repeat", json!(repeat.times)),
                ("index", json!(repeat.index)),
                timeout(repeat.timeout_ms),
            ];
            own.extend(repeat.end.as_ref().map(|end| match end {
                End::While(test) => ("while", condition(test)),
                End::Until(test) => ("until", condition(test)),
            }));
            [lines(own), block("steps", &repeat.steps), block("between", &repeat.between)].concat()
        }
        Statement::Check(test) => lines(vec![("expect", condition(test))]),
        Statement::Set { name, value } => {
            lines([vec![("set", json!(name))], assigned("value", value)].concat())
        }
        Statement::Append { name, value, is_all } => {
            let value = assigned(if *is_all { "all" } else { "value" }, value);
            lines([vec![("append", json!(name))], value].concat())
        }
        Statement::Call { name, with, store_as } => {
            let with = (!with.is_empty()).then(|| record(with));
            lines(vec![("call", json!(name)), ("with", json!(with)), ("as", json!(store_as))])
        }
        Statement::SetUpDone => lines(vec![("setup", json!("done"))]),
        Statement::Log(text) => lines(vec![("log", json!(text))]),
        Statement::Skip(text) => lines(vec![("skip", json!(text))]),
        Statement::Fail(text) => lines(vec![("fail", json!(text))]),
    }
}

fn assigned(key: &'static str, value: &Expression) -> Entries {
    match value {
        Expression::Date { when, format } => {
            let format = (format.as_literal() != Some(date::DEFAULT_FORMAT)).then_some(format);
            vec![("date", json!(when)), ("format", json!(format))]
        }
        Expression::Part { whole, pattern, is_optional } => vec![
            (key, expression(whole)),
            ("match", json!(pattern)),
            ("optional", json!(is_optional.then_some(true))),
        ],
        _ => vec![(key, expression(value))],
    }
}

fn condition(test: &Condition) -> Value {
    match test {
        Condition::All(parts) => parts.iter().map(condition).collect(),
        Condition::Any(parts) => json!({ "any": parts.iter().map(condition).collect::<Value>() }),
        Condition::Not(inner) if !test.is_one_line() => json!({ "not": condition(inner) }),
        _ => json!(test.to_string()),
    }
}

pub(super) fn expression(value: &Expression) -> Value {
    match value {
        Expression::Text(text) => json!(text),
        Expression::Number(number) => json!(number.to_string()),
        Expression::List(items) => items.iter().map(expression).collect(),
        Expression::Record(fields) => record(fields),
        Expression::Date { .. } | Expression::Part { .. } => {
            assigned("value", value).into_iter().collect()
        }
    }
}

fn record(fields: &[(String, Expression)]) -> Value {
    fields.iter().map(|(key, field)| (key, expression(field))).collect()
}
