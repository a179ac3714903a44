//! Reads `export const manifest = { … }` from a script's syntax tree.

use refrain_language::{Error, Manifest, Result, format};
use swc_common::{Span, Spanned};
use swc_ecma_ast::{Expr, Lit, ModuleDecl, PropName, UnaryOp};

use super::fault;
use super::parse::Lines;

pub(super) fn read(declarations: &[&ModuleDecl], lines: &Lines<'_>) -> Result<Manifest> {
    let exported =
        declarations.iter().filter_map(|declaration| declaration.as_export_decl()?.decl.as_var());
    let variable = exported
        .flat_map(|variables| &variables.decls)
        .find(|variable| variable.name.as_ident().is_some_and(|name| name.sym == "manifest"));
    let literal = variable.and_then(|variable| variable.init.as_ref()).ok_or_else(|| {
        fault(lines.path, "it exports no manifest")
            .hint("Add `export const manifest = { name: \"…\", base: \"https://…\" };`. For a Playwright test, use `refrain import`.")
    })?;
    let mut json = Json { text: String::new(), line: 1, lines };
    json.value(literal)?;
    format::parse_header(&json.text).map_err(|problems| {
        match problems.items.into_iter().find(|problem| !problem.is_warning) {
            Some(problem) => Error {
                hint: problem.hint,
                ..fault(&format!("{}:{}", lines.path, problem.line), problem.message)
            },
            None => fault(lines.path, "its manifest cannot be read"),
        }
    })
}

/// The literal as JSON-like YAML in which each part stands on its own line of the script, for the errors' sake.
struct Json<'a> {
    text: String,
    line: usize,
    lines: &'a Lines<'a>,
}

impl Json<'_> {
    fn value(&mut self, expression: &Expr) -> Result<()> {
        let span = expression.span();
        match expression {
            Expr::Paren(inner) => self.value(&inner.expr)?,
            Expr::Lit(Lit::Str(text)) => self.put(span, &quoted(&text.value.to_string_lossy())),
            Expr::Lit(Lit::Bool(flag)) => self.put(span, &flag.value),
            Expr::Lit(Lit::Num(number)) => self.put(span, &number.value),
            Expr::Unary(sign)
                if let (UnaryOp::Minus, Expr::Lit(Lit::Num(number))) = (sign.op, &*sign.arg) =>
            {
                self.put(span, &-number.value)
            }
            Expr::Tpl(template)
                if let [only] = &template.quasis[..]
                    && let Some(text) = &only.cooked =>
            {
                self.put(span, &quoted(&text.to_string_lossy()))
            }
            Expr::Array(array) => {
                self.put(span, &'[');
                for item in &array.elems {
                    let item = item
                        .as_ref()
                        .filter(|item| item.spread.is_none())
                        .ok_or_else(|| self.computed(span))?;
                    self.value(&item.expr)?;
                    self.text.push(',');
                }
                self.text.push(']');
            }
            Expr::Object(object) => {
                self.put(span, &'{');
                for property in &object.props {
                    let entry = property
                        .as_prop()
                        .and_then(|property| property.as_key_value())
                        .ok_or_else(|| self.computed(property.span()))?;
                    let key = match &entry.key {
                        PropName::Ident(name) => name.sym.to_string(),
                        PropName::Str(name) => name.value.to_string_lossy().into_owned(),
                        other => return Err(self.computed(other.span())),
                    };
                    self.put(entry.key.span(), &format_args!("{}: ", quoted(&key)));
                    self.value(&entry.value)?;
                    self.text.push(',');
                }
                self.text.push('}');
            }
            _ => return Err(self.computed(span)),
        }
        Ok(())
    }

    fn put(&mut self, span: Span, part: &dyn std::fmt::Display) {
        let line = self.lines.number(span).max(self.line);
        self.text +=
            &format!("{}{part}", "\n ".repeat(line - std::mem::replace(&mut self.line, line)));
    }

    fn computed(&self, span: Span) -> Error {
        fault(
            &self.lines.place(span),
            "a manifest holds only literals, as it is read without running the script",
        )
        .hint("Write the value out here.")
    }
}

/// YAML forbids some characters that JSON leaves as they are.
fn quoted(text: &str) -> String {
    let escaped = |character: char| match character {
        ' '..='~' if !matches!(character, '"' | '\\') => character.into(),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}
