//! `refrain rules`: lists and edits the person's rules for each site.

use std::process::ExitCode;

use refrain_host::RuleChange;
use refrain_language::http::site::parse_base;
use refrain_language::{Error, Result, SiteRules, WritePattern};
use serde_json::json;

use crate::open_host;
use crate::output::Output;

#[derive(clap::Args)]
#[command(
    after_help = "A pattern is written as in a flow, from the site's root: 'POST /rpc method=search'.\n\
    To browse an app that talks over a WebSocket, read 'WS /** cause:page' and 'WS /** cause:heartbeat'."
)]
pub struct Arguments {
    /// An origin, as in `https://example.com` [default: list every site]
    site: Option<String>,
    /// It changes nothing, so it passes like a GET (repeatable)
    #[arg(long, value_name = "PATTERN", requires = "site")]
    read: Vec<String>,
    /// It is safe to repeat, so it passes wherever writes may (repeatable)
    #[arg(long, value_name = "PATTERN", requires = "site")]
    allow: Vec<String>,
    /// It is noise, and is never sent (repeatable)
    #[arg(long, value_name = "PATTERN", requires = "site")]
    drop: Vec<String>,
    /// It needs a yes, whatever a macro declares (repeatable)
    #[arg(long, value_name = "PATTERN", requires = "site")]
    gate: Vec<String>,
    /// Take this rule out (repeatable)
    #[arg(long, value_name = "PATTERN", requires = "site")]
    remove: Vec<String>,
    /// Whether sessions let out the page's calls with names such as search, get or list
    #[arg(long, value_name = "SWITCH", requires = "site", value_parser = ["on", "off"])]
    reading_names: Option<String>,
}

impl Arguments {
    pub fn execute(self, output: Output) -> Result<ExitCode> {
        let (store, changes) = (open_host()?.store, self.changes()?);
        let named = self.site.as_deref().map(parse_base).transpose()?;
        if let Some(site) = named.as_ref().filter(|_| !changes.is_empty()) {
            store.change_site_rules(site, &changes)?;
        }
        let sites = named.map_or_else(|| store.sites_with_rules(), |site| Ok(vec![site]))?;
        let (mut listed, mut lines) = (Vec::new(), Vec::new());
        for site in &sites {
            let (rules, file) = (store.site_rules(site)?, store.site_rules_file(site));
            let origin = site.origin().ascii_serialization();
            lines.push(format!("{origin}  ({})", file.display()));
            lines.extend(describe(&rules));
            listed.push(json!({ "site": origin, "file": file.to_string_lossy(), "rules": rules }));
        }
        lines.extend(sites.is_empty().then(|| "No site has rules.".into()));
        Ok(output.succeed(json!({ "sites": listed }), lines))
    }

    fn changes(&self) -> Result<Vec<RuleChange>> {
        let mut changes = Vec::new();
        for text in &self.remove {
            changes.push(RuleChange::Remove(text.parse()?));
        }
        let lists = [
            ("reads", &self.read),
            ("allow", &self.allow),
            ("drop", &self.drop),
            ("gates", &self.gate),
        ];
        for (key, text) in
            lists.into_iter().flat_map(|(key, texts)| texts.iter().map(move |text| (key, text)))
        {
            let pattern: WritePattern = text.parse()?;
            let is_same = |earlier: &RuleChange| matches!(earlier, RuleChange::Add(other, own) if *other != key && *own == pattern);
            if changes.iter().any(is_same) {
                return Err(
                    Error::input(format!("`{pattern}` is given for two lists")).hint("Choose one.")
                );
            }
            changes.push(RuleChange::Add(key, pattern));
        }
        changes.extend(
            self.reading_names.as_ref().map(|switch| RuleChange::ReadingNames(switch == "on")),
        );
        Ok(changes)
    }
}

fn describe(rules: &SiteRules) -> Vec<String> {
    let listed = rules
        .lists()
        .into_iter()
        .flat_map(|(key, list)| list.iter().map(move |pattern| format!("  {key:<6} {pattern}")));
    let names =
        rules.reading_names.then(|| "  Sessions allow calls with reading names.".to_owned());
    let lines: Vec<_> = listed.chain(names).collect();
    if lines.is_empty() { vec!["  no rules".into()] } else { lines }
}
