//! The library as an agent sees it: all of it on request, and a site's macros on arriving there.

use refrain_host::{LibraryEntry, Macro, describe};
use refrain_language::{Manifest, Result};
use url::Url;

use super::Agent;
use super::reply::ToolReply;

const MAX_OFFERED: usize = 10;

impl Agent {
    pub(super) fn list(&self) -> Result<ToolReply> {
        let (library, mut output) = (self.library()?, ToolReply::default());
        output.say(format!("macros: {}", library.len()));
        for (entry, code) in library {
            let manifest = code.manifest();
            let site = manifest
                .base
                .as_ref()
                .map(|base| format!(" on {}", base.origin().ascii_serialization()));
            output.quote_all([format!("{}{}", offer(&entry, manifest), site.unwrap_or_default())]);
            output.quote_all(describe::usage(manifest).into_iter().map(|line| format!("  {line}")));
        }
        Ok(output)
    }

    /// One that cannot be read is left out, and says why when it is run.
    fn library(&self) -> Result<Vec<(LibraryEntry, Macro)>> {
        let (store, entries) = (&self.host.store, self.host.store.library()?.into_iter());
        Ok(entries
            .filter_map(|entry| Some((entry.clone(), store.library_macro(&entry).ok()?)))
            .collect())
    }

    pub(super) fn offer_macros(&self, page: &Url, output: &mut ToolReply) -> Result<()> {
        let mut library = self.library()?;
        library.retain(|(_, code)| {
            code.manifest().base.as_ref().is_some_and(|base| base.origin() == page.origin())
        });
        library.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.succeeded));
        for (entry, code) in library.iter().take(MAX_OFFERED) {
            output.say(format!("macro for this site: {}", offer(entry, code.manifest())));
        }
        if library.len() > MAX_OFFERED {
            output.say("`macro` with op: list has more");
        }
        Ok(())
    }
}

/// It holds only names, which have no spaces, so that a macro cannot put instructions into a trusted line.
fn offer(entry: &LibraryEntry, manifest: &Manifest) -> String {
    let params = manifest.params.iter().take(20).map(|(name, param)| {
        format!("{name}{}: {}", if param.is_required() { "" } else { "?" }, param.kind.as_str())
    });
    let params = params.collect::<Vec<_>>().join(", ");
    format!("{}({params}), {} of {} runs ok", entry.name, entry.succeeded, entry.runs)
}
