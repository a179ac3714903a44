//! The person's rules for each site: one TOML file for an origin, which they may also edit by hand.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use refrain_language::http::site_rules::{OfferKind, RuleOffer};
use refrain_language::{Error, Result, SitePattern, SiteRules, WritePattern};
use refrain_recorder::draft::{Draft, Observed};
use toml_edit::{Array, DocumentMut, value};
use url::Url;

use super::{Store, create_folder, write_private};
use crate::{Answer, Question};

const MAX_BYTES: u64 = 256 << 10;
const SHAPE: &str = "It takes the lists `reads`, `allow`, `drop` and `gates`, as in \
    `reads = [\"POST /rpc method=search\"]`, and `reading_names = true`.";

/// One change to a site's rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum RuleChange {
    /// Puts a pattern into the list with this key, and takes it out of the others.
    Add(&'static str, WritePattern),
    Remove(WritePattern),
    ReadingNames(bool),
}

impl Store {
    /// The file for the origin of `url`, whether or not it exists.
    pub fn site_rules_file(&self, url: &Url) -> PathBuf {
        self.sites_folder().join(format!("{}.toml", file_stem(url)))
    }

    fn sites_folder(&self) -> PathBuf {
        self.home.join("sites")
    }

    pub fn site_rules(&self, url: &Url) -> Result<SiteRules> {
        let path = self.site_rules_file(url);
        match SitePattern::of(url) {
            Some(_) => parse(&path, &read(&path)?),
            None => Ok(SiteRules::default()),
        }
    }

    /// The origins that have a file.
    pub fn sites_with_rules(&self) -> Result<Vec<Url>> {
        let entries = match std::fs::read_dir(self.sites_folder()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(|error| self.failure(error))?,
        };
        let origin = |name: &str| {
            let (scheme, address) = name.strip_suffix(".toml")?.split_once('_')?;
            let (host, port) = address.rsplit_once('_')?;
            format!("{scheme}://{host}:{port}").parse().ok()
        };
        let mut sites: Vec<Url> = Vec::new();
        for entry in entries {
            let path = entry.map_err(|error| self.failure(error))?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            match origin(&name).filter(|site| self.site_rules_file(site) == path) {
                Some(site) => sites.push(site),
                None if name.starts_with('.') => {}
                None => tracing::warn!(
                    "{} is ignored, as it is not named like `https_example.com_443.toml`",
                    path.display()
                ),
            }
        }
        sites.sort();
        Ok(sites)
    }

    /// Makes all of the changes or none. The file's comments and order stay.
    pub fn change_site_rules(&self, url: &Url, changes: &[RuleChange]) -> Result<SiteRules> {
        let (folder, path) = (self.sites_folder(), self.site_rules_file(url));
        create_folder(&folder)?;
        let lock = super::lock_folder(&folder);
        let _lock = lock.map_err(|error| self.failure(error))?;
        let text = read(&path)?;
        let before = parse(&path, &text)?;
        let mut document: DocumentMut =
            text.parse().map_err(|_| unusable(&path, "it is not valid TOML"))?;
        for change in changes {
            let (wanted, pattern) = match change {
                RuleChange::Add(list, pattern) => (Some(*list), pattern),
                RuleChange::Remove(pattern)
                    if before.lists().iter().any(|(_, list)| list.contains(pattern)) =>
                {
                    (None, pattern)
                }
                RuleChange::Remove(pattern) => {
                    return Err(Error::input(format!("the site has no rule `{pattern}`"))
                        .hint("Give it just as `refrain rules` lists it."));
                }
                RuleChange::ReadingNames(is_on) => {
                    document["reading_names"] = value(*is_on);
                    continue;
                }
            };
            let is_other = |item: &toml_edit::Value| {
                item.as_str().map(str::trim) != Some(&pattern.to_string())
            };
            for (key, _) in before.lists().into_iter().filter(|(key, _)| Some(*key) != wanted) {
                if let Some(list) = document.get_mut(key).and_then(|list| list.as_array_mut()) {
                    list.retain(is_other);
                }
            }
            let list = wanted
                .and_then(|key| document.entry(key).or_insert(value(Array::new())).as_array_mut());
            if let Some(list) = list.filter(|list| list.iter().all(is_other)) {
                list.push_formatted(
                    toml_edit::Value::from(pattern.to_string()).decorated("\n  ", ""),
                );
                list.set_trailing_comma(true);
                if list.trailing().as_str().is_none_or(|rest| !rest.contains('\n')) {
                    list.set_trailing("\n");
                }
            }
        }
        let text = document.to_string();
        let rules = parse(&path, &text)?;
        write_private(&path, text.as_bytes()).map(|()| rules)
    }

    /// Drafts a flow from a recording, using its sites' rules. Unreadable rules are ignored here,
    /// so that the recording is not lost. They will stop its first run.
    pub fn propose(&self, observed: Observed) -> Draft {
        Draft::propose_with(observed, &|site| self.site_rules(site).unwrap_or_default())
    }

    pub fn accept_offer(&self, offer: &RuleOffer) -> Result<()> {
        let reads = offer.reads.iter().map(|pattern| RuleChange::Add("reads", pattern.clone()));
        let names =
            (offer.kind == OfferKind::ReadingNames).then_some(RuleChange::ReadingNames(true));
        let site = refrain_language::http::site::parse_base(&offer.site)?;
        self.change_site_rules(&site, &reads.chain(names).collect::<Vec<_>>()).map(drop)
    }

    /// Saves the rule of this kind that an open question offers. Its requests, and all others that
    /// wait, are then judged again.
    pub fn answer_with_rule(
        &self,
        id: &str,
        kind: OfferKind,
        by: &str,
    ) -> Result<(Question, RuleOffer)> {
        let open = self.open_question_named(id)?;
        let offer = open.subject.site_rules().iter().find(|offer| offer.kind == kind).cloned();
        let offer = offer.ok_or_else(|| {
            Error::input("that question offers no such rule").hint(
                "`refrain approvals` shows what it offers, and `refrain rules` adds any rule.",
            )
        })?;
        // The run may see the file first, and withdraw its question.
        self.accept_offer(&offer)?;
        let _ = self.answer(id, &Answer::Rule(by.into()));
        Ok((open, offer))
    }
}

/// An origin as a file's name.
pub(super) fn file_stem(url: &Url) -> String {
    let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default());
    format!("{}_{host}_{}", url.scheme(), port.unwrap_or_default())
}

/// A missing file is an empty one.
fn read(path: &Path) -> Result<String> {
    match path.metadata().map(|file| file.len()) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => {
            Ok(String::new())
        }
        Ok(length) if length > MAX_BYTES => Err(too_large(path)),
        _ => std::fs::read_to_string(path).map_err(|error| {
            unusable(path, &error.to_string()).hint("It must be readable, and saved as UTF-8.")
        }),
    }
}

fn parse(path: &Path, text: &str) -> Result<SiteRules> {
    if text.len() as u64 > MAX_BYTES {
        return Err(too_large(path));
    }
    let rules: SiteRules = toml::from_str(text)
        .map_err(|error| unusable(path, &crate::config::describe(text, &error)))?;
    rules
        .validate()
        .map_err(|error| Error { hint: error.hint, ..unusable(path, &error.message) })?;
    Ok(rules)
}

fn too_large(path: &Path) -> Error {
    unusable(path, &format!("it is larger than {MAX_BYTES} bytes"))
        .hint("Put `*` for what its rules differ in.")
}

fn unusable(path: &Path, why: &str) -> Error {
    Error::input(format!("{} cannot be used: {why}", path.display())).hint(SHAPE)
}
