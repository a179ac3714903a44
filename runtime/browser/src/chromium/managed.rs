//! The policies by which a machine's administrator forbids what Refrain does with a browser.

use std::path::{Path, PathBuf};

use refrain_language::{Error, Result};
use regex::Regex;

use super::no_browser;

/// Where Linux builds read their mandatory policies. Elsewhere, only the browser's own words tell.
const FOLDERS: &[&str] = &[
    "/etc/chromium/policies/managed",
    "/etc/chromium-browser/policies/managed",
    "/etc/opt/chrome/policies/managed",
];
const HINT: &str = "Ask whoever manages this machine to lift it for the browser that Refrain uses. \
    chrome://policy shows the policies in force.";

/// A policy, the value with which it forbids, and what Chromium then prints as it exits.
const FORBIDDING: [(&str, &str, Option<&str>); 3] = [
    ("RemoteDebuggingAllowed", "false", Some("remote debugging is disallowed by the system admin")),
    ("HeadlessMode", "2", Some("Headless mode is disallowed by the system admin")),
    // The browser starts, and no tab can ever be attached to.
    ("DeveloperToolsAvailability", "2", None),
];

/// Fails if a policy file forbids automation. A browser that does not read that file still works.
pub fn check_managed_policies() -> Result<()> {
    let found: Vec<_> =
        FOLDERS.iter().flat_map(|folder| forbidding_in(Path::new(folder))).collect();
    match found.is_empty() {
        true => Ok(()),
        false => {
            Err(no_browser(format!("a policy forbids automation: {}", found.join("; "))).hint(HINT))
        }
    }
}

/// The error for a browser whose log says that a policy stopped it.
pub(super) fn refusal_in(log: &str, browser: &Path) -> Option<Error> {
    let is_logged = |words: &Option<&str>| words.is_some_and(|words| log.contains(words));
    let (name, value, _) = FORBIDDING.iter().find(|(_, _, words)| is_logged(words))?;
    let why = format!("the policy {name} = {value} forbids automating {}", browser.display());
    Some(no_browser(why).hint(HINT))
}

/// Chromium allows comments and trailing commas in these files, so a JSON parser would refuse some.
fn forbidding_in(folder: &Path) -> Vec<String> {
    let tokens = Regex::new(r#"(?s)//[^\n]*|/\*.*?\*/|"((?:[^"\\]|\\.)*)"(?:\s*:\s*(\w+))?"#)
        .expect("it is a pattern");
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.sort();
    // A later file overrides an earlier one.
    let mut settings = FORBIDDING.map(|_| None);
    for file in files.iter().filter(|file| file.is_file()) {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        for token in tokens.captures_iter(&text) {
            let Some((key, given)) = token.get(1).zip(token.get(2)) else { continue };
            for ((name, value, _), setting) in FORBIDDING.iter().zip(&mut settings) {
                if key.as_str() == *name {
                    let place = || format!("{name} = {value} in {}", file.display());
                    *setting = (given.as_str() == *value).then(place);
                }
            }
        }
    }
    settings.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_value_in_force_forbids() {
        let folder = tempfile::tempdir().unwrap();
        let first = "\u{feff}{\r\n\"Homepage\": \"http://a/*\", \"RemoteDebuggingAllowed\" : false,\r\n\"HeadlessMode\": 2,\r\n}";
        let second = "{ \"HeadlessMode\": 1, // \"DeveloperToolsAvailability\": 2\n /* \"HeadlessMode\": 2 */ }";
        for (name, text) in [("a.json", first), ("b.json", second)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let expected =
            format!("RemoteDebuggingAllowed = false in {}/a.json", folder.path().display());
        assert_eq!(forbidding_in(folder.path()), [expected]);
        assert!(forbidding_in(&folder.path().join("missing")).is_empty());
    }
}
