//! Runs a flow with three gates, and kills Refrain, its browser or the browser's network process at
//! random moments. It resumes the flow, and counts what the server received.

mod bank;
mod journal;
mod report;
mod victim;

use std::time::{Duration, Instant};

use bank::{Bank, GATES};
use journal::JournalWatcher;
use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use refrain_host::{Answer, RunStatus, RunSummary, Sent, Store};
pub use report::SoakReport;
use serde_json::Value;
pub use victim::Victim;

use crate::{Outcome, Refrain};

/// Twelve calls, three questions and four writes, each with its result.
const ENTRIES_IN_A_RUN: u32 = 38;
const LONGEST_DELAY: Duration = Duration::from_millis(400);
const POLL_INTERVAL: Duration = Duration::from_millis(3);

/// Shares the kills among `jobs` threads, each with a home and a site of its own.
///
/// The seed fixes each kill's victim, and its moment: a number of journal entries, and a delay after
/// the last. A moment by the clock alone would bunch the kills at the start on a busy machine.
pub fn soak(kills: u32, seed: u64, jobs: u32) -> SoakReport {
    let (report, mut seeds) = (Mutex::default(), StdRng::seed_from_u64(seed));
    std::thread::scope(|scope| {
        for index in 0..jobs {
            let (report, mut random) = (&report, StdRng::from_rng(&mut seeds));
            let share = kills / jobs + u32::from(index < kills % jobs);
            let victims = (0..share).map(|_| Victim::ALL[random.random_range(0..3)]).collect();
            scope.spawn(move || {
                let (refrain, bank) = (Refrain::default(), Bank::start());
                bank.set_up(&refrain);
                let mut soak = Soak { refrain, bank, random, victims, report };
                let mut is_done = true;
                while !soak.victims.is_empty() {
                    is_done = soak.job(!is_done);
                }
            });
        }
    });
    report.into_inner()
}

struct Soak<'a> {
    refrain: Refrain,
    bank: Bank,
    random: StdRng,
    /// The kills that are left, the next one last.
    victims: Vec<Victim>,
    report: &'a Mutex<SoakReport>,
}

