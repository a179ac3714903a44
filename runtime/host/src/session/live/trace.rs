//! Traces a part of a session.

use std::path::{Path, PathBuf};

use refrain_language::{Error, Result};

use super::Live;
use crate::trace::check_path;

impl Live {
    /// Begins a trace. It is saved at `path` by [`stop_tracing`](Self::stop_tracing), or when the
    /// session closes.
    pub(crate) fn start_tracing(&self, path: &Path) -> Result<()> {
        let tracer = &self.gate.tracer;
        if tracer.is_tracing() {
            return Err(Error::input("a trace is under way").hint("End it with `tracing-stop`."));
        }
        tracer.start(path, &self.gate.rules.code.manifest.name)?;
        self.context.report_loaded_assets(&tracer.monitor());
        Ok(())
    }

    /// Returns where the trace was saved. It goes on if `path` cannot be written.
    pub(crate) async fn stop_tracing(&self, path: Option<&Path>) -> Result<PathBuf> {
        let tracer = &self.gate.tracer;
        if tracer.is_tracing() {
            path.map(check_path).transpose()?;
            tracer.flush(false).await;
        }
        let saved = tracer.stop(path, None).await?;
        saved.ok_or_else(|| {
            Error::input("nothing is being traced").hint("Begin with `tracing-start`.")
        })
    }
}
