//! Starts Chromium, and sees that neither it nor its temporary folder outlives us.

use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use command_fds::{CommandFdExt, FdMapping};
use refrain_language::{Error, Result, shorten};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

use super::profile::set_preferences;
use super::{
    ClientCertificate, LaunchOptions, Profile, find_browser, is_shell, no_browser, without_secrets,
};
use crate::relay::{LOOPBACK, RELAY_HOST};

/// Flags for every browser, so that all can read the same profile. None reveals automation.
pub(crate) const PLAIN_FLAGS: &[&str] = &[
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    "--hide-crash-restore-bubble",
    "--no-first-run",
    "--no-default-browser-check",
    "--password-store=basic",
    "--use-mock-keychain",
];

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // Close the routes that bypass `Fetch` or the relay. The last features are off only for speed.
    // FedCM signs in unseen by `Fetch`, from a dialog outside the page. Without it, sites use a popup.
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--proxy-bypass-list=<-loopback>",
    "--disable-features=FedCm,BackgroundFetch,Reporting,NetworkErrorLogging,Prerender2,BackForwardCache,PaintHolding,Translate,\
     MediaRouter,OptimizationHints,AutofillServerCommunication,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PasswordLeakDetection,\
     WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,DeferRendererTasksAfterInput,\
     RenderDocument",
    // Chromium's own traffic and prompts.
    "--disable-component-extensions-with-background-pages",
    "--disable-client-side-phishing-detection",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-breakpad",
    "--no-startup-window",
    // A page must behave the same when it is not in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-smooth-scrolling",
    "--allow-pre-commit-input",
    "--window-size=1280,900",
];

/// Waits for its input to close, which happens even if we get SIGKILL, and then cleans up.
const WATCHDOG: &str = r#"read group; read _; [ -z "$group" ] || kill -s KILL -- "-$group"; for try in 1 2 3 4 5; do rm -rf -- "$0" && break; sleep 0.2; done"#;

/// A running browser. Dropping it kills the browser and removes its folder.
pub(crate) struct Process {
    browser: Option<Child>,
    watchdog: Child,
    pub folder: PathBuf,
    executable: PathBuf,
}

impl Process {
    /// Starts a browser whose own traffic goes to `proxy`, and returns our end of its pipe.
    pub fn start(options: &LaunchOptions, proxy: &str) -> Result<(Self, UnixStream)> {
        let executable = find_browser(options)?;
        Self::spawn(&executable, options, proxy).map_err(|error| {
            no_browser(format!("{} cannot be started: {error}", executable.display()))
                .hint("Check that it runs, and that the temporary folder can be written.")
        })
    }

    /// Creates only the folder, for the downloads of a browser that we did not start.
    pub fn without_browser() -> Result<Self> {
        Self::with_watchdog(Path::new("the DevTools server"), None)
            .map_err(|error| no_browser(format!("the temporary folder cannot be written: {error}")))
    }

    /// The watchdog shares the profile's lock, so that the lock outlasts the browser.
    fn with_watchdog(executable: &Path, profile: Option<&Profile>) -> std::io::Result<Self> {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::Builder::new()
            .prefix("refrain-")
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(snap_folder(executable)?.unwrap_or_else(std::env::temp_dir))?;
        // Each has a process group of its own, so that Ctrl-C reaches us alone and the relay closes first.
        let mut watchdog = Command::new("/bin/sh");
        watchdog.arg("-c").arg(WATCHDOG).arg(folder.path());
        watchdog.env_clear().env("PATH", "/usr/bin:/bin").process_group(0);
        let lock = profile.map(|profile| profile.lock.try_clone()).transpose()?;
        watchdog.stdin(Stdio::piped()).stdout(lock.map_or(Stdio::null(), Stdio::from));
        let watchdog = watchdog.stderr(Stdio::null()).spawn()?;
        let (folder, executable) = (folder.keep(), executable.to_owned());
        Ok(Self { browser: None, watchdog, folder, executable })
    }

