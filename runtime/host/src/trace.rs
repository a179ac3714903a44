//! Keeps what a run's pages showed, logged and requested: all of it in a trace, if one is asked
//! for, and the last of it for the report on a failure.

mod archive;
mod dom;
mod events;
mod failure;
mod masking;
mod network;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use archive::check_path;
pub(crate) use failure::FailureDetails;
use parking_lot::Mutex;
use refrain_browser::{Context, Monitor, Monitored};
use refrain_language::{Action, Error, Operation, Result, Step, Ticket, Value, shorten};
use tokio_util::task::AbortOnDropHandle;
use writer::Writer;

use crate::store::Journal;

/// Without a trace, a run may take pictures of this many pages, and one more for each interval that it lasts.
/// Each costs the browser about 35 ms of CPU time.
const FIRST_PICTURES: u32 = 2;
const PICTURE_INTERVAL: Duration = Duration::from_secs(1);
/// How long a failed run without a trace waits for its last picture.
const LAST_PICTURE_TIMEOUT: Duration = Duration::from_millis(500);
/// A step that follows another this closely starts from that one's last DOM.
const SAME_DOM: Duration = Duration::from_millis(100);

pub(crate) struct Tracer {
    monitor: Monitor,
    outputs: Arc<Outputs>,
    /// A batch's rows take no pictures for their reports, as they keep every core busy.
    takes_pictures: bool,
    began: Instant,
    state: Mutex<State>,
}

struct Outputs {
    journal: Journal,
    failure: Mutex<FailureDetails>,
    writer: Mutex<Option<Writer>>,
}

#[derive(Default)]
struct State {
    picture: Option<AbortOnDropHandle<()>>,
    pictures: u32,
    /// The address of the latest picture.
    pictured: String,
    last_dom: Option<Instant>,
}

impl Outputs {
    fn write(&self, job: impl FnOnce(&mut events::Events) -> std::io::Result<()> + Send + 'static) {
        if let Some(writer) = &*self.writer.lock() {
            writer.queue(job);
        }
    }
}

impl Tracer {
    pub fn new(journal: &Journal, is_row: bool) -> Self {
        let (failure, writer) = Default::default();
        let outputs = Arc::new(Outputs { journal: journal.clone(), failure, writer });
        let own = outputs.clone();
        let monitor = Monitor::new(move |monitored: Monitored| {
            if !own.journal.is_session {
                own.failure.lock().add(&monitored, &own.journal.masker);
            }
            own.write(move |events| events.add(monitored));
        });
        let takes_pictures = !is_row && !journal.is_session;
        Self { monitor, outputs, takes_pictures, began: Instant::now(), state: Mutex::default() }
    }

    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    pub fn is_tracing(&self) -> bool {
        self.monitor.is_tracing()
    }

    /// Begins a trace, which [`stop`](Self::stop) saves at `path`.
    pub fn start(&self, path: &Path, name: &str) -> Result<()> {
        let Journal { run, masker, .. } = &self.outputs.journal;
        let writer = Writer::start(path, format!("{name} · run {run}"), masker.clone())?;
        *self.outputs.writer.lock() = Some(writer);
        self.state.lock().last_dom = None;
        self.monitor.set_tracing(true);
        Ok(())
    }

    pub async fn before_step(&self, context: &Context, number: u32, step: &Step) {
        let (action, is_traced) = (&step.action, self.traces(step));
        // These would see a picture's covers, or be undone by its end.
        let needs_real_page =
            matches!(action, Action::Screenshot | Action::Resize { .. } | Action::Evaluate { .. });
        let would_lose_picture = action.loads_page() || action.secret().is_some();
        if needs_real_page || (is_traced && would_lose_picture) {
            self.await_picture().await;
        }
        if !is_traced {
            let may_leave_page = !action.is_observation() && !action.changes_input();
            // A gate's question has a picture already.
            let is_gated = matches!(step.options.ticket, Some(Ticket::Gate(_)));
            if may_leave_page && !is_gated && !needs_real_page && self.may_take_picture(context) {
                self.take_picture(context, format!("At step {number}: {}", self.title(step))).await;
            }
            return;
        }
        let (title, at_ms) = (self.title(step), events::now_ms());
        let target = action.subject().map(ToString::to_string);
        self.outputs.write(move |events| events.begin_step(at_ms, number, &title, target));
        let is_known = self.state.lock().last_dom.is_some_and(|at| at.elapsed() < SAME_DOM);
        let dom = if is_known { None } else { context.dom_snapshot().await };
        self.outputs.write(move |events| events.dom_before(dom, is_known));
        self.monitor.expect_input(true);
    }

