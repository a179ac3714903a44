//! Everything in a flow that stands before its steps.

use std::collections::HashSet;

use super::{Reader, items_of, too_many};
use crate::format::limits::MAX_ITEMS;
use crate::format::tree::Node;
use crate::manifest::{FORMAT, secret_variable};
use crate::site::parse_base;
use crate::{
    Capability, Error, Manifest, Param, ParamType, SecretRequest, SecretUse, WritePattern, shorten,
};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "refrain", "name", "description", "base", "sites", "params", "secrets", "capabilities", "graphql", "allow", "drop",
    "steps", "outputs", "fingerprints",
];

impl Reader<'_> {
    /// Gives `None` for a format of which nothing more can be read.
    pub(super) fn header(&mut self, root: &Node) -> Option<()> {
        if let Some(node) = root.get("refrain")
            && let Some(version) = self.text(node).filter(|version| *version != FORMAT.to_string())
        {
            let message = format!(
                "the flow's format is `{}`, and this version reads {FORMAT}",
                shorten(version, 20)
            );
            return self.fail(
                node,
                Error::input(message).hint(format!("Write `refrain: {FORMAT}`, or upgrade.")),
            );
        }
        self.only_keys(root, "a flow", "refrain: 1", KEYS);
        self.required(root, "refrain", "the flow", "refrain: 1");
        self.header = Manifest::new(self.flow_name(root).unwrap_or_default());
        self.header.description = self.optional_text(root, "description");
        self.addresses(root);
        if let Some(params) = root.get("params") {
            self.params(params);
        }
        let mut variables = HashSet::new();
        self.header.secrets = self.each(root.get("secrets"), |reader, node| {
            let secret = reader.secret_request(node)?;
            let variable = secret_variable(&secret.name);
            if !variables.insert(variable.clone()) {
                let error = Error::input(format!("the secret `{}` is listed twice", secret.name));
                reader.error(
                    node,
                    error.hint(format!("Keep one: both would be read from {variable}.")),
                );
            }
            Some(secret)
        });
        let capabilities: Vec<_> =
            Capability::ALL.iter().map(|known| (known.as_str(), *known)).collect();
        self.header.capabilities = self.each(root.get("capabilities"), |reader, node| {
            reader.choice(node, "capability", &capabilities)
        });
        self.header.graphql = self.each(root.get("graphql"), Self::graphql_path);
        self.header.allow = self.each(root.get("allow"), Self::standing_pattern);
        self.header.drop = self.each(root.get("drop"), Self::standing_pattern);
        self.header.outputs = self.each(root.get("outputs"), Self::name);
        Some(())
    }

    fn flow_name<'n>(&mut self, root: &'n Node) -> Option<&'n str> {
        let node = self.required(root, "name", "the flow", "name: delete-user")?;
        let name = self.text(node)?;
        if name.trim().is_empty() || name.len() > 200 {
            self.error(
                node,
                Error::input("a flow's name has 1 to 200 bytes")
                    .hint("Say the rest in `description`."),
            );
        }
        Some(name)
    }

    fn optional_text(&mut self, map: &Node, key: &str) -> Option<String> {
        self.text(map.get(key)?).map(str::to_owned)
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

    fn params(&mut self, node: &Node) {
        if node.entries().len() > MAX_ITEMS {
            return self.error(node, too_many());
        }
        for entry in self.entries(node, "user: { type: string }") {
            let param = self.param(&entry.value);
            if let Some(name) = self.name(&entry.key) {
                self.defined.insert(name.clone());
                self.header.params.insert(name, param);
            }
        }
    }

    fn param(&mut self, node: &Node) -> Param {
        let kinds = [ParamType::String, ParamType::Number, ParamType::Boolean, ParamType::File];
        let kind = if node.text().is_some() {
            Some(node)
        } else {
            self.only_keys(node, "a parameter", "{ type: string }", &["type", "help", "default"]);
            node.get("type")
        };
        let kind = kind
            .and_then(|kind| self.choice(kind, "type", &kinds.map(|kind| (kind.as_str(), kind))));
        let (help, default) =
            (self.optional_text(node, "help"), self.optional_text(node, "default"));
        let param = Param { kind: kind.unwrap_or_default(), help, default };
        if let Some((place, default)) = node.get("default").zip(param.default.as_ref())
            && let Err(wanted) = param.kind.parse(default)
        {
            let error = Error::input(format!(
                "the default `{}` is no {}",
                shorten(default, 40),
                param.kind.as_str()
            ));
            self.error(place, error.hint(format!("Give {wanted}.")));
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
        let flags = [("true", true), ("false", false)];
        let sites = self.each(node.get("sites"), Self::parsed);
        let into = self.each(node.get("into"), |reader, node| {
            reader.choice(node, "place for a secret", &uses)
        });
        let totp = node
            .get("totp")
            .and_then(|node| self.choice(node, "boolean", &flags))
            .unwrap_or_default();
        let basic = self.optional_text(node, "basic");
        let name = self.required(node, "name", "a secret", "name: token")?;
        Some(SecretRequest { name: self.name(name)?, sites, into, totp, basic })
    }

    fn graphql_path(&mut self, node: &Node) -> Option<String> {
        let path = self.text(node)?;
        if !path.starts_with('/') {
            return self.fail(
                node,
                Error::input("`graphql` lists paths").hint("Write one as in `/api/query`."),
            );
        }
        Some(path.to_owned())
    }

    /// A pattern of `allow` or `drop`, which holds before any step has set a variable.
    fn standing_pattern(&mut self, node: &Node) -> Option<WritePattern> {
        let pattern: WritePattern = self.parsed(node)?;
        for name in pattern.variables() {
            self.used_variables.insert(name.clone());
            if !self.header.params.contains_key(name) {
                let error = Error::input(format!(
                    "`{name}` is no parameter, and `allow` and `drop` can use no other variable"
                ));
                self.error(
                    node,
                    error.hint(
                        "Add it to `params`, write `*`, or move the pattern to a step's `writes`.",
                    ),
                );
            }
        }
        Some(pattern)
    }
}
