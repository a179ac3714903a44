//! Reads one module: its imports, its manifest, and its code without types.

use std::sync::mpsc;

use refrain_language::{Manifest, Result, shorten};
use swc_common::errors::{DiagnosticBuilder, Emitter, Handler};
use swc_common::sync::Lrc;
use swc_common::{FileName, GLOBALS, Globals, SourceMap, Span, Spanned};
use swc_ecma_ast::{EsVersion, ModuleDecl};
use swc_ecma_parser::{Syntax, parse_file_as_module};

use super::{fault, manifest};
use crate::internal;

const MAX_NESTING: usize = 500;

pub(super) struct Module {
    pub code: String,
    /// The place and the specifier of each.
    pub imports: Vec<(String, String)>,
    pub manifest: Option<Manifest>,
}

/// A module's text, which knows the line of each of its parts.
pub(super) struct Lines<'a> {
    pub path: &'a str,
    map: Lrc<SourceMap>,
}

impl Lines<'_> {
    pub fn number(&self, span: Span) -> usize {
        self.map.lookup_char_pos(span.lo).line
    }

    pub fn column(&self, span: Span) -> usize {
        self.map.lookup_char_pos(span.lo).col.0 + 1
    }

    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.path, self.number(span))
    }
}

pub(super) fn module(path: &str, text: &str, is_entry: bool) -> Result<Module> {
    let mut depth = 0usize;
    for byte in text.bytes() {
        depth = (depth + usize::from(b"([{".contains(&byte)))
            .saturating_sub(usize::from(b")]}".contains(&byte)));
        if depth > MAX_NESTING {
            return Err(fault(path, format!("its brackets nest more than {MAX_NESTING} deep")));
        }
    }
    on_deep_stack(path, text, || read(path, text, is_entry))
}

/// The parser recurses for each operator of a chain too, so its stack must grow with the text.
pub(super) fn on_deep_stack<T: Send>(
    path: &str,
    text: &str,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let thread = std::thread::Builder::new().stack_size((64 << 20) + 4096 * text.len());
    std::thread::scope(|scope| {
        let reading = thread.spawn_scoped(scope, || GLOBALS.set(&Globals::new(), work));
        reading.map_err(internal)?.join().map_err(|_| fault(path, "it cannot be parsed"))?
    })
}

fn read(path: &str, text: &str, is_entry: bool) -> Result<Module> {
    // However a file was saved, it compiles to the same bytes.
    let text = &text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let is_typed = path.to_ascii_lowercase().ends_with("ts");
    let code = if is_typed { without_types(path, text)? } else { text.to_owned() };
    let (tree, lines) = syntax_tree(path, &code)?;
    let declarations: Vec<_> = tree.body.iter().filter_map(|item| item.as_module_decl()).collect();
    let sources = declarations.iter().filter_map(|declaration| match declaration {
        ModuleDecl::Import(import) => Some(&import.src),
        ModuleDecl::ExportAll(export) => Some(&export.src),
        ModuleDecl::ExportNamed(export) => export.src.as_ref(),
        _ => None,
    });
    let imports = sources
        .map(|source| (lines.place(source.span), source.value.to_string_lossy().into_owned()))
        .collect();
    Ok(Module {
        code,
        imports,
        manifest: is_entry.then(|| manifest::read(&declarations, &lines)).transpose()?,
    })
}

pub(super) fn syntax_tree<'a>(
    path: &'a str,
    code: &str,
) -> Result<(swc_ecma_ast::Module, Lines<'a>)> {
    let lines = Lines { path, map: Lrc::default() };
    let file = lines.map.new_source_file(FileName::Anon.into(), code.to_owned());
    let mut errors = Vec::new();
    let parsed =
        parse_file_as_module(&file, Syntax::default(), EsVersion::latest(), None, &mut errors);
    let tree = parsed
        .and_then(|tree| errors.into_iter().next().map_or(Ok(tree), Err))
        .map_err(|error| fault(&lines.place(error.span()), shorten(&error.kind().msg(), 200)))?;
    Ok((tree, lines))
}

/// Types become spaces, so that every line and column stays where it was.
fn without_types(path: &str, text: &str) -> Result<String> {
    struct Collect(mpsc::Sender<(Option<Span>, String)>);
    impl Emitter for Collect {
        fn emit(&mut self, diagnostic: &mut DiagnosticBuilder<'_>) {
            let _ = self.0.send((diagnostic.span.primary_span(), diagnostic.message()));
        }
    }
    let (lines, (sender, problems)) = (Lines { path, map: Lrc::default() }, mpsc::channel());
    let handler = Handler::with_emitter(true, false, Box::new(Collect(sender)));
    let options = swc_ts_fast_strip::Options { module: Some(true), ..Default::default() };
    swc_ts_fast_strip::operate(&lines.map, &handler, text.to_owned(), options).map(|stripped| stripped.code).map_err(|error| {
        let (span, message) = problems.try_recv().unwrap_or((None, error.message));
        let fault = fault(&span.map_or(path.to_owned(), |span| lines.place(span)), shorten(&message, 200));
        match error.code {
            swc_ts_fast_strip::ErrorCode::UnsupportedSyntax => {
                fault.hint("Types are only erased. Write this as plain JavaScript, as `erasableSyntaxOnly` asks.")
            }
            _ => fault,
        }
    })
}
