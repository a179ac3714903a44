//! A policy file: which commands of a session are allowed, denied or asked about.

use std::path::Path;

use refrain_language::{Error, Result, did_you_mean, shorten};
use serde::{Deserialize, Serialize};

const MAX_BYTES: u64 = 64 << 10;

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    #[default]
    #[serde(alias = "Allow", alias = "ALLOW")]
    Allow,
    #[serde(alias = "Ask", alias = "ASK")]
    Ask,
    #[serde(alias = "Deny", alias = "DENY")]
    Deny,
}

/// Each list holds commands' names, which may end in `*`. The default allows everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    default: Rule,
    allow: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
}

impl Policy {
    /// `policy.toml` in a home folder, which holds for all of its sessions.
    pub fn of_home(home: &Path, commands: fn() -> &'static [String]) -> Result<Self> {
        let path = home.join("policy.toml");
        match path.symlink_metadata() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            _ => Self::read(&path, commands()),
        }
    }

    /// A name that fits none of `commands` is an error, because a typo would leave that command allowed.
    pub fn read(path: &Path, commands: &[String]) -> Result<Self> {
        use std::io::Read;
        let bad = |why: String| {
            Error::input(format!("the policy {} cannot be used: {why}", path.display())).hint(
                "It is TOML with `default = \"allow\"`, and lists such as `deny = [\"eval\", \"cookie-*\"]`, `ask` and `allow`.",
            )
        };
        let mut text = String::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text))
            .map_err(|error| bad(error.to_string()))?;
        if text.len() as u64 > MAX_BYTES {
            return Err(bad(format!("it is larger than {MAX_BYTES} bytes")));
        }
        let policy: Self =
            toml::from_str(&text).map_err(|error| bad(crate::config::describe(&text, &error)))?;
        let mut names = policy.allow.iter().chain(&policy.ask).chain(&policy.deny);
        match names.find(|name| !commands.iter().any(|command| fits(name, command))) {
            None => Ok(policy),
            Some(name) => {
                let error =
                    bad(format!("`{}` is not a command that a policy covers", shorten(name, 40)));
                Err(match did_you_mean(name, commands.iter().map(String::as_str)) {
                    Some(hint) => error.hint(hint),
                    None => error,
                })
            }
        }
    }

    /// The strictest of the lists that name it, or else the default.
    pub fn rule_for(&self, command: &str) -> Rule {
        [(Rule::Deny, &self.deny), (Rule::Ask, &self.ask), (Rule::Allow, &self.allow)]
            .into_iter()
            .find(|(_, names)| names.iter().any(|name| fits(name, command)))
            .map_or(self.default, |(rule, _)| rule)
    }
}

fn fits(name: &str, command: &str) -> bool {
    let name = name.trim().to_ascii_lowercase();
    name.strip_suffix('*').map_or(name == command, |start| command.starts_with(start))
}
