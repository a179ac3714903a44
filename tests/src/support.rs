//! Waiting, and the programs that the harness starts.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};

/// Long enough for a busy machine. It only decides how soon a broken test fails.
const TIMEOUT: Duration = Duration::from_secs(180);

/// Polls until there is a value, and panics if none comes.
#[track_caller]
pub fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        let poll_start = Instant::now();
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < TIMEOUT, "gave up waiting for {what}");
        // A poll that starts a process would otherwise take most of a core from the other tests.
        let pause = (start.elapsed() / 20).max(poll_start.elapsed() * 5);
        std::thread::sleep(pause.clamp(Duration::from_millis(2), Duration::from_millis(100)));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// The root of the repository.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The full path of a flow in `recordings/`.
pub fn recording(name: &str) -> String {
    checkout().join("recordings").join(name).display().to_string()
}

#[track_caller]
pub fn program(name: &str) -> PathBuf {
    which::which(name)
        .unwrap_or_else(|_| panic!("{name} is not on PATH: run scripts/setup --tests"))
}

/// Runs a command that must succeed, and returns its stdout.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} ended with {}\n{stdout}{stderr}", output.status);
    stdout
}

/// A child process that is ended when this is dropped, with its process group if it leads one.
pub struct Process(pub Child);

impl Process {
    #[track_caller]
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdin(Stdio::null()).spawn().unwrap())
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }

    pub fn signal(&mut self, signal: Signal) {
        // Once it has been reaped, another process may reuse its id.
        if !self.has_ended() {
            let pid = Pid::from_child(&self.0);
            let kill =
                if getpgid(Some(pid)) == Ok(pid) { kill_process_group } else { kill_process };
            kill(pid, signal).ok();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SIGTERM comes first, so that it can remove its sockets and end its own children.
        self.signal(Signal::TERM);
        let start = Instant::now();
        while !self.has_ended() && start.elapsed() < Duration::from_secs(5) {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.signal(Signal::KILL);
        self.0.wait().ok();
    }
}