    fn spawn(
        executable: &Path,
        options: &LaunchOptions,
        proxy: &str,
    ) -> std::io::Result<(Self, UnixStream)> {
        use std::io::Write;

        let mut process = Self::with_watchdog(executable, options.profile.as_ref())?;
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(executable);
        command.args(PLAIN_FLAGS).args(FLAGS).arg(format!("--proxy-server={proxy}"));
        command.arg(format!("--host-resolver-rules=MAP {RELAY_HOST} {LOOPBACK}, MAP * ~NOTFOUND"));
        let preferences = [ClientCertificate::preference(&options.client_certificates)];
        match &options.profile {
            Some(profile) => profile.add_to(&mut command, &preferences),
            None => {
                let folder = process.folder.join("profile");
                set_preferences(&folder, &preferences)?;
                command.arg(format!("--user-data-dir={}", folder.display()));
            }
        }
        if is_shell(executable) {
            // The shell sends no `Accept-Language`, so sites could pick another language than in a window.
            command.arg("--accept-lang=en-US,en");
            // Without this, it starts by syncing databases for a default context that no run uses.
            command.args(options.profile.is_none().then_some("--incognito"));
        }
        if options.headed {
            // Some sign-in pages reject a browser that reports automation, even with a person at it.
            command.arg("--disable-blink-features=AutomationControlled");
        } else {
            // Without a screen, Chromium says that there is no mouse, and sites hide what hover reveals.
            command.args(["--headless", "--disable-gpu", "--mute-audio", "--hide-scrollbars"]);
            command.arg("--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4");
        }
        if !options.trusted_keys.is_empty() {
            let keys = options.trusted_keys.join(",");
            command.arg(format!("--ignore-certificate-errors-spki-list={keys}"));
        }
        if rustix::process::geteuid().is_root() {
            static WARNING: std::sync::Once = std::sync::Once::new();
            WARNING
                .call_once(|| tracing::warn!("running as root, so Chromium's own sandbox is off"));
            // `--test-type` hides the bar that repeats this, which would shift a recorded page.
            command.args(["--no-sandbox", "--test-type"]);
        }
        without_secrets(&mut command);
        // Chromium puts a socket there, and a socket's path has at most 104 bytes.
        if process.folder.as_os_str().len() < 56 {
            command.env("TMPDIR", &process.folder);
        }
        let pipes = vec![
            FdMapping { parent_fd: theirs.try_clone()?.into(), child_fd: 3 },
            FdMapping { parent_fd: theirs.into(), child_fd: 4 },
        ];
        command.fd_mappings(pipes).map_err(std::io::Error::other)?.process_group(0);
        let log = std::fs::File::create(process.folder.join("stderr"))?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        let group = process.browser.insert(command.spawn()?).id();
        if let Some(input) = &mut process.watchdog.stdin {
            writeln!(input, "{group}")?;
        }
        Ok((process, ours))
    }

    pub fn is_shell(&self) -> bool {
        is_shell(&self.executable)
    }

    /// Waits for the browser to exit. It is not reaped, so the watchdog cannot kill a reused id.
    pub async fn ended(&self) {
        let how = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        while let Some(browser) = &self.browser
            && matches!(waitid(WaitId::Pid(Pid::from_child(browser)), how), Ok(None))
        {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    }

    /// The error for a browser that never replied, with the last line of its stderr.
    pub fn start_failure(&self) -> Error {
        let log = std::fs::read_to_string(self.folder.join("stderr")).unwrap_or_default();
        if let Some(refusal) = super::managed::refusal_in(&log, &self.executable) {
            return refusal;
        }
        let last = log.lines().rfind(|line| !line.trim().is_empty());
        let last = last.map_or(String::new(), |line| format!(": {}", shorten(line, 300)));
        let hint = match snap_folder(&self.executable) {
            Ok(Some(_)) => {
                "A snap cannot use a profile in a hidden folder. Set REFRAIN_HOME to a visible one in your home."
            }
            _ => "Set REFRAIN_BROWSER to a Chromium or Chrome that runs on this machine.",
        };
        no_browser(format!("{} did not start as a browser{last}", self.executable.display()))
            .hint(hint)
    }
}

/// A snap has a temporary folder of its own, so it shares files with us through `$SNAP_USER_COMMON`.
/// Its command is a link to the program `snap`.
fn snap_folder(executable: &Path) -> std::io::Result<Option<PathBuf>> {
    let is_snap = executable.canonicalize().is_ok_and(|program| program.ends_with("snap"));
    let name = executable.file_prefix().filter(|_| is_snap);
    let folder = name.zip(std::env::home_dir());
    let folder = folder.map(|(name, home)| home.join("snap").join(name).join("common"));
    folder.map(|folder| std::fs::create_dir_all(&folder).map(|()| folder)).transpose()
}

impl Drop for Process {
    fn drop(&mut self) {
        // The browser is reaped last, so that its id cannot be reused before the watchdog's kill.
        let _ = self.watchdog.wait();
        if let Some(browser) = &mut self.browser {
            let _ = browser.kill();
            let _ = browser.wait();
        }
    }
}
