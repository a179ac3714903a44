//! Turns the page script's flat list of a DOM into the masked tree that the viewer reads.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use refrain_language::Value;

use crate::Masker;
use crate::secrets::MASK;

/// The snapshots of one frame so far.
#[derive(Default)]
pub(super) struct FrameHistory {
    count: usize,
    /// The latest that was written in full: its hash, its index and how many nodes it has.
    full: Option<(u64, usize, usize)>,
}

impl FrameHistory {
    /// The next snapshot as JSON: a tree of `[name, attributes, children…]`, or a reference to an equal one.
    pub fn next(&mut self, tokens: &str, masker: &Masker) -> io::Result<String> {
        let (mut hasher, index) = (DefaultHasher::new(), self.count);
        tokens.hash(&mut hasher);
        self.count += 1;
        if let Some((_, earlier, nodes)) = self.full.filter(|(hash, ..)| *hash == hasher.finish()) {
            // A reference counts snapshots backwards, and nodes with each after its children.
            return Ok(format!("[[{},{}]]", index - earlier, nodes.saturating_sub(1)));
        }
        let mut tokens: Vec<Value> = serde_json::from_str(tokens)?;
        mask_across_texts(&mut tokens, masker);
        let (mut tree, mut nodes) = (String::new(), 0);
        for token in tokens {
            if token.is_number() {
                tree.push(']');
                continue;
            }
            tree.extend((nodes > 0).then_some(','));
            nodes += 1;
            let is_start = token.is_array();
            tree += &masker.mask_value(token).to_string();
            // An element stays open for its children.
            tree.truncate(tree.len() - usize::from(is_start));
        }
        self.full = Some((hasher.finish(), index, nodes));
        Ok(tree)
    }
}

/// A page may spread a secret over several elements, as when it highlights a part of it.
fn mask_across_texts(tokens: &mut [Value], masker: &Masker) {
    let whole: String = tokens.iter().filter_map(Value::as_str).collect();
    let mut is_secret = vec![false; whole.len()];
    for forms in masker.visible_forms() {
        forms.find_iter(whole.as_bytes()).for_each(|found| is_secret[found.range()].fill(true));
    }
    let mut rest = &is_secret[..];
    for token in tokens {
        let Value::String(text) = token else { continue };
        let own;
        (own, rest) = rest.split_at(text.len());
        if own.contains(&true) {
            let mut masked = String::new();
            for (at, character) in text.char_indices() {
                match own[at] {
                    false => masked.push(character),
                    true if at == 0 || !own[at - 1] => masked += MASK,
                    true => {}
                }
            }
            *text = masked;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    const SECRET: &str = "plüm\"41<Tuba";

    fn tree(tokens: &Value) -> String {
        let masker = Masker::default();
        masker.add("word", SECRET).unwrap();
        FrameHistory::default().next(&tokens.to_string(), &masker).unwrap()
    }

    #[test]
    fn a_list_becomes_a_masked_tree() {
        let tokens =
            json!([["P", { "title": SECRET }], "a", ["BR", {}], 0, format!("{SECRET}!"), 0]);
        assert_eq!(tree(&tokens), r#"["P",{"title":"••••••"},"a",["BR",{}],"••••••!"]"#);
    }

    #[test]
    fn no_depth_is_too_great() {
        let tokens = [vec![json!(["B", {}]); 5000], vec![json!(0); 5000]].concat();
        assert!(tree(&tokens.into()).ends_with(&format!("{{}}{}", "]".repeat(5000))));
    }

    #[test]
    fn an_equal_snapshot_refers_to_the_root_of_the_one_in_full() {
        let (mut history, masker) = (FrameHistory::default(), Masker::default());
        let mut next =
            |text| history.next(&json!([["P", {}], text, 0]).to_string(), &masker).unwrap();
        let written = ["a", "a", "a", "b", "b"].map(&mut next);
        assert_eq!(
            written,
            [r#"["P",{},"a"]"#, "[[1,1]]", "[[2,1]]", r#"["P",{},"b"]"#, "[[1,1]]"]
        );
    }

    proptest! {
        #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn a_secret_is_masked_wherever_elements_cut_it(cuts in any::<[bool; 16]>()) {
            let mut tokens = vec![json!(["P", {}]), json!("é")];
            for (character, is_cut) in format!("{SECRET}é").chars().zip(cuts) {
                match tokens.last_mut() {
                    Some(Value::String(text)) if !is_cut => text.push(character),
                    _ => tokens.extend([json!(["I", {}]), json!(0), character.to_string().into()]),
                }
            }
            tokens.push(json!(0));
            let tree: Vec<Value> = serde_json::from_str(&tree(&tokens.into())).unwrap();
            let text: String = tree[1..].iter().filter_map(Value::as_str).collect();
            prop_assert_eq!(text.replace(MASK, ""), "éé");
        }
    }
}
