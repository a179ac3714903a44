//! Runs the real `refrain` binary in folders of its own.

mod binary;
mod leaks;
mod outcome;
mod processes;
mod running;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use binary::binary;
pub use outcome::Outcome;
use parking_lot::Mutex;
pub use running::Running;
use rustix::fs::StatVfsMountFlags;
use serde_json::Value;
use tempfile::TempDir;

use crate::{Process, Site, program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Browser {
    /// `chromium-headless-shell`
    Shell,
    /// `chromium`, which can open a window.
    Full,
}

impl Browser {
    pub fn path(self) -> PathBuf {
        program(if self == Self::Shell { "chromium-headless-shell" } else { "chromium" })
    }
}

/// One user's Refrain: a working folder, a `REFRAIN_HOME` and a `TMPDIR`, with no terminal.
///
/// It makes two checks for every test. A `run` or `resume` that finishes must `replay` with the same
/// outputs. And when this is dropped, no file in its folders and no output may hold a secret.
/// If a test fails, the output of all its commands is printed.
pub struct Refrain {
    root: TempDir,
    environment: Mutex<BTreeMap<String, Option<OsString>>>,
    secrets: Mutex<Vec<String>>,
    commands: Mutex<Vec<String>>,
}

impl Default for Refrain {
    fn default() -> Self {
        Self::on(Browser::Shell)
    }
}

impl Refrain {
    pub fn on(browser: Browser) -> Self {
        let root = TempDir::with_prefix_in("rf", scratch_folder()).unwrap();
        for folder in ["work", "home", "t", "config", "output"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        let refrain = Self {
            root,
            environment: Mutex::default(),
            secrets: Mutex::default(),
            commands: Mutex::default(),
        };
        // Isolate the test from the developer's settings, proxy, screen and keychain.
        for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            let is_own = name.starts_with("REFRAIN_") && name != "REFRAIN_LOG";
            if is_own
                || name.starts_with("PLAYWRIGHT_")
                || name.starts_with("TEMPORAL_")
                || name.to_lowercase().ends_with("_proxy")
                || name.ends_with("DISPLAY")
            {
                refrain.unset(&name);
            }
        }
        refrain
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:")
            .env("DOCKER_CONFIG", refrain.root.path().join("config"))
            .env("XDG_CONFIG_HOME", refrain.root.path().join("config"));
        refrain.env("REFRAIN_HOME", refrain.home()).env("TMPDIR", refrain.temporary());
        refrain.env("REFRAIN_BROWSER", browser.path());
        refrain
    }

    pub fn env(&self, name: &str, value: impl AsRef<OsStr>) -> &Self {
        self.environment.lock().insert(name.to_owned(), Some(value.as_ref().to_owned()));
        self
    }

    pub fn unset(&self, name: &str) -> &Self {
        self.environment.lock().insert(name.to_owned(), None);
        self
    }

    /// Passes a secret in the environment, and fails the test if it leaks.
    pub fn secret(&self, name: &str, value: &str) -> &Self {
        self.env(&format!("REFRAIN_SECRET_{}", name.to_uppercase().replace('-', "_")), value)
            .watch_for(value)
    }

    /// Fails the test if this text is stored or printed. For a secret that is given in another way.
    pub fn watch_for(&self, secret: &str) -> &Self {
        self.secrets.lock().push(secret.to_owned());
        self
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    /// Its `TMPDIR`.
    pub fn temporary(&self) -> PathBuf {
        self.root.path().join("t")
    }

    /// A path in the working folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    #[track_caller]
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `refrain run ARGUMENTS --json`, waiting for it to exit.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.call(&[&["run"], arguments, &["--json"]].concat())
    }

    /// `refrain ARGUMENTS`, waiting for it to exit.
    #[track_caller]
    pub fn call(&self, arguments: &[&str]) -> Outcome {
        self.spawn(arguments).wait()
    }

    /// `refrain ARGUMENTS`, in the background.
    #[track_caller]
    pub fn spawn(&self, arguments: &[&str]) -> Running<'_> {
        let output = self.output_path(arguments);
        let [stdout, stderr] =
            ["stdout", "stderr"].map(|name| File::create(output.with_extension(name)).unwrap());
        let process =
            Process::start(self.command(binary()).args(arguments).stdout(stdout).stderr(stderr));
        Running::new(self, arguments, process, output)
    }

    /// Any program, with this folder and environment. Its output is not checked.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, value) in self.environment.lock().iter() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.current_dir(self.path(""));
        command
    }

    /// Chromium at the site's `/` with no Refrain, to show what it does alone. `Full` needs a `DISPLAY`.
    pub fn bare_browser(&self, browser: Browser, site: &Site) -> Command {
        let mut command = self.command(browser.path());
        command.args([
            "--user-data-dir=profile",
            "--no-first-run",
            "--disable-gpu",
            "--password-store=basic",
        ]);
        command.args([
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ]);
        // Some of its own traffic goes on despite those flags.
        command.args([
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]);
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        command.args(
            site.is_tls()
                .then(|| format!("--ignore-certificate-errors-spki-list={}", site.key_hash())),
        );
        // Debian starts it from a script, which passes on no signal.
        command.arg(site.base()).stderr(Stdio::null()).process_group(0);
        command
    }

    /// The questions that wait for a decision.
    #[track_caller]
    pub fn approvals(&self) -> Vec<Value> {
        self.list("approvals")
    }

    /// The stored runs, newest first.
    #[track_caller]
    pub fn runs(&self) -> Vec<Value> {
        self.list("runs")
    }

    #[track_caller]
    fn list(&self, what: &str) -> Vec<Value> {
        self.call(&[what, "--json"]).succeeds().json()[what]
            .as_array()
            .expect("there is no list")
            .clone()
    }

    /// Logs a command, and returns the path of its output files, without the extension.
    pub(crate) fn output_path(&self, arguments: &[&str]) -> PathBuf {
        let mut commands = self.commands.lock();
        commands.push(arguments.join(" "));
        self.output_of(commands.len() - 1)
    }

    fn output_of(&self, command: usize) -> PathBuf {
        self.root.path().join("output").join(command.to_string())
    }

    /// Checks that replaying a finished run from its journal gives the same outputs.
    #[track_caller]
    pub(crate) fn check_replay(&self, arguments: &[String], outcome: &Outcome) {
        let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
        let is_run =
            arguments.first().is_some_and(|command| command == "run" || command == "resume");
        // With --temporal, the journal is a worker's.
        let has_no_journal = has("--dry-run") || has("--help") || has("--temporal");
        if !is_run || outcome.status != Some(0) || has_no_journal {
            return;
        }
        let printed = serde_json::from_str::<Value>(&outcome.stdout).ok();
        // Such a run made no step, and the earlier one may have been pruned.
        if printed.as_ref().is_some_and(|printed| printed["earlier"] == true) {
            return;
        }
        let id = printed
            .as_ref()
            .map_or_else(|| self.runs()[0]["id"].clone(), |printed| printed["run"].clone());
        let replayed = self.call(&["replay", &id_of(&id), "--json"]).succeeds();
        if let Some(printed) = printed {
            assert_eq!(
                replayed.json()["outputs"],
                printed["outputs"],
                "the replay's outputs are not the run's"
            );
        }
    }

    fn print_transcript(&self) {
        let commands = self.commands.lock();
        for (index, command) in commands.iter().enumerate() {
            // Print only the last output of a command that was polled.
            if commands.get(index + 1) != Some(command) || !command.starts_with("approvals") {
                let Outcome { stdout, stderr, .. } = Outcome::read(None, &self.output_of(index));
                eprintln!("$ refrain {command}\n{stderr}{stdout}");
            }
        }
    }
}

