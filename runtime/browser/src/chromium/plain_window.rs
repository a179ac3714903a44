//! A window that nothing controls, in which a person signs in to a saved profile.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use refrain_language::Result;
use rustix::process::{Pid, Signal, geteuid, kill_process_group};
use url::Url;

use super::process::PLAIN_FLAGS;
use super::{ClientCertificate, LaunchOptions, Profile, find_browser, no_browser, without_secrets};

/// How long a browser may take to quit.
const TIMEOUT: Duration = Duration::from_secs(60);

impl Profile {
    /// Shows a window that nothing controls, and returns when the browser has ended.
    pub fn open_plainly(&self, start: Option<&Url>) -> Result<()> {
        self.open_plainly_until(start, || false)
    }

    /// Like [`open_plainly`](Self::open_plainly), and has the browser quit once `is_done`.
    /// On macOS, a browser outlives its last window.
    pub fn open_plainly_until(
        &self,
        start: Option<&Url>,
        is_done: impl Fn() -> bool,
    ) -> Result<()> {
        let executable = find_browser(&LaunchOptions { headed: true, ..LaunchOptions::default() })?;
        // Old session cookies would overwrite those of the coming sign-in.
        self.keep_session_cookies(Vec::new());
        let mut command = Command::new(&executable);
        self.add_to(command.args(PLAIN_FLAGS), &[ClientCertificate::preference(&[])]);
        command.args(geteuid().is_root().then_some("--no-sandbox"));
        without_secrets(&mut command).arg(start.map_or("about:blank", Url::as_str));
        // Ctrl-C must reach us alone: Chromium saves its cookies at one SIGINT, and dies at a second.
        command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        // The window keeps the lock if it outlives us.
        let browser = self.lock.try_clone().and_then(|lock| command.stdin(lock).spawn());
        let why = match browser.map(|browser| wait(browser, is_done)) {
            Ok(Ok(status)) if status.success() => return Ok(()),
            Ok(Ok(status)) => format!("ended with {status}"),
            Ok(Err(error)) => format!("is still open: {error}"),
            Err(error) => format!("cannot be started: {error}"),
        };
        Err(no_browser(format!("{} {why}", executable.display()))
            .hint("`refrain doctor` checks the set-up."))
    }
}

fn wait(mut browser: Child, is_done: impl Fn() -> bool) -> io::Result<ExitStatus> {
    let mut asked: Option<Instant> = None;
    loop {
        if let Some(status) = browser.try_wait()? {
            return Ok(status);
        }
        if asked.is_some_and(|asked| asked.elapsed() > TIMEOUT) {
            return Err(io::Error::other("it did not quit when it was asked to"));
        }
        if asked.is_none() && is_done() {
            // To the group, as a script may have started the browser. It may just have ended.
            let _ = kill_process_group(Pid::from_child(&browser), Signal::INT);
            asked = Some(Instant::now());
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
