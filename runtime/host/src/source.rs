//! Reads what a person names to run: a flow, a script, another tool's recording, a macro, or a name
//! in the library.

use std::path::{Path, PathBuf};

use refrain_compiler::{Built, build_flow, build_script, is_script};
use refrain_language::template::is_name;
use refrain_language::{Code, Error, Flow, Result, Statement, format};
use refrain_recorder::import::{self, Imported, Note};

use crate::files::{folder_of, read, text_of};
use crate::{LibraryEntry, Macro, Store};

pub struct Source {
    pub path: PathBuf,
    pub code: Macro,
    /// The flow's text, if it is one.
    pub text: Option<String>,
    /// What the manifest's own files are relative to.
    pub folder: PathBuf,
}

/// What a [`Loader`] needs from its caller.
pub trait LoadContext: Copy {
    /// Called only if a macro of the library is named.
    fn store(self) -> Result<Store>;
    fn show_problems(self, _problems: &format::Problems, _path: &Path, _text: &str) {}
    fn show_note(self, _note: &Note) {}
}

/// It shows nothing.
impl LoadContext for &Store {
    fn store(self) -> Result<Store> {
        Ok(self.clone())
    }
}

/// Reads one macro, and those that it calls.
pub struct Loader<C> {
    context: C,
    /// How many callers it has above it.
    depth: usize,
    /// It was fetched or an agent wrote it, so it needs a grant and can name no file on this machine.
    is_remote: bool,
    may_call_library: bool,
}

impl Source {
    pub fn read(path: &Path, context: impl LoadContext) -> Result<Self> {
        Loader::local(context).named(Path::new(""), path)
    }
}

impl<C: LoadContext> Loader<C> {
    pub fn local(context: C) -> Self {
        Self { context, depth: 0, is_remote: false, may_call_library: false }
    }

    pub fn remote(context: C) -> Self {
        Self { is_remote: true, ..Self::local(context) }
    }

    pub fn of_agent(context: C) -> Self {
        Self { may_call_library: true, ..Self::remote(context) }
    }

    /// A bare name is looked up in the library first, so that a stray file cannot stand in for a macro.
    fn named(&self, folder: &Path, name: &Path) -> Result<Source> {
        let path = folder.join(name);
        if let Some(name) = name.to_str().filter(|name| is_name(name)) {
            let store = self.context.store()?;
            match store.library_entry(name) {
                Ok(entry) => {
                    let folder = origin_folder(&entry).unwrap_or(Path::new(".")).to_owned();
                    return Ok(Source {
                        path,
                        code: store.library_macro(&entry)?,
                        text: None,
                        folder,
                    });
                }
                Err(error) if !path.is_file() || error.code != Code::Input => return Err(error),
                Err(_) => {}
            }
        }
        self.load(&path, read(&path)?)
    }

    /// `bytes` are the content of `path`.
    pub fn load(&self, path: &Path, bytes: Vec<u8>) -> Result<Source> {
        let source = |code, text| Source {
            path: path.to_owned(),
            code,
            text,
            folder: folder_of(path).to_owned(),
        };
        if is_wasm(path, &bytes) {
            return Ok(source(
                Macro::from_component(bytes).map_err(|error| about(path, error))?,
                None,
            ));
        }
        let (text, name) =
            (text_of(path, bytes)?, path.file_name().unwrap_or_default().to_string_lossy());
        let own = |code: Macro| if self.is_remote { code } else { code.own() };
        if is_script(&name) {
            let built = build_script(&name, |module| match folder_of(path).join(module) {
                _ if module == name => Ok(Some(text.clone())),
                file if file.is_file() && !self.is_remote => text_of(&file, read(&file)?).map(Some),
                _ => Ok(None),
            })?;
            let code = self.finish(built, path)?.compiled_from(path, &text, Vec::new());
            return Ok(source(own(code), None));
        }
        let is_recording = import::is_recording(&text) || has_ending(path, "side");
        let text = if is_recording { self.import(path, &text)? } else { text };
        let flow = Flow::parse(&text).map_err(|problems| {
            self.context.show_problems(&problems, path, &text);
            problems.to_error(&path.to_string_lossy())
        })?;
        let code = self.finish(build_flow(&flow)?, path)?;
        check_calls(&flow, &code).map_err(|error| about(path, error))?;
        if is_recording {
            return Ok(source(own(code), None));
        }
        Ok(source(own(code.compiled_from(path, &text, format::step_lines(&text))), Some(text)))
    }

    /// A recording as the text of a flow, unless a step of it would fail the run halfway.
    fn import(&self, path: &Path, text: &str) -> Result<String> {
        let Imported { flow, notes, .. } =
            import::import(text, None).map_err(|error| about(path, error))?;
        notes.iter().for_each(|note| self.context.show_note(note));
        match notes.iter().find(|note| note.is_unsupported) {
            None => Ok(flow.to_yaml()),
            Some(Note { step, reason, .. }) => Err(about(
                path,
                Error::new(Code::Flow, format!("{step} cannot be carried over: {reason}")),
            )
            .hint("`refrain import` writes a flow in which you can replace it.")),
        }
    }

    /// Packs in the macros that the manifest of `path` lists.
    pub fn finish(&self, built: Built, path: &Path) -> Result<Macro> {
        Macro::from_built(built, |callee| {
            if self.may_call_library {
                let store = self.context.store()?;
                return store.library_macro(&store.library_entry(callee)?);
            }
            if self.is_remote {
                return Err(Error::input("source that was fetched cannot call other macros")
                    .hint("Ask its author for the compiled .wasm."));
            }
            if self.depth == Macro::MAX_DEPTH {
                let message = format!(
                    "macros call each other in a cycle, or more than {} deep",
                    Macro::MAX_DEPTH
                );
                return Err(about(path, Error::input(message)));
            }
            Ok(Self { depth: self.depth + 1, ..*self }
                .named(folder_of(path), Path::new(callee))?
                .code)
        })
    }
}

/// Reports a missing or misspelt parameter of a `call` now, before any earlier step has run.
fn check_calls(flow: &Flow, code: &Macro) -> Result<()> {
    for (number, statement) in (1..).zip(flow.statements()) {
        let Statement::Call { name, with, .. } = statement else { continue };
        let Some(params) = code.callee(name).map(|callee| &callee.manifest().params) else {
            continue;
        };
        let unknown =
            with.iter().map(|(given, _)| given).find(|given| !params.contains_key(*given));
        let missing = params.iter().find(|(wanted, param)| {
            param.is_required() && with.iter().all(|(given, _)| given != *wanted)
        });
        let problem = match (unknown, missing) {
            (Some(given), _) => format!("has no parameter `{given}`"),
            (_, Some((wanted, _))) => format!("needs the parameter `{wanted}`"),
            _ => continue,
        };
        let takes = params.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        return Err(Error::new(Code::Flow, format!("step {number}: the macro `{name}` {problem}"))
            .hint(format!("Under `with`, it takes [{takes}].")));
    }
    Ok(())
}

/// The folder that a macro of the library was added from, if it came from a file.
pub fn origin_folder(entry: &LibraryEntry) -> Option<&Path> {
    Some(Path::new(&entry.origin)).filter(|origin| origin.is_absolute()).map(folder_of)
}

pub fn about(path: &Path, error: Error) -> Error {
    Error { message: format!("{}: {error}", path.display()), ..error }
}

pub fn is_wasm(path: &Path, bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0asm") || has_ending(path, "wasm")
}

pub fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending))
}