impl Soak<'_> {
    /// Returns whether the job was done.
    fn job(&mut self, is_again: bool) -> bool {
        self.bank.open_account();
        let earlier = self.latest_run().map(|run| run.id);
        let (mut run, mut was_resumed) = (None::<RunSummary>, false);
        let is_done = loop {
            let mut arguments = match &run {
                Some(run) => vec!["resume", &run.id],
                None if is_again => vec!["run", "flow.wasm", "--again"],
                None => vec!["run", "flow.wasm"],
            };
            arguments.extend(run.as_ref().and_then(|run| self.resume_flag(run)));
            was_resumed |= run.is_some();
            let (outcome, killed) = self.attempt(&[&arguments[..], &["--wait", "--json"]].concat());
            // A process that was killed early may have left no run.
            run = self.latest_run().filter(|run| Some(&run.id) != earlier.as_ref());
            let may_go_on = self.record_ending(&outcome, &killed);
            let is_done = run.as_ref().is_some_and(|run| run.status == RunStatus::Done);
            if is_done || !may_go_on {
                break is_done;
            }
        };
        self.audit(&run.expect("the job left no run"), is_done);
        let mut report = self.report.lock();
        report.jobs_done_by_resume += u32::from(is_done && was_resumed);
        report.jobs_done_without_resume += u32::from(is_done && !was_resumed);
        is_done
    }

    /// The store is read in this process, as starting a command would slow the soak down.
    fn store(&self) -> Store {
        Store::open(&self.refrain.home()).unwrap()
    }

    fn latest_run(&self) -> Option<RunSummary> {
        self.store().runs(1).unwrap().pop()
    }

    /// The flag that a person would give after looking at the site.
    fn resume_flag(&self, run: &RunSummary) -> Option<&'static str> {
        let write = run.writes.iter().rfind(|write| {
            write.took_effect.is_none() && GATES.iter().any(|gate| is_write_of(write, gate))
        })?;
        let mut report = self.report.lock();
        if self.bank.writes().iter().any(|gate| is_write_of(write, gate)) {
            report.doubts_that_happened += 1;
            Some("--happened")
        } else {
            report.doubts_that_did_not += 1;
            Some("--not-happened")
        }
    }

    /// Counts how a process ended, and returns whether its job should be resumed.
    fn record_ending(&self, outcome: &Outcome, killed: &[Victim]) -> bool {
        if outcome.status.is_none() && killed.contains(&Victim::Refrain) {
            return true;
        }
        let json: Value = serde_json::from_str(&outcome.stdout).unwrap_or_default();
        let (mut report, code) = (self.report.lock(), json["code"].as_str());
        if killed.iter().any(|victim| *victim != Victim::Refrain) {
            *report.endings_after_a_kill.entry(code.unwrap_or("done").into()).or_default() += 1;
        }
        match (outcome.status, code) {
            (Some(0), _) if json["outputs"]["done"] == GATES.join(" ") => {}
            (Some(0), _) if json["lost_outputs"][0] == "done" => report.jobs_with_lost_output += 1,
            (Some(1..), Some(_)) if !killed.is_empty() => return true,
            (Some(1), Some("E_RESUME")) => {
                *report.jobs_stopped.entry(json["message"].to_string()).or_default() += 1;
            }
            _ => report.faults.push(format!("after killing {killed:?}: {outcome:?}")),
        }
        false
    }

    /// Runs one process to its end, approving its questions. Returns what was killed meanwhile.
    fn attempt(&mut self, arguments: &[&str]) -> (Outcome, Vec<Victim>) {
        let (store, mut journal) = (self.store(), JournalWatcher::start(&self.refrain));
        let (start, mut running) = (Instant::now(), self.refrain.spawn(arguments));
        let (mut entries, mut delay) = next_kill(&mut self.random, &self.bank);
        let (mut moment, mut killed) = (None, Vec::new());
        while !running.has_ended() {
            assert!(start.elapsed() < Duration::from_secs(300), "the run does not end");
            if journal.has_changed() {
                for (id, gate) in journal.open_questions() {
                    self.bank.expect_write(&gate);
                    // The run may have just lost its browser, and closed the question.
                    let _ = store.answer(&id, &Answer::Yes("the soak".into()));
                }
            }
            // A run survives only the loss of its network process, so only then is it killed again.
            let is_alive = killed.iter().all(|victim| *victim == Victim::Network);
            if let Some(&victim) = self.victims.last().filter(|_| is_alive)
                && journal.entries >= entries
                && Instant::now() >= *moment.get_or_insert(Instant::now() + delay)
            {
                if victim == Victim::Refrain {
                    break;
                }
                if victim::kill_in_browser(&self.refrain, victim) {
                    killed.push(victim);
                    self.count_kill(victim, arguments);
                    self.victims.pop();
                    (entries, delay) = next_kill(&mut self.random, &self.bank);
                    entries += journal.entries + 1;
                }
                // A victim that has not started yet is looked for again after the delay.
                moment = None;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        let is_killed_here = !running.has_ended();
        let outcome = running.kill();
        if is_killed_here && outcome.status.is_none() {
            killed.push(Victim::Refrain);
            self.count_kill(Victim::Refrain, arguments);
            self.victims.pop();
        }
        self.refrain.wait_for_browser_to_end();
        self.bank.revoke_approvals();
        (outcome, killed)
    }

    fn count_kill(&self, victim: Victim, arguments: &[&str]) {
        let mut report = self.report.lock();
        report.kills += 1;
        *report.kills_by_victim.entry(victim).or_default() += 1;
        report.kills_of_resumes += u32::from(arguments[0] == "resume");
        report.kills_by_progress[self.bank.writes().len().min(3)] += 1;
    }

    fn audit(&self, run: &RunSummary, is_done: bool) {
        let (received, mut report) = (self.bank.writes(), self.report.lock());
        for gate in GATES {
            let count = received.iter().filter(|write| *write == gate).count();
            let known = run.writes.iter().filter(|write| is_write_of(write, gate)).count();
            report.missing_from_server += usize::from(is_done && count == 0);
            report.duplicates += count.saturating_sub(1);
            report.missing_from_journal += count.saturating_sub(known);
        }
        report.writes += received.len();
        report.unapproved += self.bank.unapproved();
    }
}

/// The moment of the next kill. A few fall after the run's end, so that the job can finish.
fn next_kill(random: &mut StdRng, bank: &Bank) -> (u32, Duration) {
    // A resume has less left to do.
    let left = ENTRIES_IN_A_RUN - 11 * bank.writes().len().min(3) as u32;
    // Favour short delays, as the narrowest race windows come just after a journal entry.
    (random.random_range(0..left), LONGEST_DELAY.mul_f64(random.random::<f64>().powi(3)))
}

fn is_write_of(write: &Sent, gate: &str) -> bool {
    write.url.ends_with(gate)
}
