//! Runs a flow with three gates, and kills Refrain, its browser or the browser's network process at
//! random moments. It resumes the flow, and counts what the server received.

mod bank;
mod journal;
mod tally;
mod victim;

use std::time::{Duration, Instant};

use bank::{Bank, GATES};
use journal::Journal;
use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use refrain_host::{Answer, RunStatus, RunSummary, Sent, Store};
use serde_json::Value;
pub use tally::Tally;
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
pub fn soak(kills: u32, seed: u64, jobs: u32) -> Tally {
    let (tally, mut seeds) = (Mutex::default(), StdRng::seed_from_u64(seed));
    std::thread::scope(|scope| {
        for index in 0..jobs {
            let (tally, mut random) = (&tally, StdRng::from_rng(&mut seeds));
            let share = kills / jobs + u32::from(index < kills % jobs);
            let victims = (0..share).map(|_| Victim::ALL[random.random_range(0..3)]).collect();
            scope.spawn(move || {
                let (refrain, bank) = (Refrain::default(), Bank::start());
                bank.set_up(&refrain);
                let mut soak = Soak { refrain, bank, random, victims, tally };
                let mut is_done = true;
                while !soak.victims.is_empty() {
                    is_done = soak.job(!is_done);
                }
            });
        }
    });
    tally.into_inner()
}

struct Soak<'a> {
    refrain: Refrain,
    bank: Bank,
    random: StdRng,
    /// The kills that are left, the next one last.
    victims: Vec<Victim>,
    tally: &'a Mutex<Tally>,
}

impl Soak<'_> {
    /// Says whether the job was done.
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
            arguments.extend(run.as_ref().and_then(|run| self.truth_about(run)));
            was_resumed |= run.is_some();
            let (outcome, killed) = self.attempt(&[&arguments[..], &["--wait", "--json"]].concat());
            // A process that was killed early may have left no run.
            run = self.latest_run().filter(|run| Some(&run.id) != earlier.as_ref());
            let may_go_on = self.judge(&outcome, &killed);
            let is_done = run.as_ref().is_some_and(|run| run.status == RunStatus::Done);
            if is_done || !may_go_on {
                break is_done;
            }
        };
        self.audit(&run.expect("the job left no run"), is_done);
        let mut tally = self.tally.lock();
        tally.jobs_done_by_resume += u32::from(is_done && was_resumed);
        tally.jobs_done_without_resume += u32::from(is_done && !was_resumed);
        is_done
    }

    /// The store is read in this process, as a command would cost a good part of a kill.
    fn store(&self) -> Store {
        Store::open(&self.refrain.home()).unwrap()
    }

    fn latest_run(&self) -> Option<RunSummary> {
        self.store().runs(1).unwrap().pop()
    }

    /// The flag that a person would give after looking at the site.
    fn truth_about(&self, run: &RunSummary) -> Option<&'static str> {
        let write = run.writes.iter().rfind(|write| {
            write.took_effect.is_none() && GATES.iter().any(|gate| is_write_of(write, gate))
        })?;
        let mut tally = self.tally.lock();
        if self.bank.writes().iter().any(|gate| is_write_of(write, gate)) {
            tally.doubts_that_happened += 1;
            Some("--happened")
        } else {
            tally.doubts_that_did_not += 1;
            Some("--not-happened")
        }
    }

    /// Counts how a process ended, and says whether its job is worth another.
    fn judge(&self, outcome: &Outcome, killed: &[Victim]) -> bool {
        if outcome.status.is_none() && killed.contains(&Victim::Refrain) {
            return true;
        }
        let json: Value = serde_json::from_str(&outcome.stdout).unwrap_or_default();
        let (mut tally, code) = (self.tally.lock(), json["code"].as_str());
        if killed.iter().any(|victim| *victim != Victim::Refrain) {
            *tally.endings_after_a_kill.entry(code.unwrap_or("done").into()).or_default() += 1;
        }
        match (outcome.status, code) {
            (Some(0), _) if json["outputs"]["done"] == GATES.join(" ") => {}
            (Some(0), _) if json["lost_outputs"][0] == "done" => tally.jobs_with_lost_output += 1,
            (Some(1..), Some(_)) if !killed.is_empty() => return true,
            (Some(1), Some("E_RESUME")) => {
                *tally.jobs_stopped.entry(json["message"].to_string()).or_default() += 1;
            }
            _ => tally.faults.push(format!("after killing {killed:?}: {outcome:?}")),
        }
        false
    }

    /// Runs one process to its end, approving its questions. Gives what was killed meanwhile.
    fn attempt(&mut self, arguments: &[&str]) -> (Outcome, Vec<Victim>) {
        let (store, mut journal) = (self.store(), Journal::watch(&self.refrain));
        let (start, mut running) = (Instant::now(), self.refrain.spawn(arguments));
        let (mut entries, mut delay) = draw(&mut self.random, &self.bank);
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
            // Only a run that lost its network process is still worth another kill.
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
                    (entries, delay) = draw(&mut self.random, &self.bank);
                    entries += journal.entries + 1;
                }
                // A victim that has not started yet is looked for again after the delay.
                moment = None;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        let is_ours = !running.has_ended();
        let outcome = running.kill();
        if is_ours && outcome.status.is_none() {
            killed.push(Victim::Refrain);
            self.count_kill(Victim::Refrain, arguments);
            self.victims.pop();
        }
        self.refrain.wait_for_browser_to_end();
        self.bank.void_approvals();
        (outcome, killed)
    }

    fn count_kill(&self, victim: Victim, arguments: &[&str]) {
        let mut tally = self.tally.lock();
        tally.kills += 1;
        *tally.kills_by_victim.entry(victim).or_default() += 1;
        tally.kills_of_resumes += u32::from(arguments[0] == "resume");
        tally.kills_by_progress[self.bank.writes().len().min(3)] += 1;
    }

    fn audit(&self, run: &RunSummary, is_done: bool) {
        let (received, mut tally) = (self.bank.writes(), self.tally.lock());
        for gate in GATES {
            let count = received.iter().filter(|write| *write == gate).count();
            let known = run.writes.iter().filter(|write| is_write_of(write, gate)).count();
            tally.missing_from_server += usize::from(is_done && count == 0);
            tally.duplicates += count.saturating_sub(1);
            tally.missing_from_journal += count.saturating_sub(known);
        }
        tally.writes += received.len();
        tally.unapproved += self.bank.unapproved();
    }
}

/// The moment of the next kill. A few draws lie past the run's end, and let the job finish.
fn draw(random: &mut StdRng, bank: &Bank) -> (u32, Duration) {
    // A resume has less left to do.
    let left = ENTRIES_IN_A_RUN - 11 * bank.writes().len().min(3) as u32;
    // The delay is mostly short, as the narrowest gaps follow an entry closely.
    (random.random_range(0..left), LONGEST_DELAY.mul_f64(random.random::<f64>().powi(3)))
}

fn is_write_of(write: &Sent, gate: &str) -> bool {
    write.url.ends_with(gate)
}
