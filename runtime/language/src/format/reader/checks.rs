//! Checks of one part of a flow against another.

use url::{ParseError, Url};

use super::{Reader, items_of};
use crate::format::tree::Node;
use crate::template::is_name;
use crate::text::did_you_mean;
use crate::{Capability, Error, Escape, FlowStep, ParamType, SitePattern, Template, shorten};

impl Reader<'_> {
    pub(super) fn need(&mut self, capability: Capability, node: &Node) {
        if !self.header.can(capability) {
            let name = capability.as_str();
            let hint = format!("Add `capabilities: [{name}]` to the header.");
            self.report(node, format!("this step needs the capability `{name}`"), hint);
        }
    }

    /// The URL of a `goto`.
    pub(super) fn address(&mut self, node: &Node) -> Option<Template> {
        let address = self.template(node)?;
        if self.has_unknown_sites {
            return Some(address);
        }
        if !address.names().is_empty() && address.literals()[0].is_empty() {
            let warning = Error::input(
                "a variable in a URL is percent-encoded, so it cannot hold a whole address",
            );
            self.warn(node, warning.hint("Write the fixed part out, as in `/orders/${id}`."));
        }
        // Render with two different values to find out whether the site depends on them.
        let [one, other] = ["1", "2"].map(|datum| {
            let text = address.render(Escape::Url, |_| Some(datum.to_owned())).and_then(Result::ok);
            Url::options().base_url(self.header.base.as_ref()).parse(&text.unwrap_or_default())
        });
        match (one, other) {
            (Ok(one), Ok(other)) => {
                self.check_destination(node, &one, one.origin() == other.origin())
            }
            (Err(ParseError::RelativeUrlWithoutBase), _) => {
                let warning = Error::input("this URL is relative, and the flow has no `base`");
                self.warn(
                    node,
                    warning.hint("Add `base: https://…` to the header, or run with `--base`."),
                );
            }
            (Err(why), _) | (_, Err(why)) => {
                let hint = "Write it as in `/orders` or `https://example.com/orders`.";
                self.report(node, format!("this is not a valid URL: {why}"), hint);
            }
        }
        Some(address)
    }

    fn check_destination(&mut self, node: &Node, url: &Url, is_site_fixed: bool) {
        let Some(site) = SitePattern::of(url) else {
            let message =
                format!("a step opens only http and https, not `{}:`", shorten(url.scheme(), 40));
            return self.report(node, message, "Start the URL with `/`, `http://` or `https://`.");
        };
        if url.password().is_some() {
            self.problems.hidden.push(node.span.clone());
            let hint = "Declare a secret with `basic: USER`.";
            return self.report(node, "an address must not hold a password", hint);
        }
        let is_base = self.header.base.as_ref().is_some_and(|base| site.matches(base));
        if is_site_fixed && !is_base && !self.header.sites.iter().any(|listed| listed.matches(url))
        {
            let site = shorten(&site.to_string(), 200);
            let hint = format!("Add `{site}` to `sites`, or make it the `base`.");
            self.report(node, format!("{site} is not among the flow's sites"), hint);
        }
    }

    /// A path that the manifest can name, or that the person who runs the flow gives.
    pub(super) fn upload_path(&mut self, node: &Node) -> Option<Template> {
        let path = self.template(node)?;
        let is_file = |name: &String| {
            self.header.params.get(name).is_some_and(|param| param.kind == ParamType::File)
        };
        let is_usable = match path.names() {
            [] => path.as_literal() != Some(""),
            [name] if !self.defined.contains(name) => return None,
            [name] => path == Template::variable(name) && is_file(name),
            _ => false,
        };
        if !is_usable {
            let message = "a file to upload is a fixed path, or one parameter of type `file`";
            let hint = "Declare `report: { type: file }` in `params`, and write `file: ${report}`.";
            self.report(node, message, hint);
        }
        Some(path)
    }

    /// Checks that a gate lists the same writes everywhere. A step may inherit the header's.
    pub(super) fn check_gate(&mut self, node: &Node, step: &mut FlowStep) {
        let Some((gate, place)) = step.gate.as_ref().zip(node.get("gate")) else { return };
        let in_header = self.header.gates.get(gate);
        if let Some(writes) = in_header.filter(|_| node.get("writes").is_none()) {
            step.writes.clone_from(writes);
        }
        let known = self
            .gates
            .entry(gate.clone())
            .or_insert_with(|| in_header.unwrap_or(&step.writes).clone());
        if *known != step.writes {
            let other = if in_header.is_some() { "the header" } else { "an earlier step" };
            let hint = "Give this gate a name of its own, or list the same writes in both.";
            self.report(place, format!("the gate `{gate}` has other writes in {other}"), hint);
        }
    }

    pub(super) fn check_outputs(&mut self, root: &Node) {
        for node in root.get("outputs").map(items_of).unwrap_or_default() {
            let Some(name) = node.text().filter(|name| is_name(name)) else { continue };
            if !self.defined.contains(name) && !self.problems.is_full(false) {
                let hint = did_you_mean(name, self.defined.iter().map(String::as_str))
                    .unwrap_or_else(|| format!("Add a `read` step with `as: {name}`."));
                self.report(node, format!("the output `{name}` is never set"), hint);
            }
        }
        self.used_variables.extend(self.header.outputs.iter().cloned());
    }

    pub(super) fn check_unused(&mut self, root: &Node) {
        for entry in root.get("params").map(Node::entries).unwrap_or_default() {
            let name = entry.name();
            if !self.used_variables.contains(name) {
                let warning = Error::input(format!("the parameter `{name}` is never used"));
                self.warn(
                    &entry.key,
                    warning.hint(format!("Write `${{{name}}}` where it belongs, or remove it.")),
                );
            }
        }
        for node in root.get("secrets").map(items_of).unwrap_or_default() {
            let place = node.get("name").unwrap_or(node);
            let name = place.text().unwrap_or_default();
            let may_be_a_callees = !self.header.macros.is_empty();
            if !self.used_secrets.contains(name) && node.get("basic").is_none() && !may_be_a_callees
            {
                let warning = Error::input(format!("the secret `{name}` is never used"));
                self.warn(
                    place,
                    warning.hint(format!("Write `secret: {name}` in a `fill` step, or remove it.")),
                );
            }
        }
    }
}
