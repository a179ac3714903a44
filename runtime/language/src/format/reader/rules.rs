//! Warns of a rule that is too broad, or that a gate or `drop` shadows.

use super::{Reader, items_of};
use crate::format::tree::Node;
use crate::{Error, Manifest, WritePattern, shorten};

/// Each rule is compared with every other, so a flow with more is checked only in part.
const MAX_COMPARED: usize = 100;

impl Reader<'_> {
    pub(super) fn check_rules(&mut self, root: &Node, manifest: &Manifest) {
        let gates = manifest.gates.iter().flat_map(|(name, writes)| {
            writes.iter().map(move |expected| (format!("the gate `{name}`"), &expected.write))
        });
        let drops = manifest.drop.iter().map(|pattern| ("`drop`".to_owned(), pattern));
        let stronger: Vec<_> = gates.chain(drops).take(MAX_COMPARED).collect();
        let base = manifest.base.as_ref();
        for (key, list) in [("reads", &manifest.reads), ("allow", &manifest.allow)] {
            let nodes = root.get(key).map(items_of).unwrap_or_default();
            for (node, own) in nodes.iter().zip(list).take(MAX_COMPARED) {
                let is_named_there =
                    |other: &WritePattern| other.names_an_operation() && own.overlaps(other, base);
                let named = manifest.reads.iter().chain(&manifest.allow).take(MAX_COMPARED);
                let mut named = named.chain(stronger.iter().map(|(_, other)| *other));
                let is_exempt = |other: &WritePattern| {
                    key == "allow"
                        && own.names_one_path()
                        && other.has_variable_in_path()
                        && !manifest.drop.contains(other)
                };
                if let Some((owner, other)) = stronger
                    .iter()
                    .find(|(_, other)| other.overlaps(own, base) && !is_exempt(other))
                {
                    let other = shorten(&other.to_string(), 100);
                    let why = format!(
                        "{owner} has `{other}`, which comes first, so this rule never applies"
                    );
                    self.warn(node, Error::input(why).hint(NAME_IT));
                } else if !own.names_an_operation()
                    && (own.has_wide_address() || named.any(is_named_there))
                {
                    let why =
                        "this rule names no operation, so it allows every operation at its address";
                    self.warn(node, Error::input(why).hint(NAME_IT));
                }
            }
        }
    }
}

const NAME_IT: &str = "Add what tells the calls apart, as in `POST /?task=login`, `POST /rpc method=search` or `POST / x-action:list`.";
