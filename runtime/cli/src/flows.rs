//! `lint`, `compile` and `inspect`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use refrain_flow::{Error, Result, format};
use refrain_host::Macro;
use serde_json::json;

use crate::output::Output;
use crate::source::{self, Source};

#[derive(Args)]
pub struct Lint {
    flow: PathBuf,
}

#[derive(Args)]
pub struct Compile {
    /// The flow
    source: PathBuf,
    /// Where to write the macro [default: the flow's path, ending in .wasm]
    #[arg(short, long, value_name = "MACRO")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Inspect {
    /// A macro, or a flow
    #[arg(value_name = "MACRO")]
    path: PathBuf,
}

impl Lint {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let text = source::flow_text(&self.flow, source::read(&self.flow)?)?;
        let problems = format::lint(&text);
        source::show(&problems, &self.flow, &text, output);
        let describe = |problem: &format::Problem| {
            let severity = if problem.is_warning { "warning" } else { "error" };
            json!({ "severity": severity, "line": problem.line, "column": problem.column, "message": problem.message, "hint": problem.hint })
        };
        let fields = json!({ "problems": problems.items.iter().map(describe).collect::<Vec<_>>() });
        if !problems.has_errors() {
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

impl Compile {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let Source { code, text, .. } = Source::read(&self.source, output)?;
        if text.is_none() {
            return Err(Error::input(format!("{} is compiled already", self.source.display()))
                .hint("Run it with `refrain run`."));
        }
        let path = self.output.unwrap_or_else(|| self.source.with_extension("wasm"));
        if path
            .canonicalize()
            .is_ok_and(|path| self.source.canonicalize().is_ok_and(|source| source == path))
        {
            return Err(Error::input("the macro would replace its own source")
                .hint("Give -o another path, ending in .wasm."));
        }
        // What a person compiles from source is their own.
        crate::open_host()?.store.grant(&code)?;
        source::write(&path, code.bytes(), 0o666)?;
        let line = format!(
            "Compiled {} ({} bytes, sha256:{})",
            path.display(),
            code.bytes().len(),
            code.digest()
        );
        Ok(output.succeed(json!({ "path": path.to_string_lossy(), "bytes": code.bytes().len(), "digest": code.digest() }), [line]))
    }
}

impl Inspect {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let code = Source::read(&self.path, output)?.code;
        Ok(output.succeed(json!({ "digest": code.digest(), "bytes": code.bytes().len(), "manifest": code.manifest() }), describe(&code)))
    }
}

/// A macro in plain words.
pub fn describe(code: &Macro) -> Vec<String> {
    let manifest = code.manifest();
    let params = manifest.params.iter().map(|(name, param)| {
        let default = param
            .default
            .as_ref()
            .map(|default| format!(", by default “{default}”"))
            .unwrap_or_default();
        format!(
            "{name} ({}{default}){}",
            param.kind.as_str(),
            param.help.as_ref().map(|help| format!(": {help}")).unwrap_or_default()
        )
    });
    let own_words = [
        ("It says of itself", manifest.description.iter().cloned().collect()),
        ("Takes", params.collect()),
        ("Gives", manifest.outputs.clone()),
    ];
    let sections = own_words
        .into_iter()
        .chain(code.requests())
        .filter(|(_, entries): &(_, Vec<_>)| !entries.is_empty());
    let body = sections.flat_map(|(heading, entries)| {
        std::iter::once(format!("{heading}:"))
            .chain(entries.into_iter().map(|entry| format!("  {entry}")))
    });
    [format!("Macro “{}”, sha256:{}", manifest.name, code.digest())]
        .into_iter()
        .chain(body)
        .collect()
}
