//! The public calls that choose between a plain context and a session.

use std::sync::Arc;

use refrain_language::{Presentation, Result, Step};

use crate::browser::Browser;
use crate::context::{Config, Context, Driver, KeptContext};
use crate::deadline::Deadline;
use crate::interceptor::Interceptor;
use crate::monitor::Monitor;
use crate::relay::Proxies;
use crate::session::{SessionObserver, SessionOptions, run_in_session};
use crate::step::{Done, Execution, InputHook, begin_step};

#[non_exhaustive]
pub struct ContextOptions {
    pub warden: Arc<dyn Interceptor>,
    pub proxies: Proxies,
    pub allows_downloads: bool,
    /// Makes the context a session, which is driven command by command.
    pub live: Option<SessionOptions>,
    pub presentation: Presentation,
    pub monitor: Option<Monitor>,
    /// An earlier run's context, to wipe and use if that can be done. It saves starting a renderer.
    pub reuses: Option<KeptContext>,
    clock_shift_ms: Option<i64>,
}

impl ContextOptions {
    pub fn new(interceptor: Arc<dyn Interceptor>) -> Self {
        let (proxies, presentation, monitor) = Default::default();
        Self {
            warden: interceptor,
            proxies,
            allows_downloads: false,
            live: None,
            presentation,
            monitor,
            reuses: None,
            clock_shift_ms: None,
        }
    }

    /// Moves the pages' `Date`. They get `timezone` too, unless the presentation has one.
    pub fn shift_clock(&mut self, milliseconds: i64, timezone: Option<&str>) {
        self.clock_shift_ms = Some(milliseconds);
        // The browser takes an offset only after `GMT`.
        let prefix = |zone: &str| if zone.starts_with(['+', '-']) { "GMT" } else { "" };
        let zone = timezone.map(|zone| format!("{}{zone}", prefix(zone)));
        self.presentation.timezone = self.presentation.timezone.take().or(zone);
    }
}

impl Browser {
    /// Opens a context with its own cookies, relay and interceptor, and one blank tab. A browser with a
    /// saved profile opens only one, which has that profile's cookies. It fails if the context's
    /// traffic does not go through the relay.
    pub async fn open(&self, options: ContextOptions) -> Result<Context> {
        let ContextOptions {
            warden: interceptor,
            proxies,
            allows_downloads,
            live,
            presentation,
            monitor,
            reuses,
            ..
        } = options;
        let mut config = Config {
            interceptor,
            observer: live.map(|_| Arc::new(SessionObserver) as _),
            driver: match live {
                Some(session) if session.is_pausable => Driver::Pausable,
                Some(_) => Driver::Commands,
                None => Driver::Program,
            },
            presentation,
            clock_shift_ms: options.clock_shift_ms,
            is_mobile: live.is_some_and(|session| session.is_mobile),
            allows_downloads,
            reaches_any_site: live.is_some_and(|session| !session.lists_sites),
        };
        if let Some(monitor) = monitor {
            config.observer = Some(monitor.around(config.observer.take()));
        }
        if let Some(kept) = reuses
            && let Some(context) = self.reuse_context(kept, config.clone(), proxies.clone()).await
        {
            return Ok(context);
        }
        self.open_context(config, proxies).await
    }
}

impl Context {
    pub async fn perform(
        &self,
        step: &Step,
        deadline: &Deadline,
        hook: &dyn InputHook,
    ) -> Result<Done> {
        begin_step(&self.shared, step)?;
        let mut execution = Execution::new(&self.shared, step, deadline, hook);
        if self.shared.driver() == Driver::Commands {
            return run_in_session(execution).await;
        }
        let result = execution.run().await;
        execution.finish(result)
    }
}
