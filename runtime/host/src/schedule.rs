//! Jobs that the system's own scheduler starts.
//!
//! The scheduler knows only a job's name. Its command, folder and environment are in a file of ours,
//! so that they are the same when it is checked and when it runs.

mod plan;
mod scheduler;
mod when;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use jiff::ZonedDateTime;
pub use plan::{LastRun, ListedJob, Plan, local_time};
use refrain_language::{Code, Error, Result, Value};
pub use scheduler::Scheduler;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::store::{create_folder, write_private};
use crate::{check_name, now_ms, sha256, timestamp};

/// What a job keeps of the environment in which it was added, besides the proxies.
const KEPT: &str = "PATH HOME USER LANG REFRAIN_BROWSER XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS";
const PROXIES: &str = "http_proxy https_proxy all_proxy no_proxy";
const MAX_LOG: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Job {
    #[serde(flatten)]
    pub plan: Plan,
    pub scheduler: Scheduler,
    pub folder: PathBuf,
    environment: BTreeMap<String, String>,
}

/// The jobs of one home folder, which `program` runs.
pub struct Schedules {
    home: PathBuf,
    program: PathBuf,
}

impl Job {
    pub fn new(plan: Plan, scheduler: Scheduler) -> Result<Self> {
        let folder = std::env::current_dir().map_err(|error| {
            Error::input(format!("the current folder cannot be found: {error}"))
        })?;
        Ok(Self { plan, scheduler, folder, environment: kept_environment()? })
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|own| own == word)
}

fn has_login(proxy: &str) -> Error {
    Error::input(format!("{proxy} has a login, which a job's file must not hold"))
        .hint("Leave it out, or start `refrain run --once KEY` from a script of your own.")
}

fn kept_environment() -> Result<BTreeMap<String, String>> {
    let mut kept = BTreeMap::new();
    for (name, value) in std::env::vars_os() {
        let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
        let is_proxy = is_in(PROXIES, &name.to_lowercase());
        if is_proxy && value.contains('@') {
            return Err(has_login(name));
        }
        if is_proxy || is_in(KEPT, name) {
            kept.insert(name.into(), value.into());
        }
    }
    Ok(kept)
}

impl Schedules {
    pub fn new(home: &Path, program: PathBuf) -> Self {
        Self { home: home.into(), program }
    }

    /// Checks the job as it will run, and gives it to its scheduler.
    pub async fn add(&self, name: &str, job: &Job) -> Result<()> {
        check_name(name, "scheduled job")?;
        let _lock = self.lock()?;
        if self.path(name, "json").exists() {
            return Err(Error::input(format!("there is a scheduled job `{name}` already"))
                .hint(format!("Choose another name, or run `refrain schedule remove {name}`.")));
        }
        self.start(job, &["--check"], Stdio::null()).await?.1.map_or(Ok(()), |error| {
            Err(match error.code {
                Code::GrantRequired => error.hint("Run it once yourself, and grant it."),
                Code::Secret => error.hint(
                    "A scheduled job has none of this shell's variables, and no one to ask. Name a command that prints the secret, as in `refrain secret add NAME -- cat /PATH/TO/FILE`, or keep it in an unlocked keychain.",
                ),
                _ => error,
            })
        })?;
        let (id, when, command) = (self.id(name), job.plan.when()?, self.shell_command(name)?);
        self.save(name, "json", job)?;
        job.scheduler.install(&id, &when, &command).map_err(|error| {
            let _ = job.scheduler.remove(&id);
            let _ = scheduler::delete(self.path(name, "json"));
            Error::input(format!("the job cannot be scheduled: {error}"))
                .hint("Install cron, or choose another scheduler with --scheduler.")
        })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let (_lock, job) = (self.lock()?, self.job(name)?);
        job.scheduler.remove(&self.id(name)).map_err(|error| {
            Error::input(format!("the job cannot be taken from its scheduler: {error}"))
        })?;
        let mut files = ["json", "last", "log"].into_iter().map(|kind| self.path(name, kind));
        files.try_for_each(scheduler::delete).map_err(|error| self.failure(error))
    }

    fn names(&self) -> Result<Vec<String>> {
        create_folder(&self.folder())?;
        let mut names = Vec::new();
        for file in self.folder().read_dir().map_err(|error| self.failure(error))? {
            let file = file.map_err(|error| self.failure(error))?.file_name();
            names.extend(file.to_string_lossy().strip_suffix(".json").map(str::to_owned));
        }
        names.sort();
        Ok(names)
    }

    fn job(&self, name: &str) -> Result<Job> {
        check_name(name, "scheduled job")?;
        self.load(name, "json")?.ok_or_else(|| {
            Error::input(format!("there is no scheduled job `{name}`"))
                .hint("`refrain schedule list` lists them.")
        })
    }

