//! The table of what the JavaScript API has, and what to use for what it lacks. The library checks
//! each call against the same file, and `surface_table.d.ts` explains its fields.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use refrain_language::{Error, did_you_mean, shorten};
use serde::Deserialize;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../javascript/surface.json")).expect("it is the table")
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Table {
    option_groups: BTreeMap<String, Vec<String>>,
    instead_of_options: Advice,
    instead_of_selectors: Advice,
    types: BTreeMap<String, ApiType>,
}

#[derive(Default, Deserialize)]
struct Advice(BTreeMap<String, String>);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ApiType {
    noun: String,
    includes: Option<String>,
    methods: BTreeMap<String, Signature>,
    pub properties: BTreeMap<String, String>,
    shorthands: Vec<String>,
    instead: Advice,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Signature {
    pub arguments: usize,
    options: Vec<String>,
    pub gives: Option<String>,
}

impl Advice {
    fn entries(&self) -> impl Iterator<Item = (&str, &String)> {
        self.0.iter().flat_map(|(names, advice)| names.split(' ').map(move |name| (name, advice)))
    }

    fn on(&self, name: &str) -> Option<String> {
        self.entries().find(|(known, _)| *known == name).map(|(_, advice)| advice.clone())
    }
}

impl ApiType {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLE.types.get(name)
    }

    pub fn method(&self, name: &str) -> Option<Signature> {
        if self.is_shorthand(name) {
            let signature = Self::named("locator")?.method(name)?;
            return Some(Signature { arguments: signature.arguments + 1, ..signature });
        }
        self.methods.get(name).cloned().or_else(|| self.included()?.method(name))
    }

    pub fn is_shorthand(&self, name: &str) -> bool {
        self.shorthands.iter().any(|known| known == name)
    }

    /// Whether Playwright has it, and this API does not.
    pub fn leaves_out(&self, name: &str) -> bool {
        self.instead.on(name).is_some()
    }

    pub fn lacks(&self, name: &str) -> Error {
        let methods = self
            .methods
            .keys()
            .chain(self.included().into_iter().flat_map(|own| own.methods.keys()));
        let known = methods.chain(&self.shorthands).chain(self.properties.keys());
        let advice =
            self.instead.on(name).or_else(|| did_you_mean(name, known.map(String::as_str)));
        Error::input(format!("{} has no `{}`", self.noun, shorten(name, 60))).hint(
            advice.unwrap_or("refrain.d.ts, which `refrain new` writes, lists what it has.".into()),
        )
    }

    fn included(&self) -> Option<&'static Self> {
        Self::named(self.includes.as_ref()?)
    }
}

impl Signature {
    pub fn check_option(&self, method: &str, name: &str) -> Result<(), Error> {
        let expanded = self.options.iter().flat_map(|option| {
            TABLE.option_groups.get(option).map_or(std::slice::from_ref(option), Vec::as_slice)
        });
        let known: Vec<_> = expanded.map(String::as_str).collect();
        if known.contains(&name) {
            return Ok(());
        }
        let listed = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        let advice = TABLE.instead_of_options.on(name).or_else(|| did_you_mean(name, known));
        Err(Error::input(format!("there is no option `{}` for `{method}`", shorten(name, 60)))
            .hint(advice.unwrap_or(format!("It takes {listed}."))))
    }
}

/// Refuses Playwright's own additions to CSS.
pub(super) fn check_selector(selector: &str) -> Result<(), Error> {
    if ["text=", "xpath=", "/", "("].iter().any(|start| selector.starts_with(start)) {
        return Ok(());
    }
    if selector.starts_with("..") {
        return Err(Error::input("XPath cannot start from another locator's element")
            .hint("Use `filter({ has })` on the outer element."));
    }
    let unquoted = selector.split(['"', '\'']).step_by(2).collect::<Vec<_>>().join(" ");
    match TABLE.instead_of_selectors.entries().find(|(mark, _)| unquoted.contains(mark)) {
        Some((mark, advice)) => {
            Err(Error::input(format!("a selector cannot have `{mark}`")).hint(advice))
        }
        None => Ok(()),
    }
}
