//! A step's time limit, which is paused while a person is asked.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

#[derive(Clone, Debug)]
pub struct Deadline {
    limit: Duration,
    clock: Arc<watch::Sender<Clock>>,
}

#[derive(Clone, Copy, Debug)]
struct Clock {
    spent: Duration,
    running_since: Instant,
    pauses: usize,
}

impl Clock {
    fn elapsed(self) -> Duration {
        if self.pauses == 0 { self.spent + self.running_since.elapsed() } else { self.spent }
    }
}

/// Keeps a deadline paused until it is dropped.
pub struct Pause(Arc<watch::Sender<Clock>>);

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self {
            limit,
            clock: Arc::new(watch::Sender::new(Clock {
                spent: Duration::ZERO,
                running_since: Instant::now(),
                pauses: 0,
            })),
        }
    }

    pub fn limit(&self) -> Duration {
        self.limit
    }

    pub fn elapsed(&self) -> Duration {
        self.clock.borrow().elapsed()
    }

    pub fn has_passed(&self) -> bool {
        self.elapsed() >= self.limit
    }

    pub async fn passed(&self) {
        self.reaches(self.limit).await;
    }

    /// Waits until this much time has counted.
    pub async fn reaches(&self, elapsed: Duration) {
        let mut changes = self.clock.subscribe();
        loop {
            let clock = *changes.borrow_and_update();
            tokio::select! {
                () = tokio::time::sleep(elapsed.saturating_sub(clock.elapsed())), if clock.pauses == 0 => return,
                _ = changes.changed() => {}
            }
        }
    }

    pub fn pause(&self) -> Pause {
        self.clock.send_modify(|clock| {
            clock.spent = clock.elapsed();
            clock.pauses += 1;
        });
        Pause(self.clock.clone())
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.send_modify(|clock| {
            clock.pauses -= 1;
            clock.running_since = Instant::now();
        });
    }
}
