//! Selenium IDE's scripts and conditions, which are JavaScript. Simple ones need no `eval`.

use refrain_language::template::{is_name, split_path};
use refrain_language::{Action, Condition, Expression, FlowStep, Statement, Template, Value};

use super::Importer;
use crate::import::builder::{Converted, Skipped, unsupported};

impl Importer<'_> {
    /// `body` is that of a function.
    pub(super) fn script(&mut self, body: &str, variable: &str) -> Converted {
        let returned = body
            .trim()
            .trim_end_matches(';')
            .strip_prefix("return ")
            .filter(|_| !body.contains("${"));
        if let Some(value) = returned
            .and_then(|json| serde_json::from_str(json).ok())
            .as_ref()
            .and_then(texts)
            .filter(|_| !variable.is_empty())
        {
            return Ok(vec![Statement::Set { name: self.define(variable)?, value }]);
        }
        let template = self.template(body);
        // Later commands that use the variable should not make it a parameter.
        let store_as = (!variable.is_empty()).then(|| self.define(variable)).transpose()?;
        if !self.frames.is_empty() {
            return unsupported("it runs a script inside a frame");
        }
        self.builder.need_eval()?;
        let mut with: Vec<(String, Expression)> = Vec::new();
        let mut script = template.literals()[0].clone();
        for (path, literal) in template.names().iter().zip(&template.literals()[1..]) {
            script.extend(path.split('.').enumerate().map(|(index, key)| {
                format!("{}[{}]", if index == 0 { "vars" } else { "" }, Value::from(key))
            }));
            script.push_str(literal);
            let name = split_path(path).0;
            if with.iter().all(|(known, _)| known != name) {
                with.push((name.to_owned(), Expression::Text(Template::variable(name))));
            }
        }
        // A line comment must not swallow the brace.
        let end = if script.contains("//") { "\n" } else { " " };
        let action = Action::Evaluate {
            script: format!("async (vars) => {{ {script}{end}}}"),
            argument: Value::Null,
        };
        let with = (!with.is_empty()).then_some(Expression::Record(with));
        let mut step = FlowStep::new(action);
        (step.with, step.store_as) = (with, store_as);
        Ok([self.builder.tabs.switch(), vec![step.into()]].concat())
    }

    /// A condition, after the steps that must run each time before it is tested.
    pub(super) fn condition(
        &mut self,
        expression: &str,
    ) -> Result<(Vec<Statement>, Condition), Skipped> {
        match self.comparison(expression.trim()) {
            Some(comparison) => Ok((Vec::new(), comparison)),
            None => Ok((
                self.script(&format!("return Boolean({expression})"), "holds")?,
                Condition::True("holds".into()),
            )),
        }
    }

    /// A variable against a number or quoted text.
    fn comparison(&mut self, expression: &str) -> Option<Condition> {
        let (name, rest) =
            expression.strip_prefix("${")?.split_once('}').filter(|(name, _)| is_name(name))?;
        let operators = [
            ("===", "=="),
            ("!==", "!="),
            ("==", "=="),
            ("!=", "!="),
            ("<=", "<="),
            (">=", ">="),
            ("<", "<"),
            (">", ">"),
        ];
        let (operator, right) = operators
            .iter()
            .find_map(|(theirs, ours)| Some((*ours, rest.trim().strip_prefix(theirs)?.trim())))?;
        let right = match serde_json::from_str(&right.replace('\'', "\""))
            .ok()
            .filter(|_| !right.contains(['$', '\\']))?
        {
            Value::Number(number) if right.len() <= 15 => Expression::Number(number.as_f64()?),
            Value::String(text) if operator.ends_with("=") && !operator.starts_with(['<', '>']) => {
                Expression::Text(Template::literal(text))
            }
            _ => return None,
        };
        Some(Condition::Compare(
            Expression::Text(self.template(&format!("${{{name}}}"))),
            operator,
            right,
        ))
    }
}

/// A flow's own values are text, so JSON with anything else stays a script.
fn texts(json: &Value) -> Option<Expression> {
    Some(match json {
        Value::String(text) => Expression::Text(Template::literal(text)),
        Value::Array(items) => Expression::List(items.iter().map(texts).collect::<Option<_>>()?),
        Value::Object(fields) => Expression::Record(
            fields
                .iter()
                .map(|(key, field)| Some((key.clone(), texts(field)?)))
                .collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}
