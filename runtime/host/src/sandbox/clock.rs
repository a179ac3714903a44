//! The guest's clock. It moves with the journal, so a replay reads the same times.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use wasmtime_wasi::{HostMonotonicClock, HostWallClock};

/// Each reading moves it this far, so that a loop that waits for it ends.
const TICK: Duration = Duration::from_micros(10);

/// Nanoseconds since 1970.
#[derive(Clone, Default)]
pub(super) struct Clock(Arc<AtomicU64>);

impl Clock {
    pub fn advance_to(&self, milliseconds: u64) {
        self.0.fetch_max(milliseconds.saturating_mul(1_000_000), Ordering::Relaxed);
    }
}

impl HostMonotonicClock for Clock {
    fn resolution(&self) -> u64 {
        TICK.as_nanos() as u64
    }

    fn now(&self) -> u64 {
        self.0.fetch_add(TICK.as_nanos() as u64, Ordering::Relaxed)
    }
}

impl HostWallClock for Clock {
    fn resolution(&self) -> Duration {
        TICK
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(HostMonotonicClock::now(self))
    }
}
