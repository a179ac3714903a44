//! Everything in a flow that stands before its steps.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::{Reader, items_of, too_many};
use crate::format::limits::MAX_ITEMS;
use crate::format::tree::{Content, Node};
use crate::http::site::parse_base;
use crate::manifest::{FORMAT, parse_version, secret_variable};
use crate::{
    Capability, ExpectedWrite, Manifest, Param, ParamType, SecretRequest, SecretUse, Value,
    WritePattern, shorten,
};

#[rustfmt::skip]
pub(in crate::format) const KEYS: &[&str] = &[
    "refrain", "name", "description", "version", "author", "base", "signed_in", "sites", "params", "secrets", "capabilities",
    "graphql", "reads", "allow", "drop", "gates", "passes", "files", "responses", "macros", "browser", "whenever", "outputs",
];

impl Reader<'_> {
    /// Gives `None` for a format of which nothing more can be read.
    pub(super) fn header(&mut self, root: &Node, is_flow: bool) -> Option<()> {
        if let Some(node) = root.get("refrain")
            && let Some(version) = self.text(node).filter(|version| *version != FORMAT.to_string())
        {
            let message = format!(
                "the flow's format is `{}`, and this version reads {FORMAT}",
                shorten(version, 20)
            );
            return self.reject(node, message, format!("Write `refrain: {FORMAT}`, or upgrade."));
        }
        if is_flow {
            let keys = [KEYS, &["steps", "cleanup", "fingerprints"]].concat();
            self.only_keys(root, "a flow", "refrain: 1", &keys);
            self.required(root, "refrain", "the flow", "refrain: 1");
        } else {
            self.only_keys(root, "a manifest", "name: delete-user", KEYS);
        }
        let owner = if is_flow { "the flow" } else { "the manifest" };
        self.header = Manifest::new(self.flow_name(root, owner).unwrap_or_default());
        self.header.description = self.optional_text(root, "description");
        self.header.version = root.get("version").and_then(|node| {
            let text = self.text(node)?;
            self.check(node, parse_version(text)).map(|_| text.to_owned())
        });
        self.header.author = self.optional_text(root, "author");
        self.header.signed_in = self.flag(root, "signed_in");
        self.addresses(root);
        self.header.params =
            self.named(root.get("params"), "user: { type: string }", |reader, node| {
                Some(reader.param(node))
            });
        self.defined.extend(self.header.params.keys().cloned());
        let mut variables = HashSet::new();
        self.header.secrets = self.each(root.get("secrets"), |reader, node| {
            let secret = reader.secret_request(node)?;
            let variable = secret_variable(&secret.name);
            if !variables.insert(variable.clone()) {
                let hint = format!("Keep one: both would be read from {variable}.");
                reader.report(node, format!("the secret `{}` is listed twice", secret.name), hint);
            }
            Some(secret)
        });
        let capabilities: Vec<_> =
            Capability::ALL.iter().map(|known| (known.as_str(), *known)).collect();
        self.header.capabilities = self.each(root.get("capabilities"), |reader, node| {
            reader.choice(node, "capability", &capabilities)
        });
        self.header.graphql = self.each(root.get("graphql"), Self::graphql_path);
        self.header.reads = self.each(root.get("reads"), Self::header_pattern);
        self.header.allow = self.each(root.get("allow"), Self::header_pattern);
        self.header.drop = self.each(root.get("drop"), Self::header_pattern);
        self.header.responses = self.each(root.get("responses"), Self::header_pattern);
        self.header.files = self.each(root.get("files"), Self::owned_text);
        self.header.outputs = self.each(root.get("outputs"), Self::name);
        self.header.gates = self.named(root.get("gates"), "pay: [POST /pay]", Self::listed_writes);
        self.header.passes =
            self.named(root.get("passes"), "save: [POST /draft]", Self::listed_writes);
        self.header.macros =
            self.named(root.get("macros"), "login: ./login.yaml", Self::owned_text);
        self.header.browser =
            root.get("browser").and_then(|node| self.presentation(node)).unwrap_or_default();
        self.header.whenever =
            root.get("whenever").and_then(|list| self.handlers(list)).unwrap_or_default();
        Some(())
    }

    /// A map whose keys are names.
    pub(super) fn named<T>(
        &mut self,
        node: Option<&Node>,
        example: &str,
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> IndexMap<String, T> {
        let Some(node) = node else { return IndexMap::new() };
        if node.entries().len() > MAX_ITEMS {
            self.error(node, too_many());
            return IndexMap::new();
        }
        let entries = self.entries(node, example).into_iter();
        entries.filter_map(|entry| self.name(&entry.key).zip(read(self, &entry.value))).collect()
    }

    /// Their variables are bound by the step that uses them.
    fn listed_writes(&mut self, node: &Node) -> Option<Vec<ExpectedWrite>> {
        let writes =
            self.each(Some(node), |reader, node| reader.expected_write(node, Self::parsed));
        self.used_variables
            .extend(writes.iter().flat_map(|expected| expected.write.variables()).cloned());
        Some(writes)
    }

    pub(super) fn owned_text(&mut self, node: &Node) -> Option<String> {
        self.text(node).map(str::to_owned)
    }

    fn flow_name<'n>(&mut self, root: &'n Node, owner: &str) -> Option<&'n str> {
        let node = self.required(root, "name", owner, "name: delete-user")?;
        let name = self.text(node)?;
        if name.trim().is_empty() || name.len() > 200 {
            let hint = "Say the rest in `description`.";
            self.report(node, "a macro's name has 1 to 200 bytes", hint);
        }
        Some(name)
    }

    pub(super) fn optional_text(&mut self, map: &Node, key: &str) -> Option<String> {
        self.owned_text(map.get(key)?)
    }

    fn addresses(&mut self, root: &Node) {
        if let Some(node) = root.get("base") {
            self.header.base = self.text(node).and_then(|text| self.check(node, parse_base(text)));
            self.has_unknown_sites = self.header.base.is_none();
            if self.has_unknown_sites && node.text().is_some_and(|text| text.contains('@')) {
                self.problems.hidden.push(node.span.clone());
            }
        }
        self.header.sites = self.each(root.get("sites"), Self::parsed);
        self.has_unknown_sites |=
            self.header.sites.len() != root.get("sites").map_or(0, |node| items_of(node).len());
    }

    fn param(&mut self, node: &Node) -> Param {
        let kinds: Vec<_> = ParamType::ALL.iter().map(|kind| (kind.as_str(), *kind)).collect();
        let kind = if node.text().is_some() {
            Some(node)
        } else {
            self.only_keys(
                node,
                "a parameter",
                "{ type: string }",
                &["type", "help", "default", "example", "optional", "values"],
            );
            node.get("type")
        };
        let kind = kind.and_then(|kind| self.choice(kind, "type", &kinds)).unwrap_or_default();
        let (is_example, is_optional) =
            (node.get("example").is_some(), self.flag(node, "optional"));
        let place = node.get("default").or(node.get("example"));
        if [node.get("default").is_some(), is_example, is_optional].map(u8::from).iter().sum::<u8>()
            > 1
        {
            let hint = "Keep one.";
            self.report(node, "a parameter has one of `default`, `example` and `optional`", hint);
        }
        let default = place.and_then(|default| match &default.content {
            Content::List(_) if kind == ParamType::List => {
                Some(Value::from(self.each(Some(default), Self::owned_text)).to_string())
            }
            _ => self.owned_text(default),
        });
        let values = self.each(node.get("values"), Self::owned_text);
        if kind != ParamType::List && (kind == ParamType::Enum) == values.is_empty() {
            let hint = "Write it as in `{ type: enum, values: [small, large] }`.";
            self.report(node, "an enum needs `values`, which only it and a list can have", hint);
        }
        let help = self.optional_text(node, "help");
        let param = Param { kind, help, default, values, is_example, is_optional };
        if let Some((place, default)) = place.zip(param.default.as_ref())
            && let Err(wanted) = param.parse(default)
        {
            let message = format!(
                "the default `{}` is not a valid {}",
                shorten(default, 40),
                param.kind.as_str()
            );
            self.report(place, message, format!("Give {wanted}."));
        }
        param
    }

    fn secret_request(&mut self, node: &Node) -> Option<SecretRequest> {
        if node.text().is_some() {
            return self.name(node).map(SecretRequest::named);
        }
        const KEYS: &[&str] = &["name", "sites", "into", "totp", "basic"];
        // `- admin_password: hunter2` is the natural mistake.
        let strays = node.entries().iter().filter(|entry| !KEYS.contains(&entry.name()));
        self.problems.hidden.extend(strays.map(|entry| entry.value.span.clone()));
        self.only_keys(node, "a secret", "{ name: token, into: [field] }", KEYS);
        let uses = [("password", SecretUse::Password), ("field", SecretUse::Field)];
        let sites = self.each(node.get("sites"), Self::parsed);
        let into = self.each(node.get("into"), |reader, node| {
            reader.choice(node, "place for a secret", &uses)
        });
        let totp = self.flag(node, "totp");
        let basic = self.optional_text(node, "basic");
        let name = self.required(node, "name", "a secret", "name: token")?;
        Some(SecretRequest { name: self.name(name)?, sites, into, totp, basic })
    }

    fn graphql_path(&mut self, node: &Node) -> Option<String> {
        let path = self.text(node)?;
        if !path.starts_with('/') {
            return self.reject(node, "`graphql` lists paths", "Write one as in `/api/query`.");
        }
        Some(path.to_owned())
    }

    /// A pattern that holds before any step has set a variable.
    pub(super) fn header_pattern(&mut self, node: &Node) -> Option<WritePattern> {
        let pattern: WritePattern = self.parsed(node)?;
        for name in pattern.variables() {
            self.used_variables.insert(name.clone());
            if !self.header.params.contains_key(name) {
                let message = format!(
                    "`{name}` is not a parameter, and this pattern can use no other variable"
                );
                let hint =
                    "Add it to `params`, write `*`, or move the pattern to a step's `writes`.";
                self.report(node, message, hint);
            }
        }
        Some(pattern)
    }
}
