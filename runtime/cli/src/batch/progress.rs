//! Shows a progress bar at a terminal, hidden during questions, and a line per row elsewhere.

use std::sync::Arc;

use async_trait::async_trait;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use refrain_host::{Answer, Approver, Question, RowOutcome, RowStatus};
use refrain_language::Result;

use crate::output::{Tone, say};

pub struct Bar {
    bar: ProgressBar,
    is_drawn: bool,
    approver: Arc<dyn Approver>,
}

impl Bar {
    pub fn new(rows: usize, approver: Arc<dyn Approver>) -> Self {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} rows, {eta} left");
        let bar =
            ProgressBar::new(rows as u64).with_style(style.unwrap_or(ProgressStyle::default_bar()));
        Self { is_drawn: !bar.is_hidden(), bar, approver }
    }

    pub fn tell(&self, row: u32, outcome: &RowOutcome) {
        self.bar.inc(1);
        let is_well = matches!(outcome.status, RowStatus::Done | RowStatus::Skipped);
        if outcome.is_earlier {
            self.bar.reset_eta();
        }
        if !is_well || !(self.is_drawn || outcome.is_earlier) {
            let line = format!("row {row}: {} {}", outcome.status.as_str(), outcome.message());
            self.bar.suspend(|| {
                say(if outcome.error.is_some() { Tone::Bad } else { Tone::Plain }, line.trim_end())
            });
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

#[async_trait]
impl Approver for Bar {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        struct Hidden<'a>(&'a ProgressBar);
        impl Drop for Hidden<'_> {
            fn drop(&mut self) {
                self.0.set_draw_target(ProgressDrawTarget::stderr());
            }
        }
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
        if self.is_drawn {
            say(Tone::Plain, "");
        }
        let _hidden = Hidden(&self.bar);
        self.approver.ask(question).await
    }
}
