//! The modules of a JavaScript or TypeScript macro, as its component holds them.

#[cfg(feature = "scripts")]
pub(crate) mod build;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A script's modules, with their types removed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    entry: String,
    /// By their paths from the entry's folder.
    modules: BTreeMap<String, String>,
}

impl Script {
    /// The path of the module that an import names.
    pub fn resolve(&self, referrer: &str, specifier: &str) -> Option<String> {
        let candidates = match specifier {
            "refrain:entry" => vec![self.entry.clone()],
            _ if specifier.starts_with('.') => candidates(referrer, specifier),
            _ => vec![specifier.to_owned()],
        };
        candidates.into_iter().find(|path| self.modules.contains_key(path))
    }

    pub fn entry(&self) -> &str {
        &self.entry
    }

    /// The path and the text of each module that is not part of Refrain's library.
    pub fn own_modules(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = self.modules.iter().filter(|(path, _)| is_script(path) || **path == self.entry);
        own.map(|(path, text)| (path.as_str(), text.as_str()))
    }

    pub fn load(&self, path: &str) -> Option<&str> {
        self.modules.get(path).map(String::as_str)
    }
}

/// Whether a file of this name is a script.
pub fn is_script(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| {
        ["js", "mjs", "ts", "mts"].contains(&&*ending.to_ascii_lowercase())
    })
}

/// TypeScript writes `./x` or `./x.js` for `x.ts`.
fn candidates(referrer: &str, specifier: &str) -> Vec<String> {
    let mut parts: Vec<_> = referrer.split('/').collect();
    parts.pop();
    for part in specifier.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    let path = parts.join("/");
    match path.strip_suffix(".js") {
        Some(stem) => vec![path.clone(), format!("{stem}.ts")],
        None if is_script(&path) => vec![path],
        None => vec![format!("{path}.ts"), format!("{path}.js")],
    }
}