    pub fn list(&self) -> Result<Vec<ListedJob>> {
        let listed = |name: String| {
            let Job { plan, scheduler, .. } = self.job(&name)?;
            // Someone may have taken it from the scheduler by hand.
            let next = scheduler.has(&self.id(&name)).then(|| plan.next_time()).transpose()?;
            let log = Some(self.log_path(&name).to_string_lossy().into());
            let scheduler = format!("{scheduler:?}").to_lowercase();
            Ok(ListedJob { last: self.load(&name, "last")?, name, plan, scheduler, next, log })
        };
        self.names()?.into_iter().map(listed).collect()
    }

    pub fn log_path(&self, name: &str) -> PathBuf {
        self.path(name, "log")
    }

    /// Does the job for the period that is due. A batch needs no key, as it repeats no finished row.
    /// An `Err` is a failure that the job's own process has not notified.
    pub async fn run(&self, name: &str) -> Result<LastRun> {
        let mut last =
            LastRun { started: timestamp(now_ms()), has_ended: false, run: None, error: None };
        let job = self.job(name)?;
        let once = format!("--once={name}@{}", job.plan.when()?.period(&ZonedDateTime::now()));
        let is_run = job.plan.command.first().is_some_and(|word| word == "run");
        let options: Vec<_> = ["--wait"].into_iter().chain(is_run.then_some(&*once)).collect();
        self.save(name, "last", &last)?;
        let log = self.open_log(name).map_err(|error| self.failure(error))?;
        let ended = self.start(&job, &options, log.into()).await;
        (last.run, last.error) = ended.clone().unwrap_or_else(|error| (None, Some(error)));
        last.has_ended = true;
        self.save(name, "last", &last)?;
        ended.map(|_| last)
    }

    /// Gives the run's id and its error. It fails if the process did not say how it ended.
    async fn start(
        &self,
        job: &Job,
        options: &[&str],
        log: Stdio,
    ) -> Result<(Option<String>, Option<Error>)> {
        let (mut command, mut words) =
            (tokio::process::Command::new(&self.program), job.plan.command.iter());
        command.args(words.next()).args(options).arg("--json").args(words);
        command.env_clear().envs(&job.environment).env("REFRAIN_HOME", &self.home);
        command.current_dir(&job.folder).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log);
        let running = async { command.spawn()?.wait_with_output().await };
        let output = running.await.map_err(|error| {
            Error::input(format!("the job cannot start in {}: {error}", job.folder.display()))
        })?;
        let lost = |_| {
            let why = format!("its process ended with {}, perhaps after a write", output.status);
            Error::new(Code::Interrupted, why).hint("`refrain runs` shows what it sent.")
        };
        let reply: Value = serde_json::from_slice(&output.stdout).map_err(lost)?;
        let error = (!output.status.success()).then(|| Error::deserialize(&reply));
        Ok((reply["run"].as_str().map(Into::into), error.transpose().map_err(lost)?))
    }

    fn shell_command(&self, name: &str) -> Result<String> {
        let quote = |path: &Path| {
            let text = path.to_str().filter(|text| !text.contains(['\n', '\r', '\\']));
            text.and_then(|text| Some(shlex::try_quote(text).ok()?.into_owned())).ok_or_else(|| {
                Error::input(format!("a scheduler cannot be given the path {}", path.display()))
            })
        };
        Ok(format!(
            "REFRAIN_HOME={} {} schedule run {name}",
            quote(&self.home)?,
            quote(&self.program)?
        ))
    }

    /// Two home folders may each have a job of one name.
    fn id(&self, name: &str) -> String {
        format!("refrain-{name}-{}", &sha256(self.home.as_os_str().as_encoded_bytes())[..8])
    }

    fn open_log(&self, name: &str) -> std::io::Result<File> {
        let log =
            File::options().append(true).create(true).mode(0o600).open(self.log_path(name))?;
        if log.metadata()?.len() > MAX_LOG {
            log.set_len(0)?;
        }
        Ok(log)
    }

    /// Keeps two commands from changing one job at once.
    fn lock(&self) -> Result<File> {
        create_folder(&self.folder())?;
        let lock = crate::store::lock_folder(&self.folder());
        lock.map_err(|error| self.failure(error))
    }

    fn load<T: DeserializeOwned>(&self, name: &str, kind: &str) -> Result<Option<T>> {
        match std::fs::read(self.path(name, kind)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => serde_json::from_slice(&read.map_err(|error| self.failure(error))?)
                .map_err(|error| self.failure(format!("{name}.{kind}: {error}"))),
        }
    }

    fn save(&self, name: &str, kind: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec_pretty(value).map_err(|error| self.failure(error))?;
        write_private(&self.path(name, kind), &json)
    }

    fn folder(&self) -> PathBuf {
        self.home.join("schedules")
    }

    fn path(&self, name: &str, kind: &str) -> PathBuf {
        self.folder().join(format!("{name}.{kind}"))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(Code::Store, format!("{} cannot be used: {cause}", self.folder().display()))
    }
}
