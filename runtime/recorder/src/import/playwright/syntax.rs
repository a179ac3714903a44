//! Reads JavaScript or TypeScript as lines that are each a chain of calls. Nothing is evaluated.

use refrain_language::format::limits::MAX_BYTES;
use swc_common::{FileName, GLOBALS, Globals, SourceMap, Span, Spanned};
use swc_ecma_ast::{
    ArrowFunctionBody, Decl, EsVersion, Expr, ExprOrSpread, Lit, ModuleDecl, ModuleItem, PropName,
    PropOrSpread, Stmt, UnaryOp,
};
use swc_ecma_parser::{Syntax, TsSyntax, parse_file_as_module};

const MAX_BRACKETS: usize = 200;
/// What lies deeper among arguments is [`Arg::Other`].
const MAX_DEPTH: usize = 16;

/// One statement.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub number: usize,
    /// The `name` of `const name = …`.
    pub binds: Option<String>,
    /// Empty if it is any other code.
    pub calls: Vec<Call>,
}

/// A part of a chain. `page.goto(url)` has the parts `page` and `goto()`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Call {
    pub name: String,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Arg {
    Text(String),
    Number(f64),
    Flag(bool),
    Regex { source: String, flags: String },
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
    Chain(Vec<Call>),
    Function(Vec<Line>),
    Other,
}

/// Two lines are equal if they say the same, wherever they stand.
impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        (&self.binds, &self.calls) == (&other.binds, &other.calls)
    }
}

impl Line {
    pub fn names(&self) -> Vec<&str> {
        self.calls.iter().map(|call| call.name.as_str()).collect()
    }

    /// The arguments of its last call.
    pub fn args(&self) -> &[Arg] {
        self.calls.last().map_or(&[], |call| &call.args)
    }
}

/// The script's statements, or why it has none.
pub(super) fn parse(text: &str) -> Result<Vec<Line>, String> {
    if text.len() > MAX_BYTES {
        return Err("it is larger than 1 MiB".to_owned());
    }
    let mut depth = 0usize;
    for byte in text.bytes() {
        depth = (depth + usize::from(b"([{".contains(&byte)))
            .saturating_sub(usize::from(b")]}".contains(&byte)));
        if depth > MAX_BRACKETS {
            return Err(format!("its brackets nest more than {MAX_BRACKETS} deep"));
        }
    }
    // The parser recurses for each operator of a chain too, so its stack must grow with the text.
    let thread = std::thread::Builder::new().stack_size((64 << 20) + 4096 * text.len());
    std::thread::scope(|scope| {
        let reading = thread.spawn_scoped(scope, || GLOBALS.set(&Globals::new(), || read(text)));
        let reading = reading.map_err(|error| error.to_string())?;
        reading.join().map_err(|_| "it cannot be parsed".to_owned())?
    })
}

fn read(text: &str) -> Result<Vec<Line>, String> {
    let reader = Reader(SourceMap::default());
    let file = reader.0.new_source_file(FileName::Anon.into(), text.to_owned());
    let (syntax, mut errors) = (Syntax::Typescript(TsSyntax::default()), Vec::new());
    let module = parse_file_as_module(&file, syntax, EsVersion::latest(), None, &mut errors)
        .and_then(|module| errors.into_iter().next().map_or(Ok(module), Err))
        // The parser's own message quotes the code, which may be a password.
        .map_err(|error| {
            format!("line {} is not valid JavaScript or TypeScript", reader.number(error.span()))
        })?;
    Ok(module.body.iter().flat_map(|item| reader.item(item)).collect())
}

struct Reader(SourceMap);

impl Reader {
    fn number(&self, span: Span) -> usize {
        self.0.try_lookup_char_pos(span.lo).map_or(1, |place| place.line)
    }

    fn line(&self, span: Span, calls: Vec<Call>) -> Line {
        Line { number: self.number(span), binds: None, calls }
    }

    fn item(&self, item: &ModuleItem) -> Vec<Line> {
        match item {
            ModuleItem::Stmt(statement) => self.statement(statement, 0),
            ModuleItem::ModuleDecl(ModuleDecl::Import(import)) => {
                let args = vec![Arg::Text(import.src.value.to_string_lossy().into_owned())];
                vec![self.line(item.span(), vec![Call { name: "require()".to_owned(), args }])]
            }
            ModuleItem::ModuleDecl(_) => vec![self.line(item.span(), Vec::new())],
        }
    }

