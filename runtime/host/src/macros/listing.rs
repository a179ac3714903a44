//! The source that a macro carries, and whether it really is the macro's code.

use refrain_compiler::{Built, build_flow, build_script, inflate_flow, split_signature};
use refrain_language::{Error, Flow, Result};
use serde::Serialize;

use super::Macro;

/// The cost of the source that is listed for a macro and its callees together. Each line and each
/// macro takes memory and time of its own, so it counts as this many bytes.
const MAX_COST: usize = 16 << 20;
const LINE_COST: usize = 100;
const MACRO_COST: usize = 100_000;

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// Each file's name and text. There are none for a macro of another toolchain, or if they are too large.
    pub files: Vec<(String, String)>,
    /// Compiling the files gives the very same component. If not, they are only its author's claim.
    pub is_verified: bool,
}

impl Macro {
    /// Its own source, without that of the macros that it calls. None of it is executed.
    pub fn listing(&self) -> Listing {
        self.listing_within(&mut { MAX_COST })
    }

    fn listing_within(&self, budget: &mut usize) -> Listing {
        let flow = self.flow.as_deref().filter(|_| *budget > 0).and_then(inflate_flow);
        let files: Vec<_> = match (&self.script, &flow) {
            // The same modules do something else if another one is the entry.
            (Some(script), _) => script
                .own_modules()
                .map(|(path, text)| match path == script.entry() {
                    true => (format!("{path} (entry)"), text),
                    false => (path.to_owned(), text),
                })
                .collect(),
            (None, Some(text)) => vec![("flow".into(), &**text)],
            (None, None) => Vec::new(),
        };
        let costs =
            files.iter().map(|(_, text)| text.len() + LINE_COST * (1 + text.lines().count()));
        *budget = budget.saturating_sub(MACRO_COST + costs.sum::<usize>());
        if *budget == 0 {
            return Listing::default();
        }
        let unsigned = split_signature(self.bytes()).map(|(unsigned, _)| unsigned);
        Listing {
            files: files.into_iter().map(|(name, text)| (name, text.into())).collect(),
            is_verified: self.rebuild().is_ok_and(|again| Ok(again.bytes()) == unsigned),
        }
    }

    /// The flow that it carries.
    pub(crate) fn flow(&self) -> Option<Flow> {
        Flow::parse(&inflate_flow(self.flow.as_ref()?)?).ok()
    }

    fn rebuild(&self) -> Result<Self> {
        let missing = || Error::input("its source is incomplete");
        let mut built: Built = match &self.script {
            Some(script) => {
                build_script(script.entry(), |path| Ok(script.load(path).map(str::to_owned)))?
            }
            None => build_flow(&self.flow().ok_or_else(missing)?)?,
        };
        built.manifest.macros.iter_mut().for_each(|(name, place)| place.clone_from(name));
        Self::from_built(built, |name| self.callee(name).cloned().ok_or_else(missing))
    }

    /// Its listing and those of its callees at any depth, each with the names that lead to it.
    pub(crate) fn listings(&self) -> Vec<(String, Listing)> {
        let (mut unlisted, mut listed, mut budget) =
            (vec![(String::new(), self)], Vec::new(), MAX_COST);
        while let Some((path, code)) = unlisted.pop() {
            let callees = code.callees.iter().rev();
            unlisted.extend(callees.map(|(name, callee)| (format!("{path}{name}/"), callee)));
            listed.push((path, code.listing_within(&mut budget)));
        }
        listed
    }
}
