//! `lint`, `compile` and `inspect`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use refrain_compiler::{ScriptProblem, build_wasm, has_manifest, is_script, unpack};
use refrain_host::origin::Origin;
use refrain_host::source::LoadContext;
use refrain_host::{Macro, describe};
use refrain_language::{Code, Error, Result, format};
use refrain_recorder::import;
use serde_json::json;

use crate::output::Output;
use crate::source::{self, Loader};
use crate::{files, trust};

#[derive(Args)]
pub struct Lint {
    /// A flow, or a script
    flow: PathBuf,
}

#[derive(Args)]
pub struct Compile {
    /// A flow, a script, or WebAssembly from another toolchain
    source: PathBuf,
    /// Where to write the macro [default: the source's path, ending in .wasm or .macro.wasm]
    #[arg(short, long, value_name = "MACRO")]
    output: Option<PathBuf>,
    /// The manifest for WebAssembly whose code declares none, written as a flow's header is
    #[arg(long, value_name = "FILE")]
    manifest: Option<PathBuf>,
}

#[derive(Args)]
pub struct Inspect {
    /// A macro, its source, its name in the library, or an https:// or oci:// address
    #[arg(value_name = "MACRO")]
    origin: String,
}

impl Lint {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let bytes = files::read(&self.flow)?;
        if source::is_wasm(&self.flow, &bytes) {
            return Err(Error::input(format!(
                "{} is compiled, and this needs a flow",
                self.flow.display()
            ))
            .hint("`refrain inspect` shows what a macro asks for."));
        }
        let text = files::text_of(&self.flow, bytes)?;
        let is_flow = !is_script(&self.flow.to_string_lossy()) && !import::is_recording(&text);
        let problems = if is_flow { format::lint(&text) } else { format::Problems::default() };
        output.show_problems(&problems, &self.flow, &text);
        let describe = |problem: &format::Problem| {
            let severity = if problem.is_warning { "warning" } else { "error" };
            json!({ "severity": severity, "line": problem.line, "column": problem.column, "message": problem.message, "hint": problem.hint })
        };
        let fields = json!({ "problems": problems.items.iter().map(describe).collect::<Vec<_>>() });
        if !problems.has_errors() {
            // A script's faults, and those of the macros that a flow calls, show only as it is built.
            let code = Loader::local(output).load(&self.flow, text.into_bytes())?.code;
            if let Some(script) = unpack(code.bytes())?.script
                && let Some(failure) = report(&script.lint(code.manifest())?, output)
            {
                return Ok(failure);
            }
            return Ok(output.succeed(fields, [format!("{} has no errors.", self.flow.display())]));
        }
        let error = problems.to_error(&self.flow.to_string_lossy());
        Ok(if output.is_json {
            output.fail_with(&error, fields)
        } else {
            ExitCode::from(error.code.exit_status())
        })
    }
}

/// Shows a script's problems, if it has any.
fn report(problems: &[ScriptProblem], output: Output) -> Option<ExitCode> {
    let placed = |ScriptProblem { file, line, column, error, .. }: &ScriptProblem| Error {
        code: Code::Flow,
        message: format!("{file}:{line}:{column}: {}", error.message),
        hint: error.hint.clone(),
    };
    if !output.is_json {
        return problems
            .iter()
            .map(|problem| output.fail(&placed(problem)))
            .reduce(|first, _| first);
    }
    let describe = |ScriptProblem { file, line, column, error, .. }: &ScriptProblem| json!({ "severity": "error", "file": file, "line": line, "column": column, "message": error.message, "hint": error.hint });
    let fields = json!({ "problems": problems.iter().map(describe).collect::<Vec<_>>() });
    Some(output.fail_with(&placed(problems.first()?), fields))
}

impl Compile {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let bytes = files::read(&self.source)?;
        let (code, ending) = match (source::is_wasm(&self.source, &bytes), &self.manifest) {
            (true, _) => (self.finish(&bytes, output)?, "macro.wasm"),
            (false, None) => (Loader::local(output).load(&self.source, bytes)?.code, "wasm"),
            (false, Some(_)) => {
                return Err(Error::input("a flow or a script holds its own manifest")
                    .hint("Leave out --manifest."));
            }
        };
        let path = self.output.unwrap_or_else(|| self.source.with_extension(ending));
        if files::is_same(&path, &self.source) {
            return Err(Error::input("the macro would replace its own source")
                .hint("Give -o another path, ending in .wasm."));
        }
        let is_granted = crate::open_host()?.store.grant_if_own(&code)?;
        files::write(&path, code.bytes(), 0o666)?;
        let line = format!(
            "Compiled {} ({} bytes, sha256:{})",
            path.display(),
            code.bytes().len(),
            code.digest()
        );
        let fields = json!({ "path": path.to_string_lossy(), "bytes": code.bytes().len(), "digest": code.digest(), "granted": is_granted });
        Ok(output.succeed(
            fields,
            [line].into_iter().chain((!is_granted).then(|| trust::WILL_ASK.into())),
        ))
    }

    fn finish(&self, wasm: &[u8], output: Output) -> Result<Macro> {
        if has_manifest(wasm) {
            return Err(Error::input(format!("{} is compiled already", self.source.display()))
                .hint("Run it with `refrain run`."));
        }
        let manifest = self.manifest.as_ref().map(|path| {
            let text = files::text_of(path, files::read(path)?)?;
            format::parse_header(&text).map_err(|problems| {
                output.show_problems(&problems, path, &text);
                problems.to_error(&path.to_string_lossy())
            })
        });
        let built = build_wasm(wasm, manifest.transpose()?)
            .map_err(|error| source::about(&self.source, error))?;
        // A toolchain's output lies deep in its build folder, so paths are relative to the manifest or the current folder.
        Loader::local(output).finish(built, self.manifest.as_deref().unwrap_or("manifest".as_ref()))
    }
}

impl Inspect {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let code = Origin::parse(&self.origin)?.read(output)?;
        let fields = json!({ "digest": code.digest(), "bytes": code.bytes().len(), "manifest": code.manifest(), "signer": code.signer(), "source": code.listing() });
        let signature = describe::signature(&crate::open_host()?.store, &code)?;
        Ok(output.succeed(
            fields,
            [describe::summary(&code), vec![signature], describe::source(&code)].concat(),
        ))
    }
}
