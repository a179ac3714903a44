//! The list of runs: beginning, ending, finding and pruning them.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use refrain_language::{Code, Error, Params, Result, shorten};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Json, Sent, Store, WriteKind, WriteOutcome, create_folder, from_json, from_word, to_word,
    write_private,
};
use crate::{Macro, new_id, now_ms};

/// Computed and not stored, so that it is true as soon as the replacing run has an intent.
const IS_SUPERSEDED: &str = "(
    EXISTS (SELECT 1 FROM writes WHERE run = runs.replaced_by AND kind IN ('ticket', 'input') AND outcome != 'not-sent')
    OR EXISTS (SELECT 1 FROM runs AS again WHERE again.id = runs.replaced_by AND again.status IN ('done', 'skipped')))";

/// The job of every run that has no macro. A macro's is a digest.
pub(crate) const SESSION_JOB: &str = "live";
/// The prefix of a job that a worker runs for another machine.
pub(crate) const WORKER_JOB: &str = "station-";

/// All that re-executing a run needs, besides its macro and its calls.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub base: Option<Url>,
    pub params: Params,
    /// The folder that the manifest's files are relative to.
    pub files_from: PathBuf,
    /// The source of the macro's randomness.
    pub seed: [u8; 32],
    pub started_ms: u64,
    /// That of the machine on which the run began.
    #[serde(default)]
    pub timezone: Option<String>,
    /// In a test, what takes the macro's and the pages' clocks to the time of the saved run.
    #[serde(skip)]
    pub clock_shift_ms: Option<i64>,
    /// The tag of its job and its key, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub once: Option<String>,
}

