//! Finds the methods and options that the API lacks, by following `page` and `expect` through a module.
//!
//! What it cannot follow, such as a locator that is passed to a function, is checked only at run time.

use std::collections::HashMap;

use refrain_language::key::Chord;
use refrain_language::{Error, Manifest, Result, Target};
use swc_common::{Mark, Span, Spanned};
use swc_ecma_ast::{
    AssignExpr, CallExpr, Callee, DefaultDecl, Expr, ExprOrSpread, ForOfStmt, Id, ImportDecl, Lit,
    MemberExpr, MemberProp, ModuleDecl, ObjectPatProp, Pat, Prop, PropName, VarDeclarator,
};
use swc_ecma_transforms_base::resolver;
use swc_ecma_visit::{Visit, VisitMutWith, VisitWith};

use super::parse::{Lines, syntax_tree};
use super::surface::{ApiType, Signature, check_selector};

/// The argument of the default export.
const CONTEXT: &str = "context";
/// A variable that is only called `page`, and may hold anything.
const LIKELY_PAGE: &str = "likelyPage";
/// What `expect` gives for a subject of unknown type.
const ANY_CHECKS: &str = "anyChecks";
const CHECKS: [&str; 3] = ["locatorChecks", "pageChecks", "valueChecks"];
/// Every object has these.
const INHERITED: &[&str] =
    &["toString", "valueOf", "constructor", "hasOwnProperty", "then", "catch", "finally"];

/// A use of the API that would fail at run time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScriptProblem {
    /// The module's path from the entry's folder.
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub error: Error,
}

struct Linter<'a> {
    lines: Lines<'a>,
    manifest: &'a Manifest,
    /// The name of each variable's type, where it is known.
    types: HashMap<Id, String>,
    problems: Vec<ScriptProblem>,
}

pub(super) fn module(
    path: &str,
    code: &str,
    is_entry: bool,
    manifest: &Manifest,
) -> Result<Vec<ScriptProblem>> {
    let (mut tree, lines) = syntax_tree(path, code)?;
    // It tells apart the variables that share a name.
    tree.visit_mut_with(&mut resolver(Mark::new(), Mark::new(), false));
    let mut linter = Linter { lines, manifest, types: HashMap::new(), problems: Vec::new() };
    let mut declarations = tree.body.iter().filter_map(|item| item.as_module_decl());
    if let Some(parameter) = declarations.find_map(context_parameter).filter(|_| is_entry) {
        linter.bind(parameter, CONTEXT);
    }
    tree.visit_with(&mut linter);
    linter.problems.sort_by_key(|problem| (problem.line, problem.column));
    Ok(linter.problems)
}

fn context_parameter(declaration: &ModuleDecl) -> Option<&Pat> {
    match declaration {
        ModuleDecl::ExportDefaultDecl(export) if let DefaultDecl::Fn(own) = &export.decl => {
            Some(&own.function.params.first()?.pat)
        }
        ModuleDecl::ExportDefaultExpr(export) => export.expr.as_arrow()?.params.first(),
        _ => None,
    }
}

impl Visit for Linter<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        self.infer(expression);
    }

    fn visit_import_decl(&mut self, import: &ImportDecl) {
        if import.src.value == *"refrain" {
            // It exports nothing else.
            let named = import.specifiers.iter().filter_map(|specifier| specifier.as_named());
            self.types.extend(named.map(|specifier| (specifier.local.to_id(), "expect".into())));
        }
    }

    fn visit_var_declarator(&mut self, variable: &VarDeclarator) {
        variable.name.visit_with(self);
        if let Some(value) = &variable.init {
            // Even an unknown value shows that this `page` is no parameter.
            let found = self.infer(value).unwrap_or_default();
            self.bind(&variable.name, &found);
        }
    }

    fn visit_assign_expr(&mut self, assignment: &AssignExpr) {
        assignment.right.visit_with(self);
        if let Some(variable) = assignment.left.as_ident() {
            self.types.remove(&variable.to_id());
        }
    }

    fn visit_for_of_stmt(&mut self, statement: &ForOfStmt) {
        let has_locators = self.infer(&statement.right).is_some_and(|found| found == "locators");
        if let Some(variable) = statement.left.as_var_decl().and_then(|own| own.decls.first()) {
            self.bind(&variable.name, if has_locators { "locator" } else { "" });
        }
        statement.body.visit_with(self);
    }
}

