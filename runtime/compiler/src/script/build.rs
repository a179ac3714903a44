//! Packs a JavaScript or TypeScript macro with the engine that runs it. None of its code runs here.

mod lint;
mod manifest;
mod parse;
mod surface;

use std::collections::BTreeMap;

pub use lint::ScriptProblem;
use refrain_language::{Code, Error, Manifest, Result, shorten};

use super::{Script, candidates};
use crate::section::{SCRIPT, attach};
use crate::{Built, internal};

/// The same bytes for every script, so that its native code is compiled once.
const ENGINE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/engine.wasm"));

/// The API, which is packed with each script.
const LIBRARY: &[(&str, &str)] = &[
    ("refrain", include_str!("../../javascript/index.js")),
    ("refrain:main", include_str!("../../javascript/main.js")),
    ("refrain:host", include_str!("../../javascript/host.js")),
    ("refrain:surface", include_str!("../../javascript/surface.js")),
    (
        "refrain:surface.json",
        concat!("export default ", include_str!("../../javascript/surface.json")),
    ),
    ("refrain:target", include_str!("../../javascript/target.js")),
    ("refrain:locator", include_str!("../../javascript/locator.js")),
    ("refrain:input", include_str!("../../javascript/input.js")),
    ("refrain:response", include_str!("../../javascript/response.js")),
    ("refrain:poll", include_str!("../../javascript/poll.js")),
    ("refrain:page", include_str!("../../javascript/page.js")),
    ("refrain:values", include_str!("../../javascript/values.js")),
    ("refrain:expect", include_str!("../../javascript/expect.js")),
];

const MAX_MODULE_BYTES: usize = 512 << 10;
const MAX_MODULES: usize = 200;

/// `read` gives the text at a path from the entry's folder, or `None` if there is no such file.
pub fn build_script(
    entry: &str,
    mut read: impl FnMut(&str) -> Result<Option<String>>,
) -> Result<Built> {
    let mut script = Script { entry: entry.to_owned(), modules: BTreeMap::new() };
    let mut declared = None;
    // Where each import stands, and the paths that it may mean.
    let mut wanted = vec![(entry.to_owned(), vec![entry.to_owned()])];
    while let Some((place, paths)) = wanted.pop() {
        if paths.iter().any(|path| script.modules.contains_key(path)) {
            continue;
        }
        let found = paths.iter().find_map(|path| read(path).transpose().map(|text| (path, text)));
        let (path, text) =
            found.ok_or_else(|| fault(&place, format!("there is no file {}", paths[0])))?;
        let text = text?;
        if text.len() > MAX_MODULE_BYTES || script.modules.len() == MAX_MODULES {
            let limit = format!(
                "a script has at most {MAX_MODULES} modules, of {} KiB each",
                MAX_MODULE_BYTES >> 10
            );
            return Err(fault(path, limit));
        }
        let module = parse::module(path, &text, path == entry)?;
        for (place, specifier) in
            module.imports.into_iter().filter(|(_, specifier)| specifier != "refrain")
        {
            if !specifier.starts_with('.') {
                return Err(fault(&place, format!("`{}` cannot be imported", shorten(&specifier, 60)))
                    .hint("A script imports `refrain` and its own files. The sandbox has no Node.js; bundle a package into a file."));
            }
            wanted.push((place, candidates(path, &specifier)));
        }
        declared = declared.or(module.manifest);
        script.modules.insert(path.clone(), module.code);
    }
    script.modules.extend(LIBRARY.iter().map(|(path, code)| (path.to_string(), code.to_string())));
    let mut component = ENGINE.to_vec();
    attach(&mut component, SCRIPT, &serde_json::to_vec(&script).map_err(internal)?);
    Ok(Built { component, manifest: declared.ok_or_else(|| internal("the entry was not read"))? })
}

impl Script {
    /// The uses of the API that would fail at run time, as far as the source shows them.
    pub fn lint(&self, manifest: &Manifest) -> Result<Vec<ScriptProblem>> {
        let mut problems = Vec::new();
        for (path, code) in self.own_modules() {
            let check = || lint::module(path, code, path == self.entry, manifest);
            problems.extend(parse::on_deep_stack(path, code, check)?);
        }
        Ok(problems)
    }
}

fn fault(place: &str, message: impl std::fmt::Display) -> Error {
    Error::new(Code::Flow, format!("{place}: {message}"))
}