    pub async fn after_step(
        &self,
        context: &Context,
        number: u32,
        step: &Step,
        result: &Result<Value>,
    ) {
        if !self.traces(step) {
            return;
        }
        self.monitor.expect_input(false);
        // A session's results may be logins that no masker knows.
        let is_session = self.outputs.journal.is_session;
        let result = result.clone().map(|value| if is_session { Value::Null } else { value });
        let (at_ms, when) =
            (events::now_ms(), if result.is_ok() { "After" } else { "At the failed" });
        let (dom, ()) = tokio::join!(context.dom_snapshot(), self.await_picture());
        let has_dom = dom.is_some();
        self.outputs.write(move |events| events.end_step(at_ms, result, dom));
        self.take_picture(context, format!("{when} step {number}: {}", self.title(step))).await;
        self.state.lock().last_dom = has_dom.then(Instant::now);
    }

    /// Collects what is still under way. The context must be open.
    pub async fn flush(&self, has_failed: bool) {
        if self.is_tracing() {
            self.await_picture().await;
        } else if has_failed {
            let _ = tokio::time::timeout(LAST_PICTURE_TIMEOUT, self.await_picture()).await;
        }
        self.state.lock().picture = None;
        self.monitor.flush().await;
    }

    /// Saves the trace, if there is one, at `path` or else where it was begun for.
    pub async fn stop(
        &self,
        path: Option<&Path>,
        error: Option<&Error>,
    ) -> Result<Option<PathBuf>> {
        self.monitor.set_tracing(false);
        let Some(writer) = self.outputs.writer.lock().take() else { return Ok(None) };
        writer.finish(path, error.cloned()).await.map(Some)
    }

    /// Saves a run's trace and, after an error, what its report is to show. The run's outcome
    /// stands whether or not that works, so this returns only what to tell the person.
    pub async fn end_run(&self, error: Option<&Error>) -> Option<String> {
        let Journal { store, run, .. } = &self.outputs.journal;
        if error.is_some()
            && let Err(error) = store.save_failure(run, &self.outputs.failure.lock())
        {
            tracing::debug!("the details of the failure were not saved: {error}");
        }
        match self.stop(None, error).await {
            Ok(path) => Some(format!("the trace is in {}", path?.display())),
            Err(error) => Some(format!("the trace was not saved: {error}")),
        }
    }

    /// A session also looks at its page by itself, after each command.
    fn traces(&self, step: &Step) -> bool {
        let is_own = matches!(&step.action, Action::Operate(operation)
            if operation.is_observation() || matches!(operation, Operation::Settle));
        self.is_tracing() && !is_own
    }

    /// As in the journal, a session's steps are named without what they enter.
    fn title(&self, step: &Step) -> String {
        let Journal { masker, is_session, .. } = &self.outputs.journal;
        let title = if *is_session { step.action.outline() } else { step.action.to_string() };
        shorten(&masker.mask(&title), 500)
    }

    fn may_take_picture(&self, context: &Context) -> bool {
        let state = self.state.lock();
        let is_free = state.picture.as_ref().is_none_or(|task| task.is_finished());
        let url = context.url();
        let ahead = if url == state.pictured { 1 } else { FIRST_PICTURES };
        let is_due =
            PICTURE_INTERVAL * (state.pictures + 1).saturating_sub(ahead) <= self.began.elapsed();
        self.takes_pictures && is_free && is_due && url.starts_with("http")
    }

    /// Returns at once where the next step can go on meanwhile.
    async fn take_picture(&self, context: &Context, caption: String) {
        let outputs = self.outputs.clone();
        let taking = context.picture(outputs.journal.masker.visible_forms());
        let task = AbortOnDropHandle::new(tokio::spawn(async move {
            let Some(picture) = taking.await else { return };
            outputs.failure.lock().add_picture(caption, &picture.jpeg);
            outputs.write(move |events| events.picture(&picture));
        }));
        {
            let mut state = self.state.lock();
            (state.picture, state.pictures) = (Some(task), state.pictures + 1);
            state.pictured = context.url();
        }
        if !context.takes_input_during_pictures() {
            self.await_picture().await;
        }
    }

    async fn await_picture(&self) {
        let task = self.state.lock().picture.take();
        if let Some(task) = task {
            let _ = task.await;
        }
    }
}