impl Linter<'_> {
    fn bind(&mut self, pattern: &Pat, type_name: &str) {
        if let Pat::Ident(variable) = pattern {
            self.types.insert(variable.to_id(), type_name.to_owned());
        }
        for property in pattern.as_object().into_iter().flat_map(|object| &object.props) {
            match property {
                ObjectPatProp::Assign(own) => {
                    let found = property_type(type_name, &own.key.sym);
                    self.types.extend(found.map(|found| (own.key.to_id(), found)));
                }
                ObjectPatProp::KeyValue(own) => {
                    if let Some(found) =
                        key_of(&own.key).and_then(|key| property_type(type_name, key))
                    {
                        self.bind(&own.value, &found);
                    }
                }
                ObjectPatProp::Rest(_) => {}
            }
        }
    }

    /// Checks an expression, and gives the name of its type. A promise counts as its value.
    fn infer(&mut self, expression: &Expr) -> Option<String> {
        match expression {
            Expr::Ident(name) => {
                self.types.get(&name.to_id()).cloned().or_else(|| match &*name.sym {
                    "page" => Some(LIKELY_PAGE.into()),
                    _ => None,
                })
            }
            Expr::Paren(inner) => self.infer(&inner.expr),
            Expr::Await(inner) => self.infer(&inner.arg),
            Expr::Member(member) => self.member(member, None),
            Expr::Call(call @ CallExpr { callee: Callee::Expr(callee), .. }) => {
                let arguments: Vec<_> = call.args.iter().map(|own| self.infer(&own.expr)).collect();
                let found = match &**callee {
                    Expr::Member(member) => self.member(member, Some(&call.args)),
                    other => self.infer(other).filter(|found| found == "expect"),
                };
                match (found.as_deref(), arguments.first().and_then(Option::as_deref)) {
                    (Some("expect"), Some(subject @ ("locator" | "page"))) => {
                        Some(format!("{subject}Checks"))
                    }
                    (Some("expect"), _) => Some(ANY_CHECKS.into()),
                    _ => found,
                }
            }
            other => {
                other.visit_children_with(self);
                None
            }
        }
    }

    /// `arguments` are given if the member is called.
    fn member(
        &mut self,
        member: &MemberExpr,
        arguments: Option<&[ExprOrSpread]>,
    ) -> Option<String> {
        let owner = self.infer(&member.obj);
        let MemberProp::Ident(name) = &member.prop else {
            member.prop.visit_with(self);
            return owner.filter(|owner| owner == "locators").map(|_| "locator".into());
        };
        let (owner, span, name) = (owner?, name.span, &*name.sym);
        if let Some(found) = property_type(&owner, name) {
            return Some(found);
        }
        let api = match &*owner {
            LIKELY_PAGE => ApiType::named("page")?,
            ANY_CHECKS => checks_with(name)?,
            known => ApiType::named(known)?,
        };
        let Some(signature) = api.method(name) else {
            let is_sure = owner != LIKELY_PAGE || (arguments.is_some() && api.leaves_out(name));
            if is_sure && !INHERITED.contains(&name) {
                self.report(span, Err(api.lacks(name)));
            }
            return None;
        };
        let arguments = arguments?;
        if arguments.iter().all(|argument| argument.spread.is_none()) {
            self.check_options(name, &signature, arguments);
            self.check_texts(name, api.is_shorthand(name), arguments);
        }
        if name == "waitForResponse" && self.manifest.responses.is_empty() {
            let error = Error::input("the manifest lists nothing under `responses`")
                .hint("List the request whose response is awaited, as in `responses: [\"GET /api/orders\"]`.");
            self.report(span, Err(error));
        }
        signature.gives
    }

    fn check_options(&mut self, method: &str, signature: &Signature, arguments: &[ExprOrSpread]) {
        let options = arguments.get(signature.arguments).and_then(|own| own.expr.as_object());
        for property in
            options.into_iter().flat_map(|own| &own.props).filter_map(|own| own.as_prop())
        {
            let name = match &**property {
                Prop::Shorthand(name) => Some(&*name.sym),
                Prop::KeyValue(entry) => key_of(&entry.key),
                _ => None,
            };
            self.report(
                property.span(),
                name.map_or(Ok(()), |name| signature.check_option(method, name)),
            );
        }
    }

    /// Checks the selectors, roles and keys that are written out.
    fn check_texts(&mut self, method: &str, is_shorthand: bool, arguments: &[ExprOrSpread]) {
        for (index, argument) in arguments.iter().enumerate() {
            let Expr::Lit(Lit::Str(literal)) = &*argument.expr else { continue };
            let text = literal.value.to_string_lossy();
            let result = match (method, index) {
                (_, 0) if is_shorthand => check_selector(&text),
                ("locator" | "frameLocator" | "waitForSelector", 0) => check_selector(&text),
                ("getByRole", 0) => Target::new(&*text, Some("")).validate(),
                ("press" | "down" | "up", _) => text.parse::<Chord>().map(drop),
                _ => Ok(()),
            };
            self.report(literal.span, result);
        }
    }

    fn report(&mut self, span: Span, result: Result<()>) {
        let Err(error) = result else { return };
        let (line, column) = (self.lines.number(span), self.lines.column(span));
        self.problems.push(ScriptProblem { file: self.lines.path.to_owned(), line, column, error });
    }
}

fn property_type(owner: &str, name: &str) -> Option<String> {
    match (owner, name) {
        (CONTEXT, "page" | "expect") => Some(name.to_owned()),
        (ANY_CHECKS, "not") => Some(ANY_CHECKS.into()),
        (LIKELY_PAGE, _) => property_type("page", name),
        _ => ApiType::named(owner)?.properties.get(name).cloned(),
    }
}

/// The checks that have this matcher, or else know what to use for it.
fn checks_with(matcher: &str) -> Option<&'static ApiType> {
    let all = || CHECKS.into_iter().filter_map(ApiType::named);
    let having = all().find(|checks| checks.method(matcher).is_some());
    having.or_else(|| all().find(|checks| checks.leaves_out(matcher))).or(all().next_back())
}

fn key_of(name: &PropName) -> Option<&str> {
    match name {
        PropName::Ident(name) => Some(&name.sym),
        PropName::Str(name) => name.value.as_str(),
        _ => None,
    }
}