impl Drop for Refrain {
    fn drop(&mut self) {
        if self.home().join("sessions").exists() {
            self.command(binary()).arg("close-all").output().ok();
        }
        if std::thread::panicking() {
            return self.print_transcript();
        }
        let leaks = leaks::files_holding(self.root.path(), &self.secrets.lock());
        if !leaks.is_empty() {
            self.print_transcript();
            panic!("a secret was stored or printed, in {leaks:?}");
        }
    }
}

/// Its path is short, as Chromium puts a socket under TMPDIR. Memory is preferred where there is room,
/// as each run creates, syncs and removes a browser profile and a store.
fn scratch_folder() -> &'static str {
    let is_usable = rustix::fs::statvfs("/dev/shm").is_ok_and(|memory| {
        memory.f_bavail * memory.f_frsize > 4 << 30
            && !memory.f_flag.intersects(StatVfsMountFlags::NOEXEC | StatVfsMountFlags::RDONLY)
    });
    if is_usable { "/dev/shm" } else { "/tmp" }
}

/// The id of a run or an approval, as a command takes it.
#[track_caller]
pub fn id_of(id: &Value) -> String {
    match id {
        Value::String(id) => id.clone(),
        Value::Number(id) => id.to_string(),
        other => panic!("{other} is not an id"),
    }
}

/// Every regular file in a folder, at any depth.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.flat_map(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => files_under(&entry.path()),
        Ok(kind) if kind.is_file() => vec![entry.path()],
        _ => Vec::new(),
    });
    files.collect()
}
