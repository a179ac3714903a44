//! `run --debug` and `run --keep-open`.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use clap::Args;
use refrain_host::session::{HandOver, HandOverDaemon, OpenOptions};
use refrain_host::{
    Answer, Approver, DebugOptions, Finished, FlowFile, Host, Question, RunOptions, Waiting,
};
use refrain_language::{Code, Error, Result};
use rustix::process::{Signal, getppid, kill_process};
use tokio::signal::unix::{SignalKind, signal};

use crate::browse::{Style, print, session_named};
use crate::output::Output;
use crate::prompt::Person;
use crate::source::Source;

/// A run that pauses has a page of its own, and sends real writes.
const OTHER_RUNS: [&str; 3] = ["dry_run", "from_har", "update"];

/// Less than `close` waits before it kills a session.
const CLEAN_UP_TIME: Duration = Duration::from_secs(12);

#[derive(Args)]
pub struct DebugFlags {
    /// Pause in a window at a failure, to step on or to mend the flow
    #[arg(long, conflicts_with_all = OTHER_RUNS)]
    debug: bool,
    /// Like --debug, and also pause before this step (repeatable)
    #[arg(long, value_name = "STEP", conflicts_with_all = OTHER_RUNS)]
    pause_at: Vec<u32>,
    /// Leave a failed run open as a browser session, until `continue` or `close`
    #[arg(long, value_name = "SESSION", num_args = 0..=1, require_equals = true,
        conflicts_with_all = OTHER_RUNS, conflicts_with_all = ["debug", "pause_at"])]
    keep_open: Option<Option<String>>,
    /// This is the process that stays behind as the session.
    #[arg(long, hide = true, requires = "keep_open")]
    as_session: bool,
}

impl DebugFlags {
    /// A process cannot give the shell back and go on, so the run of `--keep-open` has its own.
    pub async fn run_in_child(&self) -> Result<Option<ExitCode>> {
        if self.keep_open.is_none() || self.as_session {
            return Ok(None);
        }
        let running = async {
            let mut paused = signal(SignalKind::user_defined1())?;
            // The child gets Ctrl-C too, and must be given the time to end in good order.
            let _interrupts = signal(SignalKind::interrupt())?;
            let mut words: Vec<_> = std::env::args_os().skip(1).collect();
            let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
            words.insert(end, "--as-session".into());
            let mut child =
                tokio::process::Command::new(std::env::current_exe()?).args(words).spawn()?;
            tokio::select! {
                _ = paused.recv() => Ok(1),
                status = child.wait() => status.map(|status| status.code().unwrap_or(1)),
            }
        };
        let status = running.await.map_err(|error| {
            Error::new(Code::Limit, format!("no process can be started for the run: {error}"))
        })?;
        Ok(Some(ExitCode::from(status as u8)))
    }

    /// `None` if the run has been handed over, and its end was told to the session's client.
    pub async fn run(
        &self,
        host: &Host,
        source: &Source,
        mut options: RunOptions,
        output: Output,
    ) -> Result<Option<Finished>> {
        if let Some(name) = &self.keep_open {
            return Box::pin(hand_over(host, source, options, name.clone(), output)).await;
        }
        if self.debug || !self.pause_at.is_empty() {
            if source.text.is_none() && !self.pause_at.is_empty() {
                return Err(Error::input("--pause-at names a step of a flow, and this is not one")
                    .hint("Run its flow, or use --debug to look at the page after a failure."));
            }
            // Someone is at the window, so a question waits for them even without a terminal.
            options.approver = Arc::new(Person { waiting: Some(Waiting::new(host)) });
            let mut debug = DebugOptions::in_window(options.approver.clone());
            (debug.flow, debug.pause_at) = (FlowFile::of(source), self.pause_at.clone());
            (options.debug, options.launch.headed) = (Some(debug), true);
        }
        host.run(&source.code, &options).await.map(Some)
    }
}

async fn hand_over(
    host: &Host,
    source: &Source,
    mut options: RunOptions,
    name: Option<String>,
    output: Output,
) -> Result<Option<Finished>> {
    let handle = session_named(name)?;
    let settings = OpenOptions::default().check(host.home(), &handle.name, None)?;
    let hand_over = Arc::new(HandOver::new(handle, settings));
    let mut daemon = HandOverDaemon::claim(hand_over.clone(), host.store.clone())?;
    let mut debug = DebugOptions::handing_over(hand_over.clone(), Arc::new(Waiting::new(host)));
    debug.flow = FlowFile::of(source);
    let approver = Arc::new(Detachable {
        attached: options.approver.clone(),
        detached: Waiting::new(host),
        is_detached: false.into(),
    });
    (options.debug, options.approver) = (Some(debug), approver.clone());

    // `close` sends a signal. A paused run then cleans up, as it would have at its failure.
    let closed = std::mem::take(&mut options.cancel);
    let closing = async {
        closed.cancelled().await;
        if hand_over.is_paused() {
            hand_over.stop().await;
            tokio::time::sleep(CLEAN_UP_TIME).await;
        }
        options.cancel.cancel();
        std::future::pending().await
    };
    let running = async {
        tokio::select! {
            finished = host.run(&source.code, &options) => finished,
            never = closing => never,
        }
    };
    let (parent, mut running) = (getppid(), std::pin::pin!(running));
    let first_pause = async {
        loop {
            if let Some(reply) = daemon.describe().await {
                return reply;
            }
            // Killing the command must end the run.
            if getppid() != parent {
                options.cancel.cancel();
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    let reply = tokio::select! {
        finished = &mut running => return finished.map(Some),
        reply = first_pause => reply,
    };
    print(&reply, Style { is_json: output.is_json, is_raw: false });
    approver.is_detached.store(true, Ordering::Relaxed);
    detach().map_err(|error| Error::input(format!("the run cannot stay open: {error}")))?;
    // It may have been killed since.
    let _ = parent.map(|parent| kill_process(parent, Signal::USR1));

    let (ended, watching) = tokio::sync::watch::channel(None);
    let finishing = async {
        let finished = running.await;
        hand_over.stop().await;
        ended.send_replace(Some(finished));
    };
    let run = reply.fields["run"].as_str().unwrap_or_default();
    tokio::join!(finishing, daemon.serve(run, watching, closed.clone()));
    Ok(None)
}

/// Lets go of the terminal, and of any pipe that the command's output goes into.
fn detach() -> std::io::Result<()> {
    let nothing = std::fs::File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&nothing)?;
    rustix::stdio::dup2_stdout(&nothing)?;
    rustix::stdio::dup2_stderr(&nothing)?;
    Ok(rustix::process::setsid().map(drop)?)
}

/// Asks as the run was told to until it has left the terminal, and then through the store.
struct Detachable {
    attached: Arc<dyn Approver>,
    detached: Waiting,
    is_detached: AtomicBool,
}

#[async_trait]
impl Approver for Detachable {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        match self.is_detached.load(Ordering::Relaxed) {
            true => self.detached.ask(question).await,
            false => self.attached.ask(question).await,
        }
    }
}