impl Inputs {
    /// Fails on a path that is not UTF-8.
    pub fn to_json(&self) -> Result<serde_json::Value> {
        serde_json::to_value(self)
            .map_err(|error| Error::input(format!("the run's inputs cannot be stored: {error}")))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RunStatus {
    Running,
    Done,
    /// The macro ended early, as it had nothing to do.
    Skipped,
    DryRun,
    Failed,
    /// Its process died.
    Interrupted,
    /// It stopped with a write whose outcome is not known.
    InDoubt,
}

impl std::fmt::Display for RunStatus {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(&to_word(self))
    }
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunSummary {
    pub id: String,
    pub name: String,
    pub digest: String,
    pub status: RunStatus,
    pub started_ms: u64,
    pub ended_ms: Option<u64>,
    pub error: Option<Error>,
    pub screenshot: Option<PathBuf>,
    /// It ran against saved responses, and sent nothing.
    pub is_simulated: bool,
    /// It is a browser session or a question alone, and has no macro to run again.
    pub is_live: bool,
    /// It stopped after a write had left, and has been neither resumed nor run again.
    pub needs_resume: bool,
    pub writes: Vec<Sent>,
    #[serde(skip)]
    pub(crate) is_superseded: bool,
    #[serde(skip)]
    pub(crate) job: String,
}

impl RunSummary {
    /// Whether `resume` would take it. Only Temporal can carry on with the run of a worker.
    pub fn can_resume(&self) -> bool {
        self.needs_resume && !self.job.starts_with(WORKER_JOB)
    }

    pub(crate) fn require_macro(&self) -> Result<()> {
        if !self.is_live {
            return Ok(());
        }
        Err(Error::input(format!(
            "the run {} is a browser session or a question, and has no macro",
            self.id
        ))
        .hint("To repeat what a session does, record it with `recording-start`."))
    }
}

/// Held for as long as a run's process works on it. The system lets go of it if the process dies.
pub(crate) struct RunLock {
    _file: File,
}

impl Store {
    /// `inputs` has its secrets concealed.
    pub(crate) fn begin_run(
        &self,
        code: &Macro,
        job: &str,
        inputs: &serde_json::Value,
        is_simulated: bool,
    ) -> Result<(String, RunLock)> {
        let id = new_id();
        let lock = self.lock_run(&id)?;
        // Save it before the insert in case of a crash, and after it in case of a concurrent prune.
        self.keep_macro(code)?;
        self.execute(
            "INSERT INTO runs (id, name, digest, job, inputs, is_simulated, started_ms, status) VALUES (?, ?, ?, ?, ?, ?, ?, 'running')",
            params![id, code.manifest().name, code.digest(), job, Json(inputs), is_simulated, now_ms()],
        )?;
        self.keep_macro(code)?;
        self.keep_source_files(code);
        Ok((id, lock))
    }

    pub(super) fn keep_macro(&self, code: &Macro) -> Result<()> {
        let path = self.macro_path(code.digest());
        if path.metadata().map(|file| file.len()).ok() != Some(code.bytes().len() as u64) {
            write_private(&path, code.bytes())?;
        }
        Ok(())
    }

    pub(crate) fn reopen_run(&self, run: &str) -> Result<()> {
        self.execute("UPDATE runs SET status = 'running', ended_ms = NULL, error = NULL, screenshot = NULL WHERE id = ?", [run]).map(drop)
    }

    pub(crate) fn end_run(
        &self,
        run: &str,
        status: RunStatus,
        error: Option<&Error>,
        screenshot: Option<&PathBuf>,
    ) -> Result<()> {
        self.close_questions(run)?;
        let screenshot = screenshot.map(|path| path.to_string_lossy());
        self.execute(
            "UPDATE runs SET status = ?, ended_ms = ?, error = ?, screenshot = ? WHERE id = ?",
            params![to_word(&status), now_ms(), error.map(Json), screenshot, run],
        )?;
        if self.run(run)?.needs_resume { Ok(()) } else { self.remove_checkpoints(run) }
    }

    /// Notes that `run` starts the job of `earlier` over. Until it writes or is done, `earlier` is
    /// still the record of what was sent, and can be resumed.
    pub(crate) fn replace_run(&self, earlier: &str, run: &str) -> Result<()> {
        self.execute("UPDATE runs SET replaced_by = ? WHERE id = ?", [run, earlier]).map(drop)
    }

    /// Another run of the same job that is under way or has stopped after a write, and is newer.
    pub(crate) fn successor_of(&self, run: &str) -> Result<Option<RunSummary>> {
        let newer = "JOIN (SELECT rowid AS own_row, job AS own_job FROM runs WHERE id = ?)
            WHERE job = own_job AND runs.rowid > own_row AND status IN ('running', 'failed') AND NOT is_simulated";
        let mut runs = self.summaries(newer, [run])?.into_iter();
        Ok(runs.rfind(|run| run.needs_resume || run.status == RunStatus::Running))
    }

    /// The newest runs first.
    pub fn runs(&self, limit: u32) -> Result<Vec<RunSummary>> {
        self.summaries("ORDER BY started_ms DESC, rowid DESC LIMIT ?", [limit])
    }

    pub fn run(&self, id: &str) -> Result<RunSummary> {
        let missing = || {
            Error::input(format!("there is no run `{}`", shorten(id, 40)))
                .hint("`refrain runs` lists them.")
        };
        self.summaries("WHERE id = ?", [id])?.pop().ok_or_else(missing)
    }

    pub(crate) fn runs_to_resume(&self, job: &str) -> Result<Vec<RunSummary>> {
        let mut runs = self.summaries("WHERE job = ? AND status IN ('running', 'failed') AND NOT is_superseded ORDER BY started_ms DESC", [job])?;
        runs.retain(|run| run.needs_resume);
        Ok(runs)
    }

    pub(crate) fn running_run_of(&self, job: &str) -> Result<Option<String>> {
        let runs =
            self.summaries("WHERE job = ? AND status = 'running' AND NOT is_simulated", [job])?;
        Ok(runs.into_iter().find(|run| run.status == RunStatus::Running).map(|run| run.id))
    }

    fn summaries(&self, clause: &str, params: impl rusqlite::Params) -> Result<Vec<RunSummary>> {
        let mut runs = self.query(
            &format!("SELECT runs.*, {IS_SUPERSEDED} AS is_superseded FROM runs {clause}"),
            params,
            |row| {
                Ok(RunSummary {
                    id: row.get("id")?,
                    name: row.get("name")?,
                    digest: row.get("digest")?,
                    status: from_word(row, "status")?,
                    started_ms: row.get("started_ms")?,
                    ended_ms: row.get("ended_ms")?,
                    error: from_json(row, "error")?,
                    screenshot: row.get::<_, Option<String>>("screenshot")?.map(PathBuf::from),
                    is_simulated: row.get("is_simulated")?,
                    is_live: row.get::<_, String>("job")? == SESSION_JOB,
                    is_superseded: row.get("is_superseded")?,
                    job: row.get("job")?,
                    needs_resume: false,
                    writes: Vec::new(),
                })
            },
        )?;
        for run in &mut runs {
            if run.status == RunStatus::Running && !self.is_alive(&run.id)? {
                // It may have ended properly since it was read.
                let sql = "SELECT status FROM runs WHERE id = ?";
                let stored = self.query_one(sql, [&run.id], |row| from_word(row, "status"))?;
                run.status = stored
                    .filter(|status| *status != RunStatus::Running)
                    .unwrap_or(RunStatus::Interrupted);
            }
            let mut writes = self.writes(&run.id)?;
            writes.retain(|write| !run.is_simulated && write.outcome != WriteOutcome::NotSent);
            let has_stopped = matches!(run.status, RunStatus::Failed | RunStatus::Interrupted);
            if has_stopped && writes.iter().any(|write| write.is_in_doubt()) {
                run.status = RunStatus::InDoubt;
            }
            run.needs_resume = has_stopped
                && !run.is_superseded
                && !run.is_live
                && writes.iter().any(|write| write.is_once());
            run.writes = writes
                .iter()
                .filter(|write| !matches!(write.kind, WriteKind::Input | WriteKind::Query))
                .map(Sent::from)
                .collect();
        }
        Ok(runs)
    }

    /// The macro that a stored run ran.
    pub fn macro_of(&self, run: &str) -> Result<Macro> {
        Ok(self.inputs_of(&self.run(run)?)?.0)
    }

    /// The run's macro, and its inputs with their secrets still concealed.
    pub(crate) fn inputs_of(&self, run: &RunSummary) -> Result<(Macro, serde_json::Value)> {
        let code = Macro::from_component(
            std::fs::read(self.macro_path(&run.digest))
                .map_err(|error| self.failure(format!("the run's macro: {error}")))?,
        )?;
        if code.digest() != run.digest {
            return Err(self.failure("the run's macro has been changed").hint(format!(
                "Restore {} from a backup.",
                self.macro_path(&run.digest).display()
            )));
        }
        let sql = "SELECT inputs FROM runs WHERE id = ?";
        let inputs = self.query_one(sql, [&run.id], |row| from_json(row, "inputs"))?;
        Ok((code, inputs.unwrap_or_default()))
    }

    /// Removes the runs that began more than `age` ago, and says how many went and how many stayed.
    /// One that needs resuming is the only record of its writes, so it stays unless `is_forced`.
    pub fn prune(&self, age: Duration, is_forced: bool) -> Result<(usize, usize)> {
        let before = now_ms().saturating_sub(age.as_millis().try_into().unwrap_or(u64::MAX));
        let (mut removed, mut kept) = (0, 0);
        self.sweep_checkpoints();
        for run in self.summaries("WHERE started_ms <= ? ORDER BY rowid", [before])? {
            let lock = (run.status != RunStatus::Running && (is_forced || !run.needs_resume))
                .then(|| self.lock_run(&run.id).ok())
                .flatten();
            if lock.is_none() {
                kept += 1;
                continue;
            }
            run.needs_resume.then(|| self.note_pruned(&run.id)).transpose()?;
            self.remove_run(&run.id, &run.digest)?;
            removed += 1;
        }
        Ok((removed, kept))
    }

    /// Its macro goes too, unless another run has it.
    pub(crate) fn remove_run(&self, run: &str, digest: &str) -> Result<()> {
        self.remove_checkpoints(run)?;
        self.execute("DELETE FROM runs WHERE id = ?", [run])?;
        std::fs::remove_dir_all(self.run_folder(run)).map_err(|error| self.failure(error))?;
        if !self.exists("SELECT 1 FROM runs WHERE digest = ? LIMIT 1", digest)? {
            let path = self.macro_path(digest);
            std::fs::read(&path)
                .into_iter()
                .flat_map(Macro::from_component)
                .for_each(|code| self.uncache(&code));
            let _ = std::fs::remove_file(path);
        }
        Ok(())
    }

    /// The engine of scripts stays, as they all share it.
    fn uncache(&self, code: &Macro) {
        code.callees.values().for_each(|callee| self.uncache(callee));
        self.forget_source_file(code.digest());
        if code.script.is_none() {
            let _ =
                std::fs::remove_dir_all(self.home.join("cache").join(crate::sha256(code.code())));
        }
    }

    pub(crate) fn lock_run(&self, run: &str) -> Result<RunLock> {
        create_folder(&self.run_folder(run))?;
        let file = File::open(self.run_folder(run)).map_err(|error| self.failure(error))?;
        // Another process may be holding it for a moment, to see whether the run is alive.
        for _ in 0..20 {
            match file.try_lock() {
                Ok(()) => return Ok(RunLock { _file: file }),
                Err(std::fs::TryLockError::WouldBlock) => {
                    std::thread::sleep(Duration::from_millis(10))
                }
                Err(error) => return Err(self.failure(error)),
            }
        }
        Err(Error::new(Code::Input, format!("the run {run} is still going"))
            .hint("Wait for it to end, or stop it first."))
    }

    pub(super) fn is_alive(&self, run: &str) -> Result<bool> {
        match File::open(self.run_folder(run)).map(|folder| folder.try_lock_shared()) {
            Ok(Ok(())) => Ok(false),
            Ok(Err(std::fs::TryLockError::WouldBlock)) => Ok(true),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(false),
            Ok(Err(std::fs::TryLockError::Error(error))) | Err(error) => Err(self.failure(error)),
        }
    }

    fn macro_path(&self, digest: &str) -> PathBuf {
        self.home.join("macros").join(format!("{digest}.wasm"))
    }
}