    fn statement(&self, statement: &Stmt, depth: usize) -> Vec<Line> {
        match statement {
            Stmt::Empty(_) => Vec::new(),
            Stmt::Expr(statement) => self.expression(&statement.expr, depth),
            Stmt::Decl(Decl::Var(variables)) => (variables.decls.iter())
                .map(|variable| {
                    let calls = variable.init.as_ref().and_then(|value| self.chain(value, depth));
                    let binds = variable.name.as_ident().map(|name| name.id.sym.to_string());
                    Line { binds, ..self.line(variable.span, calls.unwrap_or_default()) }
                })
                .collect(),
            other => vec![self.line(other.span(), Vec::new())],
        }
    }

    fn expression(&self, expression: &Expr, depth: usize) -> Vec<Line> {
        // `(async () => { … })()` stands for its body.
        let called = expression.as_call().filter(|call| call.args.is_empty());
        let function = called.and_then(|call| call.callee.as_expr()?.as_paren());
        if let Some(Arg::Function(lines)) = function.map(|inner| self.value(&inner.expr, depth)) {
            return lines;
        }
        vec![self.line(expression.span(), self.chain(expression, depth).unwrap_or_default())]
    }

    fn chain(&self, expression: &Expr, depth: usize) -> Option<Vec<Call>> {
        let mut rest = expression.as_await_expr().map_or(expression, |awaited| &awaited.arg);
        let mut calls = Vec::new();
        loop {
            let (named, mark, args) = match rest {
                Expr::Call(call) => {
                    (&**call.callee.as_expr()?, "()", self.values(call.args.iter(), depth))
                }
                other => (other, "", Vec::new()),
            };
            let (name, owner) = match named {
                Expr::Ident(name) => (&name.sym, None),
                Expr::Member(member) => (&member.prop.as_ident()?.sym, Some(&*member.obj)),
                _ => return None,
            };
            calls.push(Call { name: format!("{name}{mark}"), args });
            let Some(owner) = owner else { break };
            rest = owner;
        }
        calls.reverse();
        Some(calls)
    }

    fn values<'a>(&self, items: impl Iterator<Item = &'a ExprOrSpread>, depth: usize) -> Vec<Arg> {
        let value = |item: &ExprOrSpread| match item.spread {
            None => self.value(&item.expr, depth),
            Some(_) => Arg::Other,
        };
        items.map(value).collect()
    }

    fn value(&self, expression: &Expr, depth: usize) -> Arg {
        self.known_value(expression, depth + 1).unwrap_or(Arg::Other)
    }

    fn known_value(&self, expression: &Expr, depth: usize) -> Option<Arg> {
        Some(match expression {
            _ if depth > MAX_DEPTH => return None,
            Expr::Lit(Lit::Str(text)) => Arg::Text(text.value.as_str()?.to_owned()),
            Expr::Tpl(template) if template.exprs.is_empty() => {
                Arg::Text(template.quasis.first()?.cooked.as_ref()?.as_str()?.to_owned())
            }
            Expr::Lit(Lit::Num(number)) => Arg::Number(number.value),
            Expr::Unary(sign) if sign.op == UnaryOp::Minus => {
                Arg::Number(-sign.arg.as_lit()?.as_num()?.value)
            }
            Expr::Lit(Lit::Bool(flag)) => Arg::Flag(flag.value),
            Expr::Lit(Lit::Regex(regex)) => {
                Arg::Regex { source: regex.exp.to_string(), flags: regex.flags.to_string() }
            }
            Expr::Array(array) => Arg::List(self.values(array.elems.iter().flatten(), depth)),
            Expr::Object(object) => Arg::Record(
                object.props.iter().map(|entry| self.entry(entry, depth)).collect::<Option<_>>()?,
            ),
            Expr::Arrow(arrow) => Arg::Function(match &*arrow.body {
                ArrowFunctionBody::Expr(body) => self.expression(body, depth),
                ArrowFunctionBody::FunctionBody(body) => {
                    body.stmts.iter().flat_map(|line| self.statement(line, depth)).collect()
                }
            }),
            other => Arg::Chain(self.chain(other, depth)?),
        })
    }

    fn entry(&self, entry: &PropOrSpread, depth: usize) -> Option<(String, Arg)> {
        let entry = entry.as_prop()?.as_key_value()?;
        let key = match &entry.key {
            PropName::Ident(name) => name.sym.to_string(),
            PropName::Str(name) => name.value.as_str()?.to_owned(),
            _ => return None,
        };
        Some((key, self.value(&entry.value, depth)))
    }
}
