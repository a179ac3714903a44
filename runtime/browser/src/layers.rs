//! Reads this crate's sources, and checks that its imports all point down.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// From the bottom up. A module may import only from those before it.
const LAYERS: &[&str] = &[
    "deadline", "interceptor", "protocol", "relay", "chromium", "context", "locate", "step",
    "checkpoint", "browser", "monitor", "record", "session", "entry",
];

/// The generated types that `protocol` re-exports, for higher layers to store and hand back.
const EXPORTED_CDP_TYPES: &[&str] = &["DragData", "CookieParam"];

/// Each source file's path below `src`, with its text.
fn sources() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut unread, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(path) = unread.pop() {
        let name = path.strip_prefix(&root).unwrap().to_owned();
        if path.is_dir() {
            unread.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        } else if name.extension() == Some("rs".as_ref())
            && !matches!(layer_of(&name), "lib" | "layers")
        {
            sources.push((name, fs::read_to_string(&path).unwrap()));
        }
    }
    assert!(sources.len() > LAYERS.len());
    sources
}

fn layer_of(path: &Path) -> &str {
    path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs")
}

#[test]
fn imports_point_down() {
    let rank = |layer: &str| LAYERS.iter().position(|known| *known == layer);
    // `crate::Name` and `crate::{…}` hide their layer, and so fail too.
    let import = Regex::new(r"\bcrate::(\w*)").unwrap();
    for (path, text) in sources() {
        let own = rank(layer_of(&path)).unwrap_or_else(|| panic!("{path:?} is in no layer"));
        for found in import.captures_iter(&text) {
            let is_below = rank(&found[1]).is_some_and(|other| other <= own);
            assert!(is_below, "{path:?} imports {}, which is not a layer below it", &found[0]);
        }
        let to_root = "super::".repeat(path.iter().count());
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert!(!code.contains(&to_root), "{path:?} leaves its layer by {to_root}");
    }
}

#[test]
fn only_the_protocol_layer_names_cdp_types() {
    let export = Regex::new(r"pub\S* (?:use|type \w+ =) chromiumoxide[^;]*::([^;]*);").unwrap();
    for (path, text) in sources() {
        let is_allowed = layer_of(&path) == "protocol" || !text.contains("chromiumoxide");
        assert!(is_allowed, "{path:?} names a CDP type; add a method to `CdpSession` instead");
        for found in export.captures_iter(&text) {
            assert!(EXPORTED_CDP_TYPES.contains(&&found[1]), "{path:?} exports {}", &found[1]);
        }
    }
}
