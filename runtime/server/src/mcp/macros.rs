//! The tool `macro`. Whatever an agent compiles or saves needs a person's grant before it runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use refrain_host::session::command::{
    ContinueArguments, PageCommand, RecordingOptions, ToolCommand,
};
use refrain_host::session::recording::named_values;
use refrain_host::source::{Loader, Source, has_ending, origin_folder};
use refrain_host::{FlowFile, Host, LibraryEntry, Macro, describe, files};
use refrain_language::template::{is_name, text_of};
use refrain_language::{Error, Result, format, shorten};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::Agent;
use super::folder::AgentFolder;
use super::handler::ToolCall;
use super::reply::{ToolReply, for_agent};
use crate::skill;

/// What the library has as the origin of an agent's macro.
pub const ORIGIN: &str = "an agent, over MCP";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    op: Operation,
    /// In the library
    name: Option<String>,
    /// A .yaml flow or a .js or .ts script, in your folder
    file: Option<String>,
    source: Option<String>,
    #[serde(default)]
    params: JsonObject,
    /// To resume
    run: Option<String>,
    rehearse: Option<bool>,
    /// For run: pause at a failure, to mend it and continue
    #[serde(default)]
    keep_open: bool,
    target: Option<String>,
    #[serde(default)]
    recorded: bool,
    replace: Option<usize>,
    #[serde(default)]
    skip: bool,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Operation {
    Record,
    Stop,
    Lint,
    Compile,
    Save,
    List,
    Run,
    Resume,
    Continue,
    Export,
}

#[derive(Clone)]
pub struct Runnable {
    pub name: String,
    pub code: Macro,
    /// What the manifest's own files are relative to.
    pub files_from: PathBuf,
    /// A person put it in the library.
    pub is_persons: bool,
    /// Its source, if that is a flow in the agent's folder.
    pub flow: Option<FlowFile>,
}

impl Runnable {
    pub fn of_library(host: &Host, name: &str, folder: &AgentFolder) -> Result<Self> {
        let entry = host.store.library_entry(name)?;
        Ok(Self {
            code: host.store.library_macro(&entry)?,
            files_from: origin_folder(&entry).unwrap_or(folder.path()).into(),
            is_persons: entry.origin != ORIGIN,
            name: entry.name,
            flow: None,
        })
    }
}

fn needed<'a>(value: &'a Option<String>, key: &str) -> Result<&'a str> {
    value.as_deref().ok_or_else(|| Error::input(format!("this op needs `{key}`")))
}

impl Agent {
    pub(super) async fn with_macro(
        self: &Arc<Self>,
        arguments: Arguments,
        call: &ToolCall,
    ) -> Result<ToolReply> {
        let Arguments { op, name, file, source, params, run, rehearse, keep_open, .. } = &arguments;
        if let Some(source) = source {
            self.folder.write(source_name(needed(file, "file")?)?, source.as_bytes())?;
        }
        match op {
            Operation::Record => {
                self.check_may_record()?;
                self.record(ToolCommand::RecordingStart, None, call).await
            }
            Operation::Stop => {
                let file = source_name(needed(file, "file")?)?;
                // Check first, so that an unwritable file does not lose the recording.
                self.folder.check_writable(file)?;
                let params: Vec<_> = params
                    .iter()
                    .map(|(name, value)| format!("{name}={}", text_of(value)))
                    .collect();
                named_values(&params)?;
                let no_rehearsal = *rehearse == Some(false);
                let options = RecordingOptions { params, no_rehearsal, ..Default::default() };
                let stop =
                    ToolCommand::RecordingStop { output: Some(file.into()), options, force: false };
                self.record(stop, Some(file), call).await
            }
            Operation::Lint => self.lint(needed(file, "file")?),
            Operation::Compile => {
                let (file, code) = (needed(file, "file")?, self.build(needed(file, "file")?)?.code);
                let built = Path::new(file).with_extension("wasm").to_string_lossy().into_owned();
                self.folder.write(&built, code.bytes())?;
                let mut output =
                    ToolReply::of(format!("compiled {built}, {} bytes", code.bytes().len()));
                output.quote_all(describe::summary(&code));
                Ok(output)
            }
            Operation::Save => self.save(self.build(needed(file, "file")?)?, name.as_deref()),
            Operation::List => self.list(),
            Operation::Run => match (name, file) {
                (Some(name), None) => {
                    self.run(self.of_library(name)?, params, *keep_open, call).await
                }
                (None, Some(file)) => self.run(self.build(file)?, params, *keep_open, call).await,
                _ => Err(Error::input("run needs either `name` or `file`")),
            },
            Operation::Resume => self.resume(needed(run, "run")?, call).await,
            Operation::Continue => {
                let Arguments { target, recorded, replace, skip, .. } = arguments;
                self.carry_on(ContinueArguments { target, recorded, replace, skip }, call).await
            }
            Operation::Export => {
                let Runnable { name, code, .. } = self.of_library(needed(name, "name")?)?;
                let files = skill::files(&name, &code);
                files.iter().try_for_each(|(path, bytes)| self.folder.write(path, bytes))?;
                Ok(ToolReply::of(format!(
                    "exported {}",
                    self.folder.path().join(&files[0].0).display()
                )))
            }
        }
    }

    fn of_library(&self, name: &str) -> Result<Runnable> {
        let found = Runnable::of_library(&self.host, name, &self.folder);
        found.map_err(|error| error.hint("`macro` with op: list shows the library."))
    }

    async fn record(
        &self,
        command: ToolCommand,
        file: Option<&str>,
        call: &ToolCall,
    ) -> Result<ToolReply> {
        let (mut view, mut output) = (self.view.lock().await, ToolReply::default());
        let reply =
            self.command(PageCommand::Tools(command), None, &mut view, &mut output, call).await?;
        let Some((file, flow)) = file.zip(reply.flow) else {
            output.lead("recording");
            return Ok(output);
        };
        self.folder.write(file, described(&flow, self.state.get().goal).as_bytes())?;
        output.lead(format!(
            "saved {} steps to {file}",
            reply.fields.get("steps").unwrap_or(&json!(0))
        ));
        for title in ["params", "gates", "allow", "drop", "outputs"] {
            let items = reply
                .fields
                .get(title)
                .and_then(|items| items.as_array())
                .filter(|items| !items.is_empty());
            output.quote_all(items.map(|items| {
                format!("{title}: {}", items.iter().map(text_of).collect::<Vec<_>>().join(", "))
            }));
        }
        let rehearsal = reply.fields.get("rehearsal").and_then(|own| own["summary"].as_array());
        output.quote_all(rehearsal.into_iter().flatten().map(text_of));
        Ok(output)
    }

    fn build(&self, file: &str) -> Result<Runnable> {
        let (path, loader) = (self.folder.existing(file)?, Loader::of_agent(&self.host.store));
        let source = loader.load(file.as_ref(), files::read(&path)?).map_err(for_agent)?;
        let source = Source { path, ..source };
        let (flow, code) =
            (FlowFile::of(&source), source.code.found_at(self.folder.path().join(file)));
        let name = Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let runnable =
            Runnable { name, code, files_from: self.folder.path().into(), is_persons: false, flow };
        self.check_reach(&runnable.code, false).map(|()| runnable)
    }

    fn lint(&self, file: &str) -> Result<ToolReply> {
        let is_flow = ["yaml", "yml"].iter().any(|ending| has_ending(file.as_ref(), ending));
        let text = files::text_of(file.as_ref(), files::read(&self.folder.existing(file)?)?)?;
        let problems = if is_flow { format::lint(&text) } else { format::Problems::default() };
        let mut output = match problems.has_errors() {
            true => Error::new(refrain_language::Code::Flow, format!("{file} has errors")).into(),
            false => self.build(file).map(|_| ToolReply::of("ok"))?,
        };
        output.quote_all(problems.items.iter().map(|problem| {
            let (kind, hint) =
                (if problem.is_warning { "warning" } else { "error" }, problem.hint.as_deref());
            format!(
                "{}:{} {kind}: {}. {}",
                problem.line,
                problem.column,
                problem.message,
                hint.unwrap_or_default()
            )
        }));
        Ok(output)
    }

    fn save(&self, runnable: Runnable, name: Option<&str>) -> Result<ToolReply> {
        let (store, name) = (&self.host.store, name.unwrap_or(&runnable.name));
        if !is_name(name) {
            return Err(Error::input(format!("`{}` cannot name a macro", shorten(name, 64)))
                .hint("Give `name`, with up to 64 letters, digits, `_` and `-`."));
        }
        let is_taken = |entry: &LibraryEntry| entry.name == name && entry.origin != ORIGIN;
        if store.library()?.iter().any(is_taken) || self.exposed.contains_key(name) {
            return Err(
                Error::input(format!("`{name}` is a person's macro")).hint("Give another `name`.")
            );
        }
        store.add_to_library(name, ORIGIN, &runnable.code)?;
        let is_granted = store.ungranted(&runnable.code)?.is_empty();
        Ok(ToolReply::of(format!(
            "saved {name}{}",
            if is_granted { "" } else { ". Its first run asks for a grant." }
        )))
    }
}

/// Puts the agent's goal under the name of a recorded flow. A JSON string is valid YAML.
fn described(flow: &str, goal: Option<String>) -> String {
    let end = flow.find("\nname: ").and_then(|at| Some(at + 1 + flow[at + 1..].find('\n')?));
    let Some((end, goal)) = end.zip(goal) else { return flow.to_owned() };
    let goal = refrain_language::printable(&goal.split_whitespace().collect::<Vec<_>>().join(" "));
    format!("{}\ndescription: {}{}", &flow[..end], json!(goal), &flow[end..])
}

fn source_name(file: &str) -> Result<&str> {
    match ["yaml", "yml", "js", "ts"].iter().any(|ending| has_ending(file.as_ref(), ending)) {
        true => Ok(file),
        false => Err(Error::input("`file` must end in .yaml, .js or .ts")),
    }
}
